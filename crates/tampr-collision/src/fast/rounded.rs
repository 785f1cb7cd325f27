//! Distances to and between primitives, in every lane.

use fearless_simd::prelude::*;
use tampr_robot::math::{Frame, Lift, Real, Vec3, Wide};

use crate::solid::Rounded;

/// Given a point of `shape`: the nearest point of `other`, a lower bound on the distance between the shapes, and an
/// upper bound that is negative only if they overlap. Points are in the frame of `other`, and ignore the balls.
#[inline(always)]
pub(super) fn separate<S: Simd>(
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
    /// The squared distance from a point to the shape without its ball.
    #[inline(always)]
    pub(super) fn squared_distance<S: Simd>(&self, point: Vec3<Wide<S>>) -> Wide<S> {
        let excess = point - self.clamp(point);
        if self.disc.fast > 0.0 {
            let radial = (planar_length(excess) - self.disc.fast).max(0.0);
            return radial.mul_add(radial, excess.z * excess.z);
        }
        excess.dot(excess)
    }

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

    /// The unit direction in which [`distance`](Self::distance) grows fastest.
    #[inline(always)]
    pub(super) fn outward<S: Simd>(&self, point: Vec3<Wide<S>>) -> Vec3<Wide<S>> {
        // Within the shape it is across the nearest face, so shrink the shape until the point is just outside.
        let depth = (1e-4 - self.distance(point) - self.ball.fast).max(0.0);
        let beyond =
            |at: Wide<S>, half: f32| (at.abs() - half + (depth - self.disc.fast).max(0.0)).max(0.0).copysign(at);
        let (mut x, mut y) = (beyond(point.x, self.half.x.fast), beyond(point.y, self.half.y.fast));
        let z = (point.z.abs() - self.half.z.fast + depth).max(0.0).copysign(point.z);
        if self.disc.fast > 0.0 {
            let radial = planar_length(Vec3 { x, y, z }).max(1e-9);
            let outside = (radial - (self.disc.fast - depth).max(0.0)).max(0.0) / radial;
            (x, y) = (x * outside, y * outside);
        }
        let away = Vec3 { x, y, z };
        away * away.dot(away).sqrt().max(1e-9).recip()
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
    pub(super) fn reach<S: Simd>(&self, direction: Vec3<Wide<S>>) -> Wide<S> {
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
