//! Compares new rows with the fitted ones, overall and by period.

use std::collections::HashMap;

use binning::{Code, Drift, Fit, Options, Rule, Survey, Target};
use table::{Block, Kind};

use super::pass::{Fits, Pass, Read, Roles, Tallies, lend};
use super::{BinColumn, BinModel};
use crate::selection::reading_notices;
use crate::{Column, Error, Result, Run, Source, Table, Values};

/// More periods than this mean that `by` names the wrong column.
const MOST_PERIODS: usize = 1000;

/// The options of [`BinModel::drift`].
#[derive(Clone, Debug, Default)]
pub struct DriftOptions {
    /// The column whose values are the periods. Dates are taken by month.
    pub by: Option<String>,
    /// The column of weights. By default the model's, if the rows have it.
    pub weights: Option<String>,
}

/// How far new rows have moved from the fitted ones.
#[derive(Clone, Debug)]
pub struct DriftReport {
    /// The number of new rows.
    pub rows: u64,
    /// The column that gave the periods.
    pub by: Option<String>,
    /// The periods, in order.
    pub periods: Vec<String>,
    /// The model's columns, in its order.
    pub columns: Vec<ColumnDrift>,
    /// What the user should know.
    pub notices: Vec<String>,
}

/// One column of a [`DriftReport`]. Shares count every row; the WoE counts those with a target.
#[derive(Clone, Debug)]
pub struct ColumnDrift {
    /// The column's name.
    pub name: String,
    /// The information value when fitted.
    pub fitted_iv: Option<f64>,
    /// Over all the new rows.
    pub overall: Drift,
    /// For each of the report's periods.
    pub periods: Vec<Drift>,
}

/// Rows that a database has put in their bins and counted. Each list has an entry for each group of
/// rows, and every row is in one group for each of the model's columns.
#[derive(Debug)]
pub struct Counted<'a> {
    /// The place of the group's column in the model.
    pub columns: Vec<usize>,
    /// The index of its bin.
    pub indexes: Vec<i32>,
    /// Its number of rows.
    pub rows: Vec<u64>,
    /// The sum of their weights. Rows of weight 0 are in groups of their own.
    pub weights: Vec<f64>,
    /// Whether any row's weight is not a whole number.
    pub fractional: bool,
    /// A row for each group, with the columns named below.
    pub keys: &'a Source<'a>,
    /// The column of each group's class, or of the weighted mean of a numeric target. Rows with no
    /// target are in groups of their own.
    pub target: Option<String>,
    /// The column of each group's period.
    pub by: Option<String>,
}

#[derive(Default)]
struct Compared {
    periods: Vec<String>,
    columns: Vec<ColumnDrift>,
    without_target: u64,
}

impl BinModel {
    /// Counts the rows of `source` under the saved bins. If it has the target, gives the WoE again.
    pub fn drift(&self, source: &Source, options: &DriftOptions, run: &Run) -> Result<DriftReport> {
        let present = |name: &Option<String>| source.find(name.as_deref()?).ok();
        let by = options.by.as_deref().map(|name| source.find(name)).transpose()?;
        let weights = options.weights.as_deref().map(|name| source.find(name)).transpose()?;
        let weights = weights.or(present(&self.weights));
        let used: Vec<_> = self.wanted(source)?.into_iter().map(|(column, _)| column).collect();
        let mut notices = reading_notices(source, &used);

        let Compared { periods, columns, .. } =
            with_and_without(present(&self.target), &mut notices, |target| {
                let roles = Roles::new(source, target, weights);
                self.compare(source, &roles, &roles.target_as(&self.outcome, source, run)?, by, run)
            })?;
        let by = by.map(|column| source.fields()[column].name.clone());
        Ok(DriftReport { rows: source.rows() as u64, by, periods, columns, notices })
    }

