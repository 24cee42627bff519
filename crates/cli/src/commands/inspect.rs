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
        let mut answer = Answer::new(found.notices.clone());
        match self.json {
            true => answer.print_json(found.json()),
            false => answer.text = found.document().text(),
        }
        Ok(answer)
    }
}
