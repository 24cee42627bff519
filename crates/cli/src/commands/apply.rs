use std::path::{Path, PathBuf};

use clap::Args;
use dendrobin::binning::Encoding;
use dendrobin::{Error, Model, Result, Run, Table, Values};
use serde_json::{Value, json};

use crate::answer::{Answer, check_outputs};
use crate::options::{Input, word};

/// Give new rows their bins or clusters
#[derive(Args)]
pub(crate) struct Apply {
    /// A file that --model saved
    model: PathBuf,
    /// Where to write the rows (.csv, .xlsx, .parquet) [default: CSV on standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// What the new columns hold, for bins [default: as when fitted]
    #[arg(long, value_name = "AS", value_parser = word::<Encoding>())]
    encode: Option<Encoding>,
    /// Print the new columns as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    input: Input,
}

impl Apply {
    pub(super) fn run(&self, run: &Run) -> Result<Answer> {
        check_outputs(&[&self.model, &self.input.file], &[&self.output])?;
        let model = Model::load(&self.model)?;
        let source = self.input.open(run)?;
        let output = self.output.as_deref().or((!self.json).then_some(Path::new("-")));
        let mut answer = Answer::default();
        match model {
            Model::Bins(model) => {
                let encoding = self.encode.map_or(model.encode(), Into::into);
                if let Some(path) = output {
                    answer.file(model.write(&source, encoding.clone(), path, run)?);
                }
                if self.json {
                    let encoded = answer.noting(model.transform(&source, encoding, run)?);
                    let (rows, columns) = (source.rows(), columns(&encoded));
                    answer.json = Some(json!({ "rows": rows, "notices": [], "columns": columns }));
                }
            }
            Model::Clusters(_) if self.encode.is_some() => {
                return Err(Error::Usage(format!(
                    "{} holds clusters, and encode is for bins",
                    self.model.display()
                )));
            }
            Model::Clusters(model) => {
                if let Some(path) = output {
                    answer.file(model.write(&source, path, run)?);
                }
                if self.json {
                    let labels = answer.noting(model.predict(&source, run)?);
                    answer.json =
                        Some(json!({ "rows": source.rows(), "notices": [], "labels": labels }));
                }
            }
        }
        Ok(answer)
    }
}

fn columns(table: &Table) -> Value {
    let values = |values: &Values| -> Value {
        match values.as_numbers() {
            Some(numbers) => numbers
                .iter()
                .map(|&x| if x as i64 as f64 == x { json!(x as i64) } else { json!(x) })
                .collect(),
            None => (0..values.len()).map(|row| values.label(row)).collect(),
        }
    };
    table
        .columns()
        .iter()
        .map(|column| json!({ "name": column.name, "values": values(&column.values) }))
        .collect()
}
