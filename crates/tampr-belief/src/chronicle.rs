//! What happened when a robot acted and what it believed meanwhile, as plain data for a replay.

use tampr_plan::{Step, WorldState};
use tampr_robot::math::Vector;
use tampr_scene::Scene;

/// The record of an episode. Positions are relative to the robot's origin, as the scene's are.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Chronicle {
    /// The scene, with each body that had a known place at the start in that place.
    #[doc(hidden)]
    pub scene: Scene,
    /// The steps that were taken. A grasp that failed still has its `attach`.
    pub steps: Vec<Step>,
    /// The start, and then the end of each step.
    pub entries: Vec<Entry>,
    /// Why the goal was not reached, if it was not.
    pub failure: Option<String>,
    /// The seconds that went into planning.
    pub planning_time: f64,
}

/// How things stood at one moment.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Entry {
    /// Where everything was.
    #[doc(hidden)]
    pub state: WorldState,
    /// The movable bodies that had no known place. The state has them far above everything.
    pub absent: Vec<usize>,
    /// Where the hidden bodies were thought to be.
    pub particles: Vec<Particle>,
    /// What was learned, in words.
    pub news: String,
    /// Whether the step was taken only to see.
    pub is_look: bool,
}

/// One place where a body may be.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Particle {
    /// The body.
    pub body: usize,
    /// Its middle.
    pub position: Vector,
    /// The chance that it is there.
    pub weight: f64,
}
