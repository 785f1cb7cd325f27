//! Acting with several arms. They take the steps of a whole plan in turn, so that all are at rest for each observation.
//! What is left of the plan is checked again whenever the belief is not what the plan expected.

use std::time::Instant;

use rand::RngExt;
use tampr_actions::Actions;
use tampr_plan::{Cause, Status, Step};
use tampr_planner::Teamwork;
use tampr_robot::math::Pose;
use tampr_robot::{Config, InputError};
use tampr_scene::Uncertainty;

use super::{Decision, Ending, Executive, cause};
use crate::News;
use crate::belief::{Estimate, Fix};
use crate::setting::{Situation, TRACKING, without_grasp};
use crate::sight::View;

/// How often in a row a failed grasp is tried again where it is, before another is planned.
const RETRIES: usize = 2;
/// How many plans are made for one that passes the checker.
const PLANS: usize = 3;
/// A body that is seen further than this from its place in a gripper, in metres, has left that gripper.
const SLIPPED: f64 = 0.02;

/// The plan that several arms are following.
#[derive(Clone, Default)]
pub(super) struct Agenda {
    steps: Vec<Step>,
    /// The step that has been handed out, until the observation after it.
    pub(super) under_way: Option<Step>,
    /// The situation that the last step was to lead to, and whether the steps reach the goal from there.
    expected: Option<Situation>,
    is_sound: bool,
    /// How many grasps in a row have failed.
    fumbles: usize,
}

impl Agenda {
    pub(super) fn forget(&mut self) {
        self.steps.clear();
    }
}

/// Refuses what needs the risks of steps to be weighed, which is done only for one arm.
pub(super) fn check(model: &Uncertainty) -> Result<(), InputError> {
    let keys = [
        ("hidden", !model.hidden.is_empty()),
        ("position_noise", model.position_noise > 0.0),
        ("yaw_noise", model.yaw_noise > 0.0),
    ];
    match keys.into_iter().find(|(_, is_given)| *is_given) {
        Some((key, _)) => Err(InputError::new(format!(
            "an executive cannot allow for `uncertainty.{key}` with several arms; it can allow for `miss_rate`, \
             `grasp_failure_rate` and `move_rate`"
        ))),
        None => Ok(()),
    }
}

impl Executive {
    /// `is_holding` is about the gripper that took the last step.
    pub(super) fn observe_team(
        &mut self,
        (config, is_holding): (Config, bool),
        mut detections: Vec<(usize, Pose)>,
    ) -> Result<Vec<News>, InputError> {
        let (setting, mut news) = (self.setting.clone(), Vec::new());
        if let Some(step) = self.agenda.under_way.take() {
            self.feel_team(step, is_holding, &mut news)?;
        }
        let mut state = setting.state(&self.belief.situation);
        if config.iter().zip(&state.config).any(|(read, planned)| (read - planned).abs() > TRACKING) {
            state.follow(setting.scene(), &[config]);
            self.belief.situation.exit[0].clone_from(&state.config);
        }
        for (body, pose) in detections.iter().filter(|(body, _)| state.is_held(*body)) {
            if (setting.centre(*body, pose) - setting.centre(*body, &state.poses[*body])).norm() > SLIPPED {
                self.lose(*body, &mut news);
            }
        }
        detections.retain(|(body, _)| self.belief.situation.grip_on(*body).is_none());
        let view = View::of(&setting, &self.eyes, &self.belief.situation);
        let is_uneasy = self.belief.see(&setting, &view, &detections, &mut self.rng, &mut news);
        self.repeats = Some(if is_uneasy { self.repeats.unwrap_or(0) + 1 } else { 0 });
        Ok(news)
    }

