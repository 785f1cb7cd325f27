//! Runs planners × scenes × seeds.
//!
//! A [`Sweep`] lists the [`Trial`]s that its [`Journal`] lacks, and gives each to a process of its own, so that a crash
//! or a hang costs one [`Row`]. That process plans with one of the [`PLANNERS`], and [`measure`]s what it gets.

mod files;
mod isolation;
mod journal;
mod planners;
mod results;
mod row;
mod sweep;
mod trial;

pub use files::SceneFile;
pub use isolation::when_abandoned;
pub use journal::Journal;
pub use planners::{PLANNERS, Setup, Variant};
pub use results::read_results;
pub use row::{Measurement, Outcome, Row};
pub use sweep::{ExperienceFile, Sweep, Trial};
pub use trial::measure;

/// The name of this build of the planner: its version, and a hash of its sources and of how they were optimised.
pub const BUILD: &str = env!("TAMPR_BUILD");
