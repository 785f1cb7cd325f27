//! Bodies and regions.

use nalgebra::Vector2;
use tampr_collision::Form;
use tampr_robot::Shape;
use tampr_robot::math::{Pose, Vector, pose};

use super::fault::{Fault, check_numbers, check_sizes};

/// A named, rigid body.
#[derive(Clone, Debug)]
pub struct Body {
    pub(crate) name: String,
    pub(crate) parts: Vec<Part>,
    pub(super) position: [f64; 3],
    pub(super) rpy: [f64; 3],
    pub(crate) is_stackable: bool,
}

/// One primitive shape of a body, centred on its own pose in the body's frame.
#[derive(Clone, Copy, Debug)]
pub struct Part {
    pub(crate) primitive: Primitive,
    position: [f64; 3],
    rpy: [f64; 3],
    pub(crate) pose: Pose,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Primitive {
    Box { half: Vector },
    Cylinder { radius: f64, half_length: f64 },
    Sphere { radius: f64 },
}

/// A named, horizontal rectangle where bodies may be put down.
#[derive(Clone, Debug)]
pub struct Region {
    pub(crate) name: String,
    pub(crate) size: [f64; 2],
    pub(super) position: [f64; 3],
    pub(super) rpy: [f64; 3],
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

    pub(crate) fn pose(&self) -> Pose {
        pose(self.position, self.rpy)
    }

    pub(crate) fn form(&self, skin: f64) -> Form {
        let part = |part: &Part| tampr_robot::Part { shape: part.primitive.shape(), pose: part.pose };
        Form::new(&self.parts.iter().map(part).collect::<Vec<_>>(), skin)
    }

    /// The least and greatest coordinate of the body, at `pose`, along a unit direction.
    pub(crate) fn span(&self, pose: &Pose, direction: Vector) -> [f64; 2] {
        let (local, offset) = (pose.inverse_transform_vector(&direction), pose.translation.vector.dot(&direction));
        self.parts.iter().fold([f64::INFINITY, f64::NEG_INFINITY], |[low, high], part| {
            let centre = offset + part.pose.translation.vector.dot(&local);
            let reach = part.primitive.reach(part.pose.inverse_transform_vector(&local));
            [low.min(centre - reach), high.max(centre + reach)]
        })
    }

    /// From a point in the body's frame to its surface. It is negative inside.
    pub(crate) fn signed_distance(&self, point: Vector) -> f64 {
        let to_part =
            |part: &Part| part.primitive.signed_distance(part.pose.inverse_transform_point(&point.into()).coords);
        self.parts.iter().map(to_part).fold(f64::INFINITY, f64::min)
    }

    pub(super) fn validate(&self) -> Result<(), Fault> {
        if self.parts.is_empty() {
            return Err(Fault::new("`parts` must not be empty").under("parts"));
        }
        check_numbers("position", &self.position)?;
        check_numbers("rpy", &self.rpy)?;
        let mut parts = self.parts.iter().enumerate();
        parts.try_for_each(|(index, part)| part.validate().map_err(|fault| fault.under(index).under("parts")))
    }
}

impl Part {
    /// A box with these full side lengths.
    pub fn cuboid(size: [f64; 3]) -> Self {
        Self::new(Primitive::Box { half: Vector::from(size) / 2.0 })
    }

    /// A cylinder along z.
    pub fn cylinder(radius: f64, length: f64) -> Self {
        Self::new(Primitive::Cylinder { radius, half_length: length / 2.0 })
    }

    /// A sphere.
    pub fn sphere(radius: f64) -> Self {
        Self::new(Primitive::Sphere { radius })
    }

    /// Sets the position of its centre.
    pub fn at(self, position: [f64; 3]) -> Self {
        Self { position, pose: pose(position, self.rpy), ..self }
    }

    /// Sets its roll, pitch and yaw, as in URDF.
    pub fn rotated(self, rpy: [f64; 3]) -> Self {
        Self { rpy, pose: pose(self.position, rpy), ..self }
    }

    fn new(primitive: Primitive) -> Self {
        Self { primitive, position: [0.0; 3], rpy: [0.0; 3], pose: Pose::identity() }
    }

    fn validate(&self) -> Result<(), Fault> {
        check_numbers("position", &self.position)?;
        check_numbers("rpy", &self.rpy)?;
        match self.primitive {
            Primitive::Box { half } => check_sizes("box", (half * 2.0).as_slice()),
            Primitive::Cylinder { radius, half_length } => check_sizes("cylinder", &[radius, half_length * 2.0]),
            Primitive::Sphere { radius } => check_sizes("sphere", &[radius]),
        }
    }
}

impl Primitive {
    fn shape(self) -> Shape {
        match self {
            Self::Box { half } => Shape::Box((half * 2.0).into()),
            Self::Cylinder { radius, half_length } => Shape::Cylinder { radius, length: half_length * 2.0 },
            Self::Sphere { radius } => Shape::Sphere(radius),
        }
    }

    /// How far it reaches from its centre along a unit direction.
    pub(crate) fn reach(self, direction: Vector) -> f64 {
        match self {
            Self::Box { half } => direction.abs().dot(&half),
            Self::Cylinder { radius, half_length } => direction.xy().norm() * radius + direction.z.abs() * half_length,
            Self::Sphere { radius } => radius,
        }
    }

    pub(crate) fn signed_distance(self, point: Vector) -> f64 {
        match self {
            Self::Box { half } => {
                let excess = point.abs() - half;
                excess.sup(&Vector::zeros()).norm() + excess.max().min(0.0)
            }
            Self::Cylinder { radius, half_length } => {
                let excess = Vector2::new(point.xy().norm() - radius, point.z.abs() - half_length);
                excess.sup(&Vector2::zeros()).norm() + excess.max().min(0.0)
            }
            Self::Sphere { radius } => point.norm() - radius,
        }
    }
}

impl Region {
    /// A region with these full side lengths, at the origin.
    pub fn new(name: impl Into<String>, size: [f64; 2]) -> Self {
        Self { name: name.into(), size, position: [0.0; 3], rpy: [0.0; 3] }
    }

    /// Sets its centre. Its height is that of the surface that bodies stand on.
    pub fn at(self, position: [f64; 3]) -> Self {
        Self { position, ..self }
    }

    /// Turns it about the vertical.
    pub fn turned(self, yaw: f64) -> Self {
        Self { rpy: [0.0, 0.0, yaw], ..self }
    }

    pub(crate) fn pose(&self) -> Pose {
        pose(self.position, self.rpy)
    }

    pub(super) fn validate(&self) -> Result<(), Fault> {
        check_sizes("size", &self.size)?;
        check_numbers("position", &self.position)?;
        check_numbers("rpy", &self.rpy)?;
        if (self.pose() * Vector::z()).xy().norm() > 1e-4 {
            return Err(Fault::new("a region must be horizontal, but `rpy` tilts it").under("rpy"));
        }
        Ok(())
    }
}
