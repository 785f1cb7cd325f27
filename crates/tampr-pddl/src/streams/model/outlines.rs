//! Constraints on the steps of a plan, compiled into the domain: each step of an outline is a copy of its action that
//! moves the outline on by one stage.

use std::collections::BTreeMap;

use crate::{Action, Effect, Fact, Formula, Term};

use super::Model;
use crate::streams::knowledge::Values;
use crate::streams::{Error, Value};

/// What one argument of a step in an [outline](crate::streams::Problem::outlines) may be.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Pattern {
    /// Anything.
    Any,
    /// The same wherever the outline has this name.
    Variable(String),
    /// Just this.
    Value(Value),
}

impl Model {
    pub(super) fn follow(
        &mut self,
        outlines: &[Vec<(String, Vec<Pattern>)>],
        is_exact: bool,
        values: &mut Values,
    ) -> Result<(), Error> {
        let originals = self.domain.actions.clone();
        if is_exact {
            self.domain.actions.clear();
        }
        // All outlines share their first stage, so the first step chooses among them.
        let start = self.domain.add_predicate("stage", &[]);
        self.problem.initial.push(Fact::new(start, &[]));
        let mut ends = Vec::new();
        for outline in outlines {
            let (mut stage, mut variables) = (start, BTreeMap::new());
            for (name, patterns) in outline {
                let fits =
                    |action: &&Action| action.name == name.to_lowercase() && action.parameters.len() == patterns.len();
                let missing =
                    || format!("a plan constraint has `{name}` with {} arguments, but no action does", patterns.len());
                let action = originals.iter().find(fits).ok_or_else(|| Error::Problem(missing()))?.clone();
                let next = self.domain.add_predicate("stage", &[]);
                let mut conditions = vec![Formula::atom(stage, &[]), action.precondition];
                let mut effects = vec![Effect::delete(stage, &[]), Effect::add(next, &[]), action.effect];
                for (position, pattern) in patterns.iter().enumerate() {
                    let term = Term::Variable(position);
                    let first = patterns[..position].iter().position(|earlier| earlier == pattern);
                    match (pattern, first) {
                        (Pattern::Any, _) => {}
                        (_, Some(first)) => conditions.push(Formula::Equal(term, Term::Variable(first))),
                        (Pattern::Value(value), _) => {
                            conditions.push(Formula::Equal(term, Term::Object(values.number(value))))
                        }
                        (Pattern::Variable(name), _) => match variables.get(name) {
                            Some(&is_bound_to) => conditions.push(Formula::atom(is_bound_to, &[term])),
                            None => {
                                let is_bound_to = self.domain.add_predicate("is bound to", &[self.value_type]);
                                variables.insert(name, is_bound_to);
                                effects.push(Effect::add(is_bound_to, &[term]));
                            }
                        },
                    }
                }
                self.domain.actions.push(Action {
                    precondition: Formula::And(conditions),
                    effect: Effect::And(effects),
                    ..action
                });
                stage = next;
            }
            ends.push(Formula::atom(stage, &[]));
        }
        self.problem.goal = Formula::And(vec![self.problem.goal.clone(), Formula::Or(ends)]);
        Ok(())
    }
}
