//! Trees of long rows, in little more than one cheap sweep over the pairs.
//!
//! Among hundreds of columns no index prunes, so the cost is the number of sweeps times that of a
//! pair. One sweep of the [filter](crate::search::filter), or of an inverted index for sparse rows,
//! gives each point a [list](list) of candidates. Merged clusters inherit those, and doubles decide
//! among the few that the bounds leave. O(n² d) time, and O(n d) memory.

mod centroid;
pub(super) mod complete;
mod dense;
mod list;
mod reducible;
mod single;
mod sparse;

use centroid::Centroids;
use complete::Grouped;
use dense::DenseMeans;
use list::{Gauge, Grade, LENGTH, List};
use reducible::Scanning;
use sparse::SparseMeans;

use super::{Problem, agglomerate, finish_on_matrix, plan::Budget};
use crate::{Instructions, Linkage, Result, Work, search::Shortlist, tree::numbering::Link};

/// The points that are tried before the filter is trusted.
const TRIALS: usize = 24;
/// The points that are measured for each of the [`shortlists`].
pub(super) const CANDIDATES: usize = 48;

/// The merges, unless a trial shows that an index would find them sooner.
pub(super) fn link(
    problem: &Problem,
    budget: &mut Budget,
    work: &Work,
) -> Result<Option<Vec<Link>>> {
    let (count, linkage, weights) = (problem.len(), problem.linkage, &problem.weights);
    if let Some(sparse) = problem.sparse() {
        let (means, lists) = (SparseMeans::new(problem, sparse), vec![List::default(); count]);
        return agglomerate(
            &mut Scanning::new(means, lists, linkage, weights),
            count,
            linkage,
            work,
        )
        .map(Some);
    }
    let means = DenseMeans::new(problem, budget.options.instructions, work)?;
    if budget.options.algorithm.is_none() && !pays(&means, problem) {
        return Ok(None);
    }
    let share = if linkage == Linkage::Complete { 0.2 } else { 0.5 };
    let lists = List::all_of(
        &means.pool.shortlists::<LENGTH>(&means.filter, (work, share))?,
        &means.filter,
        Grade::Bound,
    );
    match linkage {
        Linkage::Single => single::link(&means, lists, work),
        Linkage::Complete => {
            let fits = |clusters| budget.check_matrix(count, clusters).is_ok();
            let (links, groups) = complete::shrink(&means, lists, fits, work)?;
            budget.check_matrix(count, groups.len())?;
            let grouped = Grouped::new(&means, groups.iter().map(|group| &group.points[..]), work)?;
            finish_on_matrix(grouped.matrix(work)?, linkage, links, &groups, work)
        }
        Linkage::Centroid | Linkage::Median => {
            agglomerate(&mut Centroids::new(means, lists, linkage, work)?, count, linkage, work)
        }
        Linkage::Average | Linkage::Weighted | Linkage::Ward => {
            agglomerate(&mut Scanning::new(means, lists, linkage, weights), count, linkage, work)
        }
        Linkage::Hdbscan | Linkage::Divisive => unreachable!("the plan does not allow it"),
    }
    .map(Some)
}

/// For each point, the lowest bounds on its values to the others, if the filter suits the points.
pub(super) fn shortlists(
    problem: &Problem,
    instructions: Instructions,
    work: &Work,
) -> Result<Option<Vec<Shortlist<CANDIDATES>>>> {
    let means = problem.job.suits_filter().then(|| DenseMeans::new(problem, instructions, work));
    let Some(means) = means.transpose()?.filter(|means| pays(means, problem)) else {
        return Ok(None);
    };
    // Measuring the candidates wins back some of what the bounds give away.
    let candidates = means.pool.shortlists::<CANDIDATES>(&means.filter, (work, 0.1))?;
    let mut lists = vec![Shortlist::EMPTY; candidates.len()];
    let effort = CANDIDATES * means.reader.columns;
    work.each(
        lists.iter_mut().zip(&candidates).enumerate(),
        effort,
        0.0,
        |(point, (list, all))| {
            let square = means.filter.unscaled(all.floor());
            let floor = if problem.is_squared() { square } else { square.sqrt() };
            for (_, id) in all.entries() {
                list.offer(problem.value(point as u32, id).min(floor), id);
            }
        },
    )?;
    Ok(Some(lists))
}

/// Whether the bounds tell a point's nearest from the rest, and an index could not skip most points.
fn pays(means: &DenseMeans, problem: &Problem) -> bool {
    let (filter, count, mut bounds) = (&means.filter, means.filter.len(), Vec::new());
    let (mut rivals, mut within_reach) = (0, 0);
    for id in (0..TRIALS).map(|trial| (2 * trial + 1) * count / (2 * TRIALS)) {
        means.pool.bounds(filter, id as u32, &mut bounds);
        bounds[id] = f32::INFINITY;
        let bounds = &mut bounds[..count];
        let likeliest = (0..count).min_by(|&a, &b| bounds[a].total_cmp(&bounds[b])).unwrap_or(0);
        let nearest = filter.limit(means.value(id as u32, likeliest as u32));
        rivals += bounds.iter().filter(|&&bound| bound <= nearest).count();
        // An index has cells of some hundred points, and opens those that reach the nearest.
        let radius = bounds.select_nth_unstable_by(count.isqrt(), f32::total_cmp).1.max(0.0).sqrt();
        let reach = (radius + nearest.sqrt()).powi(2);
        within_reach += bounds.iter().filter(|&&bound| bound <= reach).count();
    }
    let prunes = means.reader.columns <= 64
        && !problem.job.needs_members()
        && 8 * within_reach < TRIALS * count;
    rivals <= TRIALS * (LENGTH + count / 200) && !prunes
}
