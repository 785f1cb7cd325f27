//! Finds the operators that apply in a state without trying them all.

use super::{Literal, State, Task, ones};
use crate::lists::Lists;

/// Each operator is filed under the atom of its precondition that is least likely to hold.
pub(crate) struct Successors<'a> {
    task: &'a Task,
    /// By atom, each operator with the next unlikeliest atom, which rules out most without a look at the operator.
    filed: Lists<(u32, Literal)>,
    /// The atoms that have an operator.
    keys: State,
    /// The operators that need no atom to be true.
    unfiled: Vec<u32>,
}

impl<'a> Successors<'a> {
    pub(crate) fn new(task: &'a Task) -> Self {
        let mut demand = vec![0u32; 2 * task.layout.atoms()];
        task.operators.iter().flat_map(|operator| &operator.precondition).for_each(|need| demand[need.index()] += 1);
        // What is true at the start, or needed by many, tends to be true in most states.
        let likelihood = |literal: &Literal| (task.initial.holds(*literal), demand[literal.index()]);
        let (mut keys, mut entries, mut unfiled) = (State::new(&task.layout, 0), Vec::new(), Vec::new());
        for (operator, index) in task.operators.iter().zip(0..) {
            let needs = operator.precondition.iter().copied().filter(|literal| literal.value());
            let Some(key) = needs.clone().min_by_key(likelihood) else {
                unfiled.push(index);
                continue;
            };
            keys.set(key);
            entries
                .push((key.atom(), (index, needs.filter(|&need| need != key).min_by_key(likelihood).unwrap_or(key))));
        }
        Self { task, filed: Lists::grouped(task.layout.atoms(), || entries.iter().copied()), keys, unfiled }
    }

    /// Appends the operators that apply in `state`.
    pub(crate) fn list(&self, state: &State, operators: &mut Vec<u32>) {
        let applies = |operator: u32| self.task.operators[operator as usize].is_applicable(state);
        for key in ones(state.0.iter().zip(&self.keys.0).map(|(word, keys)| word & keys)) {
            for &(operator, guard) in &self.filed[key] {
                if state.holds(guard) && applies(operator) {
                    operators.push(operator);
                }
            }
        }
        operators.extend(self.unfiled.iter().filter(|&&operator| applies(operator)));
    }
}
