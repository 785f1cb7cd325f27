//! Puts a body down: in a region, on another body, at a named pose, some way up, or anywhere out of the way.
//! Unless the body is held already, this begins by picking it up, since the grasp has to suit both ends.

use std::f64::consts::{PI, TAU};

use rand::RngExt;
use smallvec::SmallVec;
use tampr_motion::Target;
use tampr_plan::{
    Cause, CauseKind, Label, REGION_GRACE, StepKind, UPRIGHT_DEGREES, is_in, is_on, loose_fixture, meets_top, tips_over,
};
use tampr_robot::math::{Pose, Vector};
use tampr_scene::geometry::{RigidBody, SupportRegion, Turning};
use tampr_scene::{Atom, Axis, Formula, Scene, Site};

use super::pick::{fetch, picking};
use super::turn::{can_stand, choose_way, sample_backwards, turning_effects, turning_impossibility};
use super::wording::{after_name, beyond_reach, explain_grasp, kind_of, stroke_hint, validate_release};
use crate::sampling::{Access, Context, Sequel, Work};
use crate::{
    Action, Aim, Candidate, CollisionWorld, Destination, Effect, Ending, FailureReason, JointNeed, Motion, Operator,
    SweptPath,
};

/// How many headings a body is tried at, to prove that it does not fit a region.
const HEADINGS: usize = 360;

/// `(place BODY REGION)`, `(place BODY POSE)` and `(stack BODY BELOW)`.
pub(super) struct Place;

impl Action for Place {
    fn aims_for(&self, scene: &Scene, wish: Aim) -> SmallVec<[Aim; 1]> {
        if let Aim::Make(Atom::Up { body, axis }, false) = wish {
            let others = (0..Axis::NAMES.len()).filter(|&other| other != axis && can_stand(&scene.bodies[body], other));
            return others.map(|axis| Aim::Make(Atom::Up { body, axis }, true)).collect();
        }
        let is_possible = match wish {
            Aim::Make(Atom::On { body, below }, true) => body != below && scene.bodies[below].is_stackable,
            _ => wish.destination().is_some(),
        };
        is_possible.then_some(wish).into_iter().collect()
    }

    fn operator(&self, scene: &Scene, aim: Aim) -> Operator {
        let Some(body) = aim.body() else { return Operator::default() };
        let mut effects = vec![Effect::new(Atom::HandEmpty, true), Effect::new(Atom::Holding { body }, false)];
        effects.extend(aim.delivered().map(|atom| Effect::new(atom, true)));
        if let Some(Destination::Body(below)) = aim.destination() {
            effects.push(Effect::new(Atom::RestsOn { body, below }, true));
        }
        effects.extend(turning_effects(scene, aim));
        let precondition = Formula::Atom(Atom::Holding { body });
        Operator { precondition, effects, lifts: None, moves_robot: true, begins_with: Some(Aim::hold(body)) }
    }

    fn sample(&self, context: &mut Context, known: Option<&Candidate>) -> Result<Candidate, FailureReason> {
        let (aim, is_retry) = (context.aim(), context.sampler.is_retry || context.lookahead.hint.is_some());
        let body = aim.body().ok_or(FailureReason::NoGrasp)?;
        let is_turned = choose_way(context, body);
        // If the first grasps have failed, the steepest are the likeliest to fit between walls.
        let (shape, sampler) = (&context.scene.bodies[body], &mut *context.sampler);
        if !is_turned && sampler.is_retry && shape.turning != Turning::Never && sampler.rng.random() {
            context.sequel = Some(Sequel::Way(shape.resting_way(&context.snapshot.poses[body])));
        }
        let may_go_backwards = is_turned && !context.is_hasty && context.snapshot.held().is_none();
        let permit = may_go_backwards.then(|| context.permit(Work::Forwards, None, context.delivery_figures()));
        let forwards = match permit {
            Some(None) => Err(FailureReason::PlaceOutOfReach),
            _ => context.fitting_fingers(body, |context| sample_forwards(context, body, known)),
        };
        permit.flatten().map(|it| it.report(!matches!(forwards, Err(FailureReason::PlaceOutOfReach))));
        let (also, way) = (context.lookahead.also, context.way);
        let sampled = match forwards {
            Err(FailureReason::PlaceOutOfReach)
                if (is_turned || is_retry && aim.is_delivery()) && !context.is_hasty =>
            {
                context.fitting_fingers(body, |context| {
                    (context.ground.aim, context.onward, context.lookahead.also, context.way) =
                        (aim, Vec::new(), also, way);
                    sample_backwards(context, body)
                })
            }
            sampled => sampled,
        };
        (context.sequel, context.lookahead.also, context.way) = (None, also, None);
        sampled
    }

