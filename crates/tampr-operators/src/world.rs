//! The objects of one episode, its states, and the way between names and indices.

use std::sync::Arc;

use rand::seq::IndexedRandom;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use tampr_pddl::{Atom, Domain, Fact, Object, Problem, Step, Term};

use crate::text::call;
use crate::{Error, Rng, Simulator, Vocabulary};

/// An object for each variable.
pub(crate) type Binding = SmallVec<[usize; 4]>;

/// An action applied to objects.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Call {
    pub(crate) action: usize,
    pub(crate) arguments: Binding,
}

/// The facts that hold, derived ones included, in order. Clones are cheap.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct State(Arc<[Fact]>);

/// What one action did.
#[derive(Clone)]
pub(crate) struct Transition {
    pub(crate) world: Arc<World>,
    pub(crate) before: State,
    pub(crate) call: Call,
    pub(crate) after: State,
}

pub(crate) struct World {
    pub(crate) vocabulary: Vocabulary,
    /// The constants, then the rest, as their owner spells them.
    pub(crate) objects: Vec<Object>,
    /// The objects of each type.
    pub(crate) members: Vec<Vec<usize>>,
    indices: FxHashMap<String, usize>,
}

impl World {
    /// `objects` starts with the vocabulary's constants.
    pub(crate) fn new(vocabulary: &Vocabulary, objects: Vec<Object>) -> Arc<Self> {
        let has_type = |object: usize, kind| vocabulary.domain().is_subtype(objects[object].kind, kind);
        let members = (0..vocabulary.type_names().len())
            .map(|kind| (0..objects.len()).filter(|&object| has_type(object, kind)).collect())
            .collect();
        let indices = objects.iter().map(|object| object.name.to_lowercase()).zip(0..).collect();
        Arc::new(Self { vocabulary: vocabulary.clone(), objects, members, indices })
    }

    /// From the name and the type of each object.
    pub(crate) fn named(vocabulary: &Vocabulary, named: &[(String, String)]) -> Result<Arc<Self>, Error> {
        let domain = vocabulary.domain();
        let (mut objects, mut seen) = (domain.constants.clone(), rustc_hash::FxHashSet::default());
        for (name, kind) in named {
            let fault = |cause: &str| Error::Input(format!("the object `{}` {cause}", name.escape_debug()));
            let is_odd = |c: char| c.is_whitespace() || c.is_control() || "();?".contains(c);
            if name.is_empty() || name.starts_with([':', '-']) || name.contains(is_odd) {
                return Err(fault("does not have a PDDL name"));
            }
            let lower = name.to_lowercase();
            let kind = domain
                .type_named(&kind.to_lowercase())
                .ok_or_else(|| fault(&format!("has the type `{kind}`, which is not declared")))?;
            match domain.constants.iter().position(|constant| constant.name == lower) {
                _ if !seen.insert(lower) => return Err(fault("is listed twice; letter case does not count")),
                Some(constant) => objects[constant].name.clone_from(name),
                None => objects.push(Object { name: name.clone(), kind }),
            }
        }
        Ok(Self::new(vocabulary, objects))
    }

    pub(crate) fn observe(&self, simulator: &mut dyn Simulator) -> Result<State, Error> {
        self.read_state(&simulator.facts()?)
    }

    pub(crate) fn read_state(&self, facts: &[impl AsRef<str>]) -> Result<State, Error> {
        let facts = facts.iter().map(|text| {
            let text = text.as_ref();
            let inner = text.trim().strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
            let words: SmallVec<[&str; 4]> = inner.unwrap_or(text).split_whitespace().collect();
            self.fact(&words).map_err(|cause| Error::Input(format!("the fact `{}`: {cause}", text.escape_debug())))
        });
        self.state(facts.collect::<Result<_, _>>()?)
    }

    /// The state with these facts, and what the rules derive from them.
    pub(crate) fn state(&self, mut facts: Vec<Fact>) -> Result<State, Error> {
        let domain = self.vocabulary.domain();
        if !domain.rules.is_empty() {
            facts.retain(|fact| !self.vocabulary.is_derived(fact.predicate));
            facts.extend(self.problem(&facts).derived(domain)?);
        }
        Ok(State::new(facts))
    }

    /// A problem that starts from these facts, with a goal that always holds.
    pub(crate) fn problem(&self, facts: &[Fact]) -> Problem {
        let initial = facts.iter().filter(|fact| !self.vocabulary.is_derived(fact.predicate)).cloned().collect();
        Problem { objects: self.objects.clone(), initial, ..Problem::new(self.vocabulary.domain()) }
    }

    /// The state after a call by the operators of `domain`, unless its precondition is false.
    pub(crate) fn after(&self, domain: &Domain, state: &State, call: &Call) -> Result<Option<State>, Error> {
        let facts = self.problem(state.facts()).after(domain, call.action, &call.arguments)?;
        facts.map(|facts| self.state(facts)).transpose()
    }

    pub(crate) fn fact(&self, words: &[&str]) -> Result<Fact, String> {
        let domain = self.vocabulary.domain();
        let (name, arguments) = words.split_first().ok_or("it is empty")?;
        let predicate = domain.predicate_named(name).or_else(|| domain.predicate_named(&name.to_lowercase()));
        let predicate = predicate.ok_or_else(|| format!("the predicate `{name}` is not declared"))?;
        Ok(Fact::new(predicate, &self.arguments(name, &domain.predicates[predicate].parameters, arguments)?))
    }

