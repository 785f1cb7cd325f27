//! Drives a mobile base into a region, or out of one.

use ordered_float::OrderedFloat;
use rand::RngExt;
use smallvec::SmallVec;
use tampr_motion::Target;
use tampr_plan::{Cause, Label, StepKind};
use tampr_robot::math::{LANES, Pose, Vector};
use tampr_scene::{Atom, Scene};

use super::wording::{kind_of, validate_only_moves};
use crate::sampling::{Context, POSTURE_DRAWS, UNWANTED_FACT};
use crate::{Action, Aim, Candidate, Effect, FailureReason, Operator};

/// `(enter REGION)` and `(leave REGION)`.
pub(super) struct Drive;

/// The region of an aim, and whether the robot is to end inside it.
fn parts(aim: Aim) -> Option<(usize, bool)> {
    if let Aim::Make(Atom::RobotIn { region }, is_inside) = aim { Some((region, is_inside)) } else { None }
}

impl Action for Drive {
    fn aims_for(&self, scene: &Scene, wish: Aim) -> SmallVec<[Aim; 1]> {
        parts(wish).filter(|_| scene.kinematics().is_mobile()).map(|_| wish).into_iter().collect()
    }

    fn operator(&self, _: &Scene, aim: Aim) -> Operator {
        let effect = parts(aim).map(|(region, is_inside)| Effect::new(Atom::RobotIn { region }, is_inside));
        Operator { effects: effect.into_iter().collect(), ..Operator::default() }
    }

    fn sample(&self, context: &mut Context, _: Option<&Candidate>) -> Result<Candidate, FailureReason> {
        let (region, is_inside) = parts(context.aim()).ok_or(FailureReason::NoRoom)?;
        context.motion.checker.load = context.load(None, &Pose::identity());
        let mut targets: Vec<Target> = Vec::new();
        for draw in 0..POSTURE_DRAWS * context.sampler.effort {
            targets.extend(draw_target(context, region, is_inside, draw));
            if targets.iter().filter(|target| target.penalty < UNWANTED_FACT).count() >= LANES {
                break;
            }
        }
        targets.sort_by_cached_key(|it| OrderedFloat(it.penalty));
        targets.truncate(LANES);
        let label = format!("({} {})", if is_inside { "enter" } else { "leave" }, context.scene.regions[region].name);
        context.moving_to((label, StepKind::Drive), &targets)
    }

    fn adapt(&self, context: &mut Context, old: &Candidate, _: bool) -> Option<Candidate> {
        context.adapt_motion(old)
    }

    fn validate(&self, scene: &Scene, label: &Label) -> Result<(), String> {
        let named = scene.regions.iter().position(|region| region.name == label.arguments);
        let (Some(region), verb @ ("enter" | "leave")) = (named, label.verb) else { return Ok(()) };
        let is_inside = scene.kinematics().is_mobile() && label.after.holds(scene, Atom::RobotIn { region });
        match is_inside == (verb == "enter") {
            true => validate_only_moves(label),
            false => Err(format!("the robot does not {verb} `{}`, as its `action` says", label.arguments)),
        }
    }

    fn explain(&self, scene: &Scene, aim: Aim, reason: FailureReason) -> Cause {
        let Some((region, is_inside)) = parts(aim) else { return Cause::default() };
        let place = format!("{} `{}`", if is_inside { "in" } else { "outside" }, scene.regions[region].name);
        let message = match reason {
            FailureReason::NoRoom => format!("no room was found for the robot {place}"),
            _ => format!("no route was found to a place {place}"),
        };
        Cause::new(kind_of(reason), message).about_region(scene, region)
    }
}

fn draw_target(context: &mut Context, region: usize, is_inside: bool, draw: usize) -> Option<Target> {
    let (scene, snapshot, effort) = (context.scene, context.snapshot, context.sampler.effort);
    let border = if is_inside { 0.0 } else { scene.robot().shapes.reach() * (2 * effort) as f64 };
    let [x, y] =
        scene.regions[region].size.map(|side| context.sampler.rng.random_range(-1.0..1.0) * (side / 2.0 + border));
    let position = snapshot.region_pose(scene, region) * Pose::from(Vector::new(x, y, 0.0));
    // Late draws fold the arm, in case there is no room for it as it is.
    let mut config = if draw > POSTURE_DRAWS / 2 { &scene.robot().start } else { snapshot.standoff() }.clone();
    let yaw = context.sampler.rng.random_range(0.0..std::f64::consts::TAU);
    for (joint, value) in [position.translation.x, position.translation.y, yaw].into_iter().enumerate() {
        config[joint] = scene.kinematics().variables()[joint].clamp(value);
    }
    (snapshot.would_hold_at(scene, Atom::RobotIn { region }, &config) == is_inside).then_some(())?;
    let is_unmet = |&&(atom, wanted): &&(Atom, bool)| {
        matches!(atom, Atom::RobotIn { .. }) && snapshot.would_hold_at(scene, atom, &config) != wanted
    };
    let unwanted = UNWANTED_FACT * context.world.goals.iter().filter(is_unmet).count() as f64;
    context.target(config).map(|target| Target { penalty: target.penalty + unwanted, ..target })
}
