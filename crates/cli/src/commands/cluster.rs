use std::path::PathBuf;

use clap::Args;
use dendrobin::clusters::{Axis, Distance, Missing, Options, Scale};
use dendrobin::hierarchy::Linkage;
use dendrobin::{ClusterOptions, Clustered, Model, Result, Run, Source, Staged};

use crate::answer::{Answer, check_outputs};
use crate::options::{Columns, Input, Results, picture_path, word};

/// A summary reads the rows only twice, so keeping many of them between passes gains little.
const STREAMING_MEMORY: u64 = 1 << 30;

/// Build the tree, cut it and describe the clusters
#[derive(Args)]
#[command(after_help = "\
Examples:
  dendrobin cluster countries.csv --linkage average --steps --plot tree.svg
  dendrobin cluster customers.csv --metric gower --clusters 4 --output segments.csv
  dendrobin cluster events.parquet --summarize 5000 --model clusters.json")]
pub(crate) struct Cluster {
    /// How far apart two clusters are [default: ward for euclidean distances, average for others]
    #[arg(long, value_parser = word::<Linkage>())]
    linkage: Option<Linkage>,
    /// How far apart two rows are: euclidean, sqeuclidean, cityblock, chebyshev, minkowski:P,
    /// cosine, correlation, spearman, hamming, jaccard, canberra, braycurtis, mahalanobis,
    /// seuclidean, gower (takes text too), or precomputed for a table of distances (square, a
    /// triangle or one condensed column)
    #[arg(long, value_name = "M", default_value_t)]
    metric: Distance,
    /// How each column is scaled [default: zscore for euclidean to minkowski above, else none]
    #[arg(long, value_parser = word::<Scale>())]
    scale: Option<Scale>,
    /// The number of clusters [default: the one with the best silhouette]
    #[arg(short = 'k', long, value_name = "K")]
    clusters: Option<usize>,
    /// Cut the tree at this height instead
    #[arg(long, value_name = "H", allow_negative_numbers = true)]
    height: Option<f64>,
    /// Smaller branches are not clusters; their rows get -1
    #[arg(long, value_name = "N")]
    min_size: Option<usize>,
    /// The column that names the rows [default: the first text that differs in every row or
    /// nearly so, or else an identifier]
    #[arg(long, value_name = "COL")]
    label: Option<String>,
    /// What becomes of incomplete rows
    #[arg(long, value_name = "RULE", default_value_t, value_parser = word::<Missing>())]
    missing: Missing,
    /// What to cluster
    #[arg(long, default_value_t, value_parser = word::<Axis>())]
    axis: Axis,
    /// Reduce the rows to at most N centres first: approximate, for any size
    #[arg(long, value_name = "N")]
    summarize: Option<usize>,
    /// Order the leaves so that neighbours are as near as the tree allows
    #[arg(long)]
    optimal_ordering: bool,
    /// Set the linkages side by side
    #[arg(long)]
    compare: bool,
    #[command(flatten)]
    columns: Columns,
    #[command(flatten)]
    results: Results,
    /// Write the tree in Newick format
    #[arg(long, value_name = "FILE", help_heading = "Results")]
    newick: Option<PathBuf>,
    /// Draw the table in the order of its trees (.svg, .png)
    #[arg(long, value_name = "FILE", value_parser = picture_path, help_heading = "Results")]
    heatmap: Option<PathBuf>,
    #[command(flatten)]
    input: Input,
}

impl Cluster {
    pub(super) fn run(&self, run: &Run) -> Result<Answer> {
        let outputs = [&self.results.paths()[..], &[&self.newick, &self.heatmap]].concat();
        check_outputs(&[&self.input.file], &outputs, self.results.printing())?;
        let Self {
            linkage,
            metric,
            scale,
            clusters,
            height,
            min_size,
            missing,
            axis,
            summarize,
            optimal_ordering,
            ..
        } = *self;
        let method = Options {
            linkage,
            metric,
            scale,
            clusters,
            height,
            min_size,
            missing,
            axis,
            summarize,
            optimal_ordering,
        };
        method.settings()?;
        let reading = summarize.map(|_| run.budget().min(STREAMING_MEMORY)).or(run.memory);
        let source = self.input.open(&Run { memory: reading, ..*run })?;
        let selection = self.columns.selection(&source);
        let options =
            ClusterOptions { selection, label: self.label.clone(), method, compare: self.compare };
        let clustered = dendrobin::cluster(&source, &options, run)?;

        let mut answer = Answer::new(clustered.notices());
        self.write_files(&clustered, &source, &mut answer, run)?;
        if self.results.json {
            answer.json = Some(Box::new(move |output, notices| {
                Ok(serde_json::to_writer(output, &clustered.json_with(notices))?)
            }));
        } else {
            answer.text = self.results.text(clustered.document(), || clustered.steps())?;
        }
        Ok(answer)
    }

    fn write_files(
        &self,
        clustered: &Clustered,
        source: &Source,
        answer: &mut Answer,
        run: &Run,
    ) -> Result<()> {
        if let Some(path) = &self.results.model {
            let model = answer.noting(clustered.model(run)?);
            answer.files.push(Model::Clusters(model).stage(path)?);
        }
        if let Some(path) = &self.results.plot {
            answer.picture(&clustered.dendrogram(), path)?;
        }
        if let Some(path) = &self.heatmap {
            answer.picture(&clustered.heatmap(run)?, path)?;
        }
        if let Some(path) = &self.results.report {
            answer.report(&clustered.report_within(run)?, path)?;
        }
        if let Some(path) = &self.newick {
            answer.files.push(Staged::bytes(path, (clustered.newick() + "\n").as_bytes())?);
        }
        if let Some(path) = &self.results.output {
            answer.file(clustered.write(source, path, run)?);
        }
        Ok(())
    }
}
