//! A prepared robot with its gripper, and the measured range of its tool.

use nalgebra::UnitQuaternion;
use rand::{RngExt, SeedableRng};
use tampr_robot::math::{Frame, Lanes, Pose, Vector, pose};
use tampr_robot::{Config, InverseKinematics, Kinematics, Mounting, config_lanes};

use super::prepared::usable;
use super::{Gripper, PreparedRobot, Robot};
use crate::fault::Fault;
use crate::rules::way_up;

const RANGE_SAMPLES: usize = 256;

#[derive(Clone, Debug)]
pub(crate) struct Rig {
    pub(crate) robot: PreparedRobot,
    pub(crate) model: tampr_robot::Model,
    pub(crate) gripper: Gripper,
    pub(crate) tool: Mounting,
    pub(crate) range: ToolRange,
}

/// What the tool can do, found from random configurations with a mobile base at the origin.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ToolRange {
    /// Where the robot stands.
    pub(crate) root: Vector,
    /// The furthest that the tool was seen from the root, horizontally.
    pub(crate) radius: f64,
    /// The tool's one orientation up to yaw, if it cannot tilt.
    pub(crate) level: Option<UnitQuaternion<f64>>,
    /// Whether it has too few joints to give the tool every heading as well.
    pub(crate) is_stiff: bool,
    /// The tool's one height, if it cannot rise.
    pub(crate) height: Option<f64>,
}

impl Rig {
    pub(crate) fn new(described: &Robot) -> Result<Self, Fault> {
        let gripper = described.gripper.clone().ok_or_else(|| Fault::new("a robot from a URDF needs a `gripper`"))?;
        gripper.validate().map_err(|fault| fault.under("gripper"))?;
        let robot = usable(described.resolve()?)?;
        let link = robot.link(&gripper.link).map_err(|fault| fault.under("link").under("gripper"))?;
        let tool = Mounting { frame: link.frame, offset: link.offset * pose(gripper.position, gripper.rpy) };
        if tool.frame == 0 {
            return Err(
                Fault::new(format!("no joint in `start` moves the gripper's link `{}`", gripper.link)).under("start")
            );
        }
        Ok(Self {
            range: ToolRange::measure(robot.kinematics(), &tool),
            model: robot.model.as_ref().clone(),
            robot,
            gripper,
            tool,
        })
    }

    pub(crate) fn shapes(&self) -> &tampr_collision::Robot {
        &self.robot.shapes
    }

    pub(crate) fn kinematics(&self) -> &Kinematics {
        self.robot.kinematics()
    }

    pub(crate) fn tool_pose(&self, config: &[f64]) -> Pose {
        self.kinematics().pose(config, &self.tool)
    }

    /// Where a body is mounted when it is held with its pose at `grasp` in the tool's frame.
    pub(crate) fn holding(&self, grasp: &Pose) -> Mounting {
        Mounting { frame: self.tool.frame, offset: self.tool.offset * grasp }
    }
}

impl ToolRange {
    fn measure(kinematics: &Kinematics, tool: &Mounting) -> Self {
        let mut rng = tampr_search::Rng::seed_from_u64(0);
        let mut sample = || {
            let values = kinematics.variables().iter().enumerate().map(|(joint, variable)| {
                let [low, high] = variable.span_around(variable.clamp(0.0));
                if joint < kinematics.base_joints() { 0.0 } else { rng.random_range(low..=high) }
            });
            kinematics.pose(&values.collect::<Config>(), tool)
        };
        let poses: Vec<Pose> = (0..RANGE_SAMPLES).map(|_| sample()).collect();
        let root = kinematics.link(0).offset.translation.vector;
        let first = poses[0];
        Self {
            root,
            is_stiff: lacks_yaw(kinematics, tool),
            radius: poses.iter().map(|pose| (pose.translation.vector - root).xy().norm()).fold(0.0, f64::max),
            level: poses.iter().all(|pose| (way_up(pose) - way_up(&first)).norm() < 1e-4).then_some(first.rotation),
            height: Some(first.translation.z)
                .filter(|z| poses.iter().all(|pose| (pose.translation.z - z).abs() < 1e-6)),
        }
    }
}

/// Whether the tool cannot be turned about the vertical with the rest of its pose kept, in a configuration off any axis.
fn lacks_yaw(kinematics: &Kinematics, tool: &Mounting) -> bool {
    let spans = kinematics.variables().iter().map(|variable| variable.span_around(variable.clamp(0.0)));
    let config: Config = spans
        .zip(2..)
        .map(|([low, high], joint)| low + (high - low) * (0.3 + 0.4 * f64::from(joint).sqrt().fract()))
        .collect();
    let pose = kinematics.pose(&config, tool);
    let turned = Pose::from_parts(pose.translation, UnitQuaternion::from_euler_angles(0.0, 0.0, 0.05) * pose.rotation);
    let targets = Frame::from(&turned).map(Lanes::splat);
    kinematics.variables().len() < 6
        && !kinematics.is_mobile()
        && InverseKinematics::new(kinematics, tool).solve(&targets, &mut config_lanes(|_| config.clone()), 1, 50) == 0
}
