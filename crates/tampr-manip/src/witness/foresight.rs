//! What changes when a plan is only a sketch, to be made again after each observation.

use tampr_collision::Placed;
use tampr_motion::Target;
use tampr_robot::Config;
use tampr_robot::math::Vector;

use super::{Finder, Passage};

/// How far a body is put down from a line of sight.
const SIGHT_MARGIN: f64 = 0.01;
/// A body whose top is no further than this above another's bottom is beneath it.
const BENEATH: f64 = 0.005;

/// The default changes nothing.
#[derive(Default)]
pub(crate) struct Foresight {
    /// Whether a route to a known end is taken on trust.
    pub(crate) defers_routes: bool,
    /// Whether moves stand without a proof.
    pub(crate) defers_proofs: bool,
    /// Segments that no body may be put down on.
    pub(crate) sight_lines: Vec<[Vector; 2]>,
    /// Nor may one be put down on these.
    pub(crate) reserved: Vec<Placed>,
    /// How far from its neighbours a body is put down. If it is not zero, a body that a leg only just misses blocks it.
    pub(crate) spacing: f64,
}

impl Finder<'_> {
    /// A stand-in for the route to the only target, if routes are deferred.
    pub(super) fn deferred_route(&self, from: &Config, targets: &[Target]) -> Option<(Passage, usize)> {
        let [target] = targets else { return None };
        self.world.foresight.defers_routes.then(|| (Passage::deferred(vec![from.clone(), target.config.clone()]), 0))
    }

    /// Whether a body with these shapes would be in the way later, or too near another to be sure of missing it.
    pub(super) fn is_unwise(&self, placed: &Placed) -> bool {
        let (Foresight { sight_lines, reserved, spacing, .. }, obstacles) =
            (&self.world.foresight, &self.world.obstacles);
        // One that it overlaps will be moved away first.
        let is_beside =
            |other: &Placed| other.heights()[1] > placed.heights()[0] + BENEATH && !placed.is_within(other, 0.0);
        let crowds = |among| obstacles.near(placed, among, *spacing).any(|other| is_beside(obstacles.body(other)));
        sight_lines.iter().any(|&line| placed.meets_segment(line, SIGHT_MARGIN))
            || reserved.iter().any(|space| placed.is_within(space, 0.0))
            || *spacing > 0.0 && (crowds(&self.motion.checker.solid) || crowds(&self.motion.checker.soft))
    }
}
