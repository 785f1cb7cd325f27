//! Python's callables and iterators as the planner's procedures. The watch keeps the first exception that they raise.

use std::rc::Rc;

use pyo3::exceptions::PyTypeError;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyIterator, PyList, PyTuple};
use tampr::streams::{Batch, External, Failure, Hints, Kind, Problem, Tuple};

use super::values::{Values, object, objects, tuple};
use crate::interrupt::Watch;

/// The attributes of a `tampr.pddlstream._problem.Procedure`.
#[derive(FromPyObject)]
pub(super) struct Procedure {
    call: Py<PyAny>,
    lower_bound: Option<Py<PyAny>>,
    /// What the lower bound gets for an argument that has not been sampled.
    placeholder: Py<PyAny>,
    eager: bool,
    p_success: Option<f64>,
    overhead: Option<f64>,
}

pub(super) fn attach(problem: &mut Problem, external: &External, procedure: Procedure, values: &Values, watch: &Watch) {
    let Procedure { call, lower_bound, placeholder, eager, p_success, overhead } = procedure;
    let (name, usual) = (&external.name, Hints::default());
    let (success_rate, overhead) = (p_success.unwrap_or(usual.success_rate), overhead.unwrap_or(usual.overhead));
    problem.hints(name, Hints { is_eager: eager, success_rate, overhead });
    let caller = Rc::new(Caller { name: name.clone(), values: values.clone(), watch: watch.clone() });
    if let Some(lower_bound) = lower_bound {
        let caller = caller.clone();
        problem.lower_bound(name, move |inputs| {
            caller.run(|py| {
                let arguments = inputs.iter().map(|input| {
                    input.as_ref().map_or_else(|| placeholder.bind(py).clone(), |value| object(py, value))
                });
                caller.number(&lower_bound.bind(py).call1(PyTuple::new(py, arguments)?)?)
            })
        });
    }
    if external.kind == Kind::Function {
        problem
            .function(name, move |inputs| caller.run(|py| caller.number(&call.bind(py).call1(objects(py, inputs)?)?)));
        return;
    }
    let has_fluents = matches!(external.kind, Kind::Stream { has_fluents: true, .. });
    problem.stream(name, move |inputs, fluents| {
        caller.run(|py| {
            let keywords = has_fluents.then(|| PyDict::new(py));
            if let Some(keywords) = &keywords {
                keywords
                    .set_item("fluents", fluents.iter().map(|fact| tuple(py, fact)).collect::<PyResult<Vec<_>>>()?)?;
            }
            let batches = call.bind(py).call(objects(py, inputs)?, keywords.as_ref())?;
            // The wrappers for one-off procedures give these, so that no call is spent on finding their end.
            let is_sized = batches.get_type().is(PyList::empty(py).try_iter()?.get_type());
            let left = is_sized.then(|| batches.call_method0(intern!(py, "__length_hint__"))?.extract()).transpose()?;
            let iterator =
                caller.items(&batches, "an iterator of lists: is a wrapper such as `from_fn` missing?")?.unbind();
            Ok(Box::new(Batches { caller: caller.clone(), iterator, left }) as _)
        })
    });
}

/// What is needed to call the procedure of one name.
struct Caller {
    name: String,
    values: Values,
    watch: Watch,
}

impl Caller {
    fn run<T>(&self, call: impl FnOnce(Python) -> PyResult<T>) -> Result<T, Failure> {
        self.watch.call(call).ok_or_else(|| "it raised an exception".into())
    }

    fn misfit(&self, found: &Bound<PyAny>, expected: &str) -> PyErr {
        PyTypeError::new_err(format!("the procedure of `{}` gave {found:?}, but must give {expected}", self.name))
    }

    fn number(&self, found: &Bound<PyAny>) -> PyResult<f64> {
        found.extract().map_err(|_| self.misfit(found, "a number"))
    }

    fn items<'py>(&self, found: &Bound<'py, PyAny>, expected: &str) -> PyResult<Bound<'py, PyIterator>> {
        found.try_iter().map_err(|_| self.misfit(found, expected))
    }

    fn outputs(&self, list: &Bound<PyAny>) -> PyResult<Vec<Vec<tampr::streams::Value>>> {
        let outputs = self.items(list, "a list of output tuples")?;
        outputs.map(|output| self.values.all(self.items(&output?, "a tuple of outputs")?)).collect()
    }

    fn fact(&self, fact: &Bound<PyAny>) -> PyResult<Tuple> {
        let expected = "wild facts that are tuples with a name first";
        let mut items = self.items(fact, expected)?;
        let name = items.next().transpose()?.and_then(|name| name.extract::<String>().ok());
        Ok(Tuple::new(&name.ok_or_else(|| self.misfit(fact, expected))?, self.values.all(items)?))
    }
}

struct Batches {
    caller: Rc<Caller>,
    iterator: Py<PyIterator>,
    /// How many are left, if that is known.
    left: Option<usize>,
}

impl Iterator for Batches {
    type Item = Result<Batch, Failure>;

    fn next(&mut self) -> Option<Self::Item> {
        let Self { caller, iterator, left } = self;
        *left = left.map(|left| left.saturating_sub(1));
        let batch = caller.run(|py| {
            let Some(batch) = iterator.bind(py).clone().next().transpose()? else { return Ok(None) };
            if batch.is_instance_of::<PyList>() || !batch.hasattr(intern!(py, "facts"))? {
                return Ok(Some(Batch { outputs: caller.outputs(&batch)?, facts: Vec::new() }));
            }
            if batch.getattr(intern!(py, "enumerated"))?.is_truthy()? {
                *left = Some(0);
            }
            let facts = batch.getattr(intern!(py, "facts"))?.try_iter()?.map(|fact| caller.fact(&fact?));
            Ok(Some(Batch {
                outputs: caller.outputs(&batch.getattr(intern!(py, "values"))?)?,
                facts: facts.collect::<PyResult<_>>()?,
            }))
        });
        batch.transpose()
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (0, self.left)
    }
}
