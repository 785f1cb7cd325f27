//! Benchmarks of the planner.
//!
//! - [`generate`] makes random scenes.
//! - [`harness`] runs planners on scenes, and keeps the results.
//! - [`report`] turns results into tables and plots, and compares two sets of them.
//! - [`motion`] times the motion planner alone.

mod baseline;
mod floor;
pub mod generate;
pub mod harness;
pub mod motion;
pub mod report;

pub use baseline::Baseline;
pub use floor::motion_floor;
