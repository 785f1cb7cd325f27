//! Works out a `[robot]` table from a robot's files alone.
//!
//! `jaws` finds grippers by moving joints and measuring the gap between the shapes that they carry. `tip` gives a tool to
//! an arm that has none. `arm` chooses one of those, its joints and its start, and `table` writes the result down.

mod arm;
mod jaws;
mod table;
mod tip;

use tampr_collision::Placed;
use tampr_robot::math::{Pose, Vector, rpy};
use tampr_robot::{Base, JointKind, Kinematics, Model, Shape};

use super::{Axis, Grip, Gripper, PreparedRobot};

/// A frame of the robot is taken for the tool point if it is this near to it across the approach, and along it.
const FRAME_GRACE: [f64; 2] = [0.002, 0.012];
/// The tip of a hand is what lies within this of its furthest point.
const TIP_LENGTH: f64 = 0.012;

/// A robot with its shapes fitted, to be measured in any pose.
struct Survey<'a> {
    model: &'a Model,
    shapes: &'a tampr_collision::Robot,
    /// For each link, the joints that move it.
    chains: Vec<Vec<usize>>,
}

/// A gripper, and how its joints are to be held.
#[derive(Clone)]
struct Hand {
    gripper: Gripper,
    /// The joints that move it as a whole, from the root outward.
    chain: Vec<usize>,
    /// The values at which its fingers are open.
    open: Vec<(usize, f64)>,
}

/// The links as they are at some values of the joints, in the frame of one of them.
struct Snapshot<'a> {
    survey: &'a Survey<'a>,
    poses: Vec<Pose>,
}

impl<'a> Survey<'a> {
    fn new(model: &'a Model, prepared: &'a PreparedRobot) -> Self {
        let chains = (0..model.links().len()).map(|link| model.moving_ancestors(link)).collect();
        Self { model, shapes: &prepared.shapes, chains }
    }

    /// The joints that are not among the `values` are at rest.
    fn snapshot(&self, frame: usize, values: &[(usize, f64)]) -> Snapshot<'_> {
        let mut all: Vec<f64> = self.model.joints().iter().map(tampr_robot::Joint::rest).collect();
        values.iter().for_each(|&(joint, value)| all[joint] = value);
        let kinematics = Kinematics::new(self.model, Base::Fixed(Pose::identity()), &[], &all);
        let poses =
            (0..self.chains.len()).map(|link| kinematics.link(frame).offset.inv_mul(&kinematics.link(link).offset));
        Snapshot { survey: self, poses: poses.collect() }
    }

    /// The links at the end of a chain that no further joint moves.
    fn palm(&self, chain: &[usize]) -> Vec<usize> {
        (0..self.chains.len()).filter(|&link| self.chains[link] == chain).collect()
    }

    /// Those, and all that they carry.
    fn beyond(&self, chain: &[usize]) -> Vec<usize> {
        (0..self.chains.len()).filter(|&link| self.chains[link].starts_with(chain)).collect()
    }

    fn is_free(&self, joint: usize) -> bool {
        self.model.joints()[joint].kind != JointKind::Fixed && self.model.joints()[joint].mimic.is_none()
    }

    /// A gripper with its tool at `point` in the frame of `link`. If the robot has a frame of its own there, that is named.
    fn gripper(&self, link: usize, point: Vector, approach: Vector, grip: Grip) -> Gripper {
        let (snapshot, links) = (self.snapshot(link, &[]), self.model.links());
        let placed = |link: usize, pose: Pose, position: Vector| {
            let snap = |direction: Vector| Some(pose.inverse_transform_vector(&direction)).and_then(nearest_axis);
            let grip = match grip {
                Grip::Parallel { closing, opening } => Grip::Parallel { closing: snap(closing)?.abs(), opening },
                Grip::Contact => grip,
            };
            let gripper = Gripper { approach: snap(approach)?, grip, ..Gripper::contact(&links[link].name, Axis::Z) };
            Some(gripper.offset(position.map(round).into(), [0.0; 3]))
        };
        let is_marker = |&other: &usize| {
            let away = snapshot.poses[other].translation.vector - point;
            let (along, across) = (away.dot(&approach), away.cross(&approach).norm());
            // A contact tool must not be inside the hand.
            let least = if matches!(grip, Grip::Contact) { -FRAME_GRACE[0] } else { -FRAME_GRACE[1] / 2.0 };
            links[other].parts.is_empty() && across <= FRAME_GRACE[0] && (least..=FRAME_GRACE[1]).contains(&along)
        };
        let markers = self.palm(&self.chains[link]).into_iter().filter(is_marker);
        let mut named = markers.filter_map(|it| placed(it, snapshot.poses[it], Vector::zeros()));
        named.next_back().or_else(|| placed(link, Pose::identity(), point)).unwrap_or_else(|| {
            let side = if let Grip::Parallel { closing, .. } = grip { closing } else { sideways(approach) };
            let turn = Pose::from_parts(point.into(), nalgebra::UnitQuaternion::face_towards(&approach, &side));
            let gripper = placed(link, turn, point).unwrap_or_else(|| Gripper::contact(&links[link].name, Axis::Z));
            Gripper { rpy: rpy(&turn).map(round), ..gripper }
        })
    }
}

