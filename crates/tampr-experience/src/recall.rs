//! Fits remembered grasps and placements to the action at hand.

use tampr_actions::Destination;
use tampr_actions::sampling::{Access, Context, EASY, Place, Proposal, Surface, Transfer, likeness};
use tampr_robot::math::{LANES, Pose};
use tampr_scene::geometry::{Grasps, way_up};

use crate::memory::Memory;
use crate::stance::{Kind, Situation, Stance};

/// How far apart two situations may be, as a share of the tool's range.
const NEARBY: f64 = 0.2;
/// How far a grasp may tilt as it is fitted, in radians.
const TILT: f64 = 0.2;
/// How many are recalled.
const GRASPS: usize = 24;
const PLACES: usize = 12;
const TRANSFERS: usize = 32;

/// Grasps that took bodies like this one from near here. Each is tagged with its number.
pub(crate) fn grasps<'e>(memory: &'e Memory, context: &Context, body: usize, pose: &Pose) -> Vec<Proposal<'e>> {
    let (rig, shape) = (context.rig, &context.scene.bodies[body]);
    let is_free_choice =
        matches!(shape.grasps, Grasps::FromShape) && context.lookahead.grasps.is_empty() && context.onward.is_empty();
    if !is_free_choice || context.world.has_floor_bodies {
        return Vec::new();
    }
    let fitted = |(tag, Stance { precedent, .. }): (usize, &'e Stance)| {
        let before = rig.kinematics().mount() * precedent.pose;
        let grasp = precedent.grasp * likeness(shape, pose, &before);
        // What took a standing body says nothing of one that lies.
        (way_up(&(pose * grasp.inverse())).angle(&way_up(&(before * precedent.grasp.inverse()))) < TILT)
            .then_some(())?;
        rig.grip(shape, &grasp.inverse()).ok()?;
        Some(Proposal { tag, precedent: Some(precedent), ..Proposal::new(*pose, grasp) })
    };
    near(memory, context, Kind::Pick, (body, pose), GRASPS).into_iter().filter_map(fitted).collect()
}

/// Where bodies like this one went from near here, if that is on one of the `surfaces`. Each comes with its number.
pub(crate) fn places<'e>(
    memory: &'e Memory,
    context: &Context,
    body: usize,
    surfaces: &[Surface],
) -> Vec<(usize, Place<'e>)> {
    let mount = context.scene.kinematics().mount();
    let fitted =
        |(number, stance): (usize, &'e Stance)| Some((number, Place::like(mount, &stance.precedent, surfaces)?));
    let stances = near(memory, context, Kind::Release, (body, &context.snapshot.poses[body]), PLACES);
    stances.into_iter().filter_map(fitted).collect()
}

/// How bodies like this one were moved from near here, and to near a `target` if there is one. Each comes with its number.
pub(crate) fn transfers<'e>(
    memory: &'e Memory,
    context: &Context,
    body: usize,
    target: Option<&Pose>,
) -> impl Iterator<Item = (usize, &'e Transfer)> + use<'e> {
    let poses = Vec::from_iter([context.snapshot.poses[body]].into_iter().chain(target.copied()));
    let radius = NEARBY * context.rig.range.radius * poses.len() as f64;
    memory.transfers.near((context.scene, body), &poses, (TRANSFERS, radius))
}

/// The numbers of the remembered grasps that would take a body from where it is.
pub(crate) fn grasps_that_work(memory: &Memory, context: &mut Context, body: usize) -> Vec<usize> {
    let open = context.screen_against(body, &grasps(memory, context, body, &context.snapshot.poses[body]));
    open.chunks(LANES)
        .flat_map(|chunk| context.reach(Some(body), chunk, LANES, EASY))
        .map(|(number, _)| number)
        .collect()
}

/// The numbers of the remembered placements at which a body that has this grasp could be let go.
pub(crate) fn places_that_work(memory: &Memory, context: &mut Context, body: usize, grasp: Pose) -> Vec<usize> {
    let surfaces = context.surfaces(body, Destination::Aside);
    let pick = [Access::held(context.snapshot.poses[body], grasp, Vec::new())];
    let mut places = places(memory, context, body, &surfaces);
    places.retain(|&(_, Place { surface, pose, precedent })| {
        context.appraise(body, &surfaces[surface], &pose).is_some()
            && context.try_pose(body, &surfaces[surface], (&pose, precedent), &pick, EASY).is_some()
    });
    places.into_iter().map(|(number, _)| number).collect()
}

fn near<'e>(
    memory: &'e Memory,
    context: &Context,
    kind: Kind,
    (body, pose): (usize, &Pose),
    wanted: usize,
) -> Vec<(usize, &'e Stance)> {
    let situation = Situation::new(context.scene, &context.scene.bodies[body], pose);
    let mut near = memory.stances[kind as usize].near(&situation, wanted, NEARBY * context.rig.range.radius);
    // An arm that shares a torso has fewer joints while that is held still.
    near.retain(|(_, stance)| stance.precedent.config.len() == context.scene.start.len());
    near
}