    fn adapt(&self, context: &mut Context, old: &Candidate, is_due: bool) -> Option<Candidate> {
        context.adapt_handling(context.aim().body()?, old, is_due)
    }

    fn validate(&self, scene: &Scene, label: &Label) -> Result<(), String> {
        if !["place", "stack", "park"].contains(&label.verb) {
            return Ok(());
        }
        let (body, place) = validate_release(scene, label)?;
        let regions = (0..scene.regions.len()).map(Destination::Region);
        let others =
            (0..scene.movable_count).map(Destination::Body).chain((0..scene.poses.len()).map(Destination::Pose));
        let named = regions.chain(others).find(|&it| after_name(place, name_of(scene, it)) == Some(""));
        match named.filter(|&it| Aim::put(body, it).delivered().is_some_and(|atom| !label.after.holds(scene, atom))) {
            Some(it) => Err(format!(
                "it does not leave `{}` {}, as its `action` says",
                scene.bodies[body].name,
                phrase(scene, it)
            )),
            None => Ok(()),
        }
    }

    fn explain(&self, scene: &Scene, aim: Aim, reason: FailureReason) -> Cause {
        let Some((body, destination)) = aim.body().zip(aim.destination()) else { return Cause::default() };
        let name = &scene.bodies[body].name;
        let place = match aim {
            Aim::Make(Atom::Up { axis, .. }, _) => format!("with `{}` up", Axis::NAMES[axis]),
            _ => phrase(scene, destination),
        };
        let message = match (reason, destination) {
            (FailureReason::NoRoom | FailureReason::PlaceOutOfReach, Destination::Aside)
                if scene.regions.is_empty() =>
            {
                format!("`{name}` has to be put down, but the scene has no region to put it in")
            }
            (FailureReason::NoRoom, _) if destination.bin(scene).is_some() => {
                format!(
                    "no room was found for `{name}` {place}, on its floor or on a pile below its rim and its `drop`"
                )
            }
            (FailureReason::NoRoom, _) if tips_over(&scene.bodies[body], &scene.bodies[body].pose) => {
                format!(
                    "`{name}` would tip over wherever it is put, since its centre of mass is far from over its own feet"
                )
            }
            (FailureReason::NoRoom, Destination::Pose(pose)) if !can_rest(scene, body, &scene.poses[pose].1) => {
                format!(
                    "`{name}` {place} would rest neither in a region nor, with its centre of mass over it, on a stackable body, and the pose has no `held_by`"
                )
            }
            (FailureReason::NoRoom, _) => format!("no room was found for `{name}` {place} where it would stand firm"),
            (FailureReason::PlaceOutOfReach, _) => {
                let hint = match destination {
                    Destination::Region(region) => stroke_hint(scene, reason, Site::Region(region)),
                    Destination::Pose(pose) => stroke_hint(scene, reason, Site::Pose(pose)),
                    _ => "",
                };
                let hint = if hint.is_empty() && destination.bin(scene).is_some() {
                    " within its `drop`"
                } else if hint.is_empty() && scene.bodies[body].turning == Turning::Free {
                    " with it turned as it must be"
                } else {
                    hint
                };
                format!("no place for `{name}` {place} was found that the robot can reach{hint}")
            }
            (FailureReason::NoCarry, _) => format!("no path was found to carry `{name}` to a place {place}"),
            _ => return explain_grasp(scene, body, reason),
        };
        about(scene, body, destination, Cause::new(kind_of(reason), message))
    }

