//! Decides what to do next, from observations alone.

mod team;

use std::sync::Arc;
use std::time::{Duration, Instant};

use rand::{RngExt, SeedableRng};
use tampr_plan::{Cause, Step};
use tampr_robot::math::Pose;
use tampr_robot::{InputError, MAX_MAGNITUDE};
use tampr_scene::Scene;
use tampr_search::Rng;

use crate::belief::{Belief, Guess, News};
use crate::outcomes::{Exposure, LookTraits, Outcomes};
use crate::planning::{Allowance, Choice, Failure, Next, Planner, Skeleton};
use crate::risk::{REFUSED, contour};
use crate::setting::{ProvedStep, Setting, Situation, Sketcher, closing_again};
use crate::sight::{Eye, View};
use crate::{Observation, WorldError};

/// How often in a row the world is observed again.
const MAX_REPEATS: usize = 8;
/// How many observations between two steps may go into making the second one safe.
const MAX_OBSERVATIONS: usize = 200;
/// The goal should hold for errors of this many standard deviations, unless that takes more observations than these.
const GOAL_DEVIATIONS: f64 = 3.5;
const MAX_GOAL_OBSERVATIONS: usize = 50;
/// How often a located body is looked at to make one step safe.
const MAX_LOOKS: usize = 2;
/// After this many looks in a row for a hidden body, another hidden body is suspected of being in front of it.
const VAIN_LOOKS: usize = 6;

/// Keeps a belief and a plan, and turns observations into steps. [`run`](Self::run) is the whole loop;
/// [`observe`](Self::observe) and [`decide`](Self::decide) are its halves, for a loop of your own.
#[derive(Clone)]
#[must_use]
pub struct Executive {
    pub(crate) setting: Arc<Setting>,
    pub(crate) belief: Belief,
    eyes: Vec<Eye>,
    /// The planner's copy of the scene.
    draft: Scene,
    rng: Rng,
    looks: bool,
    outcomes: Option<Outcomes>,
    /// Whether it stops rather than take a step that is likely to collide.
    pub(crate) refuses: bool,
    /// What the outcome of the last step that it chose depends on, if it is hedging.
    pub(crate) exposure: Option<Exposure>,
    time_limit: Duration,
    step_limit: usize,
    is_cancelled: Arc<dyn Fn() -> bool + Send + Sync>,
    skeleton: Option<Skeleton>,
    /// The step that has been handed out, until the observation after it.
    pub(crate) under_way: Option<Next>,
    /// The step that moves what the last step took hold of, or came up to: a door, a drawer, or a body to push.
    sequel: Option<ProvedStep>,
    /// What takes the place of those three with several arms.
    agenda: team::Agenda,
    steps: usize,
    /// How many observations in a row have asked for another. It is none until the first.
    repeats: Option<usize>,
    since_step: SinceStep,
    /// The bodies that have been looked for since the last step that was not a look.
    looked_for: Vec<usize>,
}

/// What has been done since the last step.
#[derive(Clone, Copy, Default)]
struct SinceStep {
    observations: usize,
    /// How many observations there should be before the next decision.
    wanted_observations: usize,
    /// Whether other plans have been tried in search of a safer step.
    has_replanned: bool,
}

/// What to do next.
#[derive(Debug)]
#[allow(clippy::large_enum_variant, reason = "there is one at a time, and a boxed step would be awkward to match")]
pub enum Decision {
    /// Take this step, and then observe. It is proved clear in the believed scene, and its risk has been weighed.
    Act {
        /// The step.
        step: Step,
        /// Whether it comes from the skeleton of the last plan, and not from a new search.
        keeps_to_plan: bool,
    },
    /// Observe first: a step is over, a body in sight was missed, or a pose is too rough for the next step.
    Observe,
    /// There is nothing more to do.
    End(Ending),
}

/// Why an executive stopped.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Ending {
    /// The goal holds, as far as the executive can tell.
    #[error("the goal is believed to hold")]
    Done,
    /// The body of this name is in no place that a camera can be brought to see.
    #[error("`{0}` was not found anywhere that a camera can be brought to see")]
    NotFound(String),
    /// No plan was found from the belief in the time allowed, or none whose next step is safe enough. These are the causes.
    #[error("no plan was found from here{}", .0.iter().map(|it| format!("; {}", it.message)).collect::<String>())]
    NoPlan(Vec<Cause>),
    /// This many steps did not reach the goal.
    #[error("the goal was not reached in the limit of {0} steps")]
    OutOfSteps(usize),
    /// The caller stopped it.
    #[error("the episode was cancelled")]
    Cancelled,
    /// The world returned this error, or an observation that makes no sense.
    #[error("{0}")]
    WorldFailed(WorldError),
}

