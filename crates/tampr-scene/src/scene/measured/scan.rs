//! Leaves out the points of a cloud that show something which the scene knows already.

use nalgebra::Matrix4;
use rustc_hash::FxHashMap;
use tampr_collision::{Form, Placed};
use tampr_robot::Shape;
use tampr_robot::math::{Pose, Vector};

use crate::geometry::{Geometry, Primitive, Skin};
use crate::{Part, Scene};

/// The grid that tells which things are near a point has this many cells along each side.
const CELLS: usize = 32;
/// How much further than others a point may be from the robot, in metres, if it is joined to points on that.
const FRINGE: f64 = 0.04;

/// Something that a scan may show.
enum Known {
    /// A primitive, and its pose.
    Primitive(Primitive, Pose),
    Mesh(Placed),
}

/// Says which points of a cloud are within `reach` of some things. It runs for every point, so it keeps to plain numbers.
struct Sieve {
    reach: f64,
    /// Each with the map into its frame, which for a mesh is the world's.
    things: Vec<(Affine, Thing)>,
    /// The map into the grid, whose cells have the side 1.
    into_grid: Affine,
    /// For each cell, the things that reach into it. A bit stands for every 64th.
    grid: Vec<u64>,
    point: Form,
    /// If it is enough to ask a mesh about the middle of the cube that a point is in, the side of those cubes.
    rough_cube: Option<f64>,
}

/// The rows of an affine map from the cloud's frame.
struct Affine([[f64; 4]; 3]);

enum Thing {
    /// Half of each side.
    Box([f64; 3]),
    Round(Primitive),
    /// A mesh with the verdict on each small cube that has been asked about, if that is the same for all its points.
    Mesh(Box<Placed>, FxHashMap<[i32; 3], Option<bool>>),
}

impl Scene {
    /// Takes from the clouds of the bodies that `is_new` names the points on the robot, on bodies and on regions. Other
    /// clouds have been through that, and lose only those on such new bodies.
    pub(in crate::scene) fn filter_clouds(&mut self, is_new: &dyn Fn(usize) -> bool) {
        for body in self.posed_count()..self.bodies.len() {
            for part in 0..self.bodies[body].parts.len() {
                let Part { geometry: Geometry::Cloud(cloud), pose, .. } = &self.bodies[body].parts[part] else {
                    continue;
                };
                let mut known = self.known_bodies(&|other| is_new(body) || is_new(other));
                known.extend(self.known_surfaces().filter(|_| is_new(body)));
                let (frame, reach) = (self.bodies[body].pose * pose, cloud.reach(self.clearance.unwrap_or(0.0)));
                let links = || if is_new(body) { self.known_links() } else { Vec::new() };
                let (mut sieve, mut near) =
                    (Sieve::new(known, &frame, reach), Sieve::new(links(), &frame, reach + FRINGE));
                near.iter_mut().for_each(|near| near.rough_cube = Some(FRINGE / 2.0));
                // The points near the robot, each with its place among those that are kept.
                let (mut nearby, mut count) = (Vec::new(), 0);
                let mut kept = cloud.without(|point| {
                    if sieve.as_mut().is_some_and(|sieve| sieve.catches(point)) {
                        return true;
                    } else if near.as_mut().is_some_and(|near| near.catches(point)) {
                        nearby.push((count, *point));
                    }
                    count += 1;
                    false
                });
                if let Some(robot) = nearby.first().and_then(|_| Sieve::new(links(), &frame, reach)) {
                    kept = kept.without_places(robot.joined(nearby));
                }
                self.bodies[body].parts[part].geometry = Geometry::Cloud(kept);
            }
        }
    }

    fn known_bodies(&self, counts: &dyn Fn(usize) -> bool) -> Vec<Known> {
        let absent = Vec::from_iter(self.conditional_bodies(&self.initial_facts, false));
        let bodies = (0..self.bodies.len()).filter(|&body| counts(body) && !absent.contains(&body));
        let parts = bodies.flat_map(|body| self.bodies[body].parts.iter().map(move |part| (body, part)));
        parts.filter_map(|(body, part)| Known::of(part, &self.start_pose(body))).collect()
    }

