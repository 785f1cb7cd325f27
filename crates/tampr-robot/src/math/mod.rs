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

/// The URDF angles of a pose. They stay exact at a pitch of a quarter turn, where roll and yaw turn about one axis.
pub fn rpy(pose: &Pose) -> [f64; 3] {
    let x_axis = pose * Vector::x();
    let yaw = if x_axis.xy().norm() < 1e-12 { 0.0 } else { x_axis.y.atan2(x_axis.x) };
    let pitch = (-x_axis.z).atan2(x_axis.xy().norm());
    let y_axis = self::pose([0.0; 3], [0.0, pitch, yaw]).inverse_transform_vector(&(pose * Vector::y()));
    [y_axis.z.atan2(y_axis.y), pitch, yaw]
}

/// The least rotation that turns one direction onto another. If they are opposite, it is a half turn.
pub fn rotation_onto(from: &Vector, to: &Vector) -> nalgebra::UnitQuaternion<f64> {
    let half_turn = || {
        let across = Vector::ith(from.iamin(), 1.0);
        let axis = across - from * across.dot(from) / from.norm_squared();
        nalgebra::UnitQuaternion::new(axis.normalize() * std::f64::consts::PI)
    };
    nalgebra::UnitQuaternion::rotation_between(from, to).unwrap_or_else(half_turn)
}

/// The same angle between -π and π.
pub fn wrap_angle(angle: f64) -> f64 {
    angle - (angle / std::f64::consts::TAU).round() * std::f64::consts::TAU
}

/// One pose for each lane.
pub fn pose_lanes(pose: impl Fn(usize) -> Pose) -> Frame<Lanes> {
    let mut frames = Frame::default();
    (0..LANES).for_each(|lane| frames.set_lane(lane, &pose(lane)));
    frames
}
