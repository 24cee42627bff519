//! Finding the nearest of many points in Euclidean space.
//!
//! Every linkage that needs no matrix has a value, or a lower bound on it, of the form
//! (g² + spread A + spread B) / (ease A + ease B), where g is the distance between two centres. A
//! cluster's spread is its mean squared distance to its centre, under the linkages that count that,
//! and its ease is 1 / (2 weight) under Ward and otherwise 1 / 2.
//!
//! An index offers its caller each site whose bound may lie within the caller's limit; the caller
//! decides.

mod blocks;
pub(crate) mod filter;
mod kdtree;
mod shortlist;

use blocks::Blocks;
use fearless_simd::{Level, Simd, dispatch, f64x8, prelude::*};
use kdtree::KdTree;
pub(crate) use shortlist::{Shortlist, entry};

use crate::{
    Points, Result,
    tree::numbering::Link,
    work::{Work, vec_of},
};

/// No site, cluster or mark.
pub(crate) const NONE: u32 = u32::MAX;

/// Up to this many columns a kd-tree is always the faster index.
pub(crate) const FEW_COLUMNS: usize = 4;

/// A neighbour and its value. Of two equally near, the lower id is nearer.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub(crate) struct Near {
    pub(crate) value: f64,
    pub(crate) id: u32,
}

impl Near {
    pub(crate) const NOTHING: Self = Self { value: f64::MAX, id: NONE };

    /// Takes the candidate if it is nearer, and returns the value to beat.
    #[inline(always)]
    pub(crate) fn offer(&mut self, value: f64, id: u32) -> f64 {
        if (value < self.value) | ((value == self.value) & (id < self.id)) {
            *self = Self { value, id };
        }
        self.value
    }

    /// The first of the least finite values, with its position as the id.
    pub(crate) fn least(values: &[f64]) -> Self {
        dispatch!(Level::new(), simd => Self::least_marked(simd, values, None))
    }

    /// The same, among the values whose mark is at most a limit.
    #[inline(always)]
    pub(crate) fn least_marked<S: Simd>(
        simd: S,
        values: &[f64],
        marks: Option<(&[f64], f64)>,
    ) -> Self {
        let (limit, marks) = (marks.map(|(_, limit)| limit), marks.map_or(values, |marks| marks.0));
        let (marks, mut best) = (&marks[..values.len()], Self::NOTHING);
        let (Some(last), Some(last_marks)) = (values.last_chunk(), marks.last_chunk()) else {
            for ((&value, &mark), id) in values.iter().zip(marks).zip(0..) {
                if limit.is_none_or(|limit| mark <= limit) {
                    best.offer(value, id);
                }
            }
            return best;
        };
        let far = f64x8::splat(simd, f64::INFINITY);
        let lanes = f64x8::load_array(simd, [0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0]);
        let (mut least, mut places, mut place) = (far, far, lanes);
        macro_rules! take {
            ($values:expr, $marks:expr, $place:expr) => {
                let mut chunk = f64x8::load_array_ref(simd, $values);
                if let Some(limit) = limit {
                    chunk = f64x8::load_array_ref(simd, $marks).simd_le(limit).select(chunk, far);
                }
                let lower = chunk.simd_lt(least);
                (least, places) = (lower.select(chunk, least), lower.select($place, places));
            };
        }
        for (values, marks) in values.as_chunks().0.iter().zip(marks.as_chunks().0) {
            take!(values, marks, place);
            place += 8.0;
        }
        // The last eight may overlap the others, which changes nothing.
        take!(last, last_marks, lanes + (values.len() - 8) as f64);
        let value = least.reduce_min();
        best.offer(value, least.simd_eq(value).select(places, far).reduce_min() as u32);
        best
    }
}

/// What an index holds: points, or the centres of clusters.
pub(crate) struct Sites<'a> {
    pub(crate) centres: Points<'a>,
    /// Each site's spread and ease. If empty, the value is plain g².
    pub(crate) terms: Vec<[f64; 2]>,
    /// Sites with the same mark do not see each other. If empty, each site's mark is its id.
    pub(crate) marks: Vec<u32>,
}

/// A place to search from.
#[derive(Clone, Copy)]
pub(crate) struct Query<'a> {
    centre: &'a [f64],
    terms: [f64; 2],
    id: u32,
    mark: u32,
    /// Sites whose bound lies above this are of no interest.
    limit: f64,
}

pub(crate) const PLAIN: [f64; 2] = [0.0, 0.5];

impl<'a> Query<'a> {
    /// A point that is not one of the sites.
    pub(crate) fn outside(centre: &'a [f64]) -> Self {
        Self { centre, terms: PLAIN, id: NONE, mark: NONE, limit: f64::MAX }
    }

