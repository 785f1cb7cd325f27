//! Context-specific abstractions of a simulator of your own. This needs the cargo feature `learn`.
//!
//! An [`Abstraction`] is learned for each [`Context`], an [`Agent`] scores each on past tasks, and a [`Selector`] learns
//! to choose among them. For scenes, [`Trainer::contexts`](crate::learn::Trainer::contexts) does all of that.

pub use tampr_learning::contexts::{
    Abstraction, Agent, Context, Episode, Error, Fault, Masking, Outcome, Sampling, Search, Simulator, Space,
};
pub use tampr_learning::networks::{Selector, Training};
