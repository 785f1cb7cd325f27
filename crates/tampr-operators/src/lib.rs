//! Learns what actions do by trying them, and plans with skills. This crate knows no geometry, opens no file and reads
//! no clock.
//!
//! - A [`Vocabulary`] names the types, predicates and actions. It says nothing of what the actions do.
//! - A [`Simulator`] is the world to act in. [`PddlSimulator`] makes one of any PDDL or PPDDL domain.
//! - A [`Learner`] turns transitions into a [`Model`], which is a PDDL domain.
//! - An [`Explorer`] chooses the actions that a learner sees, by one [`Strategy`] or another.
//! - [`Skills`] pair operators with policies, chain them to reach a goal, and learn longer ones from solved plans.
//!   From a few [`Demonstration`]s they learn a readable policy.
//!
//! ```
//! use tampr_operators::{Explorer, PddlSimulator};
//!
//! let mut simulator = PddlSimulator::new(
//!     "(define (domain lamps) (:predicates (wired ?lamp) (lit ?lamp))
//!        (:action light :parameters (?lamp) :precondition (wired ?lamp) :effect (lit ?lamp)))",
//! )?;
//! simulator.add_problem("(define (problem hall) (:objects a b) (:init (wired a)) (:goal (lit a)))")?;
//! let mut explorer = Explorer::new(simulator.vocabulary())?;
//! for _ in 0..5 {
//!     explorer.step(&mut simulator)?;
//! }
//! assert!(explorer.learner().model().to_string().contains(":precondition (wired ?lamp)"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod explore;
mod learn;
mod log;
mod model;
mod planning;
mod simulator;
mod skills;
mod text;
mod vocabulary;
mod world;

pub use explore::{Curve, Explorer, Strategy};
pub use learn::Learner;
pub use model::Model;
pub use simulator::{Fault, PddlSimulator, Simulator};
pub use skills::{Demonstration, Execution, LearnedPolicy, LearnedSkill, Lesson, Policy, Skills, Turn};
pub use tampr_pddl::Step;
pub use vocabulary::Vocabulary;

/// Its sequence is the same on every platform.
type Rng = rand::rngs::Xoshiro256PlusPlus;

/// Why learning or acting cannot go on.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// PDDL text is at fault.
    #[error(transparent)]
    Text(#[from] tampr_pddl::Error),
    /// Objects, facts or actions do not fit the vocabulary, or are past a limit.
    #[error("{0}")]
    Input(String),
    /// The user's simulator or policy failed.
    #[error(transparent)]
    Foreign(#[from] Fault),
}

impl From<tampr_pddl::Violation> for Error {
    fn from(_: tampr_pddl::Violation) -> Self {
        Self::Input("one step's quantifiers or rules have too many bindings".to_owned())
    }
}
