//! What each pass over a numeric column asks for.

use super::{Goal, Job, special_numbers};
use crate::{
    Bins, Method, PrebinMethod, Prebins, Rule,
    key::key,
    ladder::Ladder,
    locate::edge,
    plan::Plan,
    tally::{Ask, ZoneKind, ZonePlan},
};

/// Up to this many rows, or this many for each bin, one sort is quicker than two passes.
const SMALL_COLUMN: usize = 1500;
const SMALL_BIN: usize = 40;
/// The most values that a zone lists on the way to a rank. It bounds the tally that a worker sends.
const MOST_LISTED: usize = 1 << 16;
/// A crowded zone is divided into this many cells for each use of it, and into no fewer than
/// [`LEAST_CROWD_CELLS`], which still fit in the cache.
const CROWD_CELLS_PER_USE: usize = 32;
const LEAST_CROWD_CELLS: usize = 4096;

/// The formula that places the cuts or the starting bins, and their number.
pub(super) fn formula(plan: &Plan) -> Option<(PrebinMethod, usize)> {
    match (plan.method, plan.prebins) {
        (Method::EqualWidth, _) => Some((PrebinMethod::EqualWidth, plan.bins)),
        (Method::EqualFrequency, _) => Some((PrebinMethod::EqualFrequency, plan.bins)),
        (_, Prebins::Count(prebins)) => Some((plan.prebin_method, prebins)),
        (_, Prebins::All) => None,
    }
}

pub(super) fn first_ask(job: &Job) -> Ask {
    let specials = special_numbers(&job.special);
    let small = |bins: usize| (SMALL_BIN * bins).min(most_cells(job)).max(SMALL_COLUMN);
    let cuts = match job.plan().map(formula) {
        Some(Some((PrebinMethod::EqualWidth, _))) if job.driver.indexes_only => {
            return Ask::Outline { specials, bits: None };
        }
        Some(Some((_, bins))) if job.driver.rows.is_none_or(|rows| rows > small(bins)) => bins,
        Some(formula) => {
            let most = formula.map_or_else(|| most_cells(job), |(_, bins)| small(bins));
            return Ask::Zones(ZonePlan {
                specials,
                edges: Vec::new(),
                kinds: vec![ZoneKind::Listed],
                most,
                summed: true,
            });
        }
        None if job.extras.medians || job.extras.histogram => 1,
        None => return zone_ask(job, None, &[], &given_edges(job), true),
    };
    // More cuts list more cells, so the cells are made finer, though not much finer than the rows.
    let affordable =
        (job.memory / 1024).min(job.driver.rows.map_or(u64::MAX, |rows| rows as u64 / 64));
    Ask::Outline {
        specials,
        bits: Some((cuts.ilog2() + 5).clamp(8, 12).min(affordable.max(16).ilog2())),
    }
}

/// Merging holds two lists of cells and their union, and a method then copies one.
fn most_cells(job: &Job) -> usize {
    usize::try_from(job.memory / (32 * (1 + job.scale.layout.width() as u64)))
        .unwrap_or(usize::MAX)
        .max(16)
}

pub(super) fn given_edges(job: &Job) -> Vec<f64> {
    match &job.goal {
        Goal::Count(bins) => edges_of(bins),
        Goal::Find(..) => Vec::new(),
    }
}

pub(super) fn edges_of(bins: &Bins) -> Vec<f64> {
    match &bins.rule {
        Rule::Numbers { cuts, closed } => cuts.iter().map(|&cut| edge(cut, *closed)).collect(),
        Rule::Text { .. } => Vec::new(),
    }
}

/// Asks for a pass that has each of `rungs` in a zone of its own, and that also divides at `edges`.
/// Without `summed` it asks for the inexact rungs alone.
pub(super) fn zone_ask(
    job: &Job,
    ladder: Option<&Ladder>,
    rungs: &[usize],
    edges: &[f64],
    summed: bool,
) -> Ask {
    let mut rungs = rungs.to_vec();
    rungs.sort_unstable();
    let wanted = |ladder: &Ladder, uses: &[usize]| Wanted {
        keys: ladder.keys(uses[0]),
        rows: job.scale.rows(ladder.weight(uses[0])),
        uses: uses.len(),
    };
    let rungs = rungs.chunk_by(|a, b| a == b).filter_map(|uses| Some(wanted(ladder?, uses)));
    let (inexact, exact): (Vec<_>, Vec<_>) =
        rungs.partition(|rung| rung.keys.end - rung.keys.start > 1);
    let ends = |rung: &Wanted| [rung.keys.start, rung.keys.end];
    let mut zone_edges: Vec<u64> = inexact.iter().flat_map(ends).collect();
    if summed {
        zone_edges.extend(exact.iter().flat_map(ends).chain(edges.iter().map(|&edge| key(edge))));
    }
    zone_edges.sort_unstable();
    zone_edges.dedup();
    let most = (most_cells(job) / inexact.len().max(1)).clamp(16, MOST_LISTED);
    let mut plan = ZonePlan {
        specials: special_numbers(&job.special),
        edges: zone_edges,
        kinds: Vec::new(),
        most,
        summed,
    };
    let kind = |(first, _): (u64, u64)| {
        let rung = inexact.get(inexact.partition_point(|rung| rung.keys.end <= first));
        match rung.filter(|rung| rung.keys.contains(&first)) {
            None => ZoneKind::Summed,
            Some(rung) if rung.rows <= most as f64 => ZoneKind::Listed,
            Some(rung) => ZoneKind::Crowded {
                cells: (rung.uses * CROWD_CELLS_PER_USE).max(LEAST_CROWD_CELLS).min(most),
            },
        }
    };
    plan.kinds = plan.bounds().map(kind).collect();
    Ask::Zones(plan)
}

/// A rung that an answer rests on, and how often.
struct Wanted {
    keys: std::ops::Range<u64>,
    rows: f64,
    uses: usize,
}
