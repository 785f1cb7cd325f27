use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus as Rng;
use tampr_motion::{Example, Library, MotionPlanner, Path, Target, distance};
use tampr_robot::{Config, InputError};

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

/// A short, proved path from `start` to one of the `goals`, searched for until `is_halted` returns true. A `library`
/// of paths that suits the robot is tried first.
pub fn find_path(
    workspace: &Workspace,
    start: &[f64],
    goals: &[impl AsRef<[f64]>],
    (seed, library): (u64, Option<&Library>),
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
            None => targets.push(Target { config, penalty: 0.0 }),
        }
    }
    if targets.is_empty() {
        return Err(failure);
    }
    let outward = |path: Path| path.iter().map(|config| robot.outward(config)).collect();
    let nearest = targets.iter().min_by(|a, b| distance(&start, &a.config).total_cmp(&distance(&start, &b.config)));
    if let Some((library, target)) = library.zip(nearest)
        && let Some(path) = motion.recall(library, &start, &target.config)
    {
        return Ok(outward(path));
    }
    while !is_halted() {
        let route = motion.route(&start, &targets, &|_| 0.0, &robot.start);
        if let Some(path) = route.and_then(|route| motion.finish(&route.path)) {
            return Ok(outward(path));
        }
        motion.effort = (2 * motion.effort).min(MAX_EFFORT);
    }
    Err(NoPath::Stopped)
}

impl Workspace<'_> {
    /// A problem here, to learn from.
    #[doc(hidden)]
    pub fn example(&self, ends: [Config; 2], scene: usize) -> Example {
        let (obstacles, solid, clearance) = (self.obstacles.clone(), self.all.clone(), self.clearance.clone());
        Example { obstacles, solid, clearance, load: self.checker().load, ends, is_any_posture: true, scene }
    }

    /// Bends a rough path out of the obstacles with a local optimiser, and proves it. Its ends stay where they are.
    /// There is none if this many `steps`, of a few microseconds each, are not enough.
    pub fn bend(&self, seed: &[impl AsRef<[f64]>], steps: usize) -> Result<Option<Vec<Vec<f64>>>, InputError> {
        let seed = seed.iter().map(|config| self.robot.inward(config.as_ref())).collect::<Result<Path, _>>()?;
        if seed.len() < 2 {
            return Err(InputError::new("a seed needs at least two configurations"));
        }
        let mut motion =
            MotionPlanner { checker: self.checker(), rng: Rng::seed_from_u64(0), effort: 1, is_halted: &|| false };
        let path = motion.bend(seed, steps).filter(|_| self.rigid_contact.is_none());
        Ok(path.map(|path| path.iter().map(|config| self.robot.outward(config)).collect()))
    }
}
