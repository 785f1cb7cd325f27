//! Everything to draw, as stretched copies of a few solids.

use tampr_robot::math::{Pose, Vector};
use tampr_robot::{Figure, Part, Shape, Visual};
use tampr_scene::geometry::Geometry;

use crate::links::{Link, LinkTree};
use crate::meshes::{Meshes, Stored};
use crate::palette::{self, Color};
use crate::replay::Replay;

#[derive(Default)]
pub(crate) struct Drawables {
    /// The pieces of each link.
    pub(crate) links: Vec<Vec<Piece>>,
    /// The collision shapes of each link that is drawn as something else.
    pub(crate) shapes: Vec<Option<Vec<Piece>>>,
    /// The pieces of each body.
    pub(crate) bodies: Vec<Vec<Piece>>,
    /// For each body, whether the goal names it.
    pub(crate) is_wanted: Vec<bool>,
    pub(crate) meshes: Meshes,
    pub(crate) warnings: Vec<String>,
}

/// A solid that fills a box of `size`, centred at `pose` in the frame of a link or a body.
pub(crate) struct Piece {
    pub(crate) solid: Solid,
    pub(crate) pose: Pose,
    pub(crate) size: Vector,
    pub(crate) color: Color,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Solid {
    Box,
    Cylinder,
    Sphere,
    Mesh(usize),
}

impl Drawables {
    pub(crate) fn new(Replay { scene, robot, goal, .. }: &Replay) -> Self {
        let mut all = Self { is_wanted: vec![false; scene.bodies.len()], ..Self::default() };
        goal.iter().flat_map(|part| &part.bodies).for_each(|&body| all.is_wanted[body] = true);

        let described = scene.robot().model.links();
        all.links.resize_with(robot.links.len(), Vec::new);
        all.shapes.resize_with(robot.links.len(), || None);
        for (index, described) in described.iter().enumerate() {
            let link = LinkTree::index_of(scene, index);
            (all.links[link], all.shapes[link]) =
                all.link_pieces(&robot.links[link], described, robot.bases.contains(&link));
        }
        for (index, body) in scene.bodies.iter().enumerate() {
            let color = palette::of_body(scene, index, all.is_wanted[index]);
            let solids: Vec<Visual> = body.parts.iter().filter_map(|part| part.solid()).map(uncolored).collect();
            let mut pieces = all.pieces(&solids, |_| color).unwrap_or_default();
            for part in &body.parts {
                if let Geometry::Cloud(cloud) = &part.geometry {
                    let preview = cloud.preview();
                    let stored = all.meshes.store_cloud(&preview.points, preview.radius);
                    pieces.push(Piece::of(stored, &part.pose, Vector::repeat(1.0), color));
                }
            }
            all.bodies.push(pieces);
        }
        all
    }

    /// A link's visuals and its collision shapes, or else those shapes alone.
    fn link_pieces(
        &mut self,
        link: &Link,
        described: &tampr_robot::Link,
        is_root: bool,
    ) -> (Vec<Piece>, Option<Vec<Piece>>) {
        let color = |figure: &Figure| palette::of_link(link, is_root, figure);
        let visuals = self.pieces(&described.visuals, color).unwrap_or_else(|cause| {
            self.warnings.push(format!("{cause}; `{}` is shown by its collision shapes", link.name));
            Vec::new()
        });
        let shapes: Vec<Visual> = described.parts.iter().cloned().map(uncolored).collect();
        let shapes = self.pieces(&shapes, color).unwrap_or_default();
        if visuals.is_empty() { (shapes, None) } else { (visuals, Some(shapes)) }
    }

    /// The pieces that draw these visuals. It fails only if a mesh file cannot be read.
    fn pieces(&mut self, visuals: &[Visual], default: impl Fn(&Figure) -> Color) -> Result<Vec<Piece>, String> {
        let mut pieces = Vec::new();
        for Visual { figure, pose, color } in visuals {
            let color = color.unwrap_or_else(|| default(figure));
            let piece = |solid, size: [f64; 3], shift: f64| Piece {
                solid,
                pose: pose * Pose::translation(0.0, 0.0, shift),
                size: size.into(),
                color,
            };
            let rod = |radius: f64, length: f64| piece(Solid::Cylinder, [2.0 * radius, 2.0 * radius, length], 0.0);
            let ball = |radius: f64, shift: f64| piece(Solid::Sphere, [2.0 * radius; 3], shift);
            match *figure {
                Figure::Shape(Shape::Box(size)) => pieces.push(piece(Solid::Box, size, 0.0)),
                Figure::Shape(Shape::Cylinder { radius, length }) => pieces.push(rod(radius, length)),
                Figure::Shape(Shape::Sphere(radius)) => pieces.push(ball(radius, 0.0)),
                Figure::Shape(Shape::Capsule { radius, length }) => {
                    pieces.extend([rod(radius, length), ball(radius, length / 2.0), ball(radius, -length / 2.0)]);
                }
                Figure::Shape(Shape::Mesh(ref mesh)) => {
                    pieces.push(Piece::of(self.meshes.store(mesh), pose, Vector::repeat(1.0), color));
                }
                Figure::File(ref file, scale) => {
                    for (mesh, own) in self.meshes.read(file)? {
                        pieces.push(Piece::of(self.meshes.store(&mesh), pose, scale, own.unwrap_or(color)));
                    }
                }
            }
        }
        Ok(pieces)
    }
}

fn uncolored(Part { shape, pose }: Part) -> Visual {
    Visual { figure: Figure::Shape(shape), pose, color: None }
}

impl Piece {
    fn of(Stored { index, centre, size }: Stored, pose: &Pose, scale: Vector, color: Color) -> Self {
        let pose = pose * Pose::from(centre.component_mul(&scale));
        Self { solid: Solid::Mesh(index), pose, size: size.component_mul(&scale), color }
    }
}
