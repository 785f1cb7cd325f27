//! What only several arms can do. Each arm has a [`Context`] of its own, in which the others are obstacles, and these
//! samplers work in two at once.

mod carry;
mod handover;
mod holding;

use std::collections::BTreeSet;

use ordered_float::OrderedFloat;
use rand::RngExt;
use tampr_collision::{Form, Placed};
use tampr_plan::StepKind;
use tampr_robot::Config;
use tampr_robot::math::{LANES, Pose, Vector, lanes_of};
use tampr_scene::{Pinch, Rig, Stroke};

pub use carry::{Carry, carry, prove_carry};
pub use handover::{Handover, handover};
pub use holding::{hold_open, let_close};

use crate::sampling::{Access, Context, Precedent, Proposal, STRAIGHT_WAYPOINTS, draw_grasp, pose_at};
use crate::{Candidate, Destination, Ending, FailureReason, Motion};

/// Grasps that are drawn for each arm at the least effort. Two hands have room together in only a few of their pairs.
const DRAWS: usize = 192;
/// No more than this many of each arm's grasps are paired.
const PAIRED: usize = 3 * LANES;
/// What two arms keep from each other while both hold one body, in metres.
const ELBOW_ROOM: f64 = 0.004;
/// How far behind the tool point a wrist is taken to be, as a share of the arm's range.
const WRIST: f64 = 0.2;

type Sampled = Result<Candidate, FailureReason>;

/// A random pose of a body at a destination. The layout's is taken if there is one.
pub fn resting_pose(context: &mut Context, body: usize, destination: Destination) -> Option<Pose> {
    let (planned, surfaces) = (context.planned_pose(), context.surfaces(body, destination));
    planned.or_else(|| pose_at(surfaces.first().map(|_| &surfaces)?, context.sampler.rng.random(), [true, false]).1)
}

/// A candidate that comes straight in to a grasp that was sampled, of a body that may be in another gripper, and closes there.
pub fn take_hold(context: &mut Context, (body, at): (usize, &Precedent), ending: Ending) -> Sampled {
    context.use_opening(context.rig.full_opening());
    let access = back_off(context, body, (at.pose, at.grasp), &at.config).ok_or(FailureReason::GraspsObstructed)?;
    let verb = if let Ending::Share(_) = ending { "pick" } else { "take" };
    let label = (format!("({verb} {})", context.scene.bodies[body].name), StepKind::Pick);
    let mut phase = context.accessing(context.phase(label, Motion::Free(None), ending), None, &access);
    // Whoever else holds the body decides how it leaves.
    phase.approach =
        phase.retreat.replace(context.swept(None, &Access::held(at.pose, at.grasp, vec![access.retreat[0].clone()])));
    Ok(Candidate { phases: [phase].into_iter().collect(), fetch_count: 1, ..Candidate::new(context.ground, at.grasp) })
}

/// A candidate that opens the fingers where they are.
pub fn let_go(context: &mut Context, action: String, ending: Ending) -> Sampled {
    context.use_opening(context.rig.full_opening());
    let phase = context.phase((action, StepKind::Place), Motion::None, ending);
    Ok(Candidate { phases: [phase].into_iter().collect(), ..Candidate::new(context.ground, Pose::identity()) })
}

/// A candidate that draws the open gripper straight back from a body.
pub fn withdraw_from(context: &mut Context, body: usize) -> Sampled {
    let (pose, config) = (context.snapshot.poses[body], &context.snapshot.config);
    let grasp = context.rig.tool_pose(config).inv_mul(&pose);
    let mut access = back_off(context, body, (pose, grasp), config).ok_or(FailureReason::NoApproach)?;
    access.retreat.truncate(2 * STRAIGHT_WAYPOINTS);
    access.retreat[0].clone_from(config);
    let motion = Motion::Guided(context.swept(None, &access));
    let phase = context.phase(("(withdraw)".to_owned(), StepKind::Withdraw), motion, Ending::None);
    Ok(Candidate { phases: [phase].into_iter().collect(), ..Candidate::new(context.ground, grasp) })
}

/// The straight way of the empty gripper from a grasp, back along its own axis.
fn back_off(context: &mut Context, body: usize, (pose, grasp): (Pose, Pose), config: &Config) -> Option<Access> {
    let proposal = Proposal::new(pose, grasp);
    let was_solid = context.motion.checker.solid.put(body);
    context.presenting = Some(Stroke::new().direction((-(proposal.tool() * context.rig.gripper.approach)).into()));
    let access = context.lead_out(None, &proposal, config);
    context.presenting = None;
    context.motion.checker.solid.set(body, was_solid);
    Some(Access { strokes: Default::default(), ..access? })
}

