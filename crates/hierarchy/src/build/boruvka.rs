//! Single linkage by Borůvka's minimum spanning tree, over an index or over given distances.
//!
//! In each round every component takes its shortest edge outward, so O(log n) rounds suffice. One
//! search gives each point a short list of neighbours, which settles the early rounds. After that a
//! point searches only if its lower bound does not rule it out, and only as far as its component's
//! shortest known edge.
//!
//! Invariant: a point's `Near` is its nearest point in another component or, without an id, a lower
//! bound on that. Threads may learn different bounds, but each component's shortest edge is unique.

use std::sync::{
    Mutex,
    atomic::{AtomicU64, Ordering::Relaxed},
};

use fearless_simd::{Level, dispatch};

use super::Problem;
use crate::{
    Result,
    search::{Index, Kind, NONE, Near, Query, Shortlist, Sites, loosened},
    space::Given,
    tree::numbering::{Link, Sets},
    work::Work,
};

/// A search looks this far beyond the shortest known edge, squared, to earn a bound that lasts.
const LOOK_AHEAD: f64 = 4.0;

pub(super) fn link(problem: &Problem, mut index: Index, work: &Work) -> Result<Vec<Link>> {
    let sites = Sites::plain(problem.points().view());
    index.load(&sites, work)?;
    match index.kind() {
        Kind::KdTree => Forest::<8>::new(sites, index, work)?.grow(work),
        Kind::Blocks => Forest::<12>::new(sites, index, work)?.grow(work),
    }
}

/// The same rounds over given distances. Each is one sweep along the rows, which is far cheaper than
/// the columns that Prim's algorithm would read.
pub(super) fn link_given(given: &Given, work: &Work) -> Result<Vec<Link>> {
    const BAND: usize = 128;
    let count = given.rows;
    let (mut marks, mut sizes): (Vec<u32>, _) = ((0..count as u32).collect(), vec![1_u32; count]);
    let mut links = Vec::with_capacity(count - 1);
    while sizes.len() > 1 {
        let nearest = Mutex::new(vec![Near::NOTHING; count]);
        work.each((0..count).step_by(BAND), BAND * count / 4, 0.3 * work.remaining(), |first| {
            let (mut least, mut sources) = (vec![f64::INFINITY; count], vec![NONE; count]);
            dispatch!(Level::new(), _ => for row in first..count.min(first + BAND) {
                let later = given.after(row).iter().zip(&marks[row + 1..]);
                let own = marks[row];
                for ((&value, &mark), (least, source)) in later.zip(least[row + 1..].iter_mut().zip(&mut sources[row + 1..])) {
                    (*least, *source) = if (value < *least) & (mark != own) { (value, row as u32) } else { (*least, *source) };
                }
                let chunks = given.after(row).chunks(64).zip(marks[row + 1..].chunks(64));
                for (start, (values, marks)) in (row as u32 + 1..).step_by(64).zip(chunks) {
                    let is_nearer = |limit: f64, (&value, &mark): (&f64, &u32)| (value < limit) & (mark != own);
                    if values.iter().zip(marks).fold(false, |any, pair| any | is_nearer(least[row], pair)) {
                        for (other, pair) in (start..).zip(values.iter().zip(marks)) {
                            if is_nearer(least[row], pair) {
                                (least[row], sources[row]) = (*pair.0, other);
                            }
                        }
                    }
                }
            });
            let mut nearest = nearest.lock().expect("no task panics");
            (first..count).for_each(|point| _ = nearest[point].offer(least[point] + 0.0, sources[point]));
        })?;
        let nearest = nearest.into_inner().expect("no task panics");
        let shortest: Vec<AtomicU64> = sizes.iter().map(|_| f64::MAX.to_bits().into()).collect();
        nearest
            .iter()
            .zip(&marks)
            .for_each(|(near, &mark)| lower(&shortest[mark as usize], near.value));
        sizes = join(&mut marks, &nearest, &shortest, &sizes, NONE, &mut links);
    }
    Ok(links)
}

struct Forest<'a, const K: usize> {
    /// Marks are components, numbered from 0 in each round.
    sites: Sites<'a>,
    index: Index,
    lists: Vec<Shortlist<K>>,
}

impl<'a, const K: usize> Forest<'a, K> {
    fn new(mut sites: Sites<'a>, index: Index, work: &Work) -> Result<Self> {
        let all: Vec<u32> = (0..sites.centres.rows() as u32).collect();
        let lists = index.map(&all, Shortlist::EMPTY, (work, 0.5), |ids, lists| {
            index.shortlist(&sites, ids, lists)
        })?;
        sites.marks = all;
        Ok(Self { sites, index, lists })
    }

    fn grow(mut self, work: &Work) -> Result<Vec<Link>> {
        let mut links = Vec::with_capacity(self.lists.len() - 1);
        let mut sizes = vec![1_u32; self.lists.len()];
        let mut nearest = vec![Near { value: 0.0, id: NONE }; self.lists.len()];
        while sizes.len() > 1 {
            // The others' edges are enough to reach the largest component, whose search costs most.
            let idle = sizes.iter().zip(0..).max().map_or(NONE, |(_, component)| component);
            let shortest: Vec<AtomicU64> =
                sizes.iter().map(|_| f64::MAX.to_bits().into()).collect();
            self.consult(&mut nearest, &shortest, work)?;
            self.search(&mut nearest, &shortest, idle, work)?;
            sizes = join(&mut self.sites.marks, &nearest, &shortest, &sizes, idle, &mut links);
        }
        Ok(links)
    }

