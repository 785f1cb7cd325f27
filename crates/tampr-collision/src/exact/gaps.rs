//! Gaps that have been measured between two solids which move together, as fingers do with the handle of a door.
//!
//! Such solids stay a hair apart all along a motion, and each test of their true shapes is dear. But if they are a gap apart
//! at one relative pose, they are apart at every pose to which no point moves by as much as that gap.

use std::sync::Arc;

use tampr_robot::math::{Frame, Vec3};

use super::is_within;
use crate::solid::Solid;

/// The gaps that are tested for, in metres. A guided body is shrunk by a little more than the first.
const GAPS: [f64; 2] = [2.4e-4, 8e-5];
/// A hand and a handle make only a few pairs.
const MOST_KEPT: usize = 16;

/// The latest gap of each of a few pairs. Each is a fact about two shapes, so it never goes out of date.
#[derive(Clone, Default)]
pub(crate) struct Gaps(Vec<Gap>);

#[derive(Clone)]
struct Gap {
    solids: [Arc<Solid>; 2],
    /// Of the first solid, in the frame of the second.
    pose: Frame<f64>,
    /// It is zero if the solids were too close to have one.
    width: f64,
}

impl Gaps {
    /// How far apart two solids are known to be in the hull of two relative poses, if that is by a useful amount.
    /// `travel` is how far they might have moved between those, for all that the joints tell.
    pub(super) fn between(&mut self, solids: [&Arc<Solid>; 2], poses: &[Frame<f64>; 2], travel: f64) -> Option<f64> {
        let shift = |from: &Frame<f64>, to: &Frame<f64>| greatest_shift(solids[0], from, to);
        let moved = shift(&poses[0], &poses[1]);
        if moved > GAPS[0] / 2.0 || moved >= travel / 16.0 {
            return None;
        }
        let is_own = |gap: &Gap| (0..2).all(|side| Arc::ptr_eq(&gap.solids[side], solids[side]));
        let is_near = |gap: &Gap| shift(&gap.pose, &poses[0]) <= gap.width.max(GAPS[1]) / 2.0;
        let known = self.0.iter().rposition(|gap| is_own(gap) && is_near(gap)).unwrap_or_else(|| {
            let width = GAPS.into_iter().find(|&gap| !is_within(solids[0], &poses[..1], solids[1], gap)).unwrap_or(0.0);
            self.0.retain(|gap| !is_own(gap));
            self.0.drain(..self.0.len().saturating_sub(MOST_KEPT - 1));
            self.0.push(Gap { solids: solids.map(Arc::clone), pose: poses[0], width });
            self.0.len() - 1
        });
        let gap = &self.0[known];
        let left = gap.width - shift(&gap.pose, &poses[0]).max(shift(&gap.pose, &poses[1]));
        (left > GAPS[1] / 4.0).then_some(left)
    }
}

/// A bound on how far any point of a solid moves from one pose to another. The excess covers its own rounding.
fn greatest_shift(solid: &Solid, from: &Frame<f64>, to: &Frame<f64>) -> f64 {
    let squared = |change: Vec3<f64>| change.dot(change);
    let turn = (squared(to.x - from.x) + squared(to.y - from.y) + squared(to.z - from.z)).sqrt();
    squared(to.origin - from.origin).sqrt() + turn * (solid.radius.exact + solid.give) + 1e-9
}
