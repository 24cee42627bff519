//! Equal-frequency cuts of a column that is sorted already, where a rank is a place.

use rayon::prelude::*;

use crate::{Closed, Method, plan::Plan, rows::THREADED_ROWS};

/// Cuts that put the rows where the plan's own would, if the values are finite and ascend, and no
/// ties leave a bin empty.
pub(super) fn cuts(values: &[f64], plan: &Plan) -> Option<Vec<f64>> {
    let found = Vec::from_iter(ranks(values.len(), plan)?.map(|rank| values[rank] + 0.0));
    cuts_among(&found, plan).filter(|_| ascend(values))
}

/// The ranks of the least of `count` values, of each cut and of the greatest, if the plan asks for
/// plain quantiles.
pub(super) fn ranks(count: usize, plan: &Plan) -> Option<impl Iterator<Item = usize>> {
    let is_plain = plan.method == Method::EqualFrequency && plan.quantiles.is_empty();
    let (last, bins) = (count.saturating_sub(1) as u64, plan.bins as u64);
    // A quantile lies between two neighbours, and the one in the bin that includes the cut will do.
    let rank = move |part: u64| match plan.closed {
        Closed::Left => (last * part).div_ceil(bins) as usize,
        Closed::Right => (last * part / bins) as usize,
    };
    (is_plain && !plan.sturges && count >= plan.bins).then(|| (0..=bins).map(rank))
}

/// The cuts among the values at those ranks, unless one is infinite or ties leave a bin empty.
pub(super) fn cuts_among(found: &[f64], plan: &Plan) -> Option<Vec<f64>> {
    let [least, cuts @ .., greatest] = found else { return None };
    let included = if plan.closed == Closed::Left { &found[..plan.bins] } else { &found[1..] };
    let fill_every_bin = included.is_sorted_by(|a, b| a < b);
    (fill_every_bin && least.is_finite() && greatest.is_finite()).then(|| cuts.to_vec())
}

/// No comparison with NaN holds, so a missing value fails this too.
fn ascend(values: &[f64]) -> bool {
    const BLOCK: usize = 1 << 12;
    let ascends = |block: usize| {
        let values = &values[block * BLOCK..values.len().min((block + 1) * BLOCK + 1)];
        values.iter().zip(&values[1..]).fold(true, |all, (a, b)| all & (a <= b))
    };
    let mut blocks = 0..values.len().div_ceil(BLOCK);
    if values.len() < THREADED_ROWS {
        blocks.all(ascends)
    } else {
        blocks.into_par_iter().all(ascends)
    }
}
