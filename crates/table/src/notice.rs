//! What a user should know about how a file was read or written.

use std::fmt;

use crate::Place;
use crate::error::list;

/// Something that was decided for the user, and does not stop the job.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say what each variant and field is")]
pub enum Notice {
    TitleRows { rows: usize, first: String },
    Notes { rows: usize, place: Place, first: String },
    UnitsRow { place: Place },
    BlankRows { rows: usize },
    ShortRows { rows: usize, first: Place },
    NoHeader,
    TotalRow { place: Place, label: String },
    GuessedEncoding { encoding: &'static str },
    OtherSheets { read: String, others: Vec<String> },
    Renamed { header: String, name: String },
    MixedColumn { column: String, words: usize, place: Place, value: String },
    GroupedDigits { column: String, value: String },
    BothMarks { column: String, place: Place, value: String },
    LostPrecision { column: String, value: String },
    NameTaken { wanted: String, name: String },
}

impl Notice {
    /// The column that it is about, if any, so that a job can keep quiet about columns that it does
    /// not use.
    pub fn column(&self) -> Option<&str> {
        match self {
            Notice::Renamed { name: column, .. }
            | Notice::MixedColumn { column, .. }
            | Notice::GroupedDigits { column, .. }
            | Notice::BothMarks { column, .. }
            | Notice::LostPrecision { column, .. } => Some(column),
            _ => None,
        }
    }
}

impl fmt::Display for Notice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let count = |n: &usize, noun: &str| format!("{n} {noun}{}", if *n == 1 { "" } else { "s" });
        match self {
            Notice::TitleRows { rows, first } => {
                write!(
                    f,
                    "skipped {} above the table, from {first:?}; `header-row` overrides this",
                    count(rows, "row")
                )
            }
            Notice::Notes { rows, place, first } => {
                write!(
                    f,
                    "skipped {} under the table, from {first:?} on {place}",
                    count(rows, "row")
                )
            }
            Notice::UnitsRow { place } => {
                write!(f, "skipped {place}, which gives the units of the columns")
            }
            Notice::BlankRows { rows } => write!(f, "skipped {}", count(rows, "blank row")),
            Notice::ShortRows { rows, first } => {
                write!(
                    f,
                    "cells that are absent from the end of {} count as missing; see {first}",
                    count(rows, "row")
                )
            }
            Notice::NoHeader => f.write_str(
                "the first row looks like data, so the columns are named x0, x1, ...; `header-row` \
                 overrides this",
            ),
            Notice::TotalRow { place, label } => {
                write!(
                    f,
                    "the last row ({label:?}, {place}) is read as data; remove it if it sums \
                     the others"
                )
            }
            Notice::GuessedEncoding { encoding } => {
                write!(
                    f,
                    "the file is not UTF-8 and was read as {encoding}; `encoding` overrides \
                     this"
                )
            }
            Notice::OtherSheets { read, others } => {
                write!(f, "read the sheet {read:?}; `sheet` chooses another: {}", list(others))
            }
            Notice::Renamed { header, name } => {
                write!(f, "the header {header:?} is repeated; one is now {name:?}")
            }
            Notice::MixedColumn { column, words, place, value } => write!(
                f,
                "column {column:?} is read as text, because {words} of its cells are words, such \
                 as {value:?} on {place}"
            ),
            Notice::GroupedDigits { column, value } => write!(
                f,
                "in column {column:?} the comma of {value:?} is taken to group thousands; \
                 `decimal` overrides this"
            ),
            Notice::BothMarks { column, place, value } => write!(
                f,
                "column {column:?} has numbers with the other decimal mark, such as {value:?} \
                 on {place}; they are read as written"
            ),
            Notice::LostPrecision { column, value } => write!(
                f,
                "column {column:?} has whole numbers above 2^53, such as {value}, that lose \
                 precision as numbers"
            ),
            Notice::NameTaken { wanted, name } => {
                write!(f, "there already is a column {wanted:?}, so the new one is named {name:?}")
            }
        }
    }
}
