//! Gives each task that applies in a state an estimate of the work left after it.

use rustc_hash::{FxHashMap, FxHashSet};
use tampr_pddl::{Relaxation, RelaxedPlan};

use super::abstraction::Abstraction;
use super::{Manipulation, State};
use crate::scene::Atom;
use crate::witness::{Destination, Task, Witness, World};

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
const DUE: f64 = 0.1;
const PER_SUPPORT: f64 = 0.05;
/// Where room is short, a search could go on shuffling the same few bodies.
const PARKED_AGAIN: f64 = 0.3;
const PER_LOG_COST: f64 = 0.002;
/// Each task that is weighed costs a relaxed plan, so a long job weighs only this many deliveries, and as many parkings.
const MOVES_WEIGHED: usize = 24;

/// A task that the abstraction allows now. A pick and the placement that follows it are one, since they share a grasp.
struct Candidate {
    task: Task,
    end: tampr_pddl::State,
    /// Whether the relaxed plan has a use for it.
    is_helpful: bool,
}

/// What a state says of each body, for looking up.
struct Standings<'a> {
    world: &'a World<'a>,
    state: &'a State,
    /// For a blocker: how many others the robot would meet before it, on the witness where that is fewest.
    ranks: FxHashMap<usize, usize>,
    targets: FxHashMap<Task, usize>,
    pending: FxHashSet<Task>,
}

impl Manipulation<'_> {
    /// Each task that the abstraction allows now, with the heuristic's value after it.
    pub(super) fn rank(
        &self,
        state: &State,
        abstraction: &Abstraction,
        relaxation: &mut Relaxation,
        plan: &RelaxedPlan,
    ) -> Vec<(Task, f64)> {
        let (standings, mut candidates) =
            (Standings::new(&self.world, state), self.candidates(state, abstraction, plan));
        candidates.sort_by_cached_key(|it| standings.targets.get(&it.task).copied());
        let mut order = Vec::from_iter(0..candidates.len());
        order.sort_by_cached_key(|&index| standings.lateness(candidates[index].task));

        let per_rank = if self.world.has_floor_bodies { PER_RANK_ON_FLOOR } else { PER_RANK };
        let mut estimates = vec![Some(value(abstraction, plan) + UNHELPFUL); candidates.len()];
        let mut spare = [ACTS_WEIGHED, MOVES_WEIGHED, MOVES_WEIGHED];
        for index in order.into_iter().filter(|&index| candidates[index].is_helpful) {
            let Candidate { task, ref end, .. } = candidates[index];
            let spare = &mut spare[if let Task::Act(_) = task { 0 } else { 1 + usize::from(task.is_delivery()) }];
            if *spare > 0 && !(self.is_halted)() {
                *spare -= 1;
                estimates[index] = after_acting(abstraction, relaxation, end.clone()).map(|(plan, acts)| {
                    // A stop on a body's way is of no use until something can be done there. Without actions of the
                    // user's, the stops are all one place.
                    let early = if self.world.scene.rules.is_empty() { -EARLY } else { EARLY };
                    let is_early = acts == 0 && task.is_delivery() && state.has_stops(task);
                    let rank = standings.rank(task).unwrap_or(0).min(MAX_RANK);
                    value(abstraction, &plan) + PER_ACT * acts as f64 + per_rank * rank as f64 - standings.urgency(task)
                        + if is_early { early } else { 0.0 }
                });
            }
        }
        // The estimates of moves count on the actions that are due, so those must really go first.
        let least = estimates.iter().flatten().fold(f64::INFINITY, |least, &it| least.min(it));
        for (Candidate { task, end, is_helpful }, estimate) in candidates.iter().zip(&mut estimates) {
            if let (Task::Act(_), true, Some(estimate)) = (task, is_helpful, estimate)
                && *estimate < value(abstraction, plan)
                && relaxation.plan(end).is_some_and(|after| after.operators.len() < plan.operators.len())
            {
                *estimate = estimate.min(least - DUE);
            }
        }
        let option = |(Candidate { task, .. }, estimate): (Candidate, Option<f64>)| {
            Some((task, estimate? + if standings.is_untimely(task) { UNHELPFUL } else { 0.0 }))
        };
        candidates.into_iter().zip(estimates).filter_map(option).collect()
    }

    fn candidates(&self, state: &State, abstraction: &Abstraction, plan: &RelaxedPlan) -> Vec<Candidate> {
        let Abstraction { task: ground, meanings } = abstraction;
        let tasks = || {
            ground
                .operators
                .iter()
                .zip(meanings)
                .enumerate()
                .filter_map(|(index, (it, &task))| Some((index, it, task?)))
        };
        let mut placements: FxHashMap<usize, Vec<_>> = FxHashMap::default();
        for (_, operator, task) in tasks() {
            if let Task::Put(body, _) = task {
                placements.entry(body).or_default().push((operator, task));
            }
        }
        let (used, mut candidates) = (FxHashSet::from_iter(&plan.operators), Vec::new());
        for (index, operator, task) in tasks() {
            let Some(next) = operator.apply(&ground.initial).filter(|_| !self.goes_in_a_circle(state, task)) else {
                continue;
            };
            let is_helpful = used.contains(&index) || task.destination().is_some() && state.moment.held.is_some();
            let Task::Hold(body) = task else {
                candidates.push(Candidate { task, end: next, is_helpful });
                continue;
            };
            // A door may open only once the body has been carried part of the way.
            let is_door = |blocker: &usize| *blocker >= self.world.scene.movable_count;
            let own = state.witnesses.iter().filter(|witness| witness.task.body() == Some(body));
            let is_shut_in = own.flat_map(Witness::delivering).any(|passage| passage.blockers.iter().any(is_door));
            if is_shut_in || self.world.literals.contains(&(Atom::Holding { body }, true)) {
                candidates.push(Candidate { task, end: next.clone(), is_helpful });
            }
            for &(placement, task) in placements.get(&body).into_iter().flatten() {
                candidates.extend(placement.apply(&next).map(|end| Candidate { task, end, is_helpful }));
            }
        }
        candidates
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
}

