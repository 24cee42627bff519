//! The arithmetic of each distance, between one pair of rows or a tile of them.
//!
//! Rows are stored in panels of [`LANES`], column after column, so that each lane sums its own pair
//! in column order. A distance is therefore the same, bit for bit, on every processor and whether
//! it was computed alone or in a tile.

use std::ops::Range;

use fearless_simd::{Level, dispatch};

use super::{measure::Normalization, minkowski};
use crate::Points;

/// The number of rows in a panel.
pub(crate) const LANES: usize = 16;
/// The number of rows measured against a panel at once, which reuses each load.
const GROUP: usize = 4;

/// What is summed over the columns of two prepared rows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Formula {
    Euclidean,
    Squared,
    /// Euclidean, from the products of rows that end with their squared length. It takes a third
    /// fewer steps, and its last digits depend on the tile, so it is only for distances to be summed.
    Expanded,
    Cityblock,
    Chebyshev,
    Minkowski(f64),
    /// Minkowski with a whole power from 3 to 7, on rows scaled to about 1.
    Power(u8),
    Hamming,
    Jaccard,
    /// The same two on [packed](super::bits) rows, Hamming's with its number of columns.
    BitHamming(f64),
    BitJaccard,
    Canberra,
    BrayCurtis,
    Gower,
    /// The angle between two points on the unit sphere.
    Arc,
    /// Half the squared distance after normalizing the pair's shared columns.
    Normalized(Normalization),
}

impl Formula {
    /// Whether this is a norm of the differences. In one column they all agree.
    pub(crate) fn is_norm(self) -> bool {
        use Formula::{Chebyshev, Cityblock, Euclidean, Minkowski, Power};
        matches!(self, Euclidean | Cityblock | Chebyshev | Minkowski(_) | Power(_))
    }
}

/// The angle that a chord of the unit sphere spans, from its squared length.
#[inline]
pub(crate) fn angle(squared_chord: f64) -> f64 {
    2.0 * (0.5 * squared_chord.sqrt()).min(1.0).asin()
}

/// A formula, and whether it must skip missing values.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Kernel {
    pub(crate) formula: Formula,
    pub(crate) gaps: bool,
}

/// Rows laid out for [`Kernel::fill`].
#[derive(Clone, Debug)]
pub(crate) struct Panels {
    values: Vec<Lane>,
    columns: usize,
}

#[derive(Clone, Copy, Debug, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(64))]
struct Lane([f64; LANES]);

impl Panels {
    pub(crate) fn new<'r>(rows: impl ExactSizeIterator<Item = &'r [f64]>, columns: usize) -> Self {
        let mut values = vec![Lane([0.0; LANES]); rows.len().div_ceil(LANES) * columns];
        for (i, row) in rows.enumerate() {
            values[i / LANES * columns..]
                .iter_mut()
                .zip(row)
                .for_each(|(lane, &x)| lane.0[i % LANES] = x);
        }
        Self { values, columns }
    }

    pub(crate) fn of(points: &Points) -> Self {
        Self::new(points.iter(), points.columns())
    }

    /// Overwrites the row at `to` with the row at `from`.
    pub(crate) fn copy_row(&mut self, from: usize, to: usize) {
        for column in 0..self.columns {
            let value = self.values[from / LANES * self.columns + column].0[from % LANES];
            self.values[to / LANES * self.columns + column].0[to % LANES] = value;
        }
    }

    #[inline(always)]
    fn panel(&self, index: usize) -> &[[f64; LANES]] {
        bytemuck::cast_slice(&self.values[index * self.columns..][..self.columns])
    }
}

impl Kernel {
    pub(crate) const SQUARED: Self = Self { formula: Formula::Squared, gaps: false };
    pub(crate) const ROOTED: Self = Self { formula: Formula::Euclidean, gaps: false };
    pub(crate) const EXPANDED: Self = Self { formula: Formula::Expanded, gaps: false };

    /// Whether some pairs of valid rows have no finite distance.
    pub(crate) fn can_fail(self) -> bool {
        self.gaps || matches!(self.formula, Formula::BrayCurtis | Formula::Minkowski(_))
    }

    /// The rough cost of one distance, in nanoseconds.
    pub(crate) fn effort(self, columns: usize) -> usize {
        match self.formula {
            Formula::Normalized(_) => 10 * columns,
            Formula::Minkowski(_) => 20 + 7 * columns,
            Formula::Power(_) | Formula::Arc => 8 + columns / 8,
            Formula::BitHamming(_) | Formula::BitJaccard => columns / 6,
            _ => columns / if self.gaps { 6 } else { 16 },
        }
    }

