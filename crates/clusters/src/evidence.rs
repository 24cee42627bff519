//! The evidence for each number of clusters.
//!
//! Silhouettes need all pairs, so a large table is sampled. Each row is drawn with a known chance
//! and then stands for the inverse of that chance (Horvitz and Thompson 1952). The chance is raised
//! in small clusters, so that none is missed.

use hierarchy::{Metric, Progress, Space};
use serde::{Deserialize, Serialize};

use crate::Result;
use crate::cut::{Layout, Level};
use crate::data::gather;
use crate::items::{Items, Partition};
use crate::silhouette::{Lineup, Segments};

/// Figures that need all pairs are exact up to this many leaves, and come from a sample beyond.
/// For silhouettes the limit also depends on the number of columns.
pub const EXACT_ROWS: usize = 5_000;
/// Silhouettes are exact while all pairs cost no more than in a table of this shape.
const BUDGET_ROWS: f64 = 20_000.0;
const BUDGET_COLUMNS: usize = 8;
/// They are exact up to this many leaves at any cost, since a smaller sample would be too rough.
const ALWAYS_EXACT: usize = 2_000;
/// The candidates run from 2 clusters to this many.
pub const MOST_CANDIDATES: usize = 20;
/// The rows that a sample expects from the whole table, as a share of the most that would be exact,
/// and from each cluster.
const SAMPLE_SHARE: f64 = 0.8;
const SAMPLE_OF_CLUSTER: f64 = 40.0;
/// A cut with more clusters would need a sample as costly as all pairs.
const MOST_SAMPLED_CLUSTERS: usize = 100;

/// How well one number of clusters fits.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Candidate {
    /// The number of clusters.
    pub clusters: usize,
    /// The mean silhouette, from -1 to 1. Rows without a cluster count as 0.
    pub silhouette: f64,
    /// The variance between clusters over that within. It needs complete rows under a norm, and
    /// some variance within.
    pub calinski_harabasz: Option<f64>,
    /// The height of the lowest merge that the cut undoes.
    pub height: f64,
    /// How far that lies above the next merge.
    pub gap: f64,
}

/// The candidates, in order of their number of clusters.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Evidence {
    /// From 2 clusters up, as far as the distinct rows and the least size allow.
    pub candidates: Vec<Candidate>,
    /// The number of leaves that the silhouettes come from, if not all.
    pub sample: Option<usize>,
}

/// Scores cuts of one tree.
pub(crate) struct Judge<'a> {
    pub(crate) items: &'a Items,
    pub(crate) space: &'a Space<'a>,
    pub(crate) layout: &'a Layout<'a>,
}

