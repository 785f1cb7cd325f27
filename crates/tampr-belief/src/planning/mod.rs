//! From a belief to the next step.
//!
//! A plan is made as though each look will find its body, at a pose of the planner's choosing. Its *skeleton* is its moves
//! and looks in order, with their grasps and placements. Only the first step ever gets a motion.

mod afresh;
mod follow;
mod look;
mod viewpoints;

use tampr_manip::acting::{Caution, Fog, Intent, Layout, Motion, Setting, Situation, Sketcher};
use tampr_manip::{Cause, Step};
use tampr_robot::Config;
use tampr_robot::math::Pose;
use tampr_search::Rng;

use crate::belief::{Belief, Particle, Particles};
use crate::sight::Eye;
use look::Look;

/// Free motions keep this many standard deviations of a detection from every body.
const DEVIATIONS: f64 = 4.0;
/// They keep at least this from a fog, since the body may be between two of its particles.
const FOG_MARGIN: f64 = 0.01;

/// What is left of a plan.
#[derive(Clone)]
pub(crate) struct Skeleton {
    searches: Vec<Search>,
    /// The moves to the goal once every search has succeeded, if any were found.
    finish: Option<Vec<Intent>>,
    /// The index of the attempt that found it.
    attempt: usize,
}

/// The moves that clear a look's way, the look, and what it is taken to find.
#[derive(Clone)]
struct Search {
    clearing: Vec<Intent>,
    look: Look,
    outcome: Pose,
}

/// A step that is proved clear in the believed scene.
#[derive(Clone, Debug)]
pub(crate) struct Next {
    pub(crate) motion: Motion,
    /// The body that it looks for.
    pub(crate) looks_for: Option<usize>,
    /// Where the body that it takes is believed to be.
    pub(crate) aimed_at: Option<Pose>,
}

/// Why there is no plan.
pub(crate) enum Failure {
    /// No camera can be brought to see where this body may be.
    Unseeable(usize),
    Unsolved(Vec<Cause>),
}

/// One way to look for a plan. They are tried in order, each less careful or more thorough than the last.
#[derive(Clone, Copy)]
struct Attempt {
    /// The share of the margin that it keeps.
    margin: f64,
    defers_motions: bool,
    /// Whether what it moves for one look must keep out of the way of other looks, and of the goal.
    is_tidy: bool,
    /// Whether it looks for every hidden body, since their fog may be what is in the way, and not only for the goal's.
    seeks_all: bool,
    /// A factor for every budget.
    effort: usize,
}

const ATTEMPTS: [Attempt; 7] = [
    Attempt { margin: 1.0, defers_motions: true, is_tidy: true, seeks_all: false, effort: 1 },
    Attempt { margin: 1.0, defers_motions: false, is_tidy: false, seeks_all: false, effort: 2 },
    Attempt { margin: 1.0, defers_motions: false, is_tidy: false, seeks_all: true, effort: 2 },
    Attempt { margin: 0.5, defers_motions: false, is_tidy: false, seeks_all: false, effort: 4 },
    Attempt { margin: 0.0, defers_motions: false, is_tidy: false, seeks_all: false, effort: 8 },
    Attempt { margin: 0.0, defers_motions: false, is_tidy: false, seeks_all: true, effort: 8 },
    Attempt { margin: 0.0, defers_motions: false, is_tidy: false, seeks_all: false, effort: 64 },
];

/// The planning for one decision.
pub(crate) struct Planner<'a> {
    setting: &'a Setting,
    eyes: &'a [Eye],
    belief: &'a Belief,
    sketcher: Sketcher<'a>,
    rng: &'a mut Rng,
    /// Where things are now, and where they may be.
    now: Situation,
    fog: Vec<(usize, Pose)>,
    /// The margin that the robot can keep from here, and what the current attempt keeps of it.
    full_margin: f64,
    margin: f64,
    effort: usize,
    /// The located bodies that may have been moved. Each is looked at before it is reached for.
    pub(crate) doubted: Vec<usize>,
    /// The old plan's moves to the goal, which a new search can end with too.
    old_finish: Option<Vec<Intent>>,
}

