//! Distances that the caller supplies.

use std::{borrow::Cow, ops::Range};

use crate::{Error, Result};

/// Checked distances, condensed or square. Only the upper triangle is read.
#[derive(Clone, Debug)]
pub(crate) struct Given<'a> {
    values: Cow<'a, [f64]>,
    pub(crate) rows: usize,
    square: bool,
    pub(crate) largest: f64,
}

impl<'a> Given<'a> {
    pub(crate) fn condensed(values: Cow<'a, [f64]>) -> Result<Self> {
        let rows = (2 * values.len()).isqrt() + 1;
        if rows * (rows - 1) / 2 != values.len() {
            return Err(Error::CondensedLength { length: values.len() });
        }
        Self { values, rows, square: false, largest: 0.0 }.checked()
    }

    pub(super) fn square(values: Cow<'a, [f64]>, rows: usize) -> Result<Self> {
        const TILE: usize = 32;
        Error::check_length("distances", rows.saturating_mul(rows), values.len())?;
        let given = Self { values, rows, square: true, largest: 0.0 }.checked()?;
        // Matrices from dot products, such as 1 - correlation, are a few roundings off.
        let slack = 1e-7 * given.largest;
        let differ = |a: f64, b: f64| b.is_nan() || (a - b).abs() > slack;
        let at = |row: usize, column: usize| given.values[row * rows + column];
        if let Some(row) = (0..rows).find(|&row| differ(0.0, at(row, row))) {
            return Err(Error::Diagonal { row, value: at(row, row) });
        }
        for top in (0..rows).step_by(TILE) {
            for second in top..rows {
                if let Some(first) =
                    (top..second.min(top + TILE)).find(|&i| differ(at(i, second), at(second, i)))
                {
                    return Err(Error::Asymmetric {
                        first,
                        second,
                        there: at(first, second),
                        back: at(second, first),
                    });
                }
            }
        }
        Ok(given)
    }

    fn checked(mut self) -> Result<Self> {
        for first in 0..self.rows {
            let row = self.after(first);
            // As integers, negative numbers, infinity and NaN all lie above every valid distance.
            let largest =
                f64::from_bits(row.iter().fold(0, |most, x| (x + 0.0).to_bits().max(most)));
            let valid = |x: &f64| (0.0..f64::INFINITY).contains(x);
            if !valid(&largest)
                && let Some(at) = row.iter().position(|x| !valid(x))
            {
                return Err(Error::BadDistance { first, second: first + 1 + at, value: row[at] });
            }
            self.largest = self.largest.max(largest);
        }
        Ok(self)
    }

    pub(crate) fn view(&self) -> Given<'_> {
        Given { values: Cow::Borrowed(&self.values), ..*self }
    }

    /// The distances from `row` to the rows after it.
    #[inline]
    pub(crate) fn after(&self, row: usize) -> &[f64] {
        let start = if self.square {
            row * self.rows + row + 1
        } else {
            row * (2 * self.rows - row - 1) / 2
        };
        &self.values[start..][..self.rows - row - 1]
    }

    #[inline]
    pub(crate) fn get(&self, i: usize, j: usize) -> f64 {
        if i == j { 0.0 } else { self.after(i.min(j))[i.abs_diff(j) - 1] }
    }

    pub(crate) fn fill(&self, row: usize, range: Range<usize>, out: &mut [f64]) {
        let split = (row + 1).clamp(range.start, range.end);
        let (before, after) = out.split_at_mut(split - range.start);
        before.iter_mut().zip(range.start..).for_each(|(out, other)| *out = self.get(row, other));
        if !after.is_empty() {
            after.copy_from_slice(&self.after(row)[split - row - 1..range.end - row - 1]);
        }
    }

    /// Writes the distances from `row` to each of `others` into `out`.
    pub(crate) fn gather(&self, row: usize, others: &[u32], out: &mut [f64]) {
        out.iter_mut().zip(others).for_each(|(out, &other)| *out = self.get(row, other as usize));
    }

    pub(super) fn select(&self, rows: &[usize]) -> Given<'static> {
        let pairs = rows
            .iter()
            .enumerate()
            .flat_map(|(at, &i)| rows[at + 1..].iter().map(move |&j| self.get(i, j)));
        Given { values: pairs.collect(), rows: rows.len(), square: false, largest: self.largest }
    }
}
