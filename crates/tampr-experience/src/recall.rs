//! Fits remembered grasps and placements to the action at hand.

use std::f64::consts::FRAC_PI_2;

use tampr_actions::Destination;
use tampr_actions::sampling::{Access, Context, EASY, Place, Proposal, Surface, heading, yawed};
use tampr_robot::math::{LANES, Pose, Vector};
use tampr_scene::geometry::{Grasps, way_up};

use crate::Experience;
use crate::stance::{Kind, Situation, Stance};

/// How far apart two situations may be, as a share of the tool's range.
const NEARBY: f64 = 0.2;
/// How many are recalled.
const GRASPS: usize = 24;
const PLACES: usize = 12;

/// Grasps that took bodies like this one from near here. Each is tagged with its number.
pub(crate) fn grasps<'e>(experience: &'e Experience, context: &Context, body: usize, pose: &Pose) -> Vec<Proposal<'e>> {
    let (rig, shape) = (context.rig, &context.scene.bodies[body]);
    let is_free_choice =
        matches!(shape.grasps, Grasps::FromShape) && context.lookahead.grasps.is_empty() && context.onward.is_empty();
    if !is_free_choice || context.world.has_floor_bodies {
        return Vec::new();
    }
    let top = Surface::new(context.scene, context.snapshot, body, Destination::Body(body));
    let is_round = top.is_some_and(|it| it.symmetry() == 0.0);
    let fitted = |(tag, Stance { precedent, .. }): (usize, &'e Stance)| {
        let before = rig.kinematics().mount() * precedent.pose;
        ((way_up(&before) - way_up(pose)).norm() < 1e-3).then_some(())?;
        // The tool keeps its heading as nearly as the body's sides allow.
        let turn = heading(pose.rotation * before.rotation.inverse() * Vector::x());
        let turn = if is_round { 0.0 } else { turn - (turn / FRAC_PI_2).round() * FRAC_PI_2 };
        let turned = Pose::from_parts(pose.translation, yawed(turn) * before.rotation);
        let tool = pose.inv_mul(&(turned * precedent.grasp.inverse()));
        rig.grip(shape, &tool).ok()?;
        Some(Proposal { tag, precedent: Some(precedent), ..Proposal::new(*pose, tool.inverse()) })
    };
    near(experience, context, Kind::Pick, (body, pose), GRASPS).into_iter().filter_map(fitted).collect()
}

/// Where bodies like this one went from near here, if that is on one of the `surfaces`. Each comes with its number.
pub(crate) fn places<'e>(
    experience: &'e Experience,
    context: &Context,
    body: usize,
    surfaces: &[Surface],
) -> Vec<(usize, Place<'e>)> {
    let mount = context.scene.kinematics().mount();
    let fitted = |(number, Stance { precedent, .. }): (usize, &'e Stance)| {
        let pose = mount * precedent.pose;
        surfaces.iter().enumerate().find_map(|(index, surface)| {
            Some((number, Place { surface: index, pose: surface.pose_like(&pose)?, precedent: Some(precedent) }))
        })
    };
    let stances = near(experience, context, Kind::Release, (body, &context.snapshot.poses[body]), PLACES);
    stances.into_iter().filter_map(fitted).collect()
}

/// The numbers of the remembered grasps that would take a body from where it is.
pub(crate) fn grasps_that_work(experience: &Experience, context: &mut Context, body: usize) -> Vec<usize> {
    let open = context.screen_against(body, &grasps(experience, context, body, &context.snapshot.poses[body]));
    open.chunks(LANES)
        .flat_map(|chunk| context.reach(Some(body), chunk, LANES, EASY))
        .map(|(number, _)| number)
        .collect()
}

/// The numbers of the remembered placements at which a body that has this grasp could be let go.
pub(crate) fn places_that_work(experience: &Experience, context: &mut Context, body: usize, grasp: Pose) -> Vec<usize> {
    let surfaces = context.surfaces(body, Destination::Aside);
    let pick = [Access::held(context.snapshot.poses[body], grasp, Vec::new())];
    let mut places = places(experience, context, body, &surfaces);
    places.retain(|&(_, Place { surface, pose, precedent })| {
        context.appraise(body, &surfaces[surface], &pose).is_some()
            && context.try_pose(body, &surfaces[surface], (&pose, precedent), &pick, EASY).is_some()
    });
    places.into_iter().map(|(number, _)| number).collect()
}

fn near<'e>(
    experience: &'e Experience,
    context: &Context,
    kind: Kind,
    (body, pose): (usize, &Pose),
    wanted: usize,
) -> Vec<(usize, &'e Stance)> {
    let situation = Situation::new(context.scene, &context.scene.bodies[body], pose);
    experience.stances[kind as usize].near(&situation, wanted, NEARBY * context.rig.range.radius)
}
