//! A plan as goals for controllers, each of which starts and ends at rest.

use std::collections::BTreeSet;

use serde::Serialize;
use tampr_motion::{TimedPoint, Trajectory};
use tampr_robot::InputError;
use tampr_scene::{Grip, Scene};

use super::controllers::{Grouping, grips, group};
use super::messages::{GripperCommand, JointTrajectory, JointTrajectoryPoint, Time};
use super::{Controller, Drive, Driver, Interface};
use crate::{Plan, Step, StepKind, StepReader, Wait};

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
        let grouping = group(plan, scene, controllers)?;
        let in_turn = plan.one_at_a_time()?;
        let mut writer = Writer::new(&in_turn, scene, grouping);
        // A schedule has its own order, but its steps are known by their numbers in the plan.
        let mut numbers = Vec::from_iter(1..=in_turn.steps.len());
        plan.schedule_order().into_iter().zip(1..).for_each(|(index, number)| numbers[index] = number);

        let mut motion = Trajectory::default();
        for (index, (step, number)) in in_turn.steps.iter().zip(numbers).enumerate() {
            motion.append(step.trajectory.clone());
            let is_moving = motion.points.last().is_some_and(|it| it.velocities.iter().any(|it| it.abs() > REST));
            let may_flow = plan.schedule.is_empty() && index + 1 < in_turn.steps.len();
            if is_moving && (grips(step) || writer.is_own(step) || !may_flow) {
                return Err(InputError::new(format!("step {number} must end at rest, but does not")));
            } else if !is_moving {
                let goals = writer.motion(&std::mem::take(&mut motion))?;
                writer.add_step((number, step), goals, plan.schedule.get(index).map(|own| &own.waits[..]))?;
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
    /// For each step so far, what must have ended for its motion to be over, and for the whole of it to be.
    progress: Vec<[Commands; 2]>,
    /// What each gripper's arm waits for before it goes on.
    frontiers: Vec<Commands>,
    /// The last arm to use each controller, and its command. Arms may share one, and it takes one goal at a time.
    latest: Vec<Option<(usize, usize)>>,
}

type Commands = BTreeSet<usize>;

impl<'a> Writer<'a> {
    fn new(plan: &'a Plan, scene: Option<&'a Scene>, grouping: Grouping) -> Self {
        let frontiers = vec![Commands::new(); grouping.grippers.len()];
        let latest = vec![None; grouping.controllers.len()];
        Self { plan, scene, grouping, commands: Vec::new(), progress: Vec::new(), frontiers, latest }
    }

    /// Adds the motion that ends a step, and what the step does after that. It has `waits` if it is of a schedule, and
    /// otherwise follows the step before it.
    fn add_step(
        &mut self,
        (number, step): (usize, &Step),
        goals: Vec<Goal>,
        waits: Option<&[Wait]>,
    ) -> Result<(), InputError> {
        let gripper = match self.grouping.grippers.iter().position(|name| name.is_none() || *name == step.gripper) {
            None if grips(step) || waits.is_some() => {
                return Err(InputError::new(format!("step {number} needs the `gripper` of one of the arms")));
            }
            found => found.unwrap_or(0),
        };
        // A controller can neither slow down on the way nor say how far it has come. So an arm waits before it sets
        // out, and for the whole of another's motion.
        let awaited = |holds_up_motion: bool| {
            let own = waits.into_iter().flatten();
            let own = own.filter(|wait| (wait.before < step.trajectory.duration()) == holds_up_motion);
            Commands::from_iter(
                own.flat_map(|wait| &self.progress[wait.step][usize::from(wait.until.is_none())]).copied(),
            )
        };
        let (arm, late) = (if waits.is_some() { gripper } else { 0 }, awaited(false));
        let mut frontier = &self.frontiers[arm] | &awaited(true);

        let blank = Command { step: number, action: step.action.clone(), ..Command::default() };
        if !goals.is_empty() {
            self.add(Command { goals, push: step.push.clone(), ..blank.clone() }, arm, &mut frontier);
        }
        let moved = frontier.clone();
        frontier.extend(late);
        // A step that takes a body and lets it go again needs a goal for each.
        let closing = step.attach.as_ref().map(|_| Command { attach: step.attach.clone(), ..blank.clone() });
        let opens = step.release.is_some() || closing.is_none() && step.fingers.is_some();
        let opening = opens.then(|| Command { release: step.release.clone(), ..blank.clone() });
        for command in closing.into_iter().chain(opening) {
            let goals = vec![self.gripping(gripper, step, command.attach.is_some())?];
            self.add(Command { goals, ..command }, arm, &mut frontier);
        }
        if self.is_own(step) {
            self.add(blank, arm, &mut frontier);
        }
        self.progress.push([moved, frontier.clone()]);
        self.frontiers[arm] = frontier;
        Ok(())
    }

    /// Adds an arm's command after a `frontier`, which it then replaces.
    fn add(&mut self, command: Command, arm: usize, frontier: &mut Commands) {
        let index = self.commands.len();
        let mut after = std::mem::replace(frontier, [index].into());
        for goal in &command.goals {
            let rival = self.latest[goal.controller].replace((arm, index)).filter(|(user, _)| *user != arm);
            after.extend(rival.map(|(_, command)| command));
        }
        self.commands.push(Command { after: after.into_iter().collect(), ..command });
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
