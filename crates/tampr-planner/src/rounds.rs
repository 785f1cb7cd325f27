//! The outer loop of the search. It follows the skeleton, has the moves proved a little later, and goes back ever further
//! when it is stuck. Its work is metered by counts, so one seed always gives one result.

use std::ops::ControlFlow;
use std::sync::Arc;

use rand::RngExt;
use tampr_actions::FailureReason;
use tampr_search::Sampler;

use crate::SearchState;
use crate::follow::Stuck;
use crate::moves::Move;
use crate::planning::Planning;

/// A move waits for its proof until this many more follow it. Until then it is cheap to take back, and other threads have
/// the time to prove it.
pub(crate) const LAG: usize = 24;
pub(crate) const MAX_EFFORT: usize = 64;

/// How far a search has come.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// Attempts to take an action.
    pub refinements: usize,
    /// Times that the search was stuck, and went back.
    pub restarts: usize,
    /// The most moves in any partial plan.
    pub deepest: usize,
}

/// What a search found.
pub(crate) struct Outcome<B> {
    pub(crate) ending: Ending<B>,
    /// The way to the goal, all proved. Without one, the way to the state that looked nearest to it.
    pub(crate) moves: Vec<Arc<Move>>,
    pub(crate) progress: Progress,
}

/// Why a search ended.
pub(crate) enum Ending<B> {
    Solved,
    /// More search was found to be in vain.
    Hopeless,
    /// The monitor broke with this.
    Stopped(B),
}

impl Planning<'_> {
    /// Searches until the goal holds, or `monitor` breaks. `monitor` runs before each piece of work.
    pub(crate) fn search<B>(&mut self, seed: u64, mut monitor: impl FnMut(&Progress) -> ControlFlow<B>) -> Outcome<B> {
        let (mut sampler, mut progress) = (Sampler::new(seed), Progress::default());
        sampler.is_uniform = !self.uses(crate::Heuristic::Voo);
        let mut state = SearchState::new(self.initial.clone());
        let mut furthest = (usize::MAX, Vec::new());
        let ending = loop {
            let is_goal = state.waiting.is_empty() && self.is_goal(&state.snapshot);
            if self.confirm(&mut state, if is_goal { 0 } else { LAG }) && is_goal {
                state.moves.iter().for_each(|taken| tracing::trace!(kept = ?taken.candidate.ground.aim.body()));
                return Outcome { ending: Ending::Solved, moves: state.moves, progress };
            } else if self.troubles.is_hopeless {
                break Ending::Hopeless;
            } else if let ControlFlow::Break(reason) = monitor(&progress) {
                break Ending::Stopped(reason);
            }
            progress.refinements += usize::from(!state.waiting.is_empty());
            if let Err(Stuck) = self.follow(&mut state, &mut sampler) {
                progress.restarts += 1;
                self.note_difficulty(&state);
                furthest = further(furthest, &state);
                self.go_back(&mut state, &mut sampler);
            }
            progress.deepest = progress.deepest.max(state.moves.len());
        };
        self.note_difficulty(&state);
        Outcome { ending, moves: further(furthest, &state).1, progress }
    }

    /// Has all but the last `spared` moves proved, and says whether they stand. One that does not is taken back.
    pub(crate) fn confirm(&mut self, state: &mut SearchState, spared: usize) -> bool {
        let prover = self.prover();
        while state.confirmed + spared < state.moves.len() && !self.world.caution.defers_proofs {
            // While another thread works on the first, this one helps with those after it.
            let (first, mut open) = (&state.moves[state.confirmed], state.moves[state.confirmed..].iter());
            while let Some(next) = open.next().filter(|_| first.steps.get().is_none()) {
                prover.claim(next);
            }
            if let &Err(reason) = prover.steps(first) {
                let ground = first.candidate.ground;
                self.record(ground, reason);
                // A move begins with the retreat that the one before it chose, so the fault may lie there.
                let blames_earlier = reason == FailureReason::NoApproach && state.strain.failures(ground) > 0;
                self.undo(state, state.confirmed.saturating_sub(blames_earlier.into()));
                self.troubles.wary_for = LAG;
                state.strain.note_failure(ground);
                return false;
            }
            state.confirmed += 1;
        }
        true
    }

    /// Takes back some moves, and goes on with more effort. Their number is drawn on a scale of powers of two, which grows
    /// with each setback until it takes in the whole plan.
    fn go_back(&mut self, state: &mut SearchState, sampler: &mut Sampler) {
        self.world.widen();
        self.troubles.setbacks += 1;
        let setbacks = self.troubles.setbacks;
        let scale = (setbacks as u32 + 1).min(state.moves.len().next_power_of_two().ilog2());
        let count = 1 << sampler.rng.random_range(0..=scale).max(sampler.rng.random_range(0..=scale));
        self.undo(state, state.moves.len().saturating_sub(count));
        (state.batch, state.skeleton, state.targets, state.shunned, state.strain) = Default::default();
        // The longer that the search's own choices fail, the likelier it begins with random ones. It never always does.
        if sampler.rng.random_range(0..2 * setbacks + 4) < setbacks.saturating_sub(2) {
            self.wander(state, sampler);
        }
    }
}

/// Whichever has the less work left: some moves, or those of a state up to its last progress.
fn further(best: (usize, Vec<Arc<Move>>), state: &SearchState) -> (usize, Vec<Arc<Move>>) {
    let left = state.work_left();
    if (1..best.0).contains(&left) {
        (left, state.moves[..state.strain.useful_moves.min(state.moves.len())].to_vec())
    } else {
        best
    }
}
