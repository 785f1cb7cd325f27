//! The search and its parts, for an executive: a plan whose motions are left until they are due, and an old plan's moves
//! made again in the same order.

use std::ops::ControlFlow;

use rand::SeedableRng;
use tampr_motion::{MotionPlanner, Path};
use tampr_search::{Ending, Outcome, Rng, Sampler, search};

use super::{Manipulation, State, perform, proved};
use crate::witness::{Finder, Foresight, Moment, Task, Witness, World};
use crate::{Cause, Scene, Step};

const REFINEMENTS_PER_MOVE: usize = 4;

/// The witnesses of a plan from the outer end of `exit`, and the moment after them, if one is found in so many
/// `refinements` and a few for each of its moves.
pub(crate) fn sketch(
    scene: &Scene,
    (exit, mut foresight): (Path, Foresight),
    refinements: usize,
    seed: u64,
    is_halted: &dyn Fn() -> bool,
) -> Result<(Vec<Witness>, Moment), Vec<Cause>> {
    let mut domain = Manipulation::new(scene, is_halted);
    // Among bodies on the floor, only the routes say what has to move.
    foresight.defers_routes &= !domain.world.has_floor_bodies;
    // What fails with a margin may not without it, so no failure is worth a long look.
    domain.troubles.persists = foresight.spacing > 0.0;
    (domain.initial.moment.exit, domain.world.foresight) = (exit, foresight);
    if let Some(causes) = domain.impossibility() {
        return Err(causes);
    }
    let Outcome { ending, steps: moves, .. } = search(&mut domain, seed, |progress| {
        // A round that has nothing to try still counts.
        let is_over = progress.refinements + progress.restarts >= refinements + REFINEMENTS_PER_MOVE * progress.deepest;
        if is_over || is_halted() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    });
    if ending != Ending::Solved {
        return Err(domain.difficulties());
    }
    let end = moves.last().map_or(&domain.initial.moment, |last| &last.after).clone();
    Ok((moves.iter().map(|it| it.witness.clone()).collect(), end))
}

/// Carries out given tasks, one after another.
pub(crate) struct Follower<'a> {
    pub(crate) world: World<'a>,
    pub(crate) sampler: &'a mut Sampler,
    state: State,
    is_halted: &'a dyn Fn() -> bool,
}

impl<'a> Follower<'a> {
    pub(crate) fn new(
        scene: &'a Scene,
        (exit, foresight): (Path, Foresight),
        sampler: &'a mut Sampler,
        is_halted: &'a dyn Fn() -> bool,
    ) -> Self {
        let mut world = World::new(scene);
        world.foresight = foresight;
        Self { state: State::new(Moment { exit, ..Moment::start(&world) }), world, sampler, is_halted }
    }

    pub(crate) fn moment(&self) -> &Moment {
        &self.state.moment
    }

    /// Makes the first of `witnesses` again, and goes on to the moment after it. It keeps out of the way of the others.
    pub(crate) fn redo(&mut self, witnesses: &[&Witness], is_next: bool) -> Option<Witness> {
        let (&old, later) = witnesses.split_first()?;
        let (state, moment) = (&self.state, &self.state.moment);
        let is_at_hand = |body| moment.held_body().is_none_or(|held| held == body) && moment.above(body).is_empty();
        old.task.body().is_none_or(is_at_hand).then_some(())?;
        let mut state = State::new(state.moment.clone());
        state.witnesses.extend(later.iter().copied().cloned());
        state.pending = later.iter().map(|witness| witness.task).collect();
        state.leaving = later.iter().filter_map(|witness| witness.task.body()).collect();
        state.targets.extend(old.target.iter().filter(|_| old.task.is_delivery()).map(|(pose, _)| (old.task, *pose)));
        self.state = state;

        let witness = self.with_finder(old.task, |finder| finder.adapt(old, is_next).ok())?;
        self.state = State::new(perform::perform(&self.world, &self.state.moment, &witness).ok()?.1);
        self.world.show(&self.state.moment);
        Some(witness)
    }

    /// Runs `search` with a finder to which every body is solid.
    pub(crate) fn with_finder<T>(&mut self, task: Task, search: impl FnOnce(&mut Finder) -> T) -> T {
        let outlook = self.state.outlook(&self.world, task, &vec![0; self.world.scene.bodies.len()], true);
        let mut finder = Finder::new(&self.world, &self.state.moment, task, outlook, self.sampler, self.is_halted);
        finder.harden();
        search(&mut finder)
    }

    /// The proved steps of a witness, with the routes that it deferred, and the moment after them.
    pub(crate) fn prove(&mut self, witness: Witness) -> Option<(Vec<Step>, Moment)> {
        let witness = self.with_finder(witness.task, |finder| finder.complete(witness).ok())?;
        let (checker, rng) = (self.world.checker(self.world.fixed.clone()), Rng::from_rng(&mut self.sampler.rng));
        let mut motion = MotionPlanner { checker, rng, effort: self.sampler.effort, is_halted: self.is_halted };
        proved(&self.world, &self.state.moment, &witness, &mut motion)
    }
}
