//! The steps that open a plan whose robot is not at rest and in the clear: it brakes, backs out, and lets go of a door.

use std::time::Instant;

use tampr_actions::Actions;
use tampr_motion::{Curve, TimedPoint, Trajectory};
use tampr_plan::{WorldState, scene_after};
use tampr_scene::{Formula, Scene as Model};

use super::{NoPlan, Planner};
use crate::{Cause, CauseKind, FreeMotion, Plan, Scene, Status, Step, StepKind, Violation};

/// The quickest stop is sought among durations that grow by this factor, from this many seconds.
const BRAKING: [f64; 2] = [1.1, 0.004];
const LONGEST_BRAKING: f64 = 60.0;

/// A plan in the making: its steps so far, and the scene after them.
#[derive(Clone)]
pub(super) struct Draft {
    pub(super) scene: Model,
    pub(super) steps: Vec<Step>,
}

impl Draft {
    pub(super) fn new(scene: &Model) -> Self {
        Self { scene: scene.clone(), steps: Vec::new() }
    }

    /// Adds some steps, if they are valid, keep the clearances that they state, and leave the robot at rest.
    pub(super) fn take(&mut self, steps: &[Step]) -> Result<(), String> {
        let plan = Plan::new(self.scene.joints(), steps.to_vec());
        let clearance = self.scene.clearance.or(Some(0.0));
        let aimless = Model { goal: Formula::And(Vec::new()), clearance, ..self.scene.clone() };
        Actions::default().check(&aimless, &plan).map_err(|violation: Violation| violation.to_string())?;
        self.scene = scene_after(&self.scene, &plan, steps.len()).map_err(|error| error.to_string())?;
        self.steps.extend(plan.steps);
        Ok(())
    }

    /// Whether the search can begin here.
    pub(super) fn is_open(scene: &Model) -> bool {
        scene.measured.rates.is_none() && scene.measured.way_out.is_none() && held_door(scene).is_none()
    }

    /// Brings the robot to rest and out of contact. If it cannot stop short, it finishes the `motion` that it is making.
    pub(super) fn halt(&mut self, motion: Option<&Step>) -> Result<(), String> {
        if self.scene.measured.rates.is_some() {
            let finish = motion.map(|it| self.stop(it.path.clone(), it.trajectory.clone(), it.push.clone()));
            let braked = self.brake().and_then(|step| self.take(&[step]));
            braked
                .or_else(|cause| finish.and_then(|step| self.take(&[step]).ok()).ok_or(cause))
                .map_err(|cause| format!("the robot is moving, and cannot stop: {cause}"))?;
        }
        if let Some((config, _)) = &self.scene.measured.way_out {
            let (robot, mut step) = (self.scene.robot(), Step::new("(withdraw)", StepKind::Withdraw));
            step.path = vec![robot.outward(&self.scene.start), robot.outward(config)];
            step.trajectory = robot.time(&step.path).map_err(|error| error.to_string())?;
            self.take(&[self.close_quarters(step)]).map_err(|cause| format!("the robot cannot back out: {cause}"))?;
        }
        Ok(())
    }

    /// Halts, and lets go of each door or drawer, since the search takes those only for one motion.
    pub(super) fn open(&mut self, motion: Option<&Step>) -> Result<(), String> {
        self.halt(motion)?;
        while let Some((gripper, body)) = held_door(&self.scene) {
            let (rig, name) = (self.scene.rigs[gripper].clone(), self.scene.bodies[body].name.clone());
            let closed = WorldState::start(&self.scene).grippers[gripper].fingers;
            let mut cause = String::new();
            let is_let_go = [f64::INFINITY, 0.01, 0.003].into_iter().any(|more| {
                let mut step = Step::new(format!("(let-go {name})"), StepKind::Other);
                step.fingers =
                    rig.fingers.as_ref().map(|fingers| fingers.opening(fingers.width_at(closed) + more).value);
                step.release = Some(name.clone());
                self.take(&[step]).map_err(|error| cause = error).is_ok()
            });
            is_let_go.then_some(()).ok_or_else(|| format!("the robot cannot let go of `{name}`: {cause}"))?;
        }
        Ok(())
    }

