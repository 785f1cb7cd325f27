//! Turns a proved path into a trajectory that flows through its waypoints, and is proved too.
//!
//! 1. `corners` rounds each corner as widely as there is room for.
//! 2. `pacing` finds the greatest speed along the rounded path, and where the robot is at each tick of a clock.
//! 3. `spline` takes those places as the control points of a cubic B-spline. Its velocities and accelerations are averages
//!    of the paced ones, so they keep to the same limits, and the length of a tick bounds its jerk.
//! 4. A [`Guard`] proves the spline. Where that fails, the nearest corner is rounded less, and in the end not at all.

mod corners;
mod curve;
mod guard;
mod limits;
mod pacing;
mod spline;
mod trajectory;

use std::ops::Range;

use tampr_robot::{Config, Dynamics, Kinematics, Mounting};

pub use curve::Curve;
pub(crate) use guard::FreeGuard;
pub use guard::Guard;
pub use limits::{BEAT, Limits, RateLimits};
pub use spline::Spline;
pub use trajectory::{TimedPoint, Trajectory};

use corners::{Corners, Parabola};

/// Times the paths of one robot.
#[derive(Clone, Copy)]
pub struct Timer<'a> {
    /// What the joints may do.
    pub limits: &'a Limits,
    /// Limits on the speed of a tool.
    pub tool: Option<ToolSpeeds<'a>>,
    /// The masses that the joints have to move, and the torques that they have for it.
    pub dynamics: Option<(&'a Kinematics, &'a Dynamics)>,
    /// Whether the base has a differential drive.
    pub rolls: bool,
    /// Whether the half of the first line, and of the last, that is at the end of the path must stay straight.
    pub has_straight_ends: [bool; 2],
    /// How many of the first lines, and of the last, a curve must keep to, and to their speed.
    pub strokes: [usize; 2],
}

/// How fast a tool may move.
#[derive(Clone, Copy)]
pub struct ToolSpeeds<'a> {
    /// The robot.
    pub kinematics: &'a Kinematics,
    /// The tool.
    pub mounting: &'a Mounting,
    /// For each line of a path, given how many come before it and how many after it, in metres a second.
    pub on_line: &'a dyn Fn(usize, usize) -> f64,
}

/// Why a path has no trajectory.
pub(crate) enum Untimed {
    /// The joints cannot hold the weight.
    TooHeavy,
    /// It would take longer than is wanted.
    TooSlow,
    /// The curve is not clear near this waypoint, and neither need the lines there be.
    Blocked(usize),
}

impl<'a> Timer<'a> {
    /// A timer with no limits but the joints' own.
    pub fn new(limits: &'a Limits) -> Self {
        Self { limits, tool: None, dynamics: None, rolls: false, has_straight_ends: [false; 2], strokes: [0; 2] }
    }

    /// The quickest motion that keeps to the path's lines, and so stops at each waypoint. There is none if the joints
    /// cannot hold the weight.
    pub fn stopping(&self, path: &[Config]) -> Option<Trajectory> {
        self.time(Corners::sharp(self, path), f64::INFINITY, &mut guard::Unguarded).ok()
    }

    /// A quick motion near a path whose own lines are clear. It stops on the way only where nothing else can be proved.
    pub fn flowing(&self, path: &[Config], guard: &mut impl Guard) -> Option<Trajectory> {
        // A rounded corner may pass through a posture that takes more torque than any on the lines.
        self.loosely(path, 0..0, f64::INFINITY, guard).ok().or_else(|| self.stopping(path))
    }

    /// The same, for a path whose lines may not be clear beside its `loose` waypoints. No proof is spent on a motion that
    /// takes more than so many `seconds`.
    pub(crate) fn loosely(
        &self,
        path: &[Config],
        loose: Range<usize>,
        seconds: f64,
        guard: &mut impl Guard,
    ) -> Result<Trajectory, Untimed> {
        let _span = tracing::trace_span!("timing").entered();
        self.time(Corners::rounded(self, path, loose, guard), seconds, guard)
    }

    /// How long a path would take if no corner had anything near it, unless it needs a stop.
    pub(crate) fn hoped_duration(&self, path: &[Config]) -> Option<f64> {
        let corners = Corners::rounded(self, path, 0..path.len(), &mut guard::Unguarded);
        let last = corners.next_stop(0).filter(|&last| last + 1 == path.len() && path[0] != path[last])?;
        Some(self.pace(&corners.parabolas(0, last), last).duration())
    }

    fn time(&self, mut corners: Corners, seconds: f64, guard: &mut impl Guard) -> Result<Trajectory, Untimed> {
        let mut trajectory = Trajectory { points: corners.path.iter().take(1).map(|it| at_rest(it)).collect() };
        let mut first = 0;
        while let Some(last) = corners.next_stop(first) {
            if last == first + 1 && [first, last].iter().any(|waypoint| corners.loose.contains(waypoint)) {
                return Err(Untimed::Blocked(first));
            } else if corners.path[first..=last].iter().any(|waypoint| *waypoint != corners.path[first]) {
                let mut spline = self.pace(&corners.parabolas(first, last), corners.path.len() - 1);
                if trajectory.duration() + spline.duration() > seconds {
                    return Err(Untimed::TooSlow);
                }
                // A spline along one line never leaves it.
                if last > first + 1
                    && let Err(share) = guard.prove(&spline, first..=last)
                {
                    corners.sharpen_nearest([first, last], &spline, share).map_err(Untimed::Blocked)?;
                    continue;
                }
                spline.slow_down(self).ok_or(Untimed::TooHeavy)?;
                spline.append_to(&mut trajectory);
            }
            first = last;
        }
        Ok(trajectory)
    }
}

fn at_rest(config: &[f64]) -> TimedPoint {
    let still = vec![0.0; config.len()];
    TimedPoint { time: 0.0, positions: config.to_vec(), velocities: still.clone(), accelerations: still }
}
