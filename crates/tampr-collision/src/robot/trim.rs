//! Cuts the part near a joint out of a shape.

use std::sync::Arc;

use tampr_robot::math::{Pose, Vector};
use tampr_robot::{Mesh, Part, Shape};

/// A triangle that crosses the zone's border is halved until its sides are shorter than this share of the radius.
const BORDER_DETAIL: f64 = 0.5;
/// This bounds the work on a huge triangle beside a tiny zone.
const MAX_HALVINGS: usize = 12;

/// The point that a joint turns about, or the line that it slides along.
#[derive(Clone, Copy)]
pub(super) struct Pivot {
    pub(super) point: Vector,
    /// The unit direction of the line, or zero for a point.
    pub(super) direction: Vector,
}

impl Pivot {
    /// The same pivot in a frame that is at `pose`.
    pub(super) fn seen_from(self, pose: &Pose) -> Self {
        Self {
            point: pose.inverse_transform_point(&self.point.into()).coords,
            direction: pose.inverse_transform_vector(&self.direction),
        }
    }

    /// Roughly the distance to a part: that to the box around it.
    pub(super) fn distance_to(self, part: &Part) -> f64 {
        let [low, high] = part.shape.bounds();
        let nearest = self.seen_from(&part.pose).nearest(low.lerp(&high, 0.5));
        (low - nearest).sup(&(nearest - high)).sup(&Vector::zeros()).norm()
    }

    /// What is left of a part without the zone within `radius` of the pivot. A primitive loses the whole box around the
    /// zone, so that what is left is primitives too. Of a mesh, only surface is left.
    pub(super) fn trim(self, part: &Part, radius: f64) -> Vec<Part> {
        if radius <= self.distance_to(part) {
            return vec![part.clone()];
        }
        let (pivot, [low, high]) = (self.seen_from(&part.pose), part.shape.bounds());
        let reach = (pivot.direction.abs() * high.norm()).add_scalar(radius);
        let zone = [-reach, reach].map(|offset| pivot.nearest(Vector::zeros()) + offset);
        // The stretches of the z axis, from `-end` to `end`, that are outside a cut.
        let stubs = |end: f64, [from, to]: [f64; 2]| {
            let stubs = [[-end, from], [to, end]].into_iter().filter(|[from, to]| from < to);
            stubs.map(|[from, to]| (to - from, Vector::z() * (from + to) / 2.0))
        };
        let rest: Vec<(Shape, Vector)> = match part.shape {
            Shape::Box(_) => boxes_outside([low, high], zone),
            Shape::Cylinder { radius, length } => {
                stubs(length / 2.0, [zone[0].z, zone[1].z].map(|z| z.clamp(low.z, high.z)))
                    .map(|(length, centre)| (Shape::Cylinder { radius, length }, centre))
                    .collect()
            }
            Shape::Capsule { radius, length } => stubs(length / 2.0, [zone[0].z - radius, zone[1].z + radius])
                .map(|(length, centre)| (Shape::Capsule { radius, length }, centre))
                .collect(),
            Shape::Sphere(_) => Vec::new(),
            Shape::Mesh(ref mesh) => {
                let mut kept = Vec::new();
                for triangle in mesh.triangles() {
                    let corners = triangle.map(|corner| mesh.vertices()[corner as usize]);
                    pivot.keep_outside(corners, radius, MAX_HALVINGS, &mut kept);
                }
                Mesh::new(kept).map(|mesh| (Shape::Mesh(Arc::new(mesh)), Vector::zeros())).into_iter().collect()
            }
        };
        rest.into_iter().map(|(shape, centre)| Part { shape, pose: part.pose * Pose::from(centre) }).collect()
    }

    fn keep_outside(self, mut corners: [Vector; 3], radius: f64, halvings: usize, kept: &mut Vec<[Vector; 3]>) {
        // Seen along a line, the line is a point at the origin.
        let seen = corners.map(|corner| corner - self.nearest(corner));
        let towards = (seen[0] + seen[1] + seen[2]).try_normalize(1e-12).unwrap_or_default();
        if seen.iter().all(|corner| corner.dot(&towards) >= radius) {
            return kept.push(corners);
        }
        let side = |first: usize| (seen[first] - seen[(first + 1) % 3]).norm();
        let longest = (0..3).max_by(|&a, &b| side(a).total_cmp(&side(b))).unwrap_or(0);
        if halvings > 0 && side(longest) > BORDER_DETAIL * radius && seen.iter().any(|corner| corner.norm() > radius) {
            corners.rotate_left(longest);
            let ([a, b, c], middle) = (corners, corners[0].lerp(&corners[1], 0.5));
            self.keep_outside([a, middle, c], radius, halvings - 1, kept);
            self.keep_outside([middle, b, c], radius, halvings - 1, kept);
        }
    }

    fn nearest(self, to: Vector) -> Vector {
        self.point + self.direction * self.direction.dot(&(to - self.point))
    }
}

/// Up to six boxes, each with its centre, that fill the part of one box that is outside another.
fn boxes_outside([mut low, mut high]: [Vector; 2], [cut_low, cut_high]: [Vector; 2]) -> Vec<(Shape, Vector)> {
    let mut boxes = Vec::new();
    let mut add = |low: Vector, high: Vector| boxes.push((Shape::Box((high - low).into()), low.lerp(&high, 0.5)));
    for axis in 0..3 {
        let moved = |mut corner: Vector, value: f64| {
            corner[axis] = value;
            corner
        };
        let [from, to] = [cut_low[axis], cut_high[axis]].map(|value| value.clamp(low[axis], high[axis]));
        if from > low[axis] {
            add(low, moved(high, from));
        }
        if to < high[axis] {
            add(moved(low, to), high);
        }
        (low[axis], high[axis]) = (from, to);
    }
    boxes
}
