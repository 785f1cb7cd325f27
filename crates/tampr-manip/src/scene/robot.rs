//! A robot as the user describes it, and the built-in ones.

use std::collections::BTreeMap;
use std::path::Path;

use tampr_robot::{BASE_JOINTS, InputError, MAX_MAGNITUDE, Model};

use super::{Axis, Gripper};

pub(super) const UNBOUNDED: [f64; 2] = [-MAX_MAGNITUDE, MAX_MAGNITUDE];

/// A robot's model, with how it stands, what it grips with, and which joints are planned.
#[derive(Clone, Debug)]
pub struct Robot {
    pub(super) model: Model,
    pub(super) stance: Stance,
    pub(super) gripper: Gripper,
    pub(super) start: BTreeMap<String, f64>,
    pub(super) locked: BTreeMap<String, f64>,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Stance {
    Mounted { position: [f64; 3], rpy: [f64; 3] },
    Mobile { x: [f64; 2], y: [f64; 2] },
}

impl Robot {
    /// The built-in arm: seven joints, a reach of 1 m, and a parallel gripper that opens 9 cm.
    pub fn arm() -> Self {
        Self::built_in_arm(include_str!("../../robots/arm.urdf"), [0.0, -0.3, 0.0, 1.7, 0.0, 1.4, 0.0])
    }

    /// The built-in mobile base: 0.46 m across, with a coupling on its nose 0.18 m above the floor.
    pub fn mobile_base() -> Self {
        Self::built_in(include_str!("../../robots/mobile-base.urdf"), Gripper::contact("coupling", Axis::X)).at_large()
    }

    /// The built-in mobile manipulator: an arm like [`Robot::arm`] on a base 0.56 m long and 0.48 m wide.
    pub fn mobile_manipulator() -> Self {
        let urdf = include_str!("../../robots/mobile-manipulator.urdf");
        Self::built_in_arm(urdf, [0.0, -0.7, 0.0, 2.1, 0.0, 1.5, 0.0]).at_large()
    }

    /// Reads a URDF file and its collision meshes. No joint is planned until it has a [`start`](Self::start).
    pub fn from_urdf(file: impl AsRef<Path>, gripper: Gripper) -> Result<Self, InputError> {
        Ok(Self::new(Model::load_urdf(file.as_ref())?, gripper))
    }

    /// Reads the pairs of links that are never checked against each other from an SRDF file.
    pub fn with_srdf(self, file: impl AsRef<Path>) -> Result<Self, InputError> {
        Ok(Self { model: self.model.load_srdf(file.as_ref())?, ..self })
    }

    /// Replaces the gripper.
    pub fn gripper(self, gripper: Gripper) -> Self {
        Self { gripper, ..self }
    }

    /// Fixes the root link at this pose.
    pub fn mounted(self, position: [f64; 3], rpy: [f64; 3]) -> Self {
        Self { stance: Stance::Mounted { position, rpy }, ..self }
    }

    /// Puts the root link on a holonomic base within these bounds. It adds `base_x`, `base_y` and `base_yaw`.
    pub fn mobile(self, x: [f64; 2], y: [f64; 2]) -> Self {
        Self { stance: Stance::Mobile { x, y }, ..self }
    }

    /// Plans this joint, starting from `value`.
    pub fn start(mut self, joint: &str, value: f64) -> Self {
        self.locked.remove(joint);
        self.start.insert(joint.to_owned(), value);
        self
    }

    /// Holds this joint at `value`. A joint that is neither planned nor locked is held at zero.
    pub fn lock(mut self, joint: &str, value: f64) -> Self {
        self.start.remove(joint);
        self.locked.insert(joint.to_owned(), value);
        self
    }

    fn new(model: Model, gripper: Gripper) -> Self {
        let stance = Stance::Mounted { position: [0.0; 3], rpy: [0.0; 3] };
        Self { model, stance, gripper, start: BTreeMap::new(), locked: BTreeMap::new() }
    }

    fn built_in(urdf: &str, gripper: Gripper) -> Self {
        Self::new(Model::parse_urdf(urdf, Path::new("")).expect("the built-in URDFs are valid"), gripper)
    }

    fn built_in_arm(urdf: &str, posture: [f64; 7]) -> Self {
        let robot =
            Self::built_in(urdf, Gripper::parallel("tool", Axis::Z, Axis::Y, 0.09)).lock("left_finger_joint", 0.045);
        (1..).zip(posture).fold(robot, |robot, (number, value)| robot.start(&format!("joint{number}"), value))
    }

    fn at_large(self) -> Self {
        BASE_JOINTS.iter().fold(self.mobile(UNBOUNDED, UNBOUNDED), |robot, joint| robot.start(joint, 0.0))
    }
}
