//! The fit of one column, as a machine that asks for passes until it has its bins.

mod ask;
mod diagnose;
pub(crate) mod in_memory;
mod numbers;
mod place;
mod pool;
mod sorted;
mod text;
mod unsorted;

pub use text::alike;

use crate::{
    BinTable, Binned, Bins, Code, ColumnKind, ColumnOptions, Error, Extras, Notice, Progress,
    Request, Rule, Steps, Tally, Target, Unit, ZeroCounts,
    bins::{cuts_in, special_numbers},
    plan::Plan,
    tally::{Answer, Ask, Extent},
    target::counts::{Counts, Scale},
};

/// The result of a fit or a recount.
#[derive(Clone, Debug, PartialEq)]
pub struct Fitted {
    /// The bins and their table.
    pub binned: Binned,
    /// What the user should know.
    pub notices: Vec<Notice>,
    /// The method's working, if [`Extras::steps`] asked for it and there was any.
    pub steps: Option<Steps>,
}

/// The fit of one column. While there is a [`request`](Fit::request), tally every row under it,
/// merge the tallies and [`advance`](Fit::advance); then [`finish`](Fit::finish).
///
/// ```
/// use dendrobin_binning::{ColumnKind, Fit, ColumnOptions, Outcomes, Rows, Target, Values, silent};
///
/// let blocks = [[4.3, 5.6, 4.7, 5.3, 5.0], [5.1, 5.2, 4.9, 5.4, 4.6]];
/// let options = ColumnOptions { bins: Some(3), ..ColumnOptions::default() };
/// let mut fit = Fit::new(ColumnKind::Numbers, &Target::NONE, &options)?;
/// while let Some(request) = fit.request() {
///     let mut tally = request.empty();
///     for block in &blocks {
///         let rows = Rows { values: Values::Numbers(block), outcomes: &Outcomes::NONE };
///         tally.merge(request.tally(rows)?)?;
///     }
///     fit.advance(tally, &silent)?;
/// }
/// assert_eq!(fit.finish()?.binned.bins().cuts(), [4.9, 5.2]);
/// # Ok::<(), dendrobin_binning::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Fit {
    job: Job,
    known: numbers::Known,
    state: State,
}

#[derive(Clone, Debug)]
enum State {
    Asking(Request),
    /// The end of a fit for indexes only.
    Cut(Bins),
    Done(Box<Fitted>),
}

#[derive(Clone, Debug)]
enum Goal {
    Find(ColumnKind, Plan),
    Count(Bins),
}

/// What the caller knows and wants. It changes the passes, but never the bin that a row gets.
#[derive(Clone, Copy, Debug, Default)]
struct Driver {
    /// The number of rows, if it is known beforehand.
    rows: Option<usize>,
    /// Whether only the cuts are wanted, and no table.
    indexes_only: bool,
}

/// All that stays the same from pass to pass.
#[derive(Clone, Debug)]
struct Job {
    goal: Goal,
    driver: Driver,
    scale: Scale,
    special: Vec<Code>,
    labels: Option<Vec<String>>,
    extras: Extras,
    zero_counts: ZeroCounts,
    memory: u64,
}

impl Goal {
    fn of(kind: ColumnKind, target: &Target, options: &ColumnOptions) -> Result<Goal, Error> {
        if let Some(plan) = options.plan(target.outcome())? {
            return Ok(Goal::Find(kind, plan));
        } else if kind == ColumnKind::Text {
            return Err(Error::TextHasNoCuts);
        }
        let cuts = cuts_in(options.cuts.as_deref().unwrap_or_default(), options.unit)?;
        let codes =
            special_numbers(&options.special, options.unit).into_iter().map(Code::Number).collect();
        let bins = Bins::new(Rule::Numbers { cuts, closed: options.closed }, codes);
        Ok(Goal::Count(Bins { labels: options.labels.clone(), unit: options.unit, ..bins }))
    }
}

impl Fit {
    /// Starts a fit. Most take two passes over numbers, and all take one over text.
    pub fn new(kind: ColumnKind, target: &Target, options: &ColumnOptions) -> Result<Fit, Error> {
        Ok(Fit::start(Goal::of(kind, target, options)?, target, options, Driver::default()))
    }

