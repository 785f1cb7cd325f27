//! A robot, its surroundings and a goal.

mod builder;
mod file;
mod goal;
mod language;
mod start;
mod uncertainty;

use std::path::PathBuf;

use tampr_collision::{BodySet, Clearance, Form, Load, Obstacles};
use tampr_robot::Config;
use tampr_robot::math::{Pose, Vector};

pub use builder::SceneBuilder;
pub(crate) use goal::{Atom, Goal, Rule};
pub use uncertainty::{Camera, Uncertainty};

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
    pub(crate) poses: Vec<(String, Pose)>,
    pub(crate) postures: Vec<(String, Config)>,
    pub(crate) goal: Goal,
    /// The body that starts in the gripper, and its pose in the tool's frame.
    pub(crate) held: Option<(usize, Pose)>,
    /// The user's facts that can change, and those of them that are true at the start.
    pub(crate) facts: Vec<String>,
    pub(crate) initial_facts: BodySet,
    /// The names of the user's actions, and their bindings.
    pub(crate) actions: Vec<String>,
    pub(crate) rules: Vec<Rule>,
    /// The fixed bodies that exist only while a formula over the user's facts holds.
    pub(crate) doors: Vec<(usize, Goal)>,
    /// How much each body is shrunk for planning. It is none unless the body starts in contact.
    pub(crate) skins: Vec<Skin>,
    /// The distance that every free motion must keep from bodies, if the scene asks for one.
    pub(crate) clearance: Option<f64>,
    pub(crate) uncertainty: Uncertainty,
    pub(crate) sources: Vec<PathBuf>,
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

    /// How many bodies the robot may move.
    pub fn movable_count(&self) -> usize {
        self.movable_count
    }

    /// For a scene that was loaded or parsed: its file, and every one that this names, directly or not.
    pub fn sources(&self) -> &[PathBuf] {
        &self.sources
    }

    pub(crate) fn movable_named(&self, name: &str) -> Option<usize> {
        self.bodies[..self.movable_count].iter().position(|body| body.name == name)
    }

    /// Where the movable bodies start.
    pub(crate) fn start_poses(&self) -> Vec<Pose> {
        self.bodies[..self.movable_count].iter().map(Body::pose).collect()
    }

    /// Each body's shapes, shrunk by `skin` of its index.
    pub(crate) fn forms(&self, skin: impl Fn(usize) -> Skin) -> Vec<Form> {
        self.bodies.iter().enumerate().map(|(index, body)| body.form(skin(index))).collect()
    }

    /// The doors that exist, or those that do not, while these facts hold.
    pub(crate) fn doors(&self, facts: &BodySet, exist: bool) -> impl Iterator<Item = usize> {
        let is_true = |atom| matches!(atom, Atom::Fact(fact) if facts.contains(fact));
        self.doors.iter().filter(move |(_, condition)| condition.holds(&is_true) == exist).map(|(door, _)| *door)
    }

    /// A body with this form, held with its pose at `grasp` in the tool's frame.
    pub(crate) fn load_of(&self, body: usize, form: &Form, grasp: &Pose) -> Load {
        let (body, mounting) = (&self.bodies[body], self.rig.holding(grasp));
        let load = self.rig.shapes().load(form, &mounting);
        let up = mounting.offset * body.pose().inverse_transform_vector(&Vector::z());
        if body.is_upright { load.upright(up, crate::rules::CARRYING_DEGREES.to_radians()) } else { load }
    }

    /// A clearance from every body but the floor.
    pub(crate) fn clearance_among(&self, obstacles: &Obstacles, distance: f64) -> Clearance {
        self.rig.robot.clearance(obstacles, &obstacles.set_of(self.movable_count..self.bodies.len()), distance)
    }
}
