//! The bodies at rest in one situation, and questions about the space between them.

use std::sync::Arc;

use tampr_collision::{AttachedBody, BodySet, Checker, Obstacles, Placed, Robot};
use tampr_robot::math::{Pose, Vector};
use tampr_scene::geometry::Skin;

use super::{Fog, Setting, Situation};

/// A body is raised by this before it is tested for overlaps, so that resting is not overlapping.
const LIFT: f64 = 0.003;

/// The bodies at rest in one situation, and perhaps a fog among them.
pub struct Layout<'a> {
    setting: &'a Setting,
    obstacles: Obstacles,
    /// The scene's own bodies that are there, and the same with the fog.
    bodies: BodySet,
    solid: BodySet,
    /// The robot with its fingers open. Even while they hold a body, they need that room to let it go.
    robot: Arc<Robot>,
    load: Option<AttachedBody>,
    /// Its mass, if that is stated.
    pub(super) weight: Option<(tampr_robot::Inertia, tampr_robot::Mounting)>,
}

impl<'a> Layout<'a> {
    /// Places every body.
    pub fn new(setting: &'a Setting, situation: &Situation, fog: &Fog) -> Self {
        let scene = &setting.scene;
        let movable = situation.poses.iter().copied().chain(setting.jointed_poses(situation).map(Some));
        let poses: Vec<_> = movable.chain(scene.bodies[scene.posed_count()..].iter().map(|it| Some(it.pose))).collect();
        let placed =
            poses.iter().enumerate().map(|(body, pose)| pose.map(|it| setting.placed(body, &it)).unwrap_or_default());
        let obstacles =
            Obstacles::new(placed.chain(fog.iter().map(|(body, pose)| setting.placed(*body, pose))).collect());
        let mut bodies = obstacles.set_of((0..poses.len()).filter(|&body| poses[body].is_some()));
        scene.conditional_bodies(&situation.facts, false).for_each(|body| bodies.remove(body));
        let mut solid = bodies.clone();
        solid.insert_range(poses.len()..poses.len() + fog.len());
        let robot = scene.rig().with_fingers_at(scene.robot().shapes.clone(), situation.opening);
        let load = situation.held.map(|(body, grasp)| {
            scene.rig().load(
                &robot,
                &scene.bodies[body],
                &scene.bodies[body].form(scene.skins[body].max(Skin::Load)),
                &grasp,
            )
        });
        let weight = situation.held.and_then(|(body, grasp)| scene.rig().weight((&scene.bodies[body], 0.0), &grasp));
        Self { setting, obstacles, bodies, solid, robot, load, weight }
    }

    /// Moves a body, or adds it.
    pub fn put(&mut self, body: usize, pose: &Pose) {
        self.obstacles.replace(body, self.setting.placed(body, pose));
        self.bodies.insert(body);
        self.solid.insert(body);
    }

    /// The bodies that a segment passes through. The fixed ones are numbered after the movable ones; the fog is clear.
    pub fn crossed_by(&self, segment: [Vector; 2]) -> impl Iterator<Item = usize> {
        self.bodies.ones().filter(move |&body| self.obstacles.body(body).meets_segment(segment, 0.0))
    }

    /// Whether a body could rest at `pose` without being inside another, or inside one of the `robot`'s shapes.
    pub fn has_room(&self, body: usize, pose: &Pose, robot: &[Placed]) -> bool {
        let (placed, raised) =
            (self.setting.placed(body, pose), self.setting.placed(body, &(Pose::translation(0.0, 0.0, LIFT) * pose)));
        // What lies on top of it meets only the raised body, and what it lies on only the other.
        let is_inside = |other: usize| other != body && placed.is_within(self.obstacles.body(other), 0.0);
        !robot.iter().any(|shape| shape.is_within(&placed, 0.0))
            && !self
                .obstacles
                .near(&raised, &self.bodies, 0.0)
                .any(|other| is_inside(other) && !self.is_on(other, &placed))
    }

    fn is_on(&self, body: usize, below: &Placed) -> bool {
        self.obstacles.body(body).heights()[0] > below.heights()[1] - LIFT
    }

    /// Tests the robot and its load against the bodies and the fog, keeping `margin` or the scene's own clearance.
    pub fn checker(&self, margin: f64) -> Checker<'_> {
        let mut checker = self.touching_checker();
        let scene = &self.setting.scene;
        checker.clearance = scene.clearance_among(&self.obstacles, margin.max(scene.clearance.unwrap_or(0.0)));
        checker
    }

    /// Cuts the robot's way out short where it is no longer clear. Returns as much of `margin` as its end keeps.
    pub fn trim_exit(&self, situation: &mut Situation, margin: f64) -> f64 {
        let mut checker = self.touching_checker();
        let clear = 1 + situation.exit[1..].iter().take_while(|config| checker.is_clear(config)).count();
        let end_keeping = |margin: f64| {
            let mut checker = self.checker(margin);
            Some((situation.exit[..clear].iter().rposition(|config| checker.is_clear(config))?, margin))
        };
        let (end, margin) = [margin, margin / 2.0].into_iter().find_map(end_keeping).unwrap_or((clear - 1, 0.0));
        situation.exit.truncate(end + 1);
        margin
    }

    pub(super) fn touching_checker(&self) -> Checker<'_> {
        let mut checker = Checker::new(&self.robot, &self.obstacles, self.solid.clone());
        checker.load.clone_from(&self.load);
        checker
    }
}
