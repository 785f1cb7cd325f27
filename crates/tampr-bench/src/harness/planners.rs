//! The planners that a sweep can name. To add one, add an entry.

use std::time::{Duration, Instant};

use tampr::{Plan, Planner, Scene, Status, Step};
use tampr_manip::{Baseline, Improvement};
use tampr_search::tree::Policy;

/// Every planner.
pub static PLANNERS: &[Variant] = &[
    Variant { name: "default", summary: "tampr's own planner", plan: default },
    Variant {
        name: "rsc",
        summary: "ResolveSpatialConstraints, which moves each body at most once",
        plan: |scene, seed, time_limit| baseline(Baseline::Rsc, scene, seed, time_limit),
    },
    Variant {
        name: "stilman",
        summary: "Stilman's planner for navigation among movable obstacles",
        plan: |scene, seed, time_limit| baseline(Baseline::Stilman, scene, seed, time_limit),
    },
    Variant {
        name: "uniform",
        summary: "tampr's search with uniform samples and no causes of failure",
        plan: |scene, seed, time_limit| baseline(Baseline::Uniform, scene, seed, time_limit),
    },
    Variant {
        name: "voot",
        summary: "The default, then VOOT lowers the cost until half the time limit",
        plan: |scene, seed, time_limit| improved(|_| Improvement::POLICY, scene, seed, time_limit),
    },
    Variant {
        name: "doo",
        summary: "The same with a tree of deterministic optimistic optimisers",
        plan: |scene, seed, time_limit| {
            improved(|slope| Policy::Doo { reevaluations: 1, slope }, scene, seed, time_limit)
        },
    },
    Variant {
        name: "random-uct",
        summary: "The same with uniform samples and upper confidence bounds",
        plan: |scene, seed, time_limit| {
            improved(|exploration| Policy::RandomUct { exploration }, scene, seed, time_limit)
        },
    },
];

/// A planner, or one with other settings.
#[derive(Debug)]
pub struct Variant {
    /// What the command line and the results call it.
    pub name: &'static str,
    /// What it is, in one line.
    pub summary: &'static str,
    /// A plan from a seed within a time limit, solved or not. There is none if it is not meant for such a scene.
    pub plan: fn(&Scene, u64, Duration) -> Option<Plan>,
}

impl Variant {
    /// The planner of this name.
    pub fn named(name: &str) -> Option<&'static Self> {
        PLANNERS.iter().find(|variant| variant.name == name)
    }
}

fn default(scene: &Scene, seed: u64, time_limit: Duration) -> Option<Plan> {
    let outcome = Planner::new().seed(seed).time_limit(time_limit).plan(scene);
    Some(outcome.unwrap_or_else(|failure| failure.report().clone()))
}

fn baseline(baseline: Baseline, scene: &Scene, seed: u64, time_limit: Duration) -> Option<Plan> {
    let began = Instant::now();
    baseline.plan(scene, seed, &|| began.elapsed() >= time_limit)
}

/// `policy` is given the mean cost of a step, which is the scale of the rewards.
fn improved(policy: fn(f64) -> Policy, scene: &Scene, seed: u64, time_limit: Duration) -> Option<Plan> {
    let began = Instant::now();
    let mut plan = default(scene, seed, time_limit)?;
    if plan.status == Status::Solved {
        let policy = policy(plan.duration() / plan.steps.len().max(1) as f64);
        let (cost, is_halted) = (&|step: &Step| step.trajectory.duration(), &|| began.elapsed() >= time_limit / 2);
        plan.steps = Improvement { seed, cost, policy, is_halted }.run(scene, &plan.steps).1;
    }
    Some(plan)
}
