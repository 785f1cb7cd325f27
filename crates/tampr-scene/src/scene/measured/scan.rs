//! Leaves out the points of a cloud that show something which the scene knows already.

use rustc_hash::FxHashMap;
use tampr_collision::{Form, Placed};
use tampr_robot::Shape;
use tampr_robot::math::{Frame, Pose, Vector};

use crate::geometry::{Geometry, Primitive, Skin};
use crate::{Part, Scene};

/// The grid that tells which things are near a point has this many cells along each side.
const CELLS: usize = 32;

/// Something that a scan may show.
enum Known {
    /// A primitive, and its pose.
    Primitive(Primitive, Pose),
    Mesh(Placed),
}

/// Says which points are within `reach` of some things.
struct Sieve {
    reach: f64,
    things: Vec<Thing>,
    corner: Vector,
    cells_per_metre: Vector,
    /// For each cell, the things that reach into it. A bit stands for every 64th.
    grid: Vec<u64>,
    point: Form,
}

enum Thing {
    /// A primitive, and the transform into its frame.
    Primitive(Primitive, Frame<f64>),
    /// A mesh with the verdict on each small cube that has been asked about, if that is the same for all its points.
    Mesh(Placed, FxHashMap<[i32; 3], Option<bool>>),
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
                if is_new(body) {
                    known.extend(self.known_links().into_iter().chain(self.known_surfaces()));
                }
                let frame = Frame::<f64>::from(&(self.bodies[body].pose * pose));
                let Some(mut sieve) = Sieve::new(known, cloud.reach(self.clearance.unwrap_or(0.0))) else { continue };
                let kept = cloud.without(|&point| sieve.catches(frame.apply(point.into()).into()));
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
    /// There is none if nothing is known.
    fn new(known: Vec<Known>, reach: f64) -> Option<Self> {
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
        let thing = |known| match known {
            Known::Primitive(primitive, pose) => Thing::Primitive(primitive, Frame::from(&pose.inverse())),
            Known::Mesh(placed) => Thing::Mesh(placed, FxHashMap::default()),
        };
        let (things, point) = (known.into_iter().map(thing).collect(), Form::new(&Shape::Sphere(0.0), 0.0));
        Some(Self { reach, things, corner, cells_per_metre, grid, point })
    }

    #[inline]
    fn catches(&mut self, point: Vector) -> bool {
        let at = (point - self.corner).component_mul(&self.cells_per_metre);
        let is_inside = |along: f64| (0.0..CELLS as f64).contains(&along);
        if !(is_inside(at.x) & is_inside(at.y) & is_inside(at.z)) {
            return false;
        }
        let mut near = self.grid[((at.z as u32 * CELLS as u32 + at.y as u32) * CELLS as u32 + at.x as u32) as usize];
        while near != 0 {
            let mut index = near.trailing_zeros() as usize;
            while let Some(thing) = self.things.get_mut(index) {
                let is_on = match thing {
                    Thing::Primitive(primitive, frame) => {
                        primitive.is_within(frame.apply(point.into()).into(), self.reach)
                    }
                    Thing::Mesh(mesh, verdicts) => is_on_mesh((mesh, verdicts), &self.point, point, self.reach),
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

/// Whether a point is within `reach` of a mesh. One test answers for a whole cube of that side, so a point that is less
/// than twice as far away may count too.
#[inline(never)]
fn is_on_mesh(
    (mesh, verdicts): (&Placed, &mut FxHashMap<[i32; 3], Option<bool>>),
    shape: &Form,
    point: Vector,
    reach: f64,
) -> bool {
    if mesh.distance_to_box(point, point) > reach {
        return false;
    }
    let is_within = |point: Vector, distance: f64| shape.at(&point.into()).is_within(mesh, distance);
    let cube = ((point - mesh.corners()[0]) / reach).map(|along| (along + 1.0) as i32);
    let verdict = verdicts.entry(cube.into()).or_insert_with(|| {
        let middle = mesh.corners()[0] + cube.map(|along| (f64::from(along) - 0.5) * reach);
        if is_within(middle, reach) { Some(true) } else { (!is_within(middle, 1.87 * reach)).then_some(false) }
    });
    verdict.unwrap_or_else(|| is_within(point, reach))
}
