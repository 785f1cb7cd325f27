//! Counts what has been tried since the search last came nearer to its goal, to tell when it goes in circles.

use rustc_hash::FxHashMap;
use tampr_actions::GroundAction;
use tampr_actions::sampling::TRIES;

#[derive(Clone, Default)]
pub(crate) struct Strain {
    failures: FxHashMap<GroundAction, usize>,
    moves: FxHashMap<usize, usize>,
    /// The least work that the skeleton has had left.
    least_work: Option<usize>,
    /// How many moves had been made by then.
    pub(crate) useful_moves: usize,
    skeletons: usize,
    /// The pieces of work since the last move.
    idling: usize,
    has_puzzled: bool,
    /// Whether a free body has been looked for since the last move.
    has_sought_free_body: bool,
}

impl Strain {
    pub(crate) fn note_failure(&mut self, ground: GroundAction) {
        *self.failures.entry(ground).or_default() += 1;
    }

    pub(super) fn forgive(&mut self, ground: GroundAction) {
        self.failures.remove(&ground);
    }

    pub(crate) fn failures(&self, ground: GroundAction) -> usize {
        self.failures.get(&ground).copied().unwrap_or_default()
    }

    pub(super) fn is_hopeless(&self, ground: GroundAction) -> bool {
        self.failures(ground) >= TRIES
    }

    pub(super) fn note_move(&mut self, body: Option<usize>) {
        (self.idling, self.has_sought_free_body) = (0, false);
        body.into_iter().for_each(|body| *self.moves.entry(body).or_default() += 1);
    }

    /// Counts one more piece of work, and returns how many there have been since the last move.
    pub(super) fn note_idling(&mut self) -> usize {
        self.idling += 1;
        self.idling
    }

    /// Whether a body is being moved to and fro.
    pub(super) fn is_shuffled(&self, body: usize) -> bool {
        self.moves.get(&body).is_some_and(|&count| count > 2 * TRIES)
    }

    /// Notes how much of the skeleton is left, and says whether that is the least so far.
    pub(super) fn note_work(&mut self, left: usize, moves: usize) -> bool {
        let is_least = self.least_work.is_none_or(|least| left < least);
        if is_least {
            *self = Self {
                least_work: Some(left),
                useful_moves: moves,
                failures: std::mem::take(&mut self.failures),
                ..Self::default()
            };
        }
        is_least
    }

    /// A body may well move again in each batch.
    pub(crate) fn note_batch(&mut self) {
        self.moves.clear();
    }

    /// Notes that a new skeleton is wanted, and says whether there have been few enough.
    pub(crate) fn may_replan(&mut self, effort: usize) -> bool {
        self.skeletons += 1;
        self.skeletons <= TRIES * TRIES * effort
    }

    /// Notes that a free body is looked for, and says whether that is the first time since the last move.
    pub(super) fn may_seek_free_body(&mut self) -> bool {
        !std::mem::replace(&mut self.has_sought_free_body, true)
    }

    pub(crate) fn may_puzzle(&self) -> bool {
        !self.has_puzzled
    }

    pub(crate) fn note_puzzle(&mut self) {
        self.has_puzzled = true;
    }
}
