//! Decides a column's kind and spelling from all of its cells.
//!
//! Numbers have two readings (decimal point or comma), and so have dates (day or month first). Each
//! cell votes for the readings under which it is valid. The evidence of some blocks merges with that of
//! others in any order.

use std::collections::BTreeSet;

use super::number;
use super::plain::shape;
use super::{
    date, duration, is_code, is_missing_text, is_missing_value, without_flag, without_unit,
};
use crate::error::excerpt;
use crate::reader::Storage;
use crate::schema::truth;
use crate::{DateOrder, Decimal, Kind, ReadOptions, Separator};

/// A segment, and a line within it.
pub(crate) type Position = (usize, usize);

/// A cell to show in a message.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Example {
    pub position: Position,
    pub text: String,
}

/// The earliest of some cells.
#[derive(Clone, Debug, Default)]
pub(crate) struct First(pub Option<Box<Example>>);

impl First {
    /// Each thread sees its cells in order, so its first is its earliest.
    fn note(&mut self, position: Position, text: &str) {
        self.0.get_or_insert_with(|| Box::new(Example { position, text: excerpt(text) }));
    }

    fn merge(&mut self, other: First) {
        self.0 = self.0.take().into_iter().chain(other.0).min();
    }
}

#[derive(Clone, Debug, Default)]
struct Votes {
    /// Cells that are valid under both readings.
    both: usize,
    only: [usize; 2],
    /// A cell whose two readings differ.
    ambiguous: First,
    /// A cell that each reading rejects.
    rejected: [First; 2],
    /// A cell that both reject.
    stray: First,
}

impl Votes {
    fn cast<T: PartialEq>(
        &mut self,
        readings: [Option<T>; 2],
        position: Position,
        (text, times): (&str, usize),
    ) {
        match &readings {
            [Some(one), Some(other)] => {
                self.both += times;
                if one != other {
                    self.ambiguous.note(position, text);
                }
            }
            [Some(_), None] => self.only[0] += times,
            [None, Some(_)] => self.only[1] += times,
            [None, None] => self.stray.note(position, text),
        }
        for (rejected, _) in
            self.rejected.iter_mut().zip(readings).filter(|(_, reading)| reading.is_none())
        {
            rejected.note(position, text);
        }
    }

    fn merge(&mut self, other: Votes) {
        self.both += other.both;
        self.ambiguous.merge(other.ambiguous);
        self.stray.merge(other.stray);
        for (reading, rejected) in other.rejected.into_iter().enumerate() {
            self.only[reading] += other.only[reading];
            self.rejected[reading].merge(rejected);
        }
    }

    fn valid(&self) -> usize {
        self.both + self.only[0] + self.only[1]
    }

    /// The reading that more cells insist on.
    fn winner(&self) -> Option<usize> {
        (self.only != [0, 0]).then_some(usize::from(self.only[1] > self.only[0]))
    }

    /// Whether some cells insist on each reading.
    fn is_split(&self) -> bool {
        !self.only.contains(&0)
    }

