//! Lowers the cost of a plan, by turns looking near it, searching for a cheaper one, and sampling other greedy plans.

use super::lazy::{Guide, LazySearch, Order, Style};
use super::{Path, Searchable, neighbourhood::cheapest_near, portfolio::probe, without_needless_steps};
use crate::{NoPlan, budget::Budget};

/// The greed of each fresh search (Richter, Thayer and Ruml). The last one repeats.
const GREEDS: [u32; 6] = [100, 10, 5, 3, 2, 1];
/// An operator of mean cost weighs about this much.
const MEAN_WEIGHT: f64 = 16.0;
/// The states that a search gets at first. This doubles after each round that brings nothing.
const FIRST_EFFORT: usize = 250;
/// A neighbourhood gets so many times as many states, since they need no estimate.
const NEIGHBOURS_PER_EFFORT: usize = 16;

/// Lowers the cost of `best` until it is proved optimal, or else until the budget runs out.
pub(crate) fn improve(searchable: &Searchable, best: &mut Path, budget: &Budget) -> Result<(), NoPlan> {
    if searchable.cost(best) == 0 {
        return Ok(());
    }
    budget.check(0)?;
    let mut guide = Guide::new(searchable.task, weights(&searchable.costs), budget)?;
    let mut greeds = GREEDS.into_iter();
    let mut next_search = |guide: &Guide| {
        let greed = greeds.next().or(GREEDS.last().copied());
        LazySearch::new(
            searchable,
            guide,
            Style { orders: &[Order::Relaxed, Order::Landmarks], leaps: false, salt: 0, greed },
        )
    };
    let adopt = |best: &mut Path, path: Path| {
        let path = without_needless_steps(searchable, path, budget);
        if searchable.cost(&path) < searchable.cost(best) {
            *best = path;
        }
    };
    let (mut search, mut effort, mut probes) = (next_search(&guide), FIRST_EFFORT, 0u32);
    loop {
        let (before, spare) = (searchable.cost(best), budget.less(search.bytes()));
        match cheapest_near(searchable, best, effort.saturating_mul(NEIGHBOURS_PER_EFFORT), &spare) {
            Err(NoPlan::OutOfMemory) => {}
            near => adopt(best, near?),
        }
        search.bound = searchable.cost(best);
        match search.run(&mut guide, effort, budget) {
            Err(NoPlan::Unsolvable) => return Ok(()),
            Err(failure) => return Err(failure),
            Ok(None) => {}
            Ok(Some(path)) => {
                adopt(best, path);
                search = next_search(&guide);
            }
        }
        for _ in 0..effort / FIRST_EFFORT {
            let (start, spare) = (searchable.evaluations.get(), budget.less(search.bytes()));
            probes = probes.wrapping_add(1);
            probe(searchable, &mut guide, probes, effort, &spare)?.into_iter().for_each(|path| adopt(best, path));
            if searchable.evaluations.get() - start > effort {
                break;
            }
        }
        if searchable.cost(best) == before {
            effort = effort.saturating_mul(2);
        }
    }
}

/// Costs as small numbers. Each is at least 1, so that estimates see free steps too.
fn weights(costs: &[u64]) -> Vec<u32> {
    let mean = costs.iter().map(|&cost| cost as f64).sum::<f64>() / costs.len() as f64;
    let scale = if costs.iter().all(|&cost| cost == costs[0]) { 0.0 } else { MEAN_WEIGHT / mean };
    costs.iter().map(|&cost| ((cost as f64 * scale) as u32).saturating_add(1)).collect()
}
