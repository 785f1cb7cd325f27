//! A uniform cubic B-spline through time. Its jerk is constant between two ticks, and its velocity, acceleration and jerk
//! are bounded by the first, second and third differences of its control points.

use tampr_robot::math::{LANES, Lanes};
use tampr_robot::{Config, Course, Pace, distance};

use super::{BEAT, TimedPoint, Timer, Trajectory};

/// No tick is shorter than this, in seconds, so that the times of two points differ even in nanoseconds.
const SHORTEST_TICK: f64 = 1e-3;
/// A change of jerk that moves no joint further than this within a tick is rounding, and needs no point.
const SAME_JERK: f64 = 1e-12;
/// One knot in this many has a point all the same, or such changes could add up.
const LONGEST_RUN: usize = 32;

/// A motion from rest to rest. As a [`Course`], its share is that of its time.
pub struct Spline {
    /// The control points, one after another. The first three are the same, and so are the last three.
    points: Vec<f64>,
    joints: usize,
    tick: f64,
}

impl Spline {
    pub(super) fn new(points: Vec<f64>, joints: usize, tick: f64) -> Self {
        Self { points, joints, tick }
    }

    /// How many pieces of constant jerk it has.
    pub fn pieces(&self) -> usize {
        self.points.len() / self.joints - 3
    }

    pub(super) fn duration(&self) -> f64 {
        self.pieces() as f64 * self.tick
    }

    /// The share at which it comes nearest to a configuration.
    pub fn nearest(&self, config: &[f64]) -> f64 {
        let gaps = self.points.chunks(self.joints).map(|point| distance(point, config)).enumerate();
        let knot = gaps.min_by(|a, b| a.1.total_cmp(&b.1)).map_or(0.0, |(index, _)| index as f64 - 1.0);
        let [mut low, mut high] = [knot - 1.0, knot + 1.0].map(|end| (end / self.pieces() as f64).clamp(0.0, 1.0));
        for _ in 0..8 {
            let (middle, inset) = (f64::midpoint(low, high), (high - low) / 100.0);
            let [early, late] = [middle - inset, middle + inset].map(|share| distance(&self.at(share), config));
            if early < late { high = middle + inset } else { low = middle - inset }
        }
        f64::midpoint(low, high)
    }

    /// The same motion with one more joint, which closely follows the `value` that each configuration gives it.
    #[must_use]
    pub fn with_follower(&self, mut value: impl FnMut(&[f64]) -> f64) -> Self {
        let last = self.pieces();
        let values = Vec::from_iter((0..=last).map(|knot| value(&self.at(knot as f64 / last as f64))));
        let control = |index: usize| match index {
            ..=2 => values[0],
            _ if index >= last => values[last],
            // A spline falls short of its control points by a sixth of their second difference.
            _ => values[index - 1] - (values[index - 2] - 2.0 * values[index - 1] + values[index]) / 6.0,
        };
        let points = self.points.chunks(self.joints).enumerate();
        Self::new(
            points.flat_map(|(index, it)| it.iter().copied().chain([control(index)])).collect(),
            self.joints + 1,
            self.tick,
        )
    }

    /// Lengthens the tick until every limit holds, which leaves the curve where it is. That fails if the joints cannot hold
    /// the weight even at rest.
    pub(super) fn slow_down(&mut self, timer: &Timer) -> Option<()> {
        let limits = timer.limits;
        for (joint, (rates, jerk)) in limits.rates().iter().zip(limits.jerks()).enumerate() {
            let [first, second, third] = self.greatest_differences(joint, 0..self.pieces());
            let needed = (first / rates.velocity).max((second / rates.acceleration).sqrt());
            self.tick = self.tick.max(needed).max(jerk.map_or(0.0, |jerk| (third / jerk).cbrt()));
        }
        self.tick = self.tick.max(SHORTEST_TICK);
        if let Some((kinematics, dynamics)) = timer.dynamics {
            let mut states = [0; 3].map(|_| vec![Lanes::default(); limits.rates().len()]);
            let mut excess = 1.0f64;
            for first in (0..=self.pieces()).step_by(LANES) {
                for (joint, lane) in (0..self.joints).flat_map(|joint| (0..LANES).map(move |lane| (joint, lane))) {
                    let state = self.state(self.pieces().min(first + lane), joint);
                    states.iter_mut().zip(state).for_each(|(lanes, value)| lanes[joint].0[lane] = value as f32);
                }
                excess = excess.max(dynamics.excess(kinematics, &states)?);
            }
            // What motion adds to a torque falls with the square of the time.
            self.tick *= excess.sqrt();
        }
        self.tick /= limits.speed;
        if limits.keeps_beat {
            self.tick = (self.tick / BEAT).ceil() * BEAT;
        }
        Some(())
    }

