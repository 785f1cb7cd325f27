//! The samplers that actions are built from. Most are methods of a [`Context`], one file for each kind of choice.
//!
//! Their tests run cheapest first: overlap, the gripper alone, inverse kinematics, the straight retreat from a grasp, and
//! the route last.

mod access;
mod adapt;
mod appraisal;
mod arc;
mod contact;
mod context;
mod dropping;
mod fingers;
mod grasp;
mod line;
mod packing;
mod parking;
mod picks;
mod placement;
mod posture;
mod proposal;
mod pushes;
mod question;
mod recall;
mod regrasp;
mod retreat;
mod route;
mod streamline;
mod strokes;
mod surface;

pub(crate) use access::FOLLOWING_ITERATIONS;
pub use appraisal::{Appraisal, EASY, UNWANTED_FACT};
pub use arc::GuidedPath;
pub use context::{Context, Hint, Lookahead, Proposer};
pub(crate) use fingers::finger_lanes;
pub use grasp::SQUARE_SHARE;
pub(crate) use grasp::draw as draw_grasp;
pub use packing::{Packing, footprint, pack};
pub use placement::{Delivery, pose_at};
pub use proposal::{Access, Place, Precedent, Proposal, Transfer};
pub(crate) use pushes::Pusher;
pub use question::{Permit, Question, Work};
pub use recall::likeness;
pub use regrasp::Sequel;
pub(crate) use retreat::JUMP;
pub use retreat::STRAIGHT_WAYPOINTS;
pub use route::LEAVING;
pub(crate) use route::POSTURE_DRAWS;
pub use streamline::Streamlining;
pub(crate) use strokes::{Errand, strokes};
pub use surface::{Surface, heading, yawed};
pub use tampr_robot::math::pose_lanes;

pub use crate::candidate::{Trail, remoteness};

/// How often something that may fail by chance is tried at the least effort, before another way is looked for.
pub const TRIES: usize = 3;
