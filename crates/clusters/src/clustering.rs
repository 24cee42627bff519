//! The result, and the steps from items to a cut tree that every kind of fit shares.

use hierarchy::{Tree, build};
use serde::{Deserialize, Serialize};

use crate::cut::{Layout, Level};
use crate::evidence::Judge;
use crate::{
    Assigner, Axis, Cut, Error, Evidence, Feature, Items, Limits, MOST_CANDIDATES, Notice, Options,
    Profile, Reason, Result, Settings, Summary, optimal_order,
};

/// The label of a row that is left out, or in a branch below the least size.
pub const NO_CLUSTER: i32 = -1;

/// Kaufman and Rousseeuw read a mean silhouette up to this as no substantial structure.
const WEAK_SILHOUETTE: f64 = 0.25;
/// Silhouettes this close are equal but for rounding, and the fewer clusters win.
const SAME_SILHOUETTE: f64 = 1e-9;
/// A cluster below this share of the largest is probably a few outliers.
const TINY_SHARE: f64 = 0.01;

/// A tree, its cut, and what the clusters are like.
///
/// The leaves of the tree are the rows in [`Self::kept`], or the used columns if those were
/// clustered, or the centres if the rows were summarized.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Clustering {
    /// The options as they were given.
    pub options: Options,
    /// The options as they were applied.
    pub settings: Settings,
    /// The number of rows in the table.
    pub rows: usize,
    /// The rows that took part. It is empty if the rows were summarized.
    #[serde(with = "crate::packed::rows")]
    pub kept: Vec<usize>,
    /// The used columns, with their scaling.
    pub features: Vec<Feature>,
    /// The leaves' coordinates and weights.
    pub items: Items,
    /// The tree.
    #[serde(with = "crate::packed::tree")]
    pub tree: Tree,
    /// Each leaf's cluster.
    pub leaf_labels: Vec<i32>,
    /// The rows that each leaf stands for, if they were summarized.
    pub leaf_sizes: Vec<u64>,
    /// The cluster of each row of the table, or of each used column if those were clustered.
    /// A [`Summarizer`](crate::Summarizer) leaves this to its caller.
    pub labels: Vec<i32>,
    /// Where the tree was cut, and why.
    pub cut: Cut,
    /// How well each number of clusters fits.
    pub evidence: Evidence,
    /// The names of the columns that the profiles describe.
    pub columns: Vec<String>,
    /// A summary of each of those over all rows that took part.
    pub overall: Vec<Summary>,
    /// One for each cluster.
    pub profiles: Vec<Profile>,
    /// What the user should know.
    pub notices: Vec<Notice>,
    /// Present if the rule cannot be made from the items.
    pub(crate) assigner: Option<Assigner>,
}

impl Clustering {
    /// Builds and cuts the tree of the items. What concerns the table is left for the caller.
    pub(crate) fn grow(items: Items, options: &Options, limits: &Limits) -> Result<Self> {
        let settings = options.settings()?;
        if let Some(clusters) = options.clusters
            && !(1..=items.len()).contains(&clusters)
        {
            let what = match (options.summarize, options.axis) {
                (Some(_), _) => "centres",
                (_, Axis::Rows) => "rows",
                (_, Axis::Columns) => "columns",
            };
            return Err(Error::ClusterCount { clusters, most: items.len(), what });
        }
        let (space, weights) = (items.space()?, items.weights.as_deref());
        let built = if options.optimal_ordering { 0.2 } else { 0.95 };
        let mut tree = limits
            .stage(0.0, built, |limits| build(&space, settings.linkage, &limits.tree(weights)))?;
        if options.optimal_ordering {
            tree = limits.stage(built, 0.95, |limits| optimal_order(&tree, &space, limits))?;
        }
        let layout = Layout::new(&tree, weights, options.min_size);
        let judge = Judge { items: &items, space: &space, layout: &layout };
        let (evidence, level, cut) =
            limits.stage(0.95, 1.0, |limits| choose(&judge, options, limits))?;
        let leaf_labels = layout.labels(&level.clusters);

        let mut notices = doubts(&layout, &level, &cut, options);
        notices.extend(evidence.sample.map(|sample| Notice::Sampled { sample, of: items.len() }));
        drop(space);
        Ok(Self {
            options: *options,
            settings,
            rows: 0,
            kept: Vec::new(),
            features: Vec::new(),
            items,
            tree,
            leaf_labels,
            leaf_sizes: Vec::new(),
            labels: Vec::new(),
            cut,
            evidence,
            columns: Vec::new(),
            overall: Vec::new(),
            profiles: Vec::new(),
            notices,
            assigner: None,
        })
    }

