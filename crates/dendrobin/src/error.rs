//! Why a job failed.

use std::path::PathBuf;

/// The result of any job.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a job failed. Each message names the cause, the place and the remedy.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A table could not be read or written.
    #[error(transparent)]
    Table(#[from] table::Error),
    /// The options, target or weights of a binning job are at fault.
    #[error(transparent)]
    Binning(#[from] binning::Error),
    /// One column could not be binned.
    #[error("column {name:?}: {cause}")]
    Column {
        /// The column.
        name: String,
        /// What went wrong in it.
        cause: binning::Error,
    },
    /// A table could not be clustered, or new rows assigned.
    #[error(transparent)]
    Clusters(#[from] clusters::Error),
    /// A tree could not be built or read.
    #[error(transparent)]
    Hierarchy(#[from] hierarchy::Error),
    /// The options do not suit each other or the model.
    #[error("{0}")]
    Usage(String),
    /// The rows do not suit the job.
    #[error("{0}")]
    Data(String),
    /// The rows do not fit in the memory that the job may use.
    #[error("{0}")]
    Memory(String),
    /// A model file is not one that this version can use.
    #[error(
        "{} {cause}",
        path.as_ref().map_or("the model".into(), |path| path.display().to_string())
    )]
    Model {
        /// The file, if the model came from one.
        path: Option<PathBuf>,
        /// What is wrong with it.
        cause: String,
    },
}

impl Error {
    /// Whether the fault lies in what was asked for rather than in the data.
    pub fn is_usage(&self) -> bool {
        use table::Error::{UnknownEncoding, UnknownEnding, UnknownSeparator};
        match self {
            Error::Binning(cause) | Error::Column { cause, .. } => cause.is_usage(),
            Error::Table(
                UnknownEncoding { .. } | UnknownEnding { .. } | UnknownSeparator { .. },
            ) => true,
            Error::Clusters(cause) => cause.is_usage(),
            Error::Usage(_) => true,
            _ => false,
        }
    }

    pub(crate) fn in_column(name: &str) -> impl Fn(binning::Error) -> Error + Copy {
        move |cause| Error::Column { name: name.to_owned(), cause }
    }
}
