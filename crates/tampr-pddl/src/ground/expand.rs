//! Grounds [embedded](crate::embedded) PDDL by trying every binding.
//!
//! Reachability cannot narrow the bindings here, since only the host knows which of its built-in atoms can become true.

use crate::embedded::Reader;
use crate::lists::Lists;
use crate::{Domain, Effect, Error, Fact, Formula, Role, Term};

/// Spells out quantifiers and parameters, and decides equalities, types and the facts that no action changes.
pub struct Expander<'a, I> {
    reader: &'a Reader<'a>,
    domain: &'a Domain,
    interpretation: I,
    roles: Vec<Role>,
    /// The objects of each type.
    members: Lists<u32>,
    bindings: Vec<usize>,
    limit: usize,
    spent: usize,
}

/// A host's own form of ground conditions.
pub trait Interpretation {
    /// A ground condition.
    type Formula: Clone + PartialEq;

    /// The condition that an atom holds. It is built in, or some action changes it.
    fn atom(&mut self, fact: Fact) -> Self::Formula;

    /// The conjunction (`all`) or the disjunction of `parts`. With no parts, these are true and false. An action is dropped
    /// only if its precondition equals that false, so constant parts should be simplified away.
    fn junction(all: bool, parts: Vec<Self::Formula>) -> Self::Formula;

    /// The opposite of a condition.
    fn negated(formula: Self::Formula) -> Self::Formula;

    /// How many atoms a condition has.
    fn size(formula: &Self::Formula) -> usize;
}

/// An action with an object for each parameter.
#[derive(Clone, Debug)]
pub struct GroundAction<F> {
    /// Its objects.
    pub arguments: Vec<usize>,
    /// When it applies.
    pub precondition: F,
    /// Each fact that it sets, to which value, and on what condition. There is at least one.
    pub effects: Vec<(Fact, bool, F)>,
}

/// The expander's limit has been passed.
struct TooLarge;

impl<'a, I: Interpretation> Expander<'a, I> {
    /// An expander that looks at no more than `limit` atoms and bindings, over all calls.
    pub fn new(reader: &'a Reader<'a>, interpretation: I, limit: usize) -> Self {
        let domain = reader.domain();
        let (roles, members) = (domain.roles(), domain.types.members(&domain.constants));
        Self { reader, domain, interpretation, roles, members, bindings: Vec::new(), limit, spent: 0 }
    }

    /// Grounds a condition that the reader gave. An error points at the start of its text.
    pub fn condition(&mut self, formula: &Formula) -> Result<I::Formula, Error> {
        self.formula(formula).map_err(|TooLarge| self.too_large(0))
    }

    /// The bindings of one of the domain's actions that can apply and have an effect. It stops once it has `most` of them.
    pub fn action(&mut self, action: usize, most: usize) -> Result<Vec<GroundAction<I::Formula>>, Error> {
        let (schema, mut found) = (&self.domain.actions[action], Vec::new());
        let outcome = self.bind(&schema.parameters, &mut |this| {
            if found.len() == most {
                return Ok(false);
            }
            let (precondition, mut effects) = (this.formula(&schema.precondition)?, Vec::new());
            if precondition != constant::<I>(false) {
                this.effect(&schema.effect, &constant::<I>(true), &mut effects)?;
            }
            if !effects.is_empty() {
                found.push(GroundAction { arguments: this.bindings.clone(), precondition, effects });
            }
            Ok(true)
        });
        outcome.map(|()| found).map_err(|TooLarge| self.too_large(self.reader.places[action][1]))
    }

    /// The interpretation, which has seen every atom so far.
    pub fn interpretation(&mut self) -> &mut I {
        &mut self.interpretation
    }

