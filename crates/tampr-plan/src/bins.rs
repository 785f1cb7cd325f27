//! A *bin* is a region that bodies may be dropped into. They are taken to fall straight down, and to stay as they land.

use tampr_collision::{Form, Placed};
use tampr_robot::Shape;
use tampr_robot::math::{Pose, Vector};
use tampr_scene::Scene;
use tampr_scene::geometry::{RigidBody, Skin, SupportRegion};

use crate::WorldState;
use crate::support::{RESTING_GAP, hull_of, is_over};

/// A body this low is at the bottom of a bin, whatever it lies on. A bowl's floor is not flat.
pub const BIN_BOTTOM: f64 = 0.02;
/// A fall ends this far from what stops it.
const LANDING_GAP: f64 = 2e-4;

/// Whether a body's footprint is inside a bin, and its lowest point no higher than the bin's `drop`.
fn is_within(bin: &SupportRegion, body: &RigidBody, pose: &Pose) -> bool {
    bin.drop.is_some_and(|drop| {
        let local = bin.local.inv_mul(pose);
        (*RESTING_GAP.start()..=drop + RESTING_GAP.end()).contains(&body.heights(&local)[0])
            && is_over(body, &local, bin.size)
    })
}

/// The bins that a body at a pose is in or over.
pub fn bins_around(scene: &Scene, body: usize, pose: &Pose) -> impl Iterator<Item = usize> {
    (0..scene.regions.len()).filter(move |&region| is_within(&scene.regions[region], &scene.bodies[body], pose))
}

impl WorldState {
    /// Where a body that is let go at `pose` comes to rest, if that is at the bottom of this bin or on the pile in it.
    pub fn landing(&self, scene: &Scene, body: usize, pose: &Pose, bin: usize) -> Option<Pose> {
        let (region, shape) = (&scene.regions[bin], &scene.bodies[body]);
        let centre = region.local.inverse_transform_point(&shape.centre_of_mass(pose).into()).coords.xy();
        let has_floor = || region.floor.patches.as_ref().is_none_or(|it| hull_of(it.iter()).depth(centre) >= 0.0);
        let landed = (is_within(region, shape, pose) && has_floor()).then(|| self.fallen(scene, body, pose, region))?;

        // A pile counts only if it reaches down to the bottom, and does not stand on a lid.
        let (mut lowest, mut at) = (body, landed);
        while scene.bodies[lowest].heights(&at)[0] > region.local.translation.z + BIN_BOTTOM {
            lowest = self.piled_under(scene, lowest, &at, bin).into_iter().find(|&below| below != body)?;
            at = self.poses[lowest];
        }
        Some(landed)
    }

    /// The bin that a body falls into if it is let go at `pose`, and where it lands.
    pub(crate) fn fall(&self, scene: &Scene, body: usize, pose: &Pose) -> Option<(usize, Pose)> {
        bins_around(scene, body, pose).find_map(|bin| Some((bin, self.landing(scene, body, pose, bin)?)))
    }

    /// The bin that a body has been let go in, if any. Where it really lies there is not known.
    pub fn dropped_into(&self, scene: &Scene, body: usize) -> Option<usize> {
        let has_moved = body < scene.movable_count && self.poses[body] != scene.bodies[body].pose;
        (has_moved && !self.is_held(body)).then(|| bins_around(scene, body, &self.poses[body]).next())?
    }

    /// How far above a bin's floor the highest body in it reaches, not counting the one that is `coming`.
    pub fn pile_height(&self, scene: &Scene, bin: usize, coming: usize) -> f64 {
        let tops = self.pile(scene, bin).filter(|&it| it != coming).map(|it| scene.bodies[it].heights(&self.poses[it]));
        tops.map(|[_, top]| top - scene.regions[bin].local.translation.z).fold(0.0, f64::max)
    }

    fn pile(&self, scene: &Scene, bin: usize) -> impl Iterator<Item = usize> {
        let is_inside = move |body: usize| is_within(&scene.regions[bin], &scene.bodies[body], &self.poses[body]);
        (0..scene.movable_count).filter(move |&body| is_inside(body) && !self.is_held(body))
    }

    /// The bodies in a bin that one at `pose` lies on, the lowest first.
    pub(crate) fn piled_under(&self, scene: &Scene, body: usize, pose: &Pose, bin: usize) -> Vec<usize> {
        let (shape, bottom) = (&scene.bodies[body], |other: usize| scene.bodies[other].heights(&self.poses[other])[0]);
        let (placed, level) = (shape.form(Skin::None).at(pose), shape.heights(pose)[0] + RESTING_GAP.start());
        let bears =
            |&other: &usize| bottom(other) < level && self.placed(scene, other).is_within(&placed, *RESTING_GAP.end());
        let mut under = Vec::from_iter(self.pile(scene, bin).filter(|&other| other != body).filter(bears));
        under.sort_by(|&a, &b| bottom(a).total_cmp(&bottom(b)));
        under
    }

    /// A body's pose once it has fallen onto the first thing under it, or else onto a bin's floor.
    fn fallen(&self, scene: &Scene, body: usize, pose: &Pose, bin: &SupportRegion) -> Pose {
        let (shape, local) = (&scene.bodies[body], bin.local.inv_mul(pose));
        let [x, y, z] = [0, 1, 2].map(|axis| shape.span(&local, Vector::ith(axis, 1.0)));
        let floor = bin.floor.height.max(0.0);
        let (form, height) = (shape.form(Skin::Load), z[0] - floor);
        let lowered = |depth: f64| Pose::translation(0.0, 0.0, -depth) * pose;

        let spans = [x, y, [floor + 2.0 * LANDING_GAP, z[1].max(floor + 3.0 * LANDING_GAP)]];
        let middle = Pose::from(spans.map(|[low, high]| low.midpoint(high)));
        let shaft = Form::new(&Shape::Box(spans.map(|[low, high]| high - low)), 0.0).at(&(bin.local * middle));
        let absent = Vec::from_iter(
            (scene.conditional_bodies(&self.facts, false).chain(self.carried(scene)))
                .chain(self.contents(scene, body))
                .chain([body]),
        );
        let is_near = |&other: &usize| {
            let (theirs, at) = (&scene.bodies[other], self.pose_of(scene, other));
            (theirs.middle(&at) - shape.middle(pose)).xy().norm() <= (theirs.diameter() + shape.diameter()) / 2.0
        };
        let others = (0..scene.bodies.len()).filter(|other| is_near(other) && !absent.contains(other));
        let others = Vec::from_iter(others.map(|it| self.placed(scene, it)).filter(|it| it.is_within(&shaft, 0.0)));

        // No step is longer than the gap around the body, so it cannot pass through anything, however thin.
        let (mut depth, mut step) = (0.0, height);
        while depth < height && step >= LANDING_GAP {
            let placed = form.at(&lowered(depth));
            if others.iter().any(|other| placed.is_within(other, step + LANDING_GAP)) {
                step /= 2.0;
            } else {
                (depth, step) = (depth + step, 2.0 * step);
            }
        }
        lowered(depth.min(height).max(0.0))
    }

    fn placed(&self, scene: &Scene, body: usize) -> Placed {
        scene.bodies[body].form(Skin::None).at(&self.pose_of(scene, body))
    }
}
