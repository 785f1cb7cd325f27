//! One path of a candidate, with the space that the robot sweeps along it. Many paths are followed at once and never asked
//! about, so that space is worked out only on demand.

use std::sync::{Arc, OnceLock};

use tampr_collision::{AttachedBody, Placed, Robot, Sweep};
use tampr_motion::{Path, distance};
use tampr_robot::math::Vector;
use tampr_robot::{Config, Kinematics, interpolate};
use tampr_scene::Rig;

use super::trail::Stretch;

/// The spacing, in metres or radians, of the points that stand for a path when judging how far away it is.
const TRAIL_SPACING: f64 = 0.25;
const MAX_TRAIL_POINTS_PER_LINE: f64 = 1000.0;
/// What adding whole turns may leave of a difference.
const ROUNDING: f64 = 1e-9;

/// A path, and the bodies that are in its way. Clones share the path.
#[derive(Clone)]
pub struct SweptPath {
    shared: Arc<Shared>,
    /// The soft bodies in the way, in the order that the robot meets them.
    pub blockers: Vec<usize>,
}

struct Shared {
    path: Path,
    /// What moves along the path. There is nothing if the path has yet to be looked for.
    movers: Option<(Arc<Robot>, Option<AttachedBody>)>,
    sweep: OnceLock<Sweep>,
    trail: OnceLock<Vec<Stretch>>,
}

impl SweptPath {
    /// A path of a robot with these shapes, which carries `load`.
    pub fn new(shapes: &Arc<Robot>, load: Option<AttachedBody>, path: Path, blockers: Vec<usize>) -> Self {
        Self::of(path, Some((shapes.clone(), load)), blockers)
    }

    /// A stand-in that only joins its ends, and takes no space.
    pub(crate) fn deferred(ends: Path) -> Self {
        Self::of(ends, None, Vec::new())
    }

    fn of(path: Path, movers: Option<(Arc<Robot>, Option<AttachedBody>)>, blockers: Vec<usize>) -> Self {
        Self { shared: Arc::new(Shared { path, movers, sweep: OnceLock::new(), trail: OnceLock::new() }), blockers }
    }

    /// Whether it is a stand-in for a path that has yet to be looked for.
    pub fn is_deferred(&self) -> bool {
        self.shared.movers.is_none()
    }

    /// Its waypoints.
    pub fn path(&self) -> &Path {
        &self.shared.path
    }

    /// Whether the robot, or what it carries, comes within `distance` of a body. This is judged from samples.
    pub fn is_within(&self, body: &Placed, distance: f64) -> bool {
        self.sweep().is_some_and(|(robot, sweep)| sweep.is_within(robot, body, distance))
    }

    /// Whether it starts at a configuration, but for whole turns.
    pub fn starts_at(&self, kinematics: &Kinematics, from: &Config) -> bool {
        let mut start = self.path()[0].clone();
        kinematics.unwind(&mut start, from);
        distance(&start, from) < ROUNDING
    }

    pub(crate) fn sweep(&self) -> Option<(&Robot, &Sweep)> {
        let (robot, load) = self.shared.movers.as_ref()?;
        Some((robot, self.shared.sweep.get_or_init(|| Sweep::new(robot, load.clone(), self.path()))))
    }

    /// Points that the tool passes.
    pub(crate) fn trail(&self, rig: &Rig) -> &[Stretch] {
        match self.is_deferred() {
            true => &[],
            false => self.shared.trail.get_or_init(|| Stretch::through(&tool_points(rig, self.path()))),
        }
    }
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
