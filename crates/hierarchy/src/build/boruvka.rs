//! Single linkage in Euclidean space: Borůvka's minimum spanning tree over an index.
//!
//! In each round every component takes its shortest edge outward, so O(log n) rounds suffice. One
//! search gives each point a short list of neighbours, which settles the early rounds. After that a
//! point searches only if its lower bound does not rule it out, and only as far as its component's
//! shortest known edge.
//!
//! Invariant: a point's `Near` is its nearest point in another component or, without an id, a lower
//! bound on that. Threads may learn different bounds, but each component's shortest edge is unique.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::Problem;
use crate::{
    Result,
    search::{Index, Kind, NONE, Near, Query, Shortlist, Sites, loosened},
    tree::numbering::{Link, Sets},
    work::Work,
};

/// A search looks this far beyond the shortest known edge, squared, to earn a bound that lasts.
const LOOK_AHEAD: f64 = 4.0;

pub(super) fn link(problem: &Problem, kind: Kind, work: &Work) -> Result<Vec<Link>> {
    match kind {
        Kind::KdTree => Forest::<5>::new(problem, kind, work)?.grow(work),
        Kind::Blocks => Forest::<12>::new(problem, kind, work)?.grow(work),
    }
}

/// Points are renumbered in the index's order, so that neighbours are near in memory too.
struct Forest<const K: usize> {
    /// Marks are components, numbered from 0 in each round.
    sites: Sites<'static>,
    index: Index,
    /// The problem's id of each point.
    ids: Vec<u32>,
    lists: Vec<Shortlist<K>>,
    nearest: Vec<Near>,
}

impl<const K: usize> Forest<K> {
    fn new(problem: &Problem, kind: Kind, work: &Work) -> Result<Self> {
        let all: Vec<u32> = (0..problem.len() as u32).collect();
        let mut index = Index::new(kind, &Sites::plain(problem.points().view()), &all, work)?;
        let ids = index.renumber();
        let mut sites = Sites::plain(problem.points().gather(ids.iter().map(|&id| id as usize)));
        index.remark(&sites);
        let lists = index.map(&all, Shortlist::EMPTY, (work, 0.5), |ids, lists| {
            index.shortlist(&sites, ids, lists)
        })?;
        sites.marks = all;
        Ok(Self {
            sites,
            index,
            nearest: vec![Near { value: 0.0, id: NONE }; ids.len()],
            ids,
            lists,
        })
    }

    fn grow(mut self, work: &Work) -> Result<Vec<Link>> {
        let mut links = Vec::with_capacity(self.ids.len() - 1);
        let mut sizes = vec![1_u32; self.ids.len()];
        while sizes.len() > 1 {
            // The others' edges are enough to reach the largest component, whose search costs most.
            let idle = sizes.iter().zip(0..).max().map_or(NONE, |(_, component)| component);
            let shortest: Vec<AtomicU64> =
                sizes.iter().map(|_| f64::MAX.to_bits().into()).collect();
            let mut nearest = std::mem::take(&mut self.nearest);
            self.consult(&mut nearest, &shortest, work)?;
            self.search(&mut nearest, &shortest, idle, work)?;
            self.nearest = nearest;
            sizes = self.join(&shortest, &sizes, idle, &mut links);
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

    /// Adds each component's shortest edge, renumbers the components and returns their sizes.
    fn join(
        &mut self,
        shortest: &[AtomicU64],
        sizes: &[u32],
        idle: u32,
        links: &mut Vec<Link>,
    ) -> Vec<u32> {
        let marks = &mut self.sites.marks;
        let mut sets = Sets::new(sizes.len());
        let mut served = vec![false; sizes.len()];
        served[idle as usize] = true;
        for (own, (near, &mark)) in self.nearest.iter().zip(&*marks).enumerate() {
            let is_shortest = near.value.to_bits() == shortest[mark as usize].load(Relaxed);
            if is_shortest & (near.id != NONE) & !served[mark as usize] {
                served[mark as usize] = true;
                // Edges can close a cycle only if all of it is tied, and then any one can go.
                let (kept, gone) = sets.join(mark, marks[near.id as usize]);
                if kept != gone {
                    links.push(Link {
                        a: self.ids[own],
                        b: self.ids[near.id as usize],
                        value: near.value,
                    });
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
}

/// Values are not negative, so their bits order as they do.
#[inline]
fn lower(shortest: &AtomicU64, value: f64) {
    if value.to_bits() < shortest.load(Relaxed) {
        shortest.fetch_min(value.to_bits(), Relaxed);
    }
}
