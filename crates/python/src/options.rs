//! Keyword arguments as the engine's options. Only their types are checked here.

use std::str::FromStr;

use bytesize::ByteSize;
use dendrobin::binning::{self, Code, Prebins};
use dendrobin::{BinOptions, ClusterOptions, Encode, Error, Selection, clusters};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDict, PyString};
use strum::VariantNames;

use crate::error::{Result, refuse};

/// `plot` and `steps` are given no data, so the fit keeps what they need. With a target, the chart
/// shows the counts and needs no histogram.
pub(crate) fn extras(target: Option<&str>) -> binning::Extras {
    binning::Extras { histogram: target.is_none(), steps: true, medians: false }
}

/// One argument, with the name that a refusal gives it.
pub(crate) struct Given<'a, 'py> {
    name: &'a str,
    value: Bound<'py, PyAny>,
}

impl<'a, 'py> Given<'a, 'py> {
    pub(crate) fn new(name: &'a str, value: Bound<'py, PyAny>) -> Self {
        Given { name, value }
    }

    pub(crate) fn refuse<T>(&self, expected: &str) -> Result<T> {
        refuse(format!("{} cannot be {}: it must be {expected}", self.name, self.value.repr()?))
    }

    pub(crate) fn optional<T>(&self, read: impl FnOnce(&Self) -> Result<T>) -> Result<Option<T>> {
        (!self.value.is_none()).then(|| read(self)).transpose()
    }

    pub(crate) fn value<T: FromPyObjectOwned<'py>>(&self, expected: &str) -> Result<T> {
        self.value.extract().or_else(|_| self.refuse(expected))
    }

    pub(crate) fn word<T: FromStr + VariantNames>(&self) -> Result<T> {
        let word = self.value.extract::<&str>().ok().and_then(|word| word.parse().ok());
        word.map_or_else(|| self.refuse(&format!("one of {}", T::VARIANTS.join(", "))), Ok)
    }

    /// One encoding, or a dict of them by column.
    pub(crate) fn encode(&self) -> Result<Encode> {
        let Ok(own) = self.value.cast::<PyDict>() else { return self.word().map(Encode::All) };
        let given = |value| Given::new(self.name, value);
        let own = own.iter().map(|(name, word)| Ok((given(name).text()?, given(word).word()?)));
        own.collect::<Result<_>>().map(Encode::ByColumn)
    }

    pub(crate) fn count(&self) -> Result<usize> {
        self.value("a whole number above 0")
    }

    pub(crate) fn number(&self) -> Result<f64> {
        self.value("a number")
    }

    pub(crate) fn bytes(&self) -> Result<u64> {
        match self.value.extract::<&str>().map(ByteSize::from_str) {
            Ok(Ok(size)) => Ok(size.as_u64()),
            _ => self.value("a number of bytes, or a size such as '2G'"),
        }
    }

    /// A category, a class or a name, spelled as a column of such values is.
    pub(crate) fn text(&self) -> Result<String> {
        Ok(match self.value.extract::<bool>() {
            Ok(truth) => truth.to_string(),
            Err(_) if self.value.is_instance_of::<PyString>() => self.value("text")?,
            Err(_) => match (self.value.extract::<i128>(), self.value.extract()) {
                (Ok(whole), _) => whole.to_string(),
                (_, Ok(number)) => binning::Decimal(number).to_string(),
                _ => self.refuse("text or a number")?,
            },
        })
    }

    pub(crate) fn code(&self) -> Result<Code> {
        match self.value.extract() {
            Ok(number) if !self.value.is_instance_of::<PyBool>() => Ok(Code::Number(number)),
            _ => self.text().map(|text| text.parse().unwrap_or_else(|never| match never {})),
        }
    }

    /// One value alone stands for a list of one.
    pub(crate) fn list<T>(&self, read: impl Fn(&Self) -> Result<T>) -> Result<Vec<T>> {
        match self.value.try_iter() {
            Ok(items) if !self.value.is_instance_of::<PyString>() => {
                items.map(|item| read(&Given::new(self.name, item?))).collect()
            }
            _ => Ok(vec![read(self)?]),
        }
    }
}

/// Shows `read` each argument that is not `None`.
pub(crate) fn each<'py>(
    arguments: &Bound<'py, PyDict>,
    mut read: impl FnMut(&str, &Given<'_, 'py>) -> Result<()>,
) -> Result<()> {
    for (name, value) in arguments.iter().filter(|(_, value)| !value.is_none()) {
        let name = name.extract()?;
        read(name, &Given::new(name, value))?;
    }
    Ok(())
}

/// Sets one of the options that can differ from column to column.
pub(crate) fn set_limit(options: &mut binning::Options, name: &str, given: &Given) -> Result<()> {
    match name {
        "method" => options.method = Some(given.word()?),
        "n_bins" => options.bins = Some(given.count()?),
        "closed" => options.closed = given.word()?,
        "labels" => options.labels = Some(given.list(Given::text)?),
        "cuts" => options.cuts = Some(given.list(Given::number)?),
        "prebins" if given.value.extract::<&str>().is_ok_and(|word| word == "all") => {
            options.prebins = Some(Prebins::All);
        }
        "prebins" => {
            options.prebins = Some(Prebins::Count(given.value("a whole number or 'all'")?))
        }
        "prebin_method" => options.prebin_method = given.word()?,
        "alpha" => options.alpha = Some(given.number()?),
        "zero_counts" => options.zero_counts = given.word()?,
        "min_share" => options.min_share = Some(given.number()?),
        "trend" => options.trend = Some(given.word()?),
        "special" => options.special = given.list(Given::code)?,
        _ => return refuse(format!("{name} is not an option of a column's bins")),
    }
    Ok(())
}

