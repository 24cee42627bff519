//! What a user may choose, and the one place where those choices are checked.

use std::{convert::Infallible, fmt, str::FromStr};

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantNames};

use crate::{Decimal, Encoding, Error, Outcome, Target};

/// Declares an option whose values are words.
macro_rules! words {
    ($(#[$meta:meta])* pub enum $name:ident { $($variants:tt)* }) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display, EnumString, VariantNames)]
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

impl Extras {
    /// What a fit must keep to give `encoding` later.
    pub fn for_encoding(encoding: Encoding) -> Self {
        Extras { medians: encoding == Encoding::Median, ..Extras::default() }
    }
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
    /// The starting bins: 100 for ChiMerge, 50 for optimal, all for MDLP and k-means.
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
    /// The bytes that one tally, or the method's own tables, may take. It never changes a result.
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

/// More bins than this are a slip of the hand, and equal-width would allocate them all.
const MOST_BINS: usize = 1_000_000;

/// The method and its limits, with every default filled in.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Plan {
    pub method: Method,
    pub bins: usize,
    pub closed: Closed,
    pub prebins: Prebins,
    pub prebin_method: PrebinMethod,
    pub alpha: Option<f64>,
    pub zero_counts: ZeroCounts,
    pub min_share: f64,
    pub trend: Trend,
    pub memory: u64,
    pub steps: bool,
}

impl Options {
    /// Checks each value, and that the options suit each other and the target.
    /// [`Fit::new`](crate::Fit::new) does the same; this lets a caller fail before it reads a row.
    pub fn check(&self, target: &Target) -> Result<(), Error> {
        self.plan(target).map(drop)
    }

    /// The most bins, special ones included, that a fit without a target can give.
    pub fn most_bins(&self) -> usize {
        let regular = self.cuts.as_ref().map(|cuts| cuts.len() + 1).or(self.asked_bins());
        regular.unwrap_or(5).saturating_add(self.special.len())
    }

    fn asked_bins(&self) -> Option<usize> {
        self.bins.or(self.labels.as_ref().map(Vec::len))
    }

    /// `None` stands for cuts given by hand.
    pub(crate) fn plan(&self, target: &Target) -> Result<Option<Plan>, Error> {
        self.check_values()?;
        if self.cuts.is_some() {
            return Ok(None);
        }
        let method = self.method.unwrap_or(match target.outcome() {
            Outcome::None => Method::EqualFrequency,
            Outcome::Classes { event: None, .. } => Method::Chimerge,
            _ => Method::Optimal,
        });
        check_target(method, target.outcome())?;
        self.check_limits(method, target.outcome())?;
        let (bins, prebins, min_share) = match method {
            Method::Chimerge => (10, Prebins::Count(100), 0.05),
            Method::Optimal => (10, Prebins::Count(50), 0.05),
            Method::Mdlp => (usize::MAX, Prebins::All, 0.0),
            _ => (5, Prebins::All, 0.0),
        };
        let tests_by_default = method == Method::Chimerge && self.asked_bins().is_none();
        Ok(Some(Plan {
            method,
            bins: self.asked_bins().unwrap_or(bins),
            closed: self.closed,
            prebins: self.prebins.unwrap_or(prebins),
            prebin_method: self.prebin_method,
            alpha: self.alpha.or(tests_by_default.then_some(0.05)),
            zero_counts: self.zero_counts,
            min_share: self.min_share.unwrap_or(min_share),
            trend: self.trend.unwrap_or(if method == Method::Optimal {
                Trend::Auto
            } else {
                Trend::None
            }),
            memory: self.memory,
            steps: self.extras.steps,
        }))
    }

    fn check_values(&self) -> Result<(), Error> {
        if let Some(bins) = self.bins.filter(|bins| !(1..=MOST_BINS).contains(bins)) {
            return Err(Error::option("bins", bins, "from 1 to 1000000"));
        }
        if let Some(Prebins::Count(count @ (..2 | 1_000_001..))) = self.prebins {
            return Err(Error::option("prebins", count, "from 2 to 1000000, or all"));
        }
        if let Some(alpha) = self.alpha.filter(|&alpha| !(alpha > 0.0 && alpha < 1.0)) {
            return Err(Error::option("alpha", alpha, "above 0 and below 1"));
        }
        if let Some(share) = self.min_share.filter(|share| !(0.0..=0.5).contains(share)) {
            return Err(Error::option(
                "min-share",
                share,
                "from 0 to 0.5, so that two bins can both reach it",
            ));
        }
        if let Some(code) =
            self.special.iter().find(|code| matches!(code, Code::Number(x) if !x.is_finite()))
        {
            return Err(Error::option("special", code, "a finite number or a category"));
        }
        let cuts = self.cuts.as_deref().map(crate::bins::sorted_cuts).transpose()?;
        let Some(labels) = &self.labels else { return Ok(()) };
        crate::bins::check_labels(labels)?;
        let other = match (cuts, self.bins) {
            (Some(cuts), _) if cuts.len() + 1 != labels.len() => format!("{} cuts", cuts.len()),
            (None, Some(bins)) if bins != labels.len() => format!("bins {bins}"),
            _ => return Ok(()),
        };
        Err(Error::conflict(
            format!("{} labels", labels.len()),
            other,
            "give one label for each bin",
        ))
    }

    fn check_limits(&self, method: Method, outcome: &Outcome) -> Result<(), Error> {
        let trend = self.trend.filter(|trend| *trend != Trend::None);
        let shape = trend.filter(|trend| *trend != Trend::Auto);
        let merges = matches!(method, Method::Chimerge | Method::Optimal);
        let has_prebins = method.is_supervised() || method == Method::Kmeans;
        let unused = [
            shape.filter(|_| !merges).map(|trend| format!("trend {trend}")),
            self.alpha.filter(|_| !merges).map(|alpha| format!("alpha {alpha}")),
            self.min_share
                .filter(|_| !method.is_supervised())
                .map(|share| format!("min-share {share}")),
            self.prebins.filter(|_| !has_prebins).map(|prebins| format!("prebins {prebins}")),
        ];
        if let Some(limit) = unused.into_iter().flatten().next() {
            let remedy = "leave it out, or use optimal or chimerge with a target";
            return Err(Error::conflict(limit, format!("method {method}"), remedy));
        }
        if let (Some(trend), Outcome::Classes { names, event: None }) = (shape, outcome) {
            let classes = format!("a target of {} classes", names.len());
            return Err(Error::conflict(
                format!("trend {trend}"),
                classes,
                "a trend needs two classes",
            ));
        }
        match (self.asked_bins(), shape, self.prebins, self.min_share) {
            (Some(bins @ ..3), Some(trend @ (Trend::Peak | Trend::Valley)), ..) => {
                Err(Error::conflict(
                    format!("trend {trend}"),
                    format!("bins {bins}"),
                    "a turn needs three bins",
                ))
            }
            (_, Some(trend @ (Trend::Peak | Trend::Valley)), _, Some(share))
                if share * 3.0 > 1.0 =>
            {
                Err(Error::conflict(
                    format!("trend {trend}"),
                    format!("min-share {share}"),
                    "a turn needs three bins",
                ))
            }
            (Some(bins), _, Some(Prebins::Count(prebins)), _) if prebins < bins => {
                Err(Error::conflict(
                    format!("bins {bins}"),
                    format!("prebins {prebins}"),
                    "bins are groups of prebins, so there must be at least as many prebins",
                ))
            }
            _ => Ok(()),
        }
    }
}

fn check_target(method: Method, outcome: &Outcome) -> Result<(), Error> {
    let needs = match (method, outcome) {
        (_, Outcome::None) if method.is_supervised() => "a target",
        (Method::Chimerge | Method::Mdlp, Outcome::Numeric) => {
            "a target of classes: use optimal, or set target-kind to classes"
        }
        (Method::Optimal, Outcome::Classes { event: None, .. }) => {
            "a target of two classes or of numbers: use chimerge or mdlp, or set target-kind to numeric"
        }
        _ => return Ok(()),
    };
    Err(Error::MethodNeeds { method, needs })
}
