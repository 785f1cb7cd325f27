//! The rules for what happens at the end of a motion: fingers that move, a grasp, a release, and the user's actions.

use std::borrow::Cow;

use tampr_collision::{Clearance, Party, audit};
use tampr_robot::Config;
use tampr_scene::geometry::Grasps;
use tampr_scene::{LIMIT_GRACE, Scene};

use super::surroundings::{Surroundings, appearing_contact};
use super::violation::{Contact, ContactTime, Violation, ViolationKind};
use crate::{Attachment, Event, Step, UNKNOWN_POSE, WorldState};

/// At a grasp both jaws are within this of the body.
const CLOSED_GAP: f64 = 0.0015;
/// How far a step's `width` may be from the body's.
const WIDTH_GRACE: f64 = 0.002;

/// The state just before an event.
pub(super) struct Rules<'a> {
    pub(super) scene: &'a Scene,
    pub(super) state: &'a WorldState,
    pub(super) surroundings: &'a Surroundings,
    pub(super) step: &'a Step,
}

impl Rules<'_> {
    /// Where the plan only `implies_fingers`, their travel must still be clear, but it is not at fault for where they stop.
    pub(super) fn check(&self, event: Event, implies_fingers: bool) -> Result<(), Violation> {
        match event {
            Event::Fingers { gripper, value } => self.check_fingers(gripper, value, implies_fingers),
            Event::Attach { gripper, body } => self.check_attach(gripper, body, implies_fingers),
            Event::Release { gripper, .. } => self.check_release(gripper, implies_fingers),
            Event::Rule(rule) => self.check_rule(rule),
        }
    }

    fn check_fingers(&self, gripper: usize, value: f64, is_implied: bool) -> Result<(), Violation> {
        let (scene, own) = (self.scene, &self.state.grippers[gripper]);
        let Some(fingers) = &scene.rigs[gripper].fingers else {
            return Err(Violation::new(ViolationKind::Malformed, "it has `fingers`, but no joint moves the gripper's"));
        };
        let is_partial = self.step.attach.is_none() && (value - fingers.open()).abs() > LIMIT_GRACE;
        if scene.rigs[gripper].gripper.is_binary && is_partial && !is_implied {
            let cause = format!("it opens the fingers only to {value}, but the gripper is `binary`");
            return Err(Violation::new(ViolationKind::Grasp, cause));
        }
        if !(fingers.limits[0] - LIMIT_GRACE..=fingers.limits[1] + LIMIT_GRACE).contains(&value) {
            let cause = format!("it has `{}` at {value}, outside its limits", fingers.joint);
            return Err(Violation::new(ViolationKind::JointLimit, cause));
        } else if own.attached.is_some() && self.step.release.is_none() && value != own.fingers {
            return Err(Violation::new(ViolationKind::Grasp, "the fingers move while they hold something"));
        }
        // The fingers must not pass through the body that they take or let go of, either.
        let mut others = self.surroundings.resting.clone();
        others.extend(self.state.carried(scene).chain(own.attached.map(|it| it.body)).filter(|_| !is_implied));
        // The other grippers' fingers count where they are now.
        let beside = scene.rigs.iter().zip(&self.state.grippers).enumerate().filter(|(other, _)| *other != gripper);
        let moved = beside.filter_map(|(_, (rig, it))| {
            Some((rig.fingers.as_ref().filter(|own| own.start != it.fingers)?, it.fingers))
        });
        let moving = moved
            .fold(Cow::Borrowed(&fingers.moving), |shapes, (other, value)| Cow::Owned(other.reshaped(&shapes, value)));
        let ends: [Config; 2] =
            [own.fingers, value].map(|end| self.state.config.iter().copied().chain([end]).collect());
        let among = (&self.surroundings.obstacles, &others);
        let Some(hit) = audit::motion(&moving, None, among, &Clearance::default(), [&ends[0], &ends[1]]) else {
            return Ok(());
        };
        let [first, second] = hit.parties.map(|party| scene.describe(party, None));
        let contact = Contact { parties: hit.parties, moment: ContactTime::Fingers { fraction: hit.fraction } };
        let violation = Violation::new(ViolationKind::Collision, format!("{first} hits {second}, {}", contact.moment));
        Err(Violation { contact: Some(Box::new(contact)), ..violation })
    }

    fn check_attach(&self, gripper: usize, body: usize, implies_fingers: bool) -> Result<(), Violation> {
        let (scene, state, rig, shape) = (self.scene, self.state, &self.scene.rigs[gripper], &self.scene.bodies[body]);
        let (name, name_of) = (&shape.name, |other: usize| &scene.bodies[other].name);
        let fault = |kind, cause: String| Err(Violation::new(kind, format!("`{name}` {cause}")));
        if let Some(Attachment { body: held, .. }) = state.grippers[gripper].attached {
            return fault(ViolationKind::Grasp, format!("cannot be picked up while `{}` is held", name_of(held)));
        }
        if body < scene.movable_count && !state.is_held(body) {
            if state.dropped.contains(&body) {
                return fault(ViolationKind::Grasp, format!("cannot be picked up, since {UNKNOWN_POSE}"));
            } else if let Some(above) = state.burden(scene, body) {
                return fault(
                    ViolationKind::Support,
                    format!("cannot be picked up while `{}` rests on it", name_of(above)),
                );
            } else if let Some(other) = state.toppled_by_lifting(scene, body) {
                return fault(
                    ViolationKind::Support,
                    format!("cannot be picked up, since `{}` would topple", name_of(other)),
                );
            } else if state.exceeds_payload(scene, body) {
                return fault(ViolationKind::Grasp, "is heavier than the robot's `payload`".to_owned());
            }
        }
        let grasp = rig.tool_pose(&state.config).inv_mul(&state.poses[body]);
        let width = match rig.grip(shape, &grasp.inverse()) {
            Ok(width) => width,
            Err(cause) => return fault(ViolationKind::Grasp, format!("is not grasped: {cause}")),
        };
        // A listed grasp is taken on trust, wherever the fingers are.
        let needs_fingers = !implies_fingers && !matches!(shape.grasps, Grasps::Listed(_));
        if needs_fingers && self.jaws_within(gripper, body, CLOSED_GAP).is_some_and(|jaws| jaws < 2) {
            return fault(ViolationKind::Grasp, "is not grasped: the fingers have not closed on it".to_owned());
        }
        match (self.step.width, width) {
            (Some(said), Some(width)) if (said - width).abs() > WIDTH_GRACE => {
                fault(ViolationKind::Label, format!("is {width:.4} m wide there, but the step's `width` is {said}"))
            }
            (Some(_), None) if !rig.is_parallel() => {
                fault(ViolationKind::Label, "is held with no fingers, but the step has a `width`".to_owned())
            }
            _ => Ok(()),
        }
    }

    fn check_release(&self, gripper: usize, implies_fingers: bool) -> Result<(), Violation> {
        let (scene, state) = (self.scene, self.state);
        let Some(Attachment { body, .. }) = state.grippers[gripper].attached else { return Ok(()) };
        let grasp = scene.rigs[gripper].tool_pose(&state.config).inv_mul(&state.poses[body]);
        let name = &scene.bodies[body].name;
        if !implies_fingers
            && !scene.rigs[gripper].has_let_go(&scene.bodies[body], &grasp, state.grippers[gripper].fingers)
        {
            return Err(Violation::new(ViolationKind::Grasp, format!("the fingers have not let `{name}` go")));
        }
        let is_shared = state.attachments().any(|(other, it)| other != gripper && it.body == body);
        if !is_shared && state.would_swing_shut(scene, body) {
            return Err(Violation::new(
                ViolationKind::Support,
                format!("`{name}` is let go while it is open, but is `self_closing`"),
            ));
        }
        let is_kept = body >= scene.movable_count || is_shared;
        if !is_kept && state.would_fall_onto_robot(scene, body) {
            return Err(Violation::new(
                ViolationKind::Collision,
                format!("the released `{name}` falls onto the robot"),
            ));
        }
        match if is_kept { None } else { state.release_fault(scene, body, &state.poses[body], 0.0) } {
            Some(cause) => Err(Violation::new(ViolationKind::Support, format!("the released `{name}` {cause}"))),
            None => Ok(()),
        }
    }

    fn check_rule(&self, rule: usize) -> Result<(), Violation> {
        let (scene, state, Surroundings { obstacles, resting, .. }) = (self.scene, self.state, self.surroundings);
        if let Some(part) = state.unmet(scene, &scene.rules[rule].precondition) {
            let cause = format!("it needs {}, which is false", part.text(scene));
            return Err(Violation::new(ViolationKind::Precondition, cause));
        }
        let mut after = state.clone();
        after.trigger(scene, Event::Rule(rule));
        for body in scene.conditional_bodies(&after.facts, true).filter(|&body| !resting.contains(body)) {
            let (loose, shapes) =
                (obstacles.set_of(resting.ones().take_while(|&it| !scene.is_fixed(it))), state.robot_shapes(scene));
            let loads =
                self.surroundings.loads(scene, state, &shapes).into_iter().map(|(_, it, load)| Some((it.body, load)));
            for (held, load) in [None].into_iter().chain(loads).map(Option::unzip) {
                if let Some(party) =
                    appearing_contact((obstacles, &loose), body, &shapes, (&state.config, load.as_ref()))
                {
                    let [appearing, there] = [Party::Body(body), party].map(|it| scene.describe(it, held));
                    return Err(Violation::new(
                        ViolationKind::Collision,
                        format!("{appearing} appears where {there} is"),
                    ));
                }
            }
        }
        Ok(())
    }

    /// How many of a gripper's two jaws are within `gap` of a body, if it has fingers that move.
    fn jaws_within(&self, gripper: usize, body: usize, gap: f64) -> Option<usize> {
        let (rig, state) = (&self.scene.rigs[gripper], self.state);
        let grasp = rig.tool_pose(&state.config).inv_mul(&state.poses[body]);
        rig.fingers
            .as_ref()
            .map(|_| rig.jaws_within(&self.scene.bodies[body], &grasp, state.grippers[gripper].fingers, gap))
    }
}
