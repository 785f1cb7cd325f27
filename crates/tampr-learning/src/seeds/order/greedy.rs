//! Greedy maximisation of any monotone submodular function.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

use ordered_float::OrderedFloat;

/// A function of a growing list, for which a candidate's gain is never negative and never grows.
pub trait Submodular {
    /// What appending this candidate would add.
    fn gain(&self, candidate: usize) -> f64;
    /// Appends a candidate.
    fn add(&mut self, candidate: usize);
}

/// One place in an order.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Pick {
    /// Its column in the table.
    pub candidate: usize,
    /// What it adds to the coverage.
    pub gain: f64,
    /// The coverage of the list up to here.
    pub coverage: f64,
    /// The cost of the list up to here.
    pub spent: f64,
}

/// Yields the candidate with the highest gain for its cost among those that the budget still allows, again and again.
pub struct Greedy<F> {
    list: Tally<F>,
    unused: VecDeque<usize>,
    /// No later pick can have a higher gain for its cost.
    last_rate: f64,
}

impl<F: Submodular> Greedy<F> {
    /// There is a candidate for each cost. Costs are positive, and the budget may be infinite.
    pub fn new(function: F, costs: Vec<f64>, budget: f64) -> Self {
        Self {
            last_rate: f64::INFINITY,
            unused: (0..costs.len()).collect(),
            list: Tally { function, costs, budget, last: Pick::default() },
        }
    }
}

impl<F: Submodular> Iterator for Greedy<F> {
    type Item = Pick;

    fn next(&mut self) -> Option<Pick> {
        let mut best = None;
        for (position, &candidate) in self.unused.iter().enumerate().filter(|&(_, &it)| self.list.affords(it)) {
            let rate = self.list.rate(candidate);
            if best.is_none_or(|(_, highest)| rate > highest) {
                best = Some((position, rate));
                if rate >= self.last_rate {
                    break;
                }
            }
        }
        let (position, rate) = best?;
        self.last_rate = rate;
        Some(self.list.append(self.unused.remove(position)?))
    }
}

/// Yields what [`Greedy`] does, with far fewer calls to [`Submodular::gain`]: an old gain bounds the present one, so
/// only the leader needs a second look (Minoux 1978).
pub struct LazyGreedy<F> {
    list: Tally<F>,
    bounds: BinaryHeap<(OrderedFloat<f64>, Reverse<usize>)>,
}

impl<F: Submodular> LazyGreedy<F> {
    /// As [`Greedy::new`].
    pub fn new(function: F, costs: Vec<f64>, budget: f64) -> Self {
        let bounds = (0..costs.len()).map(|candidate| (OrderedFloat(f64::INFINITY), Reverse(candidate))).collect();
        Self { bounds, list: Tally { function, costs, budget, last: Pick::default() } }
    }
}

impl<F: Submodular> Iterator for LazyGreedy<F> {
    type Item = Pick;

    fn next(&mut self) -> Option<Pick> {
        loop {
            let (_, Reverse(candidate)) = self.bounds.pop()?;
            if self.list.affords(candidate) {
                let fresh = (OrderedFloat(self.list.rate(candidate)), Reverse(candidate));
                if self.bounds.peek().is_none_or(|rival| fresh > *rival) {
                    return Some(self.list.append(candidate));
                }
                self.bounds.push(fresh);
            }
        }
    }
}

/// The list so far.
struct Tally<F> {
    function: F,
    costs: Vec<f64>,
    budget: f64,
    last: Pick,
}

impl<F: Submodular> Tally<F> {
    fn affords(&self, candidate: usize) -> bool {
        // Costs of 0.1 and 0.2 fit a budget of 0.3, even if they were rounded to `f32` on the way.
        self.last.spent + self.costs[candidate] <= self.budget * (1.0 + 1e-7)
    }

    fn rate(&self, candidate: usize) -> f64 {
        self.function.gain(candidate) / self.costs[candidate]
    }

    fn append(&mut self, candidate: usize) -> Pick {
        let (gain, spent) = (self.function.gain(candidate), self.last.spent + self.costs[candidate]);
        self.function.add(candidate);
        self.last = Pick { candidate, gain, coverage: self.last.coverage + gain, spent };
        self.last
    }
}
