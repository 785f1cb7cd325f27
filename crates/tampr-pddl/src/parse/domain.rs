//! The sections of a domain file.

use rustc_hash::{FxHashMap, FxHashSet};

use super::formula::Scope;
use super::names::{Names, type_names, typed_groups};
use super::{definition, sections};
use crate::model::Role;
use crate::sexpr::{Sexpr, wrong_arity};
use crate::{Action, Cost, Domain, Effect, Error, Formula, Object, Predicate, Rule};

/// The hierarchy is stored with all that it implies, which grows with the square of this.
pub(super) const MAX_TYPES: usize = 4096;

impl Domain {
    /// Reads the text of a domain file.
    pub fn parse(text: &str) -> Result<Self, Error> {
        Self::default().extended(text)
    }

    /// This domain with all that another domain file adds. The text may use what is declared here.
    pub fn extended(mut self, text: &str) -> Result<Self, Error> {
        let mut names = Names::new(&self);
        self.read(&definition(text)?, &mut names)?;
        Ok(self)
    }

    /// Adds all that a `(define …)` declares, both to this domain and to its `names`.
    pub(super) fn read(&mut self, root: &Sexpr, names: &mut Names) -> Result<(), Error> {
        let order = [":requirements", ":types", ":constants", ":predicates", ":functions", ":derived", ":action"];
        let mut actions: FxHashSet<String> = self.actions.iter().map(|action| action.name.clone()).collect();
        let mut rules = vec![root; self.rules.len()];
        for (keyword, section) in sections(root, "domain", &order)? {
            let (_, items) = section.call()?;
            match keyword {
                ":types" => self.declare_types(items)?,
                ":functions" | ":derived" if names.host.is_some() => {
                    return Err(section.error(format!("`{keyword}` cannot be used here")));
                }
                ":constants" if names.host.is_some() => {
                    for (item, Object { name, kind }) in names.declarations(self, items)? {
                        names.add_types(self, name, vec![kind]);
                        self.check_type_count(item)?;
                    }
                }
                ":constants" => {
                    let mut constants = std::mem::take(&mut self.constants);
                    names.declare_objects(self, &mut constants, items)?;
                    self.constants = constants;
                }
                ":predicates" => {
                    for item in items {
                        names.check_not_reserved(item)?;
                        declare(self.signature(item, names)?, item, &mut self.predicates, &mut names.predicates)?;
                    }
                    names.roles.resize(self.predicates.len(), Role::Static);
                }
                ":functions" => self.declare_functions(items, names)?,
                ":derived" => {
                    self.declare_rule(section, names)?;
                    rules.push(section);
                }
                ":action" => {
                    let action = self.action(section, names)?;
                    if !actions.insert(action.name.clone()) {
                        return Err(section.error(format!("the action `{}` is declared twice", action.name)));
                    }
                    self.actions.push(action);
                }
                _ => {}
            }
        }
        match self.unstratified_rule() {
            Some((rule, cause)) => Err(rules[rule].error(cause)),
            None => Ok(()),
        }
    }

    fn declare_types(&mut self, items: &[Sexpr]) -> Result<(), Error> {
        for (children, parents) in typed_groups(items)? {
            let parents = parents.as_ref().map_or(Ok(&[][..]), type_names)?;
            let mut declare = |item: &Sexpr| {
                let kind = self.types.declare(&item.word()?.to_lowercase());
                self.check_type_count(item).map(|()| kind)
            };
            let children: Vec<usize> = children.iter().map(&mut declare).collect::<Result<_, _>>()?;
            for parent in parents.iter().map(declare).collect::<Result<Vec<_>, _>>()? {
                children.iter().for_each(|&child| self.types.include(child, parent));
            }
        }
        Ok(())
    }

    fn check_type_count(&self, item: &Sexpr) -> Result<(), Error> {
        match self.types.len() > MAX_TYPES {
            true => Err(item.error(format!("there are more types than the limit of {MAX_TYPES}"))),
            false => Ok(()),
        }
    }

    fn declare_functions(&mut self, items: &[Sexpr], names: &mut Names) -> Result<(), Error> {
        for (functions, kind) in typed_groups(items)? {
            if let Some(kind) = kind.filter(|kind| !kind.is("number")) {
                return Err(kind.error("object fluents are not supported: a function's type must be `number`"));
            }
            for item in functions {
                declare(self.signature(item, names)?, item, &mut self.functions, &mut names.functions)?;
            }
        }
        Ok(())
    }

    fn signature(&mut self, item: &Sexpr, names: &Names) -> Result<Predicate, Error> {
        let (name, items) = item.call()?;
        Ok(Predicate { name, parameters: kinds(&self.parameters(items, names)?) })
    }

