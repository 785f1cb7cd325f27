//! Best-first search over (state, abstract action) pairs, with restarts.
//!
//! Estimates rise whenever the domain learns of an obstruction, so ranking pairs by the raw estimate would favour the
//! states that know least. A pair is ranked by its *regret* instead: how much worse it looks than the best action of
//! its state, summed along its branch, less a reward for each step that lowered the estimate.

use std::{cmp::Reverse, collections::BinaryHeap, ops::ControlFlow};

use ordered_float::OrderedFloat;

use crate::{Domain, Refinement, Sampler};

const PROGRESS_REWARD: f64 = 1.0;
const STALL_PENALTY: f64 = 0.3;
const RETRY_PENALTY: f64 = 0.7;
const LESSON_PENALTY: f64 = 0.1;
const MAX_EFFORT: usize = 64;

/// How far a search has come.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// Attempts to refine an action.
    pub refinements: usize,
    /// Times that the search began again from the initial state.
    pub restarts: usize,
    /// The most actions in any partial plan.
    pub deepest: usize,
}

/// Searches until it finds steps that lead to a goal, or `monitor` breaks. `monitor` runs before each piece of work.
///
/// No pair is dropped for good: one that was tried goes back with a lower priority and more effort, and a round that
/// uses up its budget gives way to a longer one.
pub fn search<D: Domain, B>(
    domain: &mut D,
    seed: u64,
    mut monitor: impl FnMut(&Progress) -> ControlFlow<B>,
) -> (Result<Vec<D::Step>, B>, Progress) {
    let mut sampler = Sampler::new(seed);
    let mut progress = Progress::default();
    loop {
        let (nodes, agenda, patience) = (Vec::new(), BinaryHeap::new(), 1 + progress.restarts / 2);
        let round = Round { domain, sampler: &mut sampler, nodes, agenda, patience, peak: 0.0 };
        match round.run(&mut progress, &mut monitor) {
            ControlFlow::Continue(None) => progress.restarts += 1,
            ControlFlow::Continue(Some(steps)) => return (Ok(steps), progress),
            ControlFlow::Break(reason) => return (Err(reason), progress),
        }
    }
}

struct Round<'a, D: Domain> {
    domain: &'a mut D,
    sampler: &'a mut Sampler,
    nodes: Vec<Node<D>>,
    agenda: BinaryHeap<Pair>,
    /// A factor for the round's budget, and the least effort of its samplers.
    patience: usize,
    /// The highest estimate of any state, which sets the round's budget.
    peak: f64,
}

struct Node<D: Domain> {
    state: D::State,
    arrival: Option<(usize, D::Step)>,
    depth: usize,
    regret: f64,
    /// Steps in a row, up to this state, that did not lower the estimate.
    stalls: usize,
    options: Vec<(D::Action, f64)>,
    estimate: f64,
    /// How often the state was replaced by a better informed one. Pairs queued before that are void.
    lessons: usize,
    attempted: Vec<D::Action>,
}

/// Ties go to the newest state.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Pair {
    priority: Reverse<OrderedFloat<f64>>,
    node: usize,
    option: Reverse<usize>,
    lessons: usize,
}

impl<D: Domain> Node<D> {
    fn new(state: D::State, arrival: Option<(usize, D::Step)>, depth: usize, regret: f64) -> Self {
        let (options, attempted) = (Vec::new(), Vec::new());
        Self { state, arrival, depth, regret, stalls: 0, options, estimate: 0.0, lessons: 0, attempted }
    }

    fn attempts(&self, option: usize) -> usize {
        self.attempted.iter().filter(|&action| *action == self.options[option].0).count()
    }

    fn regret_of(&self, option: usize) -> f64 {
        self.regret + self.options[option].1 - self.estimate
    }
}

