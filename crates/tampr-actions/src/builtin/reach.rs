//! Brings the tool to a named pose or the robot to a named posture, or moves it off one.

use rand::RngExt;
use smallvec::SmallVec;
use tampr_plan::{Cause, CauseKind, Label, POSE_DEGREES, POSE_GRACE, StepKind};
use tampr_robot::math::{LANES, Pose, Vector};
use tampr_scene::{Atom, Scene};

use super::wording::{beyond_reach, kind_of, validate_only_moves};
use crate::sampling::{Access, Context, Proposal, TRIES};
use crate::{Action, Aim, Candidate, CollisionWorld, Effect, Ending, FailureReason, Motion, Operator};

/// The share of a pose's tolerance within which it is sought, once it cannot be reached exactly.
const LEEWAY: f64 = 0.9;

/// `(reach POSE)`, `(assume POSTURE)`, and `(leave POSE)` or `(leave POSTURE)`.
pub(super) struct Reach;

/// The atom of an aim, the name of its pose or posture, and whether it is to hold.
fn parts(scene: &Scene, aim: Aim) -> Option<(Atom, &str, bool)> {
    match aim {
        Aim::Make(atom @ Atom::ToolAt { pose }, value) => Some((atom, &scene.poses[pose].0, value)),
        Aim::Make(atom @ Atom::RobotAt { posture }, value) => Some((atom, &scene.postures[posture].0, value)),
        _ => None,
    }
}

impl Action for Reach {
    fn aims_for(&self, scene: &Scene, wish: Aim) -> SmallVec<[Aim; 1]> {
        parts(scene, wish).map(|_| wish).into_iter().collect()
    }

    fn operator(&self, scene: &Scene, aim: Aim) -> Operator {
        let effect = parts(scene, aim).map(|(atom, _, value)| Effect::new(atom, value));
        Operator { effects: effect.into_iter().collect(), ..Operator::default() }
    }

    fn sample(&self, context: &mut Context, _: Option<&Candidate>) -> Result<Candidate, FailureReason> {
        let (scene, snapshot) = (context.scene, context.snapshot);
        let (atom, name, value) = parts(scene, context.aim()).ok_or(FailureReason::NoRoom)?;
        let label = |verb: &str| (format!("({verb} {name})"), StepKind::Reach);
        context.motion.checker.load = context.load(None, &Pose::identity());
        match atom {
            Atom::ToolAt { pose } if value => {
                let access = reach_exactly(context, scene.poses[pose].1)
                    .or_else(|reason| reach_nearly(context, pose).ok_or(reason))?;
                let phase = context.phase(label("reach"), Motion::Free(None), Ending::None);
                let mut candidate =
                    Candidate::new(context.ground, snapshot.held().map(|(_, grasp)| grasp).unwrap_or_default());
                candidate.phases.push(context.accessing(phase, None, &access));
                context.connect(candidate)
            }
            Atom::RobotAt { posture } if value => {
                scene
                    .robot()
                    .posture_fault(&scene.postures[posture].1)
                    .map_or(Ok(()), |_| Err(FailureReason::NoRoom))?;
                let target = context.target(scene.postures[posture].1.clone());
                context.moving_to(label("assume"), target.as_slice())
            }
            _ => {
                let target = context.step_aside(|config| !snapshot.would_hold_at(scene, atom, config));
                context.moving_to(label("leave"), target.as_slice())
            }
        }
    }

    fn adapt(&self, context: &mut Context, old: &Candidate, _: bool) -> Option<Candidate> {
        matches!(context.aim(), Aim::Make(_, true)).then(|| context.adapt_motion(old))?
    }

    fn validate(&self, scene: &Scene, label: &Label) -> Result<(), String> {
        let pose = || Some(Atom::ToolAt { pose: scene.poses.iter().position(|(name, _)| name == label.arguments)? });
        let posture =
            || Some(Atom::RobotAt { posture: scene.postures.iter().position(|(name, _)| name == label.arguments)? });
        let Some(atom) = ["reach", "assume", "leave"].contains(&label.verb).then(|| pose().or_else(posture)).flatten()
        else {
            return Ok(());
        };
        match label.after.holds(scene, atom) == (label.verb != "leave") {
            true => validate_only_moves(label),
            false => Err(format!("the robot does not {} `{}`, as its `action` says", label.verb, label.arguments)),
        }
    }

