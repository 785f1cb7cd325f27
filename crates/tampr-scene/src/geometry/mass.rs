//! The volume and centroid of a body's parts, from which its mass and centre of mass follow unless they are given.

use std::f64::consts::PI;

use tampr_robot::math::Vector;

use super::{Geometry, Part, Primitive};

/// A mesh that encloses nothing is weighed as a shell this thick, in metres.
const SHELL_THICKNESS: f64 = 0.002;

/// The volume of some parts, and their centroid in the body's frame. Where parts overlap, both count.
pub(super) fn volume_and_centroid(parts: &[Part]) -> (f64, Vector) {
    let each = parts.iter().map(|part| {
        let (volume, centroid) = match &part.geometry {
            Geometry::Primitive(primitive) => (primitive_volume(*primitive), Vector::zeros()),
            Geometry::Mesh(mesh) => mesh.volume_and_centroid(),
            Geometry::Cloud(_) => (0.0, Vector::zeros()),
        };
        (volume, part.pose.transform_point(&centroid.into()).coords)
    });
    weighted_mean(each)
}

fn primitive_volume(primitive: Primitive) -> f64 {
    match primitive {
        Primitive::Box { half } => 8.0 * half.product(),
        Primitive::Cylinder { radius, half_length } => 2.0 * PI * radius * radius * half_length,
        Primitive::Capsule { radius, half_length } => PI * radius * radius * (2.0 * half_length + 4.0 * radius / 3.0),
    }
}

/// A mesh is weighed as the solid that it encloses, or as a shell if it is open or its triangles do not all face one way.
pub(super) fn of_mesh(vertices: &[Vector], triangles: &[[u32; 3]]) -> (f64, Vector) {
    let apex = vertices[0];
    let triangles = || triangles.iter().map(|triangle| triangle.map(|corner| vertices[corner as usize] - apex));
    let normal = |[a, b, c]: [Vector; 3]| (b - a).cross(&(c - a)) / 2.0;
    let (area, middle) = weighted_mean(triangles().map(|it| (normal(it).norm(), it.iter().sum::<Vector>() / 3.0)));
    let (volume, centroid) = weighted_mean(triangles().map(|[a, b, c]| (a.cross(&b).dot(&c) / 6.0, (a + b + c) / 4.0)));
    // The normals of a closed surface cancel out.
    let is_closed = triangles().map(normal).sum::<Vector>().norm() <= 1e-6 * area;
    if is_closed && volume.abs() > 1e-6 * area {
        (volume.abs(), apex + centroid)
    } else {
        (area * SHELL_THICKNESS, apex + middle)
    }
}

/// The sum of the weights, and the weighted mean of the points.
fn weighted_mean(points: impl Iterator<Item = (f64, Vector)>) -> (f64, Vector) {
    let (total, sum) =
        points.fold((0.0, Vector::zeros()), |(total, sum), (weight, at)| (total + weight, sum + at * weight));
    (total, if total == 0.0 { sum } else { sum / total })
}