    fn parameters(&mut self, items: &[Sexpr], names: &Names) -> Result<Vec<Object>, Error> {
        let variables = names.variables(self, items, 0)?.into_iter();
        let parameters = variables.map(|(name, kinds)| Object { name, kind: self.types.union(&kinds) }).collect();
        items.iter().try_for_each(|item| self.check_type_count(item))?;
        Ok(parameters)
    }

    fn declare_rule(&mut self, section: &Sexpr, names: &mut Names) -> Result<(), Error> {
        let [head, body] = section.arguments()?;
        let (name, items) = head.call()?;
        let mut parameters = self.parameters(items, names)?;
        let predicate = names.predicates.get(&name);
        let &predicate = predicate.ok_or_else(|| head.error(format!("the predicate `{name}` is not declared")))?;
        let declared = &self.predicates[predicate];
        if parameters.len() != declared.parameters.len() {
            return Err(head.error(wrong_arity(&name, declared.parameters.len(), parameters.len())));
        }
        if names.roles[predicate] == Role::Fluent {
            return Err(head.error(declared.set_though_derived()));
        }
        names.roles[predicate] = Role::Derived;
        // The head's types are often left out, since the predicate's declaration has them.
        for (parameter, &kind) in parameters.iter_mut().zip(&declared.parameters) {
            if self.is_subtype(kind, parameter.kind) {
                parameter.kind = kind;
            }
        }
        let mut body = Scope::new(self, names, &self.constants, parameters.clone()).formula(body)?;
        let equalities: Vec<Formula> = repeats(&parameters)
            .map(|(first, second)| Formula::Equal(crate::Term::Variable(first), crate::Term::Variable(second)))
            .collect();
        if !equalities.is_empty() {
            body = Formula::And([equalities, vec![body]].concat());
        }
        self.rules.push(Rule { predicate, parameters: kinds(&parameters), body });
        Ok(())
    }

    fn action(&mut self, section: &Sexpr, names: &Names) -> Result<Action, Error> {
        let (name, fields) = section.call()?.1.split_first().ok_or_else(|| section.error("the action has no name"))?;
        let name = name.word()?.to_lowercase();
        let [mut parameters, mut precondition, mut effect] = [None; 3];
        for field in fields.chunks(2) {
            let keyword = field[0].word().map_err(|_| field[0].error("expected a keyword: is an `and` missing?"))?;
            let slot = match keyword.to_lowercase().as_str() {
                ":parameters" => &mut parameters,
                ":precondition" => &mut precondition,
                ":effect" => &mut effect,
                _ => {
                    let cause = format!("expected `:parameters`, `:precondition` or `:effect`, but found `{keyword}`");
                    return Err(field[0].error(cause));
                }
            };
            let value = field.get(1).ok_or_else(|| field[0].error("this keyword has no value"))?;
            if slot.replace(value).is_some() {
                return Err(field[0].error(format!("`{keyword}` is given twice")));
            }
        }
        let variables = parameters.map_or(Ok(Vec::new()), |item| self.parameters(item.list()?, names))?;
        if let Some((item, (twice, _))) = parameters.zip(repeats(&variables).next()) {
            return Err(item.error(format!("the parameter `{}` is declared twice", variables[twice].name)));
        }
        let parameters = kinds(&variables);
        let mut scope = Scope::new(self, names, &self.constants, variables);
        let mut costs = Vec::new();
        Ok(Action {
            name,
            parameters,
            precondition: precondition.map_or(Ok(Formula::And(Vec::new())), |item| scope.formula(item))?,
            effect: effect.map_or(Ok(Effect::And(Vec::new())), |item| scope.effect(item, Some(&mut costs)))?,
            cost: Cost::Sum(costs),
        })
    }
}

/// Adds a predicate or function. Declaring it again in the same way is harmless.
fn declare(
    signature: Predicate,
    item: &Sexpr,
    declared: &mut Vec<Predicate>,
    indices: &mut FxHashMap<String, usize>,
) -> Result<(), Error> {
    match declared.get(*indices.entry(signature.name.clone()).or_insert(declared.len())) {
        None => declared.push(signature),
        Some(known) if known.parameters == signature.parameters => {}
        Some(known) => return Err(item.error(format!("`{}` is declared twice, in different ways", known.name))),
    }
    Ok(())
}

fn kinds(variables: &[Object]) -> Vec<usize> {
    variables.iter().map(|variable| variable.kind).collect()
}

/// The pairs of positions that have the same name.
fn repeats(variables: &[Object]) -> impl Iterator<Item = (usize, usize)> {
    let first = |later: usize| variables[..later].iter().position(|earlier| earlier.name == variables[later].name);
    (0..variables.len()).filter_map(move |later| Some((first(later)?, later)))
}
