//! From a table's columns to points: the scaling of numbers and the coding of text.

use hierarchy::Points;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::data::{Data, Values};
use crate::statistics::{Moments, quantiles};
use crate::{Error, Notice, Result, Scale};

/// A column that takes part in the distances, and how its values become coordinates.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Feature {
    /// The column's name.
    pub name: String,
    /// Whether it holds text, which is only compared for equality.
    pub text: bool,
    /// What is subtracted from each number.
    pub centre: f64,
    /// What the difference is divided by. It is 0 for a constant column, which scales to 0.
    pub spread: f64,
}

impl Feature {
    pub(crate) fn unscaled(name: &str, text: bool) -> Self {
        Self { name: name.to_owned(), text, centre: 0.0, spread: 1.0 }
    }

    /// Fits a numeric column. Only the robust scale reads `values` and `weights`.
    pub(crate) fn fit(
        name: &str,
        scale: Scale,
        moments: &Moments,
        values: &[f64],
        weights: Option<&[f64]>,
    ) -> Self {
        let (centre, spread) = match scale {
            Scale::None => (0.0, 1.0),
            Scale::Zscore => (moments.mean, moments.deviation),
            Scale::Minmax => (moments.min, moments.max - moments.min),
            Scale::Robust => match quantiles(values, weights, [0.25, 0.5, 0.75]) {
                Some([low, median, high]) if low < high => (median, high - low),
                // A column that is mostly one value still tells rows apart.
                Some([_, median, _]) => (median, moments.deviation),
                None => (moments.mean, moments.deviation),
            },
        };
        Self { name: name.to_owned(), text: false, centre, spread: spread.min(f64::MAX) }
    }

    /// The coordinate of a number. A missing value stays missing.
    #[inline]
    pub fn scale(&self, value: f64) -> f64 {
        // Equal rows must have equal bits, so there is one NaN, and adding 0 below turns -0 into 0.
        if value.is_nan() {
            return f64::NAN;
        } else if self.spread == 0.0 {
            return 0.0;
        }
        let mut scaled = (value - self.centre) / self.spread;
        if scaled.is_infinite() {
            scaled = value / self.spread - self.centre / self.spread;
        }
        scaled + 0.0
    }
}

/// The notice about the columns that scale to 0, if any do.
pub(crate) fn constant_columns(features: &[Feature]) -> Option<Notice> {
    let constant = features.iter().filter(|feature| feature.spread == 0.0);
    let columns: Vec<String> = constant.map(|feature| feature.name.clone()).collect();
    (!columns.is_empty()).then_some(Notice::Constant { columns })
}

/// A number that stands for a text. It depends on the text alone, unlike a column's codes, which
/// change with the order of the rows and from block to block.
fn text_coordinate(text: &str) -> f64 {
    (xxh3_64(text.as_bytes()) >> 11) as f64
}

/// The coordinates of `rows`, one row after another. `data`'s used columns match the features.
pub(crate) fn coordinates(
    features: &[Feature],
    data: &Data,
    rows: &[usize],
) -> Result<Points<'static>> {
    /// Rows filled at a time, so that the strided writes of a wide table stay in the cache.
    const TILE: usize = 256;

    let used = data.used().count();
    if used != features.len() {
        return Err(Error::ColumnCount { fitted: features.len(), given: used });
    }
    let mut texts = vec![Vec::new(); used];
    for ((feature, column), texts) in features.iter().zip(data.used()).zip(&mut texts) {
        if feature.text != column.is_text() {
            return Err(Error::ColumnKind { column: feature.name.clone(), text: feature.text });
        }
        if let Values::Text { names, .. } = column.values {
            *texts = names.iter().map(|name| text_coordinate(name)).collect();
        }
    }

    let mut points = vec![0.0; rows.len() * used];
    for (tile, rows) in points.chunks_mut(TILE * used).zip(rows.chunks(TILE)) {
        for (index, column) in data.used().enumerate() {
            let cells = tile[index..].iter_mut().step_by(used).zip(rows);
            match column.values {
                Values::Numbers(values) => {
                    cells.for_each(|(cell, &row)| *cell = features[index].scale(values[row]));
                }
                Values::Text { codes, .. } => cells.for_each(|(cell, &row)| {
                    *cell = texts[index].get(codes[row] as usize).copied().unwrap_or(f64::NAN);
                }),
            }
        }
    }
    Ok(Points::new(points, rows.len(), used)?)
}
