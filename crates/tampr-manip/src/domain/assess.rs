//! Decides what is worth doing in a state. The relaxed plan says which tasks are to come, their witnesses say what is in
//! their way, and that changes the relaxed plan, until every task in it has a witness.

use tampr_pddl::Relaxation;
use tampr_robot::math::Vector;
use tampr_search::Sampler;

use super::abstraction::Abstraction;
use super::{Manipulation, State};
use crate::witness::{Snag, Task, Witness};

/// How often bodies are shared out among regions anew, if some region's share cannot be packed.
const RESHUFFLES: usize = 8;

impl Manipulation<'_> {
    pub(super) fn assess(&mut self, state: &mut State, sampler: &mut Sampler) -> Vec<(Task, f64)> {
        let _span = tracing::trace_span!("assess").entered();
        self.world.show(&state.moment);
        let (mut failed, is_halted, mut reshuffles) = (Vec::new(), self.is_halted, 0);
        // What has failed here, or often elsewhere, is planned around if it can be.
        let (mut avoided, mut avoids) = ([self.troubles.avoided(), state.full.clone()].concat(), true);
        let mut has_relented = false;
        loop {
            let excluded = [&self.troubles.ruled_out()[..], if avoids { &avoided } else { &[] }].concat();
            let abstraction = Abstraction::new(&self.model, &self.world, state, &excluded);
            let mut relaxation = Relaxation::new(&abstraction.task);
            let Some(plan) = relaxation.plan(&abstraction.task.initial) else {
                // The bodies that have found a place keep to it, while the others try what was avoided.
                if !std::mem::replace(&mut has_relented, true) && !avoided.is_empty() {
                    let is_rival = |task: &Task, it: &Witness| it.task != *task && it.task.body() == task.body();
                    avoided.retain(|task| failed.contains(task) || state.witnesses.iter().any(|it| is_rival(task, it)));
                    continue;
                } else if std::mem::take(&mut avoids) && !avoided.is_empty() {
                    continue;
                }
                // The witnesses lead through something that cannot go, so the next ones should look elsewhere.
                let blockers: Vec<usize> = state.witnesses.iter().flat_map(|witness| witness.blockers()).collect();
                blockers
                    .into_iter()
                    .filter(|&body| body >= self.world.scene.movable_count)
                    .for_each(|door| self.troubles.meet_shut_door(door));
                return Vec::new();
            };
            expect(state, plan.operators.iter().filter_map(|&operator| abstraction.meanings[operator]));
            let missing = self.unwitnessed(state, &failed);
            if missing.is_empty() || (self.is_halted)() {
                return self.rank(state, &abstraction, &mut relaxation, &plan);
            }
            let overflow = if avoids {
                self.overflow(state, &missing, (reshuffles > 0).then_some(&mut sampler.rng))
            } else {
                Vec::new()
            };
            if !overflow.is_empty() {
                state.full.extend(&overflow);
                avoided.extend(overflow);
                continue;
            }
            let is_laid_out = self.lay_out(state, &missing, sampler);
            if !is_laid_out
                && state.witnesses.is_empty()
                && failed.is_empty()
                && !state.full.is_empty()
                && reshuffles < RESHUFFLES
            {
                (avoided, reshuffles) = (self.troubles.avoided(), reshuffles + 1);
                state.full.clear();
                state.targets.clear();
                continue;
            }
            for task in missing.into_iter().take_while(|_| !is_halted()) {
                match self.find(state, task, false, sampler, |finder| finder.find(None)) {
                    Ok(witness) => state.adopt(&self.world, witness),
                    Err(snag) => {
                        state.full.extend((snag == Snag::NoRoom && !state.full.contains(&task)).then_some(task));
                        failed.push(task);
                        avoided.push(task);
                    }
                }
            }
        }
    }

    /// The pending tasks that need a witness and can have one by now, the nearest body first.
    fn unwitnessed(&self, state: &State, failed: &[Task]) -> Vec<Task> {
        let open = state.pending.iter().filter(|&&task| {
            state.witness(task).is_none()
                && !failed.contains(&task)
                && !state.awaits_support(task)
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

/// Records what the relaxed plan does, and drops what it has no use for.
fn expect(state: &mut State, tasks: impl Iterator<Item = Task> + Clone) {
    state.leaving =
        tasks.clone().filter_map(|task| if let Task::Hold(body) = task { Some(body) } else { None }).collect();
    state.pending = tasks.filter(|task| task.is_delivery() || task.body().is_none()).collect();
    let is_idle = |task: Task| !task.is_delivery() && task.body().is_some() && !state.expects(task);
    let idle: Vec<Task> = state.witnesses.iter().map(|witness| witness.task).filter(|&task| is_idle(task)).collect();
    state.forget(|witness| idle.contains(&witness.task));
    state.targets.retain(|(task, _)| state.pending.contains(task));
}
