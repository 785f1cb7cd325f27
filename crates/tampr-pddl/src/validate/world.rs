//! A state as a set of facts, in which formulas are evaluated by their definition.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashSet};

use crate::budget::Budget;
use crate::plan::bracketed;
use crate::{Action, Domain, Effect, Fact, Formula, NoPlan, Problem, Term, ground::derived_facts, lists::Lists};

pub(super) struct World<'a> {
    domain: &'a Domain,
    problem: &'a Problem,
    budget: &'a Budget<'a>,
    members: Lists<u32>,
    pub(super) basic: FxHashSet<Fact>,
    pub(super) derived: FxHashSet<Fact>,
}

/// An action, with an object for each of its parameters.
pub(super) struct Call<'a> {
    pub(super) action: &'a Action,
    pub(super) arguments: Vec<usize>,
}

/// Something that an effect does in a given state.
pub(super) enum Event<'a> {
    /// It makes a fact true or false.
    Set(Fact, bool),
    /// It relies on the condition of a `when`, which holds with these bindings.
    Condition(&'a Formula, &'a mut Vec<usize>),
}

impl<'a> World<'a> {
    pub(super) fn new(domain: &'a Domain, problem: &'a Problem, budget: &'a Budget<'a>) -> Result<Self, NoPlan> {
        let (members, basic) = (domain.types.members(&problem.objects), problem.initial.iter().cloned().collect());
        let mut world = Self { domain, problem, budget, members, basic, derived: FxHashSet::default() };
        world.derive()?;
        Ok(world)
    }

    /// Makes all the calls at once.
    pub(super) fn apply(&mut self, calls: &[Call]) -> Result<(), NoPlan> {
        let [mut deleted, mut added] = [(); 2].map(|()| FxHashSet::default());
        for call in calls {
            self.visit_effect(call, &mut |event| {
                if let Event::Set(fact, value) = event {
                    if value { &mut added } else { &mut deleted }.insert(fact);
                }
                Ok(())
            })?;
        }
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

    /// Visits all that a call's effect does in this state.
    pub(super) fn visit_effect(
        &self,
        call: &Call,
        visit: &mut impl FnMut(Event) -> Result<(), NoPlan>,
    ) -> Result<(), NoPlan> {
        self.events(&call.action.effect, &mut call.arguments.clone(), visit)
    }

    fn events(
        &self,
        effect: &Effect,
        bindings: &mut Vec<usize>,
        visit: &mut impl FnMut(Event) -> Result<(), NoPlan>,
    ) -> Result<(), NoPlan> {
        match effect {
            Effect::Set(atom, value) => visit(Event::Set(atom.bind(bindings), *value)),
            Effect::And(parts) => parts.iter().try_for_each(|part| self.events(part, bindings, visit)),
            Effect::When(condition, inner) if self.holds(condition, bindings)? => {
                visit(Event::Condition(condition, bindings))?;
                self.events(inner, bindings, visit)
            }
            Effect::When(..) => Ok(()),
            Effect::Forall(kind, inner) => {
                self.for_each(*kind, bindings, |bindings| self.events(inner, bindings, visit))
            }
        }
    }

    /// Visits each fact that a call's precondition names, or the condition of one of its effects that takes place. A
    /// derived fact brings in those that its rules name.
    pub(super) fn visit_tested_facts(&self, call: &Call, visit: &mut impl FnMut(&Fact)) -> Result<(), NoPlan> {
        let mut tested = IndexSet::default();
        self.collect_facts(&call.action.precondition, &mut call.arguments.clone(), &mut tested)?;
        self.visit_effect(call, &mut |event| match event {
            Event::Condition(condition, bindings) => self.collect_facts(condition, bindings, &mut tested),
            Event::Set(..) => Ok(()),
        })?;
        // The set grows at its end while it is read, so chains of rules need no recursion.
        let mut next = 0;
        while let Some(fact) = tested.get_index(next).cloned() {
            next += 1;
            visit(&fact);
            for rule in self.domain.rules.iter().filter(|rule| rule.predicate == fact.predicate) {
                let fits =
                    |(&object, &kind): (&usize, _)| self.domain.is_subtype(self.problem.objects[object].kind, kind);
                if fact.arguments.iter().zip(&rule.parameters).all(fits) {
                    self.collect_facts(&rule.body, &mut fact.arguments.to_vec(), &mut tested)?;
                }
            }
        }
        Ok(())
    }

    fn collect_facts(
        &self,
        formula: &Formula,
        bindings: &mut Vec<usize>,
        facts: &mut IndexSet<Fact, FxBuildHasher>,
    ) -> Result<(), NoPlan> {
        match formula {
            Formula::Atom(atom) => {
                facts.insert(atom.bind(bindings));
                self.budget.step(|| facts.len() * 2 * size_of::<Fact>())
            }
            Formula::Equal(..) => Ok(()),
            Formula::Not(inner) => self.collect_facts(inner, bindings, facts),
            Formula::And(parts) | Formula::Or(parts) => {
                parts.iter().try_for_each(|part| self.collect_facts(part, bindings, facts))
            }
            Formula::Forall(kind, inner) | Formula::Exists(kind, inner) => {
                self.for_each(*kind, bindings, |bindings| self.collect_facts(inner, bindings, facts))
            }
        }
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

    /// Calls `visit` with one more variable bound to each object of a type in turn.
    fn for_each(
        &self,
        kind: usize,
        bindings: &mut Vec<usize>,
        mut visit: impl FnMut(&mut Vec<usize>) -> Result<(), NoPlan>,
    ) -> Result<(), NoPlan> {
        self.find(kind, bindings, |bindings| visit(bindings).map(|()| None::<()>)).map(drop)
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
    pub(super) fn text(&self, formula: &Formula, bindings: &[usize], depth: usize) -> String {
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
