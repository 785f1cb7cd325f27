//! Manipulation: scenes and plans, the rules that make a plan valid, and pick and place as a search domain.
//!
//! - `geometry` and `robot` describe bodies and robots. `workspace` answers motion queries about them.
//! - `scene` and `plan` hold what users give to the task planner and get from it, and their files.
//! - `rules` says what a grasp, a support and a goal are. Both the planner and the plan checker use it.
//! - `storyboard` turns a scene and a plan into what a viewer shows.
//! - `domain` keeps the search's states, and asks a PDDL model of them what to do next.
//! - `witness` finds the grasps, placements and routes for one task, and so what is in its way.
//! - `experience` keeps what has been learned from solved problems, for `domain` and `witness` to try first.
//! - `acting` lends these parts to an executive, which plans again from wherever the bodies turn out to be.
//! - `baseline` holds published planners, built on the same witnesses, to measure ours against.

pub mod acting;
mod baseline;
mod domain;
mod experience;
mod fault;
mod geometry;
mod output;
mod plan;
mod robot;
mod rules;
mod scene;
pub mod spreadsheet;
pub mod storyboard;
mod witness;
mod workspace;

pub use baseline::Baseline;
pub use domain::{Improvement, Search, motion_floor};
pub use experience::{Contexts, Experience, Guide, Lesson, Notes};
pub use geometry::{Body, Mesh, Part, PointCloud, Region};
pub use output::{stream_atomically, write_atomically};
pub use plan::{Cause, CsvExport, FreeMotion, Plan, Stats, Status, Step, Violation, parse_json};
pub use robot::{Axis, Gripper, PortableRobot, PreparedRobot, Robot};
pub use scene::{Camera, Scene, SceneBuilder, Uncertainty};
pub use workspace::{Contact, NoPath, Workspace, find_path};
