//! Which controller drives which joints.

use std::collections::BTreeSet;

use serde::Serialize;
use tampr_robot::{BASE_JOINTS, InputError};
use tampr_scene::{Arm, Rig, Scene};

use crate::{Plan, Step};

/// One of a robot's ROS 2 controllers.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Controller {
    /// The name of its action, relative to the namespace of the whole cell.
    pub action: String,
    /// The type of that action.
    #[serde(rename = "type")]
    pub interface: Interface,
    /// The robot that it belongs to, in a scene that has several. That robot's name is its namespace.
    pub robot: Option<String>,
    /// Its joints, as its own robot names them. A gripper's are not known without the scene.
    pub joints: Vec<String>,
    /// The effort that a gripper may use. Zero leaves that to the controller.
    #[serde(skip)]
    pub max_effort: f64,
}

/// An action of `control_msgs`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Interface {
    FollowJointTrajectory,
    GripperCommand,
}

/// The controllers that a plan needs.
pub(super) struct Grouping {
    /// Those of the planned joints, and then those of the grippers.
    pub(super) controllers: Vec<Controller>,
    /// How many of them drive planned joints.
    pub(super) mover_count: usize,
    /// What steps call each gripper.
    pub(super) grippers: Vec<Option<String>>,
}

impl Controller {
    pub(super) fn new(name: &str, interface: Interface, joints: Vec<String>) -> Self {
        let action = match interface {
            Interface::FollowJointTrajectory => format!("{name}/follow_joint_trajectory"),
            Interface::GripperCommand => format!("{name}/gripper_cmd"),
        };
        Self { action, interface, robot: None, joints, max_effort: 0.0 }
    }

    /// Its joints as plans and scenes name them.
    pub fn scene_joints(&self) -> impl Iterator<Item = String> {
        self.joints.iter().map(|joint| qualified(self.robot.as_deref(), joint))
    }

    fn of_robot(mut self, robot: Option<&str>) -> Self {
        self.robot = robot.map(String::from);
        if !self.action.starts_with('/') {
            self.action = qualified(robot, &self.action);
        }
        self
    }
}

/// The names of a scene's robots, if it has several.
pub fn robots(scene: &Scene) -> Vec<String> {
    let joints = scene.joints();
    let name = |arm: &Arm| joints[arm.columns[0]].strip_suffix(&format!("/{}", arm.rig.robot.joints()[0]));
    let mut names = Vec::from_iter(scene.arms.iter().filter_map(name).map(String::from));
    names.dedup();
    names
}

/// The robots of a plan, if it has several, and its grippers. The only gripper of a scene has no name.
fn cast(plan: &Plan, scene: Option<&Scene>) -> Result<(Vec<String>, Vec<Option<String>>), InputError> {
    let Some(scene) = scene else {
        let named = BTreeSet::from_iter(plan.steps.iter().filter_map(|step| step.gripper.clone()));
        let prefixes = plan.joints.iter().filter_map(|joint| Some(joint.split_once('/')?.0.to_owned()));
        let robots = BTreeSet::from_iter(prefixes.filter(|_| !named.is_empty()));
        if !named.is_subset(&robots) {
            return Err(InputError::new("a robot has several arms; give the scene, which says whose joints are whose"));
        }
        let grippers = if named.is_empty() { vec![None] } else { named.into_iter().map(Some).collect() };
        return Ok((robots.into_iter().collect(), grippers));
    };
    let name = |gripper: usize| scene.arms.get(gripper).map(|arm| arm.name.clone());
    Ok((robots(scene), (0..scene.rigs.len()).map(name).collect()))
}

/// A name with its robot's before it, if there are several robots.
pub fn qualified(robot: Option<&str>, name: &str) -> String {
    robot.map_or_else(|| name.to_owned(), |robot| format!("{robot}/{name}"))
}

/// Splits the name of a joint or a link into its robot's, if it is of one of these `robots`, and its own.
pub fn robot_of<'a>(name: &'a str, robots: &[String]) -> (Option<&'a str>, &'a str) {
    let parts = name.split_once('/').filter(|(robot, _)| robots.iter().any(|known| known == robot));
    parts.map_or((None, name), |(robot, own)| (Some(robot), own))
}

