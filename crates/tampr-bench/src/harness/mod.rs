//! Runs planners × scenes × seeds.
//!
//! A [`Sweep`] lists the [`Trial`]s that its [`Journal`] lacks, and gives each to a process of its own, so that a crash
//! or a hang costs one [`Row`]. That process plans with one of the [`PLANNERS`], and [`measure`]s what it gets.

mod files;
mod isolation;
mod journal;
mod planners;
mod row;
mod sweep;
mod trial;

pub use files::SceneFile;
pub use journal::{Journal, read_results};
pub use planners::{PLANNERS, Setup, Variant};
pub use row::{Measurement, Outcome, Row};
pub use sweep::{ExperienceFile, Sweep, Trial};
pub use trial::measure;
