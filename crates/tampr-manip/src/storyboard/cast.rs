//! What there is to see: links, bodies and regions.

use std::sync::Arc;

use tampr_robot::math::{Pose, Vector};
use tampr_robot::{Figure, JointKind, Mimic, Part, Visual};

use crate::Scene;
use crate::geometry::Geometry;
use crate::robot::Grip;

/// A cloud is shown by no more points than this.
const MOST_DOTS: usize = 100_000;

/// A rigid piece of the robot. A mobile base adds three with nothing to draw.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Link {
    /// Its name.
    pub name: String,
    /// The link that carries it.
    pub parent: Option<usize>,
    /// Its pose in the world at the start.
    pub pose: Pose,
    /// How it moves on its parent, if it does.
    pub drive: Option<Drive>,
    /// What the URDF says that it looks like.
    pub visuals: Vec<Visual>,
    /// Its collision shapes.
    pub shapes: Vec<Visual>,
    /// Whether it moves as one with the tool, but for closing.
    pub is_in_hand: bool,
}

/// A motion in proportion to how much a channel has changed since the start.
#[derive(Clone, Copy, Debug)]
pub struct Drive {
    /// The channel.
    pub channel: usize,
    /// The translation or the rotation, in the link's frame, for a change of one.
    pub rate: Vector,
    /// Whether it is a translation.
    pub slides: bool,
}

/// A body.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Prop {
    /// Its name.
    pub name: String,
    /// Whether the robot may move it.
    pub is_movable: bool,
    /// Its pose at the start.
    pub pose: Pose,
    /// The colour that the scene gives it.
    pub color: Option<[f64; 3]>,
    /// The times at which it vanishes, as a door does, then returns, and so on.
    pub absences: Vec<f64>,
    /// Its solid parts.
    pub shapes: Vec<Visual>,
    /// Its clouds, each with its pose in the body's frame.
    pub clouds: Vec<(Arc<Dots>, Pose)>,
}

/// A region.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Area {
    /// Its name.
    pub name: String,
    /// The pose of its centre.
    pub pose: Pose,
    /// Its side lengths.
    pub size: [f64; 2],
    /// The colour that the scene gives it.
    pub color: Option<[f64; 3]>,
}

/// An even selection from a point cloud.
#[derive(Clone, Debug)]
pub struct Dots {
    /// The points.
    pub points: Vec<Vector>,
    /// The radius of the ball about each.
    pub radius: f64,
}

impl Dots {
    pub(crate) fn thinned(points: &[Vector], radius: f64) -> Self {
        Self { points: points.iter().step_by(points.len().div_ceil(MOST_DOTS).max(1)).copied().collect(), radius }
    }
}

/// The links, and the one that carries the tool with the tool's pose on it.
pub(super) fn links(scene: &Scene) -> (Vec<Link>, (usize, Pose)) {
    let (rig, start) = (&scene.rig, &scene.rig.robot.start);
    let (model, kinematics, tool) = (&rig.model, rig.kinematics(), rig.tool_pose(start));
    let base = kinematics.base_joints();
    let carriage = |channel: usize| Link {
        parent: channel.checked_sub(1),
        pose: Pose::translation(start[0], start[1], 0.0),
        drive: Some(Drive { channel, rate: Vector::ith(channel, 1.0), slides: channel < 2 }),
        ..Link::default()
    };
    let drive = |index: usize, pose: &Pose, is_in_hand: bool| {
        let joint = Some(&model.joints()[index]).filter(|joint| joint.kind != JointKind::Fixed)?;
        let leader = joint.mimic.unwrap_or(Mimic { joint: index, multiplier: 1.0, offset: 0.0 });
        let slides = joint.kind == JointKind::Prismatic;
        let name = &model.joints()[leader.joint].name;
        if let Some(channel) = kinematics.variables().iter().position(|variable| variable.name == *name) {
            return Some(Drive { channel, rate: joint.axis * leader.multiplier, slides });
        }
        // A finger is a locked slide in the hand that is in line with the closing axis.
        let Grip::Parallel { closing, .. } = rig.gripper.grip else { return None };
        let axis = pose * joint.axis;
        let inward = (tool.translation.vector - pose.translation.vector).dot(&axis);
        let is_finger = slides && is_in_hand && axis.dot(&(tool * closing)).abs() > 0.99 && inward.abs() > 1e-4;
        is_finger.then(|| Drive { channel: start.len(), rate: joint.axis * inward.signum(), slides })
    };
    let link = |(index, link): (usize, &tampr_robot::Link)| {
        let (mounting, joint) = (kinematics.link(index), index.checked_sub(1));
        let (pose, is_in_hand) = (kinematics.pose(start, &mounting), mounting.frame == rig.tool.frame);
        Link {
            name: link.name.clone(),
            parent: joint.map(|joint| base + model.joints()[joint].parent).or(base.checked_sub(1)),
            pose,
            drive: joint.and_then(|joint| drive(joint, &pose, is_in_hand)),
            visuals: link.visuals.clone(),
            shapes: link.parts.iter().cloned().map(uncolored).collect(),
            is_in_hand,
        }
    };
    let links: Vec<Link> = (0..base).map(carriage).chain(model.links().iter().enumerate().map(link)).collect();
    // The first link of the hand is no finger, so a load that rides on it stays still while they close.
    let hand = links.iter().position(|link| link.is_in_hand).unwrap_or(0);
    let tool = links[hand].pose.inv_mul(&tool);
    (links, (hand, tool))
}

pub(super) fn bodies(scene: &Scene) -> Vec<Prop> {
    let prop = |(index, body): (usize, &crate::Body)| {
        let (mut shapes, mut clouds) = (Vec::new(), Vec::new());
        for part in &body.parts {
            shapes.extend(part.solid().map(uncolored));
            if let Geometry::Cloud(cloud) = &part.geometry {
                clouds.push((cloud.preview.clone(), part.pose));
            }
        }
        let (name, is_movable) = (body.name.clone(), index < scene.movable_count);
        Prop { name, is_movable, pose: body.pose(), color: body.color, absences: Vec::new(), shapes, clouds }
    };
    scene.bodies.iter().enumerate().map(prop).collect()
}

pub(super) fn regions(scene: &Scene) -> Vec<Area> {
    let area = |it: &crate::Region| Area { name: it.name.clone(), pose: it.pose(), size: it.size, color: it.color };
    scene.regions.iter().map(area).collect()
}

fn uncolored(Part { shape, pose }: Part) -> Visual {
    Visual { figure: Figure::Shape(shape), pose, color: None }
}
