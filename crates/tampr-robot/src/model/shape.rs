use std::sync::Arc;

use super::Mesh;
use crate::math::{Pose, Vector};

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

impl Shape {
    /// The least and greatest corner of the smallest box around it that is square to its frame.
    pub fn bounds(&self) -> [Vector; 2] {
        let half = match *self {
            Self::Box(size) => Vector::from(size) / 2.0,
            Self::Cylinder { radius, length } => Vector::new(radius, radius, length / 2.0),
            Self::Sphere(radius) => Vector::repeat(radius),
            Self::Capsule { radius, length } => Vector::new(radius, radius, radius + length / 2.0),
            Self::Mesh(ref mesh) => {
                let vertices = mesh.vertices();
                return vertices.iter().fold([vertices[0]; 2], |[low, high], at| [low.inf(at), high.sup(at)]);
            }
        };
        [-half, half]
    }
}

/// A shape, placed in the frame of a link or a body.
#[derive(Clone, Debug)]
pub struct Part {
    /// The shape.
    pub shape: Shape,
    /// Where it is.
    pub pose: Pose,
}
