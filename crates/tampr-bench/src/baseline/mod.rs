//! Planners to measure ours against: two published ones, and a search without our insights.
//!
//! They get their grasps, placements, routes and proofs from the same code as ours, through a `Toolkit`. So what differs
//! is the algorithm: which body to move, when, and what to keep clear.

mod agenda;
mod goal;
mod rsc;
mod stilman;
mod toolkit;
mod uniform;

use tampr_plan::{Plan, Status};
use tampr_scene::Scene;

use toolkit::{Progress, Toolkit};

/// Attempts at each level of effort, before the budgets grow.
const ATTEMPTS_PER_EFFORT: usize = 4;
const GREATEST_EFFORT: usize = 8;

/// A planner to measure against.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Baseline {
    /// Stilman and Kuffner's planner for navigation among movable obstacles (2005).
    Stilman,
    /// ResolveSpatialConstraints, by Stilman, Schamburek, Kuffner and Asfour (2007).
    Rsc,
    /// A best-first search with uniform samples and no causes of failure.
    Uniform,
}

type Attempt<'a> = Box<dyn Fn(&mut Toolkit, Progress) -> Option<Progress> + 'a>;

impl Baseline {
    /// Tries again with fresh samples until it has a plan or `is_halted`. There is none if it cannot express the problem.
    pub fn plan(self, scene: &Scene, seed: u64, is_halted: &dyn Fn() -> bool) -> Option<Plan> {
        if scene.held.is_some() || !scene.rules.is_empty() || !scene.conditions.is_empty() || !scene.joints.is_empty() {
            return None;
        }
        let attempt: Attempt = match self {
            Self::Stilman => {
                let region = stilman::destination(&scene.goal)?;
                Box::new(move |toolkit, start| stilman::navigate(toolkit, start, region))
            }
            Self::Rsc => {
                let wishes = goal::wishes(&scene.goal)?;
                Box::new(move |toolkit, start| rsc::rearrange(toolkit, start, &wishes))
            }
            Self::Uniform => {
                let wishes = goal::wishes(&scene.goal)?;
                Box::new(move |toolkit, start| uniform::explore(toolkit, start, &wishes, seed))
            }
        };
        let (mut toolkit, start) = Toolkit::new(scene, seed, is_halted);
        let mut found = Some(start.clone()).filter(|start| toolkit.is_goal(start));
        for count in (0..).take_while(|_| !is_halted()) {
            if found.is_some() {
                break;
            }
            toolkit.sampler.effort = (1 + count / ATTEMPTS_PER_EFFORT).min(GREATEST_EFFORT);
            found = attempt(&mut toolkit, start.clone()).filter(|progress| toolkit.is_goal(progress));
        }
        let mut plan = Plan::new(scene.joints(), Vec::new());
        match found {
            Some(progress) => plan.steps = progress.steps,
            None => (plan.status, plan.reason) = (Status::TimedOut, Some("no plan was found in time".to_owned())),
        }
        Some(plan)
    }
}
