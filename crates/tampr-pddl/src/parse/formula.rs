//! Conditions and effects, checked against the declarations.

use super::typed_objects;
use crate::{Atom, Domain, Effect, Error, Formula, Object, Term, sexpr::Sexpr};

/// The names that an expression may use.
pub(super) struct Scope<'a> {
    domain: &'a Domain,
    objects: &'a [Object],
    variables: Vec<Object>,
}

impl<'a> Scope<'a> {
    pub(super) fn new(domain: &'a Domain, objects: &'a [Object], variables: Vec<Object>) -> Self {
        Self { domain, objects, variables }
    }

    pub(super) fn formula(&mut self, item: &Sexpr) -> Result<Formula, Error> {
        let (head, arguments) = item.call()?;
        Ok(match head.as_str() {
            "and" => Formula::And(arguments.iter().map(|part| self.formula(part)).collect::<Result<_, _>>()?),
            "or" => Formula::Or(arguments.iter().map(|part| self.formula(part)).collect::<Result<_, _>>()?),
            "not" => Formula::Not(Box::new(self.formula(&item.arguments::<1>()?[0])?)),
            "imply" => {
                let [premise, conclusion] = item.arguments()?;
                Formula::Or(vec![Formula::Not(Box::new(self.formula(premise)?)), self.formula(conclusion)?])
            }
            "=" => {
                let [left, right] = item.arguments()?;
                Formula::Equal(self.term(left)?.0, self.term(right)?.0)
            }
            "forall" => self.quantified(item, Self::formula, Formula::Forall)?,
            "exists" => self.quantified(item, Self::formula, Formula::Exists)?,
            _ => Formula::Atom(self.atom(item)?),
        })
    }

    pub(super) fn effect(&mut self, item: &Sexpr) -> Result<Effect, Error> {
        let (head, arguments) = item.call()?;
        Ok(match head.as_str() {
            "and" => Effect::And(arguments.iter().map(|part| self.effect(part)).collect::<Result<_, _>>()?),
            "not" => Effect::Set(self.atom(&item.arguments::<1>()?[0])?, false),
            "when" => {
                let [condition, effect] = item.arguments()?;
                Effect::When(self.formula(condition)?, Box::new(self.effect(effect)?))
            }
            "forall" => self.quantified(item, Self::effect, Effect::Forall)?,
            _ => Effect::Set(self.atom(item)?, true),
        })
    }

    pub(super) fn atom(&self, item: &Sexpr) -> Result<Atom, Error> {
        let (name, items) = item.call()?;
        let predicate = self.domain.predicate_named(&name);
        let predicate = predicate.ok_or_else(|| item.error(format!("the predicate `{name}` is not declared")))?;
        let parameters = &self.domain.predicates[predicate].parameters;
        if items.len() != parameters.len() {
            return Err(item.arity_error(&name, parameters.len(), items.len()));
        }
        let mut arguments = Vec::new();
        for (item, &expected) in items.iter().zip(parameters) {
            let (term, kind) = self.term(item)?;
            let may_narrow = matches!(term, Term::Variable(_)) && self.domain.is_subtype(expected, kind);
            if !may_narrow && !self.domain.is_subtype(kind, expected) {
                return Err(item.error(format!("`{}` has the wrong type for `{name}`", item.word()?)));
            }
            arguments.push(term);
        }
        Ok(Atom { predicate, arguments })
    }

    /// A term and its type.
    fn term(&self, item: &Sexpr) -> Result<(Term, usize), Error> {
        let name = item.word()?.to_lowercase();
        let (declared, term): (_, fn(usize) -> Term) =
            if name.starts_with('?') { (&self.variables[..], Term::Variable) } else { (self.objects, Term::Object) };
        let index = declared.iter().rposition(|object| object.name == name);
        let index = index.ok_or_else(|| item.error(format!("`{name}` is not declared")))?;
        Ok((term(index), declared[index].kind))
    }

    fn quantified<T>(
        &mut self,
        item: &Sexpr,
        read: fn(&mut Self, &Sexpr) -> Result<T, Error>,
        quantify: fn(usize, Box<T>) -> T,
    ) -> Result<T, Error> {
        let [variables, body] = item.arguments()?;
        let outer = self.variables.len();
        self.variables.extend(typed_objects(self.domain, variables.list()?)?);
        let body = read(self, body)?;
        Ok(self.variables.drain(outer..).rfold(body, |body, variable| quantify(variable.kind, Box::new(body))))
    }
}
