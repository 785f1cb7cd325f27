//! One order for every scene.

mod best_scores;
mod greedy;
mod sparse;
mod uncovered;

use best_scores::BestScores;
pub use greedy::{Greedy, LazyGreedy, Pick, Submodular};
pub(crate) use sparse::Index;
use sparse::SparseUncovered;
use uncovered::Uncovered;

use crate::seeds::table::Cells;
use crate::seeds::{Error, Table, best_of, ensure};

impl Table {
    /// Every candidate, each the one that adds most coverage to those before it. Picks are made as they are asked for.
    ///
    /// Every prefix has at least 1 − 1/e of the coverage of the best set of its size. With 0 and 1, the mean number of
    /// trials to the first success is within four times the least possible.
    pub fn order(&self) -> impl Iterator<Item = Pick> {
        self.greedy(vec![1.0; self.candidates()], f64::INFINITY)
    }

    /// Every candidate, each the one that adds most coverage for its cost. If costs are the times that trials take, the
    /// mean time to the first success is within four times the least possible.
    pub fn order_by_cost(&self, costs: &[f64]) -> Result<impl Iterator<Item = Pick> + use<'_>, Error> {
        self.check(costs)?;
        Ok(self.greedy(costs.to_vec(), f64::INFINITY))
    }

    /// Candidates that each add coverage, and whose costs add up to at most `budget`. They have at least (1 − 1/e) / 2
    /// of the coverage of the best such set, and 1 − 1/e if the costs are equal.
    pub fn select(&self, costs: &[f64], budget: f64) -> Result<Vec<Pick>, Error> {
        self.check(costs)?;
        ensure(budget >= 0.0, || format!("the budget is {budget}, but must be 0 or more"))?;
        let picks: Vec<Pick> = self.greedy(costs.to_vec(), budget).take_while(|pick| pick.gain > 0.0).collect();
        // A cheap candidate can crowd out a dear one that is worth far more than all the rest.
        let alone = self.coverage_of_each();
        let best = best_of(alone.iter().copied().enumerate().filter(|&(candidate, _)| costs[candidate] <= budget));
        Ok(match best.filter(|&best| picks.last().is_some_and(|last| alone[best] > last.coverage)) {
            Some(candidate) => {
                vec![Pick { candidate, gain: alone[candidate], coverage: alone[candidate], spent: costs[candidate] }]
            }
            None => picks,
        })
    }

    /// Every candidate by its own mean score, with no regard to the others. This is the baseline.
    pub fn order_by_mean(&self) -> Vec<usize> {
        let (alone, mut order) = (self.coverage_of_each(), Vec::from_iter(0..self.candidates()));
        order.sort_by(|&a, &b| alone[b].total_cmp(&alone[a]));
        order
    }

    /// The coverage of each prefix of a list. A candidate that is not in the table adds nothing.
    pub fn coverage(&self, list: impl IntoIterator<Item = usize>) -> impl Iterator<Item = f64> {
        let (mut function, mut coverage) = (self.coverage_function(), 0.0);
        list.into_iter().map(move |candidate| {
            if candidate < self.candidates() {
                coverage += function.gain(candidate);
                function.add(candidate);
            }
            coverage
        })
    }

    fn coverage_of_each(&self) -> Vec<f64> {
        self.totals.iter().map(|total| total - f64::from(self.floor()) * self.scenes() as f64).collect()
    }

    fn coverage_function(&self) -> Box<dyn Submodular + '_> {
        match &self.cells {
            Cells::Bits(_, Some(index)) => Box::new(SparseUncovered::new(self, index)),
            Cells::Bits(strips, None) => Box::new(Uncovered::new(self, strips)),
            Cells::Scores(columns) => Box::new(BestScores::new(self, columns)),
        }
    }

    fn greedy(&self, costs: Vec<f64>, budget: f64) -> Box<dyn Iterator<Item = Pick> + '_> {
        match &self.cells {
            // These gains are kept up to date, so reading them all is quicker than keeping a heap.
            Cells::Bits(_, Some(index)) => Box::new(Greedy::new(SparseUncovered::new(self, index), costs, budget)),
            Cells::Bits(strips, None) => Box::new(Greedy::new(Uncovered::new(self, strips), costs, budget)),
            Cells::Scores(columns) => Box::new(LazyGreedy::new(BestScores::new(self, columns), costs, budget)),
        }
    }

    fn check(&self, costs: &[f64]) -> Result<(), Error> {
        let count = self.candidates();
        ensure(costs.len() == count, || format!("there are {} costs for {count} candidates", costs.len()))?;
        costs.iter().enumerate().try_for_each(|(candidate, &cost)| {
            ensure(cost > 0.0 && cost.is_finite(), || {
                format!("candidate {candidate} costs {cost}, not a positive number")
            })
        })
    }
}
