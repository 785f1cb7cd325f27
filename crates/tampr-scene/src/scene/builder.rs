use std::collections::{BTreeMap, BTreeSet};
use std::marker::PhantomData;

use tampr_robot::math::Pose;
use tampr_robot::{Config, InputError};

use super::furniture::Pieces;
use super::language::Task;
use super::{Furniture, Scene};
use crate::fault::{Fault, unknown};
use crate::geometry::{BodyJoint, RigidBody, SupportRegion};
use crate::robot::assemble_team;
use crate::{Arm, Body, Joint, PreparedRobot, Region, Rig, Robot};

/// Collects the contents of a scene. Nothing is checked until [`build`](Self::build), which gives an `S`.
#[derive(Clone, Debug)]
#[must_use]
pub struct SceneBuilder<S = Scene> {
    pub(super) robot: Robot,
    /// The robots after the first.
    pub(super) more_robots: Vec<Robot>,
    pub(super) fixed: Vec<Body>,
    pub(super) movable: Vec<Body>,
    pub(super) jointed: Vec<(Body, Joint)>,
    pub(super) furniture: Vec<Furniture>,
    pub(super) regions: Vec<Region>,
    pub(super) poses: Vec<(String, Pose)>,
    /// The approaches, and the retreats.
    strokes: [Vec<(String, super::Stroke)>; 2],
    fixtures: Vec<(String, Vec<String>)>,
    pub(super) postures: Vec<(String, BTreeMap<String, f64>)>,
    pub(super) domain: Option<String>,
    pub(super) facts: Vec<String>,
    pub(super) goal: Option<String>,
    clearance: Option<f64>,
    pub(super) measuring: super::measured::Measuring,
    built: PhantomData<fn() -> S>,
}

impl Scene {
    /// Starts a scene in code.
    pub fn builder(robot: Robot) -> SceneBuilder {
        SceneBuilder::new(robot)
    }
}

impl<S: From<Scene>> SceneBuilder<S> {
    /// A scene with only a robot so far.
    pub fn new(robot: Robot) -> Self {
        let (fixed, movable, jointed, furniture, regions, poses, postures, domain, facts, goal, clearance, built) =
            Default::default();
        Self {
            robot,
            more_robots: Vec::new(),
            fixed,
            movable,
            jointed,
            furniture,
            regions,
            poses,
            strokes: Default::default(),
            fixtures: Vec::new(),
            postures,
            domain,
            facts,
            goal,
            clearance,
            measuring: Default::default(),
            built,
        }
    }

    /// Adds another robot. Each then needs a [name](Robot::named).
    pub fn robot(mut self, robot: Robot) -> Self {
        self.more_robots.push(robot);
        self
    }

    /// Adds a body that never moves.
    pub fn fixed(mut self, body: Body) -> Self {
        self.fixed.push(body);
        self
    }

    /// Adds a body that the robot may move.
    pub fn movable(mut self, body: Body) -> Self {
        self.movable.push(body);
        self
    }

    /// Adds a body on a hinge or a slide, such as a door or a drawer. The robot opens and closes it as the goal needs.
    pub fn jointed(mut self, body: Body, joint: Joint) -> Self {
        self.jointed.push((body, joint));
        self
    }

    /// Adds a cabinet, a fridge or the like, as one fixed body and one jointed body for each joint of its URDF.
    pub fn furniture(mut self, furniture: Furniture) -> Self {
        self.furniture.push(furniture);
        self
    }

    /// Adds a place where bodies may be put down.
    pub fn region(mut self, region: Region) -> Self {
        self.regions.push(region);
        self
    }

    /// Says how the tool comes in to pick a movable body up, or to put one down in a region or at a pose.
    pub fn approach(mut self, name: impl Into<String>, stroke: super::Stroke) -> Self {
        self.strokes[0].push((name.into(), stroke));
        self
    }

    /// Says how the tool leaves afterwards.
    pub fn retreat(mut self, name: impl Into<String>, stroke: super::Stroke) -> Self {
        self.strokes[1].push((name.into(), stroke));
        self
    }

    /// Names a pose, for `(at BODY POSE)` and `(tool-at POSE)`.
    pub fn pose(mut self, name: impl Into<String>, pose: Pose) -> Self {
        self.poses.push((name.into(), pose));
        self
    }

    /// Has some fixed bodies hold whatever is put at a named pose, with nothing under it. The pose needs an
    /// [`approach`](Self::approach) with a direction, and a body may touch them while it moves along that.
    pub fn held_by(mut self, pose: impl Into<String>, holders: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.fixtures.push((pose.into(), holders.into_iter().map(Into::into).collect()));
        self
    }

