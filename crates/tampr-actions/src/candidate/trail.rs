//! How far a position is from the points that the tool will pass.

use tampr_robot::math::Vector;

const POINTS_PER_STRETCH: usize = 8;

/// A few points in a row, and a ball around them.
pub(crate) struct Stretch {
    centre: Vector,
    radius: f64,
    points: [Vector; POINTS_PER_STRETCH],
}

/// The points that the tool passes along some paths.
pub struct Trail<'a>(pub(crate) Vec<&'a Stretch>);

impl Stretch {
    pub(crate) fn through(points: &[Vector]) -> Vec<Self> {
        let stretch = |run: &[Vector]| {
            let centre = (run[0] + run[run.len() - 1]) / 2.0;
            let radius = run.iter().map(|point| (point - centre).norm()).fold(0.0, f64::max);
            Self { centre, radius, points: std::array::from_fn(|index| run[index % run.len()]) }
        };
        points.chunks(POINTS_PER_STRETCH).map(stretch).collect()
    }
}

impl Trail<'_> {
    /// The distance to the nearest point, brought within `range`.
    pub fn remoteness(&self, position: &Vector, [least, most]: [f64; 2]) -> f64 {
        let mut nearest = most;
        for stretch in &self.0 {
            if (stretch.centre - position).norm_squared() < (nearest + stretch.radius).powi(2) {
                nearest = nearest.min(remoteness(&stretch.points, position));
                if nearest <= least {
                    return least;
                }
            }
        }
        nearest
    }
}

/// The distance from a position to the nearest of some points.
pub fn remoteness(points: &[Vector], position: &Vector) -> f64 {
    let squares = points.iter().map(|point| (point - position).norm_squared());
    squares.fold(f64::INFINITY, |least, square| if square < least { square } else { least }).sqrt()
}
