//! Best-first search over pairs of a state and an action, with restarts.
//!
//! A pair is ranked by its *regret*: how much worse it looks than the best action of its state, summed along its branch,
//! less a reward for each step that lowered the estimate.

use std::{cmp::Reverse, collections::BinaryHeap};

use ordered_float::OrderedFloat;
use tampr_search::Sampler;

const PROGRESS_REWARD: f64 = 1.0;
/// A rise in the estimate of more than this starts a new plateau.
const PLATEAU: f64 = 0.5;
const STALL_PENALTY: f64 = 0.3;
const RETRY_PENALTY: f64 = 0.7;
/// A round that is past half way ends once this part of its budget has gone by without progress.
const CORNERED: usize = 6;
const MAX_EFFORT: usize = 64;

/// A problem whose actions have a discrete part, and continuous parameters that are costly to find.
pub(super) trait Domain {
    type State: Clone;
    type Action;

    fn is_goal(&self, state: &Self::State) -> bool;

    /// The actions worth trying in `state`, each with an estimate of the steps left after it.
    fn options(&mut self, state: &Self::State, sampler: &mut Sampler) -> Vec<(Self::Action, f64)>;

    /// The state after `action`, if parameters for it are found with this much `effort`.
    fn refine(&mut self, state: &Self::State, action: &Self::Action, effort: usize) -> Option<Self::State>;
}

/// A goal state, unless the search `is_halted` first. No pair is dropped for good: one that was tried goes back with a lower
/// priority and more effort, and a round that uses up its budget gives way to a longer one.
pub(super) fn search<D: Domain>(
    domain: &mut D,
    start: &D::State,
    seed: u64,
    is_halted: &dyn Fn() -> bool,
) -> Option<D::State> {
    let mut sampler = Sampler::new(seed);
    (0..).take_while(|_| !is_halted()).find_map(|restarts: usize| {
        let (nodes, agenda, patience) = (Vec::new(), BinaryHeap::new(), 1 + restarts / 2);
        Round { domain, sampler: &mut sampler, nodes, agenda, patience, peak: 0.0 }.run(start, is_halted)
    })
}

struct Round<'a, D: Domain> {
    domain: &'a mut D,
    sampler: &'a mut Sampler,
    nodes: Vec<Node<D>>,
    /// Each pair as its priority, its node and its option. Ties go to the newest state.
    agenda: BinaryHeap<(Reverse<OrderedFloat<f64>>, usize, Reverse<usize>)>,
    /// A factor for the round's budget, and the least effort of its samplers.
    patience: usize,
    /// The highest estimate of any state, which sets the round's budget.
    peak: f64,
}

struct Node<D: Domain> {
    state: D::State,
    regret: f64,
    /// Steps in a row, up to this state, that did not lower the estimate.
    stalls: usize,
    options: Vec<(D::Action, f64)>,
    attempts: Vec<usize>,
    estimate: f64,
    /// The lowest estimate on the way across this plateau. Only a step below that is progress, or a cycle would be.
    record: f64,
}

impl<D: Domain> Node<D> {
    fn regret_of(&self, option: usize) -> f64 {
        self.regret + self.options[option].1 - self.estimate
    }
}

impl<D: Domain> Round<'_, D> {
    fn run(&mut self, start: &D::State, is_halted: &dyn Fn() -> bool) -> Option<D::State> {
        let root = self.assess(start.clone(), 0.0);
        self.add(root);
        let (mut spent, mut lowest, mut stalled) = (0, self.nodes[0].estimate, 0);
        loop {
            let (_, node, Reverse(option)) = self.agenda.pop()?;
            let budget = self.patience * (16 + 3 * self.peak as usize);
            // A dead end near the goal comes of early choices, which a new round makes anew sooner than this one would.
            let is_cornered = lowest < self.peak / 2.0 && stalled > budget / CORNERED;
            (spent <= budget && !is_cornered && !is_halted()).then_some(())?;
            spent += 1;
            if let Some(goal) = self.attempt(node, option) {
                return Some(goal);
            }
            let newest = &self.nodes[self.nodes.len() - 1];
            (lowest, stalled) = if newest.estimate < lowest { (newest.estimate, 0) } else { (lowest, stalled + 1) };
        }
    }

    /// Refines one pair, and returns the state after it if that is a goal.
    fn attempt(&mut self, index: usize, option: usize) -> Option<D::State> {
        let node = &mut self.nodes[index];
        let effort = (self.patience + node.attempts[option]).min(MAX_EFFORT);
        node.attempts[option] += 1;
        let (regret, estimate, record, stalls) = (node.regret_of(option), node.estimate, node.record, node.stalls);
        if let Some(state) = self.domain.refine(&node.state, &node.options[option].0, effort) {
            if self.domain.is_goal(&state) {
                return Some(state);
            }
            let mut child = self.assess(state, regret);
            if child.estimate < estimate + PLATEAU {
                child.record = child.estimate.min(record);
            }
            if child.estimate < record {
                child.regret -= PROGRESS_REWARD;
            } else if child.estimate < estimate {
                child.stalls = stalls;
            } else {
                child.regret += STALL_PENALTY * stalls as f64;
                child.stalls = stalls + 1;
            }
            self.add(child);
        }
        self.queue(index, option);
        None
    }

    fn assess(&mut self, state: D::State, regret: f64) -> Node<D> {
        let options = self.domain.options(&state, self.sampler);
        let estimate = options.iter().map(|(_, estimate)| *estimate).fold(f64::INFINITY, f64::min);
        if estimate.is_finite() {
            self.peak = self.peak.max(estimate);
        }
        Node { state, regret, stalls: 0, attempts: vec![0; options.len()], options, estimate, record: estimate }
    }

    fn add(&mut self, node: Node<D>) {
        let (index, options) = (self.nodes.len(), node.options.len());
        self.nodes.push(node);
        (0..options).for_each(|option| self.queue(index, option));
    }

    fn queue(&mut self, index: usize, option: usize) {
        let node = &self.nodes[index];
        let priority = node.regret_of(option) + RETRY_PENALTY * node.attempts[option] as f64;
        self.agenda.push((Reverse(OrderedFloat(priority)), index, Reverse(option)));
    }
}
