//! The first pass over numbers: their range, and a histogram that tells roughly where each rank lies.
//!
//! Cells are leading bits of the keys, so no range is needed beforehand. They are 2^bits to a binade,
//! or finer if the whole range is narrow. Pages of cells are made as values reach them. Cost: O(rows).

use serde::{Deserialize, Serialize};

use super::Grid;
use crate::{
    key::{BINADES, FRACTION, key, value},
    locate::{CHUNK, vectorised},
};

const PAGE: usize = 256;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Outline {
    bits: Option<u32>,
    /// The keys of the least and greatest finite regular values. The first is greater if there are none.
    pub range: (u64, u64),
    /// Every bit that any of them has set. Small whole numbers set no low ones.
    set_bits: u64,
    /// The weights of minus and plus infinity.
    pub infinite: [u64; 2],
    /// The weight of the finite regular values.
    pub grid: Grid,
}

impl Outline {
    /// `weights` is empty if each is 1.
    pub(super) fn of(values: &[f64], weights: &[u64], specials: &[f64], bits: Option<u32>) -> Self {
        let mut outline = Outline {
            bits,
            range: (u64::MAX, 0),
            set_bits: 0,
            infinite: [0; 2],
            grid: Grid::new(0, 1, 0),
        };
        let mut pages: Option<Pages> = None;
        let mut buffer = [0; CHUNK];
        for (chunk, values) in values.chunks(CHUNK).enumerate() {
            let weights =
                weights.get(chunk * CHUNK..chunk * CHUNK + values.len()).unwrap_or_default();
            let keys = &mut buffer[..values.len()];
            let (least, greatest) = outline.read(values, weights, specials, keys);
            outline.range = (outline.range.0.min(least), outline.range.1.max(greatest));
            let Some(bits) = bits.filter(|_| least <= greatest) else { continue };
            let shift = outline.shift();
            if let Some(outgrown) = pages.take_if(|pages| pages.shift != shift) {
                outline.grid.merge(outgrown.into_grid(), shift);
            }
            let pages = pages.get_or_insert_with(|| Pages::new(shift, bits));
            // A row that does not count has the key 0, which goes to a page of its own.
            if weights.is_empty() {
                keys.iter().for_each(|&key| pages.add(key, 1));
            } else {
                keys.iter().zip(weights).for_each(|(&key, &weight)| pages.add(key, weight));
            }
        }
        if let Some(pages) = pages {
            outline.grid.merge(pages.into_grid(), 0);
        }
        outline
    }

    /// Writes each row's key, or 0 if it is not finite, regular and weighted. Returns their range.
    fn read(
        &mut self,
        values: &[f64],
        weights: &[u64],
        specials: &[f64],
        keys: &mut [u64],
    ) -> (u64, u64) {
        let (range, set_bits, any_infinite) = vectorised(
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
                let (mut before_least, mut greatest, mut set_bits) = (u64::MAX - 1, 0, 0);
                for &key in &*keys {
                    (before_least, greatest) =
                        (before_least.min(key.wrapping_sub(1)), greatest.max(key));
                    set_bits |= if key == 0 { 0 } else { value(key).to_bits() };
                }
                ((before_least + 1, greatest), set_bits, any_infinite)
            },
        );
        self.set_bits |= set_bits;
        if any_infinite {
            for (row, value) in values.iter().enumerate().filter(|(_, value)| value.is_infinite()) {
                self.infinite[usize::from(*value > 0.0)] += weights.get(row).unwrap_or(&1);
            }
        }
        range
    }

    /// The least and greatest keys that the cell starting at `first` may hold.
    #[inline]
    pub(crate) fn bounds(&self, first: u64) -> (u64, u64) {
        let last = self.grid.end(first);
        if self.set_bits.trailing_zeros() < self.grid.shift {
            return (first.max(self.range.0), last.min(self.range.1));
        }
        // Only the end nearer zero has none of the low bits set.
        let only = if first < key(0.0) { last } else { first };
        (only, only)
    }

    /// The least shift at which the range spans at most 8 × 2^bits cells, or 2^bits to a binade.
    fn shift(&self) -> u32 {
        let (bits, (least, greatest)) = (self.bits.unwrap_or(0), self.range);
        let span = u64::BITS - greatest.saturating_sub(least).leading_zeros();
        span.saturating_sub(bits + 3).min(FRACTION - bits)
    }

    pub(super) fn merge(&mut self, other: Outline) {
        self.range = (self.range.0.min(other.range.0), self.range.1.max(other.range.1));
        self.set_bits |= other.set_bits;
        self.infinite = [0, 1].map(|end| self.infinite[end] + other.infinite[end]);
        self.grid.merge(other.grid, self.bits.map_or(0, |_| self.shift()));
    }
}

/// A dense histogram of which only the pages in use exist.
struct Pages {
    shift: u32,
    /// Where each page's cells start, or 0 before it exists. The last entry is for the key 0. Page numbers
    /// wrap around the others, which never confuses two: a narrow range spans fewer pages than there are.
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
    fn add(&mut self, key: u64, weight: u64) {
        let cell = (key >> self.shift) as usize;
        let entries = self.starts.len() - 1;
        let entry =
            std::hint::select_unpredictable(key == 0, entries, (cell / PAGE) & (entries - 1));
        let start = match self.starts[entry] {
            0 => self.open(entry, (key >> self.shift) / PAGE as u64),
            start => start as usize,
        };
        self.weights[start + cell % PAGE] += weight;
    }

    #[cold]
    fn open(&mut self, entry: usize, number: u64) -> usize {
        let start = self.weights.len();
        self.weights.resize(start + PAGE, 0);
        self.starts[entry] = start as u32;
        self.pages.push((number, start));
        start
    }

    fn into_grid(mut self) -> Grid {
        self.pages.sort_unstable();
        let cells = self.weights.iter().filter(|&&weight| weight > 0).count();
        let (mut keys, mut weights, mut found) = (vec![0; cells + 1], vec![0; cells + 1], 0);
        for (number, start) in self.pages {
            // Every cell is written and only the used ones kept, as a branch here would be a coin toss.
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
