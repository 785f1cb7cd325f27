//! Follows a skeleton, one move after another. An action that something hinders waits for the action that mends that, which
//! may wait in its turn. So the work for a move depends on what is near it, and not on the length of the plan.
//!
//! - `next` chooses the action of the skeleton to work on.
//! - `clearing` and `joints` choose what to do about a body or a door that is in the way.
//! - `peeling` looks for a free body, where all seem to be in each other's way.
//! - `lookahead` finds the actions that a move would shut out.
//! - `arrangement` samples an action with the joints wherever it needs them.

mod arrangement;
mod clearing;
mod joints;
mod lookahead;
mod next;
mod peeling;
mod strain;

use std::sync::Arc;

use tampr_actions::sampling::TRIES;
use tampr_actions::{Aim, Candidate, FailureReason, GroundAction};
use tampr_search::Sampler;

pub(crate) use strain::Strain;

use crate::SearchState;
use crate::planning::{Planning, Request};
use crate::rounds::{LAG, MAX_EFFORT};

/// The search cannot go on from where it is.
pub(crate) struct Stuck;

/// An action that is to be taken once nothing hinders it.
#[derive(Clone, Copy)]
pub(crate) struct Wait {
    pub(crate) ground: GroundAction,
    /// Whether it is wanted only to get its body out of the way, for which parking would do as well.
    is_clearing: bool,
    /// Whether its body could be picked up, so that only putting it down has to wait.
    is_fetchable: bool,
    /// Whether it goes first only because the action before it would shut it out.
    is_courtesy: bool,
    /// Whether it gives way to nothing more, since that has led round in a circle.
    insists: bool,
    /// Whether it parks a body that no way was found round.
    pub(crate) is_needed: bool,
}

/// Why an action cannot be taken yet.
enum Hindrance {
    /// This body is in its way. The flag says whether it is in the way of the fetching.
    Body(usize, bool),
    /// This action has to be taken first.
    Action(GroundAction),
    /// It would put its body where this action has yet to pass.
    ShutsOut(Arc<Candidate>),
    /// It parks a body, and there is no place where that would not be in the way again.
    ScarceRoom,
    /// More is known now, so it is worth sampling again.
    Reconsider,
    Failure(FailureReason),
}

impl Wait {
    fn new(ground: GroundAction, is_clearing: bool) -> Self {
        Self { ground, is_clearing, is_fetchable: false, is_courtesy: false, insists: false, is_needed: false }
    }
}

