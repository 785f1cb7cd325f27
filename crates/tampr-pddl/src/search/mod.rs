//! Searches of a ground task's states, and ways to make a plan cheaper.

mod astar;
mod improve;
mod lazy;
mod neighbourhood;
mod portfolio;
mod quest;
mod shorten;
mod space;

use std::cell::Cell;

use crate::task::{Successors, Task};
pub(crate) use astar::cheapest_plan;
pub(crate) use improve::improve;
pub(crate) use portfolio::any_plan;
pub use quest::Quest;
pub(crate) use shorten::without_needless_steps;

/// Indices of operators, in the order in which they apply.
pub(crate) type Path = Vec<u32>;

/// Costs are scaled to whole numbers up to this, so that sums are exact and never overflow.
const MAX_UNITS: f64 = (1u64 << 40) as f64;

/// A task with what every search of it needs.
pub(crate) struct Searchable<'a> {
    task: &'a Task,
    successors: Successors<'a>,
    /// The cost of each operator, in whole units.
    costs: Vec<u64>,
    /// The units in a cost of 1.
    scale: f64,
    /// The states whose distance from the goal has been estimated, over all searches.
    pub(crate) evaluations: Cell<usize>,
}

impl<'a> Searchable<'a> {
    pub(crate) fn new(task: &'a Task) -> Self {
        let costs = || task.operators.iter().map(|operator| operator.cost);
        let dearest = costs().fold(0.0, f64::max);
        let mut scale = (MAX_UNITS / dearest).min(1.0);
        let is_whole = |units: f64| (units - units.round()).abs() <= 4.0 * f64::EPSILON * units;
        while dearest * scale * 10.0 <= MAX_UNITS && !costs().all(|cost| is_whole(cost * scale)) {
            scale *= 10.0;
        }
        let costs: Vec<u64> = costs().map(|cost| (cost * scale + 0.5) as u64).collect();
        Self { task, successors: Successors::new(task), costs, scale, evaluations: Cell::new(0) }
    }

    fn cost(&self, path: &[u32]) -> u64 {
        path.iter().map(|&operator| self.costs[operator as usize]).sum()
    }

    fn count_evaluation(&self) {
        self.evaluations.set(self.evaluations.get() + 1);
    }
}

/// A number that looks random. No two numbers give the same one.
fn scrambled(number: u32) -> u32 {
    let mixed = number.wrapping_mul(0x9e37_79b9);
    (mixed ^ mixed >> 15).wrapping_mul(0x85eb_ca6b)
}
