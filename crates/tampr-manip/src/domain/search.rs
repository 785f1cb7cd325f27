//! Runs the search for a first plan, and turns its outcome into a [`Plan`].

use std::cell::{Cell, OnceCell};
use std::ops::ControlFlow;
use std::sync::{Arc, mpsc};

use tampr_search::{Ending, Outcome, Progress, Sampler, search};

use super::{Manipulation, Move};
use crate::{Experience, Plan, Scene, Status};

/// A plan of this few moves is found sooner than a second thread would pay for itself.
const MOVES_BEFORE_THREADING: usize = 4;

/// How to look for a plan. None of this but the seed and the experience changes which plan is found.
pub struct Search<'a> {
    /// The seed of every random choice.
    pub seed: u64,
    /// With more than one, motions are proved beside the search.
    pub threads: usize,
    /// Whether to search on after much sampling has found no way to do something that the goal needs.
    pub persists: bool,
    /// What to try first. It is passed over if it belongs to another robot.
    pub experience: Option<&'a Experience>,
    /// How the search is to end, once it has to.
    pub halt: &'a (dyn Fn() -> Option<Status> + Sync),
}

impl Search<'_> {
    /// The plan, or the causes of there being none. It has no `reason` or `seconds` yet.
    pub fn run(&self, scene: &Scene, mut on_progress: impl FnMut(&Progress)) -> Plan {
        let is_halted = &|| (self.halt)().is_some();
        std::thread::scope(|scope| {
            let (moves, prover) = (Cell::new(0), OnceCell::new());
            let spawn = || {
                let (sender, receiver) = mpsc::channel::<std::sync::Weak<Move>>();
                let prove = move || {
                    receiver.into_iter().filter_map(|it| it.upgrade()).for_each(|it| _ = it.steps(scene, is_halted))
                };
                // Without the thread, the search proves each move itself.
                _ = std::thread::Builder::new().spawn_scoped(scope, prove);
                sender
            };
            let on_move = |step: &Arc<Move>| {
                if moves.replace(moves.get() + 1) >= MOVES_BEFORE_THREADING && self.threads > 1 {
                    _ = prover.get_or_init(spawn).send(Arc::downgrade(step));
                }
            };
            let mut domain = Manipulation { on_move: &on_move, ..Manipulation::new(scene, is_halted) };
            domain.world.experience = self.experience.filter(|it| it.suits(scene.robot()));
            domain.troubles.persists = self.persists;
            let mut plan = Plan::new(scene.joints(), Vec::new());
            if let Some(causes) = domain.impossibility() {
                return Plan { status: Status::Impossible, causes, ..plan };
            }

            let Outcome { ending, mut steps, progress } = search(&mut domain, self.seed, |progress| {
                on_progress(progress);
                (self.halt)().map_or(ControlFlow::Continue(()), ControlFlow::Break)
            });
            (plan.stats.refinements, plan.stats.restarts) = (progress.refinements, progress.restarts);
            if ending == Ending::Solved {
                steps = domain.prune(steps, &mut Sampler::new(self.seed));
            }
            let steps =
                steps.iter().map_while(|step| step.steps(scene, is_halted).as_ref().ok()).flatten().cloned().collect();
            let status = match ending {
                Ending::Solved => return Plan { steps, ..plan },
                Ending::Hopeless => Status::Stuck,
                Ending::Stopped(status) => status,
            };
            Plan { status, causes: domain.difficulties(), partial: steps, ..plan }
        })
    }
}
