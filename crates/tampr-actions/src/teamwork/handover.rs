//! Passes a body from one gripper to another in the air.

use std::f64::consts::PI;

use nalgebra::UnitQuaternion;
use ordered_float::OrderedFloat;
use rand::RngExt;
use tampr_plan::StepKind;
use tampr_robot::math::{LANES, Pose, Vector};
use tampr_scene::Pinch;

use super::{DRAWS, are_apart, axis, postures, reached_grasps, resting_pose, roomy_pairs};
use crate::builtin::picking;
use crate::sampling::{Access, Context, Precedent, Proposal, TRIES, draw_grasp, heading, yawed};
use crate::{Candidate, Ending, FailureReason, Motion};

/// The arms meet within this share of their reach, which leaves them room to come and go.
const COMFORT: f64 = 0.8;

/// How a body is handed over.
pub struct Handover {
    /// Picks it up, unless it is held already, and holds it out.
    pub offer: Candidate,
    /// How the other arm then has hold of it.
    pub taken: Precedent,
}

/// Samples a handover between two arms, each with the centre and the radius of its reach. Their contexts leave the other
/// arm out. If the taker's aim has a destination, its grasp suits that.
pub fn handover(
    [giver, taker]: [&mut Context; 2],
    body: usize,
    reaches: [(Vector, f64); 2],
) -> Result<Handover, FailureReason> {
    let (shape, now, rigs) = (&giver.scene.bodies[body], giver.snapshot.poses[body], [giver.rig, taker.rig]);
    let level = if giver.snapshot.is_held(body) { shape.pose } else { now };
    taker.use_opening(rigs[1].full_opening());
    let takes: Vec<Pose> = match taker.aim().destination() {
        Some(it) => reached_grasps(taker, body, &[], |context| resting_pose(context, body, it))
            .into_iter()
            .map(|it| it.grasp)
            .collect(),
        None => (0..DRAWS)
            .filter_map(|_| draw_grasp(rigs[1], shape, &level, Pinch::Usual, &mut taker.sampler.rng))
            .collect(),
    };
    takes.first().ok_or(FailureReason::PlaceOutOfReach)?;
    let picks = match giver.snapshot.held() {
        Some((_, grasp)) => vec![Precedent { pose: now, grasp, config: giver.snapshot.config.clone() }],
        None => {
            giver.use_opening(rigs[0].full_opening());
            reached_grasps(giver, body, &[], |_| Some(now))
        }
    };
    picks.first().ok_or(FailureReason::OutOfReach)?;
    let gives = Vec::from_iter(picks.iter().map(|it| it.grasp));
    let mut pairs = roomy_pairs(rigs, [&gives, &takes], |_| 1.0 + 0.3 * giver.sampler.rng.random::<f64>());

    for round in 0..TRIES * TRIES * giver.sampler.effort {
        pairs.first().ok_or(FailureReason::GraspsObstructed)?;
        let lanes: [([usize; 2], Pose); LANES] = std::array::from_fn(|_| {
            let rng = &mut giver.sampler.rng;
            let pair = pairs[(rng.random::<f64>().powi(2) * pairs.len() as f64) as usize];
            let across = level * (axis(rigs[1], &takes[pair[1]])[1] - axis(rigs[0], &gives[pair[0]])[1]);
            // The body is kept level at first, since that is how it will be put down.
            let wildness = (round as f64 / (TRIES * TRIES) as f64).min(1.0);
            let tilt =
                Vector::from_fn(|_, _| rng.random_range(-PI..PI) * wildness * f64::from(u8::from(!shape.is_upright)));
            let turn = heading(reaches[1].0 - reaches[0].0) - heading(across)
                + rng.random_range(-1.0..1.0) * (0.4 + PI * wildness);
            let rotation = UnitQuaternion::new(tilt) * yawed(turn) * level.rotation;
            let place = meeting_place(reaches, std::array::from_fn(|_| rng.random_range(-1.0..1.0)));
            (pair, Pose::from_parts((place - rotation * shape.middle(&Pose::identity())).into(), rotation))
        });
        let offered = postures(giver, &lanes.map(|(pair, pose)| Proposal::new(pose, gives[pair[0]])));
        let taken = postures(taker, &lanes.map(|(pair, pose)| Proposal::new(pose, takes[pair[1]])));
        let met = lanes
            .iter()
            .zip(offered)
            .zip(taken)
            .filter_map(|(((pair, _), offered), taken)| Some((pair[0], offered?, taken?)));
        let seconds = |(pick, offered, taken): &(usize, Precedent, Precedent)| {
            let [own, theirs] = rigs.map(|rig| &rig.robot.timing);
            own.duration(&giver.anchor, &picks[*pick].config)
                + own.duration(&picks[*pick].config, &offered.config)
                + theirs.duration(&taker.anchor, &taken.config)
        };
        let mut met = Vec::from_iter(met.map(|it| (seconds(&it), it)));
        met.sort_by_cached_key(|it| OrderedFloat(it.0));
        for (_, (pick, offered, taken)) in
            met.into_iter().filter(|(_, it)| are_apart(rigs, [&it.1.config, &it.2.config]))
        {
            match offer(giver, body, &picks[pick], &offered) {
                Ok(offer) => return Ok(Handover { offer, taken }),
                Err(FailureReason::GraspsObstructed) => pairs.retain(|pair| pair[0] != pick),
                Err(_) => {}
            }
        }
    }
    Err(FailureReason::PlaceOutOfReach)
}

/// The point of the space that two arms share which three numbers from -1 to 1 stand for.
fn meeting_place([(first, near), (second, far)]: [(Vector, f64); 2], numbers: [f64; 3]) -> Vector {
    let middle = first.lerp(&second, near / (near + far));
    let room = ((COMFORT * near).powi(2) - (middle - first).norm_squared()).max(0.0).sqrt().max(0.1 * near);
    let (offset, along) = (Vector::from(numbers) * room, (second - first).try_normalize(1e-6).unwrap_or_default());
    middle + offset - along * offset.dot(&along) * 0.7
}

fn offer(context: &mut Context, body: usize, pick: &Precedent, at: &Precedent) -> Result<Candidate, FailureReason> {
    context.motion.checker.load = context.load(Some(body), &at.grasp);
    context.target(at.config.clone()).ok_or(FailureReason::NoRoom)?;
    let mut candidate = Candidate::new(context.ground, at.grasp);
    if context.snapshot.held().is_none() {
        let access = context.lead_out(Some(body), &Proposal::new(pick.pose, pick.grasp), &pick.config);
        candidate = picking(context, body, &access.ok_or(FailureReason::GraspsObstructed)?, None);
    }
    let label = (format!("(offer {})", context.scene.bodies[body].name), StepKind::Present);
    let phase = context.phase(label, Motion::Free(None), Ending::None);
    candidate.phases.push(context.accessing(
        phase,
        Some(body),
        &Access::held(at.pose, at.grasp, vec![at.config.clone()]),
    ));
    Ok(candidate)
}
