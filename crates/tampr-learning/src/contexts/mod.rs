//! Context-specific abstractions, or CAMPs (Chitnis, Silver, Kim, Kaelbling and Lozano-Pérez, CoRL 2020). An agent that
//! keeps to a [`Context`], such as a few rooms, can forget the variables that do not matter there.
//!
//! [`Abstraction::learn`] finds those by sampling a [`Simulator`]. An [`Agent`] plans in what is left, and falls back on
//! the whole problem if that fails. [`Agent::learn_mask`] also drops variables that matter, where they are not worth their
//! price. This module knows no geometry, opens no file and reads no clock.

mod abstraction;
mod agent;
mod independence;
mod mask;
mod search;
mod simulator;

pub use abstraction::{Abstraction, Context};
pub use agent::{Agent, Episode};
pub use independence::Sampling;
pub use mask::Masking;
pub use search::Search;
pub use simulator::{Fault, Outcome, Simulator, Space};

/// Its sequence is the same on every platform.
type Rng = rand::rngs::Xoshiro256PlusPlus;

/// Why learning or acting cannot go on.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A state or a context does not fit the simulator's space, or that is past a limit.
    #[error("{0}")]
    Input(String),
    /// The user's simulator failed.
    #[error(transparent)]
    Foreign(#[from] Fault),
}
