//! Pick and place as a [`Domain`] for the hybrid search.

mod abstraction;
mod assess;
mod choices;
mod failure;
mod floor;
mod improve;
mod layout;
mod perform;
mod proof;
mod prune;
mod rank;
mod relations;
mod script;
mod search;
mod sketch;
mod state;

use std::sync::{Arc, OnceLock};

use rand::RngExt;
use tampr_search::{Domain, Refinement, Sampler};

pub use floor::motion_floor;
pub use improve::Improvement;
pub(crate) use proof::proved;
pub use search::Search;
pub(crate) use sketch::{Follower, sketch};

use crate::Scene;
use crate::witness::{Destination, Finder, Hint, Moment, Outlook, Snag, Task, Witness, World};
use abstraction::Model;
use choices::Choices;
use failure::Troubles;
use proof::Move;
use state::State;

/// How many tries go into making each motion quicker, when a plan is being improved.
const HASTENING: usize = 60;
/// Every second round follows a [`script`], if the task is intricate. The first comes sooner if the search stalls this long.
const STALL_BEFORE_SCRIPT: usize = 10;

/// The search problem of one scene.
struct Manipulation<'a> {
    world: World<'a>,
    model: Model,
    choices: Choices,
    initial: State,
    /// Long computations poll this, and fail quickly once it returns true.
    is_halted: &'a dyn Fn() -> bool,
    /// Is shown each move, so that it can have it proved elsewhere.
    on_move: &'a dyn Fn(&Arc<Move>),
    troubles: Troubles,
    hint: Option<Hint>,
    /// How often the search has begun.
    rounds: usize,
    /// In a context: how many more failures it takes to give that up.
    patience: Option<usize>,
}

impl<'a> Manipulation<'a> {
    fn new(scene: &'a Scene, is_halted: &'a dyn Fn() -> bool) -> Self {
        let world = World::new(scene);
        let (model, initial) = (Model::new(scene), State::new(Moment::start(&world)));
        Self {
            choices: Choices::new(&world),
            world,
            model,
            initial,
            is_halted,
            on_move: &|_| {},
            troubles: Troubles::new(scene),
            hint: None,
            rounds: 0,
            patience: None,
        }
    }

    /// Runs `search` with a finder for the task.
    fn with_finder<T>(
        &mut self,
        state: &State,
        task: Task,
        is_due: bool,
        sampler: &mut Sampler,
        search: impl FnOnce(&mut Finder) -> T,
    ) -> T {
        // A body has one ghost, which shows where it is to stay rather than a place that it visits.
        for is_lasting in [false, true] {
            for (task, pose) in &state.targets {
                if let Some(body) = task.body().filter(|_| self.world.is_lasting(*task) == is_lasting) {
                    self.world.show_ghost(body, pose);
                }
            }
        }
        let outlook = state.outlook(&self.world, task, &self.troubles.stuck, is_due);
        let outlook = Outlook { immovable: &self.troubles.immovable, hint: self.hint.filter(|_| is_due), ..outlook };
        search(&mut Finder::new(&self.world, &state.moment, task, outlook, sampler, self.is_halted))
    }

    /// Like `with_finder`, and it records the outcome.
    fn find(
        &mut self,
        state: &State,
        task: Task,
        is_due: bool,
        sampler: &mut Sampler,
        search: impl FnOnce(&mut Finder) -> Result<Witness, Snag>,
    ) -> Result<Witness, Snag> {
        let found = self.with_finder(state, task, is_due, sampler, search);
        match &found {
            Ok(witness) => tracing::debug!(?task, blockers = ?witness.blockers().collect::<Vec<_>>(), "witness"),
            Err(snag) => self.record(task, *snag),
        }
        found
    }

    fn record(&mut self, task: Task, snag: Snag) {
        tracing::debug!(?task, ?snag, "failure");
        self.patience = self.patience.map(|failures| failures.saturating_sub(1));
        // Work that was cut short says nothing about the scene.
        if !(self.is_halted)() {
            self.troubles.record(task, snag);
        }
    }

