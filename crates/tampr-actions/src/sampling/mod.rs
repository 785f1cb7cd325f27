//! The samplers that actions are built from. Most are methods of a [`Context`], one file for each kind of choice.
//!
//! Their tests run cheapest first: overlap, the gripper alone, inverse kinematics, the straight retreat from a grasp, and
//! the route last.

mod access;
mod adapt;
mod appraisal;
mod arc;
mod context;
mod fingers;
mod grasp;
mod packing;
mod parking;
mod picks;
mod placement;
mod proposal;
mod route;
mod surface;

pub use access::{RETREAT_LENGTH, STRAIGHT_WAYPOINTS, pose_lanes};
pub use appraisal::{Appraisal, UNTROUBLED};
pub use arc::GuidedPath;
pub use context::{Context, Hint, Lookahead, Proposer};
pub(crate) use fingers::finger_lanes;
pub use packing::{Packing, footprint, pack};
pub use picks::EASY;
pub use placement::{Delivery, SQUARE_SHARE, pose_at};
pub use proposal::{Access, Place, Precedent, Proposal};
pub use surface::{Surface, heading, yawed};

pub use crate::candidate::{Trail, remoteness};
