//! What every kind of source provides.
//!
//! A table is a list of segments that can be read independently: a megabyte of text, a Parquet row
//! group, a slice of memory. A segment is read as one or more blocks, which are the same whichever
//! columns are asked for.

use std::any::Any;

use crate::parallel::Meter;
use crate::{Kind, Markers, Matrix, Place, Result, Values};

/// How a column is wanted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Form {
    /// As numbers, text or dates.
    As(Kind),
    /// As text that loses nothing: padding and marks such as `NA` stay, and names may repeat.
    /// Doubles whose [`Values::label`] is that text may stay numbers.
    Verbatim,
    /// As numbers where a workbook's number cell loses nothing, unlike `007` or an 18-digit number.
    /// NaN elsewhere.
    Lossless,
}

/// The type that holds a column without loss in a file of another format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Storage {
    Float,
    /// Whole numbers that a double holds exactly.
    Integer,
    /// Whole numbers of 64 bits, which are read verbatim.
    Long,
    Boolean,
    Date,
    /// ISO 8601 dates and times without a zone, which are read verbatim.
    Timestamp,
    Text,
}

/// Receives a block's number of rows and its columns.
pub(crate) type Visit<'v> = &'v mut dyn FnMut(usize, Vec<Values>) -> Result<()>;

pub(crate) trait Reader: Send + Sync {
    /// Reads a segment's blocks in order. A cell that [`Reader::check`] objects to is read as
    /// missing.
    fn read(&self, segment: usize, wanted: &[(usize, Form)], visit: Visit) -> Result<()>;

    fn storage(&self, column: usize) -> Storage;

    /// Whether the column is stored as doubles, so that any but NaN are [verbatim](Form::Verbatim).
    fn has_doubles(&self, _column: usize) -> bool {
        false
    }

    /// Fails if the column is already known not to be readable as `kind`.
    fn check(&self, _column: usize, _kind: Kind) -> Result<()> {
        Ok(())
    }

    /// Where a segment's row is, if there is more to say than its number.
    fn place(&self, _segment: usize, _row: usize) -> Option<Place> {
        None
    }

    /// The whole column, if it is in memory.
    fn lend(&self, _column: usize) -> Option<Values<'_>> {
        None
    }

    /// The bytes of [`Reader::matrix`], if there is one.
    fn matrix_bytes(&self, _column: Option<usize>) -> Option<u64> {
        None
    }

    /// The lists of numbers in a column, or without a column all the rows of an array.
    fn matrix(&self, _column: Option<usize>, _meter: &Meter) -> Option<Result<Matrix>> {
        None
    }

    /// The markers that it replaces itself, if its cells have no types.
    fn markers(&self) -> Option<&Markers> {
        None
    }

    /// The reader of a file, for the writer of the same format to copy from.
    fn file(&self) -> Option<&dyn Any> {
        None
    }
}
