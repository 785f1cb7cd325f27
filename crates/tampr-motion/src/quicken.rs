//! Finds a quick trajectory for a proved path: first along a band that is drawn tight, and else along the path itself.

use tampr_robot::{Config, interpolate};

use crate::band::Band;
use crate::timing::{FreeGuard, Untimed};
use crate::{MotionPlanner, Timer, Trajectory};

/// A path is reshaped if it takes this many times as long as it would with nothing in the way. One with straight ends needs
/// more, since it loses some time at those whatever its shape.
const WORTHWHILE: [f64; 2] = [1.025, 1.25];
/// The band is shaped for this share of the speed that the robot could gain on a straight end.
const ENTRY: f64 = 0.6;
/// The furthest that a joint moves in the first step, and in the first of a repair.
const STRIDES: [f64; 2] = [0.3, 0.01];
/// Where the proof fails, the band keeps further from things by this share of the robot's reach, and settles again.
const WIDENING: f64 = 0.004;
const REPAIRS: usize = 8;
const REPAIR_STEPS: usize = 4;

/// The part of a path that may be reshaped.
#[derive(Clone, Copy)]
pub struct FreeStretch {
    /// Its first and its last waypoint.
    pub waypoints: [usize; 2],
    /// What it keeps from bodies, in metres.
    pub clearance: f64,
    /// How many steps may go into reshaping it.
    pub steps: usize,
}

impl MotionPlanner<'_> {
    /// A proved trajectory with the ends of a proved path. There is none if the joints cannot hold the weight.
    pub fn trajectory(&mut self, path: &[Config], timer: &Timer, free: FreeStretch) -> Option<Trajectory> {
        let ends = [path.get(free.waypoints[0])?, path.get(free.waypoints[1])?];
        self.reshaped(path, timer, free).or_else(|| {
            let mut guard = FreeGuard { motion: self, ends, stretch: free.waypoints, clearance: free.clearance };
            timer.flowing(path, &mut guard)
        })
    }

    fn reshaped(&mut self, path: &[Config], timer: &Timer, free: FreeStretch) -> Option<Trajectory> {
        let _span = tracing::trace_span!("reshape").entered();
        let (kinematics, [first, last]) = (self.checker.kinematics(), free.waypoints);
        (free.steps > 0 && first < last && !kinematics.is_mobile()).then_some(())?;
        // This is a little less than the path itself will take, since some of its corners will have to be sharper.
        let to_beat = timer.hoped_duration(path)?;
        // The band takes over in the last line of a straight end, as a rounded corner would.
        let (ends, [head, tail]) = ([&path[first], &path[last]], [&path[..first], &path[last + 1..]]);
        let inside = |end: usize, from: Option<&Config>| {
            Vec::from_iter(
                from.into_iter().flat_map(|from| [0.5, 0.6].map(|share| interpolate(from, ends[end], share))),
            )
        };
        let [entry, mut exit] = [inside(0, head.last()), inside(1, tail.first())];
        exit.reverse();
        let path = &[head, &entry, &path[first..=last], &exit, tail].concat();
        let (first, last) = (first + entry.len() / 2, path.len() - 1 - tail.len() - exit.len() / 2);
        let ramps = [&path[..=first], &path[last..]].map(|it| timer.limits.duration(&it[0], &it[it.len() - 1]) / 2.0);
        let least = timer.limits.duration(&path[0], &path[path.len() - 1]) + ramps[0] + ramps[1];
        (to_beat > WORTHWHILE[usize::from(first > 0)] * least).then_some(())?;

        // The robot gains what speed it can on the straight stretches at the ends.
        let gained = |from: &Config, to: &Config, seconds: f64| -> Config {
            let rate = ENTRY * seconds / (seconds * seconds).max(timer.limits.seconds(from, to) * seconds).max(1e-12);
            from.iter().zip(to).map(|(from, to)| (to - from) * rate).collect()
        };
        let velocities =
            [gained(&path[0], &path[first], ramps[0]), gained(&path[last], &path[path.len() - 1], ramps[1])];
        let seconds = (to_beat - ramps[0] - ramps[1]).max(to_beat / 4.0);
        let mut band =
            Band::new(&path[first..=last], timer.limits, (seconds, self.scale()), [&velocities[0], &velocities[1]])?;
        let (mut steps, mut stride) = (free.steps, STRIDES[0]);
        for _ in 0..REPAIRS {
            self.keeping(free.clearance, |motion| band.draw_tight(motion, steps, stride));
            let inner = band.waypoints(self);
            let loose = first + 1..first + 1 + inner.len();
            let path = [&path[..=first], &inner, &path[last..]].concat();
            let mut guard = FreeGuard { motion: self, ends, stretch: [first, loose.end], clearance: free.clearance };
            match timer.loosely(&path, loose.clone(), to_beat * 1.03, &mut guard) {
                Ok(trajectory) => return Some(trajectory),
                Err(Untimed::Blocked(waypoint)) => {
                    band.widen(waypoint.saturating_sub(loose.start), WIDENING * self.scale())
                }
                Err(_) => return None,
            }
            (steps, stride) = (REPAIR_STEPS, STRIDES[1]);
        }
        None
    }
}
