//! Cuts a mesh into convex pieces, since MuJoCo collides only with a mesh's hull.

use parry3d_f64::math::Vector as Point;
use parry3d_f64::transformation::try_convex_hull;
use parry3d_f64::transformation::vhacd::{VHACD, VHACDParameters};
use tampr_robot::Mesh;
use tampr_robot::math::Vector;

/// A mesh is taken for its hull if their areas and their volumes are within this share of each other. Only the deep
/// hollows of a link that touches nothing matter.
const FINE_SLACK: f64 = 0.03;
const COARSE_SLACK: f64 = 0.4;
/// A concave mesh with no more triangles than this keeps its exact surface, with a plate behind each triangle.
const MOST_PLATES: usize = 2000;
const PLATE_DEPTH: f64 = 0.002;
/// MuJoCo refuses a piece with no volume. These are in square and in cubic metres.
const LEAST_AREA: f64 = 1e-8;
const LEAST_VOLUME: f64 = 1e-11;

/// The corners of each piece. Shallow hollows are filled, unless the mesh `is_touched`.
pub(super) fn pieces(mesh: &Mesh, is_touched: bool) -> Vec<Vec<Vector>> {
    let (area, volume) = measure(mesh.vertices(), mesh.triangles());
    let slack = if is_touched { FINE_SLACK } else { COARSE_SLACK };
    let is_near = |own: f64, hull: f64| (own / hull - 1.0).abs() <= slack;
    match hull(mesh.vertices()) {
        Some((corners, sizes)) if is_near(area, sizes.0) && is_near(volume.abs(), sizes.1) => vec![corners],
        Some(_) if mesh.triangles().len() > MOST_PLATES => {
            let points = points(mesh.vertices());
            let parts = VHACD::decompose(&VHACDParameters::default(), &points, mesh.triangles(), true);
            let hulls = parts.compute_exact_convex_hulls(&points, mesh.triangles());
            hulls.iter().filter_map(|(corners, _)| Some(hull(&vectors(corners))?.0)).collect()
        }
        _ => mesh.triangles().iter().filter_map(|it| plate(corners(mesh.vertices(), it), volume.signum())).collect(),
    }
}

/// A thin solid on the inner side of a triangle. `winding` is -1 if the mesh's triangles face inward.
fn plate(corners: [Vector; 3], winding: f64) -> Option<Vec<Vector>> {
    let [a, b, c] = corners;
    let inward = (b - a).cross(&(c - a)).try_normalize(2.0 * LEAST_AREA)? * -winding * PLATE_DEPTH;
    Some(corners.into_iter().chain(corners.map(|corner| corner + inward)).collect())
}

/// The corners of the hull of some points, with its area and its volume, unless it is flat.
fn hull(vertices: &[Vector]) -> Option<(Vec<Vector>, (f64, f64))> {
    let (corners, triangles) = try_convex_hull(&points(vertices)).ok()?;
    let corners = vectors(&corners);
    let sizes = measure(&corners, &triangles);
    (sizes.1 > LEAST_VOLUME).then_some((corners, sizes))
}

/// The area and the signed volume of a surface.
fn measure(vertices: &[Vector], triangles: &[[u32; 3]]) -> (f64, f64) {
    let middle = vertices.iter().sum::<Vector>() / vertices.len() as f64;
    triangles.iter().map(|it| corners(vertices, it)).fold((0.0, 0.0), |(area, volume), [a, b, c]| {
        let normal = (b - a).cross(&(c - a));
        (area + normal.norm() / 2.0, volume + normal.dot(&(a - middle)) / 6.0)
    })
}

fn corners(vertices: &[Vector], triangle: &[u32; 3]) -> [Vector; 3] {
    triangle.map(|corner| vertices[corner as usize])
}

fn points(vectors: &[Vector]) -> Vec<Point> {
    vectors.iter().map(|it| Point::new(it.x, it.y, it.z)).collect()
}

fn vectors(points: &[Point]) -> Vec<Vector> {
    points.iter().map(|it| Vector::new(it.x, it.y, it.z)).collect()
}
