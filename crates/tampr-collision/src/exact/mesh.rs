//! What parry3d knows about triangle meshes: hulls, distances and rays.

use parry3d_f64::math::Vector as ParryVector;
use parry3d_f64::query::{PointQuery, Ray, RayCast};
use parry3d_f64::shape::{TriMesh, Triangle};
use parry3d_f64::transformation::try_convex_hull;
use tampr_robot::Mesh;
use tampr_robot::math::Vector;

use super::{from_parry, to_parry};
use crate::solid::Tree;

/// A mesh whose dents are no deeper than this is replaced by its hull.
const DENT_TOLERANCE: f64 = 4e-4;
/// A hull whose area differs from the mesh's by more than this share has closed an opening, or filled a thin shell.
const AREA_TOLERANCE: f64 = 0.02;
/// Comparing more pairs of faces than this would take too long. The mesh then keeps its triangles, which is exact.
const MAX_COMPARISONS: usize = 50_000_000;

/// A mesh is flat if it is thinner than this share of its length.
const FLAT: f64 = 1e-5;

pub(crate) struct Hull {
    pub(crate) corners: Vec<Vector>,
    pub(crate) faces: Vec<[u32; 3]>,
}

impl Hull {
    /// There is none if the vertices are flat: parry3d does not promise to survive that.
    pub(crate) fn new(vertices: &[Vector]) -> Option<Self> {
        let furthest = |measure: &dyn Fn(Vector) -> f64| {
            vertices.iter().map(|vertex| vertex - vertices[0]).max_by(|a, b| measure(*a).total_cmp(&measure(*b)))
        };
        let length = furthest(&|offset| offset.norm_squared())?;
        let normal = furthest(&|offset| offset.cross(&length).norm_squared())?.cross(&length).try_normalize(1e-18)?;
        furthest(&|offset| offset.dot(&normal).abs()).filter(|apex| apex.dot(&normal).abs() > FLAT * length.norm())?;
        let (corners, faces) = try_convex_hull(&converted(vertices)).ok()?;
        Some(Self { corners: corners.into_iter().map(|corner| from_parry(corner).into()).collect(), faces })
    }

    pub(crate) fn is_filled_by(&self, mesh: &Tree) -> bool {
        let corners = converted(&self.corners);
        let hull = || self.faces.iter().map(|face| Triangle::from(face.map(|corner| corners[corner as usize])));
        let planes: Vec<_> = hull().filter_map(|face| Some((face.normal()?, face.a))).collect();
        let is_on_hull =
            |at: ParryVector| planes.iter().any(|(normal, corner)| normal.dot(at - corner).abs() <= DENT_TOLERANCE);
        let areas = hull().map(|face| face.area()).sum::<f64>() / triangles(mesh).map(|face| face.area()).sum::<f64>();
        triangles(mesh).len() * planes.len() <= MAX_COMPARISONS
            && (areas - 1.0).abs() <= AREA_TOLERANCE
            && triangles(mesh).all(|face| is_on_hull(face.center()))
    }
}

pub(crate) fn distance_to_triangles(mesh: &Tree, point: Vector) -> f64 {
    triangles(mesh).map(|face| face.distance_to_local_point(to_parry(point.into()), true)).fold(f64::MAX, f64::min)
}

/// A mesh's surface, for measuring it and casting rays at it.
#[derive(Clone, Debug)]
pub struct Surface {
    triangles: Option<TriMesh>,
    corners: Vec<Vector>,
}

impl Surface {
    /// Indexes the mesh's triangles.
    pub fn new(mesh: &Mesh) -> Self {
        let corners = Hull::new(mesh.vertices()).map_or_else(|| mesh.vertices().to_vec(), |hull| hull.corners);
        Self { triangles: TriMesh::new(converted(mesh.vertices()), mesh.triangles().to_vec()).ok(), corners }
    }

    /// The least and greatest coordinate along a direction.
    pub fn span(&self, direction: Vector) -> [f64; 2] {
        let along = self.corners.iter().map(|corner| corner.dot(&direction));
        along.fold([f64::MAX, f64::MIN], |[low, high], at| [low.min(at), high.max(at)])
    }

    /// How far a ray goes along a unit direction before it meets the surface within `range`, and the unit normal there.
    pub fn cast(&self, origin: Vector, direction: Vector, range: f64) -> Option<(f64, Vector)> {
        let ray = Ray::new(to_parry(origin.into()), to_parry(direction.into()));
        let hit = self.triangles.as_ref()?.cast_local_ray_and_get_normal(&ray, range, false)?;
        Some((hit.time_of_impact, from_parry(hit.normal).into()))
    }
}

fn triangles(mesh: &Tree) -> impl ExactSizeIterator<Item = Triangle> {
    mesh.items(&mesh.nodes[0]).map(|corners| [0, 1, 2].map(|corner| to_parry(corners[corner])).into())
}

fn converted(vertices: &[Vector]) -> Vec<ParryVector> {
    vertices.iter().map(|&vertex| to_parry(vertex.into())).collect()
}
