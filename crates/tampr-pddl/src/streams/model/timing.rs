//! Decides when each stream is called, from how the domain uses what it certifies.

use crate::{Atom, Domain, Effect, Formula, Term};
use rustc_hash::FxHashSet;

use super::{Model, Stream, Timing};
use crate::streams::{Algorithm, Error};

/// A predicate, the truth value that helps a plan, and whether a negation or a `forall` is around that use.
type Use = (usize, bool, bool);

impl Model {
    pub(super) fn choose_timings(&mut self, algorithm: Algorithm) -> Result<(), Error> {
        let uses = self.uses();
        let helps = |atom: &Atom, value| {
            [false, true].iter().any(|&is_enclosed| uses.contains(&(atom.predicate, value, is_enclosed)))
        };
        for index in 0..self.streams.len() {
            let stream = &self.streams[index];
            let may_hurt = stream.outputs == 0 && stream.certified.iter().any(|atom| helps(atom, false));
            let sole = self.sole_fact(stream).filter(|_| !stream.hints.is_eager).cloned();
            self.streams[index].timing = match sole {
                _ if matches!(stream.timing, Timing::Rule) => Timing::Rule,
                _ if may_hurt && !stream.fluents.is_empty() => {
                    let cause = "a test with fluents whose fact a plan may need to be false is not supported";
                    return Err(Error::Problem(format!("`{}`: {cause}", stream.name)));
                }
                _ if !stream.fluents.is_empty() => Timing::Planned,
                Some(atom) if may_hurt && !helps(&atom, true) => Timing::Lazy { expected: false, surprise: atom },
                _ if may_hurt => Timing::Always,
                Some(atom) if !uses.contains(&(atom.predicate, true, false)) => {
                    let name = format!("{} failed", stream.name);
                    let predicate = self.domain.add_predicate(&name, &vec![Domain::OBJECT; stream.inputs]);
                    let arguments = (0..stream.inputs).map(Term::Variable).collect();
                    Timing::Lazy { expected: true, surprise: Atom { predicate, arguments } }
                }
                _ if stream.hints.is_eager || algorithm == Algorithm::Incremental => Timing::Eager,
                _ => Timing::Planned,
            };
        }
        Ok(())
    }

    /// The one fact of a test, if it names each input once, has no other source, and leads to no other call.
    fn sole_fact<'a>(&self, test: &'a Stream) -> Option<&'a Atom> {
        let [atom] = &test.certified[..] else { return None };
        let domains = self.streams.iter().map(|stream| &stream.domain).chain(self.functions.iter().flatten());
        let is_sole = test.outputs == 0
            && atom.arguments.len() == test.inputs
            && (0..test.inputs).all(|input| atom.arguments.contains(&Term::Variable(input)))
            && self.certifiers(atom.predicate).count() == 1
            && !self.problem.initial.iter().any(|fact| fact.predicate == atom.predicate)
            && !domains.flatten().any(|other| other.predicate == atom.predicate);
        is_sole.then_some(atom)
    }

    fn uses(&self) -> FxHashSet<Use> {
        let mut open = Vec::new();
        add_uses(&self.problem.goal, true, false, &mut open);
        for action in &self.domain.actions {
            add_uses(&action.precondition, true, false, &mut open);
            add_conditions(&action.effect, &mut open);
        }
        let mut uses = FxHashSet::default();
        while let Some((predicate, value, is_enclosed)) = open.pop() {
            if uses.insert((predicate, value, is_enclosed)) {
                let rules = self.domain.rules.iter().filter(|rule| rule.predicate == predicate);
                rules.for_each(|rule| add_uses(&rule.body, value, is_enclosed, &mut open));
                // What a `:rule` concludes from a fact is a use of that fact.
                let rules = self.certifiers(predicate).filter(|stream| matches!(stream.timing, Timing::Rule));
                open.extend(rules.flat_map(|rule| &rule.domain).map(|atom| (atom.predicate, value, is_enclosed)));
            }
        }
        uses
    }
}

fn add_uses(formula: &Formula, value: bool, is_enclosed: bool, uses: &mut Vec<Use>) {
    match formula {
        Formula::Atom(atom) => uses.push((atom.predicate, value, is_enclosed)),
        Formula::Equal(..) => {}
        Formula::Not(inner) => add_uses(inner, !value, true, uses),
        Formula::And(parts) | Formula::Or(parts) => {
            parts.iter().for_each(|part| add_uses(part, value, is_enclosed, uses))
        }
        Formula::Forall(_, inner) => add_uses(inner, value, true, uses),
        Formula::Exists(_, inner) => add_uses(inner, value, is_enclosed, uses),
    }
}

/// It may help to fire an effect, or to keep it from firing.
fn add_conditions(effect: &Effect, uses: &mut Vec<Use>) {
    match effect {
        Effect::Set(..) => {}
        Effect::And(parts) => parts.iter().for_each(|part| add_conditions(part, uses)),
        Effect::Forall(_, inner) => add_conditions(inner, uses),
        Effect::When(condition, inner) => {
            [false, true].into_iter().for_each(|value| add_uses(condition, value, false, uses));
            add_conditions(inner, uses);
        }
    }
}
