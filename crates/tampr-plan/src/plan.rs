//! Plans, their steps, and the causes of there being none.

use serde::{Deserialize, Serialize};
use tampr_motion::Trajectory;
use tampr_robot::math::Vector;
use tampr_scene::Scene;

use crate::ScheduledStep;

/// What a robot should do, or why that is not known.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Plan {
    /// How planning ended. Only a solved plan has steps.
    pub status: Status,
    /// Why there is no plan, if there is none.
    pub reason: Option<String>,
    /// The facts behind the reason, the weightiest first.
    pub causes: Vec<Cause>,
    /// If there is no plan, the proved steps that led nearest to the goal.
    pub partial: Vec<Step>,
    /// How the scene that was planned in differs from what was measured.
    pub adjustments: Vec<tampr_scene::Adjustment>,
    /// The joint that each number of a waypoint belongs to.
    pub joints: Vec<String>,
    /// What to do, in order.
    pub steps: Vec<Step>,
    /// With several arms: each arm's own steps, and what they wait for. `steps` is the motion when none of them is late.
    pub schedule: Vec<ScheduledStep>,
    /// What planning took.
    pub stats: Stats,
}

/// One reason why there is no plan.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Cause {
    /// What sort of reason it is.
    pub kind: CauseKind,
    /// In words.
    pub message: String,
    /// The body that could not be moved, if it is about one, and then those in the way.
    pub bodies: Vec<String>,
    /// The region that it is about.
    pub region: Option<String>,
    /// The place that could not be reached or used.
    pub position: Option<[f64; 3]>,
}

/// What sort of reason a [`Cause`] is. The plan's [`Status`] says whether it is proved, or only what sampling found.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum CauseKind {
    /// Parts of the goal cannot hold together.
    Contradiction,
    /// No sequence of actions leads to a part of the goal, whatever the geometry.
    Unreachable,
    /// A body is wider than the gripper opens.
    TooWide,
    /// The joints cannot hold a body's weight.
    TooHeavy,
    /// A body's shape offers no grasp.
    NoGrasp,
    /// Something is in the way of every grasp, or of a body that is to appear.
    Obstructed,
    /// A body, a place or a posture is beyond the robot's reach.
    OutOfReach,
    /// There is no room for a body or for the robot.
    NoRoom,
    /// No path leads there.
    NoPath,
    /// A body would have to be turned onto another face.
    WrongWayUp,
    /// The plan's file gives no kind, or one that this release does not know.
    #[default]
    #[serde(other)]
    Other,
}

/// How planning ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Status {
    /// The steps reach the goal.
    Solved,
    /// No plan exists.
    Impossible,
    /// Much sampling found no way to do something that the goal needs, even with every movable body out of the way.
    /// That is no proof.
    Stuck,
    /// The time limit came first. A plan may exist.
    TimedOut,
    /// The caller stopped the search.
    Cancelled,
    /// A file gives a status that this release does not know.
    Unknown,
}

/// A motion, then perhaps a move of the fingers, and then perhaps a grasp or a release.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Step {
    /// What the step is for, such as `(pick can)`.
    pub action: String,
    /// What sort of step it is. Only `action` and the fields below are checked.
    pub kind: StepKind,
    /// Why it is taken, in words, such as that its body is in another's way.
    pub reason: Option<String>,
    /// With several grippers, the one that takes the step.
    pub gripper: Option<String>,
    /// Waypoints joined by straight lines in joint space. The first is where the robot is.
    pub path: Vec<Vec<f64>>,
    /// The value that the joint of the gripper's fingers moves to at the end of the path.
    pub fingers: Option<f64>,
    /// The body to take hold of at the end of the path.
    pub attach: Option<String>,
    /// The body to let go of at the end of the path.
    pub release: Option<String>,
    /// The body that moves with the tool during the motion, without being held.
    pub push: Option<String>,
    /// The distance between the fingers once they have closed on the body that is attached.
    pub width: Option<f64>,
    /// The motion through time, which has the path's ends and runs close to it.
    pub trajectory: Trajectory,
    /// The part of the path that is neither a retreat from a body nor an approach to one.
    pub free_motion: Option<FreeMotion>,
}

