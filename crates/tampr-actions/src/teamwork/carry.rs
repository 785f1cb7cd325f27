//! Carries a body with two grippers at once. The body goes up, across and down, and each arm follows it.

use rand::{RngExt, SeedableRng};
use tampr_collision::Checker;
use tampr_motion::{Curve, FreeStretch, MotionPlanner, Path, Trajectory, distance};
use tampr_plan::{FreeMotion, SLIP_DEGREES, SLIP_METRES, Step, StepKind, WorldState};
use tampr_robot::math::{LANES, Pose, Vector, pose_lanes};
use tampr_robot::{Config, Inertia, InverseKinematics, config_lanes};
use tampr_scene::geometry::{Skin, is_near};
use tampr_scene::{Passage, Rig};
use tampr_search::Rng;

use super::{are_apart, reached_grasps, resting_pose, roomy_pairs};
use crate::sampling::{Context, FOLLOWING_ITERATIONS, JUMP, Precedent, TRIES};
use crate::{CollisionWorld, FailureReason};

/// The furthest that a point of the body moves between two waypoints, in metres.
const STRIDE: f64 = 0.012;
/// The body is lifted by between these shares of an arm's range.
const LIFTS: [f64; 2] = [0.04, 0.5];
/// The share of the slip that the rules allow which a trajectory may use.
const SLIP_SHARE: f64 = 0.6;

/// How two arms carry a body.
pub struct Carry {
    /// How each takes hold of it.
    pub grasps: [Precedent; 2],
    /// Each arm's waypoints. Those with one index go together.
    pub paths: [Path; 2],
}

/// Samples a way for two arms to carry a body to the destination of the first one's aim. Their contexts leave the other
/// arm out. Each arm has its shoulder at one of the `shoulders`.
pub fn carry(mut contexts: [&mut Context; 2], body: usize, shoulders: [Vector; 2]) -> Result<Carry, FailureReason> {
    let (scene, snapshot, aim, rigs) =
        (contexts[0].scene, contexts[0].snapshot, contexts[0].aim(), [0, 1].map(|it| contexts[it].rig));
    let (shape, now, destination) =
        (&scene.bodies[body], snapshot.poses[body], aim.destination().ok_or(FailureReason::NoRoom)?);
    let is_sound = |pose: &Pose| {
        aim.delivered().is_none_or(|atom| snapshot.would_hold(scene, atom, pose))
            && snapshot.release_fault(scene, body, pose, 0.0).is_none()
    };
    let ends = (0..LANES).filter_map(|_| resting_pose(contexts[0], body, destination)).filter(is_sound);
    let ends = Vec::from_iter(ends.take(TRIES));
    let picks = contexts.each_mut().map(|context| {
        context.use_opening(context.rig.full_opening());
        reached_grasps(context, body, &ends, |_| Some(now))
    });
    let grasps = picks.each_ref().map(|picks| Vec::from_iter(picks.iter().map(|it| it.grasp)));
    // Each arm takes the end that is nearer to it, and the centre of mass must be between the two.
    let centre = shape.centre_of_mass(&now);
    let mut pairs = roomy_pairs(rigs, [&grasps[0], &grasps[1]], |pair| {
        let [own, theirs] = [0, 1].map(|side| (now * grasps[side][pair[side]].inverse()).translation.vector - centre);
        let is_crossed = (theirs - own).dot(&(shoulders[1] - shoulders[0])) < 0.0;
        f64::from(u8::from(own.dot(&theirs) < 0.0))
            * if is_crossed { 0.5 } else { 1.0 }
            * (1.0 + 0.3 * contexts[0].sampler.rng.random::<f64>())
    });
    pairs.retain(|pair| are_apart(rigs, [0, 1].map(|side| &picks[side][pair[side]].config)));
    pairs.first().ok_or(FailureReason::OutOfReach)?;

    let mut furthest = FailureReason::NoRoom;
    for _ in 0..LANES * TRIES * contexts[0].sampler.effort {
        let Some(end) = resting_pose(contexts[0], body, destination).filter(is_sound) else { continue };
        let rng = &mut contexts[0].sampler.rng;
        let pair = pairs[(rng.random::<f64>().powi(2) * pairs.len() as f64) as usize];
        let lift = rigs[0].range.radius * (LIFTS[0] + (LIFTS[1] - LIFTS[0]) * rng.random::<f64>().powi(2));
        let poses = body_path([now, end], lift, shape.diameter());
        let grasps = [0, 1].map(|side| picks[side][pair[side]].clone());
        furthest = furthest.max(FailureReason::PlaceOutOfReach);
        let Some(first) = follow(rigs[0], &grasps[0], &poses) else { continue };
        let Some(second) = follow(rigs[1], &grasps[1], &poses) else { continue };
        let (paths, mut sides) = ([first, second], 0..2);
        let is_clear = sides.clone().all(|side| {
            let load = contexts[side].load(Some(body), &grasps[side].grasp);
            contexts[side].sweep(paths[side].clone(), load).is_some()
        });
        furthest = furthest.max(FailureReason::NoCarry);
        if !is_clear
            || !paths[0].iter().zip(&paths[1]).step_by(TRIES).all(|(own, theirs)| are_apart(rigs, [own, theirs]))
        {
            continue;
        }
        furthest = FailureReason::TooHeavy;
        if sides.all(|side| bears_share(contexts[side], body, &grasps, (side, &paths[side]))) {
            return Ok(Carry { grasps, paths });
        }
    }
    Err(furthest)
}

