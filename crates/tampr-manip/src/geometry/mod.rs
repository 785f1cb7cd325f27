//! Bodies, the shapes that they are made of, and regions.

mod body;
mod cloud;
mod mesh;
mod part;
mod region;

pub use body::Body;
pub(crate) use body::Grasps;
pub use cloud::PointCloud;
pub use mesh::Mesh;
pub use part::Part;
pub(crate) use part::{Geometry, Primitive};
pub use region::Region;

/// How much is taken off every side of a body.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Skin {
    None,
    /// Enough to tell bodies that start in exact contact from those that overlap.
    Start,
    /// What the planner takes off a load, so that it can be lifted from, or slid along, what it rests on.
    Load,
    /// What the format takes off every body, so that resting is not colliding.
    Format,
}

impl Skin {
    pub(crate) fn metres(self) -> f64 {
        [0.0, 2.5e-5, 1e-4, 5e-4][self as usize]
    }
}
