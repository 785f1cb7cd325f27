//! Context-specific abstractions of a simulator that is written in Python.

use std::collections::BTreeMap;

use pyo3::prelude::*;
use tampr::contexts::{self, Agent, Context, Fault, Masking, Outcome, Sampling, Search, Space, Training};
use tampr::learn::Trainer;

use crate::convert::class;
use crate::error::{argument, unknown};
use crate::experience::on_every_core;

pub(crate) fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<Abstraction>()?;
    module.add_class::<Selector>()
}

/// A smaller problem: a context, which holds variables to some of their values, and the variables that matter within it.
#[pyclass(module = "tampr.contexts", frozen)]
struct Abstraction(contexts::Abstraction);

#[pymethods]
impl Abstraction {
    /// Finds what matters by sampling the simulator. Without `drops`, every variable is kept.
    #[new]
    #[pyo3(signature = (simulator, context, *, drops = true, pairs = 100, resamples = 25, draws = 4, seed = 0))]
    fn new(
        simulator: Bound<'_, PyAny>,
        context: BTreeMap<usize, Vec<u32>>,
        drops: bool,
        pairs: usize,
        resamples: usize,
        draws: usize,
        seed: u64,
    ) -> PyResult<Self> {
        let context = context.into_iter().fold(Context::default(), |all, (variable, values)| all.and(variable, values));
        let (mut simulator, sampling) = (Simulator::new(simulator)?, Sampling { pairs, resamples, draws, seed });
        let abstraction = match drops {
            true => contexts::Abstraction::learn(&mut simulator, context, sampling),
            false => contexts::Abstraction::limbo_only(&simulator, context),
        };
        abstraction.map(Self).map_err(raised)
    }

    /// One with no context, which keeps of the variables that no action affects only those that add more than `price` to
    /// the reward from the `starts`. It plans as `run` does with the same keywords.
    #[staticmethod]
    #[pyo3(signature = (
        simulator, starts, *, price = 0.5, pairs = 2000, search = "breadth-first", limit = 10_000, horizon = 100, seed = 0
    ))]
    #[expect(clippy::too_many_arguments)]
    fn mask(
        simulator: Bound<'_, PyAny>,
        starts: Vec<Vec<u32>>,
        price: f64,
        pairs: usize,
        search: &str,
        limit: usize,
        horizon: usize,
        seed: u64,
    ) -> PyResult<Self> {
        let (mut simulator, agent) = (Simulator::new(simulator)?, agent(search, limit, horizon, seed)?);
        agent.learn_mask(&mut simulator, &starts, Masking { price, pairs }).map(Self).map_err(raised)
    }

    /// For each variable, whether it matters.
    #[getter]
    fn kept(&self) -> Vec<bool> {
        self.0.kept().to_vec()
    }

    /// Plans here, or in the whole problem where that fails, and acts in the simulator. `limit` counts a breadth-first
    /// search's states, or the rollouts for each step.
    #[pyo3(signature = (simulator, state, *, search = "breadth-first", limit = 10_000, horizon = 100, seed = 0))]
    fn run<'py>(
        &self,
        simulator: Bound<'py, PyAny>,
        state: Vec<u32>,
        search: &str,
        limit: usize,
        horizon: usize,
        seed: u64,
    ) -> PyResult<Bound<'py, PyAny>> {
        let (record, agent) =
            (class(simulator.py(), "tampr.contexts", "Episode")?, agent(search, limit, horizon, seed)?);
        let it = agent.run(&mut Simulator::new(simulator)?, &self.0, &state).map_err(raised)?;
        record.call1((it.actions, it.reward, it.is_success, it.work, it.fallbacks))
    }
}

fn agent(search: &str, limit: usize, horizon: usize, seed: u64) -> PyResult<Agent> {
    let searches = [
        ("breadth-first", Search::BreadthFirst { states: limit }),
        ("exhaustive", Search::Exhaustive { states: limit }),
        ("monte-carlo", Search::MonteCarlo { rollouts: limit, depth: horizon }),
    ];
    let named = searches.into_iter().find(|(name, _)| *name == search);
    let (_, search) = named.ok_or_else(|| unknown("search", search, searches.map(|(name, _)| name)))?;
    Ok(Agent { search, horizon, seed })
}

/// Learns which choice scores highest, from tasks that each have features and a score for every choice.
#[pyclass(module = "tampr.contexts", frozen)]
struct Selector(contexts::Selector);

#[pymethods]
impl Selector {
    #[new]
    #[pyo3(signature = (tasks, *, seed = 0, steps = Trainer::DEFAULT_STEPS))]
    fn new(py: Python<'_>, tasks: Vec<(Vec<f32>, Vec<f32>)>, seed: u64, steps: usize) -> PyResult<Self> {
        let trained = on_every_core(py, |watch| {
            contexts::Selector::train(&tasks, Training { seed, steps, on_step: &mut |_| !watch.is_interrupted() })
        });
        trained?.map(Self).map_err(argument)
    }

    /// The index of the best choice for a task.
    fn select(&self, features: Vec<f32>) -> PyResult<usize> {
        self.0.select(&features).ok_or_else(|| argument(format!("expected {} features", self.0.shape()[0])))
    }
}

/// Nearly all the time goes into its calls, so the GIL is kept, and Python looks for Ctrl-C by itself.
struct Simulator<'py> {
    step: Bound<'py, PyAny>,
    space: Space,
}

impl<'py> Simulator<'py> {
    fn new(object: Bound<'py, PyAny>) -> PyResult<Self> {
        let (sizes, actions) = (object.getattr("sizes")?.extract()?, object.getattr("actions")?.extract()?);
        let space = Space { sizes, actions, rewarded: object.getattr("rewarded")?.extract()? };
        Ok(Self { step: object.getattr("step")?, space })
    }
}

impl contexts::Simulator for Simulator<'_> {
    fn space(&self) -> Space {
        self.space.clone()
    }

    fn step(&mut self, state: &mut [u32], action: usize, seed: u64, _: &[bool]) -> Result<Outcome, Fault> {
        let (next, reward, is_final): (Vec<u32>, _, _) = self.step.call1((&*state, action, seed))?.extract()?;
        if next.len() != state.len() {
            return Err(argument(format!("`step` gave {} variables, not {}", next.len(), state.len())).into());
        }
        state.copy_from_slice(&next);
        Ok(Outcome { reward, is_final })
    }
}

/// The simulator's own exception, if that is the cause.
fn raised(error: contexts::Error) -> PyErr {
    match error {
        contexts::Error::Foreign(fault) => fault.downcast().map_or_else(|other| argument(other.to_string()), |it| *it),
        other => argument(other.to_string()),
    }
}
