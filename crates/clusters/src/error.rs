//! Everything that can go wrong, with the place where it did.

use std::fmt;

use hierarchy::Metric;
use serde::{Deserialize, Serialize};

use crate::Axis;

/// The result of anything in this crate that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Something that is clustered, as a message names it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Place {
    /// A row, by its index from 0.
    Row(usize),
    /// A column, or a row that the caller has named.
    Named(String),
}

impl Place {
    pub(crate) fn column(name: &str) -> Self {
        Self::Named(format!("column {name:?}"))
    }

    pub(crate) fn name(&mut self, name: &dyn Fn(usize) -> String) {
        if let Self::Row(row) = *self {
            *self = Self::Named(name(row));
        }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Row(row) => write!(f, "row {row}"),
            Self::Named(name) => f.write_str(name),
        }
    }
}

/// Why a table could not be clustered, or new rows assigned.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[allow(missing_docs, reason = "each message documents its variant and fields")]
pub enum Error {
    #[error("{first} cannot be combined with {second}: leave one out")]
    Conflict { first: &'static str, second: &'static str },
    #[error("{option} must be a number of at least {least}, but it is {value}")]
    OutOfRange { option: &'static str, value: String, least: usize },
    #[error("unknown metric {name:?}: choose one of {}, precomputed", Metric::NAMES.join(", "))]
    UnknownMetric { name: String },
    #[error("there are no numeric columns to cluster on: the gower metric also takes text")]
    NoColumns,
    #[error("{column:?} has {rows} values, but the table has {expected} rows")]
    Length { column: String, rows: usize, expected: usize },
    #[error(
        "column {column:?} holds text, which only the gower metric on rows can use: choose that, or leave the column out"
    )]
    Text { column: String },
    #[error("{row} has an infinite value in column {column:?}: correct it or leave it empty")]
    Infinite { row: Place, column: String },
    #[error(
        "{row} has no value in column {column:?}: fill it in, or set missing to drop or pairwise"
    )]
    MissingValue { row: Place, column: String },
    #[error(
        "{incomplete} of {rows} rows are incomplete, which is over half. Values are missing in {}: leave such columns out, or set missing to pairwise",
        counted(columns)
    )]
    MostlyMissing { incomplete: usize, rows: usize, columns: Vec<(String, usize)> },
    #[error("the weight of {row} is {value}, but weights must be numbers from 0 to 1e30")]
    BadWeight { row: Place, value: f64 },
    #[error("clustering needs at least 2 {what}, but found {count}")]
    TooFew { what: &'static str, count: usize },
    #[error(
        "{row} has the same value throughout, so its {metric} distance is undefined: leave it out or choose another metric"
    )]
    Constant { row: Place, metric: Metric },
    #[error(
        "{count} {axis} each have the same value throughout, so their {metric} distances are undefined: leave them out or choose another metric. They are {}",
        crate::notice::list(first.iter().map(Place::to_string), *count)
    )]
    ManyConstant { count: usize, axis: Axis, first: Vec<Place>, metric: Metric },
    #[error(
        "{row} has no values, so it has no column in common with any other: leave it out, or set missing to drop"
    )]
    Empty { row: Place },
    #[error("{row} has no distance to any centre: leave it out or choose another metric")]
    Unmeasurable { row: Place },
    #[error(
        "{first} and {second} have no column in common, so they have no distance: leave one of them out"
    )]
    NothingInCommon { first: Place, second: Place },
    #[error(
        "the {metric} distance between {first} and {second} is undefined: leave one out or choose another metric"
    )]
    Undefined { first: Place, second: Place, metric: Metric },
    #[error(
        "{column} is constant or follows from those before it, so {metric} distances are undefined: leave it out"
    )]
    Redundant { column: Place, metric: Metric },
    #[error(
        "precomputed distances need a square table, but this one has {rows} rows and {columns} numeric columns"
    )]
    NotSquare { rows: usize, columns: usize },
    #[error("the distance from {first} to {second} is {value}, but it must be {must}")]
    BadDistance { first: Place, second: Place, value: f64, must: String },
    #[error(
        "the distance between {first} and {second} is missing on both sides of the diagonal: fill it in"
    )]
    NoDistance { first: Place, second: Place },
    #[error("cannot make {clusters} clusters from {most} {what}: choose from 1 to {most}")]
    ClusterCount { clusters: usize, most: usize, what: &'static str },
    #[error(
        "no cut gives {clusters} clusters of size {min_size} or more; the most is {most}: lower clusters or min-size"
    )]
    MinSize { clusters: usize, min_size: usize, most: usize },
    #[error("no branch reaches size {min_size}: lower min-size, or cut higher")]
    AllSmall { min_size: usize },
    #[error(
        "the optimal order of {rows} leaves needs {} MB of memory, but {} MB is available: use fewer rows, or summarize",
        needed.div_ceil(1_000_000), available / 1_000_000
    )]
    OrderMemory { rows: usize, needed: u64, available: u64 },
    #[error("a clustering of {what} cannot assign new rows, so it has no model")]
    NoRule { what: &'static str },
    #[error("a saved model does not keep the table that this needs: fit it again")]
    NoItems,
    #[error("the model was fitted on {fitted} columns, but {given} were given")]
    ColumnCount { fitted: usize, given: usize },
    #[error("column {column:?} held {} when the model was fitted, and must still", if *text { "text" } else { "numbers" })]
    ColumnKind { column: String, text: bool },
    #[error("the rows changed between two passes over them: fit on a table that stays the same")]
    Changed,
    #[error("the saved clustering is damaged: fit the model again")]
    Damaged,
    #[error(transparent)]
    Tree(#[from] hierarchy::Error),
}

fn counted(columns: &[(String, usize)]) -> String {
    let named = columns.iter().map(|(name, count)| format!("{name:?} ({count})"));
    crate::notice::list(named, columns.len())
}

impl Error {
    /// Whether the progress callback stopped the job.
    pub fn is_cancelled(&self) -> bool {
        *self == Self::Tree(hierarchy::Error::Cancelled)
    }

    /// Whether the options are at fault, whatever the data.
    pub fn is_usage(&self) -> bool {
        use hierarchy::Error::{MinkowskiPower, NeedsEuclidean};
        matches!(
            self,
            Self::Conflict { .. }
                | Self::OutOfRange { .. }
                | Self::NoRule { .. }
                | Self::UnknownMetric { .. }
                | Self::ClusterCount { clusters: 0, .. }
                | Self::Tree(NeedsEuclidean { .. } | MinkowskiPower { .. })
        )
    }

    /// Replaces each row's index by the name that the user knows it by.
    pub fn name_rows(mut self, name: &dyn Fn(usize) -> String) -> Self {
        match &mut self {
            Self::Infinite { row, .. }
            | Self::MissingValue { row, .. }
            | Self::BadWeight { row, .. }
            | Self::Constant { row, .. }
            | Self::Empty { row }
            | Self::Unmeasurable { row }
            | Self::Redundant { column: row, .. } => row.name(name),
            Self::ManyConstant { first, .. } => first.iter_mut().for_each(|row| row.name(name)),
            Self::NothingInCommon { first, second }
            | Self::Undefined { first, second, .. }
            | Self::NoDistance { first, second }
            | Self::BadDistance { first, second, .. } => {
                first.name(name);
                second.name(name);
            }
            _ => {}
        }
        self
    }

    /// Turns the positions in an error about points into places in the table.
    pub(crate) fn locate(
        self,
        item: &dyn Fn(usize) -> Place,
        coordinate: &dyn Fn(usize) -> Place,
    ) -> Self {
        use hierarchy::Error as Inner;
        let Self::Tree(error) = self else { return self };
        let distance = |first, second, value, must: String| Self::BadDistance {
            first: item(first),
            second: item(second),
            value,
            must,
        };
        match error {
            Inner::ConstantRow { row, metric } => Self::Constant { row: item(row), metric },
            Inner::EmptyRow { row } => Self::Empty { row: item(row) },
            Inner::NothingInCommon { first, second } => {
                Self::NothingInCommon { first: item(first), second: item(second) }
            }
            Inner::UndefinedDistance { first, second, metric } => {
                Self::Undefined { first: item(first), second: item(second), metric }
            }
            Inner::RedundantColumn { column, metric } => {
                Self::Redundant { column: coordinate(column), metric }
            }
            Inner::BadDistance { first, second, value } => {
                distance(first, second, value, "finite and not negative".into())
            }
            Inner::Diagonal { row, value } => distance(row, row, value, "0: turn similarities into distances first, and give rows and columns the same order".into()),
            Inner::Asymmetric { first, second, there, back } => {
                distance(first, second, there, format!("the same as the other way, {back}"))
            }
            other => Self::Tree(other),
        }
    }
}
