//! A long look at one action that keeps failing.

use std::collections::BTreeSet;
use std::iter::repeat_n;

use rand::RngExt;
use tampr_actions::sampling::{Context, TRIES};
use tampr_actions::{Actions, Aim, Candidate, FailureReason, GroundAction};
use tampr_search::Sampler;

use crate::SearchState;
use crate::planning::{Planning, Request};
use crate::rounds::MAX_EFFORT;

impl Planning<'_> {
    /// Rules an action out if it has failed often, and then cannot be taken from the start however many movable bodies go.
    pub(crate) fn investigate(&mut self, failed: GroundAction, sampler: &mut Sampler) {
        let failures =
            self.troubles.failures.range((failed, FailureReason::NoGrasp)..=(failed, FailureReason::TooHeavy));
        let Some((&(_, reason), &(count, ground))) = failures.max_by_key(|(_, (count, _))| *count) else { return };
        let is_known = self.troubles.cleared.contains(&ground) || self.troubles.ruled_out().contains(&ground);
        if count < TRIES || is_known || !self.is_timeless(ground.aim) || self.troubles.persists {
            return;
        }
        let _span = tracing::debug_span!("investigate", aim = ?ground.aim).entered();
        let (initial, scene, mut furthest) = (SearchState::new(self.initial.clone()), self.world.scene, reason);
        self.world.show(&initial.snapshot);
        let mut sampler = Sampler::new(sampler.rng.random());
        sampler.is_retry = true;
        let is_driving =
            scene.kinematics().is_mobile() && matches!(reason, FailureReason::NoApproach | FailureReason::NoCarry);
        // The effort doubles, and then stays at its greatest for a few tries. Whether a base can carry a body turns on the
        // grasp, and its routes are dear, so that gets many tries with little effort first. Doors and places are dear too.
        let (cheap, greatest, last) = match reason {
            _ if is_driving => (TRIES * TRIES * 2, MAX_EFFORT / 8, 0),
            _ if ground.aim.body().is_none() && ground.aim.handled(scene).is_some() => (0, MAX_EFFORT / 4, 0),
            FailureReason::PlaceOutOfReach => (0, MAX_EFFORT / 2, 0),
            _ => (0, MAX_EFFORT, TRIES - 1),
        };
        let doubling = (1..=greatest.ilog2()).map(|doublings| 1 << doublings);
        for (tries, effort) in repeat_n(2, cheap).chain(doubling).chain(repeat_n(greatest, last)).enumerate() {
            sampler.effort = effort;
            match self.with_context(&initial, Request::due(ground), &mut sampler, whole_candidate) {
                Ok(_) => {
                    self.troubles.cleared.insert(ground);
                    return;
                }
                Err(_) if (self.is_halted)() => return,
                Err(reason) => furthest = if tries == 0 { reason } else { furthest.max(reason) },
            }
        }

        sampler.effort = 2;
        let candidate = self.with_context(&initial, Request::due(ground), &mut sampler, |actions, context| {
            context.ignore_what_is_solid();
            whole_candidate(actions, context)
        });
        let is_solid = |&body: &usize| self.world.fixed.contains(body) || self.troubles.immovable.contains(&body);
        let mut obstacles: Vec<usize> = candidate.iter().flat_map(Candidate::blockers).filter(is_solid).collect();
        obstacles.sort_unstable();
        obstacles.dedup();
        let cause =
            self.repertoire.actions.of(ground).explain(scene, ground.aim, furthest).blocked_by(scene, &obstacles);
        self.troubles.rule_out(ground, self.immobilised_without(ground), cause);
        self.troubles.is_hopeless = self.dead_end(|_| true).is_some();
    }

    /// Finds what the gripper keeps hitting at one end of an action, in case the search runs out of time. It leaves the
    /// search's own random choices alone.
    pub(crate) fn name_obstacles(&mut self, state: &SearchState, ground: GroundAction, reason: FailureReason) {
        let end = match reason {
            FailureReason::GraspsObstructed => 0,
            FailureReason::PlaceOutOfReach => 1,
            _ => return,
        };
        let is_frequent = self.troubles.failures.get(&(ground, reason)).is_some_and(|(count, _)| *count >= TRIES);
        // A drawer would have to be out for this to show anything.
        let is_in_a_drawer = ground.aim.carriers(self.world.scene, &state.snapshot)[end].is_some();
        if !is_frequent || is_in_a_drawer || self.troubles.obstacles.contains_key(&(ground, reason)) {
            return;
        }
        self.world.show(&state.snapshot);
        let obstacles = self.with_context(state, Request::due(ground), &mut Sampler::new(0), |actions, context| {
            let solid = context.motion.checker.solid.clone();
            context.ignore_what_is_solid();
            let candidate = actions.sample(context, None).ok()?;
            let paths = if end == 0 { Vec::from_iter(candidate.fetching()) } else { candidate.delivering().collect() };
            let blockers = paths.into_iter().flat_map(|path| &path.blockers).copied();
            Some(Vec::from_iter(BTreeSet::from_iter(blockers.filter(|&body| solid.contains(body)))))
        });
        // Another arm is an obstacle too, but no body.
        let bodies = obstacles.into_iter().flatten().filter(|&body| body < self.world.scene.bodies.len());
        self.troubles.obstacles.insert((ground, reason), bodies.collect());
    }

    /// Whether an aim's candidates depend on the fixed bodies alone, so that one look at it answers for every state.
    fn is_timeless(&self, aim: Aim) -> bool {
        let (scene, start) = (self.world.scene, &self.initial);
        let is_met = matches!(aim, Aim::Make(atom, _) if aim.body().is_none() && aim.handled(scene).is_some() && start.holds(scene, atom));
        // A body that cannot be picked up where it is may be pushed to where it can.
        let may_come_nearer = !aim.is_delivery() && aim.body().is_some_and(|body| scene.bodies[body].is_pushable);
        matches!(aim, Aim::Make(..))
            && !may_come_nearer
            && !is_met
            && self.world.supports(aim).next().is_none()
            && aim.carriers(scene, start) == [None; 2]
            && self.world.bearers(start, aim).is_empty()
            && aim.body().is_none_or(|body| start.below(body).iter().all(|&below| !scene.bodies[below].is_container))
    }
}

/// A candidate with all its routes, whatever is in their way.
fn whole_candidate(actions: &Actions, context: &mut Context) -> Result<Candidate, FailureReason> {
    let (mut candidate, mut blockers) = (actions.sample(context, None)?, Vec::new());
    // Each round adds at least one route.
    for _ in 0..=candidate.phases.len() {
        let known = blockers.len();
        blockers.extend(candidate.blockers());
        blockers[known..].iter().for_each(|&body| candidate.unblock(body));
        candidate = actions.connect(context, candidate)?;
        if !candidate.is_blocked() {
            break;
        }
    }
    candidate.paths_mut().take(1).for_each(|path| path.blockers.extend(&blockers));
    Ok(candidate)
}
