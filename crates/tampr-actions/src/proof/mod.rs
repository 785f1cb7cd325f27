//! Turns a candidate with nothing in its way into the steps of a plan.
//!
//! [`perform`] works out the state that the candidate leads to, which is all that the search needs to go on. It leaves a
//! [`Stage`] for each step, whose motion is still a guess. A stage holds all that its proof takes, so any thread may prove
//! it, at any later time.

mod free;
mod guided;
mod perform;
mod route;
mod stage;
mod straight;

use tampr_motion::MotionPlanner;
use tampr_plan::Step;

pub use perform::perform;
pub use stage::{Finishing, Stage, Timing};

use crate::{Candidate, CollisionWorld, Snapshot};

/// The steps of a complete candidate, proved at once, and the snapshot after them. `world` must show `snapshot`.
pub fn proved(
    world: &CollisionWorld,
    snapshot: &Snapshot,
    candidate: &Candidate,
    motion: &mut MotionPlanner,
    timing: Timing,
) -> Option<(Vec<Step>, Snapshot)> {
    let (stages, after) = perform(world, snapshot, candidate).ok()?;
    Some((
        stages
            .iter()
            .map(|stage| stage.prove(world.scene, motion, Finishing { timing, ..Finishing::default() }))
            .collect::<Option<_>>()?,
        after,
    ))
}
