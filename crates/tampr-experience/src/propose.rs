//! A guide's samplers. Each scores many cheap draws, so that only a few get the dear tests of reach.

use rand::RngExt;
use tampr_actions::Destination;
use tampr_actions::sampling::{
    Access, Context, EASY, Place, Proposal, RETREAT_LENGTH, SQUARE_SHARE, Surface, Trail, pose_at, pose_lanes,
    remoteness,
};
use tampr_learning::networks::Perceptron;
use tampr_robot::math::{LANES, Pose, Vector, first_lanes};
use tampr_scene::{Grip, Rig};

use crate::guide::{GRASP_FEATURES, PLACE_FEATURES};

/// How far back from a grasp the gripper alone is tested, as shares of a retreat.
const PROBES: [f64; 2] = [0.25, 0.55];
/// Beside the grasps that score best, this many are kept by chance.
const UNIFORM_GRASPS: usize = 1;
/// A grasp is kept if it promises this share of the worth that it has to beat.
const HOPEFULNESS: f32 = 0.8;
/// The preference that a placement gains by being sure to work.
const CERTAINTY: f32 = 0.1;
/// Brings a placement's preference to about the size of the other features.
const PREFERENCE_SCALE: f32 = 5.0;
/// How many placements are drawn, and how many of the best are tried before the uniform draws.
const PLACE_DRAWS: usize = 48;
const PROPOSED_PLACES: usize = 6;
/// How many placements are tried for each lesson.
const STUDIED_PLACES: usize = 12;

/// Keeps `count` of the screened grasps, of those that promise to cost less than `budget`.
pub(crate) fn keep_promising(
    sampler: &Perceptron,
    context: &mut Context,
    open: &mut Vec<Proposal>,
    (count, budget): (usize, f64),
) {
    let worths = sampler.predict(grasp_features(context, open).as_flattened());
    let mut scored: Vec<(f32, Proposal)> = worths.into_iter().zip(open.drain(..)).collect();
    scored.retain(|(promise, _)| budget.is_infinite() || *promise > HOPEFULNESS * worth(budget));
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    for kept in count.saturating_sub(UNIFORM_GRASPS)..count.min(scored.len()) {
        let lucky = context.sampler.rng.random_range(kept..scored.len());
        scored.swap(kept, lucky);
    }
    open.extend(scored.into_iter().take(count).map(|(_, proposal)| proposal));
}

/// Tries some of the screened grasps in full, and returns the features and the worth of each.
pub(crate) fn study_grasps(context: &mut Context, body: usize, open: &[Proposal]) -> Vec<([f32; GRASP_FEATURES], f32)> {
    let spread = open.iter().step_by(open.len().div_ceil(LANES / 2));
    let studied: Vec<Proposal> = spread.enumerate().map(|(tag, it)| Proposal { tag, ..*it }).collect();
    let mut lessons: Vec<_> = grasp_features(context, &studied).into_iter().map(|features| (features, 0.0)).collect();
    for (tag, access) in context.reach(Some(body), &studied, LANES, f64::INFINITY) {
        lessons[tag].1 = worth(access.cost);
    }
    lessons
}

fn grasp_features(context: &mut Context, proposals: &[Proposal]) -> Vec<[f32; GRASP_FEATURES]> {
    let rig = context.rig;
    let closing = if let Grip::Parallel { closing, .. } = rig.gripper.grip { closing } else { Vector::zeros() };
    let mut features = Vec::with_capacity(proposals.len());
    context.motion.checker.load = None;
    for chunk in proposals.chunks(LANES) {
        let tools: Vec<Pose> = chunk.iter().map(Proposal::tool).collect();
        let probes = PROBES.map(|share| {
            let back = Pose::from(-rig.gripper.approach * share * RETREAT_LENGTH * rig.range.radius)
                * rig.tool.offset.inverse();
            let frames = pose_lanes(|lane| tools[lane % tools.len()] * back);
            context.motion.checker.frame_contacts(rig.tool.frame, &frames, first_lanes(chunk.len()))
        });
        for (lane, (proposal, tool)) in chunk.iter().zip(&tools).enumerate() {
            let [near, far] = probes.each_ref().map(|it| f64::from(it.free >> lane & 1));
            let [near_penalty, far_penalty] =
                probes.each_ref().map(|it| worth(context.penalty(it.touched_in(1 << lane))));
            let (approach, seen) = (tool * rig.gripper.approach, seen_from_root(rig, &tool.translation.vector));
            let row = [
                worth(proposal.least).into(),
                near,
                far,
                near_penalty.into(),
                far_penalty.into(),
                approach.z,
                approach.xy().dot(&seen.xy().try_normalize(1e-9).unwrap_or_default()),
                (tool * closing).z.abs(),
                10.0 * (tool.translation.z - proposal.pose.translation.z) / rig.range.radius,
                seen.xy().norm(),
                seen.z,
                f64::from(rig.kinematics().is_mobile()),
            ];
            features.push(row.map(|feature| feature as f32));
        }
    }
    features
}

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
        .map(|(features, chance)| features[0] / PREFERENCE_SCALE + CERTAINTY * chance.min(1.0));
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

/// There are none on a body or at a named pose, where there is little to choose.
fn drawn_places(
    context: &mut Context,
    body: usize,
    surfaces: &[Surface],
    trail: &Trail,
    count: usize,
) -> (Vec<(usize, Pose)>, Vec<[f32; PLACE_FEATURES]>) {
    if !surfaces.iter().all(|surface| matches!(surface.destination, Destination::Region(_))) {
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

/// From 1 for a cost of nothing, towards 0.
fn worth(cost: f64) -> f32 {
    (1.0 + 2.0 * cost).recip() as f32
}
