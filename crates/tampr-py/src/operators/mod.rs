//! Learning operators and planning with skills. The work runs without the GIL, and takes it for each call to a simulator
//! or a policy. Python's exceptions pass through as they are.

mod habit;
mod learner;
mod simulator;
mod skills;

use pyo3::prelude::*;
use pyo3::types::PyTuple;
use tampr::InputError;
use tampr::operators::{Error, Step};

use crate::error::{argument, input};

pub(crate) fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<habit::Habit>()?;
    module.add_class::<learner::Learner>()?;
    module.add_class::<learner::Model>()?;
    module.add_class::<simulator::PddlSimulator>()?;
    module.add_class::<skills::Skills>()
}

/// A fact or an action, which Python writes as a tuple of names.
struct Sentence(Step);

impl FromPyObject<'_, '_> for Sentence {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        match object.extract::<Vec<String>>().ok().as_deref().and_then(<[_]>::split_first) {
            Some((name, arguments)) => Ok(Self(Step { action: name.clone(), arguments: arguments.to_vec() })),
            None => {
                Err(argument(format!("expected a tuple of names such as ('on', 'a', 'b'), not {}", object.repr()?)))
            }
        }
    }
}

impl<'py> IntoPyObject<'py> for Sentence {
    type Target = PyTuple;
    type Output = Bound<'py, PyTuple>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        PyTuple::new(py, [vec![self.0.action], self.0.arguments].concat())
    }
}

impl Sentence {
    fn list(steps: Vec<Step>) -> Vec<Self> {
        steps.into_iter().map(Self).collect()
    }

    /// From Rust's `(on a b)`.
    fn facts(texts: &[String]) -> Vec<Self> {
        let fact = |text: &String| {
            let mut words = text.trim_matches(['(', ')']).split(' ').map(str::to_owned);
            Self(Step { action: words.next().unwrap_or_default(), arguments: words.collect() })
        };
        texts.iter().map(fact).collect()
    }

    /// From any iterable of tuples.
    fn texts(facts: &Bound<PyAny>) -> PyResult<Vec<String>> {
        facts.try_iter()?.map(|fact| Ok(fact?.extract::<Self>()?.0.to_string())).collect()
    }
}

/// One of the named tuples in `tampr.operators`.
fn record<'py>(py: Python<'py>, name: &str, fields: impl pyo3::call::PyCallArgs<'py>) -> PyResult<Bound<'py, PyAny>> {
    py.import("tampr.operators")?.getattr(name)?.call1(fields)
}

/// The exception for an error. One in PDDL points into `text`.
fn raise(error: impl Into<Error>, text: &str) -> PyErr {
    match error.into() {
        Error::Text(error) => input(InputError::new(error.message).at(text, error.offset)),
        Error::Foreign(fault) => fault.downcast::<PyErr>().map_or_else(|it| argument(it.to_string()), |it| *it),
        error => argument(error.to_string()),
    }
}
