//! Witnesses: concrete ways to do one task, chosen so that few movable bodies are in their way.
//!
//! A witness is found with the movable bodies *soft*: it may pass through them, at a toll. Those that it touches are its
//! blockers, and the space that it sweeps is kept free when other bodies are put down. With no blockers left, it can be
//! proved and carried out.

mod access;
mod adapt;
mod appraisal;
mod drive;
mod finder;
mod foresight;
mod grasp;
mod moment;
mod packing;
mod parking;
mod passage;
mod pick;
mod pile;
mod placement;
mod propose;
mod recall;
mod regrasp;
mod replay;
mod straight;
mod surface;
mod trail;
mod world;

use tampr_collision::Placed;
use tampr_robot::math::Pose;
use tampr_robot::{Config, Kinematics};

pub(crate) use access::STRAIGHT_WAYPOINTS;
pub(crate) use finder::{Finder, Hint, Outlook};
pub(crate) use foresight::Foresight;
pub(crate) use moment::Moment;
pub(crate) use packing::{footprint, pack};
pub(crate) use passage::Passage;
pub(crate) use replay::replay;
pub(crate) use straight::straightened;
pub(crate) use world::World;

use crate::scene::Atom;
use passage::starts_at;

/// An action whose grasp, placement and paths are still open. Its fields are indices into the scene's lists.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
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
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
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

    /// The atom that a delivery makes true.
    pub(crate) fn achieves(self) -> Option<Atom> {
        match self {
            Self::Put(body, Destination::Region(region)) => Some(Atom::In { body, region }),
            Self::Put(body, Destination::Body(below)) => Some(Atom::On { body, below }),
            Self::Put(body, Destination::Pose(pose)) => Some(Atom::At { body, pose }),
            _ => None,
        }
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

    /// The passages that begin at a grasp or a release.
    pub(crate) fn legs(&self) -> impl Iterator<Item = &Passage> {
        self.pick.iter().chain(&self.place)
    }

    /// Whether it picks a body up and puts it down, by routes that lead all the way from `start`.
    pub(crate) fn is_complete(&self, kinematics: &Kinematics, start: &Config) -> bool {
        let lifted = self.pick.as_ref().and_then(|it| it.path().last());
        starts_at(kinematics, &self.approach, start) && lifted.is_some_and(|at| starts_at(kinematics, &self.carry, at))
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
