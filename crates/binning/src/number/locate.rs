//! Finds the interval of each value among sorted edges: the one search behind assigning and
//! tallying.
//!
//! A few edges are each compared with a vector of values. For more, a table on the leading bits of
//! a value gives a start, and a fixed number of branch-free halvings finish. Cost: O(1) a value
//! unless the edges crowd into one cell of the table, and never more than O(log edges).

use fearless_simd::{Level, dispatch, prelude::*};

use crate::Closed;

/// Runs `work`, which must be `#[inline(always)]`, compiled for the widest vectors of this
/// processor.
#[inline(always)]
pub(crate) fn vectorised<R>(work: impl FnOnce() -> R) -> R {
    dispatch!(Level::new(), _ => work())
}

/// The rows handled at a time, so that their scratch stays in the first-level cache.
pub(crate) const CHUNK: usize = 512;
/// So many vectors meet each edge while it is in a register.
const VECTORS: usize = 4;
/// A whole number of [`VECTORS`] on any processor.
const BLOCK: usize = 64;
/// Up to this many edges for each lane of a vector, comparing with all beats the table.
const COMPARED_PER_LANE: usize = 4;

fn lanes<S: Simd>(_: S) -> usize {
    S::f64s::LEN
}

/// The least value that lies to the right of a cut.
pub(crate) fn edge(cut: f64, closed: Closed) -> f64 {
    if closed == Closed::Left { cut } else { cut.next_up() }
}

pub(crate) struct Locator {
    /// Under a guide they are padded with NaN, which no value reaches.
    edges: Vec<f64>,
    guide: Option<Guide>,
    /// Values that go elsewhere than their interval.
    exceptions: Vec<(f64, i32)>,
    missing: i32,
}

struct Guide {
    /// The bits of the least size of an edge. Smaller values all rank as 0, or most cells would lie
    /// near zero.
    floor: i64,
    first: i64,
    last: i64,
    shift: u32,
    /// The number of edges in the cells before each.
    before: Vec<u32>,
    halvings: u32,
}

impl Guide {
    fn new(edges: &[f64]) -> Self {
        let sizes = edges.iter().map(|edge| edge.abs()).filter(|&size| size >= f64::MIN_POSITIVE);
        let floor = sizes.fold(f64::MAX, f64::min).to_bits() as i64 - (1 << 52);
        let mut guide =
            Guide { floor, first: 0, last: 0, shift: 0, before: Vec::new(), halvings: 0 };
        (guide.first, guide.last) = (guide.rank(edges[0]), guide.rank(edges[edges.len() - 1]));
        let cells = (edges.len() * 16).next_power_of_two().min(1 << 20);
        guide.shift = (u64::BITS - guide.last.abs_diff(guide.first).leading_zeros())
            .saturating_sub(cells.ilog2());
        let mut before = vec![0; cells];
        edges.iter().for_each(|&edge| before[guide.cell(edge)] += 1);
        guide.halvings = before.iter().copied().fold(1, u32::max).ilog2() + 1;
        before.iter_mut().fold(0, |sum, count| sum + std::mem::replace(count, sum));
        guide.before = before;
        guide
    }

    #[inline(always)]
    fn search(&self, edges: &[f64], values: &[f64; BLOCK], found: &mut [i64; BLOCK], hint: usize) {
        // Both lengths are powers of two. Masking changes no index and spares the bounds checks.
        let (last_cell, last_edge) = (self.before.len() - 1, edges.len() - 1);
        let (before, edges) = (&self.before[..=last_cell], &edges[..=last_edge]);
        // In a sorted column, most blocks lie in the interval that the one before them ended in.
        let (low, high) = (edges[hint.wrapping_sub(1) & last_edge], edges[hint & last_edge]);
        let inside = |x: f64| (low <= x) & (x < high);
        if inside(values[BLOCK - 1]) && values.iter().fold(true, |all, &x| all & inside(x)) {
            return found.fill(hint as i64);
        }
        for lane in 0..BLOCK {
            found[lane] = i64::from(before[self.cell(values[lane]) & last_cell]);
        }
        for step in (0..self.halvings).rev().map(|halving| 1i64 << halving) {
            for lane in 0..BLOCK {
                found[lane] +=
                    if edges[(found[lane] + step - 1) as usize & last_edge] <= values[lane] {
                        step
                    } else {
                        0
                    };
            }
        }
    }

