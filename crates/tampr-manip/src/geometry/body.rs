use std::sync::Arc;

use tampr_collision::Form;
use tampr_robot::math::{Pose, Vector, pose};

use super::{Geometry, Mesh, Part, PointCloud, Skin};
use crate::fault::{Fault, check_numbers};

/// In a larger body, rounding errors would come near the tolerances of contact.
const MAX_SIDE: f64 = 2000.0;

/// A named, rigid body.
#[derive(Clone, Debug)]
pub struct Body {
    pub(crate) name: String,
    pub(crate) parts: Vec<Part>,
    pub(crate) position: [f64; 3],
    pub(crate) rpy: [f64; 3],
    pub(crate) is_stackable: bool,
    pub(crate) is_upright: bool,
    pub(crate) is_held: bool,
    pub(crate) tags: Vec<String>,
    pub(crate) condition: Option<String>,
    pub(crate) grasps: Grasps,
    pub(crate) color: Option<[f64; 3]>,
}

/// Where the grasps of a body come from. Each is the tool's pose in the body's frame.
#[derive(Clone, Default)]
pub(crate) enum Grasps {
    #[default]
    FromShape,
    Listed(Vec<Pose>),
    Sampled(Arc<dyn Fn([f64; 6]) -> Option<Pose> + Send + Sync>),
}

impl std::fmt::Debug for Grasps {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Grasps").finish_non_exhaustive()
    }
}

impl Body {
    /// A body of several parts, at the origin.
    pub fn new(name: impl Into<String>, parts: impl IntoIterator<Item = Part>) -> Self {
        Self {
            name: name.into(),
            parts: parts.into_iter().collect(),
            position: [0.0; 3],
            rpy: [0.0; 3],
            is_stackable: false,
            is_upright: false,
            is_held: false,
            tags: Vec::new(),
            condition: None,
            grasps: Grasps::FromShape,
            color: None,
        }
    }

    /// A box with these full side lengths.
    pub fn cuboid(name: impl Into<String>, size: [f64; 3]) -> Self {
        Self::new(name, [Part::cuboid(size)])
    }

    /// A cylinder along z.
    pub fn cylinder(name: impl Into<String>, radius: f64, length: f64) -> Self {
        Self::new(name, [Part::cylinder(radius, length)])
    }

    /// A sphere.
    pub fn sphere(name: impl Into<String>, radius: f64) -> Self {
        Self::new(name, [Part::sphere(radius)])
    }

    /// A cylinder along z with a half-sphere added to each end.
    pub fn capsule(name: impl Into<String>, radius: f64, length: f64) -> Self {
        Self::new(name, [Part::capsule(radius, length)])
    }

    /// A mesh, which may be concave.
    pub fn mesh(name: impl Into<String>, mesh: Mesh) -> Self {
        Self::new(name, [Part::mesh(mesh)])
    }

    /// A point cloud. It cannot be movable.
    pub fn cloud(name: impl Into<String>, cloud: PointCloud) -> Self {
        Self::new(name, [Part::cloud(cloud)])
    }

    /// Sets the position of the body's origin, which is the centre of a single shape.
    pub fn at(self, position: [f64; 3]) -> Self {
        Self { position, ..self }
    }

    /// Sets its roll, pitch and yaw, as in URDF.
    pub fn rotated(self, rpy: [f64; 3]) -> Self {
        Self { rpy, ..self }
    }

    /// Lets other bodies be put on top of this movable one.
    pub fn stackable(self) -> Self {
        Self { is_stackable: true, ..self }
    }

    /// Keeps this movable body within 10° of its first way up while it is carried, as a full cup must be.
    pub fn upright(self) -> Self {
        Self { is_upright: true, ..self }
    }

    /// Starts this movable body in the gripper. Its pose is then in the tool's frame, and its z axis is its way up.
    pub fn held(self) -> Self {
        Self { is_held: true, ..self }
    }

