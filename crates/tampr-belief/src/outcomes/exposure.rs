//! What the outcome of a step depends on, and how further observations would change that.

/// The geometric bound on a chance is kept within these, since it is a coarse one.
const BOUNDS: [f64; 2] = [1e-7, 0.8];
/// A grasp is never taken to fail less often than this.
const LEAST_FAILURE_RATE: f64 = 1e-3;
/// An error of more than this many times the room for it is no worse.
const SATURATION: f64 = 2.0;

/// A step's margins, beside the spread of the belief.
#[derive(Clone, Debug)]
pub(crate) struct Exposure {
    pub(crate) perils: Vec<Peril>,
    pub(crate) handling: Handling,
}

/// The bound on the chance of one hazard.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Peril {
    pub(crate) body: usize,
    pub(crate) chance: f64,
    /// What each observation adds to the precision of the body's pose, as a share of what that is now.
    pub(crate) gain: f64,
    /// The share of the chance that is left after an observation that does not show the body in the way.
    pub(crate) persistence: f64,
}

/// What a step does with a movable body.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Handling {
    Nothing,
    Grasp {
        failure_rate: f64,
        /// The error in position over the gripper's spare room and over the body's size, and the error in yaw.
        errors: [f64; 3],
        /// As for a [`Peril`].
        gain: f64,
    },
    Release {
        /// The share of the body's likely poses that are not on the support that it is meant for.
        overhang: f64,
    },
}

fn log_odds(chance: f64) -> f64 {
    (chance / (1.0 - chance)).ln()
}

impl Exposure {
    /// The features for a collision, after so many more observations.
    pub(super) fn of_collision(&self, observations: usize) -> [f64; 4] {
        // A normal error in the plane exceeds a margin with a chance whose logarithm goes with its precision.
        let count = observations as f64;
        let later = |it: &Peril| it.chance.min(BOUNDS[1]).powf(1.0 + it.gain * count) * it.persistence.powf(count);
        let bound = self.perils.iter().map(later).sum::<f64>().clamp(BOUNDS[0], BOUNDS[1]);
        let kind = [matches!(self.handling, Handling::Grasp { .. }), matches!(self.handling, Handling::Release { .. })];
        [1.0, log_odds(bound), kind[0].into(), kind[1].into()]
    }

    /// The same for a grasp or a placement that fails, if the step has one.
    pub(super) fn of_miss(&self, observations: usize) -> Option<[f64; 7]> {
        match self.handling {
            Handling::Nothing => None,
            Handling::Grasp { failure_rate, errors, gain } => {
                let [room, size, yaw] =
                    errors.map(|it| (it / (1.0 + gain * observations as f64).sqrt()).min(SATURATION));
                Some([1.0, log_odds(failure_rate.max(LEAST_FAILURE_RATE)), room, size, yaw, 0.0, 0.0])
            }
            Handling::Release { overhang } => Some([0.0, 0.0, 0.0, 0.0, 0.0, 1.0, overhang]),
        }
    }
}
