//! Each point's nearest others, from a filter, an index or a sweep over all pairs.

use std::sync::Mutex;

use crate::{
    Instructions, Result,
    build::{Problem, filtered},
    search::{Index, Kind, NONE, Shortlist, Sites, entry, loosened},
    work::{Work, vec_of},
};

/// A list's first ceiling takes in this many of a sample of the points.
const SAMPLED: usize = 6;
/// The points that are measured at once.
const BAND: usize = 32;

/// The lowest bounds offered, in entries like a [`Shortlist`]'s. These lists are too long to keep in
/// order, so one is cut back whenever it has doubled.
pub(in crate::build) struct List {
    entries: Vec<u64>,
    length: usize,
    /// No later entry is taken.
    last: u64,
}

impl List {
    fn new(length: usize, ceiling: f64) -> Self {
        Self { entries: Vec::new(), length, last: entry::new(ceiling, NONE) }
    }

    /// Enters a candidate, and returns the [ceiling](Self::ceiling).
    #[inline]
    fn offer(&mut self, bound: f64, id: u32) -> f64 {
        let entry = entry::new(bound, id);
        if entry < self.last {
            self.entries.push(entry);
            if self.entries.len() == 2 * self.length {
                self.shorten();
            }
        }
        self.ceiling()
    }

    fn shorten(&mut self) {
        if self.entries.len() >= self.length {
            self.last = *self.entries.select_nth_unstable(self.length - 1).1;
            self.entries.truncate(self.length);
        }
    }

    /// Puts the list in order, after the last offer.
    fn finish(&mut self) {
        self.shorten();
        self.entries.sort_unstable();
        self.entries.shrink_to_fit();
    }

    /// The greatest bound that could still enter the list.
    fn ceiling(&self) -> f64 {
        entry::ceiling(self.last)
    }

    /// A lower bound on every point outside the list.
    pub(super) fn floor(&self) -> f64 {
        entry::bound(self.last)
    }

    /// The bounds and points listed.
    pub(super) fn entries(&self) -> impl ExactSizeIterator<Item = (f64, u32)> {
        self.entries.iter().map(|&entry| (entry::bound(entry), entry as u32))
    }
}

/// Longer lists leave a smaller matrix, which is worth more the more points there are.
pub(in crate::build) fn length(points: usize) -> usize {
    (points / 84).clamp(48, 256)
}

pub(in crate::build) fn find(
    problem: &mut Problem,
    instructions: Instructions,
    work: &Work,
) -> Result<Vec<List>> {
    if let Some(found) = filtered::shortlists(problem, instructions, work)? {
        return Ok(vec_of(found.len(), |point| {
            let mut list = List::new(filtered::CANDIDATES, f64::MAX);
            found[point].entries().for_each(|(bound, id)| _ = list.offer(bound, id));
            list.finish();
            list
        }));
    }
    let index =
        problem.job.is_geometric().then(|| problem.index(Kind::Blocks, work)).transpose()?;
    let mut lists = start(problem, work)?;
    match index {
        Some(index) => search_index(problem, index, &mut lists, work)?,
        None => sweep(problem, &mut lists, work)?,
    }
    let batches = lists.chunks_mut(256);
    work.each(batches, 200_000, 0.0, |lists| lists.iter_mut().for_each(List::finish))?;
    Ok(lists)
}

/// Empty lists whose ceilings let in two thirds of their length, on average. That spares most of the
/// offers that a list would take while it learned its ceiling.
fn start(problem: &Problem, work: &Work) -> Result<Vec<List>> {
    let (count, length) = (problem.len(), length(problem.len()));
    let sample = problem.targets((0..count as u32).step_by(2 * length / (3 * SAMPLED)).collect());
    let (mut ceilings, size) = (vec![0.0; count], sample.ids.len());
    let bands = ceilings.chunks_mut(BAND).enumerate();
    work.try_each(bands, BAND * size * problem.effort(), 0.0, |(band, ceilings)| {
        let points = Vec::from_iter(((band * BAND) as u32..).take(ceilings.len()));
        let mut values = vec![0.0; BAND * size];
        sample.fill(&points, 0..size, &mut Vec::from_iter(values.chunks_mut(size)))?;
        for (ceiling, values) in ceilings.iter_mut().zip(values.chunks(size)) {
            let (mut nearest, mut limit) = (Shortlist::<SAMPLED>::EMPTY, f64::MAX);
            for &value in values {
                if value < limit {
                    limit = nearest.offer(value, 0);
                }
            }
            *ceiling = limit;
        }
        Ok(())
    })?;
    Ok(ceilings.into_iter().map(|ceiling| List::new(length, ceiling)).collect())
}

