//! Groups one column's values into bins.
//!
//! ```text
//! rows -> tally --merge--> tally -> method -> bins -> bin table -> lookup
//! ```
//!
//! 1. A [`Survey`] of the target and weight columns resolves to a [`Target`], once per table. It
//!    prepares each block's [`Outcomes`], once for all columns. Without a target or weights, use
//!    [`Target::NONE`] and [`Outcomes::NONE`].
//! 2. A [`Fit`] asks for a few passes over the column. Each is a [`Request`], answered by a
//!    [`Tally`]. Every sum in a tally is an exact integer, so threads, blocks of a file and the
//!    partitions of a cluster all give the same bins. [`fit`] and [`recount`] run the passes over
//!    slices in memory, and [`discretize`] skips everything but the indexes.
//! 3. The result is [`Binned`]: the rule ([`Bins`]) and its [`BinTable`]. [`Bins::assign`] gives
//!    indexes, and the one [`Lookup`] of an [`Encoding`] turns indexes into values.
//!
//! ```
//! use dendrobin_binning::{Method, Options, Outcomes, Rows, Target, Values, fit, silent};
//!
//! let ages = [12.0, 15.0, 17.0, 20.0, 22.0, 25.0, 28.0, 30.0, 35.0, 40.0];
//! let rows = Rows { values: Values::Numbers(&ages), outcomes: &Outcomes::NONE };
//! let options = Options { method: Some(Method::EqualWidth), bins: Some(3), ..Options::default() };
//! let fitted = fit(rows, &Target::NONE, &options, &silent)?;
//! assert_eq!(fitted.binned.bins().cuts(), [21.333, 30.667]);
//! # Ok::<(), dendrobin_binning::Error>(())
//! ```

mod assign;
mod binned;
mod bins;
mod counts;
mod decimal;
mod diagnose;
mod drift;
mod edit;
mod error;
mod fit;
mod groups;
mod key;
mod ladder;
mod locate;
mod lookup;
mod memory;
mod methods;
mod notice;
mod options;
mod plan;
mod rows;
mod statistics;
pub mod steps;
mod survey;
mod table;
mod tally;
mod target;
mod truth;

pub use assign::{Assigner, IndexType, Indexes, IndexesMut, Unplaced};
pub use binned::Binned;
pub use bins::{Bins, MISSING, Rule, Special, UNSEEN};
pub use decimal::Decimal;
pub use drift::{Drift, DriftBin};
pub use error::Error;
pub use fit::{Fit, Fitted};
pub use lookup::{Encoding, Ends, Lookup, PerBin};
pub use memory::{Progress, discretize, fit, recount, silent};
pub use notice::Notice;
pub use options::{
    Closed, Code, Extras, Method, Options, PrebinMethod, Prebins, Trend, ZeroCounts,
};
pub use rows::{ColumnKind, Rows, Values};
pub use steps::Steps;
pub use survey::{Survey, TargetKind};
pub use table::{Bin, BinKind, BinTable, Histogram};
pub use tally::{Request, Tally};
pub use target::{Event, EventReason, Outcome, Outcomes, Target};
pub use truth::truth;