    /// Adds its points to a trajectory that ends where it begins.
    pub(super) fn append_to(&self, trajectory: &mut Trajectory) {
        let (start, joints) = (trajectory.duration(), self.joints);
        let changes_jerk = |knot: usize, joint: usize| {
            let [a, b, c, d, e] = std::array::from_fn(|index| self.points[(knot - 1 + index) * self.joints + joint]);
            (a - 4.0 * b + 6.0 * c - 4.0 * d + e).abs() > SAME_JERK * c.abs().max(1.0)
        };
        let is_needed = |&knot: &usize| {
            knot == self.pieces() || knot % LONGEST_RUN == 0 || (0..joints).any(|joint| changes_jerk(knot, joint))
        };
        trajectory.points.extend((1..=self.pieces()).filter(is_needed).map(|knot| {
            let [positions, velocities, accelerations] =
                [0, 1, 2].map(|order| (0..joints).map(|joint| self.state(knot, joint)[order]).collect());
            TimedPoint { time: start + knot as f64 * self.tick, positions, velocities, accelerations }
        }));
    }

    /// A joint's position, velocity and acceleration after so many ticks.
    #[inline(always)]
    fn state(&self, knot: usize, joint: usize) -> [f64; 3] {
        let [before, own, after] = [0, 1, 2].map(|index| self.points[(knot + index) * self.joints + joint]);
        let bend = (after - own) - (own - before);
        [own + bend / 6.0, (after - before) / (2.0 * self.tick), bend / (self.tick * self.tick)]
    }

    /// The greatest first, second and third differences of one joint's control points for some pieces.
    fn greatest_differences(&self, joint: usize, pieces: std::ops::Range<usize>) -> [f64; 3] {
        let value = |index: usize| self.points[index * self.joints + joint];
        let (mut first, start) =
            (value(pieces.start + 2) - value(pieces.start + 1), value(pieces.start + 1) - value(pieces.start));
        let mut second = first - start;
        let mut greatest = [first.abs().max(start.abs()), second.abs(), 0.0];
        for piece in pieces {
            let next = value(piece + 3) - value(piece + 2);
            let differences = [next, next - first, next - first - second];
            (first, second) = (differences[0], differences[1]);
            (0..3).for_each(|order| {
                if differences[order].abs() > greatest[order] {
                    greatest[order] = differences[order].abs()
                }
            });
        }
        greatest
    }

    /// The piece that a share lies in, and how far along it.
    fn locate(&self, share: f64) -> (usize, f64) {
        let scaled = share * self.pieces() as f64;
        let piece = (scaled as usize).min(self.pieces() - 1);
        (piece, scaled - piece as f64)
    }

    /// Each joint's value at a share.
    #[inline(always)]
    fn values(&self, share: f64) -> impl Iterator<Item = f64> {
        let (piece, along) = self.locate(share);
        let [before, own, next, after] =
            [0, 1, 2, 3].map(|index| &self.points[(piece + index) * self.joints..][..self.joints]);
        let (cube, rest) = (along * along * along / 6.0, 1.0 - along);
        let weights = [rest * rest * rest / 6.0, 1.0 / 6.0 + along * (1.0 + along) / 2.0 - 3.0 * cube, cube];
        own.iter().zip(before).zip(next).zip(after).map(move |(((own, before), next), after)| {
            own + weights[0] * (before - own) + weights[1] * (next - own) + weights[2] * (after - own)
        })
    }
}

impl Course for Spline {
    fn at(&self, share: f64) -> Config {
        self.values(share).collect()
    }

    fn pace(&self, span: [f64; 2]) -> Pace {
        let ([first, last], count) = (span.map(|share| self.locate(share).0), self.pieces() as f64);
        let greatest = (0..self.joints).map(|joint| self.greatest_differences(joint, first..last + 1));
        let (speeds, bends) = greatest.map(|[speed, bend, _]| (speed * count, bend * count * count)).unzip();
        Pace { speeds, bends }
    }

    fn fill(&self, configs: &mut [Lanes], first: f64, step: f64) {
        for lane in 0..LANES {
            let values = self.values(first + step * lane as f64);
            configs.iter_mut().zip(values).for_each(|(lanes, value)| lanes.0[lane] = value as f32);
        }
    }
}
