//! Gives each action that applies in a state an estimate of the work left after it.

use rustc_hash::{FxHashMap, FxHashSet};
use tampr_actions::{Aim, CollisionWorld, GroundAction};
use tampr_pddl::{Relaxation, RelaxedPlan};
use tampr_plan::Event;

use crate::SearchState;
use crate::planning::Planning;
use crate::symbolic::Abstraction;

/// How much worse than standing still an action looks, if the relaxed plan has no use for it.
const UNHELPFUL: f64 = 1.0;
/// Ties on the relaxed plan's length go first to the body that the robot meets first, then to the additive cost.
const PER_RANK: f64 = 0.03;
/// On a floor the nearer body is nearly always in the way of the further one.
const PER_RANK_ON_FLOOR: f64 = 0.3;
const MAX_RANK: usize = 8;
/// At most this many of the user's own actions are evaluated in one state.
const ACTS_WEIGHED: usize = 6;
/// Such an action may help only after others, so up to this many in a row are tried out. Each adds `PER_ACT` to the estimate.
const ACTS_AHEAD: usize = 3;
const PER_ACT: f64 = 0.4;
const EARLY: f64 = 1.5;
const ACTING_URGENCY: f64 = 0.5;
const DUE: f64 = 0.1;
const PER_SUPPORT: f64 = 0.05;
/// Where room is short, a search could go on shuffling the same few bodies.
const PARKED_AGAIN: f64 = 0.3;
const PER_LOG_COST: f64 = 0.002;
/// Each action that is weighed costs a relaxed plan, so a long job weighs only this many deliveries, and as many parkings.
const MOVES_WEIGHED: usize = 24;

/// An action that the abstraction allows now. A pick and the placement that follows it are one, since they share a grasp.
struct Choice {
    ground: GroundAction,
    end: tampr_pddl::State,
    /// Whether the relaxed plan has a use for it.
    is_helpful: bool,
}

/// What a state says of each body, for looking up.
struct Standings<'a> {
    world: &'a CollisionWorld<'a>,
    state: &'a SearchState,
    /// For a blocker: how many others the robot would meet before it, on the candidate where that is fewest.
    ranks: FxHashMap<usize, usize>,
    targets: FxHashMap<Aim, usize>,
    pending: FxHashSet<GroundAction>,
}

impl Planning<'_> {
    /// Each action that the abstraction allows now, with the heuristic's value after it.
    pub(crate) fn rank(
        &self,
        state: &SearchState,
        abstraction: &Abstraction,
        relaxation: &mut Relaxation,
        plan: &RelaxedPlan,
    ) -> Vec<(GroundAction, f64)> {
        let (standings, mut choices) = (Standings::new(&self.world, state), self.choices(state, abstraction, plan));
        choices.sort_by_cached_key(|it| standings.targets.get(&it.ground.aim).copied());
        let mut order = Vec::from_iter(0..choices.len());
        order.sort_by_cached_key(|&index| standings.lateness(choices[index].ground));

        let per_rank = if self.world.has_floor_bodies { PER_RANK_ON_FLOOR } else { PER_RANK };
        let mut estimates = vec![Some(value(abstraction, plan) + UNHELPFUL); choices.len()];
        let mut spare = [ACTS_WEIGHED, MOVES_WEIGHED, MOVES_WEIGHED];
        for index in order.into_iter().filter(|&index| choices[index].is_helpful) {
            let Choice { ground, ref end, .. } = choices[index];
            let spare = &mut spare[if ground.aim.is_rule() { 0 } else { 1 + usize::from(ground.aim.is_delivery()) }];
            if *spare > 0 && !(self.is_halted)() {
                *spare -= 1;
                estimates[index] = after_acting(abstraction, relaxation, end.clone()).map(|(plan, acts)| {
                    // A stop on a body's way is of no use until something can be done there. Without actions of the
                    // user's, the stops are all one place.
                    let early = if self.world.scene.rules.is_empty() { -EARLY } else { EARLY };
                    let is_early = acts == 0 && ground.aim.is_delivery() && state.has_stops(ground.aim);
                    let rank = standings.rank(ground).unwrap_or(0).min(MAX_RANK);
                    value(abstraction, &plan) + PER_ACT * acts as f64 + per_rank * rank as f64
                        - standings.urgency(ground)
                        + if is_early { early } else { 0.0 }
                });
            }
        }
        // The estimates of moves count on the actions that are due, so those must really go first.
        let least = estimates.iter().flatten().fold(f64::INFINITY, |least, &it| least.min(it));
        for (Choice { ground, end, is_helpful }, estimate) in choices.iter().zip(&mut estimates) {
            if let Some(estimate) = estimate.as_mut().filter(|_| ground.aim.is_rule() && *is_helpful)
                && *estimate < value(abstraction, plan)
                && relaxation.plan(end).is_some_and(|after| after.operators.len() < plan.operators.len())
            {
                *estimate = estimate.min(least - DUE);
            }
        }
        let option = |(Choice { ground, .. }, estimate): (Choice, Option<f64>)| {
            Some((ground, estimate? + if standings.is_untimely(ground) { UNHELPFUL } else { 0.0 }))
        };
        choices.into_iter().zip(estimates).filter_map(option).collect()
    }

    fn choices(&self, state: &SearchState, abstraction: &Abstraction, plan: &RelaxedPlan) -> Vec<Choice> {
        let (symbolic, entries) = (&abstraction.task, &abstraction.entries);
        let mut sequels: FxHashMap<GroundAction, Vec<usize>> = FxHashMap::default();
        for (index, prefix) in entries.iter().enumerate().filter_map(|(index, entry)| Some((index, entry.prefix?))) {
            sequels.entry(prefix).or_default().push(index);
        }
        let (used, mut choices) = (FxHashSet::from_iter(&plan.operators), Vec::new());
        for (index, (operator, entry)) in symbolic.operators.iter().zip(entries).enumerate() {
            let ground = entry.ground;
            let Some(next) = operator.apply(&symbolic.initial).filter(|_| !self.goes_in_a_circle(state, ground.aim))
            else {
                continue;
            };
            let is_helpful = used.contains(&index) || entry.prefix.is_some();
            let sequels = sequels.get(&ground).map_or(&[][..], Vec::as_slice);
            if sequels.is_empty() || self.is_wanted_alone(state, ground.aim) {
                choices.push(Choice { ground, end: next.clone(), is_helpful });
            }
            for &sequel in sequels {
                let end = symbolic.operators[sequel].apply(&next);
                choices.extend(end.map(|end| Choice { ground: entries[sequel].ground, end, is_helpful }));
            }
        }
        choices
    }

    /// Whether an action that others begin with is worth taking by itself: because a condition asks for its effect, or
    /// because a conditional body may go only once the action's own has been carried part of the way.
    fn is_wanted_alone(&self, state: &SearchState, aim: Aim) -> bool {
        let own = state.candidates.iter().filter(|candidate| candidate.ground.aim.body() == aim.body());
        let mut blockers = own.flat_map(|candidate| candidate.delivering()).flat_map(|path| &path.blockers);
        blockers.any(|&blocker| self.world.scene.is_fixed(blocker))
            || matches!(aim, Aim::Make(atom, value) if self.world.literals.contains(&(atom, value)))
    }

    fn goes_in_a_circle(&self, state: &SearchState, aim: Aim) -> bool {
        let (scene, snapshot) = (self.world.scene, &state.snapshot);
        match aim {
            Aim::Make(atom, value) => aim.body().is_none() && snapshot.holds(scene, atom) == value,
            Aim::Park(_) => false,
            Aim::Rule(rule) => {
                let mut after = snapshot.state.clone();
                after.trigger(scene, Event::Rule(rule));
                after.facts == snapshot.facts || state.earlier_facts.contains(&after.facts)
            }
        }
    }
}

