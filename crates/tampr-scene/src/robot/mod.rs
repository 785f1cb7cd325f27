//! A robot as the user describes it, and the built-in ones.

mod arms;
mod fingers;
mod grasp;
mod gripper;
mod identity;
mod joints;
mod portable;
mod prepared;
mod report;
mod rig;
mod stem;
mod survey;
mod team;
mod timing;
mod units;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use tampr_robot::{BASE_JOINTS, InputError, JointKind, MAX_MAGNITUDE, Model, Shape, UrdfOptions};

pub use arms::Arm;
pub use fingers::{Fingers, Opening};
pub use grasp::{Bundle, CONTACT_DEPTH, CONTACT_PROBE, GRASP_GRACE, PINCH_DEPTH, Pinch, SLIM, SURE_DEPTH};
pub use gripper::{Axis, Grip, Gripper};
pub use identity::Identity;
pub use joints::LIMIT_GRACE;
pub(crate) use joints::within_limits;
pub use portable::PortableRobot;
pub use prepared::PreparedRobot;
pub use rig::{CARRYING_DEGREES, Rig, ToolRange};
pub(crate) use team::assemble_team;
pub use timing::Passage;
pub(crate) use timing::too_heavy;

use crate::fault::{Fault, unknown};
use crate::geometry::{check_margin, hull};
use crate::{Body, Part};

pub(crate) const UNBOUNDED: [f64; 2] = [-MAX_MAGNITUDE, MAX_MAGNITUDE];

