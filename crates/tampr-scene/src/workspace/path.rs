use tampr_motion::{Example, Library, MotionPlanner, Path, Target, Trajectory, distance};
use tampr_robot::{Config, InputError};

use super::{Contact, Workspace};

/// How many steps go into reshaping a path, to make it quick to follow.
const RESHAPING_STEPS: usize = 24;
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
    /// On a straight line, something is in the way. The contact's `fraction` is of that line.
    #[error("{:.0}% of the way to goal {}, {contact}", 100.0 * contact.fraction, goal + 1)]
    LineBlocked {
        /// The index of the goal that the line leads to.
        goal: usize,
        /// What touches.
        contact: Contact,
    },
    /// The joints cannot follow a straight line: it leaves their reach or their limits, or passes a singularity.
    #[error("the joints can follow the straight line to goal {} only {:.0}% of the way", goal + 1, (100.0 * fraction).floor())]
    LineOutOfReach {
        /// The index of the goal that the line leads to.
        goal: usize,
        /// How far they can, from 0 to 1.
        fraction: f64,
    },
    /// The time limit came, or the search was cancelled. A path may exist.
    #[error("no path was found before the search was stopped")]
    Stopped,
}

/// A path, and a smooth trajectory that has the same ends and runs close to it. Each is proved clear.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Motion {
    /// Waypoints joined by straight lines in joint space.
    pub path: Vec<Vec<f64>>,
    /// The motion through time.
    pub trajectory: Trajectory,
}

/// How to search for a path.
pub struct Query<'a> {
    /// The robot and the bodies.
    pub workspace: &'a Workspace<'a>,
    /// The seed of every random choice.
    pub seed: u64,
    /// Paths that suit the robot, to try first.
    pub library: Option<&'a Library>,
    /// Whether it is time to give up.
    pub is_halted: &'a dyn Fn() -> bool,
}

impl Query<'_> {
    /// A short, proved path from `start` to one of the `goals`.
    pub fn path(&self, start: &[f64], goals: &[impl AsRef<[f64]>]) -> Result<Vec<Vec<f64>>, NoPath> {
        let path = self.search(&mut self.workspace.motion(self.seed, self.is_halted), start, goals)?;
        Ok(self.workspace.outward(&path))
    }

    /// A quick, proved motion from `start` to one of the `goals`.
    pub fn motion(&self, start: &[f64], goals: &[impl AsRef<[f64]>]) -> Result<Motion, NoPath> {
        let mut motion = self.workspace.motion(self.seed, self.is_halted);
        let path = self.search(&mut motion, start, goals)?;
        Ok(Motion {
            trajectory: self.workspace.flowing(&mut motion, &path, RESHAPING_STEPS)?,
            path: self.workspace.outward(&path),
        })
    }

    fn search(&self, motion: &mut MotionPlanner, start: &[f64], goals: &[impl AsRef<[f64]>]) -> Result<Path, NoPath> {
        let (workspace, robot) = (self.workspace, self.workspace.robot);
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
        let nearest = targets.iter().min_by(|a, b| distance(&start, &a.config).total_cmp(&distance(&start, &b.config)));
        let nearest = &nearest.ok_or(failure)?.config;
        if let Some(path) = self.library.and_then(|library| motion.recall(library, &start, nearest)) {
            return Ok(path);
        }
        while !(self.is_halted)() {
            let route = motion.route(&start, &targets, &|_| 0.0, &robot.start);
            if let Some(path) = route.and_then(|route| motion.finish(&route.path)) {
                return Ok(path);
            }
            motion.effort = (2 * motion.effort).min(MAX_EFFORT);
        }
        Err(NoPath::Stopped)
    }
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
        let path = self.motion(0, &|| false).bend(seed, steps).filter(|_| self.rigid_contact.is_none());
        Ok(path.map(|path| self.outward(&path)))
    }

    pub(super) fn outward(&self, path: &[Config]) -> Vec<Vec<f64>> {
        path.iter().map(|config| self.robot.outward(config)).collect()
    }
}
