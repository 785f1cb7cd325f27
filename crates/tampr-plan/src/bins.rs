//! A *bin* is a region that bodies may also be dropped into. They are taken to fall straight down, and to stay as they land.

use ordered_float::OrderedFloat;
use tampr_collision::{Form, Placed};
use tampr_robot::Shape;
use tampr_robot::math::{Pose, Vector};
use tampr_scene::Scene;
use tampr_scene::geometry::{RigidBody, Skin, SupportRegion};

use crate::WorldState;
use crate::support::{RESTING_GAP, hull_of, is_over};

/// A body this low may be at the bottom of a bin whose floor is not flat, such as a bowl.
pub const BIN_BOTTOM: f64 = 0.02;
/// Why a body that is among a state's `dropped` may not be moved.
pub const UNKNOWN_POSE: &str = "it has been dropped into a bin, or something else has been dropped in with it";
/// A fall ends this far from what stops it.
const LANDING_GAP: f64 = 2e-4;

/// Whether a body's footprint is inside a bin, and its lowest point no higher than the bin's `drop`.
fn is_in_column(bin: &SupportRegion, body: &RigidBody, pose: &Pose) -> bool {
    bin.drop.is_some_and(|drop| {
        let local = bin.local.inv_mul(pose);
        (*RESTING_GAP.start()..=drop + RESTING_GAP.end()).contains(&body.heights(&local)[0])
            && is_over(body, &local, bin.size)
    })
}

/// The bins that a body at a pose is in or over.
pub fn bins_around(scene: &Scene, body: usize, pose: &Pose) -> impl Iterator<Item = usize> {
    (0..scene.regions.len()).filter(move |&region| is_in_column(&scene.regions[region], &scene.bodies[body], pose))
}

/// Why a body that is over a bin does not fall into it, in words that follow its name.
pub(crate) fn missed_bin(scene: &Scene, body: usize, pose: &Pose) -> Option<String> {
    scene.regions.iter().find_map(|bin| {
        let (shape, local, drop) = (&scene.bodies[body], bin.local.inv_mul(pose), bin.drop?);
        let (height, name) = (shape.heights(&local)[0], &bin.name);
        (is_over(shape, &local, bin.size) && height > *RESTING_GAP.end()).then(|| match height > drop {
            true => format!("is {height:.3} m above the floor of `{name}`, which is more than its `drop`"),
            false => format!("would land neither on the floor of `{name}`, nor on a pile there below its rim"),
        })
    })
}

impl WorldState {
    /// Where a body that is let go at `pose` comes to rest, if that is at the bottom of this bin or on the pile in it.
    pub fn landing(&self, scene: &Scene, body: usize, pose: &Pose, bin: usize) -> Option<Pose> {
        let (region, shape) = (&scene.regions[bin], &scene.bodies[body]);
        let centre = |pose: &Pose| region.local.inverse_transform_point(&shape.centre_of_mass(pose).into()).coords;
        let has_floor =
            || region.floor.patches.as_ref().is_none_or(|it| hull_of(it.iter()).depth(centre(pose).xy()) >= 0.0);
        (is_in_column(region, shape, pose) && has_floor()).then_some(())?;
        let landed = self.fallen(scene, body, pose, region);

        // A pile counts only between the walls, and only if it reaches down to the bottom and does not stand on a lid.
        let (mut lowest, mut at) = (body, landed);
        while !self.is_at_bottom(scene, lowest, &at, bin) {
            lowest = self.piled_under(scene, lowest, &at, bin).into_iter().find(|&below| below != body)?;
            at = self.poses[lowest];
        }
        (lowest == body || centre(&landed).z <= region.floor.rim).then_some(landed)
    }

    /// Whether a body that is at rest lies in a bin.
    pub(crate) fn lies_in(&self, scene: &Scene, body: usize, bin: usize) -> bool {
        let pose = &self.poses[body];
        if self.dropped.contains(&body) {
            return is_in_column(&scene.regions[bin], &scene.bodies[body], pose);
        }
        self.landing(scene, body, pose, bin)
            .is_some_and(|landed| pose.translation.z - landed.translation.z <= *RESTING_GAP.end())
    }