    /// [`BinModel::drift`] from counts. The report's tables have no means or ranges of the columns,
    /// and of a numeric target's variance they know only the part between the groups.
    pub fn drift_of_counts(&self, counted: &Counted, run: &Run) -> Result<DriftReport> {
        let Counted { columns, indexes, rows, weights, keys, .. } = counted;
        let mut groups = vec![Vec::new(); self.columns.len()];
        let lengths = [columns.len(), indexes.len(), rows.len(), weights.len()];
        if lengths != [keys.rows(); 4] || columns.iter().any(|&column| column >= groups.len()) {
            return Err(Error::Data("the counts do not fit each other or the model".into()));
        }
        columns.iter().enumerate().for_each(|(group, &column)| groups[column].push(group));
        let key = |name: &String| -> Result<Table> {
            let column = keys.find(name)?;
            Ok(keys.load(&[(column, keys.fields()[column].kind)], run.progress)?)
        };
        let [target, by] = [&counted.target, &counted.by].map(|name| name.as_ref().map(key));
        let (target, by, mut notices) = (target.transpose()?, by.transpose()?, Vec::new());
        let by = by.as_ref().map(|table| table.columns()[0].values.by_month());
        let target = target.as_ref().map(|table| &table.columns()[0].values);
        let Compared { periods, columns, .. } = with_and_without(target, &mut notices, |target| {
            let mut all = Compared::default();
            for (column, groups) in self.columns.iter().zip(&groups) {
                let alone = self.only(&column.name)?;
                let mut one = alone.compare_groups(counted, groups, target, by.as_ref(), run)?;
                all.columns.append(&mut one.columns);
                all = Compared { columns: all.columns, ..one };
            }
            Ok(all)
        })?;
        let rows = groups[0].iter().map(|&group| rows[group]).sum();
        Ok(DriftReport { rows, by: counted.by.clone(), periods, columns, notices })
    }

    /// For a model of one column. Each group stands as one heavy row in its bin.
    fn compare_groups(
        &self,
        counted: &Counted,
        groups: &[usize],
        target: Option<&Values>,
        by: Option<&Values>,
        run: &Run,
    ) -> Result<Compared> {
        let column = &self.columns[0];
        let indexes: Vec<i32> = groups.iter().map(|&group| counted.indexes[group]).collect();
        let weighs = |group: usize| counted.weights[group] > 0.0;
        let each = |value: &dyn Fn(usize) -> f64| Vec::from_iter(groups.iter().map(|&g| value(g)));
        let weights = each(&|group| counted.weights[group]);
        let rows = each(&|group| if weighs(group) { counted.rows[group] as f64 } else { 0.0 });
        let picked = |values: Option<_>| values.map_or(rows[..].into(), |v| pick(v, groups));
        let values = [
            column.stand_ins(&indexes)?,
            weights.into(),
            rows[..].into(),
            picked(target),
            picked(by),
        ];
        let names = [column.name.clone()]
            .into_iter()
            .chain(["weights", "rows", "target"].map(|role| format!("{} {role}", column.name)))
            .chain(
                counted
                    .by
                    .clone()
                    .filter(|by| *by != column.name)
                    .or(Some(format!("{} by", column.name))),
            );
        let table =
            names.zip(&values).map(|(name, all)| Column::new(name, all.slice(0..all.len())));
        let source = &Source::from(Table::new(table.collect())?);

        let lacks_target = |group: &usize| target.is_some_and(|all| all.label(*group).is_none());
        let compare = |weights: usize, rescaled: bool| {
            let roles = Roles::new(source, target.and(Some(3)), Some(weights));
            let mut survey = roles.survey(source, run)?.unwrap_or_default();
            let counting = || groups.iter().filter(|&group| weighs(*group) && !lacks_target(group));
            if rescaled && let Some(&first) = counting().next() {
                // Weights are rescaled by their mean over the rows, not over the groups.
                let others = counting().map(|&group| counted.rows[group].saturating_sub(1)).sum();
                let one = target.map(|target| target.slice(first..first + 1));
                add_weightless(&mut survey, one.as_ref().map(lend), others)?;
            }
            self.compare(source, &roles, &survey.resolve_as(&self.outcome)?, by.and(Some(4)), run)
        };
        let mut compared = compare(1, counted.fractional)?;
        compared.columns[0].take_rows(&compare(2, false)?.columns[0]);
        let unlabelled = groups.iter().filter(|group| lacks_target(group));
        Ok(Compared { without_target: unlabelled.map(|&g| counted.rows[g]).sum(), ..compared })
    }