fn cause(message: String) -> Cause {
    let mut cause = Cause::default();
    cause.message = message;
    cause
}

impl Executive {
    /// The time that a new executive allows for each decision.
    pub const DEFAULT_TIME_LIMIT: Duration = Duration::from_secs(10);
    /// The steps that it allows itself.
    pub const DEFAULT_STEP_LIMIT: usize = 500;

    /// An executive with seed 0, which believes what the scene's [`Uncertainty`](tampr_scene::Uncertainty) says.
    pub fn new(scene: &Scene) -> Result<Self, InputError> {
        if !scene.arms.is_empty() {
            team::check(&scene.uncertainty)?;
        }
        if let Some(body) = scene.uncertainty.hidden.keys().next().filter(|_| scene.uncertainty.cameras.is_empty()) {
            return Err(InputError::new(format!(
                "`{body}` is hidden, but `[uncertainty]` has no `camera` to find it with"
            )));
        }
        let (bodies, pose) = (&scene.bodies, scene.exemptions.first().map(|it| &scene.poses[it.pose].0));
        let place = pose.or(scene.regions.iter().find(|it| it.drop.is_some()).map(|it| &it.name));
        if let Some(name) = place.or(bodies.iter().find(|it| it.is_container || it.is_tool).map(|it| &it.name)) {
            let cause = "an executive cannot act with fixtures, pouring, bins, containers or tools that push";
            return Err(InputError::new(format!("{cause}, and the scene has `{name}`")));
        }
        let searches = !scene.uncertainty.hidden.is_empty() && !scene.joints.is_empty();
        let setting = if searches { Setting::new(&closing_again(scene)) } else { Setting::new(scene) };
        Ok(Self {
            belief: Belief::new(&setting)?,
            eyes: Eye::all(&setting),
            setting: Arc::new(setting),
            draft: scene.clone(),
            rng: Rng::seed_from_u64(0),
            looks: true,
            outcomes: None,
            refuses: true,
            exposure: None,
            time_limit: Self::DEFAULT_TIME_LIMIT,
            step_limit: Self::DEFAULT_STEP_LIMIT,
            is_cancelled: Arc::new(|| false),
            skeleton: None,
            under_way: None,
            sequel: None,
            agenda: team::Agenda::default(),
            steps: 0,
            repeats: None,
            since_step: SinceStep::default(),
            looked_for: Vec::new(),
        })
    }

    /// Sets the seed of every random choice. The same seed and observations give the same steps.
    pub fn seed(self, seed: u64) -> Self {
        Self { rng: Rng::seed_from_u64(seed), ..self }
    }

    /// Sets how long one decision may take.
    pub fn time_limit(self, time_limit: Duration) -> Self {
        Self { time_limit, ..self }
    }

    /// Sets how many steps to take before giving up.
    pub fn step_limit(self, step_limit: usize) -> Self {
        Self { step_limit, ..self }
    }

    /// Stops as soon as `is_cancelled` returns true. It is polled often.
    pub fn cancel_when(self, is_cancelled: impl Fn() -> bool + Send + Sync + 'static) -> Self {
        Self { is_cancelled: Arc::new(is_cancelled), ..self }
    }

    /// Plans as though each hidden body were at its likeliest pose, and takes no step just to look. It still observes,
    /// updates its belief and plans again. This is the baseline that looking is measured against.
    pub fn assume_likeliest(self, assumes: bool) -> Self {
        Self { looks: !assumes, ..self }
    }

    /// Takes the step and the look with the least expected time by a learned model, in place of the safest step and the
    /// cheapest look. With no noise it takes the usual steps, and with several arms nothing changes.
    pub fn hedging(self, outcomes: Outcomes) -> Self {
        Self { outcomes: Some(outcomes), ..self }
    }

    /// What the time of the look that it is working towards depends on.
    pub(crate) fn next_look(&self) -> Option<LookTraits> {
        self.skeleton.as_ref()?.first_look()
    }

    /// Drops the skeleton of the last plan, so that the next decision plans afresh.
    pub fn forget_plan(&mut self) {
        self.skeleton = None;
        self.agenda.forget();
    }

    /// The poses that a movable body may have: one if it has been found, and its particles if not.
    pub fn belief(&self, body: &str) -> Result<Vec<Guess>, InputError> {
        Ok(self.belief.guesses(&self.setting, self.setting.body_named(body)?))
    }

