//! Finds what is malformed in a domain or problem that was put together in code.

use super::Role;
use crate::{Atom, Cost, Domain, Effect, Fact, Formula, Predicate, Problem, Term, components::components};

/// No more variables than this are in scope at once, which bounds every recursion over them.
pub(crate) const MAX_VARIABLES: usize = 200;
/// Text within the limits on brackets and variables never gives a deeper formula.
const MAX_NESTING: usize = 2 * crate::sexpr::MAX_DEPTH + MAX_VARIABLES;

type Verdict = Result<(), String>;

impl Problem {
    /// Says what is wrong, if an index is out of range, an arity differs or a derived predicate is misused.
    /// Whatever was parsed from text passes.
    pub fn check(&self, domain: &Domain) -> Result<(), String> {
        let mut scope = Scope { domain, objects: self.objects.len(), variables: 0, depth: 0 };
        self.objects.iter().try_for_each(|object| scope.kind(object.kind))?;
        for action in &domain.actions {
            let verdict = scope.within(&action.parameters, |scope| {
                scope.formula(&action.precondition)?;
                scope.effect(&action.effect)?;
                scope.cost(&action.cost)
            });
            verdict.map_err(|cause| format!("the action `{}`: {cause}", action.name))?;
        }
        for (index, rule) in domain.rules.iter().enumerate() {
            let verdict = signature(&domain.predicates, rule.predicate, rule.parameters.len())
                .and_then(|()| scope.within(&rule.parameters, |scope| scope.formula(&rule.body)));
            verdict.map_err(|cause| format!("rule {index}: {cause}"))?;
        }
        scope.formula(&self.goal).map_err(|cause| format!("the goal: {cause}"))?;
        self.initial.iter().try_for_each(|fact| scope.fact(&domain.predicates, fact))?;
        self.values
            .iter()
            .try_for_each(|(fact, &value)| scope.fact(&domain.functions, fact).and(number(value.abs())))?;

        let roles = domain.roles();
        let mut set: Vec<usize> = self.initial.iter().map(|fact| fact.predicate).collect();
        domain.actions.iter().for_each(|action| action.effect.visit_changes(&mut |atom| set.push(atom.predicate)));
        if let Some(derived) = set.into_iter().find(|&predicate| roles[predicate] == Role::Derived) {
            return Err(domain.predicates[derived].set_though_derived());
        }
        domain.unstratified_rule().map_or(Ok(()), |(_, cause)| Err(cause))
    }
}

impl Predicate {
    pub(crate) fn set_though_derived(&self) -> String {
        format!("`{}` is a derived predicate, so only its rules can decide it", self.name)
    }
}

impl Domain {
    /// A rule whose predicate depends on its own negation, and a message that says so.
    pub(crate) fn unstratified_rule(&self) -> Option<(usize, String)> {
        let mut uses = Vec::new();
        for (index, rule) in self.rules.iter().enumerate() {
            rule.body.visit_atoms(true, &mut |atom, wanted| uses.push((atom.predicate, rule.predicate, wanted, index)));
        }
        let component = components(self.predicates.len(), uses.iter().map(|&(used, user, ..)| (used, user)));
        let (_, user, _, index) =
            uses.into_iter().find(|&(used, user, wanted, _)| !wanted && component[used] == component[user])?;
        let name = &self.predicates[user].name;
        Some((index, format!("`{name}` depends on its own negation, so the derived predicates cannot be stratified")))
    }
}

#[derive(Clone, Copy)]
struct Scope<'a> {
    domain: &'a Domain,
    objects: usize,
    variables: usize,
    depth: usize,
}

impl Scope<'_> {
    fn within(&mut self, kinds: &[usize], check: impl FnOnce(&mut Self) -> Verdict) -> Verdict {
        let mut inner = Self { variables: self.variables + kinds.len(), depth: self.depth + 1, ..*self };
        if inner.variables > MAX_VARIABLES || inner.depth > MAX_NESTING {
            return Err(format!("it is past the limit of {MAX_VARIABLES} variables or {MAX_NESTING} levels"));
        }
        kinds.iter().try_for_each(|&kind| self.kind(kind))?;
        check(&mut inner)
    }

    fn all<T>(&mut self, parts: &[T], check: fn(&mut Self, &T) -> Verdict) -> Verdict {
        self.within(&[], |scope| parts.iter().try_for_each(|part| check(scope, part)))
    }

    fn formula(&mut self, formula: &Formula) -> Verdict {
        match formula {
            Formula::Atom(atom) => self.atom(&self.domain.predicates, atom),
            Formula::Equal(left, right) => self.term(*left).and(self.term(*right)),
            Formula::Not(inner) => self.within(&[], |scope| scope.formula(inner)),
            Formula::And(parts) | Formula::Or(parts) => self.all(parts, Self::formula),
            Formula::Forall(kind, inner) | Formula::Exists(kind, inner) => {
                self.within(&[*kind], |scope| scope.formula(inner))
            }
        }
    }

    fn effect(&mut self, effect: &Effect) -> Verdict {
        match effect {
            Effect::Set(atom, _) => self.atom(&self.domain.predicates, atom),
            Effect::And(parts) => self.all(parts, Self::effect),
            Effect::When(formula, inner) => self.within(&[], |scope| scope.formula(formula).and(scope.effect(inner))),
            Effect::Forall(kind, inner) => self.within(&[*kind], |scope| scope.effect(inner)),
        }
    }

    fn cost(&mut self, cost: &Cost) -> Verdict {
        match cost {
            Cost::Number(value) => number(*value),
            Cost::Function(atom) => self.atom(&self.domain.functions, atom),
            Cost::Sum(parts) | Cost::Product(parts) => self.all(parts, Self::cost),
            Cost::Quotient(parts) => self.all(&parts[..], Self::cost),
            Cost::Negated(inner) => self.within(&[], |scope| scope.cost(inner)),
        }
    }

    fn atom(&self, declared: &[Predicate], atom: &Atom) -> Verdict {
        signature(declared, atom.predicate, atom.arguments.len())?;
        atom.arguments.iter().try_for_each(|&term| self.term(term))
    }

    fn fact(&self, declared: &[Predicate], fact: &Fact) -> Verdict {
        signature(declared, fact.predicate, fact.arguments.len())?;
        fact.arguments.iter().try_for_each(|&object| self.term(Term::Object(object)))
    }

    fn term(&self, term: Term) -> Verdict {
        match term {
            Term::Variable(variable) => exists("variable", variable, self.variables),
            Term::Object(object) => exists("object", object, self.objects),
        }
    }

    fn kind(&self, kind: usize) -> Verdict {
        exists("type", kind, self.domain.types.len())
    }
}

fn exists(what: &str, index: usize, count: usize) -> Verdict {
    if index < count { Ok(()) } else { Err(format!("there is no {what} {index}")) }
}

fn signature(declared: &[Predicate], index: usize, arity: usize) -> Verdict {
    exists("predicate or function", index, declared.len())?;
    let Predicate { name, parameters } = &declared[index];
    if arity == parameters.len() { Ok(()) } else { Err(crate::sexpr::wrong_arity(name, parameters.len(), arity)) }
}

fn number(value: f64) -> Verdict {
    if Cost::is_allowed(value) { Ok(()) } else { Err(format!("the cost {value} is not from 0 to {:e}", Cost::MAX)) }
}
