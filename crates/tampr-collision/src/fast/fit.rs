//! Fits a box and a row of balls around a mesh.

use nalgebra::{Matrix3, Rotation3, UnitQuaternion};
use tampr_robot::Mesh;
use tampr_robot::math::{Pose, Vec3, Vector};

use crate::exact::Cell;
use crate::solid::{Rounded, Solid};

const MAX_BALLS: f64 = 10.0;
/// The thickness of a slice, as a share of the mesh's width. Thinner slices give tighter balls.
const SLICE_ASPECT: f64 = 0.4;
const CENTRING_STEPS: usize = 48;

/// Two balls about one centre. The outer one holds a slice of a mesh, and the inner one lies inside the mesh.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Ball {
    pub(crate) centre: Vec3<f32>,
    pub(crate) outer: f32,
    /// Negative infinity if the centre is not known to be inside.
    pub(crate) inner: f32,
}

/// The mesh as a solid, and that solid's pose in the mesh's frame.
pub(crate) fn fit(mesh: &Mesh) -> (Pose, Solid) {
    let boxes =
        [UnitQuaternion::identity(), principal_axes(mesh.vertices())].map(|axes| box_along(axes, mesh.vertices()));
    let surface = |half: Vector| half.x * half.y + half.y * half.z + half.z * half.x;
    let (pose, half) = if surface(boxes[0].1) <= surface(boxes[1].1) { boxes[0] } else { boxes[1] };
    let vertices: Vec<Vector> =
        mesh.vertices().iter().map(|&at| pose.inverse_transform_point(&at.into()).coords).collect();

    let axis = half.imax();
    let width = half[(axis + 1) % 3].max(half[(axis + 2) % 3]);
    let count = (half[axis] / (width * SLICE_ASPECT).max(1e-9)).ceil().clamp(1.0, MAX_BALLS);
    let cut = |index: usize| half[axis] * (2.0 * index as f64 / count - 1.0);
    let slices =
        (0..count as usize).map(|index| slice(&vertices, mesh.triangles(), axis, [cut(index), cut(index + 1)]));
    let (centres, radii): (Vec<Vector>, Vec<f64>) = slices.filter_map(|corners| enclosing_ball(&corners)).unzip();

    let (exact, depths) = Cell::mesh(&vertices, mesh.triangles(), &centres);
    let balls = centres.iter().zip(radii).zip(depths).map(|((&centre, outer), inner)| Ball {
        centre: Vec3::<f64>::from(centre).map(|coordinate| coordinate as f32),
        outer: outer as f32,
        inner: if inner > 0.0 { inner as f32 } else { f32::NEG_INFINITY },
    });
    let radius = vertices.iter().map(Vector::norm).fold(0.0, f64::max);
    (pose, Solid { bound: Rounded::new(half, 0.0, 0.0), radius: radius.into(), balls: balls.collect(), exact })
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

fn corners_of(points: impl Iterator<Item = Vector>) -> (Vector, Vector) {
    points.fold((Vector::repeat(f64::MAX), Vector::repeat(f64::MIN)), |(low, high), at| (low.inf(&at), high.sup(&at)))
}

/// Points whose hull holds the part of the mesh between two planes.
fn slice(vertices: &[Vector], triangles: &[[u32; 3]], axis: usize, [low, high]: [f64; 2]) -> Vec<Vector> {
    let planes = [low - 1e-9, high + 1e-9];
    let mut corners: Vec<Vector> =
        vertices.iter().copied().filter(|at| (planes[0]..=planes[1]).contains(&at[axis])).collect();
    for edge in triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]) {
        let [from, to] = edge.map(|corner| vertices[corner as usize]);
        let crossed = planes.into_iter().filter(|&plane| (from[axis] < plane) != (to[axis] < plane));
        corners.extend(crossed.map(|plane| from.lerp(&to, (plane - from[axis]) / (to[axis] - from[axis]))));
    }
    corners
}

/// A nearly smallest ball around the points, found by ever shorter steps towards the furthest one.
fn enclosing_ball(points: &[Vector]) -> Option<(Vector, f64)> {
    let (low, high) = corners_of(points.iter().copied());
    let mut centre = (low + high) / 2.0;
    let mut best = (centre, f64::MAX);
    for step in 0..CENTRING_STEPS {
        let distances = points.iter().map(|point| ((point - centre).norm_squared(), point));
        let (squared, furthest) = distances.max_by(|a, b| a.0.total_cmp(&b.0))?;
        if squared < best.1 {
            best = (centre, squared);
        }
        centre = centre.lerp(furthest, 1.0 / (2 * step + 12) as f64);
    }
    Some((best.0, best.1.sqrt()))
}
