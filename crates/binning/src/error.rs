//! Everything that can go wrong.

use crate::{ColumnKind, Decimal, Encoding, Method};

/// Why a column could not be binned. The caller adds the column's name.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[allow(missing_docs, reason = "each message says what its fields are")]
pub enum Error {
    #[error("{option} cannot be {value}: it must be {expected}")]
    Option { option: &'static str, value: String, expected: &'static str },
    #[error("{first} conflicts with {second}: {remedy}")]
    Conflict { first: String, second: String, remedy: &'static str },
    #[error(
        "the cuts hold {} twice: give each cut once, and without thousands separators",
        Decimal(*cut)
    )]
    RepeatedCut { cut: f64 },
    #[error("method {method} needs {needs}")]
    MethodNeeds { method: Method, needs: &'static str },
    #[error("encode {encoding} needs {needs}")]
    EncodingNeeds { encoding: Encoding, needs: &'static str },
    /// `row` counts from 0, and from 1 in the message.
    #[error("the weight of row {} is {value}: weights must be finite numbers, 0 or more", row + 1)]
    Weight { row: u64, value: f64 },
    /// `row` counts from 0, and from 1 in the message.
    #[error(
        "the target of row {} is infinite: correct it, or make it missing to leave the row out",
        row + 1
    )]
    InfiniteTarget { row: u64 },
    #[error("no row is left to count: each lacks a target or has weight 0")]
    NoRows,
    #[error("the target has only one class, {class}: bins for a target need at least two")]
    OneClass { class: String },
    #[error(
        "the target has more than {most} classes: group them, or if they are numbers set \
         target-kind to numeric"
    )]
    TooManyClasses { most: usize },
    #[error(
        "the classes {first} and {second} are equally common, so neither is the rarer: name one as \
         the event"
    )]
    EvenClasses { first: String, second: String },
    #[error("the target has no class {class}: its classes are {}", classes.join(", "))]
    UnknownClass { class: String, classes: Vec<String> },
    #[error(
        "the column holds {found} where {expected} {} expected",
        if *expected == ColumnKind::Text { "is" } else { "are" }
    )]
    Kind { expected: ColumnKind, found: ColumnKind },
    #[error("the column has {values} rows but its {other} has {rows}")]
    Length { values: usize, other: &'static str, rows: usize },
    #[error(
        "method {method} needs more than {bytes} bytes for this many starting bins: set prebins to \
         a smaller number, such as 1000, or allow more memory"
    )]
    TooManyValues { method: Method, bytes: u64 },
    #[error(
        "the column's categories need more than {bytes} bytes: exclude the column, or allow more \
         memory"
    )]
    TooManyCategories { bytes: u64 },
    #[error("cannot edit the bins: {0}")]
    Edit(String),
    #[error("the bins are damaged: {0}")]
    Damaged(&'static str),
    #[error(
        "the rows changed between two passes of the fit: fit on rows that stay the same, such as a \
         cached copy"
    )]
    RowsChanged,
    #[error("the fit was driven out of order: {0}")]
    Misuse(&'static str),
    #[error("cancelled")]
    Cancelled,
}

impl Error {
    /// Whether the fault lies in the options rather than in the data.
    pub fn is_usage(&self) -> bool {
        use Error::*;
        matches!(
            self,
            Option { .. }
                | Conflict { .. }
                | RepeatedCut { .. }
                | MethodNeeds { .. }
                | EncodingNeeds { .. }
                | Edit(_)
        )
    }

    pub(crate) fn option(
        option: &'static str,
        value: impl ToString,
        expected: &'static str,
    ) -> Self {
        Error::Option { option, value: value.to_string(), expected }
    }

    pub(crate) fn conflict(first: String, second: String, remedy: &'static str) -> Self {
        Error::Conflict { first, second, remedy }
    }
}
