//! Lowers a plan's cost with VOOT over the order of the actions, the grasps and the placements.
//!
//! A whole plan is too long to roll out again for each choice. So the tree looks a few moves ahead, with the length of
//! the skeleton as the estimate beyond them, and its root then moves on. Each pass to the goal gives a plan, and the next looks harder.

use tampr_actions::Actions;
use tampr_actions::sampling::Hint;
use tampr_plan::Step;
use tampr_scene::Scene;
use tampr_search::Sampler;
use tampr_search::tree::{Policy, Simulator, Tree};

use crate::SearchState;
use crate::planning::Planning;

const HORIZON: usize = 2;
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
    best: (f64, Vec<Step>),
}

struct Branch {
    state: SearchState,
    cost: f64,
    is_goal: bool,
}

impl Improvement<'_> {
    /// The policy that the planner uses.
    pub const POLICY: Policy = Policy::Voot { reevaluations: 1 };

    /// The cheapest steps found, and their cost. They are the given ones if none were cheaper.
    pub fn run(&self, scene: &Scene, actions: &Actions, steps: &[Step]) -> (f64, Vec<Step>) {
        let _span = tracing::debug_span!("improve").entered();
        let mut planning = Planning::new(scene, actions, self.is_halted);
        planning.troubles.persists = true;
        let best = (steps.iter().map(self.cost).sum(), steps.to_vec());
        let mut rollouts = Rollouts { planning, cost: self.cost, sampler: Sampler::new(self.seed), best };
        let mut simulations = SIMULATIONS[0];
        for pass in (0..).take_while(|_| !steps.is_empty() && !(self.is_halted)()) {
            let start =
                Branch { state: SearchState::new(rollouts.planning.initial.clone()), cost: 0.0, is_goal: false };
            let mut tree = Tree::new(start, self.policy, self.seed.wrapping_add(pass)).horizon(HORIZON);
            while !tree.state().is_goal
                && tree.state().state.moves.len() < 2 * steps.len() + 2
                && tree.state().cost < rollouts.best.0
            {
                let is_unfinished =
                    |tree: &Tree<_, 6>, count| count < simulations || count < 4 * simulations && tree.best().is_empty();
                let mut count = 0;
                while is_unfinished(&tree, count) && !(self.is_halted)() {
                    tree.simulate(&mut rollouts);
                    count += 1;
                }
                if tree.advance().is_none() {
                    break;
                }
            }
            simulations = (3 * simulations).min(SIMULATIONS[1]);
        }
        rollouts.best
    }
}

impl Simulator<6> for Rollouts<'_> {
    type State = Branch;

    fn step(&mut self, from: &Branch, [order, grasp, place @ ..]: [f64; 6]) -> Option<(Branch, f64)> {
        let (planning, mut state) = (&mut self.planning, from.state.clone());
        planning.hint = Some((order, Hint { grasp, place, is_binding: false }));
        // A candidate that was sampled ahead would leave nothing to choose.
        state.forget(|known| !known.is_blocked() && known.target.is_some());
        let last = |state: &SearchState| state.moves.last().map(std::sync::Arc::as_ptr);
        while last(&state) == last(&from.state) || state.moves.len() < from.state.moves.len() && state.work_left() > 0 {
            (!(planning.is_halted)()).then(|| planning.follow(&mut state, &mut self.sampler).ok())??;
        }
        // The moves stay open to pruning, so they are proved without being confirmed.
        let prover = planning.prover();
        let cost_of = |taken| Some(prover.steps(taken).as_ref().ok()?.iter().map(self.cost).sum::<f64>());
        let cost = state.moves.iter().map(|taken| cost_of(taken)).sum::<Option<f64>>()?;
        let is_goal = planning.is_goal(&state.snapshot);
        if is_goal && cost < self.best.0 {
            tracing::debug!(cost, "improved");
            self.best = (cost, prover.join(&state.moves));
        }
        Some((Branch { state, cost, is_goal }, from.cost - cost))
    }

    fn is_terminal(&self, branch: &Branch) -> bool {
        branch.is_goal
    }

    fn estimate(&self, branch: &Branch) -> f64 {
        let (cost, steps) = &self.best;
        // Each move that is left has a pick and a placement.
        let blockers = branch.state.candidates.iter().flat_map(|candidate| candidate.blockers());
        let moves = branch.state.work_left() + self.planning.world.obstacles.set_of(blockers).count_ones(..);
        -2.0 * moves as f64 * cost / steps.len() as f64
    }

    fn penalty(&self) -> f64 {
        -4.0 * self.best.0.abs()
    }
}
