//! Plans together the poses of the bodies that share a surface, and the order in which those are filled.

use std::borrow::Cow;
use std::collections::BTreeMap;

use tampr_actions::sampling::{Packing, pack};
use tampr_actions::{Aim, Destination, GroundAction};
use tampr_scene::geometry::RigidBody;
use tampr_scene::{Atom, Axis};
use tampr_search::Sampler;

use crate::planning::Planning;
use crate::{Heuristic, SearchState};

impl Planning<'_> {
    /// Gives targets to the deliveries of a batch that share a surface, and says whether each surface has room for its own.
    pub(crate) fn lay_out(&self, state: &mut SearchState, sampler: &mut Sampler) -> bool {
        let mut shares: BTreeMap<Destination, [Vec<usize>; 2]> = BTreeMap::new();
        // Bodies are laid out the way up that they are to have.
        let mut turned = Cow::Borrowed(&state.snapshot.state);
        let wishes = state.pending().map(|it| (it.aim, 0)).chain(state.batch.settled().map(|it| (it.aim, 1)));
        for (aim, kind) in wishes.filter(|(aim, _)| aim.is_delivery() && self.uses(Heuristic::Layout)) {
            let is_free = |&(body, destination): &(usize, Destination)| {
                destination != Destination::Aside && self.world.scene.bodies[body].placements.is_none()
            };
            if let Some((body, destination)) = aim.body().zip(aim.destination()).filter(is_free) {
                for &atom in state.batch.also(aim).unwrap_or_default() {
                    if let Atom::Up { axis, .. } = atom {
                        turned.to_mut().poses[body] = RigidBody::turned(&state.snapshot.poses[body], &Axis::unit(axis));
                    }
                }
                shares.entry(destination).or_default()[kind].push(body);
            }
        }
        let leaving = Vec::from_iter(state.pending().filter_map(|ground| ground.aim.body()));
        let (entry, mut is_complete) = (self.robot_position(state), true);
        state.targets.clear();
        for (destination, [bodies, settled]) in shares {
            let is_crowded = self.troubles.crowded.contains(&destination);
            if bodies.is_empty() || bodies.len() + usize::from(is_crowded) * settled.len() < 2 {
                continue;
            }
            let mut pack = |bodies: &[usize], kept: &[usize]| {
                let packing = Packing {
                    destination,
                    entry,
                    bodies,
                    leaving: &leaving,
                    kept,
                    is_crowded,
                    is_halted: self.is_halted,
                };
                pack(&self.world, &turned, packing, sampler)
            };
            // Moving what is where it belongs costs moves, so it waits until there is no room without.
            let together = Some([&bodies[..], &settled].concat()).filter(|_| !settled.is_empty());
            let poses = pack(&bodies, &settled).or_else(|| pack(&together?, &[]));
            is_complete &= poses.is_some();
            state.targets.extend(poses.into_iter().flatten().map(|(body, pose)| (Aim::put(body, destination), pose)));
        }
        if state.targets.is_empty() {
            state.targets.clone_from(&self.layout);
        }
        is_complete
    }

    /// The delivery to make instead of one whose place in a layout comes later, unless their bodies can change places.
    pub(crate) fn first_in_layout(&self, state: &SearchState, ground: GroundAction) -> GroundAction {
        let bodies = &self.world.scene.bodies;
        let planned = state.open_targets().filter(|(aim, _)| aim.destination() == ground.aim.destination());
        let first = planned.filter_map(|(aim, _)| state.batch.pending_for(aim.body()?)).next();
        let is_unlike = |first: &GroundAction| {
            first.aim.body().zip(ground.aim.body()).is_some_and(|(first, own)| !bodies[first].is_like(&bodies[own]))
        };
        first.filter(is_unlike).unwrap_or(ground)
    }

    /// Gives a body the first open place in its layout that is meant for one like it.
    pub(crate) fn take_first_place(&self, state: &mut SearchState, aim: Aim) {
        let bodies = &self.world.scene.bodies;
        let is_like = |other: Aim| {
            let pair = other.body().zip(aim.body()).filter(|_| other.destination() == aim.destination());
            pair.is_some_and(|(other, own)| bodies[other].is_like(&bodies[own]))
        };
        let Some(&(other, _)) = state.open_targets().find(|(other, _)| is_like(*other)) else { return };
        let places = [aim, other].map(|aim| state.targets.iter().position(|(planned, _)| *planned == aim));
        if let ([Some(own), Some(first)], true) = (places, other != aim) {
            (state.targets[first].0, state.targets[own].0) = (aim, other);
            state.forget(|known| known.ground.aim == aim || known.ground.aim == other);
        }
    }
}
