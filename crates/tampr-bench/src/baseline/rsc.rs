//! ResolveSpatialConstraints: plans backward, and moves each body at most once.
//!
//! Plan the last move, through movable bodies if need be, and reserve the space that it sweeps. Each body that it hits
//! needs an earlier move, to a place outside all that is reserved. Backtrack over orders and placements.
//!
//! The paper moves one body to a goal. Several goals are taken one after another, in a new order for each attempt.

use rand::seq::{IndexedRandom, SliceRandom};

use super::goal::{Wish, aim_for};
use super::toolkit::{Constraints, Progress, Toolkit};
use tampr_actions::{Aim, Candidate, Destination};
use tampr_scene::Atom;

/// The dead ends that one goal may meet at the least effort, before another goal is tried first.
const DEAD_ENDS: usize = 4;

pub(super) fn rearrange(toolkit: &mut Toolkit, mut progress: Progress, wishes: &[Wish]) -> Option<Progress> {
    let mut wishes = wishes.to_vec();
    wishes.iter_mut().for_each(|wish| wish.shuffle(&mut toolkit.sampler.rng));
    wishes.shuffle(&mut toolkit.sampler.rng);
    loop {
        let open: Vec<&Wish> = wishes
            .iter()
            .filter(|wish| !wish.iter().any(|&atom| progress.snapshot.holds(toolkit.scene, atom)))
            .collect();
        // Every later move would undo holding a body, and undo standing somewhere.
        let stage = |wish: &Wish| match wish[0] {
            Atom::Holding { .. } => 1,
            atom if atom.subject().is_some() => 0,
            _ => 2,
        };
        let Some(first_stage) = open.iter().map(|wish| stage(wish)).min() else { return Some(progress) };
        let due = open.iter().filter(|wish| stage(wish) == first_stage).flat_map(|wish| wish.iter());
        progress = due.filter_map(|&atom| aim_for(atom)).find_map(|aim| {
            let dead_ends = DEAD_ENDS * toolkit.sampler.effort;
            Resolver { toolkit, from: &progress, wishes: &wishes, open: &open, later: Vec::new(), dead_ends }
                .resolve(aim, &[])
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
    later: Vec<Candidate>,
    dead_ends: usize,
}

impl Resolver<'_, '_> {
    /// Plans `aim` just before the `later` moves, and then earlier moves for `pending` and for all that it hits.
    fn resolve(&mut self, aim: Aim, pending: &[usize]) -> Option<Progress> {
        for _ in 0..self.toolkit.sampler.effort {
            if self.dead_ends == 0 || (self.toolkit.is_halted)() {
                break;
            }
            let mut pending = pending.to_vec();
            if let Some(candidate) = self.plan_move(aim, &mut pending) {
                self.later.push(candidate);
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
            let aim = self.only_move(others.remove(index));
            self.resolve(aim, &others)
        })
    }

    /// A body's one move must take it where the goal wants it, if that is anywhere.
    fn only_move(&mut self, body: usize) -> Aim {
        let wish = self.wishes.iter().find(|wish| wish[0].subject() == Some(body));
        let aim = wish.and_then(|wish| wish.choose(&mut self.toolkit.sampler.rng)).and_then(|&atom| aim_for(atom));
        aim.filter(|aim| aim.is_delivery()).unwrap_or(Aim::put(body, Destination::Aside))
    }

    /// One move. The bodies in its way go in front of `pending`, as they must move before it.
    fn plan_move(&mut self, aim: Aim, pending: &mut Vec<usize>) -> Option<Candidate> {
        let snapshot = &self.from.snapshot;
        // Bodies that move later still stand where they began.
        let solid: Vec<usize> =
            self.later.iter().filter_map(|it| it.ground.aim.body()).chain(self.from.moved.clone()).collect();
        let is_unsettled =
            |body: usize| pending.contains(&body) || self.open.iter().any(|it| it[0].subject() == Some(body));
        let mut hit = aim.body().map(|body| snapshot.above(body)).unwrap_or_default();
        if matches!(aim.destination(), Some(Destination::Body(support)) if is_unsettled(support))
            || aim.body().iter().chain(&hit).any(|body| solid.contains(body))
        {
            return None;
        }
        hit.reverse();
        let is_rival = |wish: &&&Wish| {
            wish.iter()
                .filter_map(|&atom| aim_for(atom))
                .any(|other| other != aim && other.destination() == aim.destination())
        };
        let rivals = self.open.iter().filter(is_rival).count();

        let mut candidate: Option<Candidate> = None;
        while !(self.toolkit.is_halted)() {
            hit.retain(|body| !pending.contains(body));
            pending.splice(0..0, hit.drain(..));
            let companions = if aim.is_delivery() { rivals } else { pending.len() };
            let under = Constraints { solid: &solid, gone: pending, reserved: &self.later, companions };
            let is_placed = |candidate: &Candidate| candidate.target.is_some() || aim.destination().is_none();
            let mut next = match candidate {
                Some(candidate) if is_placed(&candidate) => {
                    if self.toolkit.obstructs(&candidate, &self.later) {
                        return None;
                    }
                    // An arm's free routes seldom meet a body, so at first they wait until the move is made.
                    if self.toolkit.sampler.effort == 1 {
                        return Some(candidate);
                    }
                    let connected = self.toolkit.connect(snapshot, candidate, under)?;
                    if !connected.is_blocked() {
                        return Some(connected);
                    }
                    connected
                }
                known => self.toolkit.find(snapshot, aim, known.as_ref(), under)?,
            };
            for body in Vec::from_iter(next.blockers()) {
                next.unblock(body);
                hit.extend((!hit.contains(&body)).then_some(body));
            }
            candidate = Some(next);
        }
        None
    }

    fn carry_out(&mut self) -> Option<Progress> {
        let mut moves = self.later.iter().rev().cloned();
        moves.try_fold(self.from.clone(), |progress, candidate| self.toolkit.carry_out(progress, candidate))
    }
}