/// Lists exact values, so that they do not depend on how the index's filter rounds.
fn search_index(
    problem: &Problem,
    mut index: Index,
    lists: &mut [List],
    work: &Work,
) -> Result<()> {
    let (sites, squared) = (Sites::plain(problem.points().view()), problem.is_squared());
    index.load(&sites, work)?;
    let limit = |ceiling: f64| loosened(if squared { ceiling } else { ceiling * ceiling });
    let (ids, batch) = (index.ids(), index.batch());
    let batches = ids.chunks(batch).zip(lists.chunks_mut(batch));
    work.each(batches, batch * index.effort(), 0.15, |(ids, lists)| {
        let query = |(&id, list): (_, &List)| sites.query(id).within(limit(list.ceiling()));
        index.scan(&mut Vec::from_iter(ids.iter().zip(&*lists).map(query)), |at, id, _| {
            let value = sites.value(ids[at], id);
            limit(lists[at].offer(if squared { value } else { value.sqrt() }, id))
        });
    })
}

/// Measures each pair once and offers it to both points.
fn sweep(problem: &Problem, lists: &mut [List], work: &Work) -> Result<()> {
    const STRETCH: usize = 512;
    let (count, targets) = (problem.len(), problem.all_targets());
    let (length, limits) = (lists[0].length, Vec::from_iter(lists.iter().map(List::ceiling)));
    let shared = Mutex::new((lists, limits));
    let lock = || shared.lock().expect("no task panics");
    work.try_each(targets.ids.chunks(BAND), BAND * count * problem.effort() / 2, 0.25, |band| {
        let first = band[0] as usize;
        let limits = lock().1[first..].to_vec();
        let mut own =
            Vec::from_iter(limits[..band.len()].iter().map(|&limit| List::new(length, limit)));
        let (mut buffer, mut offers) = (vec![0.0; BAND * STRETCH], Vec::new());
        let mut outs: Vec<&mut [f64]> = buffer.chunks_mut(STRETCH).collect();
        for (start, limits) in (first..).step_by(STRETCH).zip(limits.chunks(STRETCH)) {
            targets.fill(band, start..start + limits.len(), &mut outs)?;
            for ((&point, values), list) in band.iter().zip(&outs).zip(&mut own) {
                for (at, (values, limits)) in values.chunks(16).zip(limits.chunks(16)).enumerate() {
                    let ceiling = list.ceiling();
                    if !values
                        .iter()
                        .zip(limits)
                        .fold(false, |any, (&x, &limit)| any | (x <= limit) | (x <= ceiling))
                    {
                        continue;
                    }
                    for ((&value, &limit), other) in
                        values.iter().zip(limits).zip((start + 16 * at) as u32..)
                    {
                        if value <= list.ceiling() && other > point {
                            list.offer(value, other);
                        }
                        if value <= limit && other > point {
                            offers.push((other, value, point));
                        }
                    }
                }
            }
        }
        own.iter_mut().for_each(List::shorten);
        let own = band.iter().zip(&own).flat_map(|(&point, list)| {
            list.entries().map(move |(value, other)| (point, value, other))
        });
        let (lists, limits) = &mut *lock();
        for (point, value, other) in own.chain(offers) {
            if value <= limits[point as usize] {
                limits[point as usize] = lists[point as usize].offer(value, other);
            }
        }
        Ok(())
    })
}
