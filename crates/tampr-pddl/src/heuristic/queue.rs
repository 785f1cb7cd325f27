//! A priority queue of propositions that takes constant time while costs are small, as they mostly are.

use std::{cmp::Reverse, collections::BinaryHeap};

/// Costs below this have a bucket each.
const BUCKETS: u64 = 1024;

#[derive(Default)]
pub(super) struct Queue {
    /// For each cost, the latest link, counted from 1.
    buckets: Vec<u32>,
    /// A proposition, and the link before it in its bucket.
    links: Vec<(u32, u32)>,
    /// No bucket below this holds anything.
    lowest: usize,
    dear: BinaryHeap<Reverse<(u64, u32)>>,
}

impl Queue {
    pub(super) fn with_capacity(propositions: usize) -> Self {
        Self { buckets: Vec::with_capacity(32), links: Vec::with_capacity(propositions), ..Self::default() }
    }

    pub(super) fn clear(&mut self) {
        self.buckets.clear();
        self.links.clear();
        self.dear.clear();
        self.lowest = 0;
    }

    #[inline]
    pub(super) fn push(&mut self, cost: u64, proposition: u32) {
        if cost >= BUCKETS {
            return self.dear.push(Reverse((cost, proposition)));
        }
        let cost = cost as usize;
        if cost >= self.buckets.len() {
            self.buckets.resize(cost + 8, 0);
        }
        self.links.push((proposition, self.buckets[cost]));
        self.buckets[cost] = self.links.len() as u32;
        self.lowest = self.lowest.min(cost);
    }

    #[inline]
    pub(super) fn pop(&mut self) -> Option<(u64, u32)> {
        while let Some(latest) = self.buckets.get_mut(self.lowest) {
            if *latest != 0 {
                let (proposition, earlier) = self.links[*latest as usize - 1];
                *latest = earlier;
                return Some((self.lowest as u64, proposition));
            }
            self.lowest += 1;
        }
        self.dear.pop().map(|Reverse(entry)| entry)
    }
}
