//! A short walk of random valid moves. Any pick, placement, stop of a joint or action of the user's has a chance here, whatever
//! the heuristics think of it, which is what makes the search complete.

use rand::RngExt;
use rand::seq::IndexedRandom;
use tampr_actions::sampling::Hint;
use tampr_actions::{Aim, GroundAction};
use tampr_scene::Atom;
use tampr_search::Sampler;

use crate::SearchState;
use crate::batch::Batch;
use crate::planning::{Planning, Request};

impl Planning<'_> {
    /// Tries random actions. Their number is random too: a few on average, and with no bound.
    pub(crate) fn wander(&mut self, state: &mut SearchState, sampler: &mut Sampler) {
        let aims = self.every_aim();
        while sampler.rng.random_ratio(4, 5) && !(self.is_halted)() {
            let entries = aims.choose(&mut sampler.rng).map(|&aim| self.repertoire.serving(aim)).unwrap_or_default();
            if let Some(entry) = entries.choose(&mut sampler.rng)
                && entry
                    .operator
                    .lifts
                    .or(entry.ground.aim.body())
                    .is_none_or(|it| state.snapshot.burden(self.world.scene, it).is_none())
            {
                self.try_at_random(state, entry.ground, sampler);
            }
        }
    }

    fn every_aim(&self) -> Vec<Aim> {
        let scene = self.world.scene;
        let bodies = self.world.movable.ones().flat_map(|body| [Aim::hold(body), Aim::Park(body)]);
        let stops = scene.joints.iter().enumerate().flat_map(|(joint, model)| {
            (0..model.stops.len()).map(move |stop| Aim::Make(Atom::JointAt { joint, stop }, true))
        });
        let asked = self.world.literals.iter().map(|&(atom, value)| Aim::Make(atom, value));
        bodies.chain(stops).chain(asked).chain((0..scene.rules.len()).map(Aim::Rule)).collect()
    }

    fn try_at_random(&mut self, state: &mut SearchState, ground: GroundAction, sampler: &mut Sampler) -> Option<()> {
        let (scene, held) = (self.world.scene, state.snapshot.held_body());
        let has_hand = held.is_none() || ground.aim.handled(scene).is_none_or(|body| Some(body) == held);
        (has_hand && (Batch::admits(scene, ground.aim) || self.applies(state, ground))).then_some(())?;
        self.world.show(&state.snapshot);
        let hint = Hint { grasp: sampler.rng.random(), place: sampler.rng.random(), is_binding: true };
        sampler.is_retry = true;
        let candidate = self.with_context(state, Request::due(ground), sampler, |actions, context| {
            context.harden();
            context.lookahead.hint = Some(hint);
            let candidate = actions.sample(context, None)?;
            actions.connect(context, candidate)
        });
        let taken = self.carry_out(state, candidate.ok().filter(|it| !it.is_blocked())?, sampler).ok()?;
        (self.on_move)(&taken);
        state.take(&self.world, taken);
        Some(())
    }
}
