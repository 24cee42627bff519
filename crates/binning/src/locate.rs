//! Finds the interval of each value among sorted edges: the one search behind assigning and tallying.
//!
//! A few edges are each compared with a vector of values. For more, a table on the leading bits of a
//! value gives a start, and a fixed number of branch-free halvings finish. Cost: O(1) a value unless
//! the edges crowd into one cell of the table, and never more than O(log edges).

use fearless_simd::{Level, dispatch};

use crate::Closed;

/// Runs `work`, which must be `#[inline(always)]`, compiled for the widest vectors of this processor.
#[inline(always)]
pub(crate) fn vectorised<R>(work: impl FnOnce() -> R) -> R {
    dispatch!(Level::new(), _ => work())
}

/// The values located at a time. Their indexes stay in registers.
const LANES: usize = 32;
const MOST_COMPARED: usize = 20;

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
    /// The bits of the least size of an edge. Smaller values all rank as 0, or most cells would lie near zero.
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
        let mut inside = vec![0u32; cells];
        edges.iter().for_each(|&edge| inside[guide.cell(edge)] += 1);
        guide.halvings = inside.iter().max().map_or(0, |most| most.ilog2() + 1);
        guide.before = inside
            .iter()
            .scan(0, |sum, count| Some(std::mem::replace(sum, *sum + count)))
            .collect();
        guide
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
        let guide = (edges.len() > MOST_COMPARED).then(|| Guide::new(&edges));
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
        vectorised(
            #[inline(always)]
            || {
                let (blocks, rest) = values.as_chunks::<LANES>();
                let (outputs, last) = indexes.as_chunks_mut::<LANES>();
                let mut padded = [0.0; LANES];
                padded[..rest.len()].copy_from_slice(rest);
                let mut spare = [narrow(0); LANES];
                let mut missing = 0;
                for block in 0..=blocks.len() {
                    let values = blocks.get(block).unwrap_or(&padded);
                    let output = outputs.get_mut(block).unwrap_or(&mut spare);
                    let found = self.block(values);
                    for lane in 0..LANES {
                        output[lane] = narrow(found[lane]);
                    }
                    missing += values.iter().filter(|value| value.is_nan()).count() as u64;
                }
                last.copy_from_slice(&spare[..rest.len()]);
                missing
            },
        )
    }

    #[inline(always)]
    fn block(&self, values: &[f64; LANES]) -> [i64; LANES] {
        let mut found = [0i64; LANES];
        if let Some(guide) = &self.guide {
            // Both lengths are powers of two. Masking changes no index and spares the bounds checks.
            let (cells, edges) = (guide.before.len() - 1, self.edges.len() - 1);
            let (before, padded) = (&guide.before[..=cells], &self.edges[..=edges]);
            for lane in 0..LANES {
                found[lane] = i64::from(before[guide.cell(values[lane]) & cells]);
            }
            for step in (0..guide.halvings).rev().map(|halving| 1i64 << halving) {
                for lane in 0..LANES {
                    found[lane] +=
                        if padded[(found[lane] + step - 1) as usize & edges] <= values[lane] {
                            step
                        } else {
                            0
                        };
                }
            }
        } else {
            for &edge in &self.edges {
                for lane in 0..LANES {
                    found[lane] += i64::from(edge <= values[lane]);
                }
            }
        }
        for &(exception, index) in &self.exceptions {
            for lane in 0..LANES {
                found[lane] =
                    if values[lane] == exception { i64::from(index) } else { found[lane] };
            }
        }
        for lane in 0..LANES {
            found[lane] = if values[lane].is_nan() { i64::from(self.missing) } else { found[lane] };
        }
        found
    }
}
