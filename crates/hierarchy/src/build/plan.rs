//! Which algorithm builds a tree, and how much memory it needs.
//!
//! The choice depends on the data alone, never on the machine, since algorithms can settle ties
//! differently.

use super::problem::Working;
use super::{BuildOptions, Problem, filtered::complete, listed::lists};
use crate::{
    Error,
    Linkage::{
        self, Average, Centroid, Complete, Divisive, Hdbscan, Median, Single, Ward, Weighted,
    },
    Result, Space,
    search::{Kind, filter::MOST_COLUMNS},
    space::{
        Source,
        dense::LEAST_COLUMNS,
        kernel::{Formula, Kernel},
    },
};

/// A way to build a tree. [`build`](crate::build) picks one from the data; tests force each in
/// turn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::VariantArray)]
#[non_exhaustive]
pub enum Algorithm {
    /// One column: only neighbours in sorted order merge.
    Line,
    /// Euclidean geometry in few columns, without a matrix.
    KdTree,
    /// Euclidean geometry in many columns, without a matrix.
    Blocks,
    /// Long rows, dense or sparse: bounds from one cheap sweep leave few pairs to measure.
    Filtered,
    /// A square matrix, for a few rows.
    Square,
    /// A row of the square matrix for each merged cluster, for some hundreds of rows.
    MergedRows,
    /// One condensed matrix, for any distances.
    Matrix,
    /// Short lists of neighbours for the first merges, then a smaller condensed matrix.
    Listed,
    /// Single linkage under any distances, without a matrix.
    Prim,
    /// Single linkage from given distances, in a few sweeps over them.
    Sweeps,
    /// The divisive method.
    Divisive,
}

/// Up to this many points [`Algorithm::MergedRows`] stays in the cache, and beats a condensed matrix.
const FEW_POINTS: usize = 1500;
/// Jobs below this many bytes do not ask how much memory there is: asking could take as long.
pub(super) const SURELY_FITS: u64 = 4_000_000;

/// What the plan knows of a job, beside its size.
#[derive(Clone, Copy)]
pub(super) struct Job {
    linkage: Linkage,
    /// Zero for given distances.
    columns: usize,
    /// None for given distances, for rows with gaps, and for Ward outside Euclidean geometry.
    formula: Option<Formula>,
    /// The rough cost of one distance, in nanoseconds.
    pub(super) effort: usize,
    /// For sparse rows, the mean number of values in one.
    stored: Option<usize>,
    /// Whether the rows can be read where they lie.
    in_place: bool,
    /// False once the filter is known not to suit the rows or their weights.
    pub(super) filters: bool,
}

impl Job {
    pub(super) fn of(space: &Space, linkage: Linkage) -> Self {
        let given = Self {
            linkage,
            columns: 0,
            formula: None,
            effort: 2,
            stored: None,
            in_place: false,
            filters: true,
        };
        let measured = |kernel: Kernel, columns: usize| Self {
            columns,
            formula: match Working::of(kernel, columns, linkage).0 {
                _ if kernel.gaps => None,
                Working::Distances => Some(kernel.formula),
                Working::Squares | Working::Chords => Some(Formula::Euclidean),
                Working::SquaredAfter => None,
            },
            effort: 1 + kernel.effort(columns),
            ..given
        };
        match &space.source {
            Source::Given(_) => given,
            Source::Rows(rows) => measured(rows.kernel, rows.points.columns()),
            Source::Dense(dense) => {
                Self { in_place: true, ..measured(dense.kernel().0, dense.vectors.columns()) }
            }
            Source::Sparse(sparse) => {
                let stored = sparse.csr.values.len().div_ceil(sparse.len().max(1));
                Self {
                    effort: 3 + stored / 8,
                    stored: Some(stored),
                    ..measured(sparse.kernel, 2 * stored + 2)
                }
            }
        }
    }

    /// Whether the distance between two clusters takes their members, not just their means.
    pub(super) fn needs_members(self) -> bool {
        match self.linkage {
            Average | Weighted => self.formula != Some(Formula::Squared),
            Complete => true,
            Single | Hdbscan | Ward | Centroid | Median | Divisive => false,
        }
    }

    /// Whether an index can search the rows.
    pub(super) fn is_geometric(self) -> bool {
        self.is_euclidean() && self.stored.is_none()
    }

    fn is_euclidean(self) -> bool {
        matches!(self.formula, Some(Formula::Euclidean | Formula::Squared))
    }

    /// Whether bytes can bound the distances between points, and that may be worth it.
    pub(super) fn suits_filter(self) -> bool {
        // Bounds leave more of the members' pairs to measure than exact values do. That pays only
        // where the exact values are costly.
        let least = if self.needs_members() { 64 } else { LEAST_COLUMNS };
        self.filters && self.is_geometric() && (least..=MOST_COLUMNS).contains(&self.columns)
    }

