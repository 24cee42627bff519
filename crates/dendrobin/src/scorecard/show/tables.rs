//! The tables of a card.

use binning::{Bin, BinKind, MISSING, Rule, UNSEEN};
use logit::Estimate;
use render::{Cell, Table};

use crate::bins::{BinColumn, TableBuilder, amount, fixed, p_value};
use crate::scorecard::card::slot;
use crate::scorecard::sample::{BANDS, psi};
use crate::scorecard::{Choice, Count, Sample, Scorecard, Term};

/// The cut-offs of a gains table lie this many parts of the fitted rows apart.
const GAINS_BANDS: usize = 20;

impl Scorecard {
    /// The card: a row for the base points, and one for each bin of each column, with all of its
    /// categories.
    pub fn table(&self) -> Table {
        self.table_of(true)
    }

    /// The same without the categories, and without the bins that no fitted row is in, as those of
    /// a code for all columns.
    pub(super) fn shown_table(&self) -> Table {
        self.table_of(false)
    }

    fn table_of(&self, is_whole: bool) -> Table {
        let is_listed =
            |bin: &Bin, count: &Count| is_whole || bin.kind == BinKind::Regular || count.rows > 0;
        let mut rows = vec![None];
        for ((column, term), counts) in
            self.columns().iter().zip(&self.terms).zip(&self.fitted.bins)
        {
            let bins = column.table().bins.iter().map(|bin| (bin, counts[slot(bin.index)]));
            let listed = bins.filter(|(bin, count)| is_listed(bin, count));
            rows.extend(
                listed.map(|(bin, count)| Some((column, bin, count, term.points[slot(bin.index)]))),
            );
        }
        let total = self.fitted.total().weight();
        let holds = self.columns().iter().map(|column| (column.name(), column.named_contents()));
        let holds = std::collections::BTreeMap::from_iter(holds);
        TableBuilder::new(&rows)
            .column("column", |row| row.map_or("base points", |(column, ..)| column.name()))
            .column("index", |row| row.map(|(_, bin, ..)| Cell::Index(bin.index.into())))
            .column("bin", |row| row.map(|(_, bin, ..)| bin.label.clone()))
            .column("holds", |row| {
                row.and_then(|(column, bin, ..)| holds[column.name()](bin.index))
            })
            .column("rows", |row| row.map(|(_, _, count, _)| Cell::Count(count.rows)))
            .column("share", |row| {
                row.map(|(_, _, count, _)| Cell::Percent(count.weight() / total))
            })
            .column("rate", |row| row.map(|(_, _, count, _)| Cell::Percent(count.rate())))
            .column("woe", |row| row.and_then(|(_, bin, ..)| bin.woe.map(fixed)))
            .column("points", |row| Cell::Index(row.map_or(self.base, |(.., points)| points)))
            .column("", |row| row.map(|(.., points)| Cell::Bar(points as f64)))
            .column("categories", |row| {
                let (column, bin, ..) = row.filter(|_| is_whole)?;
                let Rule::Text { groups } = column.bins().rule() else { return None };
                groups.get(usize::try_from(bin.index).ok()?).map(|group| group.join(", "))
            })
            .finish()
    }

    /// The intercept and each column: its coefficient, standard error, Wald test and VIF.
    pub fn coefficient_table(&self) -> Table {
        let terms = self.columns().iter().zip(&self.terms);
        let terms = terms.map(|(column, term)| {
            (column.name(), term.estimate, Some((term.vif, column.strength())))
        });
        let rows = Vec::from_iter([("intercept", self.intercept, None)].into_iter().chain(terms));
        let z = |estimate: &Estimate| estimate.value / estimate.error;
        TableBuilder::new(&rows)
            .column("column", |&(name, ..)| name)
            .column("coefficient", |(_, estimate, _)| fixed(estimate.value))
            .column("std error", |(_, estimate, _)| fixed(estimate.error))
            .column("z", |(_, estimate, _)| Cell::fixed(z(estimate), 2))
            .column("p", |(_, estimate, _)| p_value(binning::p_value(z(estimate).powi(2), 1)))
            .column("vif", |(.., own)| own.map(|(vif, _)| Cell::fixed(vif, 2)))
            .column("iv", |(.., own)| own.map(|(_, iv)| fixed(iv)))
            .finish()
    }

    /// Every column that was binned: whether it is in, and why.
    pub fn selection_table(&self) -> Table {
        choices(&Vec::from_iter(&self.selection))
    }

