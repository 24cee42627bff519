//! What a user may choose.

use std::{convert::Infallible, fmt, str::FromStr};

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantNames};

use crate::{Decimal, Error};

/// Declares an option whose values are words.
macro_rules! words {
    ($(#[$meta:meta])* pub enum $name:ident { $($variants:tt)* }) => {
        #[derive(
            Clone,
            Copy,
            Debug,
            PartialEq,
            Eq,
            Serialize,
            Deserialize,
            Display,
            EnumString,
            VariantNames,
        )]
        #[serde(rename_all = "kebab-case")]
        #[strum(serialize_all = "kebab-case")]
        $(#[$meta])*
        pub enum $name { $($variants)* }
    };
}
pub(crate) use words;

words! {
    /// How cuts are placed.
    pub enum Method {
        /// Bins of one width.
        EqualWidth,
        /// Bins of one size, as far as ties allow.
        EqualFrequency,
        /// The partition with the least squared error.
        Kmeans,
        /// Merges the neighbours whose classes differ least.
        Chimerge,
        /// Splits while the minimum description length falls.
        Mdlp,
        /// The greatest information value, or explained variance, within the limits.
        Optimal,
    }
}

impl Method {
    /// Whether the method needs a target.
    pub fn is_supervised(self) -> bool {
        matches!(self, Method::Chimerge | Method::Mdlp | Method::Optimal)
    }
}

words! {
    /// The side of a bin that includes its cut.
    #[derive(Default)]
    pub enum Closed {
        /// `[a, b)`
        #[default]
        Left,
        /// `(a, b]`
        Right,
    }
}

words! {
    /// How the starting bins are placed.
    #[derive(Default)]
    pub enum PrebinMethod {
        /// By quantiles.
        #[default]
        EqualFrequency,
        /// By one width.
        EqualWidth,
    }
}

words! {
    /// How a chi-square treats an empty cell.
    #[derive(Default)]
    pub enum ZeroCounts {
        /// It stays 0, and an expected count below 0.5 divides as 0.5.
        #[default]
        Keep,
        /// It counts as 1, under plain Pearson.
        One,
    }
}

words! {
    /// The shape of the event rate, or of the target's mean, across the regular bins.
    pub enum Trend {
        /// The best monotone shape, unless a peak or valley is clearly better.
        Auto,
        /// Rising.
        Ascending,
        /// Falling.
        Descending,
        /// Rising, then falling.
        Peak,
        /// Falling, then rising.
        Valley,
        /// Any shape.
        None,
    }
}

/// The starting bins of k-means and the supervised methods.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Prebins {
    /// Each distinct value.
    All,
    /// At most this many.
    Count(usize),
}

impl FromStr for Prebins {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        match text {
            "all" => Ok(Prebins::All),
            _ => text
                .parse()
                .map(Prebins::Count)
                .map_err(|_| Error::option("prebins", text, "a whole number or all")),
        }
    }
}

impl fmt::Display for Prebins {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Prebins::All => f.write_str("all"),
            Prebins::Count(count) => count.fmt(f),
        }
    }
}

/// A special code: a value that stands for something other than a measurement.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Code {
    /// A number. In a text column it matches the categories that spell it.
    Number(f64),
    /// A category. Numeric columns ignore it.
    Text(String),
}

impl FromStr for Code {
    type Err = Infallible;

    fn from_str(text: &str) -> Result<Self, Infallible> {
        let number = text.parse().ok().filter(|number: &f64| number.is_finite());
        Ok(number.map_or_else(|| Code::Text(text.to_owned()), Code::Number))
    }
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Code::Number(number) => Decimal(*number).fmt(f),
            Code::Text(text) => f.write_str(text),
        }
    }
}

/// Results that cost time and that only some uses need.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Extras {
    /// Each bin's median. It usually takes one more pass.
    pub medians: bool,
    /// The column's distribution, for a picture.
    pub histogram: bool,
    /// The working of the method.
    pub steps: bool,
}

/// The options of one column's fit. `None` takes the method's default.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Options {
    /// Equal-frequency without a target, ChiMerge for more than two classes, otherwise optimal.
    pub method: Option<Method>,
    /// The number of bins (5), or for a supervised method the most (10; no limit for MDLP).
    pub bins: Option<usize>,
    /// The side of a bin that includes its cut.
    pub closed: Closed,
    /// Names for the regular bins. Their number is the default of `bins`.
    pub labels: Option<Vec<String>>,
    /// Cuts given by hand. They take the place of the method and its limits.
    pub cuts: Option<Vec<f64>>,
    /// The starting bins: 100 for ChiMerge, 200 for optimal, all for MDLP and k-means.
    pub prebins: Option<Prebins>,
    /// How the starting bins are placed.
    pub prebin_method: PrebinMethod,
    /// Neighbours must differ at this level. ChiMerge takes 0.05 unless `bins` is given.
    pub alpha: Option<f64>,
    /// How a chi-square treats an empty cell.
    pub zero_counts: ZeroCounts,
    /// The least share of all rows in a regular bin: 0.05 for ChiMerge and optimal, 0 for MDLP.
    pub min_share: Option<f64>,
    /// Auto for optimal, none for ChiMerge.
    pub trend: Option<Trend>,
    /// Codes that each get a bin of their own.
    pub special: Vec<Code>,
    /// Results beyond the bins and their table.
    #[serde(skip)]
    pub extras: Extras,
    /// The bytes that one tally, or the method's own tables, may take. It never changes a cut.
    #[serde(skip)]
    pub memory: u64,
}

impl Default for Options {
    fn default() -> Self {
        Options {
            method: None,
            bins: None,
            closed: Closed::default(),
            labels: None,
            cuts: None,
            prebins: None,
            prebin_method: PrebinMethod::default(),
            alpha: None,
            zero_counts: ZeroCounts::default(),
            min_share: None,
            trend: None,
            special: Vec::new(),
            extras: Extras::default(),
            memory: 2 << 30,
        }
    }
}
