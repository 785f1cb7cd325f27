//! The choice of algorithm, and its limits.

use std::time::{Duration, Instant};

use crate::{Budget, Grounder};

use crate::streams::algorithm::Planning;
use crate::streams::knowledge::Store;
use crate::streams::model::Model;
use crate::streams::{Error, Outcome, Problem, Tuple};

/// A step between levels that is as good as infinite, but leaves room for more.
const MAX_STEP: usize = 1 << 24;

/// When streams are called.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Algorithm {
    /// Calls every stream up to a level of complexity, searches, and raises the level. It suits cheap samplers.
    Incremental,
    /// Searches with placeholders for outputs, and calls those of the plan's streams whose inputs are known.
    Focused,
    /// Also passes fresh outputs on to the plan's later streams.
    Binding,
    /// Also keeps every candidate plan, and resamples what made it fail.
    #[default]
    Adaptive,
}

/// Finds plans. Work is metered by counts, so the same samples give the same plan; the clock only stops it.
#[must_use]
pub struct Solver<'a> {
    pub(crate) algorithm: Algorithm,
    pub(crate) has_unit_costs: bool,
    pub(crate) is_optimal: bool,
    pub(crate) success_cost: f64,
    pub(crate) max_cost: f64,
    pub(crate) effort_weight: f64,
    pub(crate) sampling_ratio: f64,
    pub(crate) first_level: usize,
    pub(crate) level_step: usize,
    pub(crate) max_level: usize,
    pub(crate) max_searches: usize,
    pub(crate) search_time_limit: Duration,
    time_limit: Duration,
    memory_limit: usize,
    is_cancelled: Box<dyn Fn() -> bool + 'a>,
}

impl<'a> Solver<'a> {
    /// An adaptive solver that returns its first plan, with no time limit and a memory limit of 2 GiB.
    pub fn new() -> Self {
        Self {
            algorithm: Algorithm::Adaptive,
            has_unit_costs: false,
            is_optimal: false,
            success_cost: f64::INFINITY,
            max_cost: f64::INFINITY,
            effort_weight: 0.0,
            sampling_ratio: 1.0,
            first_level: 0,
            level_step: 1,
            max_level: usize::MAX,
            max_searches: usize::MAX,
            search_time_limit: Duration::MAX,
            time_limit: Duration::MAX,
            memory_limit: crate::Solver::DEFAULT_MEMORY_LIMIT,
            is_cancelled: Box::new(|| false),
        }
    }

    /// Sets the algorithm.
    pub fn algorithm(self, algorithm: Algorithm) -> Self {
        Self { algorithm, ..self }
    }

    /// Sets whether each step costs 1, whatever the domain says.
    pub fn unit_costs(self, has_unit_costs: bool) -> Self {
        Self { has_unit_costs, ..self }
    }

    /// Sets whether each search looks for a cheapest plan among the objects that it has.
    pub fn optimal(self, is_optimal: bool) -> Self {
        Self { is_optimal, ..self }
    }

    /// Goes on until a plan costs less than this. With 0, plans improve until a limit is reached or none can be cheaper.
    pub fn success_cost(self, success_cost: f64) -> Self {
        Self { success_cost, ..self }
    }

    /// Allows only plans that cost less than this.
    pub fn max_cost(self, max_cost: f64) -> Self {
        Self { max_cost, ..self }
    }

    /// Makes searches charge this much for each argument that has yet to be sampled, while costs have no bound.
    pub fn effort_weight(self, effort_weight: f64) -> Self {
        Self { effort_weight, ..self }
    }

    /// Scales how much the adaptive algorithm samples for each unit of search. Less than 0.25 counts as 0.25.
    pub fn sampling_ratio(self, sampling_ratio: f64) -> Self {
        Self { sampling_ratio, ..self }
    }

    /// Sets the first level of complexity, the step by which it rises, and the last. The level of a call is 1 more than
    /// that of the facts that it needs, plus the number of earlier calls with the same inputs.
    pub fn levels(self, first_level: usize, level_step: usize, max_level: usize) -> Self {
        Self { first_level: first_level.min(MAX_STEP), level_step: level_step.min(MAX_STEP), max_level, ..self }
    }

    /// Sets how many searches there may be.
    pub fn max_searches(self, max_searches: usize) -> Self {
        Self { max_searches, ..self }
    }

    /// Sets how long one search may take before the level is raised.
    pub fn search_time_limit(self, search_time_limit: Duration) -> Self {
        Self { search_time_limit, ..self }
    }

    /// Sets how long everything may take. A call of a procedure is never interrupted.
    pub fn time_limit(self, time_limit: Duration) -> Self {
        Self { time_limit, ..self }
    }

    /// Sets about how many bytes a search may hold, and the record of calls as many again, apart from the values.
    pub fn memory_limit(self, memory_limit: usize) -> Self {
        Self { memory_limit, ..self }
    }

    /// Stops soon after `is_cancelled`, which is called often, returns true. A plan that is at hand is still returned.
    pub fn cancel_when(self, is_cancelled: impl Fn() -> bool + 'a) -> Self {
        Self { is_cancelled: Box::new(is_cancelled), ..self }
    }

    /// Plans. Procedures are called on this thread.
    pub fn solve(&self, mut problem: Problem) -> Result<Outcome, Error> {
        self.check()?;
        let budget = Budget::new(Instant::now().checked_add(self.time_limit), self.memory_limit, &self.is_cancelled);
        let (model, values) = Model::new(&mut problem, self)?;
        let store = Store::new(&model, values, problem.procedures, &budget)?;
        Planning::new(self, &model, store, &budget).run()
    }

    /// The changeable initial facts that are met by going back from the goal through the actions that could achieve it,
    /// without passing through a fact of the `ignored` predicates. No stream is called.
    pub fn facts_behind_goal(&self, mut problem: Problem, ignored: &[&str]) -> Result<Vec<Tuple>, Error> {
        let budget = Budget::new(Instant::now().checked_add(self.time_limit), self.memory_limit, &self.is_cancelled);
        let (model, values) = Model::new(&mut problem, self)?;
        let task = Grounder::new(&model.domain, model.problem.clone()).into_task(&budget);
        let task = task.map_err(|limit| Error::Problem(limit.to_string()))?;
        let name = |predicate: usize| &model.domain.predicates[predicate].name;
        let facts =
            task.facts_behind_goal(|predicate| ignored.iter().any(|other| other.to_lowercase() == *name(predicate)));
        Ok(facts.iter().map(|fact| values.tuple(name(fact.predicate), &fact.arguments)).collect())
    }

    fn check(&self) -> Result<(), Error> {
        let numbers = [
            ("success cost", self.success_cost),
            ("maximum cost", self.max_cost),
            ("effort weight", self.effort_weight),
            ("sampling ratio", self.sampling_ratio),
        ];
        let fault = match numbers.iter().find(|(_, number)| number.is_nan() || *number < 0.0) {
            Some((name, number)) => format!("the {name} must be 0 or more, but is {number}"),
            None if self.level_step == 0 => "the step between levels of complexity must be at least 1".to_owned(),
            None => return Ok(()),
        };
        Err(Error::Problem(fault))
    }
}

impl Default for Solver<'_> {
    fn default() -> Self {
        Self::new()
    }
}
