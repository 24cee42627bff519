use std::io::{self, Write};
use std::path::{Path, PathBuf};

use clap::Args;
use dendrobin::binning::Encoding;
use dendrobin::table::{Entries, NewColumn};
use dendrobin::{Error, Model, Result, Run};
use serde_json::{Value, json};

use crate::answer::{Answer, Json, check_outputs};
use crate::options::{Input, table_path, word};

/// Give new rows their bins or clusters
#[derive(Args)]
pub(crate) struct Apply {
    /// A file that --model saved
    model: PathBuf,
    /// Where to write the rows (.csv, .xlsx, .parquet) [default: CSV on standard output]
    #[arg(short, long, value_name = "FILE", value_parser = table_path)]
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
        let printing = self.json.then_some("--json");
        check_outputs(&[&self.model, &self.input.file], &[&self.output], printing)?;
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
                    let columns = answer.noting(model.coded(&source, encoding, run)?);
                    answer.json = Some(object(source.rows(), "columns", move |output| {
                        list(output, &columns, |output, (new, codes)| column(output, new, codes))
                    }));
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
                    answer.json = Some(object(source.rows(), "labels", move |output| {
                        Ok(serde_json::to_writer(output, &labels)?)
                    }));
                }
            }
        }
        Ok(answer)
    }
}

/// The answer's object. What is as long as the table is written piece by piece, since a [`Value`]
/// would take many times its memory.
fn object(
    rows: usize,
    key: &'static str,
    value: impl FnOnce(&mut dyn Write) -> io::Result<()> + Send + 'static,
) -> Json {
    Box::new(move |output, notices| {
        write!(output, r#"{{"rows":{rows},"notices":{},"{key}":"#, json!(notices))?;
        value(output)?;
        output.write_all(b"}")
    })
}

fn list<T>(
    output: &mut dyn Write,
    items: &[T],
    write: impl Fn(&mut dyn Write, &T) -> io::Result<()>,
) -> io::Result<()> {
    output.write_all(b"[")?;
    for (place, item) in items.iter().enumerate() {
        output.write_all(if place == 0 { b"" } else { b"," })?;
        write(output, item)?;
    }
    output.write_all(b"]")
}

fn column(output: &mut dyn Write, new: &NewColumn, codes: &[u32]) -> io::Result<()> {
    let number = |&x: &f64| if x as i64 as f64 == x { json!(x as i64) } else { json!(x) };
    let entries: Vec<Value> = match &new.entries {
        Entries::Text(labels) => labels.iter().map(|label| json!(label)).collect(),
        Entries::Numbers(numbers) => numbers.iter().map(number).collect(),
        Entries::Integers(integers) => integers.iter().map(|integer| json!(integer)).collect(),
    };
    let entries: Vec<String> = entries.iter().map(Value::to_string).collect();
    write!(output, r#"{{"name":{},"values":"#, json!(new.name))?;
    list(output, codes, |output, &code| output.write_all(entries[code as usize].as_bytes()))?;
    output.write_all(b"}")
}
