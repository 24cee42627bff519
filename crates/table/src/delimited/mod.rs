//! Delimited text.
//!
//! Opening a file decodes it (`decode`), finds its table and cuts that into blocks (`sniff`, `part`), and takes a census
//! of every cell (`survey`). The numbers parsed on the way are cached, so a file that fits the budget is parsed once.

mod decode;
mod part;
mod records;
mod sniff;
mod survey;

use std::ops::Range;
use std::sync::Mutex;

pub(crate) use decode::Text;
pub(crate) use part::Dialect;
use records::{Records, Row, Span};
pub(crate) use survey::open;
#[cfg(feature = "xlsx")]
pub(crate) use survey::open_text;

use crate::parallel::lock;
use crate::reader::{Form, Original, Reader, Storage, Visit};
use crate::spelling::census::{Position, Problem, Verdict};
use crate::spelling::{self, date, number};
use crate::{Decimal, Error, Kind, MISSING, MISSING_DATE, Place, Result, Values};

pub(crate) struct Delimited {
    pub parts: Vec<Text>,
    pub dialect: Dialect,
    /// The decimal mark of most columns.
    pub decimal: Decimal,
    segments: Vec<Segment>,
    columns: Vec<Described>,
    /// Buffers that no thread is using.
    spare: Mutex<Vec<Records>>,
}

struct Segment {
    part: usize,
    bytes: Range<u64>,
    /// Line ends before it in its file.
    lines: usize,
    rows: usize,
}

struct Described {
    name: String,
    /// Its place in a row. Columns with no header and no content are not counted as fields.
    cell: usize,
    verdict: Verdict,
}

impl Delimited {
    /// Splits a segment into its rows of data, and tells `job` how many rows of bare separators it dropped.
    fn split<T>(
        &self,
        segment: usize,
        job: impl FnOnce(&Records, usize) -> Result<T>,
    ) -> Result<T> {
        let Segment { part, bytes, .. } = &self.segments[segment];
        let mut records = lock(&self.spare).pop().unwrap_or_default();
        self.parts[*part].store.read(bytes.clone(), &mut records.bytes)?;
        records.split(self.dialect.separator, self.dialect.sheet);
        let mut rows = std::mem::take(&mut records.rows);
        let mut bare = 0;
        rows.retain(|&row| {
            // In a single column a blank line is a missing value.
            let blank = self.dialect.width > 1 && records.is_blank(row);
            bare += usize::from(blank && row.cells > 1);
            !blank
        });
        records.rows = rows;
        let result = job(&records, bare);
        lock(&self.spare).push(records);
        result
    }

    /// Like [`Delimited::split`], once the rows have been counted.
    fn reread<T>(&self, segment: usize, job: impl FnOnce(&Records) -> Result<T>) -> Result<T> {
        let Segment { part, rows, .. } = self.segments[segment];
        let changed = || Error::Changed { path: self.parts[part].store.path.clone() };
        self.split(
            segment,
            |records, _| if records.rows.len() == rows { job(records) } else { Err(changed()) },
        )
    }

    /// Gives `job` the rows of a segment as they are in the file, each with the number of cells that it lacks.
    pub(crate) fn raw_rows<T>(
        &self,
        segment: usize,
        job: impl FnOnce(&mut dyn Iterator<Item = (&[u8], usize)>) -> Result<T>,
    ) -> Result<T> {
        let width = self.dialect.width;
        self.reread(segment, |records| {
            job(&mut records.rows.iter().map(|row| {
                // Cells past the last column are empty.
                let end = if row.cells as usize > width {
                    records.span(row, width - 1).end
                } else {
                    row.span.end
                };
                (
                    &records.bytes[row.span.start as usize..end as usize],
                    width.saturating_sub(row.cells as usize),
                )
            }))
        })
    }

    fn locate(&self, (segment, line): Position) -> Place {
        let Segment { part, lines, .. } = self.segments[segment];
        let file = (self.parts.len() > 1).then(|| self.parts[part].store.path.clone());
        Place { file, number: lines + line + 1, is_line: !self.dialect.sheet }
    }

