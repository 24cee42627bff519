//! NumPy arrays as the engine's columns, without a copy.

use dendrobin::table::{Field, Kind};
use dendrobin::{Column, Source, Table, Values};
use numpy::ndarray::Dimension;
use numpy::{
    Element, PyArray, PyArray1, PyArray2, PyArrayDyn, PyArrayMethods, PyUntypedArrayMethods,
};
use pyo3::prelude::*;

use crate::error::{Result, refuse};

/// The values of an aligned array in C order.
pub(crate) fn slice<'a, T: Element, D: Dimension>(
    array: &'a Bound<'_, PyArray<T, D>>,
) -> Result<&'a [T]> {
    // SAFETY: `array` keeps the buffer alive, and this crate writes only to arrays that it has just
    // made. numpy's checked borrows would add nothing, as they cannot see what Python does, and
    // they take time quadratic in the number of columns that share one buffer.
    match unsafe { array.as_slice() } {
        Ok(values) if array.is_c_contiguous() => Ok(values),
        _ => refuse("the engine needs aligned arrays in C order"),
    }
}

/// Whether this is a plain array that [`slice`] takes as doubles. Asking NumPy would add a tenth
/// to the time of a small tree.
#[pyfunction]
pub(crate) fn is_ready(values: &Bound<'_, PyAny>) -> bool {
    let array = values.cast_exact::<PyArrayDyn<f64>>();
    array.is_ok_and(|array| array.is_c_contiguous() && array.is_aligned())
}

/// A column's values: numbers, the codes of text, or days.
#[derive(FromPyObject)]
enum Array<'py> {
    Numbers(Bound<'py, PyArray1<f64>>),
    Codes(Bound<'py, PyArray1<u32>>),
    Days(Bound<'py, PyArray1<i32>>),
}

/// A `dendrobin._columns.Column`: its values, names, kind and role.
#[derive(FromPyObject)]
pub(crate) struct Typed<'py>(Array<'py>, Vec<String>, Option<String>, Option<String>);

/// A table, as `dendrobin._frames.Rows` gives it.
#[derive(FromPyObject)]
pub(crate) enum Columns<'py> {
    Each(Vec<(String, Typed<'py>)>),
    /// The names, and an array whose rows are the columns.
    Block(Vec<String>, Bound<'py, PyArray2<f64>>),
}

impl Columns<'_> {
    pub(crate) fn source(&self) -> Result<Source<'_>> {
        let each = match self {
            Self::Each(each) => each,
            Self::Block(names, block) => {
                let values = slice(block)?.chunks(block.shape()[1].max(1));
                let columns =
                    names.iter().zip(values).map(|(name, values)| Column::new(name, values));
                return Ok(Table::new(columns.collect())?.into());
            }
        };
        let (mut columns, mut schema) = (Vec::with_capacity(each.len()), Vec::new());
        for (name, Typed(array, names, kind, role)) in each {
            let values = match array {
                Array::Numbers(numbers) => slice(numbers)?.into(),
                Array::Codes(codes) => {
                    Values::Text { codes: slice(codes)?.into(), names: names.into() }
                }
                Array::Days(days) => Values::Dates(slice(days)?.into()),
            };
            columns.push(Column::new(name, values));
            let Some(kind) = kind.as_ref().and_then(|kind| kind.parse().ok()) else { continue };
            let role = role.as_ref().and_then(|role| role.parse().ok()).unwrap_or_default();
            let field = Field { role, ..Field::new(name, kind) };
            schema.push(match kind {
                Kind::Ordered => Field { levels: names.clone(), ..field },
                _ => field,
            });
        }
        Ok(Source::from(Table::new(columns)?).declare(schema)?)
    }
}

/// The effort of a job that reads each value a few times.
pub(crate) fn cells(source: &Source) -> usize {
    source.rows().saturating_mul(source.fields().len())
}
