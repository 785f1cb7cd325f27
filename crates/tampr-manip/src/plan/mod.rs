//! Plans, their files, and the checker.

mod check;
mod export;
mod file;

use tampr_motion::Trajectory;

pub use check::Violation;
pub use export::CsvExport;
pub use file::parse_json;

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
    /// The joint that each number of a waypoint belongs to.
    pub joints: Vec<String>,
    /// What to do, in order.
    pub steps: Vec<Step>,
    /// What planning took.
    pub stats: Stats,
}

/// One reason why there is no plan.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Cause {
    /// In words.
    pub message: String,
    /// The body that could not be moved, if it is about one, and then those in the way.
    pub bodies: Vec<String>,
    /// The region that it is about.
    pub region: Option<String>,
    /// The place that could not be reached or used.
    pub position: Option<[f64; 3]>,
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

/// A motion, and then perhaps a grasp or a release.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Step {
    /// What the step is for, such as `(pick can)`.
    pub action: String,
    /// Waypoints joined by straight lines in joint space. The first is where the robot is.
    pub path: Vec<Vec<f64>>,
    /// The body to take hold of at the end of the path.
    pub attach: Option<String>,
    /// The body to let go of at the end of the path.
    pub release: Option<String>,
    /// The distance between the fingers once they have closed on the body that is attached.
    pub width: Option<f64>,
    /// The path through time, within the joints' limits on speed and acceleration.
    pub trajectory: Trajectory,
    /// The part of the path that is neither a retreat from a body nor an approach to one.
    pub free_motion: Option<FreeMotion>,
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
    /// A solved plan with these steps. [`Scene::check`](crate::Scene::check) says whether it really is one.
    pub fn new(joints: Vec<String>, steps: Vec<Step>) -> Self {
        Self {
            status: Status::Solved,
            reason: None,
            causes: Vec::new(),
            partial: Vec::new(),
            joints,
            steps,
            stats: Stats::default(),
        }
    }
}
