//! Decides what is worth doing in a state. The relaxed plan says which tasks are to come, their witnesses say what is in
//! their way, and that changes the relaxed plan, until every task in it has a witness.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use tampr_pddl::Relaxation;
use tampr_robot::math::Vector;
use tampr_search::Sampler;

use super::abstraction::Abstraction;
use super::layout::{Sharing, region_kept};
use super::script::split;
use super::{Manipulation, State};
use crate::Scene;
use crate::witness::{Snag, Task, Witness};

/// The tasks that one assessment plans around while it can: what has failed here, or often elsewhere.
struct Avoidance {
    tasks: Vec<Task>,
    strictness: Strictness,
}

#[derive(Clone, Copy, PartialEq)]
enum Strictness {
    Full,
    /// The bodies that have found a place keep to it, while the others try what was avoided.
    Partial,
    None,
}

impl Manipulation<'_> {
    pub(super) fn assess(&mut self, state: &mut State, sampler: &mut Sampler) -> Vec<(Task, f64)> {
        let _span = tracing::trace_span!("assess").entered();
        self.world.show(&state.moment);
        let (mut failed, mut sharing) = (Vec::new(), Sharing::default());
        let tasks = [self.troubles.avoided(), state.full.clone()].concat();
        let mut avoided = Avoidance { tasks, strictness: Strictness::Full };
        loop {
            let (mut excluded, avoids) = (self.troubles.ruled_out(), avoided.strictness != Strictness::None);
            let ruled_out = excluded.len();
            if avoids {
                excluded.extend(avoided.tasks.iter().filter(|task| !self.choices.is_required(task)));
                excluded.extend(self.unmatched(state, &excluded));
            }
            let abstraction = Abstraction::new(&self.model, &self.world, state, &excluded);
            let mut relaxation = Relaxation::new(&abstraction.task);
            let is_untried = state.witnesses.is_empty() && failed.is_empty();
            let plan = relaxation.plan(&abstraction.task.initial);
            let Some(plan) = plan.filter(|_| self.write_script(state, &abstraction, sampler.effort)) else {
                if is_untried && sharing.retry(state) {
                    avoided.tasks = self.troubles.avoided();
                    continue;
                } else if excluded.len() > ruled_out {
                    avoided.relent(state, &failed);
                    continue;
                } else if !std::mem::take(&mut state.orders).is_empty() || state.script.take().is_some() {
                    // Orders come of samples, and the user's actions may need the opposite.
                    continue;
                }
                // The witnesses lead through something that cannot go, so the next ones should look elsewhere.
                let blockers = state.witnesses.iter().flat_map(|witness| witness.blockers());
                let doors = blockers.filter(|&body| body >= self.world.scene.movable_count);
                doors.for_each(|door| self.troubles.meet_shut_door(door));
                return Vec::new();
            };
            let relaxed = || plan.operators.iter().filter_map(|&operator| abstraction.meanings[operator]).collect();
            let tasks: IndexSet<Task, FxBuildHasher> = state.script.clone().map_or_else(relaxed, IndexSet::from_iter);
            expect(self.world.scene, state, tasks.iter().copied());
            let missing = self.unwitnessed(state, &failed);
            if missing.is_empty() || (self.is_halted)() {
                return match state.script.as_deref() {
                    Some(script) => Vec::from_iter(split(script).map(|(next, rest)| (next, rest.len() as f64))),
                    None => self.rank(state, &abstraction, &mut relaxation, &plan),
                };
            }
            let overflow = if avoids { self.overflow(state, &sharing, &failed, &mut sampler.rng) } else { Vec::new() };
            if !overflow.is_empty() {
                state.full.extend(&overflow);
                avoided.tasks.extend(overflow);
                continue;
            }
            if !self.lay_out(state, &missing, sampler) && is_untried && sharing.retry(state) {
                avoided.tasks = self.troubles.avoided();
                continue;
            }
            let failures = self.witness_all(state, missing, sampler);
            avoided.tasks.extend(&failures);
            failed.extend(failures);
        }
    }

    /// Looks for a witness of each task, and returns those that got none.
    fn witness_all(&mut self, state: &mut State, tasks: Vec<Task>, sampler: &mut Sampler) -> Vec<Task> {
        let (mut failed, is_halted) = (Vec::new(), self.is_halted);
        for task in tasks.into_iter().take_while(|_| !is_halted()) {
            match self.find(state, task, false, sampler, |finder| finder.find(None)) {
                Ok(witness) => state.adopt(&self.world, witness),
                Err(Snag::NoRoom) if self.start_layout_over(state, task) => break,
                Err(snag) => {
                    state.full.extend((snag == Snag::NoRoom && !state.full.contains(&task)).then_some(task));
                    failed.push(task);
                }
            }
        }
        failed
    }

    /// The pending tasks that need a witness and can have one by now, the nearest body first.
    fn unwitnessed(&self, state: &State, failed: &[Task]) -> Vec<Task> {
        let open = state.pending.iter().filter(|&&task| {
            state.witness(task).is_none()
                && !failed.contains(&task)
                && !state.awaits_support(&self.world, task)
                && !matches!(task, Task::Act(_))
        });
        let mut tasks: Vec<Task> = open.copied().collect();
        let robot = self.robot_position(state);
        let distance = |task: &Task| {
            task.body().map_or(0.0, |body| (state.moment.poses[body].translation.vector - robot).xy().norm())
        };
        tasks.sort_by(|a, b| distance(a).total_cmp(&distance(b)));
        tasks
    }

    pub(super) fn robot_position(&self, state: &State) -> Vector {
        let kinematics = self.world.scene.rig.kinematics();
        kinematics.pose(state.moment.standoff(), &kinematics.link(0)).translation.vector
    }
}

impl Avoidance {
    fn relent(&mut self, state: &State, failed: &[Task]) {
        let is_rival = |task: &Task, it: &Witness| it.task != *task && it.task.body() == task.body();
        self.tasks.retain(|task| failed.contains(task) || state.witnesses.iter().any(|it| is_rival(task, it)));
        self.strictness = if self.strictness == Strictness::Full { Strictness::Partial } else { Strictness::None };
    }
}

/// Records what the relaxed plan does, and drops what it has no use for.
fn expect(scene: &Scene, state: &mut State, tasks: impl Iterator<Item = Task> + Clone) {
    state.leaving =
        tasks.clone().filter_map(|task| if let Task::Hold(body) = task { Some(body) } else { None }).collect();
    state.pending = tasks.filter(|task| task.is_delivery() || task.body().is_none()).collect();
    let is_idle = |task: Task| !task.is_delivery() && task.body().is_some() && !state.expects(task);
    let idle: Vec<Task> = state.witnesses.iter().map(|witness| witness.task).filter(|&task| is_idle(task)).collect();
    state.forget(|witness| idle.contains(&witness.task));
    // A body that is in a region already may yet have to shift to its place in the layout.
    let (snapshot, pending) = (state.moment.snapshot(scene), &state.pending);
    let may_shift = |task: Task| {
        pending.iter().any(|it| it.destination() == task.destination()) && region_kept(snapshot, task).is_some()
    };
    state.targets.retain(|&(task, _)| pending.contains(&task) || may_shift(task));
}
