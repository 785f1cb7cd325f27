//! Smooth trajectories for paths among bodies.

use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus as Rng;
use tampr_motion::{FreeStretch, MotionPlanner, Path, Trajectory};
use tampr_robot::InputError;

use super::Workspace;
use crate::Passage;
use crate::robot::too_heavy;

impl Workspace<'_> {
    /// A quick trajectory that follows a clear path, and rounds its corners instead of stopping at them. The curve itself is
    /// proved clear, and keeps to all of the robot's limits.
    pub fn time(&self, path: &[impl AsRef<[f64]>]) -> Result<Trajectory, InputError> {
        let path = path.iter().map(|config| self.robot.inward(config.as_ref())).collect::<Result<Path, _>>()?;
        let mut motion = self.motion(0, &|| false);
        // A lone waypoint is a line of no length.
        let lines = path
            .windows(2)
            .map(|line| [&line[0], &line[1]])
            .chain(path.first().filter(|_| path.len() == 1).map(|only| [only; 2]));
        for (number, line) in (1..).zip(lines) {
            if let Some(contact) = self.find_contact(&mut motion.checker, line) {
                return Err(InputError::new(format!("on line {number} of the path, {contact}")));
            } else if self.robot.kinematics().slips(line[0], line[1]) {
                return Err(InputError::new(format!("on line {number} of the path, the base slides sideways")));
            }
        }
        self.flowing(&mut motion, &path, 0)
    }

    /// The same for a path that is proved already, which so many `steps` may go into reshaping.
    pub(super) fn flowing(
        &self,
        motion: &mut MotionPlanner,
        path: &Path,
        steps: usize,
    ) -> Result<Trajectory, InputError> {
        if path.is_empty() {
            return Ok(Trajectory::default());
        }
        let free = FreeStretch { waypoints: [0, path.len() - 1], clearance: self.clearance.distance, steps };
        let passage = Passage { weight: self.weight, ..Passage::default() };
        self.robot.timed(&passage, |timer| motion.trajectory(path, timer, free)).ok_or_else(too_heavy)
    }

    pub(super) fn motion<'m>(&'m self, seed: u64, is_halted: &'m dyn Fn() -> bool) -> MotionPlanner<'m> {
        MotionPlanner { checker: self.checker(), rng: Rng::seed_from_u64(seed), effort: 1, is_halted }
    }
}
