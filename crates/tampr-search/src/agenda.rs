//! Best-first search over (state, abstract action) pairs, with restarts.
//!
//! Estimates rise whenever the domain learns of an obstruction, so ranking pairs by the raw estimate would favour the
//! states that know least. A pair is ranked by its *regret* instead: how much worse it looks than the best action of
//! its state, summed along its branch, less a reward for each step that lowered the estimate.

use std::{cmp::Reverse, collections::BinaryHeap, ops::ControlFlow};

use ordered_float::OrderedFloat;

use crate::{Domain, Refinement, Sampler};

const PROGRESS_REWARD: f64 = 1.0;
/// A rise in the estimate of more than this starts a new plateau.
const PLATEAU: f64 = 0.5;
const STALL_PENALTY: f64 = 0.3;
const RETRY_PENALTY: f64 = 0.7;
const LESSON_PENALTY: f64 = 0.1;
/// A round that is past half way ends once this part of its budget has gone by without progress.
const CORNERED: usize = 6;
const MAX_EFFORT: usize = 64;
/// A step is confirmed once this many more follow it, so that one which the goal turns out not to need seldom is. After
/// a step has failed to stand, the lag is short.
const TRUSTING_LAG: usize = 16;
const WARY_LAG: usize = 2;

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

/// What a search found.
pub struct Outcome<Step, B> {
    /// Why it ended.
    pub ending: Ending<B>,
    /// The way to a goal, all confirmed. Without one, the way to the state that looked nearest to a goal, unconfirmed.
    pub steps: Vec<Step>,
    /// The work that it took.
    pub progress: Progress,
}

/// Why a search ended.
#[derive(Debug, PartialEq, Eq)]
pub enum Ending<B> {
    /// It reached a goal.
    Solved,
    /// The domain said that it was in vain.
    Hopeless,
    /// The monitor broke with this.
    Stopped(B),
}

/// Searches until it finds steps that lead to a goal, or `monitor` breaks. `monitor` runs before each piece of work.
///
/// No pair is dropped for good: one that was tried goes back with a lower priority and more effort, and a round that
/// uses up its budget gives way to a longer one.
pub fn search<D: Domain, B>(
    domain: &mut D,
    seed: u64,
    mut monitor: impl FnMut(&Progress) -> ControlFlow<B>,
) -> Outcome<D::Step, B> {
    let mut sampler = Sampler::new(seed);
    let mut progress = Progress::default();
    let mut furthest = (f64::INFINITY, Vec::new());
    let mut lag = TRUSTING_LAG;
    loop {
        let (nodes, agenda, patience) = (Vec::new(), BinaryHeap::new(), 1 + progress.restarts / 2);
        let mut round = Round { domain, sampler: &mut sampler, lag: &mut lag, nodes, agenda, patience, peak: 0.0 };
        let ending = match round.run(&mut progress, &mut monitor) {
            ControlFlow::Continue(Some(steps)) => return Outcome { ending: Ending::Solved, steps, progress },
            ControlFlow::Continue(None) => round.domain.is_hopeless().then_some(Ending::Hopeless),
            ControlFlow::Break(reason) => Some(Ending::Stopped(reason)),
        };
        for (index, node) in round.nodes.iter().enumerate() {
            if node.estimate < furthest.0 && node.standing != Standing::Void {
                furthest = (node.estimate, round.steps_to(index));
            }
        }
        match ending {
            Some(ending) => return Outcome { ending, steps: furthest.1, progress },
            None => progress.restarts += 1,
        }
    }
}

struct Round<'a, D: Domain> {
    domain: &'a mut D,
    sampler: &'a mut Sampler,
    lag: &'a mut usize,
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
    /// The lowest estimate on the way across this plateau. Only a step below that is progress, or a cycle would be.
    record: f64,
    /// How often the state was replaced by a better informed one. Pairs queued before that are void.
    lessons: usize,
    attempted: Vec<D::Action>,
    standing: Standing,
}