    fn compare(
        &self,
        source: &Source,
        roles: &Roles,
        target: &Target,
        by: Option<usize>,
        run: &Run,
    ) -> Result<Compared> {
        let wanted = self.wanted(source)?;
        let recounts = || {
            let columns = self.columns.iter().zip(&wanted).map(|(column, &wanted)| {
                let options =
                    Options { zero_counts: column.options.zero_counts, ..Options::default() };
                (Read::new(source, wanted), Fit::recount(column.bins(), target, &options))
            });
            Fits { roles, target, columns: columns.collect() }
        };
        let drifts = |fitted: Vec<binning::Fitted>| -> Result<Vec<Drift>> {
            self.columns
                .iter()
                .zip(fitted)
                .map(|(column, new)| Ok(column.binned.drift(&new.binned)?))
                .collect()
        };
        let overall = drifts(recounts().run(source, run)?)?;
        let mut columns: Vec<_> = (self.columns.iter().zip(overall))
            .map(|(column, overall)| ColumnDrift {
                name: column.name.clone(),
                fitted_iv: column.table().iv,
                overall,
                periods: Vec::new(),
            })
            .collect();
        let mut periods = Vec::new();
        if let (Some(by), Some(pass)) = (by, recounts().pass()) {
            for (period, tallies) in by_period(source, &pass, by, run)? {
                let mut fits = recounts();
                fits.advance(tallies, run)?;
                columns
                    .iter_mut()
                    .zip(drifts(fits.finish()?)?)
                    .for_each(|(column, drift)| column.periods.push(drift));
                periods.push(period.unwrap_or_else(|| "missing".to_owned()));
            }
        }
        Ok(Compared { periods, columns, without_target: target.rows_without_target() })
    }
}

/// The shares of all rows, with the WoE of those that have a target.
fn with_and_without<T>(
    target: Option<T>,
    notices: &mut Vec<String>,
    compare: impl Fn(Option<T>) -> Result<Compared>,
) -> Result<Compared> {
    let labelled = match target.map(|target| compare(Some(target))) {
        Some(Err(Error::Binning(binning::Error::NoRows))) => None,
        compared => compared.transpose()?,
    };
    match labelled {
        None => compare(None),
        Some(labelled) if labelled.without_target == 0 => Ok(labelled),
        // Young loans often have no outcome yet, and must still count towards the shares.
        Some(labelled) => {
            let rows = render::count(labelled.without_target);
            notices.push(format!("rows with no target ({rows}) count towards the PSI only"));
            let mut all = compare(None)?;
            all.columns
                .iter_mut()
                .zip(&labelled.columns)
                .for_each(|(all, labelled)| all.take_woe(labelled));
            Ok(all)
        }
    }
}

/// Adds `rows` rows of next to no weight, by doubling.
fn add_weightless(survey: &mut Survey, target: Option<binning::Values>, rows: u64) -> Result<()> {
    let mut power = Survey::default();
    power.add(target, Some(&[f64::MIN_POSITIVE]), 0)?;
    for bit in 0..u64::BITS - rows.leading_zeros() {
        if rows >> bit & 1 == 1 {
            survey.merge(power.clone())?;
        }
        power.merge(power.clone())?;
    }
    Ok(())
}

impl BinColumn {
    /// For each index, a value that gets it.
    fn stand_ins(&self, indexes: &[i32]) -> Result<Values<'static>> {
        let (bins, members) = (self.bins(), self.members());
        let member = |index: i32| match usize::try_from(index) {
            Ok(bin) => members.bins.get(bin).cloned().flatten(),
            Err(_) => None,
        };
        let is_special = |code: Code| bins.specials().iter().any(|special| special.code == code);
        let values = if let Rule::Text { groups } = bins.rule() {
            let mut unseen = groups.iter().flatten().max().cloned().unwrap_or_default() + "?";
            while is_special(Code::Text(unseen.clone())) {
                unseen.push('?');
            }
            Values::text(indexes.iter().map(|&index| match member(index) {
                Some(Code::Text(name)) => Some(name),
                _ => (index == binning::UNSEEN).then(|| unseen.clone()),
            }))
        } else {
            let number = |&index: &i32| {
                let start = match member(index) {
                    Some(Code::Number(number)) => number,
                    _ => 0.0,
                };
                // The middle of a bin can be a special code.
                let gets = |&x: &f64| {
                    let assigned = bins.assign(binning::Values::Numbers(&[x]));
                    assigned.is_ok_and(|(found, _)| found.get(0) == index)
                };
                [start, start.next_up(), start.next_down()]
                    .into_iter()
                    .find(gets)
                    .unwrap_or(f64::NAN)
            };
            indexes.iter().map(number).collect::<Vec<_>>().into()
        };
        let (found, _) = bins.assign(lend(&values)).map_err(Error::in_column(&self.name))?;
        match found.map(|index| index) == indexes {
            true => Ok(values),
            false => Err(Error::Data(format!("the counts name a bin that {:?} lacks", self.name))),
        }
    }
}

