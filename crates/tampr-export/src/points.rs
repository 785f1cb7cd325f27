//! Thins a cloud for programs that cannot take all its points.

use std::collections::HashSet;

use tampr_robot::math::Vector;
use tampr_scene::PointCloud;

/// At most so many of a cloud's points, evenly spread, and the radius of the ball about each.
pub(crate) fn thinned(cloud: &PointCloud, most: usize) -> (Vec<Vector>, f64) {
    let preview = cloud.preview();
    let (mut points, mut side) = (preview.points.clone(), preview.radius);
    while points.len() > most {
        let mut cells = HashSet::new();
        points.retain(|point| cells.insert(point.map(|coordinate| (coordinate / side).floor() as i64)));
        side *= 1.25;
    }
    (points, preview.radius)
}
