//! Conditions, effects and costs.

use super::names::Names;
use super::{CONNECTIVES, is_keyword, is_total_cost, number, unsupported};
use crate::model::Role;
use crate::sexpr::{Sexpr, wrong_arity};
use crate::{Atom, Cost, Domain, Effect, Error, Formula, Object, Predicate, Term};

/// A quantifier over `either` types is read once for each combination of them, up to this many.
const MAX_COPIES: usize = 4096;

/// The names that an expression may use.
pub(super) struct Scope<'a> {
    domain: &'a Domain,
    names: &'a Names<'a>,
    objects: &'a [Object],
    /// Each with the types that it was declared to allow.
    variables: Vec<(String, Vec<usize>)>,
    copies: usize,
}

impl<'a> Scope<'a> {
    pub(super) fn new(domain: &'a Domain, names: &'a Names, objects: &'a [Object], parameters: Vec<Object>) -> Self {
        let variables = parameters.into_iter().map(|Object { name, kind }| (name, vec![kind])).collect();
        Self { domain, names, objects, variables, copies: 1 }
    }

    pub(super) fn formula(&mut self, item: &Sexpr) -> Result<Formula, Error> {
        let (head, arguments) = item.call()?;
        Ok(match head.as_str() {
            "and" => Formula::And(arguments.iter().map(|part| self.formula(part)).collect::<Result<_, _>>()?),
            "or" => Formula::Or(arguments.iter().map(|part| self.formula(part)).collect::<Result<_, _>>()?),
            "not" => self.formula(&item.arguments::<1>()?[0])?.negated(),
            "imply" => {
                let [premise, conclusion] = item.arguments()?;
                Formula::Or(vec![self.formula(premise)?.negated(), self.formula(conclusion)?])
            }
            "=" if !arguments.iter().any(Sexpr::is_list) => {
                let [left, right] = item.arguments()?;
                Formula::Equal(self.term(left)?, self.term(right)?)
            }
            "forall" => self.quantified(item, Self::formula, Formula::Forall, Formula::And)?,
            "exists" => self.quantified(item, Self::formula, Formula::Exists, Formula::Or)?,
            _ => match self.names.tested_type(self.domain, &head) {
                // An object has a type if it is one of that type's objects.
                Some(kind) => {
                    let (member, object) = (Term::Variable(self.variables.len()), &item.arguments::<1>()?[0]);
                    Formula::Exists(kind, Box::new(Formula::Equal(member, self.term(object)?)))
                }
                None => Formula::Atom(self.atom(item)?),
            },
        })
    }

    /// What the effect adds to `total-cost` goes to `costs`, which is absent under a condition or a quantifier.
    pub(super) fn effect(&mut self, item: &Sexpr, mut costs: Option<&mut Vec<Cost>>) -> Result<Effect, Error> {
        let (head, arguments) = item.call()?;
        Ok(match head.as_str() {
            "and" => {
                let parts = arguments.iter().map(|part| self.effect(part, costs.as_deref_mut()));
                Effect::And(parts.collect::<Result<_, _>>()?)
            }
            "not" => Effect::Set(self.basic_atom(&item.arguments::<1>()?[0])?, false),
            "when" => {
                let [condition, effect] = item.arguments()?;
                Effect::When(self.formula(condition)?, Box::new(self.effect(effect, None)?))
            }
            "forall" => self.quantified(item, |scope, body| scope.effect(body, None), Effect::Forall, Effect::And)?,
            "increase" if self.names.host.is_none() && arguments.first().is_some_and(is_total_cost) => {
                let costs = costs.ok_or_else(|| item.error("a cost inside `when` or `forall` is not supported"))?;
                let [_, amount] = item.arguments()?;
                if number(amount).is_ok_and(|amount| amount < 0.0) {
                    return Err(amount.error("a negative cost is not supported"));
                }
                costs.push(self.cost(amount)?);
                Effect::And(Vec::new())
            }
            _ => Effect::Set(self.basic_atom(item)?, true),
        })
    }

    fn cost(&self, item: &Sexpr) -> Result<Cost, Error> {
        if let Ok(word) = item.word() {
            if self.names.functions.contains_key(&word.to_lowercase()) && !is_total_cost(item) {
                return self.function(item).map(Cost::Function);
            }
            let number = number(item)?;
            let size = Cost::Number(number.abs());
            return Ok(if number < 0.0 { Cost::Negated(Box::new(size)) } else { size });
        }
        let (head, arguments) = item.call()?;
        let parts = || arguments.iter().map(|part| self.cost(part)).collect::<Result<_, _>>();
        let pair = || item.arguments().and_then(|[left, right]| Ok([self.cost(left)?, self.cost(right)?]));
        match head.as_str() {
            "+" => parts().map(Cost::Sum),
            "*" => parts().map(Cost::Product),
            "-" if arguments.len() == 1 => Ok(Cost::Negated(Box::new(self.cost(&arguments[0])?))),
            "-" => pair().map(|[left, right]| Cost::Sum(vec![left, Cost::Negated(Box::new(right))])),
            "/" => pair().map(|parts| Cost::Quotient(Box::new(parts))),
            "total-cost" => Err(item.error("`total-cost` is not supported in a cost")),
            _ => self.function(item).map(Cost::Function),
        }
    }

