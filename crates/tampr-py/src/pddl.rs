//! Classical planning.

use std::path::PathBuf;

use pyo3::prelude::*;
use pyo3::types::PyType;
use tampr::InputError;
use tampr::pddl::{Domain, NoPlan, Problem, Solver, TimedPlan, Violation};

use crate::convert::{Recipe, class, duration, recipe, without_mark};
use crate::error::{argument, exception, input};
use crate::interrupt::interruptible;
use crate::planning::Cancellation;

pub(crate) fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<Task>()
}

/// A PDDL domain and a problem in it, from their texts.
#[pyclass(module = "tampr.pddl", frozen)]
struct Task {
    domain: Domain,
    problem: Problem,
    recipe: Recipe,
}

#[pymethods]
impl Task {
    #[new]
    #[classmethod]
    fn new(cls: &Bound<PyType>, domain: &str, problem: &str) -> PyResult<Self> {
        Self::parse(cls, [domain, problem], |_, error| error)
    }

    /// Reads a domain file and a problem file.
    #[classmethod]
    fn load(cls: &Bound<PyType>, domain: PathBuf, problem: PathBuf) -> PyResult<Self> {
        let files = [domain, problem];
        let [domain, problem] = files.each_ref().map(|file| tampr_robot::read_text(file).map_err(input));
        Self::parse(cls, [&domain?, &problem?], |culprit, error| error.in_file(&files[culprit]))
    }

    /// A plan, or else raises `tampr.NoPlan`. `improve` is the seconds to go on lowering the cost of the first plan, and
    /// `memory_limit` is in bytes.
    #[pyo3(signature = (
        *, optimal = false, improve = 0.0, time_limit = f64::INFINITY, memory_limit = Solver::DEFAULT_MEMORY_LIMIT,
        cancellation = None
    ))]
    fn solve<'py>(
        &self,
        py: Python<'py>,
        optimal: bool,
        improve: f64,
        time_limit: f64,
        memory_limit: usize,
        cancellation: Option<&Cancellation>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let (improve, time_limit) = (duration("improve", improve)?, duration("time_limit", time_limit)?);
        let outcome = interruptible(py, |watch| {
            let stop = watch.cancellation(cancellation.map(|it| it.0.clone()));
            let solver = Solver::new().optimal(optimal).improve(improve).time_limit(time_limit);
            solver
                .memory_limit(memory_limit)
                .cancel_when(move || stop.is_cancelled())
                .solve(&self.domain, &self.problem)
        })?;
        let solution = outcome.map_err(no_plan)?;
        let steps: Vec<String> = solution.plan.steps.iter().map(ToString::to_string).collect();
        class(py, "tampr.pddl", "Solution")?.call1((steps, solution.cost, solution.is_optimal))
    }

    /// The cost of a plan, given as its text or as one `(action object …)` for each step. Raises `tampr.Violation` if it
    /// does not solve the problem. Steps whose times differ by no more than a tenth of `tolerance` are simultaneous.
    #[pyo3(signature = (plan, *, tolerance = TimedPlan::DEFAULT_TOLERANCE))]
    fn validate(&self, py: Python<'_>, plan: &Bound<PyAny>, tolerance: f64) -> PyResult<f64> {
        if tolerance.is_nan() || tolerance <= 0.0 {
            return Err(argument(format!("`tolerance` must be positive, but is {tolerance}")));
        }
        let text = plan.extract().or_else(|_| plan.extract::<Vec<String>>().map(|steps| steps.join("\n")))?;
        let mut plan =
            TimedPlan::parse(without_mark(&text)).map_err(|error| input(placed(error, without_mark(&text))))?;
        plan.tolerance = tolerance;
        py.detach(|| plan.validate(&self.domain, &self.problem)).map_err(|violation| {
            let step = match &violation {
                Violation::Unchecked(cause) => return argument(cause),
                Violation::Step { number, .. } => Some(number - 1),
                _ => None,
            };
            exception("Violation", violation, |instance| instance.setattr("step", step))
        })
    }

    fn __reduce__(&self) -> &Recipe {
        &self.recipe
    }
}

impl Task {
    /// `blame` is told which of the two texts is at fault.
    fn parse(cls: &Bound<PyType>, texts: [&str; 2], blame: impl Fn(usize, InputError) -> InputError) -> PyResult<Self> {
        let texts = texts.map(without_mark);
        let parsed = cls.py().detach(|| {
            let domain = Domain::parse(texts[0]).map_err(|error| (0, error))?;
            Ok((Problem::parse(&domain, texts[1]).map_err(|error| (1, error))?, domain))
        });
        let (problem, domain) =
            parsed.map_err(|(culprit, error)| input(blame(culprit, placed(error, texts[culprit]))))?;
        Ok(Self { domain, problem, recipe: recipe(cls, (texts[0], texts[1]))? })
    }
}

fn placed(error: tampr::pddl::Error, text: &str) -> InputError {
    InputError::new(error.message).at(text, error.offset)
}

fn no_plan(failure: NoPlan) -> PyErr {
    let status = match failure {
        NoPlan::Unsolvable => "impossible",
        NoPlan::OutOfTime => "timeout",
        NoPlan::OutOfMemory => "out-of-memory",
        NoPlan::Cancelled => "cancelled",
        _ => return argument(failure.to_string()),
    };
    exception("NoPlan", failure, |instance| instance.setattr("status", status))
}
