//! The language of policies: lists of rules, whose conditions are small programs over a state and an action's arguments.

use fixedbitset::FixedBitSet;
use tampr_pddl::{Domain, Fact};

use crate::Error;
use crate::world::{Binding, Call, State, World};

/// A rule is tried with every choice of arguments, of which there may be this many.
const MAX_BINDINGS: usize = 10_000_000;

/// A predicate of two objects, as a way from one to the other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Role {
    pub(super) predicate: usize,
    /// It leads from the second argument to the first.
    pub(super) is_inverse: bool,
    /// It may be followed any number of times, or not at all.
    pub(super) is_repeated: bool,
}

/// A set of objects.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Concept {
    Type(usize),
    Predicate(usize),
    /// Those from which the role leads to just the objects that the goal asks for.
    AsGoal(Role),
    Not(Box<Concept>),
    /// Those from which the role leads into a set.
    Some(Role, Box<Concept>),
}

/// A condition. Its numbers are places among an action's arguments, except for an atom's predicate.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Test {
    Is(usize, Concept),
    Atom(usize, Binding),
    /// The set is not empty.
    Any(Concept),
    /// From each of two arguments, its role leads to one and the same object.
    Linked([(usize, Role); 2]),
}

/// Allows an action wherever it applies and each test has its value.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Rule {
    pub(super) action: usize,
    pub(super) tests: Vec<(Test, bool)>,
}

/// Whether a test holds in one of a view's states, for some arguments.
pub(super) type Judge<'a> = Box<dyn Fn(usize, &[usize]) -> bool + 'a>;

/// Some states side by side, so that one row of bits is a concept's members in all of them.
pub(super) struct View<'a> {
    states: Vec<(&'a World, &'a State)>,
    /// The number of each state's first object, and then how many there are in all.
    firsts: Vec<usize>,
}

impl Concept {
    pub(super) fn negated(self) -> Self {
        if let Self::Not(inner) = self { *inner } else { Self::Not(Box::new(self)) }
    }
}

impl Role {
    /// The object that a fact leads from, and the one that it leads to.
    fn ends(self, fact: &Fact) -> [usize; 2] {
        [self.is_inverse, !self.is_inverse].map(|end| fact.arguments[usize::from(end)])
    }
}

impl<'a> View<'a> {
    pub(super) fn new(states: Vec<(&'a World, &'a State)>) -> Self {
        let mut firsts = vec![0];
        states.iter().for_each(|(world, _)| firsts.push(firsts[firsts.len() - 1] + world.objects.len()));
        Self { states, firsts }
    }

    pub(super) fn members(&self, concept: &Concept) -> FixedBitSet {
        let mut members = FixedBitSet::with_capacity(self.firsts[self.states.len()]);
        let states = self.states.iter().zip(&self.firsts);
        match concept {
            Concept::Type(kind) => {
                states.for_each(|((world, _), first)| members.extend(world.members[*kind].iter().map(|it| first + it)));
            }
            Concept::Predicate(predicate) => states.for_each(|((_, state), first)| {
                members.extend(state.of(*predicate).iter().map(|fact| first + fact.arguments[0]));
            }),
            Concept::AsGoal(role) => {
                members.insert_range(..);
                for ((world, state), first) in states {
                    let twin = world.vocabulary.goal_predicate(role.predicate).unwrap_or(role.predicate);
                    for [own, other] in [[role.predicate, twin], [twin, role.predicate]] {
                        let alone = state.of(own).iter().filter(|it| !state.holds(&Fact::new(other, &it.arguments)));
                        alone.for_each(|fact| members.remove(first + role.ends(fact)[0]));
                    }
                }
            }
            Concept::Not(inner) => {
                members = self.members(inner);
                members.toggle_range(..);
            }
            Concept::Some(role, inner) => members = self.leading_into(*role, &self.members(inner)),
        }
        members
    }

