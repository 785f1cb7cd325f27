//! Carries out as much of a relaxed plan as really works (Vidal), so that one estimate can pay for many steps.

use crate::heuristic::Relaxation;
use crate::search::Path;
use crate::task::{Literal, Operator, State, Task};

pub(super) struct Lookahead<'a> {
    task: &'a Task,
    /// What is left of the relaxed plan, the nearest first.
    pending: Vec<u32>,
    /// For each literal, how often the goal and what is left of the relaxed plan need it.
    demand: Vec<u32>,
    scratch: State,
}

impl<'a> Lookahead<'a> {
    pub(super) fn new(task: &'a Task) -> Self {
        Self { task, pending: Vec::new(), demand: vec![0; 2 * task.layout.atoms()], scratch: task.initial.clone() }
    }

    /// Moves `state`, whose estimate `relaxation` has just made, along its relaxed plan. `visit` sees each new state.
    pub(super) fn run(&mut self, relaxation: &Relaxation, state: &mut State, mut visit: impl FnMut(&State)) -> Path {
        let task = self.task;
        self.pending.clear();
        self.pending.extend(relaxation.operators().iter().rev());
        self.pending.sort_by_key(|&operator| relaxation.cost_of(operator));
        self.demand.fill(0);
        let preconditions = self.pending.iter().flat_map(|&operator| &task.operators[operator as usize].precondition);
        preconditions.copied().chain(relaxation.conditions()).for_each(|need| self.demand[need.index()] += 1);

        let mut path = Vec::new();
        while let Some((position, operator)) = self.choose(relaxation, state).filter(|_| !task.is_goal(state)) {
            let done = &task.operators[self.pending.remove(position) as usize];
            done.precondition.iter().for_each(|need| self.demand[need.index()] -= 1);
            task.advance(state, operator, &mut self.scratch);
            path.push(operator);
            visit(state);
        }
        path
    }

    /// A pending operator's position, and the operator that does its job now: itself or a substitute.
    fn choose(&self, relaxation: &Relaxation, state: &State) -> Option<(usize, u32)> {
        let operator = |index: u32| &self.task.operators[index as usize];
        let is_wanted = |literal: &Literal| self.demand[literal.index()] > 0 && !state.holds(*literal);
        let pending = self.pending.iter().copied().enumerate();
        let mut usable = pending.clone().filter(|&(_, index)| {
            operator(index).is_applicable(state) && operator(index).effects_in(state).any(|literal| is_wanted(&literal))
        });
        let is_harmless = |&(_, index): &(usize, u32)| self.harm(operator(index), operator(index), state) == 0;
        let first = usable.next();
        let substitute = |(position, index): (usize, u32)| {
            let wanted = operator(index).effects.iter().copied().filter(is_wanted);
            let achievers = wanted.flat_map(|literal| relaxation.achievers(literal));
            let usable = achievers.filter(|&achiever| operator(achiever).is_applicable(state));
            Some((position, usable.min_by_key(|&achiever| self.harm(operator(achiever), operator(index), state))?))
        };
        first.into_iter().chain(usable).find(is_harmless).or(first).or_else(|| pending.clone().find_map(substitute))
    }

    /// How many needs `operator` would take away, apart from those of the pending operator whose job it does.
    fn harm(&self, operator: &Operator, pending: &Operator, state: &State) -> u32 {
        let lost = operator.effects_in(state).map(|literal| literal.negated()).filter(|&literal| state.holds(literal));
        lost.map(|literal| self.demand[literal.index()] - u32::from(pending.precondition.contains(&literal))).sum()
    }
}
