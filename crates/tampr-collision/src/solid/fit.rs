//! Fits a box and a row of balls around a mesh, and a box around a cloud.

use nalgebra::{Matrix3, Rotation3, UnitQuaternion};
use tampr_robot::math::{Pose, Vec3, Vector};

use super::{Rounded, Solid, Tree, corners_of, enclosing_ball};
use crate::exact;

const MAX_BALLS: f64 = 10.0;
/// The thickness of a slice, as a share of the mesh's width. Thinner slices give tighter balls.
const SLICE_ASPECT: f64 = 0.4;

/// Two balls about one centre. The outer one holds a slice of a mesh, and the inner one lies inside the mesh.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Ball {
    pub(crate) centre: Vec3<f32>,
    pub(crate) outer: f32,
    /// Negative infinity if the centre is not known to be inside.
    pub(crate) inner: f32,
}

/// The mesh as a solid, and that solid's pose in the mesh's frame.
pub(super) fn mesh(vertices: &[Vector], triangles: &[[u32; 3]]) -> (Pose, Solid) {
    let boxes = [UnitQuaternion::identity(), principal_axes(vertices)].map(|axes| box_along(axes, vertices));
    let surface = |half: Vector| half.x * half.y + half.y * half.z + half.z * half.x;
    let (pose, half) = if surface(boxes[1].1) < 0.95 * surface(boxes[0].1) { boxes[1] } else { boxes[0] };
    let vertices: Vec<Vector> = vertices.iter().map(|&at| pose.inverse_transform_point(&at.into()).coords).collect();
    let tree = Tree::of_triangles(&vertices, triangles);
    let hull = exact::Hull::new(&vertices);

    let axis = half.imax();
    let width = half[(axis + 1) % 3].max(half[(axis + 2) % 3]);
    let count = (half[axis] / (width * SLICE_ASPECT).max(1e-9)).ceil().clamp(1.0, MAX_BALLS);
    let cut = |index: usize| half[axis] * (2.0 * index as f64 / count - 1.0);
    // The hull has far fewer triangles than a detailed mesh, and holds it.
    let (corners, faces) =
        hull.as_ref().map_or((&vertices[..], triangles), |hull| (&hull.corners[..], &hull.faces[..]));
    let slices = (0..count as usize).map(|index| slice(corners, faces, axis, [cut(index), cut(index + 1)]));
    let balls = slices.filter_map(|corners| enclosing_ball(&corners)).map(|(centre, outer)| Ball {
        centre: Vec3::<f64>::from(centre).map(|coordinate| coordinate as f32),
        outer: outer as f32,
        inner: if tree.encloses(centre.into()) {
            exact::distance_to_triangles(&tree, centre) as f32
        } else {
            f32::NEG_INFINITY
        },
    });
    let solid = Solid {
        bound: Rounded::new(half, 0.0, 0.0),
        radius: corners.iter().map(Vector::norm).fold(0.0, f64::max).into(),
        balls: balls.collect(),
        hull: hull.as_ref().map(|hull| exact::Corners::new(&hull.corners)).unwrap_or_default(),
        tree: hull.is_none_or(|hull| !hull.is_filled_by(&tree)).then_some(tree),
    };
    (pose, solid)
}

/// Balls about some points as a solid, and that solid's pose in the points' frame.
pub(super) fn cloud(points: &[Vector], radius: f64) -> (Pose, Solid) {
    let (pose, half) = box_along(UnitQuaternion::identity(), points);
    let tree = Tree::of_points(points.iter().map(|point| point - pose.translation.vector), radius);
    (pose, Solid { tree: Some(tree), ..Solid::primitive(Rounded::new(half, 0.0, radius)) })
}

fn principal_axes(vertices: &[Vector]) -> UnitQuaternion<f64> {
    let mean = vertices.iter().sum::<Vector>() / vertices.len() as f64;
    let scatter: Matrix3<f64> = vertices.iter().map(|vertex| (vertex - mean) * (vertex - mean).transpose()).sum();
    let axes = scatter.symmetric_eigen().eigenvectors;
    let (x, y) = (axes.column(0).into_owned(), axes.column(1).into_owned());
    UnitQuaternion::new_normalize(*UnitQuaternion::from(Rotation3::from_basis_unchecked(&[x, y, x.cross(&y)])))
}

/// The pose and half-sizes of the smallest box with these axes.
fn box_along(axes: UnitQuaternion<f64>, vertices: &[Vector]) -> (Pose, Vector) {
    let (low, high) = corners_of(vertices.iter().map(|vertex| axes.inverse_transform_vector(vertex)));
    (Pose::from_parts((axes * (low + high) / 2.0).into(), axes), (high - low) / 2.0)
}

/// Points, as balls with no size, whose hull holds the part of the mesh between two planes.
fn slice(vertices: &[Vector], triangles: &[[u32; 3]], axis: usize, [low, high]: [f64; 2]) -> Vec<(Vector, f64)> {
    let planes = [low - 1e-9, high + 1e-9];
    let mut corners: Vec<Vector> =
        vertices.iter().copied().filter(|at| (planes[0]..=planes[1]).contains(&at[axis])).collect();
    for edge in triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]) {
        let [from, to] = edge.map(|corner| vertices[corner as usize]);
        let crossed = planes.into_iter().filter(|&plane| (from[axis] < plane) != (to[axis] < plane));
        corners.extend(crossed.map(|plane| from.lerp(&to, (plane - from[axis]) / (to[axis] - from[axis]))));
    }
    corners.into_iter().map(|corner| (corner, 0.0)).collect()
}
