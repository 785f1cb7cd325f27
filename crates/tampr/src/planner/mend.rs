//! Plans again by mending what is left of an old plan, one move at a time.
//!
//! A step that is still valid is kept. One that is not may get a new route to its old approach. Failing that, the move is
//! searched for anew, with the body's old destination as its goal, so that later moves find things as they expect. A move
//! that cannot be made is left out, and a search for the scene's own goal makes up for that at the end.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Instant;

use tampr_plan::{StepReader, WorldState};
use tampr_scene::{Atom, Formula, Scene as Model};

use super::draft::{Draft, noting};
use super::{NoPlan, Planner};
use crate::{Cancellation, Plan, Scene, ScheduledStep, Step, StepKind};

/// The refinements that a search for one route may take, and one for a move.
const PATIENCE: [usize; 2] = [6, 60];
/// No scene can have this name.
const TARGET: &str = "\u{1}";

/// What a scene remembers of the plan that it was taken from.
#[derive(Debug)]
pub(crate) struct Remainder {
    /// The scene as that plan expected it.
    expected: Model,
    /// The steps that were still to come.
    plan: Plan,
    /// The same as the steps of its schedule, if it had one.
    scheduled: Vec<ScheduledStep>,
}

/// Steps that end with an empty gripper, and the states that the old plan had before and after them.
struct Move<'a> {
    steps: &'a [Step],
    before: WorldState,
    after: WorldState,
}

