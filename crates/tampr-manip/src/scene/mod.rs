//! A robot, its surroundings and a goal.

mod body;
mod builder;
mod fault;
mod file;
mod goal;
mod gripper;
mod rig;
mod robot;
mod start;

use tampr_collision::Form;
use tampr_robot::math::{Pose, Vector};

pub(crate) use body::Primitive;
pub use body::{Body, Part, Region};
pub use builder::SceneBuilder;
pub(crate) use goal::{Atom, Goal};
pub(crate) use gripper::Grip;
pub use gripper::{Axis, Gripper};
pub(crate) use rig::Rig;
pub use robot::Robot;
pub(crate) use start::{FORMAT_SKIN, LOAD_SKIN};

/// A valid planning problem. Get one from [`Scene::load`] or [`Scene::builder`].
#[derive(Clone, Debug)]
pub struct Scene {
    pub(crate) rig: Rig,
    /// The movable bodies, then the fixed ones.
    pub(crate) bodies: Vec<Body>,
    pub(crate) movable_count: usize,
    pub(crate) regions: Vec<Region>,
    pub(crate) goal: Goal,
    /// How much each body is shrunk for planning. It is zero unless the body starts in contact.
    pub(crate) skins: Vec<f64>,
    /// Subtracted from every position, so that `f32` stays precise in map coordinates.
    pub(crate) origin: Vector,
}

impl Scene {
    /// The planned joints, in the order that plans use.
    pub fn joints(&self) -> Vec<String> {
        self.rig.kinematics().variables().iter().map(|variable| variable.name.clone()).collect()
    }

    /// Where the movable bodies start.
    pub(crate) fn start_poses(&self) -> Vec<Pose> {
        self.bodies[..self.movable_count].iter().map(Body::pose).collect()
    }

    /// Each body's shapes, shrunk by `skin` of its index.
    pub(crate) fn forms(&self, skin: impl Fn(usize) -> f64) -> Vec<Form> {
        self.bodies.iter().enumerate().map(|(index, body)| body.form(skin(index))).collect()
    }

    /// What to add to a joint's value to get the user's coordinates.
    pub(crate) fn joint_offset(&self, joint: usize) -> f64 {
        if self.rig.kinematics().is_mobile() && joint < 2 { self.origin[joint] } else { 0.0 }
    }
}
