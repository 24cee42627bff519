//! Rows together with a way to measure them.

mod bits;
pub(crate) mod dense;
mod gap;
mod given;
mod groups;
pub(crate) mod kernel;
mod measure;
mod minkowski;
mod nearest;
pub(crate) mod sparse;
mod sphere;

use std::{
    borrow::Cow,
    ops::{ControlFlow, Range},
    sync::OnceLock,
};

use dense::Dense;
use gap::Gap;
pub(crate) use given::Given;
pub use given::rounding;
pub use groups::Group;
use kernel::{Formula, Kernel, Panels};
pub use measure::Measure;
pub(crate) use measure::dot;
pub use nearest::Neighbour;
use sparse::Sparse;

use crate::{
    Error, Metric, Points, Progress, Result, Vectors, Work, search::Index, sort::fingerprint,
};

/// Rows and the distances between them, computed on demand or given.
///
/// Where values are missing, two rows may have no distance. [`Space::distance`] is then NaN, and
/// [`build`](crate::build) fails and names them.
#[derive(Clone, Debug)]
pub struct Space<'a> {
    pub(crate) source: Source<'a>,
}

#[derive(Clone, Debug)]
pub(crate) enum Source<'a> {
    Rows(Rows<'a>),
    Dense(Dense<'a>),
    Sparse(Sparse),
    Given(Given<'a>),
}

/// Rows prepared for their kernel.
#[derive(Clone, Debug)]
pub(crate) struct Rows<'a> {
    pub(crate) points: Points<'a>,
    pub(crate) kernel: Kernel,
    pub(crate) measure: Measure,
    /// The rows as they came, if a row with gaps cannot be compared with the prepared ones.
    unprepared: Option<Points<'a>>,
    /// A hash of each row as it came, to order rows that preparing made equal. Empty if nothing was
    /// prepared.
    pub(crate) fingerprints: Vec<u64>,
    /// The gap between the sizes of the prepared values, if one was narrowed.
    gap: Option<Gap>,
    /// The power of two that the prepared rows were divided by, against overflow.
    scale: f64,
    /// What the kernel's result is multiplied by.
    pub(crate) unit: f64,
    panels: OnceLock<Panels>,
    index: OnceLock<Index>,
}

const SILENT: Progress<'static> = &|_| ControlFlow::Continue(());

impl<'a> Space<'a> {
    /// Rows under a metric. Missing values are an error, except under Gower, which here takes every
    /// column as numeric.
    pub fn points(points: Points<'a>, metric: Metric) -> Result<Self> {
        let measure = Measure::fit(&points, metric, false, None, SILENT)?;
        Self::with_measure(points, measure)
    }

    /// Rows with missing values, as R's `dist` measures them: two rows are compared on the columns
    /// that both have, and sums are scaled up to the full number of columns.
    pub fn pairwise(points: Points<'a>, metric: Metric) -> Result<Self> {
        let measure = Measure::fit(&points, metric, true, None, SILENT)?;
        Self::with_measure(points, measure)
    }

    /// Rows under Gower's distance. The columns marked in `categorical` hold whole-number codes.
    pub fn gower(points: Points<'a>, categorical: &[bool]) -> Result<Self> {
        let measure = Measure::gower(&points, categorical)?;
        Self::with_measure(points, measure)
    }

    /// Rows under a measure that is already fitted, such as one from a saved model.
    pub fn with_measure(points: Points<'a>, measure: Measure) -> Result<Self> {
        Self::with_progress(points, measure, SILENT)
    }

    /// [`Space::with_measure`], which `progress` can cancel: Mahalanobis takes long on wide rows.
    pub fn with_progress(points: Points<'a>, measure: Measure, progress: Progress) -> Result<Self> {
        measure.check(points.columns())?;
        let gaps = measure.scan(&points)?;
        Ok(Self { source: Source::Rows(Rows::new(points, measure, gaps, &Work::new(progress))?) })
    }

    /// Embeddings or sparse rows under a measure from [`Measure::fit_vectors`]. Sparse rows stay
    /// sparse, and the tree of many long rows needs no copy of them.
    pub fn vectors(vectors: Vectors<'a>, measure: Measure, progress: Progress) -> Result<Self> {
        measure.check(vectors.columns())?;
        if vectors.is_sparse() {
            return Ok(Self { source: Source::Sparse(Sparse::new(&vectors, measure)?) });
        }
        match Dense::new(vectors, &measure, &Work::new(progress))? {
            Ok(dense) => Ok(Self { source: Source::Dense(dense) }),
            Err(vectors) => Self::with_progress(vectors.into_points(), measure, progress),
        }
    }

    /// Given distances in scipy's condensed order: (0, 1), (0, 2), ... (1, 2), ...
    pub fn condensed(distances: impl Into<Cow<'a, [f64]>>) -> Result<Self> {
        Ok(Self { source: Source::Given(Given::condensed(distances.into())?) })
    }

    /// Given distances as a symmetric `rows` x `rows` matrix with a zero diagonal.
    pub fn square(distances: impl Into<Cow<'a, [f64]>>, rows: usize) -> Result<Self> {
        Ok(Self { source: Source::Given(Given::square(distances.into(), rows)?) })
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        match &self.source {
            Source::Rows(rows) => rows.points.rows(),
            Source::Dense(dense) => dense.vectors.rows(),
            Source::Sparse(sparse) => sparse.len(),
            Source::Given(given) => given.rows,
        }
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The fitted measure, unless the distances were given.
    pub fn measure(&self) -> Option<&Measure> {
        match &self.source {
            Source::Rows(rows) => Some(&rows.measure),
            Source::Dense(dense) => Some(&dense.measure),
            Source::Sparse(sparse) => Some(&sparse.measure),
            Source::Given(_) => None,
        }
    }

    /// The distance between two rows. Panics if either is out of range.
    pub fn distance(&self, i: usize, j: usize) -> f64 {
        match &self.source {
            Source::Rows(rows) => rows.distance(i, j),
            Source::Dense(dense) => dense.doubles().distance(i, j),
            Source::Sparse(sparse) => sparse.pair(sparse.kernel.formula, i, j) * sparse.unit,
            Source::Given(given) => given.get(i, j),
        }
    }

    /// Writes the distances from `row` to the rows in `range` into `out`, which must be as long.
    /// Vectorised, and equal to [`Self::distance`] bit for bit.
    pub fn distances(&self, row: usize, range: Range<usize>, out: &mut [f64]) {
        assert!(
            range.len() == out.len() && range.end <= self.len(),
            "the range must match the rows and the output"
        );
        match &self.source {
            Source::Rows(rows) => rows.fill(row, range, out),
            Source::Dense(dense) => dense.doubles().fill(row, range, out),
            Source::Sparse(sparse) => sparse.fill(row, range, out),
            Source::Given(given) => given.fill(row, range, out),
        }
    }

    /// A copy that holds the given rows in the given order, with the same distances between them.
    pub fn select(&self, chosen: &[usize]) -> Space<'static> {
        let source = match &self.source {
            Source::Rows(rows) => Source::Rows(Rows {
                points: rows.points.select(chosen),
                unprepared: rows.unprepared.as_ref().map(|points| points.select(chosen)),
                fingerprints: chosen
                    .iter()
                    .filter_map(|&row| rows.fingerprints.get(row).copied())
                    .collect(),
                measure: rows.measure.clone(),
                panels: OnceLock::new(),
                index: OnceLock::new(),
                kernel: rows.kernel,
                gap: rows.gap,
                scale: rows.scale,
                unit: rows.unit,
            }),
            Source::Dense(dense) => Source::Rows(dense.select(chosen)),
            Source::Sparse(sparse) => Source::Sparse(sparse.select(chosen)),
            Source::Given(given) => Source::Given(given.select(chosen)),
        };
        Space { source }
    }

    /// Dense rows as prepared doubles.
    fn doubles(&self) -> Option<&Rows<'a>> {
        match &self.source {
            Source::Rows(rows) => Some(rows),
            Source::Dense(dense) => Some(dense.doubles()),
            Source::Sparse(_) | Source::Given(_) => None,
        }
    }

    /// The true height, given one that was found from the stored values.
    pub(crate) fn widen(&self, height: f64) -> f64 {
        if let Source::Rows(rows) = &self.source { rows.widen(height) } else { height }
    }

    /// The error for two rows whose distance is not finite.
    pub(crate) fn undefined(&self, i: usize, j: usize) -> Error {
        let Source::Rows(Rows { points, measure, kernel, .. }) = &self.source else {
            return Error::Overflow;
        };
        let (first, second) = (i.min(j), i.max(j));
        if points.row(i).iter().zip(points.row(j)).all(|(a, b)| a.is_nan() || b.is_nan()) {
            Error::NothingInCommon { first, second }
        } else if matches!(kernel.formula, Formula::BrayCurtis | Formula::Normalized(_)) {
            Error::UndefinedDistance { first, second, metric: measure.metric }
        } else {
            Error::Overflow
        }
    }
}

