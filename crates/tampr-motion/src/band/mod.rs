//! Reshapes a path so that it is quick to follow. A band of points, evenly spaced in time, is drawn tight around the
//! obstacles.
//!
//! The time that the band needs is set by whichever speed or acceleration is nearest to its limit. A high power of each,
//! as a share of its limit, stands in for that, and Newton's method lowers their sum. So the joints that have time to spare
//! make the detours. Each step keeps the points out of what presses on them, as far as that can be told by their slopes.

mod newton;

use tampr_collision::Pressure;
use tampr_robot::math::{LANES, Lanes};
use tampr_robot::{Config, interpolate};

use crate::{Limits, MotionPlanner, Path};
use newton::Newton;

/// A path that takes this many seconds at full speed gets two batches of points.
const LONG: f64 = 1.0;
/// As shares of the robot's reach: how far the band keeps from things, and how much further it looks, at rest and for each
/// unit of its stride.
const MARGIN: f64 = 0.008;
const SIGHT: [f64; 2] = [0.0025, 0.07];
/// How much the curve at a point owes to each of its neighbours.
const BLUR: f32 = 1.0 / 3.0;

/// A point with a lane for each joint.
type Point = [f32; LANES];

/// Points that are evenly spaced in time, between two ends that stay where they are.
pub(crate) struct Band<'l> {
    limits: &'l Limits,
    /// The ends included.
    points: Vec<Point>,
    /// The velocities with which the robot comes to the first end, and leaves the last.
    velocities: [Point; 2],
    /// The time between two points.
    tick: f32,
    /// For each inner point, how far it is to keep from things, in metres.
    margins: Vec<f32>,
    newton: Newton,
    pressure: Pressure,
    /// Those that the last step found. Steps look at the curve in different places, so they still count in the next.
    touches: Vec<Touch>,
    steps: usize,
}

/// The curve is near something: to first order, `slope` times its step there must be at least `depth`.
struct Touch {
    /// The inner point that it is nearest to.
    point: usize,
    /// How much the curve there owes to the point before that, to that one and to the next.
    weights: [f32; 3],
    slope: Point,
    depth: f32,
}

impl<'l> Band<'l> {
    /// A band along a path that takes about `seconds`, unless the robot has too many joints for one.
    pub(crate) fn new(
        path: &[Config],
        limits: &'l Limits,
        (seconds, scale): (f64, f64),
        velocities: [&[f64]; 2],
    ) -> Option<Self> {
        (path[0].len() <= LANES).then_some(())?;
        let lengths = Vec::from_iter(path.windows(2).map(|line| limits.seconds(&line[0], &line[1])));
        let whole: f64 = lengths.iter().sum();
        let count = LANES * if whole > LONG { 2 } else { 1 };
        let (mut line, mut passed) = (0, 0.0);
        let points = (0..count + 2).map(|index| {
            // It starts and ends slowly.
            let share = index as f64 / (count + 1) as f64;
            let along = whole * (share + share * (1.0 - share) * (share - 0.5));
            while line + 1 < lengths.len() && passed + lengths[line] < along {
                (passed, line) = (passed + lengths[line], line + 1);
            }
            point(&interpolate(&path[line], &path[line + 1], ((along - passed) / lengths[line].max(1e-12)).min(1.0)))
        });
        // The ends may be close to things, and cannot move.
        let margin = |index: usize| {
            let from_an_end = (index + 1).min(count - index) as f64 / count as f64;
            (MARGIN * scale * (0.2 + 4.0 * from_an_end).min(1.0)) as f32
        };
        Some(Self {
            limits,
            points: points.collect(),
            velocities: velocities.map(point),
            tick: (seconds / (count + 1) as f64) as f32,
            margins: (0..count).map(margin).collect(),
            newton: Newton::new(count),
            pressure: Pressure::default(),
            touches: Vec::new(),
            steps: 0,
        })
    }

    /// Takes so many steps. The first may move a joint by `stride`, and later ones ever less, so that the band settles.
    pub(crate) fn draw_tight(&mut self, motion: &mut MotionPlanner, steps: usize, stride: f64) {
        let (kinematics, scale) = (motion.checker.kinematics(), motion.scale());
        for step in 0..steps {
            let left = 1.0 - step as f64 / steps as f64;
            let stride = stride * left;
            let old = self.touches.len();
            self.feel(motion, (scale * (SIGHT[0] + SIGHT[1] * stride)) as f32);
            let moves = self.newton.step(
                (&self.points, &self.velocities),
                (self.limits, &mut self.tick),
                &mut self.touches,
                stride as f32,
            );
            self.touches.drain(..old);
            self.steps += 1;
            for (point, step) in self.points[1..].iter_mut().zip(moves) {
                for ((value, step), variable) in point.iter_mut().zip(step.0).zip(kinematics.variables()) {
                    *value = variable.clamp(f64::from(*value + step)) as f32;
                }
            }
        }
    }

    /// Makes the points around one of them keep further from things.
    pub(crate) fn widen(&mut self, around: usize, by: f64) {
        for (index, margin) in self.margins.iter_mut().enumerate() {
            *margin += (by * (1.0 - (index as f64 - around as f64).abs() / 3.0).max(0.0)) as f32;
        }
    }

    /// Its inner points.
    pub(crate) fn waypoints(&self, motion: &MotionPlanner) -> Path {
        let variables = motion.checker.kinematics().variables();
        let config = |point: &Point| variables.iter().zip(point).map(|(it, &value)| it.clamp(value.into())).collect();
        self.points[1..self.points.len() - 1].iter().map(config).collect()
    }

    /// Adds a touch wherever the curve is within `sight` of its margin, a little before or after each point.
    fn feel(&mut self, motion: &mut MotionPlanner, sight: f32) {
        let (joints, offset) = (self.limits.rates().len(), [0.25f32, -0.25][self.steps % 2]);
        // The curve is a quadratic B-spline, which timing smooths a little more.
        let blur = offset * offset / 2.0 + BLUR;
        let weights = [blur - offset / 2.0, 1.0 - 2.0 * blur, blur + offset / 2.0];
        let mut configs = [Lanes::default(); LANES];
        for first in (0..self.margins.len()).step_by(LANES) {
            for (joint, lanes) in configs[..joints].iter_mut().enumerate() {
                lanes.0 = std::array::from_fn(|lane| {
                    (0..3).map(|it| weights[it] * self.points[first + lane + it][joint]).sum()
                });
            }
            let margins = Lanes(std::array::from_fn(|lane| self.margins[first + lane] + sight));
            motion.checker.press_lanes(&configs[..joints], margins, &mut self.pressure);
            let Pressure { deepest, squared, relief, .. } = &self.pressure;
            self.touches.extend((0..LANES).filter(|&lane| deepest.0[lane] > 1e-5).map(|lane| {
                let (mut slope, scale) = (Point::default(), deepest.0[lane] / squared.0[lane]);
                slope.iter_mut().zip(relief).for_each(|(slope, relief)| *slope = relief.0[lane] * scale);
                Touch { point: first + lane, weights, slope, depth: deepest.0[lane] - sight }
            }));
        }
    }
}

fn point(config: &[f64]) -> Point {
    std::array::from_fn(|joint| config.get(joint).map_or(0.0, |&value| value as f32))
}
