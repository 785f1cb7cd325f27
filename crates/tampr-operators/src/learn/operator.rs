//! The evidence about one action, and the operator that it supports.

use std::collections::BTreeMap;

use tampr_pddl::{Atom, Fact};

use super::concept::{Case, Example, covers, fit};
use super::doubt::Doubt;
use super::effects::Scope;
use super::frame::{Context, Frame};
use super::prior::Prior;
use crate::Vocabulary;
use crate::world::{State, Transition, World, bind, object};

/// An effect quantifies over at most this many variables, with at most this many bindings.
const MAX_QUANTIFIED: usize = 2;
const MAX_BINDINGS: usize = 1 << 14;

/// Evidence is kept as counts by context, so refitting takes no longer as the same things are seen again.
pub(crate) struct Operator {
    pub(super) action: usize,
    /// The first has no quantified variable, and its frame is that of the precondition.
    pub(super) scopes: Vec<Scope>,
    /// The precondition is that one of these holds.
    pub(super) cases: Vec<Case>,
    pub(super) prior: Prior,
    pub(super) tallies: BTreeMap<Context, Tally>,
    /// Made when it is first asked for.
    pub(super) doubt: Option<Doubt>,
    /// Kept for the scopes that later changes call for.
    successes: Vec<Transition>,
    fitted_successes: usize,
    is_stale: bool,
}

#[derive(Default)]
pub(super) struct Tally {
    pub(super) changed: u32,
    pub(super) unchanged: u32,
    /// How many of the unchanged were failures. The rest left nothing for the effects to do.
    pub(super) failed: u32,
    /// One transition that changed nothing.
    sample: Option<Transition>,
}

impl Operator {
    pub(super) fn new(vocabulary: &Vocabulary, action: usize) -> Option<Self> {
        let kinds = &vocabulary.domain().actions[action].parameters;
        let frame = Frame::new(vocabulary.domain(), kinds.clone())?;
        let (prior, scopes) = (Prior::of_precondition(&frame), vec![Scope::new(frame, kinds.len())]);
        let (cases, tallies, successes) = Default::default();
        Some(Self {
            action,
            scopes,
            cases,
            prior,
            tallies,
            doubt: None,
            successes,
            fitted_successes: 0,
            is_stale: false,
        })
    }

    pub(super) fn frame(&self) -> &Frame {
        &self.scopes[0].frame
    }

    pub(crate) fn context(&self, world: &World, state: &State, arguments: &[usize]) -> Context {
        self.frame().context(world, state, arguments)
    }

    /// The atoms that the precondition is presumed to need: every one, until the action has worked.
    pub(crate) fn presumed(&self) -> Vec<&Atom> {
        let is_needed = |literal: &usize| self.cases.iter().all(|case| case.literals.contains(literal));
        self.prior.presumed.ones().filter(is_needed).map(|literal| &self.frame().atoms[literal / 2]).collect()
    }

    pub(super) fn observe(&mut self, transition: &Transition) {
        let Transition { world, before, call, after } = transition;
        let tally = self.tallies.entry(self.context(world, before, &call.arguments)).or_default();
        if before == after {
            // Another failure where the operator already expects one changes nothing.
            self.is_stale |= tally.unchanged == 0 || tally.changed > 0 || self.cases.iter().any(|case| case.no > 0);
            tally.unchanged += 1;
            tally.sample.get_or_insert_with(|| transition.clone());
            return;
        }
        tally.changed += 1;
        self.is_stale = true;
        for (fact, _) in before.changes(after).filter(|(fact, _)| !world.vocabulary.is_derived(fact.predicate)) {
            self.widen(world, &call.arguments, fact);
        }
        self.scopes.iter_mut().for_each(|scope| scope.record(transition));
        self.successes.push(transition.clone());
    }

    /// Makes sure of a scope with a variable for each object of a changed fact that the action does not name.
    fn widen(&mut self, world: &World, arguments: &[usize], fact: &Fact) {
        let domain = world.vocabulary.domain();
        let (mut others, mut kinds) = (Vec::new(), Vec::new());
        for (&argument, &kind) in fact.arguments.iter().zip(&domain.predicates[fact.predicate].parameters) {
            if !self.frame().terms.iter().any(|&term| object(term, arguments) == argument)
                && !others.contains(&argument)
            {
                others.push(argument);
                kinds.push(kind);
            }
        }
        let is_wanted = kinds.len() <= MAX_QUANTIFIED && world.count(&kinds) <= MAX_BINDINGS;
        if is_wanted
            && self.scopes.iter().all(|scope| scope.quantified() != kinds)
            && let Some(frame) = Frame::new(domain, [&self.frame().kinds[..], &kinds].concat())
        {
            let mut scope = Scope::new(frame, arguments.len());
            self.successes.iter().for_each(|success| scope.record(success));
            self.scopes.push(scope);
        }
    }

    /// Takes in what has been observed since the last call, and says whether that could have changed anything.
    pub(super) fn refit(&mut self, vocabulary: &Vocabulary) -> bool {
        if !std::mem::take(&mut self.is_stale) {
            return false;
        }
        if std::mem::replace(&mut self.fitted_successes, self.successes.len()) < self.successes.len() {
            self.scopes[0].refit(vocabulary, &[]);
            let ensured = self.scopes[0].ensured.clone();
            self.scopes[1..].iter_mut().for_each(|scope| scope.refit(vocabulary, &ensured));
        }
        for tally in self.tallies.values_mut() {
            let shows = |sample: &Transition| self.successes.is_empty() || would_change(&self.scopes, sample);
            tally.failed = if tally.sample.as_ref().is_some_and(shows) { tally.unchanged } else { 0 };
        }
        let examples = self.tallies.iter().map(|(context, it)| Example { context, yes: it.changed, no: it.failed });
        self.cases = fit(&examples.filter(|it| it.yes + it.no > 0).collect::<Vec<_>>(), &self.prior);
        self.doubt = None;
        true
    }
}

/// Whether the likeliest effects would have shown, had the action worked.
fn would_change(scopes: &[Scope], Transition { world, before, call, .. }: &Transition) -> bool {
    let (mut added, mut deleted) = (Vec::new(), Vec::new());
    for scope in scopes {
        for binding in scope.bindings(world, &call.arguments) {
            let context = std::cell::LazyCell::new(|| scope.frame.context(world, before, &binding));
            let fired =
                scope.rules.iter().filter(|rule| rule.condition.is_empty() || covers(&rule.condition, &context));
            for (atom, value) in fired.flat_map(|rule| rule.likeliest()) {
                let fact = bind(&scope.frame.atoms[atom], &binding);
                match (value, before.holds(&fact)) {
                    (true, false) => return true,
                    (true, true) => added.push(fact),
                    (false, true) => deleted.push(fact),
                    (false, false) => {}
                }
            }
        }
    }
    deleted.iter().any(|fact| !added.contains(fact))
}
