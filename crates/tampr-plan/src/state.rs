//! Where everything is at one moment, and which atoms hold there.

use std::sync::Arc;

use smallvec::SmallVec;
use tampr_collision::{BodySet, Form};
use tampr_robot::Config;
use tampr_robot::math::Pose;
use tampr_scene::geometry::{LEVEL, Skin, is_near, way_up};
use tampr_scene::{Atom, Axis, Formula, POSE_DEGREES, POSE_GRACE, Scene};

use crate::closure;
use crate::support::{REGION_GRACE, RESTING_GAP, is_in, is_on, meets_top, supports_among};

/// A held body touches another from this near.
pub const TOUCH_GAP: f64 = 0.002;
/// How near each joint must be to a posture.
const POSTURE_GRACE: f64 = 0.001;

/// All that can change in a scene. Positions are relative to the robot's origin, as the scene's are.
#[derive(Clone, Debug, PartialEq)]
pub struct WorldState {
    /// The robot's planned joints.
    pub config: Config,
    /// One for each of the scene's grippers.
    pub grippers: SmallVec<[GripperState; 1]>,
    /// The value of each jointed body's joint.
    pub joints: SmallVec<[f64; 4]>,
    /// The pose of each movable body, and then of each jointed one.
    pub poses: Vec<Pose>,
    /// Each body that rests on a movable or jointed one, with that one. It rides along when that moves on its joint.
    pub supports: Vec<[usize; 2]>,
    /// The bodies in the bins that something has been dropped into. Their poses are guesses, so they may not be moved.
    pub dropped: Vec<usize>,
    /// Those of the user's facts that are true.
    pub facts: BodySet,
}

/// What one gripper is doing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct GripperState {
    /// The value of the joint that moves its fingers, or zero if it has none.
    pub fingers: f64,
    /// What it holds.
    pub attached: Option<Attachment>,
}

/// A body in a gripper.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Attachment {
    /// The body.
    pub body: usize,
    /// Its pose in the tool's frame.
    pub grasp: Pose,
}

impl WorldState {
    /// The state that a scene starts in.
    pub fn start(scene: &Scene) -> Self {
        let grippers = scene.rigs.iter().map(|rig| GripperState { fingers: rig.finger_start(), attached: None });
        let mut state = Self {
            config: scene.start.clone(),
            grippers: grippers.collect(),
            joints: scene.joints.iter().map(|joint| joint.start).collect(),
            poses: scene.bodies[..scene.posed_count()].iter().map(|body| body.pose).collect(),
            supports: Vec::new(),
            dropped: scene.measured.dropped.clone(),
            facts: scene.initial_facts.clone(),
        };
        if let Some((body, grasp)) = scene.held {
            let (rig, open) = (scene.rig(), state.grippers[0].fingers);
            let fingers = rig.closed_on(&scene.bodies[body], &grasp, open).unwrap_or(open);
            state.grippers[0] = GripperState { fingers, attached: Some(Attachment { body, grasp }) };
            state.poses[body] = rig.tool_pose(&state.config) * grasp;
        }
        state.resume(scene);
        state
    }

    /// Works out anew what rests on what, for a state whose poses were set from outside.
    pub fn find_supports(&mut self, scene: &Scene) {
        self.supports = supports_among(scene, &self.poses, &|body| self.is_held(body));
    }

    /// What each gripper holds, with that gripper's index.
    pub fn attachments(&self) -> impl Iterator<Item = (usize, Attachment)> {
        self.grippers.iter().enumerate().filter_map(|(index, gripper)| Some((index, gripper.attached?)))
    }

    /// Whether any gripper holds a body.
    pub fn is_held(&self, body: usize) -> bool {
        self.attachments().any(|(_, attachment)| attachment.body == body)
    }

    /// The pose of any body, fixed ones included.
    pub fn pose_of(&self, scene: &Scene, body: usize) -> Pose {
        self.poses.get(body).copied().unwrap_or(scene.bodies[body].pose)
    }

    /// The pose of a region's centre, which moves with its frame if it has one.
    pub fn region_pose(&self, scene: &Scene, region: usize) -> Pose {
        scene.regions[region].pose(|body| self.poses[body])
    }

    /// The robot's shapes, with every gripper's fingers where they are.
    pub fn robot_shapes(&self, scene: &Scene) -> Arc<tampr_collision::Robot> {
        let grippers = scene.rigs.iter().zip(&self.grippers);
        grippers.fold(scene.robot().shapes.clone(), |shapes, (rig, it)| rig.with_fingers_at(shapes, it.fingers))
    }

    /// The bodies that rest on `body`, directly or not.
    pub fn above(&self, body: usize) -> Vec<usize> {
        closure(body, self.supports.iter().map(|&[above, below]| [below, above]))
    }

