//! The passes over a numeric column.
//!
//! The first outlines the column. The next lists the few values that the cuts depend on and sums the
//! rest, which also gives the table. It is repeated only while a needed value is still hidden in a
//! crowd. Methods that need every distinct value, and small columns, list everything in one pass.

use super::{Fitted, Goal, Job, State, place, special_numbers};
use crate::{
    Bins, Code, Error, Histogram, Method, PrebinMethod, Prebins, Progress, Rule, Steps,
    counts::{Counts, add, runs},
    diagnose,
    groups::{Cells, Extent},
    key::{self, key},
    ladder::Ladder,
    locate::edge,
    methods::{Placement, frequency, width},
    plan::Plan,
    steps::MOST_MEMBERS,
    tally::{Ask, Outline, ZonePlan, Zones},
};

/// Up to this many rows, one sort is quicker than two passes.
const SMALL_COLUMN: usize = 1500;
/// The most values that a zone lists on the way to a rank. It bounds the tally that a worker sends.
const MOST_LISTED: usize = 1 << 16;
const HISTOGRAM_BARS: usize = 60;

/// What the passes so far have found.
#[derive(Clone, Debug, Default)]
pub(super) struct Known {
    range: Option<(f64, f64)>,
    ladder: Option<Ladder>,
    /// A result that waits only for its medians, and each regular bin's finite weight.
    unfinished: Option<(Box<Fitted>, Vec<u64>)>,
}

/// The formula that places the cuts or the starting bins, and their number.
fn formula(plan: &Plan) -> Option<(PrebinMethod, usize)> {
    match (plan.method, plan.prebins) {
        (Method::EqualWidth, _) => Some((PrebinMethod::EqualWidth, plan.bins)),
        (Method::EqualFrequency, _) => Some((PrebinMethod::EqualFrequency, plan.bins)),
        (_, Prebins::Count(prebins)) => Some((plan.prebin_method, prebins)),
        (_, Prebins::All) => None,
    }
}

