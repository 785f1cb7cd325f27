//! A motion through time, as a controller takes it.

use tampr_robot::Config;

use super::{Limits, RateLimits, Timer};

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
        let (first, last) = (self.points.first()?, self.points.last()?);
        let time = time.max(first.time).min(last.time);
        let (positions, velocities, accelerations) = self.states_at(time).map(<(f64, f64, f64)>::from).collect();
        let accelerations = if first.accelerations.is_empty() { Vec::new() } else { accelerations };
        Some(TimedPoint { time, positions, velocities, accelerations })
    }

    /// The same as each joint's position, velocity and acceleration. There must be a point.
    #[doc(hidden)]
    pub fn states_at(&self, time: f64) -> impl Iterator<Item = [f64; 3]> {
        let next = self.points.partition_point(|point| point.time <= time);
        let from = &self.points[next.saturating_sub(1)];
        let to = self.points.get(next).filter(|_| time > from.time);
        let state = |point: &TimedPoint, joint: usize| {
            [point.positions[joint], point.velocities[joint], point.accelerations.get(joint).copied().unwrap_or(0.0)]
        };
        (0..from.positions.len()).map(move |joint| match to {
            Some(to) => {
                let is_quintic = !from.accelerations.is_empty() && !to.accelerations.is_empty();
                hermite([state(from, joint), state(to, joint)], is_quintic, to.time - from.time, time - from.time)
            }
            None => state(from, joint),
        })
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

/// The state so many seconds along the quintic, or else the cubic, that joins two states which are `span` seconds apart.
fn hermite(
    [[start, speed, push], [end, last_speed, last_push]]: [[f64; 3]; 2],
    is_quintic: bool,
    span: f64,
    time: f64,
) -> [f64; 3] {
    let (share, first, second) = (time / span, speed * span, if is_quintic { push * span * span / 2.0 } else { 0.0 });
    // What the position, the velocity and the acceleration would lack at the end, with no further terms.
    let (gap, lag) = (end - start - first - second, (last_speed - speed) * span - 2.0 * second);
    let bend = (last_push - push) * span * span / 2.0;
    let higher = match is_quintic {
        true => {
            [second, 10.0 * gap - 4.0 * lag + bend, 7.0 * lag - 15.0 * gap - 2.0 * bend, 6.0 * gap - 3.0 * lag + bend]
        }
        false => [3.0 * gap - lag, lag - 2.0 * gap, 0.0, 0.0],
    };
    let sum = |weights: [f64; 4]| {
        higher.iter().zip(weights).rev().fold(0.0, |sum, (term, weight)| sum * share + term * weight)
    };
    [
        start + share * (first + share * sum([1.0; 4])),
        speed + share * sum([2.0, 3.0, 4.0, 5.0]) / span,
        sum([2.0, 6.0, 12.0, 20.0]) / (span * span),
    ]
}
