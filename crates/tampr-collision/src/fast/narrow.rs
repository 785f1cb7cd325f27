//! Verdicts on one pair of solids, in every lane.

use fearless_simd::prelude::*;
use tampr_robot::math::{Frame, Lift, Mask, Wide, below};

use super::descend::descend;
use super::rounded::separate;
use super::{Thresholds, Verdict};
use crate::solid::Solid;

/// Judges `solid`, at `pose` in the frame of `other`, in the lanes `live`.
#[inline(always)]
pub(super) fn judge<S: Simd>(
    solid: &Solid,
    pose: Frame<Wide<S>>,
    other: &Solid,
    live: Mask,
    limits: Thresholds,
) -> Verdict {
    let mut verdict = Verdict { hit: 0, unsure: live };
    let (mut solids, mut pose) = ([solid, other], pose);
    if solid.balls.is_empty() && !other.balls.is_empty() {
        (solids, pose) = ([other, solid], pose.inverse());
    }
    if !solids[0].balls.is_empty() {
        let (near, hit) = test_balls(solids[0], &pose, solids[1], limits);
        verdict.refine(near, hit);
    }
    // Projecting a point back and forth between two convex shapes closes in on the line that best separates them.
    let are_primitive = solid.is_primitive() && other.is_primitive();
    let mut point = pose.origin;
    for _ in 0..4 {
        if verdict.unsure == 0 {
            return verdict;
        }
        let (nearest, gap, depth) = separate(&solids[0].bound, &pose, &solids[1].bound, point);
        verdict.refine(below(gap, limits.gap()), if are_primitive { below(depth, limits.hit) } else { 0 });
        (point, pose, solids) = (pose.unapply(nearest), pose.inverse(), [solids[1], solids[0]]);
    }

    let size = |solid: &Solid| solid.tree.as_ref().map(|_| solid.radius.fast);
    if size(solids[0]) > size(solids[1]) {
        (solids, pose) = ([solids[1], solids[0]], pose.inverse());
    }
    if let Some(tree) = solids[1].tree.as_ref().filter(|_| verdict.unsure != 0) {
        let within = descend(solids[0], &pose, tree, verdict.unsure, limits);
        verdict.refine(within.unsure, within.hit);
    }
    verdict
}

/// The lanes in which the mesh's outer balls are near `other`, and those in which its inner balls hit it.
#[inline(always)]
fn test_balls<S: Simd>(mesh: &Solid, pose: &Frame<Wide<S>>, other: &Solid, limits: Thresholds) -> (Mask, Mask) {
    let like = pose.origin.x;
    let (mut gap, mut depth) = (like.lift(1.0f32), like.lift(1.0f32));
    for ball in &mesh.balls {
        let centre = pose.apply(ball.centre.lift(like));
        if other.balls.is_empty() {
            let (squared, rounding) = (other.bound.squared_distance(centre), other.bound.ball.fast);
            gap = gap.min(squared - limits.clear_squared(ball.outer + rounding));
            depth = depth.min(squared - limits.hit_squared(ball.inner + rounding));
        }
        for theirs in &other.balls {
            let between = centre - theirs.centre.lift(like);
            let squared = between.dot(between);
            gap = gap.min(squared - limits.clear_squared(ball.outer + theirs.outer));
            depth = depth.min(squared - limits.hit_squared(ball.inner + theirs.inner));
        }
    }
    // The box around a cloud is not solid.
    (below(gap, 0.0), if other.is_primitive() || !other.balls.is_empty() { below(depth, 0.0) } else { 0 })
}