impl<'a> Planner<'a> {
    /// `now` is the belief's situation, perhaps with some hidden bodies assumed. The others are a fog.
    pub(crate) fn new(
        (setting, eyes): (&'a Setting, &'a [Eye]),
        (belief, mut now): (&'a Belief, Situation),
        sketcher: Sketcher<'a>,
        rng: &'a mut Rng,
    ) -> Self {
        let mut fog = belief.fog();
        fog.retain(|&(body, _)| now.poses[body].is_none());
        let margin = (DEVIATIONS * setting.scene().uncertainty().position_noise).max(if fog.is_empty() {
            0.0
        } else {
            FOG_MARGIN
        });
        let margin = Layout::new(setting, &now, &fog).trim_exit(&mut now, margin);
        Self {
            setting,
            eyes,
            belief,
            sketcher,
            rng,
            now,
            fog,
            full_margin: margin,
            margin,
            effort: 1,
            doubted: Vec::new(),
            old_finish: None,
        }
    }

    /// The next step, the skeleton of the rest, and whether that is the `old` one.
    pub(crate) fn plan(
        &mut self,
        old: Option<Skeleton>,
        is_halted: &dyn Fn() -> bool,
    ) -> Result<(Next, Skeleton, bool), Failure> {
        self.old_finish = old.as_ref().and_then(|old| old.general_finish(self.setting));
        if let Some(mut skeleton) = old.and_then(|old| self.follow(old))
            && let Some(next) = self.first_step(&mut skeleton)
        {
            return Ok((next, skeleton, true));
        }
        self.afresh(is_halted).map(|(next, skeleton)| (next, skeleton, false))
    }

    /// The first step of a skeleton that was made or followed just now. The skeleton then holds what comes after.
    fn first_step(&mut self, skeleton: &mut Skeleton) -> Option<Next> {
        let intents = match skeleton.searches.first_mut() {
            Some(Search { clearing, look, .. }) if clearing.is_empty() => {
                return self.take_look(look.body, look.stance.as_ref()?);
            }
            Some(search) => &mut search.clearing,
            None => skeleton.finish.as_mut()?,
        };
        let intent = intents.first()?;
        if let Some(look) = intent.body().filter(|body| self.doubted.contains(body)).and_then(|it| self.second_look(it))
        {
            return Some(look);
        }
        let motion = self.sketcher.prove(&self.now, intent, plain(&self.fog, self.margin))?;
        let aimed_at = intent.body().and_then(|body| self.now.poses[body]);
        intents.drain(..usize::from(motion.is_last));
        Some(Next { motion, looks_for: None, aimed_at })
    }

    /// A look that makes sure of a located body, if one can be taken without moving anything.
    fn second_look(&mut self, body: usize) -> Option<Next> {
        let (now, pose) = (self.now.clone(), self.now.poses[body]?);
        let only = Particles::new(vec![Particle {
            pose,
            centre: self.setting.centre(body, &pose),
            weight: 1.0,
            support: None,
        }]);
        let layout = Layout::new(self.setting, &now, &self.fog);
        let look = self.looks(&layout, &now, body, &only).into_iter().find(|look| look.occluders.is_empty())?;
        let stance = self.stance(&layout, &now, &look, &only)?;
        self.take_look(body, &stance)
    }

    fn take_look(&mut self, body: usize, stance: &Config) -> Option<Next> {
        let action = format!("(look {})", self.setting.name(body));
        let motion = if *stance == self.now.exit[0] {
            let mut step = Step::default();
            step.action = action;
            Motion { step, exit: self.now.exit.clone(), is_last: true }
        } else {
            self.sketcher.prove_drive(&self.now, stance, action, plain(&self.fog, self.margin))?
        };
        Some(Next { motion, looks_for: Some(body), aimed_at: None })
    }

    fn begin(&mut self, attempt: usize) -> Attempt {
        let attempt = ATTEMPTS[attempt];
        (self.margin, self.effort) = (self.full_margin * attempt.margin, attempt.effort);
        attempt
    }
}

impl Skeleton {
    /// The moves after its searches, if they might do after other searches too: none clears the way to one place.
    fn general_finish(&self, setting: &Setting) -> Option<Vec<Intent>> {
        let (finish, subjects) = (self.finish.as_ref()?, setting.subjects());
        let is_general = finish.iter().filter_map(Intent::body).all(|body| subjects.contains(&body));
        (is_general && !self.searches.is_empty()).then(|| finish.clone())
    }
}

impl Search {
    /// Takes the situation after the clearing on to that after the look, and lifts the body's fog.
    fn succeed(&self, situation: &mut Situation, fog: &mut Vec<(usize, Pose)>) {
        if let Some(stance) = self.look.stance.as_ref().filter(|&stance| *stance != situation.exit[0]) {
            situation.exit = vec![stance.clone()];
        }
        situation.poses[self.look.body] = Some(self.outcome);
        fog.retain(|&(body, _)| body != self.look.body);
    }
}

/// Caution with no sight lines to keep, and with motions deferred.
fn plain(fog: &Fog, margin: f64) -> Caution<'_> {
    Caution { fog, sight_lines: &[], margin, defers: true }
}
