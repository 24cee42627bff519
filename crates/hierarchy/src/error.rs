//! Everything that can go wrong, with the place where it did.

use crate::{Algorithm, Linkage, Metric};

/// The result of anything in this crate that can fail.
pub type Result<T> = std::result::Result<T, Error>;

/// Why a space or a tree could not be made or read. Rows and columns count from 0.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[allow(missing_docs, reason = "each message documents its variant and fields")]
pub enum Error {
    #[error("expected {expected} {what}, but got {found}")]
    Length { what: &'static str, expected: usize, found: usize },
    #[error("there are no columns to measure distances with")]
    NoColumns,
    #[error("a tree needs at least 2 rows, but there are {rows}")]
    TooFewRows { rows: usize },
    #[error("a tree can hold at most {most} rows, but there are {rows}")]
    TooManyRows { rows: usize, most: usize },
    #[error(
        "row {row}, column {column} is {value}, but distances need finite values: drop the row or \
         fill it in"
    )]
    NotFinite { row: usize, column: usize, value: f64 },
    #[error("row {row}, column {column} is {value}, but category codes must be whole numbers")]
    NotACode { row: usize, column: usize, value: f64 },
    #[error(
        "row {row} has the same value in every column, so its {metric} distance is undefined: drop \
         the row or choose another metric"
    )]
    ConstantRow { row: usize, metric: Metric },
    #[error("row {row} has no values at all: drop it")]
    EmptyRow { row: usize },
    #[error(
        "column {column} is constant or follows from the columns before it, so {metric} distances \
         are undefined: leave it out"
    )]
    RedundantColumn { column: usize, metric: Metric },
    #[error(
        "rows {first} and {second} have no column in common, so they have no distance: drop one of \
         them"
    )]
    NothingInCommon { first: usize, second: usize },
    #[error(
        "the {metric} distance between rows {first} and {second} is undefined: drop one of them or \
         choose another metric"
    )]
    UndefinedDistance { first: usize, second: usize, metric: Metric },
    #[error(
        "{metric} distances cannot skip missing values: drop the incomplete rows or choose another \
         metric"
    )]
    NotPairwise { metric: Metric },
    #[error("unknown metric `{name}`: choose one of {}", Metric::NAMES.join(", "))]
    UnknownMetric { name: String },
    #[error(
        "the power of a minkowski distance must be a number above 0, as in minkowski:3, but it is \
         {power}"
    )]
    MinkowskiPower { power: String },
    #[error(
        "{linkage} linkage needs euclidean distances, not {metric}: choose average linkage or the \
         euclidean metric"
    )]
    NeedsEuclidean { linkage: Linkage, metric: Metric },
    #[error("{length} condensed distances fit no number of rows: n rows have n (n - 1) / 2")]
    CondensedLength { length: usize },
    #[error(
        "the distance between rows {first} and {second} is {value}, but distances must be finite \
         and not negative"
    )]
    BadDistance { first: usize, second: usize, value: f64 },
    #[error("the distance from row {row} to itself is {value}, but it must be 0")]
    Diagonal { row: usize, value: f64 },
    #[error(
        "the distance from row {first} to row {second} is {there}, but {back} the other way: they \
         must be equal"
    )]
    Asymmetric { first: usize, second: usize, there: f64, back: f64 },
    #[error("the weight of row {row} is {value}, but weights must be above 0 and at most 1e30")]
    BadWeight { row: usize, value: f64 },
    #[error("the distances are too large for 64-bit numbers: scale the values down")]
    Overflow,
    #[error(
        "this tree needs {} of memory, but {} is available, enough for about {rows_that_fit} rows: \
         use fewer rows, summarize, or ward or single linkage, which need no distance matrix",
        bytes(*needed), bytes(*available)
    )]
    Memory { needed: u64, available: u64, rows_that_fit: usize },
    #[error(
        "the system refused {} of memory: use fewer rows, or ward or single linkage",
        bytes(*needed)
    )]
    Allocation { needed: u64 },
    #[error("the {algorithm:?} algorithm cannot build a {linkage} tree from these rows")]
    Unsuited { algorithm: Algorithm, linkage: Linkage },
    #[error("cannot make {clusters} clusters from {rows} rows: choose from 1 to {rows}")]
    ClusterCount { clusters: usize, rows: usize },
    #[error("row {row} of the linkage matrix is not valid: {reason}")]
    BadLinkage { row: usize, reason: &'static str },
    #[error("the leaf order must hold each row once and keep each cluster's rows together")]
    BadLeafOrder,
    #[error("a divisive tree is made by splitting, so it has no distance updates to show")]
    NoUpdates,
    #[error("the saved distance measure is damaged: fit the model again")]
    BadMeasure,
    #[error("given distances cannot measure new rows: fit on the rows themselves")]
    NoMeasure,
    #[error("cancelled")]
    Cancelled,
}

impl Error {
    pub(crate) fn check_length(what: &'static str, expected: usize, found: usize) -> Result<()> {
        if expected == found { Ok(()) } else { Err(Self::Length { what, expected, found }) }
    }
}

fn bytes(count: u64) -> String {
    let units = [(1e12, "TB"), (1e9, "GB"), (1e6, "MB")];
    let (unit, name) =
        units.into_iter().find(|&(unit, _)| count as f64 >= unit).unwrap_or((1e3, "kB"));
    format!("{:.1} {name}", count as f64 / unit)
}