impl ColumnDrift {
    fn beside<'a>(
        &'a mut self,
        other: &'a Self,
    ) -> impl Iterator<Item = (&'a mut Drift, &'a Drift)> {
        self.periods.iter_mut().zip(&other.periods).chain([(&mut self.overall, &other.overall)])
    }

    /// Takes the rows from a count in which each group weighed its number of rows.
    fn take_rows(&mut self, by_rows: &ColumnDrift) {
        for (drift, by_rows) in self.beside(by_rows) {
            let rows = |index| by_rows.table.bin(index).map_or(0, |bin| bin.weight as u64);
            drift.bins.iter_mut().for_each(|bin| bin.rows = rows(bin.index));
            for bin in &mut drift.table.bins {
                (bin.rows, bin.mean, bin.min, bin.max) = (rows(bin.index), None, None, None);
            }
            drift.table.rows = drift.table.bins.iter().map(|bin| bin.rows).sum();
        }
    }

    fn take_woe(&mut self, labelled: &ColumnDrift) {
        for (all, labelled) in self.beside(labelled) {
            all.table = labelled.table.clone();
            all.bins
                .iter_mut()
                .for_each(|bin| bin.woe = labelled.table.bin(bin.index).and_then(|bin| bin.woe));
        }
    }
}

/// Answers `pass` for the rows of each period. The periods come in order, the missing one last.
fn by_period(
    source: &Source,
    pass: &Pass,
    by: usize,
    run: &Run,
) -> Result<Vec<(Option<String>, Tallies)>> {
    type Periods = HashMap<Option<String>, Tallies>;
    let field = &source.fields()[by];
    let mut wanted = vec![(by, if field.kind == Kind::Dates { Kind::Dates } else { Kind::Text })];
    wanted.extend(pass.roles.wanted(&pass.columns, source)?);
    let too_many = || {
        Error::Data(format!(
            "column {:?} has over {MOST_PERIODS} periods: give `by` dates or coarser values",
            field.name
        ))
    };
    let add = |periods: &mut Periods, block: Block| {
        let months = block.columns[0].by_month();
        let (codes, names) = months.as_text().unwrap_or_default();
        let mut members = vec![Vec::new(); names.len() + 1];
        codes
            .iter()
            .enumerate()
            .for_each(|(row, &code)| members[names.len().min(code as usize)].push(row));
        for (code, rows) in members.iter().enumerate().filter(|(_, rows)| !rows.is_empty()) {
            let columns: Vec<_> =
                block.columns[1..].iter().map(|values| pick(values, rows)).collect();
            let tallies = periods.entry(names.get(code).cloned()).or_insert_with(|| pass.empty());
            pass.add(tallies, Block { rows: rows.len(), columns: &columns, ..block })?;
            if periods.len() > MOST_PERIODS {
                return Err(too_many());
            }
        }
        Ok(())
    };
    let mut others = Vec::new();
    let mut periods =
        source.scan(&wanted, run.progress, Periods::new, add, |_, more| others.extend(more))?;
    for (period, more) in others {
        pass.merge(periods.entry(period).or_insert_with(|| pass.empty()), more)?;
    }
    if periods.len() > MOST_PERIODS {
        return Err(too_many());
    }
    let mut periods = Vec::from_iter(periods);
    let number = |period: &Option<String>| {
        period.as_deref().and_then(|text| text.parse().ok()).unwrap_or(f64::INFINITY)
    };
    periods.sort_by(|(a, _), (b, _)| {
        number(a).total_cmp(&number(b)).then((a.is_none(), a).cmp(&(b.is_none(), b)))
    });
    Ok(periods)
}

fn pick<'a>(values: &'a Values, rows: &[usize]) -> Values<'a> {
    match lend(values) {
        binning::Values::Numbers(numbers) => {
            rows.iter().map(|&row| numbers[row]).collect::<Vec<_>>().into()
        }
        binning::Values::Text { codes, names } => Values::Text {
            codes: rows.iter().map(|&row| codes[row]).collect(),
            names: names.into(),
        },
    }
}
