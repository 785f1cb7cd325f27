//! Robots: URDF, xacro, MJCF and SRDF files to a [`Model`], and a model to the [`Kinematics`] of its planned joints.
//!
//! Forward kinematics is written once, over [`math::Real`]. It runs on one `f64` configuration where a result must be
//! exact, and on sixteen `f32` configurations at once where it must be fast. This crate tests no collisions.

mod course;
mod input;
mod kinematics;
pub mod math;
mod model;
mod number;
mod points;
mod yaml;

pub use course::{Course, Pace};
pub use input::{InputError, read_bytes, read_text};
pub use kinematics::{
    BASE_JOINTS, Base, Config, Drift, Dynamics, Freedom, InverseKinematics, Kinematics, Levers, Mounting, Travel,
    Variable, config_lanes, distance, interpolate, nearest_on_line,
};
pub use model::{
    ABSURD_SIZE_RATIO, EndEffector, Figure, Group, GroupState, Inertia, Joint, JointKind, Link, MAX_MAGNITUDE, Mesh,
    Mimic, Model, Object, Part, Patch, Rates, Semantics, Shape, Surroundings, UrdfOptions, Visual, read_patches,
};
pub use points::{MAX_POINTS, read_points};
pub use yaml::parse_yaml;
