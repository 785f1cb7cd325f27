//! A* with the landmark-cut heuristic.

use std::collections::BTreeMap;

use super::space::{Arrival, Space};
use super::{Path, Searchable};
use crate::{NoPlan, budget::Budget, heuristic::LmCut};

const DEAD_END: u64 = u64::MAX;

/// A cheapest plan, if that costs less than `bound`.
pub(crate) fn cheapest_plan(searchable: &Searchable, bound: u64, budget: &Budget) -> Result<Path, NoPlan> {
    let Searchable { task, successors, costs, .. } = searchable;
    let mut heuristic = LmCut::new(task, costs);
    let budget = budget.less(heuristic.bytes());
    let mut space = Space::new(task);
    let mut estimates = vec![0];
    // By cost plus estimate, then by estimate, then the latest first.
    let mut open = BTreeMap::from([((0, 0), vec![Space::ROOT])]);
    let (mut state, mut next, mut applicable) = (task.initial.clone(), task.initial.clone(), Vec::new());
    while let Some(mut best) = open.first_entry().filter(|best| best.key().0 < bound) {
        let (total, estimate) = *best.key();
        let Some(node) = best.get_mut().pop() else {
            best.remove();
            continue;
        };
        if space.cost(node) != total - estimate {
            continue;
        }
        space.load(node, &mut state);
        task.derive(&mut state);
        if task.is_goal(&state) {
            return Ok(space.path(node));
        }
        searchable.count_evaluation();
        let Some(afresh) = heuristic.of_parent(&state, &budget)? else { continue };
        // Its own cuts may give a better bound than those that it inherited.
        if afresh > estimate {
            estimates[node as usize] = afresh;
            open.entry((space.cost(node) + afresh, afresh)).or_default().push(node);
            continue;
        }
        applicable.clear();
        successors.list(&state, &mut applicable);
        for &operator in &applicable {
            let price = costs[operator as usize];
            next.clone_from(&state);
            task.operators[operator as usize].change(&state, &mut next);
            let child = match space.arrive(&next, node, &[operator], price) {
                Arrival::Known(_) => continue,
                Arrival::Cheaper(child) => child,
                Arrival::New(child) => {
                    budget.check(space.bytes() + size_of_val(&estimates[..]) + 2 * size_of::<u32>() * space.len())?;
                    searchable.count_evaluation();
                    let own = heuristic.of_successor(operator, &next, &budget)?;
                    estimates.push(own.map_or(DEAD_END, |own| own.max(estimate.saturating_sub(price))));
                    child
                }
            };
            let estimate = estimates[child as usize];
            if estimate != DEAD_END {
                open.entry((space.cost(child) + estimate, estimate)).or_default().push(child);
            }
        }
    }
    Err(NoPlan::Unsolvable)
}