/// Grasps of a body that the arm reaches, each at the pose that was drawn for it. If there are any `ends`, the gripper must
/// also have room at one of those poses of the body.
fn reached_grasps(
    context: &mut Context,
    body: usize,
    ends: &[Pose],
    mut pose: impl FnMut(&mut Context) -> Option<Pose>,
) -> Vec<Precedent> {
    let (rig, shape, mut drawn) = (context.rig, &context.scene.bodies[body], Vec::new());
    for _ in 0..DRAWS * context.sampler.effort {
        let Some(at) = pose(context) else { continue };
        drawn.extend(
            draw_grasp(rig, shape, &at, Pinch::Usual, &mut context.sampler.rng).map(|grasp| Proposal::new(at, grasp)),
        );
    }
    let mut open = context.screen(&drawn);
    if !ends.is_empty() {
        let moved =
            ends.iter().flat_map(|&pose| open.iter().enumerate().map(move |(tag, it)| Proposal { pose, tag, ..*it }));
        let roomy = BTreeSet::from_iter(context.screen(&Vec::from_iter(moved)).into_iter().map(|it| it.tag));
        open = roomy.into_iter().map(|tag| open[tag]).collect();
    }
    // Grasps far from the middle leave the most room for another hand.
    let reach = |it: &Proposal| shape.middle(&it.grasp).norm() / shape.diameter();
    open.iter_mut().for_each(|it| it.cost = -reach(it) - 0.2 * context.sampler.rng.random::<f64>());
    open.sort_by_cached_key(|it| OrderedFloat(it.cost));
    let chunks = open.chunks(LANES).take(PAIRED / LANES * context.sampler.effort);
    chunks.flat_map(|chunk| postures(context, chunk).into_iter().flatten()).take(PAIRED).collect()
}

/// For each of up to sixteen proposals, a configuration that reaches it and touches nothing, if one was found.
fn postures(context: &mut Context, proposals: &[Proposal]) -> Vec<Option<Precedent>> {
    let Some((configs, solved)) = context.postures_for(proposals, LANES, false) else {
        return vec![None; proposals.len()];
    };
    context.motion.checker.load = None;
    let (kinematics, mut found) = (context.scene.kinematics(), vec![None; proposals.len()]);
    for lane in lanes_of(context.motion.checker.contacts(&configs, solved).free) {
        let (Proposal { pose, grasp, .. }, mut config) =
            (proposals[lane % proposals.len()], kinematics.config_in(&configs, lane));
        kinematics.nearest_turn(&mut config, &context.anchor);
        found[lane % proposals.len()] = Some(Precedent { pose, grasp, config });
    }
    found
}

/// The indices of pairs of grasps at which two hands have room, those with the most first. `order` may shake that.
fn roomy_pairs(rigs: [&Rig; 2], grasps: [&[Pose]; 2], mut order: impl FnMut([usize; 2]) -> f64) -> Vec<[usize; 2]> {
    let hands = [0, 1].map(|side| {
        let hand = hand(rigs[side]);
        Vec::from_iter(grasps[side].iter().map(|grasp| (hand.at(&grasp.inverse()), axis(rigs[side], grasp))))
    });
    let room = |[first, second]: [usize; 2]| {
        (0..2).map(|end| (hands[0][first].1[end] - hands[1][second].1[end]).norm()).sum::<f64>()
    };
    let pairs = (0..grasps[0].len()).flat_map(|first| (0..grasps[1].len()).map(move |second| [first, second]));
    let mut pairs = Vec::from_iter(pairs.map(|pair| (room(pair) * order(pair), pair)));
    pairs.sort_by_cached_key(|it| OrderedFloat(-it.0));
    let is_apart = |&[first, second]: &[usize; 2]| !hands[0][first].0.is_within(&hands[1][second].0, ELBOW_ROOM);
    pairs.into_iter().map(|(_, pair)| pair).filter(is_apart).take(PAIRED).collect()
}

/// The tool point and the wrist at a grasp, in the body's frame.
fn axis(rig: &Rig, grasp: &Pose) -> [Vector; 2] {
    [0.0, WRIST * rig.range.radius]
        .map(|back| grasp.inverse_transform_point(&(-rig.gripper.approach * back).into()).coords)
}

/// The links that move with a tool, in its frame.
fn hand(rig: &Rig) -> Form {
    let (shapes, kinematics) = (&rig.robot.shapes, rig.kinematics());
    let links = (0..rig.robot.link_names.len()).filter(|&link| kinematics.link(link).frame == rig.tool.frame);
    Form::join(links.filter_map(|link| {
        Some((shapes.form_of(link)?.clone(), rig.tool.offset.inv_mul(&kinematics.link(link).offset)))
    }))
}

/// Whether two arms, with their fingers open, keep clear of each other.
fn are_apart(rigs: [&Rig; 2], configs: [&Config; 2]) -> bool {
    let [first, second]: [Placed; 2] = [0, 1].map(|side| {
        // Two arms of one robot both have its trunk.
        rigs[side].full_opening().shapes.links_from(1, configs[side])
    });
    !first.is_within(&second, ELBOW_ROOM)
}
