//! Takes needless moves out of a plan. The search parks whatever its best guess had in the way, and with hindsight
//! there is often another way.

use std::ops::Range;
use std::sync::Arc;

use tampr_search::{Domain, Sampler};

use super::state::crosses;
use super::{Manipulation, Move, State};
use crate::witness::{Destination, Moment, Passage, Task, Witness};

impl Manipulation<'_> {
    /// The same plan, less each move that the rest can be made to do without, if there is any. All its moves are confirmed.
    pub(super) fn prune(&mut self, moves: &[Arc<Move>], sampler: &mut Sampler) -> Option<Vec<Arc<Move>>> {
        let _span = tracing::trace_span!("prune").entered();
        // Each cut makes the later moves anew, so proofs wait for the last. They seldom fail; if one does, an earlier
        // version serves. Long plans have many, so it looks ever further back.
        let versions = self.shorter_versions(moves.to_vec(), sampler).into_iter().rev().zip(1usize..);
        let mut tried = versions.filter(|(_, place)| place.is_power_of_two()).map(|(version, _)| version);
        tried.find(|version| version.iter().all(|step| self.confirm(step)))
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
        let mut witnesses: Vec<&Witness> = moves.iter().map(|it| &it.witness).collect();
        let mut crux = None;
        if let Some(body) = witnesses[index].task.body() {
            let later = (index + 1..moves.len()).take_while(|&at| witnesses[at].task.body() != Some(body));
            let (placed, supports) = (self.world.placed(body, &moment.poses[body]), moment.below(body));
            let is_needed = |at: usize| {
                witnesses[at].task.body().is_some_and(|other| supports.contains(&other))
                    || moves[index].clears_a_route && crosses(&self.world, witnesses[at].passages(), &placed)
            };
            if moment.held.is_some() || later.clone().any(is_needed) {
                return None;
            }
            // The move that the body was in the way of is the one that may well fail, so it is tried first.
            if let Some(at) = later.into_iter().find(|&at| crosses(&self.world, witnesses[at].legs(), &placed)) {
                let mut then = moves[at - 1].after.clone();
                then.poses[body] = moment.poses[body];
                self.world.show(&then);
                let found = self.find_again(&mut State::new(then), &witnesses[at..], sampler)?;
                witnesses[at] = crux.insert(found);
            }
        }

        let mut rest = Vec::new();
        for at in left_out.end..moves.len() {
            let before = &moves[at - 1].after;
            let step = match moment.poses == before.poses && moment.exit == before.exit && moment.facts == before.facts
            {
                true => moves[at].clone(),
                false => {
                    let state = State { offer: moves[at].offer.clone(), ..State::new(moment) };
                    self.redo(state, before, &witnesses[at..], sampler)?
                }
            };
            moment = step.after.clone();
            rest.push(step);
        }
        self.is_goal(&State::new(moment)).then_some(rest)
    }

    /// Follows the first of `witnesses`, which was found for the moment `then`, from another state.
    fn redo(
        &mut self,
        mut state: State,
        then: &Moment,
        witnesses: &[&Witness],
        sampler: &mut Sampler,
    ) -> Option<Arc<Move>> {
        let (old, task, now) = (witnesses[0], witnesses[0].task, &state.moment);
        self.world.show(now);
        let has_closed =
            self.world.scene.doors(&now.facts, true).any(|door| !self.world.removable(then).contains(door));
        if has_closed || task.body().is_some_and(|body| !now.above(body).is_empty()) {
            return None;
        }
        let moved: Vec<usize> = (0..now.poses.len()).filter(|&body| now.poses[body] != then.poses[body]).collect();
        let is_crossed = |it: &Passage| {
            moved.iter().any(|&body| crosses(&self.world, [it].into_iter(), self.world.obstacles.body(body)))
        };
        let is_involved =
            |&body: &usize| task.body() == Some(body) || task.destination() == Some(Destination::Body(body));
        let mut witness = old.clone();
        if moved.iter().any(is_involved) || old.legs().any(is_crossed) || matches!(task, Task::Act(_)) {
            witness = self.find_again(&mut state, witnesses, sampler)?;
        } else {
            witness.approach.take_if(|route| is_crossed(route));
            witness.carry.take_if(|route| is_crossed(route));
        }
        if !witness.is_complete(self.world.scene.rig.kinematics(), state.moment.standoff()) {
            witness = self.with_finder(&state, task, true, sampler, |finder| {
                finder.harden();
                finder.complete(witness).ok()
            })?;
        }
        self.carry_out(&state, Some(witness).filter(|it| !it.is_blocked())?, sampler)
    }

    /// Another witness for the first of `witnesses`, which moves nothing else and keeps out of the way of the rest.
    fn find_again(&mut self, state: &mut State, witnesses: &[&Witness], sampler: &mut Sampler) -> Option<Witness> {
        let (old, task) = (witnesses[0], witnesses[0].task);
        state.witnesses.extend(witnesses[1..].iter().copied().cloned());
        state.pending = state.witnesses.iter().map(|witness| witness.task).collect();
        state.leaving = state.pending.iter().filter_map(|task| task.body()).collect();
        state.targets.extend(old.target.iter().filter(|_| task.is_delivery()).map(|(pose, _)| (task, *pose)));
        self.with_finder(state, task, true, sampler, |finder| {
            finder.harden();
            finder.find(Some(old)).ok()
        })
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
