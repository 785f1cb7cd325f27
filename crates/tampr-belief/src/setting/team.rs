//! Situations with several arms, in which every gripper has a state of its own.

use tampr_collision::{Party, Placed};
use tampr_plan::{PlanChecker, Step, StepReader, Violation, WorldState};
use tampr_scene::Scene;

use super::{Setting, Situation};

impl Setting {
    /// Whether the scene has several arms.
    pub fn is_team(&self) -> bool {
        !self.scene.arms.is_empty()
    }

    /// The situation of several arms in a world state.
    pub(crate) fn team_situation(&self, state: &WorldState) -> Situation {
        let pose = |body: usize| (!state.is_held(body)).then_some(state.poses[body]);
        Situation {
            poses: (0..self.scene.movable_count).map(pose).collect(),
            held: None,
            handled: None,
            opening: state.grippers[0].fingers,
            grippers: state.grippers.to_vec(),
            joints: state.joints.to_vec(),
            exit: vec![state.config.clone()],
            facts: state.facts.clone(),
        }
    }

    /// The shapes of all the arms in a situation, and of what they hold.
    pub(crate) fn robot_in(&self, situation: &Situation) -> Vec<Placed> {
        if !self.is_team() {
            return self.robot_shapes(&situation.exit[0], situation.held);
        }
        let state = self.state(situation);
        let mut shapes = state.robot_shapes(&self.scene).placed(&state.config);
        shapes.extend(state.carried(&self.scene).map(|body| self.placed(body, &state.poses[body])));
        shapes
    }

    /// The scene that several arms start in, if they go on from a situation.
    pub(crate) fn resumed(&self, situation: &Situation) -> Scene {
        self.state(situation).to_scene(&self.scene).with_skins()
    }

    /// The index of the gripper that takes a step.
    pub(crate) fn gripper_of(&self, step: &Step) -> usize {
        step.arm(&self.scene).unwrap_or_default()
    }

    /// The situation after some steps, if each of them keeps the rules of a plan.
    pub(crate) fn checked(&self, from: &Situation, steps: &[Step]) -> Result<Situation, Violation> {
        let reader = StepReader::new(&self.scene, &self.scene.joints(), steps).expect("the joints are the scene's");
        let mut checker = PlanChecker::new(&self.scene, self.state(from), reader, &|_| Ok(()));
        steps.iter().try_for_each(|step| checker.take(step))?;
        Ok(self.team_situation(checker.state()))
    }

    /// The situation after a step of one of several arms, and the rule that it breaks if that is not just a failed grasp.
    /// A grasp fails if it `slips`, or if the body is not where the fingers close.
    pub(crate) fn outcome(&self, from: &Situation, step: &Step, slips: bool) -> Result<Situation, Violation> {
        let whole = self.checked(from, std::slice::from_ref(step));
        let Some(target) = step.attach.as_ref().and_then(|name| self.body_named(name).ok()) else { return whole };
        let hits_another = |violation: &Violation| {
            violation.contact.as_ref().is_some_and(|it| !it.parties.contains(&Party::Body(target)))
        };
        match &whole {
            Ok(_) if !slips => whole,
            Err(violation) if hits_another(violation) => whole,
            _ => self.checked(from, &[without_grasp(step)]),
        }
    }
}

/// What is left of a step whose grasp fails: its motion.
pub(crate) fn without_grasp(step: &Step) -> Step {
    let mut motion = step.clone();
    (motion.attach, motion.fingers, motion.width) = (None, None, None);
    motion
}