    fn allows(self, algorithm: Algorithm) -> bool {
        match algorithm {
            _ if self.linkage == Divisive => algorithm == Algorithm::Divisive,
            Algorithm::KdTree | Algorithm::Blocks => self.is_geometric(),
            _ if self.linkage == Hdbscan => algorithm == Algorithm::Prim,
            Algorithm::Line => {
                self.columns == 1
                    && self.formula.is_some_and(|f| f.is_norm() || f == Formula::Squared)
            }
            Algorithm::Filtered if self.stored.is_some() => {
                self.is_euclidean()
                    && matches!(self.linkage, Average | Weighted | Ward)
                    && !self.needs_members()
            }
            Algorithm::Filtered => {
                let has_value = self.linkage == Complete || !self.needs_members();
                self.filters && self.is_geometric() && self.columns <= MOST_COLUMNS && has_value
            }
            Algorithm::Listed => self.linkage.pools_pairs(),
            Algorithm::Square | Algorithm::MergedRows | Algorithm::Matrix => true,
            Algorithm::Prim => self.linkage == Single,
            Algorithm::Sweeps => self.linkage == Single && self.columns == 0,
            Algorithm::Divisive => false,
        }
    }

    /// The algorithm for so many points. `KdTree` stands for either index.
    fn prefers(self, points: usize) -> Algorithm {
        let is_long = self.suits_filter() || self.stored.is_some();
        if is_long && self.allows(Algorithm::Filtered) && points > FEW_POINTS.max(self.columns / 4)
        {
            return Algorithm::Filtered;
        }
        // Rows this wide outweigh their own matrix, which measures each pair just once.
        let wide = points <= 2 * self.columns && self.stored.is_none();
        let indexed = self.is_geometric() && !wide && (self.columns <= 8 || !self.needs_members());
        let (given, inverts) = (self.columns == 0, self.linkage.can_invert());
        // The rough cost of all pairs, beyond which they are worth sharing between threads.
        let quick = points * points * self.effort < 2_000_000;
        let few = if indexed { self.index_pays_from() } else { FEW_POINTS };
        // Lists take a sweep of their own, which must be cheap or spare a matrix of gigabytes.
        let lists_pay =
            points > if self.effort <= 6 || self.is_geometric() { 2500 } else { 25_000 };
        let agglomerative = match () {
            _ if quick && points <= if inverts { 64 } else { 200 } => Algorithm::Square,
            _ if points <= few && (quick || !wide) || given && inverts => Algorithm::MergedRows,
            _ if indexed => Algorithm::KdTree,
            _ if self.allows(Algorithm::Listed) && lists_pay => Algorithm::Listed,
            _ => Algorithm::Matrix,
        };
        match self.linkage {
            Divisive => Algorithm::Divisive,
            Hdbscan if indexed => Algorithm::KdTree,
            Hdbscan => Algorithm::Prim,
            _ if self.allows(Algorithm::Line) => Algorithm::Line,
            Single if given && points > 1800 => Algorithm::Sweeps,
            Single if quick && points <= 640 || !indexed && !wide => Algorithm::Prim,
            Single if indexed => Algorithm::KdTree,
            Single | Complete | Average | Weighted | Ward | Centroid | Median => agglomerative,
        }
    }

    /// The number of points from which an index is faster than [`Algorithm::MergedRows`], as
    /// measured. It is higher where a distance between clusters must visit their members.
    fn index_pays_from(self) -> usize {
        let columns = self.columns.min(16);
        let factor = match self.linkage {
            Complete => 20,
            Average | Weighted if self.needs_members() => 10,
            Centroid | Median => 5,
            Single | Hdbscan | Average | Weighted | Ward | Divisive => 4,
        };
        // An index of means alone takes far less memory, so it is chosen a little before it wins.
        let most = if self.needs_members() { FEW_POINTS } else { 900 };
        (factor * columns * (15 + 2 * columns)).min(most)
    }

    /// Whether the divisive method, which measures each pair several times, should store them.
    pub(super) fn tabulates(self, points: usize) -> bool {
        self.linkage == Divisive && self.effort > 4 && points <= 10_000
    }

    /// The number of clusters at which an index gives way to a matrix: 1 if it never does.
    pub(super) fn handover(self, points: usize) -> usize {
        let many = self.columns <= 4 && points > 64 * self.columns.pow(4);
        if !self.needs_members() || self.linkage == Complete && many {
            return 1;
        }
        (5 * self.columns * points.isqrt()).min(points / 3).max(2)
    }