impl Planner<'_> {
    /// Plans for a scene that came from [`Scene::after`] or [`Scene::at`], and keeps those of the old plan's remaining steps
    /// that still hold. For any other scene it is [`plan`](Self::plan).
    pub fn replan(&mut self, scene: &Scene) -> Result<Plan, NoPlan> {
        let (began, Some(old)) = (Instant::now(), scene.remainder()) else { return self.plan(scene) };
        // The steps of a schedule run from rest to rest, and one at a time. What is left of one need not.
        let is_under_way = scene.measured.rates.is_some() || scene.gripped().next().is_some();
        if !scene.arms.is_empty() && is_under_way && scene.check(&old.plan).is_ok() {
            return noting(scene, Ok(old.plan.clone()));
        }
        let mended =
            if scene.arms.is_empty() { self.mended(scene, old, began) } else { self.rescheduled(scene, old, began) };
        let mended = mended.and_then(|draft| self.complete(scene, draft, began).ok());
        noting(scene, mended.map_or_else(|| self.complete(scene, Draft::new(scene), began), Ok))
    }

    fn mended(&self, scene: &Scene, old: &Remainder, began: Instant) -> Option<Draft> {
        let mut draft = Draft::new(scene);
        for taken in old.moves().filter(|_| old.plan.joints == scene.joints())? {
            let state = WorldState::start(&draft.scene);
            let is_between_moves = draft.scene.measured.rates.is_none() && state.attachments().next().is_none();
            if is_between_moves && state.satisfies(&draft.scene, &scene.goal) || self.is_over(began) {
                break;
            } else if taken.is_done(&old.expected, (&draft.scene, &state)) && is_between_moves
                || draft.take(taken.steps).is_ok()
            {
                continue;
            }
            draft.halt(old.motion().as_ref()).ok()?;
            if !taken.is_done(&old.expected, (&draft.scene, &WorldState::start(&draft.scene)))
                || state.attachments().next().is_some()
            {
                let mended =
                    self.rerouted(draft.clone(), &taken, began).or_else(|| self.redone(draft.clone(), &taken, began));
                draft = mended.unwrap_or(draft);
            }
        }
        Some(draft)
    }

    /// With several arms, each keeps its own steps for as long as they hold.
    fn rescheduled(&self, scene: &Scene, old: &Remainder, began: Instant) -> Option<Draft> {
        let (mut draft, mut thwarted) = (Draft::new(scene), Vec::new());
        draft.halt(old.motion().as_ref()).ok()?;
        for own in old.scheduled.iter().take_while(|_| !self.is_over(began)) {
            if !thwarted.contains(&&own.step.gripper) && draft.take_scheduled(own).is_none() {
                thwarted.push(&own.step.gripper);
            }
        }
        Some(draft)
    }

    fn is_over(&self, began: Instant) -> bool {
        self.cancellation.is_cancelled() || began.elapsed() >= self.time_left()
    }

    /// The move with its old grasp and placement, and with new routes where it needs them.
    fn rerouted(&self, mut draft: Draft, taken: &Move, began: Instant) -> Option<Draft> {
        let mut opening = taken.before.grippers[0].fingers;
        for step in taken.steps {
            // Backing away only served the old route.
            if draft.take(std::slice::from_ref(step)).is_err()
                && !matches!(step.kind, StepKind::Withdraw | StepKind::Fingers)
            {
                self.reroute(&mut draft, step, opening, began)?;
            }
            opening = step.fingers.unwrap_or(opening);
        }
        Some(draft)
    }

    /// Takes a step by a new route to where its approach begins, which it made with the fingers at `opening`.
    fn reroute(&self, draft: &mut Draft, old: &Step, opening: f64, began: Instant) -> Option<()> {
        let (scene, state) = (&draft.scene, WorldState::start(&draft.scene));
        let mut approach = draft.close_quarters(old.clone());
        approach.path = old.path.get(old.free_motion?.waypoints[1]..)?.to_vec();
        let path: Vec<_> = approach.path.iter().map(|it| scene.robot().inward(it).ok()).collect::<Option<_>>()?;
        let (held, entry) = (state.grippers[0].attached, path.first()?.clone());
        // The speed that a scene gives to one of its strokes is known only to the action.
        scene.strokes.iter().flat_map(|(_, strokes)| strokes).all(|stroke| stroke.speed.is_none()).then_some(())?;
        if !old.trajectory.points.is_empty() {
            approach.trajectory = draft.timed(&path, [0, path.len() - 1])?;
        }
        let mut ending = vec![approach];
        if held.is_none() && opening != state.grippers[0].fingers {
            ending.insert(0, Step::new("(fingers)", StepKind::Fingers));
            ending[0].fingers = Some(opening);
        }
        let mut there = Draft::new(&scene.starting_at(&entry));
        there.take(&ending).ok()?;

        let mut aimed = scene.clone();
        aimed.postures.push((TARGET.to_owned(), entry));
        let atoms = [Atom::RobotAt { posture: scene.postures.len() }]
            .into_iter()
            .chain(held.map(|it| Atom::Holding { body: it.body }));
        aimed.goal = Formula::And(atoms.map(Formula::Atom).collect());
        let mut steps =
            self.attempt(aimed, PATIENCE[0], began).filter(|steps| steps.iter().all(|it| it.attach.is_none()))?;
        match (steps.pop(), &mut ending[..]) {
            (Some(route), [approach]) if route.fingers.is_none() => {
                approach.path.splice(..1, route.path);
                let rest = std::mem::replace(&mut approach.trajectory, route.trajectory);
                approach.trajectory.append(rest);
                approach.free_motion = route.free_motion;
            }
            (Some(mut route), _) => {
                (route.action, route.kind) = ("(withdraw)".to_owned(), StepKind::Withdraw);
                steps.push(route);
            }
            (None, _) => {}
        }
        draft.take(&[steps, ending].concat()).ok()
    }

    /// The move searched for anew, with its body ending where it did.
    fn redone(&self, mut draft: Draft, taken: &Move, began: Instant) -> Option<Draft> {
        let (mut aimed, last) = (draft.scene.clone(), taken.steps.last()?);
        let body = taken.body(&aimed)?;
        aimed.goal = Formula::Atom(match aimed.joint_of(body) {
            Some(joint) => Atom::JointAt { joint, stop: aimed.joints[joint].nearest_stop(taken.after.joints[joint]) },
            None => Atom::At { body, pose: aimed.poses.len() },
        });
        aimed.poses.push((TARGET.to_owned(), taken.after.poses[body]));
        let mut steps = self.attempt(aimed, PATIENCE[1], began)?;
        steps
            .iter_mut()
            .filter(|step| step.action.contains(TARGET))
            .for_each(|step| step.action.clone_from(&last.action));
        draft.take(&steps).ok().map(|()| draft)
    }

    /// The steps of a search that gives up after so many refinements.
    fn attempt(&self, scene: Model, refinements: usize, began: Instant) -> Option<Vec<Step>> {
        let (work, cancellation) = (Arc::new(AtomicUsize::new(0)), self.cancellation.clone());
        let seen = work.clone();
        let is_over = move || cancellation.is_cancelled() || seen.load(Ordering::Relaxed) > refinements;
        let planner = Planner { timing: self.timing, samplers: self.samplers.clone(), ..Planner::new() };
        let planner = planner
            .seed(self.seed)
            .experience(self.experience)
            .time_limit(self.time_left())
            .time_spent(began.elapsed());
        let mut planner = planner
            .persist(true)
            .cancellation(&Cancellation::when(is_over))
            .on_progress(|progress| work.store(progress.refinements + progress.restarts, Ordering::Relaxed));
        planner.plan(&Scene::from(scene)).ok().map(|plan| plan.steps)
    }
}

