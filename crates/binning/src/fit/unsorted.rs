//! Equal-frequency indexes of a column in memory, in two passes where a fit and its use take three.
//!
//! A sample spaces the cells of a histogram, which shows the few cells that hold a cut. A row in any
//! other gets its cell's bin. The rest are listed, which gives the cuts, and then their own bins.
//! Heavy ties and infinities are left to a [`Fit`](super::Fit).

use rayon::prelude::*;

use super::sorted::{cuts_among, ranks};
use crate::{
    Bins, IndexType, IndexesMut, MISSING, Rule, Values,
    number::{
        key,
        locate::{CHUNK, vectorised},
    },
    plan::Plan,
    rows::THREADED_ROWS,
};

const SAMPLE: usize = 256;
/// A column must be this long to be worth a sample.
const LEAST_ROWS: usize = 8 * SAMPLE;
/// No more than one in so many rows is listed.
const LISTED_SHARE: usize = 4;
/// Stands for the bin of a cell whose rows are listed.
const LISTED: i32 = -2;

/// Writes each row's index, or gives up and leaves any.
pub(super) fn write(values: &[f64], plan: &Plan, indexes: &mut IndexesMut) -> Option<()> {
    match (indexes, IndexType::for_bins(plan.bins)) {
        (IndexesMut::I8(indexes), IndexType::I8) => write_as(values, plan, indexes, |i| i as i8),
        (IndexesMut::I16(indexes), IndexType::I16) => write_as(values, plan, indexes, |i| i as i16),
        (IndexesMut::I32(indexes), _) => write_as(values, plan, indexes, |i| i),
        _ => None,
    }
}

fn write_as<T: Copy + PartialEq + Send + Sync>(
    values: &[f64],
    plan: &Plan,
    indexes: &mut [T],
    narrow: impl Fn(i32) -> T + Sync,
) -> Option<()> {
    let rows = values.len();
    ranks(rows, plan).filter(|_| rows == indexes.len()).map(drop)?;
    let cells = (64 * plan.bins).max(2 * rows.isqrt()).next_power_of_two().min(1 << 20);
    let spacing = Spacing::of(values, cells)?;
    let part =
        if rows < THREADED_ROWS { rows } else { rows.div_ceil(rayon::current_num_threads()) };
    let counts = spacing.counts(values, part);

    // Each cell's bin, and each rank's place among the listed values.
    let mut places = Vec::from_iter(ranks(counts.iter().sum::<u32>() as usize, plan)?);
    let (mut bins, mut below, mut listed, mut passed) = (Vec::new(), 0, 0, 0);
    for count in counts.into_iter().map(|count| count as usize) {
        let before = passed;
        while let Some(place) = places.get_mut(passed).filter(|rank| **rank < below + count) {
            (*place, passed) = (*place - below + listed, passed + 1);
        }
        bins.push(narrow(if passed > before { LISTED } else { passed as i32 - 1 }));
        (below, listed) = (below + count, listed + if passed > before { count } else { 0 });
    }
    bins.resize(cells + CHUNK, narrow(MISSING));
    if LISTED_SHARE * listed > rows {
        return None;
    }

    let list = |(at, (values, indexes)): (usize, (&[f64], &mut [T]))| {
        let (mut listed, bins, mark) = (Vec::new(), &bins[..], narrow(LISTED));
        spacing.each_chunk(values, |first, cells| {
            for (row, (index, &cell)) in (first..).zip(indexes[first..].iter_mut().zip(cells)) {
                *index = bins[cell as usize];
                if *index == mark {
                    std::hint::cold_path();
                    listed.push((at * part + row, values[row]));
                }
            }
        });
        listed
    };
    let parts = values.par_chunks(part).zip(indexes.par_chunks_mut(part)).enumerate();
    let parts = Vec::from_par_iter(parts.map(list));
    let (rows, listed): (Vec<usize>, Vec<f64>) = parts.into_iter().flatten().unzip();
    let mut keys = Vec::from_iter(listed.iter().map(|&value| key::key(value)));
    if keys.len() < THREADED_ROWS / 8 {
        keys.sort_unstable()
    } else {
        keys.par_sort_unstable()
    }
    let found = places.into_iter().map(|place| keys.get(place).map(|&key| key::value(key)));
    let cuts = cuts_among(&found.collect::<Option<Vec<_>>>()?, plan)?;
    let rule = Bins::new(Rule::Numbers { cuts, closed: plan.closed }, Vec::new());
    let (found, _) = rule.assign(Values::Numbers(&listed)).ok()?;
    rows.into_iter().zip(found.map(narrow)).for_each(|(row, index)| indexes[row] = index);
    Some(())
}

