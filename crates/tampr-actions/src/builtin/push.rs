//! Moves a pushable body. It is lifted like any other if that works, and else pushed: by the bare gripper, or with a tool
//! if it is out of reach.

use smallvec::SmallVec;
use tampr_motion::Target;
use tampr_plan::{Cause, CauseKind, Label};
use tampr_robot::math::{Pose, Vector};
use tampr_scene::{Atom, Formula, Scene};

use super::pick::{fetch, picking, too_wide};
use super::place::Place;
use super::wording::{after_name, kind_of};
use crate::sampling::{Context, EASY, Pusher, Sequel, TRIES};
use crate::{Action, Aim, Candidate, CollisionWorld, Destination, FailureReason, Motion, Operator};

/// A body that is hooked nearer is brought to this share of the robot's reach.
const NEAR: f64 = 0.65;

/// `(approach BODY)` and then `(push BODY)`, once for each straight push.
pub(super) struct Push;

type Sampled = Result<Candidate, FailureReason>;

impl Action for Push {
    fn aims_for(&self, scene: &Scene, wish: Aim) -> SmallVec<[Aim; 1]> {
        let is_pushable = wish.body().is_some_and(|body| scene.bodies[body].is_pushable);
        if is_pushable { Place.aims_for(scene, wish) } else { SmallVec::new() }
    }

    fn operator(&self, scene: &Scene, aim: Aim) -> Operator {
        let precondition = Formula::Atom(Atom::HandEmpty);
        Operator { precondition, lifts: aim.body(), begins_with: None, ..Place.operator(scene, aim) }
    }

    fn sample(&self, context: &mut Context, known: Option<&Candidate>) -> Sampled {
        let (scene, ground) = (context.scene, context.ground);
        let body = ground.aim.body().ok_or(FailureReason::NoGrasp)?;
        let lifted = match too_wide(scene, &scene.bodies[body]) {
            Some(_) if context.snapshot.held().is_none() => Err(FailureReason::NoGrasp),
            _ => Place
                .sample(context, known)
                .and_then(|it| if context.is_too_heavy(&it) { Err(FailureReason::TooHeavy) } else { Ok(it) }),
        };
        let trouble = |sampled: &Sampled| sampled.as_ref().map_or(f64::INFINITY, |it| context.penalty(it.blockers()));
        let (least, is_far) = (trouble(&lifted), matches!(lifted, Err(FailureReason::OutOfReach)));
        if least == 0.0 || context.snapshot.held().is_some() {
            return lifted;
        }
        (context.ground, context.onward) = (ground, Vec::new());
        let mut pushed =
            pushing(context, body, None, None).or_else(|reason| with_a_tool(context, body, None).map_err(|_| reason));
        if pushed.is_err() && is_far && !scene.kinematics().is_mobile() {
            let (root, at) = (context.rig.range.root, context.snapshot.poses[body].translation.vector);
            let haven = root + (at - root).xy().push(0.0).cap_magnitude(NEAR * context.rig.range.radius);
            let also = std::mem::take(&mut context.lookahead.also);
            context.ground.aim = Aim::Park(body);
            pushed =
                with_a_tool(context, body, Some(haven)).map(|it| Candidate { onward: vec![Pose::identity()], ..it });
            context.lookahead.also = also;
        }
        match pushed {
            Ok(pushed) if context.penalty(pushed.blockers()) < least => Ok(pushed),
            Err(reason) if lifted.is_err() => Err(reason),
            _ => lifted,
        }
    }

    fn adapt(&self, context: &mut Context, old: &Candidate, is_due: bool) -> Option<Candidate> {
        old.phases.iter().all(|phase| phase.pushes.is_none()).then(|| Place.adapt(context, old, is_due))?
    }

    fn validate(&self, scene: &Scene, label: &Label) -> Result<(), String> {
        match label.segment.pushed.map(|body| &scene.bodies[body].name) {
            _ if label.verb != "push" || !scene.bodies.iter().any(|body| body.is_pushable) => Ok(()),
            None => Err("its `action` says that it pushes a body, but it has no `push`".to_owned()),
            Some(name) if !label.arguments.is_empty() && after_name(label.arguments, name).is_none() => {
                Err(format!("it pushes `{name}`, which is not the body that its `action` names"))
            }
            Some(_) => Ok(()),
        }
    }

