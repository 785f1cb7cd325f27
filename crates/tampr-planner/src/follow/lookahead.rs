//! Before a body is put down, some of the actions to come are sampled, so that it shuts none of them out. To sample all that
//! are near costs more than it saves, so these are the ones that a move has been in the way of before.

use std::sync::Arc;

use tampr_actions::sampling::Work;
use tampr_actions::{Aim, Candidate, GroundAction};
use tampr_collision::Placed;
use tampr_scene::Atom;
use tampr_search::Sampler;

use super::{Hindrance, Wait};
use crate::SearchState;
use crate::batch::Batch;
use crate::planning::{Planning, Request};
use crate::state::crosses;

/// At most this many actions are looked at for one move.
pub(crate) const HORIZON: usize = 8;

impl Planning<'_> {
    /// Whether a candidate may go before the other actions to come.
    pub(super) fn look_ahead(
        &mut self,
        state: &mut SearchState,
        candidate: &Candidate,
        sampler: &mut Sampler,
    ) -> Result<(), Hindrance> {
        let (scene, aim) = (self.world.scene, candidate.ground.aim);
        if aim.body().is_some() && aim.destination().is_none() {
            return self.clear_for_carrying(state, sampler);
        }
        // A door that is only moved out of the way has had its stop chosen with the rest in mind.
        let is_wished = state.waiting.last().is_some_and(|wait| !wait.is_clearing);
        let Some(end) = self.end_of(state, candidate).filter(|_| is_wished || aim.body().is_some()) else {
            return Ok(());
        };
        let mut sampled = Vec::new();
        for other in self.worth_heeding(state, aim) {
            let is_shared = other.aim.destination() == aim.destination();
            let flags =
                [is_shared, other.aim.is_delivery(), self.troubles.heeded.contains(&other), state.targets.is_empty()];
            let permit =
                self.permit(&state.snapshot, (Work::Lookahead, aim), other.aim.handled(scene), flags.map(f64::from));
            let Some(permit) = permit else { continue };
            let Some(early) = self.sample_ahead(state, vec![other], sampler).pop() else { continue };
            if self.shows_cramping(aim, &end, &early) {
                permit.report(true);
                return Err(Hindrance::ShutsOut(early));
            }
            sampled.push((early, permit));
        }
        let is_shut_out = |other: &&Arc<Candidate>| {
            other.ground.aim.handled(scene) != aim.handled(scene)
                && match state.are_companions(aim, other.ground.aim) {
                    true => crosses(&self.world, other.fetching(), &end),
                    false => crosses(&self.world, other.paths(), &end),
                }
        };
        let shut_out =
            sampled.into_iter().filter_map(|(early, permit)| permit.report(is_shut_out(&&early)).then_some(())).count();
        let is_free_to_choose = aim.body().is_some() && state.targets.iter().all(|(planned, _)| *planned != aim);
        if is_free_to_choose && shut_out > 0 {
            return Err(Hindrance::Reconsider);
        }
        let can_go_first = |other: &&Arc<Candidate>| {
            let pending = other.ground.aim.handled(scene).and_then(|body| state.batch.pending_for(body));
            // Doors are shut last. Only the last body waits for one, and only if it can still be moved afterwards.
            let is_alike = aim.body().is_some() == other.ground.aim.body().is_some();
            let is_last_outside = || {
                aim.body().is_some()
                    && state.pending().all(|it| it.aim.body().is_none_or(|body| Some(body) == aim.body()))
                    && self.end_of(state, other).is_some_and(|door| !crosses(&self.world, candidate.paths(), &door))
            };
            pending == Some(other.ground) && (is_alike || is_last_outside())
                || state.waiting.iter().any(|wait| wait.ground == other.ground)
        };
        let gives_way = aim.parked().is_none() && state.waiting.last().is_some_and(|wait| !wait.insists);
        let mut rivals = state.candidates.iter().filter(|_| gives_way).filter(can_go_first);
        rivals.find(is_shut_out).map_or(Ok(()), |other| Err(Hindrance::ShutsOut(other.clone())))
    }

    /// Whether a delivery that ends in these shapes is the first to shut out one of a thin body to another place. Fingers
    /// that open far wider than their body then take up room that they do not need.
    fn shows_cramping(&self, aim: Aim, end: &Placed, other: &Candidate) -> bool {
        let (scene, theirs) = (self.world.scene, other.ground.aim);
        !self.troubles.is_cramped
            && aim.is_delivery()
            && theirs.destination() != aim.destination()
            && theirs.body().is_some_and(|body| scene.rig().is_far_wider_than(&scene.bodies[body]))
            && crosses(&self.world, other.delivering(), end)
    }

    /// The shapes of what a candidate moves, where it leaves them.
    fn end_of(&self, state: &SearchState, candidate: &Candidate) -> Option<Placed> {
        let Aim::Make(Atom::JointAt { joint, stop }, _) = candidate.ground.aim else {
            return candidate.target.as_ref().map(|(_, placed)| placed.clone());
        };
        let (scene, model) = (self.world.scene, &self.world.scene.joints[joint]);
        Some(self.world.placed(model.body, &state.snapshot.joint_pose(scene, joint, model.stops[stop])))
    }

    /// The unsampled actions that a move should keep out of the way of: those that have been shut out before, and the next
    /// that only move the robot. A door has to mind the other doors.
    fn worth_heeding(&self, state: &SearchState, aim: Aim) -> Vec<GroundAction> {
        let scene = self.world.scene;
        let is_worth = |ground: &GroundAction| {
            let handled = ground.aim.handled(scene);
            let are_doors = aim.body().is_none() && ground.aim.body().is_none();
            handled != aim.handled(scene) && (handled.is_none() || are_doors || self.troubles.heeded.contains(ground))
        };
        let nearest = state.pending().chain(self.foreseeable(state)).filter(is_worth).take(HORIZON);
        nearest.filter(|&ground| state.candidate(ground).is_none()).collect()
    }

    /// The first actions after the batch that are worth sampling now.
    pub(crate) fn foreseeable(&self, state: &SearchState) -> Vec<GroundAction> {
        let (scene, mut moved) = (self.world.scene, Vec::new());
        let steps = state.skeleton.iter().copied().take(4 * HORIZON).filter(|ground| {
            let Some(body) = ground.aim.handled(scene) else { return !ground.aim.is_rule() };
            // A delivery is worth a look even if its body will come from elsewhere, since its place is to be kept free.
            let is_first =
                ground.aim.is_delivery() || state.batch.pending_for(body).is_none() && !moved.contains(&body);
            moved.extend(Batch::admits(scene, ground.aim).then_some(body));
            is_first
        });
        steps.take(HORIZON).collect()
    }

    /// Samples those of some actions to come that have no candidate and can have one by now, and returns the new ones.
    pub(crate) fn sample_ahead(
        &mut self,
        state: &mut SearchState,
        actions: Vec<GroundAction>,
        sampler: &mut Sampler,
    ) -> Vec<Arc<Candidate>> {
        let _span = tracing::trace_span!("lookahead").entered();
        let (scene, mut sampled) = (self.world.scene, Vec::new());
        let own = (std::mem::replace(&mut sampler.effort, self.effort()), std::mem::take(&mut sampler.is_retry));
        for ground in actions {
            let (aim, held) = (ground.aim, state.snapshot.held_body());
            let is_ready = state.candidate(ground).is_none()
                && state.strain.failures(ground) == 0
                && aim.parked().is_none()
                && state.waiting.iter().all(|wait| {
                    wait.ground != ground && self.repertoire.prefix(wait.ground).is_none_or(|it| it != ground)
                })
                && (held.is_none() || aim.handled(scene).is_none() || aim.body() == held)
                && self
                    .world
                    .bearers(&state.snapshot, aim)
                    .iter()
                    .all(|&it| it >= scene.movable_count || state.batch.pending_for(it).is_none());
            if is_ready && !(self.is_halted)() {
                match self.sample(state, Request { ground, is_due: false, solid: &[] }, None, sampler) {
                    Ok(candidate) => {
                        tracing::debug!(?aim, blockers = ?Vec::from_iter(candidate.blockers()), "lookahead");
                        sampled.push(state.adopt(candidate));
                    }
                    Err(reason) => {
                        self.record(ground, reason);
                        state.strain.note_failure(ground);
                    }
                }
            }
        }
        (sampler.effort, sampler.is_retry) = own;
        sampled
    }

    /// A body is about to be picked up, and then nothing can be moved until it is put down. So what is in the way of the
    /// actions until then has to go first.
    fn clear_for_carrying(&mut self, state: &mut SearchState, sampler: &mut Sampler) -> Result<(), Hindrance> {
        let (scene, held) = (self.world.scene, state.waiting.last().and_then(|wait| wait.ground.aim.body()));
        let mut steps = Vec::from_iter(state.skeleton.iter().copied().skip(1).take(4 * HORIZON));
        steps
            .truncate(steps.iter().position(|it| it.aim.handled(scene).is_some()).map_or(steps.len(), |last| last + 1));
        // One of the user's actions can be sampled only once its precondition holds, but an earlier try may be known.
        self.sample_ahead(state, steps.iter().copied().filter(|ground| !ground.aim.is_rule()).collect(), sampler);
        let paths = steps.iter().filter_map(|&ground| state.candidate(ground)).flat_map(|it| it.delivering());
        let mut blockers = paths.flat_map(|path| &path.blockers).copied();
        let first = blockers.find(|&body| body < scene.movable_count && Some(body) != held);
        first.map_or(Ok(()), |body| Err(Hindrance::Body(body, false)))
    }

    /// The last action that waits would shut `other` out, so that goes first. If that waits for this one, a way round
    /// is looked for before anything is parked.
    pub(super) fn give_way(&mut self, state: &mut SearchState, other: &Candidate, sampler: &mut Sampler) {
        let own = state.waiting.last().and_then(|wait| state.candidate(wait.ground)).cloned();
        let Some((end, own)) = own.as_ref().and_then(|own| self.end_of(state, own)).zip(own) else { return };
        let (waits, earlier) = (state.waiting.iter().any(|wait| wait.ground == other.ground), other.ground);
        if self.shows_cramping(own.ground.aim, &end, other) {
            self.troubles.is_cramped = true;
            return state.forget(|known| known.ground.aim.is_delivery());
        }
        if waits && let Some(around) = self.way_round(state, &own, other, sampler) {
            state.adopt(around);
            return;
        }
        // An action that is shut out only from its body needs no more than to have that moved.
        let is_clearing = earlier.aim.is_delivery()
            && (state.are_companions(own.ground.aim, other.ground.aim)
                || !crosses(&self.world, other.delivering(), &end));
        self.wait_for(state, Wait { is_courtesy: true, ..Wait::new(earlier, is_clearing) });
    }

    /// Another candidate for `other`, which keeps clear of where `own` leaves its body, and has no new blockers.
    fn way_round(
        &mut self,
        state: &SearchState,
        own: &Candidate,
        other: &Candidate,
        sampler: &mut Sampler,
    ) -> Option<Candidate> {
        let (body, (pose, end)) = own.ground.aim.body().zip(own.target.as_ref())?;
        let mut snapshot = state.snapshot.clone();
        snapshot.poses[body] = *pose;
        snapshot.find_supports(self.world.scene);
        let mut supposed = state.supposing(&self.world, snapshot);
        supposed.forget(|known| known.ground == own.ground);
        self.world.show(&supposed.snapshot);
        let found =
            self.sample(&supposed, Request { solid: &[body], ..Request::due(other.ground) }, Some(other), sampler);
        self.world.show(&state.snapshot);
        let is_known = |blocker: usize| other.blockers().any(|known| known == blocker);
        found.ok().filter(|it| {
            it.ground == other.ground && it.blockers().all(is_known) && !crosses(&self.world, it.paths(), end)
        })
    }
}
