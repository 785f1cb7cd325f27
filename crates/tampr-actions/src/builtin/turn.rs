//! The part of placing that turns a body onto another side, by way of as many regrasps as that takes.

use rand::RngExt;
use rand::seq::IteratorRandom;
use tampr_plan::{Cause, CauseKind, UPRIGHT_DEGREES};
use tampr_robot::math::{Pose, Vector};
use tampr_scene::geometry::{RigidBody, Turning, way_up};
use tampr_scene::{Atom, Axis, CARRYING_DEGREES, Scene};

use super::place::sample_forwards;
use crate::sampling::{Context, Sequel, TRIES};
use crate::{Aim, Candidate, Destination, Effect, FailureReason};

/// Sets the way up that the body is to have, and what its grasp must suit. It says whether the body has to be turned.
pub(super) fn choose_way(context: &mut Context, body: usize) -> bool {
    let (scene, aim, pose) = (context.scene, context.aim(), context.snapshot.poses[body]);
    let shape = &scene.bodies[body];
    let mut atoms = aim.delivered().into_iter().chain(context.lookahead.also.iter().copied());
    let asked = atoms.find_map(|atom| if let Atom::Up { axis, .. } = atom { Some(Axis::unit(axis)) } else { None });
    let planned = context.planned_pose().as_ref().map(way_up);
    // A body whose way up is nobody's concern may fit, or be within reach, only on another side.
    let is_of_concern = |(atom, _): &(Atom, bool)| matches!(*atom, Atom::Up { body: own, .. } if own == body);
    let is_wandering = context.lookahead.hint.is_some_and(|hint| hint.is_binding);
    let may_choose = is_wandering || context.sampler.is_retry && !context.world.literals.iter().any(is_of_concern);
    let rng = &mut context.sampler.rng;
    context.way = match shape.turning {
        Turning::Free if asked.is_none() && may_choose && rng.random_ratio(2, 3) => shape.stances().choose(rng),
        Turning::Free => asked.or(planned),
        _ => None,
    };
    let named = if let Some(Destination::Pose(pose)) = aim.destination() { Some(scene.poses[pose].1) } else { None };
    let way = named.as_ref().map(way_up).or(context.way).unwrap_or_else(|| shape.resting_way(&pose));
    let is_turned = way.angle(&way_up(&pose)) > CARRYING_DEGREES.to_radians() && shape.turning != Turning::Never;
    context.sequel = match named {
        Some(pose) if is_turned || scene.fixture_at(&pose).is_some() => Some(Sequel::Pose(pose)),
        _ => is_turned.then_some(Sequel::Way(way)),
    };
    context.sequel.is_some()
}

/// Chooses a grasp that suits the destination. If the body cannot be taken that way where it is, the candidate only puts
/// it down where it can, or where it is one regrasp nearer to that.
pub(super) fn sample_backwards(context: &mut Context, body: usize) -> Result<Candidate, FailureReason> {
    let destination = context.aim().destination().ok_or(FailureReason::PlaceOutOfReach)?;
    let (sequel, pose) = (context.sequel.take(), context.snapshot.poses[body]);
    context.onward = context.grasps_at(body, destination);
    if context.onward.is_empty() {
        return Err(FailureReason::PlaceOutOfReach);
    }
    if context.snapshot.held().is_none() && context.leads_onward(body, &pose) {
        let onward = context.onward.clone();
        (context.lookahead.grasps, context.sequel) = (std::mem::take(&mut context.onward), sequel);
        match sample_forwards(context, body, None) {
            Err(_) if sequel.is_some() => context.onward = onward,
            sampled => return sampled,
        }
    }
    (context.ground.aim, context.lookahead.also) = (Aim::Park(body), &[]);
    context.lookahead.grasps.clear();
    let (last, mut failure) = (std::mem::take(&mut context.onward), FailureReason::NoGrasp);
    for (way, onward) in context.stances_towards(body, last).into_iter().take(TRIES * context.sampler.effort) {
        (context.way, context.sequel, context.onward) = (way, way.map(Sequel::Way), onward);
        match sample_forwards(context, body, None) {
            Ok(candidate) => return Ok(Candidate { onward: context.onward.clone(), ..candidate }),
            Err(reason) => failure = failure.max(reason),
        }
    }
    Err(if sequel.is_some() { failure.max(FailureReason::PlaceOutOfReach) } else { failure })
}

/// The way up that an aim gives its body, if it names one.
fn named_way(scene: &Scene, aim: Aim) -> Option<(usize, Vector)> {
    match aim {
        Aim::Make(Atom::Up { body, axis }, true) => Some((body, Axis::unit(axis))),
        Aim::Make(Atom::At { body, pose }, true) => Some((body, way_up(&scene.poses[pose].1))),
        _ => None,
    }
}

/// What a placement does to the atoms `(up BODY AXIS)`. One that names no way up keeps them as they are.
pub(super) fn turning_effects(scene: &Scene, aim: Aim) -> impl Iterator<Item = Effect> {
    let named = named_way(scene, aim).filter(|&(body, _)| scene.bodies[body].turning == Turning::Free);
    named.into_iter().flat_map(|(body, way)| {
        let is_up = move |axis: usize| way.angle(&Axis::unit(axis)) <= UPRIGHT_DEGREES.to_radians();
        (0..Axis::NAMES.len()).map(move |axis| Effect::new(Atom::Up { body, axis }, is_up(axis)))
    })
}

/// Whether a body stays put with one of its axes up.
pub(super) fn can_stand(body: &RigidBody, axis: usize) -> bool {
    let way = Axis::unit(axis);
    body.is_stable(&RigidBody::turned(&Pose::identity(), &way))
        || way.angle(&body.resting_way(&body.pose)) <= UPRIGHT_DEGREES.to_radians()
}

/// A proof that a body can never have the way up that an aim names.
pub(super) fn turning_impossibility(scene: &Scene, aim: Aim) -> Option<Cause> {
    let (body, way) = named_way(scene, aim)?;
    let (shape, wanted) = (&scene.bodies[body], tampr_scene::Formula::Atom(aim.delivered()?).text(scene));
    let (name, tilt) = (&shape.name, way.angle(&way_up(&shape.pose)).to_degrees());
    let has_fixtures = scene.poses.iter().any(|(_, pose)| scene.fixture_at(pose).is_some());
    let message = match aim {
        _ if shape.turning == Turning::Never && tilt > 2.0 * UPRIGHT_DEGREES => {
            format!(
                "`{name}` would have to be turned onto another face for {wanted}, and the robot cannot tilt its tool"
            )
        }
        _ if shape.is_upright && tilt > CARRYING_DEGREES + UPRIGHT_DEGREES => {
            format!("`{name}` would have to be turned onto another face for {wanted}, and it must stay `upright`")
        }
        Aim::Make(Atom::Up { axis, .. }, _)
            if !has_fixtures && tampr_plan::tips_over(shape, &RigidBody::turned(&shape.pose, &way)) =>
        {
            format!("`{name}` cannot stand with `{}` up", Axis::NAMES[axis])
        }
        _ => return None,
    };
    Some(Cause::new(CauseKind::WrongWayUp, message))
}
