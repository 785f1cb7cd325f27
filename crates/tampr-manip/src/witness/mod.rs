//! Witnesses: concrete ways to do one task, chosen so that few movable bodies are in their way.
//!
//! A witness is found with the movable bodies *soft*: it may pass through them, at a toll. Those that it touches are its
//! blockers, and the space that it sweeps is kept free when other bodies are put down. With no blockers left, it can be
//! proved and carried out.

mod access;
mod adapt;
mod drive;
mod finder;
mod foresight;
mod grasp;
mod moment;
mod packing;
mod parking;
mod pick;
mod placement;
mod propose;
mod recall;
mod regrasp;
mod replay;
mod surface;
mod world;

use std::sync::Arc;

use tampr_collision::{Load, Placed, Robot, Sweep};
use tampr_motion::Path;
use tampr_robot::math::{Pose, Vector};

pub(crate) use access::STRAIGHT_WAYPOINTS;
pub(crate) use finder::{Finder, Hint, Outlook};
pub(crate) use foresight::Foresight;
pub(crate) use moment::Moment;
pub(crate) use packing::{footprint, pack};
pub(crate) use replay::replay;
pub(crate) use world::World;

use crate::robot::Rig;
use crate::scene::Atom;

/// The spacing, in metres or radians, of the points that stand for a passage when judging how far away it is.
const TRAIL_SPACING: f64 = 0.25;
const MAX_TRAIL_POINTS_PER_LINE: f64 = 1000.0;

/// An action whose grasp, placement and paths are still open. Its fields are indices into the scene's lists.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Task {
    /// Pick a body up, unless it is held, and put it down.
    Put(usize, Destination),
    /// Pick a body up and keep it.
    Hold(usize),
    /// Drive into a region.
    Enter(usize),
    /// Drive out of a region.
    Leave(usize),
    /// Bring the tool to a pose.
    Reach(usize),
    /// Move to a posture.
    Assume(usize),
    /// Move the tool off a pose, or the robot off a posture, so that this atom is false.
    Vacate(Atom),
    /// Take one of the user's actions.
    Act(usize),
}

/// Where a body is to go.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Destination {
    /// Into a region.
    Region(usize),
    /// Onto a body.
    Body(usize),
    /// To a named pose.
    Pose(usize),
    /// Anywhere out of the way.
    Aside,
}

/// Why no witness was found, in the order of how far the search came.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Snag {
    NoGrasp,
    GraspsObstructed,
    OutOfReach,
    NoApproach,
    NoRoom,
    PlaceOutOfReach,
    NoCarry,
}

#[derive(Clone)]
pub(crate) struct Witness {
    pub(crate) task: Task,
    /// The body's pose in the tool's frame.
    pub(crate) grasp: Pose,
    /// Where the body ends, and its shapes there.
    pub(crate) target: Option<(Pose, Placed)>,
    /// From the robot to the outer end of `pick`. Like `carry`, it may be left until the task is due.
    pub(crate) approach: Option<Passage>,
    /// From the grasp outward.
    pub(crate) pick: Option<Passage>,
    /// Between the outer ends of `pick` and `place`. For a task that only drives, it is the whole route.
    pub(crate) carry: Option<Passage>,
    /// From the release outward.
    pub(crate) place: Option<Passage>,
    /// If the body is put down to be taken another way: the grasps that suit its destination.
    pub(crate) onward: Vec<Pose>,
}

/// One stretch of a witness.
#[derive(Clone)]
pub(crate) struct Passage {
    course: Arc<Course>,
    /// The movable bodies in the way, in the order that the robot meets them.
    pub(crate) blockers: Vec<usize>,
}

struct Course {
    path: Path,
    sweep: Sweep,
    trail: Vec<Vector>,
}

impl Task {
    pub(crate) fn body(self) -> Option<usize> {
        match self {
            Self::Put(body, _) | Self::Hold(body) => Some(body),
            _ => None,
        }
    }

    pub(crate) fn destination(self) -> Option<Destination> {
        if let Self::Put(_, destination) = self { Some(destination) } else { None }
    }

    /// Whether it puts a body somewhere that the goal names.
    pub(crate) fn is_delivery(self) -> bool {
        self.destination().is_some_and(|destination| destination != Destination::Aside)
    }
}

impl Witness {
    pub(crate) fn new(task: Task, grasp: Pose) -> Self {
        Self { task, grasp, target: None, approach: None, pick: None, carry: None, place: None, onward: Vec::new() }
    }

    /// The passages up to lifting the body.
    pub(crate) fn fetching(&self) -> impl Iterator<Item = &Passage> {
        self.approach.iter().chain(&self.pick)
    }

    /// The passages after that.
    pub(crate) fn delivering(&self) -> impl Iterator<Item = &Passage> {
        self.carry.iter().chain(&self.place)
    }

    pub(crate) fn passages(&self) -> impl Iterator<Item = &Passage> {
        self.fetching().chain(self.delivering())
    }

    pub(crate) fn passages_mut(&mut self) -> impl Iterator<Item = &mut Passage> {
        [&mut self.approach, &mut self.pick, &mut self.carry, &mut self.place].into_iter().flatten()
    }

    pub(crate) fn blockers(&self) -> impl Iterator<Item = usize> {
        self.passages().flat_map(|passage| &passage.blockers).copied()
    }

    pub(crate) fn is_blocked(&self) -> bool {
        self.blockers().next().is_some()
    }

    /// Forgets that a body was in the way.
    pub(crate) fn unblock(&mut self, body: usize) {
        self.passages_mut().for_each(|passage| passage.blockers.retain(|&blocker| blocker != body));
    }
}

impl Passage {
    fn new(rig: &Rig, load: Option<Load>, path: Path, blockers: Vec<usize>) -> Self {
        let mut trail = vec![rig.tool_pose(&path[0]).translation.vector];
        let mut last = &path[0];
        for (index, next) in path.iter().enumerate().skip(1) {
            let steps = (tampr_motion::distance(last, next) / TRAIL_SPACING).min(MAX_TRAIL_POINTS_PER_LINE);
            if steps >= 1.0 || index + 1 == path.len() {
                let configs = (1..=steps.ceil() as usize)
                    .map(|step| tampr_robot::interpolate(last, next, step as f64 / steps.ceil()));
                trail.extend(configs.map(|config| rig.tool_pose(&config).translation.vector));
                last = next;
            }
        }
        Self { course: Arc::new(Course { sweep: Sweep::new(rig.shapes(), load, &path), path, trail }), blockers }
    }

    pub(crate) fn path(&self) -> &Path {
        &self.course.path
    }

    pub(crate) fn is_within(&self, robot: &Robot, body: &Placed, distance: f64) -> bool {
        self.course.sweep.is_within(robot, body, distance)
    }
}
