//! Says in words what the search is working on, for when it is stopped there.

use tampr_actions::Aim;
use tampr_plan::{Cause, CauseKind};
use tampr_scene::{Atom, Formula, Scene};

use crate::SearchState;
use crate::planning::Planning;

impl Planning<'_> {
    /// Keeps what a state is held up by. A chain of bodies in each other's way says more than a later state without one.
    pub(crate) fn note_difficulty(&mut self, state: &SearchState) {
        let (scene, known) = (self.world.scene, &self.troubles.difficulty);
        let mut chain = Vec::from_iter(state.waiting.iter().filter_map(|wait| wait.ground.aim.handled(scene)));
        let first = state.waiting.first().map(|wait| wait.ground).or(state.pending().next());
        let first = first.or(state.skeleton.front().copied());
        chain.retain(|&body| Some(body) != first.and_then(|ground| ground.aim.handled(scene)));
        chain.dedup();
        if chain.is_empty() && known.as_ref().is_some_and(|cause| cause.kind == CauseKind::Obstructed) {
            return;
        }
        let work = match first {
            Some(ground) => format!("working on {}", wording(scene, ground.aim)),
            None => match state.snapshot.unmet(scene, &scene.goal) {
                Some(part) => format!("looking for actions that lead to {}", part.text(scene)),
                None => "proving the motions of a plan".to_owned(),
            },
        };
        let more = match state.work_left().saturating_sub(1) {
            0 => String::new(),
            more => format!(" with {more} more to do"),
        };
        let message = format!("the search was {work}{}", if chain.is_empty() { &more } else { "" });
        let mut cause = Cause::new(if chain.is_empty() { CauseKind::Other } else { CauseKind::Obstructed }, message);
        if let Some(body) = first.and_then(|ground| ground.aim.handled(scene)) {
            cause = cause.about_body(scene, body);
        }
        for (index, &body) in chain.iter().enumerate() {
            let name = &scene.bodies[body].name;
            cause.message += &format!("{} `{name}`", if index == 0 { ", which waited for" } else { ", and that for" });
            cause.bodies.push(name.clone());
        }
        cause.message += if chain.is_empty() { "" } else { " to move" };
        self.troubles.difficulty = Some(cause);
    }
}

fn wording(scene: &Scene, aim: Aim) -> String {
    match aim {
        Aim::Make(Atom::JointAt { joint, .. }, _) => {
            format!("moving `{}`", scene.bodies[scene.joints[joint].body].name)
        }
        Aim::Make(atom, true) => Formula::Atom(atom).text(scene),
        Aim::Make(atom, false) => Formula::Atom(atom).negated().text(scene),
        Aim::Park(body) => format!("putting `{}` out of the way", scene.bodies[body].name),
        Aim::Rule(rule) => scene.rules[rule].name.clone(),
    }
}
