use std::ops::{Deref, DerefMut};

use tampr_motion::Path;
use tampr_plan::WorldState;
use tampr_robot::Config;

/// A world state, with what the planner knows about getting the robot out of it.
#[derive(Clone, Debug, PartialEq)]
pub struct Snapshot {
    /// Where everything is.
    pub state: WorldState,
    /// The robot's configuration, and then a straight way out of the tight place that it may be in.
    pub retreat: Path,
    /// What the scene asks of that retreat.
    pub stroke: tampr_scene::Stroke,
}

impl Snapshot {
    /// A state in which the robot has room to move.
    pub fn new(state: WorldState) -> Self {
        Self { retreat: vec![state.config.clone()], stroke: Default::default(), state }
    }

    /// Where free motion begins.
    pub fn standoff(&self) -> &Config {
        &self.retreat[self.retreat.len() - 1]
    }

    /// The body in the planner's gripper, and its pose in the tool's frame.
    pub fn held(&self) -> Option<(usize, tampr_robot::math::Pose)> {
        self.grippers[0].attached.map(|attachment| (attachment.body, attachment.grasp))
    }

    /// That body alone.
    pub fn held_body(&self) -> Option<usize> {
        self.held().map(|(body, _)| body)
    }
}

impl Deref for Snapshot {
    type Target = WorldState;

    fn deref(&self) -> &WorldState {
        &self.state
    }
}

impl DerefMut for Snapshot {
    fn deref_mut(&mut self) -> &mut WorldState {
        &mut self.state
    }
}
