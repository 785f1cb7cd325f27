//! Decides what is worth doing in a state. The relaxed plan says which tasks are to come, their witnesses say what is in
//! their way, and that changes the relaxed plan, until every task in it has a witness.

use tampr_pddl::{Relaxation, RelaxedPlan};
use tampr_robot::math::Vector;
use tampr_search::Sampler;

use super::abstraction::Abstraction;
use super::{Manipulation, State};
use crate::scene::Atom;
use crate::witness::{Destination, Snag, Task};

/// How much worse than standing still an action looks, if the relaxed plan has no use for it.
const UNHELPFUL: f64 = 1.0;
/// Ties on the relaxed plan's length go first to the body that the robot meets first, then to the additive cost.
const PER_RANK: f64 = 0.03;
/// On a floor the nearer body is nearly always in the way of the further one.
const PER_RANK_ON_FLOOR: f64 = 0.3;
const MAX_RANK: usize = 8;
/// How many of the actions that apply are weighed, how many in a row are looked past, and what each of those counts for.
const ACTS_WEIGHED: usize = 6;
const ACTS_AHEAD: usize = 3;
const PER_ACT: f64 = 0.4;
const EARLY: f64 = 1.5;
const ACTING_URGENCY: f64 = 0.5;
const PER_SUPPORT: f64 = 0.05;
/// Where room is short, a search could go on shuffling the same few bodies.
const PARKED_AGAIN: f64 = 0.3;
const PER_LOG_COST: f64 = 0.002;
/// How often bodies are shared out among regions anew, if some region's share cannot be packed.
const RESHUFFLES: usize = 8;

