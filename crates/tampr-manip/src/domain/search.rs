//! Runs the search for a first plan, and turns its outcome into a [`Plan`].

use std::cell::{Cell, OnceCell};
use std::ops::ControlFlow;
use std::sync::{Arc, mpsc};

use tampr_networks::Decision;
use tampr_search::{Ending, Outcome, Progress, search};

use super::{Manipulation, Move};
use crate::{Experience, Notes, Plan, Scene, Status};

/// A plan of this few moves is found sooner than a second thread would pay for itself.
const MOVES_BEFORE_THREADING: usize = 4;
/// A context is given up for the whole problem after this many failures, or at the first restart.
const FAILURES_IN_CONTEXT: usize = 4;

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
        self.solve(scene, None, &mut on_progress).0
    }

    /// Plans with some exploring, and notes for a guide what was chosen, and how grasps and placements turned out.
    pub fn study(&self, scene: &Scene) -> (Plan, Notes) {
        self.solve(scene, Some(Notes::default()), &mut |_| {})
    }

    fn solve(&self, scene: &Scene, notes: Option<Notes>, on_progress: &mut dyn FnMut(&Progress)) -> (Plan, Notes) {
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
            let experience = self.experience.filter(|it| it.suits(scene.robot()));
            let domain = || {
                let mut domain = Manipulation { on_move: &on_move, ..Manipulation::new(scene, is_halted) };
                (domain.world.experience, domain.world.notes) = (experience, notes.clone().map(Into::into));
                domain.troubles.persists = self.persists;
                domain
            };
            let mut first = domain();
            if let Some(causes) = first.impossibility() {
                let plan = Plan { status: Status::Impossible, causes, ..Plan::new(scene.joints(), Vec::new()) };
                return (plan, Notes::default());
            }
            let contexts = experience.and_then(|it| it.contexts.as_ref());
            if !contexts.is_some_and(|it| it.confine(&mut first.world, &first.initial.moment.stacks)) {
                return self.finish(first, on_progress);
            }
            // What fails in a context says nothing of the scene, so nothing is investigated or carried over.
            (first.patience, first.troubles.persists) = (Some(FAILURES_IN_CONTEXT), true);
            let tried = self.finish(first, on_progress);
            if tried.0.status != Status::Stuck {
                return tried;
            }
            let (mut plan, notes) = self.finish(domain(), on_progress);
            plan.stats.refinements += tried.0.stats.refinements;
            plan.stats.restarts += 1;
            (plan, notes)
        })
    }

    fn finish(&self, mut domain: Manipulation, on_progress: &mut dyn FnMut(&Progress)) -> (Plan, Notes) {
        let (scene, is_confined) = (domain.world.scene, domain.patience.is_some());
        let Outcome { ending, steps: moves, progress } = search(&mut domain, self.seed, |progress| {
            on_progress(progress);
            let halt = (self.halt)().or((is_confined && progress.restarts > 0).then_some(Status::Stuck));
            halt.map_or(ControlFlow::Continue(()), ControlFlow::Break)
        });
        let mut notes = domain.world.notes.take().unwrap_or_default().into_inner();
        let mut plan = Plan::new(scene.joints(), Vec::new());
        (plan.stats.refinements, plan.stats.restarts) = (progress.refinements, progress.restarts);
        let steps = moves.iter().map_while(|step| step.steps(scene, domain.is_halted).as_ref().ok());
        let steps = steps.flatten().cloned().collect();
        let status = match ending {
            Ending::Solved => {
                notes.decisions.extend(moves.iter().zip((1..=moves.len()).rev()).filter_map(|(step, remaining)| {
                    let (task, (graph, tasks)) = (step.witness.task, &**step.offer.as_ref()?);
                    let taken = tasks.iter().position(|&offered| offered == task)?;
                    Some(Decision { graph: graph.clone(), taken, value: -(remaining as f32) })
                }));
                return (Plan { steps, ..plan }, notes);
            }
            Ending::Hopeless => Status::Stuck,
            Ending::Stopped(status) => status,
        };
        (Plan { status, causes: domain.difficulties(), partial: steps, ..plan }, notes)
    }
}