    /// Brings each point up to date from what it already knows.
    fn consult(&self, nearest: &mut [Near], shortest: &[AtomicU64], work: &Work) -> Result<()> {
        const BATCH: usize = 4096;
        let marks = &self.sites.marks;
        work.each(nearest.chunks_mut(BATCH).enumerate(), 10 * BATCH, 0.0, |(batch, nearest)| {
            for (own, near) in (batch * BATCH..).zip(nearest) {
                let mark = marks[own];
                if marks.get(near.id as usize).is_some_and(|&other| other != mark) {
                    lower(&shortest[mark as usize], near.value);
                    continue;
                }
                near.id = NONE;
                let list = &self.lists[own];
                if near.value < list.floor() {
                    let foreign = |id: u32| marks[id as usize] != mark;
                    let best = list.nearest(|id| {
                        foreign(id).then(|| Near { value: self.sites.value(own as u32, id), id })
                    });
                    lower(&shortest[mark as usize], best.value);
                    *near = if best.value < list.floor() {
                        best
                    } else {
                        Near { value: list.floor(), id: NONE }
                    };
                }
            }
        })
    }

    /// Searches from each point that might still have its component's shortest edge.
    fn search(
        &mut self,
        nearest: &mut [Near],
        shortest: &[AtomicU64],
        idle: u32,
        work: &Work,
    ) -> Result<()> {
        self.index.remark(&self.sites);
        let (batch, exact) = (self.index.batch(), self.index.kind() == Kind::KdTree);
        let edge = |own: u32| &shortest[self.sites.marks[own as usize] as usize];
        let ahead = if exact { LOOK_AHEAD } else { 1.0 };
        let reach = |own: u32| (f64::from_bits(edge(own).load(Relaxed)) * ahead).min(f64::MAX);
        let tasks = nearest.chunks_mut(batch).enumerate();
        work.each(tasks, batch * self.index.effort(), 0.3 * work.remaining(), |(at, nearest)| {
            let first = (at * batch) as u32;
            let is_open = |own: u32, near: &Near| {
                (near.id == NONE)
                    & (near.value.to_bits() <= edge(own).load(Relaxed))
                    & (self.sites.marks[own as usize] != idle)
            };
            let open: Vec<u32> = (first..)
                .zip(&*nearest)
                .filter(|&(own, near)| is_open(own, near))
                .map(|(own, _)| own)
                .collect();
            let mut queries: Vec<Query> = Vec::new();
            // A kd-tree gains nothing from a batch, and each search may rule out the next.
            for open in open.chunks(if exact { 1 } else { batch }) {
                queries.clear();
                for &own in open {
                    let near = &mut nearest[(own - first) as usize];
                    near.value = near.value.max(reach(own));
                    queries.push(self.sites.query(own).within(loosened(near.value)));
                }
                self.index.scan(&mut queries, |at, id, _| {
                    let limit = nearest[(open[at] - first) as usize]
                        .offer(self.sites.value(open[at], id), id);
                    lower(edge(open[at]), limit);
                    loosened(limit)
                });
            }
        })
    }
}

/// Adds each component's shortest edge, renumbers the components and returns their sizes.
fn join(
    marks: &mut [u32],
    nearest: &[Near],
    shortest: &[AtomicU64],
    sizes: &[u32],
    idle: u32,
    links: &mut Vec<Link>,
) -> Vec<u32> {
    let mut sets = Sets::new(sizes.len());
    let mut served: Vec<bool> =
        (0..sizes.len() as u32).map(|component| component == idle).collect();
    let mut found = [0; 256];
    for (first, nearest) in (0..).step_by(found.len()).zip(nearest.chunks(found.len())) {
        // Collected without branches, which would be mispredicted half of the time.
        let mut count = 0;
        for (own, near) in (first..).zip(nearest) {
            let mark = marks[own] as usize;
            let takes = (near.value.to_bits() == shortest[mark].load(Relaxed))
                & (near.id != NONE)
                & !served[mark];
            served[mark] |= takes;
            found[count] = own;
            count += usize::from(takes);
        }
        for &own in &found[..count] {
            let near = nearest[own - first];
            // Edges can close a cycle only if all of it is tied, and then any one can go.
            let (kept, gone) = sets.join(marks[own], marks[near.id as usize]);
            if kept != gone {
                links.push(Link { a: own as u32, b: near.id, value: near.value });
            }
        }
    }
    let (mut numbers, mut joined) = (vec![0; sizes.len()], Vec::new());
    for (component, &size) in (0..).zip(sizes) {
        let first = sets.find(component);
        if first == component {
            numbers[first as usize] = joined.len() as u32;
            joined.push(0);
        }
        numbers[component as usize] = numbers[first as usize];
        joined[numbers[first as usize] as usize] += size;
    }
    marks.iter_mut().for_each(|mark| *mark = numbers[*mark as usize]);
    joined
}

/// Values are not negative, so their bits order as they do.
#[inline]
fn lower(shortest: &AtomicU64, value: f64) {
    if value.to_bits() < shortest.load(Relaxed) {
        shortest.fetch_min(value.to_bits(), Relaxed);
    }
}
