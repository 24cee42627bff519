//! Columns in memory.

use std::borrow::Cow;
use std::hash::{BuildHasher, Hash};
use std::ops::Range;

use foldhash::{HashMap, fast::RandomState};
use hashbrown::HashTable;

use crate::spelling::date;
use crate::{Error, Kind, Result};

/// The code of a missing text value, and of an empty cell in a new column.
pub const MISSING: u32 = u32::MAX;

/// The day number of a missing date.
pub const MISSING_DATE: i32 = i32::MIN;

/// The values of a column, or of a block of its rows. They may be borrowed.
#[derive(Clone, Debug, PartialEq)]
pub enum Values<'a> {
    /// NaN is missing.
    Numbers(Cow<'a, [f64]>),
    /// Each block of a file has a dictionary of its own, so compare names across blocks, not codes.
    Text {
        /// Each row's index into `names`, or [`MISSING`].
        codes: Cow<'a, [u32]>,
        /// The distinct values. A block need not use them all.
        names: Cow<'a, [String]>,
    },
    /// Days since 1970-01-01, or [`MISSING_DATE`].
    Dates(Cow<'a, [i32]>),
}

impl Values<'static> {
    /// A text column whose names are in order of first appearance.
    pub fn text<S: AsRef<str>>(cells: impl IntoIterator<Item = Option<S>>) -> Self {
        let mut dictionary = Interner::default();
        let codes = cells
            .into_iter()
            .map(|cell| cell.map_or(MISSING, |s| dictionary.code(s.as_ref())))
            .collect();
        dictionary.finish(codes)
    }

    /// `rows` missing values.
    pub(crate) fn missing(kind: Kind, rows: usize) -> Self {
        match kind.held_as() {
            Kind::Numbers => vec![f64::NAN; rows].into(),
            Kind::Dates => Values::Dates(vec![MISSING_DATE; rows].into()),
            _ => Interner::default().finish(vec![MISSING; rows]),
        }
    }

    /// Joins blocks of one kind, end to end.
    pub(crate) fn concat<'b>(
        kind: Kind,
        rows: usize,
        blocks: impl Iterator<Item = Values<'b>>,
    ) -> Self {
        let (mut all, mut dictionary) = (Values::with_capacity(kind, rows), Interner::default());
        blocks.for_each(|block| all.append(&block, &mut dictionary));
        all.named(dictionary)
    }

    pub(crate) fn with_capacity(kind: Kind, rows: usize) -> Self {
        match kind {
            Kind::Numbers => Vec::with_capacity(rows).into(),
            _ => Values::missing(kind, 0),
        }
    }

    /// Adds rows of the same kind. Text gets its codes from `dictionary`, and its names from
    /// [`Values::named`].
    pub(crate) fn append(&mut self, block: &Values, dictionary: &mut Interner) {
        match (self, block) {
            (Values::Numbers(all), Values::Numbers(more)) => all.to_mut().extend_from_slice(more),
            (Values::Dates(all), Values::Dates(more)) => all.to_mut().extend_from_slice(more),
            (Values::Text { codes: all, .. }, Values::Text { codes, names }) => {
                let renumbered: Vec<u32> = names.iter().map(|name| dictionary.code(name)).collect();
                all.to_mut().extend(
                    codes.iter().map(|&c| renumbered.get(c as usize).map_or(MISSING, |&c| c)),
                );
            }
            _ => unreachable!("every block is read as the kind that was asked for"),
        }
    }

    pub(crate) fn named(self, dictionary: Interner) -> Self {
        match self {
            Values::Text { codes, .. } => dictionary.finish(codes.into_owned()),
            other => other,
        }
    }
}

