//! What simulated episodes have taught: how likely a step is to go wrong, and how long a look takes.

mod exposure;
mod learning;
mod regression;

use std::time::Duration;

pub(crate) use exposure::{Exposure, Handling, Peril};
use regression::{Weights, logistic};

/// What the time of a look depends on: 1, whether it opens a door or a drawer, how many it closes, how many bodies it moves,
/// and how far away the place is that it shows.
pub(crate) type LookTraits = [f64; 5];

/// A learned model of steps and looks, and the prices of observing and of colliding. An executive that is
/// [hedging](crate::Executive::hedging) with it takes the step that has the least expected time.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Outcomes {
    collision: Weights<4>,
    miss: Weights<7>,
    look: Weights<5>,
    /// The mean duration of a step. Like the next two, it is in seconds.
    pub(crate) step_time: f64,
    pub(crate) observation_time: f64,
    pub(crate) collision_cost: f64,
}

impl Outcomes {
    /// What a new model takes one observation to last.
    pub const DEFAULT_OBSERVATION_TIME: Duration = Duration::from_millis(50);
    /// The time that it takes a collision to be as bad as.
    pub const DEFAULT_COLLISION_COST: Duration = Duration::from_secs(1000);

    /// What is believed before any episode: the geometric bound on a collision, and the scene's rate of failed grasps.
    fn prior() -> Self {
        Self {
            collision: Weights([0.0, 1.0, 0.0, 0.0]),
            miss: Weights([0.0, 1.0, 0.0, 0.0, 0.0, -5.0, 4.0]),
            look: Weights([1.0, 2.0, 2.0, 2.0, 1.0]),
            step_time: 1.0,
            observation_time: Self::DEFAULT_OBSERVATION_TIME.as_secs_f64(),
            collision_cost: Self::DEFAULT_COLLISION_COST.as_secs_f64(),
        }
    }

    /// Sets how long one observation lasts.
    pub fn observation_time(self, time: Duration) -> Self {
        Self { observation_time: time.as_secs_f64(), ..self }
    }

    /// Sets the time that a collision is as bad as.
    pub fn collision_cost(self, cost: Duration) -> Self {
        Self { collision_cost: cost.as_secs_f64(), ..self }
    }

    /// The chance that a step collides, if it is taken after so many more observations.
    pub(crate) fn collision_chance(&self, exposure: &Exposure, observations: usize) -> f64 {
        logistic(self.collision.score(&exposure.of_collision(observations)))
    }

    /// The chance that it fails to grasp its body, or puts that down beside its place.
    pub(crate) fn miss_chance(&self, exposure: &Exposure, observations: usize) -> f64 {
        exposure.of_miss(observations).map_or(0.0, |features| logistic(self.miss.score(&features)))
    }

    /// The seconds that a look takes, with all that has to be moved for it.
    pub(crate) fn look_time(&self, traits: &LookTraits) -> f64 {
        self.look.score(traits).max(0.0) + self.observation_time
    }
}
