//! Finds what really lies under each region, so that no body is put down where a region overhangs its table,
//! and how high the walls of each bin are.

use tampr_collision::Obstacles;
use tampr_robot::math::{Pose, Vector};

use super::Scene;
use crate::Axis;
use crate::geometry::{Floor, Polygon, SupportRegion};

/// A ledge is under a region if it is between this far below it and this far above it.
const DEPTHS: [f64; 2] = [0.02, 0.003];
/// Of those, only the ledges within this of the highest bear anything.
const TIER: f64 = 0.003;
/// A body that reaches no further than this below a region counts as lying in it, and not as holding it up.
const SUNK: f64 = 0.0011;
/// A ledge that covers less of a region than this, in square metres, only touches its edge.
const LEAST_AREA: f64 = 1e-7;
/// A bin's walls are looked for up to this far outside it, at heights this far apart, and no higher than this.
const WALL_GAP: f64 = 0.1;
const RIM_STEP: f64 = 0.004;
const TALLEST_BIN: f64 = 2.0;

impl Scene {
    /// What each region's bodies stand on. `obstacles` holds every body at its start.
    pub(super) fn find_floors(&self, obstacles: &Obstacles) -> Vec<Floor> {
        let mut present = obstacles.set_of(0..self.bodies.len());
        self.held.iter().for_each(|&(body, _)| present.remove(body));
        let floor = |region: &SupportRegion| {
            let pose = region.pose(|body| self.bodies[body].pose);
            let slab = region.slab(&pose, 2.0 * DEPTHS[0]);
            let floor = self.floor_under(region, &pose, obstacles.around(&slab, &present, 0.0));
            Floor { rim: region.drop.map_or(0.0, |drop| self.rim_of(region, drop, obstacles)), ..floor }
        };
        self.regions.iter().map(floor).collect()
    }

    /// The greatest height up to `drop` at which a bin has fixed bodies on three sides or more. Its walls may have slots,
    /// and a shelf's compartment is open at the front.
    fn rim_of(&self, bin: &SupportRegion, drop: f64, obstacles: &Obstacles) -> f64 {
        let (top, fixed) = (drop.min(TALLEST_BIN), obstacles.set_of(self.posed_count()..self.bodies.len()));
        let column = bin.slab(&(bin.local * Pose::translation(0.0, 0.0, top / 2.0)), top);
        let near = Vec::from_iter(obstacles.around(&column, &fixed, WALL_GAP));
        let has_wall = |side: usize, height: f64| {
            let way = Axis::unit(side) * (bin.size[Axis::unit(side).iamax()] / 2.0 + WALL_GAP);
            let ray = [Vector::zeros(), way].map(|end| bin.local.transform_point(&end.xy().push(height).into()).coords);
            near.iter().any(|&body| obstacles.body(body).meets_segment(ray, 0.0))
        };
        let mut heights = (1..=(top / RIM_STEP) as u32).rev().map(|step| RIM_STEP * f64::from(step));
        heights
            .find(|&height| [0, 1, 3, 4].into_iter().filter(|&side| has_wall(side, height)).count() >= 3)
            .unwrap_or(0.0)
    }

    fn floor_under(&self, region: &SupportRegion, pose: &Pose, nearby: impl Iterator<Item = usize>) -> Floor {
        let rectangle = Polygon::rectangle(region.size.map(|side| side / 2.0));
        let mut ledges = Vec::new();
        for index in nearby {
            let (body, is_movable) = (&self.bodies[index], index < self.movable_count);
            let seen = pose.inv_mul(&body.pose);
            if is_movable && body.heights(&seen)[0] > -SUNK {
                continue;
            }
            for ledge in
                body.ledges(&body.pose).iter().filter(|ledge| (-DEPTHS[0]..=DEPTHS[1]).contains(&ledge.height(&seen)))
            {
                let patch = ledge.outline(&seen).overlap(&rectangle);
                ledges.extend((patch.area() > LEAST_AREA).then(|| (index, ledge.height(&seen), patch)));
            }
        }
        let Some(height) = ledges.iter().map(|(_, height, _)| *height).reduce(f64::max) else {
            return Floor { height: 0.0, patches: None, rim: 0.0 };
        };
        // A stand that can be taken away is looked for anew whenever a body is put down.
        let stays = |body: usize| if let Some(frame) = region.frame { body == frame } else { self.is_fixed(body) };
        let bearing = ledges.into_iter().filter(|&(body, level, _)| stays(body) && level >= height - TIER);
        let patches: Vec<Polygon> = bearing.map(|(.., patch)| patch).collect();
        let is_whole = patches.iter().any(|patch| patch.area() >= rectangle.area() * (1.0 - 1e-9));
        Floor { height, patches: (!is_whole).then_some(patches), rim: 0.0 }
    }
}