/// Cells that are even near the median of a sample, and wider in proportion further out. The end
/// cells take all beyond them. It works in single precision, which fills a vector twice as fast.
#[derive(Clone, Copy)]
struct Spacing {
    median: f64,
    /// One over the distance between the quartiles.
    scale: f64,
    /// The [`steps`] at which the first cell starts, and the bits of those that one cell spans.
    first: i32,
    shift: u32,
    cells: u32,
}

impl Spacing {
    /// So many cells, a power of two, unless a sample shows that some would be very full.
    fn of(values: &[f64], cells: usize) -> Option<Self> {
        if !(LEAST_ROWS..=u32::MAX as usize).contains(&values.len()) {
            return None;
        }
        let sample = values.iter().step_by(values.len() / SAMPLE).filter(|value| !value.is_nan());
        let mut sample = Vec::from_iter(sample.copied());
        sample.sort_unstable_by(f64::total_cmp);
        let last = sample.len().checked_sub(1)?;
        let [least, low, median, high, greatest] = [0, 1, 2, 3, 4].map(|at| sample[last * at / 4]);
        let scale = (high - low).recip();
        if !(scale.is_normal() && (greatest - least).is_finite()) {
            return None;
        }
        let mut spacing = Spacing { median, scale, first: 0, shift: 0, cells: cells as u32 };
        // A little further than the sample reaches leaves few values to the end cells.
        let [first, last] = [least, greatest].map(|end| steps(1.25 * spacing.offset(end)));
        spacing.first = first;
        spacing.shift = last.abs_diff(first).bit_width().saturating_sub(cells.ilog2());
        let cell = |value: f64| spacing.cell(spacing.offset(value));
        let is_full =
            sample.windows(SAMPLE / 32).any(|run| cell(run[0]) == cell(run[run.len() - 1]));
        (!is_full).then_some(spacing)
    }

    #[inline(always)]
    fn offset(self, value: f64) -> f32 {
        ((value - self.median) * self.scale) as f32
    }

    /// Never falls as the offset rises. A missing value has no cell.
    #[inline(always)]
    fn cell(self, offset: f32) -> Option<u32> {
        let cell = steps(offset).max(self.first).wrapping_sub(self.first) as u32 >> self.shift;
        (!offset.is_nan()).then_some(cell.min(self.cells - 1))
    }

    /// Shows `visit` the first row of each chunk, and its rows' cells. Missing values get one of
    /// [`CHUNK`] further cells, as each count of a single one would wait for the last.
    #[inline(always)]
    fn each_chunk(self, values: &[f64], mut visit: impl FnMut(usize, &[u32])) {
        let (mut offsets, mut cells) = ([0.0; CHUNK], [0; CHUNK]);
        for (chunk, values) in values.chunks(CHUNK).enumerate() {
            vectorised(
                #[inline(always)]
                || {
                    // In one loop, the steps in single precision would be as narrow as the others.
                    let spacing = self;
                    offsets.iter_mut().zip(values).for_each(|(to, &x)| *to = spacing.offset(x));
                    for (at, (cell, &offset)) in cells.iter_mut().zip(&offsets).enumerate() {
                        *cell = spacing.cell(offset).unwrap_or(spacing.cells + at as u32);
                    }
                },
            );
            visit(chunk * CHUNK, &cells[..values.len()]);
        }
    }

    /// The values in each cell. Each thread counts a `part` of them.
    fn counts(self, values: &[f64], part: usize) -> Vec<u32> {
        let count = |values: &[f64]| {
            let mut all = vec![0; self.cells as usize + CHUNK];
            let counts = &mut all[..];
            self.each_chunk(values, |_, cells| {
                cells.iter().for_each(|&at| counts[at as usize] += 1)
            });
            all.truncate(self.cells as usize);
            all
        };
        let add = |mut all: Vec<u32>, more: Vec<u32>| {
            all.iter_mut().zip(more).for_each(|(all, more)| *all += more);
            all
        };
        values.par_chunks(part).map(count).reduce_with(add).unwrap_or_default()
    }
}

/// A number that rises with an offset: evenly up to a size of 1, and then as its logarithm.
#[inline(always)]
fn steps(offset: f32) -> i32 {
    let size = (offset.abs() + 1.0).to_bits().wrapping_sub(1_f32.to_bits()) as i32;
    if offset < 0.0 { -size } else { size }
}
