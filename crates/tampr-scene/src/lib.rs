//! Robots, bodies, regions and goals, and the files that describe them.
//!
//! A user *describes* a scene with a [`Robot`], [`Body`]s and [`Region`]s, in code or in a file. Building it checks the
//! description and gives a [`Scene`]: the one immutable model that the planner, the checker and the viewer share, on any
//! number of threads. What can change is not here, but in the world state of `tampr-plan`.
//!
//! - `geometry` has bodies, their shapes and joints, and regions.
//! - `robot` has robots, their grippers and fingers, and what counts as a grasp.
//! - `scene` has the model, its goal, and its files.
//! - `workspace` answers motion queries about a robot among bodies, with no task planner.

mod fault;
pub mod geometry;
mod json;
mod output;
mod robot;
mod scene;
pub mod spreadsheet;
mod workspace;

pub use fault::unknown;
pub use geometry::{Body, DepthCamera, Joint, Mesh, Part, PointCloud, Region, pose_matrix, pose_wxyz, pose_xyzw};
pub use json::parse_json;
pub use output::{stream_atomically, write_atomically};
pub use robot::{
    Arm, Axis, Bundle, CARRYING_DEGREES, CONTACT_DEPTH, CONTACT_PROBE, Fingers, GRASP_GRACE, Grip, Gripper, Identity,
    LIMIT_GRACE, Opening, PINCH_DEPTH, Passage, Pinch, PortableRobot, PreparedRobot, Rig, Robot, SLIM, SURE_DEPTH,
    ToolRange,
};
pub use scene::{Adjustment, Measured, Tolerance};
pub use scene::{
    Atom, Camera, Exemption, ExemptionKind, Formula, Furniture, POSE_DEGREES, POSE_GRACE, Rule, Scene, SceneBuilder,
    Site, Stroke, Uncertainty,
};
pub use workspace::{Contact, Motion, NoPath, Query, ToolGoal, Workspace, follow_lines};
