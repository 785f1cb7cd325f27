//! A guide's sampler of placements. It scores many cheap draws, so that only a few get the dear test of reach.

use rand::RngExt;
use tampr_actions::Destination;
use tampr_actions::sampling::{Access, Context, EASY, Place, SQUARE_SHARE, Surface, Trail, pose_at, remoteness};
use tampr_learning::networks::Perceptron;
use tampr_robot::math::{Pose, Vector};
use tampr_scene::Rig;

use crate::guide::PLACE_FEATURES;

/// The preference that a placement gains by being sure to work.
const CERTAINTY: f32 = 0.05;
/// Brings a placement's preference to about the size of the other features.
const PREFERENCE_SCALE: f32 = 5.0;
/// How many placements are drawn, and how many of the best are tried before the uniform draws.
const PLACE_DRAWS: usize = 48;
const PROPOSED_PLACES: usize = 6;
/// How many placements are tried for each lesson.
const STUDIED_PLACES: usize = 12;

/// Poses on the `surfaces` that are well placed and likely to work; the best first.
pub(crate) fn places(
    sampler: &Perceptron,
    context: &mut Context,
    body: usize,
    surfaces: &[Surface],
    trail: &Trail,
) -> Vec<Place<'static>> {
    let draws = if context.is_hasty { PLACE_DRAWS / 4 } else { PLACE_DRAWS };
    let (places, features) = drawn_places(context, body, surfaces, trail, draws);
    let chances = sampler.predict(features.as_flattened());
    let scores = features
        .iter()
        .zip(chances)
        .map(|(features, chance)| features[0] / PREFERENCE_SCALE + CERTAINTY * chance.clamp(0.0, 1.0));
    let mut scored: Vec<(f32, (usize, Pose))> = scores.zip(places).collect();
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    scored
        .into_iter()
        .take(PROPOSED_PLACES)
        .map(|(_, (surface, pose))| Place { surface, pose, precedent: None })
        .collect()
}

/// Tries some placements in full, and returns the features of each and whether it worked.
pub(crate) fn study_places(
    context: &mut Context,
    body: usize,
    surfaces: &[Surface],
    picks: &[Access],
    trail: &Trail,
) -> Vec<([f32; PLACE_FEATURES], f32)> {
    let (places, features) = drawn_places(context, body, surfaces, trail, STUDIED_PLACES);
    let lesson = |((surface, pose), features): ((usize, Pose), _)| {
        let (surface, budget) = (&surfaces[surface], picks[0].cost + EASY);
        let works = context.appraise(body, surface, &pose).is_some_and(|it| it.score - it.penalty > -EASY)
            && context.try_pose(body, surface, (&pose, None), picks, budget).is_some();
        (features, f32::from(works))
    };
    places.into_iter().zip(features).map(lesson).collect()
}

/// There are none on a body or at a named pose, where there is little to choose, or for a body on the floor, whose route decides.
fn drawn_places(
    context: &mut Context,
    body: usize,
    surfaces: &[Surface],
    trail: &Trail,
    count: usize,
) -> (Vec<(usize, Pose)>, Vec<[f32; PLACE_FEATURES]>) {
    if context.world.is_on_floor(body)
        || !surfaces.iter().all(|surface| matches!(surface.destination, Destination::Region(_)))
    {
        return Default::default();
    }
    let (rig, poses) = (context.rig, &context.snapshot.poses);
    let width = surfaces[0].footprint(0.0).map(|[low, high]| high - low).into_iter().fold(1e-3, f64::max);
    let others: Vec<Vector> =
        context.motion.checker.soft.ones().filter_map(|it| Some(poses.get(it)?.translation.vector)).collect();
    let targets = context.lookahead.targets.iter().filter(|(aim, _)| aim.body() != Some(body));
    let targets: Vec<Vector> = targets.map(|(_, pose)| pose.translation.vector).collect();
    let describe = |_| {
        let point: [f64; 4] = context.sampler.rng.random();
        let (index, pose) = pose_at(surfaces, point, [false; 2]);
        let (surface, position) = (&surfaces[index], pose?.translation.vector);
        let (seen, local) = (seen_from_root(rig, &position), surface.frame.inverse_transform_point(&position.into()));
        let widths = |distance: f64| (distance / width).min(4.0) / 2.0;
        let row = [
            f64::from(PREFERENCE_SCALE) * context.preference(body, surface, &pose?, trail),
            seen.xy().norm(),
            seen.z,
            widths((surface.half[0] - local.x.abs()).min(surface.half[1] - local.y.abs())),
            widths(surface.half[0].min(surface.half[1])),
            widths(remoteness(&others, &position)),
            widths(remoteness(&targets, &position)),
            2.0 * trail.remoteness(&position, [0.0, rig.range.radius / 2.0]) / rig.range.radius,
            f64::from(point[3] < SQUARE_SHARE),
            f64::from(context.aim().is_delivery()),
            f64::from(context.world.has_floor_bodies),
            f64::from(rig.kinematics().is_mobile()),
        ];
        Some(((index, pose?), row.map(|feature| feature as f32)))
    };
    (0..count).filter_map(describe).unzip()
}

/// In the tool's ranges. A mobile robot can drive up to anything, so only height counts for it.
fn seen_from_root(rig: &Rig, position: &Vector) -> Vector {
    let seen = (position - rig.range.root) / rig.range.radius;
    if rig.kinematics().is_mobile() { Vector::z() * seen.z } else { seen }
}