    fn number(&self, records: &Records, span: Span, verdict: &Verdict) -> Option<number::Number> {
        let native = self.dialect.sheet && !records.is_quoted(span);
        number::prefer(
            number::read_both(&records.text(span)),
            if native { Decimal::Point } else { verdict.decimal },
        )
    }

    fn parse(&self, records: &Records, column: usize, form: Form) -> Values<'static> {
        let Described { cell, verdict, .. } = &self.columns[column];
        let spans = records.rows.iter().map(|row| records.span(row, *cell));
        match form {
            Form::As(Kind::Numbers) => {
                let mark = if self.dialect.sheet { b'.' } else { verdict.decimal.byte() };
                let slowly = |span| {
                    self.number(records, span, verdict).map_or(f64::NAN, |number| number.value)
                };
                let value = |span| {
                    records
                        .plain(span, mark, self.dialect.sheet)
                        .map_or_else(|| slowly(span), |(value, _)| value)
                };
                spans.map(value).collect::<Vec<_>>().into()
            }
            Form::Lossless => {
                let sound = verdict.kind == Kind::Numbers
                    && !matches!(verdict.as_numbers, Some(Problem::Ambiguous(_)));
                let value = |span| {
                    let number = self.number(records, span, verdict)?;
                    let lossless = if self.dialect.sheet {
                        !records.is_quoted(span)
                    } else {
                        sound && !number.code_like
                    };
                    lossless.then_some(number.value)
                };
                spans.map(|span| value(span).unwrap_or(f64::NAN)).collect::<Vec<_>>().into()
            }
            Form::As(Kind::Dates) => {
                let day = |span| date::read(&records.text(span))?.days[verdict.date_order as usize];
                Values::Dates(spans.map(|span| day(span).unwrap_or(MISSING_DATE)).collect())
            }
            Form::As(Kind::Text) => {
                let is_missing = if verdict.kind == Kind::Text {
                    spelling::is_missing_text
                } else {
                    spelling::is_missing_value
                };
                Values::text(
                    spans.map(|span| Some(records.text(span)).filter(|cell| !is_missing(cell))),
                )
            }
            Form::Verbatim => {
                let names: Vec<String> =
                    spans.map(|span| records.verbatim(span).into_owned()).collect();
                let codes = names
                    .iter()
                    .zip(0..)
                    .map(|(name, code)| if name.is_empty() { MISSING } else { code })
                    .collect();
                Values::Text { codes, names: names.into() }
            }
        }
    }
}

impl Reader for Delimited {
    fn read(&self, segment: usize, wanted: &[(usize, Form)], visit: Visit) -> Result<()> {
        let rows = self.segments[segment].rows;
        if rows == 0 {
            return Ok(());
        }
        let parse = |records: &Records| {
            Ok(wanted.iter().map(|&(column, form)| self.parse(records, column, form)).collect())
        };
        visit(rows, if wanted.is_empty() { Vec::new() } else { self.reread(segment, parse)? })
    }

    fn storage(&self, column: usize) -> Storage {
        self.columns[column].verdict.storage
    }

    fn check(&self, column: usize, kind: Kind) -> Result<()> {
        let Described { name, verdict, .. } = &self.columns[column];
        let problem = match kind {
            Kind::Numbers => &verdict.as_numbers,
            Kind::Dates => &verdict.as_dates,
            Kind::Text => &None,
        };
        let Some(problem @ (Problem::Stray(example) | Problem::Ambiguous(example))) = problem
        else {
            return Ok(());
        };
        let (column, place, value) =
            (name.clone(), self.locate(example.position), example.text.clone());
        Err(match (problem, kind) {
            (Problem::Stray(_), _) => Error::Stray { column, kind, place, value },
            (_, Kind::Dates) => Error::AmbiguousDate { column, place, value },
            _ => Error::AmbiguousNumber { column, place, value },
        })
    }

    fn place(&self, segment: usize, row: usize) -> Option<Place> {
        let Row { line, .. } = self.reread(segment, |records| Ok(records.rows[row])).ok()?;
        Some(self.locate((segment, line as usize)))
    }

    fn original(&self) -> Original<'_> {
        Original::Delimited(self)
    }
}
