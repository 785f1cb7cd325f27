//! A state as a set of facts, in which formulas are evaluated by their definition.

use rustc_hash::FxHashSet;

use crate::budget::Budget;
use crate::plan::bracketed;
use crate::{Domain, Effect, Fact, Formula, NoPlan, Problem, Term, ground::derived_facts, lists::Lists};

pub(super) struct World<'a> {
    domain: &'a Domain,
    problem: &'a Problem,
    budget: &'a Budget<'a>,
    members: Lists<u32>,
    pub(super) basic: FxHashSet<Fact>,
    pub(super) derived: FxHashSet<Fact>,
}

impl<'a> World<'a> {
    pub(super) fn new(domain: &'a Domain, problem: &'a Problem, budget: &'a Budget<'a>) -> Result<Self, NoPlan> {
        let (members, basic) = (domain.types.members(&problem.objects), problem.initial.iter().cloned().collect());
        let mut world = Self { domain, problem, budget, members, basic, derived: FxHashSet::default() };
        world.derive()?;
        Ok(world)
    }

    pub(super) fn apply(&mut self, effect: &Effect, bindings: &mut Vec<usize>) -> Result<(), NoPlan> {
        let [mut deleted, mut added] = [(); 2].map(|()| FxHashSet::default());
        self.changes(effect, bindings, &mut |fact, value| {
            _ = if value { &mut added } else { &mut deleted }.insert(fact)
        })?;
        deleted.iter().for_each(|fact| _ = self.basic.remove(fact));
        self.basic.extend(added);
        self.derive()
    }

    fn derive(&mut self) -> Result<(), NoPlan> {
        if !self.domain.rules.is_empty() {
            self.derived =
                derived_facts(self.domain, self.problem, self.basic.iter(), self.budget)?.into_iter().collect();
        }
        Ok(())
    }

    fn changes(
        &self,
        effect: &Effect,
        bindings: &mut Vec<usize>,
        set: &mut impl FnMut(Fact, bool),
    ) -> Result<(), NoPlan> {
        match effect {
            Effect::Set(atom, value) => set(atom.bind(bindings), *value),
            Effect::And(parts) => parts.iter().try_for_each(|part| self.changes(part, bindings, set))?,
            Effect::When(condition, inner) if self.holds(condition, bindings)? => self.changes(inner, bindings, set)?,
            Effect::When(..) => {}
            Effect::Forall(kind, inner) => {
                self.find(*kind, bindings, |bindings| self.changes(inner, bindings, set).map(|()| None::<()>))?;
            }
        }
        Ok(())
    }

    pub(super) fn holds(&self, formula: &Formula, bindings: &mut Vec<usize>) -> Result<bool, NoPlan> {
        // One part with this value decides a junction or quantifier.
        let decisive = !formula.needs_all(true);
        let decides =
            |part: &Formula, bindings: &mut Vec<usize>| Ok((self.holds(part, bindings)? == decisive).then_some(()));
        Ok(match formula {
            Formula::Atom(atom) => {
                let fact = atom.bind(bindings);
                self.basic.contains(&fact) || self.derived.contains(&fact)
            }
            Formula::Equal(left, right) => left.bind(bindings) == right.bind(bindings),
            Formula::Not(inner) => !self.holds(inner, bindings)?,
            Formula::And(parts) | Formula::Or(parts) => {
                first(parts, |part| decides(part, bindings))?.is_some() == decisive
            }
            Formula::Forall(kind, inner) | Formula::Exists(kind, inner) => {
                self.find(*kind, bindings, |bindings| decides(inner, bindings))?.is_some() == decisive
            }
        })
    }

    /// The text of the first and smallest part that makes `formula` false, unless it holds.
    pub(super) fn false_part(&self, formula: &Formula, bindings: &mut Vec<usize>) -> Result<Option<String>, NoPlan> {
        match formula {
            Formula::And(parts) => first(parts, |part| self.false_part(part, bindings)),
            Formula::Forall(kind, inner) => self.find(*kind, bindings, |bindings| self.false_part(inner, bindings)),
            _ => Ok((!self.holds(formula, bindings)?).then(|| self.text(formula, bindings, bindings.len()))),
        }
    }

    /// The first answer of `test`, with one more variable bound to each object of a type in turn.
    fn find<T>(
        &self,
        kind: usize,
        bindings: &mut Vec<usize>,
        mut test: impl FnMut(&mut Vec<usize>) -> Result<Option<T>, NoPlan>,
    ) -> Result<Option<T>, NoPlan> {
        first(&self.members[kind], |&object| {
            self.budget.step(|| 0)?;
            bindings.push(object as usize);
            let answer = test(bindings);
            bindings.pop();
            answer
        })
    }

    /// The formula in PDDL, with objects for its bound variables. `depth` variables are in scope.
    fn text(&self, formula: &Formula, bindings: &[usize], depth: usize) -> String {
        let term = |term: &Term| match *term {
            Term::Variable(variable) if variable >= bindings.len() => format!("?x{}", variable - bindings.len() + 1),
            bound => self.problem.objects[bound.bind(bindings)].name.clone(),
        };
        let text = |part: &Formula| self.text(part, bindings, depth);
        match formula {
            Formula::Atom(atom) => {
                bracketed(&self.domain.predicates[atom.predicate].name, atom.arguments.iter().map(term))
            }
            Formula::Equal(left, right) => bracketed("=", [left, right].map(term)),
            Formula::Not(inner) => bracketed("not", [text(inner)]),
            Formula::And(parts) => bracketed("and", parts.iter().map(text)),
            Formula::Or(parts) => bracketed("or", parts.iter().map(text)),
            Formula::Forall(kind, inner) | Formula::Exists(kind, inner) => {
                let variable = format!("({} - {})", term(&Term::Variable(depth)), self.domain.types.name(*kind));
                let keyword = if formula.needs_all(true) { "forall" } else { "exists" };
                bracketed(keyword, [variable, self.text(inner, bindings, depth + 1)])
            }
        }
    }
}

fn first<I, T>(items: &[I], test: impl FnMut(&I) -> Result<Option<T>, NoPlan>) -> Result<Option<T>, NoPlan> {
    items.iter().map(test).find_map(Result::transpose).transpose()
}
