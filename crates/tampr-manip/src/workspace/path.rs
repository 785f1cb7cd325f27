use rand::SeedableRng;
use tampr_motion::{MotionPlanner, Target};
use tampr_robot::InputError;
use tampr_search::Rng;

use super::{Contact, Workspace};

/// Each new search is this many times as long as the first, at most.
const MAX_EFFORT: usize = 256;

/// Why a motion query has no path.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum NoPath {
    /// A configuration has the wrong length or is outside the limits, or there is no goal.
    #[error(transparent)]
    Input(#[from] InputError),
    /// The start is in collision.
    #[error("at the start, {0}")]
    StartBlocked(Contact),
    /// Every goal is in collision. This is what the last one touches.
    #[error("at the goal, {0}")]
    GoalsBlocked(Contact),
    /// The time limit came, or the search was cancelled. A path may exist.
    #[error("no path was found before the search was stopped")]
    Stopped,
}

/// A short, proved path from `start` to one of the `goals`, searched for until `is_halted` returns true.
pub fn find_path(
    workspace: &Workspace,
    start: &[f64],
    goals: &[impl AsRef<[f64]>],
    seed: u64,
    is_halted: &dyn Fn() -> bool,
) -> Result<Vec<Vec<f64>>, NoPath> {
    let robot = workspace.robot;
    let mut motion =
        MotionPlanner { checker: workspace.checker(), rng: Rng::seed_from_u64(seed), effort: 1, is_halted };
    let start = robot.inward(start)?;
    if let Some(contact) = workspace.find_contact(&mut motion.checker, [&start; 2]) {
        return Err(NoPath::StartBlocked(contact));
    }
    let (mut targets, mut failure) = (Vec::new(), NoPath::Input(InputError::new("there is no goal")));
    for goal in goals {
        let config = robot.inward(goal.as_ref())?;
        match workspace.find_contact(&mut motion.checker, [&config; 2]) {
            Some(contact) => failure = NoPath::GoalsBlocked(contact),
            None => targets.push(Target { config, toll: 0.0 }),
        }
    }
    if targets.is_empty() {
        return Err(failure);
    }
    while !is_halted() {
        let route = motion.route(&start, &targets, &|_| 0.0, &robot.start);
        if let Some(path) = route.and_then(|route| motion.finish(&route.path)) {
            return Ok(path.iter().map(|config| robot.outward(config)).collect());
        }
        motion.effort = (2 * motion.effort).min(MAX_EFFORT);
    }
    Err(NoPath::Stopped)
}
