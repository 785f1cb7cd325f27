//! A motion in which the robot holds a jointed body or pushes a loose one, which guides the tool along its own arc or line.
//!
//! The body's joint becomes one more variable of the robot, after the planned ones. The body is then a link like any
//! other, and the usual proof along straight lines covers the arm, the body and all that rides on it.

use std::collections::BTreeMap;
use std::sync::Arc;

use tampr_collision::{AttachedBody, BodySet, Form};
use tampr_robot::math::{Pose, Vector};
use tampr_robot::{Config, Course, Levers, interpolate};
use tampr_scene::geometry::{BodyJoint, Skin, way_up};
use tampr_scene::{Rig, Scene};

use crate::apply::{MOST_PIECES, turning_pieces};
use crate::{Attachment, Segment, UPRIGHT_DEGREES, WorldState};

/// How far a grasp may slip on a body that its joint guides, in metres.
pub const SLIP_METRES: f64 = 0.002;
/// The same for its orientation.
pub const SLIP_DEGREES: f64 = 1.0;
/// The checker follows a guided motion in pieces that stray this little from straight lines, in metres.
pub const GUIDED_TOLERANCE: f64 = 5e-5;

/// The joint that guides a gripper.
#[derive(Clone, Debug)]
pub struct Guide {
    /// The gripper.
    pub gripper: usize,
    /// The joint.
    pub joint: BodyJoint,
    /// Its body's pose at the value 0.
    pub zero: Pose,
    /// Its value as the motion begins.
    pub value: f64,
    /// The body's pose in the tool's frame.
    pub grasp: Pose,
}

impl Guide {
    /// One of the scene's joints, as it is in a state.
    pub fn of_joint(scene: &Scene, state: &WorldState, index: usize, (gripper, grasp): (usize, Pose)) -> Self {
        let (joint, zero) = (scene.joints[index].clone(), state.joint_pose(scene, index, 0.0));
        Self { gripper, joint, zero, value: state.joints[index], grasp }
    }
}

impl WorldState {
    /// What guides the motion of a segment that is taken now. A door that one of several arms holds still guides nothing.
    pub fn guides(&self, scene: &Scene, segment: &Segment) -> impl Iterator<Item = Guide> {
        let pushed = segment.pushed.zip(segment.path.last());
        let held = move |(gripper, it): (usize, Attachment)| {
            let joint = scene.joint_of(it.body).filter(|_| self.moves(scene, gripper, &segment.path))?;
            Some(Guide::of_joint(scene, self, joint, (gripper, it.grasp)))
        };
        let pushed = pushed.map(|(body, end)| self.push_guide(scene, [segment.gripper, body], end));
        pushed.into_iter().chain(self.attachments().filter_map(held))
    }

    /// Whether a path from here may move a gripper.
    pub(crate) fn moves(&self, scene: &Scene, gripper: usize, path: &[Config]) -> bool {
        let changes = |&column: &usize| path.iter().any(|config| config[column] != self.config[column]);
        scene.arms.get(gripper).is_none_or(|arm| arm.columns.iter().any(changes))
    }
}

/// The robot and one jointed body as a single mechanism.
#[derive(Clone)]
pub struct GuidedMotion<'a> {
    /// The robot's shapes, with the joint as their last variable.
    pub shapes: Arc<tampr_collision::Robot>,
    /// The jointed body and its riders, on that joint.
    pub moving: AttachedBody,
    /// How much less than the checker's skin the most shrunken of those has lost, in metres.
    pub margin: f64,
    /// Bodies that some of the moving ones may touch, each group with the moving ones that may not.
    exemptions: Vec<(Option<AttachedBody>, Vec<usize>)>,
    /// The movable riders, each with its pose in the jointed body's frame and the ways up that it has now and had at first.
    loose: Vec<(usize, Pose, [Vector; 2])>,
    bodies: Vec<usize>,
    rig: &'a Rig,
    joint: BodyJoint,
    /// The body's pose at the value 0.
    zero: Pose,
    levers: Levers,
}

