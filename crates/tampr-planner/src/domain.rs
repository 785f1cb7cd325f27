//! The search problem as the [hybrid search](tampr_search::search) sees it.

use std::sync::Arc;

use tampr_actions::{Candidate, FailureReason, GroundAction};
use tampr_search::{Domain, Refinement, Sampler};

use crate::SearchState;
use crate::moves::Move;
use crate::planning::Planning;

/// Every second round follows a plan skeleton, if the problem is intricate. The first such round comes sooner if the
/// search stalls this long.
const STALL_BEFORE_SKELETON: usize = 10;

impl Domain for Planning<'_> {
    type State = SearchState;
    type Action = GroundAction;
    type Step = Arc<Move>;

    fn start(&mut self) -> SearchState {
        self.rounds += 1;
        let mut state = self.initial.clone();
        state.skeleton = (self.choices.is_intricate && self.rounds.is_multiple_of(2)).then(Vec::new);
        state
    }

    fn is_goal(&self, state: &SearchState) -> bool {
        self.is_goal(&state.snapshot)
    }

    fn options(&mut self, state: &mut SearchState, sampler: &mut Sampler) -> Vec<(GroundAction, f64)> {
        let mut options = self.assess(state, sampler);
        state.decision = self.advisor.and_then(|advisor| advisor.advise(&self.world, state, &mut options, sampler));
        options
    }

    fn refine(
        &mut self,
        state: &SearchState,
        &ground: &GroundAction,
        sampler: &mut Sampler,
    ) -> Refinement<SearchState, Arc<Move>> {
        self.world.show(&state.snapshot);
        let candidate = match self.due_candidate(state, ground, sampler) {
            Ok(candidate) => candidate,
            Err(reason) => {
                self.record(ground, reason);
                self.investigate(ground, sampler);
                return self.give_up_on(state, ground, sampler);
            }
        };
        tracing::debug!(aim = ?candidate.ground.aim, blockers = ?Vec::from_iter(candidate.blockers()), "candidate");
        if candidate.is_blocked() {
            let mut state = state.clone();
            state.adopt(&self.world, candidate);
            return Refinement::Informed(state);
        }
        let Some(taken) = self.carry_out(state, candidate, sampler) else { return Refinement::Failed };
        (self.on_move)(&taken);
        let mut next = state.after(&self.world, &taken.candidate, taken.after.clone());
        next.skeleton =
            state.skeleton.as_deref().map(|steps| self.split(steps).map_or(Vec::new(), |(_, rest)| rest.to_vec()));
        Refinement::Advanced(next, taken)
    }

    fn confirm(&mut self, taken: &Arc<Move>) -> bool {
        self.confirm(taken)
    }

    fn abridge(&mut self, moves: &[Arc<Move>], sampler: &mut Sampler) -> Option<Vec<Arc<Move>>> {
        (sampler.effort, sampler.is_retry) = (1, false);
        self.prune(moves, sampler)
    }

    fn tolerance(&self) -> usize {
        if self.choices.is_intricate && self.rounds == 1 { STALL_BEFORE_SKELETON } else { usize::MAX }
    }

    fn is_hopeless(&self) -> bool {
        self.troubles.is_hopeless || self.patience == Some(0)
    }
}

impl Planning<'_> {
    /// A candidate for an action that is to be taken now. It has all its routes, unless it is blocked.
    fn due_candidate(
        &mut self,
        state: &SearchState,
        ground: GroundAction,
        sampler: &mut Sampler,
    ) -> Result<Candidate, FailureReason> {
        let (own, is_retry) = (state.candidate(ground), sampler.is_retry || self.hint.is_some());
        // Where a body is parked is chosen only now, when most is known about what it must keep clear of.
        let candidate = match own.filter(|_| !is_retry && ground.aim.parked().is_none()) {
            Some(ready) => Candidate::clone(ready),
            None => {
                let related =
                    own.or_else(|| state.candidates.iter().find(|it| it.ground.aim.body() == ground.aim.body()));
                self.sample(state, (ground, true), related.map(Arc::as_ref), sampler)?
            }
        };
        if candidate.is_blocked() {
            return Ok(candidate);
        }
        self.with_context(state, (candidate.ground, true), sampler, |actions, context| {
            actions.connect(context, candidate)
        })
    }

    /// A body could not be moved out of the way. If that happens again, the actions that wait for it look for another way.
    fn give_up_on(
        &mut self,
        state: &SearchState,
        ground: GroundAction,
        sampler: &Sampler,
    ) -> Refinement<SearchState, Arc<Move>> {
        let (scene, aim) = (self.world.scene, ground.aim);
        let jointed = aim.handled(scene).filter(|&body| body >= scene.movable_count);
        let Some(body) = aim.parked().or(jointed) else { return Refinement::Failed };
        let waits = |candidate: &Candidate| candidate.blockers().any(|blocker| blocker == body);
        if !sampler.is_retry || !state.candidates.iter().any(|candidate| waits(candidate)) {
            return Refinement::Failed;
        }
        self.troubles.stuck[body] += 1;
        let mut state = state.clone();
        state.forget(waits);
        state.shunned.extend(jointed.map(|_| ground));
        Refinement::Informed(state)
    }
}