    /// The bin that a body is dropped into if it is let go at `pose`, and where it lands. A body that is set down as it
    /// could be in any region is not dropped, unless others have been dropped there already.
    pub fn fall(&self, scene: &Scene, body: usize, pose: &Pose) -> Option<(usize, Pose)> {
        let landing = |bin: usize| Some((bin, self.landing(scene, body, pose, bin)?));
        bins_around(scene, body, pose).find_map(landing).filter(|&(bin, _)| {
            scene.fixture_at(pose).is_none()
                && (self.is_disturbed(scene, bin) || self.standing_fault(scene, body, pose, 0.0).is_some())
        })
    }

    /// Lets a body fall into a bin. It may knock what is there, so where all of that really lies is no longer known.
    pub(crate) fn drop_into(&mut self, scene: &Scene, body: usize, (bin, landed): (usize, Pose)) {
        self.move_body(scene, body, landed);
        self.supports.extend(self.piled_under(scene, body, &landed, bin).into_iter().map(|below| [body, below]));
        let knocked = Vec::from_iter(self.pile(scene, bin).filter(|it| !self.dropped.contains(it)));
        self.dropped.extend(knocked);
    }

    /// Whether a link of the robot is in the way of a body's fall from the gripper.
    pub fn would_fall_onto_robot(&self, scene: &Scene, body: usize) -> bool {
        let (pose, form) = (&self.poses[body], scene.bodies[body].form(Skin::Format));
        self.fall(scene, body, pose).is_some_and(|(_, landed)| {
            let height = pose.translation.z - landed.translation.z;
            let links = self.robot_shapes(scene).placed(&self.config);
            free_fall((&form, pose), height, &links, LANDING_GAP / 4.0) < height - RESTING_GAP.end()
        })
    }

    /// Whether anything has been dropped into a bin.
    pub fn is_disturbed(&self, scene: &Scene, bin: usize) -> bool {
        self.dropped.iter().any(|&body| is_in_column(&scene.regions[bin], &scene.bodies[body], &self.poses[body]))
    }

    /// The bodies in a bin.
    pub fn pile(&self, scene: &Scene, bin: usize) -> impl Iterator<Item = usize> {
        let (region, is_bin) = (&scene.regions[bin], scene.regions[bin].drop.is_some());
        (0..scene.movable_count).take_while(move |_| is_bin).filter(move |&body| {
            // What is on a shelf over the bin, or in a fixture, is higher than all that could pile up.
            let (shape, pose) = (&scene.bodies[body], &self.poses[body]);
            let is_low = || shape.heights(pose)[0] - region.local.translation.z <= region.floor.rim.max(BIN_BOTTOM);
            is_in_column(region, shape, pose) && is_low() && !self.is_held(body) && scene.fixture_at(pose).is_none()
        })
    }

    /// How far above a bin's floor the highest body in it reaches, not counting the one that is `coming`.
    pub fn pile_height(&self, scene: &Scene, bin: usize, coming: usize) -> f64 {
        let tops = self.pile(scene, bin).filter(|&it| it != coming).map(|it| scene.bodies[it].heights(&self.poses[it]));
        tops.map(|[_, top]| top - scene.regions[bin].local.translation.z).fold(0.0, f64::max)
    }

    /// Whether a body is on a bin's floor, or a little higher on its sloping side. A low lid would cover the middle too.
    fn is_at_bottom(&self, scene: &Scene, body: usize, pose: &Pose, bin: usize) -> bool {
        let floor = scene.regions[bin].local.translation.vector;
        let height = scene.bodies[body].heights(pose)[0] - floor.z;
        let is_covered = || {
            let (middle, pile) = ([height / 2.0, height].map(|it| floor + Vector::z() * it), self.pile(scene, bin));
            let mut others = self.others(scene, body, pile.collect());
            others.any(|other| self.placed(scene, other).meets_segment(middle, LANDING_GAP * 2.0))
        };
        height <= *RESTING_GAP.end()
            || height <= BIN_BOTTOM && self.piled_under(scene, body, pose, bin).is_empty() && !is_covered()
    }

