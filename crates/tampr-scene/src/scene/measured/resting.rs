//! Sets each movable body down on what is under it, the lowest first.

use std::ops::RangeInclusive;

use ordered_float::OrderedFloat;
use tampr_collision::BodySet;
use tampr_robot::math::{Pose, Vector};

use super::separation::boundary;
use super::settler::{Change, LEAST_TILT, Settler, upward_axis};
use crate::geometry::{Polygon, RigidBody, Skin, SupportRegion, is_near, way_up};

/// A level body that is this high above its support is left as it is.
const AT_REST: RangeInclusive<f64> = -1.5e-4..=1.05e-3;
/// Ledges whose heights agree to this hold a body up together.
const TIER: f64 = 0.001;
/// The quick test looks at no more regions than this, which keeps it quick among thousands.
const FEW: usize = 8;

impl Settler<'_> {
    pub(super) fn set_down(&mut self) {
        let movable = (0..self.scene.movable_count).filter(|&body| self.present.contains(body));
        let mut order = Vec::from_iter(movable.map(|body| (self.obstacles.body(body).heights()[0], body)));
        order.sort_by_cached_key(|it| OrderedFloat(it.0));
        let mut settled = self.present.clone();
        settled.remove_range(..self.scene.movable_count);
        for (_, body) in order {
            if !self.seat(body) && !self.is_at_rest(body, &settled) {
                self.lay_flat(body, &settled);
                if !self.is_standing(body) {
                    self.lower(body);
                }
            }
            settled.insert(body);
        }
    }

    /// Puts a body that was measured near a fixture's pose there. It says whether a fixture holds the body.
    fn seat(&mut self, body: usize) -> bool {
        let (scene, pose) = (&*self.scene, self.scene.bodies[body].pose);
        let mut seats =
            scene.exemptions.iter().map(|it| scene.poses[it.pose].1).filter(|it| scene.fixture_at(it).is_some());
        let seat = seats.find(|seat| is_near(seat, &pose, self.tolerance.distance, self.tolerance.angle.to_degrees()));
        if let Some(seat) = seat.filter(|seat| !is_near(seat, &pose, TIER / 2.0, LEAST_TILT.to_degrees())) {
            self.put(body, seat, Change::Seated);
        }
        seat.is_some()
    }

    /// A quick test, which nearly every body of an exact scene passes.
    fn is_at_rest(&self, body: usize, settled: &BodySet) -> bool {
        let (scene, placed) = (&*self.scene, self.obstacles.body(body));
        let rests_at = |height: f64| AT_REST.contains(&(placed.heights()[0] - height));
        let is_on_body =
            || self.obstacles.around(placed, settled, TIER).any(|it| rests_at(self.obstacles.body(it).heights()[1]));
        let is_in = |region: &SupportRegion| {
            let local = || region.local.inverse_transform_point(&placed.corners()[0].into());
            region.frame.is_none() && rests_at(region.local.translation.z) && region.covers(local().coords)
        };
        upward_axis(&scene.bodies[body].pose).1 < LEAST_TILT
            && (scene.regions.iter().take(FEW).any(is_in) || is_on_body())
    }

    /// Levels a body and sets it down, if it then stands. One that leans on something is left to be eased.
    fn lay_flat(&mut self, body: usize, settled: &BodySet) {
        let Some((way, tilt)) = self.nearest_way(body) else { return };
        let mut shape = self.scene.bodies[body].clone();
        if tilt >= LEAST_TILT {
            shape.set_pose(self.turned(body, &way));
        }
        let (bottom, heights) = (shape.heights(&shape.pose)[0], self.supports(body, &shape, settled));
        if tilt < LEAST_TILT && heights.iter().any(|height| AT_REST.contains(&(bottom - height))) {
            return;
        }
        let Some(height) = heights.into_iter().reduce(f64::max) else { return };
        if tilt >= LEAST_TILT {
            self.put(body, shape.pose, Change::Levelled);
        }
        self.put(body, Pose::translation(0.0, 0.0, height - bottom) * self.turned(body, &way), Change::SetDown);
    }

    /// The way up, in which a body could stand, that is nearest to how it was measured. It comes with the angle to there.
    fn nearest_way(&self, body: usize) -> Option<(Vector, f64)> {
        let shape = &self.scene.bodies[body];
        let (square @ (_, tilt), way) = (upward_axis(&shape.pose), way_up(&shape.pose));
        let is_slight = |(_, tilt): &(Vector, f64)| *tilt <= self.tolerance.angle.max(LEAST_TILT);
        let stance = (tilt >= LEAST_TILT).then(|| shape.stance_near(&way)).flatten().map(|it| (it, it.angle(&way)));
        stance.filter(is_slight).or(Some(square).filter(is_slight))
    }

    /// The heights within the tolerance at which a body with this level `shape` would stand.
    fn supports(&self, body: usize, shape: &RigidBody, settled: &BodySet) -> Vec<f64> {
        let (scene, pose) = (&*self.scene, &shape.pose);
        let (bottom, centre) = (shape.heights(pose)[0], shape.centre_of_mass(pose).xy());
        let is_near = |height: f64, carrier: Option<usize>| {
            (height - bottom).abs()
                <= self.tolerance.distance + carrier.map_or(0.0, |it| self.lift(it, centre.push(height)))
        };
        let (feet, mut patches) = (std::cell::LazyCell::new(|| shape.feet(pose)), Vec::new());
        let depth = if self.is_idle() { 1.0 } else { 10.0 } * self.tolerance.distance;
        let near = self.obstacles.around(self.obstacles.body(body), settled, depth);
        // A body that was measured on a tilted floor, such as a rack's, must not sink through to what is under that.
        let mut floor = f64::MIN;
        for (below, support) in near.map(|below| (below, &scene.bodies[below])) {
            let ledges = support.ledges(&support.pose);
            for ledge in ledges.iter().filter(|it| is_near(it.height(&support.pose), Some(below))) {
                if !ledge.is_level(&support.pose) {
                    let height = ledge.height(&support.pose);
                    if ledge.outline(&support.pose).depth(centre) >= 0.0 && height < shape.heights(pose)[1] {
                        floor = floor.max(height - TIER);
                    }
                    continue;
                }
                let overlaps = feet.iter().map(|foot| foot.outline(pose).overlap(&ledge.outline(&support.pose)));
                patches.extend(overlaps.filter(|it| !it.is_empty()).map(|patch| (ledge.height(&support.pose), patch)));
            }
        }
        let bears = |&height: &f64| {
            let tier = patches.iter().filter(|(other, _)| (height - TIER..=height).contains(other));
            Polygon::hull(tier.flat_map(|(_, patch)| patch.corners()).copied()).depth(centre) >= 0.0
        };
        let mut heights = Vec::from_iter(patches.iter().map(|(height, _)| *height));
        heights.sort_by(f64::total_cmp);
        heights.dedup();
        heights.retain(bears);
        // A region stands for a surface. But a body that lies across the edge of something low does not stand in it.
        let highest = patches.iter().filter(|_| heights.is_empty()).map(|(height, _)| *height).fold(f64::MIN, f64::max);
        let regions = scene.regions.iter().filter(|it| it.frame.is_none_or(|frame| settled.contains(frame)));
        heights.extend(regions.filter_map(|region| {
            let frame = region.pose(|body| scene.bodies[body].pose);
            let (local, height) = (frame.inverse_transform_point(&centre.push(bottom).into()), frame.translation.z);
            (region.covers(local.coords) && is_near(height, region.frame) && highest <= height + TIER).then_some(height)
        }));
        heights.retain(|&height| height >= floor);
        heights
    }

    /// Lowers a leaning body that touches nothing, until it does.
    fn lower(&mut self, body: usize) {
        let (shape, near) = (&self.scene.bodies[body], self.around(body, self.tolerance.distance));
        let form = shape.form(Skin::None);
        let hits = |drop: f64| {
            let placed = form.at(&(Pose::translation(0.0, 0.0, -drop) * shape.pose));
            near.iter().any(|&other| placed.is_within(self.obstacles.body(other), Skin::Load.metres()))
        };
        if !hits(0.0) && !hits(*AT_REST.end()) && hits(self.tolerance.distance) {
            let drop = boundary([self.tolerance.distance, 0.0], hits);
            self.shift(body, -Vector::z() * drop, Change::SetDown);
        }
    }

    /// Whether a movable body stands flat, so that it can only be eased sideways.
    pub(super) fn is_standing(&self, body: usize) -> bool {
        self.nearest_way(body).is_some_and(|(_, tilt)| tilt < LEAST_TILT)
    }
}
