use std::sync::Arc;

use super::Mesh;
use crate::math::Pose;

/// A solid, centred on its frame unless it is a mesh.
#[derive(Clone, Debug)]
pub enum Shape {
    /// A box with these full side lengths.
    Box([f64; 3]),
    /// A cylinder along z.
    Cylinder {
        /// Its radius.
        radius: f64,
        /// Its full length.
        length: f64,
    },
    /// A sphere with this radius.
    Sphere(f64),
    /// A cylinder along z with a half-sphere on each end.
    Capsule {
        /// Its radius.
        radius: f64,
        /// The distance between the centres of the half-spheres.
        length: f64,
    },
    /// Triangles, and whatever they enclose.
    Mesh(Arc<Mesh>),
}

/// A shape, placed in the frame of a link or a body.
#[derive(Clone, Debug)]
pub struct Part {
    /// The shape.
    pub shape: Shape,
    /// Where it is.
    pub pose: Pose,
}
