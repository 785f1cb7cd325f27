//! A robot, its surroundings and a goal.

mod builder;
mod file;
mod goal;
mod start;

use tampr_collision::{Clearance, Form, Obstacles};
use tampr_robot::math::Pose;

pub use builder::SceneBuilder;
pub(crate) use goal::{Atom, Goal};

use crate::geometry::Skin;
use crate::robot::Rig;
use crate::{Body, PreparedRobot, Region};

/// A valid planning problem. Get one from [`Scene::load`] or [`Scene::builder`].
#[derive(Clone, Debug)]
pub struct Scene {
    pub(crate) rig: Rig,
    /// The movable bodies, then the fixed ones. Like the regions, they are relative to the robot's `origin`.
    pub(crate) bodies: Vec<Body>,
    pub(crate) movable_count: usize,
    pub(crate) regions: Vec<Region>,
    pub(crate) goal: Goal,
    /// How much each body is shrunk for planning. It is none unless the body starts in contact.
    pub(crate) skins: Vec<Skin>,
    /// The distance that every free motion must keep from bodies, if the scene asks for one.
    pub(crate) clearance: Option<f64>,
}

impl Scene {
    /// The planned joints, in the order that plans use.
    pub fn joints(&self) -> Vec<String> {
        self.rig.robot.joints()
    }

    /// The robot, for questions about its kinematics.
    pub fn robot(&self) -> &PreparedRobot {
        &self.rig.robot
    }

    /// Where the movable bodies start.
    pub(crate) fn start_poses(&self) -> Vec<Pose> {
        self.bodies[..self.movable_count].iter().map(Body::pose).collect()
    }

    /// Each body's shapes, shrunk by `skin` of its index.
    pub(crate) fn forms(&self, skin: impl Fn(usize) -> Skin) -> Vec<Form> {
        self.bodies.iter().enumerate().map(|(index, body)| body.form(skin(index))).collect()
    }

    /// A clearance from every body but the floor.
    pub(crate) fn clearance_among(&self, obstacles: &Obstacles, distance: f64) -> Clearance {
        self.rig.robot.clearance(obstacles, &obstacles.set_of(self.movable_count..self.bodies.len()), distance)
    }
}
