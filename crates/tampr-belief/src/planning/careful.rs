//! Takes a step only if it is unlikely to collide, and otherwise looks for the cheapest way to a step that is.
//!
//! The ways are, in order: more observations from here, another retreat, a detour, a look from somewhere else, and another plan.

use ordered_float::OrderedFloat;
use tampr_robot::math::Pose;

use super::{ATTEMPTS, Failure, Next, Planner, Skeleton, retreats};
use crate::belief::Fix;
use crate::risk::{ACCEPTED, Assessor, FORCED_WAYPOINTS, Remedy, Risk};
use crate::setting::{Layout, ProvedStep};
use crate::sight::View;

/// Detections are averaged down to this standard deviation, in metres, before another motion is looked for.
const FINE_DEVIATION: f64 = 0.0015;
/// How many other plans are tried for one step.
const OTHER_PLANS: usize = 4;
/// So many are tried while the risk is grave.
const MOST_PLANS: usize = 16;
const GRAVE: f64 = 0.01;
/// The numbers of waypoints that each retreat is cut to, and how many of the results get a motion.
const RETREAT_LENGTHS: [usize; 3] = [usize::MAX, 7, FORCED_WAYPOINTS];
const RETREATS_TRIED: usize = 4;
/// Another step replaces the planned one only if its risk is at most this share, so that the robot does not dither.
const WORTHWHILE: f64 = 0.3;

/// What may be spent on making a step safer.
pub(crate) struct Allowance {
    /// Whether the world may be observed again from here.
    pub(crate) observes: bool,
    /// Whether other motions and plans may be tried. They need not be, once they have been tried from here.
    pub(crate) replans: bool,
    /// The located bodies that may be looked at from somewhere else.
    pub(crate) looks_at: Vec<usize>,
}

/// A step, the plan that it begins, and its risk.
pub(crate) struct Choice {
    pub(crate) next: Next,
    pub(crate) skeleton: Skeleton,
    pub(crate) risk: Risk,
    /// Whether to observe again before taking it.
    pub(crate) waits: bool,
    /// Whether other motions and plans were tried.
    pub(crate) has_replanned: bool,
}

