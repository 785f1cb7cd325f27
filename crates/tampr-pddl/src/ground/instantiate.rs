//! Turns formulas into lists of literals. Facts that cannot change are decided here, quantifiers are spelt out, and
//! each disjunction that is left becomes a derived atom with one rule for each alternative.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Context;
use super::facts::{Facts, Row};
use super::ranges::{Objects, Range};
use super::reach::write_row;
use crate::model::Role;
use crate::task::{ConditionalEffect, Literal, Literals};
use crate::{Atom, Effect, Formula, NoPlan, Operator, Term};

/// In the numbering of facts as atoms, a static fact has no number.
pub(super) const STATIC: u32 = u32::MAX;

pub(super) struct Instantiator<'a> {
    context: &'a Context<'a>,
    facts: &'a Facts,
    /// The atom of each fact.
    numbers: &'a [u32],
    pub(super) atoms: usize,
    /// Each derived atom with one of its bodies.
    pub(super) rules: Vec<(usize, Literals)>,
    disjunctions: FxHashMap<Vec<Literals>, usize>,
    bindings: SmallVec<[u32; 12]>,
    /// The conjunctions under construction, from the outermost in. What an outer one requires is not repeated.
    literals: Vec<Literal>,
    is_required: Vec<bool>,
    alternatives: Vec<Literals>,
    bytes: usize,
}

impl<'a> Instantiator<'a> {
    pub(super) fn new(context: &'a Context<'a>, facts: &'a Facts, numbers: &'a [u32], atoms: usize) -> Self {
        Self {
            context,
            facts,
            numbers,
            atoms,
            rules: Vec::new(),
            disjunctions: FxHashMap::default(),
            bindings: SmallVec::new(),
            literals: Vec::with_capacity(16),
            is_required: vec![false; 2 * atoms],
            alternatives: Vec::new(),
            bytes: facts.bytes(),
        }
    }

    pub(super) fn operator(&mut self, action: usize, objects: &[u32]) -> Result<Option<Operator>, NoPlan> {
        let schema = &self.context.domain.actions[action];
        let arguments: SmallVec<[usize; 4]> = objects.iter().map(|&object| object as usize).collect();
        let Some(cost) = self.context.problem.cost(schema, &arguments) else { return Ok(None) };
        self.bindings = SmallVec::from_slice(objects);
        let mut operator = None;
        if self.conjoin(&schema.precondition, true)? {
            let mut effects =
                Effects { start: self.literals.len(), outright: Literals::new(), conditional: Vec::new() };
            self.effects(&schema.effect, &mut effects)?;
            let precondition = Literals::from_slice(&self.literals);
            let made = Operator::new(action, arguments, cost, precondition, effects.outright, effects.conditional);
            // The heuristics will need as much again.
            self.bytes += 2 * made.bytes();
            operator = Some(made);
        }
        self.retract(0);
        Ok(operator)
    }

    pub(super) fn goal(&mut self) -> Result<Literals, NoPlan> {
        self.bindings.clear();
        let is_possible = self.conjoin(&self.context.problem.goal, true)?;
        let goal = Literals::from_slice(&self.literals);
        self.retract(0);
        Ok(if is_possible { goal } else { Literals::from_slice(&[self.disjunction(Vec::new())]) })
    }

    /// Adds the rules by which `body` derives `atom`, whose objects these are.
    pub(super) fn derive(&mut self, atom: usize, objects: &[u32], body: &Formula) -> Result<(), NoPlan> {
        self.bindings = SmallVec::from_slice(objects);
        if self.disjoin(body, true)? {
            self.alternatives = vec![Literals::new()];
        }
        self.rules.extend(self.alternatives.drain(..).map(|body| (atom, body)));
        Ok(())
    }

    /// Adds what `formula` needs in order to have the value `wanted` to the conjunction, and says whether it can.
    fn conjoin(&mut self, formula: &Formula, wanted: bool) -> Result<bool, NoPlan> {
        match formula {
            Formula::Atom(atom) => Ok(match self.number(atom) {
                None => !wanted,
                Some(STATIC) => wanted,
                Some(atom) => self.require(Literal::new(atom as usize, wanted)),
            }),
            Formula::Equal(left, right) => Ok((self.object(*left) == self.object(*right)) == wanted),
            Formula::Not(inner) => self.conjoin(inner, !wanted),
            _ if formula.needs_all(wanted) => self.all_parts(formula, !wanted, |this, part| this.conjoin(part, wanted)),
            _ => {
                let start = self.alternatives.len();
                let holds = self.disjoin(formula, wanted)?;
                let count = self.alternatives.len() - start;
                let is_possible = match count {
                    _ if holds => true,
                    0 => false,
                    1 => std::mem::take(&mut self.alternatives[start]).into_iter().all(|literal| self.require(literal)),
                    _ => {
                        let alternatives = self.alternatives.split_off(start);
                        let literal = self.disjunction(alternatives);
                        self.require(literal)
                    }
                };
                self.alternatives.truncate(start);
                Ok(is_possible)
            }
        }
    }