impl<'a> GuidedMotion<'a> {
    /// The mechanism for a joint in a state. `shapes` are the robot's own, and the bodies lose `skin` on every side.
    pub fn new(
        scene: &'a Scene,
        state: &WorldState,
        shapes: &tampr_collision::Robot,
        guide: &Guide,
        skin: Skin,
    ) -> Self {
        let (rig, joint, zero) = (&scene.rigs[guide.gripper], guide.joint.clone(), guide.zero);
        let (shapes, mounting) = shapes.with_axis(&zero, joint.axis, joint.slides, joint.range);
        let riders = state.passengers(scene, joint.body);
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
        let may_touch = |body: usize| scene.joint_of(body).map_or(&[][..], |joint| &scene.joints[joint].exempt);
        let mut groups = BTreeMap::<Vec<usize>, Vec<usize>>::new();
        for &other in bodies.iter().flat_map(|&body| may_touch(body)).filter(|other| !bodies.contains(other)) {
            let kept_off = bodies.iter().copied().filter(|&body| !may_touch(body).contains(&other));
            groups.entry(kept_off.collect()).or_default().push(other);
        }
        let exemption =
            |(movers, others): (Vec<usize>, _)| ((!movers.is_empty()).then(|| load(&mut movers.into_iter())), others);
        let loose = riders.iter().filter(|&&body| body < scene.movable_count).map(|&body| {
            let ways_up = [way_up(&state.poses[body]), scene.bodies[body].nearest_way(&state.poses[body])];
            (body, state.poses[joint.body].inv_mul(&state.poses[body]), ways_up)
        });
        Self {
            moving: load(&mut bodies.iter().copied()),
            margin: Skin::Format.metres() - bodies.iter().map(|&body| scene.skins[body]).fold(skin, Skin::max).metres(),
            exemptions: groups.into_iter().map(exemption).collect(),
            loose: loose.collect(),
            levers: rig.kinematics().levers(rig.tool.frame, rig.tool.offset.translation.vector, 0.0, 0),
            shapes: Arc::new(shapes),
            bodies,
            rig,
            joint,
            zero,
        }
    }

    /// Those of the `resting` bodies that do not move with the joint.
    pub fn others(&self, resting: &BodySet) -> BodySet {
        let mut others = resting.clone();
        self.bodies.iter().for_each(|&body| others.remove(body));
        others
    }

    /// The tests that together cover the motion: what moves besides the robot, and the bodies to test that against.
    pub fn tests(&self, resting: &BodySet) -> Vec<(Option<AttachedBody>, BodySet)> {
        let (mut others, mut tests) = (self.others(resting), Vec::new());
        for (movers, exempt) in &self.exemptions {
            let mut group = BodySet::with_capacity(resting.len());
            group.extend(exempt.iter().copied().filter(|&body| resting.contains(body)));
            others.difference_with(&group);
            tests.push((movers.clone(), group));
        }
        tests.insert(0, (Some(self.moving.clone()), others));
        tests
    }

    /// A movable rider that is tipped at a value of the joint, so that it would slide off. It is compared with the way up
    /// that it began too, so that many small motions cannot tip it.
    pub fn tipped_rider(&self, value: f64) -> Option<usize> {
        let limits = [SLIP_DEGREES, SLIP_DEGREES + UPRIGHT_DEGREES].map(f64::to_radians);
        let is_tipped = |(_, offset, ways_up): &&(usize, Pose, [Vector; 2])| {
            let now = way_up(&(self.pose_at(value) * offset));
            ways_up.iter().zip(limits).any(|(before, limit)| now.angle(before) > limit)
        };
        self.loose.iter().find(is_tipped).map(|(body, ..)| *body)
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
        let travel = self.levers.travel(&[start, to].pace([0.0, 1.0]));
        // The tool point turns about a hinge no faster than it travels.
        let lever = self.joint.lever(grasp.inverse().translation.vector).max(SLIP_METRES / SLIP_DEGREES.to_radians());
        let bulge = travel.bulge + if self.joint.slides { 0.0 } else { travel.length.powi(2) / lever / 8.0 };
        let pieces = (bulge / tolerance).sqrt().ceil().clamp(turning_pieces(start, to), MOST_PIECES);
        let piece = |number: usize| {
            let config = self.following(grasp, &interpolate(start, to, number as f64 / pieces), value);
            value = config[to.len()];
            config
        };
        (1..=pieces as usize).map(piece).collect()
    }
}