    fn explain(&self, scene: &Scene, aim: Aim, reason: FailureReason) -> Cause {
        let Some((atom, name, value)) = parts(scene, aim) else { return Cause::default() };
        let place = format!("{} `{name}`", if value { "at" } else { "away from" });
        let message = match reason {
            FailureReason::NoRoom | FailureReason::GraspsObstructed => {
                format!("no room was found for the robot {place}")
            }
            FailureReason::OutOfReach => format!("no way was found to have the tool {place}"),
            _ => format!("no route was found to a place {place}"),
        };
        let cause = Cause::new(kind_of(reason), message);
        if let Atom::ToolAt { pose } = atom { cause.at(scene, scene.poses[pose].1.translation.vector) } else { cause }
    }

    fn impossibility(&self, world: &CollisionWorld, aim: Aim) -> Option<Cause> {
        if let Aim::Make(Atom::RobotAt { posture }, true) = aim {
            let (name, config) = &world.scene.postures[posture];
            let cause = world.scene.robot().posture_fault(config)?;
            return Some(Cause::new(CauseKind::OutOfReach, format!("in `{name}`, {cause}")));
        }
        let (scene, Aim::Make(Atom::ToolAt { pose }, true)) = (world.scene, aim) else { return None };
        let (name, position) = (&scene.poses[pose].0, scene.poses[pose].1.translation.vector);
        let point = tampr_collision::Form::new(&tampr_robot::Shape::Sphere(POSE_GRACE), 0.0).at(&Pose::from(position));
        Some(beyond_reach(&format!("`{name}`"), scene.rig().distance_beyond_reach(&point) - 0.002)?.at(scene, position))
    }
}

fn reach_exactly(context: &mut Context, pose: Pose) -> Result<Access, FailureReason> {
    let open = context.screen(&[Proposal::new(pose, Pose::identity())]);
    let tries = open.first().map(|&proposal| [proposal; LANES]).ok_or(FailureReason::GraspsObstructed)?;
    let accesses =
        (0..(TRIES + 1) * context.sampler.effort).flat_map(|_| context.reach(None, &tries, 2, f64::INFINITY));
    let best = accesses.take(LANES / 2).min_by(|a, b| a.1.cost.total_cmp(&b.1.cost));
    best.map(|(_, access)| access).ok_or(FailureReason::OutOfReach)
}

/// Reaches any pose within the tolerance of a named one. A robot with few joints may never reach a rounded pose exactly,
/// and a pose on a surface may be a hair inside it.
fn reach_nearly(context: &mut Context, pose: usize) -> Option<Access> {
    let (scene, wanted) = (context.scene, context.scene.poses[pose].1);
    (0..(TRIES + 1) * context.sampler.effort).find_map(|_| {
        let mut within = |radius: f64| {
            let direction = Vector::from_fn(|_, _| context.sampler.rng.random_range(-1.0..1.0));
            direction.cap_magnitude(1.0) * LEEWAY * radius
        };
        // Half of the lanes aim at the pose itself, and end as near to it as the robot's joints allow.
        let tools: [Pose; LANES] = std::array::from_fn(|lane| match lane % 2 {
            0 => wanted,
            _ => wanted * Pose::new(within(POSE_GRACE), within(POSE_DEGREES.to_radians())),
        });
        context.postures_towards(&tools).into_iter().find_map(|mut config| {
            scene.kinematics().nearest_turn(&mut config, &context.anchor);
            let is_near = |context: &Context, config: &[f64]| {
                context.snapshot.would_hold_at(scene, Atom::ToolAt { pose }, config)
            };
            is_near(context, &config).then_some(())?;
            let proposal = Proposal::new(context.rig.tool_pose(&config), Pose::identity());
            context.lead_out(None, &proposal, &config).filter(|access| is_near(context, &access.retreat[0]))
        })
    })
}
