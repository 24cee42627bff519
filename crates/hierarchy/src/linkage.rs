//! The linkages and their update rules (Lance and Williams 1967).
//!
//! Algorithms compare *working values*: distances, or their squares under Ward, centroid and median.
//! Every match here names each linkage, so a new one does not compile until it has its rules.

use Linkage::{Average, Centroid, Complete, Divisive, Hdbscan, Median, Single, Ward, Weighted};

vocab::words! {
    /// How the distance between two clusters follows from the distances between their rows.
    #[derive(strum::VariantArray)]
    pub enum Linkage {
        /// The closest pair of rows.
        Single,
        /// The farthest pair of rows.
        Complete,
        /// The mean over all pairs of rows (UPGMA).
        Average,
        /// The mean of the two merged clusters' distances, whatever their sizes (WPGMA).
        Weighted,
        /// The root of twice the rise in squared error (R's `ward.D2`, and its rule under other metrics).
        Ward,
        /// The distance between the means (UPGMC). Heights can fall.
        Centroid,
        /// The distance between midpoints of midpoints (WPGMC). Heights can fall.
        Median,
        /// Splits from the top (DIANA). A height is the cluster's diameter.
        Divisive,
        /// Single linkage, where no row is nearer to another than to its `min_samples` nearest.
        Hdbscan,
    }
}

impl Linkage {
    /// Whether the linkage is defined only for Euclidean distances.
    pub fn needs_euclidean(self) -> bool {
        match self {
            Centroid | Median => true,
            Single | Hdbscan | Complete | Average | Weighted | Ward | Divisive => false,
        }
    }

    /// Whether it can be limited to the clusters that a [`Graph`](crate::Graph) links.
    pub fn takes_graph(self) -> bool {
        match self {
            Single | Complete | Average | Ward => true,
            Weighted | Centroid | Median | Divisive | Hdbscan => false,
        }
    }

    /// Whether its working values are the squares of distances.
    pub fn squares(self) -> bool {
        match self {
            Ward | Centroid | Median => true,
            Single | Hdbscan | Complete | Average | Weighted | Divisive => false,
        }
    }

    /// Whether a merge can lie below the merge of one of its children.
    pub(crate) fn can_invert(self) -> bool {
        match self {
            Centroid | Median => true,
            Single | Hdbscan | Complete | Average | Weighted | Ward | Divisive => false,
        }
    }

    /// Whether the value between two clusters can be made with [`Self::gather`] from all their pairs.
    pub(crate) fn pools_pairs(self) -> bool {
        match self {
            Complete | Average | Weighted => true,
            Single | Hdbscan | Ward | Centroid | Median | Divisive => false,
        }
    }

    /// Whether the method adds distances up, so that their squares cannot stand in for them.
    pub(crate) fn sums_distances(self) -> bool {
        match self {
            Average | Weighted | Divisive => true,
            Single | Hdbscan | Complete | Ward | Centroid | Median => false,
        }
    }

    /// The working value between two rows of weights `a` and `b` whose distance, squared if
    /// [`Self::squares`], is `gap`.
    #[inline(always)]
    pub(crate) fn start(self, gap: f64, a: f64, b: f64) -> f64 {
        match self {
            Ward => gap * (2.0 * (a * b) / (a + b)),
            Single | Hdbscan | Complete | Average | Weighted | Centroid | Median | Divisive => gap,
        }
    }

    /// The working value from the union of clusters A and B to a third cluster C, given the values
    /// A to C, B to C and A to B, and the three sizes.
    #[inline(always)]
    pub(crate) fn update(self, [ac, bc, ab]: [f64; 3], [a, b, c]: [f64; 3]) -> f64 {
        let [share_a, share_b] = self.shares(a, b);
        match self {
            Single | Hdbscan if ac < bc => ac,
            Complete | Divisive if ac > bc => ac,
            Single | Hdbscan | Complete | Divisive => bc,
            Average | Weighted => finite(share_a * ac + share_b * bc),
            Ward => ((a + c) * ac + (b + c) * bc - c * ab) / (a + b + c),
            Centroid | Median => share_a * ac + share_b * bc - share_a * share_b * ab,
        }
    }

    /// Applies [`Self::update`] along a row, in a loop that vectorises.
    #[inline(always)]
    pub(crate) fn update_row(
        self,
        kept: &mut [f64],
        gone: &[f64],
        between: f64,
        [a, b]: [f64; 2],
        sizes: &[f64],
    ) {
        let rows = kept
            .as_chunks_mut::<8>()
            .0
            .iter_mut()
            .zip(gone.as_chunks::<8>().0)
            .zip(sizes.as_chunks::<8>().0);
        // Each arm names its linkage, so that the rule is chosen outside the loop.
        macro_rules! with {
            ($($linkage:ident)*) => {
                match self {$(Self::$linkage => for ((kept, gone), sizes) in rows {
                    let mut row = *kept;
                    for i in 0..8 {
                        row[i] = Self::$linkage.update([row[i], gone[i], between], [a, b, sizes[i]]);
                    }
                    *kept = row;
                })*}
            };
        }
        with!(Single Hdbscan Complete Average Weighted Ward Centroid Median Divisive);
    }

    /// Takes one more pair, with its share of all pairs, into a complete, average or weighted
    /// value. The other linkages have none.
    #[inline(always)]
    pub(crate) fn gather(self, total: f64, value: f64, share: f64) -> f64 {
        match self {
            Complete => std::hint::select_unpredictable(value > total, value, total),
            Average | Weighted => finite(total + value * share),
            Single | Hdbscan | Ward | Centroid | Median | Divisive => f64::NAN,
        }
    }

    /// The parts that two clusters of weights `a` and `b` play in their union.
    #[inline(always)]
    pub(crate) fn shares(self, a: f64, b: f64) -> [f64; 2] {
        match self {
            Weighted | Median => [0.5; 2],
            Single | Hdbscan | Complete | Average | Ward | Centroid | Divisive => {
                [a / (a + b), b / (a + b)]
            }
        }
    }

    /// The height that a working value stands for.
    pub(crate) fn height(self, value: f64) -> f64 {
        if self.squares() { value.max(0.0).sqrt() } else { value }
    }
}

/// Some write the largest number for "never join", and a mean of those can round up to infinity.
#[inline(always)]
fn finite(mean: f64) -> f64 {
    if mean < f64::MAX { mean } else { f64::MAX }
}
