//! A solid as a tree of convex cells. A convex solid is one cell; a concave mesh's leaves are its triangles.

use std::collections::HashSet;

use parry3d_f64::math::Vector;
use parry3d_f64::query::PointQuery;
use parry3d_f64::shape::{SupportMap, Triangle};
use parry3d_f64::transformation::try_convex_hull;
use smallvec::SmallVec;
use tampr_robot::math;

use super::{furthest, to_parry};
use crate::solid::Rounded;

/// A mesh whose dents are no deeper than this is replaced by its hull.
const DENT_TOLERANCE: f64 = 4e-4;
/// A hull with this much more area than the mesh has closed an opening.
const AREA_TOLERANCE: f64 = 1.02;
/// A mesh thinner than this has no hull worth computing.
const FLAT: f64 = 1e-6;

#[derive(Debug)]
pub(crate) struct Cell {
    core: Core,
    halves: Option<Box<[Cell; 2]>>,
    /// Set on the root of a watertight, concave mesh.
    is_closed: bool,
}

#[derive(Debug)]
enum Core {
    Rounded { centre: Vector, half: Vector, disc: f64, ball: f64 },
    Hull(SmallVec<[Vector; 3]>),
}

impl Cell {
    pub(crate) fn primitive(shape: &Rounded) -> Self {
        let (half, disc, ball) = (to_parry(shape.half.lift(0.0)), shape.disc.exact, shape.ball.exact);
        Self { core: Core::Rounded { centre: Vector::ZERO, half, disc, ball }, halves: None, is_closed: false }
    }

    /// The cell of a mesh, and how deep inside it each of the `probes` is, or zero.
    pub(crate) fn mesh(vertices: &[math::Vector], triangles: &[[u32; 3]], probes: &[math::Vector]) -> (Self, Vec<f64>) {
        let vertices: Vec<Vector> = vertices.iter().map(|&vertex| to_parry(vertex.into())).collect();
        let mut faces = faces_of(&vertices, triangles);
        let mut cell = Self::tree(&mut faces);
        cell.is_closed = is_watertight(triangles);
        let depth = |probe: Vector| match cell.encloses(probe) {
            true => faces.iter().map(|face| face.distance_to_local_point(probe, true)).fold(f64::MAX, f64::min),
            false => 0.0,
        };
        let depths = probes.iter().map(|&probe| depth(to_parry(probe.into()))).collect();

        let is_flat = matches!(cell.core, Core::Rounded { half, .. } if half.min_element() < FLAT);
        if let Some((corners, hull)) = (!is_flat).then(|| try_convex_hull(&vertices).ok()).flatten() {
            if fills_hull(&faces, &faces_of(&corners, &hull)) {
                (cell.halves, cell.is_closed) = (None, false);
            }
            cell.core = Core::Hull(corners.into());
        }
        (cell, depths)
    }

    fn tree(faces: &mut [Triangle]) -> Self {
        if let [face] = faces {
            return Self { core: Core::Hull((*face.vertices()).into()), halves: None, is_closed: false };
        }
        let corners = faces.iter().flat_map(Triangle::vertices);
        let (low, high) = corners.fold((Vector::MAX, Vector::MIN), |(low, high), &at| (low.min(at), high.max(at)));
        let (axis, middle) = ((high - low).max_position(), faces.len() / 2);
        faces.select_nth_unstable_by(middle, |a, b| a.center()[axis].total_cmp(&b.center()[axis]));
        let halves = <[_; 2]>::from(faces.split_at_mut(middle)).map(Self::tree);
        let core = Core::Rounded { centre: (low + high) / 2.0, half: (high - low) / 2.0, disc: 0.0, ball: 0.0 };
        Self { core, halves: Some(Box::new(halves)), is_closed: false }
    }

    pub(super) fn halves(&self) -> Option<&[Self; 2]> {
        self.halves.as_deref()
    }

    /// The radius of the ball that grows the cell beyond its support points.
    pub(super) fn rounding(&self) -> f64 {
        match self.core {
            Core::Rounded { ball, .. } => ball,
            Core::Hull(_) => 0.0,
        }
    }

    /// Decides which of two trees to descend first. A hull with halves is a root.
    pub(super) fn size(&self) -> f64 {
        match self.core {
            Core::Rounded { half, .. } => half.max_element(),
            Core::Hull(_) => f64::MAX,
        }
    }

    /// A point of the solid.
    pub(super) fn any_point(&self) -> Vector {
        match (&self.core, self.halves()) {
            (Core::Hull(corners), _) => corners[0],
            (Core::Rounded { centre, .. }, None) => *centre,
            (_, Some([half, _])) => half.any_point(),
        }
    }

    /// Whether this is a watertight, concave mesh with the point inside it.
    pub(super) fn encloses(&self, point: Vector) -> bool {
        // The nudge keeps the ray off the edges of meshes with round coordinates.
        self.is_closed && self.winding(point + Vector::new(1.234_567e-9, 2.765_431e-9, 0.0)) != 0
    }

    /// The signed count of the triangles straight above a point.
    fn winding(&self, point: Vector) -> i32 {
        match (&self.core, self.halves()) {
            (Core::Rounded { centre, half, .. }, _)
                if ((point - centre).abs() - half).truncate().max_element() > 0.0 =>
            {
                0
            }
            (_, Some(halves)) => halves.iter().map(|half| half.winding(point)).sum(),
            (Core::Hull(corners), None) => {
                let [a, b, c] = [0, 1, 2].map(|corner| corners[corner] - point);
                let signs = [a.cross(b).z, b.cross(c).z, c.cross(a).z, a.cross(b).dot(c)];
                i32::from(signs.iter().all(|&sign| sign > 0.0)) - i32::from(signs.iter().all(|&sign| sign < 0.0))
            }
            _ => 0,
        }
    }
}

impl SupportMap for Cell {
    fn local_support_point(&self, direction: Vector) -> Vector {
        match &self.core {
            Core::Rounded { centre, half, disc: 0.0, .. } => centre + half.copysign(direction),
            Core::Rounded { centre, half, disc, .. } => {
                centre + half.copysign(direction) + direction.with_z(0.0).normalize_or_zero() * disc
            }
            Core::Hull(corners) => furthest(corners.iter().copied(), direction),
        }
    }
}

fn faces_of(vertices: &[Vector], triangles: &[[u32; 3]]) -> Vec<Triangle> {
    triangles.iter().map(|triangle| triangle.map(|corner| vertices[corner as usize]).into()).collect()
}

/// Whether each edge is crossed as often in one direction as in the other.
fn is_watertight(triangles: &[[u32; 3]]) -> bool {
    let edges: HashSet<[u32; 2]> = triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]).collect();
    edges.iter().all(|&[from, to]| edges.contains(&[to, from]))
}

fn fills_hull(faces: &[Triangle], hull: &[Triangle]) -> bool {
    let area = |faces: &[Triangle]| faces.iter().map(Triangle::area).sum::<f64>();
    let planes: Vec<(Vector, Vector)> = hull.iter().filter_map(|face| Some((face.normal()?, face.a))).collect();
    let is_on_hull = |at: Vector| planes.iter().any(|(normal, corner)| normal.dot(at - corner).abs() <= DENT_TOLERANCE);
    area(hull) <= area(faces) * AREA_TOLERANCE && faces.iter().all(|face| is_on_hull(face.center()))
}
