//! A robot as its files describe it.

mod assembly;
mod geometry;
mod inertia;
mod joint_limits;
mod limits;
mod mesh;
mod mjcf;
mod package;
mod semantics;
mod shape;
mod srdf;
mod tidy;
mod tree;
mod urdf;
mod visual;
mod xacro;
mod xml;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

pub use geometry::ABSURD_SIZE_RATIO;
pub use inertia::Inertia;
pub use limits::Rates;
pub use mesh::{Mesh, Patch, read_patches};
pub use mjcf::{Object, Surroundings};
pub use semantics::{EndEffector, Group, GroupState, Semantics};
pub use shape::{Part, Shape};
pub use urdf::UrdfOptions;
pub use visual::{Figure, Visual};

use crate::InputError;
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
    exempt_by_default: BTreeSet<usize>,
    /// The URDF, the SRDF and the joint limits, if they were files.
    files: Vec<PathBuf>,
    /// What the URDF was read with. An SRDF in xacro is given the same.
    options: UrdfOptions,
    semantics: Semantics,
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

    /// The links that the SRDF names in `<disable_default_collisions>`.
    pub fn exempt_by_default(&self) -> &BTreeSet<usize> {
        &self.exempt_by_default
    }

    /// The values that its xacro file's arguments were given.
    pub fn arguments(&self) -> &BTreeMap<String, String> {
        &self.options.arguments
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

    /// Each collision shape, with the name of its link.
    pub fn shapes_mut(&mut self) -> impl Iterator<Item = (&str, &mut Shape)> {
        self.links.iter_mut().flat_map(|Link { name, parts, .. }| parts.iter_mut().map(|it| (&**name, &mut it.shape)))
    }

    /// Stops checking a link by its `<visual>` tags.
    pub fn ignore_visuals(&mut self, link: usize) {
        let link = &mut self.links[link];
        link.parts.drain(..std::mem::take(&mut link.inferred_parts));
        link.unreadable_visual = None;
    }

    /// Fixes a new link to `parent`, in the same frame, with shapes that the URDF implies but does not state.
    pub fn add_inferred_link(&mut self, parent: usize, name: String, parts: Vec<Part>) {
        self.joints.push(Joint::fixed(name.clone(), parent, Pose::identity()));
        self.links.push(Link { inferred_parts: parts.len(), parts, ..Link::bare(name) });
    }

    /// The groups, states and end effectors that its SRDF names.
    pub fn semantics(&self) -> &Semantics {
        &self.semantics
    }

    /// The joints that move a link, from the root outward.
    pub fn moving_ancestors(&self, link: usize) -> Vec<usize> {
        let mut moving: Vec<usize> =
            self.joints_above(link).filter(|&joint| self.joints[joint].kind != JointKind::Fixed).collect();
        moving.reverse();
        moving
    }

    /// A model of one link.
    fn of_link(name: String, link: Link) -> Self {
        let (joints, unchecked_pairs, exempt_by_default, files, options, semantics) = Default::default();
        Self { name, links: vec![link], joints, unchecked_pairs, exempt_by_default, files, options, semantics }
    }

    /// A rough size of the robot, for judging whether a mesh is in metres. It is at least a metre.
    pub fn size(&self) -> f64 {
        geometry::skeleton_size(&self.joints)
    }

    /// Has a joint that follows no other follow one, and has those that followed it do so too.
    pub fn couple(&mut self, follower: usize, leader: Mimic) {
        for mimic in self.joints.iter_mut().filter_map(|joint| joint.mimic.as_mut()).filter(|it| it.joint == follower) {
            let offset = mimic.multiplier * leader.offset + mimic.offset;
            *mimic = Mimic { joint: leader.joint, multiplier: mimic.multiplier * leader.multiplier, offset };
        }
        self.joints[follower].mimic = Some(leader);
    }

    /// What sets a joint's value: the joint that it mimics, or else itself.
    pub fn drive(&self, joint: usize) -> Mimic {
        self.joints[joint].mimic.unwrap_or(Mimic { joint, multiplier: 1.0, offset: 0.0 })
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
    /// How many of its first `parts` stand in for a missing `<collision>`. An SRDF says nothing reliable about these.
    pub inferred_parts: usize,
    /// Why its `<visual>` cannot stand in for its missing `<collision>`.
    pub unreadable_visual: Option<InputError>,
    /// Its mass, if the URDF gives one.
    pub inertia: Option<Inertia>,
}

impl Link {
    fn bare(name: String) -> Self {
        Self { name, parts: Vec::new(), visuals: Vec::new(), inferred_parts: 0, unreadable_visual: None, inertia: None }
    }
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
    /// The least and greatest value to plan with. A continuous joint's are infinite. Soft limits, and the limits of
    /// the joints that mimic this one, are taken into account.
    pub limits: [f64; 2],
    /// The same without the soft limits. A joint that is not planned may rest anywhere within these.
    pub hard_limits: [f64; 2],
    /// The range in its own `<limit>` tag, before anything narrowed it.
    pub urdf_limits: [f64; 2],
    /// Its own limits on speed, acceleration and jerk. See also [`Model::rates`].
    pub rates: Rates,
    /// The greatest torque or force, if the URDF gives one.
    pub effort: Option<f64>,
    /// The joint that this one follows, which follows no other.
    pub mimic: Option<Mimic>,
    /// `floating`, `planar` or `ball`, if the file says so. Such a joint cannot be planned, so its `kind` is `Fixed`.
    pub unsupported_type: Option<&'static str>,
}

impl Joint {
    fn fixed(name: String, parent: usize, origin: Pose) -> Self {
        Self {
            name,
            kind: JointKind::Fixed,
            parent,
            origin,
            axis: Vector::x(),
            limits: [0.0; 2],
            hard_limits: [0.0; 2],
            urdf_limits: [0.0; 2],
            rates: Rates::default(),
            effort: None,
            mimic: None,
            unsupported_type: None,
        }
    }

    /// The value within its limits that is nearest to zero.
    pub fn rest(&self) -> f64 {
        0f64.clamp(self.limits[0], self.limits[1])
    }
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
