//! Benchmarks of the planner.
//!
//! - [`generate`] makes random scenes.
//! - [`motion`] times the motion planner alone.

pub mod generate;
pub mod motion;
