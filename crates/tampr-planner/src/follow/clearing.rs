//! What to do about a body that is in the way: take it to its goal, park it, or go back to where it was put there.

use tampr_actions::sampling::{TRIES, Work};
use tampr_actions::{Aim, Candidate, GroundAction, SweptPath};
use tampr_scene::Formula;
use tampr_search::Sampler;

use super::{Stuck, Wait};
use crate::planning::{Planning, Request};
use crate::rounds::LAG;
use crate::{Heuristic, SearchState};

impl Planning<'_> {
    /// Has the last action that waits wait for a movable or jointed body to be out of its way.
    pub(super) fn clear(&mut self, state: &mut SearchState, body: usize, sampler: &mut Sampler) -> Result<(), Stuck> {
        let (scene, ground) = (self.world.scene, state.waiting[state.waiting.len() - 1].ground);
        if self.undo_pick(state, ground) {
            return Ok(());
        } else if let Some(joint) = scene.joint_of(body) {
            self.clear_joint(state, joint, sampler);
            return Ok(());
        }
        let blocked = state.candidate(ground).filter(|it| it.blockers().any(|other| other == body)).cloned();
        if blocked.as_ref().is_some_and(|blocked| is_a_detour(state, blocked)) {
            self.fail_last(state);
            return Ok(());
        }
        let solid = blocked.as_ref().map_or(Vec::new(), |blocked| self.worth_going_round(state, blocked, body));
        if let Some(blocked) = &blocked
            && (self.go_round(state, blocked, &solid, sampler) || self.is_own_fault(state, blocked, body, sampler))
        {
            return Ok(());
        }
        // An advisor may know better which of several to move first.
        let mut bodies = vec![body];
        let blockers = state.candidate(ground).into_iter().flat_map(|candidate| candidate.blockers());
        for other in blockers.filter(|&other| other < scene.movable_count && self.advisor.is_some()) {
            bodies.extend((!bodies.contains(&other)).then_some(other));
        }
        match &Vec::from_iter(bodies.into_iter().map_while(|body| self.clearing(state, body)))[..] {
            [] => self.fail_last(state),
            actions => {
                let clearing = self.choose(state, actions);
                self.wait_for(state, Wait { is_needed: !solid.is_empty(), ..Wait::new(clearing, true) });
            }
        }
        Ok(())
    }

    /// The action that gets a body out of the way: its delivery if it has one to come, and else parking it.
    fn clearing(&self, state: &SearchState, body: usize) -> Option<GroundAction> {
        let wish = state.batch.wish(body).filter(|wish| {
            let has_elsewhere_to_be =
                state.batch.pending_for(body).is_some() || state.open_targets().any(|(aim, _)| *aim == wish.aim);
            has_elsewhere_to_be && self.uses(Heuristic::Hoisting) && !state.strain.is_hopeless(*wish)
        });
        let clearing = wish.or_else(|| self.last_delivery(state, body)).or_else(|| self.serving(Aim::Park(body)));
        clearing.filter(|_| !self.troubles.immovable.contains(&body))
    }

    /// The delivery of a later batch that the goal requires of a body, if nothing else is to be done with that before.
    fn last_delivery(&self, state: &SearchState, body: usize) -> Option<GroundAction> {
        let is_about = |formula: &Formula| formula.literals().iter().any(|(atom, _)| atom.subject() == Some(body));
        let mut later = state.skeleton.iter().copied().filter(|&ground| {
            ground.aim.body() == Some(body)
                || self.repertoire.entry(ground).is_some_and(|it| is_about(&it.operator.precondition))
        });
        let is_due = state.batch.wish(body).is_none() && self.uses(Heuristic::Hoisting);
        later.next().filter(|ground| {
            let is_there = ground.aim.delivered().is_none_or(|atom| state.snapshot.holds(self.world.scene, atom));
            is_due
                && !is_there
                && self.choices.is_required(ground)
                && !state.strain.is_hopeless(*ground)
                && later.next().is_none()
        })
    }

    /// Puts an action first. If it waits already, the actions wait for each other in a circle, which one parking breaks.
    pub(super) fn wait_for(&mut self, state: &mut SearchState, wait: Wait) {
        let body = wait.ground.aim.body();
        let is_same = |other: &Wait| other.ground == wait.ground || body.is_some() && other.ground.aim.body() == body;
        let Some(first) = state.waiting.iter().rposition(is_same) else {
            if wait.is_clearing || state.waiting.is_empty() {
                self.take_first_place(state, wait.ground.aim);
            }
            return state.waiting.push(wait);
        };
        // Any body of the circle will do, if it is only in the way. One that could be picked up already is best.
        let is_in_the_way = |&index: &usize| {
            let Wait { ground, is_clearing, .. } = state.waiting[index];
            ground.aim.is_delivery() && if index == first { wait.is_clearing } else { is_clearing }
        };
        let mut circle = [first].into_iter().chain((first + 1..state.waiting.len()).rev()).filter(is_in_the_way);
        let fetchable = circle.clone().find(|&index| state.waiting[index].is_fetchable);
        let parking = |index: usize| Some((index, self.serving(Aim::Park(state.waiting[index].ground.aim.body()?))?));
        match fetchable.or(circle.clone().find(|&index| index > first)).or(circle.next()).and_then(parking) {
            Some((index, parking)) => {
                state.waiting.truncate(if index == first { state.waiting.len() } else { index });
                state.waiting.push(Wait::new(parking, true));
            }
            // Candidates are only samples, so that one shuts another out proves nothing.
            None if wait.is_courtesy || state.waiting[first + 1..].iter().any(|wait| wait.is_courtesy) => {
                let courtesy = state.waiting.iter().rposition(|wait| wait.is_courtesy).filter(|_| !wait.is_courtesy);
                state.waiting.truncate(courtesy.unwrap_or(usize::MAX));
                state.waiting.last_mut().into_iter().for_each(|wait| wait.insists = true);
            }
            None => {
                body.into_iter().for_each(|body| self.troubles.stuck[body] += u32::from(wait.is_clearing));
                self.fail_last(state);
            }
        }
    }

    /// The candidate of the last action that waits leads nowhere.
    pub(super) fn fail_last(&mut self, state: &mut SearchState) {
        if let Some(&Wait { ground, .. }) = state.waiting.last() {
            tracing::debug!(waiting = ?Vec::from_iter(state.waiting.iter().map(|wait| wait.ground.aim)), "dead end");
            state.forget(|known| known.ground == ground);
            state.strain.note_failure(ground);
        }
    }

    /// Nothing can be moved with a body in the gripper. This goes back to before that was picked up, if it was for the
    /// sake of `ground`, and says whether it did. The candidate stays known, so that its way is cleared first.
    fn undo_pick(&mut self, state: &mut SearchState, ground: GroundAction) -> bool {
        let pick = state.snapshot.held_body().and_then(|held| state.last_move_of(held));
        let candidate = state.candidate(ground).filter(|it| it.is_blocked()).cloned();
        let Some((pick, candidate)) = pick.zip(candidate).filter(|_| state.strain.may_replan(self.effort())) else {
            return false;
        };
        let mut later = std::mem::take(&mut state.skeleton);
        state.pending().for_each(|pending| later.push_front(pending));
        state.moves[pick..].iter().rev().for_each(|taken| later.push_front(taken.candidate.ground));
        self.undo(state, pick);
        (state.batch, state.skeleton) = (Default::default(), later);
        state.candidates.push(candidate);
        true
    }

    /// The blockers that a second sample may well miss: those that the search itself has put there, or the only body in
    /// the way of a grasp if nothing else calls for moving it.
    fn worth_going_round(&self, state: &SearchState, blocked: &Candidate, body: usize) -> Vec<usize> {
        let is_put_there = |other: &usize| state.placing_of(*other).is_some() && blocked.ground.aim.parked().is_none();
        let is_at_grasp = blocked.grasp_retreat().is_some_and(|retreat| retreat.blockers.contains(&body));
        // A body that is to go on top of this one cannot go first.
        let is_later =
            |pending: GroundAction| self.world.supports(pending.aim).any(|it| Some(it) == blocked.ground.aim.body());
        let is_only =
            blocked.blockers().all(|other| other == body) && state.batch.pending_for(body).is_none_or(is_later);
        // An arm's route has been searched for already, and a new sample would have none yet to show the body in its way.
        let is_on_route = blocked.fixed_paths().all(|path| !path.blockers.contains(&body));
        match is_put_there(&body) {
            _ if is_on_route && !self.world.has_floor_bodies => Vec::new(),
            true => blocked.blockers().filter(is_put_there).collect(),
            false => Vec::from_iter((is_at_grasp && is_only && !self.world.has_floor_bodies).then_some(body)),
        }
    }

    /// Looks for another candidate, which misses some bodies and has no new blockers. It says whether it found one.
    fn go_round(
        &mut self,
        state: &mut SearchState,
        blocked: &Candidate,
        bodies: &[usize],
        sampler: &mut Sampler,
    ) -> bool {
        let Some(&body) = bodies.first() else { return false };
        let is_in = |paths: &mut dyn Iterator<Item = &SweptPath>| {
            f64::from(paths.filter(|it| it.blockers.contains(&body)).count() > 0)
        };
        let is_put_there = state.placing_of(body).is_some().into();
        let figures = [
            is_in(&mut blocked.fetching()),
            is_in(&mut blocked.delivering()),
            is_put_there,
            blocked.blockers().count() as f64,
        ];
        let permit = self.permit(&state.snapshot, (Work::WayRound, blocked.ground.aim), Some(body), figures);
        permit.is_some_and(|permit| permit.report(self.sample_round(state, blocked, bodies, sampler)))
    }

    fn sample_round(
        &mut self,
        state: &mut SearchState,
        blocked: &Candidate,
        bodies: &[usize],
        sampler: &mut Sampler,
    ) -> bool {
        let mut solid = self.world.removable(&state.snapshot);
        solid.remove_range(self.world.scene.movable_count..);
        blocked.blockers().filter(|other| !bodies.contains(other)).for_each(|other| solid.remove(other));
        let request = Request { solid: &Vec::from_iter(solid.ones()), ..Request::due(blocked.ground) };
        // If it is the grasp that is blocked, that alone is tried first, since it is quick to fail.
        let is_at_grasp = blocked.fetching().any(|path| path.blockers.iter().any(|other| bodies.contains(other)));
        let fetching = self.repertoire.prefix(blocked.ground).filter(|_| is_at_grasp && blocked.needs.is_empty());
        let Ok(fetch) =
            fetching.map(|ground| self.sample(state, Request { ground, ..request }, None, sampler)).transpose()
        else {
            return false;
        };
        let is_better = |it: &Candidate| {
            it.ground == blocked.ground
                && it.blockers().all(|new| !bodies.contains(&new) && blocked.blockers().any(|old| old == new))
        };
        self.sample(state, request, Some(fetch.as_ref().unwrap_or(blocked)), sampler)
            .ok()
            .filter(is_better)
            .map(|it| state.adopt(it))
            .is_some()
    }

    /// The search itself may have put a body where it is in the way now. This goes back to that move, knowing better, and
    /// says whether it did.
    fn is_own_fault(
        &mut self,
        state: &mut SearchState,
        blocked: &Candidate,
        body: usize,
        sampler: &mut Sampler,
    ) -> bool {
        let ground = blocked.ground;
        let placing = state.placing_of(body).filter(|_| ground.aim.parked().is_none());
        let is_in_its_place = blocked.fetching().all(|path| !path.blockers.contains(&body))
            && state.batch.wish(body).is_some_and(|wish| state.are_companions(ground.aim, wish.aim))
            && state.batch.pending_for(body).is_none();
        // A layout leaves no room for fingers that are wider than they have to be.
        let is_laid_out = |aim: Aim| state.targets.iter().any(|(planned, _)| *planned == aim);
        let is_beside = state
            .batch
            .wish(body)
            .is_some_and(|wish| wish.aim.destination() == ground.aim.destination() && is_laid_out(wish.aim));
        if is_beside && placing.is_some() && self.world.scene.rig().fingers.is_some() && !self.troubles.is_cramped {
            self.troubles.is_cramped = true;
            state.forget(|known| known.ground.aim.is_delivery());
            return true;
        }
        // Any other place in the destination would do as well, so that gets a longer look first.
        if is_in_its_place && state.strain.failures(ground) + 1 < TRIES {
            self.fail_last(state);
            return true;
        }
        let is_recent = |index: &usize| index + LAG >= state.moves.len() && self.uses(Heuristic::Backjumping);
        let placing = placing.filter(is_recent);
        let is_crowded = is_in_its_place && ground.aim.destination().is_some_and(|it| self.troubles.crowded.insert(it));
        let is_new = placing.is_some() && !is_in_its_place && self.troubles.heeded.insert(ground);
        if let Some(index) = placing.filter(|_| is_new || is_crowded) {
            let began = state.batch.began.max(state.moves.len().saturating_sub(LAG));
            self.undo(state, if is_crowded { began.min(index) } else { index });
        }
        if is_crowded {
            state.waiting.clear();
            state.candidates.clear();
            state.strain.forgive(ground);
            self.lay_out(state, sampler);
        }
        is_new || is_crowded
    }
}

/// Whether the first sample of a parking has several bodies in its way that nothing else has. A second one is cheaper than
/// moving those.
fn is_a_detour(state: &SearchState, blocked: &Candidate) -> bool {
    let others =
        || state.candidates.iter().filter(|other| other.ground != blocked.ground).flat_map(|other| other.blockers());
    let mut new = blocked.blockers().filter(|&body| others().all(|known| known != body));
    let are_several = new.next().is_some_and(|first| new.any(|other| other != first));
    blocked.ground.aim.parked().is_some() && state.strain.failures(blocked.ground) == 0 && are_several
}