impl Snapshot<'_> {
    /// The vertices of the links' meshes, and points on the outlines of their other shapes.
    fn points(&self, links: &[usize]) -> Vec<Vector> {
        let parts =
            links.iter().flat_map(|&link| self.survey.model.links()[link].parts.iter().map(move |it| (link, it)));
        let points = parts.flat_map(|(link, part)| {
            let (pose, [_, high]) = (self.poses[link] * part.pose, part.shape.bounds());
            let corners =
                (0..8).map(|bits| high.map_with_location(|axis, _, it| if bits >> axis & 1 == 0 { it } else { -it }));
            let local: Vec<Vector> = match &part.shape {
                Shape::Mesh(mesh) => mesh.vertices().to_vec(),
                Shape::Box(_) | Shape::Cylinder { .. } => corners.collect(),
                _ => axes().map(|axis| axis.component_mul(&high)).collect(),
            };
            local.into_iter().map(move |point| pose.transform_point(&point.into()).coords)
        });
        points.collect()
    }

    fn solids(&self, links: &[usize]) -> Vec<Placed> {
        links.iter().filter_map(|&link| Some(self.survey.shapes.form_of(link)?.at(&self.poses[link]))).collect()
    }
}

fn axes() -> impl Iterator<Item = Vector> {
    (0..6).map(Axis::unit)
}

/// The axis that a direction lies along, to within three degrees.
fn nearest_axis(direction: Vector) -> Option<Vector> {
    axes().find(|axis| axis.dot(&direction) > 3f64.to_radians().cos())
}

fn sideways(direction: Vector) -> Vector {
    direction.cross(&Vector::ith(direction.iamin(), 1.0)).normalize()
}

/// The least and the greatest of the points along a direction.
fn span(points: &[Vector], direction: Vector) -> [f64; 2] {
    let along = points.iter().map(|point| point.dot(&direction));
    along.fold([f64::INFINITY, f64::NEG_INFINITY], |[low, high], it| [low.min(it), high.max(it)])
}

/// The centre of the box around some points.
fn middle(points: &[Vector]) -> Vector {
    Vector::from_fn(|axis, _| span(points, Vector::ith(axis, 1.0)).iter().sum::<f64>() / 2.0)
}

/// The points that are nearly the furthest along a direction.
fn tips(points: &[Vector], direction: Vector) -> Vec<Vector> {
    let [_, reach] = span(points, direction);
    points.iter().copied().filter(|point| point.dot(&direction) > reach - TIP_LENGTH).collect()
}

fn cast(solids: &[Placed], origin: Vector, direction: Vector, range: f64) -> Option<f64> {
    solids.iter().filter_map(|solid| solid.cast(origin, direction, range)).reduce(f64::min)
}

/// To a tenth of a millimetre.
fn round(value: f64) -> f64 {
    (value * 1e4).round() / 1e4 + 0.0
}