    fn impossibility(&self, world: &CollisionWorld, aim: Aim) -> Option<Cause> {
        let (scene, body, destination) = (world.scene, aim.body()?, aim.destination()?);
        let (rig, shape) = (scene.rig(), &scene.bodies[body]);
        if let Some(cause) = turning_impossibility(scene, aim) {
            return Some(about(scene, body, destination, cause));
        }
        let beyond = |excess: f64| {
            let what = format!("every place for `{}` {}", shape.name, phrase(scene, destination));
            beyond_reach(&what, excess - rig.grasp_extent(shape) - 0.005)
        };
        let cause = match destination {
            Destination::Region(region) => {
                let region = &scene.regions[region];
                let slab = region.frame.is_none().then(|| region.slab(&region.local, 0.0));
                (shape.turning != Turning::Free && region.drop.is_none())
                    .then(|| too_small(shape, region))
                    .flatten()
                    .or_else(|| {
                        beyond(rig.distance_beyond_reach(&slab?) - shape.diameter() - region.drop.unwrap_or(0.0))
                    })
            }
            Destination::Pose(pose) => {
                let at = &scene.poses[pose].1;
                let loose = loose_fixture(scene, body, at)
                    .map(|why| format!("`{}` {} {why}", shape.name, phrase(scene, destination)));
                loose
                    .map(|message| Cause::new(CauseKind::NoRoom, message))
                    .or_else(|| beyond(rig.distance_beyond_reach(&world.placed(body, at)) - 0.02 * shape.diameter()))
            }
            _ => None,
        };
        Some(about(scene, body, destination, cause?))
    }
}

/// Chooses a grasp where the body is, and then a place that suits it.
pub(super) fn sample_forwards(
    context: &mut Context,
    body: usize,
    known: Option<&Candidate>,
) -> Result<Candidate, FailureReason> {
    if let Some(held) = context.held_access() {
        return deliver(context, body, &[held], None);
    }
    // Most deliveries are easy: any of a few grasps will do, and any place. That is tried before a real search.
    let aim = context.aim();
    let is_dropped = aim.destination().and_then(|it| it.bin(context.scene)).is_some();
    let is_plain = context.lookahead.companions == 0 && !is_dropped || context.planned_pose().is_some();
    let is_first = context.takes_proposals() && !context.world.has_floor_bodies;
    if aim.is_delivery()
        && is_plain
        && is_first
        && !context.is_hasty
        && let Some(permit) = context.permit(Work::Haste, None, context.delivery_figures())
    {
        context.is_hasty = true;
        let quick = fetch(context, body, known, |context, picks, route| match picks[0].blockers.is_empty() {
            true => deliver(context, body, picks, route),
            false => Err(FailureReason::GraspsObstructed),
        });
        context.is_hasty = false;
        if permit.report(quick.as_ref().is_ok_and(|candidate| !candidate.is_blocked())) {
            return quick;
        }
    }
    fetch(context, body, known, |context, picks, route| deliver(context, body, picks, route))
}

/// Chooses one of the `picks`, which are sorted by cost, and a placement to go with it.
fn deliver(
    context: &mut Context,
    body: usize,
    picks: &[Access],
    route: Option<SweptPath>,
) -> Result<Candidate, FailureReason> {
    let (scene, destination) = (context.scene, context.aim().destination().unwrap_or(Destination::Aside));
    // Where a body will be parked can wait until it can be picked up.
    let is_blocked = !picks[0].blockers.is_empty() || route.as_ref().is_some_and(|route| !route.blockers.is_empty());
    if destination == Destination::Aside && is_blocked {
        return Ok(picking(context, body, &picks[0], route));
    }
    context.anchor.clone_from(picks[0].standoff());
    let placed = context.placement(body, destination, picks);
    context.anchor.clone_from(context.snapshot.standoff());
    let (pick, place, carry) = placed?;
    let mut carry = carry.map(|path| context.swept(Some(body), &Access::held(place.pose, pick.grasp, path)));
    if context.world.has_floor_bodies && carry.is_none() {
        let target = [Target { config: place.standoff().clone(), penalty: 0.0 }];
        carry = Some(context.route(pick.standoff(), &target, Some(pick.grasp)).ok_or(FailureReason::NoCarry)?.0);
    }

    let mut candidate = match context.snapshot.held() {
        Some(_) => Candidate::new(context.ground, pick.grasp),
        None => picking(context, body, pick, route),
    };
    let phase = context.phase(label(context, body, destination, &place.pose), Motion::Free(carry), Ending::Release);
    candidate.phases.push(context.accessing(phase, Some(body), &place));
    candidate.target = Some((place.pose, context.world.placed(body, &place.pose)));
    if !scene.joints.is_empty() {
        let supports = context.snapshot.resting(scene, body, &place.pose).supports;
        let carrier = supports.into_iter().find_map(|it| scene.joint_of(it).or(context.snapshot.carrier(scene, it)));
        candidate.needs.extend(carrier.map(|joint| JointNeed::as_in(scene, context.snapshot, joint, false)));
    }
    Ok(candidate)
}