    /// Adds the ways in which `formula` can have the value `wanted` to the alternatives, or says that it always has.
    fn disjoin(&mut self, formula: &Formula, wanted: bool) -> Result<bool, NoPlan> {
        let is_leaf = matches!(formula, Formula::Atom(_) | Formula::Equal(..));
        match formula {
            Formula::Not(inner) => self.disjoin(inner, !wanted),
            _ if is_leaf || formula.needs_all(wanted) => {
                let start = self.literals.len();
                let is_possible = self.conjoin(formula, wanted)?;
                let holds = is_possible && self.literals.len() == start;
                if is_possible && !holds {
                    self.alternatives.push(Literals::from_slice(&self.literals[start..]));
                    self.bytes += size_of::<(usize, Literals)>() + size_of_val(&self.literals[start..]);
                }
                self.retract(start);
                Ok(holds)
            }
            _ => Ok(!self.all_parts(formula, wanted, |this, part| Ok(!this.disjoin(part, wanted)?))?),
        }
    }

    /// Whether `test` passes for each part of a junction or quantifier. Parts that cannot be `telling` may be skipped.
    fn all_parts(
        &mut self,
        formula: &Formula,
        telling: bool,
        mut test: impl FnMut(&mut Self, &Formula) -> Result<bool, NoPlan>,
    ) -> Result<bool, NoPlan> {
        match formula {
            Formula::And(parts) | Formula::Or(parts) => {
                for part in parts {
                    if !test(self, part)? {
                        return Ok(false);
                    }
                }
                Ok(true)
            }
            Formula::Forall(kind, inner) | Formula::Exists(kind, inner) => {
                let objects = self.range(*kind).where_possible(inner, telling);
                self.all_objects(objects, |this| test(this, inner))
            }
            _ => test(self, formula),
        }
    }

    fn all_objects(
        &mut self,
        objects: Objects,
        mut test: impl FnMut(&mut Self) -> Result<bool, NoPlan>,
    ) -> Result<bool, NoPlan> {
        for object in objects {
            self.step()?;
            self.bindings.push(object);
            let passes = test(self)?;
            self.bindings.pop();
            if !passes {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn effects(&mut self, effect: &Effect, effects: &mut Effects) -> Result<(), NoPlan> {
        match effect {
            Effect::Set(atom, value) => {
                if let Some(atom) = self.number(atom) {
                    let condition = &self.literals[effects.start..];
                    self.bytes += effects.add(condition, Literal::new(atom as usize, *value));
                }
            }
            Effect::And(parts) => parts.iter().try_for_each(|part| self.effects(part, effects))?,
            Effect::When(condition, inner) => {
                let start = self.literals.len();
                if self.conjoin(condition, true)? {
                    self.effects(inner, effects)?;
                }
                self.retract(start);
            }
            Effect::Forall(kind, inner) => {
                let objects = self.range(*kind).where_effective(inner);
                self.all_objects(objects, |this| this.effects(inner, effects).map(|()| true))?;
            }
        }
        Ok(())
    }

    /// Adds a literal to the conjunction, and says whether that can still hold.
    fn require(&mut self, literal: Literal) -> bool {
        if !std::mem::replace(&mut self.is_required[literal.index()], true) {
            self.literals.push(literal);
        }
        !self.is_required[literal.negated().index()]
    }

    fn retract(&mut self, length: usize) {
        self.literals.drain(length..).for_each(|literal| self.is_required[literal.index()] = false);
    }

    fn disjunction(&mut self, alternatives: Vec<Literals>) -> Literal {
        let atom = *self.disjunctions.entry(alternatives).or_insert_with_key(|alternatives| {
            self.rules.extend(alternatives.iter().map(|body| (self.atoms, body.clone())));
            self.atoms += 1;
            self.is_required.resize(2 * self.atoms, false);
            self.atoms - 1
        });
        Literal::new(atom, true)
    }

    /// The atom's number, unless it can never hold.
    #[inline]
    fn number(&self, atom: &Atom) -> Option<u32> {
        let mut row = Row::new();
        write_row(&mut row, atom.predicate as u32, &atom.arguments, &self.bindings);
        let fact = self.facts.set.find(&row)?;
        debug_assert_eq!(self.numbers[fact] == STATIC, self.context.roles[atom.predicate] == Role::Static);
        Some(self.numbers[fact])
    }

    fn object(&self, term: Term) -> usize {
        match term {
            Term::Variable(variable) => self.bindings[variable] as usize,
            Term::Object(object) => object,
        }
    }

    fn range(&self, kind: usize) -> Range<'_> {
        Range::new(self.context, self.facts, &self.bindings, kind)
    }

    pub(super) fn step(&self) -> Result<(), NoPlan> {
        self.context.budget.step(|| self.bytes)
    }
}

/// The effects of the operator under construction.
struct Effects {
    /// Where the conditions of effects start in the conjunction, after the precondition.
    start: usize,
    outright: Literals,
    conditional: Vec<ConditionalEffect>,
}

impl Effects {
    /// Adds an effect, and gives about how much memory that takes.
    fn add(&mut self, condition: &[Literal], literal: Literal) -> usize {
        // Deleting a fact only if it holds is deleting it.
        if condition.is_empty() || !literal.value() && condition == [literal.negated()] {
            self.outright.push(literal);
        } else if let Some(last) = self.conditional.last_mut().filter(|last| *last.condition == *condition) {
            last.effects.push(literal);
        } else {
            let (condition, effects) = (Literals::from_slice(condition), Literals::from_slice(&[literal]));
            self.conditional.push(ConditionalEffect { condition, effects });
        }
        size_of_val(condition) + size_of_val(&literal)
    }
}
