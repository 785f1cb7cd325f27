//! What follows from the failures of a search, and how to say it.
//!
//! An action is *ruled out* by its own proof of impossibility, or when a long look finds no way to take it even with every
//! movable body out of the way. Only if the goal cannot be reached without actions of the first kind is it impossible.

pub(crate) mod contradiction;
mod investigate;
mod progress;

use tampr_actions::{Aim, GroundAction};
use tampr_plan::{Cause, CauseKind, RESTING_GAP};
use tampr_scene::{Atom, Formula, Scene};

use crate::SearchState;
use crate::planning::Planning;
use crate::skeleton::{Model, Purpose};

const CAUSES_LISTED: usize = 3;

impl Planning<'_> {
    /// Rules out the actions that are proved impossible. If no plan can exist, it returns the causes.
    pub(crate) fn impossibility(&mut self) -> Option<Vec<Cause>> {
        let (scene, start) = (self.world.scene, &self.initial);
        if let Some(cause) = contradiction::find(scene) {
            return Some(vec![cause]);
        }
        let subjects = self.world.literals.iter().filter_map(|(atom, _)| atom.subject());
        let mut wishes = Vec::from_iter(self.world.literals.iter().map(|&(atom, value)| Aim::Make(atom, value)));
        // The built-in atoms that nothing makes true, and the user's facts, are what a relaxed plan is needed to judge.
        let is_served = |wish: &Aim| {
            !self.repertoire.serving(*wish).is_empty()
                || matches!(wish, Aim::Make(atom, false) if atom.subject().is_some())
        };
        let is_plain = scene.facts.is_empty() && scene.goal != Formula::constant(false) && wishes.iter().all(is_served);
        wishes.extend(subjects.map(Aim::hold));
        // A body in a drawer may be brought anywhere by that, and one in the gripper need not be picked up.
        wishes.retain(|wish| wish.body().is_none_or(|body| start.carrier(scene, body).is_none() || wish.is_delivery()));
        wishes.retain(|&wish| start.held_body().is_none_or(|held| wish != Aim::hold(held)));
        wishes.sort_unstable();
        wishes.dedup();
        for entry in wishes.into_iter().flat_map(|wish| self.repertoire.serving(wish)) {
            if let Some(cause) = self.repertoire.actions.of(entry.ground).impossibility(&self.world, entry.ground.aim) {
                self.troubles.rule_out(entry.ground, self.immobilised_without(entry.ground), cause);
            }
        }
        if is_plain && self.troubles.ruled_out.is_empty() {
            return None;
        }
        let proof = self.dead_end(|ground| !self.may_be_bypassed(ground));
        self.troubles.is_hopeless = proof.is_none() && self.dead_end(|_| true).is_some();
        proof
    }

    /// Whether what an action is needed for could come about in a way that no action is asked for: by putting a support
    /// under a body instead of the body on the support, or by moving the joint that a body rides on.
    fn may_be_bypassed(&self, ground: GroundAction) -> bool {
        let (scene, start, Some(body)) = (self.world.scene, &self.initial, ground.aim.body()) else {
            return false;
        };
        let heights = |body: usize| scene.bodies[body].heights(&start.poses[body]);
        let regions = (0..scene.regions.len()).map(|region| start.region_pose(scene, region).translation.z);
        let tops =
            (0..scene.movable_count).filter(|&other| scene.bodies[other].is_stackable).map(|other| heights(other)[1]);
        let lowest = regions.chain(tops).fold(f64::INFINITY, f64::min);
        let fits_under = |literal: &(Atom, bool)| match *literal {
            (Atom::On { body: own, below }, true) if own == body => {
                let [bottom, top] = heights(below);
                lowest + (top - bottom) + 2.0 * RESTING_GAP.start() <= heights(body)[0]
                    || start.carrier(scene, below).is_some()
            }
            _ => false,
        };
        let is_contained = start.below(body).into_iter().any(|below| scene.bodies[below].is_container);
        let may_come_nearer = scene.bodies[body].is_pushable
            && ground.aim == Aim::hold(body)
            && self.troubles.ruled_out.iter().any(|(it, cause)| *it == ground && cause.kind == CauseKind::OutOfReach);
        is_contained
            || may_come_nearer
            || start.carrier(scene, body).is_some()
            || self.world.literals.iter().any(fits_under)
    }

    /// If the goal is out of reach without the ruled-out actions that `counts`: the fewest of their causes that make it so.
    fn dead_end(&self, counts: impl Fn(GroundAction) -> bool) -> Option<Vec<Cause>> {
        let is_dead = |ruled_out: &[&(GroundAction, Cause)]| {
            let actions: Vec<GroundAction> = ruled_out.iter().map(|(ground, _)| *ground).collect();
            self.is_dead(&self.world.goal, &actions)
        };
        let mut needed = Vec::from_iter(self.troubles.ruled_out.iter().filter(|(ground, _)| counts(*ground)));
        // The last are dropped first, and a body that cannot be picked up is the plainest cause.
        needed.sort_by_key(|(ground, _)| ground.aim.body().is_none() || ground.aim.is_delivery());
        is_dead(&needed).then(|| {
            for index in (0..needed.len()).rev().take_while(|_| !(self.is_halted)()) {
                let spared = needed.remove(index);
                if !is_dead(&needed) {
                    needed.insert(index, spared);
                }
            }
            let causes: Vec<Cause> = needed.into_iter().map(|(_, cause)| cause.clone()).collect();
            if causes.is_empty() { vec![self.unreachable_part()] } else { causes }
        })
    }

    /// Whether no sequence of actions leads from the start to `goal`, without the `excluded` ones.
    fn is_dead(&self, goal: &Formula, excluded: &[GroundAction]) -> bool {
        let start = SearchState::new(self.initial.clone());
        Model::new(goal, (&self.repertoire, &self.world), &start, excluded, Purpose::Proof).is_dead()
    }

    /// The first part of the goal that no sequence of actions leads to, whatever the geometry.
    fn unreachable_part(&self) -> Cause {
        let (scene, parts) = (self.world.scene, self.world.scene.goal.conjuncts());
        let is_dead = |part: &&Formula| self.is_dead(part, &[]);
        let part = parts.into_iter().take_while(|_| !(self.is_halted)()).find(is_dead).unwrap_or(&scene.goal);
        Cause::new(CauseKind::Unreachable, why_unreachable(scene, part))
    }

    /// Why the search has not found a plan, the weightiest cause first.
    pub(crate) fn difficulties(&self) -> Vec<Cause> {
        let troubles = &self.troubles;
        let mut causes = troubles.is_hopeless.then(|| self.dead_end(|_| true)).flatten().unwrap_or_default();
        let mut failures: Vec<_> = troubles.failures.iter().filter(|_| causes.is_empty()).collect();
        failures.sort_by_key(|(_, (count, _))| std::cmp::Reverse(*count));
        let explain = |ground: GroundAction, reason| {
            let (scene, obstacles) = (self.world.scene, troubles.obstacles.get(&(ground, reason)));
            let cause = self.repertoire.actions.of(ground).explain(scene, ground.aim, reason);
            cause.blocked_by(scene, obstacles.map_or(&[], Vec::as_slice))
        };
        let sampled = failures.into_iter().map(|(&(ground, reason), _)| explain(ground, reason));
        let known = troubles.ruled_out.iter().filter(|_| !troubles.is_hopeless).map(|(_, cause)| cause.clone());
        for cause in known.chain(sampled) {
            if causes.len() < CAUSES_LISTED && causes.iter().all(|known| known.message != cause.message) {
                causes.push(cause);
            }
        }
        causes.extend(troubles.difficulty.clone().filter(|_| !troubles.is_hopeless || causes.is_empty()));
        causes
    }
}

/// Why an atom can never hold, if the scene alone shows that.
pub(crate) fn why_never(scene: &Scene, atom: Atom) -> Option<String> {
    match atom {
        Atom::On { body, below } if body == below => Some(format!("`{}` cannot be on itself", scene.bodies[body].name)),
        Atom::On { below, .. } if !scene.bodies[below].is_stackable => {
            Some(format!("`{}` is not `stackable`", scene.bodies[below].name))
        }
        _ => None,
    }
}

pub(crate) fn why_unreachable(scene: &Scene, part: &Formula) -> String {
    let message = part.literals().into_iter().find_map(|(atom, wanted)| why_never(scene, atom).filter(|_| wanted));
    message.unwrap_or_else(|| match *part == Formula::constant(false) {
        true => {
            "it needs a fact that is false and that no action changes, or a thing of a type that has none".to_owned()
        }
        false => format!("no actions lead to {}", part.text(scene)),
    })
}
