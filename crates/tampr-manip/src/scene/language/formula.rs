//! Conditions: the goal, preconditions, and when a fixed body exists.

use tampr_pddl::{Error, sexpr::Sexpr};

use super::{Bindings, Sort, Vocabulary};
use crate::fault::unknown;
use crate::scene::{Atom, Goal};

pub(super) const CONNECTIVES: [&str; 8] = ["and", "or", "not", "imply", "forall", "exists", "=", "when"];
pub(super) const GEOMETRIC: [&str; 7] = ["in", "on", "at", "holding", "robot-in", "tool-at", "robot-at"];

impl Vocabulary {
    /// Keywords, types and predicates may be in any letter case. Names must match exactly.
    pub(in crate::scene) fn parse(&mut self, text: &str) -> Result<Goal, Error> {
        self.formula(&Sexpr::read(text)?, &mut Vec::new())
    }

    pub(super) fn formula<'t>(&mut self, item: &Sexpr<'t>, bindings: &mut Bindings<'t>) -> Result<Goal, Error> {
        self.spend(item, 1)?;
        if item.list()?.is_empty() {
            return Ok(Goal::constant(true));
        }
        let (head, arguments) = item.call()?;
        Ok(match head.as_str() {
            "and" | "or" => Goal::junction(
                head == "and",
                arguments.iter().map(|part| self.formula(part, bindings)).collect::<Result<_, _>>()?,
            ),
            "not" => self.formula(&item.arguments::<1>()?[0], bindings)?.negated(),
            "imply" => {
                let [premise, conclusion] = item.arguments()?;
                Goal::junction(
                    false,
                    vec![self.formula(premise, bindings)?.negated(), self.formula(conclusion, bindings)?],
                )
            }
            "forall" | "exists" => {
                let ([variables, inner], mut parts) = (item.arguments()?, Vec::new());
                self.bind(variables, bindings, &mut |this, bindings| {
                    this.formula(inner, bindings).map(|part| parts.push(part))
                })?;
                Goal::junction(head == "forall", parts)
            }
            "=" => {
                let [first, second] = item.arguments()?;
                Goal::constant(self.object(first, None, bindings)? == self.object(second, None, bindings)?)
            }
            "robot-in" if !self.is_mobile => return Err(item.error("`robot-in` needs a robot with a mobile `base`")),
            "in" => {
                self.geometric(item, [Sort::Body, Sort::Region], bindings, |[body, region]| Atom::In { body, region })?
            }
            "on" => self.geometric(item, [Sort::Body; 2], bindings, |[body, below]| Atom::On { body, below })?,
            "at" => self.geometric(item, [Sort::Body, Sort::Pose], bindings, |[body, pose]| Atom::At { body, pose })?,
            "holding" => self.geometric(item, [Sort::Body], bindings, |[body]| Atom::Holding { body })?,
            "robot-in" => self.geometric(item, [Sort::Region], bindings, |[region]| Atom::RobotIn { region })?,
            "tool-at" => self.geometric(item, [Sort::Pose], bindings, |[pose]| Atom::ToolAt { pose })?,
            "robot-at" => self.geometric(item, [Sort::Posture], bindings, |[posture]| Atom::RobotAt { posture })?,
            tag if self.types.contains_key(tag) && !self.predicates.contains_key(tag) => {
                Goal::constant(self.has_type(self.object(&item.arguments::<1>()?[0], None, bindings)?, tag))
            }
            _ if self.fluents.contains(&head) => Goal::Atom(Atom::Fact(self.fluent(item, bindings)?)),
            _ => Goal::constant(self.initial.contains(&self.fact(item, bindings)?)),
        })
    }

    /// An atom that geometry decides. It is false where a variable stands for the wrong sort of thing.
    fn geometric<const N: usize>(
        &self,
        item: &Sexpr,
        sorts: [Sort; N],
        bindings: &Bindings,
        atom: fn([usize; N]) -> Atom,
    ) -> Result<Goal, Error> {
        let (mut indices, mut is_possible) = ([0; N], true);
        for ((index, argument), sort) in indices.iter_mut().zip(item.arguments::<N>()?).zip(sorts) {
            let object = &self.objects[self.object(argument, Some(sort), bindings)?];
            if object.sort != sort && object.name == argument.word()? {
                return Err(argument.error(format!(
                    "`{}` is a {}, but a {} is needed here",
                    object.name,
                    object.sort.description(),
                    sort.description()
                )));
            }
            (*index, is_possible) = (object.index, is_possible && object.sort == sort);
        }
        Ok(if is_possible { Goal::Atom(atom(indices)) } else { Goal::constant(false) })
    }

    /// The number of one of the user's facts that can change.
    pub(super) fn fluent(&mut self, item: &Sexpr, bindings: &Bindings) -> Result<usize, Error> {
        let (text, next) = (self.fact(item, bindings)?, self.facts.len());
        Ok(*self.facts.entry(text).or_insert(next))
    }

    /// The text of an atom of one of the user's predicates.
    pub(super) fn fact(&self, item: &Sexpr, bindings: &Bindings) -> Result<String, Error> {
        let (head, arguments) = item.call()?;
        if GEOMETRIC.contains(&&*head) {
            return Err(
                item.error(format!("`{head}` follows from where things are, so it cannot be stated or be an effect"))
            );
        }
        let known =
            CONNECTIVES[..7].iter().chain(&GEOMETRIC).copied().chain(self.predicates.keys().map(String::as_str));
        let types = self.predicates.get(&head).ok_or_else(|| item.error(unknown("predicate", &head, known)))?;
        if types.len() != arguments.len() {
            return Err(item.error(format!("`{head}` takes {} arguments, but has {}", types.len(), arguments.len())));
        }
        let mut text = format!("({head}");
        for (argument, kind) in arguments.iter().zip(types) {
            let object = self.object(argument, None, bindings)?;
            let name = &self.objects[object].name;
            if name == argument.word()? && !self.has_type(object, kind) {
                return Err(argument.error(format!("`{name}` is not of the type `{kind}`")));
            }
            text.extend([" ", name]);
        }
        Ok(text + ")")
    }

    /// What a name or a variable stands for. `sort` only narrows the suggestions.
    fn object(&self, item: &Sexpr, sort: Option<Sort>, bindings: &Bindings) -> Result<usize, Error> {
        let name = item.word()?;
        let bound =
            bindings.iter().rev().find(|(variable, _)| variable.eq_ignore_ascii_case(name)).map(|(_, object)| object);
        bound.or_else(|| self.numbers.get(name)).copied().ok_or_else(|| {
            let names = self
                .objects
                .iter()
                .filter(|object| sort.is_none_or(|sort| object.sort == sort))
                .map(|object| object.name.as_str());
            item.error(match name.starts_with('?') {
                true => unknown("variable", name, bindings.iter().map(|(variable, _)| *variable)),
                false => unknown(sort.map_or("object", Sort::description), name, names),
            })
        })
    }
}
