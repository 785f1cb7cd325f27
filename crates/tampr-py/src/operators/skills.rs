//! Skills whose policies are Python functions.

use std::sync::{Mutex, PoisonError};

use pyo3::prelude::*;
use pyo3::types::{PyFrozenSet, PyTuple};
use tampr::operators::{self, LearnedSkill, Step, Turn};
use tampr::pddl::{Plan, Problem};

use super::simulator::Foreign;
use super::{Sentence, raise, record};
use crate::convert::without_mark;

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

    /// Learns rules that do as some demonstrations do, and adds them as a skill. `plans` are pairs of the texts of a
    /// problem and of a plan, and each episode in the texts of the `logs` is one more.
    #[pyo3(signature = (name, plans = Vec::new(), logs = Vec::new()), text_signature = "($self, name, plans=(), logs=())")]
    fn imitate<'py>(
        &mut self,
        py: Python<'py>,
        name: &str,
        plans: Vec<(String, String)>,
        logs: Vec<String>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let mut shown = Vec::new();
        for (problem, text) in &plans {
            let (problem, plan) = (self.problem(problem)?, Plan::parse(text).map_err(|error| raise(error, text))?);
            shown.push(self.inner().plan_demonstration(&problem, &plan).map_err(|error| raise(error, text))?);
        }
        for text in &logs {
            shown.extend(self.inner().log_demonstrations(text).map_err(|error| raise(error, text))?);
        }
        let policy = py.detach(|| self.inner().imitate(name, &shown)).map_err(|error| raise(error, ""))?;
        record(py, "LearnedPolicy", (policy.operator, policy.rules, policy.success))
    }

    /// Adds a skill whose policy is the text of some rules, as `imitate` writes them.
    fn register_rules(&mut self, operator: &str, rules: &str) -> PyResult<()> {
        let rules = without_mark(rules);
        self.inner().register_rules(operator, rules).map_err(|error| raise(error, rules))
    }

    /// The steps that a skill's rules take from the start of a problem, with no search, or `None` if they fail.
    fn follow(&mut self, py: Python, name: &str, problem: &str) -> PyResult<Option<Vec<Sentence>>> {
        let (problem, skills) = (self.problem(problem)?, self.inner());
        let plan = py.detach(move || skills.follow(name, &problem)).map_err(|error| raise(error, ""))?;
        Ok(plan.map(|plan| Sentence::list(plan.steps)))
    }

    /// Does what a skill's rules say until they stop, from the state that the simulator is in.
    fn run<'py>(&mut self, py: Python<'py>, simulator: Py<PyAny>, name: &str) -> PyResult<Bound<'py, PyAny>> {
        let done = py.detach(|| self.inner().run(&mut Foreign(simulator), name)).map_err(|it| raise(it, ""))?;
        record(py, "Execution", (done.is_achieved, Sentence::list(done.actions), done.surprises))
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
