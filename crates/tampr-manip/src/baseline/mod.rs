//! Published planners to measure ours against.
//!
//! They get their grasps, placements, routes and proofs from the same code as ours, through a `Toolkit`. So what differs
//! is the algorithm: which body to move, when, and what to keep clear.

mod rsc;
mod stilman;
mod toolkit;

use crate::{Plan, Scene, Status};
use toolkit::{Progress, Toolkit};

/// Attempts at each level of effort, before the budgets grow.
const ATTEMPTS_PER_EFFORT: usize = 4;
const GREATEST_EFFORT: usize = 8;

/// A published planner.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Baseline {
    /// Stilman and Kuffner's planner for navigation among movable obstacles (2005).
    Stilman,
    /// ResolveSpatialConstraints, by Stilman, Schamburek, Kuffner and Asfour (2007).
    Rsc,
}

type Attempt<'a> = Box<dyn Fn(&mut Toolkit, Progress) -> Option<Progress> + 'a>;

impl Baseline {
    /// Tries again with fresh samples until it has a plan or `is_halted`. There is none if it cannot express the problem.
    pub fn plan(self, scene: &Scene, seed: u64, is_halted: &dyn Fn() -> bool) -> Option<Plan> {
        if scene.held.is_some() || !scene.rules.is_empty() || !scene.doors.is_empty() {
            return None;
        }
        let attempt: Attempt = match self {
            Self::Stilman => {
                let region = stilman::destination(&scene.goal)?;
                Box::new(move |toolkit, start| stilman::navigate(toolkit, start, region))
            }
            Self::Rsc => {
                let wishes = rsc::wishes(&scene.goal)?;
                Box::new(move |toolkit, start| rsc::rearrange(toolkit, start, &wishes))
            }
        };
        let mut toolkit = Toolkit::new(scene, seed, is_halted);
        let start = toolkit.start();
        let is_goal = |progress: &Progress| progress.moment.snapshot(scene).unmet(&scene.goal).is_none();
        let mut attempts = (0..).take_while(|_| !is_halted()).filter_map(|count| {
            toolkit.sampler.effort = (1 + count / ATTEMPTS_PER_EFFORT).min(GREATEST_EFFORT);
            attempt(&mut toolkit, start.clone())
        });
        let found = if is_goal(&start) { Some(start.clone()) } else { attempts.find(is_goal) };
        let mut plan = Plan::new(scene.joints(), Vec::new());
        match found {
            Some(progress) => plan.steps = progress.steps,
            None => (plan.status, plan.reason) = (Status::TimedOut, Some("no plan was found in time".to_owned())),
        }
        Some(plan)
    }
}
