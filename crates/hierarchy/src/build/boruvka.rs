//! Single linkage by Borůvka's minimum spanning tree, over an index or over given distances.
//!
//! In each round every component takes its shortest edge outward, so O(log n) rounds suffice. One
//! search gives each point a short list of neighbours, which settles the early rounds. After that a
//! point searches only if its lower bound does not rule it out, and only as far as its component's
//! shortest known edge.
//!
//! Invariant: a point's `Near` is its nearest point in another component or, without an id, a lower
//! bound on that which its list cannot better. Threads may learn different bounds, but each component's shortest edge is unique.

use std::sync::{
    Mutex,
    atomic::{AtomicU64, Ordering::Relaxed},
};

use fearless_simd::{Level, dispatch};

use super::{Problem, cores};
use crate::{
    Result,
    search::{Index, Kind, NONE, Near, Shortlist, Sites, loosened},
    space::Given,
    tree::numbering::{Link, Sets},
    work::{Work, vec_of},
};

/// A search reaches this many times the shortest known squared edge. If it finds nothing, that
/// lower bound spares the point its searches in the next rounds.
const LOOK_AHEAD: f64 = 4.0;
/// The points in one task.
const BATCH: usize = 1024;

pub(super) fn link(problem: &Problem, mut index: Index, work: &Work) -> Result<Vec<Link>> {
    let sites = Sites::plain(problem.points().view());
    index.load(&sites, work)?;
    match index.kind() {
        // A list is of most use if it reaches a little beyond the core distance.
        _ if problem.min_samples > 15 => Forest::<32>::new(problem, sites, index, work)?.grow(work),
        _ if problem.min_samples > 11 => Forest::<16>::new(problem, sites, index, work)?.grow(work),
        Kind::KdTree if problem.min_samples <= 5 => {
            Forest::<8>::new(problem, sites, index, work)?.grow(work)
        }
        Kind::KdTree | Kind::Blocks => Forest::<12>::new(problem, sites, index, work)?.grow(work),
    }
}

/// The same rounds over given distances. Each is one sweep along the rows, which is far cheaper
/// than the columns that Prim's algorithm would read.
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
                for ((&value, &mark), (least, source)) in
                    later.zip(least[row + 1..].iter_mut().zip(&mut sources[row + 1..]))
                {
                    (*least, *source) = if (value < *least) & (mark != own) {
                        (value, row as u32)
                    } else {
                        (*least, *source)
                    };
                }
                let chunks = given.after(row).chunks(64).zip(marks[row + 1..].chunks(64));
                for (start, (values, marks)) in (row as u32 + 1..).step_by(64).zip(chunks) {
                    let is_nearer =
                        |limit: f64, (&value, &mark): (&f64, &u32)| (value < limit) & (mark != own);
                    if values
                        .iter()
                        .zip(marks)
                        .fold(false, |any, pair| any | is_nearer(least[row], pair))
                    {
                        for (other, pair) in (start..).zip(values.iter().zip(marks)) {
                            if is_nearer(least[row], pair) {
                                (least[row], sources[row]) = (*pair.0, other);
                            }
                        }
                    }
                }
            });
            let mut nearest = nearest.lock().expect("no task panics");
            (first..count)
                .for_each(|point| _ = nearest[point].offer(least[point] + 0.0, sources[point]));
        })?;
        let nearest = nearest.into_inner().expect("no task panics");
        let shortest: Vec<AtomicU64> = sizes.iter().map(|_| f64::MAX.to_bits().into()).collect();
        nearest
            .iter()
            .zip(&marks)
            .for_each(|(near, &mark)| lower(&shortest[mark as usize], near.value));
        sizes = join(&mut marks, &nearest, 0..count as u32, &shortest, &sizes, &mut links);
    }
    Ok(links)
}

