//! A task-and-motion planner. Give it a robot, a scene and a goal; it works out what to move, in what order, with which
//! grasps, placements and paths, and proves every motion clear.
//!
//! Get a [`Scene`] from [`Scene::load`] or [`Scene::builder`], and hand it to a [`Planner`]. [`Scene::check`] says
//! whether any [`Plan`] is valid. Units are metres, radians and seconds, and z is up.
//!
//! ```
//! use std::time::Duration;
//! use tampr::{Planner, Scene};
//!
//! let text = r#"
//!     goal = "(robot-in dock)"
//!     robot = { builtin = "mobile-base" }
//!     fixed = [{ name = "pillar", box = [0.5, 0.5, 2], position = [1.5, 0, 1] }]
//!     region = [{ name = "dock", size = [0.4, 0.4], position = [3, 0, 0] }]
//! "#;
//! let scene = Scene::parse(text, ".")?;
//! let plan = Planner::new().seed(7).time_limit(Duration::from_secs(60)).plan(&scene)?;
//! assert_eq!(plan.steps[0].action, "(enter dock)");
//! scene.check(&plan)?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub mod acting;
mod cancellation;
#[cfg(feature = "learn")]
pub mod contexts;
#[cfg(feature = "learn")]
mod habit;
#[cfg(feature = "learn")]
pub mod learn;
#[cfg(feature = "learn")]
pub mod operators;
pub mod pddl;
mod planner;
mod practice;
pub mod ros;
mod scene;
pub mod seeds;
pub mod streams;

pub use cancellation::Cancellation;
#[cfg(feature = "learn")]
pub use habit::Habit;
pub use planner::{NoPlan, Planner, Progress};
pub use practice::Practice;
pub use scene::{Scene, SceneBuilder};
pub use tampr_actions::{Segment, Situation};
#[doc(hidden)]
pub use tampr_experience::SeedTrials;
pub use tampr_experience::{Contexts, Experience, Guide, GuidePart, Lesson};
pub use tampr_motion::{RateLimits, TimedPoint, Trajectory};
pub use tampr_plan::Changes;
pub use tampr_plan::{
    Cause, CauseKind, CsvExport, FreeMotion, Plan, ScheduledStep, Stats, Status, Step, StepKind, Violation,
    ViolationKind, Wait,
};
pub use tampr_robot::InputError;
pub use tampr_robot::math::{Pose, pose};
#[doc(hidden)]
pub use tampr_robot::read_text;
pub use tampr_scene::{Adjustment, Tolerance};
pub use tampr_scene::{
    Axis, Body, Contact, DepthCamera, Furniture, Gripper, Joint, Mesh, Motion, NoPath, Part, PointCloud, PreparedRobot,
    Region, Robot, Stroke, ToolGoal, Workspace, pose_matrix, pose_wxyz, pose_xyzw, stream_atomically, write_atomically,
};
pub use tampr_search::{Voo, tree};
