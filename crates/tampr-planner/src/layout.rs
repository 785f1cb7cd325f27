//! Shares bodies out among the regions that the goal allows, and plans the poses of those that must share a tight one.

use std::collections::BTreeSet;

use rand::seq::SliceRandom;
use tampr_actions::sampling::{footprint, pack};
use tampr_actions::{Aim, Destination, GroundAction};
use tampr_plan::WorldState;
use tampr_scene::{Atom, Scene};
use tampr_search::{Rng, Sampler};

use crate::SearchState;
use crate::planning::Planning;

/// Bodies that may go elsewhere are not planned onto a surface once their rectangles would fill this share of it.
const CROWDED: f64 = 0.68;
/// If that leaves some with no place, they are shared out anew this often, and then as often with ever more crowding.
const RESHUFFLES: usize = 8;

/// How often the bodies have been shared out in one assessment.
#[derive(Default)]
pub(crate) struct Sharing(usize);

impl Sharing {
    /// Starts the next try, if any body was turned away and there is one left.
    pub(crate) fn retry(&mut self, state: &mut SearchState) -> bool {
        let can_retry = !state.shunned.is_empty() && self.0 < 2 * RESHUFFLES;
        if can_retry {
            self.0 += 1;
            state.shunned.clear();
            state.targets.clear();
        }
        can_retry
    }

    fn limit(&self) -> f64 {
        CROWDED + (1.0 - CROWDED) * self.0.saturating_sub(RESHUFFLES) as f64 / RESHUFFLES as f64
    }
}

impl Planning<'_> {
    /// The deliveries that would crowd a region or a body's top, of those for which the goal allows something else.
    pub(crate) fn overflow(
        &self,
        state: &SearchState,
        sharing: &Sharing,
        failed: &[GroundAction],
        rng: &mut Rng,
    ) -> Vec<GroundAction> {
        let (scene, snapshot, mut overflow) = (self.world.scene, &state.snapshot, Vec::new());
        let is_optional = |ground: GroundAction| {
            let is_open = state.candidate(ground).is_none() && !failed.contains(&ground);
            scene.rules.is_empty()
                && !self.choices.is_required(&ground)
                && is_open
                && !self.is_last_resort(state, ground.aim)
        };
        let (optional, settled): (Vec<GroundAction>, Vec<GroundAction>) =
            state.pending.iter().partition(|&&ground| is_optional(ground));
        for destination in BTreeSet::from_iter(optional.iter().filter_map(|ground| ground.aim.destination())) {
            // After the first try, bodies that the goal has no use for there can be turned out.
            let is_there = |&body: &usize| {
                let atom = Aim::put(body, destination).delivered();
                atom.is_some_and(|it| {
                    snapshot.holds(scene, it) && (sharing.0 == 0 || self.world.goals.contains(&(it, true)))
                })
            };
            let bound =
                |ground: &GroundAction| ground.aim.body().filter(|_| ground.aim.destination() == Some(destination));
            let share = |body: usize| footprint(scene, &state.snapshot, body, destination);
            let staying = (0..scene.movable_count).filter(|body| !state.leaving.contains(body)).filter(is_there);
            let mut filled: f64 = settled.iter().filter_map(bound).chain(staying).map(share).sum();
            // With the largest first, what is left over is small, and fits best elsewhere.
            let mut bodies =
                Vec::from_iter(optional.iter().filter_map(|ground| Some((*ground, share(bound(ground)?)))));
            bodies.sort_by(|a, b| b.1.total_cmp(&a.1));
            if sharing.0 > 0 {
                bodies.shuffle(rng);
            }
            for (ground, more) in bodies {
                match filled > 0.0 && filled + more > sharing.limit() {
                    true => overflow.push(ground),
                    false => filled += more,
                }
            }
        }
        overflow
    }

    /// Whether the goal gives a body a choice of regions, and all but this one are full.
    fn is_last_resort(&self, state: &SearchState, aim: Aim) -> bool {
        let Some(Atom::In { body, region }) = aim.delivered() else { return false };
        let others = self.world.goals.iter().filter_map(|literal| match *literal {
            (Atom::In { body: own, region: other }, true) if own == body && other != region => Some(other),
            _ => None,
        });
        others.map(|other| state.shunned.iter().any(|it| it.aim == Aim::put(body, Destination::Region(other)))).min()
            == Some(true)
    }

    /// An action has found no room. If its body was pushed out of that very region, this forgets what was planned there,
    /// once, so that all its bodies are laid out together. It says whether it did.
    pub(crate) fn start_layout_over(&self, state: &mut SearchState, aim: Aim) -> bool {
        let region = region_kept(self.world.scene, &state.snapshot, aim);
        let Some(region) = region.filter(|region| !state.crowded.contains(region)) else { return false };
        state.crowded.push(region);
        state.forget(|candidate| candidate.ground.aim.destination() == aim.destination());
        state.targets.retain(|(other, _)| other.destination() != aim.destination());
        true
    }

    /// The bodies that are in a region, that the goal has there, and that nothing has yet to move.
    fn settled_in(&self, state: &SearchState, region: usize) -> Vec<usize> {
        let snapshot = &state.snapshot;
        let settled = self.world.goal.required().filter_map(|atom| match atom {
            Atom::In { body, region: own } if own == region && snapshot.holds(self.world.scene, atom) => Some(body),
            _ => None,
        });
        settled.filter(|body| !state.leaving.contains(body)).collect()
    }

    /// Gives targets to the actions that must share a tight region, and says whether all of those got one.
    pub(crate) fn lay_out(&self, state: &mut SearchState, missing: &[GroundAction], sampler: &mut Sampler) -> bool {
        let mut is_complete = true;
        for region in 0..self.world.scene.regions.len() {
            let destination = Destination::Region(region);
            let is_into = |ground: &GroundAction| ground.aim.destination() == Some(destination);
            let bodies: Vec<usize> =
                missing.iter().filter(|ground| is_into(ground)).filter_map(|ground| ground.aim.body()).collect();
            if bodies.is_empty() || state.targets.iter().any(|(aim, _)| aim.destination() == Some(destination)) {
                continue;
            }
            // Moving what is where it belongs costs moves, so it waits until something has failed without.
            let is_crowded = sampler.effort > 1 || state.crowded.contains(&region);
            let settled = if is_crowded { self.settled_in(state, region) } else { Vec::new() };
            if bodies.len() + settled.len() > 1 {
                let entry = (region, self.robot_position(state));
                let mut pack = |bodies: &[usize], kept: &[usize]| {
                    pack(&self.world, &state.snapshot, entry, [bodies, &state.leaving, kept], sampler)
                };
                let together = Some([&bodies[..], &settled].concat()).filter(|_| !settled.is_empty());
                let poses = pack(&bodies, &settled).or_else(|| pack(&together?, &[]));
                is_complete &= poses.is_some();
                state
                    .targets
                    .extend(poses.into_iter().flatten().map(|(body, pose)| (Aim::put(body, destination), pose)));
            }
        }
        is_complete
    }
}

/// The region that an aim leads to, if its body is in that already.
pub(crate) fn region_kept(scene: &Scene, state: &WorldState, aim: Aim) -> Option<usize> {
    let Some(Atom::In { body, region }) = aim.delivered() else { return None };
    state.holds(scene, Atom::In { body, region }).then_some(region)
}
