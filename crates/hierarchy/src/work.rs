//! Sharing a job between threads, reporting on it and stopping it.

use std::{
    ops::ControlFlow,
    sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed},
};

use rayon::prelude::*;

use crate::{Error, Result};

/// Told the share of a job that is done, from any thread. `Break` cancels the job.
pub type Progress<'a> = &'a (dyn Fn(f64) -> ControlFlow<()> + Sync);

/// Effort is counted in rough nanoseconds. A step below this is not worth waking a thread for.
const WORTH_SHARING: usize = 200_000;
/// The effort between two calls of the progress callback.
const BETWEEN_REPORTS: u64 = 5_000_000;
/// The unit in which shares of the job are counted.
const WHOLE: f64 = (1_u64 << 60) as f64;

/// One running job.
pub(crate) struct Work<'a> {
    progress: Progress<'a>,
    effort: AtomicU64,
    done: AtomicU64,
    cancelled: AtomicBool,
}

impl<'a> Work<'a> {
    pub(crate) fn new(progress: Progress<'a>) -> Self {
        Self { progress, effort: 0.into(), done: 0.into(), cancelled: false.into() }
    }

    /// Records that a further share of the job is done.
    pub(crate) fn advance(&self, share: f64) {
        self.done.fetch_add((share * WHOLE) as u64, Relaxed);
    }

    /// Records effort, and reports progress when enough has gathered.
    pub(crate) fn spend(&self, effort: usize) -> Result<()> {
        let before = self.effort.fetch_add(effort as u64, Relaxed);
        if before % BETWEEN_REPORTS + effort as u64 >= BETWEEN_REPORTS
            && (self.progress)((self.done.load(Relaxed) as f64 / WHOLE).min(1.0)).is_break()
        {
            self.cancelled.store(true, Relaxed);
        }
        if self.cancelled.load(Relaxed) { Err(Error::Cancelled) } else { Ok(()) }
    }

    /// Runs `task` on each item, on several threads if `effort` an item makes that worthwhile. The
    /// items together are `share` of the job.
    pub(crate) fn each<T: Send>(
        &self,
        items: impl IntoIterator<Item = T, IntoIter: ExactSizeIterator>,
        effort: usize,
        share: f64,
        task: impl Fn(T) + Sync,
    ) -> Result<()> {
        let mut items = items.into_iter();
        let count = items.len();
        let run = |item| {
            task(item);
            self.advance(share / count as f64);
            self.spend(effort)
        };
        if count > 1 && worth_sharing(count.saturating_mul(effort)) {
            items.collect::<Vec<_>>().into_par_iter().with_max_len(1).try_for_each(run)
        } else {
            items.try_for_each(run)
        }
    }
}

/// Whether a step of this effort should use the thread pool.
pub(crate) fn worth_sharing(effort: usize) -> bool {
    effort >= WORTH_SHARING
}
