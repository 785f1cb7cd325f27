//! From a belief to the next step.
//!
//! A plan is made as though each look will find its body, at a pose of the planner's choosing. Its *skeleton* is its moves
//! and looks in order, with their grasps and placements. Only the first step ever gets a motion.

mod afresh;
mod careful;
mod follow;
mod foresight;
mod hedge;
mod look;
mod viewpoints;

use tampr_plan::{Cause, Step, StepKind};
use tampr_robot::Config;
use tampr_robot::math::Pose;
use tampr_search::Rng;

use crate::belief::{Belief, Particle, Particles};
use crate::outcomes::{LookTraits, Outcomes};
use crate::risk::ring;
use crate::setting::{Allowances, Fog, Intent, Layout, ProvedStep, Setting, Situation, Sketcher};
use crate::sight::Eye;
pub(crate) use careful::{Allowance, Choice};
use look::Look;

/// Free motions keep this many standard deviations of a detection from every body.
const DEVIATIONS: f64 = 4.0;
/// They keep at least this from a fog, since the body may be between two of its particles.
const FOG_MARGIN: f64 = 0.01;
/// Free motion begins as soon as it has its margin, which a narrow one allows while the fingers are still beside a body.
/// If that body may be pressed against them, the margin is raised to this.
const PRESSED_MARGIN: f64 = 0.02;
/// How many places about a located body a second look tries to see, besides its estimate.
const SURROUNDINGS: usize = 6;
/// A retreat with fewer waypoints than this does not get the gripper away from the body.
const LEAST_RETREAT: usize = 5;

/// What is left of a plan.
#[derive(Clone, Default)]
pub(crate) struct Skeleton {
    searches: Vec<Search>,
    /// The moves to the goal once every search has succeeded, if any were found.
    finish: Option<Vec<Intent>>,
    /// The index of the attempt that found it.
    attempt: usize,
    /// Whether a step of it has been taken.
    pub(crate) is_begun: bool,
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
    pub(crate) motion: ProvedStep,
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
    /// Whether a body may be pressed against a finger, so that the retreat from it has to be exactly straight.
    may_be_pressed: bool,
    /// The located bodies that may have been moved. Each is looked at before it is reached for.
    pub(crate) doubted: Vec<usize>,
    /// A hidden body to find before any other, since it may be what hides the one that is looked for in vain.
    pub(crate) suspect: Option<usize>,
    /// What prices steps and looks, if the executive is hedging.
    pub(crate) outcomes: Option<&'a Outcomes>,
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
        let mut fog = belief.fog(setting);
        fog.retain(|&(body, _)| now.poses[body].is_none());
        let margin = (DEVIATIONS * setting.scene().uncertainty.position_noise).max(if fog.is_empty() {
            0.0
        } else {
            FOG_MARGIN
        });
        let (layout, is_at_a_body) = (Layout::new(setting, &now, &fog), now.exit.len() > 1);
        let mut kept = layout.trim_exit(&mut now, margin);
        let may_be_pressed = is_at_a_body && may_press_on_a_finger(setting, belief, &now);
        if is_at_a_body && kept < margin || may_be_pressed {
            // If the way that the robot came in by is blocked, any other will do. Fingers that a body may be pressed
            // against are safe only on the first, which is along their own length.
            let mut others = retreats(setting, &layout, &now, margin);
            let other = if kept < margin { others.find_map(|exit| exit) } else { others.next().flatten() };
            drop(others);
            (now.exit, kept) = other.map_or((now.exit, kept), |exit| (exit, margin));
        }
        Self {
            setting,
            eyes,
            belief,
            sketcher,
            rng,
            now,
            fog,
            full_margin: kept,
            margin: kept,
            effort: 1,
            may_be_pressed,
            doubted: Vec::new(),
            suspect: None,
            outcomes: None,
            old_finish: None,
        }
    }

    /// The next step, and the skeleton that it begins: the `old` one, if that still works.
    fn plan(&mut self, old: Option<Skeleton>, is_halted: &dyn Fn() -> bool) -> Result<(Next, Skeleton), Failure> {
        if let Some(found) = self.suspect.and_then(|body| self.seek(body)) {
            return Ok(found);
        }
        self.old_finish = old.as_ref().and_then(|old| old.general_finish(self.setting));
        if let Some(skeleton) = old.and_then(|old| self.follow(old))
            && let Some(next) = self.first_step(&skeleton)
        {
            return Ok((next, skeleton));
        }
        self.afresh(0..ATTEMPTS.len(), is_halted)
    }

    /// The first step of a skeleton that was made or followed just now.
    fn first_step(&mut self, skeleton: &Skeleton) -> Option<Next> {
        let intents = match skeleton.searches.first() {
            Some(Search { clearing, look, .. }) if clearing.is_empty() => {
                return self.take_look(look.body, look.stance.as_ref()?);
            }
            Some(search) => &search.clearing,
            None => skeleton.finish.as_ref()?,
        };
        let intent = intents.first()?;
        if let Some(look) = intent.body().filter(|body| self.doubted.contains(body)).and_then(|it| self.second_look(it))
        {
            return Some(look);
        }
        let mut margins = self.step_margins();
        let motion = margins.find_map(|margin| self.sketcher.prove(&self.now, intent, plain(&self.fog, margin)))?;
        let aimed_at = intent.body().and_then(|body| self.now.poses[body]);
        Some(Next { motion, looks_for: None, aimed_at })
    }

    /// A look from somewhere else that makes sure of a located body, if one can be taken without moving any body.
    fn second_look(&mut self, body: usize) -> Option<Next> {
        let (now, pose) = (self.now.clone(), self.now.poses[body]?);
        // A stance that only just sees the estimate may not see the body, so the look is at its surroundings too.
        let radius = self.belief.fix(body)?.gate(&self.setting.scene().uncertainty);
        let particle = |pose| Particle { pose, centre: self.setting.centre(body, &pose), weight: 1.0, support: None };
        let only = ring(radius, SURROUNDINGS).map(|shift| shift * pose).chain([pose]).map(particle);
        let only = Particles::new(only.collect());
        let layout = Layout::new(self.setting, &now, &self.fog);
        let is_elsewhere = |look: &Look| look.occluders.is_empty() && look.stance.as_ref() != Some(&now.exit[0]);
        let mut look = self.looks(&layout, &now, body, &only).into_iter().find(is_elsewhere)?;
        look.must_move = true;
        let stance = self.stance(&layout, &now, &look, &only)?;
        self.take_look(body, &stance)
    }

    fn take_look(&mut self, body: usize, stance: &Config) -> Option<Next> {
        let action = format!("(look {})", self.setting.name(body));
        let motion = if *stance == self.now.exit[0] {
            ProvedStep {
                step: Step::new(&action, StepKind::Reach),
                exit: self.now.exit.clone(),
                is_last: true,
                sequel: None,
            }
        } else {
            self.step_margins().find_map(|margin| {
                self.sketcher.prove_drive(&self.now, stance, action.clone(), plain(&self.fog, margin))
            })?
        };
        Some(Next { motion, looks_for: Some(body), aimed_at: None })
    }

    /// The particles of a hidden body in a situation that a plan leads to.
    fn particles_in(&self, situation: &Situation, body: usize) -> Option<Particles> {
        Some(self.belief.particles(body)?.carried(self.setting, body, [&self.now, situation]))
    }

    /// The margins to try for the free motion of the step that is due, the widest first.
    fn step_margins(&self) -> impl Iterator<Item = f64> + use<> {
        let wider = (self.may_be_pressed && self.margin < PRESSED_MARGIN).then_some(PRESSED_MARGIN);
        wider.into_iter().chain([self.margin])
    }

    fn begin(&mut self, attempt: usize) -> Attempt {
        let attempt = ATTEMPTS[attempt];
        (self.margin, self.effort) = (self.full_margin * attempt.margin, attempt.effort);
        attempt
    }
}

