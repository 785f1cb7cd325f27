//! What an executive needs of a robot.

use tampr_plan::Step;
use tampr_robot::math::Pose;

/// A robot among real or simulated things. Poses and configurations are in the scene's coordinates.
pub trait World {
    /// Reads the joints, the gripper and every camera. Each call should take new pictures.
    fn observe(&mut self) -> Result<Observation, WorldError>;

    /// Follows the step's path, and then closes the gripper if it has an `attach`, or opens it if it has a `release`.
    /// If the step has `fingers`, that is where their joint is to end. A grasp that fails is no error: the gripper opens
    /// again, and the next observation shows it. An error ends the episode.
    fn execute(&mut self, step: &Step) -> Result<(), WorldError>;
}

/// Whatever keeps a world from going on.
pub type WorldError = Box<dyn std::error::Error + Send + Sync>;

/// What a robot senses at one moment.
#[derive(Clone, Debug, PartialEq)]
pub struct Observation {
    /// The value of each of the scene's planned joints.
    pub config: Vec<f64>,
    /// Whether there is something in the gripper. With several arms, that is the gripper that took the last step.
    pub is_holding: bool,
    /// The movable bodies that the cameras found. One that is in sight but left out counts as missed.
    pub detections: Vec<Detection>,
}

/// A body that was seen.
#[derive(Clone, Debug, PartialEq)]
pub struct Detection {
    /// Its name in the scene.
    pub body: String,
    /// Its measured pose.
    pub pose: Pose,
}
