//! One of many searches: for a plan under a bound, with its work limited by counts.

use std::cell::Cell;

use super::{Path, Searchable, any_plan, cheapest_plan, improve, without_needless_steps};
use crate::{Budget, NoPlan, Operator, Task};

/// An estimate by LM-cut counts as this many by FF.
const CUT_WORK: usize = 8;
/// An estimate counts as this many operators more than the task has.
const FIXED_WORK: usize = 50;

/// What [`Task::search`] looks for. *Work* is estimates of states, times the operators and rules that each involves.
#[derive(Clone, Copy, Debug)]
pub struct Quest {
    /// Only a plan that costs less than this will do.
    pub bound: f64,
    /// The work after which the search for a plan is out of time.
    pub work: usize,
    /// The further work that may go into making the plan cheaper.
    pub improvement: usize,
    /// Whether that work goes into finding a cheapest plan, which is all or nothing.
    pub is_optimal: bool,
}

impl Task {
    /// The operators of a plan, by the costs that they have now. The work that it takes is added to `work`.
    pub fn search(self, quest: &Quest, budget: &Budget, work: &Cell<usize>) -> Result<Vec<Operator>, NoPlan> {
        work.set(work.get() + self.operators.len() + self.rules().count());
        let task = self.pruned();
        let size = FIXED_WORK + task.operators.len() + task.rules().count();
        let searchable = Searchable::new(&task);
        let path = pursue(&searchable, quest, size, &budget.less(task.bytes()));
        work.set(work.get() + size * searchable.evaluations.get());
        Ok(path?.into_iter().map(|operator| task.operators[operator as usize].clone()).collect())
    }
}

fn pursue(searchable: &Searchable, quest: &Quest, size: usize, budget: &Budget) -> Result<Path, NoPlan> {
    let allow = |work: usize| budget.metered(&searchable.evaluations, work.div_ceil(size));
    let cheapest = |bound: u64, work: usize| {
        let path = cheapest_plan(searchable, bound, &allow(work / CUT_WORK))?;
        Ok(without_needless_steps(searchable, path, budget))
    };
    let bound = (quest.bound * searchable.scale).ceil() as u64;
    let mut best = without_needless_steps(searchable, any_plan(searchable, &allow(quest.work))?, budget);
    let cost = searchable.cost(&best);
    if cost >= bound {
        return match cheapest(bound, quest.work) {
            Err(NoPlan::OutOfTime) => {
                let proof = improve(searchable, &mut best, &allow(quest.work));
                if searchable.cost(&best) < bound { Ok(best) } else { proof.and(Err(NoPlan::Unsolvable)) }
            }
            outcome => outcome,
        };
    }
    if quest.is_optimal {
        match cheapest(cost, quest.improvement) {
            Err(NoPlan::Unsolvable) => return Ok(best),
            Err(_) => {}
            found => return found,
        }
    }
    _ = improve(searchable, &mut best, &allow(quest.improvement));
    Ok(best)
}
