//! Says why each move of a plan is made. That is worked out from the finished plan, so it holds however the plan was found.

use std::sync::Arc;

use tampr_actions::{Aim, Candidate, Snapshot};
use tampr_plan::Step;
use tampr_scene::{Atom, Formula, Scene};

use crate::moves::Move;
use crate::planning::Planning;
use crate::rounds::LAG;
use crate::state::crosses;

impl Planning<'_> {
    /// The proved steps of some moves from the start, as far as the first that cannot be proved, each with its reason.
    pub(crate) fn steps_of(&self, moves: &[Arc<Move>]) -> Vec<Step> {
        let (prover, mut first) = (self.prover(), 0);
        let mut steps = prover.join(moves);
        for (index, own) in moves.iter().map_while(|taken| prover.steps(taken).as_ref().ok()).enumerate() {
            let reason = self.reason(self.snapshot_at(moves, index), &moves[index..]);
            steps[first..first + own.len()].iter_mut().for_each(|step| step.reason.clone_from(&reason));
            first += own.len();
        }
        steps
    }

    /// Why the first of some moves is made from a snapshot.
    fn reason(&self, before: &Snapshot, moves: &[Arc<Move>]) -> Option<String> {
        let (scene, (own, later)) = (self.world.scene, moves.split_first()?);
        let body = own.candidate.ground.aim.handled(scene);
        let is_handled = |taken: &Arc<Move>| body.is_some() && taken.candidate.ground.aim.handled(scene) == body;
        let next = later.iter().position(is_handled);
        let meanwhile = &later[..next.unwrap_or(later.len())];
        let gained = |formula: &Formula| {
            let is_gained = |&(atom, wanted): &(Atom, bool)| {
                let is_about = |subject: usize| body.is_none_or(|body| body == subject);
                atom.subject().is_none_or(is_about)
                    && before.holds(scene, atom) != wanted
                    && own.after.holds(scene, atom) == wanted
            };
            let (atom, wanted) = formula.literals().into_iter().find(is_gained)?;
            Some(if wanted { Formula::Atom(atom) } else { Formula::Atom(atom).negated() }.text(scene))
        };
        let for_goal = || Some(format!("the goal needs {}", gained(&self.world.goal)?));
        let for_rule = || {
            let mut rules = meanwhile.iter().take(LAG).filter_map(|it| {
                if let Aim::Rule(rule) = it.candidate.ground.aim { Some(&scene.rules[rule]) } else { None }
            });
            rules.find_map(|rule| Some(format!("{} needs {}", rule.name, gained(&rule.precondition)?)))
        };
        let for_room = || {
            let (body, name) = body.map(|body| (body, &scene.bodies[body].name))?;
            let (placed, under) = (self.world.placed(body, &before.poses[body]), before.below(body));
            let riders = scene.joint_of(body).map(|joint| (joint, before.riders(scene, joint)));
            meanwhile.iter().map(|it| &it.candidate).find_map(|candidate| {
                let (aim, other) = (candidate.ground.aim, candidate.ground.aim.handled(scene));
                let rides =
                    riders.as_ref().is_some_and(|(joint, _)| aim.carriers(scene, before).contains(&Some(*joint)));
                let takes_its_place = candidate.target.as_ref().is_some_and(|(_, end)| end.is_within(&placed, 0.0));
                match () {
                    () if other.is_some_and(|it| under.contains(&it)) => {
                        Some(format!("`{name}` rests on {}", subject(scene, candidate)))
                    }
                    () if rides || takes_its_place || crosses(&self.world, candidate.paths(), &placed) => {
                        Some(format!("`{name}` is in the way of {}", subject(scene, candidate)))
                    }
                    () => None,
                }
            })
        };
        // No later motion need touch the very place that a body had, if it was moved to leave room for one.
        let by_order = || {
            let name = &scene.bodies[body?].name;
            let helped = meanwhile.iter().find(|it| it.candidate.ground.aim.parked().is_none());
            match helped.or(meanwhile.first()) {
                Some(helped) => Some(format!("moving `{name}` makes room for {}", subject(scene, &helped.candidate))),
                None => next.map(|_| format!("`{name}` has to be taken hold of another way")),
            }
        };
        next.is_none().then(for_goal).flatten().or_else(for_rule).or_else(for_room).or_else(for_goal).or_else(by_order)
    }
}

/// What a candidate is about, in words.
fn subject(scene: &Scene, candidate: &Candidate) -> String {
    match candidate.ground.aim.handled(scene) {
        Some(body) => format!("`{}`", scene.bodies[body].name),
        None => candidate.phases.last().map_or(String::new(), |phase| phase.label.clone()),
    }
}
