//! From values to positions, and round values for an axis.

use super::measure::widest;
use crate::{Digits, count, number};

#[derive(Clone, Copy, Debug)]
pub(super) struct Scale {
    pub(super) low: f64,
    pub(super) high: f64,
    /// The position of `low`.
    pub(super) from: f64,
    /// The position of `high`.
    pub(super) to: f64,
}

impl Scale {
    /// Spans the finite values, and is widened if they are all the same.
    pub(super) fn covering(values: impl IntoIterator<Item = f64>, from: f64, to: f64) -> Self {
        let finite = values.into_iter().filter(|value| value.is_finite());
        let range = finite.map(|value| (value, value)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
        let (low, high) = match range {
            Some((low, high)) if low < high => (low, high),
            Some((only, _)) if only != 0.0 => (only.min(0.0), only.max(0.0)),
            _ => (0.0, 1.0),
        };
        Self { low, high, from, to }
    }

    /// Values beyond the ends are put at the ends, and NaN at the low one.
    pub(super) fn at(&self, value: f64) -> f64 {
        // Halves, so that a range from -1e308 to 1e308 does not overflow.
        let share = (value / 2.0 - self.low / 2.0) / (self.high / 2.0 - self.low / 2.0);
        self.from + (self.to - self.from) * if share.is_nan() { 0.0 } else { share.clamp(0.0, 1.0) }
    }

    /// Multiples of 1, 2 or 5 times a power of ten, at least `gap` apart, with their labels.
    pub(super) fn ticks(&self, gap: f64) -> Vec<(f64, String)> {
        let least =
            (self.high / 2.0 - self.low / 2.0) * (2.0 * gap / (self.to - self.from).abs()).min(1.0);
        let exponent = least.log10().floor();
        let factor =
            [1.0, 2.0, 5.0].into_iter().find(|factor| factor * 10f64.powf(exponent) >= least);
        let factor = factor.unwrap_or(10.0);
        let first = (self.low / (factor * 10f64.powf(exponent))).floor();
        // Read from decimal text, so that three tenths is 0.3 and not 0.30000000000000004.
        let value =
            |step: u8| format!("{}e{exponent}", (first + f64::from(step)) * factor).parse().ok();
        let mut values: Vec<f64> = (0..64).filter_map(value).collect();
        values.retain(|value| (self.low..=self.high).contains(value));
        values.dedup();
        values.into_iter().map(|value| (self.at(value), label(value))).collect()
    }

    /// Ticks for a horizontal axis, far enough apart for their labels.
    pub(super) fn ticks_across(&self) -> Vec<(f64, String)> {
        const GAP: f64 = 48.0;
        let ticks = self.ticks(GAP);
        self.ticks(GAP.max(widest(ticks.iter().map(|tick| &tick.1)) + 12.0))
    }
}

fn label(value: f64) -> String {
    if value.fract() == 0.0 && (1e3..1e12).contains(&value.abs()) {
        format!("{}{}", if value < 0.0 { "-" } else { "" }, count(value.abs() as u64))
    } else {
        number(value, Digits::Exact)
    }
}
