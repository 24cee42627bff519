//! From a space to its tree: distinct points, a plan, an algorithm, and the numbering of its
//! merges.

mod boruvka;
mod connected;
mod cores;
mod divisive;
mod filtered;
mod graph;
mod heap;
mod line;
mod listed;
mod matrix;
mod means;
mod members;
mod merged_rows;
mod neighbours;
mod plan;
mod prim;
mod problem;
mod rounds;
mod square;

use std::ops::ControlFlow;

pub use graph::Graph;
use listed::Listed;
use matrix::Matrix;
use means::Means;
use members::Group;
use merged_rows::MergedRows;
pub(crate) use neighbours::SLACK;
pub use plan::Algorithm;
use plan::Budget;
use problem::Problem;
use square::Square;

use crate::{
    Error, Instructions, Linkage, Metric, Progress, Result, Space, Tree,
    search::{Kind, Near},
    tree::numbering::Link,
    work::Work,
};

/// Nodes are counted in 32 bits.
const MOST_ROWS: usize = i32::MAX as usize;

/// scikit-learn's default for [`BuildOptions::min_samples`].
pub const MIN_SAMPLES: usize = 5;

/// The settings of [`build`] that most calls leave alone.
#[derive(Clone, Copy)]
pub struct BuildOptions<'a> {
    /// A weight above 0 for each row. Whole numbers count as repeats; other weights are rescaled to
    /// a mean of 1.
    pub weights: Option<&'a [f64]>,
    /// Under HDBSCAN, the rows that lie within a row's core distance, itself among them.
    pub min_samples: usize,
    /// If given, only clusters that it links merge. Heights can then fall.
    pub graph: Option<&'a Graph>,
    /// The bytes that the job may allocate. Only asked if it needs more than 4 MB.
    pub memory: &'a (dyn Fn() -> u64 + Sync),
    /// An algorithm to use in place of the planned one.
    pub algorithm: Option<Algorithm>,
    /// The fastest instructions that [`Algorithm::Filtered`] may use, if the processor has them.
    pub instructions: Instructions,
    /// Told how far the job is, and able to cancel it.
    pub progress: Progress<'a>,
}

impl Default for BuildOptions<'_> {
    fn default() -> Self {
        Self {
            weights: None,
            min_samples: MIN_SAMPLES,
            graph: None,
            memory: &|| u64::MAX,
            algorithm: None,
            instructions: Instructions::Vnni,
            progress: &|_| ControlFlow::Continue(()),
        }
    }
}

/// Builds the exact tree of a space's rows.
///
/// The same rows in any order, on any number of threads, give the same tree.
pub fn build(space: &Space, linkage: Linkage, options: &BuildOptions) -> Result<Tree> {
    check_rows(space.len())?;
    if let Some(metric) = space.measure().map(|measure| measure.metric)
        && linkage.needs_euclidean()
        && metric != Metric::Euclidean
    {
        return Err(Error::NeedsEuclidean { linkage, metric });
    }
    if let Some(packed) = space.as_bits() {
        return build(&packed, linkage, options);
    }
    let mut budget = Budget::new(space, linkage, options);
    budget.check_rows()?;
    let weights = counts(options.weights, space.len())?;
    if let Some(graph) = options.graph {
        return build_connected(space, linkage, (graph, weights), &Work::new(options.progress));
    }
    let mut problem = Problem::in_place(space, linkage, weights);
    if linkage == Linkage::Hdbscan {
        let (min_samples, rows) =
            (options.min_samples, problem.weights.iter().sum::<f64>().round() as usize);
        if !(1..=rows).contains(&min_samples) {
            return Err(Error::MinSamples { min_samples, rows });
        }
        problem.min_samples = min_samples;
    }
    // Ward's bounds are divided by weights in single precision.
    problem.job.filters = linkage != Linkage::Ward
        || problem.weights.iter().all(|weight| (1e-9..1e9).contains(weight));
    let work = Work::new(options.progress);
    let (algorithm, mut links) = loop {
        let algorithm = budget.choose(&mut problem)?;
        match run(&mut problem, algorithm, &mut budget, &work)? {
            Some(links) => break (algorithm, links),
            None => problem.job.filters = false,
        }
    };
    let in_order = linkage.can_invert() && algorithm != Algorithm::Line;
    match linkage {
        Linkage::Single | Linkage::Hdbscan | Linkage::Divisive => {}
        Linkage::Centroid | Linkage::Median if in_order => {}
        Linkage::Centroid | Linkage::Median | Linkage::Ward => rounds::raise(&mut links),
        Linkage::Complete | Linkage::Average | Linkage::Weighted => rounds::raise(&mut links),
    }
    problem.into_tree(links, in_order)
}

fn check_rows(rows: usize) -> Result<()> {
    match rows {
        ..2 => Err(Error::TooFewRows { rows }),
        _ if rows > MOST_ROWS => Err(Error::TooManyRows { rows, most: MOST_ROWS }),
        _ => Ok(()),
    }
}

fn build_connected(
    space: &Space,
    linkage: Linkage,
    (graph, weights): (&Graph, Vec<f64>),
    work: &Work,
) -> Result<Tree> {
    Error::check_length("linked rows", space.len(), graph.rows())?;
    if !linkage.takes_graph() {
        return Err(Error::NotConnectable { linkage });
    }
    let mut problem = Problem::new(space, linkage, weights.clone());
    problem.part_repeats(&weights);
    if problem.job.is_geometric() {
        problem.centre();
    }
    let links = connected::link(&problem, graph, work)?;
    problem.into_tree(links, true)
}

