//! Cabinets, fridges and ovens that come with their own URDF.
//!
//! Furniture is only a way to describe bodies. When the scene is built, `joints` decides which joints move, `bodies` groups
//! the links into fixed and jointed bodies, and `pieces` adds those to the scene. The planner never knows of furniture.

mod bodies;
mod joints;
mod pieces;

use std::collections::BTreeMap;
use std::path::PathBuf;

pub(super) use pieces::Pieces;
use tampr_robot::math::{Pose, rpy};
use tampr_robot::{JointKind, Model, Object};

/// A cabinet, a fridge or the like, which is read from its URDF when the scene is built.
///
/// The links that do not move become one fixed body with the furniture's name. Each joint that moves becomes a jointed
/// body named `NAME/JOINT`, in the frame of the joint's child link. Joint values are the URDF's, after scaling.
///
/// ```no_run
/// # use tampr_scene::{Furniture, Robot, Scene};
/// let fridge = Furniture::new("fridge", "fridge.urdf").at([0.9, 0.0, 0.0]).start("door_hinge", 1.2);
/// let scene = Scene::builder(Robot::arm()).furniture(fridge).goal("(closed fridge/door_hinge)").build()?;
/// # Ok::<(), tampr_robot::InputError>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Furniture {
    name: String,
    urdf: PathBuf,
    /// What stands in for the file, if the piece is one object of a larger file.
    model: Option<Model>,
    position: [f64; 3],
    rpy: [f64; 3],
    pub(super) scale: Option<f64>,
    packages: BTreeMap<String, PathBuf>,
    pub(super) start: BTreeMap<String, f64>,
    pub(super) closed: BTreeMap<String, f64>,
    pub(super) locked: BTreeMap<String, f64>,
    limits: BTreeMap<String, [f64; 2]>,
    grasps: BTreeMap<String, Vec<Pose>>,
    pub(super) ignore_visuals: Vec<String>,
    pub(super) may_touch: Vec<String>,
    tags: Vec<String>,
    pub(super) color: Option<[f64; 3]>,
}

impl Furniture {
    /// The furniture in a URDF file, with its root link at the origin and all its joints closed.
    pub fn new(name: impl Into<String>, urdf: impl Into<PathBuf>) -> Self {
        let (position, rpy, scale, packages, start, closed, locked, limits, grasps) = Default::default();
        let (ignore_visuals, may_touch, tags, color) = Default::default();
        let (name, urdf) = (name.into(), urdf.into());
        Self {
            name,
            urdf,
            model: None,
            position,
            rpy,
            scale,
            packages,
            start,
            closed,
            locked,
            limits,
            grasps,
            ignore_visuals,
            may_touch,
            tags,
            color,
        }
    }

    /// Sets the position of its root link.
    pub fn at(self, position: [f64; 3]) -> Self {
        Self { position, ..self }
    }

    /// Sets the roll, pitch and yaw of its root link.
    pub fn rotated(self, rpy: [f64; 3]) -> Self {
        Self { rpy, ..self }
    }

    /// Sets the position and the rotation of its root link at once.
    pub fn posed(self, pose: Pose) -> Self {
        self.at(pose.translation.into()).rotated(rpy(&pose))
    }

    /// Multiplies every length in the URDF, including the travel of its slides.
    pub fn scale(self, factor: f64) -> Self {
        Self { scale: Some(factor), ..self }
    }

    /// Says which folder `package://NAME/` stands for.
    pub fn package(mut self, name: impl Into<String>, folder: impl Into<PathBuf>) -> Self {
        self.packages.insert(name.into(), folder.into());
        self
    }

    /// Sets the value that a joint starts at.
    pub fn start(mut self, joint: impl Into<String>, value: f64) -> Self {
        self.start.insert(joint.into(), value);
        self
    }

    /// Sets the value at which a joint is closed, for a model that was drawn ajar. Plans measure the joint from there.
    /// Without this, a joint is closed at the value within its limits that is nearest to zero.
    pub fn closed(mut self, joint: impl Into<String>, value: f64) -> Self {
        self.closed.insert(joint.into(), value);
        self
    }

    /// Holds a joint at a value. Its links then belong to the body that carries them.
    pub fn lock(mut self, joint: impl Into<String>, value: f64) -> Self {
        self.locked.insert(joint.into(), value);
        self
    }

    /// Keeps a joint between a least and a greatest value, as well as within its own limits.
    pub fn limits(mut self, joint: impl Into<String>, range: [f64; 2]) -> Self {
        self.limits.insert(joint.into(), range);
        self
    }

    /// Allows only these grasps on a joint's body, as [`Body::grasps`](crate::Body::grasps) does.
    pub fn grasps(mut self, joint: impl Into<String>, grasps: impl IntoIterator<Item = Pose>) -> Self {
        self.grasps.insert(joint.into(), grasps.into_iter().collect());
        self
    }

    /// Leaves a link that has no `<collision>` unchecked, instead of checking it by its `<visual>`.
    pub fn ignore_visuals(mut self, link: impl Into<String>) -> Self {
        self.ignore_visuals.push(link.into());
        self
    }

    /// Never checks its jointed bodies against a fixed or jointed body, such as the counter that its door grazes.
    pub fn may_touch(mut self, other: impl Into<String>) -> Self {
        self.may_touch.push(other.into());
        self
    }

    /// Gives each of its jointed bodies a type, as [`Body::tag`](crate::Body::tag) does.
    pub fn tag(mut self, tag: impl Into<String>) -> Self {
        self.tags.push(tag.into());
        self
    }

    /// Sets the red, green and blue that it is shown in. Without this, each body takes the colour of one of its links.
    pub fn colored(self, color: [f64; 3]) -> Self {
        Self { color: Some(color), ..self }
    }

    pub(super) fn of_object(Object { model, pose, values, .. }: Object) -> Self {
        let moving = model.joints().iter().zip(values).filter(|(joint, _)| joint.kind != JointKind::Fixed);
        let start = moving.map(|(it, value)| (it.name.clone(), value.clamp(it.limits[0], it.limits[1]))).collect();
        let placed = Self::new(model.name(), "").posed(pose);
        Self { start, model: Some(model), ..placed }
    }

    pub(super) fn name(&self) -> &str {
        &self.name
    }

    fn factor(&self) -> f64 {
        self.scale.unwrap_or(1.0)
    }
}
