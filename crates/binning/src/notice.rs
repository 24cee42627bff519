//! What a user should know about a column, though it was binned.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::Decimal;

/// A remark on one column. The caller adds the column's name.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[allow(missing_docs, reason = "each message says what its fields are")]
pub enum Notice {
    /// Every value is missing or special.
    NoValues,
    /// Every regular value is the same.
    Constant { value: String },
    /// A supervised method kept all regular values together.
    NoCut,
    /// There are fewer distinct values than bins.
    FewerBins { asked: usize, bins: usize },
    /// The fit gave another number of bins than there are labels.
    LabelsUnused { labels: usize, bins: usize },
    /// Infinities joined the end bins.
    Infinite { rows: u64 },
    /// Rare categories were treated as one.
    Pooled { categories: usize, rows: u64 },
    /// Two categories look like spellings of one.
    Alike { first: String, second: String },
    /// A lone spike lies far from the other values.
    LikelyCode { value: f64, rows: u64 },
    /// The bins all but give the target away.
    Leak,
    /// A value too rare for a bin of its own differs sharply from the rest of its bin.
    HiddenValue { value: String, rows: u64, rate: f64, others: f64 },
    /// Noise would often reach this information value.
    Chance { iv: f64, chance: f64 },
    /// Rows were missing when applying, and none was when fitting.
    NewMissing { rows: u64 },
    /// Rows held categories that the fit never saw.
    Unseen { rows: u64 },
}

impl fmt::Display for Notice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let count =
            |rows: &u64| if *rows == 1 { "1 row".to_owned() } else { format!("{rows} rows") };
        match self {
            Notice::NoValues => {
                write!(f, "every value is missing or special, so there is nothing to cut")
            }
            Notice::Constant { value } => {
                write!(f, "the only value is {value}, so there is one bin")
            }
            Notice::NoCut => write!(
                f,
                "no cut tells the target apart within the limits, so there is one regular bin"
            ),
            Notice::FewerBins { asked, bins } => {
                write!(f, "the values allow only {bins} bins, not {asked}")
            }
            Notice::LabelsUnused { labels, bins } => {
                write!(f, "the {labels} labels are not used, because the number of bins is {bins}")
            }
            Notice::Infinite { rows } => {
                write!(
                    f,
                    "infinite values ({}) join the end bins and are left out of their means",
                    count(rows)
                )
            }
            Notice::Pooled { categories, rows } => {
                write!(f, "{categories} rare categories ({}) are kept together", count(rows))
            }
            Notice::Alike { first, second } => write!(
                f,
                "{first:?} and {second:?} count as different categories: if they are one, spell \
                 them alike"
            ),
            Notice::LikelyCode { value, rows } => write!(
                f,
                "{} ({}) lies far from the other values: if it is a code, declare it as special",
                Decimal(*value),
                count(rows)
            ),
            Notice::Leak => {
                write!(f, "the bins all but give the target away: the column may leak the target")
            }
            Notice::HiddenValue { value, rows, rate, others } => write!(
                f,
                "{value} ({}) has an event rate of {:.1}% against {:.1}% in the rest of its bin, \
                 but is too rare for a bin of its own: lower min-share or declare it as special",
                count(rows),
                rate * 100.0,
                others * 100.0
            ),
            Notice::Chance { iv, chance } => {
                write!(
                    f,
                    "an IV of {iv:.3} is no more than noise can give on this many rows (about \
                     {chance:.3})"
                )
            }
            Notice::NewMissing { rows } => {
                write!(
                    f,
                    "missing in {}, but never when fitting: the index is -1 and the WoE 0",
                    count(rows)
                )
            }
            Notice::Unseen { rows } => {
                write!(
                    f,
                    "a category that the fit never saw is in {}: the index is -2 and the WoE 0",
                    count(rows)
                )
            }
        }
    }
}