    /// Gives it a type, for quantifiers and for the parameters of actions. It may have several.
    pub fn tag(mut self, tag: impl Into<String>) -> Self {
        self.tags.push(tag.into());
        self
    }

    /// Makes this fixed body exist only while a formula over the domain's own predicates holds, as a door does.
    pub fn only_while(self, formula: impl Into<String>) -> Self {
        Self { condition: Some(formula.into()), ..self }
    }

    /// Allows only these grasps, each the tool's pose in the body's frame. They are taken on trust.
    pub fn grasps(self, grasps: impl IntoIterator<Item = Pose>) -> Self {
        Self { grasps: Grasps::Listed(grasps.into_iter().collect()), ..self }
    }

    /// Draws grasps from `sampler`, which maps six uniform numbers from 0 to 1 to the tool's pose in the body's frame.
    /// Those that do not hold the body are passed over.
    pub fn grasp_sampler(self, sampler: impl Fn([f64; 6]) -> Option<Pose> + Send + Sync + 'static) -> Self {
        Self { grasps: Grasps::Sampled(Arc::new(sampler)), ..self }
    }

    /// Sets the red, green and blue that it is shown in, each from 0 to 1.
    pub fn colored(self, color: [f64; 3]) -> Self {
        Self { color: Some(color), ..self }
    }

    pub(crate) fn pose(&self) -> Pose {
        pose(self.position, self.rpy)
    }

    pub(crate) fn form(&self, skin: Skin) -> Form {
        Form::join(self.parts.iter().map(|part| (part.form(skin), part.pose)))
    }

    /// The least and greatest coordinate of the body, at `pose`, along a unit direction.
    pub(crate) fn span(&self, pose: &Pose, direction: Vector) -> [f64; 2] {
        let (local, offset) = (pose.inverse_transform_vector(&direction), pose.translation.vector.dot(&direction));
        let spans = self.parts.iter().map(|part| part.span(local));
        spans.fold([f64::INFINITY, f64::NEG_INFINITY], |[low, high], span| {
            [low.min(offset + span[0]), high.max(offset + span[1])]
        })
    }

    /// From a point in the body's frame to the surface of its primitive parts. It is negative inside.
    pub(crate) fn signed_distance(&self, point: Vector) -> f64 {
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
    pub(crate) fn cast(&self, origin: Vector, direction: Vector, range: f64) -> Option<(f64, f64)> {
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

    /// An upper bound on the distance between two of its points.
    pub(crate) fn diameter(&self) -> f64 {
        Vector::from(
            [0, 1, 2].map(|axis| self.span(&Pose::identity(), Vector::ith(axis, 1.0))).map(|[low, high]| high - low),
        )
        .norm()
    }

    pub(crate) fn has_cloud(&self) -> bool {
        self.parts.iter().any(|part| matches!(part.geometry, Geometry::Cloud(_)))
    }

    pub(crate) fn validate(&self) -> Result<(), Fault> {
        if self.parts.is_empty() {
            return Err(Fault::new("`parts` must not be empty").under("parts"));
        }
        check_numbers("position", &self.position)?;
        check_numbers("rpy", &self.rpy)?;
        if let Grasps::Listed(grasps) = &self.grasps {
            grasps.first().ok_or_else(|| Fault::new("`grasps` must not be empty").under("grasps"))?;
            grasps.iter().try_for_each(|grasp| check_numbers("grasps", grasp.to_matrix().as_slice()))?;
        }
        let mut parts = self.parts.iter().enumerate();
        parts.try_for_each(|(index, part)| part.validate().map_err(|fault| fault.under(index).under("parts")))?;
        let sides =
            (0..3).map(|axis| self.span(&Pose::identity(), Vector::ith(axis, 1.0))).map(|[low, high]| high - low);
        match sides.fold(0.0, f64::max) {
            ..=MAX_SIDE => Ok(()),
            side => Err(Fault::new(format!(
                "it is {side:.0} m across, and the limit is {MAX_SIDE} m; is it in millimetres?"
            ))),
        }
    }
}
