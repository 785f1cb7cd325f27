//! A plan as goals for controllers, each of which starts and ends at rest.

use serde::Serialize;
use tampr_motion::{TimedPoint, Trajectory};
use tampr_robot::InputError;
use tampr_scene::{Grip, Scene};

use super::controllers::{Grouping, group};
use super::messages::{GripperCommand, JointTrajectory, JointTrajectoryPoint, Time};
use super::{Controller, Drive, Driver, Interface};
use crate::{Plan, Step, StepKind, StepReader};

/// Fingers aim at a gap this much narrower than a body, in metres, so that they press on it.
pub const SQUEEZE: f64 = 0.008;
/// A joint that is slower than this is at rest, and one that stays this near to where it is does not move.
const REST: f64 = 1e-6;
/// The time that a trajectory gives the fingers, if their joint states no speed.
const FINGER_SECONDS: f64 = 1.0;

/// What to send to which controller, and when, to carry a plan out.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Program {
    /// The controllers of the planned joints, and then one for each gripper.
    pub controllers: Vec<Controller>,
    /// Each comes after those that it waits for.
    pub commands: Vec<Command>,
}

/// A motion, an act of a gripper, or one of the scene's own actions.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Command {
    /// The number of the plan's step that it belongs to, from 1.
    pub step: usize,
    /// That step's action.
    pub action: String,
    /// The indices of the commands that must have ended before it starts.
    pub after: Vec<usize>,
    /// What to send. All must start at the same instant. One of the scene's own actions has none.
    pub goals: Vec<Goal>,
    /// The body that the gripper takes hold of.
    pub attach: Option<String>,
    /// The body that the gripper lets go of.
    pub release: Option<String>,
    /// The body that the motion pushes.
    pub push: Option<String>,
}

/// A goal for one controller.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Goal {
    /// The index of the controller.
    pub controller: usize,
    /// The goal of its action.
    #[serde(rename = "goal")]
    pub message: Message,
}

/// The goal of an [`Interface`], under the name of its field.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
#[allow(missing_docs)]
pub enum Message {
    Trajectory(JointTrajectory),
    Command(GripperCommand),
}

impl Program {
    /// The program of a solved plan, for the robot's own `controllers`, or for the default ones if that is empty.
    ///
    /// With the `scene`, fingers press on what they take, a controller may have joints that are not planned, and a step
    /// with no trajectory is timed to stop at each waypoint.
    pub fn new(plan: &Plan, scene: Option<&Scene>, controllers: &[Controller]) -> Result<Self, InputError> {
        let timed = scene.map(|scene| plan.timed(scene)).transpose()?;
        let plan = timed.as_ref().unwrap_or(plan);
        plan.check_timed()?;
        let acts = |step: &Step| step.fingers.is_some() || step.attach.is_some() || step.release.is_some();
        let grippers = Vec::from_iter(plan.steps.iter().any(acts).then_some(None));
        let grouping = group(&plan.joints, (&[], &grippers), scene, controllers)?;
        let mut writer = Writer { plan, scene, grouping, commands: Vec::new() };

        let mut motion = Trajectory::default();
        for (index, step) in plan.steps.iter().enumerate() {
            motion.append(step.trajectory.clone());
            let is_moving = motion.points.last().is_some_and(|it| it.velocities.iter().any(|it| it.abs() > REST));
            if is_moving && (acts(step) || writer.is_own(step) || index + 1 == plan.steps.len()) {
                return Err(InputError::new(format!("step {} must end at rest, but does not", index + 1)));
            } else if !is_moving {
                let goals = writer.motion(&std::mem::take(&mut motion))?;
                writer.add_step(index, goals)?;
            }
        }
        Ok(Self { controllers: writer.grouping.controllers, commands: writer.commands })
    }

    /// The program as JSON. Each `goal` has the fields of its action's goal.
    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).expect("every key is text") + "\n"
    }
}

