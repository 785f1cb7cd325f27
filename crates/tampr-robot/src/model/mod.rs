//! A robot as its files describe it.

mod mesh;
mod shape;
mod srdf;
mod urdf;
mod visual;
mod xml;

use std::path::PathBuf;

pub use mesh::{Mesh, Patch, read_patches};
pub use shape::{Part, Shape};
pub use visual::{Figure, Visual};

use crate::math::{Pose, Vector};

/// No length, coordinate or angle in an input may be further from zero than this.
pub const MAX_MAGNITUDE: f64 = 1e8;

/// A tree of links and joints, with the links' collision shapes.
#[derive(Clone, Debug)]
pub struct Model {
    name: String,
    links: Vec<Link>,
    joints: Vec<Joint>,
    unchecked_pairs: Option<Vec<[usize; 2]>>,
    /// The URDF and the SRDF, if they were files.
    files: Vec<PathBuf>,
}

impl Model {
    /// The robot's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The links, each after its parent. The first is the root.
    pub fn links(&self) -> &[Link] {
        &self.links
    }

    /// The joints. Joint `i` carries link `i + 1`.
    pub fn joints(&self) -> &[Joint] {
        &self.joints
    }

    /// The pairs of links that the SRDF exempts from collision checks, if there is an SRDF.
    pub fn unchecked_pairs(&self) -> Option<&[[usize; 2]]> {
        self.unchecked_pairs.as_deref()
    }

    /// Every file that it was read from or is drawn from.
    pub fn sources(&self) -> impl Iterator<Item = &PathBuf> {
        let solids = self.links.iter().flat_map(|link| &link.parts).flat_map(|part| match &part.shape {
            Shape::Mesh(mesh) => mesh.sources(),
            _ => &[],
        });
        let figures = self.links.iter().flat_map(|link| &link.visuals).filter_map(|visual| match &visual.figure {
            Figure::File(file, _) => Some(file),
            Figure::Shape(_) => None,
        });
        self.files.iter().chain(solids).chain(figures)
    }

    /// Gives a link one more collision shape, which is drawn too.
    pub fn add_part(&mut self, link: usize, part: Part) {
        let Link { parts, visuals, .. } = &mut self.links[link];
        if !visuals.is_empty() {
            visuals.push(Visual { figure: Figure::Shape(part.shape.clone()), pose: part.pose, color: None });
        }
        parts.push(part);
    }

    /// The index of a link.
    pub fn link_named(&self, name: &str) -> Option<usize> {
        self.links.iter().position(|link| link.name == name)
    }

    /// The index of a joint.
    pub fn joint_named(&self, name: &str) -> Option<usize> {
        self.joints.iter().position(|joint| joint.name == name)
    }
}

/// A rigid piece of a robot.
#[derive(Clone, Debug)]
pub struct Link {
    /// Its name.
    pub name: String,
    /// Its collision shapes.
    pub parts: Vec<Part>,
    /// What it looks like. There are none unless all can be found.
    pub visuals: Vec<Visual>,
}

/// What holds a link to its parent.
#[derive(Clone, Debug)]
pub struct Joint {
    /// Its name.
    pub name: String,
    /// How it moves.
    pub kind: JointKind,
    /// The parent link.
    pub parent: usize,
    /// The child link's pose in the parent's frame when the joint is at zero.
    pub origin: Pose,
    /// The unit axis of motion in the child's frame.
    pub axis: Vector,
    /// The least and greatest value. A continuous joint's are infinite.
    pub limits: [f64; 2],
    /// The greatest speed, if the file gives a positive one.
    pub speed: Option<f64>,
    /// The joint that this one follows, which follows no other.
    pub mimic: Option<Mimic>,
}

/// How a joint moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum JointKind {
    /// Not at all.
    Fixed,
    /// About its axis.
    Revolute,
    /// Along its axis.
    Prismatic,
}

/// A joint's value as `multiplier * value of joint + offset`.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub struct Mimic {
    pub joint: usize,
    pub multiplier: f64,
    pub offset: f64,
}
