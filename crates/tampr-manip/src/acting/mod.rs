//! What acting in a scene takes, once its bodies may be anywhere: geometry, the rules, and plans that are sketched,
//! followed, and proved one step at a time. Nothing here knows of chances or of observations.
//!
//! Movable bodies go by their indices. Positions and configurations are relative to [`Setting::origin`].

mod contact;
mod layout;
mod resting;
mod retreat;
mod sketcher;

use tampr_collision::{BodySet, Form, Placed};
use tampr_motion::Path;
use tampr_robot::math::{Pose, Vector, pose};
use tampr_robot::{Config, InputError, Kinematics, Mounting};

pub use layout::Layout;
pub use resting::Support;
pub use sketcher::{Aim, Caution, Intent, Motion, Sketcher};

use crate::fault::unknown;
use crate::rules::Snapshot;
use crate::{Camera, Scene, Step};

/// A body that is nowhere is kept this far up, where nothing meets it and no atom about it holds.
const NOWHERE: f64 = 500.0;

/// A scene whose movable bodies may be anywhere.
#[derive(Clone, Debug)]
pub struct Setting {
    scene: Scene,
    forms: Vec<Form>,
    /// The middle of each movable body, in its own frame.
    centres: Vec<Vector>,
}

/// Where everything is, or is believed to be.
#[derive(Clone, Debug, PartialEq)]
pub struct Situation {
    /// The pose of each movable body that is at rest in a known place.
    pub poses: Vec<Option<Pose>>,
    /// The body in the gripper, and its pose in the tool's frame.
    pub held: Option<(usize, Pose)>,
    /// The robot's configuration, and then a way out of the tight place that it may be in.
    pub exit: Path,
    /// Those of the scene's own facts that are true.
    pub facts: BodySet,
}

/// Bodies at poses where they may be, which the robot must therefore keep out of.
pub type Fog = [(usize, Pose)];

impl Situation {
    /// Whether a body is at rest in a known place, or held.
    pub fn knows(&self, body: usize) -> bool {
        self.poses[body].is_some() || self.held.is_some_and(|(held, _)| held == body)
    }
}

impl Setting {
    /// Prepares the scene's shapes.
    pub fn new(scene: &Scene) -> Self {
        let centre = |body: &crate::Body| {
            Vector::from_fn(|axis, _| body.span(&Pose::identity(), Vector::ith(axis, 1.0)).iter().sum::<f64>() / 2.0)
        };
        let centres = scene.bodies[..scene.movable_count].iter().map(centre).collect();
        Self { scene: scene.clone(), forms: scene.forms(|body| scene.skins[body]), centres }
    }

    /// The scene.
    pub fn scene(&self) -> &Scene {
        &self.scene
    }

    /// What to add to a position to get the scene's coordinates.
    pub fn origin(&self) -> Vector {
        self.scene.rig.robot.origin
    }

    /// The scene's start, with its hidden bodies nowhere.
    pub fn start(&self) -> Situation {
        let (scene, exit) = (&self.scene, vec![self.scene.rig.robot.start.clone()]);
        let is_known = |body: &&crate::Body| !body.is_held && !scene.uncertainty.hidden.contains_key(&body.name);
        let poses =
            scene.bodies[..scene.movable_count].iter().map(|body| Some(body).filter(is_known).map(|it| it.pose()));
        Situation { poses: poses.collect(), held: scene.held, exit, facts: scene.initial_facts.clone() }
    }

    /// A body's name.
    pub fn name(&self, body: usize) -> &str {
        &self.scene.bodies[body].name
    }

    /// The movable body of this name.
    pub fn body_named(&self, name: &str) -> Result<usize, InputError> {
        let names = || (0..self.scene.movable_count).map(|body| self.name(body));
        names().position(|known| known == name).ok_or_else(|| InputError::new(unknown("movable body", name, names())))
    }

    /// A body's shapes at a pose.
    pub fn placed(&self, body: usize, pose: &Pose) -> Placed {
        self.forms[body].at(pose)
    }

    /// The middle of a movable body at a pose.
    pub fn centre(&self, body: usize, pose: &Pose) -> Vector {
        pose.transform_point(&self.centres[body].into()).coords
    }

    /// An upper bound on the distance between two points of a body.
    pub fn diameter(&self, body: usize) -> f64 {
        self.scene.bodies[body].diameter()
    }

    /// The robot's kinematics.
    pub fn kinematics(&self) -> &Kinematics {
        self.scene.rig.kinematics()
    }

    /// Checks a configuration in the scene's coordinates, and converts it.
    pub fn inward(&self, config: &[f64]) -> Result<Config, InputError> {
        self.scene.rig.robot.inward(config)
    }

    /// A configuration in the scene's coordinates.
    pub fn outward(&self, config: &[f64]) -> Vec<f64> {
        self.scene.rig.robot.outward(config)
    }

