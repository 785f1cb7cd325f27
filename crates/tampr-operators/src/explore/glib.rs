//! Goal-literal babbling (Chitnis and others, AAAI 2021): plan to a goal, and there take an action that has never been
//! taken where that goal held.

use std::sync::Arc;

use rand::seq::{IndexedRandom, IteratorRandom, SliceRandom};
use rustc_hash::{FxHashMap, FxHashSet};
use tampr_pddl::{Domain, Effect, Fact, Formula, Problem};

use super::Moment;
use super::goals::Goal;
use crate::planning::{Future, solve};
use crate::world::{Call, State, Transition, World};
use crate::{Model, Rng};

/// The goals that are planned for before acting at random, and the states that each search may visit.
const TRIES: usize = 100;
const EFFORT: usize = 500;
/// The mutex filter's rollouts, and the steps in each.
const ROLLOUTS: usize = 35;
/// An action is paired with at most this many lifted goals, the shortest first.
const MAX_GOALS: usize = 20_000;

#[derive(Default)]
pub(super) struct Glib {
    /// The lifted pairs that are still novel. They are listed at the first plan.
    novel: Option<Vec<Pair>>,
    /// For each ground action, the facts that have held where it was taken. Names outlast an episode.
    taken: FxHashMap<String, FxHashSet<String>>,
    filters: Option<Filters>,
}

struct Pair {
    action: usize,
    goal: Goal,
    /// Whether the present filters, or a search under them, have ruled the goal out. `None` is not yet asked.
    is_ruled_out: Option<bool>,
}

/// What one model says of the goals in one episode.
struct Filters {
    model: Model,
    world: Arc<World>,
    /// Whether some operator changes each predicate.
    is_fluent: Vec<bool>,
    /// The states of random rollouts in the model. They are made when a goal of two atoms needs them.
    samples: Option<Vec<State>>,
    unreachable: FxHashSet<Fact>,
}

impl Glib {
    pub(super) fn observe(&mut self, Transition { world, before, call, .. }: &Transition) {
        let is_seen = |pair: &Pair| {
            pair.action == call.action && pair.goal.matches(world, before, &call.arguments, &mut |_| true)
        };
        match &mut self.novel {
            Some(novel) => novel.retain(|pair| !is_seen(pair)),
            None => self.taken.entry(name(world, call)).or_default().extend(world.texts(before.facts())),
        }
    }

    pub(super) fn plan_lifted(&mut self, model: &Model, moment: &Moment, rng: &mut Rng) -> Vec<Call> {
        let novel = self.novel.get_or_insert_with(|| pairs(model.domain(), rng));
        let filters = Filters::refreshed(&mut self.filters, model, moment, || {
            novel.iter_mut().for_each(|pair| pair.is_ruled_out = None);
        });
        let Moment { world, .. } = moment;
        let mut tries = 0;
        for Pair { action, goal, is_ruled_out } in novel {
            if *is_ruled_out.get_or_insert_with(|| filters.is_static(goal) || filters.is_mutex(goal, moment, rng)) {
                continue;
            }
            if let Some((mut calls, end)) = reach(model, moment, goal.formula()) {
                let mut ways = Vec::new();
                goal.matches(world, &end, &[], &mut |way| {
                    ways.push(way.clone());
                    false
                });
                let random = world.random_binding(&model.domain().actions[*action].parameters, rng);
                if let Some((way, random)) = ways.choose(rng).zip(random) {
                    let arguments = way.iter().zip(random).map(|(bound, random)| bound.unwrap_or(random)).collect();
                    calls.push(Call { action: *action, arguments });
                    return calls;
                }
            }
            *is_ruled_out = Some(true);
            tries += 1;
            if tries == TRIES {
                break;
            }
        }
        Vec::new()
    }

    pub(super) fn plan_ground(&mut self, model: &Model, moment: &Moment, rng: &mut Rng) -> Vec<Call> {
        let (filters, world) = (Filters::refreshed(&mut self.filters, model, moment, || {}), &moment.world);
        let fluents = model.domain().predicates.iter().enumerate().filter(|(index, _)| filters.is_fluent[*index]);
        let fluents: Vec<_> = fluents.collect();
        let mut draw = || {
            let &(predicate, signature) =
                fluents.choose_weighted(rng, |(_, it)| world.count(&it.parameters) as f64).ok()?;
            Some((Fact::new(predicate, &world.random_binding(&signature.parameters, rng)?), world.random_call(rng)?))
        };
        let is_novel = |(fact, call): &(Fact, Call)| {
            let text = world.texts(std::slice::from_ref(fact));
            self.taken.get(&name(world, call)).is_none_or(|seen| text.iter().any(|text| !seen.contains(text)))
        };
        for (fact, call) in std::iter::from_fn(&mut draw).take(10 * TRIES).filter(is_novel).take(TRIES) {
            if !filters.unreachable.contains(&fact) {
                match reach(model, moment, fact.clone().into()) {
                    Some((calls, _)) => return [calls, vec![call]].concat(),
                    None => _ = filters.unreachable.insert(fact),
                }
            }
        }
        Vec::new()
    }
}

