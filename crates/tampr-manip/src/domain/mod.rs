//! Pick and place as a [`Domain`] for the hybrid search.

mod abstraction;
mod assess;
mod explain;
mod perform;
mod state;

use std::collections::BTreeMap;

use rand::SeedableRng;
use tampr_motion::MotionPlanner;
use tampr_search::{Domain, Refinement, Rng, Sampler};

use crate::witness::{Cause, Destination, Finder, Moment, Task, Witness, World};
use crate::{Scene, Step};
use state::State;

/// The search problem of one scene.
pub struct Manipulation<'a> {
    world: World<'a>,
    pddl: tampr_pddl::Domain,
    initial: State,
    is_halted: &'a dyn Fn() -> bool,
    /// How often each body could not be moved. Witnesses learn to avoid such bodies, across restarts too.
    stuck: Vec<u32>,
    failures: BTreeMap<(Task, Cause), usize>,
}

impl<'a> Manipulation<'a> {
    /// Long computations poll `is_halted`, and fail quickly once it returns true.
    pub fn new(scene: &'a Scene, is_halted: &'a dyn Fn() -> bool) -> Self {
        Self {
            world: World::new(scene),
            pddl: abstraction::domain(),
            initial: State::new(Moment::start(scene)),
            is_halted,
            stuck: vec![0; scene.movable_count],
            failures: BTreeMap::new(),
        }
    }

    /// Runs `search` with a finder for the task, and records the cause if it fails.
    fn find(
        &mut self,
        state: &State,
        task: Task,
        is_due: bool,
        sampler: &mut Sampler,
        search: impl FnOnce(&mut Finder) -> Result<Witness, Cause>,
    ) -> Option<Witness> {
        for (body, pose) in state.targets.iter().filter_map(|(task, pose)| Some((task.body()?, pose))) {
            self.world.show_ghost(body, pose);
        }
        let outlook = state.outlook(&self.world, task, &self.stuck, is_due);
        let found = search(&mut Finder::new(&self.world, &state.moment, task, outlook, sampler, self.is_halted));
        if let Ok(witness) = &found {
            tracing::debug!(?task, blockers = ?witness.blockers().collect::<Vec<_>>(), "witness");
        }
        found.map_err(|cause| self.record(task, cause)).ok()
    }

    fn record(&mut self, task: Task, cause: Cause) {
        tracing::debug!(?task, ?cause, "failure");
        // Work that was cut short says nothing about the scene.
        if !(self.is_halted)() {
            *self.failures.entry((task, cause)).or_default() += 1;
        }
    }

    /// A body could not be moved. If that happens again, the tasks that wait for it look for another way.
    fn give_up_on(&mut self, state: &State, task: Task, sampler: &Sampler) -> Refinement<State, Vec<Step>> {
        let Task::Put(body, Destination::Aside) = task else { return Refinement::Failed };
        let waits = |witness: &Witness| witness.blockers().any(|blocker| blocker == body);
        if !sampler.is_retry || !state.witnesses.iter().any(waits) {
            return Refinement::Failed;
        }
        self.stuck[body] += 1;
        let mut state = state.clone();
        state.forget(waits);
        Refinement::Informed(state)
    }
}

impl Domain for Manipulation<'_> {
    type State = State;
    type Action = Task;
    type Step = Vec<Step>;

    fn start(&mut self) -> State {
        self.initial.clone()
    }

    fn is_goal(&self, state: &State) -> bool {
        state.moment.snapshot(self.world.scene).is_goal()
    }

    fn options(&mut self, state: &mut State, sampler: &mut Sampler) -> Vec<(Task, f64)> {
        self.assess(state, sampler)
    }

    fn refine(&mut self, state: &State, &task: &Task, sampler: &mut Sampler) -> Refinement<State, Vec<Step>> {
        self.world.show(&state.moment);
        let own = state.witness(task);
        let ready = own.filter(|witness| !sampler.is_retry && witness.task.destination() != Some(Destination::Aside));
        let related = own.or_else(|| state.witnesses.iter().find(|witness| witness.task.body() == task.body()));
        let found = self.find(state, task, true, sampler, |finder| {
            let witness = ready.cloned().map_or_else(|| finder.find(related), Ok)?;
            if witness.is_blocked() { Ok(witness) } else { finder.complete(witness) }
        });
        let Some(witness) = found else { return self.give_up_on(state, task, sampler) };
        if witness.is_blocked() {
            let mut state = state.clone();
            state.adopt(&self.world, witness);
            return Refinement::Informed(state);
        }

        let world = &self.world;
        let checker = world.checker(&world.fixed | &world.movable);
        let rng = Rng::from_rng(&mut sampler.rng);
        let mut motion = MotionPlanner { checker, rng, effort: sampler.effort, is_halted: self.is_halted };
        match perform::perform(world, &state.moment, &witness, &mut motion) {
            Ok((steps, moment)) => Refinement::Advanced(state.after(world, task, moment), steps),
            Err(cause) => {
                self.record(task, cause);
                Refinement::Failed
            }
        }
    }
}
