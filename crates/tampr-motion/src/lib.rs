//! Paths between configurations. This crate knows nothing of grasps or goals.
//!
//! [`MotionPlanner::route`] guesses a path from samples, through soft bodies only where it must.
//! [`MotionPlanner::finish`] shortens a guess and proves it, repairing it where the samples missed something.
//! [`MotionPlanner::bend`] is a local optimiser, and [`MotionPlanner::recall`] gives it seeds from a [`Library`].
//! A [`Timer`] turns a path into a smooth trajectory, and [`MotionPlanner::trajectory`] reshapes it first to make that quick.

mod band;
mod drive;
mod lattice;
mod library;
mod optimise;
mod quicken;
mod retrace;
mod route;
mod rrt;
mod shorten;
mod steering;
mod timing;

use rand::rngs::Xoshiro256PlusPlus;
use tampr_collision::Checker;
pub use tampr_robot::distance;
use tampr_robot::{Config, Kinematics};

pub use lattice::{Lattice, Stop};
pub use library::{Example, Index, Library, Shortlist, Trajectories, best_first};
pub use quicken::FreeStretch;
pub use route::{Route, Target};
pub use timing::{BEAT, Curve, Guard, Limits, RateLimits, Spline, TimedPoint, Timer, ToolSpeeds, Trajectory};

/// Configurations joined by straight lines.
pub type Path = Vec<Config>;

/// Plans the motions of one robot among one arrangement of obstacles.
pub struct MotionPlanner<'a> {
    /// The robot, its load and the obstacles.
    pub checker: Checker<'a>,
    /// The source of samples.
    pub rng: Xoshiro256PlusPlus,
    /// A factor for every budget, from 1 up.
    pub effort: usize,
    /// Polled during long searches, which give up once it returns true.
    pub is_halted: &'a dyn Fn() -> bool,
}

/// How a straight line is tested.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Rigour {
    Sampled,
    Proved,
    /// Proved, and given up on where that would be slow.
    ProvedCheaply,
}

impl MotionPlanner<'_> {
    fn is_line_clear(&mut self, from: &[f64], to: &[f64], rigour: Rigour) -> bool {
        let kinematics = self.checker.kinematics();
        let mut test = |from: &[f64], to: &[f64]| match rigour {
            Rigour::Sampled => self.checker.looks_clear(from, to),
            Rigour::Proved => self.checker.prove(from, to),
            Rigour::ProvedCheaply => self.checker.prove_cheaply(from, to),
        };
        match kinematics.slips(from, to) {
            true => {
                steering::steered(kinematics, &[from.into(), to.into()]).windows(2).all(|line| test(&line[0], &line[1]))
            }
            false => test(from, to),
        }
    }

    /// Runs `plan` with the checker's clearance set to `distance`.
    pub fn keeping<T>(&mut self, distance: f64, plan: impl FnOnce(&mut Self) -> T) -> T {
        let before = std::mem::replace(&mut self.checker.clearance.distance, distance);
        let result = plan(self);
        self.checker.clearance.distance = before;
        result
    }
}

/// The length of a path in joint space.
pub fn length(path: &[Config]) -> f64 {
    path.windows(2).map(|line| distance(&line[0], &line[1])).sum()
}

/// Appends `next`, which starts where `path` ends but for whole turns of periodic joints.
pub fn append<'a>(kinematics: &Kinematics, path: &mut Path, next: impl IntoIterator<Item = &'a Config>) {
    let mut next = next.into_iter();
    let Some(first) = next.next() else { return };
    let mut joint = first.clone();
    match path.last() {
        Some(end) => kinematics.unwind(&mut joint, end),
        None => path.push(joint.clone()),
    }
    let shift =
        |config: &Config| (0..config.len()).map(|index| config[index] + (joint[index] - first[index])).collect();
    path.extend(next.map(shift));
}
