//! Fits regions to the surfaces under them and the walls around them.

use tampr_collision::Form;
use tampr_robot::Shape;
use tampr_robot::math::{Pose, Vector};

use super::separation::{boundary, parting};
use super::settler::{Change, Settler};
use crate::Part;
use crate::geometry::{Geometry, Polygon, RigidBody, Skin, SupportRegion, way_up};

/// A region must be level to within this, in radians.
const LEVEL: f64 = 1e-4;
/// A region that is buried deeper than this could not hold what is put on its surface.
const BURIED: f64 = 0.002;
/// Walls are looked for between these heights above a region.
const WALL_HEIGHTS: [f64; 2] = [0.004, 0.012];
const SLANT: f64 = 0.001;

impl SupportRegion {
    /// Whether a point in its frame is over it or under it.
    pub(super) fn covers(&self, point: Vector) -> bool {
        (0..2).all(|axis| point[axis].abs() <= self.size[axis] / 2.0)
    }

    /// How far above a region in the world a body has ledges, within a `range`, that lie under half of it or more.
    pub(super) fn surface_of(&self, body: &RigidBody, range: f64) -> Option<f64> {
        let (frame, rectangle) =
            (RigidBody::turned(&self.local, &Vector::z()), Polygon::rectangle(self.size.map(|it| it / 2.0)));
        let (seen, ledges) = (frame.inv_mul(&body.pose), body.ledges(&body.pose));
        let near = ledges.iter().filter(|ledge| ledge.height(&seen).abs() <= range);
        let patches = Vec::from_iter(near.map(|it| (it.height(&seen), it.outline(&seen).overlap(&rectangle).area())));
        let covered =
            |height: f64| patches.iter().filter(|it| (it.0 - height).abs() < 5e-4).map(|it| it.1).sum::<f64>();
        patches.iter().map(|it| it.0).filter(|&height| covered(height) >= rectangle.area() / 2.0).reduce(f64::max)
    }
}

impl Settler<'_> {
    pub(super) fn fit_regions(&mut self) {
        for index in 0..self.scene.regions.len() {
            let SupportRegion { local, frame: None, .. } = self.scene.regions[index] else { continue };
            let tilt = way_up(&local).angle(&Vector::z());
            if (LEVEL..=self.tolerance.angle).contains(&tilt) {
                self.put_region(index, RigidBody::turned(&local, &Vector::z()), Change::Levelled);
            }
            self.fit_height(index);
            if !self.is_idle() {
                self.fit_sides(index);
            }
        }
    }

    /// Brings a region out of the surface that it is buried in, or onto one that has been levelled.
    fn fit_height(&mut self, index: usize) {
        let (scene, region) = (&*self.scene, &self.scene.regions[index]);
        let (centre, reach) = (region.local.translation.vector, self.tolerance.distance);
        let depth = if self.is_idle() { reach } else { 10.0 * reach };
        let near = self.obstacles.around(&region.slab(&region.local, 2.0 * depth), &self.present, 0.0);
        let heights = near.filter(|&body| scene.is_fixed(body)).filter_map(|body| {
            let (shape, was_levelled) = (&scene.bodies[body], self.was(body, Change::Levelled));
            // The only ledge of a primitive is its top, so most walls are ruled out at once.
            let is_plain = matches!(shape.parts[..], [Part { geometry: Geometry::Primitive(_), .. }]);
            let top = self.obstacles.body(body).heights()[1] - centre.z;
            let may_bury = top > BURIED && !(is_plain && top > reach);
            let height =
                (was_levelled || may_bury).then(|| region.surface_of(shape, reach + self.lift(body, centre)))??;
            (height > BURIED || was_levelled).then_some(height)
        });
        if let Some(height) = heights.reduce(f64::max).filter(|height| height.abs() > 1e-6) {
            self.put_region(index, Pose::translation(0.0, 0.0, height) * region.local, Change::Fitted);
        }
    }

    /// Trims a region where a measured wall stands just inside it, and gives that back on the far side if there is room.
    fn fit_sides(&mut self, index: usize) {
        let (scene, region) = (&*self.scene, &self.scene.regions[index]);
        let near = self.obstacles.around(
            &region.slab(&region.local, 2.0 * WALL_HEIGHTS[1]),
            &self.present,
            self.tolerance.distance,
        );
        let walls =
            near.filter(|&body| scene.is_fixed(body) && self.was(body, Change::Levelled)).map(|it| &scene.bodies[it]);
        let walls = Vec::from_iter(
            walls.flat_map(|body| body.parts.iter().map(|it| it.form(Skin::Start).at(&(body.pose * it.pose)))),
        );
        // The distance from the centre to each side: +x, -x, +y and -y.
        let given = [0, 0, 1, 1].map(|axis| region.size[axis] / 2.0);
        let inward = [-Vector::x(), Vector::x(), -Vector::y(), Vector::y()].map(|way| region.local * way);
        let shape_of = |sides: [f64; 4]| {
            let size = [sides[0] + sides[1], sides[2] + sides[3]];
            (size, region.local * Pose::translation((sides[0] - sides[1]) / 2.0, (sides[2] - sides[3]) / 2.0, 0.0))
        };
        let space = |sides: [f64; 4]| {
            let (([x, y], pose), [low, high]) = (shape_of(sides), WALL_HEIGHTS);
            (Form::new(&Shape::Box([x, y, high - low]), 0.0), pose * Pose::translation(0.0, 0.0, low.midpoint(high)))
        };
        let (mut sides, (form, pose)) = (given, space(given));
        let mut borders = Vec::new();
        for wall in &walls {
            if !form.at(&pose).is_within(wall, 0.0) {
                borders.push(wall);
            } else if let Some(shift) = parting((&form, &pose), wall, &inward, [0.0, self.tolerance.distance]) {
                let side = inward.iter().position(|way| way.dot(&shift) > shift.norm() / 2.0).unwrap_or_default();
                sides[side] = sides[side].min(given[side] - shift.norm());
                borders.push(wall);
            }
        }
        if sides == given {
            return;
        }
        for side in 0..4 {
            let hits = |distance: f64| {
                // The walls alongside may slant a little, and are not in the way of this side.
                let narrowed = |it: usize| if it == side ^ 1 { sides[it] } else { sides[it] - SLANT };
                let (form, pose) = space(std::array::from_fn(|it| if it == side { distance } else { narrowed(it) }));
                borders.iter().any(|wall| form.at(&pose).is_within(wall, 0.0))
            };
            let whole = 2.0 * given[side] - sides[side ^ 1];
            sides[side] = if hits(whole) { boundary([whole, sides[side]], hits) } else { whole };
        }
        let (size, local) = shape_of(sides);
        if size.iter().all(|&side| side > 0.0) {
            self.scene.regions[index].size = size;
            self.put_region(index, local, Change::Fitted);
        }
    }
}
