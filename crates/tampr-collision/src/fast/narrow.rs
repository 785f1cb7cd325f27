//! Verdicts on one pair of solids, in every lane.

use fearless_simd::prelude::*;
use tampr_robot::math::{Frame, Lift, Mask, Real, Vec3, Wide, below};

use crate::solid::{Rounded, Solid};

/// Lanes that are in neither mask are surely clear.
#[derive(Clone, Copy)]
pub(super) struct Verdict {
    pub(super) hit: Mask,
    pub(super) unsure: Mask,
}

/// Solids further apart than `clear` are clear, and solids that overlap by more than `slack` are hit.
#[derive(Clone, Copy)]
pub(super) struct Thresholds {
    pub(super) clear: f32,
    pub(super) slack: f32,
}

impl Verdict {
    #[inline(always)]
    fn refine(&mut self, near: Mask, hit: Mask) {
        self.hit |= self.unsure & hit;
        self.unsure &= near & !hit;
    }
}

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
    let are_primitive = solids[0].balls.is_empty();
    let mut point = pose.origin;
    for _ in 0..4 {
        if verdict.unsure == 0 {
            break;
        }
        let (nearest, gap, depth) = separate(&solids[0].bound, &pose, &solids[1].bound, point);
        verdict.refine(below(gap, limits.clear), if are_primitive { below(depth, -limits.slack) } else { 0 });
        (point, pose, solids) = (pose.unapply(nearest), pose.inverse(), [solids[1], solids[0]]);
    }
    verdict
}

/// The lanes in which the mesh's outer balls are near `other`, and those in which its inner balls hit it.
#[inline(always)]
fn test_balls<S: Simd>(mesh: &Solid, pose: &Frame<Wide<S>>, other: &Solid, limits: Thresholds) -> (Mask, Mask) {
    let like = pose.origin.x;
    let (mut gap, mut depth) = (like.lift(f32::MAX), like.lift(f32::MAX));
    for ball in &mesh.balls {
        let centre = pose.apply(ball.centre.lift(like));
        if other.balls.is_empty() {
            let distance = other.bound.distance(centre);
            (gap, depth) = (gap.min(distance - ball.outer), depth.min(distance - ball.inner));
        }
        for theirs in &other.balls {
            let between = centre - theirs.centre.lift(like);
            let distance = between.dot(between).sqrt();
            gap = gap.min(distance - (ball.outer + theirs.outer));
            depth = depth.min(distance - (ball.inner + theirs.inner));
        }
    }
    (below(gap, limits.clear), below(depth, -limits.slack))
}

/// Given a point of `shape`: the nearest point of `other`, a lower bound on the distance between the shapes, and an
/// upper bound that is negative only if they overlap. Points are in the frame of `other`, and ignore the balls.
#[inline(always)]
fn separate<S: Simd>(
    shape: &Rounded,
    pose: &Frame<Wide<S>>,
    other: &Rounded,
    point: Vec3<Wide<S>>,
) -> (Vec3<Wide<S>>, Wide<S>, Wide<S>) {
    let away = other.excess(point);
    let normal = away * away.dot(away).sqrt().max(1e-9).recip();
    let local = pose.unrotate(normal);
    let gap = pose.origin.dot(normal) - shape.reach(local) - other.reach(normal);
    let deepest = pose.apply(shape.support(-local));
    (point - away, gap, other.distance(deepest).min(other.distance(point)) - shape.ball.fast)
}

impl Rounded {
    /// The signed distance from a point to the surface.
    #[inline(always)]
    pub(super) fn distance<S: Simd>(&self, point: Vec3<Wide<S>>) -> Wide<S> {
        let x = point.x.abs() - self.half.x.fast;
        let y = point.y.abs() - self.half.y.fast;
        let z = point.z.abs() - self.half.z.fast;
        let mut squared = x.max(0.0).times_plus(x.max(0.0), y.max(0.0) * y.max(0.0));
        let mut radial = x.max(y);
        if self.disc.fast > 0.0 {
            radial = squared.sqrt() + radial.min(0.0) - self.disc.fast;
            squared = radial.max(0.0) * radial.max(0.0);
        }
        z.max(0.0).times_plus(z.max(0.0), squared).sqrt() + radial.max(z).min(0.0) - self.ball.fast
    }

    /// From the nearest point of the shape without its ball, to `point`.
    #[inline(always)]
    fn excess<S: Simd>(&self, point: Vec3<Wide<S>>) -> Vec3<Wide<S>> {
        let mut excess = point - self.clamp(point);
        if self.disc.fast > 0.0 {
            let radial = planar_length(excess).max(1e-9);
            let outside = (radial - self.disc.fast).max(0.0) / radial;
            (excess.x, excess.y) = (excess.x * outside, excess.y * outside);
        }
        excess
    }

    /// How far the shape reaches along a direction of at most unit length.
    #[inline(always)]
    fn reach<S: Simd>(&self, direction: Vec3<Wide<S>>) -> Wide<S> {
        let absolute = Vec3 { x: direction.x.abs(), y: direction.y.abs(), z: direction.z.abs() };
        let reach = absolute.dot(self.half.lift(direction.x)) + self.ball.fast;
        if self.disc.fast > 0.0 { planar_length(direction).mul_add(self.disc.fast, reach) } else { reach }
    }

    /// A point of the shape without its ball that is far along a direction: a corner, or the middle of a level edge.
    #[inline(always)]
    fn support<S: Simd>(&self, direction: Vec3<Wide<S>>) -> Vec3<Wide<S>> {
        let mut point = self.clamp(direction * direction.x.lift(100.0f32));
        if self.disc.fast > 0.0 {
            let scale = planar_length(direction).max(0.01).recip() * self.disc.fast;
            (point.x, point.y) = (direction.x.mul_add(scale, point.x), direction.y.mul_add(scale, point.y));
        }
        point
    }

    #[inline(always)]
    fn clamp<S: Simd>(&self, point: Vec3<Wide<S>>) -> Vec3<Wide<S>> {
        let half = self.half.lift(point.x);
        Vec3 {
            x: point.x.min(half.x).max(-half.x),
            y: point.y.min(half.y).max(-half.y),
            z: point.z.min(half.z).max(-half.z),
        }
    }
}

#[inline(always)]
fn planar_length<S: Simd>(vector: Vec3<Wide<S>>) -> Wide<S> {
    vector.x.mul_add(vector.x, vector.y * vector.y).sqrt()
}
