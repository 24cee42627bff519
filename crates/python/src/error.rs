//! The engine's errors as Python's, and its messages with Python's names for the options.

use std::io;

use dendrobin::{Error, Noted, binning, clusters, hierarchy, table};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

pyo3::import_exception!(dendrobin._errors, TooLargeError);

pub(crate) type Result<T> = std::result::Result<T, Failure>;

/// Lets `?` take both Python's errors and the engine's.
pub(crate) struct Failure(PyErr);

impl From<Failure> for PyErr {
    fn from(failure: Failure) -> Self {
        failure.0
    }
}

impl From<PyErr> for Failure {
    fn from(error: PyErr) -> Self {
        Failure(error)
    }
}

impl From<hierarchy::Error> for Failure {
    fn from(error: hierarchy::Error) -> Self {
        Error::from(error).into()
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let mut message = respell(&error.to_string());
        if let Some(row) = row_from_one(&error) {
            message = message.replacen(&format!("row {row}"), &format!("row {}", row - 1), 1);
        }
        Failure(match &error {
            Error::Table(table::Error::Read { cause, .. } | table::Error::Write { cause, .. }) => {
                io::Error::new(cause.kind(), error.to_string()).into()
            }
            _ if is_too_large(&error) => TooLargeError::new_err(message),
            _ => PyValueError::new_err(message),
        })
    }
}

pub(crate) fn refuse<T>(message: impl Into<String>) -> Result<T> {
    Err(PyValueError::new_err(message.into()).into())
}

/// The row that a message counts from 1, as in a file. Python counts from 0.
fn row_from_one(error: &Error) -> Option<u64> {
    use binning::Error::{InfiniteTarget, Weight};
    match error {
        Error::Binning(Weight { row, .. } | InfiniteTarget { row }) => Some(row + 1),
        Error::Table(table::Error::Stray { place, .. }) => Some(place.number as u64),
        _ => None,
    }
}

fn is_too_large(error: &Error) -> bool {
    use binning::Error::{TooManyCategories, TooManyValues};
    use hierarchy::Error::{Allocation, Memory};
    match error {
        Error::Binning(cause) | Error::Column { cause, .. } => {
            matches!(cause, TooManyValues { .. } | TooManyCategories { .. })
        }
        Error::Hierarchy(cause) | Error::Clusters(clusters::Error::Tree(cause)) => {
            matches!(cause, Memory { .. } | Allocation { .. })
        }
        Error::Clusters(cause) => matches!(cause, clusters::Error::OrderMemory { .. }),
        other => matches!(other, Error::Memory(_)),
    }
}

/// "Bins" and "clusters" are also plain words, so they are matched with their neighbours.
const SPELLINGS: [(&str, &str); 6] = [
    ("min-share", "min_share"),
    ("min-size", "min_size"),
    ("target-kind", "target_kind"),
    ("max-correlation", "max_correlation"),
    ("conflicts with bins", "conflicts with n_bins"),
    ("lower clusters", "lower n_clusters"),
];

/// Text in double quotes is the user's own, and stays as it is.
fn respell(message: &str) -> String {
    let parts = message.split('"').enumerate();
    let parts =
        parts.map(|(place, part)| if place % 2 == 0 { own_words(part) } else { part.into() });
    parts.collect::<Vec<_>>().join("\"")
}

fn own_words(part: &str) -> String {
    let respelled = |part: String, (command, python): &(&str, &str)| part.replace(command, python);
    let mut part = SPELLINGS.iter().fold(part.to_owned(), respelled);
    // A refusal opens with its option, after the name of the column if there is one.
    let start = if part.starts_with(": ") { 2 } else { 0 };
    if let Some(("bins" | "clusters", rest)) = part[start..].split_once(' ')
        && (rest.starts_with("cannot be") || rest.contains(" conflicts with "))
    {
        part.insert_str(start, "n_");
    }
    part
}

pub(crate) fn respell_all(notices: &[String]) -> Vec<String> {
    notices.iter().map(|notice| respell(notice)).collect()
}

/// A value with the notices that Python will warn of.
pub(crate) fn noted<T, U>(noted: Noted<T>, convert: impl FnOnce(T) -> U) -> (U, Vec<String>) {
    (convert(noted.value), respell_all(&noted.notices))
}