    fn known_links(&self) -> Vec<Known> {
        let (shapes, mut known) = (&self.robot().shapes, Vec::new());
        for (index, link) in self.robot().model.links().iter().enumerate() {
            let pose = self.link_at(index, &self.start);
            if link.parts.iter().any(|part| matches!(part.shape, Shape::Mesh(_))) {
                known.extend(shapes.form_of(index).map(|form| Known::Mesh(form.at(&pose))));
            } else {
                known.extend(
                    link.parts.iter().filter_map(|it| Known::of(&Part::of_link(&it.shape, 1.0, it.pose), &pose)),
                );
            }
        }
        known
    }

    fn known_surfaces(&self) -> impl Iterator<Item = Known> {
        self.regions.iter().map(|region| {
            let half = Vector::new(region.size[0], region.size[1], 0.0) / 2.0;
            Known::Primitive(Primitive::Box { half }, region.pose(|body| self.start_pose(body)))
        })
    }
}

impl Known {
    /// A part of a body that is at `pose`. Another cloud explains nothing.
    fn of(part: &Part, pose: &Pose) -> Option<Self> {
        match &part.geometry {
            Geometry::Primitive(primitive) => Some(Self::Primitive(*primitive, pose * part.pose)),
            Geometry::Mesh(_) => Some(Self::Mesh(part.form(Skin::None).at(&(pose * part.pose)))),
            Geometry::Cloud(_) => None,
        }
    }

    /// The least and the greatest corner of a box that has this margin around it.
    fn corners(&self, margin: f64) -> [Vector; 2] {
        let [low, high] = match self {
            Self::Primitive(primitive, pose) => Form::new(&primitive.shape(), 0.0).at(pose).corners(),
            Self::Mesh(placed) => placed.corners(),
        };
        [low.add_scalar(-margin), high.add_scalar(margin)]
    }
}

impl Sieve {
    /// For a cloud that is at `frame`. There is none if nothing is known.
    fn new(known: Vec<Known>, frame: &Pose, reach: f64) -> Option<Self> {
        let boxes = Vec::from_iter(known.iter().map(|it| it.corners(reach)));
        let [corner, far] = boxes.iter().copied().reduce(|a, b| [a[0].inf(&b[0]), a[1].sup(&b[1])])?;
        let (cells_per_metre, mut grid) = ((far - corner).map(|side| CELLS as f64 / side), vec![0; CELLS.pow(3)]);
        for (index, ends) in boxes.iter().enumerate() {
            let [low, high] =
                ends.map(|end| (end - corner).component_mul(&cells_per_metre).map(|it| (it as usize).min(CELLS - 1)));
            for row in (low.z..=high.z).flat_map(|z| (low.y..=high.y).map(move |y| (z * CELLS + y) * CELLS)) {
                grid[row + low.x..=row + high.x].iter_mut().for_each(|cell| *cell |= 1 << (index % 64));
            }
        }
        let into = |pose: &Pose| Affine::new(pose.inv_mul(frame).to_matrix());
        let thing = |known| match known {
            Known::Primitive(Primitive::Box { half }, pose) => (into(&pose), Thing::Box(half.into())),
            Known::Primitive(primitive, pose) => (into(&pose), Thing::Round(primitive)),
            Known::Mesh(placed) => (into(&Pose::identity()), Thing::Mesh(placed.into(), FxHashMap::default())),
        };
        let into_grid =
            Affine::new((Pose::from(-corner) * frame).to_matrix().append_nonuniform_scaling(&cells_per_metre));
        let (things, point) = (known.into_iter().map(thing).collect(), Form::new(&Shape::Sphere(0.0), 0.0));
        Some(Self { reach, things, into_grid, grid, point, rough_cube: None })
    }