    pub(super) fn round_table(&self) -> Table {
        let listed = |names: &[String]| (!names.is_empty()).then(|| names.join(", "));
        TableBuilder::new(&Vec::from_iter((0..).zip(&self.rounds)))
            .column("round", |&(number, _)| Cell::Index(number))
            .column("aic", |(_, round)| Cell::fixed(round.aic, 2))
            .column("dropped", |(_, round)| listed(&round.dropped))
            .column("added", |&(number, round)| {
                listed(&round.added).or((number == 0).then(|| "intercept".into()))
            })
            .finish()
    }

    /// The headings are the rows' numbers, so that many columns fit on a page.
    pub(super) fn correlation_table(&self) -> Table {
        let rows = Vec::from_iter((1..).zip(self.columns().iter().zip(&self.terms)));
        let mut table = TableBuilder::new(&rows);
        table.column("column", |(number, (column, _))| format!("{number}. {}", column.name()));
        for (other, (number, _)) in rows.iter().enumerate() {
            let cell = |(_, (_, term)): &(_, (_, &Term))| Cell::fixed(term.correlations[other], 2);
            table.column(&number.to_string(), cell);
        }
        table.finish()
    }

    /// A row for each named sample: its event rate, the rate that the card expects, the Gini and KS
    /// of the score, and the score's PSI against the fitted rows.
    pub fn performance_table(&self, samples: &[(&str, &Sample)]) -> Table {
        self.performance("sample", samples).finish()
    }

