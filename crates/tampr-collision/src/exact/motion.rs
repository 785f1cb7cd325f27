//! The proof that two pieces stay apart along a course in joint space.
//!
//! Over any part of the course, each point of the moving piece stays within a known distance, the *bulge*, of the chord
//! of its path. So the piece stays within the bulge of the convex hull of its first and last poses. If that grown hull
//! misses the other piece, the part is clear; if not, it is halved. The bulge falls with the square of the part's
//! length, so a load that slides a hair above a table needs few halvings.

use tampr_robot::math::Frame;
use tampr_robot::{Course, Kinematics, Levers, Pace, Travel};

use super::{Gaps, Pressed, is_within, touches};
use crate::solid::Piece;

/// Pieces that cannot be told apart over a path this short, in metres, count as touching.
const RESOLUTION: f64 = 1e-7;

/// Two pieces, each in its own moving frame, that must stay apart.
#[derive(Clone, Copy)]
pub(crate) struct Encounter<'a> {
    pub(crate) frames: [usize; 2],
    pub(crate) pieces: [&'a Piece; 2],
    /// Of the first piece, as seen from the second.
    pub(crate) levers: &'a Levers,
    /// Pieces that come this close count as touching.
    pub(crate) clearance: f64,
}

impl Encounter<'_> {
    pub(crate) fn is_same(&self, other: &Self) -> bool {
        (0..2).all(|side| std::ptr::eq(self.pieces[side], other.pieces[side]))
    }

    /// Whether the pieces touch when their frames are at these world poses.
    pub(crate) fn touches(&self, frames: [Frame<f64>; 2]) -> bool {
        touches(self.pieces.map(|piece| &*piece.solid), self.placed(frames), self.clearance)
    }

    /// A fraction of a course at which the pieces touch, if they do between the fractions `span`, where it has that `pace`.
    /// `frames_at` gives the world pose of every frame at the span's two ends.
    pub(crate) fn contact(
        &self,
        kinematics: &Kinematics,
        course: &impl Course,
        (span, pace): ([f64; 2], &Pace),
        frames_at: [&[Frame<f64>]; 2],
        gaps: &mut Gaps,
    ) -> Option<f64> {
        let pose_at = |fraction| {
            let config = course.at(fraction);
            self.relative(self.frames.map(|frame| kinematics.frame(&config, frame)))
        };
        let travel = self.levers.travel(pace);
        let ends = frames_at.map(|frames| self.relative(self.frames.map(|frame| frames[frame])));
        let mut fraction = self.bisect(&pose_at, travel, span, ends, gaps)?;
        let [moving, still] = self.pieces.map(|piece| &*piece.solid);
        let give = moving.give + still.give;
        if give == 0.0 {
            return Some(fraction);
        }
        // A nudge is followed along the whole course, so that the verdict does not depend on the span.
        let (start, ends) = (kinematics.frames(&course.at(0.0)), [0.0, 1.0].map(pose_at));
        let [_, place] = self.placed(self.frames.map(|frame| start[frame]));
        let stretch = 1.0 + (give / moving.radius.exact).min(0.5);
        let travel = self.levers.travel(&course.pace([0.0, 1.0]));
        let travel = Travel { length: travel.length * stretch, bulge: travel.bulge * stretch };
        let pressed = Pressed { moving, still, distance: self.clearance, place };
        let is_parted = pressed.can_be_parted(pose_at(fraction), &ends, |nudge| {
            let nudged_at = |fraction| nudge.of(&pose_at(fraction), 1.0);
            fraction = self.bisect(&nudged_at, travel, [0.0, 1.0], ends.map(|end| nudge.of(&end, 1.0)), gaps)?;
            Some(pose_at(fraction))
        });
        (!is_parted).then_some(fraction)
    }

    fn bisect(
        &self,
        pose_at: &impl Fn(f64) -> Frame<f64>,
        travel: Travel,
        [start, end]: [f64; 2],
        poses: [Frame<f64>; 2],
        gaps: &mut Gaps,
    ) -> Option<f64> {
        let (share, middle) = (end - start, (start + end) / 2.0);
        let (bulge, length) = (travel.bulge * share * share, travel.length * share);
        // With a known gap, it is quicker to halve the part until its bulge fits than to test the shapes.
        let solids = self.pieces.map(|piece| &piece.solid);
        let gap = (self.clearance == 0.0).then(|| gaps.between(solids, &poses, length)).flatten();
        if gap.map_or_else(|| !self.sweeps_within(&poses, bulge), |gap| bulge < gap) {
            return None;
        }
        let halfway = pose_at(middle);
        if length < RESOLUTION || share < f64::EPSILON || gap.is_none() && self.sweeps_within(&[halfway], 0.0) {
            return Some(middle);
        }
        self.bisect(pose_at, travel, [start, middle], [poses[0], halfway], gaps)
            .or_else(|| self.bisect(pose_at, travel, [middle, end], [halfway, poses[1]], gaps))
    }

    fn sweeps_within(&self, poses: &[Frame<f64>], distance: f64) -> bool {
        is_within(&self.pieces[0].solid, poses, &self.pieces[1].solid, self.clearance + distance)
    }

    /// The first piece's pose in the frame of the second, given the world poses of their frames.
    fn relative(&self, frames: [Frame<f64>; 2]) -> Frame<f64> {
        let [first, second] = self.placed(frames);
        second.locate(&first)
    }

    /// The world poses of the pieces, given those of their frames.
    fn placed(&self, frames: [Frame<f64>; 2]) -> [Frame<f64>; 2] {
        [0, 1].map(|side| frames[side].compose(&self.pieces[side].pose.exact()))
    }
}
