//! Ways out from a grasp or a release, for when the body may no longer be where it was on the way in.

use tampr_actions::sampling::{STRAIGHT_WAYPOINTS, pose_lanes};
use tampr_motion::Path;
use tampr_plan::Step;
use tampr_robot::math::{LANES, Pose, Vector};
use tampr_robot::{InverseKinematics, config_lanes, distance};
use tampr_scene::Passage;

use super::{Layout, Setting, Situation};

/// The length of a retreat, as a share of the tool's range.
const LENGTH: f64 = 0.35;
/// A load is raised by this much first, in metres.
const LIFT: f64 = 0.01;
/// A retreat ends where two waypoints are further apart than this in joint space, since the tool would leave its line.
const JUMP: f64 = 0.5;
const ITERATIONS: usize = 8;
/// Waypoints that are nearer than this in joint space differ only by rounding.
pub(super) const SAME_WAYPOINT: f64 = 1e-9;

impl Setting {
    /// Straight lines of the tool from where it is: back along its own axis, level and back, and up. Each goes as far
    /// as the joints allow, and may run into bodies.
    pub fn retreats(&self, situation: &Situation) -> Vec<Path> {
        let (rig, config) = (self.scene.rig(), &situation.exit[0]);
        let (kinematics, tool) = (rig.kinematics(), rig.tool_pose(config));
        let back = -(tool * rig.gripper.approach);
        let lift = if situation.held.is_some() && rig.range.height.is_none() { LIFT } else { 0.0 };
        let mut directions = vec![back];
        for direction in back.xy().push(0.0).try_normalize(0.3).into_iter().chain([Vector::z()]) {
            directions.extend((direction.angle(&back) > 0.05).then_some(direction));
        }
        let mut ik = InverseKinematics::new(kinematics, &rig.tool);
        (ik.rolls, ik.ignores_yaw) = (kinematics.rolls(), rig.range.is_stiff);
        let retreat = |direction: Vector| {
            let length = |lane: usize| LENGTH * rig.range.radius * (lane + 1) as f64 / LANES as f64;
            let targets = pose_lanes(|lane| Pose::from(direction * length(lane) + Vector::z() * lift) * tool);
            let mut configs = config_lanes(|_| config.clone());
            let solved = ik.solve(&targets, &mut configs, LANES, ITERATIONS).trailing_ones() as usize;
            let mut path = vec![config.clone()];
            // A way out has at most as many waypoints as there are lanes, with the robot's own configuration.
            for waypoint in (0..solved.min(LANES - 1)).map(|lane| kinematics.config_in(&configs, lane)) {
                if distance(&path[path.len() - 1], &waypoint) > JUMP {
                    break;
                }
                path.push(waypoint);
            }
            path
        };
        directions.into_iter().map(retreat).collect()
    }

    /// The same step, but through each of the first waypoints of the `exit` that it leaves by, if that is proved clear.
    ///
    /// A proof joins a retreat's ends by one line in joint space where it can, and on that line the tool bows aside by
    /// millimetres. That is too much for fingers that a body has been slid against.
    pub fn with_straight_retreat(&self, layout: &Layout, step: &Step, exit: &Path) -> Option<Step> {
        let (robot, mut free) = (self.scene.robot(), step.free_motion.filter(|_| self.scene.strokes.is_empty())?);
        let [first, last] = free.waypoints;
        let (mut retreat, end) = (exit.get(..STRAIGHT_WAYPOINTS)?.to_vec(), self.inward(&step.path[first]).ok()?);
        retreat.pop_if(|waypoint| distance(waypoint, &end) < SAME_WAYPOINT);
        retreat.push(end);
        let mut checker = layout.touching_checker();
        let mut is_clear = |from, to| !self.kinematics().slips(from, to) && checker.prove(from, to);
        retreat.windows(2).all(|line| is_clear(&line[0], &line[1])).then_some(())?;

        retreat.pop();
        let path: Vec<_> =
            retreat.iter().map(|it| robot.outward(it)).chain(step.path[first..].iter().cloned()).collect();
        free.waypoints = [retreat.len(), retreat.len() + last - first];
        let passage = Passage {
            straight: [retreat.len(), step.path.len() - 1 - last],
            weight: layout.weight,
            ..Passage::default()
        };
        let inward = path.iter().map(|config| self.inward(config).ok()).collect::<Option<Path>>()?;
        let trajectory = robot.timed(&passage, |timer| timer.stopping(&inward))?;
        let mut straight = step.clone();
        (straight.path, straight.trajectory, straight.free_motion) = (path, trajectory, Some(free));
        Some(straight)
    }
}
