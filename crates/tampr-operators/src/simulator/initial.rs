//! A PPDDL problem's `:init`, which may leave facts to chance.

use rand::RngExt;
use tampr_pddl::sexpr::Sexpr;
use tampr_pddl::{Error, Fact};

use super::ppddl::{is_reward, outcome_at, outcomes};
use crate::Rng;
use crate::text::{Edits, head, span};

/// Which of a problem's initial facts hold. The PDDL parser is given them all as a flat list, and these are indices
/// into that list.
pub(super) enum Initial {
    Fact(usize),
    All(Vec<Initial>),
    /// One of these, each with its probability, or else nothing.
    OneOf(Vec<(Initial, f64)>),
}

impl Initial {
    /// The facts of one episode. No random number is used where nothing is left to chance.
    pub(super) fn draw(&self, facts: &[Fact], rng: &mut Rng, drawn: &mut Vec<Fact>) {
        match self {
            Self::Fact(index) => drawn.push(facts[*index].clone()),
            Self::All(parts) => parts.iter().for_each(|part| part.draw(facts, rng, drawn)),
            Self::OneOf(outcomes) => {
                if let Some(outcome) = outcome_at(outcomes, rng.random()) {
                    outcome.draw(facts, rng, drawn);
                }
            }
        }
    }
}

/// Flattens `:init` sections by edits to the text, and counts the facts that are left in it.
pub(super) struct Flattener<'a> {
    pub(super) text: &'a str,
    pub(super) edits: Edits,
    pub(super) facts: usize,
}

impl Flattener<'_> {
    /// What is malformed in other ways is left for the PDDL parser to find.
    pub(super) fn read(&mut self, items: &[Sexpr], is_certain: bool) -> Result<Initial, Error> {
        items.iter().map(|item| self.read_item(item, is_certain)).collect::<Result<_, _>>().map(Initial::All)
    }

    fn read_item(&mut self, item: &Sexpr, is_certain: bool) -> Result<Initial, Error> {
        let (place, parts) = (span(self.text, item), item.list().unwrap_or_default());
        match head(item).as_str() {
            keyword @ ("and" | "probabilistic") => {
                let opening = parts.first().map_or(place.start + 1, |keyword| span(self.text, keyword).end);
                self.edits.replace(place.start..opening, " ");
                let initial = match keyword {
                    "and" => self.read(parts.get(1..).unwrap_or_default(), is_certain)?,
                    _ => self.read_lottery(item)?,
                };
                self.edits.replace(place.end - 1..place.end, " ");
                Ok(initial)
            }
            // What is not drawn is false anyway, and a simulator uses no numbers. Outcomes may disagree on both.
            "not" | "=" => {
                if !is_certain || parts.get(1).is_some_and(is_reward) {
                    self.edits.replace(place, " ");
                }
                Ok(Initial::All(Vec::new()))
            }
            _ => {
                self.facts += 1;
                Ok(Initial::Fact(self.facts - 1))
            }
        }
    }

    fn read_lottery(&mut self, item: &Sexpr) -> Result<Initial, Error> {
        let read = outcomes(item)?.into_iter().map(|outcome| {
            self.edits.replace(span(self.text, outcome.label), " ");
            Ok((self.read_item(outcome.body, false)?, outcome.probability))
        });
        read.collect::<Result<_, _>>().map(Initial::OneOf)
    }
}
