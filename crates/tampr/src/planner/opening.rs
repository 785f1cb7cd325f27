//! The steps that open a plan whose robot is not at rest and in the clear: it brakes, backs out, and lets go of a door.

use std::time::Instant;

use tampr_actions::Actions;
use tampr_plan::{WorldState, scene_after};
use tampr_scene::{Formula, Scene as Model};

use super::{NoPlan, Planner, braking};
use crate::{Cause, CauseKind, FreeMotion, Plan, Scene, Status, Step, StepKind, Violation};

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

    /// Brings the robot to rest and out of contact. `motion` is the step that it may be in the middle of.
    pub(super) fn halt(&mut self, motion: Option<&Step>) -> Result<(), String> {
        self.brake(motion).map_err(|cause| format!("the robot is moving, and cannot stop: {cause}"))?;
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

    /// Stops straight on. If that is not clear, it stops along the old motion, or at its end.
    fn brake(&mut self, motion: Option<&Step>) -> Result<(), String> {
        let Some(rates) = &self.scene.measured.rates else { return Ok(()) };
        let (robot, course) = (self.scene.robot(), motion.map(|step| &step.trajectory));
        let course = course.filter(|it| it.is_well_formed(self.scene.start.len()));
        let straight = braking::straight_on(robot, &robot.outward(&self.scene.start), rates);
        let mut cause = None;
        for trajectory in
            [straight, course.and_then(|it| braking::along(robot, it)), course.cloned()].into_iter().flatten()
        {
            let mut step = Step::new("(stop)", StepKind::Other);
            step.path = trajectory.points.iter().map(|point| point.positions.clone()).collect();
            (step.trajectory, step.push) = (trajectory, motion.and_then(|it| it.push.clone()));
            match self.take(&[self.close_quarters(step)]) {
                Ok(()) => return Ok(()),
                Err(error) => cause = cause.or(Some(error)),
            }
        }
        Err(cause.unwrap_or_else(|| "it is too fast for its limits".to_owned()))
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
