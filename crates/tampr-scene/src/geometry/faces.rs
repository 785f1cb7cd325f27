//! The level faces of a body: the *feet* that it stands on, and the *ledges* that other things can stand on.

use std::collections::BTreeMap;
use std::f64::consts::TAU;

use tampr_robot::math::{Pose, Vector};

use super::{Geometry, Part, Point, Polygon, Primitive};

/// The cosine of the greatest slope of a face that still counts as level. Measured poses are never quite level.
const LEVEL: f64 = 0.9986;
/// The same for a mesh's triangles, which may come from a scan.
const ROUGHLY_LEVEL: f64 = 0.985;
/// A contact at a point or along a line is widened by this on every side, as real materials give a little.
const CONTACT_SPREAD: f64 = 0.001;
/// A mesh's vertices this near to its lowest or highest one are all taken to touch.
const TOUCHING: f64 = 3e-4;
/// Level triangles whose heights agree to this belong to one face.
const TIER: f64 = 0.001;
const CIRCLE_CORNERS: usize = 16;
/// A face of more triangles than this is merged cell by cell, on a grid of this many cells along each side.
const GRID: usize = 32;

/// A level, convex patch of a body's surface. Its corners are in the body's frame.
#[derive(Clone, Debug)]
pub struct Face(Vec<Vector>);

impl Face {
    /// Its height, with the body at `pose`.
    pub fn height(&self, pose: &Pose) -> f64 {
        let middle = self.0.iter().sum::<Vector>() / self.0.len() as f64;
        pose.transform_point(&middle.into()).z
    }

    /// What it covers as seen from above, with the body at `pose`.
    pub fn outline(&self, pose: &Pose) -> Polygon {
        Polygon::hull(self.corners(pose).map(|corner| corner.xy()))
    }

    /// Whether its corners' heights agree to a millimetre, with the body at `pose`.
    pub(crate) fn is_level(&self, pose: &Pose) -> bool {
        let height = self.height(pose);
        self.corners(pose).all(|corner| (corner.z - height).abs() <= TIER)
    }

    pub(super) fn corners(&self, pose: &Pose) -> impl Iterator<Item = Vector> {
        self.0.iter().map(|&corner| pose.transform_point(&corner.into()).coords)
    }
}

/// The level faces of a part that look along `way`, which is 1 for up and -1 for down, with its body at `pose`.
pub(super) fn level_faces(part: &Part, pose: &Pose, way: f64) -> Vec<Face> {
    let placed = pose * part.pose;
    let direction = placed.inverse_transform_vector(&(Vector::z() * way));
    let to_world = |point: &Vector| placed.transform_point(&(*point).into()).coords;
    let patches = match &part.geometry {
        Geometry::Primitive(primitive) => vec![extreme_points(*primitive, direction).iter().map(to_world).collect()],
        Geometry::Mesh(mesh) => {
            let vertices: Vec<Vector> = mesh.vertices().iter().map(to_world).collect();
            mesh_patches(&vertices, mesh.triangles(), way)
        }
        Geometry::Cloud(_) => Vec::new(),
    };
    let in_body = |corner: Vector| pose.inverse_transform_point(&corner.into()).coords;
    patches.into_iter().map(|patch: Vec<Vector>| Face(widened(patch).into_iter().map(in_body).collect())).collect()
}

/// The corners of the face, edge or point of a primitive that is furthest along a unit direction.
fn extreme_points(primitive: Primitive, direction: Vector) -> Vec<Vector> {
    // Along an axis that is nearly square to the direction, both ends are as far as each other.
    let ends = |along: f64, half: f64| match along * along < 1.0 - LEVEL * LEVEL {
        true => vec![-half, half],
        false => vec![half.copysign(along)],
    };
    match primitive {
        Primitive::Box { half } => {
            let [xs, ys, zs] = [0, 1, 2].map(|axis| ends(direction[axis], half[axis]));
            let columns = xs.iter().flat_map(|&x| ys.iter().map(move |&y| (x, y)));
            columns.flat_map(|(x, y)| zs.iter().map(move |&z| Vector::new(x, y, z))).collect()
        }
        Primitive::Cylinder { radius, half_length } if direction.z.abs() >= LEVEL => {
            let turns = (0..CIRCLE_CORNERS).map(|corner| (TAU * corner as f64 / CIRCLE_CORNERS as f64).sin_cos());
            turns.map(|(y, x)| Vector::new(radius * x, radius * y, half_length.copysign(direction.z))).collect()
        }
        Primitive::Cylinder { radius, half_length } => {
            let side = direction.xy().normalize() * radius;
            ends(direction.z, half_length).into_iter().map(|z| side.push(z)).collect()
        }
        Primitive::Capsule { radius, half_length } => {
            ends(direction.z, half_length).into_iter().map(|z| direction * radius + Vector::z() * z).collect()
        }
    }
}

