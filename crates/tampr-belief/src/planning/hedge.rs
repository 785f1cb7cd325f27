//! Takes the step with the least expected time, in place of the safest. Each way to go on is priced by its motion, the steps
//! after it, the observations that are worth making first, its tries until it succeeds, and its chance of a collision.

use tampr_scene::Grip;

use super::look::self_loop_cost;
use super::{Allowance, Choice, Planner, Skeleton, plain};
use crate::outcomes::{Exposure, Handling, Outcomes, Peril};
use crate::risk::{Assessor, Remedy, contour};
use crate::setting::{CONTACT_GIVE, Purpose};

/// The numbers of further observations that are priced.
const WAITS: [usize; 8] = [0, 2, 4, 8, 16, 32, 64, 128];
/// No other step is looked for unless it could save this share of a step's time, and none is taken that saves less.
const WORTHWHILE: f64 = 0.2;
/// While an observation adds more than this share to a body's precision, its estimate is too rough to compare steps by.
const ROUGH: f64 = 0.1;
/// How many other plans are tried, and how many while the expected loss is more than so many steps.
const OTHER_PLANS: [usize; 2] = [4, 12];
const GRAVE: f64 = 5.0;
/// The refinements that moving a neighbour may waste, and the plan after that too.
const REFINEMENTS: usize = 32;
/// A placement is judged by the poses this many standard deviations from its estimate.
const DEVIATIONS: f64 = 2.0;
/// Fingers are never taken to have less room than this, in metres.
const LEAST_ROOM: f64 = 0.001;

/// A step and its expected cost, in seconds.
struct Offer {
    choice: Choice,
    exposure: Exposure,
    /// The time to the goal if nothing goes wrong.
    nominal: f64,
    /// What uncertainty adds to that, with the best number of `observations` first.
    loss: f64,
    observations: usize,
}

impl Offer {
    fn or_cheaper(self, other: Option<Self>, outcomes: &Outcomes) -> Self {
        let limit = self.nominal + self.loss - WORTHWHILE * outcomes.step_time;
        other.filter(|other| other.nominal + other.loss < limit).unwrap_or(self)
    }
}

/// The least expected loss of a step, and the number of observations that it takes.
fn loss(outcomes: &Outcomes, exposure: &Exposure, observes: bool) -> (f64, usize) {
    // A grasp is tried again in one step. A body that is misplaced has to be picked up first.
    let retry = outcomes.step_time * if matches!(exposure.handling, Handling::Release { .. }) { 2.0 } else { 1.0 };
    let after = |&count: &usize| {
        let tries = self_loop_cost(0.0, retry, 1.0 - outcomes.miss_chance(exposure, count));
        let collision = outcomes.collision_cost * outcomes.collision_chance(exposure, count);
        (count as f64 * outcomes.observation_time + tries + collision, count)
    };
    WAITS.iter().filter(|_| observes).map(after).fold(after(&0), |best, it| if it.0 < best.0 { it } else { best })
}

