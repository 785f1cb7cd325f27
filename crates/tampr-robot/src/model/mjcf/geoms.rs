//! The shapes and the mass of an MJCF body.

use std::f64::consts::PI;
use std::sync::Arc;

use mjcf_rs::body::{Body, Geom, GeomType, InertiaSpec};
use nalgebra::Matrix3;
use parry3d_f64::transformation::try_convex_hull;

use super::document::Document;
use super::pose_of;
use crate::InputError;
use crate::math::{Pose, Vector, rotation_onto};
use crate::model::{Figure, Inertia, Link, MAX_MAGNITUDE, Mesh, Part, Shape, Visual};

/// A plane becomes a slab this thick. One with no size extends this far from its origin.
const PLANE_THICKNESS: f64 = 0.1;
const PLANE_EXTENT: f64 = 5.0;
/// The bands of latitude in the mesh of an ellipsoid.
const BANDS: u8 = 16;
/// MuJoCo's viewer shows the groups up to this one.
const LAST_SHOWN_GROUP: i32 = 2;

pub(super) fn collides(geom: &Geom) -> bool {
    geom.contype | geom.conaffinity != 0
}

impl Document {
    /// A link with the geoms that collide as its shapes, and those that MuJoCo shows as its visuals.
    pub(super) fn link(&self, name: String, body: &Body) -> Result<Link, InputError> {
        let parts = body.geoms.iter().filter(|geom| collides(geom)).map(|geom| self.part(geom));
        let visuals = body.geoms.iter().filter(|geom| geom.group <= LAST_SHOWN_GROUP).map(|geom| self.visual(geom));
        Ok(Link {
            parts: parts.collect::<Result<_, _>>()?,
            visuals: visuals.collect::<Option<_>>().unwrap_or_default(),
            inertia: inertia(body),
            ..Link::bare(name)
        })
    }

    fn visual(&self, geom: &Geom) -> Option<Visual> {
        let material = || self.mjcf.assets.material(geom.material.as_ref()?)?.rgba;
        let color = geom.rgba.or_else(material).map(|[red, green, blue, _]| [red, green, blue]);
        let asset = geom.mesh.as_ref().and_then(|name| self.mjcf.assets.mesh(name));
        let plain = asset.filter(|it| geom.type_ == GeomType::Mesh && it.refpose == mjcf_rs::Pose::IDENTITY);
        Some(match plain.and_then(|it| Some((self.mjcf.resolve_mesh_file(it, self.folder())?, it.scale))) {
            Some((file, scale)) => {
                let file = Some(file).filter(|file| file.is_file())?;
                Visual { figure: Figure::File(file, scale.into()), pose: pose_of(&geom.pose), color }
            }
            None => self.part(geom).ok().map(|it| Visual { figure: Figure::Shape(it.shape), pose: it.pose, color })?,
        })
    }

    fn part(&self, geom: &Geom) -> Result<Part, InputError> {
        let number = geom.user.first().map(f64::to_string).unwrap_or_default();
        let fault = |cause: String| self.error(["user", &number], cause);
        let (mut pose, mut size) = (pose_of(&geom.pose), geom.size);
        if let Some(ends) = geom.fromto {
            let (from, to) = (Vector::from_row_slice(&ends[..3]), Vector::from_row_slice(&ends[3..]));
            let along = (from - to).try_normalize(1e-12).ok_or_else(|| fault("`fromto` has no length".to_owned()))?;
            pose *= Pose::from(from.lerp(&to, 0.5)) * rotation_onto(&Vector::z(), &along);
            let (half, is_round) =
                ((to - from).norm() / 2.0, [GeomType::Capsule, GeomType::Cylinder].contains(&geom.type_));
            size = [size[0], if is_round { half } else { size[0] }, half];
        }
        let [radius, length] = [size[0], 2.0 * size[1]];
        let shape = match (geom.type_, &geom.mesh) {
            // MuJoCo may fit a primitive to the mesh, but the mesh is the true shape.
            (_, Some(name)) => {
                let unusable = |cause| fault(format!("the mesh `{name}` is unusable: {cause}"));
                Shape::Mesh(Arc::new(self.mesh(name).map_err(unusable)?))
            }
            (GeomType::Plane, _) => {
                let [x, y] = [size[0], size[1]].map(|half| 2.0 * if half > 0.0 { half } else { PLANE_EXTENT });
                pose *= Pose::translation(0.0, 0.0, -PLANE_THICKNESS / 2.0);
                Shape::Box([x, y, PLANE_THICKNESS])
            }
            (GeomType::Hfield | GeomType::Sdf, _) => {
                return Err(fault("a height field or a distance field is not supported".into()));
            }
            _ if radius <= 0.0 || size.iter().any(|&it| it < 0.0) || geom.type_ == GeomType::Mesh => {
                return Err(fault("a geom needs a positive `size`, or a `mesh`".to_owned()));
            }
            (GeomType::Sphere, _) => Shape::Sphere(radius),
            (GeomType::Capsule, _) => Shape::Capsule { radius, length },
            (GeomType::Cylinder, _) => Shape::Cylinder { radius, length },
            (GeomType::Ellipsoid, _) => Shape::Mesh(Arc::new(ellipsoid(size.into()).map_err(fault)?)),
            _ => Shape::Box(size.map(|half| 2.0 * half)),
        };
        Ok(Part { shape, pose })
    }

