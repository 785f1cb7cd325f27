//! What has been measured anew in a scene.

use tampr_robot::math::Pose;
use tampr_robot::{InputError, JointKind, MAX_MAGNITUDE};
use tampr_scene::{Body, Scene, unknown};

use crate::WorldState;

/// Changes to a scene. Poses are in the world's frame.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Changes {
    poses: Vec<(String, Pose)>,
    joints: Vec<(String, f64)>,
    velocities: Vec<(String, f64)>,
    released: Vec<String>,
    fixed: Vec<Body>,
    removed: Vec<String>,
}

impl Changes {
    /// No changes yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Moves a body, a region or a named pose. A container or a drawer takes along what is in it, and a body that is held
    /// stays in the gripper, with another grasp.
    pub fn pose(mut self, name: impl Into<String>, pose: Pose) -> Self {
        self.poses.push((name.into(), pose));
        self
    }

    /// Sets the value of a planned joint, of the joint that moves a gripper's fingers, or of a jointed body.
    pub fn joint(mut self, name: impl Into<String>, value: f64) -> Self {
        self.joints.push((name.into(), value));
        self
    }

    /// Sets how fast a planned joint is moving. The accelerations are then taken to be zero.
    pub fn velocity(mut self, joint: impl Into<String>, velocity: f64) -> Self {
        self.velocities.push((joint.into(), velocity));
        self
    }

    /// Says that the gripper does not hold this body after all, as when a grasp has failed. Give its pose too.
    pub fn released(mut self, body: impl Into<String>) -> Self {
        self.released.push(body.into());
        self
    }

    /// Adds a fixed body, or replaces the one that has its name. This is how a new scan is taken in.
    pub fn fixed(mut self, body: Body) -> Self {
        self.fixed.push(body);
        self
    }

    /// Takes a fixed body away.
    pub fn without(mut self, fixed: impl Into<String>) -> Self {
        self.removed.push(fixed.into());
        self
    }

    /// The scene with these changes, and with their small errors absorbed.
    #[doc(hidden)]
    pub fn apply(&self, original: &Scene) -> Result<Scene, InputError> {
        let (mut scene, mut state) = (original.clone(), WorldState::start(original));
        let posed = |name: &str| original.bodies[..original.posed_count()].iter().position(|body| body.name == name);
        scene.measured.adjustments.clear();
        for name in &self.released {
            let is_holding = |it: &&mut crate::GripperState| it.attached.is_some_and(|it| Some(it.body) == posed(name));
            let gripper = state.grippers.iter_mut().find(is_holding);
            gripper.ok_or_else(|| InputError::new(format!("`{name}` is not held")))?.attached = None;
        }
        self.set_joints(&mut scene, &mut state)?;
        // What is in a container moves with it first, so that its own pose has the last word.
        let mut moves = Vec::from_iter(self.poses.iter().filter_map(|(name, pose)| Some((posed(name)?, name, pose))));
        moves.sort_by_key(|&(body, ..)| state.below(body).len());
        for (body, name, pose) in moves {
            scene.put_named(name, pose)?;
            state.put(&scene, body, scene.bodies[body].pose);
            state.dropped.retain(|&other| other != body);
            if body < scene.movable_count {
                scene.bodies[body].set_pose(original.bodies[body].pose);
            }
        }

        let adjustments = std::mem::take(&mut scene.measured.adjustments);
        let mut scene = state.to_scene(&scene);
        (scene.measured.adjustments, scene.measured.rates) = (adjustments, self.rates(original)?);
        self.removed.iter().try_for_each(|name| scene.remove_fixed(name))?;
        let mut changed = self.fixed.iter().map(|body| scene.put_fixed(body)).collect::<Result<Vec<_>, _>>()?;
        for (name, pose) in self.poses.iter().filter(|(name, _)| posed(name).is_none()) {
            scene.put_named(name, pose)?;
        }
        changed.extend(
            (0..original.bodies.len())
                .filter(|&body| scene.start_pose(body) != original.start_pose(body) && !state.is_held(body)),
        );
        scene.settle_changes(&changed)?;
        Ok(scene)
    }

    fn set_joints(&self, scene: &mut Scene, state: &mut WorldState) -> Result<(), InputError> {
        let (planned, mut config) = (scene.joints(), state.config.clone());
        let fingers = Vec::from_iter(scene.rigs.iter().map(|rig| rig.fingers.clone()));
        for (name, value) in &self.joints {
            let model = &scene.robot().model;
            let slides = model.joint_named(name).is_none_or(|joint| model.joints()[joint].kind == JointKind::Prismatic);
            let gripper = fingers
                .iter()
                .enumerate()
                .find_map(|(index, it)| Some((index, it.as_ref().filter(|it| it.joint == *name)?)));
            if let Some(joint) = planned.iter().position(|it| it == name) {
                let limits = scene.robot().limits()[joint];
                config[joint] = scene.reading(name, *value, limits, [slides, false])? - scene.robot().offset(joint);
            } else if let Some((gripper, fingers)) = gripper {
                state.grippers[gripper].fingers = scene.reading(name, *value, fingers.limits, [slides, false])?;
            } else if let Some(joint) = scene.joints.iter().position(|joint| scene.bodies[joint.body].name == *name) {
                let value =
                    scene.reading(name, *value, scene.joints[joint].range, [scene.joints[joint].slides, true])?;
                state.set_joint(scene, joint, value);
            } else {
                let jointed = scene.joints.iter().map(|joint| &scene.bodies[joint.body].name);
                let known = planned.iter().chain(fingers.iter().flatten().map(|it| &it.joint)).chain(jointed);
                return Err(InputError::new(unknown("joint that moves", name, known.map(String::as_str))));
            }
        }
        if config != state.config {
            state.follow(scene, &[config]);
        }
        Ok(())
    }

    fn rates(&self, scene: &Scene) -> Result<Option<[Vec<f64>; 2]>, InputError> {
        let (planned, known) = (scene.joints(), scene.measured.rates.clone());
        if self.velocities.is_empty() {
            return Ok(known);
        }
        let mut velocities = known.map_or(vec![0.0; planned.len()], |[velocities, _]| velocities);
        for (name, velocity) in &self.velocities {
            let missing = || InputError::new(unknown("planned joint", name, planned.iter().map(String::as_str)));
            if velocity.is_nan() || velocity.abs() > MAX_MAGNITUDE {
                return Err(InputError::new(format!("`{name}` cannot have the velocity {velocity}")));
            }
            velocities[planned.iter().position(|it| it == name).ok_or_else(missing)?] = *velocity;
        }
        Ok(velocities.iter().any(|&it| it != 0.0).then(|| [velocities, vec![0.0; planned.len()]]))
    }
}

impl WorldState {
    /// Puts a movable or jointed body at a pose, with its passengers. A gripper that holds it stays where it is.
    fn put(&mut self, scene: &Scene, body: usize, pose: Pose) {
        let shift = pose * self.poses[body].inverse();
        self.passengers(scene, body).into_iter().for_each(|it| self.poses[it] = shift * self.poses[it]);
        self.poses[body] = pose;
        for (rig, gripper) in scene.rigs.iter().zip(&mut self.grippers) {
            if let Some(held) = gripper.attached.as_mut().filter(|it| it.body == body) {
                held.grasp = rig.tool_pose(&self.config).inv_mul(&pose);
            }
        }
    }
}
