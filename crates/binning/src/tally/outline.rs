//! The first pass over numbers: their range, and a histogram that tells roughly where each rank
//! lies.
//!
//! Cells are leading bits of the keys, so no range is needed beforehand. They are 2^bits to a
//! binade, or finer if the whole range is narrow. Pages of cells are made as values reach them.
//! Cost: O(rows).

use serde::{Deserialize, Serialize};

use super::Grid;
use crate::{
    key::{BINADES, FRACTION, key, value},
    locate::{CHUNK, vectorised},
};

const PAGE: usize = 256;
const BATCH: usize = 8;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Outline {
    bits: Option<u32>,
    marks: Marks,
    /// The weights of minus and plus infinity.
    pub infinite: [u64; 2],
    /// The weight of the finite regular values.
    pub grid: Grid,
}

impl Outline {
    /// `weights` is empty if each is 1.
    pub(super) fn of(values: &[f64], weights: &[u64], specials: &[f64], bits: Option<u32>) -> Self {
        let mut outline =
            Outline { bits, marks: Marks::NONE, infinite: [0; 2], grid: Grid::new(0, 1, 0) };
        let mut pages: Option<Pages> = None;
        let mut buffer = [0; CHUNK];
        for (chunk, values) in values.chunks(CHUNK).enumerate() {
            let weights =
                weights.get(chunk * CHUNK..chunk * CHUNK + values.len()).unwrap_or_default();
            let keys = &mut buffer[..values.len()];
            let any = outline.read(values, weights, specials, keys);
            let Some(bits) = bits.filter(|_| any) else { continue };
            let shift = outline.shift();
            if let Some(outgrown) = pages.take_if(|pages| pages.shift != shift) {
                outline.grid.merge(outgrown.into_grid(), shift);
            }
            let pages = pages.get_or_insert_with(|| Pages::new(shift, bits));
            // A row that does not count has the key 0, which goes to a page of its own.
            if weights.is_empty() {
                pages.add(keys, |_| 1)
            } else {
                pages.add(keys, |row| weights.get(row).copied().unwrap_or(0))
            }
        }
        if let Some(pages) = pages {
            outline.grid.merge(pages.into_grid(), 0);
        }
        outline
    }

    /// Writes each row's key, or 0 if it is not finite, regular and weighted. Returns whether any
    /// counts.
    fn read(
        &mut self,
        values: &[f64],
        weights: &[u64],
        specials: &[f64],
        keys: &mut [u64],
    ) -> bool {
        let (marks, any_infinite) = vectorised(
            #[inline(always)]
            || {
                let mut any_infinite = false;
                for (slot, &value) in keys.iter_mut().zip(values) {
                    *slot = if value.abs() < f64::INFINITY { key(value) } else { 0 };
                    any_infinite |= value.abs() == f64::INFINITY;
                }
                for &special in specials {
                    keys.iter_mut().zip(values).for_each(|(slot, &value)| {
                        *slot = if value == special { 0 } else { *slot }
                    });
                }
                keys.iter_mut()
                    .zip(weights)
                    .for_each(|(slot, &weight)| *slot = if weight == 0 { 0 } else { *slot });
                (
                    keys.iter().fold(Marks::NONE, |marks, &key| marks.with(Marks::of(key))),
                    any_infinite,
                )
            },
        );
        self.marks = self.marks.with(marks);
        if any_infinite {
            for (row, value) in values.iter().enumerate().filter(|(_, value)| value.is_infinite()) {
                self.infinite[usize::from(*value > 0.0)] += weights.get(row).unwrap_or(&1);
            }
        }
        marks.greatest > 0
    }

    /// The least and greatest finite regular values.
    pub(crate) fn range(&self) -> Option<(f64, f64)> {
        (self.marks.greatest > 0)
            .then(|| (value(self.marks.before_least + 1), value(self.marks.greatest)))
    }

    /// The least and greatest keys that the cell starting at `first` may hold. Small whole numbers
    /// and a heap of zeros are common, and knowing their cells to be exact spares listing them.
    #[inline]
    pub(crate) fn bounds(&self, first: u64) -> (u64, u64) {
        let (last, Marks { before_least, greatest, set_bits, after_zero }) =
            (self.grid.end(first), self.marks);
        if set_bits.trailing_zeros() < self.grid.shift
            && (first != key(0.0) || after_zero < last - first)
        {
            return (first.max(before_least + 1), last.min(greatest));
        }
        // Only the end nearer zero has none of the low bits set.
        let only = if first < key(0.0) { last } else { first };
        (only, only)
    }

    /// The least shift at which the range spans about 8 × 2^bits cells, or 2^bits to a binade.
    fn shift(&self) -> u32 {
        let bits = self.bits.unwrap_or(0);
        let span =
            u64::BITS - self.marks.greatest.saturating_sub(self.marks.before_least).leading_zeros();
        span.saturating_sub(bits + 3).min(FRACTION - bits)
    }

