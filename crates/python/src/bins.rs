//! The binning job and its model.

use std::path::PathBuf;

use dendrobin::binning::{
    self, ColumnKind, ColumnOptions, IndexType, Indexes, IndexesMut, Outcome, Rule,
};
use dendrobin::{DriftOptions, Edit, Encode, Encoded, Model, SparseOnehot, Values};
use numpy::ndarray::Array2;
use numpy::{Element, IntoPyArray, PyArray1, PyArrayMethods};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::columns::{Columns, cells, slice};
use crate::error::{Notices, Result, noted, refuse};
use crate::options::{self, read};
use crate::run::Limits;
use crate::show::{Document, Frame, Picture, frame};

type Noted<T> = Result<(T, Notices)>;

#[pyfunction]
pub(crate) fn discretize<'py>(
    values: &Bound<'py, PyArray1<f64>>,
    options: &Bound<'py, PyDict>,
    limits: &Limits,
) -> Result<Bound<'py, PyAny>> {
    /// NumPy allocates the indexes, because it asks for huge pages.
    fn fill<'py, T: Element>(
        values: &Bound<'py, PyArray1<f64>>,
        options: ColumnOptions,
        limits: &Limits,
        lend: fn(&mut [T]) -> IndexesMut<'_>,
    ) -> Result<Bound<'py, PyAny>> {
        let (py, values) = (values.py(), slice(values)?);
        let indexes = PyArray1::<T>::zeros(py, values.len(), false);
        let mut borrowed = indexes.readwrite();
        let buffer = lend(borrowed.as_slice_mut().expect("a new array is contiguous"));
        limits.run(py, values.len(), |run| {
            let memory = (values.len() > 1 << 20).then(|| run.budget());
            Ok(binning::discretize(
                values,
                &ColumnOptions { memory, ..options },
                buffer,
                run.progress,
            )?)
        })?;
        Ok(indexes.into_any())
    }
    let options = options::read_all::<ColumnOptions>(options)?;
    match IndexType::for_bins(options.most_bins()) {
        IndexType::I8 => fill(values, options, limits, |buffer| IndexesMut::I8(buffer)),
        IndexType::I16 => fill(values, options, limits, |buffer| IndexesMut::I16(buffer)),
        IndexType::I32 => fill(values, options, limits, |buffer| IndexesMut::I32(buffer)),
    }
}

#[pyfunction]
pub(crate) fn fit_bins(
    columns: Columns<'_>,
    options: &Bound<'_, PyDict>,
    limits: &Limits,
    ask: Option<Py<PyAny>>,
) -> Result<BinModel> {
    let (py, source, options) = (options.py(), columns.source()?, options::bin_options(options)?);
    limits
        .fit(py, cells(&source), &source, ask, |data, run| dendrobin::bin(data, &options, run))
        .map(BinModel)
}

fn encoding(encode: Bound<'_, PyAny>) -> Result<Encode> {
    read("encode", &encode)
}

/// An array, or for words a pair of each row's code and the words. The code -1 is missing.
fn array(py: Python<'_>, column: Encoded) -> PyResult<Py<PyAny>> {
    match column {
        Encoded::Integers(Indexes::I8(values)) => values.into_pyarray(py).into_py_any(py),
        Encoded::Integers(Indexes::I16(values)) => values.into_pyarray(py).into_py_any(py),
        Encoded::Integers(Indexes::I32(values)) => values.into_pyarray(py).into_py_any(py),
        Encoded::Numbers(values) => values.into_pyarray(py).into_py_any(py),
        Encoded::Labels(codes, names) => {
            let codes = Vec::from_iter(codes.into_iter().map(u32::cast_signed));
            (codes.into_pyarray(py), names).into_py_any(py)
        }
    }
}

/// The columns as the rows of one array, if all are bytes or all are doubles.
fn block(py: Python<'_>, columns: &[Encoded]) -> Option<Py<PyAny>> {
    let bytes = block_of(py, columns, |column| match column {
        Encoded::Integers(Indexes::I8(values)) => Some(values),
        _ => None,
    });
    bytes.or_else(|| {
        block_of(py, columns, |column| match column {
            Encoded::Numbers(values) => Some(values),
            _ => None,
        })
    })
}

