//! The `[robot]` table.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::Deserialize;
use tampr_robot::InputError;

use super::body::{Files, PartTable};
use super::pose::posed_table;
use super::{exactly, optional};
use crate::fault::Fault;
use crate::robot::{Stance, UNBOUNDED};
use crate::{Axis, Gripper, Robot};

posed_table! {
    #[serde(deny_unknown_fields, expecting = "a table for the robot")]
    pub(super) struct RobotTable {
        /// With several robots, what plans call this one.
        name: Option<String>,
        /// A built-in robot, in place of `urdf`.
        builtin: Option<Builtin>,
        /// A URDF, xacro or MJCF file.
        urdf: Option<PathBuf>,
        /// Values for a xacro file's arguments, each as a text.
        #[serde(default)]
        arguments: BTreeMap<String, String>,
        /// An SRDF, which says which pairs of links are never checked.
        srdf: Option<PathBuf>,
        /// MoveIt's `joint_limits.yaml`.
        joint_limits: Option<PathBuf>,
        /// Links with no `<collision>` to leave unchecked, instead of checking them by their `<visual>`.
        #[serde(default)]
        ignore_visuals: Vec<String>,
        /// Checks each mesh by its convex hull, grown by this many metres, as simulators do.
        hull_margin: Option<f64>,
        /// Makes the robot a mobile base on the plane z = 0.
        base: Option<BaseTable>,
        /// Its gripper, or several that each have a `name`.
        #[serde(default, deserialize_with = "super::one_or_more")]
        #[cfg_attr(feature = "schema", schemars(with = "Option<super::several::OneOrMore<GripperTable>>"))]
        gripper: Vec<GripperTable>,
        /// The joints to plan, each with its first value.
        #[serde(default)]
        start: BTreeMap<String, f64>,
        /// Values for other joints, which otherwise stay as near to 0 as their limits allow. Lock fingers open.
        #[serde(default)]
        locked: BTreeMap<String, f64>,
        /// Narrower ranges for joints, each as [least, greatest].
        #[serde(default)]
        limits: BTreeMap<String, Range>,
        /// The greatest speed of planned joints.
        #[serde(default)]
        velocity: BTreeMap<String, f64>,
        /// The greatest acceleration of planned joints.
        #[serde(default)]
        acceleration: BTreeMap<String, f64>,
        /// The greatest jerk of planned joints.
        #[serde(default)]
        jerk: BTreeMap<String, f64>,
        /// Times motions with no heed to the URDF's efforts and inertias.
        #[serde(default)]
        ignore_efforts: bool,
        /// The share of full speed at which every motion is run.
        speed: Option<f64>,
        /// The greatest speed of the tool point, in metres a second.
        tool_speed: Option<f64>,
        /// The same, on its straight approach to each grasp, placement and pose.
        approach_speed: Option<f64>,
        /// The greatest mass that it may lift, in kilograms.
        payload: Option<f64>,
    }
}

