//! Shares bodies out among the regions that the goal allows, and plans the poses of those that must share a tight one.

use std::collections::BTreeSet;

use rand::seq::SliceRandom;
use tampr_search::{Rng, Sampler};

use super::{Manipulation, State};
use crate::rules::Snapshot;
use crate::scene::Atom;
use crate::witness::{Destination, Task, footprint, pack};

/// Bodies that may go elsewhere are not planned onto a surface once their rectangles would fill this share of it.
const CROWDED: f64 = 0.68;
/// If that leaves some with no place, they are shared out anew this often, and then as often with ever more crowding.
const RESHUFFLES: usize = 8;

/// How often the bodies have been shared out in one assessment.
#[derive(Default)]
pub(super) struct Sharing(usize);

impl Sharing {
    /// Starts the next try, if any body was turned away and there is one left.
    pub(super) fn retry(&mut self, state: &mut State) -> bool {
        let can_retry = !state.full.is_empty() && self.0 < 2 * RESHUFFLES;
        if can_retry {
            self.0 += 1;
            state.full.clear();
            state.targets.clear();
        }
        can_retry
    }

    fn limit(&self) -> f64 {
        CROWDED + (1.0 - CROWDED) * self.0.saturating_sub(RESHUFFLES) as f64 / RESHUFFLES as f64
    }
}

impl Manipulation<'_> {
    /// The deliveries that would crowd a region or a body's top, of those for which the goal allows something else.
    pub(super) fn overflow(&self, state: &State, sharing: &Sharing, failed: &[Task], rng: &mut Rng) -> Vec<Task> {
        let (scene, snapshot, mut overflow) = (self.world.scene, state.moment.snapshot(self.world.scene), Vec::new());
        let is_optional = |task: Task| {
            let is_open = state.witness(task).is_none() && !failed.contains(&task);
            scene.rules.is_empty() && !self.choices.is_required(&task) && is_open && !self.is_last_resort(state, task)
        };
        let (optional, settled): (Vec<Task>, Vec<Task>) = state.pending.iter().partition(|&&task| is_optional(task));
        for destination in BTreeSet::from_iter(optional.iter().filter_map(|task| task.destination())) {
            // After the first try, bodies that the goal has no use for there can be turned out.
            let is_there = |&body: &usize| {
                let atom = Task::Put(body, destination).achieves();
                atom.is_some_and(|it| snapshot.holds(it) && (sharing.0 == 0 || self.world.goals.contains(&(it, true))))
            };
            let bound = |task: &Task| task.body().filter(|_| task.destination() == Some(destination));
            let share = |body: usize| footprint(scene, &state.moment, body, destination);
            let staying = (0..scene.movable_count).filter(|body| !state.leaving.contains(body)).filter(is_there);
            let mut filled: f64 = settled.iter().filter_map(bound).chain(staying).map(share).sum();
            // With the largest first, what is left over is small, and fits best elsewhere.
            let mut bodies = Vec::from_iter(optional.iter().filter_map(bound).map(|body| (body, share(body))));
            bodies.sort_by(|a, b| b.1.total_cmp(&a.1));
            if sharing.0 > 0 {
                bodies.shuffle(rng);
            }
            for (body, more) in bodies {
                match filled > 0.0 && filled + more > sharing.limit() {
                    true => overflow.push(Task::Put(body, destination)),
                    false => filled += more,
                }
            }
        }
        overflow
    }

    /// Whether the goal gives a body a choice of regions, and all but this one are full.
    fn is_last_resort(&self, state: &State, task: Task) -> bool {
        let Task::Put(body, Destination::Region(region)) = task else { return false };
        let others = self.world.goals.iter().filter_map(|literal| match *literal {
            (Atom::In { body: own, region: other }, true) if own == body && other != region => Some(other),
            _ => None,
        });
        others.map(|other| state.full.contains(&Task::Put(body, Destination::Region(other)))).min() == Some(true)
    }

    /// A task has found no room. If its body was pushed out of that very region, this forgets what was planned there,
    /// once, so that all its bodies are laid out together. It says whether it did.
    pub(super) fn start_layout_over(&self, state: &mut State, task: Task) -> bool {
        let region = region_kept(state.moment.snapshot(self.world.scene), task);
        let Some(region) = region.filter(|region| !state.crowded.contains(region)) else { return false };
        state.crowded.push(region);
        state.forget(|witness| witness.task.destination() == task.destination());
        state.targets.retain(|(other, _)| other.destination() != task.destination());
        true
    }

    /// The bodies that are in a region, that the goal has there, and that nothing has yet to move.
    fn settled_in(&self, state: &State, region: usize) -> Vec<usize> {
        let snapshot = state.moment.snapshot(self.world.scene);
        let settled = self.world.goal.required().filter_map(|atom| match atom {
            Atom::In { body, region: own } if own == region && snapshot.holds(atom) => Some(body),
            _ => None,
        });
        settled.filter(|body| !state.leaving.contains(body)).collect()
    }

    /// Gives targets to the tasks that must share a tight region, and says whether all of those got one.
    pub(super) fn lay_out(&self, state: &mut State, missing: &[Task], sampler: &mut Sampler) -> bool {
        let mut is_complete = true;
        for region in 0..self.world.scene.regions.len() {
            let destination = Destination::Region(region);
            let is_into = |task: &Task| task.destination() == Some(destination);
            let bodies: Vec<usize> =
                missing.iter().filter(|task| is_into(task)).filter_map(|task| task.body()).collect();
            if bodies.is_empty() || state.targets.iter().any(|(task, _)| is_into(task)) {
                continue;
            }
            // Moving what is where it belongs costs moves, so it waits until something has failed without.
            let is_crowded = sampler.effort > 1 || state.crowded.contains(&region);
            let settled = if is_crowded { self.settled_in(state, region) } else { Vec::new() };
            if bodies.len() + settled.len() > 1 {
                let entry = (region, self.robot_position(state));
                let mut pack = |bodies: &[usize], kept: &[usize]| {
                    pack(&self.world, &state.moment, entry, [bodies, &state.leaving, kept], sampler)
                };
                let together = Some([&bodies[..], &settled].concat()).filter(|_| !settled.is_empty());
                let poses = pack(&bodies, &settled).or_else(|| pack(&together?, &[]));
                is_complete &= poses.is_some();
                state
                    .targets
                    .extend(poses.into_iter().flatten().map(|(body, pose)| (Task::Put(body, destination), pose)));
            }
        }
        is_complete
    }
}

/// The region that a task leads to, if its body is in that already.
pub(super) fn region_kept(snapshot: Snapshot, task: Task) -> Option<usize> {
    let Task::Put(body, Destination::Region(region)) = task else { return None };
    snapshot.holds(Atom::In { body, region }).then_some(region)
}
