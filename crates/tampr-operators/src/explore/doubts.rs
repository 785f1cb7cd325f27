//! Finds the experiment that teaches most for the steps that it takes.

use std::collections::VecDeque;

use rand::RngExt;
use rand::seq::{IndexedRandom, IteratorRandom, SliceRandom};
use rustc_hash::FxHashSet;
use tampr_pddl::Atom;

use super::goals::{Partial, extended};
use super::{Moment, path};
use crate::learn::Context;
use crate::planning::Future;
use crate::world::{Binding, Call, State, World};
use crate::{Learner, Rng};

/// One search weighs about this many pairs of a state and a call.
const EFFORT: usize = 6000;
/// An action with more bindings than this gets a sample of this many.
const BINDINGS: usize = 100;

/// A breadth-first search of the model. It goes on only from states with a fact or a context that it has not met, so
/// that states which differ only in the names of their objects cost little.
pub(super) fn plan(learner: &mut Learner, Moment { world, state, steps_left }: &Moment, rng: &mut Rng) -> Vec<Call> {
    let Some(future) = Future::new(learner.model().domain(), world, state) else { return Vec::new() };
    let mut queue = VecDeque::from([(future.task.initial.clone(), 0, 1)]);
    let mut visited = FxHashSet::from_iter([future.task.initial.clone()]);
    let (mut links, mut facts) = (vec![None], FxHashSet::default());
    let mut contexts: Vec<FxHashSet<Context>> = vec![FxHashSet::default(); learner.operators.len()];
    let (mut bests, mut work): (Vec<Option<Experiment>>, _) = (vec![None; contexts.len()], 0);
    while let Some((bits, node, steps)) = queue.pop_front() {
        if work > EFFORT || bests.iter().flatten().any(|best| best.rate * steps as f64 >= 1.0) {
            break;
        }
        let state = future.state(&bits);
        let mut is_novel = future.task.facts(&bits).fold(false, |is_novel, fact| facts.insert(fact) | is_novel);
        let applicable: Vec<_> = future.task.operators.iter().filter(|it| it.is_applicable(&bits)).collect();
        for (action, operator) in learner.operators.iter_mut().enumerate() {
            let kinds = &world.vocabulary.domain().actions[action].parameters;
            let bindings: Vec<Binding> = if world.count(kinds) <= BINDINGS {
                world.bindings(kinds).collect()
            } else {
                let own = applicable.iter().filter(|it| it.action == action).map(|it| it.arguments.clone());
                let (mut bindings, mut atoms) = (own.sample(rng, BINDINGS / 4), operator.presumed());
                bindings.extend((bindings.len()..BINDINGS).filter_map(|_| near(world, &state, kinds, &mut atoms, rng)));
                bindings
            };
            work += 1 + bindings.len();
            for arguments in bindings {
                let context = operator.context(world, &state, &arguments);
                if contexts[action].contains(&context) {
                    continue;
                }
                // The jitter breaks ties.
                let rate = operator.worth(&context) / steps as f64 * rng.random_range(0.999..1.0);
                if rate > bests[action].as_ref().map_or(0.0, |best| best.rate) {
                    bests[action] = Some(Experiment { rate, node, steps, call: Call { action, arguments } });
                }
                is_novel |= contexts[action].insert(context);
            }
        }
        for operator in applicable.into_iter().filter(|_| is_novel && steps < *steps_left) {
            if let Some(next) = operator.apply(&bits).filter(|next| visited.insert(next.clone())) {
                queue.push_back((next, links.len(), steps + 1));
                links.push(Some((node, Call::from(operator))));
            }
        }
    }
    let rate = |it: &Experiment| it.rate.max(learner.operators[it.call.action].claim() / it.steps as f64);
    let best = bests.into_iter().flatten().max_by(|first, second| rate(first).total_cmp(&rate(second)));
    best.map_or(Vec::new(), |best| [path(&links, best.node), vec![best.call]].concat())
}

/// A call to try at a node of the search.
#[derive(Clone)]
struct Experiment {
    /// Its worth for each of its steps, which include the way there.
    rate: f64,
    steps: usize,
    node: usize,
    call: Call,
}

/// A binding that makes many of the atoms true: each in turn takes a fact that fits, if there is one. One is passed over
/// half the time, since a near miss is how a needless atom is found out.
fn near(world: &World, state: &State, kinds: &[usize], atoms: &mut [&Atom], rng: &mut Rng) -> Option<Binding> {
    atoms.shuffle(rng);
    let mut partial = Partial::from_elem(None, kinds.len());
    for atom in atoms.iter().skip(rng.random_range(0..2)) {
        let fitting = state.of(atom.predicate).iter().filter_map(|fact| extended(world, kinds, &partial, atom, fact));
        partial = fitting.choose(rng).unwrap_or(partial);
    }
    partial
        .iter()
        .zip(kinds)
        .map(|(object, &kind)| object.or_else(|| world.members[kind].choose(rng).copied()))
        .collect()
}
