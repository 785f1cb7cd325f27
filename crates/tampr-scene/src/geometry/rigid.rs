//! A body as the planner's model holds it: its shapes, and what follows from them.

use std::sync::{Arc, OnceLock};

use tampr_collision::Form;
use tampr_robot::math::{Pose, Vector};

use super::faces::level_faces;
use super::{Face, Geometry, Part, Skin, mass};

/// The density, in kilograms for each cubic metre, of a body whose mass is not given.
const DEFAULT_DENSITY: f64 = 1000.0;
/// A face is a foot if it is no higher than this above the lowest point, plus what a slight tilt adds across the body.
const FOOT_HEIGHT: f64 = 0.001;
const SLIGHT_TILT: f64 = 0.01;

/// A named, rigid body.
#[derive(Clone, Debug)]
pub struct RigidBody {
    /// Its name.
    pub name: String,
    /// Its shapes.
    pub parts: Vec<Part>,
    /// Where it starts. For a body that starts in the gripper, the rotation only says which way is up.
    pub pose: Pose,
    /// Whether other bodies may be put on it.
    pub is_stackable: bool,
    /// Whether it must stay upright while it is carried.
    pub is_upright: bool,
    /// Where its grasps come from.
    pub grasps: Grasps,
    /// The red, green and blue to show it in.
    pub color: Option<[f64; 3]>,
    pub(crate) given_mass: Option<f64>,
    pub(crate) given_centre: Option<Vector>,
    derived: Derived,
}

/// What is worked out from a body's shapes when it is first needed.
#[derive(Clone, Debug, Default)]
struct Derived {
    volume_and_centroid: OnceLock<(f64, Vector)>,
    ball: OnceLock<(Vector, f64)>,
    feet: OnceLock<Arc<[Face]>>,
    ledges: OnceLock<Arc<[Face]>>,
}

/// Where the grasps of a body come from. Each is the tool's pose in the body's frame.
#[derive(Clone, Default)]
pub enum Grasps {
    /// They are drawn from its shapes.
    #[default]
    FromShape,
    /// Only these are allowed.
    Listed(Vec<Pose>),
    /// A function maps six uniform numbers to one.
    Sampled(Arc<dyn Fn([f64; 6]) -> Option<Pose> + Send + Sync>),
}

impl std::fmt::Debug for Grasps {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Grasps").finish_non_exhaustive()
    }
}

impl RigidBody {
    pub(crate) fn new(name: String, parts: Vec<Part>) -> Self {
        Self {
            name,
            parts,
            pose: Pose::identity(),
            is_stackable: false,
            is_upright: false,
            grasps: Grasps::FromShape,
            color: None,
            given_mass: None,
            given_centre: None,
            derived: Derived::default(),
        }
    }

    /// Its collision shapes, with a skin taken off.
    pub fn form(&self, skin: Skin) -> Form {
        Form::join(self.parts.iter().map(|part| (part.form(skin), part.pose)))
    }

    /// The least and greatest coordinate of the body, at `pose`, along a unit direction.
    pub fn span(&self, pose: &Pose, direction: Vector) -> [f64; 2] {
        let (local, offset) = (pose.inverse_transform_vector(&direction), pose.translation.vector.dot(&direction));
        let spans = self.parts.iter().map(|part| part.span(local));
        spans.fold([f64::INFINITY, f64::NEG_INFINITY], |[low, high], span| {
            [low.min(offset + span[0]), high.max(offset + span[1])]
        })
    }

    /// The heights of its lowest and highest points, at `pose`.
    pub fn heights(&self, pose: &Pose) -> [f64; 2] {
        self.span(pose, Vector::z())
    }

    /// The side lengths of the box around it, along its own axes.
    pub fn size(&self) -> Vector {
        self.extents().map(|[low, high]| high - low).into()
    }

    /// An upper bound on the distance between two of its points.
    pub fn diameter(&self) -> f64 {
        2.0 * self.ball().1
    }

