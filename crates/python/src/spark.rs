//! Jobs on rows that Spark holds. Passes and tallies cross Python as bytes.

use std::sync::OnceLock;

use dendrobin::table::{self, Case, find_name};
use dendrobin::{
    ClusterPass, ClusterTally, Column, Counted, Dataset, Dialect, Error, Pass, Run, Source, Table,
    Tallies,
};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::PyDict;

use crate::bins::{BinModel, DriftReport};
use crate::clusters::Clustered;
use crate::columns::Columns;
use crate::error::{Result, respell_all};
use crate::options::{Given, bin_options, cluster_options};
use crate::run::Limits;

/// Keeps a job on the calling thread, which has Spark's job group and hears Ctrl-C.
const ON_THIS_THREAD: usize = 0;

/// Rows that a Python function passes over. Given a pass and the names of the columns that it
/// reads, the function returns the tally of each part of the rows.
struct Remote<'a> {
    columns: Source<'a>,
    ask: Py<PyAny>,
    raised: OnceLock<PyErr>,
}

impl<'a> Remote<'a> {
    fn new(columns: &'a Columns, ask: Py<PyAny>) -> Result<Self> {
        Ok(Remote { columns: columns.source()?, ask, raised: OnceLock::new() })
    }

    fn parts(&self, pass: Vec<u8>, names: Vec<&str>) -> dendrobin::Result<Vec<PyBackedBytes>> {
        Python::attach(|py| self.ask.bind(py).call1((pass, names))?.extract()).map_err(|raised| {
            self.raised.get_or_init(|| raised);
            table::Error::Cancelled.into()
        })
    }

    /// Runs `job`. An exception from the function ends it, and is raised as it was.
    fn run<T: Send>(
        &self,
        py: Python<'_>,
        limits: &Limits,
        job: impl FnOnce(&Run) -> dendrobin::Result<T> + Send,
    ) -> Result<T> {
        let result = limits.run(py, ON_THIS_THREAD, job);
        self.raised.get().map_or(result, |raised| Err(raised.clone_ref(py).into()))
    }
}

impl Dataset for Remote<'_> {
    fn source(&self) -> &Source<'_> {
        &self.columns
    }

    fn is_remote(&self) -> bool {
        true
    }

    fn answer(&self, pass: &Pass, _: &Run) -> dendrobin::Result<Tallies> {
        let mut all = pass.empty();
        for part in self.parts(pass.to_bytes(), pass.columns().collect())? {
            pass.merge(&mut all, Tallies::from_bytes(&part)?)?;
        }
        Ok(all)
    }
}

#[pyfunction]
pub(crate) fn fit_remote_bins(
    columns: Columns<'_>,
    options: &Bound<'_, PyDict>,
    limits: &Limits,
    ask: Py<PyAny>,
) -> Result<BinModel> {
    let (py, remote, options) = (options.py(), Remote::new(&columns, ask)?, bin_options(options)?);
    remote.run(py, limits, |run| dendrobin::bin(&remote, &options, run)).map(BinModel)
}

#[pyfunction]
pub(crate) fn fit_remote_clusters(
    columns: Columns<'_>,
    options: &Bound<'_, PyDict>,
    limits: &Limits,
    ask: Py<PyAny>,
) -> Result<Clustered> {
    let (py, remote) = (options.py(), Remote::new(&columns, ask)?);
    let options = cluster_options(options)?;
    let mut answer = |pass: &ClusterPass| {
        let mut all = ClusterTally::default();
        for part in remote.parts(pass.to_bytes(), pass.columns().collect())? {
            all.merge(ClusterTally::from_bytes(&part)?);
        }
        Ok(all)
    };
    let fit = |run: &Run| dendrobin::cluster_remote(&remote.columns, &options, run, &mut answer);
    remote.run(py, limits, fit).map(Clustered)
}

