//! Small learned models that say what to try first. They know nothing of geometry or of files.
//!
//! - [`seeds`] orders a library of candidates by how they did in past scenes.
//! - [`networks`] has neural networks that are small enough to answer in microseconds.
//! - `contexts` learns which variables of a simulator can be left out of a search. It needs the cargo feature `train`.

#[cfg(feature = "train")]
pub mod contexts;
pub mod networks;
pub mod seeds;