    /// Puts the notices about the table first, and counts which of its `members` have no cluster.
    pub(crate) fn close(&mut self, notices: Vec<Notice>, members: usize) {
        self.notices.splice(..0, notices);
        let count = members - self.profiles.iter().map(|profile| profile.size).sum::<usize>();
        if let Some(min_size) = self.options.min_size.filter(|_| count > 0) {
            self.notices.push(Notice::Unclustered { count, min_size });
        }
    }

    /// Whether the tree is of centres that summarize the rows.
    pub fn is_approximate(&self) -> bool {
        self.options.summarize.is_some()
    }
}

/// Weighs the candidates, and finds the cut that was asked for or else the best.
fn choose(judge: &Judge, options: &Options, limits: &Limits) -> Result<(Evidence, Level, Cut)> {
    let layout = judge.layout;
    // Leaves that stand for repeated rows can each be a cluster, as the repeats could. Centres only
    // seem to be repeats, and would score a perfect silhouette.
    let leaves = judge.items.len();
    let repeats = options.summarize.is_none() && layout.weight(&(0..leaves)) > leaves as f64 + 0.5;
    let most = MOST_CANDIDATES.min(leaves - usize::from(!repeats));
    let (evidence, levels) = judge.evidence(most, limits.progress)?;
    let min_size = options.min_size.unwrap_or(1);
    let counted = |clusters: usize| {
        layout.levels(clusters..clusters + 1).pop().ok_or_else(|| match layout.most_clusters() {
            0 => Error::AllSmall { min_size },
            most => Error::MinSize { clusters, min_size, most },
        })
    };
    let best = || {
        // A cut through a tie is arbitrary, so any other is preferred.
        let merit = |index: usize| {
            let penalty = if layout.tree.splits_tie(levels[index].branches) { 2.0 } else { 0.0 };
            evidence.candidates[index].silhouette - penalty
        };
        (0..levels.len()).reduce(|best, next| {
            if merit(next) > merit(best) + SAME_SILHOUETTE { next } else { best }
        })
    };
    let (level, reason) = match (options.clusters, options.height, best()) {
        (Some(clusters), ..) => (counted(clusters)?, Reason::Count),
        (_, Some(height), _) => (layout.level_at(height), Reason::Height),
        (.., Some(best)) => (levels[best].clone(), Reason::Silhouette),
        (.., None) => (counted(1)?, Reason::NoCandidate),
    };
    if level.clusters.is_empty() {
        return Err(Error::AllSmall { min_size });
    }
    let silhouette = match levels.iter().position(|candidate| candidate.clusters == level.clusters)
    {
        Some(index) => Some(evidence.candidates[index].silhouette),
        None => judge.silhouette(&level.clusters, limits.progress)?,
    };
    let (below, above) = layout.heights(level.branches);
    let height = options.height.unwrap_or(0.5 * below + 0.5 * above);
    let cut = Cut {
        clusters: level.clusters.len(),
        branches: level.branches,
        height,
        reason,
        silhouette,
    };
    Ok((evidence, level, cut))
}

/// What casts doubt on a cut.
fn doubts(layout: &Layout, level: &Level, cut: &Cut, options: &Options) -> Vec<Notice> {
    let (mut notices, clusters) = (Vec::new(), cut.clusters);
    if cut.reason != Reason::Height && layout.tree.splits_tie(cut.branches) {
        notices.push(Notice::SplitsTie { clusters });
    }
    if cut.reason == Reason::Silhouette {
        if let Some(silhouette @ ..=WEAK_SILHOUETTE) = cut.silhouette {
            notices.push(Notice::WeakStructure { silhouette });
        }
        if clusters == MOST_CANDIDATES {
            notices.push(Notice::LastCandidate { clusters });
        }
    }
    let weights = || level.clusters.iter().map(|span| layout.weight(span));
    let largest = weights().fold(0.0, f64::max);
    let tiny = weights().filter(|&weight| weight < TINY_SHARE * largest).count();
    if tiny > 0 && options.min_size.is_none() && clusters <= MOST_CANDIDATES {
        notices.push(Notice::Outliers { clusters: tiny });
    }
    notices
}
