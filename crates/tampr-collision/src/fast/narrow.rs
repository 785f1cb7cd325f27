//! Verdicts on one pair of solids, in every lane.

use fearless_simd::prelude::*;
use tampr_robot::math::{Frame, Lift, Mask, Wide, below, lanes_of};

use super::descend::descend;
use super::rounded::separate;
use super::{Thresholds, Verdict};
use crate::solid::{Contents, Solid};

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
    let (rounding, give) = (solid.bound.ball.fast + other.bound.ball.fast, (solid.give + other.give) as f32);
    let limits =
        Thresholds { hit: limits.hit - give, ..if rounding > 0.0 { limits.rounded(rounding) } else { limits } };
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
        verdict.refine(below(gap, limits.gap), if are_primitive { below(depth, limits.hit) } else { 0 });
        (point, pose, solids) = (pose.unapply(nearest), pose.inverse(), [solids[1], solids[0]]);
    }

    let size = |solid: &Solid| solid.contents.as_ref().map(|_| solid.radius.fast);
    if size(solids[0]) > size(solids[1]) {
        (solids, pose) = ([solids[1], solids[0]], pose.inverse());
    }
    if let Some(contents) = solids[1].contents.as_ref().filter(|_| verdict.unsure != 0) {
        let open = verdict.unsure;
        let within = descend(solids[0], &pose, &contents.tree, open, limits);
        verdict.refine(within.unsure, within.hit);
        // A solid that is clear of the surface may be wholly inside it, though perhaps by less than the give.
        let inside = enclosed(solids[0], &pose, contents, open & !within.unsure & !within.hit);
        *(if give > 0.0 { &mut verdict.unsure } else { &mut verdict.hit }) |= inside;
    }
    verdict
}

/// Those of the `lanes` in which a solid is inside a mesh. Its box and balls must be clear of the mesh's surface. They
/// are connected, so one point answers for every part of the solid.
#[inline(always)]
fn enclosed<S: Simd>(solid: &Solid, pose: &Frame<Wide<S>>, mesh: &Contents, lanes: Mask) -> Mask {
    if lanes == 0 || !mesh.has_interior() {
        return 0;
    }
    let (poses, point) = (pose.store(), solid.any_point());
    lanes_of(lanes).fold(0, |inside, lane| inside | Mask::from(mesh.encloses(poses.lane(lane).apply(point))) << lane)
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
