//! The user's own types, predicates, facts and actions.

use tampr_pddl::{Error, sexpr::Sexpr};

use super::formula::{CONNECTIVES, GEOMETRIC};
use super::{Bindings, Sort, Vocabulary};
use crate::fault::unknown;
use crate::scene::{Goal, Rule};

const SECTIONS: [&str; 5] = [":requirements", ":types", ":constants", ":predicates", ":action"];
const BUILT_IN_ACTIONS: [&str; 9] = ["pick", "place", "stack", "park", "enter", "leave", "reach", "assume", "withdraw"];
const MAX_RULES: usize = 10_000;

/// An action whose parameters are still open.
pub(in crate::scene) struct Schema<'s, 't> {
    pub(in crate::scene) name: String,
    source: &'s Sexpr<'t>,
    parameters: Option<&'s Sexpr<'t>>,
    precondition: Option<&'s Sexpr<'t>>,
    effect: Option<&'s Sexpr<'t>>,
}

impl Vocabulary {
    /// Takes in a domain's declarations, and returns its actions.
    pub(in crate::scene) fn declare<'s, 't>(&mut self, domain: &'s Sexpr<'t>) -> Result<Vec<Schema<'s, 't>>, Error> {
        let (define, items) = domain.call()?;
        let [_, sections @ ..] = items else { return Err(domain.error("expected `(define (domain NAME) …)`")) };
        if define != "define" || items[0].call()?.0 != "domain" {
            return Err(domain.error("expected `(define (domain NAME) …)`"));
        }
        let mut ranked = Vec::new();
        for section in sections {
            let (head, items) = section.call()?;
            if [":functions", ":derived", ":durative-action", ":constraints"].contains(&&*head) {
                return Err(section.error(format!("a scene's domain cannot have `{head}`")));
            }
            let rank = SECTIONS
                .iter()
                .position(|&known| known == head)
                .ok_or_else(|| section.error(unknown("section", &head, SECTIONS)))?;
            ranked.push((rank, section, items));
        }
        ranked.sort_by_key(|(rank, ..)| *rank);
        let mut schemas: Vec<Schema> = Vec::new();
        for (rank, section, items) in ranked {
            match SECTIONS[rank] {
                ":types" => self.declare_types(items)?,
                ":constants" => self
                    .declarations(items)?
                    .into_iter()
                    .for_each(|(name, kind)| self.add(name, Sort::Other, 0, &[kind])),
                ":predicates" => items.iter().try_for_each(|item| self.declare_predicate(item))?,
                ":action" => {
                    let schema = Schema::new(section, items)?;
                    if BUILT_IN_ACTIONS.contains(&&*schema.name)
                        || schemas.iter().any(|other| other.name == schema.name)
                    {
                        return Err(section.error(format!("there is an action named `{}` already", schema.name)));
                    }
                    schema.effect.into_iter().try_for_each(|effect| self.mark_fluents(effect))?;
                    schemas.push(schema);
                }
                _ => {}
            }
        }
        Ok(schemas)
    }

    /// Makes a fact true at the start.
    pub(in crate::scene) fn state(&mut self, text: &str) -> Result<(), Error> {
        self.initial.insert(self.fact(&Sexpr::read(text)?, &Vec::new())?);
        Ok(())
    }

    /// Every binding of the actions that the unchanging facts allow.
    pub(in crate::scene) fn ground(&mut self, schemas: &[Schema]) -> Result<Vec<Rule>, Error> {
        let mut rules = Vec::new();
        for schema in schemas {
            let mut add = |this: &mut Self, bindings: &mut _| {
                rules.extend(this.rule(schema, bindings)?);
                match rules.len() {
                    ..=MAX_RULES => Ok(()),
                    _ => Err(schema
                        .source
                        .error(format!("the actions have more than the limit of {MAX_RULES} bindings"))),
                }
            };
            match schema.parameters {
                Some(parameters) => self.bind(parameters, &mut Vec::new(), &mut add)?,
                None => add(self, &mut Vec::new())?,
            }
        }
        Ok(rules)
    }

