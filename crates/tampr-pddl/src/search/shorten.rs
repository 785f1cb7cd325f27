//! Takes needless steps out of a plan.

use super::{Path, Searchable};
use crate::{State, budget::Budget, lists::Lists};

/// After a step is left out, this many of the steps that then fail get a substitute.
const MAX_SUBSTITUTIONS: usize = 2;

/// The plan without each step that the goal can do without. Later steps that depended on it go too, or give way to
/// another operator with the same effects, as when two moves become one. If the budget runs out, so does the shortening.
pub(crate) fn without_needless_steps(searchable: &Searchable, mut path: Path, budget: &Budget) -> Path {
    let task = searchable.task;
    let mut is_added = vec![false; task.layout.basic];
    let additions = |operator: u32| task.operators[operator as usize].effects.iter().filter(|literal| literal.value());
    path.iter().flat_map(|&operator| additions(operator)).for_each(|literal| is_added[literal.atom()] = true);
    let adders = Lists::grouped(task.layout.basic, || {
        let pairs = (0..task.operators.len() as u32)
            .flat_map(|operator| additions(operator).map(move |literal| (literal.atom(), operator)));
        pairs.filter(|&(atom, _)| is_added[atom])
    });
    let substitute = |failed: u32, state: &State| {
        let missing = additions(failed).filter(|&&literal| !state.holds(literal));
        let candidates = missing.clone().map(|literal| &adders[literal.atom()]).min_by_key(|adders| adders.len())?;
        let fitting = candidates.iter().copied().filter(|&candidate| {
            let operator = &task.operators[candidate as usize];
            operator.is_applicable(state) && missing.clone().all(|literal| operator.effects.contains(literal))
        });
        fitting.min_by_key(|&candidate| searchable.costs[candidate as usize])
    };

    let [mut before, mut state, mut scratch] = [(); 3].map(|()| task.initial.clone());
    let (mut position, mut kept) = (0, Vec::new());
    while position < path.len() && budget.check(0).is_ok() {
        let mut is_better_without = |mut substitutions: usize| {
            state.clone_from(&before);
            kept.clear();
            for &planned in &path[position + 1..] {
                let operator = match task.operators[planned as usize].is_applicable(&state) {
                    true => Some(planned),
                    false => substitutions.checked_sub(1).and_then(|left| {
                        substitutions = left;
                        substitute(planned, &state)
                    }),
                };
                operator.inspect(|&operator| task.advance(&mut state, operator, &mut scratch));
                kept.extend(operator);
            }
            task.is_goal(&state) && searchable.cost(&kept) <= searchable.cost(&path[position..])
        };
        if is_better_without(0) || is_better_without(MAX_SUBSTITUTIONS) {
            path.truncate(position);
            path.append(&mut kept);
        } else {
            task.advance(&mut before, path[position], &mut scratch);
            position += 1;
        }
    }
    path
}
