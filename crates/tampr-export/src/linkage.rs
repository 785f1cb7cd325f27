//! The robot link by link, as formats that have their own kinematics need it.

use tampr_plan::WorldState;
use tampr_plan::export::Drive;
use tampr_robot::math::Pose;
use tampr_robot::{JointKind, Model};
use tampr_scene::Scene;

pub(crate) struct Linkage<'a> {
    scene: &'a Scene,
    pub(crate) model: &'a Model,
    /// One for each of the model's joints.
    pub(crate) drives: Vec<Drive>,
}

impl<'a> Linkage<'a> {
    pub(crate) fn new(scene: &'a Scene) -> Self {
        let model = &*scene.robot().model;
        Self { scene, model, drives: (0..model.joints().len()).map(|joint| Drive::of(scene, joint)).collect() }
    }

    /// A link's pose in its parent's frame. The root's is in the world.
    pub(crate) fn pose(&self, link: usize, state: &WorldState) -> Pose {
        let Some(index) = link.checked_sub(1) else {
            let kinematics = self.scene.kinematics();
            return in_world(self.scene, &kinematics.pose(&state.config, &kinematics.link(0)));
        };
        let joint = &self.model.joints()[index];
        let motion = joint.axis * self.drives[index].value(state);
        match joint.kind {
            JointKind::Fixed => joint.origin,
            JointKind::Revolute => joint.origin * Pose::rotation(motion),
            JointKind::Prismatic => joint.origin * Pose::from(motion),
        }
    }

    pub(crate) fn color(&self, link: usize) -> [f64; 3] {
        self.model.links()[link].visuals.iter().find_map(|visual| visual.color).unwrap_or(crate::LINK_COLOR)
    }
}

/// A pose of the scene's model in the coordinates that its user gave.
pub(crate) fn in_world(scene: &Scene, pose: &Pose) -> Pose {
    Pose::from(scene.robot().origin) * pose
}
