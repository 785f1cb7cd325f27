//! Plan neighbourhood graph search (Nakhost and Müller).

use std::{cmp::Reverse, collections::BinaryHeap};

use super::space::{Arrival, Space};
use super::{Path, Searchable};
use crate::{NoPlan, budget::Budget};

/// The cheapest plan that keeps to the states of `path` and their nearest neighbours, about `size` states in all.
pub(super) fn cheapest_near(
    searchable: &Searchable,
    path: &[u32],
    size: usize,
    budget: &Budget,
) -> Result<Path, NoPlan> {
    let Searchable { task, successors, costs, .. } = searchable;
    let [mut state, mut next] = [(); 2].map(|()| task.initial.clone());
    let mut space = Space::new(task);
    let mut node = Space::ROOT;
    for &operator in path {
        task.advance(&mut state, operator, &mut next);
        node = space.arrive(&state, node, &[operator], costs[operator as usize]).node();
    }
    let mut applicable = Vec::new();
    let mut expand = |space: &mut Space, node: u32, may_grow: bool, improved: &mut dyn FnMut(u64, u32)| {
        budget.step(|| space.bytes() + size_of::<(u64, u32)>() * space.len())?;
        space.load(node, &mut state);
        task.derive(&mut state);
        applicable.clear();
        successors.list(&state, &mut applicable);
        for &operator in &applicable {
            next.clone_from(&state);
            task.operators[operator as usize].change(&state, &mut next);
            if (may_grow || space.contains(&next))
                && let Arrival::Cheaper(child) = space.arrive(&next, node, &[operator], costs[operator as usize])
            {
                improved(space.cost(child), child);
            }
        }
        Ok(task.is_goal(&state))
    };
    // Nodes are numbered as they arrive, so this is a breadth-first search from all of the plan's states at once.
    let mut expanded = 0;
    while expanded < space.len() && space.len() < size {
        expand(&mut space, expanded as u32, true, &mut |_, _| {})?;
        expanded += 1;
    }
    let mut open: BinaryHeap<_> = (0..space.len() as u32).map(|node| Reverse((space.cost(node), node))).collect();
    while let Some(Reverse((cost, node))) = open.pop() {
        if cost == space.cost(node)
            && expand(&mut space, node, false, &mut |cost, child| open.push(Reverse((cost, child))))?
        {
            return Ok(space.path(node));
        }
    }
    Ok(path.to_vec())
}