/// Whether the step to a state stands.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Standing {
    Unconfirmed,
    Confirmed,
    /// It, or one before it, did not.
    Void,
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
        Self {
            state,
            arrival,
            depth,
            regret,
            stalls: 0,
            options,
            estimate: 0.0,
            record: 0.0,
            lessons: 0,
            attempted,
            standing: Standing::Unconfirmed,
        }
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
        &mut self,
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

        let (mut spent, mut lowest, mut stalled) = (0, self.nodes[0].estimate, 0);
        while let Some(Pair { node, option: Reverse(option), lessons, .. }) = self.agenda.pop() {
            if lessons != self.nodes[node].lessons || self.nodes[node].standing == Standing::Void {
                continue;
            }
            let budget = self.patience * (16 + 3 * self.peak as usize);
            // A dead end near the goal comes of early choices, which a new round makes anew sooner than this one would.
            let is_cornered = lowest < self.peak / 2.0 && stalled > budget / CORNERED;
            if spent > budget || is_cornered || stalled > self.domain.tolerance() || self.domain.is_hopeless() {
                break;
            }
            monitor(progress)?;
            spent += 1;
            progress.refinements += 1;
            if let Some(steps) = self.attempt(node, option) {
                return ControlFlow::Continue(Some(steps));
            }
            let newest = &self.nodes[self.nodes.len() - 1];
            (lowest, stalled) = if newest.estimate < lowest { (newest.estimate, 0) } else { (lowest, stalled + 1) };
            progress.deepest = newest.depth.max(progress.deepest);
        }
        ControlFlow::Continue(None)
    }

    /// Refines one pair, and returns the steps to a goal if that reaches one.
    fn attempt(&mut self, index: usize, option: usize) -> Option<Vec<D::Step>> {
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
                let (estimate, record, stalls) = (node.estimate, node.record, node.stalls);
                let child = Node::new(state, Some((index, step)), node.depth + 1, node.regret_of(option));
                let newest = self.nodes.len();
                self.nodes.push(child);
                let is_goal = self.domain.is_goal(&self.nodes[newest].state);
                let steps = is_goal.then(|| self.steps_to(newest));
                if let Some(fewer) = steps.as_ref().and_then(|steps| self.domain.abridge(steps, self.sampler)) {
                    return Some(fewer);
                } else if !self.confirm(newest, if is_goal { 0 } else { *self.lag }) {
                    *self.lag = WARY_LAG;
                    self.queue(index, option);
                    return None;
                } else if is_goal {
                    return steps;
                }
                self.assess(newest);
                let child = &mut self.nodes[newest];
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
        node.record = node.estimate;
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

    /// A node, its parent, and so on to the root.
    fn ancestry(&self, index: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(index), |&index| Some(self.nodes[index].arrival.as_ref()?.0))
    }

    /// Whether the steps to a node stand, but for the last `spared`.
    fn confirm(&mut self, index: usize, spared: usize) -> bool {
        let due: Vec<usize> = self
            .ancestry(index)
            .skip(spared)
            .take_while(|&it| self.nodes[it].standing == Standing::Unconfirmed)
            .collect();
        for index in due.into_iter().rev() {
            if self.nodes[index].arrival.as_ref().is_some_and(|(_, step)| !self.domain.confirm(step)) {
                self.nodes[index].standing = Standing::Void;
                for later in index + 1..self.nodes.len() {
                    if self.nodes[later]
                        .arrival
                        .as_ref()
                        .is_some_and(|(parent, _)| self.nodes[*parent].standing == Standing::Void)
                    {
                        self.nodes[later].standing = Standing::Void;
                    }
                }
                return false;
            }
            self.nodes[index].standing = Standing::Confirmed;
        }
        true
    }

    fn steps_to(&self, index: usize) -> Vec<D::Step> {
        let mut steps: Vec<D::Step> =
            self.ancestry(index).filter_map(|index| Some(self.nodes[index].arrival.as_ref()?.1.clone())).collect();
        steps.reverse();
        steps
    }
}
