//! Tells when room is so scarce that a puzzle will do better than parking one body at a time.

use tampr_actions::sampling::footprint;
use tampr_actions::{Candidate, Destination, GroundAction};

use super::solve::CAPACITY;
use crate::SearchState;
use crate::planning::Planning;
use crate::state::crosses;

impl Planning<'_> {
    /// Whether an action parks a body, and the scene has only slots that hold one such body each.
    pub(crate) fn has_only_slots(&self, state: &SearchState, ground: GroundAction) -> bool {
        let body = ground.aim.parked().filter(|_| state.strain.may_puzzle());
        body.is_some_and(|body| self.capacities(state, body).all(|capacity| capacity <= 2))
    }

    /// Whether a candidate parks its body where it will have to be moved again, and there are few other places.
    pub(crate) fn lacks_room(&self, state: &SearchState, candidate: &Candidate) -> bool {
        let (scene, parked) = (self.world.scene, candidate.ground.aim.parked().zip(candidate.target.as_ref()));
        let Some((body, (pose, placed))) = parked.filter(|_| state.strain.may_puzzle() && candidate.onward.is_empty())
        else {
            return false;
        };
        let is_movable = |body: &usize| *body < scene.movable_count;
        let is_needed = |support: usize| {
            state.batch.pending_for(support).is_some()
                || state.pending().any(|it| self.world.supports(it.aim).any(|other| other == support))
        };
        let others = state.waiting.iter().filter(|wait| wait.ground.aim.body() != Some(body));
        let is_troubled = candidate.delivering().any(|path| path.blockers.iter().any(is_movable))
            || others
                .filter_map(|it| state.candidate(it.ground))
                .any(|it| crosses(&self.world, it.fixed_paths(), placed))
            || state.snapshot.resting(scene, body, pose).supports.into_iter().filter(is_movable).any(is_needed);
        is_troubled && self.capacities(state, body).sum::<usize>() <= CAPACITY / 2
    }

    /// About how many bodies like this one each region holds.
    fn capacities(&self, state: &SearchState, body: usize) -> impl Iterator<Item = usize> {
        let scene = self.world.scene;
        let shares = (0..scene.regions.len())
            .map(move |it| footprint(scene, &state.snapshot, (body, 0.0), Destination::Region(it)));
        shares.filter(|&share| share > 0.0).map(|share| (1.0 / share) as usize)
    }
}
