//! What a simulator needs: one step at a time, with formulas evaluated as they were written.

use std::cell::Cell;

use super::{Call, MAX_CHECKS, World};
use crate::budget::Budget;
use crate::{Domain, Fact, NoPlan, Problem, Solver, Task, Violation};

impl Problem {
    /// The facts after one of the domain's actions is taken at the start, in no order and without the derived ones.
    /// `None` means that its precondition is false.
    ///
    /// # Panics
    /// If the problem does not pass [`Problem::check`], or the arguments are not objects for the action's parameters.
    pub fn after(&self, domain: &Domain, action: usize, arguments: &[usize]) -> Result<Option<Vec<Fact>>, Violation> {
        let mut call = Call { action: &domain.actions[action], arguments: arguments.to_vec() };
        self.at_start(domain, |mut world| {
            if !world.holds(&call.action.precondition, &mut call.arguments)? {
                return Ok(None);
            }
            world.apply(&[call])?;
            Ok(Some(world.basic.into_iter().collect()))
        })
    }

    /// The first `most` of these choices of arguments with which an action's precondition holds at the start.
    ///
    /// # Panics
    /// As [`after`](Self::after) does.
    pub fn applicable<A: AsRef<[usize]>>(
        &self,
        domain: &Domain,
        action: usize,
        choices: impl Iterator<Item = A>,
        most: usize,
    ) -> Result<Vec<A>, Violation> {
        self.at_start(domain, |world| {
            let holds = |choice: A| {
                let holds = world.holds(&domain.actions[action].precondition, &mut choice.as_ref().to_vec());
                holds.map(|holds| holds.then_some(choice)).transpose()
            };
            choices.filter_map(holds).take(most).collect()
        })
    }

    /// The facts that the domain's rules derive at the start, in no order.
    ///
    /// # Panics
    /// If the problem does not pass [`Problem::check`].
    pub fn derived(&self, domain: &Domain) -> Result<Vec<Fact>, Violation> {
        self.at_start(domain, |world| Ok(world.derived.into_iter().collect()))
    }

    fn at_start<T>(&self, domain: &Domain, ask: impl FnOnce(World) -> Result<T, NoPlan>) -> Result<T, Violation> {
        let work = Cell::new(0);
        let is_overworked = || work.replace(work.get() + 1) > MAX_CHECKS;
        let budget = Budget::new(None, Solver::DEFAULT_MEMORY_LIMIT, &is_overworked);
        Ok(ask(World::new(domain, self, &budget)?)?)
    }
}

impl Task {
    /// Like [`ground`](Self::ground), but gives up once the task would hold more than about this many bytes.
    pub fn ground_in(domain: &Domain, problem: &Problem, bytes: usize) -> Result<Self, NoPlan> {
        Self::ground_within(domain, problem, &Budget::new(None, bytes, &|| false))
    }
}

impl Domain {
    /// The name of each type, in the order of their indices.
    pub fn type_names(&self) -> impl Iterator<Item = &str> {
        (0..self.types.len()).map(|kind| self.types.name(kind))
    }
}