    /// Never falls as the value rises.
    #[inline(always)]
    fn rank(&self, value: f64) -> i64 {
        let size = (value.abs().to_bits() as i64 - self.floor).max(0);
        if value < 0.0 { -size } else { size }
    }

    #[inline(always)]
    fn cell(&self, value: f64) -> usize {
        (self.rank(value).max(self.first).min(self.last).wrapping_sub(self.first) as u64
            >> self.shift) as usize
    }
}

impl Locator {
    pub(crate) fn new(mut edges: Vec<f64>, exceptions: Vec<(f64, i32)>, missing: i32) -> Self {
        let guide = (edges.len()
            > COMPARED_PER_LANE * dispatch!(Level::new(), simd => lanes(simd)))
        .then(|| Guide::new(&edges));
        if let Some(guide) = &guide {
            edges.resize((edges.len() + (1 << guide.halvings)).next_power_of_two(), f64::NAN);
        }
        Locator { edges, guide, exceptions, missing }
    }

    /// Writes the number of edges at or below each value, and returns the number of missing values.
    pub(crate) fn locate<T: Copy>(
        &self,
        values: &[f64],
        indexes: &mut [T],
        narrow: impl Fn(i64) -> T,
    ) -> u64 {
        let (mut found, mut missing) = ([0; CHUNK], 0);
        for (values, indexes) in values.chunks(CHUNK).zip(indexes.chunks_mut(CHUNK)) {
            missing += self.locate_chunk(values, &mut found);
            vectorised(
                #[inline(always)]
                || {
                    indexes
                        .iter_mut()
                        .zip(&found)
                        .for_each(|(index, &found)| *index = narrow(found))
                },
            );
        }
        missing
    }

    /// The same for at most [`CHUNK`] values. The places after theirs get arbitrary indexes.
    pub(crate) fn locate_chunk(&self, values: &[f64], found: &mut [i64; CHUNK]) -> u64 {
        dispatch!(Level::new(), simd => self.locate_with(simd, values, found))
    }

    #[inline(always)]
    fn locate_with<S: Simd>(&self, simd: S, values: &[f64], found: &mut [i64; CHUNK]) -> u64 {
        let lanes = S::f64s::LEN;
        let (blocks, rest) = values.as_chunks::<BLOCK>();
        let mut padded = [0.0; BLOCK];
        padded[..rest.len()].copy_from_slice(rest);
        let (zero, one) = (S::i64s::splat(simd, 0), S::i64s::splat(simd, 1));
        let (mut missing, mut hint) = (zero, found[CHUNK - 1] as usize % self.edges.len().max(1));
        for (block, found) in found
            .as_chunks_mut::<BLOCK>()
            .0
            .iter_mut()
            .enumerate()
            .take(values.len().div_ceil(BLOCK))
        {
            let values = blocks.get(block).unwrap_or(&padded);
            if let Some(guide) = &self.guide {
                guide.search(&self.edges, values, found, hint);
                hint = found[BLOCK - 1] as usize;
            }
            for (values, found) in
                values.chunks_exact(VECTORS * lanes).zip(found.chunks_exact_mut(VECTORS * lanes))
            {
                let (mut x, mut index) = ([S::f64s::splat(simd, 0.0); VECTORS], [zero; VECTORS]);
                for v in 0..VECTORS {
                    x[v] = S::f64s::from_slice(simd, &values[v * lanes..][..lanes]);
                    if self.guide.is_some() {
                        index[v] = S::i64s::from_slice(simd, &found[v * lanes..][..lanes]);
                    }
                }
                for &edge in if self.guide.is_some() { &[][..] } else { &self.edges } {
                    for v in 0..VECTORS {
                        index[v] = x[v].simd_ge(edge).select(index[v] + one, index[v]);
                    }
                }
                for &(exception, to) in &self.exceptions {
                    for v in 0..VECTORS {
                        index[v] = x[v]
                            .simd_eq(exception)
                            .select(S::i64s::splat(simd, to.into()), index[v]);
                    }
                }
                for v in 0..VECTORS {
                    let present = x[v].simd_eq(x[v]);
                    missing = present.select(missing, missing + one);
                    present
                        .select(index[v], S::i64s::splat(simd, self.missing.into()))
                        .store_slice(&mut found[v * lanes..][..lanes]);
                }
            }
        }
        missing.reduce_sum() as u64
    }
}