impl Filters {
    /// Calls `on_change` and starts afresh if the operators or the episode are new.
    fn refreshed<'a>(
        known: &'a mut Option<Self>,
        model: &Model,
        now: &Moment,
        on_change: impl FnOnce(),
    ) -> &'a mut Self {
        known.take_if(|known| !known.model.plans_like(model) || !Arc::ptr_eq(&known.world, &now.world));
        known.get_or_insert_with(|| {
            on_change();
            let mut is_fluent = vec![false; model.domain().predicates.len()];
            model.domain().actions.iter().for_each(|action| mark_changes(&action.effect, &mut is_fluent));
            let (model, world) = (model.clone(), Arc::clone(&now.world));
            Self { model, world, is_fluent, samples: None, unreachable: FxHashSet::default() }
        })
    }

    fn is_static(&self, goal: &Goal) -> bool {
        !goal.atoms.iter().any(|atom| self.is_fluent[atom.predicate])
    }

    fn is_mutex(&mut self, goal: &Goal, moment: &Moment, rng: &mut Rng) -> bool {
        if goal.atoms.len() < 2 {
            return false;
        }
        let samples = self.samples.get_or_insert_with(|| rollouts(&self.model, moment, rng));
        !samples.iter().any(|state| goal.matches(&moment.world, state, &[], &mut |_| true))
    }
}

/// Every action with every goal of one atom, in random order, and then with those of two.
fn pairs(domain: &Domain, rng: &mut Rng) -> Vec<Pair> {
    let mut pairs = Vec::new();
    for (action, schema) in domain.actions.iter().enumerate() {
        let empty = Goal { kinds: schema.parameters.clone(), atoms: Vec::new() };
        let singles: Vec<Goal> = empty.longer(domain).take(MAX_GOALS).collect();
        let goals = singles.iter().cloned().chain(singles.iter().flat_map(|goal| goal.longer(domain)));
        pairs.extend(goals.take(MAX_GOALS).map(|goal| Pair { action, goal, is_ruled_out: None }));
    }
    pairs.shuffle(rng);
    pairs.sort_by_key(|pair| pair.goal.atoms.len());
    pairs
}

/// A plan for a goal, and the state that it should end in.
fn reach(model: &Model, Moment { world, state, .. }: &Moment, goal: Formula) -> Option<(Vec<Call>, State)> {
    let domain = model.domain();
    let plan = solve(domain, &Problem { goal, ..world.problem(state.facts()) }, false, EFFORT)?.plan;
    let calls: Vec<Call> = plan.steps.iter().map(|step| world.call(domain, step).ok()).collect::<Option<_>>()?;
    let end = calls.iter().try_fold(state.clone(), |state, call| world.after(domain, &state, call).ok()?)?;
    Some((calls, end))
}

fn rollouts(model: &Model, Moment { world, state, .. }: &Moment, rng: &mut Rng) -> Vec<State> {
    let Some(future) = Future::new(model.domain(), world, state) else { return vec![state.clone()] };
    let (mut seen, mut samples) = (FxHashSet::default(), Vec::new());
    for _ in 0..ROLLOUTS {
        let step = |bits: &_| future.task.operators.iter().filter(|it| it.is_applicable(bits)).choose(rng)?.apply(bits);
        let walk = std::iter::successors(Some(future.task.initial.clone()), step).take(1 + ROLLOUTS);
        samples.extend(walk.filter(|bits| seen.insert(bits.clone())).map(|bits| future.state(&bits)));
    }
    samples
}

fn mark_changes(effect: &Effect, is_fluent: &mut [bool]) {
    match effect {
        Effect::Set(atom, _) => is_fluent[atom.predicate] = true,
        Effect::And(parts) => parts.iter().for_each(|part| mark_changes(part, is_fluent)),
        Effect::When(_, inner) | Effect::Forall(_, inner) => mark_changes(inner, is_fluent),
    }
}

fn name(world: &World, call: &Call) -> String {
    world.step(world.vocabulary.domain(), call).to_string()
}