    fn explain(&self, scene: &Scene, aim: Aim, reason: FailureReason) -> Cause {
        let Some(body) = aim.body() else { return Cause::default() };
        let (name, place) =
            (&scene.bodies[body].name, super::place::phrase(scene, aim.destination().unwrap_or(Destination::Aside)));
        let why = match reason {
            FailureReason::NoRoom => "no straight pushes within a region leave it there, and a push never turns a body",
            FailureReason::NoApproach | FailureReason::NoCarry => "no path leads behind it",
            _ => "the robot cannot follow it all the way",
        };
        let message = format!("no way was found to lift `{name}`, or to push it to a place {place}: {why}");
        let mut cause = Place.explain(scene, aim, FailureReason::NoRoom);
        (cause.kind, cause.message) = (kind_of(reason), message);
        cause
    }

    /// A push may send a body further than the robot reaches, so reach proves nothing.
    fn impossibility(&self, world: &CollisionWorld, aim: Aim) -> Option<Cause> {
        Place.impossibility(world, aim).filter(|cause| cause.kind != CauseKind::OutOfReach)
    }
}

/// The best of a few courses that the robot can follow.
fn pushing(context: &mut Context, body: usize, haven: Option<Vector>, pusher: Pusher) -> Sampled {
    let courses = context.courses(body, haven);
    let mut failure = if courses.is_empty() { FailureReason::NoRoom } else { FailureReason::PlaceOutOfReach };
    let mut best: Option<(f64, Candidate)> = None;
    for (legs, cost) in courses.into_iter().take(2 * TRIES * context.sampler.effort) {
        if best.as_ref().is_some_and(|(least, _)| *least < cost + EASY) || (context.motion.is_halted)() {
            break;
        }
        let Some(mut phases) = context.pushing(body, &legs, pusher) else { continue };
        // Among bodies on the floor, the route decides which side a body can be pushed from.
        if let Some(config) =
            phases[0].standoff().cloned().filter(|_| context.world.has_floor_bodies && pusher.is_none())
        {
            let Some((route, _)) = context.route(context.snapshot.standoff(), &[Target { config, penalty: 0.0 }], None)
            else {
                failure = FailureReason::NoCarry;
                continue;
            };
            phases[0].motion = Motion::Free(Some(route));
        }
        let end = Pose::from(legs.iter().sum::<Vector>()) * context.snapshot.poses[body];
        let target = Some((end, context.world.placed(body, &end)));
        let candidate = Candidate { phases: phases.into(), target, ..Candidate::new(context.ground, Pose::identity()) };
        // The bodies that stand at its end are counted in its cost already.
        let is_met_on_the_way = |other: &usize| {
            !candidate.target.iter().any(|(_, end)| end.is_within(context.world.obstacles.body(*other), 0.0))
        };
        let blockers = context.world.obstacles.set_of(candidate.blockers().filter(is_met_on_the_way));
        let total = cost + context.penalty(blockers.ones());
        best = best.filter(|(least, _)| *least <= total).or(Some((total, candidate)));
    }
    best.map(|(_, candidate)| candidate).ok_or(failure)
}

/// Picks up one of the scene's tools, and pushes with that. The robot is left holding it.
fn with_a_tool(context: &mut Context, body: usize, haven: Option<Vector>) -> Sampled {
    let (scene, snapshot) = (context.scene, context.snapshot);
    let tools =
        (0..scene.movable_count).filter(|&it| it != body && scene.bodies[it].is_tool && snapshot.above(it).is_empty());
    let sequels = if haven.is_some() { [Some(Sequel::Extension), None] } else { [None, Some(Sequel::Extension)] };
    let tries = tools.flat_map(|tool| sequels.map(|sequel| (tool, sequel)));
    let before = context.use_opening(context.rig.full_opening());
    let found = tries.into_iter().find_map(|(tool, sequel)| {
        context.sequel = sequel;
        context.handling(tool, |context| {
            fetch(context, tool, None, |context, picks, route| {
                context.motion.checker.solid.remove(body);
                let (pick, pushes) = picks
                    .iter()
                    .take(TRIES + 1)
                    .find_map(|pick| Some((pick, pushing(context, body, haven, Some((tool, pick))).ok()?)))
                    .ok_or(FailureReason::PlaceOutOfReach)?;
                let mut candidate = picking(context, tool, pick, route);
                candidate.phases.extend(pushes.phases);
                Ok(Candidate { target: pushes.target, ..candidate })
            })
            .ok()
        })
    });
    context.sequel = None;
    context.use_opening(before);
    found.ok_or(FailureReason::PlaceOutOfReach)
}
