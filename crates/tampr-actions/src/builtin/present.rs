//! Brings a body to a pose, or up to another body, and keeps hold of it. Unless it is held already, this begins by picking
//! it up, since the grasp has to suit both ends.

use rand::RngExt;
use smallvec::SmallVec;
use tampr_plan::{Cause, Label, StepKind};
use tampr_robot::math::{LANES, Pose, Vector};
use tampr_scene::{Atom, ExemptionKind, Formula, Scene, Stroke};

use super::pick::{fetch, picking};
use super::wording::{beyond_reach, explain_grasp, kind_of};
use crate::sampling::{Access, Context, Errand, Proposal, Sequel, TRIES, strokes};
use crate::{Action, Aim, Candidate, CollisionWorld, Effect, Ending, FailureReason, Motion, Operator, SweptPath};

/// `(hold-at BODY POSE)` and `(hold-to BODY OTHER)`.
pub(super) struct Present;

/// The atom of an aim, its body, and the name of where that is to be.
fn parts(scene: &Scene, aim: Aim) -> Option<(Atom, usize, &str)> {
    match aim {
        Aim::Make(atom @ Atom::HeldAt { body, pose }, true) => Some((atom, body, &scene.poses[pose].0)),
        Aim::Make(atom @ Atom::Touches { body, other }, true) if body != other => {
            Some((atom, body, &scene.bodies[other].name))
        }
        _ => None,
    }
}

impl Action for Present {
    fn aims_for(&self, scene: &Scene, wish: Aim) -> SmallVec<[Aim; 1]> {
        parts(scene, wish).map(|_| wish).into_iter().collect()
    }

    fn operator(&self, scene: &Scene, aim: Aim) -> Operator {
        let Some((atom, body, _)) = parts(scene, aim) else { return Operator::default() };
        let (precondition, effects) = (Formula::Atom(Atom::Holding { body }), vec![Effect::new(atom, true)]);
        Operator { precondition, effects, lifts: None, moves_robot: true, begins_with: Some(Aim::hold(body)) }
    }

    fn sample(&self, context: &mut Context, known: Option<&Candidate>) -> Result<Candidate, FailureReason> {
        let (atom, body, _) = parts(context.scene, context.aim()).ok_or(FailureReason::NoGrasp)?;
        if let Some(held) = context.held_access() {
            return bring(context, &[held], None);
        }
        // A body is held best near its middle, and by its end only if it would not reach otherwise. One that may have to
        // touch several things is held by its end at once, since the grasp that does for the first must do for all.
        let is_touch =
            |literal: &&(Atom, bool)| matches!(literal, (Atom::Touches { body: own, .. }, true) if *own == body);
        let sequels = match atom {
            Atom::HeldAt { pose, .. } => vec![Some(Sequel::Pose(context.scene.poses[pose].1))],
            _ if context.world.literals.iter().filter(is_touch).nth(1).is_some() => vec![Some(Sequel::Extension), None],
            _ => vec![None, Some(Sequel::Extension)],
        };
        let mut sampled = Err(FailureReason::PlaceOutOfReach);
        for sequel in sequels {
            if matches!(sampled, Err(FailureReason::PlaceOutOfReach)) {
                context.sequel = sequel;
                sampled = context.fitting_fingers(body, |context| fetch(context, body, known, bring));
            }
        }
        context.sequel = None;
        sampled
    }

    /// Its labels claim nothing that a later precondition or the goal does not test.
    fn validate(&self, _: &Scene, _: &Label) -> Result<(), String> {
        Ok(())
    }

    fn explain(&self, scene: &Scene, aim: Aim, reason: FailureReason) -> Cause {
        let Some((_, body, place)) = parts(scene, aim) else { return Cause::default() };
        let name = &scene.bodies[body].name;
        let message = match reason {
            FailureReason::PlaceOutOfReach => {
                format!("no grasp of `{name}` was found with which the robot can bring it to `{place}`")
            }
            FailureReason::NoCarry => format!("no path was found to carry `{name}` to `{place}`"),
            _ => return explain_grasp(scene, body, reason),
        };
        Cause::new(kind_of(reason), message).about_body(scene, body)
    }