impl Plan {
    /// The same plan, in which each step that had no trajectory follows its path and stops at each waypoint.
    #[doc(hidden)]
    pub fn timed(&self, scene: &Scene) -> Result<Self, InputError> {
        let reader = StepReader::new(scene, &self.joints, &self.steps).map_err(InputError::new)?;
        let own = scene.joints();
        let places = self.joints.iter().filter_map(|joint| own.iter().position(|name| name == joint));
        let limits = Vec::from_iter(places.map(|joint| scene.robot().rate_limits()[joint]));
        let mut plan = self.clone();
        for (number, step) in (1..).zip(&mut plan.steps).filter(|(_, step)| step.trajectory.points.is_empty()) {
            let Some(first) = step.path.first() else { continue };
            for waypoint in &step.path {
                let fault = |cause| InputError::new(format!("a waypoint of step {number} {cause}"));
                reader.config(waypoint, first).map_err(fault)?;
            }
            step.trajectory = Trajectory::along(&step.path, &limits);
        }
        Ok(plan)
    }
}

struct Writer<'a> {
    plan: &'a Plan,
    scene: Option<&'a Scene>,
    grouping: Grouping,
    commands: Vec<Command>,
}

impl Writer<'_> {
    /// Adds the motion that ends a step, and what the step does after that.
    fn add_step(&mut self, index: usize, goals: Vec<Goal>) -> Result<(), InputError> {
        let step = &self.plan.steps[index];
        let blank = Command { step: index + 1, action: step.action.clone(), ..Command::default() };
        if !goals.is_empty() {
            self.add(Command { goals, push: step.push.clone(), ..blank.clone() });
        }
        // A step that takes a body and lets it go again needs a goal for each.
        let closing = step.attach.as_ref().map(|_| Command { attach: step.attach.clone(), ..blank.clone() });
        let opens = step.release.is_some() || closing.is_none() && step.fingers.is_some();
        for command in
            closing.into_iter().chain(opens.then(|| Command { release: step.release.clone(), ..blank.clone() }))
        {
            let goals = vec![self.gripping(0, step, command.attach.is_some())?];
            self.add(Command { goals, ..command });
        }
        if self.is_own(step) {
            self.add(blank);
        }
        Ok(())
    }

    fn add(&mut self, command: Command) {
        self.commands.push(Command { after: Vec::from_iter(self.commands.len().checked_sub(1)), ..command });
    }

    fn is_own(&self, step: &Step) -> bool {
        match self.scene {
            Some(scene) => scene.rule_named(&step.action).is_ok_and(|rule| rule.is_some()),
            None => step.kind == StepKind::Own && step.path.is_empty(),
        }
    }

    /// A goal for each controller that has a joint that moves.
    fn motion(&self, motion: &Trajectory) -> Result<Vec<Goal>, InputError> {
        let moves = |column: usize| {
            let differs = |point: &TimedPoint| (point.positions[column] - motion.points[0].positions[column]).abs();
            motion.points.iter().any(|point| differs(point) > REST || point.velocities[column].abs() > REST)
        };
        let mut goals = Vec::new();
        for (index, controller) in self.grouping.controllers[..self.grouping.mover_count].iter().enumerate() {
            let sources =
                controller.scene_joints().map(|name| match self.plan.joints.iter().position(|joint| *joint == name) {
                    Some(column) => Ok((Some(column), 0.0)),
                    None => Ok((None, self.unplanned(controller, &name, None)?)),
                });
            let sources: Vec<(Option<usize>, f64)> = sources.collect::<Result<_, InputError>>()?;
            if !sources.iter().filter_map(|(column, _)| *column).any(moves) {
                continue;
            }
            let rates = |rates: &[f64]| match rates {
                [] => Vec::new(),
                _ => sources.iter().map(|(column, _)| column.map_or(0.0, |column| rates[column])).collect(),
            };
            let points = motion.points.iter().map(|point| JointTrajectoryPoint {
                positions: sources
                    .iter()
                    .map(|&(column, value)| column.map_or(value, |it| point.positions[it]))
                    .collect(),
                velocities: rates(&point.velocities),
                accelerations: rates(&point.accelerations),
                effort: Vec::new(),
                time_from_start: Time::from_seconds(point.time),
            });
            goals.push(Goal { controller: index, message: trajectory(controller, points.collect()) });
        }
        Ok(goals)
    }

    /// The goal that closes a gripper on a step's body, or else moves it as the step says.
    fn gripping(&self, gripper: usize, step: &Step, closes: bool) -> Result<Goal, InputError> {
        let index = self.grouping.mover_count + gripper;
        let (controller, rig) = (&self.grouping.controllers[index], self.scene.map(|scene| &scene.rigs[gripper]));
        let stated = step.fingers.filter(|_| !(closes && step.release.is_some()));
        let fingers = rig.and_then(|rig| rig.fingers.as_deref());
        let position = match (fingers, stated, rig.map(|rig| rig.gripper.grip)) {
            (Some(fingers), ..) if closes => {
                let width = stated.map(|value| fingers.width_at(value)).or(step.width).unwrap_or(0.0);
                fingers.value_at(width - SQUEEZE)
            }
            (_, Some(value), _) => value,
            (Some(fingers), ..) => fingers.start,
            _ if closes => step.width.unwrap_or(0.0),
            (.., Some(Grip::Parallel { opening, .. })) => opening,
            _ => 1.0,
        };
        let message = match (controller.interface, fingers) {
            (Interface::FollowJointTrajectory, Some(fingers)) => {
                let stroke = (fingers.open() - fingers.value_at(0.0)).abs();
                // A cubic from rest to rest peaks at one and a half times its mean speed.
                let seconds = fingers.speed.map_or(FINGER_SECONDS, |speed| 1.5 * stroke / speed);
                let moved = Some((gripper, position));
                let positions = controller.scene_joints().map(|name| self.unplanned(controller, &name, moved));
                let point = JointTrajectoryPoint {
                    positions: positions.collect::<Result<_, _>>()?,
                    velocities: vec![0.0; controller.joints.len()],
                    time_from_start: Time::from_seconds(seconds),
                    ..Default::default()
                };
                trajectory(controller, vec![point])
            }
            _ => Message::Command(GripperCommand { position, max_effort: controller.max_effort }),
        };
        Ok(Goal { controller: index, message })
    }

    /// The value of a controller's joint that is not planned. If a gripper's fingers have `moved` to a value, they may
    /// carry it along, and otherwise they must not.
    fn unplanned(&self, controller: &Controller, name: &str, moved: Option<(usize, f64)>) -> Result<f64, InputError> {
        let fault = |cause: &str| InputError::new(format!("`{}` also has `{name}`, {cause}", controller.action));
        let scene = self.scene.ok_or_else(|| fault("which is not planned; give the scene, which has its value"))?;
        let joint = scene.robot().model.joint_named(name).ok_or_else(|| fault("which the robot lacks"))?;
        let drive = Drive::of(scene, joint);
        match (drive.driver, moved) {
            (Driver::Locked(value), _) => Ok(drive.follow(value)),
            (Driver::Fingers(own), Some((gripper, value))) if own == gripper => Ok(drive.follow(value)),
            _ => Err(fault("which moves with other joints; fingers need a controller of their own")),
        }
    }
}

/// Controllers refuse a trajectory whose last velocity is not exactly zero, or whose times do not rise once rounded.
fn trajectory(controller: &Controller, mut points: Vec<JointTrajectoryPoint>) -> Message {
    points.dedup_by(|next, kept| {
        let is_same = next.time_from_start == kept.time_from_start;
        if is_same {
            std::mem::swap(next, kept);
        }
        is_same
    });
    points.last_mut().into_iter().for_each(|last| last.velocities.fill(0.0));
    Message::Trajectory(JointTrajectory { joint_names: controller.joints.clone(), points, ..Default::default() })
}