    /// The bodies in a bin that one at `pose` lies on, the lowest first.
    fn piled_under(&self, scene: &Scene, body: usize, pose: &Pose, bin: usize) -> Vec<usize> {
        let (shape, bottom) = (&scene.bodies[body], |other: usize| scene.bodies[other].heights(&self.poses[other])[0]);
        let (placed, level) = (shape.form(Skin::None).at(pose), shape.heights(pose)[0] + RESTING_GAP.start());
        let bears = |&other: &usize| {
            self.may_be_in_line(scene, (body, pose), other)
                && bottom(other) < level
                && self.placed(scene, other).is_within(&placed, *RESTING_GAP.end())
                && is_in_column(&scene.regions[bin], &scene.bodies[other], &self.poses[other])
        };
        let others = (0..scene.movable_count).filter(|&other| other != body && !self.is_held(other));
        let mut under = Vec::from_iter(others.filter(bears));
        under.sort_by_cached_key(|&it| OrderedFloat(bottom(it)));
        under
    }

    /// A body's pose once it has fallen onto the first thing under it, or else onto a bin's floor.
    fn fallen(&self, scene: &Scene, body: usize, pose: &Pose, bin: &SupportRegion) -> Pose {
        let (shape, local) = (&scene.bodies[body], bin.local.inv_mul(pose));
        let [x, y, z] = [0, 1, 2].map(|axis| shape.span(&local, Vector::ith(axis, 1.0)));
        let floor = bin.floor.height.max(0.0);
        let spans = [x, y, [floor + 2.0 * LANDING_GAP, z[1].max(floor + 3.0 * LANDING_GAP)]];
        let middle = Pose::from(spans.map(|[low, high]| low.midpoint(high)));
        let shaft = Form::new(&Shape::Box(spans.map(|[low, high]| high - low)), 0.0).at(&(bin.local * middle));

        let near = self.others(scene, body, Vec::new()).filter(|&it| self.may_be_in_line(scene, (body, pose), it));
        let others = Vec::from_iter(near.map(|it| self.placed(scene, it)).filter(|it| it.is_within(&shaft, 0.0)));
        let depth = free_fall((&shape.form(Skin::Load), pose), z[0] - floor, &others, LANDING_GAP);
        Pose::translation(0.0, 0.0, -depth) * pose
    }

    /// The bodies that one could fall onto, but for some that are `spared`.
    fn others(&self, scene: &Scene, body: usize, mut spared: Vec<usize>) -> impl Iterator<Item = usize> {
        spared.extend(scene.conditional_bodies(&self.facts, false).chain(self.carried(scene)));
        spared.extend(self.contents(scene, body).into_iter().chain([body]));
        (0..scene.bodies.len()).filter(move |other| !spared.contains(other))
    }

    /// A quick test that errs towards yes: whether a body could meet another by going straight up or down.
    fn may_be_in_line(&self, scene: &Scene, (body, pose): (usize, &Pose), other: usize) -> bool {
        let (own, theirs) = (&scene.bodies[body], &scene.bodies[other]);
        let reach = (theirs.diameter() + own.diameter()) / 2.0 + RESTING_GAP.end();
        (theirs.middle(&self.pose_of(scene, other)) - own.middle(pose)).xy().norm_squared() <= reach * reach
    }

    fn placed(&self, scene: &Scene, body: usize) -> Placed {
        scene.bodies[body].form(Skin::None).at(&self.pose_of(scene, body))
    }
}

/// How far a shape falls from a pose, up to `height`, before it is about `gap` from one of the `others`.
fn free_fall((form, pose): (&Form, &Pose), height: f64, others: &[Placed], gap: f64) -> f64 {
    // No step is longer than the room around the shape, so it cannot pass through anything, however thin.
    let (mut depth, mut step) = (0.0, height);
    while depth < height && step >= gap {
        let placed = form.at(&(Pose::translation(0.0, 0.0, -depth) * pose));
        if others.iter().any(|other| placed.is_within(other, step + gap)) {
            step /= 2.0;
        } else {
            (depth, step) = (depth + step, 2.0 * step);
        }
    }
    depth.min(height).max(0.0)
}
