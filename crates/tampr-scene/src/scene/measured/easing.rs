//! Parts bodies that were measured in each other. Each pair of shapes is parted in turn, round after round, so that a tube
//! finds the middle of its hole and a row of boxes spreads out.

use std::collections::HashSet;

use tampr_robot::math::{Pose, Vector};

use super::separation::{directions, parting};
use super::settler::{Change, Settler};
use crate::Part;
use crate::geometry::Skin;

/// The gap that a measured body is given at its sides, so that it can be lifted out. Each is tried if the one before has no room.
const GAPS: [f64; 3] = [6e-4, 1.5e-4, 0.0];
const ROUNDS: usize = 24;
/// Two shapes are side by side if their heights overlap by more than this.
const SIDE: f64 = 0.0012;

impl Settler<'_> {
    pub(super) fn ease_apart(&mut self) {
        let is_loose =
            |&body: &usize| self.is_free(body) && self.scene.fixture_at(&self.scene.bodies[body].pose).is_none();
        let bodies = Vec::from_iter((0..self.scene.movable_count).filter(is_loose));
        bodies.iter().for_each(|&body| self.clear_base(body));
        self.ease(&bodies);
    }

    /// Parts these bodies, which are in order, from each other and from the rest. A movable body is never in a jointed one's way.
    pub(super) fn ease(&mut self, bodies: &[usize]) {
        let is_standing =
            Vec::from_iter(bodies.iter().map(|&it| it < self.scene.movable_count && self.is_standing(it)));
        let starts = Vec::from_iter(bodies.iter().map(|&body| self.scene.bodies[body].pose.translation.vector));
        // The pairs that overlap too deeply to be worth another try.
        let mut lost = HashSet::new();
        for gap in GAPS.into_iter().flat_map(|gap| [gap; ROUNDS]) {
            let mut is_done = true;
            for (own, &body) in bodies.iter().enumerate() {
                let reach = if body < self.scene.movable_count { gap } else { self.tolerance.distance };
                for other in self.around(body, reach) {
                    let theirs = bodies.binary_search(&other).ok();
                    // A body that leans gives way to one that stands.
                    let is_theirs = theirs.is_some_and(|it| is_standing[own] && !is_standing[it])
                        || body >= self.scene.movable_count && other < self.scene.movable_count;
                    if is_theirs || !self.must_part(body, other) || lost.contains(&[body, other]) {
                        continue;
                    }
                    let Some(shift) = self.push(body, other, is_standing[own], gap) else {
                        lost.insert([body, other]);
                        continue;
                    };
                    let shares = match theirs.filter(|&it| is_standing[it] == is_standing[own]) {
                        _ if shift == Vector::zeros() => Vec::new(),
                        Some(theirs) => vec![(own, shift / 2.0), (theirs, -shift / 2.0)],
                        None => vec![(own, shift)],
                    };
                    for (index, shift) in shares {
                        let total = self.scene.bodies[bodies[index]].pose.translation.vector + shift - starts[index];
                        if total.norm() <= self.tolerance.distance + GAPS[0] {
                            self.shift(bodies[index], shift, Change::Eased);
                        }
                        is_done = false;
                    }
                }
            }
            if is_done {
                return;
            }
        }
    }

    pub(super) fn must_part(&self, body: usize, other: usize) -> bool {
        self.scene.joint_of(body).is_none_or(|joint| !self.scene.joints[joint].exempt.contains(&other))
    }

    /// Where a body is, and for a jointed one also where it is at each stop.
    pub(super) fn travel(&self, body: usize) -> Vec<Pose> {
        let (pose, joint) = (self.scene.bodies[body].pose, self.scene.joint_of(body).map(|it| &self.scene.joints[it]));
        let stops = joint.into_iter().flat_map(|it| it.stops.iter().map(move |stop| pose * it.motion(stop - it.start)));
        [pose].into_iter().chain(stops).collect()
    }

    /// How to move a body out of another. There is no such move if they are too deep in each other.
    fn push(&self, body: usize, other: usize, is_standing: bool, gap: f64) -> Option<Vector> {
        let is_measured = |it: usize| self.was(it, Change::SetDown) || self.was(it, Change::Levelled);
        let wants_room = (is_standing || body >= self.scene.movable_count) && (is_measured(body) || is_measured(other));
        let along = |poses: &[Pose]| {
            let mut shift = Vector::zeros();
            for (pose, own) in
                poses.iter().flat_map(|pose| self.scene.bodies[body].parts.iter().map(move |it| (pose, it)))
            {
                let pose = Pose::from(shift) * pose * own.pose;
                shift += self.push_part((own, pose), other, is_standing, if wants_room { gap } else { 0.0 })?;
            }
            Some(shift)
        };
        // A door that swings deep into something is meant to stop there.
        let travel = self.travel(body);
        along(&travel).or_else(|| along(travel.get(..1).filter(|_| travel.len() > 1)?))
    }

    fn push_part(&self, (own, pose): (&Part, Pose), other: usize, is_standing: bool, gap: f64) -> Option<Vector> {
        // With no gap, shapes that only touch are left alone.
        let skin = if gap > 0.0 { Skin::None } else { Skin::Load };
        let (form, theirs, mut shift) = (own.form(skin), &self.scene.bodies[other], Vector::zeros());
        if !form.at(&pose).is_within(self.obstacles.body(other), gap) {
            return Some(shift);
        }
        for part in &theirs.parts {
            let (pose, frame) = (Pose::from(shift) * pose, theirs.pose * part.pose);
            let (placed, obstacle) = (form.at(&pose), part.form(skin).at(&frame));
            let ([low, high], [bottom, top]) = (placed.heights(), obstacle.heights());
            if is_standing && high.min(top) - low.max(bottom) <= SIDE || !placed.is_within(&obstacle, 0.8 * gap) {
                continue;
            }
            let (wanted, directions) = (gap + 2.5 * skin.metres(), directions(&[frame, pose], is_standing));
            match parting((&form, &pose), &obstacle, &directions, [wanted, self.tolerance.distance + gap]) {
                Some(more) => shift += more,
                // A body that stands inside a mesh is always near that. It need only be clear of it.
                None if gap > 0.0 || wanted > 0.0 && is_standing => {
                    let (form, obstacle) = (own.form(Skin::Load), part.form(Skin::Load).at(&frame));
                    if form.at(&pose).is_within(&obstacle, 0.0) {
                        shift += parting((&form, &pose), &obstacle, &directions, [0.0, self.tolerance.distance])?;
                    }
                }
                None => return None,
            }
        }
        Some(shift)
    }
}
