//! Python objects as simulators, and the PDDL simulator as a Python object.

use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyDict};
use tampr::operators::{self, Fault, Simulator, Step};

use super::learner::Model;
use super::{Sentence, raise};

/// Any object with the methods of `tampr.operators.Simulator`.
pub(super) struct Foreign(pub(super) Py<PyAny>);

impl Foreign {
    fn with<T>(&self, call: impl FnOnce(&Bound<PyAny>) -> PyResult<T>) -> Result<T, Fault> {
        // A native simulator runs no Python, so nothing else would notice Ctrl-C.
        Ok(Python::attach(|py| py.check_signals().and_then(|()| call(self.0.bind(py))))?)
    }
}

impl Simulator for Foreign {
    fn reset(&mut self, seed: u64) -> Result<(), Fault> {
        self.with(|simulator| simulator.call_method1("reset", (seed,)).map(drop))
    }

    fn objects(&mut self) -> Result<Vec<(String, String)>, Fault> {
        self.with(|simulator| objects(&simulator.call_method0("objects")?))
    }

    fn facts(&mut self) -> Result<Vec<String>, Fault> {
        self.with(|simulator| Sentence::texts(&simulator.call_method0("facts")?))
    }

    fn act(&mut self, step: &Step) -> Result<(), Fault> {
        self.with(|simulator| simulator.call_method1("act", (Sentence(step.clone()),)).map(drop))
    }

    fn fork(&self, seed: u64) -> Result<Box<dyn Simulator>, Fault> {
        self.with(|simulator| Ok(Box::new(Self(simulator.call_method1("fork", (seed,))?.unbind())) as _))
    }
}

/// From a mapping of names to types.
pub(super) fn objects(mapping: &Bound<PyAny>) -> PyResult<Vec<(String, String)>> {
    mapping.cast::<pyo3::types::PyMapping>()?.items()?.extract()
}

/// Acts out the text of a PDDL or PPDDL domain. Its episodes take the problems in turn, and ignore their goals.
#[pyclass(module = "tampr.operators")]
pub(super) struct PddlSimulator(operators::PddlSimulator);

#[pymethods]
impl PddlSimulator {
    #[new]
    fn new(domain: &str, problems: Vec<String>) -> PyResult<Self> {
        let mut simulator = operators::PddlSimulator::new(domain).map_err(|error| raise(error, domain))?;
        problems.iter().try_for_each(|text| simulator.add_problem(text).map_err(|error| raise(error, text)))?;
        Ok(Self(simulator))
    }

    /// Starts an episode.
    fn reset(&mut self, seed: u64) -> PyResult<()> {
        self.0.reset(seed).map_err(|fault| raise(fault, ""))
    }

    /// The type of each object.
    fn objects<'py>(&mut self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        self.0.objects().map_err(|fault| raise(fault, ""))?.into_py_dict(py)
    }

    /// All that is true now.
    fn facts(&mut self) -> PyResult<Vec<Sentence>> {
        Ok(Sentence::facts(&self.0.facts().map_err(|fault| raise(fault, ""))?))
    }

    /// Tries an action. One that cannot be done changes nothing.
    fn act(&mut self, action: Sentence) -> PyResult<()> {
        self.0.act(&action.0).map_err(|fault| raise(fault, ""))
    }

    /// A copy in the same state, with luck of its own.
    fn fork(&self, seed: u64) -> Self {
        Self(self.0.with_luck(seed))
    }

    /// The share of the problems that planning with a model solves here, from 0 to 1.
    fn score(&self, py: Python, model: &Model) -> PyResult<f64> {
        py.detach(|| self.0.score(&model.0)).map_err(|error| raise(error, ""))
    }
}
