//! Rays against bodies and the robot, for asking what a camera sees.

use tampr_robot::math::{Frame, Pose, Vector};

use super::{Piece, Placed, Solid};
use crate::robot::Movers;
use crate::{Robot, exact};

impl Placed {
    /// Whether the segment between two points comes within `distance` of the body.
    pub fn meets_segment(&self, ends: [Vector; 2], distance: f64) -> bool {
        let [low, high] = [self.bounds.low, self.bounds.high].map(|corner| Vector::from(corner.map(f64::from)));
        crosses_box(ends, low.add_scalar(-distance), high.add_scalar(distance)).is_some()
            && self.pieces.iter().any(|piece| piece.meets_segment(ends, distance))
    }

    /// How far a ray goes along a unit direction before it meets the body, if it does within `range`. The answer is too
    /// long by at most a millionth of the range.
    pub fn cast(&self, origin: Vector, direction: Vector, range: f64) -> Option<f64> {
        let meets = |length: f64| self.meets_segment([origin, origin + direction * length], 0.0);
        let halve = |[short, long]: [f64; 2], _| {
            let middle = f64::midpoint(short, long);
            if meets(middle) { [short, middle] } else { [middle, long] }
        };
        meets(range).then(|| (0..20).fold([0.0, range], halve)[1])
    }
}

impl Piece {
    fn meets_segment(&self, ends: [Vector; 2], distance: f64) -> bool {
        let (frame, bound) = (self.pose.exact(), &self.solid.bound);
        let ends = ends.map(|end| Vector::from(frame.unapply(end.into())));
        let rounding = Vector::new(bound.disc.exact, bound.disc.exact, 0.0).add_scalar(bound.ball.exact + distance);
        let half = Vector::from(bound.half.lift(0.0)) + rounding;
        let is_its_box = self.solid.is_primitive() && rounding == Vector::zeros();
        // A segment is the hull of a point at its two ends.
        let poses = || ends.map(|end| Frame::from(&Pose::from(end)));
        crosses_box(ends, -half, half).is_some()
            && (is_its_box || exact::is_within(&Solid::default(), &poses(), &self.solid, distance))
    }
}

impl Robot {
    /// The links' shapes in a configuration.
    pub fn placed(&self, config: &[f64]) -> Vec<Placed> {
        let frames = self.kinematics().frames(config);
        let groups = Movers { robot: self, load: None }.groups().filter(|group| !group.is_self_only);
        groups
            .map(|group| Placed::new(group.pieces.iter().map(|it| it.moved(&frames[group.frame])).collect()))
            .collect()
    }
}

/// The share of a segment at which it enters the box between two corners, if it does.
pub(super) fn crosses_box([from, to]: [Vector; 2], low: Vector, high: Vector) -> Option<f64> {
    if (0..3).any(|axis| from[axis].max(to[axis]) < low[axis] || from[axis].min(to[axis]) > high[axis]) {
        return None;
    }
    let moving = (0..3).filter(|&axis| from[axis] != to[axis]);
    let (enter, leave) = moving.fold((0.0, 1.0), |(enter, leave): (f64, f64), axis| {
        let [a, b] = [low, high].map(|corner| (corner[axis] - from[axis]) / (to[axis] - from[axis]));
        (enter.max(a.min(b)), leave.min(a.max(b)))
    });
    (enter <= leave).then_some(enter)
}