fn block_of<T: Element + Copy>(
    py: Python<'_>,
    columns: &[Encoded],
    values: fn(&Encoded) -> Option<&[T]>,
) -> Option<Py<PyAny>> {
    let each: Vec<&[T]> = columns.iter().map(values).collect::<Option<_>>()?;
    let block = Array2::from_shape_vec((each.len(), each.first()?.len()), each.concat()).ok()?;
    Some(block.into_pyarray(py).into_any().unbind())
}

#[pyclass(frozen, module = "dendrobin._engine")]
pub(crate) struct BinModel(pub dendrobin::BinModel);

#[pymethods]
impl BinModel {
    #[new]
    fn new(json: &str) -> Result<Self> {
        match Model::from_json(json)? {
            Model::Bins(model) => Ok(BinModel(model)),
            other => refuse(format!("the model holds {}, not bins", other.holds())),
        }
    }

    fn __getnewargs__(&self) -> (String,) {
        (Model::Bins(self.0.clone()).to_json(),)
    }

    fn save(&self, py: Python<'_>, path: PathBuf, encode: Bound<'_, PyAny>) -> Result<()> {
        let model = Model::Bins(self.0.with_encode(encoding(encode)?)?);
        Ok(py.detach(|| model.save(path))?)
    }

    fn names(&self) -> Vec<&str> {
        self.0.columns().iter().map(|column| column.name()).collect()
    }

    fn notices(&self) -> Notices {
        Notices(self.0.notices())
    }

    /// The names of the target and of the weights.
    fn roles(&self) -> (Option<&str>, Option<&str>) {
        (self.0.target(), self.0.weights())
    }

    fn event(&self) -> Option<&str> {
        match self.0.outcome() {
            Outcome::Classes { names, event } => Some(&names[event.as_ref()?.class]),
            _ => None,
        }
    }

    fn arguments(&self, py: Python<'_>) -> PyResult<Py<PyAny>> {
        options::keywords::<dendrobin::BinOptions>(py, self.0.arguments())
    }

