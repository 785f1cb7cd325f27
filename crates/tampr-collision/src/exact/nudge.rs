//! The skin of a mesh that cannot be shrunk.
//!
//! A surface with no inside has no direction to shrink in. Such a solid has *give* instead: it counts as clear of another
//! if a *nudge*, which moves no point further than the give, would part them. One nudge must serve for a whole line, so
//! no collision that is deeper than the give is ever hidden.

use tampr_robot::math::{Frame, Vec3, Vector};

use super::{Cell, Touch, hulls_are_within, is_within, touch};
use crate::solid::Solid;

/// Shorter nudges that are tried as well, for places with less room than the give. Whatever they excuse for one skin
/// they excuse for every thicker one, so a plan that passes with the planner's skin passes with the checker's.
const SHORT_NUDGES: [f64; 2] = [1e-4, 2e-5];
/// Surfaces that a lift of this many metres parts only lie on each other.
const HAIR: f64 = 1e-7;

/// A small change to the pose of the moving solid.
#[derive(Clone, Copy, Default)]
pub(super) struct Nudge {
    /// In the frame of the still solid.
    shift: Vec3<f64>,
    /// The share by which each of the moving solid's axes grows. This frees a peg in a hole, or a ring on a peg.
    growth: Vec3<f64>,
    is_lift: bool,
}

/// Two solids that touch, and may have the give to be parted.
pub(super) struct Pressed<'a> {
    pub(super) moving: &'a Solid,
    pub(super) still: &'a Solid,
    /// The solids touch when they are this close.
    pub(super) distance: f64,
    /// The world's pose of the still solid, which tells which way is up.
    pub(super) place: Frame<f64>,
}

impl Nudge {
    /// A pose after this share of the nudge.
    pub(super) fn of(&self, pose: &Frame<f64>, share: f64) -> Frame<f64> {
        let scale = self.growth.map(|growth| 1.0 + growth * share);
        Frame {
            x: pose.x * scale.x,
            y: pose.y * scale.y,
            z: pose.z * scale.z,
            origin: pose.origin + self.shift * share,
        }
    }
}

impl Pressed<'_> {
    /// Whether one nudge parts the solids all through a motion between the poses `ends`, in which they touch at
    /// `contact`. `follow` gives a pose at which a nudge fails to, if there is one.
    pub(super) fn can_be_parted(
        &self,
        mut contact: Frame<f64>,
        ends: &[Frame<f64>],
        mut follow: impl FnMut(&Nudge) -> Option<Frame<f64>>,
    ) -> bool {
        // The cells that stopped one nudge usually stop the next, which saves a descent.
        let mut jammed: Option<[Cell; 2]> = None;
        self.nudges().any(|nudge| {
            let pose = [nudge.of(&contact, 1.0)];
            if jammed.is_some_and(|[own, theirs]| hulls_are_within(&own, &pose, &theirs, self.distance, &mut None)) {
                return false;
            }
            match touch(self.moving, &pose, self.still, self.distance) {
                Some(Touch::Cells(cells)) => jammed = Some(cells),
                Some(Touch::Inside) => {}
                None if !ends.iter().all(|end| self.backs_out(&nudge, end)) => {}
                None => return follow(&nudge).map(|pose| contact = pose).is_none(),
            }
            false
        })
    }

    /// Whether a nudge takes the solid out on the side where it already is. Otherwise two lines, each with its own
    /// nudge, could pass one very thin thing through another.
    fn backs_out(&self, nudge: &Nudge, pose: &Frame<f64>) -> bool {
        let touches = |poses: &[Frame<f64>]| is_within(self.moving, poses, self.still, self.distance);
        let lies_on = || touches(&[*pose]) && !touches(&[nudge.of(pose, HAIR / Vector::from(nudge.shift).norm())]);
        !touches(&[*pose, nudge.of(pose, 1.0)]) || touches(&[nudge.of(pose, -1.0)]) || nudge.is_lift && lies_on()
    }

    /// Shifts along the world's axes and diagonals, upwards first, and then a squeeze and a stretch.
    fn nudges(&self) -> impl Iterator<Item = Nudge> {
        let give = self.moving.give + self.still.give;
        let axes = (0..3).rev().flat_map(|axis| [1.0, -1.0].map(|sign| Vector::ith(axis, sign)));
        let diagonals = (0..8).map(|bits| Vector::from_fn(|axis, _| if bits >> axis & 1 == 0 { 1.0 } else { -1.0 }));
        let directions = axes.chain(diagonals.map(|diagonal| diagonal.normalize()));
        let lengths = [give].into_iter().chain(SHORT_NUDGES.into_iter().filter(move |&length| length < give));
        lengths.flat_map(move |length| {
            let shifts = directions.clone().map(move |direction| Nudge {
                shift: self.place.unrotate(direction.into()) * length,
                is_lift: direction.z == 1.0,
                ..Nudge::default()
            });
            let bound = &self.moving.bound;
            let round = bound.disc.exact + bound.ball.exact;
            let growth = bound.half.map(|half| (length / 3f64.sqrt() / (half.exact + round)).min(0.5));
            // The rounding of a sphere or a capsule would not follow a change of scale.
            let scalings = [-growth, growth].into_iter().filter(|_| bound.ball.exact == 0.0);
            shifts.chain(scalings.map(|growth| Nudge { growth, ..Nudge::default() }))
        })
    }
}
