//! Grounding that goes on from where it stopped when objects and static facts arrive.

use std::sync::Arc;

use super::clauses::Program;
use super::facts::{ANY, Facts, Row, RowSet};
use super::reach::{News, reach, write_row};
use super::{Context, row};
use crate::{Atom, Budget, Domain, Fact, NoPlan, Problem, Task};

/// A problem that grows, with all that has been found reachable in it. No join is ever made twice.
///
/// A clone is a copy of a few flat arrays, so additions that are to be taken back are best made to a clone.
#[derive(Clone)]
pub struct Grounder<'a> {
    domain: &'a Domain,
    problem: Problem,
    program: Arc<Program<'a>>,
    facts: Facts,
    instances: RowSet,
    /// How many facts the problem started with.
    given: usize,
    news: News,
}

impl<'a> Grounder<'a> {
    /// Starts with `problem`, which must pass [`Problem::check`] with this domain.
    pub fn new(domain: &'a Domain, mut problem: Problem) -> Self {
        let mut facts = Facts::new(domain, problem.objects.len(), problem.initial.len());
        problem.initial.drain(..).for_each(|fact| _ = facts.set.insert(&row(&fact)));
        let (program, given) = (Arc::new(Program::new(domain, &domain.roles(), true)), facts.set.rows.len());
        Self { domain, problem, program, facts, instances: RowSet::with_capacity(given), given, news: News::Everything }
    }

    /// Declares an object that has no name.
    pub fn add_object(&mut self, kind: usize) -> usize {
        if self.news == News::Facts {
            self.news = News::FactsAndObjects;
        }
        self.problem.add_object("", kind)
    }

    /// Adds a fact, whose predicate must be static, and says whether it is new.
    pub fn add_fact(&mut self, fact: &Fact) -> bool {
        self.facts.set.insert(&row(fact))
    }

    /// Finds what the additions since the last call have made reachable.
    pub fn advance(&mut self, budget: &Budget) -> Result<(), NoPlan> {
        let objects = self.problem.objects.len();
        budget.check(Facts::index_bytes(self.domain, objects))?;
        self.facts.reserve_objects(self.domain, objects);
        let context = Context::new(self.domain, &self.problem, self.domain.roles(), budget);
        reach(&context, &self.program, &mut self.facts, &mut self.instances, self.news)?;
        self.news = News::Facts;
        Ok(())
    }

    /// The ground task. It has the plans that it would have if the whole problem had been there from the start.
    pub fn into_task(mut self, budget: &Budget) -> Result<Task, NoPlan> {
        self.advance(budget)?;
        let context = Context::new(self.domain, &self.problem, self.domain.roles(), budget);
        context.instantiate(self.facts, self.instances.rows, self.given)
    }

    /// The number of a fact that was added or reached. They are numbered in the order of their arrival.
    pub fn number(&self, fact: &Fact) -> Option<usize> {
        self.facts.set.find(&row(fact))
    }

    /// The fact with this number, if there are so many.
    pub fn fact(&self, number: usize) -> Option<Fact> {
        (number < self.facts.set.rows.len()).then(|| Fact::from_row(&self.facts.set.rows[number]))
    }

    /// The action, in the place of a predicate, and the objects of the instance that was reached after `number` others.
    pub fn instance(&self, number: usize) -> Option<Fact> {
        (number < self.instances.rows.len()).then(|| Fact::from_row(&self.instances.rows[number]))
    }

    /// The objects of each fact, as of the last [`advance`](Self::advance), that matches `atom`. A variable beyond
    /// `bindings` matches anything.
    pub fn matches(&self, atom: &Atom, bindings: &[usize]) -> impl Iterator<Item = &[u32]> + use<'_> {
        let mut pattern = Row::new();
        write_row(
            &mut pattern,
            atom.predicate as u32,
            &atom.arguments,
            &bindings.iter().map(|&object| object as u32).collect::<Row>(),
        );
        let mut chain = self.facts.candidates(&pattern);
        std::iter::from_fn(move || self.facts.next(&mut chain))
            .filter(move |row| row.iter().zip(&pattern).all(|(&object, &wanted)| wanted == ANY || wanted == object))
            .map(|row| &row[1..])
    }
}