    /// The places of those points that it catches, or that are joined to such by others. A robot is seen with its cables,
    /// and a moment before or after its joints were read. A surface that stands apart from it is to be kept.
    fn joined(mut self, points: Vec<(usize, [f64; 3])>) -> Vec<usize> {
        let side = self.reach;
        let cube_of = |point: &[f64; 3]| point.map(|along| i64::from((along / side).floor() as i32));
        // Each cube that has points, and its index in `is_joined`.
        let mut cubes = FxHashMap::default();
        let owners = Vec::from_iter(points.iter().map(|(_, point)| {
            let next = cubes.len();
            *cubes.entry(cube_of(point)).or_insert(next)
        }));
        let mut is_joined = vec![false; cubes.len()];
        for ((_, point), &owner) in points.iter().zip(&owners) {
            if is_joined[owner] || !self.catches(point) {
                continue;
            }
            let mut open = vec![cube_of(point)];
            while let Some([x, y, z]) = open.pop() {
                let around = (0..27).map(|it| [x + it % 3 - 1, y + it / 3 % 3 - 1, z + it / 9 - 1]);
                open.extend(
                    around
                        .filter(|next| cubes.get(next).is_some_and(|&it| !std::mem::replace(&mut is_joined[it], true))),
                );
            }
        }
        points.iter().zip(owners).filter(|(_, owner)| is_joined[*owner]).map(|((place, _), _)| *place).collect()
    }

    #[inline(always)]
    fn catches(&mut self, point: &[f64; 3]) -> bool {
        let [x, y, z] = self.into_grid.apply(point);
        let is_inside = |along: f64| (along >= 0.0) & (along < CELLS as f64);
        if !(is_inside(x) & is_inside(y) & is_inside(z)) {
            return false;
        }
        let mut near = self.grid[(z as u8 as usize * CELLS + y as u8 as usize) * CELLS + x as u8 as usize];
        while near != 0 {
            let mut index = near.trailing_zeros() as usize;
            while index < self.things.len() {
                let (map, thing) = &mut self.things[index];
                let local = map.apply(point);
                let is_on = match thing {
                    Thing::Box(half) => {
                        let square = |excess: f64| if excess > 0.0 { excess * excess } else { 0.0 };
                        let [x, y, z] = [local[0].abs() - half[0], local[1].abs() - half[1], local[2].abs() - half[2]];
                        square(x) + square(y) + square(z) <= self.reach * self.reach
                    }
                    Thing::Round(primitive) => primitive.signed_distance(local.into()) <= self.reach,
                    Thing::Mesh(mesh, verdicts) => {
                        is_on_mesh((mesh, verdicts), &self.point, local, (self.reach, self.rough_cube))
                    }
                };
                if is_on {
                    return true;
                }
                index += 64;
            }
            near &= near - 1;
        }
        false
    }
}

impl Affine {
    fn new(matrix: Matrix4<f64>) -> Self {
        Self([0, 1, 2].map(|row| [0, 1, 2, 3].map(|column| matrix[(row, column)])))
    }

    #[inline(always)]
    fn apply(&self, [x, y, z]: &[f64; 3]) -> [f64; 3] {
        let along = |row: &[f64; 4]| row[0] * x + row[1] * y + row[2] * z + row[3];
        [along(&self.0[0]), along(&self.0[1]), along(&self.0[2])]
    }
}

/// Whether a point is within `reach` of a mesh. One test answers for a whole cube of that side, so a point that is less
/// than twice as far away may count too.
#[inline(never)]
fn is_on_mesh(
    (mesh, verdicts): (&Placed, &mut FxHashMap<[i32; 3], Option<bool>>),
    shape: &Form,
    point: [f64; 3],
    (reach, rough_cube): (f64, Option<f64>),
) -> bool {
    let [low, high]: [[f64; 3]; 2] = mesh.corners().map(Into::into);
    if (0..3).any(|axis| point[axis] < low[axis] - reach || point[axis] > high[axis] + reach) {
        return false;
    }
    let is_within = |point: [f64; 3], distance: f64| shape.at(&Vector::from(point).into()).is_within(mesh, distance);
    let side = rough_cube.unwrap_or(reach);
    let cube = [0, 1, 2].map(|axis| ((point[axis] - low[axis] + reach) / side) as i32);
    let verdict = verdicts.entry(cube).or_insert_with(|| {
        let middle = [0, 1, 2].map(|axis| low[axis] - reach + (f64::from(cube[axis]) + 0.5) * side);
        match rough_cube {
            Some(_) => Some(is_within(middle, reach)),
            None if is_within(middle, 1.87 * reach) => is_within(middle, reach).then_some(true),
            None => Some(false),
        }
    });
    verdict.unwrap_or_else(|| is_within(point, reach))
}
