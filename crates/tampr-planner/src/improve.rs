//! Lowers a plan's cost in two ways, which take turns and look ever harder. `polish` makes each move of the best plan
//! cheaper. VOOT looks for another plan, over the order of the actions, the grasps and the placements.
//!
//! A whole plan is too long to roll out again for each choice. So the tree looks a few moves ahead, with the length of
//! the skeleton as the estimate beyond them, and its root then moves on. Each pass to the goal gives a plan.

use std::sync::Arc;

use tampr_actions::Actions;
use tampr_actions::sampling::Hint;
use tampr_plan::Step;
use tampr_scene::Scene;
use tampr_search::Sampler;
use tampr_search::tree::{Policy, Simulator, Tree};

use crate::moves::Move;
use crate::planning::Planning;
use crate::{SearchState, Solution};

const HORIZON: usize = 2;
/// A new plan is polished this many times before it is judged.
const POLISHES: usize = 3;
/// Simulations for each move, in the first pass and in the longest.
const SIMULATIONS: [usize; 2] = [1, 48];

/// How to look for a cheaper plan.
pub struct Improvement<'a> {
    /// The seed of every random choice.
    pub seed: u64,
    /// A plan's cost is the sum of this over its steps.
    pub cost: &'a (dyn Fn(&Step) -> f64 + Sync),
    /// How the tree chooses what to try.
    pub policy: Policy,
    /// Whether it is time to stop.
    pub is_halted: &'a (dyn Fn() -> bool + Sync),
}

struct Rollouts<'a> {
    planning: Planning<'a>,
    cost: &'a dyn Fn(&Step) -> f64,
    sampler: Sampler,
    /// The cheapest plan before any polish, and its cost.
    best: (f64, Vec<Arc<Move>>),
}

struct Branch {
    state: SearchState,
    cost: f64,
    is_goal: bool,
}

impl Improvement<'_> {
    /// The policy that the planner uses.
    pub const POLICY: Policy = Policy::Voot { reevaluations: 1 };

    /// The cheapest steps found, and their cost. They are the given solution's if none were cheaper.
    pub fn run(&self, scene: &Scene, actions: &Actions, Solution(first): &Solution) -> (f64, Vec<Step>) {
        let _span = tracing::debug_span!("improve").entered();
        let mut planning = Planning::new(scene, actions, self.is_halted);
        planning.troubles.persists = true;
        let (prover, sampler) = (planning.prover(), Sampler::new(self.seed));
        let cost = |moves: &[Arc<Move>]| prover.cost(moves, self.cost).unwrap_or(f64::INFINITY);
        let mut rollouts = Rollouts { planning, cost: self.cost, sampler, best: (cost(first), first.clone()) };
        let polished = |Rollouts { planning, sampler, .. }: &mut Rollouts, mut moves: Vec<Arc<Move>>, times: usize| {
            (0..times).for_each(|_| planning.polish(&mut moves, self.cost, sampler));
            moves
        };
        let (mut best, mut simulations) = (polished(&mut rollouts, first.clone(), POLISHES), SIMULATIONS[0]);
        for pass in (0..).take_while(|_| !first.is_empty() && !(self.is_halted)()) {
            let before = rollouts.best.0;
            self.pass(&mut rollouts, self.seed.wrapping_add(pass), simulations);
            if rollouts.best.0 < before {
                let found = rollouts.best.1.clone();
                best = std::cmp::min_by(best, polished(&mut rollouts, found, POLISHES), |a, b| {
                    cost(a).total_cmp(&cost(b))
                });
            }
            best = polished(&mut rollouts, best, POLISHES * simulations);
            simulations = (3 * simulations).min(SIMULATIONS[1]);
        }
        (cost(&best), rollouts.planning.steps_of(&best))
    }

    /// Takes the tree's root from the start to the goal, with so many simulations for each move.
    fn pass(&self, rollouts: &mut Rollouts, seed: u64, simulations: usize) {
        let start = Branch { state: SearchState::new(rollouts.planning.initial.clone()), cost: 0.0, is_goal: false };
        let (mut tree, most_moves) =
            (Tree::new(start, self.policy, seed).horizon(HORIZON), 4 * rollouts.best.1.len() + 2);
        while !tree.state().is_goal
            && tree.state().state.moves.len() < most_moves
            && tree.state().cost < rollouts.best.0
        {
            let is_unfinished =
                |tree: &Tree<_, 6>, count| count < simulations || count < 4 * simulations && tree.best().is_empty();
            let mut count = 0;
            while is_unfinished(&tree, count) && !(self.is_halted)() {
                tree.simulate(rollouts);
                count += 1;
            }
            if tree.advance().is_none() {
                break;
            }
        }
    }
}

impl Simulator<6> for Rollouts<'_> {
    type State = Branch;

    fn step(&mut self, from: &Branch, [order, grasp, place @ ..]: [f64; 6]) -> Option<(Branch, f64)> {
        let (planning, mut state) = (&mut self.planning, from.state.clone());
        planning.hint = Some((order, Hint { grasp, place, is_binding: false }));
        // A candidate that was sampled ahead would leave nothing to choose.
        state.forget(|known| !known.is_blocked() && known.target.is_some());
        let last = |state: &SearchState| state.moves.last().map(Arc::as_ptr);
        while last(&state) == last(&from.state) || state.moves.len() < from.state.moves.len() && state.work_left() > 0 {
            (!(planning.is_halted)()).then(|| planning.follow(&mut state, &mut self.sampler).ok())??;
        }
        // The moves stay open to pruning, so they are proved without being confirmed.
        let cost = planning.prover().cost(&state.moves, self.cost)?;
        let is_goal = planning.is_goal(&state.snapshot);
        if is_goal && cost < self.best.0 {
            tracing::debug!(cost, "improved");
            self.best = (cost, state.moves.clone());
        }
        Some((Branch { state, cost, is_goal }, from.cost - cost))
    }

    fn is_terminal(&self, branch: &Branch) -> bool {
        branch.is_goal
    }

    fn estimate(&self, branch: &Branch) -> f64 {
        let (cost, known) = &self.best;
        let blockers = branch.state.candidates.iter().flat_map(|candidate| candidate.blockers());
        let moves = branch.state.work_left() + self.planning.world.obstacles.set_of(blockers).count_ones(..);
        -(moves as f64) * cost / known.len() as f64
    }

    fn penalty(&self) -> f64 {
        -4.0 * self.best.0.abs()
    }
}