    /// A kernel that orders pairs alike, and is cheaper if this one takes a root.
    pub(crate) fn without_root(self) -> Self {
        if matches!(self.formula, Formula::Euclidean | Formula::Arc) {
            Self { formula: Formula::Squared, ..self }
        } else {
            self
        }
    }

    /// The distance between two rows: NaN or infinite where it is undefined.
    pub(crate) fn pair(self, a: &[f64], b: &[f64]) -> f64 {
        self.tile([a], b.as_chunks::<1>().0)[0][0]
    }

    /// Writes the distances from each of `rows` to the stored rows `range` into the matching
    /// `outs`.
    pub(crate) fn fill(
        self,
        rows: &[&[f64]],
        panels: &Panels,
        range: Range<usize>,
        outs: &mut [&mut [f64]],
    ) {
        // The commonest kernels get loops of their own, free of the others' branches and spills.
        match self {
            Self::SQUARED => {
                dispatch!(Level::new(), _ => Self::SQUARED.sweep(rows, panels, range, outs))
            }
            Self::ROOTED => {
                dispatch!(Level::new(), _ => Self::ROOTED.sweep(rows, panels, range, outs))
            }
            Self::EXPANDED => {
                dispatch!(Level::new(), _ => Self::EXPANDED.sweep(rows, panels, range, outs))
            }
            _ => dispatch!(Level::new(), _ => self.sweep(rows, panels, range, outs)),
        }
    }

    #[inline(always)]
    fn sweep(self, rows: &[&[f64]], panels: &Panels, range: Range<usize>, outs: &mut [&mut [f64]]) {
        let (groups, rest) = rows.as_chunks::<GROUP>();
        let (grouped, single) = outs.split_at_mut(groups.len() * GROUP);
        for index in range.start / LANES..range.end.div_ceil(LANES) {
            let (panel, first) = (panels.panel(index), index * LANES);
            for (&group, outs) in groups.iter().zip(grouped.as_chunks_mut::<GROUP>().0) {
                let tile = self.tile(group, panel);
                for r in 0..GROUP {
                    store(tile[r], first, &range, outs[r]);
                }
            }
            for (&row, out) in rest.iter().zip(&mut *single) {
                store(self.tile([row], panel)[0], first, &range, out);
            }
        }
    }