    /// The bodies that `body` rests on, directly or not.
    pub fn below(&self, body: usize) -> Vec<usize> {
        closure(body, self.supports.iter().copied())
    }

    /// What is carried or pushed along with a body, if that is a container.
    pub fn contents(&self, scene: &Scene, body: usize) -> Vec<usize> {
        if scene.bodies[body].is_container { self.above(body) } else { Vec::new() }
    }

    /// The sum of the stated masses of what is in a body.
    pub fn mass_in(&self, scene: &Scene, body: usize) -> f64 {
        self.contents(scene, body).into_iter().filter_map(|it| scene.bodies[it].stated_mass()).sum()
    }

    /// The stated masses of a body and its contents together.
    pub fn laden_mass(&self, scene: &Scene, body: usize) -> f64 {
        scene.bodies[body].stated_mass().unwrap_or(0.0) + self.mass_in(scene, body)
    }

    /// Whether the stated masses of a body and its contents are more than the robot may lift.
    pub fn exceeds_payload(&self, scene: &Scene, body: usize) -> bool {
        self.laden_mass(scene, body) > scene.robot().payload
    }

    /// A body that rests or leans on `body`, and is not wholly in it. That has to go before `body` can be lifted or pushed.
    pub fn burden(&self, scene: &Scene, body: usize) -> Option<usize> {
        let regions = || (0..scene.regions.len()).filter(|&region| scene.regions[region].frame == Some(body));
        let is_inside = |above: usize| {
            scene.bodies[body].is_container
                && regions().any(|region| self.holds(scene, Atom::In { body: above, region }))
        };
        let contents = self.contents(scene, body);
        let needs_outside = |&it: &usize| {
            self.supports.iter().any(|&[above, below]| above == it && below != body && !contents.contains(&below))
                || !is_inside(it) && !self.unsteady(scene, &[it], 0.0).is_empty()
        };
        let on_top = self.supports.iter().find(|&&[above, below]| below == body && !is_inside(above));
        on_top.map(|&[above, _]| above).or_else(|| contents.iter().copied().find(needs_outside))
    }

    /// The movable bodies that the grippers hold, and what is in those.
    pub fn carried(&self, scene: &Scene) -> impl Iterator<Item = usize> {
        let held = self.attachments().map(|(_, it)| it.body).filter(|&body| body < scene.movable_count);
        held.flat_map(|body| self.contents(scene, body).into_iter().chain([body]))
    }

    /// A container and what is in it as one shape, made of each body's `form`. There is none if it has nothing in it.
    pub fn laden_form(&self, scene: &Scene, body: usize, form: impl Fn(usize) -> Form) -> Option<Form> {
        let contents = self.contents(scene, body);
        let part = |&other: &usize| (form(other), self.poses[body].inv_mul(&self.poses[other]));
        contents.first().map(|_| Form::join(contents.iter().chain([&body]).map(part)))
    }

    /// The bodies that move when a joint does, besides its own: those that rest on it or are jointed to it, and so on.
    pub fn riders(&self, scene: &Scene, joint: usize) -> Vec<usize> {
        let mounted = scene.joints.iter().filter_map(|it| Some([scene.joints[it.parent?].body, it.body]));
        let resting = self.supports.iter().map(|&[above, below]| [below, above]);
        closure(scene.joints[joint].body, resting.chain(mounted))
    }

    /// What moves along with a body: its riders if it is jointed, and else its contents.
    pub fn passengers(&self, scene: &Scene, body: usize) -> Vec<usize> {
        scene.joint_of(body).map_or_else(|| self.contents(scene, body), |joint| self.riders(scene, joint))
    }

    /// The joint that a body rides on, as a cup does in a drawer.
    pub fn carrier(&self, scene: &Scene, body: usize) -> Option<usize> {
        scene.joints.first().and_then(|_| self.below(body).into_iter().find_map(|below| scene.joint_of(below)))
    }

    /// Whether a body is on a self-closing joint that is not closed, so that it may not be let go.
    pub fn would_swing_shut(&self, scene: &Scene, body: usize) -> bool {
        scene
            .joint_of(body)
            .is_some_and(|it| scene.joints[it].is_self_closing && !scene.joints[it].is_closed(self.joints[it]))
    }

