//! The sections of a problem file.

use super::{definition, formula::Scope, is_total_cost, names::Names, number, sections};
use crate::{Domain, Error, Fact, Problem, sexpr::Sexpr};

impl Problem {
    /// Reads the text of a problem file.
    pub fn parse(domain: &Domain, text: &str) -> Result<Self, Error> {
        let root = definition(text)?;
        let mut problem = Self::new(domain);
        let mut names = Names::new(domain);
        let (mut goal, mut denied) = (None, Vec::new());
        let order = [":domain", ":requirements", ":length", ":objects", ":init", ":goal", ":metric"];
        for (keyword, section) in sections(&root, "problem", &order)? {
            let (_, items) = section.call()?;
            let mut scope = Scope::new(domain, &names, &problem.objects, Vec::new());
            match keyword {
                ":objects" => names.declare_objects(domain, &mut problem.objects, items)?,
                ":init" => {
                    for item in conjuncts(items)? {
                        match entry(&scope, item)? {
                            Entry::True(fact) => problem.initial.push(fact),
                            Entry::False(fact) => denied.push((fact, item)),
                            Entry::Value(function, value) => {
                                if problem.values.insert(function, value).is_some_and(|known| known != value) {
                                    return Err(item.error("this function was given another value before"));
                                }
                            }
                            Entry::NoCostYet => {}
                        }
                    }
                }
                ":goal" if goal.is_some() => return Err(section.error("the problem has a `:goal` already")),
                ":goal" => goal = Some(scope.formula(&section.arguments::<1>()?[0])?),
                ":metric" => problem.uses_costs = is_cost_metric(section)?,
                _ => {}
            }
        }
        if !denied.is_empty() {
            let asserted: rustc_hash::FxHashSet<&Fact> = problem.initial.iter().collect();
            if let Some((_, item)) = denied.iter().find(|(fact, _)| asserted.contains(fact)) {
                return Err(item.error("this fact is said to be both true and false"));
            }
        }
        problem.goal = goal.ok_or_else(|| root.error("the problem has no `:goal`"))?;
        Ok(problem)
    }
}

/// One item of `:init`.
enum Entry {
    True(Fact),
    False(Fact),
    Value(Fact, f64),
    NoCostYet,
}

fn conjuncts<'a, 'text>(items: &'a [Sexpr<'text>]) -> Result<&'a [Sexpr<'text>], Error> {
    match items {
        [only] if only.call()?.0 == "and" => Ok(only.call()?.1),
        _ => Ok(items),
    }
}

fn entry(scope: &Scope, item: &Sexpr) -> Result<Entry, Error> {
    Ok(match item.list()? {
        // Many domains leave `total-cost` undeclared.
        [head, function, value] if head.is("=") && is_total_cost(function) && number(value)? == 0.0 => Entry::NoCostYet,
        [head, function, value] if head.is("=") => Entry::Value(scope.function(function)?.bind(&[]), number(value)?),
        [head, atom] if head.is("not") => Entry::False(scope.basic_atom(atom)?.bind(&[])),
        [head, _, literal] if head.is("at") && literal.is_list() => {
            return Err(item.error("timed initial literals are not supported"));
        }
        _ => Entry::True(scope.basic_atom(item)?.bind(&[])),
    })
}

/// Without durative actions, `total-time` is the number of steps.
fn is_cost_metric(section: &Sexpr) -> Result<bool, Error> {
    match section.arguments()? {
        [aim, measure] if aim.is("minimize") && is_total_cost(measure) => Ok(true),
        [aim, measure] if aim.is("minimize") && (measure.starts_with("total-time") || measure.is("total-time")) => {
            Ok(false)
        }
        _ => Err(section.error("this metric is not supported: only `minimize (total-cost)` is")),
    }
}