impl<'a> Rows<'a> {
    fn new(mut points: Points<'a>, measure: Measure, gaps: bool, work: &Work) -> Result<Self> {
        let (kernel, mut unit) = measure.kernel(gaps);
        let normalized = matches!(measure.kernel(true).0.formula, Formula::Normalized(_));
        let unprepared = (normalized && measure.pairwise && !gaps).then(|| points.clone());
        let fingerprints =
            if measure.prepares() { points.iter().map(fingerprint).collect() } else { Vec::new() };
        if measure.prepares() {
            let columns = points.columns();
            let rows = points.values_mut().chunks_mut(columns).enumerate();
            work.try_each(rows, measure.effort(), 0.0, |(row, values)| {
                let is_defined = measure.prepare(values, gaps);
                is_defined.then_some(()).ok_or(Error::ConstantRow { row, metric: measure.metric })
            })?;
        }
        if kernel.formula == Formula::Arc {
            sphere::check(&points)?;
            points = sphere::vectors(&points)?;
        }
        let degree = match kernel.formula {
            Formula::Squared => Some(2),
            Formula::Euclidean
            | Formula::Expanded
            | Formula::Cityblock
            | Formula::Chebyshev
            | Formula::Minkowski(_)
            | Formula::Power(_) => Some(1),
            Formula::Canberra | Formula::BrayCurtis => Some(0),
            Formula::Hamming | Formula::Jaccard | Formula::Gower => None,
            Formula::BitHamming(_) | Formula::BitJaccard => None,
            Formula::Arc | Formula::Normalized(_) => None,
        };
        let (mut scale, mut gap) = (1.0, None);
        if let Some(degree) = degree {
            let mut largest = largest_size(points.values());
            if largest.is_infinite() {
                return Err(Error::Overflow);
            }
            // Under these, no distance is much greater than the values.
            if degree > 0 && !matches!(kernel.formula, Formula::Minkowski(..1.0)) {
                gap = Gap::find(points.values(), largest, degree);
            }
            if let Some(gap) = gap {
                points.values_mut().iter_mut().for_each(|x| *x = gap.narrow(*x));
                largest = gap.narrow(largest);
            }
            let powered = matches!(kernel.formula, Formula::Power(_)) && largest > 0.0;
            scale = if powered { power_of_two_near(largest) } else { safe_scale(largest) };
            if scale != 1.0 {
                points.values_mut().iter_mut().for_each(|x| *x /= scale);
                unit *= scale.powi(degree);
            }
        }
        Ok(Self {
            points,
            kernel,
            measure,
            fingerprints,
            unprepared,
            gap,
            scale,
            unit,
            panels: OnceLock::new(),
            index: OnceLock::new(),
        })
    }

