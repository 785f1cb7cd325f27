use std::sync::{Arc, OnceLock};

use rand::SeedableRng;
use tampr_actions::{Candidate, FailureReason, Snapshot, Stage};
use tampr_collision::{BodySet, Checker, Clearance, Obstacles};
use tampr_motion::MotionPlanner;
use tampr_plan::Step;
use tampr_scene::Scene;
use tampr_search::Rng;

/// One ground action, carried out. It holds all that its proof takes, so any thread may prove it.
pub(crate) struct Move {
    pub(crate) candidate: Arc<Candidate>,
    pub(crate) after: Snapshot,
    /// The advisor's number for the decision that led to it.
    pub(crate) decision: Option<usize>,
    /// Whether its body stood on a route, and a search had found no way round it.
    pub(crate) clears_a_route: bool,
    pub(crate) stages: Vec<Stage>,
    /// The bodies as they were before it.
    pub(crate) obstacles: Obstacles,
    pub(crate) clearance: Clearance,
    pub(crate) seed: u64,
    pub(crate) effort: usize,
    /// How many tries go into making each motion quicker to follow.
    pub(crate) shortcuts: usize,
    pub(crate) steps: OnceLock<Result<Vec<Step>, FailureReason>>,
}

impl Move {
    /// The proved steps. They are worked out once, by whoever asks first.
    pub(crate) fn steps(&self, scene: &Scene, is_halted: &dyn Fn() -> bool) -> &Result<Vec<Step>, FailureReason> {
        self.steps.get_or_init(|| {
            let _span = tracing::trace_span!("proof").entered();
            let mut checker = Checker::new(&scene.robot().shapes, &self.obstacles, BodySet::new());
            checker.clearance.clone_from(&self.clearance);
            let mut motion =
                MotionPlanner { checker, rng: Rng::seed_from_u64(self.seed), effort: self.effort, is_halted };
            self.stages
                .iter()
                .map(|stage| stage.prove(scene, &mut motion, self.shortcuts).ok_or(stage.failure))
                .collect()
        })
    }
}
