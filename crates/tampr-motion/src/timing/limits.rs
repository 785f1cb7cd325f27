//! How fast the joints may move, and how long a motion takes at best.

/// The range of the clock's tick in seconds, unless a limit on jerk needs a longer one. Acceleration builds up over one tick.
const TICKS: [f64; 2] = [0.02, 0.1];

/// Robots that work together have ticks that are multiples of this, in seconds. It is a power of two, so that their times add
/// up exactly, and two points of their joint trajectory are never so close that rounding would show as a jerk.
pub const BEAT: f64 = 1.0 / 4096.0;

/// The most that a joint may do, in radians or metres and seconds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RateLimits {
    /// The greatest speed.
    pub velocity: f64,
    /// The greatest acceleration or deceleration.
    pub acceleration: f64,
}

impl RateLimits {
    /// The least time for the joint to move by this much, from rest to rest.
    pub(crate) fn duration(&self, change: f64) -> f64 {
        let (change, ramp) = (change.abs(), self.velocity / self.acceleration);
        if change > self.velocity * ramp {
            change / self.velocity + ramp
        } else {
            2.0 * (change / self.acceleration).sqrt()
        }
    }
}

/// The limits on every joint of a robot.
#[derive(Clone, Debug)]
pub struct Limits {
    /// The share of full speed at which every motion is run.
    pub speed: f64,
    /// Whether each tick is a multiple of the [`BEAT`].
    pub keeps_beat: bool,
    rates: Vec<RateLimits>,
    jerks: Vec<Option<f64>>,
    /// The least time in which a joint gains its full speed.
    pub(super) ramp: f64,
    /// The time between two control points of a spline.
    pub(super) tick: f64,
}

impl Limits {
    /// Limits with an entry of each kind for each joint.
    pub fn new(rates: Vec<RateLimits>, jerks: Vec<Option<f64>>) -> Self {
        let ramp = rates.iter().map(|it| it.velocity / it.acceleration).fold(f64::MAX, f64::min);
        // Acceleration seldom changes by much more than its limit within a tick. Where it does, the spline is slowed down.
        let for_jerk = rates.iter().zip(&jerks).filter_map(|(it, jerk)| Some(1.2 * it.acceleration / (*jerk)?));
        let tick = for_jerk.fold((ramp / 10.0).clamp(TICKS[0], TICKS[1]), f64::max);
        Self { speed: 1.0, keeps_beat: false, rates, jerks, ramp, tick }
    }

    /// Whether a limit on jerk makes the ticks so long that a spline blurs the path far beyond each corner.
    pub(super) fn blurs(&self) -> bool {
        self.tick > TICKS[1]
    }

    /// The greatest speed and acceleration of each joint.
    pub fn rates(&self) -> &[RateLimits] {
        &self.rates
    }

    /// The greatest jerk of each joint, where one is stated.
    pub fn jerks(&self) -> &[Option<f64>] {
        &self.jerks
    }

    /// The least time from rest in one configuration to rest in another, with jerk left aside.
    pub fn duration(&self, from: &[f64], to: &[f64]) -> f64 {
        let changes = from.iter().zip(to).map(|(from, to)| to - from);
        self.rates.iter().zip(changes).map(|(limits, change)| limits.duration(change)).fold(0.0, f64::max)
    }

    /// The time that a line takes at full speed, which is that of its slowest joint.
    pub fn seconds(&self, from: &[f64], to: &[f64]) -> f64 {
        let times = self.rates.iter().zip(from.iter().zip(to)).map(|(it, (from, to))| (to - from).abs() / it.velocity);
        times.fold(0.0, f64::max)
    }
}
