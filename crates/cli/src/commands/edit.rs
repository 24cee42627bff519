use std::convert::Infallible;
use std::path::PathBuf;

use clap::Args;
use dendrobin::binning::{Code, Options};
use dendrobin::{BinColumn, Edit as Change, Error, Model, Result, Run};

use super::{bin, load_bins};
use crate::answer::{Answer, check_outputs};
use crate::options::{Cuts, Input, Limits, Results};

/// Change one column's bins by hand and count them again
///
/// Bins are named by the index in their table. MODEL is replaced, unless --model names another
/// file. Any option under "Method and limits" but --labels fits the column again, though
/// --special and --closed keep cuts that were set by hand. --special adds to the column's codes,
/// and --special '' removes them.
#[derive(Args)]
#[command(after_help = "\
Examples:
  dendrobin edit bins.json loans.csv --cuts age=25,40,60
  dendrobin edit bins.json loans.csv --column age --merge 0,1
  dendrobin edit bins.json loans.csv --column purpose --move boat=2
  dendrobin edit bins.json loans.csv --column income --join missing=0
  dendrobin edit bins.json loans.csv --column income --bins 4 --trend descending")]
pub(crate) struct Edit {
    /// A file that `bin --model` saved
    #[arg(value_name = "MODEL")]
    saved: PathBuf,
    /// The column to change
    #[arg(long, alias = "columns", value_name = "COL")]
    column: Option<String>,
    /// Set the cuts, without thousands separators
    #[arg(long, group = "change", value_name = "COL=1,2", allow_hyphen_values = true)]
    cuts: Option<Cuts>,
    /// Make one bin of two
    #[arg(
        long,
        group = "change",
        value_name = "BIN,BIN",
        allow_hyphen_values = true,
        value_parser = two_bins,
    )]
    merge: Option<(i32, i32)>,
    /// Move a category to a bin; can be repeated
    #[arg(
        long = "move",
        group = "change",
        value_name = "CATEGORY=BIN",
        allow_hyphen_values = true,
        value_parser = to_bin,
    )]
    moves: Vec<(String, i32)>,
    /// Join `missing` or a special code to a bin; can be repeated
    #[arg(
        long,
        group = "change",
        value_name = "CODE=BIN",
        allow_hyphen_values = true,
        value_parser = to_bin,
    )]
    join: Vec<(String, i32)>,
    #[command(flatten)]
    limits: Limits,
    #[command(flatten)]
    results: Results,
    #[command(flatten)]
    input: Input,
}

fn two_bins(text: &str) -> Result<(i32, i32), &'static str> {
    let pair =
        text.split_once(',').and_then(|(a, b)| a.trim().parse().ok().zip(b.trim().parse().ok()));
    pair.ok_or("give two indexes from the bin table, as in 0,1")
}

fn to_bin(text: &str) -> Result<(String, i32), &'static str> {
    let pair = text
        .rsplit_once('=')
        .and_then(|(value, bin)| Some((value.to_owned(), bin.trim().parse().ok()?)));
    pair.ok_or("give a value and an index from the bin table, as in missing=0")
}

impl Edit {
    pub(super) fn run(&self, run: &Run) -> Result<Answer> {
        let Results { output, model: destination, plot, report, .. } = &self.results;
        let destination = destination.as_ref().unwrap_or(&self.saved);
        let outputs = [&Some(destination.clone()), output, plot, report];
        check_outputs(&[&self.input.file], &outputs, self.results.printing())?;
        check_outputs(&[&self.saved], &outputs[1..], None)?;
        let model = load_bins(&self.saved)?;
        let special = self.limits.special(|name| model.column(name).ok().map(BinColumn::name));
        let names = self.column.iter().chain(self.cuts.iter().flat_map(|given| &given.column));
        let names = names.map(String::as_str).chain(special.iter().filter_map(|(name, _)| *name));
        let mut named = names.map(|name| model.column(name)).collect::<Result<Vec<_>>>()?;
        named.dedup_by_key(|column| column.name());
        let column = match (&named[..], model.columns()) {
            (&[column], _) | ([], [column]) => column,
            ([], _) => return Err(Error::Usage("name the column to change with --column".into())),
            ([first, second, ..], _) => {
                let (first, second) = (first.name(), second.name());
                return Err(Error::Usage(format!(
                    "edit changes one column, not both {first:?} and {second:?}"
                )));
            }
        };
        let codes = special.into_iter().map(|(_, codes)| codes).reduce(|a, b| [a, b].concat());
        let changes = self.changes(column, codes);
        if changes.is_empty() {
            return Err(Error::Usage(
                "say what to change: --cuts, --merge, --move, --join, --labels, or a method or \
                 limit"
                    .into(),
            ));
        }

        let source = self.input.open(run)?;
        let mut answer = Answer::default();
        let model = answer.noting(model.edit(column.name(), &changes, &source, run)?);
        bin::present(&model, &source, &self.results, &mut answer, run)?;
        if !answer.text.is_empty() {
            let edited = model.only(column.name())?;
            answer.text = self.results.text(edited.document(), || Ok(edited.steps()))?;
        }
        answer.files.push(Model::Bins(model).stage(destination)?);
        answer.notices.push(format!("saved the edited model as {}", destination.display()));
        Ok(answer)
    }

    fn changes(&self, column: &BinColumn, codes: Option<Vec<Code>>) -> Vec<Change> {
        let Ok(refit) = column.edit_for(|base| {
            let (special, extras) =
                (codes.clone().unwrap_or(base.special), bin::extras(&self.results));
            Ok::<_, Infallible>(self.limits.over(Options { special, extras, ..base }))
        });
        let refit = self.limits.needs_fit().then_some(refit);
        let cuts = self.cuts.as_ref().map(|given| Change::Cuts(given.cuts.clone()));
        let merge = self.merge.map(|(first, second)| Change::Merge(first, second));
        let moves = self.moves.iter().map(|(category, to)| Change::Move(category.clone(), *to));
        let joins = self.join.iter().map(|(code, to)| match code.as_str() {
            "missing" => Change::JoinMissing(*to),
            _ => Change::JoinSpecial(Code::Text(code.clone()), *to),
        });
        let labels = self.limits.labels.clone().map(Change::Labels);
        refit.into_iter().chain(cuts).chain(merge).chain(moves).chain(joins).chain(labels).collect()
    }
}