    /// Names a configuration, for `(robot-at POSTURE)`. Joints that it leaves out are as they start.
    pub fn posture(
        mut self,
        name: impl Into<String>,
        joints: impl IntoIterator<Item = (impl Into<String>, f64)>,
    ) -> Self {
        self.postures.push((name.into(), joints.into_iter().map(|(joint, value)| (joint.into(), value)).collect()));
        self
    }

    /// Adds types, predicates and actions to the built-in ones, as the text of a PDDL domain.
    pub fn domain(self, text: impl Into<String>) -> Self {
        Self { domain: Some(text.into()), ..self }
    }

    /// Makes an atom of one of the domain's predicates true at the start.
    pub fn fact(mut self, atom: impl Into<String>) -> Self {
        self.facts.push(atom.into());
        self
    }

    /// Sets the goal: a PDDL formula over atoms such as `(in BODY REGION)`, `(on BODY BELOW)` and `(holding BODY)`.
    pub fn goal(self, formula: impl Into<String>) -> Self {
        Self { goal: Some(formula.into()), ..self }
    }

    /// Makes every free motion keep this far from bodies. The last approach to a grasp or a placement, and the first
    /// retreat from it, are exempt. Without this, motions keep 3 mm where there is room.
    pub fn clearance(self, distance: f64) -> Self {
        Self { clearance: Some(distance), ..self }
    }

    /// Checks the names, the numbers, the goal, and that nothing starts in collision.
    pub fn build(self) -> Result<S, InputError> {
        Ok(self.assemble()?.into())
    }

    pub(super) fn assemble(mut self) -> Result<Scene, Fault> {
        self.bring_joints_back()?;
        self.resolve_relations()?;
        let pieces = self.unpack_furniture()?;
        self.assemble_bodies(&pieces).map_err(|fault| pieces.trace(fault))
    }

    /// Builds the scene, once its furniture has been turned into bodies.
    fn assemble_bodies(self, pieces: &Pieces) -> Result<Scene, Fault> {
        self.validate_entries()?;
        self.clearance.map_or(Ok(()), crate::fault::check_clearance)?;
        let (rigs, arms) = self.rigs().map_err(|fault| fault.under("robot"))?;
        let rig = &rigs[0];
        let postures = self.postures.iter().enumerate().map(|(index, (name, joints))| {
            Ok((
                name.clone(),
                posture(&rig.robot, joints)
                    .map_err(|fault| fault.under("joints").about(name).under(index).under("posture"))?,
            ))
        });
        let postures = postures.collect::<Result<_, Fault>>()?;

        let Task { goal, conditions, rules, rule_names, facts, initial_facts } =
            self.task(rigs.iter().chain(arms.iter().map(|arm| &arm.rig)).any(|it| it.kinematics().is_mobile()))?;

        let shift = Pose::from(-rig.robot.origin);
        let (joints, held) = (self.joints(&shift), self.movable.iter().position(|body| body.is_held));
        let tags = self.movable.iter().map(|body| (body.name(), &body.tags));
        let tags = tags.chain(self.regions.iter().map(|it| (&*it.name, &it.tags))).filter(|(_, tags)| !tags.is_empty());
        let mut scene = Scene {
            start: rig.robot.start.clone(),
            bodies: self.bodies(rig, &joints, &shift),
            movable_count: self.movable.len(),
            joints,
            regions: self.regions.iter().map(|region| self.support_region(region, &shift)).collect(),
            poses: self.poses.iter().map(|(name, pose)| (name.clone(), shift * pose)).collect(),
            postures,
            goal,
            tags: std::sync::Arc::new(tags.map(|(name, tags)| (name.to_owned(), tags.clone())).collect()),
            strokes: Vec::new(),
            exemptions: Vec::new(),
            held: held.map(|body| (body, self.movable[body].pose())),
            facts,
            initial_facts,
            rule_names,
            rules,
            conditions,
            skins: Vec::new(),
            measured: Default::default(),
            clearance: self.clearance,
            uncertainty: Default::default(),
            sources: pieces.sources(),
            rigs,
            arms,
        };
        for (end, strokes) in self.strokes.iter().enumerate() {
            strokes.iter().try_for_each(|(name, stroke)| scene.add_stroke(name, end, *stroke))?;
        }
        self.fixtures.iter().try_for_each(|(pose, holders)| scene.add_fixture(pose, holders))?;
        scene.allow_turning();
        pieces.exempt_neighbours(&mut scene);
        scene.measured = self.measured(&scene.bodies);
        match scene.settle(&|_| true) {
            Err(fault) if !self.measuring.is_draft || scene.overlaps().is_empty() => Err(fault),
            _ => Ok(scene),
        }
    }

