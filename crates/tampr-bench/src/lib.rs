//! Benchmarks of the planner, through the same API that users have.

pub mod motion;