    /// A function with its arguments. One that takes none may be written without brackets.
    pub(super) fn function(&self, item: &Sexpr) -> Result<Atom, Error> {
        let name = if item.is_list() { item.call()?.0 } else { item.word()?.to_lowercase() };
        let function = self.names.functions.get(&name);
        let &function = function.ok_or_else(|| item.error(format!("the function `{name}` is not declared")))?;
        Ok(Atom { predicate: function, arguments: self.arguments(item, &self.domain.functions[function])? })
    }

    /// An atom whose predicate is neither derived nor built in.
    pub(super) fn basic_atom(&self, item: &Sexpr) -> Result<Atom, Error> {
        let predicate = self.predicate(item)?;
        let declared = &self.domain.predicates[predicate];
        if self.names.host_of(predicate).is_some() {
            return Err(item.error(format!("`{}` is built in, so it cannot be stated or be an effect", declared.name)));
        }
        let atom = Atom { predicate, arguments: self.arguments(item, declared)? };
        match self.names.roles[predicate] {
            Role::Derived => Err(item.error(declared.set_though_derived())),
            _ => Ok(atom),
        }
    }

    fn atom(&self, item: &Sexpr) -> Result<Atom, Error> {
        let predicate = self.predicate(item)?;
        if let Some(host) = self.names.host_of(predicate) {
            host.check_atom(predicate, item, &|name| self.names.objects.get(name).copied())?;
        }
        Ok(Atom { predicate, arguments: self.arguments(item, &self.domain.predicates[predicate])? })
    }

    fn predicate(&self, item: &Sexpr) -> Result<usize, Error> {
        let (name, _) = item.call()?;
        let undeclared = || {
            let known = self.domain.predicates.iter().map(|predicate| predicate.name.as_str());
            item.error(self.names.undeclared("predicate", &name, CONNECTIVES.into_iter().chain(known)))
        };
        let predicate = self.names.predicates.get(&name).copied().or_else(|| self.names.built_in(&name));
        predicate.ok_or_else(|| match is_keyword(&name) {
            true => item.error(format!("`{name}` is not allowed here")),
            false => unsupported(item, &name).unwrap_or_else(undeclared),
        })
    }

    fn arguments(&self, item: &Sexpr, Predicate { name, parameters }: &Predicate) -> Result<Vec<Term>, Error> {
        let items = item.list().map_or(&[][..], |items| &items[1..]);
        if items.len() != parameters.len() {
            return Err(item.error(wrong_arity(name, parameters.len(), items.len())));
        }
        let types = &self.domain.types;
        let argument = |(item, &expected): (&Sexpr, &usize)| {
            let term = self.term(item)?;
            // A variable may be of a wider type: the atom is then false of some of its objects.
            let (kind, fits) = match term {
                Term::Object(object) => {
                    (self.objects[object].kind, types.is_subtype(self.objects[object].kind, expected))
                }
                Term::Variable(variable) => {
                    let kinds = &self.variables[variable].1;
                    // A host's objects may have any types together, so there every two types can overlap.
                    (kinds[0], self.names.host.is_some() || kinds.iter().any(|&kind| types.overlap(kind, expected)))
                }
            };
            if fits {
                return Ok(term);
            }
            let (word, kind, expected) = (item.word()?, types.name(kind), types.name(expected));
            Err(item.error(match self.names.host {
                Some(_) => format!("`{word}` is not of the type `{expected}`"),
                None => format!("`{word}` has the type `{kind}`, but `{name}` needs `{expected}` here"),
            }))
        };
        items.iter().zip(parameters).map(argument).collect()
    }

    fn term(&self, item: &Sexpr) -> Result<Term, Error> {
        let word = item.word()?;
        if word.starts_with('?') {
            let (name, known) = (word.to_lowercase(), self.variables.iter().map(|(known, _)| known.as_str()));
            let variable = known.clone().rposition(|known| known == name).map(Term::Variable);
            return variable.ok_or_else(|| item.error(self.names.undeclared("variable", &name, known)));
        }
        let (name, known) = (self.names.object_name(word), self.objects.iter().map(|object| object.name.as_str()));
        let object = self.names.objects.get(&name).copied().map(Term::Object);
        object.ok_or_else(|| item.error(self.names.undeclared("object", &name, known)))
    }

    fn quantified<T: Clone>(
        &mut self,
        item: &Sexpr,
        read: fn(&mut Self, &Sexpr) -> Result<T, Error>,
        quantify: fn(usize, Box<T>) -> T,
        join: fn(Vec<T>) -> T,
    ) -> Result<T, Error> {
        let [list, body] = item.arguments()?;
        let (outer, copies) = (self.variables.len(), self.copies);
        self.variables.extend(self.names.variables(self.domain, list.list()?, outer)?);
        self.copies =
            self.variables[outer..].iter().fold(copies, |copies, (_, kinds)| copies.saturating_mul(kinds.len()));
        if self.copies > MAX_COPIES {
            return Err(list.error(format!("`either` types combine in more ways than the limit of {MAX_COPIES}")));
        }
        let body = read(self, body)?;
        self.copies = copies;
        Ok(self.variables.drain(outer..).rfold(body, |body, (_, kinds)| match kinds[..] {
            [kind] => quantify(kind, Box::new(body)),
            _ => join(kinds.iter().map(|&kind| quantify(kind, Box::new(body.clone()))).collect()),
        }))
    }
}