    pub(super) fn rigs(&self) -> Result<(Vec<Rig>, Vec<Arm>), Fault> {
        if self.robot.name.is_none() && self.more_robots.is_empty() && self.robot.named_grippers.is_empty() {
            return Ok((vec![self.robot.rig()?], Vec::new()));
        }
        let poses = self.posed_bodies().chain(&self.fixed).map(Body::pose).chain(self.regions.iter().map(Region::pose));
        let places =
            Vec::from_iter(poses.chain(self.poses.iter().map(|(_, pose)| *pose)).map(|it| it.translation.vector));
        assemble_team(&Vec::from_iter([&self.robot].into_iter().chain(&self.more_robots).cloned()), &places)
    }

    /// The index among the jointed bodies of the one with this name.
    pub(super) fn jointed_named(&self, name: &str) -> Option<usize> {
        self.jointed.iter().position(|(body, _)| body.name() == name)
    }

    /// The movable bodies, and then the jointed ones.
    pub(super) fn posed_bodies(&self) -> impl Iterator<Item = &Body> {
        self.movable.iter().chain(self.jointed.iter().map(|(body, _)| body))
    }

    /// `shift` takes the scene's coordinates to the model's.
    fn joints(&self, shift: &Pose) -> Vec<BodyJoint> {
        let (first, mut joints) = (self.movable.len(), Vec::<BodyJoint>::new());
        for (index, (body, joint)) in self.jointed.iter().enumerate() {
            let parent = body.parent.as_deref().and_then(|name| self.jointed_named(name));
            let origin = if parent.is_some() { body.pose() } else { shift * body.pose() };
            joints.push(BodyJoint { parent, ..BodyJoint::new(first + index, joint, origin) });
        }
        let others = || self.jointed.iter().map(|(body, _)| body).chain(&self.fixed);
        for (index, (body, _)) in self.jointed.iter().enumerate() {
            for other in
                body.may_touch.iter().chain(&body.parent).filter_map(|name| others().position(|it| it.name() == name))
            {
                joints[index].exempt.push(first + other);
                joints.get_mut(other).into_iter().for_each(|joint| joint.exempt.push(first + index));
            }
        }
        joints
    }

    /// The movable, the jointed and the fixed bodies, each where it starts.
    fn bodies(&self, rig: &Rig, joints: &[BodyJoint], shift: &Pose) -> Vec<RigidBody> {
        let mut bodies: Vec<RigidBody> = Vec::new();
        let frames = BTreeSet::from_iter(self.regions.iter().filter_map(|region| region.frame.as_deref()));
        for body in self.posed_bodies().chain(&self.fixed) {
            let pose = match bodies.len().checked_sub(self.movable.len()).and_then(|joint| joints.get(joint)) {
                Some(joint) => {
                    let mount = joint.parent.map_or(Pose::identity(), |parent| bodies[joints[parent].body].pose);
                    joint.pose(&mount, joint.start)
                }
                // The z axis of a body that starts in the gripper is its way up.
                None if body.is_held => (rig.tool_pose(&rig.robot.start) * body.pose()).translation.into(),
                None => shift * body.pose(),
            };
            let mut rigid = body.rigid.clone();
            rigid.pose = pose;
            rigid.is_container = bodies.len() < self.movable.len() && frames.contains(body.name());
            bodies.push(rigid);
        }
        bodies
    }

    fn support_region(&self, region: &Region, shift: &Pose) -> SupportRegion {
        let frame = region.frame.as_deref().and_then(|name| self.posed_bodies().position(|body| body.name() == name));
        let local = if frame.is_some() { region.pose() } else { shift * region.pose() };
        SupportRegion {
            name: region.name.clone(),
            size: region.size,
            frame,
            local,
            drop: region.drop,
            floor: Default::default(),
            color: region.color,
        }
    }
}

fn posture(robot: &PreparedRobot, values: &BTreeMap<String, f64>) -> Result<Config, Fault> {
    let (joints, mut config) = (robot.joints(), robot.start());
    for (name, &value) in values {
        let missing = || Fault::new(unknown("planned joint", name, joints.iter().map(String::as_str))).under(name);
        config[joints.iter().position(|joint| joint == name).ok_or_else(missing)?] = value;
    }
    robot.posture(&config).map_err(|error| Fault::new(error.message()))
}
