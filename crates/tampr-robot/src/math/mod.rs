//! Rigid transforms over one number or a vector of them.
//!
//! Every function that a vector kernel calls is `#[inline(always)]`, so that it is compiled for the instruction set
//! that the kernel's `dispatch!` chose.

mod frame;
mod real;

pub use frame::{Frame, Vec3};
pub use real::{ALL_LANES, Constant, LANES, Lanes, Lift, Mask, Real, Wide, below, first_lanes, lanes_of};

/// A rigid transform in metres.
pub type Pose = nalgebra::Isometry3<f64>;
/// A point or a direction in metres.
pub type Vector = nalgebra::Vector3<f64>;

/// The pose with this position and these URDF angles: Rz(yaw) Ry(pitch) Rx(roll).
pub fn pose(position: [f64; 3], [roll, pitch, yaw]: [f64; 3]) -> Pose {
    Pose::from_parts(position.into(), nalgebra::UnitQuaternion::from_euler_angles(roll, pitch, yaw))
}

/// The same angle between -π and π.
pub fn wrap_angle(angle: f64) -> f64 {
    angle - (angle / std::f64::consts::TAU).round() * std::f64::consts::TAU
}
