//! The successors that wait for their turn, in several queues that take turns.
//!
//! Successors wait under their parent's estimates. A queue therefore holds expansions, not states, and all queues take
//! an expansion's operators from one shared list, so that none is tried twice.

use std::{cmp::Reverse, collections::BinaryHeap};

/// What orders a pair of queues, one with all operators and one with only the preferred ones.
#[derive(Clone, Copy)]
pub(in crate::search) enum Order {
    Relaxed,
    Landmarks,
    /// Novelty among the states with the same estimates, then the estimates.
    Novelty,
}

/// The lowest goes first, and the oldest wins a tie.
type Key = (u32, u32);

pub(super) struct Frontier {
    queues: Vec<Queue>,
    untried: Vec<Untried>,
    /// The operators of each expansion, the preferred ones first.
    operators: Vec<u32>,
    latest: usize,
}

/// Where an expansion's untried operators start, how many there are, and how many of those are preferred.
#[derive(Clone, Copy)]
struct Untried {
    start: usize,
    count: u32,
    preferred: u32,
}

struct Queue {
    order: Order,
    only_preferred: bool,
    turns: i64,
    heap: BinaryHeap<Reverse<(Key, u32)>>,
}

impl Frontier {
    pub(super) fn new(orders: &[Order]) -> Self {
        let pair = |&order| {
            [true, false].map(|only_preferred| Queue { order, only_preferred, turns: 0, heap: BinaryHeap::new() })
        };
        Self { queues: orders.iter().flat_map(pair).collect(), untried: Vec::new(), operators: Vec::new(), latest: 0 }
    }

    /// Adds an expansion. They are numbered from 0.
    pub(super) fn push(
        &mut self,
        mut key: impl FnMut(Order) -> Key,
        operators: &[u32],
        is_preferred: impl Fn(u32) -> bool,
    ) {
        let (start, expansion) = (self.operators.len(), self.untried.len() as u32);
        self.operators.extend(operators.iter().filter(|&&operator| is_preferred(operator)));
        let preferred = (self.operators.len() - start) as u32;
        self.operators.extend(operators.iter().filter(|&&operator| !is_preferred(operator)));
        self.untried.push(Untried { start, count: operators.len() as u32, preferred });
        for pair in self.queues.chunks_mut(2) {
            let entry = Reverse((key(pair[0].order), expansion));
            pair.iter_mut()
                .filter(|queue| preferred > 0 || !queue.only_preferred)
                .for_each(|queue| queue.heap.push(entry));
        }
    }

    /// An expansion and one of its operators, from the queue that has had the fewest turns.
    pub(super) fn pop(&mut self) -> Option<(usize, u32)> {
        loop {
            let waiting = self.queues.iter_mut().enumerate().filter(|(_, queue)| !queue.heap.is_empty());
            let (index, queue) = waiting.min_by_key(|(_, queue)| queue.turns)?;
            let Reverse((_, expansion)) = *queue.heap.peek()?;
            let untried = &mut self.untried[expansion as usize];
            let Untried { start, count, preferred } = *untried;
            if count == 0 || queue.only_preferred && preferred == 0 {
                queue.heap.pop();
                continue;
            }
            *untried = Untried { start: start + 1, count: count - 1, preferred: preferred.saturating_sub(1) };
            self.latest = index;
            return Some((expansion as usize, self.operators[start]));
        }
    }

    /// Counts the latest pop as a turn. One that led to a known state is not worth counting.
    pub(super) fn end_turn(&mut self) {
        self.queues[self.latest].turns += 1;
    }

    /// Puts the queues of preferred operators this many turns ahead of the rest.
    pub(super) fn boost(&mut self, turns: i64) {
        let others =
            self.queues.iter().filter(|queue| !queue.only_preferred).map(|queue| queue.turns).min().unwrap_or(0);
        self.queues.iter_mut().filter(|queue| queue.only_preferred).for_each(|queue| queue.turns = others - turns);
    }

    pub(super) fn bytes(&self) -> usize {
        let heaps = self.queues.iter().map(|queue| size_of_val(queue.heap.as_slice())).sum::<usize>();
        heaps + size_of_val(&self.untried[..]) + size_of_val(&self.operators[..])
    }
}