/// The merges, unless a trial shows that the filter does not suit the rows.
fn run(
    problem: &mut Problem,
    algorithm: Algorithm,
    budget: &mut Budget,
    work: &Work,
) -> Result<Option<Vec<Link>>> {
    let links = match algorithm {
        _ if problem.len() == 1 => Ok(Vec::new()),
        Algorithm::Filtered => return filtered::link(problem, budget, work),
        Algorithm::Line => Ok(line::link(problem)),
        Algorithm::KdTree => run_indexed(problem, Kind::KdTree, work),
        Algorithm::Blocks => run_indexed(problem, Kind::Blocks, work),
        Algorithm::Square => {
            agglomerate(&mut Square::new(problem)?, problem.len(), problem.linkage, work)
        }
        Algorithm::MergedRows => {
            heap::link(&mut MergedRows::new(problem, work)?, problem.len(), work)
        }
        Algorithm::Matrix => {
            agglomerate(&mut Matrix::new(problem, work)?, problem.len(), problem.linkage, work)
        }
        Algorithm::Listed => {
            let lists = listed::lists::find(problem, budget.options.instructions, work)?;
            let mut listed = Listed::new(problem, lists);
            let links = rounds::link(&mut listed, problem.len(), 1, (work, 0.05))?;
            let mut groups = listed.into_groups();
            budget.check_matrix(problem.len(), groups.len())?;
            problem.expand();
            finish_on_matrix(
                Matrix::of_groups(problem, &mut groups, work)?,
                problem.linkage,
                links,
                &groups,
                work,
            )
        }
        Algorithm::Sweeps => boruvka::link_given(
            problem.given().expect("the plan allows only given distances"),
            work,
        ),
        Algorithm::Prim => prim::link(problem, work),
        Algorithm::Divisive => {
            if problem.job.tabulates(problem.len()) {
                problem.tabulate(work)?;
            }
            divisive::link(problem, work)
        }
    };
    links.map(Some)
}

fn run_indexed(problem: &mut Problem, kind: Kind, work: &Work) -> Result<Vec<Link>> {
    let spans = matches!(problem.linkage, Linkage::Single | Linkage::Hdbscan);
    if !spans {
        problem.centre();
    }
    let index = problem.index(kind, work)?;
    if spans {
        return boruvka::link(problem, index, work);
    }
    let mut means = Means::new(problem, index, work)?;
    let clusters = problem.job.handover(problem.len());
    if clusters == 1 {
        return agglomerate(&mut means, problem.len(), problem.linkage, work);
    }
    let mut links = rounds::link(&mut means, problem.len(), clusters, (work, 0.1))?;
    if problem.linkage != Linkage::Complete {
        links.iter_mut().for_each(|link| link.value = link.value.sqrt());
    }
    let mut groups = means.into_groups();
    finish_on_matrix(
        Matrix::of_groups(problem, &mut groups, work)?,
        problem.linkage,
        links,
        &groups,
        work,
    )
}

/// Adds to `links` the merges of the clusters that they leave.
fn finish_on_matrix(
    mut matrix: Matrix,
    linkage: Linkage,
    mut links: Vec<Link>,
    groups: &[Group],
    work: &Work,
) -> Result<Vec<Link>> {
    let rest = agglomerate(&mut matrix, groups.len(), linkage, work)?;
    let id = |group: u32| groups[group as usize].id;
    links.extend(rest.iter().map(|link| Link { a: id(link.a), b: id(link.b), value: link.value }));
    Ok(links)
}

fn agglomerate(
    clusters: &mut dyn Clusters,
    count: usize,
    linkage: Linkage,
    work: &Work,
) -> Result<Vec<Link>> {
    if linkage.can_invert() {
        heap::link(clusters, count, work)
    } else {
        rounds::link(clusters, count, 1, (work, work.remaining()))
    }
}

/// The live clusters of a tree in the making. A cluster's id is that of its first point.
trait Clusters {
    /// Sets `nearest[id]` for each of `ids`, which ascend. The search is `share` of the job.
    fn search(&mut self, ids: &[u32], nearest: &mut [Near], work: &Work, share: f64) -> Result<()>;

    /// Merges pairs that have no cluster in common. In each, `a` is the lower id and lives on. A
    /// pair's value may be made more precise.
    fn merge(&mut self, pairs: &mut [Link], work: &Work) -> Result<()>;

    /// Whether every search finds the nearest cluster. If not, one that cannot tell answers with a
    /// lower bound and the cluster's own id.
    fn is_always_sure(&self) -> bool {
        true
    }
}

/// How many rows each row counts as, by the rule of [`BuildOptions::weights`].
pub fn counts(weights: Option<&[f64]>, rows: usize) -> Result<Vec<f64>> {
    let Some(weights) = weights else { return Ok(vec![1.0; rows]) };
    Error::check_length("weights", rows, weights.len())?;
    if let Some(row) = weights.iter().position(|&weight| !(weight > 0.0 && weight <= 1e30)) {
        return Err(Error::BadWeight { row, value: weights[row] });
    }
    if weights.iter().all(|weight| weight.fract() == 0.0) {
        return Ok(weights.to_vec());
    }
    // Summed in sorted order, so that the order of the rows leaves no trace.
    let mut sorted = weights.to_vec();
    sorted.sort_unstable_by(f64::total_cmp);
    let mean = sorted.iter().sum::<f64>() / rows as f64;
    Ok(weights.iter().map(|weight| (weight / mean).max(1e-100)).collect())
}