impl Judge<'_> {
    /// The evidence, and the cut that each candidate stands for, up to `most` clusters.
    pub(crate) fn evidence(
        &self,
        most: usize,
        progress: Progress,
    ) -> Result<(Evidence, Vec<Level>)> {
        let mut levels = self.layout.levels(2..most + 1);
        levels.retain(|level| self.layout.heights(level.branches).1 > 0.0);
        if levels.is_empty() {
            return Ok(Default::default());
        }
        let partitions: Vec<Partition> =
            levels.iter().map(|level| level.clusters.clone()).collect();
        let (silhouettes, sample) = self.silhouettes(&partitions, progress)?;
        let ratios = self.variance_ratios(&partitions);
        let candidates = levels.iter().enumerate().map(|(index, level)| {
            let (below, height) = self.layout.heights(level.branches);
            Candidate {
                clusters: level.clusters.len(),
                silhouette: silhouettes[index],
                calinski_harabasz: ratios[index],
                height,
                gap: height - below,
            }
        });
        Ok((Evidence { candidates: candidates.collect(), sample }, levels))
    }

    /// The silhouette of a cut that is not a candidate.
    pub(crate) fn silhouette(
        &self,
        clusters: &Partition,
        progress: Progress,
    ) -> Result<Option<f64>> {
        let most = if self.is_sampled() { MOST_SAMPLED_CLUSTERS } else { EXACT_ROWS };
        if !(2..=most).contains(&clusters.len()) {
            return Ok(None);
        }
        Ok(self.silhouettes(std::slice::from_ref(clusters), progress)?.0.pop())
    }

    /// The most leaves whose silhouettes are exact. Only Euclidean distances are always cheap.
    fn exact_rows(&self) -> usize {
        let narrowness = BUDGET_COLUMNS as f64 / self.items.width().max(BUDGET_COLUMNS) as f64;
        let rows = ((BUDGET_ROWS * narrowness.sqrt()) as usize).max(ALWAYS_EXACT);
        let euclidean =
            self.space.measure().is_some_and(|measure| measure.metric() == Metric::Euclidean);
        if euclidean { rows } else { rows.min(EXACT_ROWS) }
    }

    fn is_sampled(&self) -> bool {
        self.items.len() > self.exact_rows()
    }

    fn silhouettes(
        &self,
        partitions: &[Partition],
        progress: Progress,
    ) -> Result<(Vec<f64>, Option<usize>)> {
        let (positions, chances): (Vec<usize>, Vec<f64>) = if self.is_sampled() {
            self.sample(partitions)
        } else {
            (0..self.items.len()).map(|position| (position, 1.0)).unzip()
        };
        let chosen = gather(&self.layout.leaves, &positions);
        let weights = || chosen.iter().map(|&item| self.items.weight(item)).zip(&chances);
        let lineup = Lineup {
            space: self.space.select(&chosen),
            width: self.items.width(),
            weights: weights().map(|(weight, chance)| weight / chance).collect(),
            selves: weights().map(|(weight, chance)| weight.min(1.0) / chance).collect(),
        };
        let index = |position| positions.partition_point(|&chosen| chosen < position);
        let narrowed =
            |cut: &Partition| cut.iter().map(|span| index(span.start)..index(span.end)).collect();
        let partitions: Vec<Partition> = partitions.iter().map(narrowed).collect();
        let sample = (chosen.len() < self.items.len()).then_some(chosen.len());
        Ok((lineup.silhouettes(&partitions, progress)?, sample))
    }

    /// Positions in the leaf order, and the chance that each had.
    fn sample(&self, partitions: &[Partition]) -> (Vec<usize>, Vec<f64>) {
        let rows = self.items.len();
        let expected = SAMPLE_SHARE * self.exact_rows().min(EXACT_ROWS) as f64;
        let overall = expected / self.layout.weight(&(0..rows));
        let mut rates = vec![overall; rows];
        for span in partitions.iter().flatten() {
            let rate = SAMPLE_OF_CLUSTER / self.layout.weight(span);
            if rate > overall {
                rates[span.clone()].iter_mut().for_each(|old| *old = old.max(rate));
            }
        }
        let lots = self.items.lots();
        let drawn = self.layout.leaves.iter().enumerate().filter_map(|(position, &item)| {
            let chance = (rates[position] * self.items.weight(item)).min(1.0);
            (lots[item] < chance).then_some((position, chance))
        });
        drawn.unzip()
    }

    /// Calinski and Harabasz's index, from each segment's weight, mean and squared error.
    fn variance_ratios(&self, partitions: &[Partition]) -> Vec<Option<f64>> {
        if !self.items.have_means() {
            return vec![None; partitions.len()];
        }
        let (segments, gap) = (Segments::of(partitions), self.items.squared_gap());
        let scatter = |span: std::ops::Range<usize>| {
            let members = &self.layout.leaves[span.clone()];
            let mean = self.items.mean(members);
            let error =
                |&item: &usize| self.items.weight(item) * gap(self.items.points.row(item), &mean);
            Scatter {
                weight: self.layout.weight(&span),
                error: members.iter().map(error).sum(),
                mean,
            }
        };
        let scatters: Vec<Scatter> = segments.iter().map(scatter).collect();
        let ratio = |cut: &Partition| {
            let pooled = |span| Scatter::pool(&scatters[segments.within(span)], &gap);
            let clusters: Vec<Scatter> = cut.iter().map(pooled).collect();
            let within: f64 = clusters.iter().map(|cluster| cluster.error).sum();
            let (all, count) = (Scatter::pool(&clusters, &gap), clusters.len() as f64);
            let ratio = (all.error - within) / (count - 1.0) / (within / (all.weight - count));
            (ratio.is_finite() && ratio >= 0.0).then_some(ratio)
        };
        partitions.iter().map(ratio).collect()
    }
}

/// The weight, mean and squared error of some items.
#[derive(Clone)]
struct Scatter {
    weight: f64,
    mean: Vec<f64>,
    error: f64,
}

impl Scatter {
    fn pool(parts: &[Self], gap: &impl Fn(&[f64], &[f64]) -> f64) -> Self {
        let mut all = parts[0].clone();
        for part in &parts[1..] {
            let share = part.weight / (all.weight + part.weight);
            all.error += part.error + all.weight * share * gap(&all.mean, &part.mean);
            all.mean
                .iter_mut()
                .zip(&part.mean)
                .for_each(|(mean, other)| *mean += (other - *mean) * share);
            all.weight += part.weight;
        }
        all
    }
}
