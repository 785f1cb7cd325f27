//! Small learned models that say what to try first. They know nothing of geometry, of search or of files.
//!
//! - [`seeds`] orders a library of candidates by how they did in past scenes.
//! - [`networks`] has neural networks that are small enough to answer in microseconds.

pub mod networks;
pub mod seeds;
