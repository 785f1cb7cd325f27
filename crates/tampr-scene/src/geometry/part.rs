use nalgebra::Vector2;
use tampr_collision::Form;
use tampr_robot::Shape;
use tampr_robot::math::{Pose, Vector, pose, rpy};

use super::{Mesh, PointCloud, Skin};
use crate::fault::{Fault, check_numbers, check_sizes};

/// One shape of a body, at its own pose in the body's frame. A primitive is centred on that pose.
#[derive(Clone, Debug)]
pub struct Part {
    #[doc(hidden)]
    pub geometry: Geometry,
    position: [f64; 3],
    rpy: [f64; 3],
    #[doc(hidden)]
    pub pose: Pose,
}

/// What a part is.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub enum Geometry {
    Primitive(Primitive),
    Mesh(Mesh),
    Cloud(PointCloud),
}

/// A shape that a few numbers describe. It is centred on its frame, and a round one lies along z.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs)]
pub enum Primitive {
    Box {
        half: Vector,
    },
    Cylinder {
        radius: f64,
        half_length: f64,
    },
    /// A sphere is one of no length.
    Capsule {
        radius: f64,
        half_length: f64,
    },
}

impl Part {
    /// A box with these full side lengths.
    pub fn cuboid(size: [f64; 3]) -> Self {
        Self::new(Geometry::Primitive(Primitive::Box { half: Vector::from(size) / 2.0 }))
    }

    /// A cylinder along z.
    pub fn cylinder(radius: f64, length: f64) -> Self {
        Self::new(Geometry::Primitive(Primitive::Cylinder { radius, half_length: length / 2.0 }))
    }

    /// A sphere.
    pub fn sphere(radius: f64) -> Self {
        Self::capsule(radius, 0.0)
    }

    /// A cylinder along z with a half-sphere added to each end.
    pub fn capsule(radius: f64, length: f64) -> Self {
        Self::new(Geometry::Primitive(Primitive::Capsule { radius, half_length: length / 2.0 }))
    }

    /// A mesh, which may be concave.
    pub fn mesh(mesh: Mesh) -> Self {
        Self::new(Geometry::Mesh(mesh))
    }

    /// A point cloud. Only a fixed body may have one.
    pub fn cloud(cloud: PointCloud) -> Self {
        Self::new(Geometry::Cloud(cloud))
    }

    /// Sets its position.
    pub fn at(self, position: [f64; 3]) -> Self {
        Self { position, pose: pose(position, self.rpy), ..self }
    }

    /// Sets its roll, pitch and yaw, as in URDF.
    pub fn rotated(self, rpy: [f64; 3]) -> Self {
        Self { rpy, pose: pose(self.position, rpy), ..self }
    }

    /// Sets its position and its rotation at once.
    pub fn posed(self, pose: Pose) -> Self {
        self.at(pose.translation.into()).rotated(rpy(&pose))
    }

    fn new(geometry: Geometry) -> Self {
        Self { geometry, position: [0.0; 3], rpy: [0.0; 3], pose: Pose::identity() }
    }

    /// A shape of a URDF's link, made `scale` times as large and put at `pose`.
    pub(crate) fn of_link(shape: &Shape, scale: f64, pose: Pose) -> Self {
        let part = match *shape {
            Shape::Box(size) => Self::cuboid(size.map(|side| side * scale)),
            Shape::Cylinder { radius, length } => Self::cylinder(radius * scale, length * scale),
            Shape::Sphere(radius) => Self::sphere(radius * scale),
            Shape::Capsule { radius, length } => Self::capsule(radius * scale, length * scale),
            Shape::Mesh(ref mesh) => Self::mesh(Mesh::share(mesh.scaled(scale), false)),
        };
        Self { position: pose.translation.into(), rpy: rpy(&pose), pose, ..part }
    }

    /// The same as a part of a link. A cloud cannot be one.
    #[doc(hidden)]
    pub fn solid(&self) -> Option<tampr_robot::Part> {
        let shape = match &self.geometry {
            Geometry::Primitive(primitive) => primitive.shape(),
            Geometry::Mesh(mesh) => mesh.shape(),
            Geometry::Cloud(_) => return None,
        };
        Some(tampr_robot::Part { shape, pose: self.pose })
    }

    pub(crate) fn form(&self, skin: Skin) -> Form {
        match &self.geometry {
            Geometry::Primitive(primitive) => Form::new(&primitive.shape(), skin.metres()),
            Geometry::Mesh(mesh) => mesh.form(skin),
            Geometry::Cloud(cloud) => cloud.form(),
        }
    }

