//! An oracle that compares every triangle with every other. It uses no code of the planner's, and no library.

use std::ops::{Add, Mul, Sub};

#[derive(Clone, Copy, Debug, Default)]
pub struct Point(pub [f64; 3]);

pub type Triangle = [Point; 3];

#[derive(Clone, Debug, Default)]
pub struct Figure {
    /// As they are given to the planner, with their defects.
    pub triangles: Vec<Triangle>,
    /// The closed surfaces among them, as they were before any defect.
    pub shells: Vec<Vec<Triangle>>,
    pub spheres: Vec<(Point, f64)>,
}

impl Figure {
    pub fn moved(&self, by: impl Fn(Point) -> Point) -> Self {
        let all = |triangles: &Vec<Triangle>| triangles.iter().map(|triangle| triangle.map(&by)).collect();
        Self {
            triangles: all(&self.triangles),
            shells: self.shells.iter().map(all).collect(),
            spheres: self.spheres.iter().map(|&(centre, radius)| (by(centre), radius)).collect(),
        }
    }

    /// Whether it and a figure of triangles would still collide if their points moved by `depth` against each other.
    pub fn is_deep_in(&self, other: &Self, depth: f64) -> bool {
        let is_hit = |&(centre, radius): &(Point, f64)| {
            other.triangles.iter().any(|triangle| to_triangle(centre, triangle) < radius - depth)
        };
        self.spheres.iter().any(is_hit)
            || [(self, other), (other, self)].iter().any(|(a, b)| a.pierces(b, depth) || a.has_point_in(b, depth))
    }

    /// Whether it comes within `distance` of a figure of triangles.
    pub fn is_near(&self, other: &Self, distance: f64) -> bool {
        let points_are_near = |a: &Self, b: &Self| {
            a.points().any(|(at, radius)| b.triangles.iter().any(|it| to_triangle(at, it) <= radius + distance))
        };
        self.is_deep_in(other, 0.0)
            || points_are_near(self, other)
            || points_are_near(other, self)
            || self.edges().any(|own| other.edges().any(|theirs| between_segments(own, theirs) <= distance))
    }

    fn points(&self) -> impl Iterator<Item = (Point, f64)> {
        self.triangles.iter().flatten().map(|&corner| (corner, 0.0)).chain(self.spheres.iter().copied())
    }

    fn edges(&self) -> impl Iterator<Item = [Point; 2]> {
        self.triangles.iter().flat_map(sides)
    }

    /// An edge that passes through a triangle can get free only past one of its own ends or one of the triangle's sides.
    fn pierces(&self, other: &Self, depth: f64) -> bool {
        other.triangles.iter().any(|triangle| {
            let Some(normal) = normal(triangle) else { return false };
            self.edges().any(|[from, to]| {
                let [start, end] = [from, to].map(|end| (end - triangle[0]).dot(normal));
                start * end < 0.0
                    && is_over(from + (to - from) * (start / (start - end)), triangle, normal)
                    && [from, to].iter().all(|&end| to_triangle(end, triangle) > depth)
                    && sides(triangle).iter().all(|&side| between_segments([from, to], side) > depth)
            })
        })
    }

    fn has_point_in(&self, other: &Self, depth: f64) -> bool {
        other.shells.iter().any(|shell| {
            let spans = [0, 1, 2].map(|axis| {
                let values = shell.iter().flatten().map(|corner| corner.0[axis]);
                values.clone().fold(f64::MAX, f64::min)..values.fold(f64::MIN, f64::max)
            });
            self.points().any(|(at, _)| {
                spans.iter().zip(at.0).all(|(span, value)| span.contains(&value))
                    && shell.iter().map(|it| solid_angle(at, it)).sum::<f64>().abs() > std::f64::consts::TAU
                    && shell.iter().all(|it| to_triangle(at, it) > depth)
            })
        })
    }
}

fn sides(&[a, b, c]: &Triangle) -> [[Point; 2]; 3] {
    [[a, b], [b, c], [c, a]]
}

fn normal(&[a, b, c]: &Triangle) -> Option<Point> {
    let product = (b - a).cross(c - a);
    (product.length() > 1e-9 * (b - a).length() * (c - a).length()).then(|| product * product.length().recip())
}

fn is_over(point: Point, triangle: &Triangle, normal: Point) -> bool {
    sides(triangle).iter().all(|&[from, to]| (to - from).cross(point - from).dot(normal) > 0.0)
}

fn to_triangle(point: Point, triangle: &Triangle) -> f64 {
    match normal(triangle).filter(|&normal| is_over(point, triangle, normal)) {
        Some(normal) => (point - triangle[0]).dot(normal).abs(),
        None => sides(triangle).iter().map(|&side| to_segment(point, side)).fold(f64::MAX, f64::min),
    }
}

fn to_segment(point: Point, [from, to]: [Point; 2]) -> f64 {
    let share = (point - from).dot(to - from) / (to - from).dot(to - from).max(1e-300);
    (point - from - (to - from) * share.clamp(0.0, 1.0)).length()
}

/// The nearest points are an end of one segment, or else where the two lines pass each other.
fn between_segments([a, b]: [Point; 2], [c, d]: [Point; 2]) -> f64 {
    let across = (b - a).cross(d - c);
    let share = (c - a).cross(d - c).dot(across) / across.dot(across).max(1e-300);
    let from_first = [a, b, a + (b - a) * share.clamp(0.0, 1.0)].map(|point| to_segment(point, [c, d]));
    from_first.into_iter().chain([c, d].map(|point| to_segment(point, [a, b]))).fold(f64::MAX, f64::min)
}

/// By the formula of Van Oosterom and Strackee.
fn solid_angle(point: Point, triangle: &Triangle) -> f64 {
    let [a, b, c] = triangle.map(|corner| (corner - point) * (corner - point).length().recip());
    2.0 * a.dot(b.cross(c)).atan2(1.0 + a.dot(b) + b.dot(c) + c.dot(a))
}

impl Point {
    pub fn dot(self, other: Self) -> f64 {
        (0..3).map(|axis| self.0[axis] * other.0[axis]).sum()
    }

    fn cross(self, other: Self) -> Self {
        Self([(1, 2), (2, 0), (0, 1)].map(|(i, j)| self.0[i] * other.0[j] - self.0[j] * other.0[i]))
    }

    pub fn length(self) -> f64 {
        self.dot(self).sqrt()
    }

    /// Turned by a roll, a pitch and a yaw, as in URDF.
    pub fn turned(mut self, angles: [f64; 3]) -> Self {
        for ((i, j), angle) in [(1, 2), (2, 0), (0, 1)].into_iter().zip(angles) {
            let ((sine, cosine), [a, b]) = (angle.sin_cos(), [self.0[i], self.0[j]]);
            (self.0[i], self.0[j]) = (a * cosine - b * sine, a * sine + b * cosine);
        }
        self
    }
}

impl Add for Point {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self([0, 1, 2].map(|axis| self.0[axis] + other.0[axis]))
    }
}

impl Sub for Point {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self([0, 1, 2].map(|axis| self.0[axis] - other.0[axis]))
    }
}

impl Mul<f64> for Point {
    type Output = Self;

    fn mul(self, factor: f64) -> Self {
        Self(self.0.map(|value| value * factor))
    }
}
