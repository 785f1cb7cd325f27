//! What acting in a scene takes, once its bodies may be anywhere: geometry, the rules, and plans that are sketched,
//! followed, and proved one step at a time. Nothing here knows of chances or of observations.
//!
//! Movable bodies go by their indices. Positions and configurations are relative to [`Setting::origin`].

mod contact;
mod joints;
mod layout;
mod resting;
mod retreat;
mod sketcher;
mod team;

use tampr_collision::{BodySet, Form, Placed};
use tampr_motion::Path;
use tampr_plan::{Attachment, GripperState, Step, StepReader, WorldState};
use tampr_robot::math::{Pose, Vector, pose};
use tampr_robot::{Config, InputError, Kinematics, Mounting};
use tampr_scene::geometry::{RigidBody, Skin};
use tampr_scene::{Atom, Camera, Scene, unknown};

pub(crate) use contact::{CONTACT_GIVE, in_words};
pub(crate) use joints::closing_again;
pub use layout::Layout;
pub use resting::Support;
pub use sketcher::{Allowances, Intent, ProvedStep, Purpose, Sketcher};
pub(crate) use team::without_grasp;

/// A body that is nowhere is kept this far up, where nothing meets it and no atom about it holds.
const NOWHERE: f64 = 500.0;

/// A joint that is no further than this from where it should be has only the error of its controller.
pub(crate) const TRACKING: f64 = 0.005;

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
    /// The movable body in the gripper, and its pose in the tool's frame.
    pub held: Option<(usize, Pose)>,
    /// The door or drawer in the gripper.
    pub handled: Option<Attachment>,
    /// The value of the fingers' joint while they are open. They go back to it if they close on nothing.
    pub opening: f64,
    /// With several arms, what each gripper is doing. The three fields above then say nothing.
    pub grippers: Vec<GripperState>,
    /// The value of each jointed body's joint.
    pub joints: Vec<f64>,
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
        self.poses[body].is_some() || self.grip_on(body).is_some()
    }

    /// The first gripper that holds a movable body, and the body's pose in its tool's frame.
    pub(crate) fn grip_on(&self, body: usize) -> Option<(usize, Pose)> {
        let own = self.grippers.iter().map(|gripper| gripper.attached.map(|it| (it.body, it.grasp)));
        let mut held = own.chain([self.held]).enumerate();
        held.find_map(|(gripper, held)| Some((gripper, held.filter(|it| it.0 == body)?.1)))
    }
}

impl Setting {
    /// Prepares the scene's shapes.
    pub fn new(scene: &Scene) -> Self {
        let centre = |body: &RigidBody| {
            Vector::from_fn(|axis, _| body.span(&Pose::identity(), Vector::ith(axis, 1.0)).iter().sum::<f64>() / 2.0)
        };
        let centres = scene.bodies[..scene.movable_count].iter().map(centre).collect();
        // Each situation says for itself what the robot is doing.
        let own = Scene { measured: Default::default(), ..scene.clone() };
        Self { scene: own, forms: scene.forms(|body| scene.skins[body]), centres }
    }

    /// The scene.
    pub fn scene(&self) -> &Scene {
        &self.scene
    }

    /// What to add to a position to get the scene's coordinates.
    pub fn origin(&self) -> Vector {
        self.scene.robot().origin
    }

    /// The scene's start, with its hidden bodies nowhere.
    pub fn start(&self) -> Situation {
        let (scene, start) = (&self.scene, WorldState::start(&self.scene));
        if self.is_team() {
            return self.team_situation(&start);
        }
        let is_known = |body: usize| !start.is_held(body) && !scene.uncertainty.hidden.contains_key(self.name(body));
        Situation {
            poses: (0..scene.movable_count).map(|body| is_known(body).then_some(start.poses[body])).collect(),
            held: scene.held,
            handled: None,
            opening: scene.rig().finger_start(),
            grippers: Vec::new(),
            joints: start.joints.to_vec(),
            exit: vec![start.config],
            facts: start.facts,
        }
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
        self.scene.rig().kinematics()
    }

