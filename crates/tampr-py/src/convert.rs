//! Arrays, poses and durations, to and from Python.

use std::time::Duration;

use numpy::ndarray::Array2;
use numpy::{IntoPyArray, PyArray1, PyArray2, PyArrayMethods};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use tampr::Pose;

use crate::error::argument;

pub(crate) type Vector<'py> = Bound<'py, PyArray1<f64>>;
pub(crate) type Matrix<'py> = Bound<'py, PyArray2<f64>>;

/// Any sequence of numbers. A NumPy array is copied without making an object of each.
pub(crate) struct Numbers(pub(crate) Vec<f64>);

impl FromPyObject<'_, '_> for Numbers {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        let contiguous = object.cast::<PyArray1<f64>>().ok().and_then(|array| array.to_vec().ok());
        contiguous.map_or_else(|| object.extract(), Ok).map(Self)
    }
}

/// Any sequence of sequences of numbers.
pub(crate) struct Rows(pub(crate) Vec<Vec<f64>>);

impl FromPyObject<'_, '_> for Rows {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        Ok(Self(match object.cast::<PyArray2<f64>>() {
            Ok(array) => array.try_readonly()?.as_array().rows().into_iter().map(|row| row.to_vec()).collect(),
            Err(_) => object.extract::<Vec<Numbers>>()?.into_iter().map(|row| row.0).collect(),
        }))
    }
}

/// A pose, given as a homogeneous matrix.
pub(crate) struct Rigid(pub(crate) Pose);

impl FromPyObject<'_, '_> for Rigid {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        let rows = object.extract::<Rows>().map(|rows| rows.0).unwrap_or_default();
        let rows: Option<Vec<[f64; 4]>> = rows.into_iter().map(|row| row.try_into().ok()).collect();
        let misshapen = || argument("a pose must be a 4 by 4 matrix of numbers, such as `tampr.pose` gives");
        let rows = rows.and_then(|rows| rows.try_into().ok()).ok_or_else(misshapen)?;
        tampr::pose_matrix(rows).map(Self).map_err(|error| argument(error.message()))
    }
}

/// The homogeneous matrix of a pose.
pub(crate) fn pose_matrix<'py>(py: Python<'py>, pose: &Pose) -> Matrix<'py> {
    let matrix = pose.to_matrix();
    Array2::from_shape_fn((4, 4), |entry| matrix[entry]).into_pyarray(py)
}

/// An array with these rows, which keeps its `width` even if there are none.
pub(crate) fn matrix<'py>(
    py: Python<'py>,
    rows: impl ExactSizeIterator<Item: AsRef<[f64]>>,
    width: usize,
) -> PyResult<Matrix<'py>> {
    let (height, mut values) = (rows.len(), Vec::with_capacity(rows.len() * width));
    for row in rows {
        match row.as_ref() {
            row if row.len() == width => values.extend_from_slice(row),
            row => return Err(argument(format!("a row has {} values, not {width}", row.len()))),
        }
    }
    let array = Array2::from_shape_vec((height, width), values).map_err(|error| argument(error.to_string()))?;
    Ok(array.into_pyarray(py))
}

/// The argument `name`, in seconds. Infinity is for ever.
pub(crate) fn duration(name: &str, seconds: f64) -> PyResult<Duration> {
    if seconds >= 0.0 {
        Ok(Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX))
    } else {
        Err(argument(format!("`{name}` must be a number of seconds from 0 up, but is {seconds}")))
    }
}

/// The class `name` of one of the package's Python modules.
pub(crate) fn class<'py>(py: Python<'py>, module: &str, name: &str) -> PyResult<Bound<'py, PyAny>> {
    py.import(module)?.getattr(name)
}

/// What `__reduce__` returns: a call that makes the object again.
pub(crate) type Recipe = Py<pyo3::types::PyTuple>;

/// The recipe `maker(*arguments)`.
pub(crate) fn recipe<'py>(maker: &Bound<'py, PyAny>, arguments: impl IntoPyObject<'py>) -> PyResult<Recipe> {
    Ok((maker, arguments).into_pyobject(maker.py())?.unbind())
}

/// The recipe `maker(**keywords)`.
pub(crate) fn keyword_recipe<'py>(maker: &Bound<'py, PyAny>, keywords: &Bound<'py, PyDict>) -> PyResult<Recipe> {
    recipe(
        &class(maker.py(), "functools", "partial")?.call((maker,), Some(keywords))?,
        pyo3::types::PyTuple::empty(maker.py()),
    )
}

/// Python's `open` leaves a byte order mark at the start of a text.
pub(crate) fn without_mark(text: &str) -> &str {
    text.strip_prefix('\u{feff}').unwrap_or(text)
}

/// The name that a kind of step, cause or violation has in files.
pub(crate) fn kind_name(kind: impl serde::Serialize) -> String {
    serde_json::to_value(kind).ok().and_then(|name| Some(name.as_str()?.to_owned())).unwrap_or_default()
}
