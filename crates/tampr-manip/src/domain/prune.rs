//! Takes needless moves out of a plan. The search parks whatever its best guess had in the way, and with hindsight
//! there is often another way.

use std::ops::Range;
use std::sync::Arc;

use tampr_search::{Domain, Sampler};

use super::state::crosses;
use super::{Manipulation, Move, State};
use crate::witness::{Destination, Moment, Task, Witness};

impl Manipulation<'_> {
    /// The same plan, less each move that the rest can be made to do without. All its moves are confirmed.
    pub(super) fn prune(&mut self, moves: Vec<Arc<Move>>, sampler: &mut Sampler) -> Vec<Arc<Move>> {
        let _span = tracing::trace_span!("prune").entered();
        // Each cut makes the later moves anew, so proofs wait for the last. They seldom fail; if one does, an earlier
        // version serves.
        let mut versions = self.shorter_versions(moves.clone(), sampler).into_iter().rev();
        versions.find(|version| version.iter().all(|step| self.confirm(step))).unwrap_or(moves)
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
                tracing::debug!(task = ?moves[index].witness.task, "pruned");
                moves.splice(index.., rest);
                versions.push(moves.clone());
            }
        }
        versions
    }

    /// An action may be needed only to undo the one before it.
    fn without_pair(&mut self, moves: &[Arc<Move>], index: usize, sampler: &mut Sampler) -> Option<Vec<Arc<Move>>> {
        let are_actions = moves.get(index..index + 2)?.iter().all(|it| matches!(it.witness.task, Task::Act(_)));
        are_actions.then(|| self.without(moves, index..index + 2, sampler))?
    }

    /// The moves after those that are `left_out`, made again as though those had not been.
    fn without(
        &mut self,
        moves: &[Arc<Move>],
        left_out: Range<usize>,
        sampler: &mut Sampler,
    ) -> Option<Vec<Arc<Move>>> {
        let index = left_out.start;
        let mut moment = index.checked_sub(1).map_or(&self.initial.moment, |before| &moves[before].after).clone();
        if let Some(body) = moves[index].witness.task.body() {
            let later = moves[index + 1..]
                .iter()
                .map(|later| &later.witness)
                .take_while(|later| later.task.body() != Some(body));
            let (placed, supports) = (self.world.placed(body, &moment.poses[body]), moment.below(body));
            let is_needed = |later: &Witness| {
                later.task.body().is_some_and(|other| supports.contains(&other))
                    || moves[index].clears_a_route && crosses(&self.world, later.passages(), &placed)
            };
            if moment.held.is_some() || later.into_iter().any(is_needed) {
                return None;
            }
        }

        let mut rest = Vec::new();
        for at in left_out.end..moves.len() {
            let before = &moves[at - 1].after;
            let step = match moment.poses == before.poses && moment.exit == before.exit && moment.facts == before.facts
            {
                true => moves[at].clone(),
                false => self.redo(moment, before, &moves[at..], sampler)?,
            };
            moment = step.after.clone();
            rest.push(step);
        }
        self.is_goal(&State::new(moment)).then_some(rest)
    }

    /// Makes the first of `moves`, which was made at the moment `then`, from another moment.
    fn redo(&mut self, now: Moment, then: &Moment, moves: &[Arc<Move>], sampler: &mut Sampler) -> Option<Arc<Move>> {
        let (old, task) = (&moves[0].witness, moves[0].witness.task);
        self.world.show(&now);
        let moved = || (0..now.poses.len()).filter(|&body| now.poses[body] != then.poses[body]);
        let is_void = moved().any(|body| {
            let is_involved = task.body() == Some(body) || task.destination() == Some(Destination::Body(body));
            is_involved || crosses(&self.world, old.passages(), self.world.obstacles.body(body))
        });
        let has_closed =
            self.world.scene.doors(&now.facts, true).any(|door| !self.world.removable(then).contains(door));
        if has_closed || task.body().is_some_and(|body| !now.above(body).is_empty()) {
            return None;
        }

        let mut state = State::new(now);
        let later = moves[1..].iter().map(|later| &later.witness).filter(|_| is_void);
        state.witnesses.extend(later.cloned());
        state.pending = state.witnesses.iter().map(|witness| witness.task).collect();
        state.leaving = state.pending.iter().filter_map(|task| task.body()).collect();
        state.targets.extend(old.target.iter().filter(|_| task.is_delivery()).map(|(pose, _)| (task, *pose)));
        let witness = self.with_finder(&state, task, true, sampler, |finder| {
            finder.harden();
            let witness: Witness =
                if is_void || matches!(task, Task::Act(_)) { finder.find(Some(old)).ok()? } else { old.clone() };
            finder.complete(witness).ok().filter(|witness| !witness.is_blocked())
        });
        self.carry_out(&state, witness?, sampler)
    }
}

/// Whether the first of these moves might be needless: it is not the last word on a body, or on where the robot ends.
fn is_suspect(moves: &[Arc<Move>]) -> bool {
    let (Witness { task, onward, .. }, mut later) =
        (&moves[0].witness, moves[1..].iter().map(|later| later.witness.task));
    match *task {
        Task::Put(_, Destination::Aside) => onward.is_empty(),
        Task::Put(body, _) => later.any(|later| later.body() == Some(body)),
        Task::Hold(_) => false,
        _ => later.next().is_some(),
    }
}