impl<'a> Standings<'a> {
    fn new(world: &'a CollisionWorld, state: &'a SearchState) -> Self {
        let mut ranks = FxHashMap::default();
        for candidate in
            state.candidates.iter().filter(|candidate| candidate.is_blocked() && state.expects(candidate.ground))
        {
            for (rank, blocker) in candidate.blockers().enumerate() {
                ranks.entry(blocker).and_modify(|least: &mut usize| *least = rank.min(*least)).or_insert(rank);
            }
        }
        Self {
            world,
            state,
            ranks,
            targets: state.targets.iter().map(|(aim, _)| *aim).zip(0..).collect(),
            pending: state.pending.iter().copied().collect(),
        }
    }

    /// That of a body to be parked.
    fn rank(&self, ground: GroundAction) -> Option<usize> {
        self.ranks.get(&ground.aim.parked()?).copied()
    }

    /// Whether a body to be parked is in the way of a candidate, or on top of another.
    fn clears_something(&self, ground: GroundAction) -> bool {
        self.rank(ground).is_some()
            || self.state.snapshot.supports.iter().any(|&[above, _]| Some(above) == ground.aim.parked())
    }

    /// Whether an action is a delivery that the relaxed plan does without, or onto a body that has still to move.
    fn is_untimely(&self, ground: GroundAction) -> bool {
        ground.aim.is_delivery() && !self.pending.contains(&ground) || self.state.awaits_support(self.world, ground.aim)
    }

    /// An order in which to weigh actions, with those that can be seen to be idle last.
    fn lateness(&self, ground: GroundAction) -> (bool, usize) {
        let is_idle =
            if ground.aim.parked().is_some() { !self.clears_something(ground) } else { self.is_untimely(ground) };
        (is_idle, self.rank(ground).unwrap_or(0))
    }

    /// How much sooner than its equals an action should be taken. An action goes first, while it still applies. So does
    /// parking a body that has long to wait for its delivery, since one that has less may yet go there directly.
    fn urgency(&self, ground: GroundAction) -> f64 {
        let Some(body) = ground.aim.parked() else { return if ground.aim.is_rule() { ACTING_URGENCY } else { 0.0 } };
        let delivery =
            |body: usize| self.state.pending.iter().copied().find(|pending| pending.aim.body() == Some(body));
        let support = |&ground: &GroundAction| delivery(self.world.supports(ground.aim).next()?);
        let supports = std::iter::successors(delivery(body), support).take(MAX_RANK).count();
        let sooner = if self.clears_something(ground) { PER_SUPPORT * supports as f64 } else { 0.0 };
        sooner - if self.state.parked.contains(&body) { PARKED_AGAIN } else { 0.0 }
    }
}

fn value(abstraction: &Abstraction, plan: &RelaxedPlan) -> f64 {
    // The relaxed plan picks a body up once, however many places it has to visit.
    let deliveries =
        plan.operators.iter().filter_map(|&operator| abstraction.meaning(operator).aim.delivered()?.subject());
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
        let acts = plan.operators.iter().filter(|&&operator| abstraction.meaning(operator).aim.is_rule());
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
