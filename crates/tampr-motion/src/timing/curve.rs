//! The polynomial that a controller follows between two points of a trajectory, in Bézier form.
//!
//! A Bézier curve lies within the hull of its control points. That bounds its speed and how far it strays from a straight
//! line, and halving the curve tightens both bounds as far as is needed.

use smallvec::SmallVec;
use tampr_robot::{Config, Course, Pace, interpolate, nearest_on_line};

use crate::TimedPoint;

/// A curve is halved no more often than this.
const MAX_DEPTH: u32 = 14;

/// A curve in joint space over the shares from 0 to 1, given by its control points.
#[derive(Clone, Debug)]
pub struct Curve(SmallVec<[Config; 6]>);

impl Curve {
    /// The curve that ROS's controllers follow between two points: a quintic if both have accelerations, else a cubic.
    pub fn between(from: &TimedPoint, to: &TimedPoint) -> Self {
        let is_quintic = !from.accelerations.is_empty() && !to.accelerations.is_empty();
        let (degree, span) = (if is_quintic { 5.0 } else { 3.0 }, to.time - from.time);
        // The control point that is `steps` in from one end. `way` is 1 at the start and -1 at the end.
        let control = |point: &TimedPoint, way: f64, steps: f64| -> Config {
            let bend = |joint: usize| if steps == 2.0 { point.accelerations[joint] * span * span / 20.0 } else { 0.0 };
            let values = point.positions.iter().zip(&point.velocities).enumerate();
            values
                .map(|(joint, (position, velocity))| position + way * steps * velocity * span / degree + bend(joint))
                .collect()
        };
        let steps = || (0..2 + u8::from(is_quintic)).map(f64::from);
        let (first, second) = (steps().map(|it| control(from, 1.0, it)), steps().rev().map(|it| control(to, -1.0, it)));
        Self(first.chain(second).collect())
    }

    /// Its rate of change with time, if it takes `span` seconds.
    #[must_use]
    pub fn derivative(&self, span: f64) -> Self {
        let scale = (self.0.len() - 1) as f64 / span;
        let step = |pair: &[Config]| pair[0].iter().zip(&pair[1]).map(|(from, to)| (to - from) * scale).collect();
        Self(self.0.windows(2).map(step).collect())
    }

    /// The point at a share of the way.
    pub fn at(&self, share: f64) -> Config {
        self.split(share)[1].0[0].clone()
    }

    /// A magnitude above `limit` that one joint's value reaches, if it reaches any.
    pub fn beyond(&self, joint: usize, limit: f64) -> Option<f64> {
        self.beyond_within(joint, limit, MAX_DEPTH)
    }

    /// Gives `corner` the share and the point at the end of each straight line that stands in for the curve. A point of
    /// the curve is within `tolerance` of a line, where each joint's distance counts by its entry in `weights`.
    pub fn flatten(&self, weights: &[f64], tolerance: f64, corner: &mut dyn FnMut(f64, Config)) {
        let mut open = vec![(self.clone(), [0.0, 1.0], MAX_DEPTH)];
        while let Some((curve, [start, end], depth)) = open.pop() {
            let (first, last) = (&curve.0[0], &curve.0[curve.0.len() - 1]);
            let stray = |point: &Config| -> f64 {
                let nearest = nearest_on_line(first, last, point);
                point.iter().zip(&nearest).zip(weights).map(|((own, other), weight)| (own - other).abs() * weight).sum()
            };
            if depth == 0 || curve.0.iter().all(|point| stray(point) <= tolerance) {
                corner(end, last.clone());
            } else {
                let ([early, late], middle) = (curve.split(0.5), f64::midpoint(start, end));
                open.extend([(late, [middle, end], depth - 1), (early, [start, middle], depth - 1)]);
            }
        }
    }

    fn beyond_within(&self, joint: usize, limit: f64, depth: u32) -> Option<f64> {
        let reached = self.0[0][joint].abs().max(self.0[self.0.len() - 1][joint].abs());
        if reached > limit {
            Some(reached)
        } else if depth == 0 || self.0.iter().all(|point| point[joint].abs() <= limit) {
            None
        } else {
            self.split(0.5).iter().find_map(|half| half.beyond_within(joint, limit, depth - 1))
        }
    }

    /// The parts before and after a share, by de Casteljau's algorithm.
    fn split(&self, share: f64) -> [Self; 2] {
        let (mut row, mut before) = (self.0.clone(), SmallVec::new());
        for length in (0..row.len()).rev() {
            before.push(row[0].clone());
            (0..length).for_each(|index| row[index] = interpolate(&row[index], &row[index + 1], share));
        }
        [Self(before), Self(row)]
    }
}

impl Course for Curve {
    fn at(&self, share: f64) -> Config {
        Self::at(self, share)
    }

    fn pace(&self, _: [f64; 2]) -> Pace {
        let greatest = |curve: &Self| {
            (0..self.0[0].len())
                .map(|joint| curve.0.iter().map(|point| point[joint].abs()).fold(0.0, f64::max))
                .collect()
        };
        let speeds = self.derivative(1.0);
        Pace { speeds: greatest(&speeds), bends: greatest(&speeds.derivative(1.0)) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The point at a time of the motion `t⁵ - t²`.
    fn point(time: f64) -> TimedPoint {
        let mut point = TimedPoint::new(time, vec![time.powi(5) - time * time], vec![5.0 * time.powi(4) - 2.0 * time]);
        point.accelerations = vec![20.0 * time.powi(3) - 2.0];
        point
    }

    #[test]
    fn a_quintic_is_followed_exactly() {
        let curve = Curve::between(&point(0.5), &point(2.5));
        assert!((curve.at(0.25)[0] - point(1.0).positions[0]).abs() < 1e-12);
        assert!((curve.derivative(2.0).at(0.75)[0] - point(2.0).velocities[0]).abs() < 1e-11);
    }

    #[test]
    fn finds_a_peak_between_two_points() {
        // From rest to rest over one unit in one second, a cubic's speed peaks at 1.5.
        let ends = [0.0, 1.0].map(|end| TimedPoint::new(end, vec![end], vec![0.0]));
        let speed = Curve::between(&ends[0], &ends[1]).derivative(1.0);
        assert_eq!((speed.beyond(0, 1.49), speed.beyond(0, 1.51)), (Some(1.5), None));
    }
}
