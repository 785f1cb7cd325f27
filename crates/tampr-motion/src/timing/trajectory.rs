//! A motion through time, as a controller takes it.

use tampr_robot::Config;

use super::{Curve, Limits, RateLimits, Timer};

/// A motion through time. Its points are joined as a controller joins them: by cubics, or by quintics if they have
/// accelerations. In the planner's own, each joint's jerk is constant between two neighbouring points, so both ways agree.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Trajectory {
    /// In order of time, from zero.
    pub points: Vec<TimedPoint>,
}

/// Where the joints are at one time, and how fast they move.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs)]
#[non_exhaustive]
pub struct TimedPoint {
    pub time: f64,
    pub positions: Vec<f64>,
    pub velocities: Vec<f64>,
    /// Empty if the trajectory gives none.
    pub accelerations: Vec<f64>,
}

impl TimedPoint {
    /// A point with no accelerations.
    pub fn new(time: f64, positions: Vec<f64>, velocities: Vec<f64>) -> Self {
        Self { time, positions, velocities, accelerations: Vec::new() }
    }
}

impl Trajectory {
    /// The quickest motion along `path` that stops at each waypoint.
    pub fn along(path: &[Vec<f64>], limits: &[RateLimits]) -> Self {
        let path = Vec::from_iter(path.iter().map(|waypoint| Config::from_slice(waypoint)));
        Timer::new(&Limits::new(limits.to_vec(), vec![None; limits.len()])).stopping(&path).unwrap_or_default()
    }

    /// Adds to each joint's positions.
    #[doc(hidden)]
    pub fn shift(&mut self, offsets: &[f64]) {
        for point in &mut self.points {
            point.positions.iter_mut().zip(offsets).for_each(|(position, offset)| *position += offset);
        }
    }

    /// Adds a motion that begins where this one ends.
    #[doc(hidden)]
    pub fn append(&mut self, next: Self) {
        let (start, shared) = (self.duration(), usize::from(!self.points.is_empty()));
        self.points.extend(next.points.into_iter().skip(shared).map(|it| TimedPoint { time: start + it.time, ..it }));
    }

    /// The time of the last point.
    pub fn duration(&self) -> f64 {
        self.points.last().map_or(0.0, |point| point.time)
    }

    /// The state at a time, which is cut to the trajectory's span. There is none if it has no points.
    pub fn at(&self, time: f64) -> Option<TimedPoint> {
        let next = self.points.partition_point(|point| point.time <= time);
        let before = self.points.get(next.saturating_sub(1))?;
        let Some(after) = self.points.get(next).filter(|_| next > 0) else { return Some(before.clone()) };
        let (span, curve) = (after.time - before.time, Curve::between(before, after));
        let (share, velocity) = ((time - before.time) / span, curve.derivative(span));
        let mut point = TimedPoint::new(time, curve.at(share).to_vec(), velocity.at(share).to_vec());
        if !before.accelerations.is_empty() {
            point.accelerations = velocity.derivative(span).at(share).to_vec();
        }
        Some(point)
    }

    /// Whether its times rise from zero, and each point has a finite value of each kind for each of so many joints. Either
    /// all points have accelerations, or none.
    pub fn is_well_formed(&self, joints: usize) -> bool {
        let Some(first) = self.points.first() else { return true };
        let kinds = if first.accelerations.is_empty() { [joints, joints, 0] } else { [joints; 3] };
        let is_whole = |point: &TimedPoint| {
            let lists = [&point.positions, &point.velocities, &point.accelerations];
            lists.map(Vec::len) == kinds && lists.into_iter().flatten().chain([&point.time]).all(|it| it.is_finite())
        };
        first.time == 0.0 && self.points.is_sorted_by(|a, b| a.time < b.time) && self.points.iter().all(is_whole)
    }
}
