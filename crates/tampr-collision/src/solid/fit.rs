//! Fits boxes and hulls around vertices. Each is measured from all of them, so it encloses them by construction.

use nalgebra::{Matrix3, Rotation3, UnitQuaternion};
use tampr_robot::math::{Pose, Vec3, Vector};

use super::{Interior, Solid, Tree, Triangle, corners_of};
use crate::exact;

/// A mesh may be replaced by its hull only if the middle of each of its triangles is this near to the hull's surface.
const DENT_TOLERANCE: f64 = 4e-4;

/// The pose of a snug box around some vertices. It keeps to their own axes unless others are clearly better.
pub(super) fn snug_frame(vertices: &[Vector]) -> Pose {
    let plain = box_along(UnitQuaternion::identity(), vertices);
    let surface = |half: Vector| half.x * half.y + half.y * half.z + half.z * half.x;
    let principal = principal_axes(vertices).map(|axes| box_along(axes, vertices));
    principal.filter(|(_, half)| surface(*half) < 0.95 * surface(plain.1)).unwrap_or(plain).0
}

fn principal_axes(vertices: &[Vector]) -> Option<UnitQuaternion<f64>> {
    let mean = vertices.iter().sum::<Vector>() / vertices.len() as f64;
    let scatter: Matrix3<f64> = vertices.iter().map(|vertex| (vertex - mean) * (vertex - mean).transpose()).sum();
    let axes = scatter.try_symmetric_eigen(f64::EPSILON, 1000)?.eigenvectors;
    let (x, y) = (axes.column(0).into_owned(), axes.column(1).into_owned());
    let turn =
        UnitQuaternion::new_normalize(*UnitQuaternion::from(Rotation3::from_basis_unchecked(&[x, y, x.cross(&y)])));
    turn.norm().is_finite().then_some(turn)
}

/// The pose and half-sizes of the smallest box with these axes.
pub(super) fn box_along(axes: UnitQuaternion<f64>, vertices: &[Vector]) -> (Pose, Vector) {
    let (low, high) = corners_of(vertices.iter().map(|vertex| axes.inverse_transform_vector(vertex)));
    (Pose::from_parts((axes * (low + high) / 2.0).into(), axes), (high - low) / 2.0)
}

/// The half-sizes of the smallest box, and the radius of the smallest ball, that hold some points about the origin.
pub(super) fn about_origin(points: &[Vec3<f64>]) -> (Vector, f64) {
    let (half, squared) = points.iter().fold((Vector::zeros(), 0.0f64), |(half, squared), &point| {
        (half.sup(&Vector::from(point).abs()), squared.max(point.dot(point)))
    });
    (half, squared.sqrt())
}

/// Whether a mesh nearly fills `hull`, which is the hull of its vertices. A wrong "no" only costs time.
///
/// It does if it is one closed surface, and a short step out from the middle of each face leaves the hull.
pub(super) fn fills_hull(mesh: &Tree, interior: &Interior, hull: &Solid) -> bool {
    let is_on_hull = |(triangle, &facing): (Triangle, &i8)| {
        let is_outside = |normal: Vector| {
            let step = Vector::from(triangle.centre()) + normal * (f64::from(facing) * DENT_TOLERANCE);
            // The face's own plane usually shows this at once.
            let outward = Vec3::from(normal * f64::from(facing));
            hull.hull.furthest(outward).dot(outward) < outward.dot(step.into())
                || !exact::is_within(&Solid::default(), &[(&Pose::from(step)).into()], hull, 0.0)
        };
        facing == 0 || triangle.normal().is_some_and(is_outside)
    };
    interior.is_manifold && mesh.all_triangles().zip(&interior.facings).all(is_on_hull)
}
