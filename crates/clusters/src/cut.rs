//! Cutting a tree, with a least size for what counts as a cluster.
//!
//! A cut undoes merges from the root down. Every branch is a stretch of the leaf order, so a cut is
//! a short list of stretches and costs nothing for the rows below it.

use std::{collections::BTreeMap, fmt, ops::Range};

use hierarchy::Tree;
use serde::{Deserialize, Serialize};

use crate::NO_CLUSTER;
use crate::items::Partition;

/// Where the tree was cut.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Cut {
    /// The number of clusters.
    pub clusters: usize,
    /// The number of branches: the clusters, and those below the least size.
    pub branches: usize,
    /// The height asked for, or else midway between the last merge kept and the first undone.
    pub height: f64,
    /// Why there.
    pub reason: Reason,
    /// The mean silhouette, unless there is one cluster, or over 100 in a table too large for all
    /// pairs.
    pub silhouette: Option<f64>,
}

/// Why a tree was cut where it was.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Reason {
    /// The number of clusters was given.
    Count,
    /// The height was given.
    Height,
    /// It has the best silhouette of the candidates.
    Silhouette,
    /// There was no candidate.
    NoCandidate,
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Count => "the number was given",
            Self::Height => "the height was given",
            Self::Silhouette => "that gives the best silhouette",
            Self::NoCandidate => {
                "there are too few distinct rows, or large enough branches, to compare groupings"
            }
        })
    }
}

/// The clusters that a cut leaves.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Level {
    pub(crate) branches: usize,
    pub(crate) clusters: Partition,
}

/// A tree laid out from left to right.
pub(crate) struct Layout<'a> {
    pub(crate) tree: &'a Tree,
    pub(crate) leaves: Vec<usize>,
    spans: Vec<Range<usize>>,
    /// The weight to the left of each position, if there are weights.
    before: Option<Vec<f64>>,
    least: f64,
}

impl<'a> Layout<'a> {
    pub(crate) fn new(tree: &'a Tree, weights: Option<&[f64]>, min_size: Option<usize>) -> Self {
        let spans = tree.spans();
        let mut leaves = vec![0; tree.rows()];
        spans[..tree.rows()].iter().enumerate().for_each(|(leaf, span)| leaves[span.start] = leaf);
        let before = weights.map(|weights| {
            let mut before = vec![0.0];
            leaves
                .iter()
                .enumerate()
                .for_each(|(at, &leaf)| before.push(before[at] + weights[leaf]));
            before
        });
        // The slack is for rescaled weights, whose sums are a few roundings off.
        let least = min_size.map_or(f64::NEG_INFINITY, |size| size as f64 - 1e-6);
        Self { tree, leaves, spans, before, least }
    }

    pub(crate) fn weight(&self, span: &Range<usize>) -> f64 {
        self.before
            .as_ref()
            .map_or(span.len() as f64, |before| before[span.end] - before[span.start])
    }

    /// The highest cut that gives each number of clusters in `counts`, as far as any does.
    pub(crate) fn levels(&self, counts: Range<usize>) -> Vec<Level> {
        let mut levels = Vec::new();
        self.descend(|branches, clusters| {
            if clusters.len() == counts.start + levels.len() && counts.contains(&clusters.len()) {
                let clusters = clusters.iter().map(|(&start, &end)| start..end).collect();
                levels.push(Level { branches, clusters });
            }
            levels.len() < counts.len()
        });
        levels
    }

    /// The most clusters that any cut gives.
    pub(crate) fn most_clusters(&self) -> usize {
        let mut most = 0;
        self.descend(|_, clusters| {
            most = most.max(clusters.len());
            true
        });
        most
    }

    /// Shows `visit` the branch count and the clusters of each cut, while it returns true.
    fn descend(&self, mut visit: impl FnMut(usize, &BTreeMap<usize, usize>) -> bool) {
        let mut clusters = BTreeMap::new();
        let add = |clusters: &mut BTreeMap<_, _>, node: usize| {
            let span = &self.spans[node];
            if self.weight(span) >= self.least {
                clusters.insert(span.start, span.end);
            }
        };
        add(&mut clusters, self.tree.root());
        let mut merges = self.tree.merges().iter().rev();
        let mut branches = 1;
        while visit(branches, &clusters)
            && let Some(merge) = merges.next()
        {
            clusters.remove(&self.spans[merge.left].start);
            add(&mut clusters, merge.left);
            add(&mut clusters, merge.right);
            branches += 1;
        }
    }

    pub(crate) fn level_at(&self, height: f64) -> Level {
        let labels = self.tree.cut_at(height);
        let mut level = Level { branches: 0, clusters: Vec::new() };
        let mut start = 0;
        for branch in self.leaves.chunk_by(|&a, &b| labels[a] == labels[b]) {
            let span = start..start + branch.len();
            start = span.end;
            level.branches += 1;
            if self.weight(&span) >= self.least {
                level.clusters.push(span);
            }
        }
        level
    }

    /// The heights of the last merge that a cut keeps and of the first that it undoes.
    pub(crate) fn heights(&self, branches: usize) -> (f64, f64) {
        let merges = self.tree.merges();
        let kept = self.tree.rows() - branches;
        let below = kept.checked_sub(1).map_or(0.0, |last| merges[last].height);
        (below, merges.get(kept).map_or(below, |merge| merge.height))
    }

    /// Each leaf's cluster, numbered in order of first appearance.
    pub(crate) fn labels(&self, clusters: &Partition) -> Vec<i32> {
        let mut clusters: Vec<&[usize]> =
            clusters.iter().map(|span| &self.leaves[span.clone()]).collect();
        clusters.sort_by_cached_key(|leaves| leaves.iter().min().copied());
        let mut labels = vec![NO_CLUSTER; self.leaves.len()];
        for (label, leaves) in (0..).zip(clusters) {
            leaves.iter().for_each(|&leaf| labels[leaf] = label);
        }
        labels
    }
}