    /// The quickest stop in which every joint's velocity falls along one cubic, within its limits.
    fn brake(&self) -> Result<Step, String> {
        let (robot, [velocities, accelerations]) =
            (self.scene.robot(), self.scene.measured.rates.clone().unwrap_or_default());
        let mut from = TimedPoint::new(0.0, robot.outward(&self.scene.start), velocities);
        let still = vec![0.0; from.positions.len()];
        from.accelerations = if accelerations.is_empty() { still.clone() } else { accelerations };
        let end = |time: f64| {
            let travel =
                |joint: usize| from.velocities[joint] * time / 2.0 + from.accelerations[joint] * time * time / 12.0;
            let positions = from.positions.iter().enumerate().map(|(joint, at)| at + travel(joint));
            let mut end = TimedPoint::new(time, positions.collect(), still.clone());
            end.accelerations.clone_from(&still);
            end
        };
        let is_gentle = |to: &TimedPoint| {
            let acceleration = Curve::between(&from, to).derivative(to.time).derivative(to.time);
            let jerk = acceleration.derivative(to.time);
            robot.rate_limits().iter().zip(robot.jerk_limits()).enumerate().all(|(joint, (rates, limit))| {
                acceleration.beyond(joint, rates.acceleration.max(1.001 * from.accelerations[joint].abs())).is_none()
                    && limit.is_none_or(|limit| jerk.beyond(joint, limit).is_none())
            })
        };
        let times =
            std::iter::successors(Some(BRAKING[1]), |time| Some(time * BRAKING[0]).filter(|&it| it < LONGEST_BRAKING));
        let to = times.map(end).find(is_gentle).ok_or("it is too fast for its limits")?;
        let path = vec![from.positions.clone(), to.positions.clone()];
        Ok(self.stop(path, Trajectory { points: vec![from.clone(), to] }, None))
    }

    fn stop(&self, path: Vec<Vec<f64>>, trajectory: Trajectory, push: Option<String>) -> Step {
        let mut step = Step::new("(stop)", StepKind::Other);
        (step.path, step.trajectory, step.push) = (path, trajectory, push);
        self.close_quarters(step)
    }

    /// Excuses a step from the scene's clearance, as a retreat is.
    pub(super) fn close_quarters(&self, mut step: Step) -> Step {
        step.free_motion = self.scene.clearance.map(|clearance| FreeMotion::new([0, 0], clearance));
        step
    }
}

impl Planner<'_> {
    /// Opens a draft, and searches for the rest of the plan in the time that is left since it `began`.
    pub(super) fn complete(&mut self, mut draft: Draft, motion: Option<&Step>, began: Instant) -> Result<Plan, NoPlan> {
        let mut outcome = match draft.open(motion) {
            Ok(()) => {
                let spent = self.time_spent;
                self.time_spent = spent.saturating_add(began.elapsed());
                let outcome = self.search(&Scene::from(draft.scene));
                self.time_spent = spent;
                outcome
            }
            Err(cause) => {
                let causes = vec![Cause::new(CauseKind::NoPath, cause.clone())];
                let mut plan = Plan::unsolved(draft.scene.joints(), Status::Stuck, causes);
                plan.reason = Some(cause);
                Err(NoPlan(Box::new(plan)))
            }
        };
        let plan = outcome.as_mut().unwrap_or_else(|failure| &mut failure.0);
        (if plan.status == Status::Solved { &mut plan.steps } else { &mut plan.partial }).splice(..0, draft.steps);
        plan.stats.seconds = began.elapsed().as_secs_f64();
        outcome
    }
}

/// Has the outcome of planning say what was adjusted in its scene.
pub(super) fn noting(scene: &Model, mut outcome: Result<Plan, NoPlan>) -> Result<Plan, NoPlan> {
    outcome.as_mut().unwrap_or_else(|failure| &mut failure.0).adjustments.clone_from(&scene.measured.adjustments);
    outcome
}

/// A gripper that starts with a jointed body in it, and that body.
fn held_door(scene: &Model) -> Option<(usize, usize)> {
    scene.gripped().map(|(gripper, body, _)| (gripper, body)).find(|(_, body)| *body >= scene.movable_count)
}
