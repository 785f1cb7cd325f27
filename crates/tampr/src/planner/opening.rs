//! The steps that open a plan whose robot is not at rest and in the clear. It brakes, backs out of a contact, lets go of a
//! door, and withdraws from close quarters.

use std::ops::RangeInclusive;

use tampr_motion::{Guard, Spline, Trajectory};
use tampr_plan::{WorldState, waypoints};
use tampr_robot::math::Vector;
use tampr_robot::{Config, Course};
use tampr_scene::{Passage, Scene as Model, follow_lines};

use super::braking;
use super::draft::Draft;
use crate::{Pose, Step, StepKind};

/// A hand or a load that is this near to a body, in metres, is in close quarters.
const CLOSE: f64 = 0.012;
/// How far it withdraws, the shortest first.
const WITHDRAWALS: [f64; 3] = [0.04, 0.08, 0.14];

impl Draft {
    /// Whether the search can begin in a scene.
    pub(super) fn is_open(scene: &Model) -> bool {
        scene.measured.rates.is_none() && scene.measured.way_out.is_none() && scene.measured.grippers.is_empty()
    }

    /// Adds all that has to come before the search. `motion` is the step that the robot may be in the middle of.
    pub(super) fn open(&mut self, motion: Option<&Step>) -> Result<(), String> {
        self.halt(motion)?;
        let scene = &self.scene;
        let doors = Vec::from_iter(scene.gripped().filter(|&(_, body, _)| body >= scene.movable_count));
        doors.into_iter().try_for_each(|(gripper, body, _)| self.let_go(gripper, body))?;
        if !self.scene.measured.grippers.is_empty()
            && !WorldState::start(&self.scene).satisfies(&self.scene, &self.scene.goal)
        {
            (0..self.scene.rigs.len()).for_each(|gripper| self.withdraw(gripper));
        }
        Ok(())
    }

    /// Brings the robot to rest and out of contact.
    pub(super) fn halt(&mut self, motion: Option<&Step>) -> Result<(), String> {
        self.brake(motion).map_err(|cause| format!("the robot is moving, and cannot stop: {cause}"))?;
        let Some((config, _)) = &self.scene.measured.way_out else { return Ok(()) };
        let step =
            self.withdrawal(&[self.scene.start.clone(), config.clone()]).ok_or("the robot is too weak to back out")?;
        self.take(&[step]).map_err(|cause| format!("the robot cannot back out: {cause}"))
    }

    /// Stops straight on. If that is not clear, it stops along the old motion, with each joint by itself, or at that motion's end.
    fn brake(&mut self, motion: Option<&Step>) -> Result<(), String> {
        let Some(rates) = &self.scene.measured.rates else { return Ok(()) };
        let (robot, course) = (self.scene.robot(), motion.map(|step| &step.trajectory));
        let course = course.filter(|it| it.is_well_formed(self.scene.start.len()));
        let here = robot.outward(&self.scene.start);
        let stops = [
            braking::straight_on(robot, &here, rates),
            course.and_then(|it| braking::along(robot, it)),
            braking::joint_by_joint(robot, &here, rates),
            course.cloned(),
        ];
        let mut cause = None;
        for trajectory in stops.into_iter().flatten() {
            let mut step = Step::new("(stop)", StepKind::Other);
            (step.path, step.trajectory) = (waypoints(&self.scene, &trajectory).1, trajectory);
            (step.push, step.gripper) = motion.map_or((None, None), |it| (it.push.clone(), it.gripper.clone()));
            match self.take(&[self.close_quarters(step)]) {
                Ok(()) => return Ok(()),
                Err(error) => cause = cause.or(Some(error)),
            }
        }
        Err(cause.unwrap_or_else(|| "it is too fast for its limits".to_owned()))
    }

    /// Lets go of a jointed body, since the search takes one only for a single motion.
    fn let_go(&mut self, gripper: usize, body: usize) -> Result<(), String> {
        let (fingers, name) = (self.scene.rigs[gripper].fingers.clone(), self.scene.bodies[body].name.clone());
        let (closed, mut cause) = (self.scene.measured.grippers[gripper].0, String::new());
        let is_let_go = [f64::INFINITY, 0.01, 0.003].into_iter().any(|more| {
            let mut step = Step::new(format!("(let-go {name})"), StepKind::Other);
            step.fingers = fingers.as_ref().map(|fingers| fingers.opening(fingers.width_at(closed) + more).value);
            (step.release, step.gripper) =
                (Some(name.clone()), self.scene.arms.get(gripper).map(|arm| arm.name.clone()));
            self.take(&[step]).map_err(|error| cause = error).is_ok()
        });
        is_let_go.then_some(()).ok_or_else(|| format!("the robot cannot let go of `{name}`: {cause}"))
    }

    /// Leads a hand straight out of close quarters, if it can. The search knows the way out only of places that it chose.
    fn withdraw(&mut self, gripper: usize) {
        let scene = self.scene.clone();
        let (rig, tool) = (&scene.rigs[gripper], scene.rigs[gripper].tool_pose(&scene.start));
        if !scene.is_hand_within(gripper, CLOSE) {
            return;
        }
        let (back, is_laden) = (-(tool * rig.gripper.approach), scene.gripped().any(|(own, ..)| own == gripper));
        let directions = if is_laden { [Vector::z(), back] } else { [back, Vector::z()] };
        for shift in directions.into_iter().flat_map(|direction| WITHDRAWALS.map(|length| direction * length)) {
            let mut path = vec![scene.start.clone()];
            let legs = follow_lines((rig.kinematics(), &rig.tool), [(Pose::from(shift) * tool).into()], &mut path);
            let is_out = legs.iter().all(|(_, reached)| *reached == 1.0)
                && !scene.starting_at(&path[path.len() - 1]).is_hand_within(gripper, CLOSE);
            if is_out && self.withdrawal(&path).is_some_and(|step| self.take(&[step]).is_ok()) {
                return;
            }
        }
    }

    fn withdrawal(&self, path: &[Config]) -> Option<Step> {
        let mut step = Step::new("(withdraw)", StepKind::Withdraw);
        step.path = path.iter().map(|config| self.scene.robot().outward(config)).collect();
        step.trajectory = self.timed(path, [path.len() - 1, 0])?;
        Some(self.close_quarters(step))
    }

    /// The trajectory of a path, of which so many lines are a `straight` retreat and approach, with what the robot holds.
    pub(super) fn timed(&self, path: &[Config], straight: [usize; 2]) -> Option<Trajectory> {
        let (scene, state) = (&self.scene, WorldState::start(&self.scene));
        let weight =
            scene.gripped().filter(|(_, body, _)| *body < scene.movable_count).find_map(|(gripper, body, grasp)| {
                scene.rigs[gripper].weight((&scene.bodies[body], state.mass_in(scene, body)), &grasp)
            });
        scene
            .robot()
            .timed(&Passage { straight, weight, ..Passage::default() }, |timer| timer.flowing(path, &mut Trusting))
    }
}

/// Lets every corner be rounded. The step is checked as a whole afterwards.
struct Trusting;

impl Guard for Trusting {
    fn looks_clear(&mut self, _: &impl Course, _: usize) -> bool {
        true
    }

    fn prove(&mut self, _: &Spline, _: RangeInclusive<usize>) -> Result<(), f64> {
        Ok(())
    }
}
