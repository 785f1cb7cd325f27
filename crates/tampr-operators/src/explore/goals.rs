//! Conjunctions of atoms over existential variables: listing them, and matching them to states.

use smallvec::SmallVec;
use tampr_pddl::{Atom, Domain, Fact, Formula, Term};

use crate::learn::narrower;
use crate::world::{State, World};

/// An object for some of the variables.
pub(super) type Partial = SmallVec<[Option<usize>; 6]>;

/// Different variables of its atoms stand for different objects.
#[derive(Clone)]
pub(super) struct Goal {
    /// The type of each variable. The first are an action's parameters, which the atoms need not use.
    pub(super) kinds: Vec<usize>,
    pub(super) atoms: Vec<Atom>,
}

impl Goal {
    /// Every goal with one more atom. Predicates come in order, and new variables in the order of their first use.
    pub(super) fn longer(&self, domain: &Domain) -> impl Iterator<Item = Self> {
        let first = self.atoms.last().map_or(0, |atom| atom.predicate);
        (first..domain.predicates.len()).flat_map(move |predicate| {
            let mut drafts = vec![(self.kinds.clone(), Vec::new())];
            for &kind in &domain.predicates[predicate].parameters {
                let choose = |(kinds, arguments): &(Vec<usize>, Vec<Term>)| {
                    let unused = (0..=kinds.len()).filter(|&variable| !arguments.contains(&Term::Variable(variable)));
                    let draft = |variable: usize| {
                        let mut kinds = kinds.clone();
                        kinds.resize(kinds.len().max(variable + 1), kind);
                        kinds[variable] = narrower(domain, kinds[variable], kind)?;
                        Some((kinds, [arguments, &[Term::Variable(variable)][..]].concat()))
                    };
                    unused.filter_map(draft).collect::<Vec<_>>()
                };
                drafts = drafts.iter().flat_map(choose).collect();
            }
            drafts
                .retain(|(_, terms)| !self.atoms.iter().any(|it| it.predicate == predicate && it.arguments == *terms));
            drafts.into_iter().map(move |(kinds, arguments)| Self {
                kinds,
                atoms: [&self.atoms[..], &[Atom { predicate, arguments }]].concat(),
            })
        })
    }

    /// Whether `accept` takes one of the ways in which the goal holds with these `arguments` for its first variables.
    pub(super) fn matches(
        &self,
        world: &World,
        state: &State,
        arguments: &[usize],
        accept: &mut dyn FnMut(&Partial) -> bool,
    ) -> bool {
        let partial = (0..self.kinds.len()).map(|variable| arguments.get(variable).copied()).collect();
        self.search(world, state, 0, &partial, accept)
    }

    fn search(
        &self,
        world: &World,
        state: &State,
        done: usize,
        partial: &Partial,
        accept: &mut dyn FnMut(&Partial) -> bool,
    ) -> bool {
        let Some(atom) = self.atoms.get(done) else {
            return self.pairs().all(|(first, second)| partial[first] != partial[second]) && accept(partial);
        };
        let mut fitting =
            state.of(atom.predicate).iter().filter_map(|it| extended(world, &self.kinds, partial, atom, it));
        fitting.any(|partial| self.search(world, state, done + 1, &partial, accept))
    }

    fn uses(&self, variable: usize) -> bool {
        self.atoms.iter().any(|atom| atom.arguments.contains(&Term::Variable(variable)))
    }

    /// The pairs of variables that must differ.
    fn pairs(&self) -> impl Iterator<Item = (usize, usize)> {
        let used = |end| (0..end).filter(|&variable| self.uses(variable));
        used(self.kinds.len()).flat_map(move |second| used(second).map(move |first| (first, second)))
    }

    pub(super) fn formula(&self) -> Formula {
        // Only the variables in use are quantified, so they are numbered again.
        let number = |variable: usize| Term::Variable((0..variable).filter(|&earlier| self.uses(earlier)).count());
        let term = |term: &Term| if let Term::Variable(variable) = *term { number(variable) } else { *term };
        let atoms =
            self.atoms.iter().map(|it| Formula::atom(it.predicate, &it.arguments.iter().map(term).collect::<Vec<_>>()));
        let distinct = self.pairs().map(|(first, second)| Formula::Equal(number(first), number(second)).negated());
        let used = (0..self.kinds.len()).filter(|&variable| self.uses(variable));
        let body = Formula::And(atoms.chain(distinct).collect());
        used.rfold(body, |body, variable| Formula::Exists(self.kinds[variable], Box::new(body)))
    }
}

/// The binding that makes `atom` this fact, if there is one that agrees with `partial` and with the types.
pub(super) fn extended(world: &World, kinds: &[usize], partial: &Partial, atom: &Atom, fact: &Fact) -> Option<Partial> {
    let mut partial = Partial::from_slice(partial);
    let agrees = atom.arguments.iter().zip(&fact.arguments).all(|(&term, &object)| match term {
        Term::Object(constant) => constant == object,
        Term::Variable(it) => *partial[it].get_or_insert(object) == object && world.has_type(object, kinds[it]),
    });
    agrees.then_some(partial)
}
