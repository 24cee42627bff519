//! A [`Table`] as a source, and changes of kind for values that are already typed.

use std::borrow::Cow;

use crate::cache::Cache;
use crate::error::excerpt;
use crate::reader::{Form, Opened, Reader, Storage, Visit};
use crate::spelling::{self, date, number};
use crate::values::{Interner, map_once};
use crate::{
    Decimal, Error, Field, Kind, Layout, MISSING, MISSING_DATE, Place, Result, Table, Values,
};

pub(crate) struct Memory<'a> {
    table: Table<'a>,
    block_rows: usize,
}

impl<'a> Memory<'a> {
    pub(crate) fn open(table: Table<'a>) -> Opened<'a> {
        let block_rows = ((1 << 20) / table.columns().len().max(1)).clamp(1 << 13, 1 << 16);
        let segments = (0..table.rows())
            .step_by(block_rows)
            .map(|start| block_rows.min(table.rows() - start))
            .collect();
        let fields = (table.columns().iter())
            .map(|column| Field {
                name: column.name.clone(),
                header: Some(column.name.clone()),
                kind: column.values.kind(),
            })
            .collect();
        let reader = Box::new(Memory { table, block_rows });
        Opened {
            reader,
            cache: Cache::none(),
            segments,
            fields,
            layout: Layout::default(),
            notices: Vec::new(),
        }
    }
}

impl Reader for Memory<'_> {
    fn read(&self, segment: usize, wanted: &[(usize, Form)], visit: Visit) -> Result<()> {
        let start = segment * self.block_rows;
        let rows = start..self.table.rows().min(start + self.block_rows);
        let columns = wanted.iter().map(|&(column, form)| {
            let column = &self.table.columns()[column];
            convert(column.values.slice(rows.clone()), form, &column.name, &|row| {
                Place::row(start + row)
            })
        });
        visit(rows.len(), columns.collect::<Result<_>>()?)
    }

    fn storage(&self, column: usize) -> Storage {
        match self.table.columns()[column].values.kind() {
            Kind::Numbers => Storage::Float,
            Kind::Text => Storage::Text,
            Kind::Dates => Storage::Date,
        }
    }

    fn lend(&self, column: usize) -> Option<Values<'_>> {
        Some(self.table.columns()[column].values.slice(0..self.table.rows()))
    }
}

/// Typed values in another form. Text becomes numbers if it has decimal points, and dates if they
/// are unambiguous.
pub(crate) fn convert<'v>(
    values: Values<'v>,
    form: Form,
    column: &str,
    place: &dyn Fn(usize) -> Place,
) -> Result<Values<'v>> {
    let kind = match form {
        Form::As(kind) => kind,
        Form::Verbatim => Kind::Text,
        Form::Lossless if values.kind() == Kind::Numbers => Kind::Numbers,
        Form::Lossless => return Ok(Values::missing(Kind::Numbers, values.len())),
    };
    if values.kind() == kind {
        return Ok(values);
    }
    let stray = |row: usize| {
        let value = excerpt(&values.label(row).unwrap_or_default());
        Error::Stray { column: column.to_owned(), kind, place: place(row), value }
    };
    match (&values, kind) {
        (Values::Numbers(numbers), Kind::Text) => {
            Ok(as_text(&values, |row| numbers[row].to_bits()))
        }
        (Values::Dates(days), Kind::Text) => Ok(as_text(&values, |row| days[row] as u64)),
        (Values::Text { .. }, Kind::Numbers) => {
            let read = |text: &str| number::read(text, Decimal::Point).map(|number| number.value);
            parse_all(&values, f64::NAN, read).map(Values::Numbers).map_err(stray)
        }
        (Values::Text { .. }, Kind::Dates) => {
            let read = |text: &str| match date::read(text)?.days {
                [Some(one), Some(other)] if one != other => None,
                [one, other] => one.or(other),
            };
            parse_all(&values, MISSING_DATE, read).map(Values::Dates).map_err(stray)
        }
        _ => match (0..values.len()).find(|&row| values.label(row).is_some()) {
            Some(row) => Err(stray(row)),
            None => Ok(Values::missing(kind, values.len())),
        },
    }
}

/// Spells each distinct value once. Rows with equal `key`s have equal values.
fn as_text(values: &Values, key: impl Fn(usize) -> u64) -> Values<'static> {
    let mut dictionary = Interner::default();
    let code = |row| values.label(row).map_or(MISSING, |label| dictionary.code(&label));
    let codes = map_once(0..values.len(), |&row| key(row), code);
    dictionary.finish(codes)
}

/// The error is the first row that does not parse.
fn parse_all<T: Copy>(
    values: &Values,
    missing: T,
    read: impl Fn(&str) -> Option<T>,
) -> Result<Cow<'static, [T]>, usize> {
    let parse = |row| match values.label(row) {
        Some(text) if !spelling::is_missing_value(text.trim()) => read(text.trim()).ok_or(row),
        _ => Ok(missing),
    };
    (0..values.len()).map(parse).collect()
}
