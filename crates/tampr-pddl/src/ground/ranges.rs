//! The objects that a quantifier has to visit. Most make its body trivial, and the index of facts tells which do not.

use smallvec::SmallVec;

use super::Context;
use super::facts::{ANY, Facts, Row};
use super::reach::write_row;
use crate::{Atom, Effect, Formula, Term};

/// Visiting this many objects costs less than finding out which of them matter.
const FEW: usize = 6;

pub(super) type Objects = SmallVec<[u32; 8]>;

/// The range of the variable that comes after `bindings`.
pub(super) struct Range<'a> {
    context: &'a Context<'a>,
    facts: &'a Facts,
    bindings: &'a [u32],
    kind: usize,
    found: Objects,
}

impl<'a> Range<'a> {
    pub(super) fn new(context: &'a Context<'a>, facts: &'a Facts, bindings: &'a [u32], kind: usize) -> Self {
        Self { context, facts, bindings, kind, found: Objects::new() }
    }

    /// At least the objects for which `formula` can have the value `wanted`.
    pub(super) fn where_possible(self, formula: &Formula, wanted: bool) -> Objects {
        self.narrowed(|range| range.formula(formula, wanted))
    }

    /// At least the objects for which `effect` can change something.
    pub(super) fn where_effective(self, effect: &Effect) -> Objects {
        self.narrowed(|range| range.effect(effect))
    }

    fn narrowed(mut self, narrow: impl FnOnce(&mut Self) -> bool) -> Objects {
        let members = &self.context.members[self.kind];
        if members.len() <= FEW || !narrow(&mut self) {
            return Objects::from_slice(members);
        }
        self.found.sort_unstable();
        self.found.dedup();
        self.found
    }

    /// Each of these adds to `found` and says that no other object matters, or else leaves it alone.
    fn formula(&mut self, formula: &Formula, wanted: bool) -> bool {
        match formula {
            Formula::Atom(atom) => wanted && self.atom(atom),
            Formula::Equal(..) => false,
            Formula::Not(inner) => self.formula(inner, !wanted),
            Formula::And(parts) | Formula::Or(parts) if formula.needs_all(wanted) => {
                parts.iter().any(|part| self.formula(part, wanted))
            }
            Formula::And(parts) | Formula::Or(parts) => self.union(parts, |range, part| range.formula(part, wanted)),
            Formula::Forall(_, inner) | Formula::Exists(_, inner) => {
                !formula.needs_all(wanted) && self.formula(inner, wanted)
            }
        }
    }

    fn effect(&mut self, effect: &Effect) -> bool {
        match effect {
            Effect::Set(atom, _) => self.atom(atom),
            Effect::And(parts) => self.union(parts, Self::effect),
            Effect::When(condition, inner) => self.formula(condition, true) || self.effect(inner),
            Effect::Forall(_, inner) => self.effect(inner),
        }
    }

    fn union<T>(&mut self, parts: &[T], narrow: impl Fn(&mut Self, &T) -> bool) -> bool {
        let before = self.found.len();
        let is_narrowed = parts.iter().all(|part| narrow(self, part));
        if !is_narrowed {
            self.found.truncate(before);
        }
        is_narrowed
    }

    fn atom(&mut self, atom: &Atom) -> bool {
        let mut pattern = Row::new();
        write_row(&mut pattern, atom.predicate as u32, &atom.arguments, self.bindings);
        let mut chain = self.facts.candidates(&pattern);
        let Some(position) = atom.arguments.iter().position(|&term| term == Term::Variable(self.bindings.len())) else {
            return chain.1 == 0;
        };
        if 2 * chain.1 as usize > self.context.members[self.kind].len() {
            return false;
        }
        while let Some(row) = self.facts.next(&mut chain) {
            let matches = row.iter().zip(&pattern).all(|(&object, &wanted)| wanted == ANY || wanted == object);
            if matches && self.context.has_type(row[position + 1], self.kind) {
                self.found.push(row[position + 1]);
            }
        }
        true
    }
}
