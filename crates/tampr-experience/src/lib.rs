//! What has been learned from solved problems, to be tried first: the paths, grasps and placements that worked in one work
//! cell, a guide for the search, and a choice of contexts.
//!
//! - `library` is the [`Experience`] that holds them all, with a `memory` for each arm, and `file` stores it.
//! - `learn` grows it from each `lesson`, whose plan it goes through in a `replay`. `seeding` tries seed trajectories.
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
mod memory;
mod propose;
mod recall;
mod relations;
mod replay;
mod seeding;
mod stance;
mod transfer;

pub use advice::Advice;
pub use contexts::Contexts;
pub use guide::{Guide, GuidePart, Notes};
pub use lesson::Lesson;
pub use library::Experience;
pub use seeding::SeedTrials;