    #[inline(always)]
    fn tile<const R: usize, const L: usize>(
        self,
        rows: [&[f64]; R],
        panel: &[[f64; L]],
    ) -> [[f64; L]; R] {
        let all = panel.len() as f64;
        // A term that meets a missing value is NaN, and these comparisons drop it.
        let known = |term: f64| if term > 0.0 { term } else { 0.0 };
        let larger = |most: f64, x: f64| if x > most { x } else { most };
        let both = |a: f64, b: f64| !(a.is_nan() | b.is_nan());
        let one = |yes: bool| if yes { 1.0 } else { 0.0 };
        let ratio = |top: f64, bottom: f64| if top == 0.0 { 0.0 } else { top / bottom };
        let sums = match self.formula {
            Formula::Euclidean | Formula::Squared if !self.gaps => {
                fold(rows, panel, |s, a, b| s + (a - b) * (a - b))
            }
            Formula::Euclidean | Formula::Squared => {
                fold(rows, panel, |s, a, b| s + known((a - b) * (a - b)))
            }
            Formula::Expanded => return expanded(rows, panel),
            Formula::Arc => fold(rows, panel, |s, a, b| s + (a - b) * (a - b)),
            Formula::Cityblock => fold(rows, panel, |s, a, b| s + known((a - b).abs())),
            Formula::Chebyshev => fold(rows, panel, |s, a, b| larger(s, (a - b).abs())),
            Formula::Hamming => fold(rows, panel, |s, a, b| s + one((a - b).abs() > 0.0)),
            Formula::BitHamming(columns) => {
                let differing = count(rows, panel, |a, b| a ^ b);
                zip(differing, differing, |differing, _| differing / columns)
            }
            Formula::BitJaccard => {
                zip(count(rows, panel, |a, b| a ^ b), count(rows, panel, |a, b| a | b), ratio)
            }
            Formula::Canberra => {
                fold(rows, panel, |s, a, b| s + known((a - b).abs() / (a.abs() + b.abs())))
            }
            Formula::Gower => fold(rows, panel, |s, a, b| s + known((a - b).abs()).min(1.0)),
            // Jaccard's rows are 0 or 1, so it is Bray and Curtis's sum over another total.
            Formula::Jaccard | Formula::BrayCurtis => {
                let top = fold(rows, panel, |s, a, b| s + known((a - b).abs()));
                let bottom = fold(rows, panel, |s, a, b| s + known((a + b).abs()));
                if self.formula == Formula::Jaccard {
                    zip(top, bottom, |top, bottom| ratio(2.0 * top, top + bottom))
                } else {
                    zip(top, bottom, ratio)
                }
            }
            Formula::Power(power) => fold(rows, panel, |s, a, b| {
                let (gap, factor) = (
                    known((a - b).abs()),
                    |bit: u8, x: f64| if power & bit == 0 { 1.0 } else { x },
                );
                s + factor(1, gap) * factor(2, gap * gap) * factor(4, (gap * gap) * (gap * gap))
            }),
            Formula::Minkowski(power) => minkowski::tile(rows, panel, power),
            Formula::Normalized(normalization) => return normalized(rows, panel, normalization),
        };
        let sums = if self.gaps {
            let shared = fold(rows, panel, |s, a, b| s + one(both(a, b)));
            match self.formula {
                Formula::Hamming | Formula::Gower => {
                    return zip(sums, shared, |sum, shared| sum / shared);
                }
                Formula::Chebyshev
                | Formula::Jaccard
                | Formula::BrayCurtis
                | Formula::Minkowski(_) => {
                    zip(sums, shared, |sum, shared| if shared > 0.0 { sum } else { f64::NAN })
                }
                _ => zip(sums, shared, |sum, shared| sum * (all / shared)),
            }
        } else {
            sums
        };
        match self.formula {
            Formula::Euclidean => zip(sums, sums, |sum, _| sum.sqrt()),
            Formula::Arc => zip(sums, sums, |sum, _| angle(sum)),
            Formula::Power(power) => zip(sums, sums, |sum, _| sum.powf(f64::from(power).recip())),
            Formula::Hamming | Formula::Gower => zip(sums, sums, |sum, _| sum / all),
            _ => sums,
        }
    }
}

#[inline(always)]
fn store(lanes: [f64; LANES], first: usize, range: &Range<usize>, out: &mut [f64]) {
    if first >= range.start && first + LANES <= range.end {
        out[first - range.start..][..LANES].copy_from_slice(&lanes);
    } else {
        let (from, to) = (first.max(range.start), (first + LANES).min(range.end));
        // A copy, so that only this rare branch needs the sums in memory.
        let part = Lane(lanes);
        out[from - range.start..to - range.start]
            .copy_from_slice(&part.0[from - first..to - first]);
    }
}

#[inline(always)]
fn fold<const R: usize, const L: usize>(
    rows: [&[f64]; R],
    panel: &[[f64; L]],
    step: impl Fn(f64, f64, f64) -> f64,
) -> [[f64; L]; R] {
    // Cut to one length, so that the loop has no way out and the sums can stay in registers.
    let rows: [&[f64]; R] = std::array::from_fn(|r| &rows[r][..panel.len()]);
    let mut sums = [[0.0; L]; R];
    // The sums of a group and half a panel fit in AVX2's registers.
    let part = if R > 1 { L.div_ceil(2) } else { L };
    for first in [0, part].into_iter().take(L / part) {
        let mut some = [[0.0; L]; R];
        for column in 0..panel.len() {
            let lanes = &panel[column][first..][..part];
            for r in 0..R {
                let a = rows[r][column];
                for l in 0..part {
                    some[r][l] = step(some[r][l], a, lanes[l]);
                }
            }
        }
        (0..R).for_each(|r| sums[r][first..][..part].copy_from_slice(&some[r][..part]));
    }
    sums
}

/// The bits that `combine` sets in all the words of two packed rows.
#[inline(always)]
fn count<const R: usize, const L: usize>(
    rows: [&[f64]; R],
    panel: &[[f64; L]],
    combine: impl Fn(u64, u64) -> u64,
) -> [[f64; L]; R] {
    // A count is kept in the bits of a double. Those of this one are each worth 1.
    const START: f64 = (1_u64 << 52) as f64;
    let sums = fold(rows, panel, |sum, a, b| {
        f64::from_bits(sum.to_bits() + u64::from(combine(a.to_bits(), b.to_bits()).count_ones()))
    });
    zip(sums, sums, |sum, _| f64::from_bits(sum.to_bits() | START.to_bits()) - START)
}