    /// Whether another body has the same shapes and the same way up, so that either fits wherever the other does.
    pub fn is_like(&self, other: &Self) -> bool {
        let is_same = |(own, other): (&Part, &Part)| {
            own.pose == other.pose
                && match (&own.geometry, &other.geometry) {
                    (Geometry::Primitive(own), Geometry::Primitive(other)) => own == other,
                    (own, other) => std::mem::discriminant(own) == std::mem::discriminant(other),
                }
        };
        self.size() == other.size()
            && self.parts.len() == other.parts.len()
            && self.parts.iter().zip(&other.parts).all(is_same)
            && (super::way_up(&self.pose) - super::way_up(&other.pose)).norm() < 1e-6
    }

    /// The middle of the box around it, at `pose`. A mesh may lie far from its origin.
    pub fn middle(&self, pose: &Pose) -> Vector {
        pose.transform_point(&self.ball().0.into()).coords
    }

    /// In kilograms.
    pub fn mass(&self) -> f64 {
        self.given_mass.unwrap_or_else(|| DEFAULT_DENSITY * self.volume_and_centroid().0)
    }

    /// If its mass is stated: that mass, spread as through a box of its size.
    pub(crate) fn inertia(&self) -> Option<tampr_robot::Inertia> {
        let (mass, squares) = (self.given_mass?, self.size().map(|side| side * side));
        let tensor = nalgebra::Matrix3::from_diagonal(&squares.map(|own| mass * (squares.sum() - own) / 12.0));
        Some(tampr_robot::Inertia { mass, pose: self.centre_of_mass(&Pose::identity()).into(), tensor })
    }

    /// Its centre of mass, at `pose`.
    pub fn centre_of_mass(&self, pose: &Pose) -> Vector {
        pose.transform_point(&self.given_centre.unwrap_or_else(|| self.volume_and_centroid().1).into()).coords
    }

    /// The faces that it stands on, when it is the way up that it starts.
    pub fn feet(&self) -> &[Face] {
        self.derived.feet.get_or_init(|| {
            let highest = self.heights(&self.pose)[0] + FOOT_HEIGHT + SLIGHT_TILT * self.diameter();
            self.faces(-1.0).filter(|face| face.height(&self.pose) <= highest).collect()
        })
    }

    /// The faces at any height that something could stand on, when it is the way up that it starts.
    pub fn ledges(&self) -> &[Face] {
        self.derived.ledges.get_or_init(|| self.faces(1.0).collect())
    }

    /// The distance from a point in the body's frame to the surface of its primitive parts. It is negative inside.
    pub fn signed_distance(&self, point: Vector) -> f64 {
        let to_part = |part: &Part| match part.geometry {
            Geometry::Primitive(primitive) => {
                primitive.signed_distance(part.pose.inverse_transform_point(&point.into()).coords)
            }
            _ => f64::INFINITY,
        };
        self.parts.iter().map(to_part).fold(f64::INFINITY, f64::min)
    }

    /// Where a ray in the body's frame first meets one of its meshes within `range`: the distance, and the cosine of the
    /// angle between the ray and the normal.
    pub fn cast(&self, origin: Vector, direction: Vector, range: f64) -> Option<(f64, f64)> {
        let hits = self.parts.iter().filter_map(|part| {
            let Geometry::Mesh(mesh) = &part.geometry else { return None };
            let (origin, direction) =
                (part.pose.inverse_transform_point(&origin.into()), part.pose.inverse_transform_vector(&direction));
            mesh.surface()
                .cast(origin.coords, direction, range)
                .map(|(distance, normal)| (distance, normal.dot(&direction).abs()))
        });
        hits.min_by(|a, b| a.0.total_cmp(&b.0))
    }

    pub(crate) fn has_cloud(&self) -> bool {
        self.parts.iter().any(|part| matches!(part.geometry, Geometry::Cloud(_)))
    }

    fn faces(&self, way: f64) -> impl Iterator<Item = Face> {
        self.parts.iter().flat_map(move |part| level_faces(part, &self.pose, way))
    }

    fn extents(&self) -> [[f64; 2]; 3] {
        [0, 1, 2].map(|axis| self.span(&Pose::identity(), Vector::ith(axis, 1.0)))
    }

    fn ball(&self) -> (Vector, f64) {
        let around = || (self.extents().map(|[low, high]| low.midpoint(high)).into(), self.size().norm() / 2.0);
        *self.derived.ball.get_or_init(around)
    }

    fn volume_and_centroid(&self) -> (f64, Vector) {
        *self.derived.volume_and_centroid.get_or_init(|| mass::volume_and_centroid(&self.parts))
    }
}