#[derive(Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(transparent)]
pub(super) struct Range(#[serde(deserialize_with = "exactly")] pub(super) [f64; 2]);

#[derive(Clone, Copy, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
enum Builtin {
    Arm,
    MobileBase,
    MobileManipulator,
}

#[derive(Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, expecting = "a table with the bounds `x` and `y`")]
struct BaseTable {
    #[serde(default, deserialize_with = "optional")]
    x: Option<[f64; 2]>,
    #[serde(default, deserialize_with = "optional")]
    y: Option<[f64; 2]>,
    drive: Option<Drive>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
enum Drive {
    Holonomic,
    Differential,
}

posed_table! {
    #[serde(deny_unknown_fields, expecting = "a table for the gripper")]
    struct GripperTable {
        /// With several grippers, what plans call this one.
        name: Option<String>,
        kind: GripperKind,
        /// The link whose origin, moved by `position` and `rpy`, is the tool point.
        link: String,
        /// The axis that points at the body.
        approach: Axis,
        /// The axis that the fingers close along.
        closing: Option<Axis>,
        /// The widest body that the fingers take.
        opening: Option<f64>,
        /// The joint that moves the fingers. Without it, that is found from the URDF.
        joint: Option<String>,
        /// Whether the fingers can only close and open fully.
        #[serde(default)]
        binary: bool,
        /// Shapes that the URDF lacks, such as a suction cup's, each with a pose in the frame of `link`.
        #[serde(default)]
        parts: Vec<PartTable>,
    }
}

#[derive(Clone, Copy, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
enum GripperKind {
    Parallel,
    Contact,
}

impl RobotTable {
    pub(super) fn robot(self, files: &mut Files, locate: &dyn Fn(Fault) -> InputError) -> Result<Robot, InputError> {
        let fault = |key: &str, message: String| locate(Fault::new(message).under(key));
        let [position, rpy] = self.pose_keys().resolve().map_err(locate)?;
        let mut robot = match (self.builtin, &self.urdf) {
            (Some(builtin), None) => builtin.robot(),
            (None, Some(urdf)) => Robot::from_xacro(files.find("urdf", urdf).map_err(locate)?, &self.arguments)?,
            _ => return Err(fault("urdf", "the robot needs either `urdf` or `builtin`".to_owned())),
        };
        let has_several = self.gripper.len() > 1;
        for (number, mut table) in self.gripper.into_iter().enumerate() {
            let in_gripper = |fault: Fault| locate(fault.under(number).under("gripper"));
            for (index, part) in table.parts.iter().enumerate() {
                let in_part = |fault: Fault| in_gripper(fault.under(index).under("parts"));
                let with_part = robot.with_parts(&table.link, [part.part(files).map_err(in_part)?]);
                robot = with_part.map_err(|error| in_part(Fault::new(error.message())))?;
            }
            robot = match (has_several, table.name.take(), table.gripper().map_err(in_gripper)?) {
                (false, _, gripper) => robot.gripper(gripper),
                (true, Some(name), gripper) => robot.named_gripper(name, gripper),
                (true, None, _) => return Err(in_gripper(Fault::new("each of several grippers needs a `name`"))),
            };
        }
        robot.name = self.name;
        (robot.velocities, robot.accelerations, robot.jerks) = (self.velocity, self.acceleration, self.jerk);
        (robot.tool_speed, robot.approach_speed, robot.payload) = (self.tool_speed, self.approach_speed, self.payload);
        (robot.speed, robot.heeds_efforts) = (self.speed.unwrap_or(robot.speed), !self.ignore_efforts);
        let in_entry =
            |key: &str, entry: &str, error: InputError| locate(Fault::new(error.message()).under(entry).under(key));
        for (index, link) in self.ignore_visuals.iter().enumerate() {
            robot =
                robot.ignore_visuals(link).map_err(|error| in_entry("ignore_visuals", &index.to_string(), error))?;
        }
        if let Some(margin) = self.hull_margin {
            robot = robot.with_hulls(margin).map_err(|error| fault("hull_margin", error.message().to_owned()))?;
        }
        if let Some(file) = &self.joint_limits {
            robot = robot.with_joint_limits(files.find("joint_limits", file).map_err(locate)?)?;
        }
        for (joint, Range(range)) in &self.limits {
            robot = robot.with_limits(joint, *range).map_err(|error| in_entry("limits", joint, error))?;
        }
        if let Some(srdf) = &self.srdf {
            robot = robot.with_srdf(files.find("srdf", srdf).map_err(locate)?)?;
        }
        if let Some(BaseTable { x, y, drive }) = self.base {
            robot = robot.mobile(x.unwrap_or(UNBOUNDED), y.unwrap_or(UNBOUNDED));
            robot.rolls = drive == Some(Drive::Differential);
        }
        match robot.stance {
            Stance::Mounted { .. } => robot = robot.mounted(position, rpy),
            Stance::Mobile { .. } if [position, rpy] == [[0.0; 3]; 2] => {}
            Stance::Mobile { .. } => {
                let message =
                    "a mobile robot has no `position` or `rpy`; set `base_x`, `base_y` and `base_yaw` in `start`";
                return Err(fault(if self.position.is_some() { "position" } else { "rpy" }, message.to_owned()));
            }
        }
        if let Some(joint) = self.start.keys().find(|&joint| self.locked.contains_key(joint)) {
            return Err(locate(
                Fault::new(format!("`{joint}` is in both `start` and `locked`")).under(joint).under("locked"),
            ));
        }
        let robot = self.start.iter().fold(robot, |robot, (joint, &value)| robot.start(joint, value));
        Ok(self.locked.iter().fold(robot, |robot, (joint, &value)| robot.lock(joint, value)))
    }
}

impl Builtin {
    fn robot(self) -> Robot {
        match self {
            Self::Arm => Robot::arm(),
            Self::MobileBase => Robot::mobile_base(),
            Self::MobileManipulator => Robot::mobile_manipulator(),
        }
    }
}

impl GripperTable {
    fn gripper(self) -> Result<Gripper, Fault> {
        let [position, rpy] = self.pose_keys().resolve()?;
        let gripper = match (self.kind, self.closing.zip(self.opening)) {
            (GripperKind::Contact, _) => Gripper::contact(self.link, self.approach),
            (GripperKind::Parallel, Some((closing, opening))) => {
                Gripper::parallel(self.link, self.approach, closing, opening)
            }
            (GripperKind::Parallel, None) => {
                return Err(Fault::new("a parallel gripper needs `closing` and `opening`"));
            }
        };
        let gripper = if self.binary { gripper.binary() } else { gripper };
        Ok(self.joint.into_iter().fold(gripper.offset(position, rpy), Gripper::joint))
    }
}
