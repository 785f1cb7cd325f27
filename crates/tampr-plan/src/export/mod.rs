//! A plan in the forms that controllers and spreadsheets take.

mod controllers;
mod csv;
mod drive;
pub mod messages;
mod moveit;
mod program;

use tampr_robot::InputError;

pub use self::csv::CsvExport;
pub use controllers::{Controller, Interface, qualified, robot_of, robots};
pub use drive::{Drive, Driver};
pub use program::{Command, Goal, Message, Program, SQUEEZE};

use crate::{Plan, Status};

impl Plan {
    /// The JSON of its [`Program`], with the default controllers. [`Program::new`] can also take the scene and the
    /// robot's own controllers.
    pub fn to_ros(&self) -> Result<String, InputError> {
        Ok(Program::new(self, None, &[])?.to_json())
    }

    /// The time that the motions take, in seconds.
    pub fn duration(&self) -> f64 {
        self.steps.iter().fold(0.0, |sum, step| sum + step.trajectory.duration())
    }

    /// Fails unless it is solved, and each step that moves has a trajectory.
    #[doc(hidden)]
    pub fn check_timed(&self) -> Result<(), InputError> {
        if self.status != Status::Solved {
            return Err(InputError::new("the plan's status is not `solved`"));
        }
        for (number, step) in (1..).zip(&self.steps) {
            if !step.trajectory.is_well_formed(self.joints.len())
                || step.trajectory.points.is_empty() && !step.path.is_empty()
            {
                return Err(InputError::new(format!(
                    "step {number} has no `trajectory` with rising times and a value for each joint"
                )));
            }
        }
        Ok(())
    }
}
