//! All that the baselines take from our planner.

use rand::SeedableRng;
use tampr_motion::MotionPlanner;
use tampr_search::{Rng, Sampler};

use crate::domain::proved;
use crate::witness::{Finder, Moment, Outlook, Task, Witness, World};
use crate::{Scene, Step};

pub(super) struct Toolkit<'a> {
    pub(super) scene: &'a Scene,
    pub(super) sampler: Sampler,
    pub(super) is_halted: &'a dyn Fn() -> bool,
    world: World<'a>,
}

/// Proved steps from the start, and where they lead.
#[derive(Clone)]
pub(super) struct Progress {
    pub(super) moment: Moment,
    pub(super) steps: Vec<Step>,
    /// The bodies that they move.
    pub(super) moved: Vec<usize>,
}

/// What a motion must heed. It may pass through any other movable body, at a toll.
#[derive(Clone, Copy, Default)]
pub(super) struct Constraints<'a> {
    /// Bodies that it must not touch.
    pub(super) solid: &'a [usize],
    /// Bodies that will have gone.
    pub(super) gone: &'a [usize],
    /// Later motions, which a body should not be put in the way of.
    pub(super) reserved: &'a [Witness],
    /// How many more bodies need room in the same place.
    pub(super) companions: usize,
}

impl<'a> Toolkit<'a> {
    /// With it comes the start, which can be read off the world only while that is new.
    pub(super) fn new(scene: &'a Scene, seed: u64, is_halted: &'a dyn Fn() -> bool) -> (Self, Progress) {
        let world = World::new(scene);
        let start = Progress { moment: Moment::start(&world), steps: Vec::new(), moved: Vec::new() };
        (Self { scene, sampler: Sampler::new(seed), is_halted, world }, start)
    }

    pub(super) fn is_goal(&self, progress: &Progress) -> bool {
        progress.moment.snapshot(self.scene).unmet(&self.scene.goal).is_none()
    }

    /// A way to do a task, with the bodies in its way. Parking a body that cannot be taken yet gives no placement.
    pub(super) fn find(
        &mut self,
        moment: &Moment,
        task: Task,
        known: Option<&Witness>,
        under: Constraints,
    ) -> Option<Witness> {
        self.finder(moment, task, under).find(known).ok()
    }

    /// Adds the routes that a witness lacks, as far as the first that is blocked.
    pub(super) fn connect(&mut self, moment: &Moment, witness: Witness, under: Constraints) -> Option<Witness> {
        self.finder(moment, witness.task, under).complete(witness).ok()
    }

    /// Connects a witness to where the robot is, and proves it among all the bodies.
    pub(super) fn carry_out(&mut self, mut progress: Progress, witness: Witness) -> Option<Progress> {
        let all = Vec::from_iter(0..self.scene.movable_count);
        let witness = self.connect(&progress.moment, witness, Constraints { solid: &all, ..Constraints::default() })?;
        let checker = self.world.checker(&self.world.fixed | &self.world.movable);
        let (rng, effort) = (Rng::from_rng(&mut self.sampler.rng), self.sampler.effort);
        let mut motion = MotionPlanner { checker, rng, effort, is_halted: self.is_halted };
        let (steps, moment) = proved(&self.world, &progress.moment, &witness, &mut motion)?;
        progress.steps.extend(steps);
        progress.moved.extend(witness.task.body());
        Some(Progress { moment, ..progress })
    }

    /// Whether a witness leaves its body where a reserved one passes.
    pub(super) fn obstructs(&self, witness: &Witness, reserved: &[Witness]) -> bool {
        let (robot, clearance) = (self.scene.rig.shapes(), self.world.required_clearance());
        let mut passages = reserved.iter().flat_map(Witness::passages);
        witness.target.as_ref().is_some_and(|(_, placed)| passages.any(|it| it.is_within(robot, placed, clearance)))
    }

    fn finder<'f>(&'f mut self, moment: &'f Moment, task: Task, under: Constraints<'f>) -> Finder<'f> {
        self.world.show(moment);
        let outlook = Outlook {
            reserved: under.reserved.iter().collect(),
            companions: under.companions,
            ..Outlook::blank(self.scene)
        };
        Finder::new(&self.world, moment, task, outlook, &mut self.sampler, self.is_halted)
            .given(under.solid, under.gone)
    }
}