    fn declare_types(&mut self, items: &[Sexpr]) -> Result<(), Error> {
        for (name, parent) in Self::typed_list(items)? {
            let parent = parent.map_or(Ok("object"), Sexpr::word)?.to_lowercase();
            self.types.entry(parent.clone()).or_default();
            self.types.entry(name.to_lowercase()).or_default().push(parent);
        }
        Ok(())
    }

    fn declare_predicate(&mut self, item: &Sexpr) -> Result<(), Error> {
        let (name, parameters) = item.call()?;
        if CONNECTIVES.iter().chain(&GEOMETRIC).any(|&taken| taken == name) {
            return Err(item.error(format!("`{name}` is built in, and needs no declaration")));
        }
        self.predicates.insert(name, self.declarations(parameters)?.into_iter().map(|(_, kind)| kind).collect());
        Ok(())
    }

    fn mark_fluents(&mut self, effect: &Sexpr) -> Result<(), Error> {
        if effect.list()?.is_empty() {
            return Ok(());
        }
        match effect.call()? {
            (head, parts) if head == "and" || head == "not" => {
                parts.iter().try_for_each(|part| self.mark_fluents(part))
            }
            (head, [_, inner]) if head == "when" || head == "forall" => self.mark_fluents(inner),
            (head, _) => {
                self.fluents.insert(head);
                Ok(())
            }
        }
    }

    fn rule<'t>(&mut self, schema: &Schema<'_, 't>, bindings: &mut Bindings<'t>) -> Result<Option<Rule>, Error> {
        let precondition = schema.precondition.map_or(Ok(Goal::constant(true)), |item| self.formula(item, bindings))?;
        let mut effects = Vec::new();
        if precondition != Goal::constant(false) {
            schema
                .effect
                .into_iter()
                .try_for_each(|item| self.effects(item, &Goal::constant(true), bindings, &mut effects))?;
        }
        let arguments: String = bindings.iter().flat_map(|&(_, object)| [" ", &self.objects[object].name]).collect();
        Ok((!effects.is_empty()).then(|| Rule { name: format!("({}{arguments})", schema.name), precondition, effects }))
    }

    fn effects<'t>(
        &mut self,
        item: &Sexpr<'t>,
        condition: &Goal,
        bindings: &mut Bindings<'t>,
        found: &mut Vec<(usize, bool, Goal)>,
    ) -> Result<(), Error> {
        self.spend(item, 1 + condition.literals().len())?;
        if item.list()?.is_empty() || *condition == Goal::constant(false) {
            return Ok(());
        }
        match item.call()? {
            (head, parts) if head == "and" => {
                parts.iter().try_for_each(|part| self.effects(part, condition, bindings, found))
            }
            (head, [variables, inner]) if head == "forall" => {
                self.bind(variables, bindings, &mut |this, bindings| this.effects(inner, condition, bindings, found))
            }
            (head, [premise, inner]) if head == "when" => {
                let condition = Goal::junction(true, vec![condition.clone(), self.formula(premise, bindings)?]);
                self.effects(inner, &condition, bindings, found)
            }
            (head, _) => {
                let atom = if head == "not" { &item.arguments::<1>()?[0] } else { item };
                found.push((self.fluent(atom, bindings)?, head != "not", condition.clone()));
                Ok(())
            }
        }
    }
}

impl<'s, 't> Schema<'s, 't> {
    fn new(source: &'s Sexpr<'t>, items: &'s [Sexpr<'t>]) -> Result<Self, Error> {
        const KEYS: [&str; 3] = [":parameters", ":precondition", ":effect"];
        let (name, entries) = items.split_first().ok_or_else(|| source.error("the action has no name"))?;
        let mut values = [None; 3];
        for entry in entries.chunks(2) {
            let key = entry[0].word()?.to_lowercase();
            let slot = KEYS
                .iter()
                .position(|&known| known == key)
                .ok_or_else(|| entry[0].error(unknown("part of an action", &key, KEYS)))?;
            if values[slot]
                .replace(entry.get(1).ok_or_else(|| entry[0].error(format!("`{key}` has no value")))?)
                .is_some()
            {
                return Err(entry[0].error(format!("`{key}` is given twice")));
            }
        }
        let [parameters, precondition, effect] = values;
        Ok(Self { name: name.word()?.to_lowercase(), source, parameters, precondition, effect })
    }
}