    pub(super) fn performance<'a>(
        &self,
        heading: &str,
        samples: &'a [(&'a str, &'a Sample)],
    ) -> TableBuilder<'a, (&'a str, &'a Sample)> {
        let known = |share: f64| (!share.is_nan()).then_some(Cell::Percent(share));
        let mut table = TableBuilder::new(samples);
        table
            .column(heading, |&(name, _)| name)
            .column("rows", |(_, sample)| Cell::Count(sample.rows()))
            .column("events", |(_, sample)| {
                known(sample.total().rate()).map(|_| amount(sample.total().events))
            })
            .column("rate", |(_, sample)| known(sample.total().rate()))
            .column("expected rate", |(_, sample)| known(sample.total().expected_rate()))
            .column("gini", |(_, sample)| sample.gini().map(fixed))
            .column("ks", |(_, sample)| sample.ks().map(fixed))
            .column("mean score", |(_, sample)| Cell::fixed(sample.mean(), 1))
            .column("psi", |(_, sample)| fixed(sample.psi(&self.fitted)));
        table
    }

    /// A row for each of up to twenty cut-offs, the highest first: what comes of approving the rows
    /// that score at least that, and the rows between it and the cut-off before.
    pub fn gains_table(&self, sample: &Sample) -> Table {
        let (cuts, total) = (self.fitted.cut_offs(GAINS_BANDS), sample.total());
        let lowest =
            sample.scores.first().min(self.fitted.scores.first()).copied().unwrap_or_default();
        let (mut rows, mut approved) = (Vec::new(), Count::default());
        for (cut, band) in [lowest]
            .into_iter()
            .chain(cuts.clone())
            .zip(sample.bands(&cuts))
            .collect::<Vec<_>>()
            .into_iter()
            .rev()
        {
            approved = approved + band;
            rows.push((cut, band, approved));
        }
        TableBuilder::new(&rows)
            .column("cut-off", |&(cut, ..)| Cell::Index(cut))
            .column("approved", |(.., approved)| Cell::Count(approved.rows))
            .column("approval rate", |(.., approved)| {
                Cell::Percent(approved.weight() / total.weight())
            })
            .column("bad rate", |(.., approved)| Cell::Percent(approved.rate()))
            .column("events refused", |(.., approved)| {
                Cell::Percent((1.0 - approved.events / total.events).abs())
            })
            .column("band rows", |(_, band, _)| Cell::Count(band.rows))
            .column("band rate", |(_, band, _)| Cell::Percent(band.rate()))
            .column("band expected", |(_, band, _)| Cell::Percent(band.expected_rate()))
            .finish()
    }

    /// Each sample's share, event rate and expected rate in the deciles of the fitted scores.
    pub(super) fn calibration_table(&self, samples: &[(&str, &Sample)]) -> Table {
        let cuts = self.fitted.cut_offs(BANDS);
        let bands = Vec::from_iter(0..=cuts.len());
        let mut table = TableBuilder::new(&bands);
        table.column("score", |&band| band_label(&cuts, band));
        for (name, sample) in samples {
            let (counts, total) = (sample.bands(&cuts), sample.total());
            table.column(&format!("{name} share"), |&band| {
                Cell::Percent(counts[band].weight() / total.weight())
            });
            if !total.rate().is_nan() {
                table.column(&format!("{name} rate"), |&band| Cell::Percent(counts[band].rate()));
                table.column(&format!("{name} expected"), |&band| {
                    Cell::Percent(counts[band].expected_rate())
                });
            }
        }
        table.finish()
    }

    /// A row for each period, with a `share` for each of a column's bins, or without a column for
    /// each decile of the fitted scores. That is given the bin's count and the period's.
    pub(super) fn period_table(
        &self,
        place: Option<usize>,
        periods: &[(&str, &Sample)],
        share: fn(Count, Count) -> f64,
    ) -> Table {
        let mut table = TableBuilder::new(periods);
        table.column("period", |&(name, _)| name);
        let cell = |count: Count, sample: &Sample| {
            Some(share(count, sample.total())).filter(|share| !share.is_nan()).map(Cell::Percent)
        };
        if let Some(place) = place {
            for index in self.occurring(place, periods) {
                let label = bin_label(&self.columns()[place], index);
                table.column(label, |(_, sample)| cell(sample.bins[place][slot(index)], sample));
            }
        } else {
            let cuts = self.fitted.cut_offs(BANDS);
            for band in 0..=cuts.len() {
                table.column(&band_label(&cuts, band), |(_, it)| cell(it.bands(&cuts)[band], it));
            }
        }
        table.finish()
    }

    /// A column's regular bins, and those others that a row of some sample is in.
    fn occurring(&self, place: usize, samples: &[(&str, &Sample)]) -> Vec<i32> {
        let bins = self.columns()[place].bins();
        let occurs = |&index: &i32| {
            (0..bins.regular() as i32).contains(&index)
                || samples.iter().any(|(_, sample)| sample.bins[place][slot(index)].rows > 0)
        };
        (0..bins.count() as i32).chain([MISSING, UNSEEN]).filter(occurs).collect()
    }

    /// One column's bins in each sample, side by side.
    pub(super) fn column_table(&self, place: usize, samples: &[(&str, &Sample)]) -> Table {
        let (column, fitted) = (&self.columns()[place], &self.fitted.bins[place]);
        let indexes = self.occurring(place, samples);
        let (label, holds) = (|&index: &i32| bin_label(column, index), column.named_contents());
        let mut table = TableBuilder::new(&indexes);
        table
            .column_with_total("bin", label, "psi")
            .column("holds", |&index| holds(index))
            .column("points", |&index| Cell::Index(self.terms[place].points[slot(index)]))
            .column("woe", |&index| column.table().bin(index)?.woe.map(fixed));
        for (name, sample) in samples {
            let (counts, total) = (&sample.bins[place], sample.total());
            let share = |&index: &i32| Cell::Percent(counts[slot(index)].weight() / total.weight());
            table.column(&format!("{name} rows"), |&index| Cell::Count(counts[slot(index)].rows));
            table.column_with_total(&format!("{name} share"), share, fixed(psi(fitted, counts)));
            if !total.rate().is_nan() {
                table.column(&format!("{name} rate"), |&index| {
                    Cell::Percent(counts[slot(index)].rate())
                });
            }
        }
        table.finish()
    }
}

fn band_label(cuts: &[i64], band: usize) -> String {
    match (band.checked_sub(1).map(|before| cuts[before]), cuts.get(band)) {
        (None, None) => "all".into(),
        (None, Some(next)) => format!("under {next}"),
        (Some(from), None) => format!("{from} and over"),
        (Some(from), Some(next)) => format!("{from} to {}", next - 1),
    }
}

fn bin_label(column: &BinColumn, index: i32) -> &str {
    match column.table().bin(index) {
        Some(bin) => &bin.label,
        None if index == MISSING => "missing",
        None => "unseen",
    }
}

pub(super) fn choices(choices: &[&Choice]) -> Table {
    TableBuilder::new(choices)
        .column("column", |choice| choice.column.clone())
        .column("iv", |choice| fixed(choice.iv))
        .column("status", |choice| if choice.fate.is_in() { "in" } else { "out" })
        .column("reason", |choice| choice.fate.to_string())
        .finish()
}
