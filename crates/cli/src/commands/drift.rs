use std::path::PathBuf;

use clap::Args;
use dendrobin::{DriftOptions, Result, Run};

use super::load_bins;
use crate::answer::{Answer, check_outputs};
use crate::options::{Input, picture_path, report_path};

/// Compare new rows with the fitted ones
#[derive(Args)]
pub(crate) struct Drift {
    /// A file that `bin --model` saved
    model: PathBuf,
    /// Also compare each period in this column; dates are taken by month
    #[arg(long, value_name = "COL")]
    by: Option<String>,
    /// The column of row weights [default: as when fitted]
    #[arg(long, value_name = "COL")]
    weights: Option<String>,
    /// Print JSON in place of tables
    #[arg(long)]
    json: bool,
    /// Draw the PSI of each column (.svg, .png)
    #[arg(long, value_name = "FILE", value_parser = picture_path)]
    plot: Option<PathBuf>,
    /// Write a report with every table and picture (.html)
    #[arg(long, value_name = "FILE", value_parser = report_path)]
    report: Option<PathBuf>,
    #[command(flatten)]
    input: Input,
}

impl Drift {
    pub(super) fn run(&self, run: &Run) -> Result<Answer> {
        check_outputs(&[&self.model, &self.input.file], &[&self.plot, &self.report], None)?;
        let model = load_bins(&self.model)?;
        let options = DriftOptions { by: self.by.clone(), weights: self.weights.clone() };
        let drift = model.drift(&self.input.open(run)?, &options, run)?;
        let mut answer = Answer::new(drift.notices.clone());
        if let Some(path) = &self.plot {
            answer.picture(&drift.picture(), path)?;
        }
        if let Some(path) = &self.report {
            answer.report(&drift.report(), path)?;
        }
        match self.json {
            true => answer.print_json(drift.json()),
            false => answer.text = drift.document().text(),
        }
        Ok(answer)
    }
}
