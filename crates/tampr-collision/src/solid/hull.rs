//! The convex hull of some points, for finding the sides that a body can stand on. No proof rests on it.

use parry3d_f64::transformation::try_convex_hull;
use tampr_robot::math::Vector;

/// The hull's triangles. There are none if the points are too few.
pub fn hull_triangles(points: &[Vector]) -> Vec<[Vector; 3]> {
    let points = Vec::from_iter(points.iter().map(|point| <[f64; 3]>::from(*point).into()));
    let (vertices, triangles) = try_convex_hull(&points).unwrap_or_default();
    triangles.iter().map(|corners| corners.map(|corner| vertices[corner as usize].to_array().into())).collect()
}