impl Values<'_> {
    /// What the values are.
    pub fn kind(&self) -> Kind {
        match self {
            Values::Numbers(_) => Kind::Numbers,
            Values::Text { .. } => Kind::Text,
            Values::Dates(_) => Kind::Dates,
        }
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        match self {
            Values::Numbers(numbers) => numbers.len(),
            Values::Text { codes, .. } => codes.len(),
            Values::Dates(days) => days.len(),
        }
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The numbers, if the values are numbers.
    pub fn as_numbers(&self) -> Option<&[f64]> {
        if let Values::Numbers(numbers) = self { Some(numbers) } else { None }
    }

    /// The codes and their names, if the values are text.
    pub fn as_text(&self) -> Option<(&[u32], &[String])> {
        if let Values::Text { codes, names } = self { Some((codes, names)) } else { None }
    }

    /// Each name of text that some row has, and the number of such rows.
    pub fn used_names(&self) -> Vec<(&String, usize)> {
        let (codes, names) = self.as_text().unwrap_or_default();
        let mut uses = vec![0; names.len() + 1];
        codes.iter().for_each(|&code| uses[names.len().min(code as usize)] += 1);
        names.iter().zip(uses).filter(|&(_, uses)| uses > 0).collect()
    }

    pub(crate) fn is_missing(&self, row: usize) -> bool {
        match self {
            Values::Numbers(numbers) => numbers[row].is_nan(),
            Values::Text { codes, .. } => codes[row] == MISSING,
            Values::Dates(days) => days[row] == MISSING_DATE,
        }
    }

    /// One row's value as text, or `None` if it is missing. Dates are spelled `2024-03-31`.
    pub fn label(&self, row: usize) -> Option<Cow<'_, str>> {
        match self {
            Values::Numbers(numbers) => {
                (!numbers[row].is_nan()).then(|| spell(numbers[row]).into())
            }
            Values::Text { codes, names } => {
                names.get(codes[row] as usize).map(|name| name.as_str().into())
            }
            Values::Dates(days) => date::from_days(days[row]).map(|date| date.to_string().into()),
        }
    }

    /// Dates as the text of their months, such as `2024-03`. Other values come back as they are.
    pub fn by_month(&self) -> Values<'_> {
        let Values::Dates(days) = self else { return self.slice(0..self.len()) };
        let mut dictionary = Interner::default();
        let code = |day| match date::from_days(day) {
            Some(date) => dictionary.code(&format!("{:04}-{:02}", date.year(), date.month())),
            None => MISSING,
        };
        let codes = map_once(days.iter().copied(), |&day| day, code);
        dictionary.finish(codes)
    }

    /// Some of the rows, without a copy.
    pub fn slice(&self, rows: Range<usize>) -> Values<'_> {
        match self {
            Values::Numbers(numbers) => Values::Numbers(numbers[rows].into()),
            Values::Text { codes, names } => {
                Values::Text { codes: codes[rows].into(), names: names[..].into() }
            }
            Values::Dates(days) => Values::Dates(days[rows].into()),
        }
    }

    /// Values that borrow nothing.
    pub fn into_owned(self) -> Values<'static> {
        match self {
            Values::Numbers(numbers) => numbers.into_owned().into(),
            Values::Text { codes, names } => {
                Values::Text { codes: codes.into_owned().into(), names: names.into_owned().into() }
            }
            Values::Dates(days) => Values::Dates(days.into_owned().into()),
        }
    }

    /// The memory that the values take.
    pub(crate) fn bytes(&self) -> usize {
        /// A `String` and the allocator's smallest piece.
        const PER_NAME: usize = 56;
        size_of::<Self>()
            + match self {
                Values::Numbers(numbers) => 8 * numbers.len(),
                Values::Text { codes, names } => {
                    4 * codes.len() + names.iter().map(|n| n.len() + PER_NAME).sum::<usize>()
                }
                Values::Dates(days) => 4 * days.len(),
            }
    }
}

impl From<Vec<f64>> for Values<'_> {
    fn from(numbers: Vec<f64>) -> Self {
        Values::Numbers(numbers.into())
    }
}

impl<'a> From<&'a [f64]> for Values<'a> {
    fn from(numbers: &'a [f64]) -> Self {
        Values::Numbers(numbers.into())
    }
}

/// The shortest spelling that reads back as the same number.
pub(crate) fn spell(number: f64) -> String {
    vocab::with_cell_text(number, str::to_owned)
}