/// The level triangles of a mesh, and its extreme vertices if it is rounded there, merged into few convex patches.
fn mesh_patches(vertices: &[Vector], triangles: &[[u32; 3]], way: f64) -> Vec<Vec<Vector>> {
    let along = |point: &Vector| way * point.z;
    let (least, most) = vertices.iter().map(along).fold((f64::MAX, f64::MIN), |(a, b), at| (a.min(at), b.max(at)));
    let mut tiers: BTreeMap<i64, Vec<Vec<Vector>>> = BTreeMap::new();
    for triangle in triangles {
        let corners @ [a, b, c] = triangle.map(|corner| vertices[corner as usize]);
        let normal = (b - a).cross(&(c - a));
        // Winding cannot be trusted. But a face at the mesh's far end has no material behind it, unless it is a sheet.
        let is_backed = along(&a) > least + TOUCHING || most - least <= TOUCHING;
        if is_backed && normal.z.abs() > ROUGHLY_LEVEL * normal.norm() {
            let depth = most - corners.iter().map(along).sum::<f64>() / 3.0;
            tiers.entry((depth / TIER).round() as i64).or_default().push(corners.into());
        }
    }
    let extremes = vertices.iter().filter(|vertex| along(vertex) >= most - TOUCHING);
    tiers.entry(0).or_insert_with(|| extremes.map(|vertex| vec![*vertex]).collect());
    tiers.into_values().flat_map(merged).collect()
}

/// Patches of one height as a single one if they fill their hull, and else as no more than a grid's worth.
fn merged(patches: Vec<Vec<Vector>>) -> Vec<Vec<Vector>> {
    let outline = |points: &[Vector]| Polygon::hull(points.iter().map(Vector::xy));
    let flattened = |points: &[Vector]| {
        let height = points.iter().map(|point| point.z).sum::<f64>() / points.len() as f64;
        let corners = outline(points);
        if corners.is_empty() { points.to_vec() } else { corners.corners().iter().map(|it| it.push(height)).collect() }
    };
    let all = patches.concat();
    let (covered, hull) = (patches.iter().map(|patch| outline(patch).area()).sum::<f64>(), outline(&all).area());
    if (covered - hull).abs() <= 1e-3 * hull {
        return vec![flattened(&all)];
    } else if patches.len() <= GRID * GRID {
        return patches;
    }
    let (low, high) = all.iter().fold((all[0], all[0]), |(low, high), point| (low.inf(point), high.sup(point)));
    let pitch = (high - low).xy().max() / GRID as f64;
    let (mut cells, mut large) = (BTreeMap::<[i64; 2], Vec<Vector>>::new(), Vec::new());
    for patch in patches {
        // The hull of a large triangle and its neighbours could bridge a wide gap.
        match patch.iter().any(|corner| (corner - patch[0]).norm() > pitch) {
            true => large.push(patch),
            false => cells.entry([0, 1].map(|axis| (patch[0][axis] / pitch).floor() as i64)).or_default().extend(patch),
        }
    }
    cells.into_values().map(|points| flattened(&points)).chain(large).collect()
}

/// The same patch, grown by the spread of a contact if it has next to no area.
fn widened(patch: Vec<Vector>) -> Vec<Vector> {
    if Polygon::hull(patch.iter().map(Vector::xy)).area() > CONTACT_SPREAD * CONTACT_SPREAD {
        return patch;
    }
    let spread = Polygon::rectangle([CONTACT_SPREAD; 2]);
    patch.iter().flat_map(|point| spread.corners().iter().map(move |offset: &Point| point + offset.push(0.0))).collect()
}
