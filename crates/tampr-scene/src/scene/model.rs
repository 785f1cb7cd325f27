use std::path::PathBuf;

use tampr_collision::{BodySet, Clearance, Form, Obstacles};
use tampr_robot::math::Pose;
use tampr_robot::{Config, Kinematics, Mounting};

use super::{Atom, Formula, Rule, Uncertainty};
use crate::geometry::{BodyJoint, RigidBody, Skin, SupportRegion};
use crate::{Arm, Part, PreparedRobot, Rig};

/// A height at which a body is in nothing's way.
const NOWHERE: f64 = -1e3;

/// The model of a valid planning problem. Planning never changes it, so threads can share it.
///
/// Things are known by their indices in its lists. Positions are relative to the robot's `origin`, which keeps them precise
/// as `f32` in map coordinates.
#[derive(Clone, Debug)]
pub struct Scene {
    /// The robot's grippers. There is at least one. Several robots are joined into one, with all their joints.
    pub rigs: Vec<Rig>,
    /// If there are several grippers, each of them as an arm of its own.
    pub arms: Vec<Arm>,
    /// The configuration that the robot starts in.
    pub start: Config,
    /// The movable bodies, then the jointed ones, then the fixed ones.
    pub bodies: Vec<RigidBody>,
    /// How many of them are movable.
    pub movable_count: usize,
    /// The joint of each jointed body.
    pub joints: Vec<BodyJoint>,
    /// Where bodies may be put down.
    pub regions: Vec<SupportRegion>,
    /// The named poses.
    pub poses: Vec<(String, Pose)>,
    /// The approaches and retreats that are prescribed.
    pub strokes: Vec<(super::Site, [super::Stroke; 2])>,
    /// Where a held body may touch a fixture, or lean.
    pub exemptions: Vec<super::Exemption>,
    /// The named configurations.
    pub postures: Vec<(String, Config)>,
    /// What is to hold at the end.
    pub goal: Formula,
    /// The tags of each movable body and region that has any, by its name.
    pub tags: std::sync::Arc<std::collections::BTreeMap<String, Vec<String>>>,
    /// The body that starts in the first gripper, and its pose in the tool's frame.
    pub held: Option<(usize, Pose)>,
    /// The user's facts that can change.
    pub facts: Vec<String>,
    /// Those of them that are true at the start.
    pub initial_facts: BodySet,
    /// The names of the user's actions.
    pub rule_names: Vec<String>,
    /// Each binding of those actions.
    pub rules: Vec<Rule>,
    /// The *conditional bodies*: fixed ones that exist only while a formula over the user's facts holds.
    pub conditions: Vec<(usize, Formula)>,
    /// How much each body is shrunk for planning. It is none unless the body starts in contact.
    pub skins: Vec<Skin>,
    /// What was adjusted in it, and what the robot is in the middle of.
    pub measured: super::Measured,
    /// The distance that every free motion must keep from bodies, if the scene asks for one.
    pub clearance: Option<f64>,
    /// What is not known about the scene.
    pub uncertainty: Uncertainty,
    /// The files of its furniture. A scene that was loaded or parsed adds its own file and all that this names.
    pub sources: Vec<PathBuf>,
}

impl Scene {
    /// The first gripper. The search for one arm's moves sees no other.
    pub fn rig(&self) -> &Rig {
        &self.rigs[0]
    }

    /// The scene as one of its arms sees it, with no goal.
    pub fn view_of(&self, arm: &Arm) -> Self {
        Self { goal: Formula::default(), ..self.seen_by(arm.rig.clone(), &arm.columns) }
    }

    /// The scene as one arm sees it: with a `rig` whose joints have these `columns` for its only robot, and with a fixed
    /// body after the others for each of the scene's arms. Those have no shapes to speak of, which the planner gives them.
    pub fn seen_by(&self, rig: Rig, columns: &[usize]) -> Self {
        let own = |whole: &Config| rig.robot.config_in_team(whole, columns);
        let stand_ins = self.arms.iter().map(|arm| {
            let mut body = RigidBody::new(arm.name.clone(), vec![Part::sphere(f64::EPSILON)]);
            body.pose.translation.z = NOWHERE;
            body
        });
        let mut view = Self {
            start: own(&self.start),
            postures: self.postures.iter().map(|(name, config)| (name.clone(), own(config))).collect(),
            rigs: vec![rig.clone()],
            arms: Vec::new(),
            held: None,
            measured: Default::default(),
            ..self.clone()
        };
        view.bodies.extend(stand_ins);
        view.skins.resize(view.bodies.len(), Skin::None);
        view
    }

    /// The robot.
    pub fn robot(&self) -> &PreparedRobot {
        &self.rig().robot
    }

    /// The robot's kinematics.
    pub fn kinematics(&self) -> &Kinematics {
        self.robot().kinematics()
    }

    /// The robot's planned joints, in the order that plans use.
    pub fn joints(&self) -> Vec<String> {
        self.robot().joints()
    }

    /// Where a link of the robot is mounted, if it has one of this name.
    pub fn link(&self, name: &str) -> Option<Mounting> {
        self.robot().link(name).ok()
    }

    /// How many bodies have a pose that can change: the movable and the jointed ones.
    pub fn posed_count(&self) -> usize {
        self.movable_count + self.joints.len()
    }

    /// Whether a body never moves.
    pub fn is_fixed(&self, body: usize) -> bool {
        body >= self.posed_count()
    }

    /// The index of a body's joint, if it has one.
    pub fn joint_of(&self, body: usize) -> Option<usize> {
        body.checked_sub(self.movable_count).filter(|&joint| joint < self.joints.len())
    }

    /// Each body's shapes, shrunk by the `skin` of its index.
    pub fn forms(&self, skin: impl Fn(usize) -> Skin) -> Vec<Form> {
        self.bodies.iter().enumerate().map(|(index, body)| body.form(skin(index))).collect()
    }

    /// The conditional bodies that exist, or those that do not, while these facts hold.
    pub fn conditional_bodies(&self, facts: &BodySet, exist: bool) -> impl Iterator<Item = usize> {
        let is_true = |atom| matches!(atom, Atom::Fact(fact) if facts.contains(fact));
        self.conditions.iter().filter(move |(_, condition)| condition.holds(&is_true) == exist).map(|(body, _)| *body)
    }

    /// A clearance from every body but the floor.
    pub fn clearance_among(&self, obstacles: &Obstacles, distance: f64) -> Clearance {
        self.robot().clearance(obstacles, &obstacles.set_of(self.posed_count()..self.bodies.len()), distance)
    }

    /// The index of the rule that a step's `action` names, if that is one of the user's own actions and not only a label.
    pub fn rule_named(&self, action: &str) -> Result<Option<usize>, &'static str> {
        let mut words =
            action.split(|c: char| c.is_whitespace() || c == '(' || c == ')').filter(|word| !word.is_empty());
        let Some(head) = words.next().map(str::to_lowercase).filter(|head| self.rule_names.contains(head)) else {
            return Ok(None);
        };
        let name = format!("({head}{})", words.flat_map(|word| [" ", word]).collect::<String>());
        let found = self.rules.iter().position(|rule| rule.name == name || rule.name == action);
        found.map(Some).ok_or("the action never applies to these objects")
    }

    /// The pose of a joint's body, given the value of every joint.
    pub fn jointed_pose(&self, joint: usize, values: &[f64]) -> Pose {
        let model = &self.joints[joint];
        let mount = model.parent.map_or(Pose::identity(), |parent| self.jointed_pose(parent, values));
        model.pose(&mount, values[joint])
    }
}
