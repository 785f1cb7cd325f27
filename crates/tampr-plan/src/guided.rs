//! A motion in which the robot holds a jointed body, which guides the tool along its own arc or line.
//!
//! The body's joint becomes one more variable of the robot, after the planned ones. The body is then a link like any
//! other, and the usual proof along straight lines covers the arm, the body and all that rides on it.

use std::sync::Arc;

use tampr_collision::{AttachedBody, BodySet, Form};
use tampr_robot::math::Pose;
use tampr_robot::{Config, Levers, interpolate};
use tampr_scene::geometry::{BodyJoint, Skin};
use tampr_scene::{Rig, Scene};

use crate::WorldState;

/// How far a grasp may slip on a body that its joint guides, in metres.
pub const SLIP_METRES: f64 = 0.002;
/// The same for its orientation.
pub const SLIP_DEGREES: f64 = 1.0;
/// A line is never cut into more pieces than this. One that would need more slips long before its end.
const MOST_PIECES: f64 = 4096.0;

/// The robot and one jointed body as a single mechanism.
#[derive(Clone)]
pub struct GuidedMotion<'a> {
    /// The robot's shapes, with the joint as their last variable.
    pub shapes: Arc<tampr_collision::Robot>,
    /// The jointed body and its riders, on that joint.
    pub moving: AttachedBody,
    /// The riders alone, for testing against the bodies that the jointed one is exempt from.
    riders: Option<AttachedBody>,
    bodies: Vec<usize>,
    rig: &'a Rig,
    joint: &'a BodyJoint,
    /// The body's pose at the value 0.
    zero: Pose,
    levers: Levers,
}

impl<'a> GuidedMotion<'a> {
    /// The mechanism for a joint in a state. `shapes` are the robot's own, and the bodies lose `skin` on every side.
    pub fn new(
        scene: &'a Scene,
        state: &WorldState,
        (rig, shapes): (&'a Rig, &tampr_collision::Robot),
        index: usize,
        skin: Skin,
    ) -> Self {
        let (joint, zero) = (&scene.joints[index], state.joint_pose(scene, index, 0.0));
        let (shapes, mounting) = shapes.with_axis(&zero, joint.axis, joint.slides, joint.range);
        let riders = state.riders(scene, index);
        let load = |bodies: &mut dyn Iterator<Item = usize>| {
            let part = |body: usize| {
                (
                    scene.bodies[body].form(skin.max(scene.skins[body])),
                    state.poses[joint.body].inv_mul(&state.poses[body]),
                )
            };
            shapes.load(&Form::join(bodies.map(part)), &mounting)
        };
        let bodies: Vec<usize> = riders.iter().copied().chain([joint.body]).collect();
        let mut loose = riders.iter().copied().filter(|&body| body < scene.movable_count).peekable();
        Self {
            moving: load(&mut bodies.iter().copied()),
            riders: (!joint.exempt.is_empty() && loose.peek().is_some()).then(|| load(&mut loose)),
            levers: rig.kinematics().levers(rig.tool.frame, rig.tool.offset.translation.vector, 0.0, 0),
            shapes: Arc::new(shapes),
            bodies,
            rig,
            joint,
            zero,
        }
    }

    /// The bodies of `resting` that the whole mechanism must keep clear of.
    pub fn obstacles(&self, resting: &BodySet) -> BodySet {
        let mut others = resting.clone();
        self.bodies.iter().chain(&self.joint.exempt).for_each(|&body| others.remove(body));
        others
    }

    /// The tests that together cover the motion: what moves besides the robot, and the bodies to test that against.
    pub fn tests(&self, resting: &BodySet) -> Vec<(Option<AttachedBody>, BodySet)> {
        let mut exempt = BodySet::with_capacity(resting.len());
        exempt.extend(
            self.joint.exempt.iter().copied().filter(|body| resting.contains(*body) && !self.bodies.contains(body)),
        );
        let second = (!exempt.is_clear()).then(|| (self.riders.clone(), exempt));
        [(Some(self.moving.clone()), self.obstacles(resting))].into_iter().chain(second).collect()
    }

    /// Where the body is at a value of its joint.
    pub fn pose_at(&self, value: f64) -> Pose {
        self.zero * self.joint.motion(value)
    }

    /// A configuration of the robot, with the joint's value that keeps the body with the tool added at its end. `grasp`
    /// is the body's pose in the tool's frame, and the value is looked for `near` another.
    pub fn following(&self, grasp: &Pose, config: &[f64], near: f64) -> Config {
        let change =
            self.joint.change_towards(&grasp.inverse(), &self.pose_at(near).inv_mul(&self.rig.tool_pose(config)));
        config.iter().copied().chain([(near + change).clamp(self.joint.range[0], self.joint.range[1])]).collect()
    }

    /// How far the grasp has slipped at a configuration of the mechanism, in metres and in radians.
    pub fn slip(&self, grasp: &Pose, config: &[f64]) -> [f64; 2] {
        let (robot, value) = (&config[..config.len() - 1], config[config.len() - 1]);
        let error = self.rig.tool_pose(robot).inv_mul(&self.pose_at(value)) * grasp.inverse();
        [error.translation.vector.norm(), error.rotation.angle()]
    }

    /// The mechanism's configurations after `from`, while the robot follows a straight line to `to`. They are so close
    /// together that, between two of them, the tool and the body stray from straight lines by less than `tolerance`.
    pub fn along(&self, grasp: &Pose, from: &Config, to: &[f64], tolerance: f64) -> Vec<Config> {
        let (start, mut value) = (&from[..to.len()], from[to.len()]);
        let travel = self.levers.travel(start, to);
        // The tool point turns about a hinge no faster than it travels.
        let lever = self.joint.lever(grasp.inverse().translation.vector).max(SLIP_METRES / SLIP_DEGREES.to_radians());
        let bulge = travel.bulge + if self.joint.slides { 0.0 } else { travel.length.powi(2) / lever / 8.0 };
        let pieces = (bulge / tolerance).sqrt().ceil().clamp(1.0, MOST_PIECES);
        let piece = |number: usize| {
            let config = self.following(grasp, &interpolate(start, to, number as f64 / pieces), value);
            value = config[to.len()];
            config
        };
        (1..=pieces as usize).map(piece).collect()
    }
}
