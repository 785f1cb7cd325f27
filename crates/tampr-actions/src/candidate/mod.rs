//! A candidate is one concrete way to take a ground action.
//!
//! It is found with the movable and jointed bodies *soft*: it may pass through them, at a penalty. Those that it touches
//! are its *blockers*, and the space that it sweeps is kept free when other bodies are put down. Once it has no blockers
//! left, it can be proved and carried out.

mod swept;
mod trail;

use smallvec::SmallVec;
use tampr_collision::Placed;
use tampr_plan::{StepKind, WorldState};
use tampr_robot::math::Pose;
use tampr_robot::{Config, Kinematics};
use tampr_scene::{Opening, Scene, Stroke};

pub use swept::SweptPath;
pub use trail::{Trail, remoteness};

use crate::GroundAction;

/// One concrete way to take a ground action.
#[derive(Clone)]
pub struct Candidate {
    /// What it does. That may fall short of what was asked, as when a body is put down to be taken another way.
    pub ground: GroundAction,
    /// Its parts, in order. Each becomes one step of the plan.
    pub phases: SmallVec<[Phase; 2]>,
    /// How many of the first phases belong to the action that it [begins with](crate::Operator::begins_with), or only
    /// take hold of a body.
    pub fetch_count: usize,
    /// The pose, in the tool's frame, of the body that it takes or that is held already.
    pub grasp: Pose,
    /// Where the body ends, and its shapes there.
    pub target: Option<(Pose, Placed)>,
    /// Where the joints that carry its body and its target must be.
    pub needs: SmallVec<[JointNeed; 1]>,
    /// If the body is put down to be taken another way: the grasps that suit its destination.
    pub onward: Vec<Pose>,
}

/// A motion, and what happens at its end.
#[derive(Clone)]
pub struct Phase {
    /// The step's `action`.
    pub label: String,
    /// The step's kind.
    pub kind: StepKind,
    /// How the robot gets to the end.
    pub motion: Motion,
    /// The straight way out from the end. A free motion comes in along it too, unless there is an approach.
    pub retreat: Option<SweptPath>,
    /// The straight way in, from the end outward, if that is another.
    pub approach: Option<SweptPath>,
    /// What is asked of the approach, and of the retreat.
    pub strokes: [Stroke; 2],
    /// The body that is pushed along a guided motion.
    pub pushes: Option<usize>,
    /// What happens at the end.
    pub ending: Ending,
    /// How wide the fingers are as they come to a grasp, or as they leave after a release.
    pub opening: Opening,
}

/// How the robot moves in a phase.
#[derive(Clone)]
pub enum Motion {
    /// It stands still.
    None,
    /// It takes any route to the outer end of the phase's retreat. That may be left to be found until the action is due.
    /// With no retreat, the route ends wherever the phase does.
    Free(Option<SweptPath>),
    /// It follows this very path. If a jointed body guides it, each waypoint may end with the value of that joint.
    Guided(SweptPath),
}

/// What happens at the end of a phase.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// Nothing.
    None,
    /// The gripper closes on this body.
    Attach(usize),
    /// The gripper comes up to a body that it is to push.
    Meet,
    /// The gripper lets go.
    Release,
    /// The gripper closes on a body that it is to carry together with another.
    Share(usize),
    /// The gripper lets go of a body that another holds.
    Yield,
    /// One of the scene's own rules takes effect.
    Rule(usize),
}

/// The stop at which a candidate needs a joint, because something that it reaches for rides on that joint.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct JointNeed {
    /// The joint.
    pub joint: usize,
    /// The index of the stop.
    pub stop: usize,
    /// Whether it is needed while the body is fetched, and not afterwards.
    pub is_for_fetching: bool,
}

/// Why no candidate was found, in the order of how far the sampling came.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum FailureReason {
    /// The body's shape offers no grasp.
    NoGrasp,
    /// The body is in a bin that something has been dropped into.
    Dropped,
    /// The gripper hits something at every grasp.
    GraspsObstructed,
    /// The arm reaches none of the grasps.
    OutOfReach,
    /// The body is a counterweight, and another would topple without it.
    Counterweight,
    /// No route leads to the grasp, or to wherever else the robot is to go.
    NoApproach,
    /// There is no room at the destination.
    NoRoom,
    /// The arm reaches no place at the destination.
    PlaceOutOfReach,
    /// No path leads from the grasp to the destination.
    NoCarry,
    /// The joints cannot hold the body at one end of its way.
    TooHeavy,
}

impl JointNeed {
    /// The need for a joint to be where it is in a state.
    pub fn as_in(scene: &Scene, state: &WorldState, joint: usize, is_for_fetching: bool) -> Self {
        Self { joint, stop: scene.joints[joint].nearest_stop(state.joints[joint]), is_for_fetching }
    }
}

impl Phase {
    /// Its route or guided path, and its retreat.
    pub fn paths(&self) -> impl Iterator<Item = &SweptPath> {
        let own = match &self.motion {
            Motion::Free(Some(path)) | Motion::Guided(path) => Some(path),
            _ => None,
        };
        own.into_iter().chain(&self.approach).chain(&self.retreat)
    }