    pub(crate) fn within(self, limit: f64) -> Self {
        Self { limit, ..self }
    }
}

impl<'a> Sites<'a> {
    pub(crate) fn plain(centres: Points<'a>) -> Self {
        Self { centres, terms: Vec::new(), marks: Vec::new() }
    }

    #[inline]
    pub(crate) fn query(&self, id: u32) -> Query<'_> {
        let terms = self.terms.get(id as usize).copied().unwrap_or(PLAIN);
        Query {
            centre: self.centres.row(id as usize),
            terms,
            id,
            mark: self.mark(id),
            limit: f64::MAX,
        }
    }

    pub(crate) fn queries(&self, ids: &[u32]) -> Vec<Query<'_>> {
        ids.iter().map(|&id| self.query(id)).collect()
    }

    #[inline]
    fn mark(&self, id: u32) -> u32 {
        self.marks.get(id as usize).copied().unwrap_or(id)
    }

    /// The value between two sites: the same from either side.
    #[inline(always)]
    pub(crate) fn value(&self, a: u32, b: u32) -> f64 {
        let gap = squared_gap(self.centres.row(a as usize), self.centres.row(b as usize));
        if self.terms.is_empty() {
            return gap;
        }
        let (a, b) = (self.terms[a as usize], self.terms[b as usize]);
        (gap + (a[0] + b[0])) / (a[1] + b[1])
    }
}

/// A limit that still admits a tie whose bound was rounded differently from its value.
#[inline]
pub(crate) fn loosened(limit: f64) -> f64 {
    (limit * (1.0 + 1e-12)).min(f64::MAX)
}

/// The squared distance, summed in an order that is fixed and still vectorises.
#[inline(always)]
pub(crate) fn squared_gap(a: &[f64], b: &[f64]) -> f64 {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<8>(), b.as_chunks::<8>());
    let mut sum = 0.0;
    if !a.is_empty() {
        let add = |s: [f64; 8], (a, b): (&[f64; 8], &[f64; 8])| {
            std::array::from_fn(|i| s[i] + (a[i] - b[i]).powi(2))
        };
        let s = a.iter().zip(b).fold([0.0; 8], add);
        sum = ((s[0] + s[4]) + (s[2] + s[6])) + ((s[1] + s[5]) + (s[3] + s[7]));
    }
    a_rest.iter().zip(b_rest).fold(sum, |sum, (a, b)| sum + (a - b) * (a - b))
}

/// The kinds of index.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    KdTree,
    Blocks,
}

impl Kind {
    /// The faster index for these points.
    pub(crate) fn suited_to(points: &Points) -> Self {
        let (sites, ids) = (Sites::plain(points.view()), 0..points.rows() as u32);
        let is_suited =
            points.columns() <= FEW_COLUMNS || trial(&sites, &Vec::from_iter(ids)).is_some();
        if is_suited { Self::KdTree } else { Self::Blocks }
    }
}

/// A kd-tree of some sites, if it would be faster than blocks. Between few columns and many that
/// depends on how well they fill their space, which a few searches tell.
fn trial(sites: &Sites, ids: &[u32]) -> Option<KdTree> {
    let columns = sites.centres.columns();
    if columns > FEW_COLUMNS && (columns > 64 || ids.len() < 200 * columns) {
        return None;
    }
    let mut tree = KdTree::lay_out(&sites.centres, ids);
    tree.load(sites);
    // The share that blocks visit falls about as the root of the sites.
    let is_faster = || tree.share_visited(sites) * (ids.len() as f64).sqrt() < 1.5;
    (columns <= FEW_COLUMNS || is_faster()).then_some(tree)
}

/// An index over some of the sites.
#[derive(Clone, Debug)]
pub(crate) enum Index {
    KdTree(KdTree),
    Blocks(Blocks),
}

impl Index {
    pub(crate) fn new(kind: Kind, sites: &Sites, ids: &[u32], work: &Work) -> Result<Self> {
        let mut index = Self::lay_out(kind, &sites.centres, ids, work)?;
        index.load(sites, work)?;
        Ok(index)
    }

    /// An index of the faster kind.
    pub(crate) fn suited(sites: &Sites, ids: &[u32], work: &Work) -> Result<Self> {
        let blocks = || Self::new(Kind::Blocks, sites, ids, work);
        trial(sites, ids).map_or_else(blocks, |tree| Ok(Self::KdTree(tree)))
    }

    /// Gives each site its place. The index is of no use until [`Self::load`] has filled it.
    pub(crate) fn lay_out(kind: Kind, centres: &Points, ids: &[u32], work: &Work) -> Result<Self> {
        Ok(match kind {
            Kind::KdTree => Self::KdTree(KdTree::lay_out(centres, ids)),
            Kind::Blocks => Self::Blocks(Blocks::lay_out(centres, ids, work)?),
        })
    }

