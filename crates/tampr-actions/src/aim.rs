//! What an action is asked to bring about. The search reasons about aims, and need not know which action serves one.

use tampr_plan::WorldState;
use tampr_scene::{Atom, Scene};

/// An action with its aim, whose grasps, placements and paths are still open.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct GroundAction {
    /// The action's index among the [`Actions`](crate::Actions).
    pub action: usize,
    /// What it is to bring about.
    pub aim: Aim,
}

/// What an action is to bring about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Aim {
    /// That an atom has this truth value.
    Make(Atom, bool),
    /// That a movable body is somewhere out of the way.
    Park(usize),
    /// The effects of one of the scene's own rules.
    Rule(usize),
}

/// Where a body is to go.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Destination {
    /// Into a region.
    Region(usize),
    /// Onto a body.
    Body(usize),
    /// To a named pose.
    Pose(usize),
    /// Anywhere, and out of the way if possible.
    Aside,
}

impl Destination {
    /// Its region, if that is a bin.
    pub fn bin(self, scene: &Scene) -> Option<usize> {
        if let Self::Region(region) = self { scene.regions[region].drop.map(|_| region) } else { None }
    }
}

impl Aim {
    /// The aim of having a body at a destination.
    pub fn put(body: usize, destination: Destination) -> Self {
        match destination {
            Destination::Region(region) => Self::Make(Atom::In { body, region }, true),
            Destination::Body(below) => Self::Make(Atom::On { body, below }, true),
            Destination::Pose(pose) => Self::Make(Atom::At { body, pose }, true),
            Destination::Aside => Self::Park(body),
        }
    }

    /// The aim of having a body in the gripper.
    pub fn hold(body: usize) -> Self {
        Self::Make(Atom::Holding { body }, true)
    }

    /// The movable body that it takes from its place.
    pub fn body(self) -> Option<usize> {
        match self {
            Self::Make(atom, _) => atom.subject(),
            Self::Park(body) => Some(body),
            Self::Rule(_) => None,
        }
    }

    /// The movable or jointed body that it moves.
    pub fn handled(self, scene: &Scene) -> Option<usize> {
        match self {
            Self::Make(Atom::JointAt { joint, .. }, _) => Some(scene.joints[joint].body),
            _ => self.body(),
        }
    }

    /// Where it leaves its body, if it puts one down.
    pub fn destination(self) -> Option<Destination> {
        match self {
            Self::Make(Atom::In { region, .. }, true) => Some(Destination::Region(region)),
            Self::Make(Atom::On { below, .. }, true) => Some(Destination::Body(below)),
            Self::Make(Atom::At { pose, .. }, true) => Some(Destination::Pose(pose)),
            Self::Make(Atom::Up { .. }, true) | Self::Park(_) => Some(Destination::Aside),
            _ => None,
        }
    }

    /// The atom that it makes true, if it is a *delivery*: one that puts a body in a place that has a name, or some way up.
    pub fn delivered(self) -> Option<Atom> {
        if let Self::Make(atom, true) = self { self.destination().map(|_| atom) } else { None }
    }

    /// Whether it is a delivery.
    pub fn is_delivery(self) -> bool {
        self.delivered().is_some()
    }

    /// The body that it parks.
    pub fn parked(self) -> Option<usize> {
        if let Self::Park(body) = self { Some(body) } else { None }
    }

    /// Whether it changes only the user's facts.
    pub fn is_rule(self) -> bool {
        matches!(self, Self::Rule(_))
    }

    /// The joint that its body rides on in a state, and the one that its destination rides on.
    pub fn carriers(self, scene: &Scene, state: &WorldState) -> [Option<usize>; 2] {
        let destination = match self.destination() {
            Some(Destination::Region(region)) => scene.regions[region].frame.and_then(|frame| scene.joint_of(frame)),
            Some(Destination::Body(below)) => state.carrier(scene, below),
            _ => None,
        };
        [self.body().and_then(|body| state.carrier(scene, body)), destination]
    }
}