/// `base`, with the arguments in place of its own values.
pub(crate) fn limits(
    base: binning::Options,
    arguments: &Bound<PyDict>,
) -> Result<binning::Options> {
    let mut options = base;
    each(arguments, |name, given| set_limit(&mut options, name, given))?;
    Ok(options)
}

/// The arguments that [`limits`] would make these options of.
pub(crate) fn limit_arguments<'py>(
    py: Python<'py>,
    options: &binning::Options,
) -> PyResult<Bound<'py, PyDict>> {
    let prebins = options.prebins.map(|prebins| match prebins {
        Prebins::All => "all".into_py_any(py),
        Prebins::Count(count) => count.into_py_any(py),
    });
    let special = options.special.iter().map(|special| code(py, special));
    let special = special.collect::<PyResult<Vec<_>>>()?;
    let arguments = PyDict::new(py);
    arguments.set_item("method", options.method.map(|method| method.to_string()))?;
    arguments.set_item("n_bins", options.bins)?;
    arguments.set_item("closed", options.closed.to_string())?;
    arguments.set_item("labels", &options.labels)?;
    arguments.set_item("cuts", &options.cuts)?;
    arguments.set_item("prebins", prebins.transpose()?)?;
    arguments.set_item("prebin_method", options.prebin_method.to_string())?;
    arguments.set_item("alpha", options.alpha)?;
    arguments.set_item("zero_counts", options.zero_counts.to_string())?;
    arguments.set_item("min_share", options.min_share)?;
    arguments.set_item("trend", options.trend.map(|trend| trend.to_string()))?;
    arguments.set_item("special", (!special.is_empty()).then_some(special))?;
    Ok(arguments)
}

pub(crate) fn code(py: Python<'_>, code: &Code) -> PyResult<Py<PyAny>> {
    match code {
        Code::Number(number) => number.into_py_any(py),
        Code::Text(text) => text.into_py_any(py),
    }
}

fn select(selection: &mut Selection, name: &str, given: &Given) -> Result<()> {
    match name {
        "columns" => selection.columns = Some(given.list(Given::text)?),
        "exclude" => selection.exclude = given.list(Given::text)?,
        "weights" => selection.weights = Some(given.text()?),
        _ => return refuse(format!("{name} is not an option of this job")),
    }
    Ok(())
}

/// The options of a binning job, from what `Binner._options` gives.
pub(crate) fn bin_options(arguments: &Bound<PyDict>) -> Result<BinOptions> {
    let mut options = BinOptions::default();
    let mut by_column: Vec<(String, Bound<PyDict>)> = Vec::new();
    each(arguments, |name, given| {
        match name {
            "target" => options.target = Some(given.text()?),
            "target_kind" => options.target_kind = Some(given.word()?),
            "event" => options.event = Some(given.text()?),
            "encode" => options.encode = given.encode()?,
            "max_correlation" => options.max_correlation = Some(given.number()?),
            "by_column" => by_column = given.value("a list of names and options")?,
            "columns" | "exclude" | "weights" => select(&mut options.selection, name, given)?,
            _ => set_limit(&mut options.each, name, given)?,
        }
        Ok(())
    })?;
    options.each.extras = extras(options.target.as_deref());
    // scikit-learn hands every step its target, and a balanced one is common there.
    options.settle_even_split = true;
    for (name, own) in by_column {
        options.by_column.push((name, limits(options.each.clone(), &own)?));
    }
    Ok(options)
}

/// The options of a clustering job, from what `Clusterer._options` gives.
pub(crate) fn cluster_options(arguments: &Bound<PyDict>) -> Result<ClusterOptions> {
    let mut options = ClusterOptions::default();
    let ClusterOptions { selection, label, method, .. } = &mut options;
    each(arguments, |name, given| {
        match name {
            "n_clusters" => method.clusters = Some(given.count()?),
            "height" => method.height = Some(given.number()?),
            "linkage" => method.linkage = Some(given.word()?),
            "metric" => {
                let name: String = given.value("the name of a metric")?;
                method.metric = name.parse().map_err(Error::Clusters)?;
            }
            "scale" => method.scale = Some(given.word()?),
            "min_size" => method.min_size = Some(given.count()?),
            "missing" => method.missing = given.word()?,
            "axis" => method.axis = given.word()?,
            "summarize" => method.summarize = Some(given.count()?),
            "optimal_ordering" => method.optimal_ordering = given.value("True or False")?,
            "label" => *label = Some(given.text()?),
            _ => select(selection, name, given)?,
        }
        Ok(())
    })?;
    Ok(options)
}

/// The arguments that [`cluster_options`] would make these options of.
pub(crate) fn cluster_arguments<'py>(
    py: Python<'py>,
    options: &clusters::Options,
) -> PyResult<Bound<'py, PyDict>> {
    let arguments = PyDict::new(py);
    arguments.set_item("n_clusters", options.clusters)?;
    arguments.set_item("height", options.height)?;
    arguments.set_item("linkage", options.linkage.map(|linkage| linkage.to_string()))?;
    arguments.set_item("metric", options.metric.to_string())?;
    arguments.set_item("scale", options.scale.map(|scale| scale.to_string()))?;
    arguments.set_item("min_size", options.min_size)?;
    arguments.set_item("missing", options.missing.to_string())?;
    arguments.set_item("axis", options.axis.to_string())?;
    arguments.set_item("summarize", options.summarize)?;
    arguments.set_item("optimal_ordering", options.optimal_ordering)?;
    Ok(arguments)
}
