//! Python's objects as the planner's values. Those that can be hashed are the same if equal, and others if identical.

use std::cell::RefCell;
use std::collections::HashMap;
use std::fmt;
use std::rc::Rc;

use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyString, PyTuple};
use tampr::streams::{Tuple, Value};

struct Object(Py<PyAny>);

impl fmt::Debug for Object {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Python::attach(|py| write!(f, "{}", self.0.bind(py)))
    }
}

/// Clones share one table.
#[derive(Clone)]
pub(super) struct Values(Rc<Table>);

struct Table {
    /// Each object that can be hashed, as the first that was equal to it.
    firsts: Py<PyDict>,
    /// By address. A value keeps its object alive, so no address is used twice.
    values: RefCell<HashMap<usize, Value>>,
}

impl Values {
    pub(super) fn new(py: Python) -> Self {
        Self(Rc::new(Table { firsts: PyDict::new(py).unbind(), values: RefCell::default() }))
    }

    pub(super) fn of(&self, object: &Bound<PyAny>) -> PyResult<Value> {
        let (py, firsts) = (object.py(), self.0.firsts.bind(object.py()));
        let first = match firsts.get_item(object) {
            Ok(Some(first)) => first,
            Ok(None) => firsts.set_item(object, object).map(|()| object.clone())?,
            Err(error) if error.is_instance_of::<PyTypeError>(py) => object.clone(),
            Err(error) => return Err(error),
        };
        let mut values = self.0.values.borrow_mut();
        Ok(values.entry(first.as_ptr().addr()).or_insert_with(|| Value::unique(Object(first.unbind()))).clone())
    }

    pub(super) fn all<'py>(&self, objects: impl Iterator<Item = PyResult<Bound<'py, PyAny>>>) -> PyResult<Vec<Value>> {
        objects.map(|object| self.of(&object?)).collect()
    }
}

pub(super) fn object<'py>(py: Python<'py>, value: &Value) -> Bound<'py, PyAny> {
    value.get().map_or_else(|| py.None(), |Object(object)| object.clone_ref(py)).into_bound(py)
}

pub(super) fn objects<'py>(py: Python<'py>, values: &[Value]) -> PyResult<Bound<'py, PyTuple>> {
    PyTuple::new(py, values.iter().map(|value| object(py, value)))
}

/// `(name, *values)`.
pub(super) fn tuple<'py>(py: Python<'py>, Tuple { name, values }: &Tuple) -> PyResult<Bound<'py, PyTuple>> {
    let items = [PyString::new(py, name).into_any()].into_iter().chain(values.iter().map(|value| object(py, value)));
    PyTuple::new(py, items.collect::<Vec<_>>())
}
