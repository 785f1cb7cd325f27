//! Everything to draw, as stretched copies of a few solids.

use tampr_manip::storyboard::{Link, Storyboard};
use tampr_robot::math::{Pose, Vector};
use tampr_robot::{Figure, Shape, Visual};

use crate::meshes::{Meshes, Stored};
use crate::palette::{self, Color};

#[derive(Default)]
pub(crate) struct Stage {
    /// The pieces of each link.
    pub(crate) links: Vec<Vec<Piece>>,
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

impl Stage {
    pub(crate) fn new(board: &Storyboard) -> Self {
        let mut stage = Self { is_wanted: vec![false; board.bodies.len()], ..Self::default() };
        board.goal.iter().flat_map(|condition| &condition.bodies).for_each(|&body| stage.is_wanted[body] = true);

        let root = board.links.iter().position(|link| !link.shapes.is_empty());
        for (index, link) in board.links.iter().enumerate() {
            let pieces = stage.dress(link, Some(index) == root);
            stage.links.push(pieces);
        }
        for (index, body) in board.bodies.iter().enumerate() {
            let color = palette::of_body(index, body, stage.is_wanted[index]);
            let mut pieces = stage.cut(&body.shapes, |_| color).unwrap_or_default();
            for (dots, pose) in &body.clouds {
                pieces.push(Piece::of(
                    stage.meshes.store_cloud(&dots.points, dots.radius),
                    pose,
                    Vector::repeat(1.0),
                    color,
                ));
            }
            stage.bodies.push(pieces);
        }
        stage
    }

    /// A link's visuals, or else its collision shapes.
    fn dress(&mut self, link: &Link, is_root: bool) -> Vec<Piece> {
        let color = |figure: &Figure| palette::of_link(link, is_root, figure);
        match self.cut(&link.visuals, color) {
            Ok(pieces) if !pieces.is_empty() => return pieces,
            Ok(_) => {}
            Err(cause) => self.warnings.push(format!("{cause}; `{}` is shown by its collision shapes", link.name)),
        }
        self.cut(&link.shapes, color).unwrap_or_default()
    }

    /// Only a file can fail.
    fn cut(&mut self, visuals: &[Visual], default: impl Fn(&Figure) -> Color) -> Result<Vec<Piece>, String> {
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

impl Piece {
    fn of(Stored { index, centre, size }: Stored, pose: &Pose, scale: Vector, color: Color) -> Self {
        let pose = pose * Pose::from(centre.component_mul(&scale));
        Self { solid: Solid::Mesh(index), pose, size: size.component_mul(&scale), color }
    }
}
