//! Turns the ground atoms of `tampr-pddl` into the model's own.

use indexmap::IndexSet;
use tampr_pddl::embedded::Interpretation;
use tampr_pddl::{Domain, Fact};

use super::vocabulary::Vocabulary;
use crate::scene::{Atom, Formula};

pub(super) struct Atoms<'a> {
    vocabulary: &'a Vocabulary<'a>,
    /// The user's facts that can change, numbered in the order that they were met.
    facts: IndexSet<Fact>,
}

impl<'a> Atoms<'a> {
    pub(super) fn new(vocabulary: &'a Vocabulary) -> Self {
        Self { vocabulary, facts: IndexSet::new() }
    }

    pub(super) fn number(&mut self, fact: Fact) -> usize {
        self.facts.insert_full(fact).0
    }

    pub(super) fn facts(&self) -> &IndexSet<Fact> {
        &self.facts
    }
}

impl Interpretation for Atoms<'_> {
    type Formula = Formula;

    fn atom(&mut self, fact: Fact) -> Formula {
        self.vocabulary.built_in(&fact).unwrap_or_else(|| Formula::Atom(Atom::Fact(self.number(fact))))
    }

    fn junction(all: bool, parts: Vec<Formula>) -> Formula {
        Formula::junction(all, parts)
    }

    fn negated(formula: Formula) -> Formula {
        formula.negated()
    }

    fn size(formula: &Formula) -> usize {
        formula.literals().len()
    }
}

/// A fact or an action as a plan writes it.
pub(super) fn call_text(domain: &Domain, name: &str, objects: &[usize]) -> String {
    let arguments = objects.iter().flat_map(|&object| [" ", &domain.constants[object].name]);
    ["(", name].into_iter().chain(arguments).chain([")"]).collect()
}