impl Planner<'_> {
    /// The safest step that was found, from the `old` skeleton if that still works.
    pub(crate) fn choose(
        &mut self,
        old: Option<Skeleton>,
        allowance: &Allowance,
        is_halted: &dyn Fn() -> bool,
    ) -> Result<Choice, Failure> {
        let assessor = Assessor::new(self.setting, self.eyes, self.belief, &self.now);
        let (next, skeleton) = self.plan(old, is_halted)?;
        let mut best = self.assess(&assessor, next, skeleton);
        let model = &self.setting.scene().uncertainty;
        if let Some(outcomes) = self.outcomes.filter(|_| model.position_noise > 0.0 || model.yaw_noise > 0.0) {
            return Ok(self.hedge((&assessor, outcomes), best, allowance, is_halted));
        } else if best.risk.chance() <= ACCEPTED {
            return Ok(best);
        }
        if !(allowance.observes && best.gains_by_observing(FINE_DEVIATION)) {
            let unavoidable;
            (best, unavoidable) = self.with_safest_retreat(&assessor, best);
            let enough = ACCEPTED + unavoidable / WORTHWHILE.sqrt();
            best = self.safer(&assessor, best, enough, allowance, is_halted);
            best.has_replanned = true;
        }
        best.waits = allowance.observes && best.risk.chance() > ACCEPTED && best.gains_by_observing(0.0);
        Ok(best)
    }

    /// Weighs the risk of a step, after making its retreat straight if that is needed or safer.
    pub(super) fn assess(&self, assessor: &Assessor, next: Next, skeleton: Skeleton) -> Choice {
        let choice = |next: Next| {
            let risk = assessor.of_step(&next.motion);
            tracing::debug!(action = next.motion.step.action, chance = risk.chance(), "assessed");
            Choice { next, skeleton: skeleton.clone(), risk, waits: false, has_replanned: false }
        };
        let straightened = |next: &Next| {
            let layout = Layout::new(self.setting, &self.now, &self.fog);
            let step = self.setting.with_straight_retreat(&layout, &next.motion.step, &self.now.exit)?;
            Some(Next { motion: ProvedStep { step, ..next.motion.clone() }, ..*next })
        };
        if self.may_be_pressed {
            return choice(straightened(&next).unwrap_or(next));
        }
        let plain = choice(next);
        let is_risky =
            plain.risk.chance() > ACCEPTED && assessor.of_first_retreat(&plain.next.motion).chance() > ACCEPTED;
        let straight = is_risky.then(|| straightened(&plain.next)).flatten().map(choice);
        plain.or_safer(straight)
    }

    /// The same step by the safest way out from where the robot is, and the risk of that way out. Every other step from
    /// here would run that risk too.
    pub(super) fn with_safest_retreat(&mut self, assessor: &Assessor, choice: Choice) -> (Choice, f64) {
        let planned = assessor.of_retreat(&self.now.exit).chance();
        if planned <= ACCEPTED {
            return (choice, planned);
        }
        let layout = Layout::new(self.setting, &self.now, &self.fog);
        // Free motion may take over well before the end of a retreat, and can then go round what the rest of it would hit.
        let mut checker = layout.checker(self.margin);
        let exits = retreats(self.setting, &layout, &self.now, self.margin).flatten().chain([self.now.exit.clone()]);
        let parts =
            exits.flat_map(|retreat| RETREAT_LENGTHS.map(|length| retreat[..length.min(retreat.len())].to_vec()));
        let mut parts: Vec<_> = parts.filter(|part| checker.is_clear(&part[part.len() - 1])).collect();
        parts.dedup();
        let mut others: Vec<_> = parts.into_iter().map(|exit| (assessor.of_retreat(&exit).chance(), exit)).collect();
        others.sort_by_cached_key(|it| OrderedFloat(it.0));
        let (mut best, mut unavoidable) = (choice, planned);
        for (chance, exit) in others.into_iter().take(RETREATS_TRIED) {
            if chance > WORTHWHILE * best.risk.chance() || best.risk.chance() <= ACCEPTED {
                break;
            }
            let old_exit = std::mem::replace(&mut self.now.exit, exit);
            let other = self.prove_again(assessor, &best).map(|it| self.with_detour(assessor, it, ACCEPTED + chance));
            match other.filter(|other| other.risk.chance() < best.risk.chance()) {
                Some(other) => (best, unavoidable) = (other, chance),
                None => self.now.exit = old_exit,
            }
        }
        (best, unavoidable)
    }

    /// Tries other steps until one has no more risk than is `enough`.
    fn safer(
        &mut self,
        assessor: &Assessor,
        mut best: Choice,
        enough: f64,
        allowance: &Allowance,
        is_halted: &dyn Fn() -> bool,
    ) -> Choice {
        let is_settled = |best: &Choice| best.risk.chance() <= enough || is_halted();
        if !is_settled(&best) {
            let detour = self.detour(assessor, &best);
            best = best.or_safer(detour);
        }
        let unseen = best.risk.main_hazards().filter(|it| it.remedy == Remedy::Look).map(|it| it.body);
        for body in unseen.filter(|body| allowance.looks_at.contains(body)).collect::<Vec<_>>() {
            if !is_settled(&best) {
                let look = self.second_look(body).filter(|look| self.is_worth_taking(look, &best));
                let look = look.map(|look| self.assess(assessor, look, best.skeleton.clone()));
                best = best.or_safer(look.map(|look| self.with_detour(assessor, look, enough)));
            }
        }
        // The harder the first plan was to find, the fewer others are worth their time.
        let effort = ATTEMPTS[best.skeleton.attempt].effort;
        let other_plans = if allowance.replans { (OTHER_PLANS / effort).max(1) } else { 0 };
        for tried in 0..MOST_PLANS {
            let is_grave = allowance.replans && best.risk.chance() > GRAVE;
            if (tried < other_plans || is_grave) && !is_settled(&best) {
                let other = self.afresh(best.skeleton.attempt..best.skeleton.attempt + 1, is_halted).ok();
                let other = other.map(|(next, skeleton)| self.assess(assessor, next, skeleton));
                best = best.or_safer(other.map(|other| self.with_detour(assessor, other, enough)));
            }
        }
        best
    }

    /// Whether a look keeps in sight the body that the planned step is about to pick up.
    pub(super) fn is_worth_taking(&self, look: &Next, planned: &Choice) -> bool {
        let target = planned.next.motion.step.attach.as_ref().and_then(|name| self.setting.body_named(name).ok());
        let is_in_sight = |(body, pose): (usize, Pose)| {
            let view = View::new(self.setting, self.eyes, &look.motion.exit[0], self.now.held);
            view.sees(&Layout::new(self.setting, &self.now, &[]), body, self.setting.centre(body, &pose))
        };
        let may_slide = |&body: &usize| {
            self.setting.scene().uncertainty.move_rate > 0.0 && self.belief.fix(body).is_some_and(Fix::is_fresh)
        };
        let watched = target.filter(|&body| look.looks_for != Some(body)).filter(may_slide);
        watched.zip(planned.next.aimed_at).is_none_or(is_in_sight)
    }

    fn with_detour(&mut self, assessor: &Assessor, choice: Choice, enough: f64) -> Choice {
        let detour = (choice.risk.chance() > enough).then(|| self.detour(assessor, &choice)).flatten();
        choice.or_safer(detour)
    }

    /// The same step by a route that keeps away from the poses in its hazards too.
    pub(super) fn detour(&mut self, assessor: &Assessor, choice: &Choice) -> Option<Choice> {
        let exits = [&self.now.exit[..], &choice.next.motion.exit[..]];
        let avoided: Vec<(usize, Pose)> =
            choice.risk.main_hazards().flat_map(|hazard| assessor.avoidable(hazard, exits, self.margin)).collect();
        if avoided.is_empty() {
            return None;
        }
        let count = self.fog.len();
        self.fog.extend(avoided);
        let detour = self.prove_again(assessor, choice);
        self.fog.truncate(count);
        detour
    }

    /// The same step with a new motion.
    fn prove_again(&mut self, assessor: &Assessor, choice: &Choice) -> Option<Choice> {
        let next = match choice.next.looks_for {
            Some(body) => self.take_look(body, &choice.next.motion.exit[0]),
            None => self.first_step(&choice.skeleton),
        };
        Some(self.assess(assessor, next?, choice.skeleton.clone()))
    }
}

impl Choice {
    fn or_safer(self, other: Option<Self>) -> Self {
        let limit = ACCEPTED.max(WORTHWHILE * self.risk.chance());
        other.filter(|other| other.risk.chance() <= limit).unwrap_or(self)
    }

    /// Whether observing from here lessens a hazard. A body that is known to within `deviation` does not count.
    fn gains_by_observing(&self, deviation: f64) -> bool {
        self.risk.main_hazards().any(|hazard| match hazard.remedy {
            Remedy::Average(own) => own >= deviation,
            Remedy::Watch => true,
            Remedy::Look | Remedy::None => false,
        })
    }
}
