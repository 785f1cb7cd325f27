//! What a step meets when it is taken: bodies on its way, and the one between its fingers.

use tampr_plan::{PlanChecker, Step, StepReader, Violation, WorldState};
use tampr_robot::math::{Pose, Vector};
use tampr_scene::{Grip, Scene};

use super::{Fog, Setting, Situation};

/// How far a suction cup or a hitch pulls a body in, or pushes it back.
pub(crate) const CONTACT_GIVE: f64 = 0.01;
const CONTACT_GAP: f64 = 0.001;
const BISECTIONS: usize = 24;

/// The fault of a step that was checked alone, so that it has no number.
pub(crate) fn in_words(Violation { message, .. }: &Violation) -> String {
    message.strip_prefix("step 1 ").unwrap_or(message).to_owned()
}

impl Setting {
    /// The first of the format's rules that a step breaks, by its motion, its action or its fingers' travel. Like the
    /// checker of plans, it tests the whole of each on the exact shapes. Grasping and releasing are not judged.
    pub fn fault(&self, situation: &Situation, fog: &Fog, step: &Step) -> Option<String> {
        let scene = Scene { clearance: None, ..self.started_in(situation, fog) };
        let fault = |state: WorldState, part: &Step| {
            let reader = StepReader::new(&scene, &scene.joints(), std::slice::from_ref(part)).ok()?;
            Some(in_words(&PlanChecker::new(&scene, state, reader, &|_| Ok(())).take(part).err()?))
        };
        let mut motion = Step::new(&step.action, step.kind);
        (motion.path, motion.trajectory, motion.push) = (step.path.clone(), step.trajectory.clone(), step.push.clone());
        let before = self.state(situation);
        let fingers = before.grippers[0].fingers;
        fault(before, &motion).or_else(|| {
            let mut travel = Step::new(&step.action, step.kind);
            travel.fingers = Some(step.fingers?);
            let mut after = situation.clone();
            self.apply_effects(&mut after, &motion);
            after.exit = step.path.last().map_or(Some(after.exit), |end| Some(vec![self.inward(end).ok()?]))?;
            (after.opening, after.held, after.handled) = (fingers, None, None);
            // Fingers centre the movable body that they close on, so only the other bodies can be in their way.
            let target = step.attach.as_ref().or(step.release.as_ref()).and_then(|name| self.body_named(name).ok());
            target.into_iter().for_each(|body| after.poses[body] = None);
            fault(self.state(&after), &travel)
        })
    }

    /// Where a body at `pose` is once a gripper at `tool` has closed on it, unless it is missed. Fingers centre a body
    /// between them, and a contact tool slides it to its face.
    pub fn closed_on(&self, body: usize, pose: &Pose, tool: &Pose) -> Option<Pose> {
        let (gripper, point, placed) = (&self.scene.rig().gripper, tool.translation.vector, self.placed(body, pose));
        // How far from the tool point the body begins, for a ray that comes in along `direction` from `reach` away.
        let surface = |direction: Vector, reach: f64| {
            let meets = |end: f64| placed.meets_segment([point - direction * reach, point + direction * end], 0.0);
            let halve = |[short, long]: [f64; 2], _| {
                let middle = (short + long) / 2.0;
                if meets(middle) { [short, middle] } else { [middle, long] }
            };
            (meets(reach) && !meets(-reach * 0.999)).then(|| (0..BISECTIONS).fold([-reach, reach], halve)[1])
        };
        let slide = match gripper.grip {
            Grip::Parallel { closing, opening } => {
                let closing = tool * closing;
                let sides = surface(closing, opening / 2.0).zip(surface(-closing, opening / 2.0));
                sides.map(|(near, far)| closing * (far - near) / 2.0)
            }
            Grip::Contact => {
                let approach = tool * gripper.approach;
                surface(approach, CONTACT_GIVE).map(|gap| approach * (CONTACT_GAP - gap))
            }
        };
        let is_valid = || self.scene.rig().grip(&self.scene.bodies[body], &pose.inv_mul(tool)).is_ok();
        slide.map(|slide| Pose::from(slide.xy().push(0.0)) * pose).or_else(|| is_valid().then_some(*pose))
    }

    /// Whether the gripper takes a body by touching it, so that the two meet before the motion is over.
    pub fn grips_by_contact(&self) -> bool {
        matches!(self.scene.rig().gripper.grip, Grip::Contact)
    }
}
