//! Cuts a goal into the tasks that arms take on.

use std::collections::BTreeMap;

use tampr_actions::{Aim, CollisionWorld, Destination};
use tampr_plan::{Cause, CauseKind};
use tampr_scene::{Atom, Formula, Scene};

use super::Team;
use crate::failure::{contradiction, why_never, why_unreachable};

/// Some conjuncts of the goal.
#[derive(Clone)]
pub(super) struct Task {
    pub(super) goal: Formula,
    pub(super) phase: Phase,
    /// The movable bodies that it is about.
    pub(super) bodies: Vec<usize>,
    /// If it wants one body in one place, the aim that says the most about that.
    pub(super) delivery: Option<Aim>,
    /// The bodies that have to be in their own places first.
    pub(super) supports: Vec<usize>,
}

/// When a task is taken on. One of an earlier phase may undo one of a later.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Phase {
    /// It is about the user's facts, or several bodies.
    Process,
    /// It says where one body rests.
    Placing,
    /// It is about doors and drawers.
    Closing,
    /// It ties an arm down.
    Posing,
}

/// The tasks of a scene's goal.
pub(super) fn of(scene: &Scene) -> Vec<Task> {
    let world = CollisionWorld::new(scene);
    let mut tasks = split(&world.goal);
    tasks
        .iter_mut()
        .for_each(|task| task.supports.extend(task.delivery.into_iter().flat_map(|aim| world.supports(aim))));
    tasks
}

/// The tasks of any formula.
pub(super) fn split(formula: &Formula) -> Vec<Task> {
    let mut groups = BTreeMap::<(Phase, Result<usize, usize>), Vec<Formula>>::new();
    for (index, part) in formula.conjuncts().into_iter().enumerate() {
        let (bodies, literals) = (bodies_of(part), part.literals());
        let phases = literals.iter().map(|&(atom, wanted)| match atom {
            Atom::Fact(_) => Phase::Process,
            Atom::Closed { .. } | Atom::Open { .. } => Phase::Closing,
            Atom::Holding { .. } if wanted => Phase::Posing,
            _ if atom.is_about_robot() || atom.is_about_load() => Phase::Posing,
            _ if bodies.len() == 1 => Phase::Placing,
            _ => Phase::Process,
        });
        let phase = phases.min().unwrap_or(Phase::Process);
        let subject = bodies.first().copied().filter(|_| bodies.len() == 1 && phase != Phase::Process).ok_or(index);
        groups.entry((phase, subject)).or_default().push(part.clone());
    }
    let task = |((phase, _), parts): ((Phase, _), Vec<Formula>)| {
        let goal = Formula::junction(true, parts);
        let delivery = goal.required().map(|atom| Aim::Make(atom, true)).filter(|aim| aim.is_delivery()).max();
        Task { phase, bodies: bodies_of(&goal), delivery, supports: Vec::new(), goal }
    };
    groups.into_iter().map(task).collect()
}

fn bodies_of(formula: &Formula) -> Vec<usize> {
    let mut bodies = Vec::from_iter(formula.literals().into_iter().filter_map(|(atom, _)| atom.subject()));
    bodies.sort_unstable();
    bodies.dedup();
    bodies
}

impl Task {
    /// The body that it delivers, and where to.
    pub(super) fn errand(&self) -> Option<(usize, Destination)> {
        self.delivery.and_then(|aim| aim.body().zip(aim.destination()))
    }
}

impl<'a> Team<'a> {
    pub(super) fn is_done(&self, task: &Task) -> bool {
        self.scheduler.state().satisfies(self.scene, &task.goal)
    }

    /// The indices of the tasks that are still to be done.
    pub(super) fn open_tasks(&self) -> Vec<usize> {
        (0..self.tasks.len()).filter(|&task| !self.is_done(&self.tasks[task])).collect()
    }

    /// The tasks that are done, and must stay so while another is taken on.
    pub(super) fn kept_during(&self, own: &Task) -> impl Iterator<Item = &'a Task> {
        self.tasks.iter().filter(move |task| task.phase <= own.phase && self.is_done(task))
    }

    /// The cause, if the scene starts in the middle of a step that no search can go on from.
    pub(super) fn unfinished_step(&self) -> Option<Cause> {
        let (scene, state) = (self.scene, self.scheduler.state());
        let is_shared = |body: usize| state.attachments().filter(|(_, it)| it.body == body).count() > 1;
        let (arm, held) = state.attachments().find(|(_, it)| it.body >= scene.movable_count || is_shared(it.body))?;
        let (arm, body) = (&scene.arms[arm].name, &scene.bodies[held.body].name);
        let message =
            format!("`{arm}` has hold of `{body}` for another arm; plan from before it took hold or after it lets go");
        Some(Cause::new(CauseKind::Unreachable, message)).filter(|_| !state.satisfies(scene, &scene.goal))
    }

    /// The causes, if it is proved that no arm can pick up a body that has to move, or that none can put it where it has to go.
    pub(super) fn impossibility(&mut self) -> Option<Vec<Cause>> {
        let (scene, state) = (self.scene, self.scheduler.state().clone());
        if let Some(cause) =
            contradiction::find(scene).filter(|_| self.tasks.iter().all(|task| task.phase != Phase::Posing))
        {
            return Some(vec![cause]);
        }
        let is_false = scene.goal == Formula::constant(false);
        let never = scene.goal.required().find_map(|atom| why_never(scene, atom));
        if let Some(message) = never.or_else(|| is_false.then(|| why_unreachable(scene, &scene.goal))) {
            return Some(vec![Cause::new(CauseKind::Unreachable, message)]);
        }
        let worlds = Vec::from_iter(
            self.members.iter().map(|member| std::cell::LazyCell::new(|| CollisionWorld::new(&member.view))),
        );
        let proofs = |aim: Aim| -> Option<Vec<Cause>> {
            let proof = |(arm, world): (usize, &CollisionWorld)| {
                let causes =
                    self.actions.serving(world.scene, aim).map(|it| self.actions.of(it).impossibility(world, it.aim));
                Some(self.about_arm(arm, causes.collect::<Option<Vec<_>>>()?.pop()?))
            };
            worlds.iter().map(|world| &**world).enumerate().map(proof).collect()
        };
        self.open_tasks().into_iter().find_map(|task| {
            let (aim, (body, destination)) = self.tasks[task].delivery.zip(self.tasks[task].errand())?;
            // A body that rests on another, or that may be pushed, may get there with no pick.
            let is_plain = state.below(body).is_empty() && !scene.bodies[body].is_pushable && !state.is_held(body);
            let is_still = matches!(destination, Destination::Pose(_))
                || matches!(destination, Destination::Region(it) if scene.regions[it].frame.is_none());
            (is_plain && is_still).then(|| proofs(Aim::hold(body)).or_else(|| proofs(aim)))?
        })
    }
}
