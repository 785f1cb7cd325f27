//! Plans, their files, and the checker.

mod check;
mod file;

pub use check::Violation;

/// What a robot should do, or why that is not known.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Plan {
    /// How planning ended. Only a solved plan has steps.
    pub status: Status,
    /// Why there is no plan, if there is none.
    pub reason: Option<String>,
    /// The joint that each number of a waypoint belongs to.
    pub joints: Vec<String>,
    /// What to do, in order.
    pub steps: Vec<Step>,
    /// What planning took.
    pub stats: Stats,
}

/// How planning ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Status {
    /// The steps reach the goal.
    Solved,
    /// No plan exists.
    Impossible,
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
        Self { status: Status::Solved, reason: None, joints, steps, stats: Stats::default() }
    }
}