    /// An upper estimate of the bytes that `rows` rows, `points` of them distinct, need. `left` is the
    /// share of the points that lists leave to a matrix, once that is known.
    fn bytes(self, algorithm: Algorithm, rows: usize, points: usize, left: Option<f64>) -> u64 {
        let (n, columns) = (points as f64, self.columns as f64);
        let matrix = |fewest: f64| 4.0 * left.map_or(fewest, |left| left * n).powi(2);
        let is_copied = !self.in_place || algorithm != Algorithm::Filtered;
        let own = match algorithm {
            Algorithm::Line => n * 48.0,
            Algorithm::Divisive if self.tabulates(points) => n * (4.0 * n + 160.0 + 8.0 * columns),
            Algorithm::Prim | Algorithm::Sweeps | Algorithm::Divisive => {
                n * (160.0 + 8.0 * columns)
            }
            Algorithm::MergedRows if self.columns == 0 => n * (4.0 * n + 160.0),
            Algorithm::Square | Algorithm::MergedRows => n * (8.0 * n + 400.0 + 8.0 * columns),
            Algorithm::Listed => {
                let list = 8.0 * lists::length(points) as f64;
                n * (320.0 + list + 8.0 * columns) + matrix(n / 4.0)
            }
            Algorithm::Filtered if self.linkage == Complete => {
                n * (1200.0 + 3.0 * columns) + matrix(complete::handover(points) as f64 / 2.0)
            }
            Algorithm::Filtered if self.stored.is_some() => n * (1000.0 + 16.0 * columns),
            // Two copies in bytes, and doubles for the merged clusters, at most half of all.
            Algorithm::Filtered => n * (1000.0 + 6.5 * columns),
            Algorithm::Matrix => n * (4.0 * n + 160.0 + 8.0 * columns),
            Algorithm::KdTree | Algorithm::Blocks => {
                let lists = if self.linkage == Hdbscan { 200.0 } else { 0.0 };
                let members = if self.needs_members() { 32.0 + 16.0 * columns } else { 0.0 };
                n * (200.0 + 28.0 * columns + members + lists)
                    + 4.0 * (self.handover(points) as f64).powi(2)
            }
        };
        (rows as f64 * 80.0 + n * 8.0 * columns * f64::from(is_copied) + own) as u64
    }
}

/// Plans a job within the memory that the caller allows.
pub(super) struct Budget<'a> {
    job: Job,
    rows: usize,
    pub(super) options: &'a BuildOptions<'a>,
    available: Option<u64>,
    left: Option<f64>,
}

impl<'a> Budget<'a> {
    pub(super) fn new(space: &Space, linkage: Linkage, options: &'a BuildOptions<'a>) -> Self {
        Self {
            job: Job::of(space, linkage),
            rows: space.len(),
            options,
            available: None,
            left: None,
        }
    }

    fn algorithm(&self, points: usize) -> Algorithm {
        self.options.algorithm.unwrap_or_else(|| self.job.prefers(points))
    }

    fn bytes(&self, rows: usize, points: usize) -> u64 {
        self.job.bytes(self.algorithm(points), rows, points, self.left)
    }

    /// Refuses a job that could not even find its distinct rows.
    pub(super) fn check_rows(&mut self) -> Result<()> {
        let copied = if self.job.in_place { 0 } else { self.job.columns };
        let sorting = self.rows as u64 * (80 + 8 * copied as u64);
        self.check(sorting, self.rows)
    }

    /// Refuses a job whose lists have left more clusters than a matrix can hold.
    pub(super) fn check_matrix(&mut self, points: usize, clusters: usize) -> Result<()> {
        self.left = Some(clusters as f64 / points as f64);
        self.check(self.bytes(self.rows, points), points)
    }

    /// Chooses the algorithm, and copies the rows if it needs that.
    pub(super) fn choose(&mut self, problem: &mut Problem) -> Result<Algorithm> {
        self.job = problem.job;
        let algorithm = self.algorithm(problem.len());
        if !self.job.allows(algorithm) {
            return Err(Error::Unsuited { algorithm, linkage: self.job.linkage });
        }
        self.check(self.bytes(self.rows, problem.len()), problem.len())?;
        if algorithm != Algorithm::Filtered {
            problem.copy_rows();
        }
        let open = algorithm == Algorithm::KdTree
            && self.options.algorithm.is_none()
            && !self.job.needs_members();
        Ok(if open && Kind::suited_to(problem.points()) == Kind::Blocks {
            Algorithm::Blocks
        } else {
            algorithm
        })
    }

    fn check(&mut self, wanted: u64, points: usize) -> Result<()> {
        if wanted <= SURELY_FITS {
            return Ok(());
        }
        let available = *self.available.get_or_insert_with(self.options.memory);
        if wanted <= available {
            return Ok(());
        }
        let (mut fits, mut too_many) = (0, self.rows);
        while too_many - fits > 1 {
            let rows = fits.midpoint(too_many);
            *if self.bytes(rows, rows) <= available { &mut fits } else { &mut too_many } = rows;
        }
        Err(Error::Memory { needed: self.bytes(self.rows, points), available, rows_that_fit: fits })
    }
}
