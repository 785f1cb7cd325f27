//! Verdicts on a solid against the triangles of a concave mesh, or the points of a cloud.

use fearless_simd::prelude::*;
use smallvec::{SmallVec, smallvec};
use tampr_robot::math::{Frame, Lift, Mask, Vec3, Wide, below};

use super::rounded::separate;
use super::{Thresholds, Verdict};
use crate::solid::{Ball, Item, Node, Rounded, Solid, Tree, Triangle};

/// A lane that is not surely clear may yet be surely hit. In a fine mesh that takes thousands of leaves to rule out, so
/// after this many it is left in doubt.
const LEAVES_IN_DOUBT: usize = 24;

/// A bound on the rounding of a distance to a triangle, as a share of the mesh's largest coordinate.
const ROUNDING: f32 = 8.0 * f32::EPSILON;

/// Judges `solid`, at `pose` in the frame of `tree`, against its triangles or points alone in the lanes `live`.
#[inline(never)]
pub(super) fn descend<S: Simd>(
    solid: &Solid,
    pose: &Frame<Wide<S>>,
    tree: &Tree,
    live: Mask,
    limits: Thresholds,
) -> Verdict {
    pose.origin.x.simd.vectorize(
        #[inline(always)]
        || {
            let size = tree.nodes[0].half;
            let error = ROUNDING * size.x.max(size.y).max(size.z) as f32;
            let limits = limits.grown(tree.rounding as f32).blurred(error);
            let whole = [Ball { centre: Vec3::default(), outer: solid.radius.fast, inner: inner_radius(solid) }];
            let balls = if solid.balls.is_empty() { &whole[..] } else { &solid.balls };
            let (mut verdict, mut leaves) = (Verdict::default(), 0);
            let mut open: SmallVec<[(u32, Mask); 32]> = smallvec![(0, live)];
            while let Some((index, lanes)) = open.pop() {
                let settled = verdict.hit | if leaves < LEAVES_IN_DOUBT { 0 } else { verdict.unsure };
                let (node, lanes) = (&tree.nodes[index as usize], lanes & !settled);
                let lanes = if lanes == 0 { 0 } else { near_box(solid, pose, node, lanes, limits) };
                match node.children() {
                    _ if lanes == 0 => {}
                    Some(children) => open.extend(children.map(|child| (child, lanes))),
                    None => {
                        leaves += 1;
                        for slot in node.slots() {
                            let (near, hit) = test_item(solid, balls, pose, &tree.item(slot), limits, error);
                            (verdict.unsure, verdict.hit) = (verdict.unsure | near & lanes, verdict.hit | hit & lanes);
                        }
                    }
                }
            }
            Verdict { hit: verdict.hit, unsure: verdict.unsure & !verdict.hit }
        },
    )
}

fn inner_radius(solid: &Solid) -> f32 {
    let Rounded { half, disc, ball } = solid.bound;
    if solid.is_primitive() {
        (half.x.fast.min(half.y.fast) + disc.fast).min(half.z.fast) + ball.fast
    } else {
        f32::NEG_INFINITY
    }
}

#[inline(always)]
fn near_box<S: Simd>(solid: &Solid, pose: &Frame<Wide<S>>, node: &Node, lanes: Mask, limits: Thresholds) -> Mask {
    let bound = Rounded::new(node.half.into(), 0.0, 0.0);
    let pose = Frame { origin: pose.origin - lift(node.centre, pose.origin.x), ..*pose };
    let lanes = lanes & below(bound.squared_distance(pose.origin), limits.clear_squared(solid.radius.fast));
    if lanes == 0 {
        return 0;
    }
    let (nearest, gap, _) = separate(&solid.bound, &pose, &bound, pose.origin);
    let (_, converse, _) = separate(&bound, &pose.inverse(), &solid.bound, pose.unapply(nearest));
    lanes & below(gap.max(converse), limits.gap)
}

/// The lanes in which a point or a triangle is near the solid, and those in which it hits it.
#[inline(always)]
fn test_item<S: Simd>(
    solid: &Solid,
    balls: &[Ball],
    pose: &Frame<Wide<S>>,
    item: &Item,
    limits: Thresholds,
    error: f32,
) -> (Mask, Mask) {
    let like = pose.origin.x;
    let (mut near, mut hit) = (0, 0);
    let first = lift(item.corners()[0], like);
    let squared = solid.bound.squared_distance(pose.unapply(first));
    if solid.is_primitive() {
        hit = below(solid.bound.distance(pose.unapply(first)), limits.hit);
    }
    let triangle = match *item {
        Item::Triangle(triangle) => Some(Facet { triangle, normal: triangle.normal().unwrap_or_default().into() }),
        Item::Point(_) => None,
    };
    let is_bound_near = match &triangle {
        None => below(squared, limits.clear_squared(solid.bound.ball.fast)),
        Some(triangle) => {
            let normal = lift(triangle.normal, like);
            below((pose.origin - first).dot(normal).abs() - solid.bound.reach(pose.unrotate(normal)), limits.gap)
        }
    };
    for ball in if is_bound_near == 0 { &[] } else { balls } {
        let centre = pose.apply(ball.centre.lift(like));
        let squared = match &triangle {
            Some(triangle) => triangle.squared_distance(centre, error),
            None => (centre - first).dot(centre - first),
        };
        near |= below(squared, limits.clear_squared(ball.outer));
        hit |= below(squared, limits.hit_squared(ball.inner));
    }
    (near & is_bound_near, hit)
}

struct Facet {
    triangle: Triangle,
    /// Zero if the triangle's corners lie on a line.
    normal: Vec3<f64>,
}

impl Facet {
    /// The squared distance, which is right to within `error`.
    #[inline(always)]
    fn squared_distance<S: Simd>(&self, point: Vec3<Wide<S>>, error: f32) -> Wide<S> {
        let like = point.x;
        let (mut to_edges, mut inward) = (like.lift(f32::MAX), like.lift(f32::MAX));
        for [from, to] in self.triangle.edges() {
            let (edge, offset) = (to - from, point - lift(from, like));
            let share = (offset.dot(lift(edge, like)) * (1.0 / edge.dot(edge).max(1e-24)) as f32).max(0.0).min(1.0);
            let across = lift(edge, like).times_plus(-share, offset);
            to_edges = to_edges.min(across.dot(across));
            // Without this margin, rounding could put a point that is far beyond the tip of a sliver over its face.
            let margin = (edge.x.abs() + edge.y.abs() + edge.z.abs()) as f32 * (error / 4.0);
            inward = inward.min(offset.dot(lift(self.normal.cross(edge), like)) - margin);
        }
        let height = (point - lift(self.triangle.0[0], like)).dot(lift(self.normal, like));
        inward.simd_gt(0.0).select(height * height, to_edges)
    }
}

#[inline(always)]
fn lift<S: Simd>(vector: Vec3<f64>, like: Wide<S>) -> Vec3<Wide<S>> {
    Vec3 { x: vector.x as f32, y: vector.y as f32, z: vector.z as f32 }.lift(like)
}
