//! One class for Rust's explorer and its learner, and what they learn.

use pyo3::prelude::*;
use tampr::operators::{self, Error, Explorer, Vocabulary};

use super::simulator::{Foreign, objects};
use super::{Sentence, raise};
use crate::error::argument;

/// Learns the operators of a PDDL domain, of whose text it reads only the declarations and the actions' parameters.
#[pyclass(module = "tampr.operators")]
pub(super) struct Learner(Explorer);

#[pymethods]
impl Learner {
    #[new]
    #[pyo3(signature = (vocabulary, *, strategy = "doubt", seed = 0, episode_length = 25))]
    fn new(vocabulary: &str, strategy: &str, seed: u64, episode_length: usize) -> PyResult<Self> {
        let explorer = Vocabulary::parse(vocabulary).map_err(Error::from).and_then(|it| Explorer::new(&it));
        let explorer = explorer.map_err(|error| raise(error, vocabulary))?;
        Ok(Self(explorer.seed(seed).strategy(strategy.parse().map_err(argument)?).episode_length(episode_length)))
    }

    /// Tries this many actions, from a new episode. It returns the learning curve: each change in the `score` of the
    /// model, with the steps until then.
    #[pyo3(signature = (simulator, steps, score = None))]
    fn explore(
        &mut self,
        py: Python,
        simulator: Py<PyAny>,
        steps: usize,
        score: Option<Py<PyAny>>,
    ) -> PyResult<Vec<(usize, f64)>> {
        let measure = |model: &operators::Model| {
            let Some(score) = &score else { return Ok(0.0) };
            let value: PyResult<f64> = Python::attach(|py| score.call1(py, (Model(model.clone()),))?.extract(py));
            value.map_err(|exception| Error::Foreign(exception.into()))
        };
        let curve = py.detach(|| self.0.run(&mut Foreign(simulator), steps, measure)).map_err(|it| raise(it, ""))?;
        Ok(if score.is_some() { curve.points } else { Vec::new() })
    }

    /// Takes note of one transition.
    fn observe(
        &mut self,
        objects: &Bound<PyAny>,
        before: &Bound<PyAny>,
        action: Sentence,
        after: &Bound<PyAny>,
    ) -> PyResult<()> {
        let (objects, before, after) = (self::objects(objects)?, Sentence::texts(before)?, Sentence::texts(after)?);
        self.0.learner().observe(&objects, &before, &action.0, &after).map_err(|error| raise(error, ""))
    }

    /// Takes note of every transition in the text of a log.
    fn read_log(&mut self, py: Python, text: &str) -> PyResult<()> {
        py.detach(|| self.0.learner().read_log(text)).map_err(|error| raise(error, text))
    }

    /// Every transition so far, as the text of a log.
    fn log(&mut self) -> String {
        self.0.learner().log()
    }

    /// The operators that best account for every transition so far.
    fn model(&mut self, py: Python) -> Model {
        Model(py.detach(|| self.0.learner().model().clone()))
    }
}

/// Learned operators. `str` gives a domain file: PDDL, or PPDDL if an action was seen to be chancy.
#[pyclass(module = "tampr.operators", frozen)]
pub(super) struct Model(pub(super) operators::Model);

#[pymethods]
impl Model {
    /// Plain PDDL, in which each action works and has its likeliest outcome.
    #[getter]
    fn likeliest(&self) -> &str {
        self.0.likeliest()
    }

    fn __str__(&self) -> String {
        self.0.to_string()
    }
}
