//! The linkages and their update rules (Lance and Williams 1967).

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantArray, VariantNames};

/// How the distance between two clusters follows from the distances between their rows.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Hash,
    Display,
    EnumString,
    VariantArray,
    VariantNames,
    Serialize,
    Deserialize,
)]
#[strum(serialize_all = "lowercase")]
#[serde(rename_all = "lowercase")]
pub enum Linkage {
    /// The closest pair of rows.
    Single,
    /// The farthest pair of rows.
    Complete,
    /// The mean over all pairs of rows (UPGMA).
    Average,
    /// The mean of the two merged clusters' distances, whatever their sizes (WPGMA).
    Weighted,
    /// The root of twice the rise in squared error (R's `ward.D2`).
    Ward,
    /// The distance between the means (UPGMC). Heights can fall.
    Centroid,
    /// The distance between midpoints of midpoints (WPGMC). Heights can fall.
    Median,
    /// Splits from the top (DIANA). A height is the cluster's diameter.
    Divisive,
}

impl Linkage {
    /// Whether the linkage is defined only for Euclidean distances. These work on their squares.
    pub fn needs_euclidean(self) -> bool {
        matches!(self, Self::Ward | Self::Centroid | Self::Median)
    }

    /// Whether a merge can lie below the merge of one of its children.
    pub fn can_invert(self) -> bool {
        matches!(self, Self::Centroid | Self::Median)
    }

    /// The working value between two rows of weights `a` and `b` whose distance, squared if
    /// [`Self::needs_euclidean`], is `gap`.
    #[inline(always)]
    pub(crate) fn start(self, gap: f64, a: f64, b: f64) -> f64 {
        if self == Self::Ward { gap * (2.0 * (a * b) / (a + b)) } else { gap }
    }

    /// The working value from the union of clusters A and B to a third cluster C, given the values
    /// A to C, B to C and A to B, and the three sizes.
    #[inline(always)]
    pub(crate) fn update(self, [ac, bc, ab]: [f64; 3], [a, b, c]: [f64; 3]) -> f64 {
        let (share_a, share_b) = (a / (a + b), b / (a + b));
        match self {
            Self::Single => {
                if ac < bc {
                    ac
                } else {
                    bc
                }
            }
            Self::Complete | Self::Divisive => {
                if ac > bc {
                    ac
                } else {
                    bc
                }
            }
            Self::Average => share_a * ac + share_b * bc,
            Self::Weighted => 0.5 * ac + 0.5 * bc,
            Self::Ward => ((a + c) * ac + (b + c) * bc - c * ab) / (a + b + c),
            Self::Centroid => share_a * ac + share_b * bc - share_a * share_b * ab,
            Self::Median => 0.5 * ac + 0.5 * bc - 0.25 * ab,
        }
    }

    /// The height that a working value stands for.
    pub(crate) fn height(self, value: f64) -> f64 {
        if self.needs_euclidean() { value.max(0.0).sqrt() } else { value }
    }
}
