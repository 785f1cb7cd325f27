//! Takes a heap apart from the outside.
//!
//! In a heap, each body is in the way of its neighbours' grasps, so following blockers only leads round in circles. Once
//! that has happened, the search first looks for any body that can be taken with nothing in its way.

use std::collections::BTreeSet;

use tampr_actions::sampling::TRIES;
use tampr_actions::{Candidate, GroundAction};
use tampr_search::Sampler;

use super::lookahead::HORIZON;
use super::{Stuck, Wait};
use crate::planning::{Planning, Request};
use crate::{Heuristic, SearchState};

impl Planning<'_> {
    /// Turns to a free body instead of moving one that is in the way of the last action's grasp, and says whether it did.
    /// It looks for one if moving the blocker would close a circle of grasps, or if the goal would take another body too.
    pub(super) fn avoid_digging(
        &mut self,
        state: &mut SearchState,
        blocker: usize,
        sampler: &mut Sampler,
    ) -> Result<bool, Stuck> {
        if blocker >= self.world.scene.movable_count || !self.world.scene.kinematics().has_arm() {
            return Ok(false);
        }
        let first = state.waiting.iter().rposition(|wait| wait.ground.aim.body() == Some(blocker));
        if first.is_some_and(|first| state.waiting[first..].iter().all(|wait| !wait.is_fetchable)) {
            return self.peel(state, sampler);
        }
        let root = state.waiting[0].ground;
        let has_choice = self.choices.alternatives(root).any(|other| other.aim.body() != root.aim.body());
        Ok(has_choice && self.turn_to_free_body(state, sampler)?)
    }

    /// Turns to a free body of a heap, and says whether it found one. While that works, it is tried first for each move.
    pub(super) fn peel(&mut self, state: &mut SearchState, sampler: &mut Sampler) -> Result<bool, Stuck> {
        self.troubles.is_peeling = self.turn_to_free_body(state, sampler)?;
        self.troubles.peeling_has_paid |= self.troubles.is_peeling;
        Ok(self.troubles.is_peeling)
    }

    /// Makes a delivery with nothing in its way the next action, and says whether it found one. It looks only once
    /// between two moves.
    fn turn_to_free_body(&mut self, state: &mut SearchState, sampler: &mut Sampler) -> Result<bool, Stuck> {
        if !self.uses(Heuristic::Peeling) || state.snapshot.held().is_some() || !state.strain.may_seek_free_body() {
            return Ok(false);
        }
        let (exposed, solid) = (self.most_exposed(state), Vec::from_iter(self.world.movable.ones()));
        let before = (sampler.effort, sampler.is_retry);
        // The second look allows the weakest grasps too. The third is long, so it waits until peeling has paid before.
        let efforts =
            [TRIES - 1, TRIES, 4 * TRIES].into_iter().take(if self.troubles.peeling_has_paid { 3 } else { 2 });
        let mut tries = efforts.flat_map(|effort| exposed.iter().map(move |&it| (effort, it)));
        let free = tries.find_map(|(effort, ground)| {
            (sampler.effort, sampler.is_retry) = (effort, true);
            self.take_first_place(state, ground.aim);
            let request = Request { solid: &solid, ..Request::due(ground) };
            let is_free = |it: &Candidate| it.ground == ground && !it.is_blocked();
            (!(self.is_halted)()).then(|| self.sample(state, request, None, sampler).ok().filter(is_free))?
        });
        (sampler.effort, sampler.is_retry) = before;
        let Some(free) = free else { return Ok(false) };
        tracing::debug!(aim = ?free.ground.aim, "peeled");
        state.strain.forgive(free.ground);
        if state.pending().all(|ground| ground != free.ground) {
            state.shunned.extend(self.choices.alternatives(free.ground));
            self.replan(state, sampler)?;
        }
        state.waiting = vec![Wait::new(free.ground, false)];
        state.adopt(free);
        Ok(true)
    }

    /// The pending deliveries that could be made now, and those that the goal allows instead. Those whose bodies have the
    /// fewest neighbours come first.
    fn most_exposed(&self, state: &SearchState) -> Vec<GroundAction> {
        let (world, scene) = (&self.world, self.world.scene);
        let neighbours = |body: usize| {
            let (placed, reach) = (world.obstacles.body(body), scene.bodies[body].size().min());
            // What lies lower leaves the fingers room.
            let is_beside =
                |&other: &usize| world.obstacles.body(other).heights()[1] > placed.heights()[0] + reach / 2.0;
            world.obstacles.near(placed, &world.movable, reach).filter(is_beside).count()
        };
        let is_due = |ground: &GroundAction| {
            ground.aim.delivered().is_some_and(|atom| !state.snapshot.holds(scene, atom))
                && ground.aim.body().and_then(|body| state.batch.wish(body)).is_none_or(|wish| wish == *ground)
                && self.check_prerequisites(state, *ground).is_ok()
                && self.first_in_layout(state, *ground) == *ground
        };
        let options = state.pending().flat_map(|ground| self.choices.alternatives(ground).copied().chain([ground]));
        let mut exposed = Vec::from_iter(BTreeSet::from_iter(options).into_iter().filter(is_due));
        exposed.sort_by_cached_key(|ground| ground.aim.body().map(neighbours));
        exposed.truncate(HORIZON);
        exposed
    }
}
