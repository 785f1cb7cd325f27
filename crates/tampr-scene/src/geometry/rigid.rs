//! A body as the planner's model holds it: its shapes, and what follows from them.

use std::sync::{Arc, OnceLock};

use tampr_collision::Form;
use tampr_robot::math::{Pose, Vector};

use super::faces::level_faces;
use super::stance::find_stances;
use super::{Face, Geometry, Part, Skin, Turning, mass, way_up};

/// The density, in kilograms for each cubic metre, of a body whose mass is not given.
const DEFAULT_DENSITY: f64 = 1000.0;
/// A face is a foot if it is no higher than this above the lowest point, plus what a slight tilt adds across the body.
const FOOT_HEIGHT: f64 = 0.001;
const SLIGHT_TILT: f64 = 0.01;
/// Two ways up with this cosine between them have the same faces.
const SAME_WAY: f64 = 0.9994;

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
    /// Whether the robot is set into it, so that the links which never move may overlap it.
    pub is_mount: bool,
    /// Whether it must stay upright while it is carried.
    pub is_upright: bool,
    /// Which ways up it may be put down.
    pub turning: Turning,
    /// Whether it may be pushed.
    pub is_pushable: bool,
    /// Whether the robot may hold it to push others with.
    pub is_tool: bool,
    /// Whether a region moves with it, so that it is carried with what is in that.
    pub is_container: bool,
    /// Where its grasps come from.
    pub grasps: Grasps,
    /// Where its placements in regions come from, if not from the planner.
    pub placements: Option<PlacementSampler>,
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
    /// The pose that it had when its faces were first asked for, and those. An executive changes where a body starts.
    first_faces: OnceLock<(Pose, Faces)>,
    stances: OnceLock<Vec<(Vector, Faces)>>,
}

/// The feet and the ledges for one way up.
type Faces = [OnceLock<Arc<[Face]>>; 2];

/// Maps a region's name and four uniform numbers to a pose of a body in that region's frame.
#[derive(Clone)]
pub struct PlacementSampler(pub Arc<PlacementFunction>);

type PlacementFunction = dyn Fn(&str, [f64; 4]) -> Option<Pose> + Send + Sync;

impl std::fmt::Debug for PlacementSampler {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("PlacementSampler").finish_non_exhaustive()
    }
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
            is_mount: false,
            is_upright: false,
            turning: Turning::Never,
            is_pushable: false,
            is_tool: false,
            is_container: false,
            placements: None,
            grasps: Grasps::FromShape,
            color: None,
            given_mass: None,
            given_centre: None,
            derived: Derived::default(),
        }
    }

    /// Has it start somewhere else.
    pub fn set_pose(&mut self, pose: Pose) {
        if self.derived.first_faces.get().is_some_and(|(first, _)| (way_up(first) - way_up(&pose)).norm() > 1e-6) {
            self.derived.first_faces.take();
        }
        self.pose = pose;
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

    /// Whether it is one primitive, and so convex.
    pub fn is_primitive(&self) -> bool {
        matches!(&self.parts[..], [part] if matches!(part.geometry, Geometry::Primitive(_)))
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
            && (way_up(&self.pose) - way_up(&other.pose)).norm() < 1e-6
            && [self, other].iter().all(|body| !body.is_pushable && body.placements.is_none())
    }

    /// The middle of the box around it, at `pose`. A mesh may lie far from its origin.
    pub fn middle(&self, pose: &Pose) -> Vector {
        pose.transform_point(&self.ball().0.into()).coords
    }

    /// In kilograms.
    pub fn mass(&self) -> f64 {
        self.given_mass.unwrap_or_else(|| DEFAULT_DENSITY * self.volume_and_centroid().0)
    }

    /// Its mass, if the scene states it.
    pub fn stated_mass(&self) -> Option<f64> {
        self.given_mass
    }

    /// Its stated mass and some `more`, spread as through a box of its size. There is none if neither is known.
    pub(crate) fn inertia(&self, more: f64) -> Option<tampr_robot::Inertia> {
        let mass = self.given_mass.or((more > 0.0).then_some(0.0))? + more;
        let squares = self.size().map(|side| side * side);
        let tensor = nalgebra::Matrix3::from_diagonal(&squares.map(|own| mass * (squares.sum() - own) / 12.0));
        Some(tampr_robot::Inertia { mass, pose: self.centre_of_mass(&Pose::identity()).into(), tensor })
    }

    /// Its centre of mass, at `pose`.
    pub fn centre_of_mass(&self, pose: &Pose) -> Vector {
        pose.transform_point(&self.given_centre.unwrap_or_else(|| self.volume_and_centroid().1).into()).coords
    }

    /// The faces that it stands on at `pose`.
    pub fn feet(&self, pose: &Pose) -> Arc<[Face]> {
        self.remembered_faces(pose, 0, |pose| {
            let highest = self.heights(pose)[0] + FOOT_HEIGHT + SLIGHT_TILT * self.diameter();
            self.faces(pose, -1.0).filter(|face| face.height(pose) <= highest).collect()
        })
    }

    /// The faces at any height that something could stand on, with it at `pose`.
    pub fn ledges(&self, pose: &Pose) -> Arc<[Face]> {
        self.remembered_faces(pose, 1, |pose| self.faces(pose, 1.0).collect())
    }

    /// The ways up in which it stands firm, the lowest first.
    pub fn stances(&self) -> impl Iterator<Item = Vector> + Clone {
        self.stance_table().iter().map(|(way, _)| *way)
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

    fn faces(&self, pose: &Pose, way: f64) -> impl Iterator<Item = Face> {
        self.parts.iter().flat_map(move |part| level_faces(part, pose, way))
    }

    /// A mesh's faces take long to find, so those of the first way up and of each stance are kept.
    fn remembered_faces(&self, pose: &Pose, kind: usize, find: impl Fn(&Pose) -> Arc<[Face]>) -> Arc<[Face]> {
        let (way, (first, faces)) =
            (way_up(pose), self.derived.first_faces.get_or_init(|| (self.pose, Faces::default())));
        if self.turning == Turning::Never || way.dot(&way_up(first)) > SAME_WAY {
            return faces[kind].get_or_init(|| find(first)).clone();
        }
        match self.stance_table().iter().find(|(stance, _)| stance.dot(&way) > SAME_WAY) {
            Some((stance, faces)) => faces[kind].get_or_init(|| find(&Self::turned(&Pose::identity(), stance))).clone(),
            None => find(pose),
        }
    }

    fn stance_table(&self) -> &[(Vector, Faces)] {
        self.derived.stances.get_or_init(|| {
            let stances = find_stances(&self.parts, self.centre_of_mass(&Pose::identity()));
            stances.into_iter().map(|way| (way, Faces::default())).collect()
        })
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
