//! Decides where a trajectory may leave the lines of its path.

use std::ops::RangeInclusive;

use tampr_robot::{Config, Course};

use super::Spline;
use crate::MotionPlanner;

/// A curve keeps this much more from bodies than it must, in metres, since a checker follows it in lines that stray a little.
const SPARE: f64 = 2e-5;
/// A differential drive may drift sideways by this much, in metres, within one tick.
const DRIFT: f64 = 6e-5;

/// The judge of curves near a path.
pub trait Guard {
    /// Whether the rounding of the corner at a waypoint seems to be clear. This is only a guess.
    fn looks_clear(&mut self, rounding: &impl Course, waypoint: usize) -> bool;

    /// Proves the spline between two waypoints, or gives a share of it at which that fails.
    fn prove(&mut self, spline: &Spline, waypoints: RangeInclusive<usize>) -> Result<(), f64>;
}

/// Allows no curve.
pub(super) struct Unguarded;

impl Guard for Unguarded {
    fn looks_clear(&mut self, _: &impl Course, _: usize) -> bool {
        false
    }

    fn prove(&mut self, _: &Spline, _: RangeInclusive<usize>) -> Result<(), f64> {
        Err(0.0)
    }
}

/// Guards a free motion, of which one stretch keeps a clearance.
pub(crate) struct FreeGuard<'m, 'a> {
    /// The robot, its load and the obstacles.
    pub(crate) motion: &'m mut MotionPlanner<'a>,
    /// The first and the last waypoint of the stretch.
    pub(crate) stretch: [usize; 2],
    /// On a curve, it runs between the points that are nearest to these.
    pub(crate) ends: [&'m Config; 2],
    /// In metres.
    pub(crate) clearance: f64,
}

impl Guard for FreeGuard<'_, '_> {
    fn looks_clear(&mut self, rounding: &impl Course, waypoint: usize) -> bool {
        let [first, last] = self.stretch;
        let clearance = if first < waypoint && waypoint < last { self.clearance } else { 0.0 };
        let is_rolled = !self.motion.checker.kinematics().rolls() || {
            let [before, after] = [0.49, 0.51].map(|share| rounding.at(share));
            50.0 * drift(&before, &after)
                < 0.01 * tampr_robot::distance(&rounding.at(0.0)[..2], &rounding.at(1.0)[..2]) + DRIFT
        };
        is_rolled && self.motion.keeping(clearance, |motion| motion.checker.looks_clear_along(rounding))
    }

    fn prove(&mut self, spline: &Spline, waypoints: RangeInclusive<usize>) -> Result<(), f64> {
        if self.motion.checker.kinematics().rolls() {
            spline.require_rolling()?;
        }
        let share = |end: usize, spare: f64| match self.stretch[end] {
            waypoint if waypoint <= *waypoints.start() => 0.0,
            waypoint if waypoint >= *waypoints.end() => 1.0,
            _ => (spline.nearest(self.ends[end]) + spare / spline.pieces() as f64).clamp(0.0, 1.0),
        };
        let [first, last] = [share(0, -0.02), share(1, 0.02)];
        let spans = [([first, last], self.clearance), ([0.0, first], 0.0), ([last, 1.0], 0.0)];
        spans.into_iter().filter(|([start, end], _)| start < end).try_for_each(|(span, clearance)| {
            self.motion.keeping(clearance + SPARE, |motion| motion.checker.prove_along(spline, span))
        })
    }
}

impl Spline {
    /// Requires that a base with a differential drive always moves the way that it heads, or gives a share where it does not.
    pub fn require_rolling(&self) -> Result<(), f64> {
        let quarters = 4 * self.pieces();
        let share = |quarter: usize| quarter as f64 / quarters as f64;
        let slips = |&quarter: &usize| 4.0 * drift(&self.at(share(quarter)), &self.at(share(quarter + 1))) > DRIFT;
        (0..quarters).find(slips).map(share).map_or(Ok(()), Err)
    }
}

/// How far a base moves across its mean heading, between two configurations.
fn drift(from: &[f64], to: &[f64]) -> f64 {
    let (sine, cosine) = f64::midpoint(from[2], to[2]).sin_cos();
    ((to[1] - from[1]) * cosine - (to[0] - from[0]) * sine).abs()
}