#[inline(always)]
fn zip<const R: usize, const L: usize>(
    mut a: [[f64; L]; R],
    b: [[f64; L]; R],
    join: impl Fn(f64, f64) -> f64,
) -> [[f64; L]; R] {
    for (a, b) in a.as_flattened_mut().iter_mut().zip(b.as_flattened()) {
        *a = join(*a, *b);
    }
    a
}

/// |a|² + |b|² - 2 a·b, unless that would cancel more than 8 bits for a pair of the tile.
#[inline(always)]
fn expanded<const R: usize, const L: usize>(
    rows: [&[f64]; R],
    panel: &[[f64; L]],
) -> [[f64; L]; R] {
    let Some((lengths, panel)) = panel.split_last() else { return [[0.0; L]; R] };
    let mut sums = [*lengths; R];
    for (sums, row) in sums.iter_mut().zip(rows) {
        for sum in sums {
            *sum += row[panel.len()];
        }
    }
    let products = fold(rows, panel, |s, a, b| s + a * b);
    let mut squares = zip(sums, products, |sum, product| sum - (product + product));
    let margins = zip(squares, sums, |square, sum| square - sum * (1.0 / 256.0));
    let signs = margins.as_flattened().iter().fold(0, |signs, margin| signs | margin.to_bits());
    if signs >> 63 != 0 {
        squares = fold(rows, panel, |s, a, b| s + (a - b) * (a - b));
    }
    zip(squares, squares, |square, _| square.sqrt())
}

/// Cosine and correlation over shared columns, from plain sums wherever those keep their digits.
#[inline(always)]
fn normalized<const R: usize, const L: usize>(
    rows: [&[f64]; R],
    panel: &[[f64; L]],
    normalization: Normalization,
) -> [[f64; L]; R] {
    if normalization == Normalization::Ranked {
        return each_pair(rows, panel, &|a, b| normalization.shared_distance(a, b));
    }
    let mut out = [[0.0; L]; R];
    for (out, row) in out.iter_mut().zip(rows) {
        let mut sums = [[0.0; L]; 6];
        for (&a, lanes) in row.iter().zip(panel).filter(|(a, _)| !a.is_nan()) {
            for (l, &b) in lanes.iter().enumerate() {
                let (one, a, b) = if b.is_nan() { (0.0, 0.0, 0.0) } else { (1.0, a, b) };
                for (sums, term) in sums.iter_mut().zip([one, a, b, a * a, b * b, a * b]) {
                    sums[l] += term;
                }
            }
        }
        for (l, out) in out.iter_mut().enumerate() {
            let [count, a, b, aa, bb, ab] = sums.map(|sums| sums[l]);
            let centring =
                if normalization == Normalization::Centred { count.recip() } else { 0.0 };
            let (own, other) = (aa - a * a * centring, bb - b * b * centring);
            let distance = 1.0 - (ab - a * b * centring) / (own * other).sqrt();
            let sound = (own > 1e-3 * aa)
                & (other > 1e-3 * bb)
                & (aa.min(bb) > 1e-100)
                & (aa.max(bb) < 1e100);
            *out = if sound & (distance > 1e-4) { distance } else { f64::NAN };
        }
        for (l, out) in out.iter_mut().enumerate().filter(|(_, out)| out.is_nan()) {
            *out = normalization
                .shared_distance(row, &panel.iter().map(|lanes| lanes[l]).collect::<Vec<_>>());
        }
    }
    out
}

#[inline(never)]
fn each_pair<const R: usize, const L: usize>(
    rows: [&[f64]; R],
    panel: &[[f64; L]],
    distance: &dyn Fn(&[f64], &[f64]) -> f64,
) -> [[f64; L]; R] {
    let mut out = [[0.0; L]; R];
    let mut other = Vec::with_capacity(panel.len());
    for lane in 0..L {
        other.clear();
        other.extend(panel.iter().map(|lanes| lanes[lane]));
        out.iter_mut().zip(rows).for_each(|(out, row)| out[lane] = distance(row, &other));
    }
    out
}
