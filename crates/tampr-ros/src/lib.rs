//! Runs plans on ROS 2 robots. It speaks DDS itself, so it needs no ROS to build.
//!
//! A [`Network`] gives the [`JointStates`] of a scene's robots and MoveIt's [`Surroundings`]. An [`Executor`] sends a
//! [`Program`](tampr::ros::Program) to their controllers, and watches that they keep to it.

mod action;
mod executor;
mod joint_states;
mod network;
mod surroundings;

pub use executor::Executor;
pub use joint_states::{JointStates, finger_joints};
pub use network::Network;
pub use surroundings::Surroundings;

/// Why the robot was not moved, or was stopped.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Stop(pub String);
