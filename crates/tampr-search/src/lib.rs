//! Optimisers for continuous choices. This crate knows no geometry and reads no clock.
//!
//! A [`Sampler`] is the source of the parameters of one action, and [`Voo`] maximises a costly function of them. [`tree`]
//! optimises a reward over sequences of continuous actions. Their work is metered by counts, so one seed always gives one
//! result.

mod sampler;
pub mod tree;
mod voo;

pub use sampler::{Rng, Sampler};
pub use voo::Voo;
