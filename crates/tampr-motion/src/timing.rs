//! Times a path. The robot comes to rest at each waypoint, so it never leaves the lines that were proved clear.

use crate::Curve;

/// The most that a joint may do, in radians or metres and seconds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RateLimits {
    /// The greatest speed.
    pub velocity: f64,
    /// The greatest acceleration or deceleration.
    pub acceleration: f64,
}

/// A motion through time. Its points are joined as a controller joins them: by cubics, or by quintics if they have
/// accelerations. In the planner's own, each joint's acceleration is constant between two neighbouring points.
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

/// A line that takes less time than this, in seconds, is slowed down to it. Times then differ even in nanoseconds.
const SHORTEST_PHASE: f64 = 1e-3;

impl RateLimits {
    /// The time to follow a line from rest to rest.
    pub fn duration(limits: &[Self], from: &[f64], to: &[f64]) -> f64 {
        let (speed, acceleration) = Self::along(limits, from, to);
        1.0 / speed + speed / acceleration
    }

    /// The top speed and the acceleration, of the share of a line that is covered.
    fn along(limits: &[Self], from: &[f64], to: &[f64]) -> (f64, f64) {
        let least = |limit: fn(&Self) -> f64| {
            limits
                .iter()
                .zip(from.iter().zip(to))
                .map(|(it, (from, to))| limit(it) / (to - from).abs())
                .fold(f64::MAX, f64::min)
        };
        let acceleration = least(|it| it.acceleration);
        (least(|it| it.velocity).min(acceleration.sqrt()).min(1.0 / SHORTEST_PHASE), acceleration)
    }
}

impl Trajectory {
    /// The quickest motion along `path` that stops at each waypoint.
    pub fn along(path: &[Vec<f64>], limits: &[RateLimits]) -> Self {
        let at_rest = |time, positions: &Vec<f64>| TimedPoint::new(time, positions.clone(), vec![0.0; limits.len()]);
        let mut points: Vec<TimedPoint> = path.iter().take(1).map(|first| at_rest(0.0, first)).collect();
        let mut clock = 0.0;
        for line in path.windows(2).filter(|line| line[0] != line[1]) {
            let changes = || line[0].iter().zip(&line[1]).map(|(from, to)| to - from);
            let (mut speed, acceleration) = RateLimits::along(limits, &line[0], &line[1]);
            let ramp = (speed / acceleration).max(SHORTEST_PHASE);
            let mut phases = vec![(ramp, speed * ramp / 2.0), (1.0 / speed, 1.0 - speed * ramp / 2.0)];
            if 1.0 / speed - ramp < SHORTEST_PHASE {
                speed = speed.min(1.0 / ramp);
                phases = vec![(1.0 / speed, 0.5)];
            }
            let duration = phases[0].0 + 1.0 / speed;
            points.extend(phases.into_iter().map(|(time, share)| TimedPoint {
                time: clock + time,
                positions: line[0].iter().zip(changes()).map(|(from, change)| from + change * share).collect(),
                velocities: changes().map(|change| change * speed).collect(),
                accelerations: Vec::new(),
            }));
            clock += duration;
            points.push(at_rest(clock, &line[1]));
        }
        Self { points }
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