/// What sort of step a [`Step`] is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum StepKind {
    /// It goes to a movable body and takes hold of it.
    Pick,
    /// It carries a body and puts it down.
    Place,
    /// It drives a mobile base into a region, or out of one.
    Drive,
    /// It brings the tool to a pose or the robot to a posture, or moves it off one.
    Reach,
    /// It takes hold of a jointed body, or moves that along its joint and lets go.
    Operate,
    /// It comes up to a body, or pushes it.
    Push,
    /// It brings a held body to a pose, or up to another body.
    Present,
    /// It backs the robot away, to let the fingers move or a body appear.
    Withdraw,
    /// It only moves the fingers.
    Fingers,
    /// It is one of the actions of the scene's own domain.
    Own,
    /// It is none of those, or its file does not say.
    #[default]
    #[serde(other)]
    Other,
}

/// A stretch of a path that keeps its distance from every body.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct FreeMotion {
    /// The indices of its first and last waypoints.
    pub waypoints: [usize; 2],
    /// The distance, in metres.
    pub clearance: f64,
}

/// What planning took.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Stats {
    /// Wall time from the loaded scene to the proved plan.
    pub seconds: f64,
    /// Attempts to refine an action.
    pub refinements: usize,
    /// Times that the search began again.
    pub restarts: usize,
}

impl Plan {
    /// A solved plan with these steps. The [checker](crate::check()) says whether it really is one.
    pub fn new(joints: Vec<String>, steps: Vec<Step>) -> Self {
        Self {
            status: Status::Solved,
            reason: None,
            causes: Vec::new(),
            partial: Vec::new(),
            adjustments: Vec::new(),
            joints,
            steps,
            schedule: Vec::new(),
            stats: Stats::default(),
        }
    }

    /// The report that there is no plan.
    #[doc(hidden)]
    pub fn unsolved(joints: Vec<String>, status: Status, causes: Vec<Cause>) -> Self {
        Self { status, causes, ..Self::new(joints, Vec::new()) }
    }
}

impl Step {
    /// A step that does nothing yet.
    pub fn new(action: impl Into<String>, kind: StepKind) -> Self {
        Self { action: action.into(), kind, ..Self::default() }
    }
}

impl FreeMotion {
    /// The stretch between two waypoints.
    pub fn new(waypoints: [usize; 2], clearance: f64) -> Self {
        Self { waypoints, clearance }
    }
}

#[doc(hidden)]
impl Cause {
    /// A cause that is about nothing in particular.
    pub fn new(kind: CauseKind, message: String) -> Self {
        Self { kind, message, ..Self::default() }
    }

    /// Names the body that it is about, and points at where that starts.
    pub fn about_body(self, scene: &Scene, body: usize) -> Self {
        let body = &scene.bodies[body];
        Self { bodies: vec![body.name.clone()], ..self.at(scene, body.middle(&body.pose)) }
    }

    /// Names the region that it is about, and points at that.
    pub fn about_region(self, scene: &Scene, region: usize) -> Self {
        let region = &scene.regions[region];
        let centre = region.pose(|body| scene.bodies[body].pose).translation.vector;
        Self { region: Some(region.name.clone()), ..self.at(scene, centre) }
    }

    /// Points at a position in the model's coordinates.
    pub fn at(self, scene: &Scene, position: Vector) -> Self {
        Self { position: Some((position + scene.robot().origin).into()), ..self }
    }

    /// Names the bodies that are in the way, if there are any.
    pub fn blocked_by(mut self, scene: &Scene, obstacles: &[usize]) -> Self {
        let names: Vec<String> = obstacles.iter().map(|&body| scene.bodies[body].name.clone()).collect();
        if !names.is_empty() {
            self.message += &format!(
                ", since `{}` {} in the way",
                names.join("` and `"),
                if names.len() == 1 { "is" } else { "are" }
            );
        }
        self.bodies.extend(names);
        self
    }
}
