//! ResolveSpatialConstraints: plans backward, and moves each body at most once.
//!
//! Plan the last move, through movable bodies if need be, and reserve the space that it sweeps. Each body that it hits
//! needs an earlier move, to a place outside all that is reserved. Backtrack over orders and placements.
//!
//! The paper moves one body to a goal. Several goals are taken one after another, in a new order for each attempt.

use rand::seq::{IndexedRandom, SliceRandom};

use super::goal::{Wish, task_for};
use super::toolkit::{Constraints, Progress, Toolkit};
use crate::scene::Atom;
use crate::witness::{Destination, Task, Witness};

/// The dead ends that one goal may meet at the least effort, before another goal is tried first.
const DEAD_ENDS: usize = 4;

pub(super) fn rearrange(toolkit: &mut Toolkit, mut progress: Progress, wishes: &[Wish]) -> Option<Progress> {
    let mut wishes = wishes.to_vec();
    wishes.iter_mut().for_each(|wish| wish.shuffle(&mut toolkit.sampler.rng));
    wishes.shuffle(&mut toolkit.sampler.rng);
    loop {
        let snapshot = progress.moment.snapshot(toolkit.scene);
        let open: Vec<&Wish> = wishes.iter().filter(|wish| !wish.iter().any(|&atom| snapshot.holds(atom))).collect();
        // Every later move would undo holding a body, and undo standing somewhere.
        let stage = |wish: &Wish| match wish[0] {
            Atom::Holding { .. } => 1,
            atom if atom.subject().is_some() => 0,
            _ => 2,
        };
        let Some(first_stage) = open.iter().map(|wish| stage(wish)).min() else { return Some(progress) };
        let due = open.iter().filter(|wish| stage(wish) == first_stage).flat_map(|wish| wish.iter());
        progress = due.filter_map(|&atom| task_for(atom)).find_map(|task| {
            let dead_ends = DEAD_ENDS * toolkit.sampler.effort;
            Resolver { toolkit, from: &progress, wishes: &wishes, open: &open, later: Vec::new(), dead_ends }
                .resolve(task, &[])
        })?;
    }
}

/// The backward search for one goal.
struct Resolver<'a, 't> {
    toolkit: &'a mut Toolkit<'t>,
    from: &'a Progress,
    wishes: &'a [Wish],
    open: &'a [&'a Wish],
    /// The moves planned so far, the last to be made first.
    later: Vec<Witness>,
    dead_ends: usize,
}

impl Resolver<'_, '_> {
    /// Plans `task` just before the `later` moves, and then earlier moves for `pending` and for all that it hits.
    fn resolve(&mut self, task: Task, pending: &[usize]) -> Option<Progress> {
        for _ in 0..self.toolkit.sampler.effort {
            if self.dead_ends == 0 || (self.toolkit.is_halted)() {
                break;
            }
            let mut pending = pending.to_vec();
            if let Some(witness) = self.plan_move(task, &mut pending) {
                self.later.push(witness);
                let found = if pending.is_empty() { self.carry_out() } else { self.resolve_any(&pending) };
                self.later.pop();
                if found.is_some() {
                    return found;
                }
            }
            self.dead_ends = self.dead_ends.saturating_sub(1);
        }
        None
    }

    /// The body that the robot would meet last is the likeliest to move last.
    fn resolve_any(&mut self, pending: &[usize]) -> Option<Progress> {
        (0..pending.len()).rev().find_map(|index| {
            let mut others = pending.to_vec();
            let task = self.only_move(others.remove(index));
            self.resolve(task, &others)
        })
    }

    /// A body's one move must take it where the goal wants it, if that is anywhere.
    fn only_move(&mut self, body: usize) -> Task {
        let wish = self.wishes.iter().find(|wish| wish[0].subject() == Some(body));
        let task = wish.and_then(|wish| wish.choose(&mut self.toolkit.sampler.rng)).and_then(|&atom| task_for(atom));
        task.filter(|task| task.is_delivery()).unwrap_or(Task::Put(body, Destination::Aside))
    }

    /// One move. The bodies in its way go in front of `pending`, as they must move before it.
    fn plan_move(&mut self, task: Task, pending: &mut Vec<usize>) -> Option<Witness> {
        let moment = &self.from.moment;
        // Bodies that move later still stand where they began.
        let solid: Vec<usize> =
            self.later.iter().filter_map(|it| it.task.body()).chain(self.from.moved.clone()).collect();
        let is_unsettled =
            |body: usize| pending.contains(&body) || self.open.iter().any(|it| it[0].subject() == Some(body));
        let mut hit = task.body().map(|body| moment.above(body)).unwrap_or_default();
        if matches!(task.destination(), Some(Destination::Body(support)) if is_unsettled(support))
            || task.body().iter().chain(&hit).any(|body| solid.contains(body))
        {
            return None;
        }
        hit.reverse();
        let is_rival = |wish: &&&Wish| {
            wish.iter()
                .filter_map(|&atom| task_for(atom))
                .any(|other| other != task && other.destination() == task.destination())
        };
        let rivals = self.open.iter().filter(is_rival).count();

        let mut witness: Option<Witness> = None;
        while !(self.toolkit.is_halted)() {
            hit.retain(|body| !pending.contains(body));
            pending.splice(0..0, hit.drain(..));
            let companions = if task.is_delivery() { rivals } else { pending.len() };
            let under = Constraints { solid: &solid, gone: pending, reserved: &self.later, companions };
            let is_placed = |witness: &Witness| witness.target.is_some() || task.destination().is_none();
            let mut next = match witness {
                Some(witness) if is_placed(&witness) => {
                    if self.toolkit.obstructs(&witness, &self.later) {
                        return None;
                    }
                    // An arm's free routes seldom meet a body, so at first they wait until the move is made.
                    if self.toolkit.sampler.effort == 1 {
                        return Some(witness);
                    }
                    let connected = self.toolkit.connect(moment, witness, under)?;
                    if !connected.is_blocked() {
                        return Some(connected);
                    }
                    connected
                }
                known => self.toolkit.find(moment, task, known.as_ref(), under)?,
            };
            for body in Vec::from_iter(next.blockers()) {
                next.unblock(body);
                hit.extend((!hit.contains(&body)).then_some(body));
            }
            witness = Some(next);
        }
        None
    }

    fn carry_out(&mut self) -> Option<Progress> {
        let mut moves = self.later.iter().rev().cloned();
        moves.try_fold(self.from.clone(), |progress, witness| self.toolkit.carry_out(progress, witness))
    }
}
