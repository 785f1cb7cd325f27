//! Tree search over continuous actions in a deterministic world: VOOT (Kim et al., 2020), and two baselines for it.
//!
//! ```
//! use tampr_search::tree::{Policy, Simulator, Tree};
//!
//! /// Guess three numbers in turn.
//! struct Guess;
//!
//! impl Simulator<1> for Guess {
//!     type State = usize;
//!
//!     fn step(&mut self, &turn: &usize, [guess]: [f64; 1]) -> Option<(usize, f64)> {
//!         Some((turn + 1, 1.0 - (guess - [0.2, 0.8, 0.5][turn]).abs()))
//!     }
//!
//!     fn is_terminal(&self, &turn: &usize) -> bool {
//!         turn == 3
//!     }
//! }
//!
//! let mut tree = Tree::new(0, Policy::VOOT, 0);
//! (0..3000).for_each(|_| tree.simulate(&mut Guess));
//! assert!(tree.value() > 2.8);
//! ```

mod doo;

use rand::{RngExt, SeedableRng};

use crate::{Rng, Voo};
use doo::Doo;

/// A deterministic world whose actions are points of the unit cube.
pub trait Simulator<const N: usize> {
    /// Whatever an action's outcome depends on.
    type State;

    /// The next state and the reward, unless the action is infeasible.
    fn step(&mut self, state: &Self::State, action: [f64; N]) -> Option<(Self::State, f64)>;

    /// Whether there is nothing more to do.
    fn is_terminal(&self, state: &Self::State) -> bool;

    /// A guess at the rewards after a state, for when the horizon cuts a simulation short there.
    fn estimate(&self, _state: &Self::State) -> f64 {
        0.0
    }

    /// The reward for an infeasible action, which ends a simulation.
    fn penalty(&self) -> f64 {
        -2.0
    }
}

/// How a node chooses its next action.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub enum Policy {
    /// VOO draws a new action once the newest has been followed `reevaluations` more times.
    Voot { reevaluations: usize },
    /// The same with deterministic optimistic optimisation (Munos, 2011). `slope` bounds how fast the value changes.
    Doo { reevaluations: usize, slope: f64 },
    /// Uniform actions, as many as the root of the visits, chosen among by their upper confidence bounds.
    RandomUct { exploration: f64 },
}

impl Policy {
    /// VOOT as published.
    pub const VOOT: Self = Self::Voot { reevaluations: 5 };
}

/// The actions tried so far from one state. Values are the best returns seen, not means, since nothing is random.
pub struct Tree<S, const N: usize> {
    root: Node<S, N>,
    settings: Settings,
}

struct Settings {
    policy: Policy,
    horizon: usize,
    rng: Rng,
}

struct Node<S, const N: usize> {
    state: S,
    edges: Vec<Edge<S, N>>,
    optimiser: Option<Optimiser<N>>,
}

struct Edge<S, const N: usize> {
    action: [f64; N],
    outcome: Option<(Node<S, N>, f64)>,
    visits: usize,
    best: f64,
    total: f64,
}

enum Optimiser<const N: usize> {
    Voo(Voo<N>),
    Doo(Doo<N>),
}

impl<S, const N: usize> Tree<S, N> {
    /// A tree with nothing tried, and no horizon.
    pub fn new(root: S, policy: Policy, seed: u64) -> Self {
        Self {
            root: Node::new(root),
            settings: Settings { policy, horizon: usize::MAX, rng: Rng::seed_from_u64(seed) },
        }
    }

    /// Ends each simulation this many actions from the root.
    pub fn horizon(mut self, horizon: usize) -> Self {
        self.settings.horizon = horizon;
        self
    }

    /// Runs one simulation from the root.
    pub fn simulate(&mut self, simulator: &mut impl Simulator<N, State = S>) {
        self.root.simulate(simulator, self.settings.horizon, &mut self.settings);
    }

    /// The best return so far. It never falls while the root stays.
    pub fn value(&self) -> f64 {
        self.root.edges.iter().map(|edge| edge.best).fold(f64::NEG_INFINITY, f64::max)
    }

    /// The feasible actions of the best simulation so far.
    pub fn best(&self) -> Vec<[f64; N]> {
        let best = |node: &Node<S, N>| {
            node.edges.iter().enumerate().max_by(|a, b| a.1.best.total_cmp(&b.1.best)).map(|it| it.0)
        };
        let (mut actions, mut node) = (Vec::new(), &self.root);
        while let Some(Edge { action, outcome: Some((child, _)), .. }) = best(node).map(|edge| &node.edges[edge]) {
            actions.push(*action);
            node = child;
        }
        actions
    }

