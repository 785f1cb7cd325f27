//! The additive costs of many states at once, one in each lane of a vector.
//!
//! Lanes cannot share a priority queue. So the achievers are swept again and again, in the order in which the initial
//! state reaches them, until no cost falls. That is a few times the work of one state, and no branch depends on a
//! state.

use fearless_simd::{Level, dispatch, i16x32, prelude::*};

use super::Graph;
use crate::lists::Lists;
use crate::task::State;

/// How many states fit in one batch.
pub(crate) const LANES: usize = 32;

/// Sums saturate at this, so it also stands for a cost that is too large to tell.
const UNREACHED: i16 = i16::MAX;
/// The rank that supports what a state provides. No achiever has it.
const GIVEN: i16 = -1;

pub(super) struct Lanes {
    /// In the order of a sweep, each achiever's weight, what it needs, and what it gives with its rank there.
    weights: Vec<i16>,
    needs: Lists<u32>,
    gives: Lists<(u32, i16)>,
    /// While no cost is above this, no sum has saturated.
    exact_up_to: i16,
    costs: Vec<Vector>,
    /// For each proposition, the rank of the best among its achievers.
    supports: Vec<Vector>,
}

#[derive(Clone, Copy)]
#[repr(align(64))]
struct Vector([i16; LANES]);

/// What a lane says about the goal.
pub(super) enum Verdict {
    Reached,
    DeadEnd,
    TooDear,
}

impl Lanes {
    /// `order` has each achiever that can ever fire with its weight, except the goal's. There are no lanes for a graph
    /// whose numbers do not fit in them.
    pub(super) fn new(graph: &Graph, order: impl Iterator<Item = (u32, u32)>) -> Option<Self> {
        let costs = vec![Vector([UNREACHED; LANES]); graph.propositions()];
        let (weights, needs, gives) = Default::default();
        let mut lanes = Self { weights, needs, gives, exact_up_to: UNREACHED, supports: costs.clone(), costs };
        for (achiever, weight) in order {
            let (needs, weight) = (&graph.needs[achiever as usize], i16::try_from(weight).ok()?);
            let ranked = graph.gives[achiever as usize].iter().map(|&effect| {
                let rank = graph.achievers[effect as usize].binary_search(&achiever).ok()?;
                Some((effect, i16::try_from(rank).ok()?))
            });
            lanes.gives.push(ranked.collect::<Option<smallvec::SmallVec<[_; 8]>>>()?);
            lanes.needs.push(needs.iter().copied());
            lanes.weights.push(weight);
            lanes.exact_up_to = lanes.exact_up_to.min(((UNREACHED - weight) as usize / needs.len()) as i16 - 1);
        }
        Some(lanes)
    }

    /// Finds a cheapest achiever for each proposition in each state.
    pub(super) fn propagate<'a>(&mut self, graph: &Graph, states: impl Iterator<Item = &'a State>) {
        self.costs.fill(Vector([UNREACHED; LANES]));
        for (lane, state) in states.enumerate().take(LANES) {
            graph.visit_given(state, |given| {
                (self.costs[given as usize].0[lane], self.supports[given as usize].0[lane]) = (0, GIVEN);
            });
        }
        dispatch!(Level::new(), simd => while self.sweep(simd) {});
    }

    /// Fires every achiever once, and says whether a cost fell.
    #[inline(always)]
    fn sweep<S: Simd>(&mut self, simd: S) -> bool {
        let costs = &mut self.costs[..];
        let supports = &mut self.supports[..costs.len()];
        let mut gains = i16x32::splat(simd, 0);
        for ((needs, gives), &weight) in self.needs.iter().zip(self.gives.iter()).zip(&self.weights) {
            let mut sum = i16x32::splat(simd, weight);
            for &need in needs {
                sum = sum.saturating_add(i16x32::from_slice(simd, &costs[need as usize].0));
            }
            for &(effect, rank) in gives {
                let (cost, support) = (&mut costs[effect as usize].0, &mut supports[effect as usize].0);
                let before = i16x32::from_slice(simd, cost);
                let after = before.min(sum);
                let rank = sum.simd_lt(before).select(i16x32::splat(simd, rank), i16x32::from_slice(simd, support));
                after.store_slice(cost);
                rank.store_slice(support);
                gains |= before ^ after;
            }
        }
        gains.simd_eq(i16x32::splat(simd, 0)).any_false()
    }

    pub(super) fn verdict(&self, lane: usize, goals: &[u32]) -> Verdict {
        let is_exact = |costs: &Vector| costs.0[lane] <= self.exact_up_to || costs.0[lane] == UNREACHED;
        match () {
            () if goals.iter().all(|&goal| self.costs[goal as usize].0[lane] != UNREACHED) => Verdict::Reached,
            () if self.costs.iter().all(is_exact) => Verdict::DeadEnd,
            () => Verdict::TooDear,
        }
    }

    /// The achiever of a proposition that a lane has reached, unless its state provides it.
    #[inline]
    pub(super) fn support(&self, graph: &Graph, lane: usize, proposition: u32) -> Option<u32> {
        let rank = self.supports[proposition as usize].0[lane];
        (rank != GIVEN).then(|| graph.achievers[proposition as usize][rank as usize])
    }

    pub(super) fn bytes(&self) -> usize {
        self.needs.bytes() + self.gives.bytes() + size_of_val(&self.weights[..]) + 2 * size_of_val(&self.costs[..])
    }
}