    /// The call of one of `domain`'s actions that a step names.
    pub(crate) fn call(&self, domain: &Domain, Step { action: name, arguments }: &Step) -> Result<Call, String> {
        let lower = name.to_lowercase();
        let action = domain.actions.iter().position(|action| action.name == lower);
        let action = action.ok_or_else(|| format!("the action `{name}` is not declared"))?;
        Ok(Call { action, arguments: self.arguments(name, &domain.actions[action].parameters, arguments)? })
    }

    fn arguments(&self, owner: &str, kinds: &[usize], names: &[impl AsRef<str>]) -> Result<Binding, String> {
        if kinds.len() != names.len() {
            let plural = if kinds.len() == 1 { "" } else { "s" };
            return Err(format!("`{owner}` takes {} argument{plural}, but has {}", kinds.len(), names.len()));
        }
        let resolve = |(name, &kind): (&str, &usize)| {
            let object = self.indices.get(name).or_else(|| self.indices.get(&name.to_lowercase()));
            match object.copied().ok_or_else(|| format!("there is no object `{name}`"))? {
                object if self.has_type(object, kind) => Ok(object),
                _ => Err(format!("`{name}` does not have the type `{}`", self.vocabulary.type_names()[kind])),
            }
        };
        names.iter().map(AsRef::as_ref).zip(kinds).map(resolve).collect()
    }

    pub(crate) fn has_type(&self, object: usize, kind: usize) -> bool {
        self.vocabulary.domain().is_subtype(self.objects[object].kind, kind)
    }

    pub(crate) fn step(&self, domain: &Domain, call: &Call) -> Step {
        let arguments = call.arguments.iter().map(|&object| self.objects[object].name.clone()).collect();
        Step { action: domain.actions[call.action].name.clone(), arguments }
    }

    /// The facts as a simulator gives them, which is without the derived ones.
    pub(crate) fn texts(&self, facts: &[Fact]) -> Vec<String> {
        let text = |fact: &Fact| {
            let name = &self.vocabulary.domain().predicates[fact.predicate].name;
            call(name, fact.arguments.iter().map(|&object| &self.objects[object].name))
        };
        facts.iter().filter(|fact| !self.vocabulary.is_derived(fact.predicate)).map(text).collect()
    }

    /// The objects that are not constants, as a typed list.
    pub(crate) fn declaration(&self) -> String {
        let own = &self.objects[self.vocabulary.domain().constants.len()..];
        call(":objects", own.iter().map(|object| self.vocabulary.typed(&object.name, object.kind)))
    }

    /// How many ways there are to bind variables of these types.
    pub(crate) fn count(&self, kinds: &[usize]) -> usize {
        kinds.iter().fold(1, |count, &kind| self.members[kind].len().saturating_mul(count))
    }

    pub(crate) fn bindings(&self, kinds: &[usize]) -> impl Iterator<Item = Binding> {
        (0..self.count(kinds)).map(move |mut number| {
            let digit = |&kind: &usize| {
                let (members, digit) = (&self.members[kind], number % self.members[kind].len());
                number /= members.len();
                members[digit]
            };
            kinds.iter().map(digit).collect()
        })
    }

    pub(crate) fn random_binding(&self, kinds: &[usize], rng: &mut Rng) -> Option<Binding> {
        kinds.iter().map(|&kind| self.members[kind].choose(rng).copied()).collect()
    }

    /// Any call, each as likely as any other, unless there is none.
    pub(crate) fn random_call(&self, rng: &mut Rng) -> Option<Call> {
        let actions: Vec<_> = self.vocabulary.domain().actions.iter().enumerate().collect();
        let &(action, schema) = actions.choose_weighted(rng, |(_, it)| self.count(&it.parameters) as f64).ok()?;
        Some(Call { action, arguments: self.random_binding(&schema.parameters, rng)? })
    }
}

impl State {
    pub(crate) fn new(mut facts: Vec<Fact>) -> Self {
        facts.sort_unstable_by(|first, second| key(first).cmp(&key(second)));
        facts.dedup();
        Self(facts.into())
    }

    pub(crate) fn facts(&self) -> &[Fact] {
        &self.0
    }

    /// The facts of one predicate.
    pub(crate) fn of(&self, predicate: usize) -> &[Fact] {
        let rest = &self.0[self.0.partition_point(|fact| fact.predicate < predicate)..];
        &rest[..rest.partition_point(|fact| fact.predicate == predicate)]
    }

    pub(crate) fn holds(&self, fact: &Fact) -> bool {
        self.0.binary_search_by(|other| key(other).cmp(&key(fact))).is_ok()
    }

    /// Each fact that differs in `after`, with its value there.
    pub(crate) fn changes<'a>(&'a self, after: &'a Self) -> impl Iterator<Item = (&'a Fact, bool)> {
        let only = |one: &'a Self, other: &'a Self, value| {
            one.0.iter().filter(move |fact| !other.holds(fact)).map(move |fact| (fact, value))
        };
        only(after, self, true).chain(only(self, after, false))
    }
}

fn key(fact: &Fact) -> (usize, &[usize]) {
    (fact.predicate, &fact.arguments)
}

pub(crate) fn object(term: Term, binding: &[usize]) -> usize {
    match term {
        Term::Variable(variable) => binding[variable],
        Term::Object(object) => object,
    }
}

pub(crate) fn bind(atom: &Atom, binding: &[usize]) -> Fact {
    Fact { predicate: atom.predicate, arguments: atom.arguments.iter().map(|&term| object(term, binding)).collect() }
}