impl Remainder {
    /// The `rest` of a plan's steps, from a scene on.
    pub(crate) fn new(scene: &Model, plan: &Plan, rest: Vec<Step>) -> Self {
        let mut left = Vec::from_iter(plan.schedule_order().into_iter().skip(plan.steps.len() - rest.len()));
        left.sort_unstable();
        let scheduled = left.into_iter().map(|index| plan.schedule[index].clone()).collect();
        Self { expected: scene.clone(), plan: Plan::new(plan.joints.clone(), rest), scheduled }
    }

    /// The first step, with its trajectory continued until every arm is at rest.
    pub(super) fn motion(&self) -> Option<Step> {
        let (first, later) = self.plan.steps.split_first()?;
        let mut step = first.clone();
        for next in later {
            if step.trajectory.points.last().is_none_or(|end| end.velocities.iter().all(|&it| it == 0.0)) {
                break;
            }
            step.trajectory.append(next.trajectory.clone());
        }
        Some(step)
    }

    fn moves(&self) -> Option<Vec<Move<'_>>> {
        let (scene, steps) = (&self.expected, &self.plan.steps);
        let reader = StepReader::new(scene, &self.plan.joints, steps).ok()?;
        let (mut state, mut moves, mut first) = (WorldState::start(scene), Vec::new(), 0);
        let mut before = state.clone();
        for (index, step) in steps.iter().enumerate() {
            state.apply(scene, &reader.segment(step, &state).ok()?);
            let is_preparing =
                matches!(step.kind, StepKind::Withdraw | StepKind::Fingers | StepKind::Push) && step.push.is_none();
            if index + 1 == steps.len() || !is_preparing && state.attachments().next().is_none() {
                let before = std::mem::replace(&mut before, state.clone());
                moves.push(Move { steps: &steps[first..=index], before, after: state.clone() });
                first = index + 1;
            }
        }
        Some(moves)
    }
}

impl Move<'_> {
    /// The body that it puts down or pushes.
    fn body(&self, scene: &Model) -> Option<usize> {
        let name = self.steps.last().and_then(|step| step.release.as_ref().or(step.push.as_ref()))?;
        scene.bodies.iter().position(|body| body.name == *name)
    }

    /// Whether it was to meet some parts of the goal, and those hold already.
    fn is_done(&self, expected: &Model, (scene, state): (&Model, &WorldState)) -> bool {
        let is_met = |part: &&Formula| !self.before.satisfies(expected, part) && self.after.satisfies(expected, part);
        let met = Vec::from_iter(scene.goal.conjuncts().into_iter().filter(is_met));
        !met.is_empty() && met.iter().all(|part| state.satisfies(scene, part))
    }
}