    fn impossibility(&self, world: &CollisionWorld, aim: Aim) -> Option<Cause> {
        let (scene, (atom, body, place)) = (world.scene, parts(world.scene, aim)?);
        let (rig, shape) = (scene.rig(), &scene.bodies[body]);
        let distance = match atom {
            Atom::HeldAt { pose, .. } => rig.distance_beyond_reach(&world.placed(body, &scene.poses[pose].1)),
            Atom::Touches { other, .. } if scene.is_fixed(other) => {
                rig.distance_beyond_reach(world.obstacles.body(other)) - shape.diameter()
            }
            _ => return None,
        };
        let excess = distance - rig.grasp_extent(shape) - 0.02 * shape.diameter() - tampr_plan::TOUCH_GAP;
        Some(beyond_reach(&format!("`{place}`, even with `{}`,", shape.name), excess)?.about_body(scene, body))
    }
}

/// Chooses one of the `picks`, which are sorted by cost, and a way to bring the body where it is to be.
fn bring(context: &mut Context, picks: &[Access], route: Option<SweptPath>) -> Result<Candidate, FailureReason> {
    let (scene, (atom, body, place)) =
        (context.scene, parts(context.scene, context.aim()).ok_or(FailureReason::NoGrasp)?);
    context.anchor.clone_from(picks[0].standoff());
    let found = (0..TRIES * context.sampler.effort).find_map(|_| {
        let stroke = match atom {
            Atom::Touches { other, .. } => Stroke::new().direction(context.side_to_touch(other).into()),
            Atom::HeldAt { pose, .. } => stroke_at(context, body, pose),
            _ => Stroke::new(),
        };
        let proposals = Vec::from_iter((0..2 * LANES).filter_map(|_| {
            let tag = context.sampler.rng.random_range(0..picks.len());
            let proposal = match atom {
                Atom::Touches { other, .. } => context.touching((body, &picks[tag]), other, stroke.direction?)?,
                Atom::HeldAt { pose, .. } => Proposal::new(scene.poses[pose].1, picks[tag].grasp),
                _ => return None,
            };
            // The nearer that the tool stays to the robot, the likelier it is to get there.
            let stretch =
                (proposal.tool().translation.vector - context.rig.range.root).norm() / context.rig.range.radius;
            Some(Proposal { tag, cost: picks[tag].cost + 0.05 * stretch.min(2.0), ..proposal })
        }));
        let open = context.screen(&proposals);
        let passes = matches!(atom, Atom::Touches { .. }) && stroke.direction.is_some_and(|it| context.passes_over(it));
        context.presenting = Some(if passes { Stroke::new() } else { stroke });
        let reached = context.reach(Some(body), open.chunks(LANES).next()?, 2, f64::INFINITY);
        reached.into_iter().min_by(|a, b| (picks[a.0].cost + a.1.cost).total_cmp(&(picks[b.0].cost + b.1.cost)))
    });
    context.presenting = None;
    context.anchor.clone_from(context.snapshot.standoff());
    let (pick, access) = found.ok_or(FailureReason::PlaceOutOfReach)?;
    let mut candidate = match context.snapshot.held() {
        Some(_) => Candidate::new(context.ground, access.grasp),
        None => picking(context, body, &picks[pick], route),
    };
    let verb = if let Atom::HeldAt { .. } = atom { "hold-at" } else { "hold-to" };
    let label = (format!("({verb} {} {place})", scene.bodies[body].name), StepKind::Present);
    candidate.phases.push(context.accessing(
        context.phase(label, Motion::Free(None), Ending::None),
        Some(body),
        &access,
    ));
    Ok(candidate)
}

/// How a held body comes to a named pose and leaves it. One that is poured from rises as it is set upright again.
fn stroke_at(context: &Context, body: usize, pose: usize) -> Stroke {
    let (scene, at): (_, Pose) = (context.scene, context.scene.poses[pose].1);
    let pours = |it: &tampr_scene::Exemption| {
        it.pose == pose && matches!(it.kind, ExemptionKind::Pouring { body: own } if own == body)
    };
    let [given, _] = strokes(scene, context.snapshot, Errand::Present(body), &at);
    match scene.exemptions.iter().position(pours) {
        Some(index) => {
            Stroke { exemption: Some(index), direction: given.direction.or(Some(Vector::z())), length: None, ..given }
        }
        None => given,
    }
}
