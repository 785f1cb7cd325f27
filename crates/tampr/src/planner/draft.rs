//! A plan in the making, whose steps are checked as they are added.

use std::time::Instant;

use tampr_actions::Actions;
use tampr_plan::{Scheduler, scene_after};
use tampr_scene::{Formula, Scene as Model};

use super::{NoPlan, Planner};
use crate::{Cause, CauseKind, FreeMotion, Plan, Scene, ScheduledStep, Status, Step};

/// The first steps of a plan, and the scene after them.
#[derive(Clone)]
pub(super) struct Draft {
    pub(super) scene: Model,
    /// Each has all the joints. With several arms it may come with the form that it had in an old schedule.
    steps: Vec<(Step, Option<ScheduledStep>)>,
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
        Actions::default().check(&aimless, &plan).map_err(|violation| violation.to_string())?;
        self.scene = scene_after(&self.scene, &plan, steps.len()).map_err(|error| error.to_string())?;
        self.steps.extend(plan.steps.into_iter().map(|step| (step, None)));
        Ok(())
    }

    /// The same for one arm's step, while the other arms stand where they are.
    pub(super) fn take_scheduled(&mut self, own: &ScheduledStep) -> Option<()> {
        let mut plan = Plan::new(self.scene.joints(), vec![Step::default()]);
        (plan.steps[0].path, plan.schedule) = (vec![self.scene.robot().outward(&self.scene.start)], vec![own.clone()]);
        plan.schedule[0].waits.clear();
        self.take(&plan.one_at_a_time().ok()?.steps).ok()?;
        self.steps.last_mut()?.1 = Some(own.clone());
        Some(())
    }

    /// Excuses a step from the scene's clearance, as a retreat is.
    pub(super) fn close_quarters(&self, mut step: Step) -> Step {
        step.free_motion = self.scene.clearance.map(|clearance| FreeMotion::new([0, 0], clearance));
        step
    }

    /// Puts the draft's steps, which began at `start`, before those of a plan.
    fn precede(self, start: &Model, plan: &mut Plan) {
        if self.steps.is_empty() {
            return;
        } else if let Some(scheduled) = self.scheduled(start, plan) {
            (plan.steps, plan.schedule) = (scheduled.steps, scheduled.schedule);
            return;
        } else if let Ok(in_turn) = plan.one_at_a_time() {
            (plan.steps, plan.schedule) = (in_turn.steps, Vec::new());
        }
        let steps = if plan.status == Status::Solved { &mut plan.steps } else { &mut plan.partial };
        steps.splice(..0, self.steps.into_iter().map(|(step, _)| step));
    }

    /// The same as one schedule, if there are several arms. They all wait for a step that has all the joints.
    fn scheduled(&self, start: &Model, rest: &Plan) -> Option<Plan> {
        let first =
            start.arms.first().filter(|_| rest.status == Status::Solved && rest.steps.len() == rest.schedule.len())?;
        let mut scheduler = Scheduler::new(start);
        for (step, own) in &self.steps {
            let (mut step, joints) =
                own.clone().map_or_else(|| (step.clone(), start.joints()), |it| (it.step, it.joints));
            step.gripper.get_or_insert_with(|| first.name.clone());
            scheduler.push(step, joints).ok()?;
        }
        rest.schedule.iter().try_for_each(|own| scheduler.push(own.step.clone(), own.joints.clone()).map(drop)).ok()?;
        Some(scheduler.plan()).filter(|plan| plan.status == Status::Solved)
    }
}

impl Planner<'_> {
    /// Opens a draft of a plan for `scene`, and searches for the rest in the time that is left since planning `began`.
    pub(super) fn complete(&mut self, scene: &Scene, mut draft: Draft, began: Instant) -> Result<Plan, NoPlan> {
        let mut outcome = match draft.open(scene.remainder().and_then(|old| old.motion()).as_ref()) {
            Ok(()) => {
                let spent = self.time_spent;
                self.time_spent = spent.saturating_add(began.elapsed());
                let outcome = self.search(&Scene::from(draft.scene.clone()));
                self.time_spent = spent;
                outcome
            }
            Err(cause) => {
                let mut plan =
                    Plan::unsolved(scene.joints(), Status::Stuck, vec![Cause::new(CauseKind::NoPath, cause.clone())]);
                plan.reason = Some(cause);
                Err(NoPlan(Box::new(plan)))
            }
        };
        let plan = outcome.as_mut().unwrap_or_else(|failure| &mut failure.0);
        draft.precede(scene, plan);
        plan.stats.seconds = began.elapsed().as_secs_f64();
        outcome
    }
}

/// Has the outcome of planning say what was adjusted in its scene.
pub(super) fn noting(scene: &Model, mut outcome: Result<Plan, NoPlan>) -> Result<Plan, NoPlan> {
    outcome.as_mut().unwrap_or_else(|failure| &mut failure.0).adjustments.clone_from(&scene.measured.adjustments);
    outcome
}
