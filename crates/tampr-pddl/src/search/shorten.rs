//! Takes needless steps out of a plan.

use super::{Path, Searchable};
use crate::task::{Literal, State, Task};
use crate::{budget::Budget, lists::Lists};

/// After a step is left out, this many of the steps that then fail get a substitute.
const MAX_SUBSTITUTIONS: usize = 2;
/// The work grows with the square of a plan's length, so it stops after about this many steps and rules have been
/// tried.
const MAX_WORK: usize = 20_000_000;

/// The plan without each step that the goal can do without. Later steps that depended on it go too, or give way to
/// another operator with the same effects, as when two moves become one. Running out of budget only ends this early.
pub(crate) fn without_needless_steps(searchable: &Searchable, mut path: Path, budget: &Budget) -> Path {
    let task = searchable.task;
    let substitutes = Substitutes::new(searchable, &path);
    let work_per_step = 1 + task.rules().count() + task.layout.basic_words() / 8;
    let [mut before, mut state, mut scratch] = [(); 3].map(|()| task.initial.clone());
    let (mut position, mut kept, mut work) = (0, Vec::new(), 0);
    while position < path.len() && work < MAX_WORK && budget.check(0).is_ok() {
        let mut is_better_without = |mut substitutions: usize| {
            state.clone_from(&before);
            kept.clear();
            for &planned in &path[position + 1..] {
                let mut operator = Some(planned).filter(|_| task.operators[planned as usize].is_applicable(&state));
                if operator.is_none() && substitutions > 0 {
                    substitutions -= 1;
                    operator = substitutes.cheapest(planned, &state);
                }
                if let Some(operator) = operator {
                    task.advance(&mut state, operator, &mut scratch);
                    kept.push(operator);
                }
            }
            work += path.len() - position + kept.len() * work_per_step;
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

struct Substitutes<'a> {
    searchable: &'a Searchable<'a>,
    /// For each atom that the plan adds, the operators that add it.
    adders: Lists<u32>,
}

impl<'a> Substitutes<'a> {
    fn new(searchable: &'a Searchable<'a>, path: &[u32]) -> Self {
        let task = searchable.task;
        let mut is_added = vec![false; task.layout.basic];
        path.iter().flat_map(|&operator| additions(task, operator)).for_each(|literal| is_added[literal.atom()] = true);
        let pairs = |operator| additions(task, operator).map(move |literal| (literal.atom(), operator));
        let adders = || (0..task.operators.len() as u32).flat_map(pairs).filter(|&(atom, _)| is_added[atom]);
        Self { searchable, adders: Lists::grouped(task.layout.basic, adders) }
    }

    /// An operator that applies in `state` and adds all that `failed` would have added there.
    fn cheapest(&self, failed: u32, state: &State) -> Option<u32> {
        let Searchable { task, costs, .. } = self.searchable;
        let missing = additions(task, failed).filter(|&literal| !state.holds(literal));
        let candidates =
            missing.clone().map(|literal| &self.adders[literal.atom()]).min_by_key(|adders| adders.len())?;
        let fitting = candidates.iter().copied().filter(|&candidate| {
            let operator = &task.operators[candidate as usize];
            operator.is_applicable(state) && missing.clone().all(|literal| operator.effects.contains(&literal))
        });
        fitting.min_by_key(|&candidate| costs[candidate as usize])
    }
}

fn additions(task: &Task, operator: u32) -> impl Iterator<Item = Literal> + Clone {
    task.operators[operator as usize].effects.iter().copied().filter(|literal| literal.value())
}
