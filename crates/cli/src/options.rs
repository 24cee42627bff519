//! The options that several commands share.

use std::path::PathBuf;
use std::str::FromStr;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, ValueEnum};
use dendrobin::binning::{Closed, Code, Method, Options, PrebinMethod, Prebins, Trend, ZeroCounts};
use dendrobin::render::Document;
use dendrobin::table::{DateOrder, Decimal, Separator, check_ending};
use dendrobin::{ReadOptions, Result, Run, Selection, Source};
use strum::VariantNames;

/// Parses an option whose values are the words of an enum, and lists them in the help.
pub(crate) fn word<T>() -> impl TypedValueParser<Value = T>
where
    T: VariantNames + FromStr<Err = strum::ParseError> + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(T::VARIANTS).try_map(|word| word.parse::<T>())
}

/// Parses a number that may be written as a percentage.
pub(crate) fn share(text: &str) -> Result<f64, &'static str> {
    // Dividing by 100 would round twice.
    let number = text.strip_suffix('%').map_or(text.into(), |percent| format!("{percent}e-2"));
    number.parse().map_err(|_| "give a number such as 0.05, or 5%")
}

// These three refuse an unknown ending at once, rather than after the job.

pub(crate) fn table_path(path: &str) -> Result<PathBuf> {
    Ok(check_ending(path.as_ref()).map(|()| path.into())?)
}

pub(crate) fn picture_path(path: &str) -> Result<PathBuf> {
    dendrobin::check_picture_ending(path.as_ref()).map(|()| path.into())
}

pub(crate) fn report_path(path: &str) -> Result<PathBuf> {
    dendrobin::check_document_ending(path.as_ref()).map(|()| path.into())
}

#[derive(Args)]
pub(crate) struct Input {
    /// A CSV, xlsx or Parquet file, a folder of parts, or - for standard input
    pub file: PathBuf,
    #[command(flatten)]
    overrides: Overrides,
}

#[derive(Args)]
#[command(next_help_heading = "Reading (worked out from the file unless given)")]
struct Overrides {
    /// The sheet of a workbook, by name or number
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
    /// A character, or comma, semicolon, tab, bar or space
    #[arg(long, value_name = "CHAR")]
    separator: Option<Separator>,
    /// The decimal mark: point or comma
    #[arg(long, value_name = "MARK")]
    decimal: Option<Decimal>,
    /// How to read a date such as 01/02/2024
    #[arg(long, value_name = "ORDER", value_parser = word::<DateOrder>())]
    date_order: Option<DateOrder>,
    /// The text encoding, such as latin1 or gbk
    #[arg(long, value_name = "NAME")]
    encoding: Option<String>,
    /// The line that holds the column names, from 1
    #[arg(long, value_name = "N")]
    header_row: Option<usize>,
    /// The file has no column names; they become x0, x1, ...
    #[arg(long, conflicts_with = "header_row")]
    no_header: bool,
}

impl Input {
    pub(crate) fn open(&self, run: &Run) -> Result<Source<'static>> {
        let given = &self.overrides;
        let options = ReadOptions {
            sheet: given.sheet.clone(),
            separator: given.separator,
            decimal: given.decimal,
            date_order: given.date_order,
            encoding: given.encoding.clone(),
            header_row: given.header_row,
            no_header: given.no_header,
            ..ReadOptions::default()
        };
        dendrobin::open(&self.file, &options, run)
    }
}

#[derive(Args)]
#[command(next_help_heading = "Columns")]
pub(crate) struct Columns {
    /// The columns to use [default: all but identifiers and dates]
    #[arg(long, value_name = "A,B")]
    columns: Vec<String>,
    /// Columns to leave out
    #[arg(long, value_name = "A,B")]
    exclude: Vec<String>,
    /// The column of row weights
    #[arg(long, value_name = "COL")]
    weights: Option<String>,
}

impl Columns {
    pub(crate) fn selection(&self, source: &Source) -> Selection {
        // A name may itself hold a comma.
        let names = |lists: &[String]| -> Vec<String> {
            let split = |list: &String| match source.find(list) {
                Ok(_) => vec![list.clone()],
                Err(_) => list.split(',').map(str::to_owned).collect(),
            };
            lists.iter().flat_map(split).collect()
        };
        Selection {
            columns: (!self.columns.is_empty()).then(|| names(&self.columns)),
            exclude: names(&self.exclude),
            weights: self.weights.clone(),
        }
    }
}

#[derive(Args)]
#[command(next_help_heading = "Results")]
pub(crate) struct Results {
    /// Print JSON in place of tables
    #[arg(long)]
    pub json: bool,
    /// Write every row and column, then the new columns (.csv, .xlsx, .parquet)
    #[arg(short, long, value_name = "FILE", value_parser = table_path)]
    pub output: Option<PathBuf>,
    /// Save the model, for new rows (.json)
    #[arg(long, value_name = "FILE")]
    pub model: Option<PathBuf>,
    /// Draw the result (.svg, .png)
    #[arg(long, value_name = "FILE", value_parser = picture_path)]
    pub plot: Option<PathBuf>,
    /// Write a report with every table and picture (.html)
    #[arg(long, value_name = "FILE", value_parser = report_path)]
    pub report: Option<PathBuf>,
    /// Print the working first, step by step; --steps=markdown for Markdown
    #[arg(long, value_name = "FORMAT", num_args = 0..=1, require_equals = true)]
    #[arg(default_missing_value = "text", conflicts_with = "json")]
    pub steps: Option<TextFormat>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub(crate) enum TextFormat {
    Text,
    Markdown,
}

impl Results {
    pub(crate) fn paths(&self) -> [&Option<PathBuf>; 4] {
        [&self.output, &self.model, &self.plot, &self.report]
    }