struct Forest<'a, const K: usize> {
    /// Marks are components, numbered from 0 in each round.
    sites: Sites<'a>,
    index: Index,
    lists: Vec<Shortlist<K>>,
    /// Under HDBSCAN, the least value that each point has to any other.
    cores: Vec<f64>,
    problem: &'a Problem<'a>,
}

impl<'a, const K: usize> Forest<'a, K> {
    fn new(problem: &'a Problem, mut sites: Sites<'a>, index: Index, work: &Work) -> Result<Self> {
        let all: Vec<u32> = (0..sites.centres.rows() as u32).collect();
        let lists = index.map(&all, Shortlist::EMPTY, (work, 0.5), |ids, lists| {
            index.shortlist(&sites, ids, lists)
        })?;
        sites.marks = all;
        let cores = cores::by_lists(problem, (&index, &sites), &lists, work)?;
        Ok(Self { sites, index, lists, cores, problem })
    }

    #[inline]
    fn value(&self, a: u32, b: u32) -> f64 {
        cores::reachability(&self.cores, self.sites.value(a, b), a, b)
    }

    fn grow(mut self, work: &Work) -> Result<Vec<Link>> {
        let mut links = self.problem.repeats_at(&self.cores);
        let mut sizes = vec![1_u32; self.lists.len()];
        // A point that names itself is out of date, and so reads its list.
        let mut nearest = vec_of(self.lists.len(), |at| Near {
            value: self.cores.get(at).copied().unwrap_or(0.0),
            id: at as u32,
        });
        let mut hopeful = vec![Vec::new(); nearest.len().div_ceil(BATCH)];
        while sizes.len() > 1 {
            // The others' edges are enough to reach the largest component, whose search costs most.
            let idle = sizes.iter().zip(0..).max().map_or(NONE, |(_, component)| component);
            let shortest = vec_of(sizes.len(), |_| AtomicU64::new(f64::MAX.to_bits()));
            self.index.remark(&self.sites);
            let round = Round { forest: &self, shortest: &shortest, idle };
            let batches = nearest.chunks_mut(BATCH).zip(&mut hopeful).enumerate();
            work.each(batches, 10 * BATCH, 0.0, |(at, (nearest, hopeful))| {
                round.consult(at * BATCH, nearest, hopeful)
            })?;
            let batches = nearest.chunks_mut(BATCH).zip(&mut hopeful).enumerate();
            work.try_each(
                batches,
                20 * BATCH,
                0.3 * work.remaining(),
                |(at, (nearest, hopeful))| round.search(at * BATCH, nearest, hopeful, work),
            )?;
            sizes = join(
                &mut self.sites.marks,
                &nearest,
                hopeful.iter().flatten().copied(),
                &shortest,
                &sizes,
                &mut links,
            );
        }
        Ok(links)
    }
}

/// One round's view of the forest. Its steps take a batch of points, from `first` on.
struct Round<'a, const K: usize> {
    forest: &'a Forest<'a, K>,
    shortest: &'a [AtomicU64],
    idle: u32,
}

