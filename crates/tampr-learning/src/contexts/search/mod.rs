//! The planners, which see only an abstraction.

mod breadth_first;
mod tree;

use crate::contexts::{Abstraction, Error, Outcome, Rng, Simulator};

/// One guess at the luck may hide every goal, as when each first step slips. A breadth-first search is then made again, over
/// this many outcomes of each step.
pub(crate) const OUTCOMES: u64 = 8;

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

/// What a search works with. Its states have only the variables that the abstraction keeps.
pub(crate) struct Model<'a> {
    simulator: &'a mut dyn Simulator,
    abstraction: &'a Abstraction,
    /// The whole state that the search starts in, room for another, and the places in those of the kept variables.
    start: &'a [u32],
    whole: Vec<u32>,
    places: Vec<usize>,
    actions: usize,
    /// The seed of the guess at the next step's luck. It rises by [`OUTCOMES`] each step, so that a search which is made
    /// again keeps its guesses, and its plan if nothing that matters has changed.
    luck: u64,
    /// How many steps have been simulated.
    work: &'a mut usize,
}

impl<'a> Model<'a> {
    pub(crate) fn new(
        simulator: &'a mut dyn Simulator,
        abstraction: &'a Abstraction,
        (start, actions): (&'a [u32], usize),
        luck: u64,
        work: &'a mut usize,
    ) -> Self {
        let places = (0..start.len()).filter(|&variable| abstraction.kept()[variable]).collect();
        Self { simulator, abstraction, start, whole: start.to_vec(), places, actions, luck, work }
    }

    /// Makes `next` the state after an action. There is no outcome in limbo.
    fn step(&mut self, state: &[u32], action: usize, seed: u64, next: &mut [u32]) -> Result<Option<Outcome>, Error> {
        *self.work += 1;
        self.whole.copy_from_slice(self.start);
        self.places.iter().zip(state).for_each(|(&place, &value)| self.whole[place] = value);
        let outcome = self.simulator.step(&mut self.whole, action, seed, self.abstraction.kept())?;
        self.places.iter().zip(next).for_each(|(&place, value)| *value = self.whole[place]);
        Ok(self.abstraction.context().admits(&self.whole).then_some(outcome))
    }
}

impl Search {
    /// A plan, which may be a mere guess, and whether the search has seen a goal.
    pub(crate) fn plan(self, model: Model, rng: &mut Rng) -> Result<(Plan, bool), Error> {
        let state = &model.abstraction.compact(model.start);
        match self {
            Self::BreadthFirst { states } => breadth_first::search(model, state, (states, false)),
            Self::Exhaustive { states } => breadth_first::search(model, state, (states, true)),
            Self::MonteCarlo { rollouts, depth } => tree::search(model, state, [rollouts, depth], rng),
        }
    }
}

impl Outcome {
    pub(crate) fn is_goal(self) -> bool {
        self.is_final && self.reward > 0.0
    }
}
