//! Picks a body up.

use smallvec::SmallVec;
use tampr_motion::Target;
use tampr_plan::{Cause, CauseKind, Label, StepKind};
use tampr_scene::geometry::{Geometry, Grasps, Primitive, RigidBody};
use tampr_scene::{Atom, Formula, Grip, Scene};

use super::wording::{beyond_reach, explain_grasp, validate_attach};
use crate::sampling::{Access, Context, Hint, TRIES};
use crate::{
    Action, Aim, Candidate, CollisionWorld, Effect, Ending, FailureReason, JointNeed, Motion, Operator, SweptPath,
};

/// `(pick BODY)`.
pub(super) struct Pick;

impl Action for Pick {
    fn aims_for(&self, _: &Scene, wish: Aim) -> SmallVec<[Aim; 1]> {
        matches!(wish, Aim::Make(Atom::Holding { .. }, true)).then_some(wish).into_iter().collect()
    }

    fn operator(&self, _: &Scene, aim: Aim) -> Operator {
        let holding = aim.body().map(|body| Effect::new(Atom::Holding { body }, true));
        Operator {
            precondition: Formula::Atom(Atom::HandEmpty),
            effects: holding.into_iter().chain([Effect::new(Atom::HandEmpty, false)]).collect(),
            lifts: aim.body(),
            moves_robot: true,
            begins_with: None,
        }
    }

    fn sample(&self, context: &mut Context, known: Option<&Candidate>) -> Result<Candidate, FailureReason> {
        let body = context.aim().body().ok_or(FailureReason::NoGrasp)?;
        if let Some((_, grasp)) = context.snapshot.held() {
            return Ok(Candidate::new(context.ground, grasp));
        }
        context.fitting_fingers(body, |context| {
            fetch(context, body, known, |context, picks, route| Ok(picking(context, body, &picks[0], route)))
        })
    }

    fn adapt(&self, context: &mut Context, old: &Candidate, is_due: bool) -> Option<Candidate> {
        context.adapt_handling(context.aim().body()?, old, is_due)
    }

    fn validate(&self, scene: &Scene, label: &Label) -> Result<(), String> {
        if label.verb == "pick" { validate_attach(scene, label) } else { Ok(()) }
    }

    fn explain(&self, scene: &Scene, aim: Aim, reason: FailureReason) -> Cause {
        aim.body().map(|body| explain_grasp(scene, body, reason)).unwrap_or_default()
    }

    fn impossibility(&self, world: &CollisionWorld, aim: Aim) -> Option<Cause> {
        let (scene, body) = (world.scene, aim.body()?);
        let (rig, shape) = (scene.rig(), &scene.bodies[body]);
        let out_of_reach = || {
            let distance = rig.distance_beyond_reach(world.obstacles.body(body)) - rig.grasp_extent(shape);
            beyond_reach(&format!("`{}`", shape.name), distance)
        };
        Some(too_wide(scene, shape).or_else(out_of_reach)?.about_body(scene, body))
    }
}

/// Finds ways to pick a body up, and has `finish` make a candidate from them. It is given the picks, the cheapest first,
/// and the route to the first of them if that has been found.
pub(super) fn fetch(
    context: &mut Context,
    body: usize,
    known: Option<&Candidate>,
    mut finish: impl FnMut(&mut Context, &[Access], Option<SweptPath>) -> Result<Candidate, FailureReason>,
) -> Result<Candidate, FailureReason> {
    let (scene, snapshot) = (context.scene, context.snapshot);
    // The drawer that the body is to go into may be closed while the body is fetched.
    let [own, other] = context.aim().carriers(scene, snapshot);
    let elsewhere = Vec::from_iter(other.filter(|_| other != own).map(|joint| scene.joints[joint].body));
    let mut picks = context.softening(&elsewhere, |context| context.picks(body, &snapshot.poses[body], known))?;
    if let Some(Hint { grasp, .. }) = context.lookahead.hint {
        let equals = picks.partition_point(|pick| pick.cost < picks[0].cost + 0.05);
        picks.drain(..(grasp.powi(2) * equals.min(4) as f64) as usize % equals);
    }
    if !context.world.has_floor_bodies {
        return finish(context, &picks, None);
    }
    // An arm has many grasps, of which few may suit the destination. So that chooses first, and stands if the way is clear.
    if scene.kinematics().has_arm() && context.aim().is_delivery() {
        match finish(context, &picks, None).map(|candidate| with_clear_route(context, candidate)) {
            Ok(Some(candidate)) => return Ok(candidate),
            Ok(None) | Err(FailureReason::NoCarry) => {}
            Err(reason) => return Err(reason),
        }
    }
    // Among bodies on the floor, the route decides which side a body can be taken from.
    let mut outcome = Err(FailureReason::NoApproach);
    for _ in 0..TRIES {
        let targets =
            Vec::from_iter(picks.iter().map(|pick| Target { config: pick.standoff().clone(), penalty: pick.cost }));
        let Some((route, reached)) = context.route(snapshot.standoff(), &targets, None) else { break };
        outcome = finish(context, &[picks.swap_remove(reached)], Some(route));
        if outcome.is_ok() {
            break;
        }
    }
    outcome
}

/// The same candidate with the route to its pick, if nothing is in the way of the fetching.
fn with_clear_route(context: &mut Context, mut candidate: Candidate) -> Option<Candidate> {
    let way_in = candidate.phases[0].way_in().filter(|_| candidate.fetching().all(|it| it.blockers.is_empty()))?;
    let target = [Target { config: way_in.path().last()?.clone(), penalty: 0.0 }];
    let (route, _) = context.route(context.snapshot.standoff(), &target, None).filter(|it| it.0.blockers.is_empty())?;
    candidate.phases[0].motion = Motion::Free(Some(route));
    Some(candidate)
}

/// A candidate whose one phase so far picks a body up.
pub(crate) fn picking(context: &Context, body: usize, pick: &Access, route: Option<SweptPath>) -> Candidate {
    let (scene, snapshot) = (context.scene, context.snapshot);
    let label = (format!("(pick {})", scene.bodies[body].name), StepKind::Pick);
    let phase = context.phase(label, Motion::Free(route), Ending::Attach(body));
    let mut candidate = Candidate { fetch_count: 1, ..Candidate::new(context.ground, pick.grasp) };
    candidate.phases.push(context.accessing(phase, Some(body), pick));
    candidate.needs.extend(snapshot.carrier(scene, body).map(|joint| JointNeed::as_in(scene, snapshot, joint, true)));
    candidate
}

pub(super) fn too_wide(scene: &Scene, body: &RigidBody) -> Option<Cause> {
    let (Grip::Parallel { opening, .. }, Grasps::FromShape | Grasps::Sampled(_)) =
        (scene.rig().gripper.grip, &body.grasps)
    else {
        return None;
    };
    let widths = body.parts.iter().map(|part| match part.geometry {
        Geometry::Primitive(Primitive::Box { half }) => 2.0 * half.min(),
        Geometry::Primitive(Primitive::Cylinder { radius, half_length }) => 2.0 * radius.min(half_length),
        Geometry::Primitive(Primitive::Capsule { radius, .. }) => 2.0 * radius,
        _ => 0.0,
    });
    let (width, name) = (widths.fold(f64::INFINITY, f64::min), &body.name);
    let [narrowest, widest] = [1e3 * width, 1e3 * opening];
    let message = format!(
        "`{name}` is too wide to grasp: {narrowest:.1} mm at its narrowest, and the gripper opens {widest:.1} mm"
    );
    (width > opening).then(|| Cause::new(CauseKind::TooWide, message))
}