/// A robot's model, with how it stands, what it grips with, and which joints are planned.
#[derive(Clone, Debug)]
pub struct Robot {
    pub(crate) model: Model,
    pub(crate) stance: Stance,
    pub(crate) rolls: bool,
    pub(crate) gripper: Option<Gripper>,
    pub(crate) start: BTreeMap<String, f64>,
    pub(crate) locked: BTreeMap<String, f64>,
    pub(crate) velocities: BTreeMap<String, f64>,
    pub(crate) accelerations: BTreeMap<String, f64>,
    pub(crate) jerks: BTreeMap<String, f64>,
    pub(crate) heeds_efforts: bool,
    pub(crate) speed: f64,
    pub(crate) tool_speed: Option<f64>,
    pub(crate) approach_speed: Option<f64>,
    pub(crate) payload: Option<f64>,
    /// The links that [`Robot::with_parts`] gave shapes to.
    links_with_parts: BTreeSet<usize>,
    ignored_visuals: Vec<String>,
    pub(crate) name: Option<String>,
    /// The grippers of a robot that has several, in place of `gripper`.
    pub(crate) named_grippers: Vec<(String, Gripper)>,
    /// In a team, the origin that all its robots share.
    team_origin: Option<tampr_robot::math::Vector>,
    /// The shapes of the first links, if they have been prepared before.
    known_forms: Vec<Option<tampr_collision::Form>>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Stance {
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

    /// Reads a URDF, xacro or MJCF file and its collision meshes. For a scene it also needs a [`gripper`](Self::gripper), and a
    /// [`start`](Self::start) for each joint to plan.
    pub fn from_urdf(file: impl AsRef<Path>) -> Result<Self, InputError> {
        Ok(Self::new(Model::load_urdf(file.as_ref())?))
    }

    /// Like [`from_urdf`](Self::from_urdf), with values for a xacro file's arguments. An SRDF in xacro gets them too.
    pub fn from_xacro(
        file: impl AsRef<Path>,
        arguments: impl IntoIterator<Item = (impl Into<String>, impl Into<String>)>,
    ) -> Result<Self, InputError> {
        let arguments = arguments.into_iter().map(|(name, value)| (name.into(), value.into())).collect();
        Ok(Self::new(Model::load_urdf_with(file.as_ref(), &UrdfOptions { arguments, ..UrdfOptions::default() })?))
    }

    /// Reads the pairs of links that are never checked against each other from an SRDF file.
    pub fn with_srdf(self, file: impl AsRef<Path>) -> Result<Self, InputError> {
        Ok(Self { model: self.model.load_srdf(file.as_ref())?, ..self })
    }

    /// Reads MoveIt's `joint_limits.yaml`. Its speeds, accelerations and jerks replace the URDF's, and its positions
    /// narrow the URDF's.
    pub fn with_joint_limits(self, file: impl AsRef<Path>) -> Result<Self, InputError> {
        Ok(Self { model: self.model.load_joint_limits(file.as_ref())?, ..self })
    }

    /// Keeps a joint from `least` to `greatest`, as well as within the limits that it has already.
    pub fn with_limits(mut self, joint: &str, [least, greatest]: [f64; 2]) -> Result<Self, InputError> {
        let index = self.moving_joint(joint)?;
        if least.is_nan() || greatest.is_nan() || least > greatest {
            return Err(InputError::new(format!("the limits of `{joint}` must be [least, greatest]")));
        }
        self.model.narrow(index, [least, greatest]).map_err(InputError::new)?;
        Ok(self)
    }

    /// Plans within the URDF's `<limit>`s, even where a `<safety_controller>` has narrower soft limits.
    pub fn ignore_soft_limits(mut self) -> Self {
        self.model.ignore_soft_limits();
        self
    }

    /// Times motions with no heed to the URDF's efforts and inertias, which some files only guess at.
    pub fn ignore_efforts(self) -> Self {
        Self { heeds_efforts: false, ..self }
    }

    /// Leaves a link that has no `<collision>` unchecked, instead of checking it by its `<visual>`.
    pub fn ignore_visuals(mut self, link: &str) -> Result<Self, InputError> {
        self.model.ignore_visuals(self.link_named(link)?);
        self.ignored_visuals.push(link.to_owned());
        self.known_forms.clear();
        Ok(self)
    }

    /// Checks each of its meshes by its convex hull, grown by `margin` along each axis, as simulators do.
    pub fn with_hulls(mut self, margin: f64) -> Result<Self, InputError> {
        check_margin(margin)?;
        for (link, shape) in self.model.shapes_mut() {
            if let Shape::Mesh(mesh) = shape {
                let unusable = |why| InputError::new(format!("a mesh of `{link}` is unusable: {why}"));
                *mesh = hull(mesh.vertices(), margin).map_err(unusable)?.standing_for(mesh).into();
            }
        }
        self.known_forms.clear();
        Ok(self)
    }

    /// Takes over the shapes that were fitted when this very robot was `prepared`. Scenes are then quicker to build from
    /// its clones, whatever their start.
    #[doc(hidden)]
    pub fn fitted_as(self, prepared: &PreparedRobot) -> Self {
        Self { known_forms: prepared.shapes.forms()[..self.model.links().len()].to_vec(), ..self }
    }

    /// Fits its shapes now, so that the scenes which are built from its clones need not each do so.
    pub fn fitted(self) -> Result<Self, InputError> {
        let prepared = self.prepare()?;
        Ok(self.fitted_as(&prepared))
    }

    /// The files that it was read from: its URDF, its SRDF, its joint limits and its meshes.
    pub fn sources(&self) -> Vec<PathBuf> {
        self.model.sources().cloned().collect()
    }

    /// Adds shapes that the URDF lacks, such as a suction cup's, to a link. Each has its pose in the link's frame.
    pub fn with_parts(mut self, link: &str, parts: impl IntoIterator<Item = Part>) -> Result<Self, InputError> {
        let index = self.link_named(link)?;
        for part in parts {
            let body = Body::new(link, [part.clone()]);
            self.check_units(&body, false)?;
            body.validate()?;
            self.model.add_part(index, part.solid().ok_or_else(|| InputError::new("a link cannot have a cloud"))?);
            self.links_with_parts.insert(index);
            self.known_forms.clear();
        }
        Ok(self)
    }

    /// Sets the gripper.
    pub fn gripper(self, gripper: Gripper) -> Self {
        Self { gripper: Some(gripper), named_grippers: Vec::new(), ..self }
    }

    /// Adds one of several grippers, for a robot with several arms. Plans say which of them acts by its name.
    pub fn named_gripper(mut self, name: impl Into<String>, gripper: Gripper) -> Self {
        self.named_grippers.push((name.into(), gripper));
        Self { gripper: None, ..self }
    }

    /// Names it, as each robot of a scene with several must be. Its joints are then called `NAME/JOINT` in plans.
    pub fn named(self, name: impl Into<String>) -> Self {
        Self { name: Some(name.into()), ..self }
    }

    /// Fixes the root link at this pose.
    pub fn mounted(self, position: [f64; 3], rpy: [f64; 3]) -> Self {
        Self { stance: Stance::Mounted { position, rpy }, ..self }
    }

    /// Puts the root link on a holonomic base within these bounds. It adds `base_x`, `base_y` and `base_yaw`.
    pub fn mobile(self, x: [f64; 2], y: [f64; 2]) -> Self {
        Self { stance: Stance::Mobile { x, y }, ..self }
    }

    /// Gives a mobile base a differential drive: it turns on the spot or rolls along its x axis, and never slides.
    pub fn differential_drive(self) -> Self {
        Self { rolls: true, ..self }
    }

    /// Plans this joint, starting from `value`.
    pub fn start(mut self, joint: &str, value: f64) -> Self {
        self.locked.remove(joint);
        self.start.insert(joint.to_owned(), value);
        self
    }

    /// Holds this joint at `value`. A joint that is neither planned nor locked is held as near to zero as its limits
    /// allow. A floating or planar joint must be locked at zero.
    pub fn lock(mut self, joint: &str, value: f64) -> Self {
        self.start.remove(joint);
        self.locked.insert(joint.to_owned(), value);
        self
    }

    /// Limits a planned joint's speed, in place of the URDF's limit.
    pub fn velocity(mut self, joint: &str, limit: f64) -> Self {
        self.velocities.insert(joint.to_owned(), limit);
        self
    }

    /// Limits a planned joint's acceleration, in place of the URDF's limit or the cautious default.
    pub fn acceleration(mut self, joint: &str, limit: f64) -> Self {
        self.accelerations.insert(joint.to_owned(), limit);
        self
    }

    /// Limits a planned joint's jerk, in place of the URDF's limit.
    pub fn jerk(mut self, joint: &str, limit: f64) -> Self {
        self.jerks.insert(joint.to_owned(), limit);
        self
    }

    /// Runs every motion at this share of full speed, along the same curve.
    pub fn speed(self, share: f64) -> Self {
        Self { speed: share, ..self }
    }

    /// Limits the speed of the gripper's tool point, in metres a second.
    pub fn tool_speed(self, limit: f64) -> Self {
        Self { tool_speed: Some(limit), ..self }
    }

    /// Limits the tool's speed on its straight approach to each grasp, placement and pose.
    pub fn approach_speed(self, limit: f64) -> Self {
        Self { approach_speed: Some(limit), ..self }
    }

    /// Sets the greatest mass that the robot may lift, in kilograms. Only a mass that a body states counts against it.
    pub fn payload(self, limit: f64) -> Self {
        Self { payload: Some(limit), ..self }
    }

    /// The URDF's joints that can be planned or locked, each with its least and greatest value.
    pub fn joints(&self) -> Vec<(String, [f64; 2])> {
        let free = self.model.joints().iter().filter(|joint| joint.kind != JointKind::Fixed && joint.mimic.is_none());
        free.map(|joint| (joint.name.clone(), joint.limits)).collect()
    }

    /// Locks every joint where it would rest: a slide at the end of a branch, as a finger is, fully open, and any other
    /// joint as near to zero as its limits allow.
    pub fn lock_all(self) -> Self {
        let joints = self.model.joints();
        let rest = |(name, [lower, upper]): (String, [f64; 2])| {
            let joint = self.model.joint_named(&name).unwrap_or_default();
            let carries_more = (0..=joints.len())
                .any(|link| self.model.moving_ancestors(link).iter().rev().skip(1).any(|&above| above == joint));
            (
                name,
                if joints[joint].kind == JointKind::Prismatic && !carries_more {
                    upper
                } else {
                    lower.max(upper.min(0.0))
                },
            )
        };
        Self { locked: self.joints().into_iter().map(rest).collect(), start: BTreeMap::new(), ..self }
            .lock_unsupported()
    }

    /// Locks the floating and planar joints at their origins.
    fn lock_unsupported(mut self) -> Self {
        let unsupported = self.model.joints().iter().filter(|joint| joint.unsupported_type.is_some());
        self.locked.extend(unsupported.map(|joint| (joint.name.clone(), 0.0)));
        self
    }

    fn link_named(&self, name: &str) -> Result<usize, Fault> {
        let names = self.model.links().iter().map(|link| link.name.as_str());
        self.model.link_named(name).ok_or_else(|| Fault::new(unknown("link", name, names)))
    }

    fn new(model: Model) -> Self {
        let stance = Stance::Mounted { position: [0.0; 3], rpy: [0.0; 3] };
        let [start, locked, velocities, accelerations, jerks] = Default::default();
        let (links_with_parts, ignored_visuals) = Default::default();
        Self {
            model,
            stance,
            rolls: false,
            gripper: None,
            start,
            locked,
            velocities,
            accelerations,
            jerks,
            heeds_efforts: true,
            speed: 1.0,
            tool_speed: None,
            approach_speed: None,
            payload: None,
            links_with_parts,
            ignored_visuals,
            name: None,
            named_grippers: Vec::new(),
            team_origin: None,
            known_forms: Vec::new(),
        }
    }

    fn built_in(urdf: &str, gripper: Gripper) -> Self {
        Self::new(Model::parse_urdf(urdf, Path::new("")).expect("the built-in URDFs are valid")).gripper(gripper)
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
