//! From transitions to operators, one action at a time.
//!
//! `frame` turns a situation into bits, and `concept` finds conditions over those. `effects` uses it for what an action
//! changes, and `operator` for when it works. `doubt` says where the result may be wrong, and `write` makes it PDDL.

mod concept;
mod doubt;
mod effects;
mod frame;
mod operator;
mod prior;
mod write;

pub(crate) use frame::{Context, narrower};
pub(crate) use operator::Operator;
use tampr_pddl::Step;

use crate::world::{Transition, World};
use crate::{Error, Model, Vocabulary, log};

/// Finds lifted operators that account for transitions. Only the actions with new evidence are fitted again.
pub struct Learner {
    pub(crate) operators: Vec<Operator>,
    /// Each operator's text, with its chances and without.
    texts: Vec<[String; 2]>,
    transitions: Vec<Transition>,
    model: Model,
}

impl Learner {
    /// A learner that has seen nothing. It fails if an action's parameters fit the predicates in too many ways.
    pub fn new(vocabulary: &Vocabulary) -> Result<Self, Error> {
        let operator = |(action, schema): (usize, &tampr_pddl::Action)| {
            Operator::new(vocabulary, action).ok_or_else(|| {
                let (name, limit) = (&schema.name, frame::MAX_ATOMS);
                Error::Input(format!("the parameters of `{name}` make more atoms than the limit of {limit}: add types"))
            })
        };
        let operators: Vec<_> =
            vocabulary.domain().actions.iter().enumerate().map(operator).collect::<Result<_, _>>()?;
        let texts: Vec<_> = operators.iter().map(|operator| texts(vocabulary, operator)).collect();
        Ok(Self { model: assemble(vocabulary, &texts, None), operators, texts, transitions: Vec::new() })
    }

    /// Takes note of one transition. Objects and facts are written as a [`Simulator`](crate::Simulator) gives them.
    pub fn observe(
        &mut self,
        objects: &[(String, String)],
        before: &[impl AsRef<str>],
        step: &Step,
        after: &[impl AsRef<str>],
    ) -> Result<(), Error> {
        let world = World::named(self.vocabulary(), objects)?;
        let call = world.call(self.vocabulary().domain(), step).map_err(Error::Input)?;
        self.record(Transition { before: world.read_state(before)?, call, after: world.read_state(after)?, world });
        Ok(())
    }

    /// Takes note of every transition in the text of a log, or of none if it is at fault.
    pub fn read_log(&mut self, text: &str) -> Result<(), tampr_pddl::Error> {
        log::read(self.vocabulary(), text)?.into_iter().for_each(|transition| self.record(transition));
        Ok(())
    }

    /// Every transition so far, as [`read_log`](Self::read_log) reads them.
    pub fn log(&self) -> String {
        log::write(&self.transitions)
    }

    /// The operators that best account for every transition so far.
    pub fn model(&mut self) -> &Model {
        let vocabulary = &self.model.vocabulary;
        let mut is_changed = false;
        for (operator, known) in self.operators.iter_mut().zip(&mut self.texts) {
            if operator.refit(vocabulary) {
                let texts = texts(vocabulary, operator);
                is_changed |= texts != *known;
                *known = texts;
            }
        }
        if is_changed {
            self.model = assemble(vocabulary, &self.texts, Some(&self.model));
        }
        &self.model
    }

    /// How many transitions there have been.
    pub fn transitions(&self) -> usize {
        self.transitions.len()
    }

    /// How many of them the model's likeliest outcome gets wrong. In a deterministic world, these are the ones that its
    /// rules cannot express.
    pub fn misses(&mut self) -> Result<usize, Error> {
        self.model();
        self.transitions.iter().try_fold(0, |misses, Transition { world, before, call, after }| {
            let expected = world.after(self.model.domain(), before, call)?;
            Ok(misses + usize::from(expected.as_ref().unwrap_or(before) != after))
        })
    }

    pub(crate) fn vocabulary(&self) -> &Vocabulary {
        &self.model.vocabulary
    }

    pub(crate) fn record(&mut self, transition: Transition) {
        self.operators[transition.call.action].observe(&transition);
        self.transitions.push(transition);
    }

    /// The text of one fitted action, without chances.
    pub(crate) fn action_text(&mut self, action: usize) -> &str {
        self.model();
        &self.texts[action][1]
    }
}

fn texts(vocabulary: &Vocabulary, operator: &Operator) -> [String; 2] {
    [true, false].map(|with_chances| operator.text(vocabulary, with_chances))
}

fn assemble(vocabulary: &Vocabulary, texts: &[[String; 2]], earlier: Option<&Model>) -> Model {
    let [chancy, likeliest] = [0, 1].map(|form| texts.iter().map(|texts| texts[form].as_str()).collect::<String>());
    Model::new(vocabulary, &chancy, &likeliest, earlier)
}
