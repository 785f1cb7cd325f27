//! Search in a model. A wrong model can make a goal unreachable in a huge space, so all work here is bounded by counts.

use std::sync::atomic::{AtomicUsize, Ordering};

use tampr_pddl::{Domain, Fact, Operator, Problem, Solution, Solver, Task};

use crate::world::{Call, State, World};

const MAX_TASK_BYTES: usize = 256 << 20;

/// A plan, unless there is none or finding it takes more than about `effort` states.
pub(crate) fn solve(domain: &Domain, problem: &Problem, is_optimal: bool, effort: usize) -> Option<Solution> {
    let checks = AtomicUsize::new(0);
    let solver = Solver::new().optimal(is_optimal).cancel_when(|| checks.fetch_add(1, Ordering::Relaxed) > effort);
    solver.solve(domain, problem).ok()
}

/// The states that a model can reach from one.
pub(crate) struct Future {
    pub(crate) task: Task,
    /// The facts that the task has folded away.
    fixed: Vec<Fact>,
}

impl Future {
    /// There is none if the task is too large to ground.
    pub(crate) fn new(domain: &Domain, world: &World, state: &State) -> Option<Self> {
        let task = Task::ground_in(domain, &world.problem(state.facts()), MAX_TASK_BYTES).ok()?;
        let changing = State::new(task.facts(&task.initial).collect());
        Some(Self { fixed: state.facts().iter().filter(|fact| !changing.holds(fact)).cloned().collect(), task })
    }

    pub(crate) fn state(&self, bits: &tampr_pddl::State) -> State {
        State::new(self.task.facts(bits).chain(self.fixed.iter().cloned()).collect())
    }
}

impl From<&Operator> for Call {
    fn from(operator: &Operator) -> Self {
        Self { action: operator.action, arguments: operator.arguments.clone() }
    }
}
