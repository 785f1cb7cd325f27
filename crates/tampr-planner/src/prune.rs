//! Takes needless moves out of a plan. The search parks whatever its best guess had in the way, and with hindsight
//! there is often another way.

use std::ops::Range;
use std::sync::Arc;

use tampr_actions::{Aim, Candidate, Snapshot, SweptPath};
use tampr_search::Sampler;

use crate::SearchState;
use crate::moves::Move;
use crate::planning::Planning;
use crate::state::crosses;

impl Planning<'_> {
    /// The same plan, less each move that the rest can be made to do without, if there is any. All its moves are confirmed.
    pub(crate) fn prune(&mut self, moves: &[Arc<Move>], sampler: &mut Sampler) -> Option<Vec<Arc<Move>>> {
        let _span = tracing::trace_span!("prune").entered();
        // Each cut makes the later moves anew, so proofs wait for the last. They seldom fail; if one does, an earlier
        // version serves. Long plans have many, so it looks ever further back.
        let versions = self.shorter_versions(moves.to_vec(), sampler).into_iter().rev().zip(1usize..);
        let mut tried = versions.filter(|(_, place)| place.is_power_of_two()).map(|(version, _)| version);
        tried.find(|version| version.iter().all(|taken| self.confirm(taken)))
    }

    /// The plan after each cut.
    fn shorter_versions(&mut self, mut moves: Vec<Arc<Move>>, sampler: &mut Sampler) -> Vec<Vec<Arc<Move>>> {
        let mut versions = Vec::new();
        for index in (0..moves.len()).rev() {
            if index < moves.len()
                && is_suspect(&moves[index..])
                && !(self.is_halted)()
                && let Some(rest) = self
                    .without(&moves, index..index + 1, sampler)
                    .or_else(|| self.without_pair(&moves, index, sampler))
            {
                tracing::debug!(aim = ?moves[index].candidate.ground.aim, "pruned");
                moves.splice(index.., rest);
                versions.push(moves.clone());
            }
        }
        versions
    }

    /// One of the user's actions may be needed only to undo the one before it.
    fn without_pair(&mut self, moves: &[Arc<Move>], index: usize, sampler: &mut Sampler) -> Option<Vec<Arc<Move>>> {
        let are_rules = moves.get(index..index + 2)?.iter().all(|it| it.candidate.ground.aim.is_rule());
        are_rules.then(|| self.without(moves, index..index + 2, sampler))?
    }

    /// The moves after those that are `left_out`, made again as though those had not been.
    fn without(
        &mut self,
        moves: &[Arc<Move>],
        left_out: Range<usize>,
        sampler: &mut Sampler,
    ) -> Option<Vec<Arc<Move>>> {
        let (scene, index) = (self.world.scene, left_out.start);
        let mut now = index.checked_sub(1).map_or(&self.initial.snapshot, |before| &moves[before].after).clone();
        let mut candidates: Vec<Arc<Candidate>> = moves.iter().map(|it| it.candidate.clone()).collect();
        if let Some(body) = candidates[index].ground.aim.handled(scene) {
            let handled = |at: usize| moves[at].candidate.ground.aim.handled(scene);
            let later = (index + 1..moves.len()).take_while(|&at| handled(at) != Some(body));
            let (placed, supports, joint) =
                (self.world.placed(body, &now.poses[body]), now.below(body), scene.joint_of(body));
            let is_needed = |at: usize| {
                moves[at].candidate.ground.aim.body().is_some_and(|other| supports.contains(&other))
                    || moves[index].clears_a_route && crosses(&self.world, candidates[at].paths(), &placed)
            };
            if now.held().is_some() || later.clone().any(is_needed) {
                return None;
            }
            // The move that the body was in the way of is the one that may well fail, so it is tried first.
            let is_hindered = |&at: &usize| {
                candidates[at].needs.iter().any(|need| Some(need.joint) == joint)
                    || crosses(&self.world, candidates[at].fixed_paths(), &placed)
            };
            if let Some(at) = later.into_iter().find(is_hindered) {
                let mut then = moves[at - 1].after.clone();
                match joint {
                    Some(joint) => then.set_joint(scene, joint, now.joints[joint]),
                    None => then.poses[body] = now.poses[body],
                }
                candidates[at] = Arc::new(self.find_again(then, &candidates[at..], sampler)?);
            }
        }

        let mut rest = Vec::new();
        for at in left_out.end..moves.len() {
            let before = &moves[at - 1].after;
            let taken = if now == *before {
                moves[at].clone()
            } else {
                self.redo(now, before, &candidates[at..], &moves[at], sampler)?
            };
            now = taken.after.clone();
            // A door that no longer has to be opened need not be closed either.
            rest.extend((!taken.stages.is_empty()).then_some(taken));
        }
        self.is_goal(&now).then_some(rest)
    }

    /// Follows the first of `candidates`, which was found for the snapshot `then`, from another.
    fn redo(
        &mut self,
        now: Snapshot,
        then: &Snapshot,
        candidates: &[Arc<Candidate>],
        original: &Move,
        sampler: &mut Sampler,
    ) -> Option<Arc<Move>> {
        let (scene, old) = (self.world.scene, &candidates[0]);
        let aim = old.ground.aim;
        self.world.show(&now);
        let has_appeared =
            scene.conditional_bodies(&now.facts, true).any(|body| !self.world.removable(then).contains(body));
        let lifted = aim.body().or(self.repertoire.entry(old.ground).and_then(|entry| entry.operator.lifts));
        if has_appeared || lifted.is_some_and(|body| !now.above(body).is_empty()) {
            return None;
        }
        let moved: Vec<usize> =
            (0..now.poses.len()).filter(|&body| now.poses[body] != then.poses[body] && !now.is_held(body)).collect();
        let is_crossed = |path: &SweptPath| {
            moved.iter().any(|&body| crosses(&self.world, [path].into_iter(), self.world.obstacles.body(body)))
        };
        let is_involved = |&body: &usize| {
            aim.handled(scene) == Some(body)
                || self.world.supports(aim).any(|support| support == body)
                || old.needs.iter().any(|need| scene.joints[need.joint].body == body)
        };
        let mut candidate = Candidate::clone(old);
        if moved.iter().any(is_involved)
            || old.fixed_paths().any(is_crossed)
            || aim.is_rule()
            || now.held() != then.held()
        {
            candidate = self.find_again(now.clone(), candidates, sampler)?;
        } else {
            candidate.forget_routes(is_crossed);
        }
        let mut state = SearchState::new(now);
        state.decision = original.decision;
        if !candidate.is_complete(scene.kinematics(), state.snapshot.standoff()) {
            candidate = self.with_context(&state, (old.ground, true), sampler, |actions, context| {
                context.harden();
                actions.connect(context, candidate).ok()
            })?;
        }
        self.carry_out(&state, Some(candidate).filter(|it| !it.is_blocked())?, sampler)
    }

    /// Another candidate for the first of `candidates`, which moves nothing else and keeps out of the way of the rest.
    fn find_again(
        &mut self,
        snapshot: Snapshot,
        candidates: &[Arc<Candidate>],
        sampler: &mut Sampler,
    ) -> Option<Candidate> {
        let (old, rest) = candidates.split_first()?;
        self.world.show(&snapshot);
        let found = self.with_context(
            &SearchState::before(snapshot, old, rest),
            (old.ground, true),
            sampler,
            |actions, context| {
                context.harden();
                actions.sample(context, Some(old)).ok()
            },
        );
        found.filter(|candidate| candidate.ground == old.ground)
    }
}

/// Whether the first of these moves might be needless: it is not the last word on a body, or on where the robot ends.
fn is_suspect(moves: &[Arc<Move>]) -> bool {
    let (first, mut later) = (&moves[0].candidate, moves[1..].iter().map(|later| later.candidate.ground.aim));
    match first.ground.aim {
        Aim::Park(_) => first.onward.is_empty(),
        aim if aim.is_delivery() => later.any(|later| later.body() == aim.body()),
        aim => aim.body().is_none() && later.next().is_some(),
    }
}