    /// Checks a configuration in the scene's coordinates, and converts it.
    pub fn inward(&self, config: &[f64]) -> Result<Config, InputError> {
        self.scene.robot().inward(config)
    }

    /// The same for joints as they were read. One that is just past a limit is taken to be at it.
    pub(crate) fn reading(&self, config: &[f64]) -> Result<Config, InputError> {
        let mut config = config.to_vec();
        for (joint, (value, variable)) in config.iter_mut().zip(self.kinematics().variables()).enumerate() {
            let own = *value - self.scene.robot().offset(joint);
            let excess = own - variable.clamp(own);
            *value -= if excess.abs() <= TRACKING { excess } else { 0.0 };
        }
        self.inward(&config)
    }

    /// A configuration in the scene's coordinates.
    pub fn outward(&self, config: &[f64]) -> Vec<f64> {
        self.scene.robot().outward(config)
    }

    /// Where the tool is.
    pub fn tool_pose(&self, config: &[f64]) -> Pose {
        self.scene.rig().tool_pose(config)
    }

    /// Where a movable body is, if it is at rest in a known place or held.
    pub fn whereabouts(&self, situation: &Situation, body: usize) -> Option<Pose> {
        let in_hand = |(gripper, grasp): (usize, Pose)| self.scene.rigs[gripper].tool_pose(&situation.exit[0]) * grasp;
        situation.poses[body].or_else(|| situation.grip_on(body).map(in_hand))
    }

    /// The shapes of the robot in a configuration, and of what it holds.
    pub fn robot_shapes(&self, config: &[f64], held: Option<(usize, Pose)>) -> Vec<Placed> {
        let mut shapes = self.scene.robot().shapes.placed(config);
        shapes.extend(held.map(|(body, grasp)| self.placed(body, &(self.tool_pose(config) * grasp))));
        shapes
    }

    /// Where one of the scene's cameras is mounted. Frame 0 is the world.
    pub fn mounting(&self, camera: &Camera) -> Mounting {
        let world = Mounting { frame: 0, offset: Pose::from(-self.origin()) };
        let link = camera.link.as_ref().and_then(|link| self.scene.link(link)).unwrap_or(world);
        Mounting { offset: link.offset * pose(camera.position, camera.rpy), ..link }
    }

    /// The movable bodies that the goal names.
    pub fn subjects(&self) -> Vec<usize> {
        let mut bodies = BodySet::with_capacity(self.scene.movable_count);
        for (atom, _) in self.scene.goal.literals() {
            let support = if let Atom::On { below, .. } = atom { Some(below) } else { None };
            bodies.extend(atom.subject().into_iter().chain(support));
        }
        bodies.ones().collect()
    }

    /// Whether the goal holds, with none of the bodies that it names nowhere.
    pub fn is_done(&self, situation: &Situation) -> bool {
        self.subjects().into_iter().all(|body| situation.knows(body))
            && self.state(situation).satisfies(&self.scene, &self.scene.goal)
    }

    /// Changes a situation as a step does that began there, but for the robot's configuration and for taking or letting
    /// go of a movable body, which may not go as planned. Returns the bodies that rode along, as in a drawer.
    pub fn apply_effects(&self, situation: &mut Situation, step: &Step) -> Vec<usize> {
        let (scene, mut state, mut sure) = (&self.scene, self.state(situation), step.clone());
        [&mut sure.attach, &mut sure.release]
            .into_iter()
            .for_each(|name| _ = name.take_if(|it| self.body_named(it).is_ok()));
        let reader = StepReader::new(scene, &scene.joints(), std::slice::from_ref(&sure));
        let Ok(segment) = reader.and_then(|reader| reader.segment(&sure, &state)) else { return Vec::new() };
        state.apply(scene, &segment);
        situation.opening = step.fingers.filter(|_| step.attach.is_none()).unwrap_or(situation.opening);
        situation.handled = state.grippers[0].attached.filter(|it| it.body >= scene.movable_count);
        (situation.joints, situation.facts) = (state.joints.to_vec(), state.facts);
        let mut riders = Vec::new();
        for (body, (known, pose)) in situation.poses.iter_mut().zip(state.poses).enumerate() {
            if known.is_some_and(|known| known != pose) {
                *known = Some(pose);
                riders.push(body);
            }
        }
        riders
    }