    pub(crate) fn load(&mut self, sites: &Sites, work: &Work) -> Result<()> {
        match self {
            Self::KdTree(tree) => tree.load(sites),
            Self::Blocks(blocks) => blocks.load(sites, work)?,
        }
        Ok(())
    }

    pub(crate) fn kind(&self) -> Kind {
        if matches!(self, Self::KdTree(_)) { Kind::KdTree } else { Kind::Blocks }
    }

    /// The ids held, neighbours together.
    pub(crate) fn ids(&self) -> Vec<u32> {
        match self {
            Self::KdTree(tree) => tree.ids().collect(),
            Self::Blocks(blocks) => blocks.ids().collect(),
        }
    }

    /// Before loading, gives the sites new ids in the order of [`Self::ids`]. Returns their former
    /// ones.
    pub(crate) fn renumber(&mut self) -> Vec<u32> {
        let former = self.ids();
        match self {
            Self::KdTree(tree) => tree.renumber(),
            Self::Blocks(blocks) => blocks.renumber(),
        }
        former
    }

    /// For each pair, reads the first site again and forgets the second.
    pub(crate) fn merge(&mut self, sites: &Sites, pairs: &[Link], work: &Work) -> Result<()> {
        match self {
            Self::KdTree(tree) => tree.merge(sites, pairs),
            Self::Blocks(blocks) => blocks.merge(sites, pairs, work)?,
        }
        Ok(())
    }

    /// Reads every site's mark again. The sites must have been renumbered.
    pub(crate) fn remark(&mut self, sites: &Sites) {
        match self {
            Self::KdTree(tree) => tree.remark(sites),
            Self::Blocks(blocks) => blocks.remark(sites),
        }
    }

    /// Calls `offer(query's position, site, lower bound)` for each site that may lie within a
    /// query's limit, and takes the result as the new limit. A kd-tree's bound is the value itself.
    pub(crate) fn scan(
        &self,
        queries: &mut [Query],
        mut offer: impl FnMut(usize, u32, f64) -> f64,
    ) {
        match self {
            Self::KdTree(tree) => drop(tree.scan(queries, offer)),
            Self::Blocks(blocks) => blocks.scan(queries, &mut offer),
        }
    }

    /// The rough cost of one search, in nanoseconds.
    pub(crate) fn effort(&self) -> usize {
        match self {
            Self::KdTree(tree) => tree.effort(),
            Self::Blocks(blocks) => blocks.effort(),
        }
    }

    /// The number of queries that make one task: enough to reuse loaded sites, and soon done.
    pub(crate) fn batch(&self) -> usize {
        (2_000_000 / self.effort()).clamp(96, 768) / 24 * 24
    }

    /// Runs `task` over batches of sites and their results, which start as `blank`.
    pub(crate) fn map<T: Copy + Send + Sync>(
        &self,
        ids: &[u32],
        blank: T,
        (work, share): (&Work, f64),
        task: impl Fn(&[u32], &mut [T]) + Sync,
    ) -> Result<Vec<T>> {
        let mut results = vec_of(ids.len(), |_| blank);
        let batch = self.batch().min(ids.len().div_ceil(96).max(1) * 24);
        let tasks = ids.chunks(batch).zip(results.chunks_mut(batch));
        work.each(tasks, batch.min(ids.len()) * self.effort(), share, |(ids, results)| {
            task(ids, results)
        })?;
        Ok(results)
    }

    /// Sets `found` to the nearest other site to each of `ids`. Fastest in the order of
    /// [`Self::ids`].
    pub(crate) fn nearest(&self, sites: &Sites, ids: &[u32], found: &mut [Near]) {
        match self {
            Self::KdTree(tree) => tree.nearest(sites, ids, found),
            Self::Blocks(blocks) => {
                blocks.scan(&mut sites.queries(ids), &mut |at, id, _| {
                    found[at].offer(sites.value(ids[at], id), id)
                });
            }
        }
    }

    /// Sets `lists` to the `K` other sites with the lowest bounds from each of `ids`.
    pub(crate) fn shortlist<const K: usize>(
        &self,
        sites: &Sites,
        ids: &[u32],
        lists: &mut [Shortlist<K>],
    ) {
        match self {
            Self::KdTree(tree) => tree.shortlist(sites, ids, lists),
            Self::Blocks(blocks) => blocks
                .scan(&mut sites.queries(ids), &mut |at, id, bound| lists[at].offer(bound, id)),
        }
    }
}
