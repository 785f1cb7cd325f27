//! A world with a truth that only its cameras give away.

use nalgebra::UnitQuaternion;
use rand::seq::{IndexedRandom, IteratorRandom};
use rand::{RngExt, SeedableRng};
use rand_distr::{StandardNormal, UnitDisc};
use tampr_plan::Step;
use tampr_robot::InputError;
use tampr_robot::math::{Pose, Vector};
use tampr_scene::{Scene, Uncertainty};
use tampr_search::Rng;

use crate::belief::no_room;
use crate::setting::{Layout, Setting, Situation, in_words};
use crate::sight::{Eye, View};
use crate::{Chronicle, Detection, Ending, Episode, Observation, World, WorldError};

/// How many poses are drawn for a hidden body, and for one that is to be moved.
const HIDING_TRIES: usize = 10_000;
const MOVING_TRIES: usize = 32;
/// How far a released body may fall, or overhang a region and still come to rest at its height.
const FALL: f64 = 0.02;
/// Tells this generator from that of an executive with the same seed.
const STREAM: u64 = 0x9e37_79b9_7f4a_7c15;

/// A kinematic simulation of a scene, with all the trouble that its [`Uncertainty`](tampr_scene::Uncertainty) allows.
///
/// Each motion is checked on the true shapes, by the rules of a valid plan. Any collision ends the episode.
#[derive(Clone, Debug)]
pub struct Simulation {
    setting: Setting,
    eyes: Vec<Eye>,
    rng: Rng,
    truth: Situation,
    /// The truth at the start and after each step.
    history: Vec<Situation>,
    /// The gripper that took the last step.
    gripper: usize,
    mishap: Option<Mishap>,
}

/// A step broke a rule in the true scene, as by a collision.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Mishap(String);

impl Simulation {
    /// Draws the pose of each hidden body from its places, by their odds. The other bodies are where the scene says.
    pub fn new(scene: &Scene, seed: u64) -> Result<Self, InputError> {
        let (setting, mut rng) = (Setting::new(scene), Rng::seed_from_u64(seed ^ STREAM));
        let mut truth = setting.start();
        let (mut layout, robot) = (Layout::new(&setting, &truth, &[]), setting.robot_in(&truth));
        for body in 0..truth.poses.len() {
            let places = setting.places(body);
            let Ok(&(place, _)) = places.choose_weighted(&mut rng, |(_, odds)| *odds) else { continue };
            let mut poses = (0..HIDING_TRIES).filter_map(|_| setting.pose_on(&truth, body, place, rng.random()));
            let pose =
                poses.find(|pose| layout.has_room(body, pose, &robot)).ok_or_else(|| no_room(&setting, body, place))?;
            layout.put(body, &pose);
            truth.poses[body] = Some(pose);
        }
        Ok(Self {
            eyes: Eye::all(&setting),
            setting,
            rng,
            history: vec![truth.clone()],
            truth,
            gripper: 0,
            mishap: None,
        })
    }

    /// Whether the goal truly holds, and nothing has collided.
    pub fn is_success(&self) -> bool {
        self.mishap.is_none() && self.setting.is_done(&self.truth)
    }

    /// Why an episode in this world is no success, if it is none.
    pub fn failure(&self, episode: &Episode) -> Option<String> {
        match episode.ending {
            Ending::Done if self.is_success() => None,
            Ending::Done => Some("the goal is believed to hold, but it does not".to_owned()),
            ref ending => Some(ending.to_string()),
        }
    }

    /// Where a movable body truly is.
    pub fn pose(&self, body: &str) -> Result<Pose, InputError> {
        let pose = self.setting.whereabouts(&self.truth, self.setting.body_named(body)?);
        Ok(Pose::from(self.setting.origin()) * pose.unwrap_or_default())
    }

    /// What a replay of an episode in this world shows, with the bodies where they truly were.
    pub fn chronicle(&self, episode: &Episode) -> Chronicle {
        episode.retold(&self.history, self.failure(episode))
    }

    /// Makes the scene's poses as wrong as one detection is, which is what an executive takes them to be.
    pub(crate) fn shaken(mut self) -> Self {
        for body in 0..self.truth.poses.len() {
            self.slide(body, |model, pose, rng| {
                let mut other = measured(model, pose, rng);
                other.translation.z = pose.translation.z;
                other
            });
        }
        Self { history: vec![self.truth.clone()], ..self }
    }

    pub(crate) fn truth(&self) -> &Situation {
        &self.truth
    }

    fn take(&mut self, step: &Step) -> Result<(), WorldError> {
        if self.setting.is_team() {
            self.take_in_team(step)?
        } else {
            self.take_alone(step)?
        }
        if step.path.len() > 1 && self.rng.random_bool(self.setting.scene().uncertainty.move_rate) {
            self.disturb();
        }
        Ok(())
    }

    fn take_in_team(&mut self, step: &Step) -> Result<(), Mishap> {
        let slips = step.attach.is_some() && self.rng.random_bool(self.setting.scene().uncertainty.grasp_failure_rate);
        let outcome = self.setting.outcome(&self.truth, step, slips);
        self.truth = outcome.map_err(|violation| self.mishap.insert(Mishap(in_words(&violation))).clone())?;
        self.gripper = self.setting.gripper_of(step);
        Ok(())
    }