    /// The error is the cause.
    fn mesh(&self, name: &str) -> Result<Mesh, String> {
        let asset = self.mjcf.assets.mesh(name).ok_or("there is no such asset")?;
        let (scale, reference) = (Vector::from(asset.scale), pose_of(&asset.refpose));
        let (vertices, corners): (Vec<Vector>, Vec<u32>) = match self.mjcf.resolve_mesh_file(asset, self.folder()) {
            Some(file) if reference == Pose::identity() => return Mesh::load(&file, scale),
            Some(file) => {
                Mesh::load(&file, Vector::repeat(1.0)).map(|it| (it.vertices().into(), it.triangles().concat()))?
            }
            None => {
                let points = asset.inline_vertices.as_ref().ok_or("it needs a `file` or a `vertex`")?.as_chunks().0;
                match &asset.inline_faces {
                    Some(faces) => (points.iter().map(|&it| it.into()).collect(), faces.clone()),
                    None => hull(points)?,
                }
            }
        };
        let corner = |index: &u32| {
            let vertex = vertices.get(*index as usize).ok_or("a face has a vertex that does not exist")?;
            Ok(reference.inverse_transform_point(&(*vertex).into()).coords.component_mul(&scale))
        };
        let corners: Vec<Vector> = corners.iter().map(corner).collect::<Result<_, String>>()?;
        Mesh::new(corners.as_chunks().0.iter().copied())
    }
}

/// The vertices of the convex hull of some points, and the corners of its triangles.
fn hull(points: &[[f64; 3]]) -> Result<(Vec<Vector>, Vec<u32>), &'static str> {
    let is_sound = points.len() >= 4 && points.iter().flatten().all(|it| it.abs() <= MAX_MAGNITUDE);
    let points = Vec::from_iter(points.iter().map(|&point| point.into()));
    let (vertices, triangles) = is_sound
        .then(|| try_convex_hull(&points).ok())
        .flatten()
        .ok_or("it has no `face`, and its vertices have no convex hull")?;
    Ok((vertices.iter().map(|it| it.to_array().into()).collect(), triangles.concat()))
}

/// A mesh that just encloses an ellipsoid with these radii.
fn ellipsoid(radii: Vector) -> Result<Mesh, String> {
    let step = PI / f64::from(BANDS);
    let point = |band: u8, slice: u8| {
        let (down, round) = (step * f64::from(band), step * f64::from(slice % (2 * BANDS)));
        let ring = if band.is_multiple_of(BANDS) { 0.0 } else { down.sin() };
        Vector::new(ring * round.cos(), ring * round.sin(), down.cos()).component_mul(&radii)
            / (step / 2.0).cos().powi(2)
    };
    let cells = (0..BANDS).flat_map(|band| (0..2 * BANDS).map(move |slice| (band, slice)));
    let triangles = cells.flat_map(|(band, slice)| {
        let [a, b, c, d] = [(0, 0), (1, 0), (1, 1), (0, 1)].map(|(down, round)| point(band + down, slice + round));
        [[a, b, c], [a, c, d]]
    });
    Mesh::new(triangles.filter(|[a, b, c]| a != c && b != c))
}

/// The mass that the file states: in `<inertial>`, or else on every geom that collides. A density is not a statement of it.
fn inertia(body: &Body) -> Option<Inertia> {
    let inertia = match &body.inertial {
        Some(given) => {
            let [xx, yy, zz, xy, xz, yz] = match given.inertia {
                InertiaSpec::Diagonal([x, y, z]) => [x, y, z, 0.0, 0.0, 0.0],
                InertiaSpec::Full(entries) => entries,
            };
            let tensor = Matrix3::new(xx, xy, xz, xy, yy, yz, xz, yz, zz);
            Inertia { mass: given.mass, pose: pose_of(&given.pose), tensor }
        }
        None => {
            let solid = body.geoms.iter().filter(|geom| collides(geom));
            let masses: Vec<_> = solid.map(|it| Some((it.mass?, pose_of(&it.pose)))).collect::<Option<_>>()?;
            let mass: f64 = masses.iter().map(|(mass, _)| mass).sum();
            let moment: Vector = masses.iter().map(|(mass, pose)| pose.translation.vector * *mass).sum();
            Inertia { mass, pose: Pose::from(moment / mass), tensor: Matrix3::zeros() }
        }
    };
    Some(inertia).filter(|it| it.mass > 0.0 && it.tensor.iter().all(|entry| entry.is_finite()))
}
