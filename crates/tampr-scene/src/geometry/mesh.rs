use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use tampr_collision::{Form, Surface, enclosing_hull};
use tampr_robot::math::{Pose, Vector};
use tampr_robot::{InputError, Shape};

use super::{Polygon, Skin};
use crate::fault::{Fault, check_numbers};

/// A triangle mesh for a body. Clones share it, and all that has been worked out about it.
#[derive(Clone, Debug)]
pub struct Mesh(Arc<Shared>);

#[derive(Debug)]
struct Shared {
    mesh: Arc<tampr_robot::Mesh>,
    /// Whether it was taken to be in metres only because no scale was given.
    is_unit_assumed: bool,
    forms: [OnceLock<Form>; Skin::COUNT],
    surface: OnceLock<Surface>,
    /// The area of each triangle and all before it.
    areas: OnceLock<Vec<f64>>,
    volume_and_centroid: OnceLock<(f64, Vector)>,
}

impl Mesh {
    /// Reads an STL, OBJ, COLLADA, glTF, GLB or PLY file, and scales it along each axis.
    pub fn load(file: impl AsRef<Path>, scale: [f64; 3]) -> Result<Self, InputError> {
        Self::of(tampr_robot::Mesh::load(file.as_ref(), scale.into()), false)
            .map_err(|error| error.in_file(file.as_ref()))
    }

    /// Like [`load`](Self::load) with no scale. A scene refuses such a mesh if it is absurdly large for the robot, since
    /// it was then drawn in millimetres.
    pub fn open(file: impl AsRef<Path>) -> Result<Self, InputError> {
        let mesh = tampr_robot::Mesh::load(file.as_ref(), Vector::repeat(1.0));
        Self::of(mesh, true).map_err(|error| error.in_file(file.as_ref()))
    }

    /// A mesh of these triangles. Corners that are equal are joined.
    pub fn new(triangles: impl IntoIterator<Item = [[f64; 3]; 3]>) -> Result<Self, InputError> {
        Self::of(tampr_robot::Mesh::new(triangles.into_iter().map(|corners| corners.map(Vector::from))), false)
    }

    /// The convex hull of some points, grown by `margin` along each axis.
    pub fn hull(points: impl IntoIterator<Item = [f64; 3]>, margin: f64) -> Result<Self, InputError> {
        let points = Vec::from_iter(points.into_iter().map(Vector::from));
        check_margin(margin)?;
        points.iter().try_for_each(|point| check_numbers("points", point.as_slice()))?;
        Self::of(hull(&points, margin), false)
    }

    fn of(mesh: Result<tampr_robot::Mesh, String>, is_unit_assumed: bool) -> Result<Self, InputError> {
        let mesh = mesh.map_err(|why| InputError::new(format!("the mesh is unusable: {why}")))?;
        Ok(Self::share(mesh, is_unit_assumed))
    }

    pub(super) fn share(mesh: tampr_robot::Mesh, is_unit_assumed: bool) -> Self {
        Self(Arc::new(Shared {
            mesh: Arc::new(mesh),
            is_unit_assumed,
            forms: Default::default(),
            surface: OnceLock::new(),
            areas: OnceLock::new(),
            volume_and_centroid: OnceLock::new(),
        }))
    }

    pub(crate) fn is_unit_assumed(&self) -> bool {
        self.0.is_unit_assumed
    }

    /// The files that it was read from.
    pub(crate) fn sources(&self) -> &[PathBuf] {
        self.0.mesh.sources()
    }

    pub(crate) fn shape(&self) -> Shape {
        Shape::Mesh(self.0.mesh.clone())
    }

    pub(super) fn form(&self, skin: Skin) -> Form {
        self.0.forms[skin as usize].get_or_init(|| self.surface().form(skin.metres())).clone()
    }

    pub(super) fn vertices(&self) -> &[Vector] {
        self.0.mesh.vertices()
    }

    /// The convex outline that it has from above, at a pose.
    #[doc(hidden)]
    pub fn silhouette(&self, pose: &Pose) -> Polygon {
        Polygon::hull(self.vertices().iter().map(|&vertex| pose.transform_point(&vertex.into()).coords.xy()))
    }

    pub(super) fn triangles(&self) -> &[[u32; 3]] {
        self.0.mesh.triangles()
    }

    pub(super) fn volume_and_centroid(&self) -> (f64, Vector) {
        *self.0.volume_and_centroid.get_or_init(|| super::mass::of_mesh(self.vertices(), self.triangles()))
    }

    #[doc(hidden)]
    pub fn surface(&self) -> &Surface {
        self.0.surface.get_or_init(|| Surface::new(&self.0.mesh))
    }

    /// Maps the unit cube evenly onto the surface: a point, and a unit normal there that may face either way.
    #[doc(hidden)]
    pub fn point(&self, [choice, along, across]: [f64; 3]) -> Option<(Vector, Vector)> {
        let mesh = &self.0.mesh;
        let corners = |triangle: &[u32; 3]| triangle.map(|corner| mesh.vertices()[corner as usize]);
        let areas = self.0.areas.get_or_init(|| {
            let areas = mesh.triangles().iter().map(corners).map(|[a, b, c]| (b - a).cross(&(c - a)).norm());
            areas
                .scan(0.0, |sum, area| {
                    *sum += area;
                    Some(*sum)
                })
                .collect()
        });
        let [a, b, c] =
            corners(mesh.triangles().get(areas.partition_point(|&sum| sum < choice * areas[areas.len() - 1]))?);
        Some((a.lerp(&b.lerp(&c, across), along.sqrt()), (b - a).cross(&(c - a)).try_normalize(1e-18)?))
    }
}

pub(crate) fn check_margin(margin: f64) -> Result<(), Fault> {
    match (0.0..=1.0).contains(&margin) {
        true => Ok(()),
        false => Err(Fault::new(format!("the margin of a hull must be from 0 to 1 m, but is {margin}"))),
    }
}

/// The error is the cause.
pub(crate) fn hull(points: &[Vector], margin: f64) -> Result<tampr_robot::Mesh, String> {
    tampr_robot::Mesh::new(enclosing_hull(points, margin).ok_or("no hull with any volume was found around its points")?)
}