    /// The state at the root.
    pub fn state(&self) -> &S {
        &self.root.state
    }

    /// Takes the best feasible action for good, and returns its reward. Its subtree becomes the tree.
    pub fn advance(&mut self) -> Option<f64> {
        let feasible = self.root.edges.iter_mut().filter(|edge| edge.outcome.is_some());
        let (child, reward) = feasible.max_by(|a, b| a.best.total_cmp(&b.best))?.outcome.take()?;
        self.root = child;
        if self.settings.horizon != usize::MAX {
            // What was seen from here looked less far ahead, so it cannot be compared with what will be.
            self.root.edges.retain(|edge| edge.outcome.is_some());
            self.root.edges.sort_by(|a, b| a.best.total_cmp(&b.best));
            self.root.edges.drain(..self.root.edges.len().saturating_sub(1));
            self.root
                .edges
                .iter_mut()
                .for_each(|edge| (edge.visits, edge.best, edge.total) = (0, f64::NEG_INFINITY, 0.0));
            self.root.optimiser = None;
        }
        Some(reward)
    }
}

impl<S, const N: usize> Node<S, N> {
    fn new(state: S) -> Self {
        Self { state, edges: Vec::new(), optimiser: None }
    }

    fn simulate(&mut self, simulator: &mut impl Simulator<N, State = S>, depth: usize, settings: &mut Settings) -> f64 {
        if simulator.is_terminal(&self.state) {
            return 0.0;
        } else if depth == 0 {
            return simulator.estimate(&self.state);
        }
        let index = self.old_edge(simulator, depth, settings.policy).unwrap_or_else(|| {
            let action = self.new_action(settings);
            let outcome = simulator.step(&self.state, action).map(|(state, reward)| (Self::new(state), reward));
            self.edges.push(Edge { action, outcome, visits: 0, best: f64::NEG_INFINITY, total: 0.0 });
            self.edges.len() - 1
        });
        let edge = &mut self.edges[index];
        let value = match &mut edge.outcome {
            Some((child, reward)) => *reward + child.simulate(simulator, depth - 1, settings),
            None => simulator.penalty(),
        };
        (edge.visits, edge.best, edge.total) = (edge.visits + 1, edge.best.max(value), edge.total + value);
        value
    }

    /// The edge to follow again, unless it is time for a new one.
    fn old_edge(&self, simulator: &impl Simulator<N, State = S>, depth: usize, policy: Policy) -> Option<usize> {
        match policy {
            Policy::Voot { reevaluations } | Policy::Doo { reevaluations, .. } => {
                let newest = self.edges.last()?;
                let can_improve =
                    newest.outcome.as_ref().is_some_and(|(child, _)| depth > 1 && !simulator.is_terminal(&child.state));
                (newest.visits == 0 || can_improve && newest.visits <= reevaluations).then_some(self.edges.len() - 1)
            }
            Policy::RandomUct { exploration } => {
                let visits = self.edges.iter().map(|edge| edge.visits).sum::<usize>() as f64;
                let bound = |edge: &Edge<S, N>| {
                    edge.total / edge.visits as f64 + exploration * (visits.ln() / edge.visits as f64).sqrt()
                };
                let best = self.edges.iter().enumerate().max_by(|a, b| bound(a.1).total_cmp(&bound(b.1)));
                best.filter(|_| self.edges.len() as f64 > visits.sqrt()).map(|(index, _)| index)
            }
        }
    }

    fn new_action(&mut self, Settings { policy, rng, .. }: &mut Settings) -> [f64; N] {
        let optimiser = match *policy {
            Policy::RandomUct { .. } => return std::array::from_fn(|_| rng.random()),
            Policy::Voot { .. } => {
                self.optimiser.get_or_insert_with(|| Optimiser::Voo(Voo::new([1.0; N], Rng::from_rng(rng))))
            }
            Policy::Doo { slope, .. } => self.optimiser.get_or_insert_with(|| Optimiser::Doo(Doo::new(slope))),
        };
        let judged = self.edges.last();
        match optimiser {
            Optimiser::Doo(doo) => doo.next(judged.map(|edge| edge.best)),
            Optimiser::Voo(voo) => {
                judged.into_iter().for_each(|edge| {
                    voo.observe(edge.action, if edge.outcome.is_some() { edge.best } else { f64::NEG_INFINITY })
                });
                voo.draw()
            }
        }
    }
}