    fn take_alone(&mut self, step: &Step) -> Result<(), WorldError> {
        let (setting, truth, model) = (&self.setting, &mut self.truth, &self.setting.scene().uncertainty);
        let end = step.path.last().map_or(Ok(truth.exit[0].clone()), |end| setting.inward(end))?;
        let is_jointed = |name: &&String| setting.scene().joints.iter().any(|joint| setting.name(joint.body) == *name);
        let wanted =
            step.attach.as_ref().filter(|name| !is_jointed(name)).map(|name| setting.body_named(name)).transpose()?;
        let tool = setting.tool_pose(&end);
        let closed = wanted.and_then(|body| Some((body, setting.closed_on(body, &truth.poses[body]?, &tool)?)));
        if let Some((body, pose)) = closed.filter(|_| setting.grips_by_contact()) {
            truth.poses[body] = Some(pose);
        }
        if let Some(fault) = setting.fault(truth, &[], step) {
            return Err(Box::new(self.mishap.insert(Mishap(fault)).clone()));
        }
        setting.apply_effects(truth, step);
        truth.exit = vec![end];
        let is_free = |&(body, pose): &(usize, Pose)| setting.shift(&mut truth.clone(), body, pose).len() == 1;
        if let Some((body, pose)) = closed.filter(|it| truth.held.is_none() && is_free(it))
            && !self.rng.random_bool(model.grasp_failure_rate)
        {
            (truth.poses[body], truth.held) = (None, Some((body, tool.inv_mul(&pose))));
        }
        if let Some((body, grasp)) = truth.held.take_if(|_| step.release.is_some()) {
            truth.poses[body] = Some(setting.settle(truth, body, &(tool * grasp), FALL));
        }
        Ok(())
    }

    /// Slides one of the bodies at rest.
    fn disturb(&mut self) -> Option<()> {
        let body =
            (0..self.truth.poses.len()).filter(|&body| self.truth.poses[body].is_some()).choose(&mut self.rng)?;
        self.slide(body, |model, pose, rng| {
            let [x, y]: [f64; 2] = rng.sample(UnitDisc);
            Pose::from(Vector::new(x, y, 0.0) * model.move_distance) * pose
        })
    }

    /// Slides a body, with what is on it, to a free spot on the same support that `draw` gives.
    fn slide(&mut self, body: usize, draw: impl Fn(&Uncertainty, &Pose, &mut Rng) -> Pose) -> Option<()> {
        let (setting, truth, pose) = (&self.setting, &self.truth, self.truth.poses[body]?);
        let (support, robot) = (setting.support(truth, body, &pose)?, setting.robot_in(truth));
        self.truth = (0..MOVING_TRIES).find_map(|_| {
            let slid = draw(&setting.scene().uncertainty, &pose, &mut self.rng);
            let mut next = truth.clone();
            let (moved, layout) = (setting.shift(&mut next, body, slid), Layout::new(setting, &next, &[]));
            let is_free = moved.iter().all(|(body, pose)| layout.has_room(*body, pose, &robot));
            (is_free && setting.rests_on(truth, body, &slid, support)).then_some(next)
        })?;
        Some(())
    }
}

/// A pose with the noise of one detection.
fn measured(model: &Uncertainty, pose: &Pose, rng: &mut Rng) -> Pose {
    let [x, y, z, yaw]: [f64; 4] = [(); 4].map(|()| rng.sample(StandardNormal));
    let position = pose.translation.vector + Vector::new(x, y, z) * model.position_noise;
    Pose::from_parts(
        position.into(),
        UnitQuaternion::from_euler_angles(0.0, 0.0, yaw * model.yaw_noise) * pose.rotation,
    )
}

impl World for Simulation {
    fn observe(&mut self) -> Result<Observation, WorldError> {
        let (setting, truth, model) = (&self.setting, &self.truth, &self.setting.scene().uncertainty);
        let (layout, view) = (Layout::new(setting, truth, &[]), View::of(setting, &self.eyes, truth));
        let detections = truth.poses.iter().enumerate().filter_map(|(body, pose)| {
            let pose = pose.filter(|pose| view.sees(&layout, body, setting.centre(body, pose)))?;
            let pose = Pose::from(setting.origin()) * measured(model, &pose, &mut self.rng);
            let detection = Detection { body: setting.name(body).to_owned(), pose };
            (!self.rng.random_bool(model.miss_rate)).then_some(detection)
        });
        Ok(Observation {
            detections: detections.collect(),
            config: setting.outward(&truth.exit[0]),
            is_holding: truth.held.is_some()
                || truth.handled.is_some()
                || truth.grippers.get(self.gripper).is_some_and(|it| it.attached.is_some()),
        })
    }

    fn execute(&mut self, step: &Step) -> Result<(), WorldError> {
        let outcome = self.mishap.clone().map_or_else(|| self.take(step), |mishap| Err(mishap.into()));
        self.history.push(self.truth.clone());
        outcome
    }
}