    /// The world state of a situation. Bodies that are nowhere are far above everything.
    pub fn state(&self, situation: &Situation) -> WorldState {
        let (scene, rig, config) = (&self.scene, self.scene.rig(), situation.exit[0].clone());
        let attached = situation.held.map(|(body, grasp)| Attachment { body, grasp }).or(situation.handled);
        let closed = attached.and_then(|it| rig.closed_on(&scene.bodies[it.body], &it.grasp, situation.opening));
        let pose = |body: usize| self.whereabouts(situation, body).unwrap_or_else(|| self.pose_in(situation, body));
        let mut poses = Vec::from_iter((0..situation.poses.len()).map(pose));
        poses.extend(self.jointed_poses(situation));
        let only = [GripperState { fingers: closed.unwrap_or(situation.opening), attached }];
        let mut state = WorldState {
            config,
            grippers: if self.is_team() { situation.grippers[..].into() } else { only.into() },
            joints: situation.joints[..].into(),
            poses,
            supports: Vec::new(),
            dropped: Vec::new(),
            facts: situation.facts.clone(),
        };
        state.find_supports(scene);
        state
    }

    /// The pose of each jointed body.
    fn jointed_poses(&self, situation: &Situation) -> impl Iterator<Item = Pose> {
        (0..situation.joints.len()).map(|joint| self.scene.jointed_pose(joint, &situation.joints))
    }

    /// The pose of a region's centre.
    fn region_pose(&self, situation: &Situation, region: usize) -> Pose {
        let scene = &self.scene;
        scene.regions[region].pose(|body| {
            scene.joint_of(body).map_or(scene.bodies[body].pose, |it| scene.jointed_pose(it, &situation.joints))
        })
    }

    /// A pose for any movable body. One that is held keeps its first, which says which way up it belongs.
    fn pose_in(&self, situation: &Situation, body: usize) -> Pose {
        let first = || self.scene.bodies[body].pose;
        situation.poses[body].unwrap_or_else(|| match situation.grip_on(body) {
            Some(_) => first(),
            None => Pose::from_parts([0.0, 0.0, NOWHERE + body as f64].into(), first().rotation),
        })
    }

    /// The scene as though it started in `situation`.
    pub(crate) fn started_in(&self, situation: &Situation, fog: &Fog) -> Scene {
        let mut scene = self.scene.clone();
        self.stage(&mut scene, situation, fog);
        scene.start.clone_from(&situation.exit[0]);
        scene
    }

    /// Makes a copy of the scene start in `situation`, but for the robot, with the fog as fixed bodies.
    fn stage(&self, copy: &mut Scene, situation: &Situation, fog: &Fog) {
        (0..self.scene.movable_count).for_each(|body| copy.bodies[body].pose = self.pose_in(situation, body));
        for ((joint, &value), pose) in copy.joints.iter_mut().zip(&situation.joints).zip(self.jointed_poses(situation))
        {
            (joint.start, copy.bodies[joint.body].pose) = (value, pose);
        }
        let count = self.scene.bodies.len();
        let kept =
            copy.bodies[count..].iter().zip(fog).take_while(|(it, (body, _))| it.name == self.name(*body)).count();
        copy.bodies.truncate(count + kept);
        copy.bodies.extend(fog[kept..].iter().map(|&(body, _)| self.scene.bodies[body].clone()));
        copy.bodies[count..].iter_mut().zip(fog).for_each(|(body, (_, pose))| body.pose = *pose);
        copy.skins.resize(copy.bodies.len(), Skin::None);
        copy.held = situation.held;
        copy.initial_facts.clone_from(&situation.facts);
    }
}