    /// The move that a complete witness makes, still to be proved. The world must show the state.
    fn carry_out(&mut self, state: &State, witness: Witness, sampler: &mut Sampler) -> Option<Arc<Move>> {
        let (stages, after) = perform::perform(&self.world, &state.moment, &witness)
            .map_err(|snag| self.record(witness.task, snag))
            .ok()?;
        let routes = state.witnesses.iter().flat_map(|other| other.approach.iter().chain(&other.carry));
        let clears_a_route =
            routes.flat_map(|route| &route.blockers).any(|&blocker| Some(blocker) == witness.task.body());
        Some(Arc::new(Move {
            witness,
            after,
            offer: state.offer.clone(),
            clears_a_route,
            stages,
            obstacles: self.world.obstacles.clone(),
            clearance: self.world.clearance.clone(),
            seed: sampler.rng.random(),
            effort: sampler.effort,
            hastening: self.hint.map_or(0, |_| HASTENING),
            steps: OnceLock::new(),
        }))
    }

    /// A body could not be moved. If that happens again, the tasks that wait for it look for another way.
    fn give_up_on(&mut self, state: &State, task: Task, sampler: &Sampler) -> Refinement<State, Arc<Move>> {
        let Task::Put(body, Destination::Aside) = task else { return Refinement::Failed };
        let waits = |witness: &Witness| witness.blockers().any(|blocker| blocker == body);
        if !sampler.is_retry || !state.witnesses.iter().any(waits) {
            return Refinement::Failed;
        }
        self.troubles.stuck[body] += 1;
        let mut state = state.clone();
        state.forget(waits);
        Refinement::Informed(state)
    }
}

impl Domain for Manipulation<'_> {
    type State = State;
    type Action = Task;
    type Step = Arc<Move>;

    fn start(&mut self) -> State {
        self.rounds += 1;
        let is_scripted = self.choices.is_intricate && self.rounds.is_multiple_of(2);
        State { script: is_scripted.then(Vec::new), ..self.initial.clone() }
    }

    fn is_goal(&self, state: &State) -> bool {
        let snapshot = state.moment.snapshot(self.world.scene);
        self.world.scene.goal.holds(&|atom| snapshot.holds(atom))
    }

    fn options(&mut self, state: &mut State, sampler: &mut Sampler) -> Vec<(Task, f64)> {
        let mut options = self.assess(state, sampler);
        self.advise(state, &mut options, sampler);
        options
    }

    fn refine(&mut self, state: &State, &task: &Task, sampler: &mut Sampler) -> Refinement<State, Arc<Move>> {
        self.world.show(&state.moment);
        let (own, is_retry) = (state.witness(task), sampler.is_retry || self.hint.is_some());
        let ready = own.filter(|witness| !is_retry && witness.task.destination() != Some(Destination::Aside));
        let related = own.or_else(|| state.witnesses.iter().find(|witness| witness.task.body() == task.body()));
        let found = self.find(state, task, true, sampler, |finder| {
            let witness = match ready.cloned().map_or_else(|| finder.find(related), Ok) {
                Err(Snag::PlaceOutOfReach) if is_retry && task.is_delivery() => finder.find_backwards(),
                found => found,
            }?;
            if witness.is_blocked() { Ok(witness) } else { finder.complete(witness) }
        });
        let Ok(witness) = found else {
            self.investigate(task, sampler);
            return self.give_up_on(state, task, sampler);
        };
        if witness.is_blocked() {
            let mut state = state.clone();
            state.adopt(&self.world, witness);
            return Refinement::Informed(state);
        }

        match self.carry_out(state, witness, sampler) {
            Some(step) => {
                (self.on_move)(&step);
                Refinement::Advanced(state.after(&self.world, &step.witness, step.after.clone()), step)
            }
            None => Refinement::Failed,
        }
    }

    fn confirm(&mut self, step: &Arc<Move>) -> bool {
        if self.world.foresight.defers_proofs {
            return true;
        }
        step.steps(self.world.scene, self.is_halted)
            .as_ref()
            .map_err(|&snag| self.record(step.witness.task, snag))
            .is_ok()
    }

    fn abridge(&mut self, steps: &[Arc<Move>], sampler: &mut Sampler) -> Option<Vec<Arc<Move>>> {
        (sampler.effort, sampler.is_retry) = (1, false);
        self.prune(steps, sampler)
    }

    fn tolerance(&self) -> usize {
        if self.choices.is_intricate && self.rounds == 1 { STALL_BEFORE_SCRIPT } else { usize::MAX }
    }

    fn is_hopeless(&self) -> bool {
        self.troubles.is_hopeless || self.patience == Some(0)
    }
}
