//! Skills whose policies are Python functions.

use std::sync::{Mutex, PoisonError};

use pyo3::prelude::*;
use pyo3::types::{PyFrozenSet, PyTuple};
use tampr::operators::{self, LearnedSkill, Step, Turn};
use tampr::pddl::Problem;

use super::simulator::Foreign;
use super::{Sentence, raise, record};

/// A set of skills, and a planner that chains them. At first there is one for each action in the text of a PDDL domain,
/// whose policy is the simulator's action of that name.
#[pyclass(module = "tampr.operators")]
// A class must be `Sync`, but every method borrows it alone, so this is never locked.
pub(super) struct Skills(Mutex<operators::Skills>);

#[pymethods]
impl Skills {
    #[new]
    #[pyo3(signature = (domain, *, replans = 50, tries = 3))]
    fn new(domain: &str, replans: usize, tries: usize) -> PyResult<Self> {
        let skills = operators::Skills::new(domain).map_err(|error| raise(error, domain))?;
        Ok(Self(Mutex::new(skills.replans(replans).tries(tries))))
    }

    /// Adds a skill whose operator is the text of a PDDL `(:action …)`. The policy takes a `Turn`, and returns its next
    /// action or `None`. It is not asked once the effects hold.
    fn register(&mut self, operator: &str, policy: Py<PyAny>) -> PyResult<()> {
        let ask = move |turn: &Turn| {
            let step = Python::attach(|py| -> PyResult<Option<Sentence>> {
                let facts = PyFrozenSet::new(py, Sentence::facts(turn.facts))?;
                let turn = record(py, "Turn", (PyTuple::new(py, turn.arguments)?, facts, turn.steps))?;
                policy.bind(py).call1((turn,))?.extract()
            });
            Ok(step?.map(|sentence| sentence.0))
        };
        self.inner().register(operator, ask).map_err(|error| raise(error, operator))
    }

    /// Adds a skill that runs others in order. Their arguments are the operator's parameters, such as `?x`.
    fn register_sequence(&mut self, operator: &str, calls: Vec<Sentence>) -> PyResult<()> {
        let calls: Vec<Step> = calls.into_iter().map(|call| call.0).collect();
        self.inner().register_sequence(operator, &calls).map_err(|error| raise(error, operator))
    }

    /// Plans with only these skills first, and with all but the sequences if that fails.
    fn prefer(&mut self, names: Vec<String>) -> PyResult<()> {
        self.inner().prefer(&names).map_err(|error| raise(error, ""))
    }

    /// The skills that would solve the text of a PDDL problem, with each sequence written out, or `None`.
    fn plan(&mut self, py: Python, problem: &str) -> PyResult<Option<Vec<Sentence>>> {
        let (problem, skills) = (self.problem(problem)?, self.inner());
        Ok(py.detach(move || skills.plan(&problem)).map(|plan| Sentence::list(plan.steps)))
    }

    /// Acts until a goal holds, from the state that the simulator is in. The goal is a PDDL formula.
    fn achieve<'py>(&mut self, py: Python<'py>, simulator: Py<PyAny>, goal: &str) -> PyResult<Bound<'py, PyAny>> {
        let done = py.detach(|| self.inner().achieve(&mut Foreign(simulator), goal)).map_err(|it| raise(it, goal))?;
        record(py, "Execution", (done.is_achieved, Sentence::list(done.actions), done.surprises))
    }

    /// Learns sequences from the `training` problems, and keeps them if they halve the work on the `held_out` ones.
    fn learn<'py>(
        &mut self,
        py: Python<'py>,
        training: Vec<String>,
        held_out: Vec<String>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let mut parse = |texts: Vec<String>| texts.iter().map(|text| self.problem(text)).collect::<PyResult<Vec<_>>>();
        let (training, held_out) = (parse(training)?, parse(held_out)?);
        let lesson = py.detach(|| self.inner().learn(&training, &held_out)).map_err(|error| raise(error, ""))?;
        let skill = |it: LearnedSkill| record(py, "LearnedSkill", (it.name, it.operator, Sentence::list(it.calls)));
        let list = |skills: Vec<LearnedSkill>| skills.into_iter().map(skill).collect::<PyResult<Vec<_>>>();
        record(py, "Lesson", (list(lesson.kept)?, list(lesson.dropped)?, lesson.preferred, lesson.speedup))
    }
}

impl Skills {
    fn inner(&mut self) -> &mut operators::Skills {
        self.0.get_mut().unwrap_or_else(PoisonError::into_inner)
    }

    fn problem(&mut self, text: &str) -> PyResult<Problem> {
        Problem::parse(self.inner().domain(), text).map_err(|error| raise(error, text))
    }
}