    /// The least and greatest coordinate along a unit direction of the body's frame. A cloud's are those of its box.
    pub(super) fn span(&self, direction: Vector) -> [f64; 2] {
        let local = self.pose.inverse_transform_vector(&direction);
        let (centre, reach) = match &self.geometry {
            Geometry::Primitive(primitive) => (0.0, primitive.reach(local)),
            Geometry::Cloud(cloud) => (cloud.centre.dot(&local), Primitive::Box { half: cloud.half }.reach(local)),
            Geometry::Mesh(mesh) => {
                let [low, high] = mesh.surface().span(local);
                ((low + high) / 2.0, (high - low) / 2.0)
            }
        };
        [-reach, reach].map(|end| self.pose.translation.vector.dot(&direction) + centre + end)
    }

    pub(super) fn validate(&self) -> Result<(), Fault> {
        check_numbers("position", &self.position)?;
        check_numbers("rpy", &self.rpy)?;
        let Geometry::Primitive(primitive) = self.geometry else { return Ok(()) };
        match primitive.shape() {
            Shape::Box(size) => check_sizes("box", &size),
            Shape::Cylinder { radius, length } => check_sizes("cylinder", &[radius, length]),
            Shape::Capsule { radius, length } => check_sizes("capsule", &[radius, length]),
            Shape::Sphere(radius) => check_sizes("sphere", &[radius]),
            Shape::Mesh(_) => Ok(()),
        }
    }
}

impl Primitive {
    pub(crate) fn shape(self) -> Shape {
        match self {
            Self::Box { half } => Shape::Box((half * 2.0).into()),
            Self::Cylinder { radius, half_length } => Shape::Cylinder { radius, length: half_length * 2.0 },
            Self::Capsule { radius, half_length: 0.0 } => Shape::Sphere(radius),
            Self::Capsule { radius, half_length } => Shape::Capsule { radius, length: half_length * 2.0 },
        }
    }

    /// How far it reaches from its centre along a unit direction.
    pub fn reach(self, direction: Vector) -> f64 {
        match self {
            Self::Box { half } => direction.abs().dot(&half),
            Self::Cylinder { radius, half_length } => direction.xy().norm() * radius + direction.z.abs() * half_length,
            Self::Capsule { radius, half_length } => radius + direction.z.abs() * half_length,
        }
    }

    /// Half of its least width.
    pub fn half_thickness(self) -> f64 {
        (0..3).map(|axis| self.reach(Vector::ith(axis, 1.0))).fold(f64::INFINITY, f64::min)
    }

    /// The same with a margin taken off each side, but no more than half of each length.
    pub(crate) fn core(self, margin: f64) -> Self {
        let less = |half: f64| half - margin.min(half / 2.0);
        match self {
            Self::Box { half } => Self::Box { half: half.map(less) },
            Self::Cylinder { radius, half_length } => {
                Self::Cylinder { radius: less(radius), half_length: less(half_length) }
            }
            Self::Capsule { radius, half_length } => Self::Capsule { radius: less(radius), half_length },
        }
    }

    /// From a point to the surface. It is negative inside.
    pub fn signed_distance(self, point: Vector) -> f64 {
        match self {
            Self::Box { half } => {
                let excess = point.abs() - half;
                excess.sup(&Vector::zeros()).norm() + excess.max().min(0.0)
            }
            Self::Cylinder { radius, half_length } => {
                let excess = Vector2::new(point.xy().norm() - radius, point.z.abs() - half_length);
                excess.sup(&Vector2::zeros()).norm() + excess.max().min(0.0)
            }
            Self::Capsule { radius, half_length } => {
                (point - Vector::z() * point.z.clamp(-half_length, half_length)).norm() - radius
            }
        }
    }

    /// How far a ray goes along a unit direction before it meets the primitive, if it does within `range`.
    pub fn cast(self, origin: Vector, direction: Vector, range: f64) -> Option<f64> {
        const SURFACE: f64 = 1e-8;
        const MOST_STEPS: usize = 48;
        // The distance to a convex shape is convex along a line, so a step along its last secant never passes the surface.
        let (mut length, mut distance, mut slope) = (0.0, self.signed_distance(origin), 1.0);
        for _ in 0..MOST_STEPS {
            if distance <= SURFACE {
                break;
            }
            let step = distance / slope;
            length = Some(length + step).filter(|&length| slope > 0.0 && length <= range)?;
            let next = self.signed_distance(origin + direction * length);
            (slope, distance) = ((distance - next) / step, next);
        }
        Some(length)
    }
}
