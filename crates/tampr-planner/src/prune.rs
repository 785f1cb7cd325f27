//! Takes needless moves out of a plan. The search parks whatever its best guess had in the way, and with hindsight
//! there is often another way.

use std::sync::Arc;

use tampr_actions::sampling::{Work, footprint};
use tampr_actions::{Aim, Candidate, Snapshot, SweptPath};
use tampr_collision::Placed;
use tampr_scene::Atom;
use tampr_search::Sampler;

use crate::moves::Move;
use crate::planning::{Planning, Request};
use crate::state::crosses;
use crate::{Heuristic, SearchState};

impl Planning<'_> {
    /// Leaves out each move, since the last time, that the later ones can be made to do without. Only moves that wait for
    /// their proofs are looked at, so the work for each does not grow with the plan.
    pub(crate) fn prune(&mut self, state: &mut SearchState, sampler: &mut Sampler) {
        let _span = tracing::trace_span!("prune").entered();
        (sampler.effort, sampler.is_retry) = (1, false);
        let (first, moves) = (state.pruned.max(state.confirmed), &mut state.moves);
        let (count, prunes) = (moves.len(), self.uses(Heuristic::Pruning));
        for index in (first..count).rev().filter(|_| prunes) {
            if index + 1 < moves.len()
                && is_suspect(&moves[index..])
                && !(self.is_halted)()
                && let Some(rest) = self
                    .leaving_out(moves, [index, 1], sampler)
                    .or_else(|| self.leaving_out_pair(moves, index, sampler))
                && self.all_stand(&rest)
            {
                tracing::debug!(aim = ?moves[index].candidate.ground.aim, "pruned");
                moves.splice(index.., rest);
            }
        }
        state.pruned = moves.len();
        if moves.len() < count {
            state.batch.began = state.batch.began.min(moves.len());
            state.arrive(&self.world, self.snapshot_at(&state.moves, state.moves.len()).clone());
        }
    }

    /// Whether some moves can be proved. Those that now pass a body which was to be moved may graze it between their samples.
    fn all_stand(&self, moves: &[Arc<Move>]) -> bool {
        let prover = self.prover();
        self.world.caution.defers_proofs || {
            moves.iter().rev().for_each(self.on_move);
            moves.iter().all(|taken| prover.steps(taken).is_ok())
        }
    }

    /// One of the user's actions may be needed only to undo the one before it.
    fn leaving_out_pair(&mut self, moves: &[Arc<Move>], index: usize, sampler: &mut Sampler) -> Option<Vec<Arc<Move>>> {
        let are_rules = moves.get(index..index + 2)?.iter().all(|it| it.candidate.ground.aim.is_rule());
        are_rules.then(|| self.leaving_out(moves, [index, 2], sampler))?
    }

    /// The moves after `count` from `first` on, made again as though those had not been.
    fn leaving_out(
        &mut self,
        moves: &[Arc<Move>],
        [first, count]: [usize; 2],
        sampler: &mut Sampler,
    ) -> Option<Vec<Arc<Move>>> {
        let (scene, mut now) = (self.world.scene, self.snapshot_at(moves, first).clone());
        let moves = &moves[first..];
        let mut candidates: Vec<Arc<Candidate>> = moves.iter().map(|it| it.candidate.clone()).collect();
        if let Some(body) = candidates[0].ground.aim.handled(scene) {
            let handled = |at: usize| moves[at].candidate.ground.aim.handled(scene);
            let later = (1..moves.len()).take_while(|&at| handled(at) != Some(body));
            let (placed, supports, joint) =
                (self.world.placed(body, &now.poses[body]), now.below(body), scene.joint_of(body));
            let takes_its_place = |candidate: &Candidate| {
                let (aim, is_there) = (candidate.ground.aim, |(_, end): &(_, Placed)| end.is_within(&placed, 0.0));
                let share =
                    aim.body().zip(aim.destination()).map(|(other, there)| footprint(scene, &now, (other, 0.0), there));
                candidate.target.as_ref().is_some_and(is_there) && share.is_some_and(|share| share > 0.25)
            };
            let is_needed = |at: usize| {
                moves[at].candidate.ground.aim.body().is_some_and(|other| supports.contains(&other))
                    || takes_its_place(&candidates[at])
                    || moves[0].is_needed && crosses(&self.world, candidates[at].paths(), &placed)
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
                self.world.show(&then);
                let is_crossed =
                    |paths: &mut dyn Iterator<Item = &SweptPath>| f64::from(crosses(&self.world, paths, &placed));
                let (hindered, aim) = (&candidates[at], candidates[at].ground.aim);
                let [fetching, delivering] =
                    [is_crossed(&mut hindered.fetching()), is_crossed(&mut hindered.delivering())];
                let figures = [fetching, delivering, hindered.needs.len() as f64, (at - 1) as f64];
                let permit = self.permit(&then, (Work::Pruning, aim), Some(body), figures)?;
                let found = self.find_again(then, &candidates[at..], sampler);
                permit.report(found.is_some());
                candidates[at] = Arc::new(found?);
            }
        }

        let mut rest = Vec::new();
        for at in count..moves.len() {
            let before = &moves[at - 1].after;
            let taken =
                if now == *before { moves[at].clone() } else { self.redo(now, before, &candidates[at..], sampler)? };
            now = taken.after.clone();
            // A door that no longer has to be opened need not be closed either.
            rest.extend((!taken.is_idle).then_some(taken));
        }
        // A body that need not have moved may stay, but nothing else that a condition asks for may be lost.
        let end = &moves[moves.len() - 1].after;
        let is_kept =
            |&(atom, wanted): &(Atom, bool)| now.holds(scene, atom) == wanted || end.holds(scene, atom) != wanted;
        let is_as_good = if self.is_goal(end) {
            self.is_goal(&now)
        } else {
            now.facts == end.facts && self.world.literals.iter().all(is_kept)
        };
        is_as_good.then_some(rest)
    }

    /// Follows the first of `candidates`, which was found for the snapshot `then`, from another.
    fn redo(
        &mut self,
        now: Snapshot,
        then: &Snapshot,
        candidates: &[Arc<Candidate>],
        sampler: &mut Sampler,
    ) -> Option<Arc<Move>> {
        let (scene, old) = (self.world.scene, &candidates[0]);
        let aim = old.ground.aim;
        self.world.show(&now);
        let has_appeared =
            scene.conditional_bodies(&now.facts, true).any(|body| !self.world.removable(then).contains(body));
        let lifted = aim.body().or(self.repertoire.entry(old.ground).and_then(|entry| entry.operator.lifts));
        if has_appeared
            || lifted.is_some_and(|body| {
                now.burden(scene, body).is_some() || now.contents(scene, body) != then.contents(scene, body)
            })
        {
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
        let state = SearchState::new(now);
        if !candidate.is_complete(scene.kinematics(), state.snapshot.standoff()) {
            let solid = Vec::from_iter(self.world.removable(&state.snapshot).ones());
            candidate = self.connect(&state, (candidate, &solid), sampler).ok()?;
        }
        self.carry_out(&state, Some(candidate).filter(|it| !it.is_blocked())?, sampler).ok()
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
            Request::due(old.ground),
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
