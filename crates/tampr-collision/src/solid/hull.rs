//! The convex hull of some points.

use std::collections::BTreeSet;

use parry3d_f64::transformation::try_convex_hull;
use tampr_robot::math::Vector;

/// How far a point may be outside its hull, as a share of the size of the whole.
const ROUNDING: f64 = 1e-5;
/// The hull of more points than this is coarsened, since each of its corners slows every exact test. That grows it by this
/// share of its size.
const FEW: usize = 256;
const COARSENESS: f64 = 0.002;

/// The triangles of a hull that is grown by at least `margin` along each axis. Proofs rest on it, so each of its faces is
/// measured against every point. There is none if it has no volume.
pub fn enclosing_hull(points: &[Vector], margin: f64) -> Option<Vec<[Vector; 3]>> {
    let furthest = |points: &[Vector], way: &Vector| {
        points
            .iter()
            .map(|it| it.dot(way))
            .zip(0..)
            .fold((f64::MIN, 0), |best, it| if it.0 > best.0 { it } else { best })
    };
    let axes = [0, 1, 2].map(|axis| Vector::ith(axis, 1.0));
    let size = axes.iter().map(|way| furthest(points, way).0 + furthest(points, &-way).0).fold(0.0, f64::max);
    let (mut kept, growth) = if points.len() <= FEW {
        (BTreeSet::from_iter(0..points.len()), margin)
    } else {
        let ways = (0..27).map(|it| Vector::from([it % 3, it / 3 % 3, it / 9].map(|it| f64::from(it - 1))));
        (ways.map(|way| furthest(points, &way).1).collect(), margin + COARSENESS * size)
    };
    loop {
        let triangles = grown_hull(&Vec::from_iter(kept.iter().map(|&it| points[it])), growth);
        // A sliver's normal is mostly rounding, so the whole hull's reach along that counts.
        let outside = Vec::from_iter(triangles.iter().filter_map(|triangle| {
            let way = normal(triangle).try_normalize(0.0)?;
            let (reach, point) = furthest(points, &way);
            let is_beyond = |corners: &[Vector]| reach + margin - ROUNDING * size > furthest(corners, &way).0;
            (is_beyond(triangle) && is_beyond(triangles.as_flattened())).then_some(point)
        }));
        if outside.iter().all(|point| kept.contains(point)) {
            let volume: f64 = triangles.iter().map(|it| normal(it).dot(&(it[0] - points[0]))).sum();
            return (outside.is_empty() && volume > ROUNDING.powi(2) * size.powi(3)).then_some(triangles);
        }
        kept.extend(outside);
    }
}

/// The hull of a cube about each point, whose half-side is `growth`.
fn grown_hull(points: &[Vector], growth: f64) -> Vec<[Vector; 3]> {
    let corner = |bits: usize| Vector::from_fn(|axis, _| if bits >> axis & 1 == 1 { growth } else { -growth });
    let corners = if growth > 0.0 { 8 } else { 1 };
    hull_triangles(&Vec::from_iter(points.iter().flat_map(|point| (0..corners).map(move |bits| point + corner(bits)))))
}

fn normal([a, b, c]: &[Vector; 3]) -> Vector {
    (b - a).cross(&(c - a))
}

/// The hull's triangles, on which no proof may rest. There are none if the points are too few.
pub fn hull_triangles(points: &[Vector]) -> Vec<[Vector; 3]> {
    let points = Vec::from_iter(points.iter().map(|point| <[f64; 3]>::from(*point).into()));
    let (vertices, triangles) = try_convex_hull(&points).unwrap_or_default();
    triangles.iter().map(|corners| corners.map(|corner| vertices[corner as usize].to_array().into())).collect()
}
