//! Lists the tests that a rule may use, from the simplest up.

use rustc_hash::FxHashSet;

use super::program::{Concept, Role, Test, View};
use crate::Vocabulary;
use crate::world::Binding;

/// A concept follows at most this many roles, one after another.
pub(super) const DEPTH: usize = 2;
/// A large vocabulary gets only its simplest concepts, and atoms of so many arguments.
const MAX_CONCEPTS: usize = 10_000;
const MAX_ARITY: usize = 4;

pub(super) struct Grammar<'a> {
    vocabulary: &'a Vocabulary,
    roles: Vec<Role>,
    /// By how many roles they follow. No two, and no negations of them, have the same members in the demonstrations.
    concepts: Vec<Vec<Concept>>,
}

impl<'a> Grammar<'a> {
    pub(super) fn new(vocabulary: &'a Vocabulary, view: &View) -> Self {
        let predicates = &vocabulary.domain().predicates;
        let with_arity = |arity| (0..predicates.len()).filter(move |&it| predicates[it].parameters.len() == arity);
        let ways = [(false, false), (true, false), (false, true), (true, true)].into_iter();
        let roles = Vec::from_iter(ways.flat_map(|(is_inverse, is_repeated)| {
            with_arity(2).map(move |predicate| Role { predicate, is_inverse, is_repeated })
        }));

        let mut seen = FxHashSet::default();
        let mut is_new = |members: &fixedbitset::FixedBitSet| {
            let mut others = members.clone();
            others.toggle_range(..);
            seen.len() < MAX_CONCEPTS && !seen.contains(&others) && seen.insert(members.clone())
        };
        let is_in_goals = |role: &&Role| {
            let twin = vocabulary.goal_predicate(role.predicate).map(|predicate| Role { predicate, ..**role });
            !role.is_repeated
                && twin.is_some_and(|twin| !view.leading_into(twin, &view.members(&Concept::Type(0))).is_clear())
        };
        let simplest = (0..vocabulary.type_names().len())
            .map(Concept::Type)
            .chain(with_arity(1).map(Concept::Predicate))
            .chain(roles.iter().filter(is_in_goals).map(|&role| Concept::AsGoal(role)));
        let mut concepts = vec![Vec::from_iter(simplest.filter(|concept| is_new(&view.members(concept))))];
        for depth in 0..DEPTH {
            let mut next = Vec::new();
            for inner in concepts[depth].iter().flat_map(|concept| [concept.clone(), concept.clone().negated()]) {
                let targets = view.members(&inner);
                let useful = roles.iter().filter(|&&role| is_new(&view.leading_into(role, &targets)));
                next.extend(useful.map(|&role| Concept::Some(role, Box::new(inner.clone()))));
            }
            concepts.push(next);
        }
        Self { vocabulary, roles, concepts }
    }

    /// The tests of so many arguments that follow `depth` roles.
    pub(super) fn tests(&self, arguments: usize, depth: usize) -> Vec<Test> {
        let mut tests = Vec::new();
        if depth == 0 {
            for (predicate, declared) in self.vocabulary.domain().predicates.iter().enumerate() {
                let arity = declared.parameters.len();
                let choices = if arity == 1 || arity > MAX_ARITY { Vec::new() } else { places(arguments, arity) };
                tests.extend(choices.into_iter().map(|places| Test::Atom(predicate, places)));
            }
        }
        for concept in &self.concepts[depth] {
            tests.extend((0..arguments).map(|place| Test::Is(place, concept.clone())));
        }
        if depth == 1 {
            let plain = || self.roles.iter().copied().filter(|role| !role.is_repeated);
            for pair in places(arguments, 2).into_iter().filter(|pair| pair[0] < pair[1]) {
                for first in plain() {
                    tests.extend(plain().map(|second| Test::Linked([(pair[0], first), (pair[1], second)])));
                }
            }
        }
        // To look at every object is like following one more role.
        tests.extend(depth.checked_sub(1).into_iter().flat_map(|less| &self.concepts[less]).cloned().map(Test::Any));
        tests
    }
}

/// Every list of `length` places among so many arguments.
fn places(arguments: usize, length: usize) -> Vec<Binding> {
    (0..length).fold(vec![Binding::new()], |lists, _| {
        let longer = |list: Binding| (0..arguments).map(move |place| list.iter().copied().chain([place]).collect());
        lists.into_iter().flat_map(longer).collect()
    })
}