    /// Updates the belief. If a step was decided on, this is taken to be the observation after it.
    pub fn observe(&mut self, observation: &Observation) -> Result<Vec<News>, InputError> {
        let (setting, mut news) = (&*self.setting, Vec::new());
        let config = setting.reading(&observation.config)?;
        let detections = observation.detections.iter().map(|detection| {
            if !detection.pose.to_matrix().iter().all(|entry| entry.abs() <= MAX_MAGNITUDE) {
                return Err(InputError::new(format!(
                    "the detected pose of `{}` is not finite, or absurd",
                    detection.body
                )));
            }
            Ok((setting.body_named(&detection.body)?, Pose::from(-setting.origin()) * detection.pose))
        });
        let detections: Vec<(usize, Pose)> = detections.collect::<Result<_, _>>()?;
        if setting.is_team() {
            return self.observe_team((config, observation.is_holding), detections);
        }
        let is_grasping = self.under_way.as_ref().is_some_and(|next| next.motion.step.attach.is_some());
        if observation.is_holding && self.belief.situation.held.is_none() && self.sequel.is_none() && !is_grasping {
            return Err(InputError::new("the gripper is said to hold something, but it has taken nothing"));
        }

        let taken = self.under_way.take();
        self.belief.feel(
            setting,
            taken.as_ref().map(|next| (&next.motion, next.aimed_at)),
            (config.clone(), observation.is_holding),
            &mut news,
        );
        self.sequel.take_if(|next| next.step.push.is_none() && self.belief.situation.handled.is_none());
        let view = View::new(setting, &self.eyes, &config, self.belief.situation.held);
        let is_uneasy = self.belief.see(setting, &view, &detections, &mut self.rng, &mut news);
        let unseen = taken.and_then(|next| next.looks_for).filter(|&body| self.belief.particles(body).is_some());
        news.extend(unseen.map(|body| News::NotSeen(setting.name(body).to_owned())));

        if news.iter().any(|it| matches!(it, News::Fumbled(_) | News::Dropped(_))) {
            self.skeleton = None;
        }
        self.since_step.observations += 1;
        // What was to be made sure of is out of date, so the next decision says anew what is worth observing.
        if !news.is_empty() {
            self.since_step.wanted_observations = 0;
            self.sequel.take_if(|next| next.step.push.is_some());
        }
        self.repeats = Some(if is_uneasy { self.repeats.unwrap_or(0) + 1 } else { 0 });
        Ok(news)
    }

    /// Plans from the belief, and says what to do.
    pub fn decide(&mut self) -> Decision {
        let began = Instant::now();
        if (self.is_cancelled)() {
            return Decision::End(Ending::Cancelled);
        }
        let is_waiting = self.since_step.observations < self.since_step.wanted_observations;
        if is_waiting
            || self.under_way.is_some()
            || self.agenda.under_way.is_some()
            || self.repeats.is_none_or(|repeats| (1..=MAX_REPEATS).contains(&repeats))
        {
            return Decision::Observe;
        }
        self.repeats = Some(0);
        if self.setting.is_team() {
            return self.decide_for_team(began);
        }
        if let Some((motion, skeleton)) =
            self.sequel.take().map(|motion| (motion, self.skeleton.take().unwrap_or_default()))
        {
            return self.act(Next { motion, looks_for: None, aimed_at: None }, skeleton);
        }
        let setting = self.setting.clone();
        let not_found = |body: usize| Decision::End(Ending::NotFound(setting.name(body).to_owned()));
        if let Some(body) = (0..self.belief.bodies.len())
            .find(|&body| self.belief.is_exhausted(body) && self.belief.widen(&setting, body))
        {
            tracing::debug!(body, "widened");
            return self.start_over();
        }
        if let Some(body) = setting.subjects().into_iter().find(|&body| self.belief.is_exhausted(body)) {
            return not_found(body);
        }
        let now = self.assumed();
        if setting.is_done(&now) {
            return if self.is_goal_in_doubt(&now) { Decision::Observe } else { Decision::End(Ending::Done) };
        } else if self.steps >= self.step_limit {
            return Decision::End(Ending::OutOfSteps(self.step_limit));
        }
        match self.plan(now, began) {
            Ok(choice) if choice.waits => self.wait(choice),
            Ok(choice) => self.refusal(&choice).map_or_else(|| self.act(choice.next, choice.skeleton), Decision::End),
            Err(_) if (self.is_cancelled)() => Decision::End(Ending::Cancelled),
            Err(Failure::Unseeable(body)) if self.belief.widen(&setting, body) => self.start_over(),
            Err(Failure::Unseeable(body)) => not_found(body),
            Err(Failure::Unsolved(causes)) => Decision::End(Ending::NoPlan(causes)),
        }
    }