    fn cuts<'py>(&self, py: Python<'py>) -> Vec<(&str, Bound<'py, PyArray1<f64>>)> {
        let cuts = self.0.columns().iter().filter_map(|column| match column.bins().rule() {
            Rule::Numbers { cuts, .. } => Some((column.name(), PyArray1::from_slice(py, cuts))),
            Rule::Text { .. } => None,
        });
        cuts.collect()
    }

    /// What each numeric column's numbers stand for: plain, days or seconds.
    fn units(&self) -> Vec<(&str, String)> {
        let numeric = self.0.columns().iter().filter(|c| c.bins().kind() == ColumnKind::Numbers);
        numeric.map(|column| (column.name(), column.bins().unit().to_string())).collect()
    }

    fn groups(&self) -> Vec<(&str, &Vec<Vec<String>>)> {
        let groups = self.0.columns().iter().filter_map(|column| match column.bins().rule() {
            Rule::Text { groups } => Some((column.name(), groups)),
            Rule::Numbers { .. } => None,
        });
        groups.collect()
    }

    fn encoded_names(&self, encode: Bound<'_, PyAny>) -> Result<Vec<String>> {
        Ok(self.0.encoded_names(encoding(encode)?)?)
    }

    /// An array for each column. A block of columns gives a block, if they are of one common type.
    fn encoded(
        &self,
        columns: Columns<'_>,
        encode: Bound<'_, PyAny>,
        limits: &Limits,
    ) -> Noted<Py<PyAny>> {
        let (py, source, encode) = (encode.py(), columns.source()?, encoding(encode)?);
        let encoded = limits.run(py, cells(&source), |run| self.0.encoded(&source, encode, run))?;
        let (all, notices) = noted(encoded, |all| all);
        if let Columns::Block(..) = columns
            && let Some(block) = block(py, &all)
        {
            return Ok((block, notices));
        }
        let arrays = all.into_iter().map(|one| array(py, one)).collect::<PyResult<Vec<_>>>()?;
        Ok((arrays.into_py_any(py)?, notices))
    }

    /// The column of each 1, where each row starts among them, and the number of columns.
    fn sparse_onehot(&self, py: Python<'_>, columns: Columns, limits: &Limits) -> Noted<Py<PyAny>> {
        let source = columns.source()?;
        let sparse = limits.run(py, cells(&source), |run| self.0.sparse_onehot(&source, run))?;
        let (parts, notices) = noted(sparse, |SparseOnehot { ones, starts, width }| {
            (ones.into_pyarray(py), starts.into_pyarray(py), width)
        });
        Ok((parts.into_py_any(py)?, notices))
    }

    fn decoded(
        &self,
        columns: Columns<'_>,
        encode: Bound<'_, PyAny>,
        limits: &Limits,
    ) -> Result<Vec<Py<PyAny>>> {
        let (py, source, encode) = (encode.py(), columns.source()?, encoding(encode)?);
        let table = limits.run(py, cells(&source), |run| self.0.decode(&source, encode, run))?;
        let arrays = table.into_columns().into_iter().map(|column| match column.values {
            Values::Text { codes, names } => array(py, Encoded::Labels(codes.into(), names.into())),
            other => array(py, Encoded::Numbers(other.as_numbers().unwrap_or_default().into())),
        });
        Ok(arrays.collect::<PyResult<_>>()?)
    }

    fn edit(
        &self,
        columns: Columns<'_>,
        changes: &Bound<'_, PyDict>,

        limits: &Limits,
    ) -> Noted<Self> {
        let mut edit: Edit = options::read_all(changes)?;
        edit.extras = binning::Extras::for_showing(self.0.target().is_some());
        let source = columns.source()?;
        let edited =
            limits.run(changes.py(), cells(&source), |run| self.0.edit(&edit, &source, run));
        Ok(noted(edited?, BinModel))
    }

    fn drift(
        &self,
        py: Python<'_>,
        columns: Columns<'_>,
        by: Option<String>,
        weights: Option<String>,
        limits: &Limits,
    ) -> Noted<DriftReport> {
        let (source, options) =
            (columns.source()?, DriftOptions { by, weights, ..Default::default() });
        let report = limits.run(py, cells(&source), |run| self.0.drift(&source, &options, run))?;
        let notices = Notices(report.notices.clone());
        Ok((DriftReport(report), notices))
    }

    fn sql(
        &self,
        dialect: Bound<'_, PyAny>,
        table: &str,
        encode: Bound<'_, PyAny>,
    ) -> Result<String> {
        Ok(self.0.sql(read("dialect", &dialect)?, table, encoding(encode)?)?)
    }

    fn only(&self, column: &str) -> Result<Self> {
        Ok(BinModel(self.0.only(column)?))
    }

    fn select(&self, columns: Vec<String>) -> Result<Self> {
        Ok(BinModel(self.0.select(&columns)?))
    }

    fn table(&self, py: Python<'_>, column: Option<&str>) -> Result<Frame> {
        frame(py, &column.map_or_else(|| Ok(self.0.all_bins()), |column| self.0.table(column))?)
    }

    fn summary(&self, py: Python<'_>) -> Result<Frame> {
        frame(py, &self.0.summary())
    }

    fn picture(&self) -> Picture {
        Picture(self.0.picture())
    }

    fn document(&self) -> Document {
        Document(self.0.document())
    }

    fn steps(&self) -> Document {
        Document(self.0.steps())
    }

    fn report(&self) -> Document {
        Document(self.0.report())
    }
}

#[pyclass(frozen, module = "dendrobin._engine")]
pub(crate) struct DriftReport(pub dendrobin::DriftReport);

#[pymethods]
impl DriftReport {
    fn by_period(&self, py: Python<'_>, column: &str) -> Result<Frame> {
        frame(py, &self.0.by_period(column)?)
    }

    fn rates(&self, py: Python<'_>, column: &str) -> Result<Frame> {
        frame(py, &self.0.rates(column)?)
    }

    fn psi(&self) -> Vec<(&str, f64)> {
        self.0.columns.iter().map(|column| (column.name.as_str(), column.overall.psi)).collect()
    }

    fn table(&self, py: Python<'_>, column: &str) -> Result<Frame> {
        frame(py, &self.0.table(column)?)
    }

    fn summary(&self, py: Python<'_>) -> Result<Frame> {
        frame(py, &self.0.summary())
    }

    fn picture(&self) -> Picture {
        Picture(self.0.picture())
    }

    fn document(&self) -> Document {
        Document(self.0.document())
    }

    fn report(&self) -> Document {
        Document(self.0.report())
    }
}
