//! Makes a proved path quicker to follow. The robot stops at each waypoint, so fewer matter more than shorter lines.

use rand::RngExt;
use tampr_robot::{Config, interpolate};

use crate::steering::steered;
use crate::{MotionPlanner, Path, RateLimits, Rigour};

/// How far a new waypoint is from the old path at most, in each joint.
const WANDER: f64 = 0.4;

impl MotionPlanner<'_> {
    /// Tries this many times to replace a stretch of a proved path by one or two quicker lines, which it proves.
    pub fn shortcut_in_time(&mut self, mut path: Path, limits: &[RateLimits], tries: usize) -> Path {
        let kinematics = self.checker.kinematics();
        let duration =
            |path: &[Config]| path.windows(2).map(|line| RateLimits::duration(limits, &line[0], &line[1])).sum::<f64>();
        for _ in 0..tries {
            let Some(spare) = path.len().checked_sub(3) else { break };
            let first = self.rng.random_range(0..=spare);
            let last = self.rng.random_range(first + 2..path.len());
            let inner = interpolate(
                &path[self.rng.random_range(first + 1..last)],
                &path[self.rng.random_range(first..=last)],
                self.rng.random(),
            );
            let (mut via, spread) = (inner, WANDER * self.rng.random::<f64>().powi(2));
            for (value, variable) in via.iter_mut().zip(kinematics.variables()) {
                *value = variable.clamp(*value + spread * self.rng.random_range(-1.0..1.0));
            }
            let mut stretch = vec![path[first].clone(), path[last].clone()];
            stretch.splice(1..1, self.rng.random_bool(0.75).then_some(via));
            let stretch = steered(kinematics, &stretch);
            if duration(&stretch) < 0.99 * duration(&path[first..=last])
                && self.checker.glances_clear(&stretch)
                && stretch.windows(2).all(|line| self.is_line_clear(&line[0], &line[1], Rigour::Proved))
            {
                path.splice(first..=last, stretch);
            }
        }
        path
    }
}
