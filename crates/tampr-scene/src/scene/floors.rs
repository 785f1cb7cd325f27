//! Finds what really lies under each region, so that no body is put down where a region overhangs its table.

use tampr_collision::Obstacles;
use tampr_robot::math::Pose;

use super::Scene;
use crate::geometry::{Floor, Polygon, SupportRegion};

/// A ledge is under a region if it is between this far below it and this far above it.
const DEPTHS: [f64; 2] = [0.02, 0.003];
/// Of those, only the ledges within this of the highest bear anything.
const TIER: f64 = 0.003;
/// A body that reaches no further than this below a region counts as lying in it, and not as holding it up.
const SUNK: f64 = 0.0011;
/// A ledge that covers less of a region than this, in square metres, only touches its edge.
const LEAST_AREA: f64 = 1e-7;

impl Scene {
    /// What each region's bodies stand on. `obstacles` holds every body at its start.
    pub(super) fn find_floors(&self, obstacles: &Obstacles) -> Vec<Floor> {
        let mut present = obstacles.set_of(0..self.bodies.len());
        self.held.iter().for_each(|&(body, _)| present.remove(body));
        let floor = |region: &SupportRegion| {
            let pose = region.pose(|body| self.bodies[body].pose);
            self.floor_under(region, &pose, obstacles.around(&region.slab(&pose, 2.0 * DEPTHS[0]), &present, 0.0))
        };
        self.regions.iter().map(floor).collect()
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
            return Floor { height: 0.0, patches: None };
        };
        // A stand that can be taken away is looked for anew whenever a body is put down.
        let stays = |body: usize| if let Some(frame) = region.frame { body == frame } else { self.is_fixed(body) };
        let bearing = ledges.into_iter().filter(|&(body, level, _)| stays(body) && level >= height - TIER);
        let patches: Vec<Polygon> = bearing.map(|(.., patch)| patch).collect();
        let is_whole = patches.iter().any(|patch| patch.area() >= rectangle.area() * (1.0 - 1e-9));
        Floor { height, patches: (!is_whole).then_some(patches) }
    }
}
