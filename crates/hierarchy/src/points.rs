//! A table of numbers, row after row.

use std::{borrow::Cow, cmp::Ordering};

use crate::{Error, Result};

/// Rows of numbers, borrowed or owned, stored row after row. NaN marks a missing value.
#[derive(Clone, Debug, PartialEq)]
pub struct Points<'a> {
    values: Cow<'a, [f64]>,
    rows: usize,
    columns: usize,
}

impl<'a> Points<'a> {
    /// Wraps `rows` x `columns` values. There must be at least one column.
    pub fn new(values: impl Into<Cow<'a, [f64]>>, rows: usize, columns: usize) -> Result<Self> {
        let values = values.into();
        if columns == 0 {
            return Err(Error::NoColumns);
        }
        Error::check_length("values", rows.saturating_mul(columns), values.len())?;
        Ok(Self { values, rows, columns })
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The number of columns.
    pub fn columns(&self) -> usize {
        self.columns
    }

    /// All values, row after row.
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    /// One row's values.
    #[inline]
    pub fn row(&self, row: usize) -> &[f64] {
        &self.values[row * self.columns..][..self.columns]
    }

    /// The rows in order.
    pub fn iter(&self) -> std::slice::ChunksExact<'_, f64> {
        self.values.chunks_exact(self.columns)
    }

    /// The same rows, without copying them.
    pub fn view(&self) -> Points<'_> {
        Points { values: Cow::Borrowed(&self.values), rows: self.rows, columns: self.columns }
    }

    /// A copy of the given rows, in the given order.
    pub fn select(&self, rows: &[usize]) -> Points<'static> {
        let mut values = Vec::with_capacity(rows.len() * self.columns);
        rows.iter().for_each(|&row| values.extend_from_slice(self.row(row)));
        Points { values: values.into(), rows: rows.len(), columns: self.columns }
    }

    pub(crate) fn values_mut(&mut self) -> &mut [f64] {
        self.values.to_mut()
    }
}

/// An integer that sorts as the value does, with both zeros equal and every NaN last.
#[inline]
pub(crate) fn sort_key(value: f64) -> u64 {
    let bits = (value + 0.0).to_bits();
    if value.is_nan() { u64::MAX } else { bits ^ (((bits as i64 >> 63) as u64) | 1 << 63) }
}

/// Orders rows by their first differing value.
pub(crate) fn compare_rows(a: &[f64], b: &[f64]) -> Ordering {
    a.iter().map(|&x| sort_key(x)).cmp(b.iter().map(|&x| sort_key(x)))
}