    pub(super) fn leading_into(&self, role: Role, targets: &FixedBitSet) -> FixedBitSet {
        let mut sources = if role.is_repeated { targets.clone() } else { FixedBitSet::with_capacity(targets.len()) };
        for ((_, state), first) in self.states.iter().zip(&self.firsts) {
            let mut is_growing = true;
            while std::mem::take(&mut is_growing) {
                for [from, to] in state.of(role.predicate).iter().map(|fact| role.ends(fact)) {
                    if targets[first + to] || role.is_repeated && sources[first + to] {
                        is_growing |= !sources.put(first + from) && role.is_repeated;
                    }
                }
            }
        }
        sources
    }

    pub(super) fn judge<'s>(&'s self, test: &'s Test) -> Judge<'s> {
        match test {
            Test::Is(place, concept) => {
                let members = self.members(concept);
                Box::new(move |state, arguments| members[self.firsts[state] + arguments[*place]])
            }
            Test::Any(concept) => {
                let members = self.members(concept);
                Box::new(move |state, _| members.contains_any_in_range(self.firsts[state]..self.firsts[state + 1]))
            }
            Test::Atom(predicate, places) => Box::new(move |state, arguments| {
                let arguments = places.iter().map(|&place| arguments[place]).collect();
                self.states[state].1.holds(&Fact { predicate: *predicate, arguments })
            }),
            Test::Linked([first, second]) => Box::new(move |state, arguments| {
                let reached = |&(place, role): &(usize, Role)| {
                    let ways = self.states[state].1.of(role.predicate).iter().map(move |fact| role.ends(fact));
                    ways.filter(move |[from, _]| *from == arguments[place]).map(|[_, to]| to)
                };
                reached(first).any(|object| reached(second).any(|other| other == object))
            }),
        }
    }
}

impl Rule {
    /// The first `most` calls that it allows.
    pub(super) fn calls(&self, domain: &Domain, world: &World, state: &State, most: usize) -> Result<Vec<Call>, Error> {
        let schema = &domain.actions[self.action];
        if world.count(&schema.parameters) > MAX_BINDINGS {
            let name = &schema.name;
            return Err(Error::Input(format!(
                "`{name}` has more choices of arguments than the limit of {MAX_BINDINGS}"
            )));
        }
        let view = View::new(vec![(world, state)]);
        let judges = Vec::from_iter(self.tests.iter().map(|(test, value)| (view.judge(test), *value)));
        let passes = |arguments: &Binding| judges.iter().all(|(judge, value)| judge(0, arguments) == *value);
        let mut passing = world.bindings(&schema.parameters).filter(passes).peekable();
        if passing.peek().is_none() {
            return Ok(Vec::new());
        }
        let applicable = world.problem(state.facts()).applicable(domain, self.action, passing, most)?;
        Ok(applicable.into_iter().map(|arguments| Call { action: self.action, arguments }).collect())
    }
}

/// The first call of the first rule that allows any. There is none once the state has all the facts of its goal.
pub(crate) fn choose(rules: &[Rule], domain: &Domain, world: &World, state: &State) -> Result<Option<Call>, Error> {
    for rule in rules.iter().filter(|_| meets_goal(world, state) != Some(true)) {
        if let Some(call) = rule.calls(domain, world, state, 1)?.pop() {
            return Ok(Some(call));
        }
    }
    Ok(None)
}

/// A fact `(P …)` for each `(goal-P …)` of a state.
pub(super) fn goal(world: &World, state: &State) -> impl Iterator<Item = Fact> {
    let wanted = |[own, twin]: [usize; 2]| state.of(twin).iter().map(move |fact| Fact::new(own, &fact.arguments));
    world.vocabulary.twins().flat_map(wanted)
}

/// Whether a state has all the facts of its goal, if it has a goal.
pub(super) fn meets_goal(world: &World, state: &State) -> Option<bool> {
    goal(world, state).map(|fact| state.holds(&fact)).reduce(|all, this| all && this)
}