impl Manipulation<'_> {
    pub(super) fn assess(&mut self, state: &mut State, sampler: &mut Sampler) -> Vec<(Task, f64)> {
        let _span = tracing::trace_span!("assess").entered();
        self.world.show(&state.moment);
        let (mut failed, is_halted, mut reshuffles) = (Vec::new(), self.is_halted, 0);
        // What has failed here, or often elsewhere, is planned around if it can be.
        let (mut avoided, mut avoids) = ([self.troubles.avoided(), state.full.clone()].concat(), true);
        loop {
            let excluded = [&self.troubles.ruled_out()[..], if avoids { &avoided } else { &[] }].concat();
            let abstraction = Abstraction::new(&self.model, &self.world, state, &excluded);
            let mut relaxation = Relaxation::new(&abstraction.task);
            let Some(plan) = relaxation.plan(&abstraction.task.initial) else {
                if std::mem::take(&mut avoids) && !avoided.is_empty() {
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
                && !awaits_support(state, task)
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

    fn goes_in_a_circle(&self, state: &State, task: Task) -> bool {
        let snapshot = state.moment.snapshot(self.world.scene);
        let rule = match task {
            Task::Act(rule) => rule,
            Task::Reach(pose) => return snapshot.holds(Atom::ToolAt { pose }),
            Task::Assume(posture) => return snapshot.holds(Atom::RobotAt { posture }),
            _ => return false,
        };
        let facts = snapshot.facts_after(&self.world.scene.rules[rule]);
        facts == state.moment.facts || state.earlier_facts.contains(&facts)
    }

    pub(super) fn robot_position(&self, state: &State) -> Vector {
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
        let value = |plan: &RelaxedPlan| {
            // The relaxed plan picks a body up once, however many places it has to visit.
            let deliveries = plan
                .operators
                .iter()
                .filter_map(|&operator| meanings[operator].filter(|task| task.is_delivery())?.body());
            let mut bodies: Vec<usize> = deliveries.collect();
            bodies.sort_unstable();
            let repicks = bodies.windows(2).filter(|pair| pair[0] == pair[1]).count();
            (plan.operators.len() + repicks) as f64 + PER_LOG_COST * f64::from(plan.additive_cost).ln_1p()
        };
        let applicable = |from| {
            let operators = ground.operators.iter().zip(meanings).enumerate();
            operators.filter_map(move |(index, (operator, &task))| Some((index, task?, operator.apply(&from)?)))
        };
        let per_rank = if self.world.has_floor_bodies { PER_RANK_ON_FLOOR } else { PER_RANK };
        let (mut options, mut acts_weighed) = (Vec::new(), 0);
        for (operator, task, next) in applicable(ground.initial.clone()) {
            if self.goes_in_a_circle(state, task) {
                continue;
            }
            let mut endings = vec![(task, next.clone())];
            if let Task::Hold(body) = task {
                endings.retain(|_| self.world.literals.contains(&(Atom::Holding { body }, true)));
                endings.extend(
                    applicable(next).map(|(_, task, end)| (task, end)).filter(|(task, _)| task.destination().is_some()),
                );
            }
            for (task, end) in endings {
                let is_helpful =
                    plan.operators.contains(&operator) || task.destination().is_some() && state.moment.held.is_some();
                acts_weighed += usize::from(is_helpful && matches!(task, Task::Act(_)));
                let is_spare = matches!(task, Task::Act(_)) && acts_weighed > ACTS_WEIGHED;
                let is_off_plan = task.is_delivery() && !state.pending.contains(&task);
                let mut waste = if awaits_support(state, task) || is_off_plan { UNHELPFUL } else { 0.0 };
                let estimate = match is_helpful && !is_spare && !(self.is_halted)() {
                    true => after_acting(abstraction, relaxation, end).map(|(plan, acts)| {
                        // A stop on a body's way is of no use until something can be done there.
                        waste += if acts == 0 && task.is_delivery() && state.has_stops(task) { EARLY } else { 0.0 };
                        value(&plan) + PER_ACT * acts as f64 + per_rank * rank_among_blockers(state, task) as f64
                            - urgency(state, task)
                    }),
                    false => Some(value(plan) + UNHELPFUL),
                };
                options.extend(estimate.map(|estimate| (task, estimate + waste)));
            }
        }
        options.sort_by_key(|(task, _)| state.targets.iter().position(|(planned, _)| planned == task));
        options
    }
}

/// The relaxed plan once those of the user's actions in it that apply have been taken, and their count. They cost little, and
/// whether they apply tells a delivery that is due from one that is too early.
fn after_acting(
    abstraction: &Abstraction,
    relaxation: &mut Relaxation,
    mut state: tampr_pddl::State,
) -> Option<(RelaxedPlan, usize)> {
    let (mut plan, mut taken) = (relaxation.plan(&state)?, 0);
    loop {
        let acts = plan
            .operators
            .iter()
            .filter(|&&operator| matches!(abstraction.meanings[operator], None | Some(Task::Act(_))));
        let better = acts
            .filter_map(|&operator| abstraction.task.operators[operator].apply(&state))
            .take(ACTS_WEIGHED)
            .find_map(|next| {
                Some((relaxation.plan(&next).filter(|after| after.operators.len() < plan.operators.len())?, next))
            });
        let Some(better) = better.filter(|_| taken < ACTS_AHEAD) else { return Some((plan, taken)) };
        taken += 1;
        (plan, state) = better;
    }
}

/// How much sooner than its equals a task should be taken. An action goes first, while it still applies. So does
/// parking a body that has long to wait for its delivery, since one that has less may yet go there directly.
fn urgency(state: &State, task: Task) -> f64 {
    let delivery = |body: usize| state.pending.iter().copied().find(|pending| pending.body() == Some(body));
    match task {
        Task::Act(_) => ACTING_URGENCY,
        Task::Put(body, Destination::Aside) => {
            let support =
                |&task: &Task| if let Task::Put(_, Destination::Body(below)) = task { delivery(below) } else { None };
            let supports = std::iter::successors(delivery(body), support).take(MAX_RANK).count();
            let is_stacked = state.moment.stacks.iter().any(|&[above, _]| above == body);
            let is_blocker =
                state.witnesses.iter().any(|it| state.expects(it.task) && it.blockers().any(|blocker| blocker == body));
            let sooner = if is_stacked || is_blocker { PER_SUPPORT * supports as f64 } else { 0.0 };
            sooner - if state.parked.contains(&body) { PARKED_AGAIN } else { 0.0 }
        }
        _ => 0.0,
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