impl Planner<'_> {
    /// The cheapest of the `planned` step and the others that are worth finding.
    pub(super) fn hedge(
        &mut self,
        (assessor, outcomes): (&Assessor, &Outcomes),
        planned: Choice,
        allowance: &Allowance,
        is_halted: &dyn Fn() -> bool,
    ) -> Choice {
        let price = |planner: &Self, choice: Choice| planner.offer(outcomes, choice, allowance.observes);
        let exceeds = |best: &Offer, steps: f64| best.loss > steps * outcomes.step_time && !is_halted();
        let mut best = price(self, planned);
        let is_rough = best.exposure.perils.iter().any(|peril| peril.gain > ROUGH);
        let compares = exceeds(&best, WORTHWHILE) && (best.observations == 0 || allowance.replans && !is_rough);
        if compares {
            let (choice, _) = self.with_safest_retreat(assessor, best.choice);
            best = price(self, choice);
            let detour = self.detour(assessor, &best.choice).map(|it| price(self, it));
            best = best.or_cheaper(detour, outcomes);
            for tried in 0..OTHER_PLANS[1] {
                if exceeds(&best, if tried < OTHER_PLANS[0] { WORTHWHILE } else { GRAVE }) {
                    let attempt = best.choice.skeleton.attempt;
                    let other = self.afresh(attempt..attempt + 1, is_halted).ok();
                    let other = other.map(|(next, skeleton)| price(self, self.assess(assessor, next, skeleton)));
                    best = best.or_cheaper(other, outcomes);
                }
            }
            if exceeds(&best, 2.0) {
                let other = self.without_neighbour(assessor, &best.choice).map(|it| price(self, it));
                best = best.or_cheaper(other, outcomes);
            }
            if exceeds(&best, WORTHWHILE) {
                let other = self.after_a_look((assessor, outcomes), &best, allowance);
                best = best.or_cheaper(other, outcomes);
            }
        }
        Choice { waits: best.observations > 0, has_replanned: compares, ..best.choice }
    }

    fn offer(&self, outcomes: &Outcomes, choice: Choice, observes: bool) -> Offer {
        let (exposure, Skeleton { searches, finish, .. }) = (self.exposure(&choice), &choice.skeleton);
        let moves = searches.iter().map(|it| it.clearing.len()).chain(finish.as_ref().map(Vec::len)).sum::<usize>();
        let done = usize::from(self.now.held.is_some()) + usize::from(choice.next.looks_for.is_none());
        let later = (2 * moves + searches.len()).saturating_sub(done) as f64 * outcomes.step_time;
        let (loss, observations) = loss(outcomes, &exposure, observes);
        Offer { nominal: choice.next.motion.step.trajectory.duration() + later, loss, observations, exposure, choice }
    }

    /// A look from somewhere else at the body that a step is most in doubt of. The step's other hazards remain after it.
    fn after_a_look(
        &mut self,
        (assessor, outcomes): (&Assessor, &Outcomes),
        planned: &Offer,
        allowance: &Allowance,
    ) -> Option<Offer> {
        let mut unseen = planned.choice.risk.main_hazards().filter(|it| it.remedy == Remedy::Look).map(|it| it.body);
        let body = unseen.find(|body| allowance.looks_at.contains(body))?;
        let look = self.second_look(body).filter(|look| self.is_worth_taking(look, &planned.choice))?;
        let look =
            self.offer(outcomes, self.assess(assessor, look, planned.choice.skeleton.clone()), allowance.observes);
        let (mut then, gain) = (planned.exposure.clone(), self.gain(body));
        then.perils.iter_mut().filter(|it| it.body == body).for_each(|it| it.gain = gain);
        let nominal = planned.nominal + look.choice.next.motion.step.trajectory.duration();
        Some(Offer { nominal, loss: look.loss + loss(outcomes, &then, true).0, ..look })
    }

    /// A plan that first moves away the body that a pick is likeliest to hit.
    fn without_neighbour(&mut self, assessor: &Assessor, pick: &Choice) -> Option<Choice> {
        let target = self.setting.body_named(pick.next.motion.step.attach.as_ref()?).ok()?;
        (pick.skeleton.searches.is_empty() && self.setting.subjects().contains(&target)).then_some(())?;
        let mut neighbours = pick.risk.main_hazards().map(|it| it.body);
        let bodies = &[neighbours.find(|&body| body != target && self.now.poses[body].is_some())?];
        self.begin(pick.skeleton.attempt);
        let (caution, shift) = (plain(&self.fog, self.margin), Purpose::Shift { bodies, spares_goal: true });
        let (first, then) = self.sketcher.sketch(&self.now, shift, caution, REFINEMENTS).ok()?;
        let (rest, _) = self.sketcher.sketch(&then, Purpose::Goal, caution, REFINEMENTS).ok()?;
        let skeleton = Skeleton { finish: Some([first, rest].concat()), is_begun: false, ..pick.skeleton.clone() };
        let next = self.first_step(&skeleton)?;
        Some(self.assess(assessor, next, skeleton))
    }

    /// What an observation that may detect a body adds to its precision, as a share of that.
    fn gain(&self, body: usize) -> f64 {
        let model = &self.setting.scene().uncertainty;
        self.belief.fix(body).map_or(0.0, |fix| fix.estimate(model).variance * (1.0 - model.miss_rate))
    }

    /// What the outcome of a step depends on.
    pub(crate) fn exposure(&self, choice: &Choice) -> Exposure {
        let perils = choice.risk.hazards.iter().map(|hazard| {
            let (gain, persistence) = match hazard.remedy {
                Remedy::Average(_) => (self.gain(hazard.body), 1.0),
                Remedy::Watch => (0.0, self.setting.scene().uncertainty.miss_rate),
                Remedy::Look | Remedy::None => (0.0, 1.0),
            };
            Peril { body: hazard.body, chance: hazard.chance, gain, persistence }
        });
        Exposure { perils: perils.collect(), handling: self.handling(choice).unwrap_or(Handling::Nothing) }
    }

    fn handling(&self, choice: &Choice) -> Option<Handling> {
        let (setting, model, motion) = (self.setting, &self.setting.scene().uncertainty, &choice.next.motion);
        let body = setting.body_named(motion.step.attach.as_ref().or(motion.step.release.as_ref())?).ok()?;
        let fix = self.belief.fix(body)?;
        let [shift, turn] = fix.estimate(model).deviations(model);
        let Some((_, grasp)) = self.now.held else {
            let room = match setting.scene().rig().gripper.grip {
                Grip::Parallel { opening, .. } => (opening - motion.step.width.unwrap_or(0.0)) / 2.0,
                Grip::Contact => CONTACT_GIVE,
            };
            let errors = [shift / room.max(LEAST_ROOM), 2.0 * shift / setting.diameter(body), turn];
            let gain = if fix.is_fresh() && fix.unseen_observations < 2 { self.gain(body) } else { 0.0 };
            return Some(Handling::Grasp { failure_rate: model.grasp_failure_rate, errors, gain });
        };
        let pose = setting.settle(&self.now, body, &(setting.tool_pose(&motion.exit[0]) * grasp), fix.gate(model));
        let support = setting.support(&self.now, body, &pose)?;
        let likely = contour(&pose, setting.centre(body, &pose), [DEVIATIONS * shift, DEVIATIONS * turn]);
        let off = likely.iter().filter(|pose| !setting.rests_on(&self.now, body, pose, support)).count();
        Some(Handling::Release { overhang: off as f64 / likely.len() as f64 })
    }
}
