//! What has been learned from solved problems, to be tried first: the paths, grasps and placements that worked in one work
//! cell, a guide for the search, and a choice of contexts.
//!
//! - `library` is the [`Experience`] that holds them all, `learn` grows it from each `lesson`, and `file` stores it.
//! - `advice` is how the planner asks it. `recall` and `contexts` give the answers, and so does a guide's `counsel`, from
//!   `relations`, `judge` and `propose`.

mod advice;
mod contexts;
mod counsel;
mod file;
mod guide;
mod judge;
mod learn;
mod lesson;
mod library;
mod propose;
mod recall;
mod relations;
mod stance;

pub use advice::Advice;
pub use contexts::Contexts;
pub use guide::{Guide, GuidePart, Notes};
pub use lesson::Lesson;
pub use library::Experience;
