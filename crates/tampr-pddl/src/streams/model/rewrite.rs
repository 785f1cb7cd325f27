//! Rewrites the domain so that a search needs to be told only of failures.
//!
//! The fact of a lazy test becomes "its inputs fit, and it has not failed". The fact of a stream with fluents gets the
//! further condition that the state is none of those where the stream has failed.

use crate::{Atom, Cost, Domain, Effect, Formula, Rule, Term};

use super::{Model, Stream, Timing, inputs_in};

/// Predicates whose last argument is an object that stands for a state.
pub(crate) struct Guard {
    /// For each of the stream's fluents: that this fact holds in the state.
    pub(crate) contents: Vec<usize>,
    /// For each fact that is tied to a state: its position among the certified, and that it is barred in the state.
    pub(crate) barred: Vec<(usize, usize)>,
    /// Derived: that the state is the present one.
    is_present: usize,
}

impl Model {
    /// `named` has the number of each constant and of each value in the goal.
    pub(super) fn rewrite(&mut self, named: &[usize]) {
        let (mut actions, mut rules) =
            (std::mem::take(&mut self.domain.actions), std::mem::take(&mut self.domain.rules));
        let types = (self.value_type, self.state_type);
        self.guards = self.streams.iter().map(|stream| Guard::new(stream, &mut self.domain, types)).collect();
        let mut goal = std::mem::replace(&mut self.problem.goal, Formula::And(Vec::new()));
        let mut rewriter = Rewriter { model: self, named, known: Vec::new() };
        for action in &mut actions {
            action.parameters.fill(types.0);
            rewriter.formula(&mut action.precondition, action.parameters.len());
            rewriter.effect(&mut action.effect, action.parameters.len());
            rewriter.cost(&mut action.cost);
        }
        for rule in &mut rules {
            rule.parameters.fill(types.0);
            rewriter.formula(&mut rule.body, rule.parameters.len());
        }
        rewriter.formula(&mut goal, 0);
        (self.problem.goal, self.domain.actions) = (goal, actions);
        self.domain.rules.append(&mut rules);
    }
}

impl Guard {
    fn new(stream: &Stream, domain: &mut Domain, (value_type, state_type): (usize, usize)) -> Option<Self> {
        stream.fluents.first()?;
        let mut in_state = |predicate: usize| {
            let parameters = [&domain.predicates[predicate].parameters[..], &[state_type]].concat();
            domain.add_predicate("in a state", &parameters)
        };
        let contents: Vec<usize> = stream.fluents.iter().map(|&fluent| in_state(fluent)).collect();
        let tied = stream.certified.iter().enumerate().filter(|(_, atom)| stream.is_tied(atom.predicate));
        let barred = tied.map(|(position, atom)| (position, in_state(atom.predicate))).collect();

        let mut agreements = Vec::new();
        for (&fluent, &content) in stream.fluents.iter().zip(&contents) {
            let terms: Vec<Term> = (1..=domain.predicates[fluent].parameters.len()).map(Term::Variable).collect();
            let (now, then) =
                (Formula::atom(fluent, &terms), Formula::atom(content, &[&terms[..], &[Term::Variable(0)]].concat()));
            for (premise, conclusion) in [(now.clone(), then.clone()), (then, now)] {
                let implication = Formula::Or(vec![premise.negated(), conclusion]);
                agreements
                    .push(terms.iter().fold(implication, |inner, _| Formula::Forall(value_type, Box::new(inner))));
            }
        }
        let is_present = domain.add_predicate("is the present state", &[state_type]);
        domain.rules.push(Rule { predicate: is_present, parameters: vec![state_type], body: Formula::And(agreements) });
        Some(Self { contents, barred, is_present })
    }
}

pub(super) fn renumber(atom: &mut Atom, named: &[usize]) {
    atom.arguments.iter_mut().for_each(|term| renumber_term(term, named));
}

fn renumber_term(term: &mut Term, named: &[usize]) {
    if let Term::Object(object) = term {
        *object = named[*object];
    }
}

struct Rewriter<'a> {
    model: &'a Model,
    named: &'a [usize],
    /// Atoms without which the formula at hand does not matter.
    known: Vec<Atom>,
}

