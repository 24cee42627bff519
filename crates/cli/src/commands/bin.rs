use std::collections::BTreeMap;

use clap::Args;
use dendrobin::binning::{Encoding, Extras, Options, TargetKind};
use dendrobin::{BinModel, BinOptions, Model, Result, Run, Source};

use crate::answer::{Answer, check_outputs};
use crate::options::{Columns, Cuts, Input, Limits, Results, share, word};

/// Fit bins for each column and print their tables
#[derive(Args)]
#[command(after_help = "\
Examples:
  dendrobin bin marks.csv --method equal-width --labels low,middle,high --steps
  dendrobin bin loans.csv --target default --special -9 --model bins.json --report bins.html
  dendrobin bin loans.csv --target default --encode woe --output modelling.csv")]
pub(crate) struct Bin {
    /// The column that the bins should predict
    #[arg(short, long, value_name = "COL")]
    target: Option<String>,
    /// Whether the target is classes or a quantity [default: classes for text or up to 20 distinct
    /// whole numbers]
    #[arg(long, value_name = "KIND", value_parser = word::<TargetKind>())]
    target_kind: Option<TargetKind>,
    /// The class whose rate is shown [default: 1, true, yes or bad, or else the rarer]
    #[arg(long, value_name = "VALUE", allow_hyphen_values = true)]
    event: Option<String>,
    /// Cuts given by hand, without thousands separators; repeat it for more columns
    #[arg(long, value_name = "COL=1,2", allow_hyphen_values = true)]
    cuts: Vec<Cuts>,
    /// What the new columns of --output hold
    #[arg(long, value_name = "AS", default_value = "label", value_parser = word::<Encoding>())]
    encode: Encoding,
    /// Mark the columns whose WoE is correlated above R with that of a better one
    #[arg(long, value_name = "R", value_parser = share)]
    max_correlation: Option<f64>,
    #[command(flatten)]
    limits: Limits,
    #[command(flatten)]
    columns: Columns,
    #[command(flatten)]
    results: Results,
    #[command(flatten)]
    input: Input,
}

impl Bin {
    pub(super) fn run(&self, run: &Run) -> Result<Answer> {
        check_outputs(&[&self.input.file], &self.results.paths(), self.results.printing())?;
        let source = self.input.open(run)?;
        let (each, by_column) = self.options(&source)?;
        let options = BinOptions {
            selection: self.columns.selection(&source),
            target: self.target.clone(),
            target_kind: self.target_kind,
            event: self.event.clone(),
            settle_even_split: false,
            by_column,
            each,
            encode: self.encode.into(),
            max_correlation: self.max_correlation,
        };
        let model = dendrobin::bin(&source, &options, run)?;
        let mut answer = Answer::new(model.notices());
        present(&model, &source, &self.results, &mut answer, run)?;
        if let Some(path) = &self.results.model {
            answer.files.push(Model::Bins(model).stage(path)?);
        }
        Ok(answer)
    }

    /// The options of every column, and of those that `--cuts` or `--special` names.
    fn options(&self, source: &Source) -> Result<(Options, Vec<(String, Options)>)> {
        let mut each =
            self.limits.over(Options { extras: extras(&self.results), ..Options::default() });
        each.cuts =
            self.cuts.iter().rfind(|given| given.column.is_none()).map(|given| given.cuts.clone());
        let special = self.limits.special(|name| source.find(name).ok());
        let shared = special.iter().filter(|(column, _)| column.is_none());
        each.special = shared.flat_map(|(_, codes)| codes.clone()).collect();

        let mut own = BTreeMap::new();
        for (column, codes) in special {
            let Some(column) = column else { continue };
            own.entry(column).or_insert_with(|| each.clone()).special.extend(codes);
        }
        for Cuts { column, cuts } in &self.cuts {
            let Some(name) = column else { continue };
            own.entry(source.find(name)?).or_insert_with(|| each.clone()).cuts = Some(cuts.clone());
        }
        let named = |(column, options): (usize, _)| (source.fields()[column].name.clone(), options);
        Ok((each, own.into_iter().map(named).collect()))
    }
}

/// What a fit must keep for the results that were asked for.
pub(super) fn extras(results: &Results) -> Extras {
    let histogram = results.plot.is_some() || results.report.is_some();
    Extras { histogram, steps: results.steps.is_some(), ..Extras::default() }
}

/// Adds every result but the model file to `answer`.
pub(super) fn present(
    model: &BinModel,
    source: &Source,
    results: &Results,
    answer: &mut Answer,
    run: &Run,
) -> Result<()> {
    if let Some(path) = &results.plot {
        answer.picture(&model.picture(), path)?;
    }
    if let Some(path) = &results.report {
        answer.report(&model.report(), path)?;
    }
    if let Some(path) = &results.output {
        answer.file(model.write(source, model.encode(), path, run)?);
    }
    if results.json {
        answer.print_json(model.json());
    } else if results.steps.is_none() {
        answer.text = model.text();
    } else {
        answer.text = results.text(model.document(), || Ok(model.steps()))?;
    }
    Ok(())
}