impl<const K: usize> Round<'_, K> {
    #[inline]
    fn edge(&self, point: u32) -> &AtomicU64 {
        &self.shortest[self.forest.sites.marks[point as usize] as usize]
    }

    #[inline]
    fn is_hopeful(&self, point: u32, near: Near) -> bool {
        near.value.to_bits() <= self.edge(point).load(Relaxed)
    }

    /// Brings each point up to date from what it knows, and lists those that may hold a shortest
    /// edge.
    fn consult(&self, first: usize, nearest: &mut [Near], hopeful: &mut Vec<u32>) {
        let Forest { sites, lists, .. } = self.forest;
        for (own, near) in (first as u32..).zip(&mut *nearest) {
            let foreign = |id: u32| sites.marks[id as usize] != sites.marks[own as usize];
            if near.id == NONE {
                continue;
            } else if foreign(near.id) {
                lower(self.edge(own), near.value);
                continue;
            }
            let list = &lists[own as usize];
            near.id = NONE;
            if near.value < list.floor() {
                let best = list.nearest(|id| {
                    foreign(id).then(|| Near { value: self.forest.value(own, id), id })
                });
                lower(self.edge(own), best.value);
                *near = if best.value < list.floor() {
                    best
                } else {
                    Near { value: list.floor(), id: NONE }
                };
            }
        }
        let mut count = 0;
        hopeful.resize(nearest.len(), 0);
        for (own, &near) in (first as u32..).zip(&*nearest) {
            hopeful[count] = own;
            count +=
                usize::from(self.is_hopeful(own, near) & (sites.marks[own as usize] != self.idle));
        }
        hopeful.truncate(count);
    }

    /// Searches from each hopeful point that has only a lower bound.
    fn search(
        &self,
        first: usize,
        nearest: &mut [Near],
        hopeful: &mut Vec<u32>,
        work: &Work,
    ) -> Result<()> {
        let Forest { sites, index, .. } = self.forest;
        // A kd-tree gains nothing from a batch, and each search may rule out the next.
        let (batch, ahead) =
            if index.kind() == Kind::KdTree { (1, LOOK_AHEAD) } else { (index.batch(), 1.0) };
        let (mut waiting, mut open, mut queries) =
            (hopeful.iter().copied(), Vec::new(), Vec::new());
        loop {
            let is_open = |&own: &u32| {
                nearest[own as usize - first].id == NONE
                    && self.is_hopeful(own, nearest[own as usize - first])
            };
            open.clear();
            open.extend(waiting.by_ref().filter(is_open).take(batch));
            if open.is_empty() {
                break;
            }
            queries.clear();
            for &own in &open {
                let near = &mut nearest[own as usize - first];
                near.value = near
                    .value
                    .max(f64::from_bits(self.edge(own).load(Relaxed)) * ahead)
                    .min(f64::MAX);
                queries.push(sites.query(own).within(loosened(near.value)));
            }
            index.scan(&mut queries, |at, id, _| {
                let limit =
                    nearest[open[at] as usize - first].offer(self.forest.value(open[at], id), id);
                lower(self.edge(open[at]), limit);
                loosened(limit)
            });
            if batch > 1 {
                work.spend(open.len() * index.effort())?;
            }
        }
        hopeful.retain(|&own| self.is_hopeful(own, nearest[own as usize - first]));
        Ok(())
    }
}

/// Adds each component's shortest edge, which one of the `hopeful` points holds. Renumbers the
/// components and returns their sizes.
fn join(
    marks: &mut Vec<u32>,
    nearest: &[Near],
    hopeful: impl Iterator<Item = u32>,
    shortest: &[AtomicU64],
    sizes: &[u32],
    links: &mut Vec<Link>,
) -> Vec<u32> {
    let (mut sets, mut served) = (Sets::new(sizes.len()), vec![false; sizes.len()]);
    for own in hopeful {
        let (near, mark) = (nearest[own as usize], marks[own as usize] as usize);
        if near.value.to_bits() == shortest[mark].load(Relaxed) && near.id != NONE && !served[mark]
        {
            served[mark] = true;
            // Edges can close a cycle only if all of it is tied, and then any one can go.
            let (kept, gone) = sets.join(mark as u32, marks[near.id as usize]);
            if kept != gone {
                links.push(Link { a: own, b: near.id, value: near.value });
            }
        }
    }
    let (numbers, count) = sets.into_numbers();
    let mut joined = vec![0; count];
    numbers.iter().zip(sizes).for_each(|(&number, size)| joined[number as usize] += size);
    *marks = vec_of(marks.len(), |point| numbers[marks[point] as usize]);
    joined
}

/// Values are not negative, so their bits order as they do.
#[inline]
fn lower(shortest: &AtomicU64, value: f64) {
    if value.to_bits() < shortest.load(Relaxed) {
        shortest.fetch_min(value.to_bits(), Relaxed);
    }
}
