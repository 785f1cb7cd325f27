//! Estimates of how far a state is from the goal. None of them knows how the search works.

mod graph;
mod landmarks;
mod lanes;
mod lm_cut;
mod novelty;
mod queue;
mod relaxation;
#[cfg(test)]
mod tests;

pub(crate) use graph::Graph;
pub(crate) use landmarks::Landmarks;
pub(crate) use lanes::LANES;
pub(crate) use lm_cut::LmCut;
pub(crate) use novelty::Novelty;
pub use relaxation::{Relaxation, RelaxedPlan};