    /// The same, to change.
    pub fn paths_mut(&mut self) -> impl Iterator<Item = &mut SweptPath> {
        let own = match &mut self.motion {
            Motion::Free(Some(path)) | Motion::Guided(path) => Some(path),
            _ => None,
        };
        own.into_iter().chain(&mut self.approach).chain(&mut self.retreat)
    }

    /// The straight way in, from the end outward.
    pub fn way_in(&self) -> Option<&SweptPath> {
        self.approach.as_ref().or(self.retreat.as_ref())
    }

    /// Whether the fingers close or open at its end.
    pub fn grips(&self) -> bool {
        matches!(self.ending, Ending::Attach(_) | Ending::Release)
    }

    /// Whether the fingers must have its opening before its motion.
    pub fn sets_fingers(&self) -> bool {
        matches!(self.ending, Ending::Attach(_) | Ending::Meet | Ending::Share(_))
    }

    /// Its route, if it is a free motion whose route has been found.
    pub fn route(&self) -> Option<&SweptPath> {
        if let Motion::Free(route) = &self.motion { route.as_ref() } else { None }
    }

    /// Where the next free motion begins, unless the robot stands still or the route is not known yet.
    pub fn standoff(&self) -> Option<&Config> {
        self.retreat.as_ref().or(self.route())?.path().last()
    }
}

impl Candidate {
    /// A candidate with no phases yet.
    pub fn new(ground: GroundAction, grasp: Pose) -> Self {
        let (phases, needs, onward) = Default::default();
        Self { ground, phases, fetch_count: 0, grasp, target: None, needs, onward }
    }

    /// The paths up to taking hold of the body.
    pub fn fetching(&self) -> impl Iterator<Item = &SweptPath> {
        self.phases[..self.fetch_count].iter().flat_map(Phase::paths)
    }

    /// The paths after that.
    pub fn delivering(&self) -> impl Iterator<Item = &SweptPath> {
        self.phases[self.fetch_count..].iter().flat_map(Phase::paths)
    }

    /// The same candidate, as far as taking hold of the body.
    #[must_use]
    pub fn fetch_alone(&self) -> Self {
        let phases = self.phases[..self.fetch_count].iter().cloned().collect();
        let needs = self.needs.iter().copied().filter(|need| need.is_for_fetching).collect();
        Self { phases, fetch_count: self.fetch_count, needs, ..Self::new(self.ground, self.grasp) }
    }

    /// All its paths.
    pub fn paths(&self) -> impl Iterator<Item = &SweptPath> {
        self.phases.iter().flat_map(Phase::paths)
    }

    /// The same, to change.
    pub fn paths_mut(&mut self) -> impl Iterator<Item = &mut SweptPath> {
        self.phases.iter_mut().flat_map(Phase::paths_mut)
    }

    /// The paths that could not be found again by themselves: all but the routes of free motions.
    pub fn fixed_paths(&self) -> impl Iterator<Item = &SweptPath> {
        self.phases.iter().flat_map(|phase| phase.paths().skip(usize::from(phase.route().is_some())))
    }

    /// The routes of its free motions.
    pub fn routes(&self) -> impl Iterator<Item = &SweptPath> {
        self.phases.iter().filter_map(Phase::route)
    }

    /// Forgets the routes that `is_void` names, to have them found again.
    pub fn forget_routes(&mut self, is_void: impl Fn(&SweptPath) -> bool) {
        for phase in &mut self.phases {
            if let Motion::Free(route) = &mut phase.motion {
                route.take_if(|route| is_void(route));
            }
        }
    }

    /// The retreat from the place where it takes hold of a body.
    pub fn grasp_retreat(&self) -> Option<&SweptPath> {
        self.phases[..self.fetch_count].last()?.retreat.as_ref()
    }

    /// The bodies in its way, in the order that the robot meets them. One may be listed twice.
    pub fn blockers(&self) -> impl Iterator<Item = usize> {
        self.paths().flat_map(|path| &path.blockers).copied()
    }

    /// Whether anything is in its way.
    pub fn is_blocked(&self) -> bool {
        self.blockers().next().is_some()
    }

    /// Forgets that a body was in the way.
    pub fn unblock(&mut self, body: usize) {
        self.paths_mut().for_each(|path| path.blockers.retain(|&blocker| blocker != body));
    }

    /// Whether it has all its routes, and they lead all the way from `start`.
    pub fn is_complete(&self, kinematics: &Kinematics, start: &Config) -> bool {
        self.free_phases(start)
            .all(|(from, phase)| phase.route().is_some_and(|route| route.starts_at(kinematics, from)))
    }

    /// Whether routes could join it to `start`. They cannot if a phase is nothing but a route from somewhere else.
    pub fn can_start_from(&self, kinematics: &Kinematics, start: &Config) -> bool {
        let mut bare = self.free_phases(start).filter(|(_, phase)| phase.retreat.is_none());
        bare.all(|(from, phase)| phase.route().is_some_and(|route| route.starts_at(kinematics, from)))
    }

    /// Each phase with a free motion, and where that begins.
    fn free_phases<'a>(&'a self, start: &'a Config) -> impl Iterator<Item = (&'a Config, &'a Phase)> {
        let starts = self
            .phases
            .iter()
            .scan(start, |from, phase| Some((std::mem::replace(from, phase.standoff().unwrap_or(from)), phase)));
        starts.filter(|(_, phase)| matches!(phase.motion, Motion::Free(_)))
    }
}
