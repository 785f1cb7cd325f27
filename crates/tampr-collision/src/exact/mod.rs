//! The authority: the true shapes, in `f64`. Only this module knows parry3d's types.
//!
//! parry3d's GJK only proposes a direction that separates two convex cells. They count as apart once their extents along
//! it have been measured here, so a search that fails or does not converge errs towards "touching".

pub mod audit;
mod cell;
mod corners;
mod gaps;
mod motion;
mod nudge;

use parry3d_f64::math::{Pose, Vector};
use parry3d_f64::query::gjk::{self, CsoPoint, GJKResult, VoronoiSimplex};
use parry3d_f64::shape::SupportMap;
use tampr_robot::math::{Frame, Vec3};

use cell::Cell;
pub(crate) use corners::Corners;
pub(crate) use gaps::Gaps;
pub(crate) use motion::Encounter;
use nudge::Pressed;

use crate::solid::{Node, Solid};

/// A bound on the rounding of a gap, as a share of the coordinates that it was measured from.
const ROUNDING: f64 = 1e-13;

/// How two solids touch.
enum Touch<'a> {
    /// These convex cells of the moving and the still solid do.
    Cells([Cell<'a>; 2]),
    /// A part of one lies inside the other.
    Inside,
}

/// Whether two solids at these world poses come within `distance` of each other, by more than their give.
pub(crate) fn touches([moving, still]: [&Solid; 2], [own, place]: [Frame<f64>; 2], distance: f64) -> bool {
    let pose = place.locate(&own);
    let can_be_parted = || Pressed { moving, still, distance, place }.can_be_parted(pose, &[pose], |_| None);
    is_within(moving, &[pose], still, distance) && !(moving.give + still.give > 0.0 && can_be_parted())
}

/// Whether `moving` comes within `distance` of `still` anywhere in the convex hull of its `poses`, which are in the
/// frame of `still`. For a concave mesh, each triangle has its own hull.
pub(crate) fn is_within(moving: &Solid, poses: &[Frame<f64>], still: &Solid, distance: f64) -> bool {
    touch(moving, poses, still, distance).is_some()
}

fn touch<'a>(moving: &'a Solid, poses: &[Frame<f64>], still: &'a Solid, distance: f64) -> Option<Touch<'a>> {
    let spread = poses.iter().map(|pose| to_parry(pose.origin - poses[0].origin).length()).fold(0.0, f64::max);
    // A nudge may have stretched the moving solid by the give.
    let radii = moving.radius.exact + still.radius.exact + moving.give + still.give;
    let (cells, axis) = ([moving, still].map(Cell::root), &mut None);
    if to_parry(poses[0].origin).length() > spread + radii + distance
        || !hulls_are_within(&cells[0], poses, &cells[1], distance, axis)
    {
        return None;
    }
    touching_contents(&cells[0], poses, &cells[1], distance, axis).map(Touch::Cells).or_else(|| {
        let is_inside = has_part_inside(moving, &poses[0], still) || has_part_inside(still, &undone(&poses[0]), moving);
        is_inside.then_some(Touch::Inside)
    })
}

/// The inverse of a pose whose axes are square to each other, but which a nudge may have scaled.
fn undone(pose: &Frame<f64>) -> Frame<f64> {
    let [x, y, z] = [pose.x, pose.y, pose.z].map(|axis| axis * axis.dot(axis).recip());
    Frame { x, y, z, origin: pose.origin }.inverse()
}

/// Given that their surfaces do not meet, whether a connected part of `solid` at `pose` is inside `container`.
fn has_part_inside(solid: &Solid, pose: &Frame<f64>, container: &Solid) -> bool {
    let Some(container) = container.contents.as_ref().filter(|contents| contents.has_interior()) else { return false };
    let Some(anchors) = solid.contents.as_ref().map(|contents| &contents.anchors) else {
        return container.encloses(pose.apply(solid.any_point()));
    };
    let is_near = |node: &Node| {
        let radius = to_parry(pose.rotate(node.half)).length();
        container.tree.nodes[0].distance(pose.apply(node.centre)) <= radius
    };
    anchors.slots_where(is_near).any(|slot| container.encloses(pose.apply(anchors.points[slot])))
}

/// Given that the hulls of two cells are within `distance`, two convex cells of their contents that are.
fn touching_contents<'a>(
    moving: &Cell<'a>,
    poses: &[Frame<f64>],
    still: &Cell<'a>,
    distance: f64,
    axis: &mut Option<Vector>,
) -> Option<[Cell<'a>; 2]> {
    let mut meet = |moving: &Cell<'a>, still: &Cell<'a>| {
        let is_near = hulls_are_within(moving, poses, still, distance, axis);
        is_near.then(|| touching_contents(moving, poses, still, distance, axis))?
    };
    match (moving.size(), still.size()) {
        (None, None) => Some([*moving, *still]),
        (own, theirs) if own > theirs => moving.find_in_children(|child| meet(child, still)),
        _ => still.find_in_children(|child| meet(moving, child)),
    }
}

/// `last_axis` is what separated the last two cells. It often separates their neighbours too.
fn hulls_are_within(
    moving: &Cell,
    poses: &[Frame<f64>],
    still: &Cell,
    distance: f64,
    last_axis: &mut Option<Vector>,
) -> bool {
    let distance = distance + moving.rounding + still.rounding;
    let swept = Swept { cell: moving, poses };
    let support = |direction| CsoPoint::from_shapes(&Pose::IDENTITY, &swept, still, direction);
    let separates = |axis: Vector, extremes: CsoPoint| {
        let scale = extremes.orig1.abs().element_sum() + extremes.orig2.abs().element_sum();
        -axis.dot(extremes.point) > distance * axis.length() + ROUNDING * (1.0 + scale)
    };
    if last_axis.is_some_and(|axis| separates(axis, support(axis))) {
        return false;
    }
    let towards =
        (still.centre() - to_parry(poses[0].apply(from_parry(moving.centre())))).try_normalize().unwrap_or(Vector::X);
    let first = support(towards);
    if separates(towards, first) {
        return false;
    }
    let mut simplex = VoronoiSimplex::new();
    simplex.reset(first);
    // GJK stops at the first direction that clears the distance, so ask for enough to clear the rounding too.
    let sought = distance + 1e3 * ROUNDING * (1.0 + first.orig1.length() + first.orig2.length());
    match gjk::closest_points(&Pose::IDENTITY, &swept, still, sought, false, &mut simplex) {
        GJKResult::NoIntersection(axis) => !separates(*last_axis.insert(axis), support(axis)),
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