    /// Takes in what a step did.
    fn feel_team(&mut self, step: Step, is_holding: bool, news: &mut Vec<News>) -> Result<(), InputError> {
        let (setting, gripper) = (self.setting.clone(), self.setting.gripper_of(&step));
        let fumbled = step.attach.as_ref().filter(|_| !is_holding);
        let before = self.belief.situation.clone();
        let taken = if fumbled.is_some() { without_grasp(&step) } else { step.clone() };
        let after = setting.checked(&before, &[taken]).map_err(|violation| InputError::new(violation.message))?;
        for (body, pose) in after.poses.iter().enumerate().filter(|&(body, pose)| *pose != before.poses[body]) {
            self.belief.bodies[body] = Estimate::Located(Fix::at(pose.or(before.poses[body]).unwrap_or_default()));
        }
        let held = after.grippers[gripper].attached.map(|it| it.body);
        self.agenda.expected = fumbled.is_none().then(|| after.clone());
        self.belief.situation = after;
        if step.path.len() > 1 {
            self.belief.age(&setting);
        }
        match (fumbled, held) {
            (Some(name), _) => {
                news.push(News::Fumbled(name.clone()));
                let mut again = step.clone();
                (again.path, again.trajectory, again.free_motion) = Default::default();
                self.agenda.steps.insert(0, again);
                self.agenda.fumbles += 1;
                return Ok(());
            }
            (None, Some(body)) if !is_holding => self.lose(body, news),
            (None, None) if is_holding => {
                let arm = &setting.scene().arms[gripper].name;
                return Err(InputError::new(format!("`{arm}` is said to hold something, but it has taken nothing")));
            }
            _ => {}
        }
        self.agenda.fumbles = 0;
        Ok(())
    }

    /// A body has left the grippers unbidden. A movable one is hidden until a camera sees it.
    fn lose(&mut self, body: usize, news: &mut Vec<News>) {
        news.push(News::Dropped(self.setting.name(body).to_owned()));
        for gripper in &mut self.belief.situation.grippers {
            gripper.attached.take_if(|it| it.body == body);
        }
        if body < self.belief.bodies.len() {
            self.belief.widen(&self.setting, body);
        }
    }

    pub(super) fn decide_for_team(&mut self, began: Instant) -> Decision {
        let (setting, now) = (self.setting.clone(), self.belief.situation.clone());
        if setting.is_done(&now) {
            return Decision::End(Ending::Done);
        } else if let Some(body) = (0..now.poses.len()).find(|&body| !now.knows(body)) {
            return Decision::End(Ending::NotFound(setting.name(body).to_owned()));
        } else if self.steps >= self.step_limit {
            return Decision::End(Ending::OutOfSteps(self.step_limit));
        }
        let works = |steps: &[Step]| setting.checked(&now, steps).is_ok_and(|end| setting.is_done(&end));
        let is_expected = self.agenda.expected.as_ref() == Some(&now) && !self.agenda.steps.is_empty();
        let is_spent = self.agenda.fumbles > 0 && self.agenda.fumbles.is_multiple_of(RETRIES + 1);
        self.agenda.is_sound = is_expected && self.agenda.is_sound || works(&self.agenda.steps);
        let mut keeps_to_plan = true;
        if is_spent || !self.agenda.is_sound {
            match self.plan_for_team(&now, began) {
                Ok(steps) => (self.agenda.steps, self.agenda.is_sound, keeps_to_plan) = (steps, true, false),
                Err(_) if (self.is_cancelled)() => return Decision::End(Ending::Cancelled),
                // No plan begins in the middle of what two arms do together, but the old one may lead out of that.
                Err(_) if self.agenda.steps.get(..1).is_some_and(|next| setting.checked(&now, next).is_ok()) => {}
                Err(causes) => return Decision::End(Ending::NoPlan(causes)),
            }
        }
        let step = self.agenda.steps.remove(0);
        (self.agenda.under_way, self.steps) = (Some(step.clone()), self.steps + 1);
        Decision::Act { step, keeps_to_plan }
    }

    /// At least one step, and all of them checked in the situation as it is believed to be.
    fn plan_for_team(&mut self, now: &Situation, began: Instant) -> Result<Vec<Step>, Vec<Cause>> {
        let (setting, mut causes) = (&self.setting, Vec::new());
        let mut held = now.grippers.iter().filter_map(|gripper| Some(gripper.attached?.body));
        if let Some(door) = held.find(|&body| body >= now.poses.len()) {
            let message = format!("the old plan no longer works, and an arm is holding `{}`", setting.name(door));
            return Err(vec![cause(message)]);
        }
        let halt = || ((self.is_cancelled)() || began.elapsed() >= self.time_limit).then_some(Status::TimedOut);
        let (scene, actions) = (setting.resumed(now), &Actions::default());
        for _ in 0..PLANS {
            let plan = Teamwork { seed: self.rng.random(), persists: false, actions, advisors: &[], halt: &halt }
                .run(&scene, |_| {});
            if plan.status != Status::Solved || plan.steps.is_empty() {
                return Err(plan.causes);
            }
            let steps = plan.one_at_a_time().map_err(|error| vec![cause(error.to_string())])?.steps;
            match setting.checked(now, &steps) {
                Ok(_) => return Ok(steps),
                Err(violation) => causes = vec![cause(violation.message)],
            }
        }
        Err(causes)
    }
}
