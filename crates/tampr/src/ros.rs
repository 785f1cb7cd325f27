//! A plan as goals for ROS 2 controllers. Sending them is left to the caller, or to `tampr ros`.
//!
//! ```
//! use tampr::ros::{Message, Program};
//!
//! let scene = tampr::Scene::load("../../scenes/table.toml")?;
//! let plan = tampr::Planner::new().plan(&scene)?;
//! let program = Program::new(&plan, Some(&scene), &[])?;
//! let goal = &program.commands[0].goals[0];
//! assert_eq!(program.controllers[goal.controller].action, "arm_controller/follow_joint_trajectory");
//! assert!(matches!(goal.message, Message::Trajectory(_)));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub use tampr_plan::export::messages::{GripperCommand, Header, JointTrajectory, JointTrajectoryPoint, Time};
pub use tampr_plan::export::{Command, Controller, Goal, Interface, Message, Program};
