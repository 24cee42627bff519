use clap::Args;
use dendrobin::{Result, Run, inspect};

use crate::answer::Answer;
use crate::options::Input;

/// Show how the file is read
#[derive(Args)]
pub(crate) struct Inspect {
    /// Print JSON in place of a table
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    input: Input,
}

impl Inspect {
    pub(super) fn run(&self, run: &Run) -> Result<Answer> {
        let found = inspect(&self.input.open(run)?, run)?;
        let (text, json) = (found.document().text(), self.json.then(|| found.json()));
        Ok(Answer { text, json, ..Answer::new(found.notices) })
    }
}