    /// Where the tool is.
    pub fn tool_pose(&self, config: &[f64]) -> Pose {
        self.scene.rig.tool_pose(config)
    }

    /// The shapes of the robot in a configuration, and of what it holds.
    pub fn robot_shapes(&self, config: &[f64], held: Option<(usize, Pose)>) -> Vec<Placed> {
        let mut shapes = self.scene.rig.shapes().placed(config);
        shapes.extend(held.map(|(body, grasp)| self.placed(body, &(self.tool_pose(config) * grasp))));
        shapes
    }

    /// Where one of the scene's cameras is mounted. Frame 0 is the world.
    pub fn mounting(&self, camera: &Camera) -> Mounting {
        let world = Mounting { frame: 0, offset: Pose::from(-self.origin()) };
        let link = camera.link.as_ref().and_then(|link| self.scene.rig.robot.link(link).ok()).unwrap_or(world);
        Mounting { offset: link.offset * pose(camera.position, camera.rpy), ..link }
    }

    /// The movable bodies that the goal names.
    pub fn subjects(&self) -> Vec<usize> {
        let mut bodies = BodySet::with_capacity(self.scene.movable_count);
        for (atom, _) in self.scene.goal.literals() {
            let support = if let crate::scene::Atom::On { below, .. } = atom { Some(below) } else { None };
            bodies.extend(atom.subject().into_iter().chain(support));
        }
        bodies.ones().collect()
    }

    /// Whether the goal holds, with none of the bodies that it names nowhere.
    pub fn is_done(&self, situation: &Situation) -> bool {
        self.subjects().into_iter().all(|body| situation.knows(body))
            && self.with_snapshot(situation, |snapshot| snapshot.unmet(&self.scene.goal).is_none())
    }

    /// Whether each part of the goal holds.
    pub(crate) fn goal_parts(&self, situation: &Situation) -> Vec<bool> {
        let parts = self.scene.goal.conjuncts();
        self.with_snapshot(situation, |snapshot| parts.iter().map(|part| snapshot.unmet(part).is_none()).collect())
    }

    /// Changes the facts as a step does, if it is one of the scene's own actions.
    pub fn apply_effects(&self, situation: &mut Situation, step: &Step) {
        if let Ok(Some(rule)) = self.scene.rule_of(&step.action) {
            situation.facts = self.with_snapshot(situation, |snapshot| snapshot.facts_after(rule));
        }
    }

    fn with_snapshot<T>(&self, situation: &Situation, ask: impl FnOnce(Snapshot) -> T) -> T {
        let poses: Vec<Pose> = (0..situation.poses.len()).map(|body| self.pose_in(situation, body)).collect();
        let (held, config) = (situation.held.map(|(body, _)| body), &situation.exit[0]);
        ask(Snapshot { scene: &self.scene, poses: &poses, held, config, facts: &situation.facts })
    }

    /// A pose for any movable body. One that is held keeps its first, which says which way up it belongs.
    fn pose_in(&self, situation: &Situation, body: usize) -> Pose {
        let first = || self.scene.bodies[body].pose();
        situation.poses[body].unwrap_or_else(|| match situation.held {
            Some((held, _)) if held == body => first(),
            _ => Pose::from_parts([0.0, 0.0, NOWHERE + body as f64].into(), first().rotation),
        })
    }

    /// The scene as though it started in `situation`.
    pub(crate) fn started_in(&self, situation: &Situation, fog: &Fog) -> Scene {
        let mut scene = self.scene.clone();
        self.stage(&mut scene, situation, fog);
        scene.rig.robot.start.clone_from(&situation.exit[0]);
        scene
    }

    /// Makes a copy of the scene start in `situation`, but for the robot, with the fog as fixed bodies.
    fn stage(&self, copy: &mut Scene, situation: &Situation, fog: &Fog) {
        let put = |body: &mut crate::Body, pose: &Pose| {
            (body.position, body.rpy) = (pose.translation.vector.into(), pose.rotation.euler_angles().into());
        };
        (0..self.scene.movable_count).for_each(|body| put(&mut copy.bodies[body], &self.pose_in(situation, body)));
        let count = self.scene.bodies.len();
        let kept =
            copy.bodies[count..].iter().zip(fog).take_while(|(it, (body, _))| it.name == self.name(*body)).count();
        copy.bodies.truncate(count + kept);
        copy.bodies.extend(fog[kept..].iter().map(|&(body, _)| self.scene.bodies[body].clone()));
        copy.bodies[count..].iter_mut().zip(fog).for_each(|(body, (_, pose))| put(body, pose));
        copy.skins.resize(copy.bodies.len(), crate::geometry::Skin::None);
        copy.held = situation.held;
        copy.initial_facts.clone_from(&situation.facts);
    }
}
