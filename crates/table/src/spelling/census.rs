//! Decides a column's kind and spelling from all of its cells.
//!
//! Numbers have two readings (decimal point or comma), and so have dates (day or month first). Each cell votes for the
//! readings under which it is valid. A census of some blocks merges with one of others in any order.

use super::number::{self, shape};
use super::{date, is_missing_value};
use crate::error::excerpt;
use crate::reader::Storage;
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
}

impl Votes {
    fn cast<T: PartialEq>(&mut self, readings: [Option<T>; 2], position: Position, text: &str) {
        match &readings {
            [Some(one), Some(other)] => {
                self.both += 1;
                if one != other {
                    self.ambiguous.note(position, text);
                }
            }
            [Some(_), None] => self.only[0] += 1,
            [None, Some(_)] => self.only[1] += 1,
            [None, None] => {}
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

    /// Under `reading`, or under the first if there is none to be had.
    fn problem(&self, reading: Option<usize>) -> Option<Problem> {
        let stray = self.rejected[reading.unwrap_or(0)].0.clone().map(Problem::Stray);
        stray.or_else(|| {
            self.ambiguous.0.clone().filter(|_| reading.is_none()).map(Problem::Ambiguous)
        })
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Census {
    /// Cells that are not empty.
    pub written: usize,
    /// Cells that are not missing.
    filled: usize,
    numbers: Votes,
    dates: Votes,
    /// The [`shape`]s that [`Census::add`] has seen an example of.
    pub shapes: u8,
    fractional: bool,
    code_like: bool,
    inexact: First,
    timed: bool,
    /// Some date would not come back the same from a date or timestamp.
    irregular_dates: bool,
}

impl Census {
    /// Counts a cell without padding, and gives its value under the mark `guess`, or NaN. A workbook's own numbers
    /// are `native`: they have a point whatever its text has.
    pub(crate) fn add(
        &mut self,
        cell: &str,
        native: bool,
        guess: Decimal,
        position: Position,
    ) -> f64 {
        self.written += usize::from(!cell.is_empty());
        if is_missing_value(cell) {
            return f64::NAN;
        }
        self.filled += 1;
        let is_word = !cell.bytes().any(|byte| byte.is_ascii_digit())
            && !cell.ends_with(['f', 'F', 'y', 'Y', '∞']);
        let numbers = match (is_word, native) {
            (true, _) => [None; 2],
            (false, true) => [number::read(cell, Decimal::Point); 2],
            (false, false) => number::read_both(cell),
        };
        self.numbers.cast(numbers.map(|number| number.map(|number| number.value)), position, cell);
        for number in numbers.iter().flatten() {
            self.fractional |= !number.whole;
            self.code_like |= number.code_like;
            if number.inexact {
                self.inexact.note(position, cell);
            }
        }
        let dated = if is_word || numbers != [None; 2] { None } else { date::read(cell) };
        self.dates.cast(dated.map_or([None; 2], |dated| dated.days), position, cell);
        if let Some(dated) = dated {
            self.timed |= dated.timed;
            self.irregular_dates |= dated.month_only || (dated.timed && !is_plain_timestamp(cell));
        }
        numbers[guess as usize].map_or(f64::NAN, |number| number.value)
    }

    /// Counts plain numbers with the mark `guess` that are like some already added: `decimals` of them have the
    /// shape [`shape::DECIMAL`].
    pub(crate) fn add_like(&mut self, cells: usize, decimals: usize, guess: Decimal) {
        debug_assert!(decimals == 0 || self.shapes & shape::DECIMAL != 0);
        self.written += cells;
        self.filled += cells;
        self.numbers.both += cells - decimals;
        self.numbers.only[guess as usize] += decimals;
    }

    pub(crate) fn merge(&mut self, other: Census) {
        self.written += other.written;
        self.filled += other.filled;
        self.numbers.merge(other.numbers);
        self.dates.merge(other.dates);
        self.fractional |= other.fractional;
        self.code_like |= other.code_like;
        self.inexact.merge(other.inexact);
        self.timed |= other.timed;
        self.irregular_dates |= other.irregular_dates;
    }

    /// Whether most cells so far are not numbers, so that keeping them as numbers is not worth the room.
    pub(crate) fn is_wordy(&self) -> bool {
        self.numbers.valid() * 2 < self.filled
    }

    /// A few words among numbers or dates are strays. More make the column text.
    fn kind(&self) -> Kind {
        let mostly = |valid: usize| self.filled - valid <= (self.filled / 10).max(2).min(valid);
        if mostly(self.numbers.valid()) {
            Kind::Numbers
        } else if mostly(self.dates.valid()) {
            Kind::Dates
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
    Inexact(Box<Example>),
}

/// How one column is read.
pub(crate) struct Verdict {
    pub kind: Kind,
    pub storage: Storage,
    pub decimal: Decimal,
    /// Whether the decimal mark makes a difference to any cell.
    pub marked: bool,
    pub date_order: DateOrder,
    pub as_numbers: Option<Problem>,
    pub as_dates: Option<Problem>,
    pub remark: Option<Remark>,
}

/// Decides every column. One whose own cells leave a reading open follows the others, if they agree.
pub(crate) fn decide(
    columns: &[Census],
    separator: Option<Separator>,
    options: &ReadOptions,
) -> Vec<Verdict> {
    let consensus = |kind: Kind, votes: fn(&Census) -> &Votes| {
        let mut winners = columns
            .iter()
            .filter(|column| column.kind() == kind)
            .filter_map(|column| votes(column).winner());
        winners.next().filter(|&first| winners.all(|other| other == first))
    };
    let (usual_mark, usual_order) =
        (consensus(Kind::Numbers, |c| &c.numbers), consensus(Kind::Dates, |c| &c.dates));
    let verdict = |column: &Census| {
        let Census { numbers, dates, .. } = column;
        let evident = options.decimal.map(|mark| mark as usize).or(numbers.winner()).or(usual_mark);
        // With nothing else to go by, commas between cells imply points in numbers, and semicolons imply nothing.
        let grouped = numbers.ambiguous.0.clone().filter(|example| example.text.contains(','));
        let implied = separator == Some(Separator::COMMA)
            || (separator != Some(Separator::SEMICOLON) && grouped.is_none());
        let mark = evident.or(implied.then_some(0));
        let order =
            options.date_order.map(|order| order as usize).or(dates.winner()).or(usual_order);
        let (kind, as_numbers, as_dates) =
            (column.kind(), numbers.problem(mark), dates.problem(order));
        let storage = match kind {
            Kind::Numbers if as_numbers.is_some() || column.code_like => Storage::Mixed,
            Kind::Numbers if column.filled == 0 && column.written > 0 => Storage::Text,
            Kind::Numbers if column.fractional => Storage::Float,
            Kind::Numbers => Storage::Integer,
            Kind::Dates if as_dates.is_none() && !column.irregular_dates && !column.timed => {
                Storage::Date
            }
            Kind::Dates if as_dates.is_none() && !column.irregular_dates => Storage::Timestamp,
            Kind::Dates | Kind::Text => Storage::Text,
        };
        let mixed = |votes: &Votes, problem: &Option<Problem>| match problem {
            Some(Problem::Stray(first)) if votes.valid() * 2 >= column.filled => {
                Some(Remark::Mixed { words: column.filled - votes.valid(), first: first.clone() })
            }
            _ => None,
        };
        let remark = match kind {
            Kind::Numbers => (column.inexact.0.clone().map(Remark::Inexact))
                .or_else(|| grouped.filter(|_| evident.is_none() && implied).map(Remark::Grouped)),
            Kind::Text => mixed(numbers, &as_numbers).or_else(|| mixed(dates, &as_dates)),
            Kind::Dates => None,
        };
        Verdict {
            kind,
            storage,
            decimal: if mark == Some(1) { Decimal::Comma } else { Decimal::Point },
            marked: numbers.only != [0, 0] || numbers.ambiguous.0.is_some(),
            date_order: if order == Some(1) { DateOrder::MonthFirst } else { DateOrder::DayFirst },
            as_numbers,
            as_dates,
            remark,
        }
    };
    columns.iter().map(verdict).collect()
}
