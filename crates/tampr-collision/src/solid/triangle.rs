//! Measurements of one triangle. They hold for slivers too, and for triangles with no area.

use tampr_robot::math::{Vec3, Vector};

/// A triangle whose height is less than this share of its length has a normal that is mostly rounding error.
const THINNEST: f64 = 1e-9;
/// A ray may pass outside a triangle by this share of its size, so that none slips between two neighbours.
const EDGE_GRACE: f64 = 1e-9;

#[derive(Clone, Copy)]
pub(crate) struct Triangle(pub(crate) [Vec3<f64>; 3]);

impl Triangle {
    /// The normal that the order of the corners gives, with a length of twice the area.
    #[inline(always)]
    pub(super) fn doubled_area(&self) -> Vector {
        let [a, b, c] = self.0;
        (b - a).cross(c - a).into()
    }

    /// The unit normal, unless the corners lie on a line.
    #[inline(always)]
    pub(crate) fn normal(&self) -> Option<Vector> {
        self.doubled_area().try_normalize(THINNEST * self.longest_squared())
    }

    pub(super) fn centre(&self) -> Vec3<f64> {
        (self.0[0] + self.0[1] + self.0[2]) * (1.0 / 3.0)
    }

    pub(super) fn distance(&self, point: Vec3<f64>) -> f64 {
        let is_over = |normal: &Vec3<f64>| {
            self.edges().iter().all(|&[from, to]| (to - from).cross(point - from).dot(*normal) > 0.0)
        };
        let to_edges = || self.edges().map(|edge| nearest_on(edge, point).1).into_iter().fold(f64::MAX, f64::min);
        let normal = self.normal().map(Vec3::from).filter(is_over);
        normal.map_or_else(to_edges, |normal| (point - self.0[0]).dot(normal).abs())
    }

    /// How far along `direction` the line through `origin` meets the triangle, by Möller and Trumbore's method.
    pub(super) fn cast(&self, origin: Vec3<f64>, direction: Vec3<f64>) -> Option<f64> {
        let [a, b, c] = self.0;
        let (first, second, offset) = (b - a, c - a, origin - a);
        let (across, along) = (direction.cross(second), offset.cross(first));
        let scale = first.dot(across).recip();
        let (u, v) = (offset.dot(across) * scale, direction.dot(along) * scale);
        let is_within = u >= -EDGE_GRACE && v >= -EDGE_GRACE && u + v <= 1.0 + EDGE_GRACE;
        // A line that lies in the triangle's plane meets it nowhere in particular.
        (is_within && self.normal()?.dot(&direction.into()).abs() > THINNEST).then(|| second.dot(along) * scale)
    }

    #[inline(always)]
    pub(crate) fn edges(&self) -> [[Vec3<f64>; 2]; 3] {
        let [a, b, c] = self.0;
        [[a, b], [b, c], [c, a]]
    }

    #[inline(always)]
    fn longest_squared(&self) -> f64 {
        let [a, b, c] = self.0;
        (b - a).dot(b - a).max((c - b).dot(c - b)).max((a - c).dot(a - c))
    }
}

/// The share of a segment at which it is nearest to a point, and the distance there.
pub(super) fn nearest_on([from, to]: [Vec3<f64>; 2], point: Vec3<f64>) -> (f64, f64) {
    let (edge, offset) = (to - from, point - from);
    let share = (offset.dot(edge) / edge.dot(edge).max(f64::MIN_POSITIVE)).clamp(0.0, 1.0);
    (share, Vector::from(offset - edge * share).norm())
}
