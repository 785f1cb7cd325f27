//! Between its waypoints a retreat bows a little, which is too much for a body that slides out from between two walls.

use tampr_motion::{MotionPlanner, Path};
use tampr_robot::math::{LANES, first_lanes};
use tampr_robot::{Config, InverseKinematics, config_lanes, interpolate};
use tampr_scene::Rig;

use crate::sampling::{FOLLOWING_ITERATIONS, pose_lanes};

/// A line that is cut into this many bows less by the square of that.
const PIECES: usize = 8;
const NEAR: f64 = 3e-4;

/// The same retreat, with more waypoints on the tool's straight way in and beside each line whose middle is near something.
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
            let mut ik = InverseKinematics::new(kinematics, &rig.tool);
            (ik.rolls, ik.ignores_yaw) = (kinematics.rolls(), rig.range.is_stiff);
            let targets = pose_lanes(|lane| tools[0].lerp_slerp(&tools[1], share(lane)));
            let solved = ik.solve(&targets, &mut configs, LANES, FOLLOWING_ITERATIONS);
            path.extend(
                (1..PIECES).filter(|lane| solved >> lane & 1 == 1).map(|lane| kinematics.config_in(&configs, lane)),
            );
        }
        path.push(ends[1].clone());
    }
    path
}