/// A parked body is said to go to the smallest region that it is then in, or else onto the body under it.
fn label(context: &Context, body: usize, destination: Destination, pose: &Pose) -> (String, StepKind) {
    let (scene, name) = (context.scene, &context.scene.bodies[body].name);
    let is_there = |it: &Destination| {
        Aim::put(body, *it).delivered().is_some_and(|atom| context.snapshot.would_hold(scene, atom, pose))
    };
    let found = || {
        let regions = (0..scene.regions.len()).filter(|&region| is_there(&Destination::Region(region)));
        let area = |region: usize| scene.regions[region].size.iter().product::<f64>();
        let region = regions.min_by(|&a, &b| area(a).total_cmp(&area(b))).map(Destination::Region);
        let others = (0..scene.movable_count).map(Destination::Body);
        region.or_else(|| others.chain((0..scene.poses.len()).map(Destination::Pose)).find(is_there))
    };
    let text = match if destination == Destination::Aside { found() } else { Some(destination) } {
        Some(below @ Destination::Body(_)) => format!("(stack {name} {})", name_of(scene, below)),
        Some(place) => format!("(place {name} {})", name_of(scene, place)),
        None => format!("(park {name})"),
    };
    (text, StepKind::Place)
}

fn name_of(scene: &Scene, destination: Destination) -> &str {
    match destination {
        Destination::Region(region) => &scene.regions[region].name,
        Destination::Body(below) => &scene.bodies[below].name,
        Destination::Pose(pose) => &scene.poses[pose].0,
        Destination::Aside => "",
    }
}

/// A destination in words, such as "in `tray`".
pub(super) fn phrase(scene: &Scene, destination: Destination) -> String {
    let preposition = match destination {
        Destination::Region(_) => "in",
        Destination::Body(_) => "on",
        Destination::Pose(_) => "at",
        Destination::Aside => return "out of the way".to_owned(),
    };
    format!("{preposition} `{}`", name_of(scene, destination))
}

fn about(scene: &Scene, body: usize, destination: Destination, cause: Cause) -> Cause {
    match (cause.about_body(scene, body), destination) {
        (cause, Destination::Region(region)) => cause.about_region(scene, region),
        (cause, Destination::Pose(pose)) => cause.at(scene, scene.poses[pose].1.translation.vector),
        (cause, _) => cause,
    }
}

/// Whether a body at a pose has a support, with each other body where it starts or at any pose that the goal gives it.
fn can_rest(scene: &Scene, body: usize, pose: &Pose) -> bool {
    let (bodies, shape) = (&scene.bodies, &scene.bodies[body]);
    let posed = scene.goal.literals().into_iter().filter_map(|literal| match literal {
        (Atom::At { body, pose }, true) => Some((body, scene.poses[pose].1)),
        _ => None,
    });
    let starts = bodies[..scene.movable_count].iter().map(|body| body.pose).enumerate();
    let others = starts.chain(posed).filter(|&(other, _)| other != body && bodies[other].is_stackable);
    scene.regions.iter().any(|region| region.frame.is_some() || is_in(shape, pose, region.size, &region.local))
        || scene.fixture_at(pose).is_some()
        || others.clone().any(|(other, at)| is_on(shape, pose, &bodies[other], &at))
        // It may lie across several.
        || others.filter(|(other, at)| meets_top(shape, pose, &bodies[*other], at)).count() > 1
}

fn too_small(body: &RigidBody, region: &SupportRegion) -> Option<Cause> {
    // Between two headings, or with the tilt that a release allows, a width can be this much less.
    let slack = body.diameter() * (PI / HEADINGS as f64 / 2.0 + UPRIGHT_DEGREES.to_radians()) + 2.0 * REGION_GRACE;
    let flat = RigidBody::turned(&body.pose, &body.resting_way(&body.pose));
    let widths = |heading: usize| {
        let (sine, cosine) = (heading as f64 * TAU / HEADINGS as f64 / 2.0).sin_cos();
        let axes = [Vector::new(cosine, sine, 0.0), Vector::new(-sine, cosine, 0.0)];
        axes.map(|axis| body.span(&flat, axis)).map(|[low, high]| high - low)
    };
    let fits = |[x, y]: [f64; 2]| x - slack <= region.size[0] && y - slack <= region.size[1];
    (!(0..HEADINGS).map(widths).any(fits)).then(|| {
        let [x, y] = region.size.map(|side| 1e3 * side);
        let message = format!(
            "`{}` is too small for `{}`, however that is turned: it is {x:.0} by {y:.0} mm",
            region.name, body.name
        );
        Cause::new(CauseKind::NoRoom, message)
    })
}
