//! What is known of the order of a column: which value has which rank.
//!
//! A ladder is a list of rungs, each a range of keys with its weight. A rung of one key is exact. A
//! reader notes the rungs that its answer rests on; the next pass lists those, and the answer
//! stands once all are exact. Infinities weigh on the end rungs, so they count in the ranks but
//! never become a cut.

use std::ops::Range;

use crate::{
    Error,
    counts::{Counts, Layout},
    decimal::Interval,
    key,
    steps::Quantile,
    tally::{Outline, Zone, ZonePlan, Zones},
};

#[derive(Clone, Debug)]
pub(crate) struct Ladder {
    low: Vec<u64>,
    high: Vec<u64>,
    /// The weight below each rung, then the total.
    below: Vec<u64>,
    /// The weight of one row.
    unit: u64,
    infinite: [u64; 2],
    /// If not, a quantile between two values is the upper one, which parts the rows alike and is
    /// quicker.
    pub interpolates: bool,
}

impl Ladder {
    pub(crate) fn new(outline: Outline, unit: u64) -> Self {
        let (low, high) = outline.grid.keys.iter().map(|&key| outline.bounds(key)).unzip();
        Ladder::of(
            low,
            high,
            outline.grid.counts.iter().map(|cell| cell[0]),
            unit,
            outline.infinite,
        )
    }

    /// From every distinct value.
    pub(crate) fn exact(
        keys: &[u64],
        counts: &Counts,
        layout: Layout,
        unit: u64,
        infinite: [u64; 2],
    ) -> Self {
        Ladder::of(
            keys.to_vec(),
            keys.to_vec(),
            counts.iter().map(|cell| layout.weight(cell)),
            unit,
            infinite,
        )
    }

    fn of(
        low: Vec<u64>,
        high: Vec<u64>,
        weights: impl Iterator<Item = u64>,
        unit: u64,
        infinite: [u64; 2],
    ) -> Self {
        let mut below = Vec::with_capacity(low.len() + 1);
        let mut sum = infinite[0];
        below.push(0);
        below.extend(weights.map(|weight| {
            sum += weight;
            sum
        }));
        below[low.len()] += infinite[1];
        Ladder { low, high, below, unit, infinite, interpolates: true }
    }

    pub(crate) fn len(&self) -> usize {
        self.low.len()
    }

    /// The weight of the rungs before `rung`.
    pub(crate) fn below(&self, rung: usize) -> u64 {
        self.below[rung]
    }

    pub(crate) fn total(&self) -> u64 {
        self.below[self.len()]
    }

    pub(crate) fn weight(&self, rung: usize) -> u64 {
        self.below[rung + 1] - self.below[rung]
    }

    /// The weight of minus infinity, which comes before that of the finite values.
    pub(crate) fn finite_start(&self) -> u64 {
        self.infinite[0]
    }

    /// The least value that a rung may hold.
    pub(crate) fn value(&self, rung: usize) -> f64 {
        key::value(self.low[rung])
    }

    pub(crate) fn is_exact(&self, rung: usize) -> bool {
        self.low[rung] == self.high[rung]
    }

    pub(crate) fn keys(&self, rung: usize) -> Range<u64> {
        self.low[rung]..self.high[rung] + 1
    }

    /// The rung that holds the weight at `position`.
    pub(crate) fn at(&self, position: u64) -> usize {
        self.below[1..self.len()].partition_point(|&below| below <= position)
    }

    /// The number of rungs that start below `edge`.
    pub(crate) fn before(&self, edge: f64) -> usize {
        self.low.partition_point(|&low| low < key::key(edge))
    }

    /// The quantile `part / whole` of the weight at `positions`, which are not empty.
    pub(crate) fn quantile(
        &self,
        positions: Range<u64>,
        part: usize,
        whole: usize,
        used: &mut Vec<usize>,
    ) -> Quantile {
        let span = (positions.end - positions.start).saturating_sub(self.unit);
        let (scaled, step) =
            (u128::from(span) * part as u128, u128::from(self.unit) * whole as u128);
        let (rank, rest) = ((scaled / step) as u64, scaled % step);
        let [lower, upper] = [rank, rank + u64::from(rest > 0)].map(|rank| {
            // A row is read at its middle, where the rounding of rescaled weights cannot tip it.
            let rung = self
                .at((positions.start + rank * self.unit + self.unit / 2).min(positions.end - 1));
            used.push(rung);
            self.value(rung)
        });
        let value = if lower == upper {
            lower
        } else if self.interpolates {
            // Whole weights leave a whole number of parts. Others are rounded to finer ones.
            let fine = if self.unit == 1 { whole } else { whole << (23 - whole.ilog2()) };
            Interval::new(lower, upper).at((rest * fine as u128 / step) as usize, fine)
        } else {
            upper
        };
        Quantile { rank: scaled as f64 / step as f64, lower, upper, value }
    }

    /// Replaces the rungs in each listed zone by the cells found there.
    pub(crate) fn refine(
        &mut self,
        plan: &ZonePlan,
        zones: &Zones,
        layout: Layout,
    ) -> Result<(), Error> {
        let (mut low, mut high, mut weights) = (Vec::new(), Vec::new(), Vec::new());
        let mut old: Vec<u64> = self.below.windows(2).map(|pair| pair[1] - pair[0]).collect();
        old[0] -= self.infinite[0];
        old[self.len() - 1] -= self.infinite[1];
        let mut next = 0;
        for (zone, (first, end)) in zones.zones.iter().zip(plan.bounds()) {
            let rungs = next..next + self.low[next..].partition_point(|&low| low < end);
            next = rungs.end;
            if let Zone::Listed(grid) = zone {
                low.extend(grid.keys.iter().map(|&key| key.max(first)));
                high.extend(grid.keys.iter().map(|&key| grid.end(key).min(end - 1)));
                weights.extend(grid.counts.iter().map(|cell| layout.weight(cell)));
            } else {
                low.extend(&self.low[rungs.clone()]);
                high.extend(&self.high[rungs.clone()]);
                weights.extend(&old[rungs]);
            }
        }
        if weights.iter().sum::<u64>() != old.iter().sum::<u64>() {
            return Err(Error::RowsChanged);
        }
        *self = Ladder::of(low, high, weights.into_iter(), self.unit, self.infinite);
        Ok(())
    }
}
