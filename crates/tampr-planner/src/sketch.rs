//! The search and its parts, for an executive: a plan whose motions are left until they are due, and an old plan's moves
//! made again in the same order.

use std::ops::ControlFlow;
use std::sync::Arc;

use rand::SeedableRng;
use tampr_actions::sampling::{Context, Lookahead, TRIES};
use tampr_actions::{Actions, Candidate, Caution, CollisionWorld, GroundAction, Snapshot, Timing, perform, proved};
use tampr_motion::MotionPlanner;
use tampr_plan::{Cause, Step};
use tampr_scene::Scene;
use tampr_search::{Rng, Sampler};

use crate::SearchState;
use crate::planning::Planning;
use crate::rounds::{Ending, Outcome};

/// The candidates of a plan from `start`, and the snapshot after them, if one is found in so many `refinements` and a few
/// for each of its moves.
pub fn sketch(
    (scene, actions): (&Scene, &Actions),
    (start, mut caution): (Snapshot, Caution),
    refinements: usize,
    seed: u64,
    is_halted: &dyn Fn() -> bool,
) -> Result<(Vec<Arc<Candidate>>, Snapshot), Vec<Cause>> {
    let mut planning = Planning::new(scene, actions, is_halted);
    // Among bodies on the floor, only the routes say what has to move.
    caution.defers_routes &= !planning.world.has_floor_bodies;
    // What fails with a margin may not without it, so no failure is worth a long look.
    planning.troubles.persists = caution.spacing > 0.0;
    planning.world.show(&start);
    (planning.initial, planning.world.caution) = (start, caution);
    if let Some(causes) = planning.impossibility() {
        return Err(causes);
    }
    let Outcome { ending, moves, .. } = planning.search(seed, |progress| {
        // A round that has nothing to try still counts.
        let is_over = progress.refinements + progress.restarts >= refinements + (TRIES + 1) * progress.deepest;
        if is_over || is_halted() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    });
    if !matches!(ending, Ending::Solved) {
        return Err(planning.difficulties());
    }
    let end = moves.last().map_or(&planning.initial, |last| &last.after).clone();
    Ok((moves.iter().map(|taken| taken.candidate.clone()).collect(), end))
}

/// Carries out given actions, one after another.
pub struct Follower<'a> {
    /// The source of random choices.
    pub sampler: &'a mut Sampler,
    world: CollisionWorld<'a>,
    actions: &'a Actions,
    state: SearchState,
    is_halted: &'a dyn Fn() -> bool,
}

impl<'a> Follower<'a> {
    /// A follower at `start`.
    pub fn new(
        (scene, actions): (&'a Scene, &'a Actions),
        (start, caution): (Snapshot, Caution),
        sampler: &'a mut Sampler,
        is_halted: &'a dyn Fn() -> bool,
    ) -> Self {
        let mut world = CollisionWorld::new(scene);
        world.caution = caution;
        world.show(&start);
        Self { state: SearchState::new(start), world, actions, sampler, is_halted }
    }

    /// Where everything is after the actions so far.
    pub fn snapshot(&self) -> &Snapshot {
        &self.state.snapshot
    }

    /// Makes the first of `candidates` again, and goes on to the snapshot after it. It keeps out of the way of the others.
    pub fn redo(&mut self, candidates: &[Arc<Candidate>], is_due: bool) -> Option<Candidate> {
        let ((old, later), now) = (candidates.split_first()?, &self.state.snapshot);
        let is_at_hand =
            |body| now.held_body().is_none_or(|held| held == body) && now.burden(self.world.scene, body).is_none();
        old.ground.aim.body().is_none_or(is_at_hand).then_some(())?;
        self.state = SearchState::before(now.clone(), old, later);
        let candidate = self.with_context(old.ground, |actions, context| actions.adapt(context, old, is_due).ok())?;
        self.state = SearchState::new(perform(&self.world, &self.state.snapshot, &candidate).ok()?.1);
        self.world.show(&self.state.snapshot);
        Some(candidate)
    }

    /// Runs `sample` with a context to which every body is solid.
    pub fn with_context<T>(&mut self, ground: GroundAction, sample: impl FnOnce(&Actions, &mut Context) -> T) -> T {
        let others = self.state.candidates.iter().map(Arc::as_ref);
        let reserved = others.filter(|it| it.ground.aim.body().is_none_or(|body| Some(body) != ground.aim.body()));
        let targets = Vec::from_iter(self.state.targets.iter().copied().filter(|(aim, _)| *aim == ground.aim).take(1));
        let also = self.world.companions(ground.aim);
        let lookahead =
            Lookahead { reserved: reserved.collect(), targets: &targets, also, ..Lookahead::blank(self.world.scene) };
        let mut context =
            Context::new((&self.world, &self.state.snapshot), ground, lookahead, self.sampler, self.is_halted);
        context.harden();
        sample(self.actions, &mut context)
    }

    /// The proved steps of a candidate, with the routes that it lacked, and the snapshot after them.
    pub fn prove(&mut self, candidate: Candidate) -> Option<(Vec<Step>, Snapshot)> {
        let candidate =
            self.with_context(candidate.ground, |actions, context| actions.connect(context, candidate).ok())?;
        let checker = self.world.checker(&self.world.scene.robot().shapes, self.world.fixed.clone());
        let (rng, effort) = (Rng::from_rng(&mut self.sampler.rng), self.sampler.effort);
        // A door's arc has dozens of waypoints, and to stop at each would take many times as long.
        let is_jointed = candidate.ground.aim.handled(self.world.scene) != candidate.ground.aim.body();
        proved(
            &self.world,
            &self.state.snapshot,
            &candidate,
            &mut MotionPlanner { checker, rng, effort, is_halted: self.is_halted },
            if is_jointed { Timing::Flowing } else { Timing::Stopping },
        )
    }
}
