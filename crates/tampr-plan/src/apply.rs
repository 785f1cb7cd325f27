//! What a step does to the world. This is the only place that says so.

use smallvec::SmallVec;
use tampr_motion::Path;
use tampr_robot::math::Pose;
use tampr_robot::{Config, interpolate};
use tampr_scene::Scene;

use crate::{Attachment, WorldState};

/// A line is never cut into more pieces than this. A grasp that would need more slips long before its end.
pub(crate) const MOST_PIECES: f64 = 4096.0;

/// A step in the scene's own terms: a motion, and then events in order.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Segment {
    /// Waypoints joined by straight lines. It may be empty.
    pub path: Path,
    /// The body that is pushed along meanwhile.
    pub pushed: Option<usize>,
    /// The gripper that takes the step.
    pub gripper: usize,
    /// What happens at the path's end.
    pub events: SmallVec<[Event; 2]>,
}

/// Something that happens while the robot stands still.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs)]
pub enum Event {
    /// A gripper's fingers move until their joint has this value.
    Fingers { gripper: usize, value: f64 },
    /// A gripper takes hold of a body. A movable one then moves with the tool, and a jointed one as near as it can.
    Attach { gripper: usize, body: usize },
    /// A gripper lets go. Unless another gripper has the body, it rests on what is under it, and if it `settles` it first
    /// drops onto that. Over a bin, it always falls in.
    Release { gripper: usize, settles: bool },
    /// One of the scene's own actions changes the user's facts.
    Rule(usize),
}

impl WorldState {
    /// Takes a step. It does not ask whether the step is valid: the [checker](crate::PlanChecker) does.
    pub fn apply(&mut self, scene: &Scene, segment: &Segment) {
        self.travel(scene, segment);
        segment.events.iter().for_each(|&event| self.trigger(scene, event));
    }

    /// The first half of [`apply`](Self::apply): the motion.
    pub fn travel(&mut self, scene: &Scene, segment: &Segment) {
        if let Some((body, end)) = segment.pushed.zip(segment.path.last()) {
            self.move_body(scene, body, Pose::from(self.push_to(&scene.rigs[segment.gripper], end)) * self.poses[body]);
        }
        self.follow(scene, &segment.path);
    }

    /// Puts a movable body at a pose, with what is in it.
    pub(crate) fn move_body(&mut self, scene: &Scene, body: usize, pose: Pose) {
        for inside in self.contents(scene, body) {
            self.poses[inside] = pose * self.poses[body].inv_mul(&self.poses[inside]);
        }
        self.poses[body] = pose;
    }

    /// Moves the robot along a path, with all that it holds.
    pub fn follow(&mut self, scene: &Scene, path: &[Config]) {
        let Some(end) = path.last() else { return };
        let start = std::mem::replace(&mut self.config, end.clone());
        for (gripper, Attachment { body, grasp }) in self.attachments().collect::<SmallVec<[_; 2]>>() {
            let rig = &scene.rigs[gripper];
            let Some(joint) = scene.joint_of(body) else {
                self.move_body(scene, body, rig.tool_pose(end) * grasp);
                continue;
            };

            // A hinge is followed in small pieces, since it may turn further than half a turn in all.
            let (model, mut value, mut pose) = (&scene.joints[joint], self.joints[joint], self.poses[body]);
            let pieces = std::iter::once(&start).chain(path).zip(path).flat_map(|(from, to)| {
                let count = turning_pieces(from, to);
                (1..=count as usize).map(move |piece| interpolate(from, to, piece as f64 / count))
            });
            for config in pieces {
                let change = model.change_towards(&grasp.inverse(), &pose.inv_mul(&rig.tool_pose(&config)));
                let next = (value + change).clamp(model.range[0], model.range[1]);
                (value, pose) = (next, pose * model.motion(next - value));
            }
            self.set_joint(scene, joint, value);
        }
    }

