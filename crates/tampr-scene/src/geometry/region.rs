use tampr_collision::{Form, Placed};
use tampr_robot::Shape;
use tampr_robot::math::{Pose, pose, rpy};

use super::Polygon;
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
    pub(crate) frame: Option<String>,
    pub(crate) drop: Option<f64>,
}

/// A region as the planner's model holds it.
#[derive(Clone, Debug)]
pub struct SupportRegion {
    /// Its name.
    pub name: String,
    /// Its side lengths.
    pub size: [f64; 2],
    /// The jointed or movable body that carries it, if one does.
    pub frame: Option<usize>,
    /// The pose of its centre, in that body's frame or else in the world.
    pub local: Pose,
    /// If it is a bin: how far above it a body may be let go.
    pub drop: Option<f64>,
    /// What lies under it.
    pub floor: Floor,
    /// The red, green and blue to show it in.
    pub color: Option<[f64; 3]>,
}

/// What the bodies in a region stand on, apart from movable ones.
#[derive(Clone, Debug, Default)]
pub struct Floor {
    /// How far the real surface is above the region. It is mostly zero.
    pub height: f64,
    /// The parts of the region, in its frame, that have that surface under them. There is no list if all of it has, or if
    /// there was nothing at all under it, since it then stands for a surface itself.
    pub patches: Option<Vec<Polygon>>,
    /// For a bin: how far above it there are walls on at least three sides.
    pub rim: f64,
}

impl SupportRegion {
    /// The pose of its centre in the world, given the pose of each body.
    pub fn pose(&self, body_pose: impl FnOnce(usize) -> Pose) -> Pose {
        self.frame.map_or(self.local, |frame| body_pose(frame) * self.local)
    }

    /// A box of this thickness about the region, when that is at `pose`.
    pub fn slab(&self, pose: &Pose, thickness: f64) -> Placed {
        Form::new(&Shape::Box([self.size[0], self.size[1], thickness]), 0.0).at(pose)
    }
}

impl Region {
    /// A region with these full side lengths, at the origin.
    pub fn new(name: impl Into<String>, size: [f64; 2]) -> Self {
        let (position, rpy, tags, color, frame, drop) = Default::default();
        Self { name: name.into(), size, position, rpy, tags, color, frame, drop }
    }

    /// Sets its centre. Its height is that of the surface that bodies stand on.
    pub fn at(self, position: [f64; 3]) -> Self {
        Self { position, ..self }
    }

    /// Turns it about the vertical.
    pub fn turned(self, yaw: f64) -> Self {
        Self { rpy: [0.0, 0.0, yaw], ..self }
    }

    /// Sets its roll, pitch and yaw. A region in a [`frame`](Self::frame) whose z axis is not up needs this to be level.
    pub fn rotated(self, rpy: [f64; 3]) -> Self {
        Self { rpy, ..self }
    }

    /// Sets its position and its rotation at once.
    pub fn posed(self, pose: Pose) -> Self {
        self.at(pose.translation.into()).rotated(rpy(&pose))
    }

    /// Puts it on a jointed or a movable body, such as a drawer or a tote. Its pose is then in that body's frame, and what rests in it rides along.
    /// The name of a piece of furniture gives the frame of its URDF's root link.
    pub fn frame(self, body: impl Into<String>) -> Self {
        Self { frame: Some(body.into()), ..self }
    }

    /// Makes it the floor of a bin. Bodies may then be let go up to this height above it, and pile up in it. Once one has
    /// been dropped in, a plan takes nothing out.
    pub fn drop_height(self, metres: f64) -> Self {
        Self { drop: Some(metres), ..self }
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
        check_numbers("drop", self.drop.as_slice())?;
        if let Some(drop) = self.drop.filter(|&drop| drop <= 0.0) {
            return Err(Fault::new(format!("`drop` must be a height of more than 0, but is {drop}")).under("drop"));
        } else if self.drop.is_some() && self.frame.is_some() {
            let cause = "a region with a `drop` cannot have a `frame`, since a loose pile cannot be moved safely";
            return Err(Fault::new(cause).under("drop"));
        }
        check_numbers("position", &self.position)?;
        check_numbers("rpy", &self.rpy)
    }
}