    fn distance(&self, i: usize, j: usize) -> f64 {
        self.widen(self.kernel.pair(self.points.row(i), self.points.row(j)) * self.unit)
    }

    fn fill(&self, row: usize, range: Range<usize>, out: &mut [f64]) {
        self.kernel.fill(&[self.points.row(row)], self.panels(), range, &mut [out]);
        if self.unit != 1.0 || self.gap.is_some() {
            out.iter_mut().for_each(|x| *x = self.widen(*x * self.unit));
        }
    }

    fn widen(&self, distance: f64) -> f64 {
        self.gap.map_or(distance, |gap| gap.widen(distance))
    }

    fn panels(&self) -> &Panels {
        self.panels.get_or_init(|| Panels::of(&self.points))
    }
}

/// The greatest absolute value, passing over NaN.
pub(crate) fn largest_size(values: &[f64]) -> f64 {
    let larger = |most: f64, x: f64| if x.abs() > most { x.abs() } else { most };
    let (chunks, rest) = values.as_chunks::<8>();
    let parts = chunks
        .iter()
        .fold([0.0; 8], |parts, chunk| std::array::from_fn(|i| larger(parts[i], chunk[i])));
    parts.iter().chain(rest).copied().fold(0.0, larger)
}

/// A power of two to divide by, so that weighted squares of values up to `largest` stay in range.
pub(crate) fn safe_scale(largest: f64) -> f64 {
    if largest > 1e100 {
        power_of_two_near(largest * 1e-100)
    } else if largest > 0.0 && largest < 1e-50 {
        power_of_two_near(largest)
    } else {
        1.0
    }
}

/// The power of two at or below a positive number, kept where its reciprocal is finite.
pub(crate) fn power_of_two_near(value: f64) -> f64 {
    f64::from_bits(value.to_bits() & f64::INFINITY.to_bits()).max(f64::MIN_POSITIVE)
}
