//! All that the baselines take from our planner.

use rand::SeedableRng;
use tampr_actions::sampling::{Context, Lookahead};
use tampr_actions::{Actions, Aim, Candidate, CollisionWorld, GroundAction, Snapshot, proved};
use tampr_motion::MotionPlanner;
use tampr_plan::{Step, WorldState};
use tampr_scene::Scene;
use tampr_search::{Rng, Sampler};

pub(super) struct Toolkit<'a> {
    pub(super) scene: &'a Scene,
    pub(super) sampler: Sampler,
    pub(super) is_halted: &'a dyn Fn() -> bool,
    world: CollisionWorld<'a>,
    actions: Actions,
}

/// Proved steps from the start, and where they lead.
#[derive(Clone)]
pub(super) struct Progress {
    pub(super) snapshot: Snapshot,
    pub(super) steps: Vec<Step>,
    /// The bodies that they move.
    pub(super) moved: Vec<usize>,
}

/// What a motion must heed. It may pass through any other movable body, at a penalty.
#[derive(Clone, Copy, Default)]
pub(super) struct Constraints<'a> {
    /// Bodies that it must not touch.
    pub(super) solid: &'a [usize],
    /// Bodies that will have gone.
    pub(super) gone: &'a [usize],
    /// Later motions, which a body should not be put in the way of.
    pub(super) reserved: &'a [Candidate],
    /// How many more bodies need room in the same place.
    pub(super) companions: usize,
}

impl<'a> Toolkit<'a> {
    /// A toolkit, and the start.
    pub(super) fn new(scene: &'a Scene, seed: u64, is_halted: &'a dyn Fn() -> bool) -> (Self, Progress) {
        let world = CollisionWorld::new(scene);
        let start =
            Progress { snapshot: Snapshot::new(WorldState::start(scene)), steps: Vec::new(), moved: Vec::new() };
        (Self { scene, sampler: Sampler::new(seed), is_halted, world, actions: Actions::default() }, start)
    }

    pub(super) fn is_goal(&self, progress: &Progress) -> bool {
        progress.snapshot.satisfies(self.scene, &self.scene.goal)
    }

    /// A way to reach an aim, with the bodies in its way. Parking a body that cannot be taken yet gives no placement.
    pub(super) fn find(
        &mut self,
        snapshot: &Snapshot,
        aim: Aim,
        known: Option<&Candidate>,
        under: Constraints,
    ) -> Option<Candidate> {
        let ground = self.actions.serving(self.scene, aim).next()?;
        self.with_context(snapshot, ground, under, |actions, context| actions.sample(context, known).ok())
    }

    /// Adds the routes that a candidate lacks, as far as the first that is blocked.
    pub(super) fn connect(
        &mut self,
        snapshot: &Snapshot,
        candidate: Candidate,
        under: Constraints,
    ) -> Option<Candidate> {
        self.with_context(snapshot, candidate.ground, under, |actions, context| {
            actions.connect(context, candidate).ok()
        })
    }

    /// Connects a candidate to where the robot is, and proves it among all the bodies.
    pub(super) fn carry_out(&mut self, mut progress: Progress, candidate: Candidate) -> Option<Progress> {
        let all = Vec::from_iter(0..self.scene.movable_count);
        let candidate =
            self.connect(&progress.snapshot, candidate, Constraints { solid: &all, ..Constraints::default() })?;
        let checker = self.world.checker(&self.scene.robot().shapes, &self.world.fixed | &self.world.movable);
        let (rng, effort) = (Rng::from_rng(&mut self.sampler.rng), self.sampler.effort);
        let mut motion = MotionPlanner { checker, rng, effort, is_halted: self.is_halted };
        let (steps, snapshot) = proved(&self.world, &progress.snapshot, &candidate, &mut motion, Default::default())?;
        progress.steps.extend(steps);
        progress.moved.extend(candidate.ground.aim.body());
        Some(Progress { snapshot, ..progress })
    }

    /// Whether a candidate leaves its body where a reserved one passes.
    pub(super) fn obstructs(&self, candidate: &Candidate, reserved: &[Candidate]) -> bool {
        let clearance = self.world.required_clearance();
        let mut paths = reserved.iter().flat_map(Candidate::paths);
        candidate.target.as_ref().is_some_and(|(_, placed)| paths.any(|it| it.is_within(placed, clearance)))
    }

    fn with_context<T>(
        &mut self,
        snapshot: &Snapshot,
        ground: GroundAction,
        under: Constraints,
        sample: impl FnOnce(&Actions, &mut Context) -> T,
    ) -> T {
        self.world.show(snapshot);
        let reserved = under.reserved.iter().collect();
        let lookahead = Lookahead { reserved, companions: under.companions, ..Lookahead::blank(self.scene) };
        let mut context = Context::new((&self.world, snapshot), ground, lookahead, &mut self.sampler, self.is_halted);
        context.given(under.solid, under.gone);
        sample(&self.actions, &mut context)
    }
}