/// Gives each planned joint and each gripper a controller: the first of those `given` that has it. If none are given,
/// there is one for each base, arm and gripper, and one for the joints that several arms share.
pub(super) fn group(plan: &Plan, scene: Option<&Scene>, given: &[Controller]) -> Result<Grouping, InputError> {
    let (robots, grippers) = cast(plan, scene)?;
    let robots = &robots[..];
    let missing = |what: String| InputError::new(format!("none of the controllers that were given has {what}"));
    let rigs = scene.map_or(&[][..], |scene| &scene.rigs);
    let label = |gripper: usize| grippers[gripper].as_deref().map(|name| owner(name, robots));

    let mut controllers: Vec<Controller> = Vec::new();
    for joint in &plan.joints {
        let (robot, own) = robot_of(joint, robots);
        let controller = if given.is_empty() {
            let moved = Vec::from_iter((0..rigs.len()).filter(|&rig| moves_tool(&rigs[rig], joint)));
            let name = match moved[..] {
                _ if BASE_JOINTS.contains(&own) => "base_controller".to_owned(),
                [gripper] => named("arm_controller", label(gripper).and_then(|(_, side)| side)),
                [] => "arm_controller".to_owned(),
                _ => "torso_controller".to_owned(),
            };
            Controller::new(&name, Interface::FollowJointTrajectory, Vec::new())
        } else {
            let follows = |it: &&Controller| it.interface == Interface::FollowJointTrajectory;
            let found = given.iter().filter(follows).find(|it| it.joints.iter().any(|name| name == own));
            found.cloned().ok_or_else(|| missing(format!("a `FollowJointTrajectory` for `{joint}`")))?
        };
        let controller = controller.of_robot(robot);
        let index = controllers.iter().position(|it| it.action == controller.action).unwrap_or_else(|| {
            controllers.push(controller);
            controllers.len() - 1
        });
        controllers[index].joints.extend(given.is_empty().then(|| own.to_owned()));
    }

    let mover_count = controllers.len();
    for gripper in (0..grippers.len()).filter(|_| plan.steps.iter().any(grips)) {
        let (robot, side) = label(gripper).unwrap_or_default();
        let joint = rigs.get(gripper).and_then(|rig| Some(robot_of(&rig.fingers.as_ref()?.joint, robots).1.to_owned()));
        let mut candidates = given.iter().filter(|it| match &joint {
            Some(joint) => it.joints.contains(joint),
            None => it.interface == Interface::GripperCommand,
        });
        let controller = match (candidates.next(), &joint) {
            _ if given.is_empty() => {
                Controller::new(&named("gripper_controller", side), Interface::GripperCommand, Vec::from_iter(joint))
            }
            (Some(found), _) if joint.is_some() || candidates.next().is_none() => found.clone(),
            (_, Some(joint)) => return Err(missing(format!("the fingers' joint `{joint}`"))),
            (_, None) => {
                let cause = "the gripper's joint is not known, so exactly one controller must be a `GripperCommand`";
                return Err(InputError::new(cause));
            }
        };
        controllers.push(controller.of_robot(robot));
    }
    Ok(Grouping { controllers, mover_count, grippers })
}

/// Whether a step's gripper does anything.
pub(super) fn grips(step: &Step) -> bool {
    step.fingers.is_some() || step.attach.is_some() || step.release.is_some()
}

/// The robot that a gripper belongs to, and the gripper's own name if that robot has several.
fn owner<'a>(gripper: &'a str, robots: &[String]) -> (Option<&'a str>, Option<&'a str>) {
    if robots.iter().any(|robot| robot == gripper) {
        return (Some(gripper), None);
    }
    let (robot, side) = robot_of(gripper, robots);
    (robot, Some(side))
}

fn named(controller: &str, side: Option<&str>) -> String {
    side.map_or_else(|| controller.to_owned(), |side| format!("{side}_{controller}"))
}

fn moves_tool(rig: &Rig, joint: &str) -> bool {
    let mut moved = rig.robot.start.clone();
    let variable = rig.kinematics().variables().iter().position(|variable| variable.name == joint);
    variable.into_iter().for_each(|variable| moved[variable] += 1.0);
    rig.tool_pose(&moved) != rig.tool_pose(&rig.robot.start)
}
