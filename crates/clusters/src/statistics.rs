//! Weighted statistics of one column. Missing values are skipped, a whole weight counts as that
//! many rows, and no result depends on the order of the rows.

use crate::sum::{Sum, unit};

/// What is known of a column's values after two passes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Moments {
    pub(crate) min: f64,
    pub(crate) max: f64,
    pub(crate) mean: f64,
    /// The n - 1 standard deviation; 0 for a single value.
    pub(crate) deviation: f64,
}

/// Running sums of a column's values about an origin near their mean.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub(crate) struct Sums {
    extent: Extent,
    weight: Sum,
    first: Sum,
    second: Sum,
}

/// The least and the greatest of some values.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub(crate) struct Extent {
    pub(crate) min: f64,
    pub(crate) max: f64,
}

impl Extent {
    pub(crate) const EMPTY: Self = Self { min: f64::INFINITY, max: f64::NEG_INFINITY };

    pub(crate) fn of(values: &[f64]) -> Self {
        let mut extent = Self::EMPTY;
        values.iter().for_each(|&value| extent.add(value));
        extent
    }

    #[inline]
    pub(crate) fn add(&mut self, value: f64) {
        self.merge(Self { min: value + 0.0, max: value + 0.0 });
    }

    #[inline]
    pub(crate) fn merge(&mut self, other: Self) {
        self.min = if other.min < self.min { other.min } else { self.min };
        self.max = if other.max > self.max { other.max } else { self.max };
    }

    /// The power of two that brings these values near 1.
    pub(crate) fn unit(self) -> f64 {
        unit(self.min.abs().max(self.max.abs()))
    }

    pub(crate) fn clamp(self, value: f64) -> f64 {
        value.max(self.min).min(self.max)
    }
}

/// The origin and the powers of two that keep every term of [`Sums`] near 1.
#[derive(Clone, Copy, Debug, serde::Serialize, serde::Deserialize)]
pub(crate) struct Frame {
    /// In units of `size`.
    origin: f64,
    size: f64,
    reach: f64,
    weight: f64,
}

impl Frame {
    /// For values within `extent` and weights up to `heaviest`.
    pub(crate) fn new(extent: Extent, origin: f64, heaviest: f64) -> Self {
        let (Extent { min, max }, size) = (extent, extent.unit());
        let origin = origin / size;
        let reach = 2.0 * unit((max / size - origin).max(origin - min / size));
        Self { origin, size, reach, weight: unit(heaviest) }
    }

    /// Counts a value that is present.
    #[inline]
    pub(crate) fn add(&self, sums: &mut Sums, value: f64, weight: f64) {
        let term = (value / self.size - self.origin) / self.reach;
        let weight = weight / self.weight;
        sums.extent.add(value);
        sums.weight.add(weight);
        sums.first.add_product(term, weight);
        sums.second.add_product(term * term, weight);
    }

    /// The moments if every weight counts `factor` times, or `None` if no value was counted.
    pub(crate) fn moments(&self, sums: &Sums, factor: f64) -> Option<Moments> {
        let Extent { min, max } = sums.extent;
        let total = sums.weight.value();
        if total <= 0.0 {
            return None;
        }
        let shift = sums.first.value() / total;
        let weight = total * self.weight * factor;
        let correction = if weight > 1.0 { weight / (weight - 1.0) } else { 1.0 };
        let variance = if min < max { sums.second.value() / total - shift * shift } else { 0.0 };
        let deviation = (variance.max(0.0) * correction).sqrt() * self.reach * self.size;
        let mean = sums.extent.clamp((self.origin + shift * self.reach) * self.size);
        Some(Moments { min, max, mean, deviation: deviation.min(f64::MAX) })
    }
}

impl Sums {
    pub(crate) const EMPTY: Self =
        Self { extent: Extent::EMPTY, weight: Sum::ZERO, first: Sum::ZERO, second: Sum::ZERO };

    pub(crate) fn merge(&mut self, other: &Self) {
        self.extent.merge(other.extent);
        self.weight.merge(other.weight);
        self.first.merge(other.first);
        self.second.merge(other.second);
    }
}

/// `None` if every value is missing. Weights are above 0.
pub(crate) fn moments(values: &[f64], weights: Option<&[f64]>) -> Option<Moments> {
    let extent = Extent::of(values);
    let weight_unit = weights.map_or(1.0, |weights| Extent::of(weights).unit());
    let present = || {
        let rows = values.iter().enumerate().filter(|(_, value)| !value.is_nan());
        rows.map(|(row, &value)| (value, weights.map_or(1.0, |weights| weights[row])))
    };

    let size = extent.unit();
    let (mut total, mut first) = (Sum::ZERO, Sum::ZERO);
    for (value, weight) in present() {
        total.add(weight / weight_unit);
        first.add_product(value / size, weight / weight_unit);
    }
    let mean = extent.clamp(first.value() / total.value() * size);

    let frame = Frame::new(extent, mean, weight_unit);
    let mut sums = Sums::EMPTY;
    present().for_each(|(value, weight)| frame.add(&mut sums, value, weight));
    frame.moments(&sums, 1.0)
}

/// The linearly interpolated quantiles at the given shares, or `None` if every value is missing.
pub(crate) fn quantiles<const N: usize>(
    values: &[f64],
    weights: Option<&[f64]>,
    shares: [f64; N],
) -> Option<[f64; N]> {
    let Some(weights) = weights else {
        let mut values: Vec<f64> = values.iter().copied().filter(|v| !v.is_nan()).collect();
        let last = values.len().checked_sub(1)?;
        return Some(shares.map(|share| {
            let rank = last as f64 * share;
            let (_, &mut low, above) = values.select_nth_unstable_by(rank as usize, f64::total_cmp);
            between(low, if above.is_empty() { low } else { Extent::of(above).min }, rank.fract())
        }));
    };

    let pairs = values.iter().copied().zip(weights.iter().copied());
    let mut pairs: Vec<(f64, f64)> = pairs.filter(|pair| !pair.0.is_nan()).collect();
    pairs.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.total_cmp(&b.1)));
    let mut total = 0.0;
    for (_, weight) in &mut pairs {
        total += *weight;
        *weight = total;
    }
    let last = pairs.len().checked_sub(1)?;
    // One row's worth of weight: less than 1 only for a group of light rows.
    let row = (total / pairs.len() as f64).min(1.0);
    let at = |rank: f64| pairs[pairs.partition_point(|p| p.1 <= (rank + 0.5) * row).min(last)].0;
    Some(shares.map(|share| {
        let rank = (total / row - 1.0).max(0.0) * share;
        between(at(rank.floor()), at(rank.floor() + 1.0), rank.fract())
    }))
}

fn between(low: f64, high: f64, share: f64) -> f64 {
    (low * (1.0 - share) + high * share).max(low).min(high)
}
