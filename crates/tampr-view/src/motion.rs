//! The robot's motion through one step, against time.

use tampr_motion::{Trajectory, distance};
use tampr_plan::{ContactTime, Segment, Step, StepReader, Violation, WorldState};
use tampr_robot::{Config, MAX_MAGNITUDE};
use tampr_scene::Scene;

const BISECTIONS: usize = 40;

/// A step without its events. It is what can still be shown of one that, say, releases a body that is not held.
pub(crate) fn motion_alone(reader: &StepReader, step: &Step, state: &WorldState) -> Option<Segment> {
    let mut motion = Step::default();
    motion.path.clone_from(&step.path);
    reader.segment(&motion, state).ok()
}

/// The step's own trajectory is shown, unless the step's `violation` is a contact on its path, which that may not follow.
pub(crate) fn shown_motion(
    scene: &Scene,
    reader: &StepReader,
    (step, segment): (&Step, &Segment),
    violation: Option<&Violation>,
) -> Trajectory {
    let contact = violation.and_then(|violation| violation.contact.as_deref());
    let is_path_at_fault = contact.is_some_and(|contact| matches!(contact.moment, ContactTime::Path { .. }));
    let own = own_trajectory(reader, step).filter(|_| !is_path_at_fault);
    own.unwrap_or_else(|| along(scene, &segment.path))
}

/// The step's own `trajectory`, which is what a controller would execute, unless it has none that can be shown.
fn own_trajectory(reader: &StepReader, step: &Step) -> Option<Trajectory> {
    let points = reader.trajectory(step).ok().filter(|points| !points.is_empty())?;
    let lists = points.iter().flat_map(|point| [&point.positions, &point.velocities, &point.accelerations]);
    is_drawable(lists.flatten().chain(points.iter().map(|point| &point.time))).then_some(Trajectory { points })
}

/// The quickest motion along a path that stops at each waypoint.
fn along(scene: &Scene, path: &[Config]) -> Trajectory {
    Trajectory::along(&path.iter().map(|it| it.to_vec()).collect::<Vec<_>>(), scene.robot().rate_limits())
}

/// When the motion [`along`] a path has covered `fraction` of one of its lines.
pub(crate) fn time_on_path(scene: &Scene, path: &[Config], line: usize, fraction: f64) -> f64 {
    let (from, motion) = (&path[line], along(scene, &path[line..=line + 1]));
    let wanted = fraction * distance(from, &path[line + 1]);
    let [mut early, mut late] = [0.0, motion.duration()];
    for _ in 0..BISECTIONS {
        let time = early.midpoint(late);
        let is_short = motion.at(time).is_some_and(|point| distance(from, &point.positions) < wanted);
        *(if is_short { &mut early } else { &mut late }) = time;
    }
    along(scene, &path[..=line]).duration() + late
}

/// Whether numbers are small enough for the page to compute with.
pub(crate) fn is_drawable<'a>(values: impl IntoIterator<Item = &'a f64>) -> bool {
    values.into_iter().all(|value| value.abs() <= MAX_MAGNITUDE)
}
