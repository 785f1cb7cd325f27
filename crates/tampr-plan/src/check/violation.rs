//! Why a plan is not valid.

use tampr_collision::Party;

/// Why a plan is not valid.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{message}")]
#[non_exhaustive]
pub struct Violation {
    /// Which rule is broken.
    pub kind: ViolationKind,
    /// The index of the step at fault, if the fault is in one.
    pub step: Option<usize>,
    /// The place and the cause, in words. Steps and waypoints are counted from 1.
    pub message: String,
    /// What touches and when, if that is the fault.
    #[doc(hidden)]
    pub contact: Option<Box<Contact>>,
}

/// The rule that a plan breaks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum ViolationKind {
    /// Its status is not `solved`.
    NotSolved,
    /// Its joints, names or numbers make no sense in the scene.
    Malformed,
    /// A motion does not start where the robot is, or a trajectory does not end where its path does, at rest.
    Discontinuity,
    /// A joint leaves its range.
    JointLimit,
    /// A trajectory is too fast, or accelerates or jerks too hard.
    RateLimit,
    /// Two things touch.
    Collision,
    /// A free motion does not keep the scene's `clearance`.
    Clearance,
    /// A differential drive slides sideways, an upright body tilts, or a grasp slips on a jointed body.
    Constraint,
    /// The gripper does not hold the body, or its fingers move when they must not.
    Grasp,
    /// A body is released where it would not stay, or is taken from under another.
    Support,
    /// One of the scene's own actions is taken while its precondition is false.
    Precondition,
    /// A step's `action` or `width` says something that the step does not do.
    Label,
    /// Several arms could meet if one ran late, or the plan's `steps` are not the motion that its `schedule` gives.
    Schedule,
    /// The goal is false at the end.
    Goal,
}

/// Two things that touch during a step.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Contact {
    /// A link or what the robot holds, and what that touches.
    pub parties: [Party; 2],
    /// When they touch. It need not be their first contact.
    pub moment: ContactTime,
}

/// A moment within a step.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs)]
pub enum ContactTime {
    /// At a fraction of one line of the path.
    Path { line: usize, fraction: f64 },
    /// At a time of the trajectory.
    Trajectory { time: f64 },
    /// At a fraction of the fingers' travel.
    Fingers { fraction: f64 },
}

impl Violation {
    pub(super) fn new(kind: ViolationKind, message: impl Into<String>) -> Self {
        Self { kind, step: None, message: message.into(), contact: None }
    }
}

impl std::fmt::Display for ContactTime {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match *self {
            Self::Path { line, fraction } => {
                write!(f, "{:.1}% of the way from waypoint {} to {}", 100.0 * fraction, line + 1, line + 2)
            }
            Self::Trajectory { time } => write!(f, "{time:.3} s into its `trajectory`"),
            Self::Fingers { fraction } => write!(f, "{:.1}% of the way through the fingers' travel", 100.0 * fraction),
        }
    }
}
