//! Paths along which a link moves in straight lines.

use std::ops::Range;

use nalgebra::UnitQuaternion;
use tampr_motion::Path;
use tampr_robot::math::{LANES, Pose, Vector, pose_lanes};
use tampr_robot::{Config, Freedom, InverseKinematics, Kinematics, Mounting, config_lanes, distance, interpolate};

use super::{NoPath, ToolGoal, Workspace};

/// The longest step between two waypoints, in metres and in radians. Steps are halved, but no more often than this.
const STEP: [f64; 2] = [0.01, 0.04];
const HALVINGS: i32 = 6;
/// How far the link may bow from its line between two waypoints, in metres.
const BOW: f64 = 1e-4;
/// Waypoints that are further apart than this in joint space have a singularity between them.
const JUMP: f64 = 0.15;
const ITERATIONS: usize = 16;
/// A goal at which the line turns by more than this, in radians, is a corner.
const CORNER: f64 = 0.5;

impl Workspace<'_> {
    /// A proved path from `start` along which `link` moves in a straight line to a goal, and turns evenly meanwhile.
    pub fn straight(&self, link: &str, start: &[f64], goal: impl Into<ToolGoal>) -> Result<Vec<Vec<f64>>, NoPath> {
        self.through(link, start, [goal])
    }

    /// The same, to each of several goals in turn. The link keeps within 0.1 mm of the lines. Where they turn by
    /// over half a radian the waypoint is repeated, so that [`time`](Self::time) stops there and does not cut the corner.
    pub fn through(
        &self,
        link: &str,
        start: &[f64],
        goals: impl IntoIterator<Item = impl Into<ToolGoal>>,
    ) -> Result<Vec<Vec<f64>>, NoPath> {
        let (tool, mut checker) = (self.robot.link(link).map_err(tampr_robot::InputError::from)?, self.checker());
        let mut path = vec![self.robot.inward(start)?];
        if let Some(contact) = self.find_contact(&mut checker, [&path[0]; 2]) {
            return Err(NoPath::StartBlocked(contact));
        }
        let goals = goals.into_iter().map(|goal| goal.into().inward(self.robot)).collect::<Result<Vec<_>, _>>()?;
        for (index, (lines, reached)) in
            follow_lines((self.robot.kinematics(), &tool), goals, &mut path).into_iter().enumerate()
        {
            for (number, line) in lines.clone().enumerate() {
                if let Some(mut contact) = self.find_contact(&mut checker, [&path[line], &path[line + 1]]) {
                    contact.fraction = reached * (number as f64 + contact.fraction) / lines.len() as f64;
                    return Err(NoPath::LineBlocked { goal: index, contact });
                }
            }
            if reached < 1.0 {
                return Err(NoPath::LineOutOfReach { goal: index, fraction: reached });
            }
        }
        Ok(self.outward(&path))
    }
}

/// Adds waypoints to a path, so that a tool moves straight to each goal in turn, for as long as the joints allow. For each
/// goal that it sets out for, it gives the path's lines and the share of the way that they cover.
pub fn follow_lines(
    (kinematics, tool): (&Kinematics, &Mounting),
    goals: impl IntoIterator<Item = ToolGoal>,
    path: &mut Path,
) -> Vec<(Range<usize>, f64)> {
    let (mut legs, mut last_way) = (Vec::new(), Vector::zeros());
    for goal in goals {
        let here = path[path.len() - 1].clone();
        let way = goal.pose.translation.vector - kinematics.pose(&here, tool).translation.vector;
        let is_corner = way.norm().min(last_way.norm()) > BOW && way.angle(&last_way) > CORNER;
        path.extend(is_corner.then_some(here));
        let (first, reached) = (path.len() - 1, follow_line(kinematics, tool, &goal, path));
        legs.push((first..path.len() - 1, reached));
        if reached < 1.0 {
            break;
        }
        last_way = way;
    }
    legs
}

/// Adds waypoints towards a goal for as long as the joints allow, and gives the share of the way that they cover.
fn follow_line(kinematics: &Kinematics, tool: &Mounting, goal: &ToolGoal, path: &mut Path) -> f64 {
    let point = |config: &Config| kinematics.pose(config, tool).translation.vector;
    let from = kinematics.pose(&path[path.len() - 1], tool);
    let turn = match goal.freedom {
        Freedom::None => goal.pose.rotation * from.rotation.inverse(),
        Freedom::About(axis) => tampr_robot::math::rotation_onto(&(from * axis), &(goal.pose * axis)),
        Freedom::Orientation => UnitQuaternion::identity(),
    };
    let way = goal.pose.translation.vector - from.translation.vector;
    let at =
        |share: f64| Pose::from_parts((from.translation.vector + way * share).into(), turn.powf(share) * from.rotation);
    let longest = (way.norm() / STEP[0]).max(turn.angle() / STEP[1]).ceil().max(1.0).recip();

    let mut ik = InverseKinematics::new(kinematics, tool);
    (ik.freedom, ik.rolls) = (goal.freedom, kinematics.rolls());
    let (mut reached, mut halvings) = (0.0, 0);
    while reached < 1.0 && halvings <= HALVINGS {
        let (before, step) = (reached, longest * 0.5f64.powi(halvings));
        let share = |lane: usize| Some(before + step * (lane + 1) as f64).filter(|&it| it < 1.0 - 1e-9).unwrap_or(1.0);
        let mut configs = config_lanes(|_| path[path.len() - 1].clone());
        let solved = ik.solve(&pose_lanes(|lane| at(share(lane))), &mut configs, LANES, ITERATIONS);
        for lane in 0..solved.trailing_ones() as usize {
            let (last, next) = (&path[path.len() - 1], kinematics.config_in(&configs, lane));
            let bow = (point(&interpolate(last, &next, 0.5)) - (point(last) + point(&next)) / 2.0).norm();
            if reached == 1.0 || bow > 0.75 * BOW || distance(last, &next) > JUMP || kinematics.slips(last, &next) {
                break;
            }
            path.push(next);
            reached = share(lane);
        }
        halvings = if reached > before { (halvings - 1).max(0) } else { halvings + 1 };
    }
    reached
}