pub(super) fn first_ask(job: &Job) -> Ask {
    let specials = special_numbers(&job.special);
    let small = job.driver.rows.is_some_and(|rows| rows <= SMALL_COLUMN);
    let cuts = match job.plan().map(formula) {
        Some(Some((PrebinMethod::EqualWidth, _))) if job.driver.indexes_only => {
            return Ask::Outline { specials, bits: None };
        }
        Some(Some((_, bins))) if !small => bins,
        Some(formula) => {
            let most = if formula.is_some() { SMALL_COLUMN } else { most_cells(job) };
            return Ask::Zones(ZonePlan {
                specials,
                edges: Vec::new(),
                listed: vec![true],
                crowded: Vec::new(),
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

fn given_edges(job: &Job) -> Vec<f64> {
    match &job.goal {
        Goal::Count(bins) => edges_of(bins),
        Goal::Find(..) => Vec::new(),
    }
}

fn edges_of(bins: &Bins) -> Vec<f64> {
    match &bins.rule {
        Rule::Numbers { cuts, closed } => cuts.iter().map(|&cut| edge(cut, *closed)).collect(),
        Rule::Text { .. } => Vec::new(),
    }
}

/// Asks for a pass that has each of `rungs` in a zone of its own, and that also divides at `edges`.
/// Without `summed` it asks for the inexact rungs alone.
fn zone_ask(
    job: &Job,
    ladder: Option<&Ladder>,
    rungs: &[usize],
    edges: &[f64],
    summed: bool,
) -> Ask {
    let keys_and_rows =
        |ladder: &Ladder, rung| (ladder.keys(rung), job.scale.rows(ladder.weight(rung)));
    let mut rungs: Vec<_> = ladder
        .iter()
        .flat_map(|ladder| rungs.iter().map(|&rung| keys_and_rows(ladder, rung)))
        .collect();
    rungs.sort_unstable_by_key(|(keys, _)| keys.start);
    rungs.dedup();
    let (inexact, exact): (Vec<_>, Vec<_>) =
        rungs.into_iter().partition(|(keys, _)| keys.end - keys.start > 1);
    let mut zone_edges: Vec<u64> =
        inexact.iter().flat_map(|(keys, _)| [keys.start, keys.end]).collect();
    if summed {
        zone_edges.extend(
            exact
                .iter()
                .flat_map(|(keys, _)| [keys.start, keys.end])
                .chain(edges.iter().map(|&edge| key(edge))),
        );
        zone_edges.sort_unstable();
        zone_edges.dedup();
    }
    let most = (most_cells(job) / inexact.len().max(1)).clamp(16, MOST_LISTED);
    let mut plan = ZonePlan {
        specials: special_numbers(&job.special),
        edges: zone_edges,
        listed: Vec::new(),
        crowded: Vec::new(),
        most,
        summed,
    };
    let rows_if_listed = |(first, end): (u64, u64)| {
        let (keys, rows) = inexact.get(inexact.partition_point(|(keys, _)| keys.end <= first))?;
        (keys.contains(&first) && first < end).then_some(*rows)
    };
    let rows: Vec<Option<f64>> = plan.bounds().map(rows_if_listed).collect();
    plan.listed = rows.iter().map(Option::is_some).collect();
    plan.crowded = (0..rows.len()).filter(|&zone| rows[zone] > Some(most as f64)).collect();
    Ask::Zones(plan)
}

impl Known {
    pub(super) fn take_outline(
        &mut self,
        job: &Job,
        outline: Outline,
        progress: Progress<'_>,
    ) -> Result<State, Error> {
        let (least, greatest) = outline.range;
        self.range = (least <= greatest).then(|| (key::value(least), key::value(greatest)));
        self.ladder = (!outline.grid.keys.is_empty()).then(|| Ladder::new(outline, job.scale.unit));
        self.proceed(job, None, progress)
    }

    pub(super) fn take_zones(
        &mut self,
        job: &Job,
        plan: &ZonePlan,
        zones: Zones,
        progress: Progress<'_>,
    ) -> Result<State, Error> {
        let layout = job.scale.layout;
        if let Some(ladder) = &mut self.ladder {
            ladder.refine(plan, &zones, layout)?;
        }
        if let Some((fitted, weights)) = self.unfinished.take() {
            return Ok(self.add_medians(job, fitted, weights));
        }
        let cells = plan.summed.then(|| Cells::new(zones, layout)).flatten();
        if let (Some(method), [true]) = (job.plan(), &plan.listed[..]) {
            let cells = cells
                .as_ref()
                .ok_or(Error::TooManyValues { method: method.method, bytes: job.memory })?;
            self.range = cells.range();
            let infinite = [1, 2].map(|end| layout.weight(cells.others.get(end)));
            let ranked = cells.len() > 0 && (job.extras.medians || formula(method).is_some());
            self.ladder = ranked.then(|| {
                Ladder::exact(&cells.low, &cells.counts, layout, job.scale.unit, infinite)
            });
        } else if let Some(cells) =
            cells.as_ref().filter(|_| job.plan().is_some() || self.range.is_some())
        {
            let weight = layout.weight(&cells.grouped(Some(&[])).total());
            if cells.range() != self.range
                || self.ladder.as_ref().is_some_and(|ladder| ladder.total() != weight)
            {
                return Err(Error::RowsChanged);
            }
        }
        self.proceed(job, cells, progress)
    }

    /// Finishes if the cells suffice, and otherwise asks for better ones.
    fn proceed(
        &mut self,
        job: &Job,
        cells: Option<Cells>,
        progress: Progress<'_>,
    ) -> Result<State, Error> {
        let mut rungs = Vec::new();
        let placement = job.plan().and_then(|plan| match (formula(plan)?, &self.ladder) {
            ((PrebinMethod::EqualFrequency, bins), Some(ladder)) => {
                Some(frequency::place(ladder, &job.scale, bins, plan.closed, &mut rungs))
            }
            ((_, bins), _) => Some(width::place(self.range?, bins, plan.closed)),
        });
        let plan_of_indexes =
            job.plan().filter(|plan| job.driver.indexes_only && plan.method != Method::Kmeans);
        if let Some(ladder) =
            self.ladder.as_ref().filter(|_| job.plan().is_some() && !job.driver.indexes_only)
        {
            diagnose::suspects(ladder, job.scale.event.is_some(), &mut rungs);
            if job.extras.steps && ladder.len() <= MOST_MEMBERS {
                rungs.extend(0..ladder.len());
            }
        }
        let ladder = self.ladder.as_ref();
        let exact = rungs.iter().all(|&rung| ladder.is_some_and(|ladder| ladder.is_exact(rung)));
        if let Some(plan) = plan_of_indexes {
            let cuts = placement.map(|placement| placement.cuts).unwrap_or_default();
            return Ok(if exact {
                State::Cut(new_bins(job, plan, cuts))
            } else {
                job.ask(zone_ask(job, ladder, &rungs, &[], false))
            });
        }
        let bars = self
            .range
            .filter(|_| job.extras.histogram)
            .map(|range| width::place(range, HISTOGRAM_BARS, crate::Closed::Left).cuts);
        let mut edges = given_edges(job);
        edges.extend(bars.iter().flatten());
        if let Some((placement, plan)) = placement
            .as_ref()
            .zip(job.plan())
            .filter(|(placement, _)| exact || !placement.by_rank())
        {
            edges.extend(placement.edges(plan.closed));
        }
        match cells.filter(|cells| exact && cells.starts(edges.iter().copied()).is_some()) {
            Some(cells) => self.finish(job, &cells, placement, bars, progress),
            None => Ok(job.ask(zone_ask(job, ladder, &rungs, &edges, true))),
        }
    }

    fn finish(
        &mut self,
        job: &Job,
        cells: &Cells,
        placement: Option<Placement>,
        bars: Option<Vec<f64>>,
        progress: Progress<'_>,
    ) -> Result<State, Error> {
        let mut notices = Vec::new();
        let (bins, steps, searched): (Bins, Option<Steps>, usize) = match &job.goal {
            Goal::Count(bins) => (bins.clone(), None, 0),
            Goal::Find(_, plan) => {
                let found = place::cuts(plan, &job.scale, cells, placement, progress)?;
                (
                    job.label(new_bins(job, plan, found.cuts), &mut notices),
                    found.steps.filter(|_| plan.steps),
                    found.prebins,
                )
            }
        };
        if job.driver.indexes_only {
            return Ok(State::Cut(bins));
        }
        let starts = cells.starts(edges_of(&bins)).ok_or(Error::RowsChanged)?;
        let (counts, extents) = contents(&bins, cells, &starts, job.extras.medians);
        let mut binned = job.tabulate(bins, &counts, &extents);
        let weights = |starts: &[usize]| {
            cells
                .counts
                .grouped(starts)
                .iter()
                .map(|cell| job.scale.layout.weight(cell))
                .collect::<Vec<_>>()
        };
        binned.table.histogram = bars.zip(self.range).and_then(|(bars, (min, max))| {
            let weights = weights(&cells.starts(bars.iter().copied())?)
                .into_iter()
                .map(|weight| job.scale.rows(weight))
                .collect();
            Some(Histogram { edges: [&[min], &bars[..], &[max]].concat(), weights })
        });
        if let Some(plan) = job.plan() {
            diagnose::numbers(plan, &job.scale, cells, &starts, &counts, &mut notices);
        }
        diagnose::infinities(cells, &mut notices);
        diagnose::strength(job.plan(), &job.scale, &binned, &counts, searched, &mut notices);
        let fitted = Box::new(Fitted { binned, notices, steps });
        Ok(if job.extras.medians {
            self.add_medians(job, fitted, weights(&starts))
        } else {
            State::Done(fitted)
        })
    }

    fn add_medians(&mut self, job: &Job, mut fitted: Box<Fitted>, weights: Vec<u64>) -> State {
        let Some(ladder) = &self.ladder else { return State::Done(fitted) };
        let (mut rungs, mut start) = (Vec::new(), ladder.finite_start());
        for (bin, &weight) in
            fitted.binned.table.bins.iter_mut().zip(&weights).filter(|(_, weight)| **weight > 0)
        {
            bin.median = Some(ladder.quantile(start..start + weight, 1, 2, &mut rungs).value);
            start += weight;
        }
        if rungs.iter().all(|&rung| ladder.is_exact(rung)) {
            return State::Done(fitted);
        }
        self.unfinished = Some((fitted, weights));
        job.ask(zone_ask(job, Some(ladder), &rungs, &[], false))
    }
}

fn new_bins(job: &Job, plan: &Plan, cuts: Vec<f64>) -> Bins {
    Bins::new(
        Rule::Numbers { cuts, closed: plan.closed },
        special_numbers(&job.special).into_iter().map(Code::Number).collect(),
    )
}

/// Each bin's counts and extent, in the order of [`Bins::place`].
fn contents(
    bins: &Bins,
    cells: &Cells,
    starts: &[usize],
    medians: bool,
) -> (Counts, Vec<Option<Extent>>) {
    let mut counts = cells.grouped(Some(starts));
    counts.append(Counts::zeros(counts.width(), bins.count() + 2 - bins.regular()));
    let mut extents: Vec<_> = runs(starts, cells.len()).map(|run| cells.extent(run)).collect();
    extents.resize(bins.count(), None);
    add(counts.get_mut(bins.place(bins.missing)), cells.others.get(0));
    for ((code, index), cell) in bins.special_numbers().zip(cells.others.iter().skip(3)) {
        add(counts.get_mut(bins.place(index)), cell);
        // Codes are not measurements, so a special bin is smoothed to its first code.
        if index >= bins.regular() as i32 {
            extents[index as usize].get_or_insert(Extent {
                min: code,
                max: code,
                mean: code,
                median: medians.then_some(code),
            });
        }
    }
    (counts, extents)
}
