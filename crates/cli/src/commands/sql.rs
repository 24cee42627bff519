use std::path::PathBuf;

use clap::Args;
use dendrobin::binning::Encoding;
use dendrobin::{Dialect, Result};

use super::load_bins;
use crate::answer::Answer;
use crate::options::word;

/// Print the bins as SQL
#[derive(Args)]
pub(crate) struct Sql {
    /// A file that `bin --model` saved
    model: PathBuf,
    /// The database that will run the query
    #[arg(long, default_value = "sqlite", value_parser = word::<Dialect>())]
    dialect: Dialect,
    /// The table to select from, with its schema before a dot if it has one
    #[arg(long, value_name = "NAME", default_value = "data")]
    table: String,
    /// What the new columns hold [default: as when fitted]
    #[arg(long, value_name = "AS", value_parser = word::<Encoding>())]
    encode: Option<Encoding>,
}

impl Sql {
    pub(super) fn run(&self) -> Result<Answer> {
        let model = load_bins(&self.model)?;
        let query =
            model.sql(self.dialect, &self.table, self.encode.map_or(model.encode(), Into::into))?;
        Ok(Answer { text: query + "\n", ..Answer::default() })
    }
}
