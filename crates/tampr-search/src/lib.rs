//! Hybrid discrete-continuous search. This crate knows no geometry and reads no clock.
//!
//! A [`Domain`] offers abstract actions, each with an estimate of the work left after it, and refines an action by
//! choosing its continuous parameters with a [`Sampler`]. [`search`] decides which pair of state and action to
//! refine next. Its work is metered by counts, so one seed always gives one result.
//!
//! [`tree`] optimises a reward over sequences of continuous actions.

mod agenda;
mod sampler;
pub mod tree;
mod voo;

pub use agenda::{Ending, Outcome, Progress, search};
pub use sampler::{Rng, Sampler};
pub use voo::Voo;

/// A problem whose actions have a discrete part, and continuous parameters that are costly to find.
pub trait Domain {
    /// A concrete state, with whatever the domain has learned about it.
    type State;
    /// An action whose continuous parameters are still open.
    type Action: Clone + PartialEq + std::fmt::Debug;
    /// An action with its parameters chosen.
    type Step: Clone;

    /// The initial state, with nothing learned. Each restart asks for it again.
    fn start(&mut self) -> Self::State;

    /// Whether the search may stop at `state`.
    fn is_goal(&self, state: &Self::State) -> bool;

    /// The actions worth trying in `state`, each with an estimate of the steps left after it.
    fn options(&mut self, state: &mut Self::State, sampler: &mut Sampler) -> Vec<(Self::Action, f64)>;

    /// Looks for parameters that make `action` feasible, spending work in proportion to the sampler's effort.
    fn refine(
        &mut self,
        state: &Self::State,
        action: &Self::Action,
        sampler: &mut Sampler,
    ) -> Refinement<Self::State, Self::Step>;

    /// Whether a step stands. The search asks a few steps later, so a costly test can run beside it, or never.
    fn confirm(&mut self, _step: &Self::Step) -> bool {
        true
    }

    /// Fewer steps that do as well as these, which reach a goal but may not all be confirmed. The result must stand.
    fn abridge(&mut self, _steps: &[Self::Step], _sampler: &mut Sampler) -> Option<Vec<Self::Step>> {
        None
    }

    /// How many refinements in a row may fail to reach a new lowest estimate before the search begins again.
    fn tolerance(&self) -> usize {
        usize::MAX
    }

    /// Whether the domain has found that more search is in vain.
    fn is_hopeless(&self) -> bool {
        false
    }
}

/// What came of one attempt at an action.
pub enum Refinement<State, Step> {
    /// The action was taken.
    Advanced(State, Step),
    /// The action is obstructed. This is the same state, which now knows by what.
    Informed(State),
    /// No parameters were found this time.
    Failed,
}