    /// The option that asks for standard output, if any does.
    pub(crate) fn printing(&self) -> Option<&'static str> {
        self.json.then_some("--json").or(self.steps.map(|_| "--steps"))
    }

    /// The result for the terminal, after its working if that was asked for.
    pub(crate) fn text(
        &self,
        result: Document,
        steps: impl FnOnce() -> Result<Document>,
    ) -> Result<String> {
        Ok(match self.steps {
            None => result.text(),
            Some(TextFormat::Text) => steps()?.append(result).text(),
            Some(TextFormat::Markdown) => steps()?.append(result).markdown(),
        })
    }
}

#[derive(Args, Clone, Default, PartialEq)]
#[command(next_help_heading = "Method and limits")]
pub(crate) struct Limits {
    /// How the cuts are placed [default: equal-frequency; with a target optimal, or chimerge for
    /// over two classes]
    #[arg(long, value_parser = word::<Method>())]
    method: Option<Method>,
    /// The number of bins [default: 5], or with a target the most [default: 10]
    #[arg(short = 'k', long, value_name = "K")]
    bins: Option<usize>,
    /// The side of a bin that includes its cut [default: left]
    #[arg(long, value_name = "SIDE", value_parser = word::<Closed>())]
    closed: Option<Closed>,
    /// Names for the bins, in order
    #[arg(long, value_name = "A,B,C", value_delimiter = ',', allow_hyphen_values = true)]
    pub labels: Option<Vec<String>>,
    /// Codes that each get a bin of their own, in every column or as COL=-9,-8 in one; can be
    /// repeated
    #[arg(long, value_name = "-9,-8", allow_hyphen_values = true)]
    special: Vec<String>,
    /// The starting bins: a number, or all for each distinct value [optimal: 200, chimerge: 100,
    /// mdlp and kmeans: all]
    #[arg(long, value_name = "N|all")]
    prebins: Option<Prebins>,
    /// How the starting bins are placed [default: equal-frequency]
    #[arg(long, value_name = "METHOD", value_parser = word::<PrebinMethod>())]
    prebin_method: Option<PrebinMethod>,
    /// Neighbouring bins must differ at this level [chimerge without --bins: 0.05]
    #[arg(long, value_name = "A", value_parser = share)]
    alpha: Option<f64>,
    /// How a chi-square counts an empty cell [default: keep]
    #[arg(long, value_name = "RULE", value_parser = word::<ZeroCounts>())]
    zero_counts: Option<ZeroCounts>,
    /// The least share of all rows in a bin [optimal and chimerge: 0.05]
    #[arg(long, value_name = "S", value_parser = share)]
    min_share: Option<f64>,
    /// The shape of the event rate across the bins [optimal: auto, chimerge: none]
    #[arg(long, value_parser = word::<Trend>())]
    trend: Option<Trend>,
}

impl Limits {
    /// `base` with the options that were given, but for [`Self::special`].
    pub(crate) fn over(&self, base: Options) -> Options {
        Options {
            method: self.method.or(base.method),
            bins: self.bins.or(base.bins),
            closed: self.closed.unwrap_or(base.closed),
            labels: self.labels.clone().or(base.labels),
            prebins: self.prebins.or(base.prebins),
            prebin_method: self.prebin_method.unwrap_or(base.prebin_method),
            alpha: self.alpha.or(base.alpha),
            zero_counts: self.zero_counts.unwrap_or(base.zero_counts),
            min_share: self.min_share.or(base.min_share),
            trend: self.trend.or(base.trend),
            ..base
        }
    }

    /// Whether any option but the labels was given.
    pub(crate) fn needs_fit(&self) -> bool {
        Limits { labels: None, ..self.clone() } != Limits::default()
    }

    /// Each list of special codes, with the column that it names. A code may itself hold `=`, so
    /// only what `find` knows is a column.
    pub(crate) fn special<T>(
        &self,
        find: impl Fn(&str) -> Option<T>,
    ) -> Vec<(Option<T>, Vec<Code>)> {
        let read = |text: &String| {
            let named = text
                .rmatch_indices('=')
                .find_map(|(at, _)| Some((find(&text[..at])?, &text[at + 1..])));
            let (column, list) =
                named.map_or((None, text.as_str()), |(column, list)| (Some(column), list));
            let codes = list.split(',').filter(|code| !code.is_empty());
            (column, codes.flat_map(str::parse).collect())
        };
        self.special.iter().map(read).collect()
    }
}

/// The value of `--cuts`.
#[derive(Clone)]
pub(crate) struct Cuts {
    pub column: Option<String>,
    pub cuts: Vec<f64>,
}

impl FromStr for Cuts {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (column, list) = text
            .rsplit_once('=')
            .map_or((None, text), |(name, list)| (Some(name.to_owned()), list));
        let number = |cut: &str| {
            cut.trim()
                .parse()
                .map_err(|_| format!("{cut:?} is not a number; write cuts as age=25,40"))
        };
        Ok(Cuts { column, cuts: list.split_terminator(',').map(number).collect::<Result<_, _>>()? })
    }
}
