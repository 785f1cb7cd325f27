//! Runs the search for a first plan, and turns its outcome into a [`Plan`].

use std::ops::ControlFlow;
use std::sync::Arc;

use tampr_actions::{Actions, Timing};
use tampr_plan::{Plan, Status};
use tampr_scene::Scene;

use crate::moves::Move;
use crate::planning::Planning;
use crate::provers::with_provers;
use crate::rounds::{Ending, Outcome};
use crate::{Advisor, Heuristic, Progress};

/// How to look for a plan. Only the seed, the actions and the advisor change which plan is found.
pub struct Search<'a> {
    /// The seed of every random choice.
    pub seed: u64,
    /// With more than one, motions are found and proved beside the search.
    pub threads: usize,
    /// Whether to search on after much sampling has found no way to do something that the goal needs.
    pub persists: bool,
    /// What trajectories the steps get.
    pub timing: Timing,
    /// What the robot can do.
    pub actions: &'a Actions,
    /// What to try first.
    pub advisor: Option<&'a dyn Advisor>,
    /// A heuristic to do without, to measure what it is worth.
    pub without: Option<Heuristic>,
    /// How the search is to end, once it has to.
    pub halt: &'a (dyn Fn() -> Option<Status> + Sync),
}

/// The moves behind a plan, which an [`Improvement`](crate::Improvement) starts from.
#[derive(Clone, Default)]
pub struct Solution(pub(crate) Vec<Arc<Move>>);

impl Search<'_> {
    /// The plan, or the causes of there being none. It has no `reason` or `seconds` yet.
    pub fn run(&self, scene: &Scene, on_progress: impl FnMut(&Progress)) -> Plan {
        self.solve(scene, on_progress).0
    }

    /// The same, with the moves behind it.
    pub fn solve(&self, scene: &Scene, mut on_progress: impl FnMut(&Progress)) -> (Plan, Solution) {
        let halt = self.halt;
        let is_halted = &|| halt().is_some();
        let library = self.advisor.and_then(|advisor| advisor.paths());
        with_provers(self.threads.saturating_sub(1), (scene, library, self.timing), is_halted, |on_move| {
            let mut planning = Planning::new(scene, self.actions, is_halted);
            (planning.on_move, planning.advisor, planning.troubles.persists) = (on_move, self.advisor, self.persists);
            (planning.without, planning.timing) = (self.without, self.timing);
            if let Some(causes) = planning.impossibility() {
                return (Plan::unsolved(scene.joints(), Status::Impossible, causes), Solution::default());
            }
            self.advisor.iter().for_each(|advisor| advisor.confine(&mut planning.world));
            self.finish(planning, &mut on_progress)
        })
    }

    fn finish(&self, mut planning: Planning, on_progress: &mut dyn FnMut(&Progress)) -> (Plan, Solution) {
        let scene = planning.world.scene;
        let Outcome { ending, moves, progress } = planning.search(self.seed, |progress| {
            on_progress(progress);
            (self.halt)().map_or(ControlFlow::Continue(()), ControlFlow::Break)
        });
        let steps = planning.steps_of(&moves);
        let mut plan = match ending {
            // A move stands unproved only if an advisor has asked for that, and such a plan is of no use here.
            Ending::Solved if moves.iter().any(|taken| planning.prover().steps(taken).is_err()) => {
                Plan::unsolved(scene.joints(), Status::Stuck, Vec::new())
            }
            Ending::Solved => Plan::new(scene.joints(), steps),
            Ending::Hopeless | Ending::Stopped(_) => {
                let status = if let Ending::Stopped(status) = ending { status } else { Status::Stuck };
                let mut plan = Plan::unsolved(scene.joints(), status, planning.difficulties());
                plan.partial = steps;
                plan
            }
        };
        (plan.stats.refinements, plan.stats.restarts) = (progress.refinements, progress.restarts);
        (plan, Solution(moves))
    }
}
