//! The worlds that actions are tried in.

mod initial;
mod pddl;
pub(crate) mod ppddl;

pub use pddl::PddlSimulator;
use tampr_pddl::Step;

/// A failure of the user's own code. It ends the work in hand, and comes back as [`Error::Foreign`](crate::Error).
pub type Fault = Box<dyn std::error::Error + Send + Sync>;

/// A world, seen through the predicates of a [`Vocabulary`](crate::Vocabulary). It may be a real one.
pub trait Simulator {
    /// Starts an episode. The seed is for choosing its objects, its start and its luck. It rises by one each episode.
    fn reset(&mut self, seed: u64) -> Result<(), Fault>;

    /// The name and the type of each object of this episode. Every type is an `object`.
    fn objects(&mut self) -> Result<Vec<(String, String)>, Fault>;

    /// All that is true now, each fact written as `(on a b)`.
    fn facts(&mut self) -> Result<Vec<String>, Fault>;

    /// Tries an action. One that cannot be done is no error: it changes nothing.
    fn act(&mut self, step: &Step) -> Result<(), Fault>;

    /// A copy in the same state, with luck of its own. Only [`Strategy::Oracle`](crate::Strategy) needs one.
    fn fork(&self, _seed: u64) -> Result<Box<dyn Simulator>, Fault> {
        Err("the oracle needs a simulator that can `fork`".into())
    }
}
