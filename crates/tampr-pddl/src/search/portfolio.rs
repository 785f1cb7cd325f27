//! Finds a first plan fast.
//!
//! How long a greedy search takes depends wildly on its early choices. So whenever the main search stalls, a probe
//! starts afresh with other choices, and is dropped when it stalls too. Only counts decide this, never the clock.

use super::lazy::{Guide, LazySearch, Order, Style};
use super::{Path, Searchable, scrambled};
use crate::{NoPlan, budget::Budget};

/// A search stalls after this many states without progress. Every second round allows twice as many, every fourth four
/// times as many, and so on, so that all scales get the same time.
const PATIENCE: usize = 500;

const MAIN: Style =
    Style { orders: &[Order::Relaxed, Order::Landmarks, Order::Novelty], leaps: true, salt: 0, greed: None };
const PROBES: [&[Order]; 3] = [&[Order::Relaxed, Order::Landmarks], &[Order::Novelty], &[Order::Relaxed]];

/// Any plan. Costs are ignored, since heeding them makes a search far slower.
pub(crate) fn any_plan(searchable: &Searchable, budget: &Budget) -> Result<Path, NoPlan> {
    let mut guide = Guide::new(searchable.task, vec![1; searchable.costs.len()], budget)?;
    let mut main = LazySearch::new(searchable, &guide, MAIN);
    let mut round = 0u32;
    loop {
        round += 1;
        let patience = PATIENCE << round.trailing_zeros();
        if let Some(path) = main.run(&mut guide, patience, budget)? {
            return Ok(path);
        }
        if let Some(path) = probe(searchable, &mut guide, round, patience, &budget.less(main.bytes()))? {
            return Ok(path);
        }
    }
}

/// A short search whose style and ties depend on `number`.
pub(super) fn probe(
    searchable: &Searchable,
    guide: &mut Guide,
    number: u32,
    patience: usize,
    budget: &Budget,
) -> Result<Option<Path>, NoPlan> {
    let salt = scrambled(number);
    let style = Style { orders: PROBES[number as usize % PROBES.len()], leaps: salt >> 31 == 1, salt, greed: None };
    match LazySearch::new(searchable, guide, style).run(guide, patience, budget) {
        // The memory that it gives back may be enough for the search that it interrupts.
        Err(NoPlan::OutOfMemory) => Ok(None),
        outcome => outcome,
    }
}
