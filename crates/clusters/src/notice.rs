//! What the user should know about a result.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::Place;

/// The most rows or columns that one message names.
pub(crate) const NAMED: usize = 10;

/// Something that shaped the result, or casts doubt on it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs, reason = "each message documents its variant and fields")]
pub enum Notice {
    Incomplete { count: usize, first: Vec<Place> },
    Weightless { count: usize },
    Constant { columns: Vec<String> },
    LooksLikeDistances,
    SplitsTie { clusters: usize },
    Unclustered { count: usize, min_size: usize },
    Outliers { clusters: usize },
    WeakStructure { silhouette: f64 },
    LastCandidate { clusters: usize },
    Sampled { sample: usize, of: usize },
    Approximate { rows: usize, centres: usize },
}

impl Notice {
    /// Replaces each row's index by the name that the user knows it by.
    pub fn name_rows(&mut self, name: &dyn Fn(usize) -> String) {
        if let Self::Incomplete { first, .. } = self {
            first.iter_mut().for_each(|row| row.name(name));
        }
    }
}

/// The first few of `count` things.
pub(crate) fn list(things: impl Iterator<Item = String>, count: usize) -> String {
    let shown: Vec<String> = things.take(NAMED).collect();
    match count.saturating_sub(shown.len()) {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

fn subject(count: usize, noun: &str) -> String {
    if count == 1 { format!("1 {noun} is") } else { format!("{count} {noun}s are") }
}

impl fmt::Display for Notice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Incomplete { count, first } => {
                write!(f, "{} left out for missing values", subject(*count, "row"))?;
                match first.len() {
                    0 => Ok(()),
                    _ => write!(f, ": {}", list(first.iter().map(Place::to_string), *count)),
                }
            }
            Self::Weightless { count } => {
                write!(f, "{} left out for a weight of 0", subject(*count, "row"))
            }
            Self::Constant { columns } => write!(
                f,
                "{} constant and scaled to 0: {}",
                subject(columns.len(), "column"),
                list(columns.iter().map(|name| format!("{name:?}")), columns.len())
            ),
            Self::LooksLikeDistances => f.write_str(
                "the table is square and symmetric with a zero diagonal, so it looks like distances: if it is, set the metric to precomputed",
            ),
            Self::SplitsTie { clusters } => write!(
                f,
                "the cut into {clusters} clusters splits a tie: merges of the same height lie on both sides of it, so another grouping is as good"
            ),
            Self::Unclustered { count, min_size } => write!(
                f,
                "branches smaller than {min_size} are not clusters, which leaves {count} without one, marked -1"
            ),
            Self::Outliers { clusters } => write!(
                f,
                "{} tiny beside the largest: set min-size to keep outliers from using up clusters",
                subject(*clusters, "cluster")
            ),
            Self::WeakStructure { silhouette } => write!(
                f,
                "the best silhouette is only {silhouette:.2}, so the data may have no distinct clusters"
            ),
            Self::LastCandidate { clusters } => write!(
                f,
                "{clusters} clusters is the most that is tried, and more may fit better: set clusters to see the silhouette of another number"
            ),
            Self::Sampled { sample, of } => write!(
                f,
                "silhouettes are estimated from a fixed sample of {sample} of the tree's {of} leaves"
            ),
            Self::Approximate { rows, centres } => write!(
                f,
                "the result is approximate: {rows} rows were summarized as {centres} weighted centres, and the tree is of those"
            ),
        }
    }
}
