//! Convex polygons on a horizontal plane: the patches on which one body stands on another.

use nalgebra::Vector2;
use smallvec::SmallVec;

/// A point of a horizontal plane.
pub type Point = Vector2<f64>;

/// A convex polygon, with its corners anticlockwise. It is empty if it has fewer than three.
#[derive(Clone, Debug, Default)]
pub struct Polygon(SmallVec<[Point; 8]>);

impl Polygon {
    /// The convex hull of some points.
    pub fn hull(points: impl IntoIterator<Item = Point>) -> Self {
        let mut points: SmallVec<[Point; 16]> = points.into_iter().collect();
        points.sort_by(|a, b| a.x.total_cmp(&b.x).then(a.y.total_cmp(&b.y)));
        let mut corners: SmallVec<[Point; 8]> = SmallVec::new();
        // Andrew's monotone chain: the lower half from left to right, then the upper half back again.
        for _ in 0..2 {
            let first = corners.len();
            for &point in &points {
                while let [.., before, last] = corners[first..]
                    && (last - before).perp(&(point - before)) <= 0.0
                {
                    corners.pop();
                }
                corners.push(point);
            }
            corners.pop();
            points.reverse();
        }
        Self(corners)
    }

    /// A rectangle about the origin, with these half-sides.
    pub fn rectangle([x, y]: [f64; 2]) -> Self {
        Self([[-x, -y], [x, -y], [x, y], [-x, y]].into_iter().map(Point::from).collect())
    }

    /// The corners.
    pub fn corners(&self) -> &[Point] {
        &self.0
    }

    /// Whether it covers nothing.
    pub fn is_empty(&self) -> bool {
        self.0.len() < 3
    }

    /// The area, in square metres.
    pub fn area(&self) -> f64 {
        self.edges().map(|[from, to]| (from - self.0[0]).perp(&(to - self.0[0]))).sum::<f64>() / 2.0
    }

    /// The mean of the corners, which lies inside.
    pub fn middle(&self) -> Point {
        self.0.iter().sum::<Point>() / self.0.len().max(1) as f64
    }

    /// How far inside a point lies. It is negative outside, and for an empty polygon.
    pub fn depth(&self, point: Point) -> f64 {
        let depths =
            self.edges().filter_map(|[from, to]| Some((to - from).try_normalize(1e-12)?.perp(&(point - from))));
        depths.reduce(f64::min).filter(|_| !self.is_empty()).unwrap_or(f64::NEG_INFINITY)
    }

    /// What two polygons have in common, by Sutherland and Hodgman's clipping.
    pub fn overlap(&self, other: &Self) -> Self {
        // A mesh's face may be many triangles, few of which are near any one of another's.
        let is_before = |first: &Self, second: &Self, axis: usize| {
            let end = first.0.iter().map(|corner| corner[axis]).fold(f64::MIN, f64::max);
            second.0.iter().all(|corner| corner[axis] > end)
        };
        if (0..2).any(|axis| is_before(self, other, axis) || is_before(other, self, axis)) || other.is_empty() {
            return Self::default();
        }
        let mut kept = self.clone();
        for [start, end] in other.edges() {
            let side = |point: Point| (end - start).perp(&(point - start));
            let mut clipped = SmallVec::new();
            for [from, to] in kept.edges() {
                let (before, after) = (side(from), side(to));
                clipped.extend((before >= 0.0).then_some(from));
                clipped.extend((before * after < 0.0).then(|| from.lerp(&to, before / (before - after))));
            }
            kept = Self(clipped);
        }
        kept
    }

    fn edges(&self) -> impl Iterator<Item = [Point; 2]> {
        self.0.iter().zip(self.0.iter().cycle().skip(1)).map(|(from, to)| [*from, *to])
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};

    use super::*;

    #[test]
    fn an_overlap_holds_the_points_that_both_polygons_hold() {
        let mut rng = rand::rngs::Xoshiro256PlusPlus::seed_from_u64(1);
        let mut point = || Point::new(rng.random(), rng.random());
        for _ in 0..200 {
            let [first, second] = [0; 2].map(|_| Polygon::hull((0..6).map(|_| point())));
            let (both, probe) = (first.overlap(&second), point());
            assert_eq!(both.depth(probe) > 0.0, first.depth(probe) > 0.0 && second.depth(probe) > 0.0);
            assert!(both.area() <= first.area().min(second.area()) + 1e-12);
        }
    }

    #[test]
    fn measures_a_rectangle() {
        let rectangle = Polygon::hull(Polygon::rectangle([2.0, 1.0]).corners().iter().copied().chain([Point::zeros()]));
        assert_eq!((rectangle.corners().len(), rectangle.area()), (4, 8.0));
        assert_eq!(rectangle.depth(Point::new(1.75, 0.0)), 0.25);
    }
}