impl Planning<'_> {
    /// Does one piece of work: chooses an action, takes it, or finds out what it has to wait for.
    pub(crate) fn follow(&mut self, state: &mut SearchState, sampler: &mut Sampler) -> Result<(), Stuck> {
        self.world.show(&state.snapshot);
        (sampler.effort, sampler.is_retry) = (self.effort(), false);
        // Each body may have to wait for the next, but no honest chain is longer than this.
        if state.strain.note_idling() > TRIES * (LAG + state.snapshot.poses.len()) {
            return Err(Stuck);
        }
        let Some(&Wait { ground, .. }) = state.waiting.last() else { return self.choose_next(state, sampler) };
        let _span = tracing::debug_span!("refine", depth = state.moves.len(), aim = ?ground.aim).entered();
        if state.strain.is_hopeless(ground) {
            return self.give_up(state, sampler);
        }
        let failures = state.strain.failures(ground);
        (sampler.effort, sampler.is_retry) = ((sampler.effort + failures).min(MAX_EFFORT), failures > 0);
        match self.attempt(state, ground, sampler) {
            Ok(candidate) => self.take(state, candidate, sampler),
            Err(hindrance) => self.mend(state, hindrance, sampler),
        }
    }

    /// What the samplers spend on a first attempt.
    pub(crate) fn effort(&self) -> usize {
        (1 + self.troubles.setbacks / 2).min(MAX_EFFORT)
    }

    /// A candidate that nothing is in the way of, and that is in the way of nothing.
    fn attempt(
        &mut self,
        state: &mut SearchState,
        ground: GroundAction,
        sampler: &mut Sampler,
    ) -> Result<Arc<Candidate>, Hindrance> {
        self.check_prerequisites(state, ground)?;
        if self.has_only_slots(state, ground) {
            return Err(Hindrance::ScarceRoom);
        }
        let candidate = self.candidate_for(state, ground, sampler).map_err(Hindrance::Failure)?;
        tracing::debug!(blockers = ?Vec::from_iter(candidate.blockers()), "candidate");
        if self.lacks_room(state, &candidate) {
            return Err(Hindrance::ScarceRoom);
        }
        self.check_blockers(&candidate)?;
        self.look_ahead(state, &candidate, sampler)?;
        Ok(candidate)
    }

    /// What has to be done before an action is even worth sampling.
    fn check_prerequisites(&self, state: &SearchState, ground: GroundAction) -> Result<(), Hindrance> {
        let (scene, snapshot, aim) = (self.world.scene, &state.snapshot, ground.aim);
        if let Some(held) = snapshot.held_body().filter(|&held| aim.handled(scene).is_some_and(|body| body != held)) {
            return Err(Hindrance::Body(held, true));
        }
        let lifted = aim.body().or_else(|| self.repertoire.entry(ground)?.operator.lifts);
        if let Some(above) = lifted.and_then(|body| snapshot.burden(scene, body)) {
            return Err(Hindrance::Body(above, true));
        }
        let bearers = self
            .world
            .supports(aim)
            .chain(self.world.bearers(snapshot, aim))
            .filter(|&body| body < scene.movable_count);
        for bearer in bearers {
            if let Some(earlier) = state.batch.pending_for(bearer).filter(|_| Some(bearer) != aim.body()) {
                return Err(Hindrance::Action(earlier));
            }
        }
        Ok(())
    }

    /// The known candidate of an action, or else a new one.
    fn candidate_for(
        &mut self,
        state: &mut SearchState,
        ground: GroundAction,
        sampler: &mut Sampler,
    ) -> Result<Arc<Candidate>, FailureReason> {
        let own = state.candidate(ground).cloned();
        let is_whole = |it: &Candidate| it.target.is_some() || ground.aim.destination().is_none();
        let is_final = |it: &&Arc<Candidate>| it.is_blocked() || is_whole(it);
        if let Some(ready) = own.as_ref().filter(is_final) {
            return Ok(ready.clone());
        }
        let is_related = |it: &&Arc<Candidate>| it.ground.aim.body() == ground.aim.body();
        let known = own.or_else(|| state.candidates.iter().find(is_related).cloned());
        let solid = self.unmovable_for(state, ground);
        let candidate =
            self.sample(state, Request { solid: &solid, ..Request::due(ground) }, known.as_deref(), sampler)?;
        // The action may have fallen short, as when its body is put down to be taken another way.
        state.forget(|known| known.ground == ground);
        if let Some(top) = state.waiting.last_mut() {
            top.ground = candidate.ground;
        }
        Ok(state.adopt(candidate))
    }

    /// The bodies that wait for a parking, and so cannot be moved for it.
    fn unmovable_for(&self, state: &SearchState, ground: GroundAction) -> Vec<usize> {
        let waiting = state.waiting.iter().filter(|wait| !ground.aim.is_delivery() && !wait.is_fetchable);
        waiting.filter_map(|wait| wait.ground.aim.body()).collect()
    }

    /// The first thing in a candidate's way. Doors come before what is behind them.
    fn check_blockers(&self, candidate: &Candidate) -> Result<(), Hindrance> {
        let first = |paths: &mut dyn Iterator<Item = &tampr_actions::SweptPath>, is_fetching: bool| {
            let blockers = paths.flat_map(|path| &path.blockers).copied();
            blockers
                .min_by_key(|&body| body < self.world.scene.movable_count)
                .map(|it| Hindrance::Body(it, is_fetching))
        };
        first(&mut candidate.fetching(), true).or_else(|| first(&mut candidate.delivering(), false)).map_or(Ok(()), Err)
    }

    /// Deals with what hinders the last action that waits.
    fn mend(&mut self, state: &mut SearchState, hindrance: Hindrance, sampler: &mut Sampler) -> Result<(), Stuck> {
        let (scene, top) = (self.world.scene, state.waiting.len() - 1);
        let ground = state.waiting[top].ground;
        state.waiting[top].is_fetchable = ground.aim.is_delivery() && !matches!(hindrance, Hindrance::Body(_, true));
        match hindrance {
            Hindrance::Body(body, _) if scene.is_fixed(body) => self.replan(state, sampler)?,
            Hindrance::Body(body, true) if self.avoid_digging(state, body, sampler)? => {}
            Hindrance::Body(body, _) => self.clear(state, body, sampler)?,
            Hindrance::Action(earlier) => self.wait_for(state, Wait::new(earlier, false)),
            Hindrance::ShutsOut(other) => self.give_way(state, &other, sampler),
            Hindrance::ScarceRoom => _ = self.solve_puzzle(state, sampler),
            Hindrance::Reconsider => state.forget(|known| known.ground == ground),
            Hindrance::Failure(reason) => {
                self.fail(state, ground, reason, sampler);
                if ground.aim.parked().is_some() && reason >= FailureReason::NoRoom && state.strain.may_puzzle() {
                    self.solve_puzzle(state, sampler);
                }
            }
        }
        Ok(())
    }

    fn fail(&mut self, state: &mut SearchState, ground: GroundAction, reason: FailureReason, sampler: &mut Sampler) {
        self.record(ground, reason);
        self.name_obstacles(state, ground, reason);
        self.investigate(ground, sampler);
        self.world.show(&state.snapshot);
        state.forget(|known| known.ground == ground);
        state.strain.note_failure(ground);
    }

    /// Joins a candidate to where the robot is, and makes its move unless something is in the way of that.
    fn take(&mut self, state: &mut SearchState, candidate: Arc<Candidate>, sampler: &mut Sampler) -> Result<(), Stuck> {
        let (ground, solid) = (candidate.ground, self.unmovable_for(state, candidate.ground));
        let taken = match self.connect(state, (Candidate::clone(&candidate), &solid), sampler) {
            Ok(candidate) if candidate.is_blocked() => {
                state.adopt(candidate);
                return Ok(());
            }
            connected => connected.and_then(|candidate| self.carry_out(state, candidate, sampler)),
        };
        let Ok(taken) = taken.map_err(|reason| self.fail(state, ground, reason, sampler)) else { return Ok(()) };
        tracing::debug!(at = ?taken.candidate.target.as_ref().map(|it| it.0.translation), "taken");
        (self.on_move)(&taken);
        self.advisor.iter().for_each(|advisor| advisor.note_move(ground));
        state.take(&self.world, taken);
        // Whatever was wanted only to get this body out of the way is done with too. An action that had to go before another
        // may no longer have to, so that is worked out again.
        let is_done = |wait: &Wait| {
            !wait.is_clearing || ground.aim.body().is_some() && wait.ground.aim.body() == ground.aim.body()
        };
        let done = state.waiting.iter().skip(1).position(is_done).map(|index| index + 1);
        state.waiting.truncate(done.unwrap_or(state.waiting.len() - 1));
        self.troubles.wary_for = self.troubles.wary_for.saturating_sub(1);
        state.strain.note_move(ground.aim.handled(self.world.scene));
        if state.waiting.is_empty() {
            self.finish_action(state, ground, sampler);
        }
        match ground.aim.handled(self.world.scene).is_some_and(|body| state.strain.is_shuffled(body)) {
            true if ground.aim.body().is_some() && state.strain.may_puzzle() && self.solve_puzzle(state, sampler) => {
                Ok(())
            }
            true => Err(Stuck),
            false => Ok(()),
        }
    }

    /// The last action that waits has failed too often. Whatever wanted it has to find another way.
    fn give_up(&mut self, state: &mut SearchState, sampler: &mut Sampler) -> Result<(), Stuck> {
        self.note_difficulty(state);
        let (scene, Some(Wait { ground, is_clearing, .. })) = (self.world.scene, state.waiting.pop()) else {
            return Err(Stuck);
        };
        let parking = ground.aim.body().filter(|_| is_clearing && ground.aim.is_delivery());
        if let Some(parking) = parking.and_then(|body| self.serving(Aim::Park(body))) {
            state.waiting.push(Wait::new(parking, true));
        } else if let Some(&Wait { ground: parent, .. }) = state.waiting.last().filter(|_| is_clearing) {
            ground.aim.handled(scene).into_iter().for_each(|body| self.troubles.stuck[body] += 1);
            state.shunned.extend(ground.aim.body().is_none().then_some(ground));
            state.forget(|known| known.ground == parent || known.ground == ground);
            state.strain.forgive(ground);
            state.strain.note_failure(parent);
        } else if self.choices.is_required(&ground) || state.shunned.contains(&ground) {
            return Err(Stuck);
        } else {
            state.shunned.push(ground);
            return self.replan(state, sampler);
        }
        Ok(())
    }
}