    /// Whether a goal that seems to hold may fail by the error in the pose of a body that is in sight.
    fn is_goal_in_doubt(&self, now: &Situation) -> bool {
        let (setting, model, mut other) = (&self.setting, &self.setting.scene().uncertainty, now.clone());
        let is_in_doubt = |body: usize| {
            let Some((pose, fix)) = now.poses[body].zip(self.belief.fix(body).filter(|fix| fix.is_fresh())) else {
                return false;
            };
            let errors = fix.estimate(model).deviations(model).map(|deviation| GOAL_DEVIATIONS * deviation);
            let fails = contour(&pose, setting.centre(body, &pose), errors).into_iter().any(|possible| {
                other.poses[body] = Some(possible);
                !setting.is_done(&other)
            });
            other.poses[body] = Some(pose);
            fails
        };
        self.since_step.observations < MAX_GOAL_OBSERVATIONS && setting.subjects().into_iter().any(is_in_doubt)
    }

    /// New particles have not been weighed by what is in sight now.
    fn start_over(&mut self) -> Decision {
        (self.skeleton, self.repeats) = (None, None);
        Decision::Observe
    }

    /// The situation to plan from.
    fn assumed(&self) -> Situation {
        let mut now = self.belief.situation.clone();
        for (body, particles) in self.belief.hidden().filter(|_| !self.looks) {
            now.poses[body] = particles.likeliest(&particles.credible(), self.setting.diameter(body) / 2.0);
        }
        now
    }

    /// Observes half as often again as it has since the last step, so that many observations need few decisions.
    fn wait(&mut self, choice: Choice) -> Decision {
        let since = &mut self.since_step;
        since.wanted_observations = (since.observations + since.observations.div_ceil(2)).min(MAX_OBSERVATIONS);
        since.has_replanned |= choice.has_replanned;
        self.skeleton = Some(choice.skeleton);
        Decision::Observe
    }

    /// Why the safest step that was found is not taken. The baseline takes any, and so does a robot with no camera,
    /// which has only the scene's word to go by.
    fn refusal(&self, choice: &Choice) -> Option<Ending> {
        let learned = self.outcomes.as_ref().zip(self.exposure.as_ref());
        let learned =
            learned.map(|(it, exposure)| f64::from(it.collision_cost > 0.0) * it.collision_chance(exposure, 0));
        let hazard = choice.risk.hazards.first().filter(|hazard| learned.unwrap_or(hazard.chance) > REFUSED)?;
        let body = self.setting.name(hazard.body);
        let mut cause = cause(format!(
            "{} is too likely to collide, since no camera can tell precisely enough where `{body}` is",
            choice.next.motion.step.action
        ));
        cause.bodies.push(body.to_owned());
        (self.refuses && self.looks && !self.eyes.is_empty()).then(|| Ending::NoPlan(vec![cause]))
    }

    fn act(&mut self, mut next: Next, mut skeleton: Skeleton) -> Decision {
        let decision = Decision::Act { step: next.motion.step.clone(), keeps_to_plan: skeleton.is_begun };
        skeleton.advance(&next);
        self.sequel = next.motion.sequel.take().map(|sequel| *sequel);
        match next.looks_for {
            Some(body) => self.looked_for.push(body),
            None => self.looked_for.clear(),
        }
        (self.skeleton, self.under_way, self.since_step) = (Some(skeleton), Some(next), SinceStep::default());
        self.steps += 1;
        decision
    }

    fn plan(&mut self, now: Situation, began: Instant) -> Result<Choice, Failure> {
        let is_halted = || (self.is_cancelled)() || began.elapsed() >= self.time_limit;
        let looks_for = |body: usize| self.looked_for.iter().filter(|&&other| other == body).count();
        let allowance = Allowance {
            observes: self.since_step.observations < MAX_OBSERVATIONS,
            replans: !self.since_step.has_replanned || self.since_step.observations >= MAX_OBSERVATIONS,
            looks_at: (0..self.belief.bodies.len()).filter(|&body| self.looks && looks_for(body) < MAX_LOOKS).collect(),
        };
        let sketcher = Sketcher::new(&self.setting, &mut self.draft, self.rng.random(), &is_halted);
        let mut planner = Planner::new((&self.setting, &self.eyes), (&self.belief, now), sketcher, &mut self.rng);
        let is_doubted = |body: &usize| self.belief.is_doubtful(*body) && self.looked_for.last() != Some(body);
        planner.doubted.extend((0..self.belief.bodies.len()).filter(|_| self.looks).filter(is_doubted));
        if self.looked_for.last().is_some_and(|&body| looks_for(body) % VAIN_LOOKS == 0) {
            planner.suspect = self.belief.hidden().map(|(body, _)| body).find(|&body| looks_for(body) == 0);
        }
        planner.outcomes = self.outcomes.as_ref();
        let choice = planner.choose(self.skeleton.take(), &allowance, &is_halted)?;
        self.exposure = self.outcomes.as_ref().map(|_| planner.exposure(&choice));
        Ok(choice)
    }
}