/// The body's poses as it rises from one end, crosses over and comes down on the other.
fn body_path([from, to]: [Pose; 2], lift: f64, diameter: f64) -> Vec<Pose> {
    let height = from.translation.z.max(to.translation.z) + lift;
    let [above, beyond] = [from, to].map(|end| Pose::translation(0.0, 0.0, height - end.translation.z) * end);
    let legs = [[from, above], [above, beyond], [beyond, to]].into_iter().flat_map(|[start, end]| {
        let travel = (end.translation.vector - start.translation.vector).norm()
            + start.rotation.angle_to(&end.rotation) * diameter / 2.0;
        let count = (travel / STRIDE).ceil();
        (1..=count as u32).map(move |step| start.lerp_slerp(&end, f64::from(step) / count))
    });
    legs.collect()
}

/// The waypoints with which an arm keeps its grasp of a body through some poses.
fn follow(rig: &Rig, start: &Precedent, poses: &[Pose]) -> Option<Path> {
    let (mut ik, mut path) = (InverseKinematics::new(rig.kinematics(), &rig.tool), vec![start.config.clone()]);
    for chunk in poses.chunks(LANES / 2) {
        let mut configs = config_lanes(|_| path[path.len() - 1].clone());
        let tools = pose_lanes(|lane| chunk[lane % chunk.len()] * start.grasp.inverse());
        let solved = ik.solve(&tools, &mut configs, LANES, 2 * FOLLOWING_ITERATIONS).trailing_ones() as usize;
        (solved >= chunk.len()).then_some(())?;
        path.extend((0..chunk.len()).map(|lane| rig.kinematics().config_in(&configs, lane)));
    }
    path.windows(2).all(|line| distance(&line[0], &line[1]) < JUMP / 2.0).then_some(path)
}

/// Whether an arm can hold its share of the weight, which the law of the lever gives, all along its path.
fn bears_share(context: &Context, body: usize, grasps: &[Precedent; 2], (side, path): (usize, &Path)) -> bool {
    let Some((whole, _)) = context.world.weight(body, &grasps[side].grasp) else { return true };
    let levers = grasps.each_ref().map(|it| context.scene.bodies[body].centre_of_mass(&it.grasp).norm());
    let mass = whole.mass * levers[1 - side] / (levers[0] + levers[1]);
    let share = (Inertia { mass, pose: Pose::identity(), tensor: Default::default() }, context.rig.tool);
    path.chunks(LANES).all(|configs| context.rig.robot.can_hold(&share, configs))
}

/// The proved and timed step in which two of a scene's `arms` follow a `path` of all its joints, with the body that both
/// hold. `world` must show `state`.
pub fn prove_carry(world: &CollisionWorld, state: &WorldState, arms: [usize; 2], path: &[Config]) -> Option<Step> {
    let (scene, shapes, held) = (
        world.scene,
        state.robot_shapes(world.scene),
        [state.grippers[arms[0]].attached?, state.grippers[arms[1]].attached?],
    );
    let (shape, form) =
        (&scene.bodies[held[0].body], |body: usize| scene.bodies[body].form(Skin::Guided.max(scene.skins[body])));
    let forms = (&form(held[0].body), &state.laden_form(scene, held[0].body, form));
    // The two grasps part a little between waypoints, so the body has to be clear wherever either would have it.
    let [checker, mut second] = [0, 1].map(|side| {
        let (mut checker, rig) =
            (Checker::new(&shapes, &world.obstacles, world.resting(state)), &scene.rigs[arms[side]]);
        checker.load = Some(rig.laden_load(&shapes, shape, (forms.0, forms.1.as_ref()), &held[side].grasp));
        checker
    });
    let mut motion = MotionPlanner { checker, rng: Rng::seed_from_u64(0), effort: 1, is_halted: &|| false };
    path.windows(2)
        .all(|line| motion.checker.prove(&line[0], &line[1]) && second.prove(&line[0], &line[1]))
        .then_some(())?;
    let whole = FreeStretch { waypoints: [0; 2], clearance: 0.0, steps: 0 };
    let mut trajectory = scene.robot().timed(&Passage::default(), |timer| motion.trajectory(path, timer, whole))?;
    let mut curves = trajectory.points.windows(2).map(|ends| Curve::between(&ends[0], &ends[1]));
    curves.all(|curve| second.prove_along(&curve, [0.0, 1.0]).is_ok()).then_some(())?;

    let tools = Vec::from_iter(
        trajectory.points.iter().map(|point| arms.map(|arm| scene.rigs[arm].tool_pose(&point.positions))),
    );
    let holds = |[own, theirs]: &[Pose; 2]| {
        is_near(
            &(own * held[0].grasp * held[1].grasp.inverse()),
            theirs,
            SLIP_SHARE * SLIP_METRES,
            SLIP_SHARE * SLIP_DEGREES,
        )
    };
    tools.iter().all(holds).then_some(())?;
    let excess = tools.windows(2).zip(trajectory.points.windows(2)).flat_map(|(tools, ends)| {
        let speed = |side: usize| {
            (tools[1][side].translation.vector - tools[0][side].translation.vector).norm()
                / (ends[1].time - ends[0].time)
        };
        [0, 1].map(|side| speed(side) / scene.arms[arms[side]].rig.robot.least_tool_speed())
    });
    let factor = excess.fold(1.0, f64::max).ceil();
    slow_down(&mut trajectory, factor);

    let mut step = Step::new(format!("(carry {})", shape.name), StepKind::Present);
    (step.path, step.trajectory) = (path.iter().map(|config| config.to_vec()).collect(), trajectory);
    step.free_motion = Some(FreeMotion::new([0; 2], scene.clearance.unwrap_or(0.0)));
    Some(step)
}

fn slow_down(trajectory: &mut Trajectory, factor: f64) {
    for point in &mut trajectory.points {
        point.time *= factor;
        point.velocities.iter_mut().for_each(|it| *it /= factor);
        point.accelerations.iter_mut().for_each(|it| *it /= factor * factor);
    }
}