    /// Whether an atom is true.
    pub fn holds(&self, scene: &Scene, atom: Atom) -> bool {
        let is_free = |joint: usize| !self.is_held(scene.joints[joint].body);
        match atom {
            Atom::In { body, region } if scene.regions[region].drop.is_some() => {
                !self.is_held(body) && self.lies_in(scene, body, region)
            }
            Atom::In { body, .. } | Atom::On { body, .. } | Atom::At { body, .. } | Atom::Up { body, .. } => {
                !self.is_held(body) && self.would_hold(scene, atom, &self.poses[body])
            }
            Atom::HeldAt { body, .. } | Atom::Touches { body, .. } => {
                self.is_held(body) && self.would_hold(scene, atom, &self.poses[body])
            }
            Atom::RobotIn { .. } | Atom::ToolAt { .. } | Atom::RobotAt { .. } => {
                self.would_hold_at(scene, atom, &self.config)
            }
            Atom::Holding { body } => self.is_held(body),
            Atom::HandEmpty => self.grippers.iter().any(|gripper| gripper.attached.is_none()),
            Atom::RestsOn { body, below } => self.supports.contains(&[body, below]),
            Atom::Closed { joint } => is_free(joint) && scene.joints[joint].is_closed(self.joints[joint]),
            Atom::Open { joint } => is_free(joint) && scene.joints[joint].is_open(self.joints[joint]),
            Atom::JointAt { joint, stop } => scene.joints[joint].nearest_stop(self.joints[joint]) == stop,
            Atom::Fact(fact) => self.facts.contains(fact),
        }
    }

    /// Whether an atom about where a body is would hold with that body at `pose`.
    pub fn would_hold(&self, scene: &Scene, atom: Atom, pose: &Pose) -> bool {
        let bodies = &scene.bodies;
        match atom {
            Atom::In { body, region } if scene.regions[region].drop.is_some() => {
                self.landing(scene, body, pose, region).is_some()
            }
            Atom::In { body, region } => {
                is_in(&bodies[body], pose, scene.regions[region].size, &self.region_pose(scene, region))
            }
            Atom::On { body, below } => {
                let can_support = below != body && !self.is_held(below) && bodies[below].is_stackable;
                let is_bridging = || self.resting(scene, body, pose).bridged.contains(&below);
                can_support
                    && (is_on(&bodies[body], pose, &bodies[below], &self.poses[below])
                        || meets_top(&bodies[body], pose, &bodies[below], &self.poses[below]) && is_bridging())
            }
            Atom::Up { axis, .. } => way_up(pose).dot(&Axis::unit(axis)) >= LEVEL,
            Atom::HeldAt { pose: wanted, .. } => is_near(pose, &scene.poses[wanted].1, POSE_GRACE, POSE_DEGREES),
            Atom::Touches { body, other } => {
                let [own, theirs] = [(body, *pose), (other, self.pose_of(scene, other))]
                    .map(|(it, at)| bodies[it].form(Skin::None).at(&at));
                let exists = scene.conditional_bodies(&self.facts, false).all(|absent| absent != other);
                body != other && exists && own.is_within(&theirs, TOUCH_GAP)
            }
            Atom::At { pose: wanted, .. } => {
                // A body that is released at the pose then settles onto its support, which does not count against it.
                let wanted = &scene.poses[wanted].1;
                let settled = (wanted.translation.z - pose.translation.z).clamp(0.0, *RESTING_GAP.end());
                is_near(&(Pose::translation(0.0, 0.0, settled) * pose), wanted, POSE_GRACE, POSE_DEGREES)
            }
            _ => false,
        }
    }

    /// Whether an atom about where the robot is would hold with the robot at `config`.
    pub fn would_hold_at(&self, scene: &Scene, atom: Atom, config: &[f64]) -> bool {
        match atom {
            Atom::ToolAt { pose } => scene
                .rigs
                .iter()
                .any(|rig| is_near(&rig.tool_pose(config), &scene.poses[pose].1, POSE_GRACE, POSE_DEGREES)),
            Atom::RobotAt { posture } => {
                let mut wanted: Config = scene.postures[posture].1.clone();
                scene.kinematics().unwind(&mut wanted, config);
                wanted.iter().zip(config).all(|(wanted, value)| (wanted - value).abs() <= POSTURE_GRACE)
            }
            Atom::RobotIn { region } => {
                let is_in = |base: &[f64]| {
                    let local =
                        self.region_pose(scene, region).inverse_transform_point(&[base[0], base[1], 0.0].into());
                    (0..2).all(|axis| local[axis].abs() <= scene.regions[region].size[axis] / 2.0 + REGION_GRACE)
                };
                let mut mobile = scene.arms.iter().filter(|arm| arm.rig.kinematics().is_mobile());
                scene.kinematics().is_mobile() && is_in(config) || mobile.any(|arm| is_in(&arm.config(config)))
            }
            _ => false,
        }
    }

    /// Whether a formula is true.
    pub fn satisfies(&self, scene: &Scene, formula: &Formula) -> bool {
        formula.holds(&|atom| self.holds(scene, atom))
    }

    /// The first conjunct of a formula that is false.
    pub fn unmet<'f>(&self, scene: &Scene, formula: &'f Formula) -> Option<&'f Formula> {
        formula.conjuncts().into_iter().find(|part| !self.satisfies(scene, part))
    }
}
