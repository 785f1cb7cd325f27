//! Decides what is worth doing in a state. The relaxed plan says which tasks are to come, their witnesses say what is in
//! their way, and that changes the relaxed plan, until every task in it has a witness.

use tampr_pddl::{Relaxation, RelaxedPlan};
use tampr_robot::math::Vector;
use tampr_search::Sampler;

use super::abstraction::Abstraction;
use super::{Manipulation, State};
use crate::scene::Atom;
use crate::witness::{Destination, Task, pack};

/// How much worse than standing still an action looks, if the relaxed plan has no use for it.
const UNHELPFUL: f64 = 1.0;
/// Ties on the relaxed plan's length go first to the body that the robot meets first, then to the additive cost.
const PER_RANK: f64 = 0.03;
const MAX_RANK: usize = 8;
const PER_LOG_COST: f64 = 0.002;

impl Manipulation<'_> {
    pub(super) fn assess(&mut self, state: &mut State, sampler: &mut Sampler) -> Vec<(Task, f64)> {
        let _span = tracing::trace_span!("assess").entered();
        self.world.show(&state.moment);
        let (mut failed, mut avoids_failed) = (Vec::new(), true);
        loop {
            let abstraction =
                Abstraction::new(&self.pddl, &self.world, state, if avoids_failed { &failed } else { &[] });
            let mut relaxation = Relaxation::new(&abstraction.task);
            let Some(plan) = relaxation.plan(&abstraction.task.initial) else {
                if !std::mem::take(&mut avoids_failed) || failed.is_empty() {
                    return Vec::new();
                }
                continue;
            };
            expect(state, plan.operators.iter().map(|&operator| abstraction.meanings[operator]));
            let missing = self.unwitnessed(state, &failed);
            if missing.is_empty() || (self.is_halted)() {
                return self.rank(state, &abstraction, &mut relaxation, &plan);
            }
            self.lay_out(state, &missing, sampler);
            for task in missing {
                match self.find(state, task, false, sampler, |finder| finder.find(None)) {
                    Some(witness) => state.adopt(&self.world, witness),
                    None => failed.push(task),
                }
            }
        }
    }

    /// The pending tasks that need a witness and can have one by now, the nearest body first.
    fn unwitnessed(&self, state: &State, failed: &[Task]) -> Vec<Task> {
        let open = state
            .pending
            .iter()
            .filter(|&&task| state.witness(task).is_none() && !failed.contains(&task) && !awaits_support(state, task));
        let mut tasks: Vec<Task> = open.copied().collect();
        let robot = self.robot_position(state);
        let distance = |task: &Task| {
            task.body().map_or(0.0, |body| (state.moment.poses[body].translation.vector - robot).xy().norm())
        };
        tasks.sort_by(|a, b| distance(a).total_cmp(&distance(b)));
        tasks
    }

    /// Gives targets to the tasks that must share a tight region.
    fn lay_out(&self, state: &mut State, missing: &[Task], sampler: &mut Sampler) {
        for region in 0..self.world.scene.regions.len() {
            let is_into = |task: &Task| task.destination() == Some(Destination::Region(region));
            let bodies: Vec<usize> =
                missing.iter().filter(|task| is_into(task)).filter_map(|task| task.body()).collect();
            if bodies.len() > 1 && !state.targets.iter().any(|(task, _)| is_into(task)) {
                let poses = pack(
                    self.world.scene,
                    &state.moment,
                    (region, self.robot_position(state)),
                    [&bodies, &state.leaving],
                    sampler,
                );
                state.targets.extend(
                    poses
                        .into_iter()
                        .flatten()
                        .map(|(body, pose)| (Task::Put(body, Destination::Region(region)), pose)),
                );
            }
        }
    }

    fn robot_position(&self, state: &State) -> Vector {
        let kinematics = self.world.scene.rig.kinematics();
        kinematics.pose(state.moment.standoff(), &kinematics.link(0)).translation.vector
    }

    /// Each task that the abstraction allows now, with the heuristic's value after it. A pick and the placement that
    /// follows it are one task, since they share a grasp.
    fn rank(
        &self,
        state: &State,
        abstraction: &Abstraction,
        relaxation: &mut Relaxation,
        plan: &RelaxedPlan,
    ) -> Vec<(Task, f64)> {
        let Abstraction { task: ground, meanings } = abstraction;
        let value =
            |plan: &RelaxedPlan| plan.operators.len() as f64 + PER_LOG_COST * f64::from(plan.additive_cost).ln_1p();
        let applicable = |from| {
            let operators = ground.operators.iter().zip(meanings).enumerate();
            operators.filter_map(move |(index, (operator, &task))| Some((index, task, operator.apply(&from)?)))
        };
        let mut options = Vec::new();
        for (operator, task, next) in applicable(ground.initial.clone()) {
            let mut endings = vec![(task, next.clone())];
            if let Task::Hold(body) = task {
                endings.retain(|_| self.world.literals.contains(&(Atom::Holding { body }, true)));
                endings.extend(
                    applicable(next).map(|(_, task, end)| (task, end)).filter(|(task, _)| task.destination().is_some()),
                );
            }
            for (task, end) in endings {
                let estimate = match plan.operators.contains(&operator)
                    || task.destination().is_some() && state.moment.held.is_some()
                {
                    true => relaxation
                        .plan(&end)
                        .map(|plan| value(&plan) + PER_RANK * rank_among_blockers(state, task) as f64),
                    false => Some(value(plan) + UNHELPFUL),
                };
                let waste = if awaits_support(state, task) { UNHELPFUL } else { 0.0 };
                options.extend(estimate.map(|estimate| (task, estimate + waste)));
            }
        }
        options.sort_by_key(|(task, _)| state.targets.iter().position(|(planned, _)| planned == task));
        options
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

/// Whether a task stacks a body on one that has still to move.
fn awaits_support(state: &State, task: Task) -> bool {
    matches!(task, Task::Put(_, Destination::Body(support)) if state.leaving.contains(&support))
}

/// For a body to be parked: how many others the robot would meet before it, on the witness where that is fewest.
fn rank_among_blockers(state: &State, task: Task) -> usize {
    let Task::Put(body, Destination::Aside) = task else { return 0 };
    let expected = state.witnesses.iter().filter(|witness| state.expects(witness.task));
    expected
        .filter_map(|witness| witness.blockers().position(|blocker| blocker == body))
        .min()
        .unwrap_or(0)
        .min(MAX_RANK)
}