impl<'a> Standings<'a> {
    fn new(world: &'a World, state: &'a State) -> Self {
        let mut ranks = FxHashMap::default();
        for witness in state.witnesses.iter().filter(|witness| witness.is_blocked() && state.expects(witness.task)) {
            for (rank, blocker) in witness.blockers().enumerate() {
                ranks.entry(blocker).and_modify(|least: &mut usize| *least = rank.min(*least)).or_insert(rank);
            }
        }
        Self {
            world,
            state,
            ranks,
            targets: state.targets.iter().map(|(task, _)| *task).zip(0..).collect(),
            pending: state.pending.iter().copied().collect(),
        }
    }

    /// That of a body to be parked.
    fn rank(&self, task: Task) -> Option<usize> {
        self.ranks.get(&parked(task)?).copied()
    }

    /// Whether a body to be parked is in the way of a witness, or on top of another.
    fn clears_something(&self, task: Task) -> bool {
        self.rank(task).is_some() || self.state.moment.stacks.iter().any(|&[above, _]| Some(above) == parked(task))
    }

    /// Whether a task is a delivery that the relaxed plan does without, or onto a body that has still to move.
    fn is_untimely(&self, task: Task) -> bool {
        task.is_delivery() && !self.pending.contains(&task) || self.state.awaits_support(self.world, task)
    }

    /// An order in which to weigh tasks, with those that can be seen to be idle last.
    fn lateness(&self, task: Task) -> (bool, usize) {
        let is_idle = if parked(task).is_some() { !self.clears_something(task) } else { self.is_untimely(task) };
        (is_idle, self.rank(task).unwrap_or(0))
    }

    /// How much sooner than its equals a task should be taken. An action goes first, while it still applies. So does
    /// parking a body that has long to wait for its delivery, since one that has less may yet go there directly.
    fn urgency(&self, task: Task) -> f64 {
        let Some(body) = parked(task) else { return if let Task::Act(_) = task { ACTING_URGENCY } else { 0.0 } };
        let delivery = |body: usize| self.state.pending.iter().copied().find(|pending| pending.body() == Some(body));
        let support = |&task: &Task| delivery(self.world.supports(task).next()?);
        let supports = std::iter::successors(delivery(body), support).take(MAX_RANK).count();
        let sooner = if self.clears_something(task) { PER_SUPPORT * supports as f64 } else { 0.0 };
        sooner - if self.state.parked.contains(&body) { PARKED_AGAIN } else { 0.0 }
    }
}

fn parked(task: Task) -> Option<usize> {
    if let Task::Put(body, Destination::Aside) = task { Some(body) } else { None }
}

fn value(Abstraction { meanings, .. }: &Abstraction, plan: &RelaxedPlan) -> f64 {
    // The relaxed plan picks a body up once, however many places it has to visit.
    let deliveries =
        plan.operators.iter().filter_map(|&operator| meanings[operator].filter(|task| task.is_delivery())?.body());
    let mut bodies: Vec<usize> = deliveries.collect();
    bodies.sort_unstable();
    let repicks = bodies.windows(2).filter(|pair| pair[0] == pair[1]).count();
    (plan.operators.len() + repicks) as f64 + PER_LOG_COST * f64::from(plan.additive_cost).ln_1p()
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
