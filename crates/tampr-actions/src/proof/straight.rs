//! Makes the ends of a motion as straight and as square as they have to be.

use tampr_motion::{MotionPlanner, Path};
use tampr_robot::math::{LANES, Pose, Vector, first_lanes};
use tampr_robot::{Config, InverseKinematics, config_lanes, interpolate};
use tampr_scene::Rig;

use crate::sampling::{FOLLOWING_ITERATIONS, STRAIGHT_WAYPOINTS, pose_lanes};

/// A line that is cut into this many bows less by the square of that.
const PIECES: usize = 8;
const NEAR: f64 = 3e-4;
/// A retreat that is this near to its direction, in radians, is left as it is.
const SQUARE: f64 = 0.03;
/// The lengths to try for the part that is turned, as shares of its old one.
const LENGTHS: [f64; 2] = [0.7, 0.25];

/// The search lets one retreat serve both ways. This turns its first part, if that stays clear, so that a load rises
/// straight up and an empty gripper backs out along its own axis.
pub(super) fn align(rig: &Rig, motion: &mut MotionPlanner, retreat: &mut [Config]) {
    let (kinematics, last) = (rig.kinematics(), STRAIGHT_WAYPOINTS - 1);
    if retreat.len() <= STRAIGHT_WAYPOINTS || rig.range.height.is_some() {
        return;
    }
    let [tool, end] = [0, last].map(|waypoint| rig.tool_pose(&retreat[waypoint]));
    let (way, is_loaded) = (end.translation.vector - tool.translation.vector, motion.checker.load.is_some());
    let direction = if is_loaded { Vector::z() } else { -(tool * rig.gripper.approach) };
    if way.angle(&direction) < SQUARE {
        return;
    }
    // Under a roof there may be room for only a part of the lift.
    let lengths = LENGTHS.map(|share| share * way.norm());
    let length = |lane: usize| lengths[lane / last % lengths.len()] * (lane % last + 1) as f64 / last as f64;
    let mut configs = config_lanes(|_| retreat[0].clone());
    let solved = solver(rig).solve(
        &pose_lanes(|lane| Pose::from(direction * length(lane)) * tool),
        &mut configs,
        LANES,
        FOLLOWING_ITERATIONS,
    );
    let free = motion.keeping(NEAR, |motion| motion.checker.contacts(&configs, solved).free);
    let tries = (0..lengths.len()).map(|it| it * last).filter(|first| !free >> first & first_lanes(last) == 0);
    let waypoints =
        |first: usize| Vec::from_iter((first..first + last).map(|lane| kinematics.config_in(&configs, lane)));
    let aligned = tries.map(waypoints).find(|it| {
        let lines = [[&it[last - 1], &retreat[last + 1]], [&retreat[0], &it[last - 1]]];
        lines.iter().all(|[from, to]| !kinematics.slips(from, to) && motion.checker.prove(from, to))
    });
    aligned.into_iter().for_each(|aligned| retreat[1..=last].clone_from_slice(&aligned));
}

fn solver(rig: &Rig) -> InverseKinematics<'_> {
    let mut ik = InverseKinematics::new(rig.kinematics(), &rig.tool);
    (ik.rolls, ik.ignores_yaw) = (rig.kinematics().rolls(), rig.range.is_stiff);
    ik
}

/// The same retreat, with more waypoints on the tool's straight way in and beside each line whose middle is near something.
/// Between its waypoints a retreat bows a little, which is too much for a body that slides out from between two walls.
pub(super) fn straightened(rig: &Rig, motion: &mut MotionPlanner, retreat: &[Config]) -> Path {
    let (kinematics, lines) = (rig.kinematics(), retreat.len() - 1);
    if !(1..=LANES).contains(&lines) || !kinematics.has_arm() {
        return retreat.to_vec();
    }
    let middles = config_lanes(|lane| interpolate(&retreat[lane % lines], &retreat[lane % lines + 1], 0.5));
    let free = motion.keeping(NEAR, |motion| motion.checker.contacts(&middles, first_lanes(lines)).free);
    let near = !free & first_lanes(lines);
    let mut path = vec![retreat[0].clone()];
    for (line, ends) in retreat.windows(2).enumerate() {
        if (near | near << 1 | near >> 1) >> line & 1 == 1 {
            let (share, tools) =
                (|lane| (lane % PIECES) as f64 / PIECES as f64, [0, 1].map(|end| rig.tool_pose(&ends[end])));
            let mut configs = config_lanes(|lane| interpolate(&ends[0], &ends[1], share(lane)));
            let targets = pose_lanes(|lane| tools[0].lerp_slerp(&tools[1], share(lane)));
            let solved = solver(rig).solve(&targets, &mut configs, LANES, FOLLOWING_ITERATIONS);
            path.extend(
                (1..PIECES).filter(|lane| solved >> lane & 1 == 1).map(|lane| kinematics.config_in(&configs, lane)),
            );
        }
        path.push(ends[1].clone());
    }
    path
}