impl<D: Domain> Round<'_, D> {
    fn run<B>(
        mut self,
        progress: &mut Progress,
        monitor: &mut impl FnMut(&Progress) -> ControlFlow<B>,
    ) -> ControlFlow<B, Option<Vec<D::Step>>> {
        let start = self.domain.start();
        if self.domain.is_goal(&start) {
            return ControlFlow::Continue(Some(Vec::new()));
        }
        monitor(progress)?;
        self.nodes.push(Node::new(start, None, 0, 0.0));
        self.assess(0);
        self.queue_all(0);

        let mut spent = 0;
        while let Some(Pair { node, option: Reverse(option), lessons, .. }) = self.agenda.pop() {
            if lessons != self.nodes[node].lessons {
                continue;
            }
            if spent > self.patience * (16 + 3 * self.peak as usize) {
                break;
            }
            monitor(progress)?;
            spent += 1;
            progress.refinements += 1;
            if let Some(goal) = self.attempt(node, option) {
                return ControlFlow::Continue(Some(self.steps_to(goal)));
            }
            progress.deepest = self.nodes.last().map_or(0, |newest| newest.depth).max(progress.deepest);
        }
        ControlFlow::Continue(None)
    }

    /// Refines one pair, and returns the goal node if that reaches one.
    fn attempt(&mut self, index: usize, option: usize) -> Option<usize> {
        let node = &mut self.nodes[index];
        let (action, estimate) = node.options[option].clone();
        let _span = tracing::debug_span!("refine", depth = node.depth, ?action, estimate).entered();
        let attempts = node.attempts(option);
        (self.sampler.effort, self.sampler.is_retry) = ((self.patience + attempts).min(MAX_EFFORT), attempts > 0);
        let refinement = self.domain.refine(&node.state, &action, self.sampler);
        node.attempted.push(action);
        match refinement {
            Refinement::Failed => self.queue(index, option),
            Refinement::Informed(state) => {
                node.state = state;
                node.lessons += 1;
                node.regret += LESSON_PENALTY;
                self.assess(index);
                self.queue_all(index);
            }
            Refinement::Advanced(state, step) => {
                let (estimate, stalls) = (node.estimate, node.stalls);
                let child = Node::new(state, Some((index, step)), node.depth + 1, node.regret_of(option));
                let newest = self.nodes.len();
                self.nodes.push(child);
                if self.domain.is_goal(&self.nodes[newest].state) {
                    return Some(newest);
                }
                self.assess(newest);
                let child = &mut self.nodes[newest];
                if child.estimate < estimate {
                    child.regret -= PROGRESS_REWARD;
                } else {
                    child.regret += STALL_PENALTY * stalls as f64;
                    child.stalls = stalls + 1;
                }
                self.queue_all(newest);
                self.queue(index, option);
            }
        }
        None
    }

    fn assess(&mut self, index: usize) {
        let node = &mut self.nodes[index];
        (self.sampler.effort, self.sampler.is_retry) = (self.patience.min(MAX_EFFORT), false);
        node.options = self.domain.options(&mut node.state, self.sampler);
        node.estimate = node.options.iter().map(|(_, estimate)| *estimate).fold(f64::INFINITY, f64::min);
        if node.estimate.is_finite() {
            self.peak = self.peak.max(node.estimate);
        }
    }

    fn queue_all(&mut self, index: usize) {
        (0..self.nodes[index].options.len()).for_each(|option| self.queue(index, option));
    }

    fn queue(&mut self, index: usize, option: usize) {
        let node = &self.nodes[index];
        let priority = Reverse(OrderedFloat(node.regret_of(option) + RETRY_PENALTY * node.attempts(option) as f64));
        self.agenda.push(Pair { priority, node: index, option: Reverse(option), lessons: node.lessons });
    }

    fn steps_to(mut self, mut index: usize) -> Vec<D::Step> {
        let mut steps = Vec::new();
        while let Some((parent, step)) = self.nodes[index].arrival.take() {
            steps.push(step);
            index = parent;
        }
        steps.reverse();
        steps
    }
}
