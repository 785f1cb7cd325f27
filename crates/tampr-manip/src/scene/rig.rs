//! A robot made ready for planning: names resolved, shapes fitted, and its tool's range measured.

use nalgebra::UnitQuaternion;
use rand::{RngExt, SeedableRng};
use tampr_robot::math::{Pose, Vector, pose};
use tampr_robot::{BASE_JOINTS, Base, Config, JointKind, Kinematics, Model, Mounting};

use super::fault::{Fault, check_numbers, unknown};
use super::robot::Stance;
use super::{Gripper, Robot};

const MAX_PLANNED_JOINTS: usize = 64;
const RANGE_SAMPLES: usize = 256;
/// Positions within half of this from the origin are not shifted.
const ORIGIN_GRID: f64 = 64.0;

#[derive(Clone, Debug)]
pub(crate) struct Rig {
    pub(crate) robot: tampr_collision::Robot,
    pub(crate) link_names: Vec<String>,
    pub(crate) gripper: Gripper,
    pub(crate) tool: Mounting,
    pub(crate) start: Config,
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
    /// The tool's one height, if it cannot rise.
    pub(crate) height: Option<f64>,
}

impl Rig {
    /// The rig, and the origin that its positions are measured from.
    pub(super) fn new(robot: Robot) -> Result<(Self, Vector), Fault> {
        let (model, gripper) = (&robot.model, &robot.gripper);
        gripper.validate().map_err(|fault| fault.under("gripper"))?;
        let link_names: Vec<String> = model.links().iter().map(|link| link.name.clone()).collect();
        let tool_link = model.link_named(&gripper.link).ok_or_else(|| {
            Fault::new(unknown("link", &gripper.link, link_names.iter().map(String::as_str)))
                .under("link")
                .under("gripper")
        })?;

        let (base, mut start, origin) = base(&robot)?;
        let mut values = vec![0.0; model.joints().len()];
        let mut planned = Vec::new();
        for (key, entries) in [("start", &robot.start), ("locked", &robot.locked)] {
            let is_base = |name: &str| key == "start" && !start.is_empty() && BASE_JOINTS.contains(&name);
            for (name, &value) in entries.iter().filter(|(name, _)| !is_base(name)) {
                let joint = settable_joint(model, name, value, key == "start").map_err(|fault| fault.under(key))?;
                values[joint] = value;
                planned.extend((key == "start").then_some(joint));
            }
        }
        planned.sort_unstable();
        start.extend(planned.iter().map(|&joint| values[joint]));
        if !(1..=MAX_PLANNED_JOINTS).contains(&start.len()) {
            return Err(
                Fault::new(format!("`start` must list 1 to {MAX_PLANNED_JOINTS} joints to plan")).under("start")
            );
        }

        let kinematics = Kinematics::new(model, base, &planned, &values);
        let link = kinematics.link(tool_link);
        let tool = Mounting { frame: link.frame, offset: link.offset * pose(gripper.position, gripper.rpy) };
        if tool.frame == 0 {
            return Err(
                Fault::new(format!("no joint in `start` moves the gripper's link `{}`", gripper.link)).under("start")
            );
        }
        let range = ToolRange::measure(&kinematics, &tool);
        let rig = Self {
            robot: tampr_collision::Robot::new(model, kinematics),
            link_names,
            gripper: robot.gripper,
            tool,
            start,
            range,
        };
        Ok((rig, origin))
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

/// The base and its start, both relative to the origin, and that origin.
fn base(robot: &Robot) -> Result<(Base, Config, Vector), Fault> {
    let snap = |position: Vector| (position / ORIGIN_GRID).map(f64::round) * ORIGIN_GRID;
    let bounds = match robot.stance {
        Stance::Mobile { x, y } => [x, y, [f64::NEG_INFINITY, f64::INFINITY]],
        Stance::Mounted { position, rpy } => {
            check_numbers("position", &position)?;
            check_numbers("rpy", &rpy)?;
            let origin = snap(position.into());
            return Ok((Base::Fixed(pose((Vector::from(position) - origin).into(), rpy)), Config::new(), origin));
        }
    };
    for (key, bounds) in ["x", "y"].into_iter().zip(bounds) {
        check_numbers(key, &bounds).map_err(|fault| fault.under("base"))?;
        if bounds[0] > bounds[1] {
            return Err(Fault::new(format!("the base's `{key}` must be [least, greatest]")).under(key).under("base"));
        }
    }
    let mut start = Config::new();
    for (name, bounds) in BASE_JOINTS.into_iter().zip(bounds) {
        let missing = || Fault::new(format!("a mobile base needs `{name}` in `start`"));
        let value = robot.start.get(name).ok_or_else(missing).and_then(|&value| within_limits(name, value, bounds));
        start.push(value.map_err(|fault| fault.under("start"))?);
    }
    let origin = snap(Vector::new(start[0], start[1], 0.0));
    let [x, y] = [0, 1].map(|axis| {
        start[axis] -= origin[axis];
        bounds[axis].map(|bound| bound - origin[axis])
    });
    Ok((Base::Mobile { x, y }, start, origin))
}

fn settable_joint(model: &Model, name: &str, value: f64, is_planned: bool) -> Result<usize, Fault> {
    let fault = |message: String| Err(Fault::new(message).under(name));
    let Some(index) = model.joint_named(name) else {
        if BASE_JOINTS.contains(&name) {
            return fault(format!("`{name}` belongs in `start`, and only on a robot with a mobile `base`"));
        }
        let movable = model.joints().iter().filter(|joint| joint.kind != JointKind::Fixed);
        return fault(unknown("joint", name, movable.map(|joint| joint.name.as_str())));
    };
    let joint = &model.joints()[index];
    match joint.mimic {
        _ if joint.kind == JointKind::Fixed => fault(format!("`{name}` is a fixed joint")),
        // A locked follower is harmless: its leader decides where it is.
        Some(mimic) if is_planned => {
            fault(format!("`{name}` mimics `{}`; plan that instead", model.joints()[mimic.joint].name))
        }
        _ => within_limits(name, value, joint.limits).map(|_| index),
    }
}

fn within_limits(name: &str, value: f64, [lower, upper]: [f64; 2]) -> Result<f64, Fault> {
    check_numbers(name, &[value])?;
    if value < lower - crate::rules::LIMIT_GRACE || value > upper + crate::rules::LIMIT_GRACE {
        return Err(Fault::new(format!("`{name}` is {value}, outside its limits of {lower} to {upper}")).under(name));
    }
    Ok(value)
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
        let up = |pose: &Pose| pose.inverse_transform_vector(&Vector::z());
        let first = poses[0];
        Self {
            root,
            radius: poses.iter().map(|pose| (pose.translation.vector - root).xy().norm()).fold(0.0, f64::max),
            level: poses.iter().all(|pose| (up(pose) - up(&first)).norm() < 1e-4).then_some(first.rotation),
            height: Some(first.translation.z)
                .filter(|z| poses.iter().all(|pose| (pose.translation.z - z).abs() < 1e-6)),
        }
    }
}
