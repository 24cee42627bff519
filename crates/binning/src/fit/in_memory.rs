//! Runs the passes of a fit over slices in memory.

use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

use crate::{
    Bins, ColumnOptions, Error, Fit, Fitted, IndexesMut, Outcomes, Request, Rows, Rule, Tally,
    Target, Values,
    fit::{Driver, Goal, sorted, unsorted},
    progress::{Progress, report},
    rows::THREADED_ROWS,
};

/// The rows between two reports of progress, at most.
const LARGEST_BLOCK: usize = 1 << 21;

/// Fits the bins of one column.
pub fn fit(
    rows: Rows<'_>,
    target: &Target,
    options: &ColumnOptions,
    progress: Progress<'_>,
) -> Result<Fitted, Error> {
    let driver = Driver { rows: Some(rows.values.len()), indexes_only: false };
    run(
        Fit::start(Goal::of(rows.values.kind(), target, options)?, target, options, driver),
        rows,
        progress,
    )?
    .finish()
}

/// Counts rows under given bins, as [`Fit::recount`] describes.
pub fn recount(
    bins: &Bins,
    rows: Rows<'_>,
    target: &Target,
    options: &ColumnOptions,
    progress: Progress<'_>,
) -> Result<Fitted, Error> {
    run(Fit::recount(bins, target, options), rows, progress)?.finish()
}

/// Writes the indexes that [`fit`] and [`Bins::assign`] would give without a target, but makes no
/// table. The buffer's type must hold [`ColumnOptions::most_bins`].
pub fn discretize(
    values: &[f64],
    options: &ColumnOptions,
    mut indexes: IndexesMut<'_>,
    progress: Progress<'_>,
) -> Result<(), Error> {
    let rows = Rows { values: Values::Numbers(values), outcomes: &Outcomes::NONE };
    let driver = Driver { rows: Some(values.len()), indexes_only: true };
    let bins = match Goal::of(rows.values.kind(), &Target::NONE, options)? {
        Goal::Count(bins) => bins,
        Goal::Find(_, plan)
            if options.special.is_empty()
                && let Some(cuts) = sorted::cuts(values, &plan) =>
        {
            Bins::new(Rule::Numbers { cuts, closed: plan.closed }, Vec::new())
        }
        Goal::Find(_, plan)
            if options.special.is_empty()
                && unsorted::write(values, &plan, &mut indexes).is_some() =>
        {
            return Ok(());
        }
        goal => {
            run(Fit::start(goal, &Target::NONE, options, driver), rows, progress)?.into_bins()?
        }
    };
    bins.assigner().assign_into(rows.values, indexes).map(drop)
}

fn run(mut fit: Fit, rows: Rows<'_>, progress: Progress<'_>) -> Result<Fit, Error> {
    // The number of passes is not known beforehand, so each stage takes half of what is left.
    let mut left = 1.0;
    while let Some(request) = fit.request() {
        let tally = pass(request, rows, &|done| progress(1.0 - left * (1.0 - done / 4.0)))?;
        fit.advance(tally, &|done| progress(1.0 - left * (0.75 - done / 4.0)))?;
        left /= 2.0;
    }
    Ok(fit)
}

fn pass(request: &Request, rows: Rows<'_>, progress: Progress<'_>) -> Result<Tally, Error> {
    let count = rows.values.len();
    report(progress, 0.0)?;
    if count < THREADED_ROWS {
        return request.tally(rows);
    }
    rows.outcomes.check(request.layout, count)?;
    let blocks = count
        .div_ceil(LARGEST_BLOCK)
        .next_multiple_of(rayon::current_num_threads())
        .min(count / (THREADED_ROWS / 2));
    let size = count.div_ceil(blocks);
    let done = AtomicUsize::new(0);
    let tally = |block: usize| {
        let tally = request.tally_part(rows, block * size..count.min((block + 1) * size))?;
        report(progress, (done.fetch_add(1, Ordering::Relaxed) + 1) as f64 / blocks as f64)
            .map(|()| tally)
    };
    let merged = (0..blocks)
        .into_par_iter()
        .with_max_len(1)
        .map(tally)
        .try_reduce_with(|mut tally, more| tally.merge(more).map(|()| tally));
    merged.unwrap_or_else(|| Ok(request.empty()))
}
