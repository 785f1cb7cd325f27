//! Decides what to do next, from observations alone.

use std::sync::Arc;
use std::time::{Duration, Instant};

use rand::{RngExt, SeedableRng};
use tampr_manip::acting::{Setting, Situation, Sketcher};
use tampr_manip::{Cause, Scene, Step};
use tampr_robot::math::Pose;
use tampr_robot::{InputError, MAX_MAGNITUDE};
use tampr_search::Rng;

use crate::belief::{Belief, Guess, News};
use crate::planning::{Failure, Next, Planner, Skeleton};
use crate::sight::{Eye, View};
use crate::{Observation, WorldError};

/// How often in a row the world is observed again.
const MAX_REPEATS: usize = 8;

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
    time_limit: Duration,
    step_limit: usize,
    is_cancelled: Arc<dyn Fn() -> bool + Send + Sync>,
    skeleton: Option<Skeleton>,
    /// The step that has been handed out, until the observation after it.
    pub(crate) under_way: Option<Next>,
    steps: usize,
    /// How many observations in a row have asked for another. It is none until the first.
    repeats: Option<usize>,
    /// The body that the last step looked for.
    last_look: Option<usize>,
}

/// What to do next.
#[derive(Debug)]
pub enum Decision {
    /// Take this step, which is proved clear in the believed scene, and then observe.
    Act {
        /// The step.
        step: Step,
        /// Whether it comes from the skeleton of the last plan, and not from a new search.
        keeps_to_plan: bool,
    },
    /// Observe first: a step is over, a body in sight was missed, or its pose is still rough.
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
    /// No plan was found from the belief, in the time allowed. These are the causes.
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

impl Executive {
    /// The time that a new executive allows for each decision.
    pub const DEFAULT_TIME_LIMIT: Duration = Duration::from_secs(10);
    /// The steps that it allows itself.
    pub const DEFAULT_STEP_LIMIT: usize = 500;

    /// An executive with seed 0, which believes what the scene's [`Uncertainty`](tampr_manip::Uncertainty) says.
    pub fn new(scene: &Scene) -> Result<Self, InputError> {
        if let Some(body) = scene.uncertainty().hidden.keys().next().filter(|_| scene.uncertainty().cameras.is_empty())
        {
            return Err(InputError::new(format!(
                "`{body}` is hidden, but `[uncertainty]` has no `camera` to find it with"
            )));
        }
        let setting = Setting::new(scene);
        Ok(Self {
            belief: Belief::new(&setting)?,
            eyes: Eye::all(&setting),
            setting: Arc::new(setting),
            draft: scene.clone(),
            rng: Rng::seed_from_u64(0),
            looks: true,
            time_limit: Self::DEFAULT_TIME_LIMIT,
            step_limit: Self::DEFAULT_STEP_LIMIT,
            is_cancelled: Arc::new(|| false),
            skeleton: None,
            under_way: None,
            steps: 0,
            repeats: None,
            last_look: None,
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

    /// Drops the skeleton of the last plan, so that the next decision plans afresh.
    pub fn forget_plan(&mut self) {
        self.skeleton = None;
    }

    /// The poses that a movable body may have: one if it has been found, and its particles if not.
    pub fn belief(&self, body: &str) -> Result<Vec<Guess>, InputError> {
        Ok(self.belief.guesses(&self.setting, self.setting.body_named(body)?))
    }

    /// Updates the belief. If a step was decided on, this is taken to be the observation after it.
    pub fn observe(&mut self, observation: &Observation) -> Result<Vec<News>, InputError> {
        let (setting, mut news) = (&*self.setting, Vec::new());
        let config = setting.inward(&observation.config)?;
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
        let is_grasping = self.under_way.as_ref().is_some_and(|next| next.motion.step.attach.is_some());
        if observation.is_holding && self.belief.situation.held.is_none() && !is_grasping {
            return Err(InputError::new("the gripper is said to hold something, but it has taken nothing"));
        }

        let taken = self.under_way.take();
        self.belief.feel(setting, taken.as_ref(), (config.clone(), observation.is_holding), &mut news);
        let view = View::new(setting, &self.eyes, &config, self.belief.situation.held);
        let is_uneasy = self.belief.see(setting, &view, &detections, &mut self.rng, &mut news);
        let unseen = taken.and_then(|next| next.looks_for).filter(|&body| self.belief.particles(body).is_some());
        news.extend(unseen.map(|body| News::NotSeen(setting.name(body).to_owned())));

        if news.iter().any(|it| matches!(it, News::Fumbled(_) | News::Dropped(_))) {
            self.skeleton = None;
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
        if self.under_way.is_some() || self.repeats.is_none_or(|repeats| (1..=MAX_REPEATS).contains(&repeats)) {
            return Decision::Observe;
        }
        self.repeats = Some(0);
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
            return Decision::End(Ending::Done);
        } else if self.steps >= self.step_limit {
            return Decision::End(Ending::OutOfSteps(self.step_limit));
        }
        match self.plan(now, began) {
            Ok((next, keeps_to_plan)) => {
                let step = next.motion.step.clone();
                (self.under_way, self.steps) = (Some(next), self.steps + 1);
                Decision::Act { step, keeps_to_plan }
            }
            Err(_) if (self.is_cancelled)() => Decision::End(Ending::Cancelled),
            Err(Failure::Unseeable(body)) if self.belief.widen(&setting, body) => self.start_over(),
            Err(Failure::Unseeable(body)) => not_found(body),
            Err(Failure::Unsolved(causes)) => Decision::End(Ending::NoPlan(causes)),
        }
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

    /// The next step, and whether it keeps to the last plan.
    fn plan(&mut self, now: Situation, began: Instant) -> Result<(Next, bool), Failure> {
        let is_halted = || (self.is_cancelled)() || began.elapsed() >= self.time_limit;
        let is_doubted = |&body: &usize| self.looks && self.belief.is_doubtful(body) && self.last_look != Some(body);
        let sketcher = Sketcher::new(&self.setting, &mut self.draft, self.rng.random(), &is_halted);
        let mut planner = Planner::new((&self.setting, &self.eyes), (&self.belief, now), sketcher, &mut self.rng);
        planner.doubted.extend((0..self.belief.bodies.len()).filter(is_doubted));
        let (next, skeleton, keeps_to_plan) = planner.plan(self.skeleton.take(), &is_halted)?;
        (self.skeleton, self.last_look) = (Some(skeleton), next.looks_for);
        Ok((next, keeps_to_plan))
    }
}
