//! From a problem to a plan, within limits.

use std::time::{Duration, Instant};

use crate::budget::Budget;
use crate::search::{self, Searchable};
use crate::{Domain, Operator, Plan, Problem, Step, Task};

/// A difference of equal costs can fall this far below 0.
const ROUNDING: f64 = 1e-9;

/// Finds plans. The same problem gives the same first plan; the clock only decides when to stop.
#[must_use]
pub struct Solver<'a> {
    is_optimal: bool,
    improvement: Duration,
    time_limit: Duration,
    memory_limit: usize,
    is_cancelled: Box<dyn Fn() -> bool + Send + Sync + 'a>,
}

/// A plan that reaches the goal.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Solution {
    /// The steps.
    pub plan: Plan,
    /// The sum of their costs, and of any that the problem starts with.
    pub cost: f64,
    /// Whether it is proved that no plan is cheaper.
    pub is_optimal: bool,
    /// What it took to find.
    pub statistics: Statistics,
}

/// The work behind a [`Solution`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Statistics {
    /// The ground operators that can bear on the goal.
    pub operators: usize,
    /// How often the distance of a state from the goal was estimated.
    pub evaluations: usize,
    /// The time taken to ground the problem and drop what has no bearing on the goal.
    pub grounding: Duration,
    /// All the time after that.
    pub search: Duration,
}

/// Why there is no plan.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum NoPlan {
    /// No plan exists.
    #[error("proved unsolvable: no sequence of actions reaches the goal")]
    Unsolvable,
    /// The time limit was reached. A plan may exist.
    #[error("out of time: a plan may still exist")]
    OutOfTime,
    /// The memory limit was reached. A plan may exist.
    #[error("out of memory: a plan may still exist")]
    OutOfMemory,
    /// The caller asked to stop. A plan may exist.
    #[error("cancelled: a plan may still exist")]
    Cancelled,
    /// The problem does not pass [`Problem::check`], or an action has a negative cost. This is the reason.
    #[error("the problem is malformed: {0}")]
    Malformed(String),
}

impl<'a> Solver<'a> {
    /// The memory limit of a new solver, in bytes.
    pub const DEFAULT_MEMORY_LIMIT: usize = 2 << 30;

    /// A solver that returns the first plan that it finds, with no time limit and the default memory limit.
    pub fn new() -> Self {
        Self {
            is_optimal: false,
            improvement: Duration::ZERO,
            time_limit: Duration::MAX,
            memory_limit: Self::DEFAULT_MEMORY_LIMIT,
            is_cancelled: Box::new(|| false),
        }
    }

    /// Sets whether only a cheapest plan will do. Proving that can take far longer than finding a plan.
    pub fn optimal(self, is_optimal: bool) -> Self {
        Self { is_optimal, ..self }
    }

    /// Sets how long to go on lowering the cost of the first plan. A limit or a proof of optimality ends that sooner.
    pub fn improve(self, improvement: Duration) -> Self {
        Self { improvement, ..self }
    }

    /// Sets how long everything may take. [`Duration::MAX`] is no limit.
    pub fn time_limit(self, time_limit: Duration) -> Self {
        Self { time_limit, ..self }
    }

    /// Sets about how many bytes the ground task and the search may hold.
    pub fn memory_limit(self, memory_limit: usize) -> Self {
        Self { memory_limit, ..self }
    }

    /// Stops soon after `is_cancelled`, which is called often, returns true. A plan that is at hand is still returned.
    pub fn cancel_when(self, is_cancelled: impl Fn() -> bool + Send + Sync + 'a) -> Self {
        Self { is_cancelled: Box::new(is_cancelled), ..self }
    }

    /// A plan for `problem`, which must have been made for `domain`.
    pub fn solve(&self, domain: &Domain, problem: &Problem) -> Result<Solution, NoPlan> {
        let start = Instant::now();
        problem.check(domain).map_err(NoPlan::Malformed)?;
        let budget = Budget::new(start.checked_add(self.time_limit), self.memory_limit, &self.is_cancelled);
        let step = |operator: &Operator| Step {
            action: domain.actions[operator.action].name.clone(),
            arguments: operator.arguments.iter().map(|&object| problem.objects[object].name.clone()).collect(),
        };
        let check_costs = |task: &Task| match task.operators.iter().find(|operator| operator.cost < -ROUNDING) {
            Some(operator) => Err(NoPlan::Malformed(format!(
                "{} costs {}, and a search cannot use a negative cost",
                step(operator),
                operator.cost
            ))),
            None => Ok(()),
        };
        let task = Task::ground_within(domain, problem, &budget)?;
        // A negative cost that has no bearing on the goal does not hinder the search, but no plan is then the cheapest.
        let has_optimum = match check_costs(&task) {
            Err(fault) if self.is_optimal => return Err(fault),
            checked => checked.is_ok(),
        };
        let task = task.pruned();
        check_costs(&task)?;
        let grounding = start.elapsed();

        let budget = budget.less(task.bytes());
        let searchable = Searchable::new(&task);
        let (path, is_optimal) = if self.is_optimal {
            (search::cheapest_plan(&searchable, u64::MAX, &budget)?, true)
        } else {
            let mut best =
                search::without_needless_steps(&searchable, search::any_plan(&searchable, &budget)?, &budget);
            let budget = budget.until(Instant::now().checked_add(self.improvement));
            let is_optimal = search::improve(&searchable, &mut best, &budget).is_ok();
            (best, is_optimal && has_optimum)
        };

        let operators = || path.iter().map(|&operator| &task.operators[operator as usize]);
        Ok(Solution {
            plan: Plan { steps: operators().map(step).collect() },
            cost: crate::plan::total(problem.initial_cost(domain), operators().map(|operator| operator.cost)),
            is_optimal,
            statistics: Statistics {
                operators: task.operators.len(),
                evaluations: searchable.evaluations.get(),
                grounding,
                search: start.elapsed() - grounding,
            },
        })
    }
}

impl Default for Solver<'_> {
    fn default() -> Self {
        Self::new()
    }
}
