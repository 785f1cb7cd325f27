//! The *stances* of a body: the ways up in which it stays put on a level surface. Each is a direction in its own frame.

use std::f64::consts::TAU;

use ordered_float::OrderedFloat;
use tampr_collision::hull_triangles;
use tampr_robot::math::{Pose, Vector, rotation_onto};

use super::{Geometry, Part, Polygon, Primitive, RigidBody, way_up};

/// The cosine of a degree.
pub const LEVEL: f64 = 0.99985;
/// Its sine.
const SLOPE: f64 = 0.01745;
/// Points this near to the lowest one, in metres, touch the surface too.
const TOUCHING: f64 = 3e-4;
/// A circle is taken as a polygon of this many corners.
const CORNERS: usize = 32;
/// A stance must outlast a tilt with this tangent. The sides of those polygons just do not.
const STEADINESS: f64 = 0.1;
/// A body has no more stances than this. Those with the lowest centre of mass are kept.
const MOST_STANCES: usize = 12;

/// Which ways up a body may be put down.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Turning {
    /// Only as it starts, since nothing can tilt it.
    Never,
    /// As it starts, or on the nearest side if it starts leaning.
    Flat,
    /// In any stance.
    Free,
}

impl RigidBody {
    /// Whether it would stay at `pose` on a level surface, without even rocking by a degree.
    pub fn is_stable(&self, pose: &Pose) -> bool {
        let (feet, bottom) = (self.feet(pose), self.heights(pose)[0]);
        let corners = Vec::from_iter(feet.iter().flat_map(|foot| foot.corners(pose)));
        let Some(lowest) = corners.iter().min_by(|a, b| a.z.total_cmp(&b.z)) else { return false };
        let touches = |corner: &&Vector| corner.z - bottom <= 2.0 * TOUCHING + SLOPE * (*corner - lowest).norm();
        Polygon::hull(corners.iter().filter(touches).map(Vector::xy)).depth(self.centre_of_mass(pose).xy()) >= 0.0
    }

    /// Whether it is a turnable sphere about its origin, which stands as well any way up.
    pub fn is_ball(&self) -> bool {
        let is_sphere = |part: &Part| {
            matches!(part.geometry, Geometry::Primitive(Primitive::Capsule { half_length: 0.0, .. }))
                && part.pose.translation.vector == Vector::zeros()
        };
        matches!(&self.parts[..], [part] if is_sphere(part))
            && self.turning == Turning::Free
            && !(self.is_upright || self.is_container)
            && self.given_centre.is_none()
    }

    /// The way up to put it down, if it was taken from `pose` and nothing asks for another.
    pub fn resting_way(&self, pose: &Pose) -> Vector {
        let start = way_up(&self.pose);
        match self.turning {
            Turning::Free => self.nearest_stance(pose),
            // One that starts square on an axis of its own is meant to be that way up, even if it rocks.
            Turning::Flat if start.amax() < LEVEL && !self.is_upright => self.nearest_stance(&self.pose),
            _ => start,
        }
    }

    /// The way up that it may have which is nearest to that at `pose`. It may still lean as it began.
    pub fn nearest_way(&self, pose: &Pose) -> Vector {
        let (way, start, resting) = (way_up(pose), way_up(&self.pose), self.resting_way(pose));
        if resting.dot(&way) > start.dot(&way) { resting } else { start }
    }

    /// `pose`, turned as little as it takes to have `way` up.
    pub fn turned(pose: &Pose, way: &Vector) -> Pose {
        if *way == way_up(pose) { *pose } else { pose * rotation_onto(way, &way_up(pose)) }
    }

    fn nearest_stance(&self, pose: &Pose) -> Vector {
        let way = way_up(pose);
        if self.is_stable(pose) { way } else { self.stance_near(&way).unwrap_or(way) }
    }

    /// The stance that is nearest to a way up. A rod lies on any side.
    pub(crate) fn stance_near(&self, way: &Vector) -> Option<Vector> {
        let rolling = rod_axis(&self.parts).and_then(|axis| (way - axis * axis.dot(way)).try_normalize(1e-6));
        self.stances().chain(rolling).max_by(|a, b| a.dot(way).total_cmp(&b.dot(way)))
    }
}

/// The stances of some parts with this centre of mass. Of those that a rod rolls through, four are listed.
pub(super) fn find_stances(parts: &[Part], centre: Vector) -> Vec<Vector> {
    let triangles = hull_triangles(&Vec::from_iter(parts.iter().flat_map(outer_points)));
    let mut found = Vec::from_iter(triangles.iter().filter_map(|&[a, b, c]| {
        let normal = (b - a).cross(&(c - a)).try_normalize(1e-14)?;
        let edges = [[a, b], [b, c], [c, a]];
        let is_over = edges.iter().all(|[from, to]| (to - from).cross(&(centre - from)).dot(&normal) >= -1e-12);
        let height = normal.dot(&(centre - a));
        is_over.then(|| (height.abs(), normal * height.signum()))
    }));
    found.sort_by_cached_key(|it| OrderedFloat(it.0));
    let mut stances: Vec<Vector> = Vec::new();
    // A round mesh has a great many facets, all of them unsteady.
    for (height, way) in found.into_iter().take(MOST_STANCES * CORNERS) {
        let upright = rotation_onto(&way, &Vector::z());
        let corners = triangles.iter().flatten().map(|corner| upright * (corner - centre));
        let base = || Polygon::hull(corners.filter(|it| it.z <= TOUCHING - height).map(|it| it.xy()));
        if stances.iter().all(|known| known.dot(&way) < LEVEL) && base().depth(Default::default()) > STEADINESS * height
        {
            stances.push(way);
        }
    }
    stances.truncate(MOST_STANCES);
    let lying = [Vector::x(), Vector::y(), -Vector::x(), -Vector::y()].map(|side| parts[0].pose * side);
    stances.extend(rod_axis(parts).into_iter().flat_map(|_| lying));
    stances
}

/// The axis of a body that is one cylinder or capsule.
fn rod_axis(parts: &[Part]) -> Option<Vector> {
    let [part] = parts else { return None };
    matches!(part.geometry, Geometry::Primitive(Primitive::Cylinder { .. } | Primitive::Capsule { .. }))
        .then(|| part.pose * Vector::z())
}

/// Points of a part, in its body's frame, whose hull is nearly that of the part.
fn outer_points(part: &Part) -> Vec<Vector> {
    let ring = |radius: f64, z: f64| {
        let turns = (0..CORNERS).map(|corner| (TAU * corner as f64 / CORNERS as f64).sin_cos());
        turns.map(move |(y, x)| Vector::new(radius * x, radius * y, z))
    };
    let points: Vec<Vector> = match part.geometry {
        Geometry::Primitive(Primitive::Box { half }) => (0..8)
            .map(|bits| Vector::from_fn(|axis, _| if bits >> axis & 1 == 1 { half[axis] } else { -half[axis] }))
            .collect(),
        Geometry::Primitive(Primitive::Cylinder { radius, half_length }) => {
            ring(radius, -half_length).chain(ring(radius, half_length)).collect()
        }
        Geometry::Primitive(Primitive::Capsule { radius, half_length }) => {
            let latitudes = ring(radius, 0.0).filter(|point| point.x > -1e-9);
            latitudes.flat_map(|point| ring(point.x, point.y + half_length.copysign(point.y))).collect()
        }
        Geometry::Mesh(ref mesh) => mesh.vertices().to_vec(),
        Geometry::Cloud(_) => Vec::new(),
    };
    points.iter().map(|point| part.pose.transform_point(&(*point).into()).coords).collect()
}
