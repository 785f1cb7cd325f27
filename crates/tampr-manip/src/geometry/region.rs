use tampr_robot::math::{Pose, Vector, pose};

use crate::fault::{Fault, check_numbers, check_sizes};

/// A named, horizontal rectangle where bodies may be put down.
#[derive(Clone, Debug)]
pub struct Region {
    pub(crate) name: String,
    pub(crate) size: [f64; 2],
    pub(crate) position: [f64; 3],
    pub(crate) rpy: [f64; 3],
    pub(crate) tags: Vec<String>,
    pub(crate) color: Option<[f64; 3]>,
}

impl Region {
    /// A region with these full side lengths, at the origin.
    pub fn new(name: impl Into<String>, size: [f64; 2]) -> Self {
        Self { name: name.into(), size, position: [0.0; 3], rpy: [0.0; 3], tags: Vec::new(), color: None }
    }

    /// Sets its centre. Its height is that of the surface that bodies stand on.
    pub fn at(self, position: [f64; 3]) -> Self {
        Self { position, ..self }
    }

    /// Turns it about the vertical.
    pub fn turned(self, yaw: f64) -> Self {
        Self { rpy: [0.0, 0.0, yaw], ..self }
    }

    /// Gives it a type, as [`Body::tag`](super::Body::tag) does.
    pub fn tag(mut self, tag: impl Into<String>) -> Self {
        self.tags.push(tag.into());
        self
    }

    pub(crate) fn pose(&self) -> Pose {
        pose(self.position, self.rpy)
    }

    pub(crate) fn validate(&self) -> Result<(), Fault> {
        check_sizes("size", &self.size)?;
        check_numbers("position", &self.position)?;
        check_numbers("rpy", &self.rpy)?;
        if (self.pose() * Vector::z()).xy().norm() > 1e-4 {
            return Err(Fault::new("a region must be horizontal, but `rpy` tilts it").under("rpy"));
        }
        Ok(())
    }
}
