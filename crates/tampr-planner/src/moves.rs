//! A move, and the proof that turns it into the steps of a plan.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock};

use rand::SeedableRng;
use tampr_actions::sampling::TRIES;
use tampr_actions::{Candidate, FailureReason, Finishing, Snapshot, Stage, Timing};
use tampr_collision::{BodySet, Checker, Clearance, Obstacles};
use tampr_motion::{Library, MotionPlanner};
use tampr_plan::Step;
use tampr_scene::Scene;
use tampr_search::Rng;

/// One ground action, carried out. It holds all that its proof takes, so any thread may prove it.
pub(crate) struct Move {
    pub(crate) candidate: Arc<Candidate>,
    pub(crate) after: Snapshot,
    /// Whether its body was in the way, and a search has found no way round it.
    pub(crate) is_needed: bool,
    /// Whether it has no steps at all, as when a door is to go where it is already.
    pub(crate) is_idle: bool,
    /// This is dropped once it has been used, which keeps a long plan small.
    pub(crate) draft: Mutex<Option<Arc<Draft>>>,
    pub(crate) steps: OnceLock<Result<Vec<Step>, FailureReason>>,
}

/// What the proof of a move takes.
pub(crate) struct Draft {
    pub(crate) stages: Vec<PendingStep>,
    /// The bodies as they were before it.
    pub(crate) obstacles: Obstacles,
    pub(crate) clearance: Clearance,
    pub(crate) arena: [[f64; 2]; 2],
    pub(crate) effort: usize,
}

/// One step of a move. Each has a seed of its own, so that two threads can share the proof of one move.
pub(crate) struct PendingStep {
    stage: Stage,
    seed: u64,
    is_claimed: AtomicBool,
    step: OnceLock<Option<Step>>,
}

impl PendingStep {
    pub(crate) fn new(stage: Stage, seed: u64) -> Self {
        Self { stage, seed, is_claimed: false.into(), step: OnceLock::new() }
    }
}

impl Move {
    fn draft(&self) -> Option<Arc<Draft>> {
        self.draft.lock().ok()?.clone()
    }

    /// The same move, with other steps that are proved already.
    pub(crate) fn with_steps(&self, steps: Vec<Step>) -> Arc<Self> {
        let (candidate, after, steps) = (self.candidate.clone(), self.after.clone(), OnceLock::from(Ok(steps)));
        Arc::new(Self { candidate, after, steps, draft: Mutex::new(None), ..*self })
    }
}

/// What all proofs of one search share.
#[derive(Clone, Copy)]
pub(crate) struct Prover<'a> {
    pub(crate) scene: &'a Scene,
    pub(crate) library: Option<&'a Library>,
    pub(crate) timing: Timing,
    pub(crate) is_halted: &'a dyn Fn() -> bool,
}

impl Prover<'_> {
    /// Proves those steps of a move that no other thread has begun.
    pub(crate) fn claim(&self, taken: &Move) {
        if taken.draft().is_some_and(|draft| self.prove_unclaimed(taken, &draft)) {
            _ = self.steps(taken);
        }
    }

    /// The proved steps. Each is worked out once, by whoever asks first, and is the same whoever that is.
    pub(crate) fn steps<'m>(&self, taken: &'m Move) -> &'m Result<Vec<Step>, FailureReason> {
        taken.steps.get_or_init(|| {
            let draft = taken.draft().ok_or(FailureReason::NoApproach)?;
            self.prove_unclaimed(taken, &draft);
            let steps = draft.stages.iter().map(|it| self.step(taken, &draft, it).clone().ok_or(it.stage.failure));
            let steps = steps.collect();
            _ = taken.draft.lock().map(|mut draft| draft.take());
            steps
        })
    }

    /// It stops at a step that fails, and says whether the move's outcome is known then.
    fn prove_unclaimed(&self, taken: &Move, draft: &Draft) -> bool {
        let mut is_known = true;
        for pending in &draft.stages {
            if !pending.is_claimed.swap(true, Ordering::Relaxed) {
                self.step(taken, draft, pending);
            }
            match pending.step.get() {
                Some(None) => break,
                step => is_known &= step.is_some(),
            }
        }
        is_known
    }

    fn step<'p>(&self, taken: &Move, draft: &Draft, pending: &'p PendingStep) -> &'p Option<Step> {
        pending.step.get_or_init(|| {
            let _span = tracing::trace_span!("proof", body = ?taken.candidate.ground.aim.body()).entered();
            let mut checker = Checker::new(&self.scene.robot().shapes, &draft.obstacles, BodySet::new());
            (checker.clearance, checker.arena) = (draft.clearance.clone(), draft.arena);
            let (rng, effort) = (Rng::seed_from_u64(pending.seed), draft.effort);
            let mut motion = MotionPlanner { checker, rng, effort, is_halted: self.is_halted };
            let finishing = Finishing {
                library: self.library.filter(|_| effort == 1),
                timing: self.timing,
                ..Finishing::default()
            };
            // To take a move back costs all those after it, so a motion that fails gets a longer look first.
            [effort, TRIES * effort].into_iter().find_map(|effort| {
                motion.effort = effort;
                pending.stage.prove(self.scene, &mut motion, finishing)
            })
        })
    }

    /// The sum of a cost over the steps of some moves, if they can all be proved.
    pub(crate) fn cost(&self, moves: &[Arc<Move>], cost: &dyn Fn(&Step) -> f64) -> Option<f64> {
        moves.iter().map(|taken| Some(self.steps(taken).as_ref().ok()?.iter().map(cost).sum::<f64>())).sum()
    }

    /// The steps of some moves, as far as the first that cannot be proved. A route that was left to its proof may end
    /// whole turns away from where the next move begins, so later steps are turned to match.
    pub(crate) fn join(&self, moves: &[Arc<Move>]) -> Vec<Step> {
        let proved = moves.iter().map_while(|taken| self.steps(taken).as_ref().ok());
        let (mut steps, mut end) = (Vec::from_iter(proved.flatten().cloned()), Vec::new());
        for step in steps.iter_mut().filter(|step| !step.path.is_empty()) {
            let mut turns = step.path[0].clone();
            if !end.is_empty() {
                self.scene.kinematics().unwind(&mut turns, &end);
            }
            turns.iter_mut().zip(&step.path[0]).for_each(|(turn, first)| *turn -= first);
            step.trajectory.shift(&turns);
            step.path
                .iter_mut()
                .for_each(|config| config.iter_mut().zip(&turns).for_each(|(value, turn)| *value += turn));
            end.clone_from(&step.path[step.path.len() - 1]);
        }
        steps
    }
}
