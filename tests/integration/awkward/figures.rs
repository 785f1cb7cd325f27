//! Meshes that are hard to get right.

use rand::RngExt;
use rand::rngs::Xoshiro256PlusPlus;

use super::brute::{Figure, Point, Triangle};

/// A closed box between two corners, wound to face outwards. Its triangles come in pairs: -x, +x, -y, +y, -z and +z.
pub fn cuboid(low: [f64; 3], high: [f64; 3]) -> Vec<Triangle> {
    let corner = |bits: usize| Point([0, 1, 2].map(|axis| [low, high][bits >> axis & 1][axis]));
    let faces = [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
    faces.iter().flat_map(|&[a, b, c, d]| [[a, b, c], [a, c, d]]).map(|triangle| triangle.map(corner)).collect()
}

/// A closed surface about the z axis, through circles with these radii and heights. The first and last have no radius.
pub fn lathed(profile: &[[f64; 2]], sides: usize) -> Vec<Triangle> {
    let corner = |[radius, height]: [f64; 2], side: usize| {
        Point([radius, 0.0, height]).turned([0.0, 0.0, std::f64::consts::TAU * (side % sides) as f64 / sides as f64])
    };
    let quads = profile.windows(2).flat_map(|band| (0..sides).map(move |side| (band[0], band[1], side)));
    let triangles = quads.flat_map(|(low, high, side)| {
        let [a, b, c, d] = [corner(low, side), corner(low, side + 1), corner(high, side + 1), corner(high, side)];
        [(low[0] > 0.0).then_some([a, b, c]), (high[0] > 0.0).then_some([a, c, d])]
    });
    triangles.flatten().collect()
}

pub fn flipped([a, b, c]: Triangle) -> Triangle {
    [a, c, b]
}

pub struct Random(pub Xoshiro256PlusPlus);

impl Random {
    pub fn below(&mut self, count: usize) -> usize {
        self.0.random_range(0..count)
    }

    pub fn chance(&mut self, probability: f64) -> bool {
        self.0.random_bool(probability)
    }

    pub fn between(&mut self, low: f64, high: f64) -> f64 {
        self.0.random_range(low..high)
    }

    /// A size whose logarithm is evenly spread.
    pub fn size(&mut self, least: f64, most: f64) -> f64 {
        self.between(least.ln(), most.ln()).exp()
    }

    pub fn point(&mut self, half: f64) -> Point {
        Point([(); 3].map(|()| self.between(-half, half)))
    }

    /// A figure that is about `size` across, except for its wires and floors, which may be `longest`.
    pub fn figure(&mut self, size: f64, longest: f64) -> Figure {
        let (mut figure, long, thin) = (Figure::default(), self.size(size, longest), self.size(1e-6, 3e-3));
        let block = |random: &mut Self, at: Point, size: f64| {
            let half = Point([(); 3].map(|()| random.size(0.1, 0.5) * size));
            cuboid((at - half).0, (at + half).0)
        };
        let (origin, sides) = (Point::default(), 3 + self.below(4));
        match self.below(11) {
            0 => figure.shells.push(cuboid([0.0; 3], [long, thin, thin * self.size(0.3, 3.0)])),
            1 => figure.shells.push(cuboid([0.0; 3], [long, self.size(0.01, 1.0) * long, thin])),
            // A floor that rises to a low point, and a needle.
            2 => figure.shells.push(lathed(&[[0.0, 0.0], [long, 0.0], [0.0, self.size(1e-4, 0.1)]], sides)),
            3 => figure.shells.push(lathed(&[[0.0, 0.0], [thin, size], [0.0, long + size]], sides)),
            // A floor, with or without thickness, and a small block on it.
            4 => {
                let floor = cuboid([-long, -long, -thin], [long, long, 0.0]);
                if self.chance(0.5) {
                    figure.shells.push(floor)
                } else {
                    figure.triangles.extend(&floor[10..])
                }
                let at = Point([self.between(-long, long), self.between(-long, long), 0.0]);
                figure.shells.push(block(self, at, 0.1 * size));
            }
            // Loose slivers, some of them with no area.
            5 => figure.triangles.extend((0..=self.below(6)).map(|_| {
                let ([from, to], width) = ([(); 2].map(|()| self.point(long)), self.size(1e-16, 1e-2));
                [from, to, from + (to - from) * self.between(0.0, 1.0) + self.point(width)]
            })),
            // An open bin.
            6 => figure.triangles.extend(&block(self, origin, size)[..10]),
            // A cup.
            7 => {
                let (radius, wall) = (size / 2.0, self.size(1e-4, 0.2 * size));
                let inner = radius - wall;
                let profile = [[0.0, 0.0], [radius, 0.0], [radius, size], [inner, size], [inner, wall], [0.0, wall]];
                figure.shells.push(lathed(&profile, sides));
            }
            // Blocks that may overlap, and specks that lie far apart.
            8 => figure.shells.extend([0.0, 0.2, 0.4].map(|spread| {
                let at = self.point(1.0) * (spread * size);
                block(self, at, size)
            })),
            9 => figure.shells.extend([(); 3].map(|()| {
                let at = self.point(size);
                block(self, at, 0.05 * size)
            })),
            _ => figure.shells.push(block(self, origin, size)),
        }
        for shell in figure.shells.clone() {
            figure.triangles.extend(self.damaged(shell));
        }
        let angles = if self.chance(0.5) { self.point(3.0).0 } else { [0.0; 3] };
        figure.moved(|point| point.turned(angles))
    }

    /// The same closed surface, with one of the defects that exporters leave.
    fn damaged(&mut self, mut shell: Vec<Triangle>) -> Vec<Triangle> {
        let chosen = self.below(shell.len());
        let [a, b, c] = shell[chosen];
        let middle = a + (b - a) * self.between(0.2, 0.8);
        match self.below(12) {
            0 => shell[chosen] = flipped(shell[chosen]),
            1 => shell.iter_mut().filter(|_| self.chance(0.5)).for_each(|triangle| *triangle = flipped(*triangle)),
            2 => shell.push(if self.chance(0.5) { [b, c, a] } else { [a, c, b] }),
            3 => shell.extend(shell.clone().into_iter().map(flipped)),
            4 => shell.extend([[a, a, b], [a, middle, b]]),
            // A T-junction, and a fin.
            5 => drop(shell.splice(chosen..=chosen, [[a, middle, c], [middle, b, c]])),
            6 => shell.push([a, b, middle + self.point(0.05)]),
            7 => shell.iter_mut().flatten().for_each(|corner| *corner = *corner + self.point(1e-8)),
            _ => {}
        }
        shell
    }

    /// A point of a figure: a corner, a point on a triangle, or one inside a shell or just under a sphere's surface.
    pub fn point_of(&mut self, figure: &Figure) -> Point {
        if !figure.spheres.is_empty() {
            let ((centre, radius), direction) = (figure.spheres[self.below(figure.spheres.len())], self.point(1.0));
            return centre + direction * (radius * (1.0 - self.size(1e-3, 1.0)) / direction.length());
        }
        let [a, b, c] = figure.triangles[self.below(figure.triangles.len())];
        match self.below(4) {
            0 if !figure.shells.is_empty() => {
                let shell = &figure.shells[self.below(figure.shells.len())];
                shell.iter().flatten().fold(Point::default(), |sum, &it| sum + it) * (3.0 * shell.len() as f64).recip()
            }
            1 => a,
            _ => a + (b - a + (c - b) * self.between(0.0, 1.0)) * self.size(1e-3, 1.0),
        }
    }
}