    /// The second half of [`apply`](Self::apply), for one event.
    pub fn trigger(&mut self, scene: &Scene, event: Event) {
        match event {
            Event::Fingers { gripper, value } => self.grippers[gripper].fingers = value,
            Event::Attach { gripper, body } => {
                let grasp = scene.rigs[gripper].tool_pose(&self.config).inv_mul(&self.poses[body]);
                self.grippers[gripper].attached = Some(Attachment { body, grasp });
                self.supports.retain(|&[above, _]| above != body);
            }
            Event::Release { gripper, settles } => {
                let released = self.grippers[gripper].attached.take().map(|attachment| attachment.body);
                if let Some(body) = released.filter(|&body| body < scene.movable_count && !self.is_held(body)) {
                    self.set_down(scene, body, settles);
                }
            }
            Event::Rule(rule) => {
                // Conditions are judged before any effect, and a fact that is both added and deleted is added.
                let effects =
                    scene.rules[rule].effects.iter().filter(|(.., condition)| self.satisfies(scene, condition));
                let mut changes: Vec<(bool, usize)> = effects.map(|&(fact, value, _)| (value, fact)).collect();
                changes.sort_unstable();
                changes.into_iter().for_each(|(value, fact)| self.facts.set(fact, value));
            }
        }
    }

    /// Moves a jointed body to a value, with all that rides on it.
    pub fn set_joint(&mut self, scene: &Scene, joint: usize, value: f64) {
        let body = scene.joints[joint].body;
        let pose = self.joint_pose(scene, joint, value);
        let shift = pose * self.poses[body].inverse();
        for rider in self.riders(scene, joint) {
            self.poses[rider] = shift * self.poses[rider];
        }
        (self.poses[body], self.joints[joint]) = (pose, value);
    }

    /// Where a jointed body would be at a value of its joint.
    pub fn joint_pose(&self, scene: &Scene, joint: usize, value: f64) -> Pose {
        let joint = &scene.joints[joint];
        let mount = joint.parent.map_or(Pose::identity(), |parent| scene.jointed_pose(parent, &self.joints));
        joint.pose(&mount, value)
    }

    fn set_down(&mut self, scene: &Scene, body: usize, settles: bool) {
        if let Some(fall) = self.fall(scene, body, &self.poses[body]) {
            return self.drop_into(scene, body, fall);
        }
        let resting = self.resting(scene, body, &self.poses[body]);
        // A robot that cannot lift leaves a body at the height where it took it, and must find it there again.
        if let Some(height) =
            resting.height.filter(|_| settles && scene.rigs.iter().any(|it| it.range.height.is_none()))
        {
            let rise = height - scene.bodies[body].heights(&self.poses[body])[0];
            self.move_body(scene, body, Pose::translation(0.0, 0.0, rise) * self.poses[body]);
        }
        self.supports.extend(resting.supports.into_iter().map(|below| [body, below]));
        // It may also have been slid in under another.
        let (shape, pose) = (&scene.bodies[body], self.poses[body]);
        let top = shape.heights(&pose)[1];
        for other in (0..scene.movable_count).filter(|&other| other != body && !self.is_held(other)).collect::<Vec<_>>()
        {
            let (upper, at) = (&scene.bodies[other], &self.poses[other]);
            let is_near =
                (upper.middle(at) - shape.middle(&pose)).norm() <= (upper.diameter() + shape.diameter()) / 2.0;
            if is_near
                && crate::RESTING_GAP.contains(&(upper.heights(at)[0] - top))
                && self.resting(scene, other, at).supports.contains(&body)
            {
                self.supports.push([other, body]);
            }
        }
    }
}

/// How many pieces a line is cut into so that the tool turns by less than a radian in each.
pub(crate) fn turning_pieces(from: &[f64], to: &[f64]) -> f64 {
    let turn: f64 = from.iter().zip(to).map(|(from, to)| (to - from).abs()).sum();
    turn.ceil().clamp(1.0, MOST_PIECES)
}
