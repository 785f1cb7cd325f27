//! One stretch of a witness. Many are followed at once and never asked about, so the space that one takes is worked out
//! only on demand.

use std::sync::{Arc, OnceLock};

use tampr_collision::{Load, Placed, Robot, Sweep};
use tampr_motion::{Path, distance};
use tampr_robot::math::Vector;
use tampr_robot::{Config, Kinematics, interpolate};

use super::trail::Stretch;
use crate::robot::Rig;

/// The spacing, in metres or radians, of the points that stand for a passage when judging how far away it is.
const TRAIL_SPACING: f64 = 0.25;
const MAX_TRAIL_POINTS_PER_LINE: f64 = 1000.0;
/// What adding whole turns may leave of a difference.
const ROUNDING: f64 = 1e-9;

#[derive(Clone)]
pub(crate) struct Passage {
    course: Arc<Course>,
    /// The movable bodies in the way, in the order that the robot meets them.
    pub(crate) blockers: Vec<usize>,
}

#[derive(Default)]
struct Course {
    path: Path,
    load: Option<Load>,
    is_deferred: bool,
    sweep: OnceLock<Sweep>,
    trail: OnceLock<Vec<Stretch>>,
}

impl Passage {
    pub(super) fn new(load: Option<Load>, path: Path, blockers: Vec<usize>) -> Self {
        Self { course: Arc::new(Course { path, load, ..Course::default() }), blockers }
    }

    /// A stand-in that only joins its ends, and takes no space.
    pub(super) fn deferred(ends: Path) -> Self {
        Self { course: Arc::new(Course { path: ends, is_deferred: true, ..Course::default() }), blockers: Vec::new() }
    }

    /// Whether it has yet to be looked for.
    pub(crate) fn is_deferred(&self) -> bool {
        self.course.is_deferred
    }

    pub(crate) fn path(&self) -> &Path {
        &self.course.path
    }

    pub(crate) fn is_within(&self, robot: &Robot, body: &Placed, distance: f64) -> bool {
        !self.is_deferred() && self.sweep(robot).is_within(robot, body, distance)
    }

    pub(super) fn sweep(&self, robot: &Robot) -> &Sweep {
        self.course.sweep.get_or_init(|| Sweep::new(robot, self.course.load.clone(), self.path()))
    }

    /// Points that the tool passes.
    pub(super) fn trail(&self, rig: &Rig) -> &[Stretch] {
        if self.is_deferred() {
            &[]
        } else {
            self.course.trail.get_or_init(|| Stretch::through(&tool_points(rig, self.path())))
        }
    }
}

/// Whether there is a route, and it starts at a configuration but for whole turns.
pub(super) fn starts_at(kinematics: &Kinematics, route: &Option<Passage>, from: &Config) -> bool {
    route.as_ref().is_some_and(|route| {
        let mut start = route.path()[0].clone();
        kinematics.unwind(&mut start, from);
        distance(&start, from) < ROUNDING
    })
}

fn tool_points(rig: &Rig, path: &Path) -> Vec<Vector> {
    let (mut points, mut last) = (vec![rig.tool_pose(&path[0]).translation.vector], &path[0]);
    for (index, next) in path.iter().enumerate().skip(1) {
        let steps = (distance(last, next) / TRAIL_SPACING).min(MAX_TRAIL_POINTS_PER_LINE);
        if steps >= 1.0 || index + 1 == path.len() {
            let configs = (1..=steps.ceil() as usize).map(|step| interpolate(last, next, step as f64 / steps.ceil()));
            points.extend(configs.map(|config| rig.tool_pose(&config).translation.vector));
            last = next;
        }
    }
    points
}
