//! The rules for a motion that only matter with several grippers.

use tampr_collision::{AttachedBody, Robot, audit};
use tampr_motion::TimedPoint;
use tampr_robot::{Config, Course, distance, interpolate};
use tampr_scene::Scene;
use tampr_scene::geometry::is_near;

use super::motion::{Line, Setting};
use super::violation::{Violation, ViolationKind};
use crate::apply::MOST_PIECES;
use crate::{Attachment, Guide, GuidedMotion, SLIP_DEGREES, SLIP_METRES, WorldState};

/// Whether two grippers keep their grasps of one body is judged from samples this far apart in joint space.
const SLIP_SPACING: f64 = 0.01;

type Load = (usize, Attachment, AttachedBody);

/// A body that two grippers hold.
pub(super) fn shared_body(state: &WorldState) -> Option<usize> {
    let is_shared = |&(gripper, own): &(usize, Attachment)| {
        state.attachments().any(|(other, it)| other > gripper && it.body == own.body)
    };
    state.attachments().find(is_shared).map(|(_, it)| it.body)
}

/// Two loads that touch along a course, and a share of it at which they do.
pub(super) fn first_contact(
    shapes: &Robot,
    loads: &[&AttachedBody],
    course: &impl Course,
) -> Option<([usize; 2], f64)> {
    let mut pairs = (0..loads.len()).flat_map(|second| (0..second).map(move |first| [first, second]));
    pairs.find_map(|pair| Some((pair, audit::between(shapes, pair.map(|it| loads[it]), course)?)))
}

/// Checks that the grippers which hold a body while it moves can bear it between them.
pub(super) fn check_payloads(scene: &Scene, state: &WorldState, path: &[Config]) -> Result<(), Violation> {
    let lifted =
        state.attachments().filter(|(gripper, it)| it.body < scene.movable_count && state.moves(scene, *gripper, path));
    for (_, Attachment { body, .. }) in lifted.take(scene.arms.len()) {
        let holders = state.attachments().filter(|(_, it)| it.body == body);
        let payload: f64 = holders.map(|(gripper, _)| scene.arms[gripper].rig.robot.payload).sum();
        if state.laden_mass(scene, body) > payload {
            let cause = format!("`{}` is heavier than the `payload` of the arms that move it", scene.bodies[body].name);
            return Err(Violation::new(ViolationKind::Grasp, cause));
        }
    }
    Ok(())
}

/// Checks that an arm which holds a body still along the path does so in the trajectory too. Nothing else would notice a
/// door that it moves.
pub(super) fn check_still(setting: &Setting, path: &[Config], points: &[TimedPoint]) -> Result<(), Violation> {
    let Setting { scene, state, .. } = setting;
    for (gripper, _) in state.attachments().filter(|(gripper, _)| !state.moves(scene, *gripper, path)) {
        let arm = &scene.arms[gripper];
        let strays = |point: &TimedPoint, joint: usize| {
            (point.positions[joint] - state.config[joint]).abs() > super::motion::CONTINUITY
                || point.velocities[joint].abs() > super::motion::CONTINUITY
        };
        let is_jointed = state.grippers[gripper].attached.is_some_and(|it| it.body >= scene.movable_count);
        if is_jointed && points.iter().any(|point| arm.columns.iter().any(|&joint| strays(point, joint))) {
            let cause = format!("`{}` moves in its `trajectory`, but not in its `path`", arm.name);
            return Err(Violation::new(ViolationKind::Discontinuity, cause));
        }
    }
    Ok(())
}

/// Checks along a line that the bodies in different grippers stay apart, and that two grasps of one body hold.
pub(super) fn check_loads(setting: &Setting, (shapes, loads): (&Robot, &[Load]), line: &Line) -> Result<(), Violation> {
    let (scene, state, [from, to]) = (setting.scene, setting.state, line.ends);
    for (gripper, own) in state.attachments() {
        for (other, theirs) in state.attachments().filter(|(other, it)| *other > gripper && it.body == own.body) {
            let count = (distance(from, to) / SLIP_SPACING).ceil().clamp(1.0, MOST_PIECES);
            let slips = |share: &f64| {
                let config = interpolate(from, to, *share);
                let [first, second] = [gripper, other].map(|it| scene.rigs[it].tool_pose(&config));
                !is_near(&(first * own.grasp * theirs.grasp.inverse()), &second, SLIP_METRES, SLIP_DEGREES)
            };
            if let Some(share) = (1..=count as u32).map(|it| f64::from(it) / count).find(slips) {
                let cause =
                    format!("the two grasps of `{}` slip, {}", scene.bodies[own.body].name, line.moment_at(share));
                return Err(Violation::new(ViolationKind::Constraint, cause));
            }
        }
    }
    let is_first = |index: &usize| loads[..*index].iter().all(|earlier| earlier.1.body != loads[*index].1.body);
    let apart = Vec::from_iter((0..loads.len()).filter(|it| !line.is_checked && is_first(it)));
    match first_contact(shapes, &Vec::from_iter(apart.iter().map(|&it| &loads[it].2)), &[&from[..], to]) {
        Some((pair, share)) => Err(hit(scene, pair.map(|it| loads[apart[it]].1.body), line, share)),
        None => Ok(()),
    }
}

/// Checks along a line that a guided body stays clear of what the other grippers carry.
pub(super) fn check_beside(
    setting: &Setting,
    (motion, guide): (&GuidedMotion, &Guide),
    loads: &[Load],
    line: &Line,
) -> Result<(), Violation> {
    for (_, held, load) in loads.iter().filter(|(gripper, ..)| *gripper != guide.gripper && !line.is_checked) {
        if let Some(share) = audit::between(&motion.shapes, [&motion.moving, load], &line.ends.map(|end| &end[..])) {
            return Err(hit(setting.scene, [guide.joint.body, held.body], line, share));
        }
    }
    Ok(())
}

fn hit(scene: &Scene, bodies: [usize; 2], line: &Line, share: f64) -> Violation {
    let [first, second] = bodies.map(|body| &scene.bodies[body].name);
    Violation::new(
        ViolationKind::Collision,
        format!("`{first}` hits the carried `{second}`, {}", line.moment_at(share)),
    )
}
