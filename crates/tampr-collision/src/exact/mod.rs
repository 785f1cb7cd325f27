//! The authority: parry3d's GJK on the true shapes, in `f64`. Only this module knows parry3d's types.

pub mod audit;
mod cell;
mod corners;
mod mesh;
mod motion;

use parry3d_f64::math::{Pose, Vector};
use parry3d_f64::query::gjk::{self, CsoPoint, GJKResult, VoronoiSimplex};
use parry3d_f64::shape::SupportMap;
use tampr_robot::math::{Frame, Vec3};

use cell::Cell;
pub(crate) use corners::Corners;
pub use mesh::Surface;
pub(crate) use mesh::{Hull, distance_to_triangles};
pub(crate) use motion::Encounter;

use crate::solid::Solid;

/// Whether `moving` comes within `distance` of `still` anywhere in the convex hull of its `poses`, which are in the
/// frame of `still`. For a concave mesh, each triangle has its own hull.
pub(crate) fn is_within(moving: &Solid, poses: &[Frame<f64>], still: &Solid, distance: f64) -> bool {
    let spread = poses.iter().map(|pose| to_parry(pose.origin - poses[0].origin).length()).fold(0.0, f64::max);
    if to_parry(poses[0].origin).length() > spread + moving.radius.exact + still.radius.exact + distance {
        return false;
    }
    let encloses = |solid: &Solid, point| solid.tree.as_ref().is_some_and(|tree| tree.encloses(point));
    let cells = [moving, still].map(Cell::root);
    hulls_are_within(&cells[0], poses, &cells[1], distance)
        && (contents_are_within(&cells[0], poses, &cells[1], distance)
            || encloses(still, poses[0].apply(any_point(moving)))
            || encloses(moving, poses[0].unapply(any_point(still))))
}

/// A point that belongs to the solid.
pub(crate) fn any_point(solid: &Solid) -> Vec3<f64> {
    let corner = solid.tree.as_ref().and_then(|tree| Some(tree.items(&tree.nodes[0]).next()?[0]));
    corner.or(solid.hull.first()).unwrap_or_default()
}

/// Given that the hulls of two cells are within `distance`, whether their contents are.
fn contents_are_within(moving: &Cell, poses: &[Frame<f64>], still: &Cell, distance: f64) -> bool {
    let meet = |moving: &Cell, still: &Cell| {
        hulls_are_within(moving, poses, still, distance) && contents_are_within(moving, poses, still, distance)
    };
    match (moving.size(), still.size()) {
        (None, None) => true,
        (own, theirs) if own > theirs => moving.any_child(|child| meet(child, still)),
        _ => still.any_child(|child| meet(moving, child)),
    }
}

fn hulls_are_within(moving: &Cell, poses: &[Frame<f64>], still: &Cell, distance: f64) -> bool {
    let distance = distance + moving.rounding + still.rounding;
    let swept = Swept { cell: moving, poses };
    let support = |direction| CsoPoint::from_shapes(&Pose::IDENTITY, &swept, still, direction);
    let towards =
        (still.centre() - to_parry(poses[0].apply(from_parry(moving.centre())))).try_normalize().unwrap_or(Vector::X);
    let mut simplex = VoronoiSimplex::new();
    simplex.reset(support(towards));
    match gjk::closest_points(&Pose::IDENTITY, &swept, still, distance, false, &mut simplex) {
        // GJK also answers this, with the x axis, when it fails to converge.
        GJKResult::NoIntersection(axis) => axis == Vector::X && -axis.dot(support(axis).point) <= distance,
        _ => true,
    }
}

/// The convex hull of a cell at several poses.
struct Swept<'a> {
    cell: &'a Cell<'a>,
    poses: &'a [Frame<f64>],
}

impl SupportMap for Swept<'_> {
    fn local_support_point(&self, direction: Vector) -> Vector {
        let points = self.poses.iter().map(|pose| {
            let local = self.cell.local_support_point(to_parry(pose.unrotate(from_parry(direction))));
            to_parry(pose.apply(from_parry(local)))
        });
        furthest(points, direction)
    }
}

fn furthest(points: impl Iterator<Item = Vector>, direction: Vector) -> Vector {
    let (mut best, mut best_reach) = (Vector::ZERO, f64::NEG_INFINITY);
    for point in points {
        let reach = point.dot(direction);
        if reach > best_reach {
            (best, best_reach) = (point, reach);
        }
    }
    best
}

fn to_parry(vector: Vec3<f64>) -> Vector {
    Vector::new(vector.x, vector.y, vector.z)
}

fn from_parry(vector: Vector) -> Vec3<f64> {
    Vec3 { x: vector.x, y: vector.y, z: vector.z }
}
