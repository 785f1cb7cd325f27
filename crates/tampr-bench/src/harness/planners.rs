//! The planners that a sweep can name. To add one, add an entry.

use std::time::{Duration, Instant};

use tampr::{Experience, Plan, Planner, Scene, Status, Step};
use tampr_actions::Actions;
use tampr_planner::{Heuristic, Improvement, Search, Solution};

use crate::Baseline;
use tampr_search::tree::Policy;

/// Every planner.
pub static PLANNERS: &[Variant] = &[
    Variant { name: "default", summary: "tampr's own planner", plan: default },
    Variant { name: Variant::EXPERIENCED, summary: "The default with the sweep's experience", plan: experienced },
    Variant {
        name: "rsc",
        summary: "ResolveSpatialConstraints, which moves each body at most once",
        plan: |scene, setup| baseline(Baseline::Rsc, scene, setup),
    },
    Variant {
        name: "stilman",
        summary: "Stilman's planner for navigation among movable obstacles",
        plan: |scene, setup| baseline(Baseline::Stilman, scene, setup),
    },
    Variant {
        name: "uniform",
        summary: "A best-first search with uniform samples and no causes of failure",
        plan: |scene, setup| baseline(Baseline::Uniform, scene, setup),
    },
    Variant {
        name: "voot",
        summary: "The default, then VOOT lowers the cost until half the time limit",
        plan: |scene, setup| improved(|_| Improvement::POLICY, scene, setup),
    },
    Variant {
        name: "doo",
        summary: "The same with a tree of deterministic optimistic optimisers",
        plan: |scene, setup| improved(|slope| Policy::Doo { reevaluations: 1, slope }, scene, setup),
    },
    Variant {
        name: "random-uct",
        summary: "The same with uniform samples and upper confidence bounds",
        plan: |scene, setup| improved(|exploration| Policy::RandomUct { exploration }, scene, setup),
    },
    Variant {
        name: "one-at-a-time",
        summary: "The default, with each arm standing still while another moves",
        plan: |scene, setup| default(scene, setup)?.one_at_a_time().ok(),
    },
    Variant {
        name: "no-voo",
        summary: "The default without VOO: placements are drawn uniformly",
        plan: |scene, setup| without(Heuristic::Voo, scene, setup),
    },
    Variant {
        name: "no-backjumping",
        summary: "The default without going back to a move that is in the way",
        plan: |scene, setup| without(Heuristic::Backjumping, scene, setup),
    },
    Variant {
        name: "no-hoisting",
        summary: "The default without taking a blocker straight to its goal",
        plan: |scene, setup| without(Heuristic::Hoisting, scene, setup),
    },
    Variant {
        name: "no-peeling",
        summary: "The default without looking for a free body in a heap",
        plan: |scene, setup| without(Heuristic::Peeling, scene, setup),
    },
    Variant {
        name: "no-layout",
        summary: "The default without planning together the poses on one surface",
        plan: |scene, setup| without(Heuristic::Layout, scene, setup),
    },
    Variant {
        name: "no-puzzle",
        summary: "The default without puzzles for scarce room",
        plan: |scene, setup| without(Heuristic::Puzzle, scene, setup),
    },
    Variant {
        name: "no-pruning",
        summary: "The default without taking needless moves out",
        plan: |scene, setup| without(Heuristic::Pruning, scene, setup),
    },
    Variant {
        name: "no-lazy-routes",
        summary: "The default without leaving routes to the proofs",
        plan: |scene, setup| without(Heuristic::LazyRoutes, scene, setup),
    },
    Variant {
        name: "no-streamlining",
        summary: "The default without looking for quicker grasps and postures",
        plan: |scene, setup| without(Heuristic::Streamlining, scene, setup),
    },
];

/// A planner, or one with other settings.
#[derive(Debug)]
pub struct Variant {
    /// What the command line and the results call it.
    pub name: &'static str,
    /// What it is, in one line.
    pub summary: &'static str,
    /// A plan, solved or not. There is none if it is not meant for such a scene.
    pub plan: fn(&Scene, Setup) -> Option<Plan>,
}

/// What a planner is given besides the scene.
#[derive(Clone, Copy)]
pub struct Setup<'a> {
    /// The seed of every random choice.
    pub seed: u64,
    /// When to give up.
    pub time_limit: Duration,
    /// The sweep's, which only the planner `experienced` uses.
    pub experience: Option<&'a Experience>,
}

impl Variant {
    /// The name of the planner that uses a sweep's experience.
    pub const EXPERIENCED: &'static str = "experienced";

    /// The planner of this name.
    pub fn named(name: &str) -> Option<&'static Self> {
        PLANNERS.iter().find(|variant| variant.name == name)
    }
}

fn default(scene: &Scene, setup: Setup) -> Option<Plan> {
    experienced(scene, Setup { experience: None, ..setup })
}

fn experienced(scene: &Scene, Setup { seed, time_limit, experience }: Setup) -> Option<Plan> {
    let outcome = Planner::new().seed(seed).time_limit(time_limit).experience(experience).plan(scene);
    Some(outcome.unwrap_or_else(|failure| failure.report().clone()))
}

fn without(heuristic: Heuristic, scene: &Scene, setup: Setup) -> Option<Plan> {
    Some(search(Some(heuristic), scene, setup)?.0)
}

/// The search of one arm, which is not meant for a scene with several.
fn search(
    without: Option<Heuristic>,
    scene: &Scene,
    Setup { seed, time_limit, .. }: Setup,
) -> Option<(Plan, Solution)> {
    scene.arms.is_empty().then_some(())?;
    let (began, actions, timing) = (Instant::now(), &Actions::default(), Default::default());
    let halt = &|| (began.elapsed() >= time_limit).then_some(Status::TimedOut);
    Some(
        Search { seed, threads: 1, persists: false, timing, actions, advisor: None, without, halt }
            .solve(scene, |_| {}),
    )
}

fn baseline(baseline: Baseline, scene: &Scene, Setup { seed, time_limit, .. }: Setup) -> Option<Plan> {
    let began = Instant::now();
    scene.arms.is_empty().then(|| baseline.plan(scene, seed, &|| began.elapsed() >= time_limit))?
}

/// `policy` is given the mean cost of a step, which is the scale of the rewards.
fn improved(policy: fn(f64) -> Policy, scene: &Scene, setup: Setup) -> Option<Plan> {
    let (began, Setup { seed, time_limit, .. }) = (Instant::now(), setup);
    let (mut plan, solution) = search(None, scene, setup)?;
    if plan.status == Status::Solved {
        let policy = policy(plan.duration() / plan.steps.len().max(1) as f64);
        let (cost, is_halted) = (&|step: &Step| step.trajectory.duration(), &|| began.elapsed() >= time_limit / 2);
        plan.steps = Improvement { seed, cost, policy, is_halted }.run(scene, &Actions::default(), &solution).1;
    }
    Some(plan)
}