/// A worker's tally of `blocks`, for a pass of [`fit_remote_bins`].
#[pyfunction]
pub(crate) fn tally_bins(
    pass: &[u8],
    blocks: &Bound<'_, PyAny>,
    limits: &Limits,
) -> Result<Vec<u8>> {
    let pass = Pass::from_bytes(pass)?;
    let mut all = pass.empty();
    each_block(blocks, limits, |source, run| pass.merge(&mut all, pass.over(source, run)?))?;
    Ok(all.to_bytes())
}

/// A worker's tally of `blocks`, for a pass of [`fit_remote_clusters`].
#[pyfunction]
pub(crate) fn tally_clusters(
    pass: &[u8],
    blocks: &Bound<'_, PyAny>,
    limits: &Limits,
) -> Result<Vec<u8>> {
    let (pass, mut all) = (ClusterPass::from_bytes(pass)?, ClusterTally::default());
    each_block(blocks, limits, |source, run| pass.over(source, run).map(|more| all.merge(more)))?;
    Ok(all.to_bytes())
}

fn each_block(
    blocks: &Bound<'_, PyAny>,
    limits: &Limits,
    mut add: impl FnMut(&Source, &Run) -> dendrobin::Result<()> + Send,
) -> Result<()> {
    for block in blocks.try_iter()? {
        let columns: Columns = block?.extract()?;
        let source = columns.source()?;
        limits.run(blocks.py(), ON_THIS_THREAD, |run| add(&source, run))?;
    }
    Ok(())
}

/// The one of `names` that a job would take `name` for.
#[pyfunction]
pub(crate) fn find_column(names: Vec<String>, name: &str) -> Result<String> {
    let place = find_name(names.iter().map(String::as_str), name).map_err(Error::Table)?;
    Ok(names[place].clone())
}

/// Names for new columns beside those `taken`, and the notices about those that had to change.
#[pyfunction]
pub(crate) fn unused_names(taken: Vec<String>, wanted: Vec<String>) -> (Vec<String>, Vec<String>) {
    let (names, notices) = table::unused_names(taken, wanted, Case::Ignored);
    (names, notices.iter().map(ToString::to_string).collect())
}

/// Whether distinct whole numbers under this name would be left out as an identifier.
#[pyfunction]
pub(crate) fn names_identifier(name: &str, limits: &Limits, py: Python<'_>) -> Result<bool> {
    limits.run(py, ON_THIS_THREAD, |run| {
        let source = Source::from(Table::new(vec![Column::new(name, vec![1.0, 2.0])])?);
        Ok(source.is_identifier(0, run.progress)?)
    })
}

/// The name and the Spark SQL of each encoded column.
#[pyfunction]
pub(crate) fn spark_expressions(
    model: &BinModel,
    encode: Bound<'_, PyAny>,
) -> Result<Vec<(String, String)>> {
    Ok(model.0.sql_expressions(Dialect::Spark, Given::new("encode", encode).encode()?)?)
}

/// `groups` are the first fields of [`Counted`]. `keys` has the target and the period, if named.
#[pyfunction]
pub(crate) fn drift_of_counts(
    py: Python<'_>,
    model: &BinModel,
    groups: (Vec<usize>, Vec<i32>, Vec<u64>, Vec<f64>, bool),
    keys: Columns<'_>,
    names: (Option<String>, Option<String>),
    limits: &Limits,
) -> Result<(DriftReport, Vec<String>)> {
    let ((columns, indexes, rows, weights, fractional), (target, by)) = (groups, names);
    let keys = &keys.source()?;
    let counted = Counted { columns, indexes, rows, weights, fractional, keys, target, by };
    let report = limits.run(py, ON_THIS_THREAD, |run| model.0.drift_of_counts(&counted, run))?;
    let notices = respell_all(&report.notices);
    Ok((DriftReport(report), notices))
}

/// The classes of the model's target: none if it is numeric or absent.
#[pyfunction]
pub(crate) fn count_classes(model: &BinModel) -> usize {
    match model.0.outcome() {
        dendrobin::binning::Outcome::Classes { names, .. } => names.len(),
        _ => 0,
    }
}
