//! Planning with samplers that are written in Python. `tampr.pddlstream` puts PDDLStream's interface on top of this.

mod procedures;
mod values;

use pyo3::prelude::*;
use pyo3::types::PyTuple;
use tampr::streams::{Algorithm, Error, Kind, Pattern, Problem, Solver, Tuple};

use crate::convert::duration;
use crate::error::{argument, unknown};
use crate::interrupt::{Watch, interruptible};
use values::Values;

pub(crate) fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(solve, module)?)?;
    module.add_function(wrap_pyfunction!(facts_behind_goal, module)?)
}

const ALGORITHMS: [(&str, Algorithm); 4] = [
    ("incremental", Algorithm::Incremental),
    ("focused", Algorithm::Focused),
    ("binding", Algorithm::Binding),
    ("adaptive", Algorithm::Adaptive),
];

type Named = (String, Vec<Py<PyAny>>);
/// The name of a variable, or else a value, or else anything.
type Argument = (Option<String>, Vec<Py<PyAny>>);
type Outline = Vec<(String, Vec<Argument>)>;

/// The attributes of a `tampr.pddlstream._problem.Statement`.
#[derive(FromPyObject)]
struct Statement {
    domain: String,
    streams: Vec<String>,
    constants: Vec<(String, Py<PyAny>)>,
    facts: Vec<Named>,
    numbers: Vec<(Named, f64)>,
    goal: Named,
    outlines: Option<Vec<Outline>>,
    is_exact: bool,
    procedure_for: Py<PyAny>,
}

impl Statement {
    fn problem(&self, py: Python, watch: &Watch) -> PyResult<Problem<'static>> {
        let values = Values::new(py);
        let streams: Vec<&str> = self.streams.iter().map(String::as_str).collect();
        let mut problem = Problem::parse(&self.domain, &streams).map_err(fault)?;
        let all = |objects: &[Py<PyAny>]| {
            objects.iter().map(|object| values.of(object.bind(py))).collect::<PyResult<Vec<_>>>()
        };
        for (name, object) in &self.constants {
            problem.constant(name, values.of(object.bind(py))?);
        }
        for (predicate, objects) in &self.facts {
            problem.fact(predicate, all(objects)?);
        }
        for ((function, objects), number) in &self.numbers {
            problem.number(function, all(objects)?, *number);
        }
        problem.goal(&self.goal.0, all(&self.goal.1)?);
        if let Some(outlines) = &self.outlines {
            let pattern = |(variable, value): &Argument| {
                Ok(variable
                    .clone()
                    .map(Pattern::Variable)
                    .or(all(value)?.pop().map(Pattern::Value))
                    .unwrap_or(Pattern::Any))
            };
            let step = |(name, arguments): &(String, Vec<Argument>)| {
                Ok((name.clone(), arguments.iter().map(pattern).collect::<PyResult<_>>()?))
            };
            let outlines = outlines.iter().map(|outline| outline.iter().map(step).collect());
            problem.outlines(outlines.collect::<PyResult<_>>()?, self.is_exact);
        }
        for external in problem.externals().to_vec() {
            let (kind, outputs) = match external.kind {
                Kind::Stream { outputs, .. } => ("stream", outputs),
                Kind::Predicate => ("predicate", 0),
                Kind::Function => ("function", 0),
            };
            let procedure = self.procedure_for.bind(py).call1((&external.name, kind, outputs))?;
            procedures::attach(&mut problem, &external, procedure.extract()?, &values, watch);
        }
        Ok(problem)
    }
}

/// The keys of the dictionary that `tampr.pddlstream.algorithms.meta.solve` makes.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Options {
    algorithm: String,
    unit_costs: bool,
    optimal: bool,
    success_cost: f64,
    max_cost: f64,
    effort_weight: f64,
    search_sample_ratio: f64,
    initial_complexity: f64,
    complexity_step: f64,
    max_complexity: f64,
    max_iterations: f64,
    max_planner_time: f64,
    max_time: f64,
    max_memory: f64,
}

impl Options {
    fn solver<'a>(&self) -> PyResult<Solver<'a>> {
        let algorithm = ALGORITHMS.iter().find(|(name, _)| *name == self.algorithm);
        let (_, algorithm) =
            algorithm.ok_or_else(|| unknown("algorithm", &self.algorithm, ALGORITHMS.map(|(name, _)| name)))?;
        let count = |name: &str, number: f64| match number >= 0.0 {
            true => Ok(number as usize),
            false => Err(argument(format!("`{name}` must be 0 or more, but is {number}"))),
        };
        let solver = Solver::new()
            .algorithm(*algorithm)
            .unit_costs(self.unit_costs)
            .optimal(self.optimal)
            .success_cost(self.success_cost)
            .max_cost(self.max_cost)
            .effort_weight(self.effort_weight)
            .sampling_ratio(self.search_sample_ratio)
            .levels(
                count("initial_complexity", self.initial_complexity)?,
                count("complexity_step", self.complexity_step)?,
                count("max_complexity", self.max_complexity)?,
            )
            .max_searches(count("max_iterations", self.max_iterations)?)
            .search_time_limit(duration("max_planner_time", self.max_planner_time)?)
            .time_limit(duration("max_time", self.max_time)?);
        let kibibytes = count("max_memory", self.max_memory)?;
        Ok(if self.max_memory.is_finite() { solver.memory_limit(kibibytes.saturating_mul(1024)) } else { solver })
    }
}

type Facts<'py> = Vec<Bound<'py, PyTuple>>;

/// The steps, the cost and the preimage of a plan, or else why there is none; and all facts that are known.
#[pyfunction]
fn solve<'py>(py: Python<'py>, statement: Statement, options: Options) -> PyResult<(Bound<'py, PyAny>, Facts<'py>)> {
    let outcome = run(py, &statement, Some(&options), |solver, problem| solver.solve(problem))?;
    let plan = match &outcome.plan {
        Ok(plan) => (tuples(py, &plan.steps)?, plan.cost, tuples(py, &plan.preimage)?).into_pyobject(py)?.into_any(),
        Err(reason) => {
            let absent = outcome.never_true.iter().map(|name| format!("; nothing makes `{name}` true"));
            format!("{reason}{}", String::from_iter(absent)).into_pyobject(py)?.into_any()
        }
    };
    Ok((plan, tuples(py, &outcome.facts)?))
}

/// The changeable initial facts that are met by going back from the goal, but not through an `ignored` predicate.
#[pyfunction]
fn facts_behind_goal<'py>(py: Python<'py>, statement: Statement, ignored: Vec<String>) -> PyResult<Facts<'py>> {
    let ignored: Vec<&str> = ignored.iter().map(String::as_str).collect();
    tuples(py, &run(py, &statement, None, |solver, problem| solver.facts_behind_goal(problem, &ignored))?)
}

fn run<T: Send>(
    py: Python,
    statement: &Statement,
    options: Option<&Options>,
    work: impl FnOnce(Solver, Problem) -> Result<T, Error> + Send,
) -> PyResult<T> {
    interruptible(py, |watch| {
        let solver = options.map_or(Ok(Solver::new()), Options::solver)?;
        let problem = Python::attach(|py| statement.problem(py, watch))?;
        work(solver.cancel_when(|| watch.is_interrupted()), problem).map_err(fault)
    })?
}

fn tuples<'py>(py: Python<'py>, tuples: &[Tuple]) -> PyResult<Facts<'py>> {
    tuples.iter().map(|tuple| values::tuple(py, tuple)).collect()
}

fn fault(error: Error) -> PyErr {
    argument(error.to_string())
}
