//! Fits a stored path to new ends.

use tampr_collision::Robot;
use tampr_robot::math::{Frame, LANES, Lanes, Pose};
use tampr_robot::{Config, InverseKinematics, Kinematics};

use crate::{Path, distance, length};

/// A waypoint follows the goal unless it is nearer to the start than this share of its distance from the goal.
const GOAL_BIAS: f64 = 0.5;
/// The tip need not follow closely, since the optimiser comes next.
const IK_STEPS: usize = 2;

#[derive(Clone, Debug)]
pub(super) struct Seed {
    pub(super) path: Path,
    /// For each waypoint, the tip's pose as seen from its pose at the nearer end.
    tips: Frame<Lanes>,
    bonds: Vec<Bond>,
}

/// How a waypoint is tied to the ends.
#[derive(Clone, Copy, Debug)]
struct Bond {
    /// How much it follows the goal in joint space, and not the start.
    share: f64,
    is_near_goal: bool,
}

/// A motion problem's two ends, with the tip's poses there.
pub(super) struct Ends<'a> {
    pub(super) configs: [&'a Config; 2],
    pub(super) tips: [Pose; 2],
    kinematics: &'a Kinematics,
    ik: Option<InverseKinematics<'a>>,
}

impl Seed {
    pub(super) fn new(robot: &Robot, path: Path) -> Self {
        let poses: Vec<Pose> = path.iter().map(|config| tip_pose(robot, config)).collect();
        let (ends, total, mut tips, mut passed) =
            ([poses[0], poses[poses.len() - 1]], length(&path).max(1e-12), Frame::default(), 0.0);
        let bond = |(at, pose): (usize, &Pose)| {
            passed += distance(&path[at.saturating_sub(1)], &path[at]);
            let seen = ends.map(|end| end.inv_mul(pose));
            let gaps = seen.map(|pose| pose.translation.vector.norm());
            let is_near_goal = gaps[1] * GOAL_BIAS < gaps[0];
            if at < LANES {
                tips.set_lane(at, &seen[usize::from(is_near_goal)]);
            }
            Bond { share: passed / total, is_near_goal }
        };
        let bonds = poses.iter().enumerate().map(bond).collect();
        Self { path, tips, bonds }
    }

    /// The seed with its ends moved. Near each end the tip takes the way that it took before, as seen from that end,
    /// since what it reaches into has most likely moved with it.
    pub(super) fn fitted(&self, ends: &mut Ends) -> Path {
        let ([from, to], last) = (ends.configs, self.path.len() - 1);
        let mut path = self.path.clone();
        let mut configs = vec![Lanes::default(); from.len()];
        for (at, (waypoint, bond)) in path.iter_mut().zip(&self.bonds).enumerate() {
            for (joint, value) in waypoint.iter_mut().enumerate() {
                let shifts = [from[joint] - self.path[0][joint], to[joint] - self.path[last][joint]];
                *value += shifts[0] + (shifts[1] - shifts[0]) * bond.share;
                configs[joint].0[at.min(LANES - 1)] = *value as f32;
            }
        }
        if let Some(ik) = ends.ik.as_mut().filter(|_| last < LANES) {
            let (mut targets, anchors) = (self.tips, ends.tips.map(|tip| Frame::<f64>::from(&tip)));
            for at in 1..last {
                targets.set_lane(at, anchors[usize::from(self.bonds[at].is_near_goal)].compose(&self.tips.lane(at)));
            }
            ik.approach(&targets, &mut configs, IK_STEPS);
            (1..last).for_each(|at| path[at] = ends.kinematics.config_in(&configs, at));
        }
        (path[0], path[last]) = (from.clone(), to.clone());
        path
    }
}

impl<'a> Ends<'a> {
    pub(super) fn new(robot: &'a Robot, configs: [&'a Config; 2]) -> Self {
        let kinematics = robot.kinematics();
        let ik = robot.tip().map(|tip| InverseKinematics::new(kinematics, tip));
        Self { configs, tips: configs.map(|config| tip_pose(robot, config)), kinematics, ik }
    }
}

/// A robot with no arm has no tip, and its paths are fitted in joint space alone.
pub(super) fn tip_pose(robot: &Robot, config: &[f64]) -> Pose {
    robot.tip().map_or(Pose::identity(), |tip| robot.kinematics().pose(config, tip))
}
