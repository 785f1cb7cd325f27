//! The planners, which see only an abstraction.

mod breadth_first;
mod tree;

use crate::contexts::{Abstraction, Error, Outcome, Rng, Simulator};

/// How an agent plans. Every limit is a count, so a seed gives one result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Search {
    /// Breadth-first search for the nearest goal, with one guess at the luck. The agent plans again when it is surprised.
    BreadthFirst {
        /// The most states to visit.
        states: usize,
    },
    /// The same, but it goes on to every goal, and takes the shortest route to one that has the highest return.
    Exhaustive {
        /// The most states to visit.
        states: usize,
    },
    /// Monte Carlo tree search, afresh before each step.
    MonteCarlo {
        /// The simulations for each step.
        rollouts: usize,
        /// The most steps in one.
        depth: usize,
    },
}

/// Actions, each with the state that it is expected to lead to, if the search knows that.
pub(crate) type Plan = Vec<(usize, Option<Vec<u32>>)>;

/// What a search works with.
pub(crate) struct Model<'a> {
    pub(crate) simulator: &'a mut dyn Simulator,
    pub(crate) abstraction: &'a Abstraction,
    pub(crate) actions: usize,
    /// How many steps have been simulated.
    pub(crate) work: &'a mut usize,
}

impl Model<'_> {
    fn step(&mut self, state: &[u32], action: usize, seed: u64, next: &mut [u32]) -> Result<Option<Outcome>, Error> {
        *self.work += 1;
        self.abstraction.step(self.simulator, (state, action, seed), next)
    }
}

impl Search {
    /// A plan, which may be a mere guess, and whether the search has seen a goal.
    pub(crate) fn plan(self, model: Model, state: &[u32], rng: &mut Rng) -> Result<(Plan, bool), Error> {
        match self {
            Self::BreadthFirst { states } => breadth_first::search(model, state, (states, false), rng),
            Self::Exhaustive { states } => breadth_first::search(model, state, (states, true), rng),
            Self::MonteCarlo { rollouts, depth } => tree::search(model, state, [rollouts, depth], rng),
        }
    }
}

impl Outcome {
    pub(crate) fn is_goal(self) -> bool {
        self.is_final && self.reward > 0.0
    }
}
