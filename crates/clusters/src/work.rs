//! Sharing a step between threads, and the number of rows that weights stand for.

use hierarchy::{Error, Progress, Result};
use rayon::prelude::*;

pub(crate) struct Work<'a>(Progress<'a>);

impl<'a> Work<'a> {
    pub(crate) fn new(progress: Progress<'a>) -> Self {
        Self(progress)
    }

    /// Runs `task` on each item, on several threads if `effort` nanoseconds an item make that worthwhile.
    pub(crate) fn each<T: Send>(
        &self,
        items: impl IntoIterator<Item = T, IntoIter: ExactSizeIterator>,
        effort: usize,
        _share: f64,
        task: impl Fn(T) + Sync,
    ) -> Result<()> {
        let items = items.into_iter();
        if items.len().saturating_mul(effort) < 200_000 {
            items.for_each(task);
            return Ok(());
        }
        items.collect::<Vec<_>>().into_par_iter().try_for_each(|item| {
            task(item);
            if (self.0)(0.0).is_break() { Err(Error::Cancelled) } else { Ok(()) }
        })
    }
}

pub(crate) fn counts(weights: Option<&[f64]>, rows: usize) -> Result<Vec<f64>> {
    let mut counts = weights.map_or_else(|| vec![1.0; rows], <[f64]>::to_vec);
    if counts.len() != rows {
        return Err(Error::Length { what: "weights", expected: rows, found: counts.len() });
    }
    if counts.iter().any(|weight| weight.fract() != 0.0) {
        let mean = crate::statistics::moments(&counts, None).map_or(1.0, |moments| moments.mean);
        counts.iter_mut().for_each(|weight| *weight /= mean);
    }
    Ok(counts)
}