impl Rewriter<'_> {
    /// `depth` variables are in scope.
    fn formula(&mut self, formula: &mut Formula, depth: usize) {
        let is_conjunction = formula.needs_all(true);
        match formula {
            Formula::Atom(atom) => {
                renumber(atom, self.named);
                *formula = self.replacement(atom, depth);
            }
            Formula::Equal(left, right) => [left, right].into_iter().for_each(|term| renumber_term(term, self.named)),
            Formula::Not(inner) => self.formula(inner, depth),
            Formula::And(parts) | Formula::Or(parts) => {
                let outer = self.known.len();
                parts.iter().for_each(|part| self.assume(part, is_conjunction));
                // The grounder narrows a quantifier by the first atom that can, and failures are the fewest.
                parts.sort_by_key(|part| !self.is_lazy(part));
                parts.iter_mut().for_each(|part| self.formula(part, depth));
                self.known.truncate(outer);
            }
            Formula::Forall(kind, inner) | Formula::Exists(kind, inner) => {
                *kind = self.model.value_type;
                self.formula(inner, depth + 1);
            }
        }
    }

    /// Notes the atoms that must hold for `formula` to have this value.
    fn assume(&mut self, formula: &Formula, value: bool) {
        match formula {
            Formula::Atom(atom) if value => {
                let mut atom = atom.clone();
                renumber(&mut atom, self.named);
                self.known.push(atom);
            }
            Formula::Not(inner) => self.assume(inner, !value),
            Formula::And(parts) | Formula::Or(parts) if formula.needs_all(value) => {
                parts.iter().for_each(|part| self.assume(part, value));
            }
            _ => {}
        }
    }

    fn is_lazy(&self, formula: &Formula) -> bool {
        match formula {
            Formula::Atom(atom) => {
                self.model.certifiers(atom.predicate).any(|test| matches!(test.timing, Timing::Lazy { .. }))
            }
            Formula::Not(inner) => self.is_lazy(inner),
            _ => false,
        }
    }

    fn replacement(&self, atom: &Atom, depth: usize) -> Formula {
        let mut parts = vec![Formula::Atom(atom.clone())];
        for (stream, guard) in self.model.streams.iter().zip(&self.model.guards) {
            let certifies = |position: usize| stream.certified[position].predicate == atom.predicate;
            if let Timing::Lazy { expected: true, surprise } = &stream.timing
                && certifies(0)
            {
                let inputs = inputs_in(&stream.certified[0], &atom.arguments);
                parts = vec![Formula::atom(surprise.predicate, &inputs).negated()];
                let is_known = |atom: &Atom| {
                    self.known
                        .iter()
                        .any(|known| known.predicate == atom.predicate && known.arguments == atom.arguments)
                };
                parts.extend(stream.domain_with(surprise, &inputs).filter(|atom| !is_known(atom)).map(Formula::Atom));
            }
            let Some(Guard { barred, is_present, .. }) = guard else { continue };
            for &(_, barred) in barred.iter().filter(|&&(position, _)| certifies(position)) {
                let state = [Term::Variable(depth)];
                let here = vec![
                    Formula::atom(barred, &[&atom.arguments[..], &state].concat()),
                    Formula::atom(*is_present, &state),
                ];
                parts.push(Formula::Exists(self.model.state_type, Box::new(Formula::And(here))).negated());
            }
        }
        if parts.len() == 1 { parts.remove(0) } else { Formula::And(parts) }
    }

    fn effect(&mut self, effect: &mut Effect, depth: usize) {
        match effect {
            Effect::Set(atom, _) => renumber(atom, self.named),
            Effect::And(parts) => parts.iter_mut().for_each(|part| self.effect(part, depth)),
            Effect::When(condition, inner) => {
                self.formula(condition, depth);
                self.effect(inner, depth);
            }
            Effect::Forall(kind, inner) => {
                *kind = self.model.value_type;
                self.effect(inner, depth + 1);
            }
        }
    }

    fn cost(&self, cost: &mut Cost) {
        match cost {
            Cost::Number(_) => {}
            Cost::Function(atom) => renumber(atom, self.named),
            Cost::Sum(parts) | Cost::Product(parts) => parts.iter_mut().for_each(|part| self.cost(part)),
            Cost::Quotient(parts) => parts.iter_mut().for_each(|part| self.cost(part)),
            Cost::Negated(inner) => self.cost(inner),
        }
    }
}