    /// Starts a count of rows under given bins. Of the options it reads only `extras`,
    /// `zero_counts` and `memory`. Without extras it takes one pass.
    pub fn recount(bins: &Bins, target: &Target, options: &ColumnOptions) -> Fit {
        Fit::start(Goal::Count(bins.clone()), target, options, Driver::default())
    }

    fn start(goal: Goal, target: &Target, options: &ColumnOptions, driver: Driver) -> Fit {
        let (kind, special) = match &goal {
            Goal::Find(kind, _) => (*kind, options.special.clone()),
            Goal::Count(bins) => {
                (bins.kind(), bins.specials.iter().map(|special| special.code.clone()).collect())
            }
        };
        let job = Job {
            goal,
            driver,
            scale: target.scale.clone(),
            special,
            labels: options.labels.clone(),
            extras: if driver.indexes_only { Extras::default() } else { options.extras },
            zero_counts: options.zero_counts,
            memory: options.budget(),
        };
        let ask = if kind == ColumnKind::Text {
            Ask::Categories { memory: crate::memory::most_for_categories(job.memory) }
        } else {
            ask::first_ask(&job)
        };
        Fit { state: job.ask(ask), job, known: numbers::Known::default() }
    }

    /// What the next pass must tally, or `None` when the fit is ready to finish.
    pub fn request(&self) -> Option<&Request> {
        if let State::Asking(request) = &self.state { Some(request) } else { None }
    }

    /// Takes the tally of all rows under the current request. After the last pass it runs the
    /// method.
    pub fn advance(&mut self, tally: Tally, progress: Progress<'_>) -> Result<(), Error> {
        let State::Asking(request) = &self.state else {
            return Err(Error::Misuse { fault: "no pass was asked for" });
        };
        if let Goal::Find(_, plan) = &mut self.job.goal {
            plan.settle_bins(|| self.job.scale.rows(tally.regular_weight(self.job.scale.layout)));
        }
        let job = &self.job;
        self.state = match (&request.ask, request.empty().0, tally.0) {
            (_, Answer::Histogram(_), Answer::Histogram(histogram)) => {
                self.known.take_histogram(job, histogram, progress)?
            }
            (Ask::Zones(plan), Answer::Zones(asked), Answer::Zones(zones))
                if zones.is_like(&asked) =>
            {
                self.known.take_zones(job, plan, zones, progress)?
            }
            (_, Answer::Categories(asked), Answer::Categories(categories))
                if categories.missing.len() == asked.missing.len() =>
            {
                State::Done(Box::new(text::finish(job, categories, progress)?))
            }
            _ => return Err(Error::Misuse { fault: "the tally answers another request" }),
        };
        Ok(())
    }

    /// The bins, their table and the notices.
    pub fn finish(self) -> Result<Fitted, Error> {
        if let State::Done(fitted) = self.state {
            Ok(*fitted)
        } else {
            Err(Error::Misuse { fault: "a pass is still needed" })
        }
    }

    fn into_bins(self) -> Result<Bins, Error> {
        if let State::Cut(bins) = self.state { Ok(bins) } else { Ok(self.finish()?.binned.bins) }
    }
}

impl Job {
    fn ask(&self, ask: Ask) -> State {
        State::Asking(Request { layout: self.scale.layout, ask })
    }

    fn special_numbers(&self) -> Vec<f64> {
        special_numbers(&self.special, self.plan().map_or(Unit::Plain, |plan| plan.unit))
    }

    fn plan(&self) -> Option<&Plan> {
        if let Goal::Find(_, plan) = &self.goal { Some(plan) } else { None }
    }

    /// Gives newly found bins the labels asked for, if they fit.
    fn label(&self, mut bins: Bins, notices: &mut Vec<Notice>) -> Bins {
        match &self.labels {
            Some(labels) if labels.len() == bins.regular() => bins.labels = Some(labels.clone()),
            Some(labels) => {
                notices.push(Notice::LabelsUnused { labels: labels.len(), bins: bins.regular() })
            }
            None => {}
        }
        bins
    }

    fn tabulate(&self, bins: Bins, counts: &Counts, extents: &[Option<Extent>]) -> Binned {
        let table = BinTable::new(&bins, counts, extents, &self.scale, self.zero_counts);
        Binned { bins, table: BinTable { method: self.plan().map(|plan| plan.method), ..table } }
    }
}