    fn formula(&mut self, formula: &Formula) -> Result<I::Formula, TooLarge> {
        self.spend(usize::from(!matches!(formula, Formula::Not(_))))?;
        Ok(match formula {
            Formula::Atom(atom) => {
                let fact = atom.bind(&self.bindings);
                if self.roles[fact.predicate] == Role::Static && !self.reader.is_built_in(fact.predicate) {
                    constant::<I>(self.reader.is_initial(&fact))
                } else {
                    self.interpretation.atom(fact)
                }
            }
            Formula::Equal(left, right) => constant::<I>(left.bind(&self.bindings) == right.bind(&self.bindings)),
            Formula::Not(inner) => I::negated(self.formula(inner)?),
            Formula::And(parts) | Formula::Or(parts) => {
                let parts = parts.iter().map(|part| self.formula(part)).collect::<Result<_, _>>()?;
                I::junction(formula.needs_all(true), parts)
            }
            Formula::Forall(kind, _) | Formula::Exists(kind, _) => match tested_object(formula, self.bindings.len()) {
                Some(term) => {
                    constant::<I>(self.domain.is_subtype(self.domain.constants[term.bind(&self.bindings)].kind, *kind))
                }
                None => self.quantified(formula)?,
            },
        })
    }

    /// Spells out a run of like quantifiers at once, so that one which is too large is refused before any work is done.
    fn quantified(&mut self, formula: &Formula) -> Result<I::Formula, TooLarge> {
        let (all, mut kinds, mut body, mut parts) = (formula.needs_all(true), Vec::new(), formula, Vec::new());
        while let Formula::Forall(kind, inner) | Formula::Exists(kind, inner) = body
            && body.needs_all(true) == all
            && tested_object(body, self.bindings.len() + kinds.len()).is_none()
        {
            kinds.push(*kind);
            body = inner;
        }
        self.bind(&kinds, &mut |this| {
            parts.push(this.formula(body)?);
            Ok(true)
        })?;
        Ok(I::junction(all, parts))
    }

    fn effect(
        &mut self,
        effect: &Effect,
        condition: &I::Formula,
        found: &mut Vec<(Fact, bool, I::Formula)>,
    ) -> Result<(), TooLarge> {
        // Each effect gets its own copy of the condition.
        self.spend(1 + I::size(condition))?;
        match effect {
            _ if *condition == constant::<I>(false) => {}
            Effect::Set(atom, value) => found.push((atom.bind(&self.bindings), *value, condition.clone())),
            Effect::And(parts) => parts.iter().try_for_each(|part| self.effect(part, condition, found))?,
            Effect::When(premise, inner) => {
                let condition = I::junction(true, vec![condition.clone(), self.formula(premise)?]);
                self.effect(inner, &condition, found)?;
            }
            Effect::Forall(..) => {
                let (mut kinds, mut body) = (Vec::new(), effect);
                while let Effect::Forall(kind, inner) = body {
                    kinds.push(*kind);
                    body = inner;
                }
                self.bind(&kinds, &mut |this| this.effect(body, condition, found).map(|()| true))?;
            }
        }
        Ok(())
    }

    /// Calls `visit` with each way to bind more variables of these types, for as long as it returns true.
    fn bind(
        &mut self,
        kinds: &[usize],
        visit: &mut dyn FnMut(&mut Self) -> Result<bool, TooLarge>,
    ) -> Result<(), TooLarge> {
        let count = kinds.iter().fold(1, |count: usize, &kind| count.saturating_mul(self.members[kind].len()));
        self.spend(count.max(kinds.len()))?;
        let outer = self.bindings.len();
        for mut number in 0..count {
            for objects in kinds.iter().map(|&kind| &self.members[kind]) {
                self.bindings.push(objects[number % objects.len()] as usize);
                number /= objects.len();
            }
            let goes_on = visit(self);
            self.bindings.truncate(outer);
            if !goes_on? {
                break;
            }
        }
        Ok(())
    }

    fn spend(&mut self, work: usize) -> Result<(), TooLarge> {
        self.spent = self.spent.saturating_add(work);
        if self.spent > self.limit { Err(TooLarge) } else { Ok(()) }
    }

    fn too_large(&self, offset: usize) -> Error {
        let limit = self.limit;
        let message =
            format!("this expands past the limit of {limit} atoms and bindings; give the variables narrower types");
        Error { message, offset }
    }
}

fn constant<I: Interpretation>(value: bool) -> I::Formula {
    I::junction(value, Vec::new())
}

/// The term that a formula tests the type of, if it only says that some object of a type equals that term. Such a test needs
/// no loop over the type's objects. `bound` variables are in scope.
fn tested_object(formula: &Formula, bound: usize) -> Option<Term> {
    let Formula::Exists(_, inner) = formula else { return None };
    let Formula::Equal(member, object) = **inner else { return None };
    (member == Term::Variable(bound) && object != member).then_some(object)
}
