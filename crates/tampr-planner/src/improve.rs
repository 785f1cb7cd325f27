//! Lowers a plan's cost with VOOT over the order of the actions, the grasps and the placements.
//!
//! A whole plan is too long to roll out again for each choice. So the tree looks a few moves ahead, with the symbolic
//! estimate beyond them, and its root then moves on. Each pass to the goal gives a plan, and the next looks harder.

use std::sync::Arc;

use tampr_actions::sampling::Hint;
use tampr_actions::{Actions, GroundAction};
use tampr_plan::Step;
use tampr_scene::Scene;
use tampr_search::tree::{Policy, Simulator, Tree};
use tampr_search::{Domain, Refinement, Sampler};

use crate::SearchState;
use crate::moves::Move;
use crate::planning::Planning;

const HORIZON: usize = 2;
/// Simulations for each move, in the first pass and in the longest.
const SIMULATIONS: [usize; 2] = [1, 48];
/// Actions whose estimates differ by less than this are all worth a try.
const TIE: f64 = 0.6;
/// How often one action may learn of new blockers before it counts as infeasible.
const LESSONS: usize = 12;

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
    domain: Planning<'a>,
    cost: &'a dyn Fn(&Step) -> f64,
    sampler: Sampler,
    best: (f64, Vec<Step>),
}

struct Branch {
    state: SearchState,
    /// The best first.
    options: Vec<(GroundAction, f64)>,
    moves: Vec<Arc<Move>>,
    cost: f64,
    is_goal: bool,
}

impl Improvement<'_> {
    /// The policy that the planner uses.
    pub const POLICY: Policy = Policy::Voot { reevaluations: 1 };

    /// The cheapest steps found, and their cost. They are the given ones if none were cheaper.
    pub fn run(&self, scene: &Scene, actions: &Actions, steps: &[Step]) -> (f64, Vec<Step>) {
        let _span = tracing::debug_span!("improve").entered();
        let mut domain = Planning::new(scene, actions, self.is_halted);
        domain.troubles.persists = true;
        let best = (steps.iter().map(self.cost).sum(), steps.to_vec());
        let mut rollouts = Rollouts { domain, cost: self.cost, sampler: Sampler::new(self.seed), best };
        let mut simulations = SIMULATIONS[0];
        for pass in (0..).take_while(|_| !steps.is_empty() && !(self.is_halted)()) {
            let start = rollouts.domain.start();
            let mut tree =
                Tree::new(rollouts.branch(start, Vec::new(), 0.0), self.policy, self.seed.wrapping_add(pass))
                    .horizon(HORIZON);
            while !tree.state().is_goal
                && tree.state().moves.len() < 2 * steps.len() + 2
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

impl Rollouts<'_> {
    fn branch(&mut self, mut state: SearchState, moves: Vec<Arc<Move>>, cost: f64) -> Branch {
        let is_goal = self.domain.is_goal(&state.snapshot);
        let mut options = if is_goal { Vec::new() } else { self.domain.options(&mut state, &mut self.sampler) };
        options.sort_by(|a, b| a.1.total_cmp(&b.1));
        Branch { state, options, moves, cost, is_goal }
    }

    /// Takes a whole plan as the best. An action that costs nothing is still not wanted unless it is needed.
    fn keep(&mut self, moves: Vec<Arc<Move>>) {
        let prunes = !self.domain.world.scene.rules.is_empty() || !self.domain.world.scene.joints.is_empty();
        let pruned = prunes.then(|| self.domain.prune(&moves, &mut self.sampler)).flatten();
        if prunes && (self.domain.is_halted)() {
            return;
        }
        let steps: Vec<Step> =
            pruned.unwrap_or(moves).iter().filter_map(|step| self.steps(step)).flatten().cloned().collect();
        let cost = steps.iter().map(self.cost).sum();
        if cost < self.best.0 {
            tracing::debug!(cost, "improved");
            self.best = (cost, steps);
        }
    }

    fn steps<'m>(&self, step: &'m Move) -> Option<&'m Vec<Step>> {
        step.steps(self.domain.world.scene, self.domain.is_halted).as_ref().ok()
    }
}

impl Simulator<6> for Rollouts<'_> {
    type State = Branch;

    fn step(&mut self, from: &Branch, [order, grasp, place @ ..]: [f64; 6]) -> Option<(Branch, f64)> {
        let mut informed: Option<Branch> = None;
        for _ in 0..LESSONS {
            let Branch { state, options, .. } = informed.as_ref().unwrap_or(from);
            let ties = options.partition_point(|(_, estimate)| *estimate < options[0].1 + TIE);
            let (ground, _) = options.get(((order.powi(2) * ties as f64) as usize).min(ties.checked_sub(1)?))?;
            self.domain.hint = Some(Hint { grasp, place });
            match self.domain.refine(state, ground, &mut self.sampler) {
                Refinement::Failed => return None,
                Refinement::Informed(state) => informed = Some(self.branch(state, Vec::new(), 0.0)),
                Refinement::Advanced(state, step) => {
                    let cost: f64 = self.steps(&step)?.iter().map(self.cost).sum();
                    let next = self.branch(state, from.moves.iter().cloned().chain([step]).collect(), from.cost + cost);
                    if next.is_goal && next.cost < self.best.0 {
                        self.keep(next.moves.clone());
                    }
                    return (next.is_goal || !next.options.is_empty()).then_some((next, -cost));
                }
            }
        }
        None
    }

    fn is_terminal(&self, branch: &Branch) -> bool {
        branch.is_goal
    }

    fn estimate(&self, branch: &Branch) -> f64 {
        let (cost, steps) = &self.best;
        -branch.options.first().map_or(0.0, |(_, estimate)| estimate.round() + 2.0) * cost / steps.len() as f64
    }

    fn penalty(&self) -> f64 {
        -4.0 * self.best.0.abs()
    }
}