/// Maps items, of which those with equal keys give equal results. Only the first with each key is
/// mapped, unless nearly all prove to be different.
pub(crate) fn map_once<I, K: Hash + Eq, T: Copy>(
    items: impl Iterator<Item = I>,
    key: impl Fn(&I) -> K,
    mut map: impl FnMut(I) -> T,
) -> Vec<T> {
    const TRIAL: usize = 2048;
    let (mut seen, mut repeats) = (HashMap::default(), true);
    let each = |(at, item): (usize, I)| {
        repeats &= at != TRIAL || 16 * seen.len() < 15 * TRIAL;
        if repeats { *seen.entry(key(&item)).or_insert_with(|| map(item)) } else { map(item) }
    };
    items.enumerate().map(each).collect()
}

/// Numbers distinct strings in order of first appearance.
#[derive(Default)]
pub(crate) struct Interner {
    /// Each name's code, beside half of its hash so that growing need not read the names.
    codes: HashTable<(u32, u32)>,
    hasher: RandomState,
    names: Vec<String>,
}

impl Interner {
    pub(crate) fn code(&mut self, name: &str) -> u32 {
        let (names, half) = (&mut self.names, self.hasher.hash_one(name) as u32);
        let whole = |half: u32| u64::from(half) << 32 | u64::from(half);
        let is_same = |&(code, other): &(u32, u32)| other == half && names[code as usize] == name;
        let entry = self.codes.entry(whole(half), is_same, |&(_, half)| whole(half));
        let new = || {
            names.push(name.to_owned());
            (names.len() as u32 - 1, half)
        };
        entry.or_insert_with(new).get().0
    }

    pub(crate) fn finish(self, codes: Vec<u32>) -> Values<'static> {
        Values::Text { codes: codes.into(), names: self.names.into() }
    }

    pub(crate) fn into_names(self) -> Vec<String> {
        self.names
    }
}

/// Values under a name.
#[derive(Clone, Debug, PartialEq)]
pub struct Column<'a> {
    /// The name.
    pub name: String,
    /// One value for each row.
    pub values: Values<'a>,
}

impl<'a> Column<'a> {
    /// A column of anything that makes [`Values`]: a `Vec<f64>`, a `&[f64]` or [`Values::text`].
    pub fn new(name: impl Into<String>, values: impl Into<Values<'a>>) -> Self {
        Column { name: name.into(), values: values.into() }
    }
}

/// Columns of equal length.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Table<'a> {
    columns: Vec<Column<'a>>,
}

impl<'a> Table<'a> {
    /// Checks that the columns are equally long and that each text code has a name.
    pub fn new(columns: Vec<Column<'a>>) -> Result<Self> {
        let expected = columns.first().map_or(0, |column| column.values.len());
        for Column { name, values } in &columns {
            if values.len() != expected {
                return Err(Error::UnequalColumns {
                    column: name.clone(),
                    rows: values.len(),
                    expected,
                });
            }
            if let Some((codes, names)) = values.as_text()
                && let Some(&code) =
                    codes.iter().find(|&&code| code != MISSING && code as usize >= names.len())
            {
                return Err(Error::UnknownCode { column: name.clone(), code });
            }
        }
        Ok(Table { columns })
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.columns.first().map_or(0, |column| column.values.len())
    }

    /// The columns, in order.
    pub fn columns(&self) -> &[Column<'a>] {
        &self.columns
    }

    /// Takes the columns out.
    pub fn into_columns(self) -> Vec<Column<'a>> {
        self.columns
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng, rngs::StdRng};

    use super::{map_once, spell};

    #[test]
    fn a_number_is_spelled_without_an_exponent_and_reads_back() {
        let mut rng = StdRng::seed_from_u64(1);
        for _ in 0..20_000 {
            let digits = rng.random_range(1..100_000_i64) * if rng.random() { 1 } else { -1 };
            let short: f64 = format!("{digits}e{}", rng.random_range(-7..16)).parse().unwrap();
            assert_eq!(spell(short), short.to_string());
            assert_eq!(spell(short * 1.1).parse(), Ok(short * 1.1));
        }
    }

    #[test]
    fn repeats_are_mapped_once_and_others_each_time() {
        for (distinct, expected_calls) in [(7, 7), (3000, 9000)] {
            let (items, mut calls) = ((0..9000).map(|item| item % distinct), 0);
            let doubled = map_once(
                items.clone(),
                |&item| item,
                |item| {
                    calls += 1;
                    2 * item
                },
            );
            assert_eq!((doubled, calls), (items.map(|item| 2 * item).collect(), expected_calls));
        }
    }
}