    /// The cell `stray`, or else a cell with two readings unless the choice between them is
    /// `settled`.
    fn problem(&self, stray: &First, settled: bool) -> Option<Problem> {
        let ambiguous = || self.ambiguous.0.clone().filter(|_| !settled).map(Problem::Ambiguous);
        stray.0.clone().map(Problem::Stray).or_else(ambiguous)
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Evidence {
    /// Cells that are not empty.
    pub written: usize,
    /// Cells that are not missing.
    filled: usize,
    numbers: Votes,
    dates: Votes,
    /// The [`shape`]s that [`Evidence::add`] has seen an example of.
    pub shapes: u8,
    /// Cells that are a word for false or true, and the first of each.
    booleans: usize,
    truths: [First; 2],
    /// Some cell is like `?` or `None`, which is missing among numbers but a category in text.
    has_marks: bool,
    /// The numbers that have a unit of measure, and the units.
    measures: Votes,
    units: BTreeSet<&'static str>,
    /// Some number is no spreadsheet's serial number of a day from 2000 to 2034.
    beyond_serials: bool,
    durations: usize,
    /// Cells that are a bare dash.
    dashes: usize,
    /// Cells that are `:`, and numbers with a flag, as Eurostat writes them.
    colons: usize,
    flagged: usize,
    first_flagged: First,
    fractional: bool,
    code_like: bool,
    inexact: First,
    timed: bool,
    /// Some date would not come back the same from a date or timestamp.
    irregular_dates: bool,
}

impl Evidence {
    /// Counts a cell without padding so many `times`, and gives its value under the mark `guess`, or
    /// NaN. A workbook's own numbers are `native`: they have a point whatever its text has.
    pub(crate) fn add(
        &mut self,
        (cell, times): (&str, usize),
        native: bool,
        guess: Decimal,
        position: Position,
    ) -> f64 {
        self.written += times * usize::from(!cell.is_empty());
        // After the first stray cell, the votes have no more to learn from one.
        if self.numbers.stray.0.is_some() && self.dates.stray.0.is_some() && is_code(cell) {
            self.filled += times;
            return f64::NAN;
        }
        if is_missing_value(cell) {
            self.dashes += times * usize::from(matches!(cell, "-" | "–" | "—"));
            self.colons += times * usize::from(cell.starts_with(':'));
            self.has_marks |= !is_missing_text(cell);
            return f64::NAN;
        }
        self.filled += times;
        if let Some(truth) = truth(cell) {
            self.booleans += times;
            self.truths[usize::from(truth)].note(position, cell);
        }
        let is_word = !cell.chars().any(char::is_numeric)
            && !cell.ends_with(['f', 'F', 'y', 'Y', '∞'])
            && !cell.contains(['-', '–']);
        // Only a date has minuses in these places.
        let is_iso = matches!(cell.as_bytes(), [_, _, _, _, b'-', _, _, b'-', ..]);
        let mut numbers = match (is_word || is_iso, native) {
            (true, _) => [None; 2],
            (false, true) => [number::read(cell, Decimal::Point); 2],
            (false, false) => number::read_both(cell),
        };
        if !is_word && numbers == [None; 2] {
            numbers = without_flag(cell).map_or(numbers, number::read_both);
            if numbers != [None; 2] {
                // A number would lose its flag.
                (self.flagged, self.code_like) = (self.flagged + times, true);
                self.first_flagged.note(position, cell);
            }
            if let Some((value, unit)) = without_unit(cell) {
                let readings = number::read_both(value).map(|number| Some(number?.value));
                self.measures.cast(readings, position, (cell, times));
                self.units.insert(unit);
            }
            self.durations += times * usize::from(duration(cell).is_some());
        }
        self.numbers.cast(
            numbers.map(|number| number.map(|number| number.value)),
            position,
            (cell, times),
        );
        for number in numbers.iter().flatten() {
            self.fractional |= !number.whole;
            self.code_like |= number.code_like;
            if number.inexact {
                self.inexact.note(position, cell);
            }
        }
        let dated = if is_word || numbers != [None; 2] { None } else { date::read(cell) };
        self.dates.cast(dated.map_or([None; 2], |dated| dated.days), position, (cell, times));
        if let Some(dated) = dated {
            self.timed |= dated.timed;
            self.irregular_dates |= dated.month_only || (dated.timed && !is_plain_timestamp(cell));
        }
        number::prefer(numbers, guess).map_or(f64::NAN, |number| number.value)
    }

    /// Counts plain numbers with the mark `guess` that are like some already added: `decimals` of
    /// them have the shape [`shape::DECIMAL`].
    pub(crate) fn add_like(&mut self, cells: usize, decimals: usize, guess: Decimal) {
        debug_assert!(decimals == 0 || self.shapes & shape::DECIMAL != 0);
        self.written += cells;
        self.filled += cells;
        self.numbers.both += cells - decimals;
        self.numbers.only[guess as usize] += decimals;
    }

    /// Notes the values of some cells that have been counted.
    pub(crate) fn add_values(&mut self, numbers: &[f64]) {
        let is_serial = |x: &f64| x.is_nan() || (36_526.0..49_310.0).contains(x);
        self.beyond_serials = self.beyond_serials || !numbers.iter().all(is_serial);
    }

    pub(crate) fn merge(&mut self, other: Evidence) {
        self.written += other.written;
        self.filled += other.filled;
        self.numbers.merge(other.numbers);
        self.dates.merge(other.dates);
        self.booleans += other.booleans;
        self.truths.iter_mut().zip(other.truths).for_each(|(first, other)| first.merge(other));
        self.has_marks |= other.has_marks;
        self.durations += other.durations;
        self.beyond_serials |= other.beyond_serials;
        self.measures.merge(other.measures);
        self.units.extend(other.units);
        self.dashes += other.dashes;
        self.colons += other.colons;
        self.flagged += other.flagged;
        self.first_flagged.merge(other.first_flagged);
        self.fractional |= other.fractional;
        self.code_like |= other.code_like;
        self.inexact.merge(other.inexact);
        self.timed |= other.timed;
        self.irregular_dates |= other.irregular_dates;
    }

    /// Whether most cells so far are not numbers, so that keeping them as numbers is not worth the
    /// room.
    pub(crate) fn is_wordy(&self) -> bool {
        self.numbers.valid() * 2 < self.filled
    }

    /// The type that loses nothing, given whether every cell can be read as the column's kind.
    fn storage(&self, readable: bool) -> Storage {
        match self.kind() {
            _ if !readable
                || self.code_like
                || self.irregular_dates
                || (self.filled == 0 && self.written > 0) =>
            {
                Storage::Text
            }
            Kind::Numbers if self.fractional => Storage::Float,
            Kind::Numbers => Storage::Integer,
            Kind::Dates if self.timed => Storage::Timestamp,
            Kind::Dates => Storage::Date,
            _ => Storage::Text,
        }
    }

    /// For a text column, a remark if half of it is numbers or dates.
    fn mixture(&self, votes: &Votes) -> Option<Remark> {
        let first = votes.stray.0.clone().filter(|_| votes.valid() * 2 >= self.filled)?;
        Some(Remark::Mixed { words: self.filled - votes.valid(), first })
    }

    /// A few words among numbers or dates are strays. More make the column text.
    fn kind(&self) -> Kind {
        let mostly = |valid: usize| self.filled - valid <= (self.filled / 10).max(2).min(valid);
        if mostly(self.numbers.valid()) {
            Kind::Numbers
        } else if mostly(self.dates.valid()) {
            Kind::Dates
        } else if self.booleans == self.filled && !self.has_marks {
            Kind::Booleans
        } else if self.durations == self.filled {
            Kind::Durations
        } else {
            Kind::Text
        }
    }
}

/// Whether a timestamp of microseconds holds this without loss: ISO 8601 with no zone.
fn is_plain_timestamp(cell: &str) -> bool {
    cell.len() <= 26
        && cell
            .get(11..)
            .is_some_and(|time| time.bytes().all(|byte| matches!(byte, b'0'..=b':' | b'.')))
        && cell.parse::<jiff::civil::DateTime>().is_ok()
}

/// Why a column cannot be read as some kind.
#[derive(Clone, Debug)]
pub(crate) enum Problem {
    Stray(Box<Example>),
    Ambiguous(Box<Example>),
}

/// What to tell the user about a column that can be read.
pub(crate) enum Remark {
    Mixed { words: usize, first: Box<Example> },
    Grouped(Box<Example>),
    BothMarks(Box<Example>),
    Inexact(Box<Example>),
    Serials,
}

/// How one column is read.
pub(crate) struct Verdict {
    pub kind: Kind,
    /// How booleans are spelled.
    pub levels: Vec<String>,
    pub storage: Storage,
    pub decimal: Decimal,
    /// Whether any number has a point or a comma.
    pub marked: bool,
    /// Whether `decimal` makes a difference to any value.
    pub mark_matters: bool,
    pub date_order: DateOrder,
    pub as_numbers: Option<Problem>,
    pub as_dates: Option<Problem>,
    pub remarks: Vec<Remark>,
    /// Among numbers, the cells that are a bare dash, and those that are `:` or have a flag.
    pub dashes: usize,
    pub flags: usize,
}

/// Decides what the letters after numbers are. They are a unit if every cell of the column has the
/// same. They are flags in a table that also has `:`, or such a column with bare numbers too.
/// Elsewhere they are words, as in `2 bed`.
pub(crate) fn settle_suffixes(columns: &mut [Evidence]) {
    for column in columns.iter_mut() {
        if column.units.len() == 1 && column.measures.valid() == column.filled {
            (column.numbers, column.code_like) = (std::mem::take(&mut column.measures), true);
        }
    }
    let has_flags = |column: &Evidence| {
        column.kind() == Kind::Numbers
            && (column.colons > 0 || (1..column.numbers.valid()).contains(&column.flagged))
    };
    if !columns.iter().any(has_flags) {
        for column in columns.iter_mut().filter(|column| column.flagged > 0) {
            let mut stray = std::mem::take(&mut column.numbers).stray;
            stray.merge(column.first_flagged.clone());
            column.numbers.stray = stray;
        }
    }
}

/// Decides every column. One whose own cells leave a reading open follows the others, if they
/// agree.
pub(crate) fn decide(
    columns: &[Evidence],
    separator: Option<Separator>,
    options: &ReadOptions,
) -> Vec<Verdict> {
    let consensus = |kind: Kind, votes: fn(&Evidence) -> &Votes| {
        let mut winners = columns
            .iter()
            .filter(|column| column.kind() == kind)
            .filter_map(|column| votes(column).winner());
        winners.next().filter(|&first| winners.all(|other| other == first))
    };
    let (usual_mark, usual_order) =
        (consensus(Kind::Numbers, |c| &c.numbers), consensus(Kind::Dates, |c| &c.dates));
    let verdict = |column: &Evidence| {
        let Evidence { numbers, dates, .. } = column;
        let evident = options.decimal.map(|mark| mark as usize).or(numbers.winner()).or(usual_mark);
        // With nothing else to go by, commas between cells imply points in numbers, and semicolons
        // imply nothing.
        let grouped = numbers.ambiguous.0.clone().filter(|example| example.text.contains(','));
        let implied = separator == Some(Separator::COMMA)
            || (separator != Some(Separator::SEMICOLON) && grouped.is_none());
        let settled =
            options.decimal.is_some() || (!numbers.is_split() && (evident.is_some() || implied));
        let as_numbers = numbers
            .problem(&numbers.stray, settled)
            .filter(|_| !matches!(column.kind(), Kind::Booleans | Kind::Durations));
        let order =
            options.date_order.map(|order| order as usize).or(dates.winner()).or(usual_order);
        let as_dates = dates.problem(&dates.rejected[order.unwrap_or(0)], order.is_some());
        let (kind, mark) = (column.kind(), evident.unwrap_or(0));
        let remarks = match kind {
            Kind::Numbers => vec![
                column.inexact.0.clone().map(Remark::Inexact),
                (column.filled >= 10
                    && !column.beyond_serials
                    && !column.fractional
                    && !column.code_like)
                    .then_some(Remark::Serials),
                grouped.filter(|_| evident.is_none() && implied).map(Remark::Grouped),
                numbers.rejected[mark]
                    .0
                    .clone()
                    .filter(|_| as_numbers.is_none())
                    .map(Remark::BothMarks),
            ],
            Kind::Text => vec![column.mixture(numbers), column.mixture(dates)],
            _ => Vec::new(),
        };
        let truths =
            column.truths.iter().flat_map(|first| &first.0).filter(|_| kind == Kind::Booleans);
        Verdict {
            kind,
            levels: truths.map(|example| example.text.clone()).collect(),
            storage: column.storage(if kind == Kind::Dates {
                as_dates.is_none()
            } else {
                as_numbers.is_none()
            }),
            decimal: [Decimal::Point, Decimal::Comma][mark],
            marked: numbers.only != [0, 0] || numbers.ambiguous.0.is_some(),
            mark_matters: numbers.ambiguous.0.is_some(),
            date_order: [DateOrder::DayFirst, DateOrder::MonthFirst][order.unwrap_or(0)],
            dashes: if kind == Kind::Numbers { column.dashes } else { 0 },
            flags: if kind == Kind::Numbers { column.colons + column.flagged } else { 0 },
            as_numbers,
            as_dates,
            remarks: remarks.into_iter().flatten().collect(),
        }
    };
    columns.iter().map(verdict).collect()
}
