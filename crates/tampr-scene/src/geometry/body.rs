use std::sync::Arc;

use tampr_robot::math::{Pose, Vector, pose, rpy};

use super::{Grasps, Mesh, Part, PlacementSampler, PointCloud, RigidBody, Turning};
use crate::fault::{Fault, check_numbers};

/// In a larger body, rounding errors would come near the tolerances of contact.
const MAX_SIDE: f64 = 2000.0;

/// A named, rigid body.
#[derive(Clone, Debug)]
pub struct Body {
    /// All that the planner's model keeps of it. The pose there is set when the scene is built.
    pub(crate) rigid: RigidBody,
    pub(crate) position: [f64; 3],
    pub(crate) rpy: [f64; 3],
    pub(crate) is_held: bool,
    pub(crate) tags: Vec<String>,
    pub(crate) condition: Option<String>,
    pub(crate) parent: Option<String>,
    pub(crate) may_touch: Vec<String>,
}

impl Body {
    /// A body of several parts, at the origin.
    pub fn new(name: impl Into<String>, parts: impl IntoIterator<Item = Part>) -> Self {
        let (rigid, [position, rpy]) = (RigidBody::new(name.into(), parts.into_iter().collect()), [[0.0; 3]; 2]);
        let (tags, condition, parent, may_touch) = Default::default();
        Self { rigid, position, rpy, is_held: false, tags, condition, parent, may_touch }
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

    /// A cylinder along z with a half-sphere added to each end.
    pub fn capsule(name: impl Into<String>, radius: f64, length: f64) -> Self {
        Self::new(name, [Part::capsule(radius, length)])
    }

    /// A mesh, which may be concave.
    pub fn mesh(name: impl Into<String>, mesh: Mesh) -> Self {
        Self::new(name, [Part::mesh(mesh)])
    }

    /// A point cloud. It cannot be movable.
    pub fn cloud(name: impl Into<String>, cloud: PointCloud) -> Self {
        Self::new(name, [Part::cloud(cloud)])
    }

    /// Sets the position of the body's origin, which is the centre of a single shape.
    pub fn at(self, position: [f64; 3]) -> Self {
        Self { position, ..self }
    }

    /// Sets its roll, pitch and yaw, as in URDF.
    pub fn rotated(self, rpy: [f64; 3]) -> Self {
        Self { rpy, ..self }
    }

    /// Sets its position and its rotation at once.
    pub fn posed(self, pose: Pose) -> Self {
        self.at(pose.translation.into()).rotated(rpy(&pose))
    }

    /// Lets other bodies be put on top of this movable one.
    pub fn stackable(mut self) -> Self {
        self.rigid.is_stackable = true;
        self
    }

    /// Lets the robot's links that never move overlap this fixed body, as they do if the robot is set into it.
    pub fn mount(mut self) -> Self {
        self.rigid.is_mount = true;
        self
    }

    /// Lets this movable body be put down on any side on which it is stable.
    pub fn turnable(mut self) -> Self {
        self.rigid.turning = Turning::Free;
        self
    }

    /// Lets this movable body be pushed.
    pub fn pushable(mut self) -> Self {
        self.rigid.is_pushable = true;
        self
    }

    /// Lets the robot hold this movable body to push or pull others that it cannot reach.
    pub fn tool(mut self) -> Self {
        self.rigid.is_tool = true;
        self
    }

    /// Keeps this movable body within 10° of its first way up while it is carried, as a full cup must be.
    pub fn upright(mut self) -> Self {
        self.rigid.is_upright = true;
        self
    }

    /// Starts this movable body in the gripper. Its pose is then in the tool's frame, and its z axis is its way up.
    pub fn held(self) -> Self {
        Self { is_held: true, ..self }
    }

    /// Gives it a type, for quantifiers and for the parameters of actions. It may have several.
    pub fn tag(mut self, tag: impl Into<String>) -> Self {
        self.tags.push(tag.into());
        self
    }

    /// Makes this fixed body exist only while a formula over the domain's own predicates holds, as a door does.
    pub fn only_while(self, formula: impl Into<String>) -> Self {
        Self { condition: Some(formula.into()), ..self }
    }

    /// Allows only these grasps, each the tool's pose in the body's frame. They are taken on trust.
    pub fn grasps(mut self, grasps: impl IntoIterator<Item = Pose>) -> Self {
        self.rigid.grasps = Grasps::Listed(grasps.into_iter().collect());
        self
    }

    /// Draws grasps from `sampler`, which maps six uniform numbers from 0 to 1 to the tool's pose in the body's frame.
    /// Those that do not hold the body are passed over.
    pub fn grasp_sampler(mut self, sampler: impl Fn([f64; 6]) -> Option<Pose> + Send + Sync + 'static) -> Self {
        self.rigid.grasps = Grasps::Sampled(Arc::new(sampler));
        self
    }

    /// Draws its placements from `sampler`, which maps a region's name and four uniform numbers from 0 to 1 to the body's
    /// pose in that region's frame. The pose is moved up or down onto the region, and passed over if it is not valid there.
    pub fn placement_sampler(
        mut self,
        sampler: impl Fn(&str, [f64; 4]) -> Option<Pose> + Send + Sync + 'static,
    ) -> Self {
        self.rigid.placements = Some(PlacementSampler(Arc::new(sampler)));
        self
    }

    /// Sets the red, green and blue that it is shown in, each from 0 to 1.
    pub fn colored(mut self, color: [f64; 3]) -> Self {
        self.rigid.color = Some(color);
        self
    }

    /// Sets its mass in kilograms. Without this, it is as dense as water. A stated mass also counts towards
    /// the torques that carrying it takes.
    pub fn mass(mut self, mass: f64) -> Self {
        self.rigid.given_mass = Some(mass);
        self
    }

    /// Sets its centre of mass, in its own frame. Without this, its parts are taken to be equally dense throughout.
    pub fn centre_of_mass(mut self, centre: [f64; 3]) -> Self {
        self.rigid.given_centre = Some(centre.into());
        self
    }

    /// Mounts this jointed body on an earlier one, as a handle is on its door. Its pose is then in that body's frame.
    pub fn parent(self, parent: impl Into<String>) -> Self {
        Self { parent: Some(parent.into()), ..self }
    }

    /// Never checks this jointed body against a fixed or jointed one, such as a frame whose shape it overlaps.
    pub fn may_touch(mut self, other: impl Into<String>) -> Self {
        self.may_touch.push(other.into());
        self
    }

    pub(crate) fn name(&self) -> &str {
        &self.rigid.name
    }

    pub(crate) fn pose(&self) -> Pose {
        pose(self.position, self.rpy)
    }

    pub(crate) fn validate(&self) -> Result<(), Fault> {
        if self.rigid.parts.is_empty() {
            return Err(Fault::new("`parts` must not be empty").under("parts"));
        }
        check_numbers("position", &self.position)?;
        check_numbers("rpy", &self.rpy)?;
        check_numbers("mass", self.rigid.given_mass.as_slice())?;
        if self.rigid.given_mass.is_some_and(|mass| mass <= 0.0) {
            return Err(Fault::new("`mass` must be positive").under("mass"));
        }
        self.rigid.given_centre.iter().try_for_each(|centre| check_numbers("centre_of_mass", centre.as_slice()))?;
        if let Grasps::Listed(grasps) = &self.rigid.grasps {
            grasps.first().ok_or_else(|| Fault::new("`grasps` must not be empty").under("grasps"))?;
            grasps.iter().try_for_each(|grasp| check_numbers("grasps", grasp.to_matrix().as_slice()))?;
        }
        let mut parts = self.rigid.parts.iter().enumerate();
        parts.try_for_each(|(index, part)| part.validate().map_err(|fault| fault.under(index).under("parts")))?;
        let is_beyond = |centre: Vector, axis: usize| {
            let [low, high] = self.rigid.span(&Pose::identity(), Vector::ith(axis, 1.0));
            !(low..=high).contains(&centre[axis])
        };
        if self.rigid.given_centre.is_some_and(|centre| (0..3).any(|axis| is_beyond(centre, axis))) {
            let cause = "`centre_of_mass` lies outside the body; it is given in the body's own frame";
            return Err(Fault::new(cause).under("centre_of_mass"));
        }
        match self.rigid.size().max() {
            ..=MAX_SIDE => Ok(()),
            side => Err(Fault::new(format!(
                "it is {side:.0} m across, and the limit is {MAX_SIDE} m; is it in millimetres?"
            ))),
        }
    }
}