    pub(super) fn merge(&mut self, other: Outline) {
        self.marks = self.marks.with(other.marks);
        self.infinite = [0, 1].map(|end| self.infinite[end] + other.infinite[end]);
        self.grid.merge(other.grid, self.bits.map_or(0, |_| self.shift()));
    }
}

/// Extremes of the keys, in forms that the key 0 of a row that does not count leaves unchanged.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Marks {
    before_least: u64,
    greatest: u64,
    /// Every bit that any value has set.
    set_bits: u64,
    /// The number of keys between zero and the least positive value.
    after_zero: u64,
}

impl Marks {
    const NONE: Marks =
        Marks { before_least: u64::MAX, greatest: 0, set_bits: 0, after_zero: u64::MAX };

    #[inline(always)]
    fn of(own: u64) -> Self {
        let set_bits = if own == 0 { 0 } else { value(own).to_bits() };
        Marks {
            before_least: own.wrapping_sub(1),
            greatest: own,
            set_bits,
            after_zero: own.wrapping_sub(key(0.0) + 1),
        }
    }

    #[inline(always)]
    fn with(self, other: Marks) -> Self {
        Marks {
            before_least: self.before_least.min(other.before_least),
            greatest: self.greatest.max(other.greatest),
            set_bits: self.set_bits | other.set_bits,
            after_zero: self.after_zero.min(other.after_zero),
        }
    }
}

/// A dense histogram of which only the pages in use exist.
struct Pages {
    shift: u32,
    /// Where each page's cells start, or 0 before it exists. The last entry is for the key 0. Page
    /// numbers wrap around the others, which never confuses two: a narrow range spans fewer pages
    /// than there are.
    starts: Vec<u32>,
    /// Each page's number and start.
    pages: Vec<(u64, usize)>,
    weights: Vec<u64>,
}

impl Pages {
    fn new(shift: u32, bits: u32) -> Self {
        let entries = (BINADES << bits).div_ceil(PAGE);
        let mut starts = vec![0; entries + 1];
        starts[entries] = 1;
        Pages { shift, starts, pages: Vec::new(), weights: vec![0; 8] }
    }

    #[inline(always)]
    fn add(&mut self, keys: &[u64], weight: impl Fn(usize) -> u64) {
        let (shift, entries) = (self.shift, self.starts.len() - 1);
        let (mut pages, mut cells) = ([entries as u32; CHUNK], [0; CHUNK]);
        vectorised(
            #[inline(always)]
            || {
                for ((page, cell), &key) in pages.iter_mut().zip(&mut cells).zip(keys) {
                    let number = (key >> shift) as usize;
                    *page = if key == 0 { entries } else { (number / PAGE) & (entries - 1) } as u32;
                    *cell = (number % PAGE) as u32;
                }
            },
        );
        // A batch finds all its cells before it writes any, which is twice as fast as row by row.
        for first in (0..keys.len()).step_by(BATCH) {
            let rows = first..first + BATCH;
            let (pages, cells) = (&pages[rows.clone()], &cells[rows]);
            let mut starts: [u32; BATCH] =
                std::array::from_fn(|row| self.starts[pages[row] as usize]);
            if starts.iter().fold(false, |any, &start| any | (start == 0)) {
                starts = std::array::from_fn(|row| {
                    self.open(pages[row] as usize, || (keys[first + row] >> shift) / PAGE as u64)
                });
            }
            let places: [(u32, u64); BATCH] =
                std::array::from_fn(|row| (starts[row] + cells[row], weight(first + row)));
            let weights = &mut self.weights[..];
            for (place, weight) in places {
                weights[place as usize] += weight;
            }
        }
    }

    /// The start of a page, which is made if it is new.
    #[cold]
    fn open(&mut self, entry: usize, number: impl Fn() -> u64) -> u32 {
        if self.starts[entry] == 0 {
            let start = self.weights.len();
            self.weights.resize(start + PAGE, 0);
            self.starts[entry] = start as u32;
            self.pages.push((number(), start));
        }
        self.starts[entry]
    }

    fn into_grid(mut self) -> Grid {
        self.pages.sort_unstable();
        let cells = self.weights.iter().filter(|&&weight| weight > 0).count();
        let (mut keys, mut weights, mut found) = (vec![0; cells + 1], vec![0; cells + 1], 0);
        for (number, start) in self.pages {
            // Every cell is written and only the used ones kept, as a branch here would be a coin
            // toss.
            for (cell, &weight) in (number * PAGE as u64..).zip(&self.weights[start..start + PAGE])
            {
                (keys[found], weights[found]) = (cell << self.shift, weight);
                found += usize::from(weight > 0);
            }
        }
        keys.truncate(found);
        weights.truncate(found);
        Grid { shift: self.shift, keys, counts: crate::counts::Counts::from_words(1, weights) }
    }
}
