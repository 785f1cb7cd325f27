//! Finds the operators that apply in a state without trying them all.

use super::{State, Task, ones};
use crate::lists::Lists;

/// Each operator is filed under the atom of its precondition that the fewest others need.
pub(crate) struct Successors<'a> {
    task: &'a Task,
    /// By atom. The last list has the operators that need no atom to be true.
    filed: Lists<u32>,
    /// The atoms that have an operator.
    keys: State,
}

impl<'a> Successors<'a> {
    pub(crate) fn new(task: &'a Task) -> Self {
        let atoms = task.layout.atoms();
        let needed =
            |operator: &'a super::Operator| operator.precondition.iter().copied().filter(|literal| literal.value());
        let mut demand = vec![0u32; atoms];
        task.operators.iter().flat_map(needed).for_each(|literal| demand[literal.atom()] += 1);
        // What is true at the start tends to be true in most states.
        let rarity = |literal: &super::Literal| (task.initial.holds(*literal), demand[literal.atom()]);
        let chosen: Vec<_> = task.operators.iter().map(|operator| needed(operator).min_by_key(rarity)).collect();
        let mut keys = State::new(&task.layout, 0);
        chosen.iter().flatten().for_each(|&literal| keys.set(literal));
        let filed = Lists::grouped(atoms + 1, || chosen.iter().map(|key| key.map_or(atoms, |key| key.atom())).zip(0..));
        Self { task, filed, keys }
    }

    /// Appends the operators that apply in `state`.
    pub(crate) fn list(&self, state: &State, operators: &mut Vec<u32>) {
        let keys = ones(state.0.iter().zip(&self.keys.0).map(|(word, keys)| word & keys));
        keys.chain([self.filed.len() - 1]).for_each(|key| {
            for &operator in &self.filed[key] {
                if self.task.operators[operator as usize].is_applicable(state) {
                    operators.push(operator);
                }
            }
        });
    }
}
