//! More problems to try a policy on, made from those that were shown.

use std::collections::BTreeSet;
use std::sync::Arc;

use rand::SeedableRng;
use rand::seq::{IndexedRandom, SliceRandom};
use tampr_pddl::{Domain, Fact, Formula, Object, Problem, Term};

use super::Demonstration;
use super::program::{Rule, goal};
use crate::planning::solve;
use crate::world::{State, World};
use crate::{Error, Rng};

/// So many random walks are shared among the demonstrations with a goal, and each has at most so many steps.
const WALKS: usize = 240;
const WALK_STEPS: usize = 30;
/// The states that a search may visit to show that a start is no dead end.
const EFFORT: usize = 300;
/// A problem in which an action has more choices of arguments is too slow to practise on.
const MAX_BINDINGS: usize = 20_000;

/// A state, and the objects that it is about.
pub(super) type Start = (Arc<World>, State);

/// Problems that a planner can solve. Each is as large as two or three demonstrations with goals together. It starts at the end of a
/// random walk, and in its goal the objects of each type have changed places.
pub(super) fn varied(domain: &Domain, actions: &[usize], shown: &[Demonstration]) -> Result<Vec<Start>, Error> {
    let shown = Vec::from_iter(shown.iter().filter(|it| goal(&it.world, &it.states[0]).next().is_some()));
    let is_single = |predicate: usize| shown.iter().flat_map(|it| &it.states).all(|it| it.of(predicate).len() < 2);
    let kinds = shown.iter().flat_map(|Demonstration { world, states, .. }| {
        goal(world, &states[0]).flat_map(|fact| fact.arguments).map(|object| world.objects[object].kind)
    });
    let (in_goals, mut larger) = (BTreeSet::from_iter(kinds), Vec::new());
    // A large problem may have more of everything, or the same few hands and trucks for more loads.
    for (first, has_all) in (0..shown.len()).flat_map(|first| [(first, true), (first, false)]) {
        let mut others = shown.iter().cycle().skip(first + 1).take(if has_all { 1 } else { 2 });
        let start = (Arc::clone(&shown[first].world), shown[first].states[0].clone());
        let grows = |kind: usize| has_all || in_goals.contains(&kind);
        larger.push(others.try_fold(start, |start, other| joined(start, other, grows, is_single))?);
    }
    let is_small =
        |world: &World| actions.iter().all(|&it| world.count(&domain.actions[it].parameters) <= MAX_BINDINGS);
    larger.retain(|(world, _)| is_small(world));
    let (mut starts, mut rng) = (Vec::new(), Rng::seed_from_u64(0));
    for (walk, (world, state)) in larger.iter().cycle().take(WALKS).enumerate() {
        let mut state = state.clone();
        for _ in 0..walk % WALK_STEPS {
            let Some(&action) = actions.choose(&mut rng) else { break };
            let calls = Rule { action, tests: Vec::new() }.calls(domain, world, &state, usize::MAX)?;
            let next = calls.choose(&mut rng).map(|call| world.after(domain, &state, call)).transpose()?;
            state = next.flatten().unwrap_or(state);
        }
        let state = with_shuffled_goal(world, &state, &mut rng)?;
        let atom = |it: Fact| Formula::atom(it.predicate, &Vec::from_iter(it.arguments.into_iter().map(Term::Object)));
        let goal = Formula::And(goal(world, &state).map(atom).collect());
        if solve(domain, &Problem { goal, ..world.problem(state.facts()) }, false, EFFORT).is_some() {
            starts.push((Arc::clone(world), state));
        }
    }
    Ok(starts)
}

/// A start with a demonstration's beside it. It gains the objects of the types that grow, and the facts about them, except for
/// those of a predicate that never has two at once, such as where the robot is.
fn joined(
    (world, state): Start,
    other: &Demonstration,
    grows: impl Fn(usize) -> bool,
    is_single: impl Fn(usize) -> bool,
) -> Result<Start, Error> {
    let (constants, mut objects) = (world.vocabulary.domain().constants.len(), world.objects.clone());
    let mut places = Vec::from_iter((0..constants).map(Some));
    for &Object { kind, .. } in &other.world.objects[constants..] {
        places.push(grows(kind).then_some(objects.len()));
        // No name in PDDL has a space, so these are new.
        objects.extend(grows(kind).then(|| Object { name: format!("copy {}", objects.len()), kind }));
    }
    let moved = |fact: &Fact| {
        let arguments = fact.arguments.iter().map(|&object| places[object]).collect::<Option<_>>()?;
        (!is_single(fact.predicate)).then_some(Fact { predicate: fact.predicate, arguments })
    };
    let facts = state.facts().iter().cloned().chain(other.states[0].facts().iter().filter_map(moved)).collect();
    let world = World::new(&world.vocabulary, objects);
    Ok((Arc::clone(&world), world.state(facts)?))
}

fn with_shuffled_goal(world: &World, state: &State, rng: &mut Rng) -> Result<State, Error> {
    let mut others = Vec::from_iter(0..world.objects.len());
    for (kind, members) in world.members.iter().enumerate() {
        let own = Vec::from_iter(members.iter().copied().filter(|&object| world.objects[object].kind == kind));
        let mut shuffled = own.clone();
        shuffled.shuffle(rng);
        own.into_iter().zip(shuffled).for_each(|(object, other)| others[object] = other);
    }
    let mut facts = state.facts().to_vec();
    for fact in facts.iter_mut().filter(|fact| world.vocabulary.twins().any(|[_, twin]| twin == fact.predicate)) {
        fact.arguments.iter_mut().for_each(|object| *object = others[*object]);
    }
    world.state(facts)
}
