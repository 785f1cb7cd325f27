//! What a robot can do, and how to find one concrete way of doing it.
//!
//! - `aim` names what an action is asked to bring about.
//! - `world` holds the bodies as obstacles, at the poses of one state.
//! - `candidate` is one concrete way to take an action: its grasp, its paths, and the bodies that are in their way.
//! - `sampling` has the samplers that actions share: grasps, placements, inverse kinematics, straight moves and routes.
//! - `action` is the [`Action`] trait, and `builtin` has one module for each action.
//! - `situation` is what a user's own sampler is shown.
//! - `teamwork` has what only several arms can do: hand a body over, hold a door, and carry a body together.
//! - `proof` turns a candidate with nothing in its way into the steps of a plan, each proved clear.

mod action;
mod aim;
mod builtin;
mod candidate;
mod proof;
pub mod sampling;
mod situation;
pub mod teamwork;
mod world;

pub use action::{Action, Actions, Effect, Operator};
pub use aim::{Aim, Destination, GroundAction};
pub use candidate::{Candidate, Ending, FailureReason, JointNeed, Motion, Phase, SweptPath};
pub use proof::{Finishing, Stage, Timing, perform, proved};
pub use situation::{Draw, Samplers, Segment, Situation};
pub use world::{Caution, CollisionWorld, Snapshot};
