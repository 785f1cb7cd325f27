//! Manipulation: scenes and plans, the rules that make a plan valid, and pick and place as a search domain.
//!
//! - `scene` and `plan` hold what users give and get, and their files.
//! - `rules` says what a grasp, a support and a goal are. Both the planner and the plan checker use it.
//! - `domain` keeps the search's states, and asks a PDDL model of them what to do next.
//! - `witness` finds the grasps, placements and routes for one task, and so what is in its way.

mod domain;
mod plan;
mod rules;
mod scene;
mod witness;

pub use domain::Manipulation;
pub use plan::{Plan, Stats, Status, Step, Violation};
pub use scene::{Axis, Body, Gripper, Part, Region, Robot, Scene, SceneBuilder};