impl Skeleton {
    /// Leaves what comes after its first step.
    pub(crate) fn advance(&mut self, taken: &Next) {
        let intents = self.searches.first_mut().map(|search| &mut search.clearing).or(self.finish.as_mut());
        if let Some(intents) = intents.filter(|_| taken.looks_for.is_none() && taken.motion.is_last) {
            intents.remove(0);
        }
        self.is_begun = true;
    }

    /// What the time of its first look depends on.
    pub(crate) fn first_look(&self) -> Option<LookTraits> {
        Some(self.searches.first()?.look.traits)
    }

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

/// Each of the straight ways out from where the robot is, if it is clear for long enough and its end keeps the `margin`.
fn retreats(
    setting: &Setting,
    layout: &Layout,
    now: &Situation,
    margin: f64,
) -> impl Iterator<Item = Option<Vec<Config>>> {
    setting.retreats(now).into_iter().map(move |exit| {
        let mut other = Situation { exit, ..now.clone() };
        (layout.trim_exit(&mut other, margin) == margin && other.exit.len() >= LEAST_RETREAT).then_some(other.exit)
    })
}

/// Whether a body may be pressed against an open finger: it may have been slid there unseen, it is seen very near, or
/// the body that was between the fingers has been lost.
fn may_press_on_a_finger(setting: &Setting, belief: &Belief, now: &Situation) -> bool {
    if now.held.is_some() || setting.grips_by_contact() {
        return false;
    }
    let (tool, robot) = (setting.tool_pose(&now.exit[0]).translation.vector, setting.robot_shapes(&now.exit[0], None));
    let mut located = (0..now.poses.len()).filter_map(|body| Some((body, now.poses[body]?, belief.fix(body)?)));
    let is_at_hand =
        |(body, pose, _): (usize, Pose, _)| (setting.centre(body, &pose) - tool).norm() < setting.diameter(body);
    if belief.hidden().next().is_some() && !located.clone().any(is_at_hand) {
        return true;
    }
    located.any(|(body, pose, fix)| {
        let (placed, model) = (setting.placed(body, &pose), &setting.scene().uncertainty);
        let is_very_near = || robot.iter().any(|shape| shape.is_within(&placed, fix.error(model)));
        fix.unseen_motions > 0 && placed.meets_segment([tool; 2], 0.0)
            || (model.position_noise > 0.0 || model.move_rate > 0.0) && is_very_near()
    })
}

/// Allowances with no sight lines to keep, and with motions deferred.
fn plain(fog: &Fog, margin: f64) -> Allowances<'_> {
    Allowances { fog, sight_lines: &[], margin, defers: true }
}
