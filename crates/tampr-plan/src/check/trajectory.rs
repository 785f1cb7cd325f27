//! Checks a step's `trajectory`, which is what a controller executes. Its points are joined as a controller joins them.

use tampr_motion::{Curve, TimedPoint, distance};
use tampr_robot::Config;

use super::motion::{Line, Setting, is_same};
use super::team;
use super::violation::{ContactTime, Violation, ViolationKind};
use crate::Step;

/// A limit on a rate may be passed by this factor, for rounding.
const RATE_SLACK: f64 = 1.01;
/// A joint that is slower than this is at rest.
const AT_REST: f64 = 1e-4;
/// The curve is checked as straight lines from which no point of the robot strays further than this, in metres.
const FLATNESS: f64 = 1e-5;
/// A point that is this near to a line of the path, in joint space, lies on it.
const ON_THE_PATH: f64 = 1e-7;
const MAX_LINES: usize = 2_000_000;

/// Checks the trajectory of a step whose `path` is valid, and returns the velocities that it ends with. `velocities` are
/// those that the robot has at its start.
pub(super) fn check(
    setting: &Setting,
    step: &Step,
    path: &[Config],
    velocities: &[f64],
) -> Result<Vec<f64>, Violation> {
    let points = setting.reader.trajectory(step).map_err(|cause| Violation::new(ViolationKind::Malformed, cause))?;
    let (Some(first), Some(last)) = (points.first(), points.last()) else {
        // Two grippers may act in the same instant, while a third arm moves on.
        let is_instant = path.len() < 2 && setting.scene.arms.len() > 1;
        let rest =
            if is_instant { Ok(()) } else { require_rest(velocities, "when a step with no `trajectory` begins") };
        return rest.map(|()| velocities.to_vec());
    };
    let jump = |cause: &str| Err(Violation::new(ViolationKind::Discontinuity, format!("its `trajectory` {cause}")));
    if !is_same(&first.positions, &setting.state.config) {
        return jump("does not start where the robot is");
    } else if !is_same(&last.positions, path.last().unwrap_or(&setting.state.config)) {
        return jump("does not end where its `path` does");
    } else if first.velocities.iter().zip(velocities).any(|(now, before)| (now - before).abs() > AT_REST) {
        return jump("does not start with the velocities that the robot has");
    }

    team::check_still(setting, path, &points)?;
    let weights = metres_per_unit(setting);
    let mut corners: Vec<(f64, Config)> = vec![(0.0, Config::from_slice(&first.positions))];
    let mut curves = Vec::new();
    for ends in points.windows(2) {
        let (curve, span) = (Curve::between(&ends[0], &ends[1]), ends[1].time - ends[0].time);
        check_rates(setting, &curve, ends)?;
        curve.flatten(&weights, FLATNESS, &mut |share, corner| corners.push((ends[0].time + share * span, corner)));
        curves.push((ends[1].time, curve));
        if corners.len() > MAX_LINES {
            let cause = format!("its `trajectory` bends so much that it takes over {MAX_LINES} lines to follow");
            return Err(Violation::new(ViolationKind::Malformed, cause));
        }
    }
    check_corners(setting, step, path, corners, &curves)?;
    Ok(last.velocities.clone())
}

/// Requires that the robot stands still at the moment that `when` names.
pub(super) fn require_rest(velocities: &[f64], when: &str) -> Result<(), Violation> {
    match velocities.iter().all(|velocity| velocity.abs() <= AT_REST) {
        true => Ok(()),
        false => Err(Violation::new(ViolationKind::Discontinuity, format!("the robot is still moving {when}"))),
    }
}

/// For each joint, a bound on how far any link, or anything that is held, moves as the joint changes by one.
fn metres_per_unit(setting: &Setting) -> Vec<f64> {
    let held = setting.state.attachments().map(|(_, it)| setting.scene.bodies[it.body].diameter()).fold(0.0, f64::max);
    setting.scene.robot().shapes.metres_per_unit().map(|metres| metres + held).collect()
}

fn check_rates(setting: &Setting, curve: &Curve, ends: &[TimedPoint]) -> Result<(), Violation> {
    // Without accelerations, a controller lets them jump at each point, so no limit on jerk can hold or is meant to.
    let count = if ends[0].accelerations.is_empty() { 2 } else { 3 };
    let (scene, mut rate) = (setting.scene, curve.clone());
    for (order, name) in ["speed", "acceleration", "jerk"].into_iter().enumerate().take(count) {
        rate = rate.derivative(ends[1].time - ends[0].time);
        for (joint, (rates, jerk)) in scene.robot().rate_limits().iter().zip(scene.robot().jerk_limits()).enumerate() {
            let limit = [rates.velocity, rates.acceleration, jerk.unwrap_or(f64::INFINITY)][order];
            if let Some(reached) = rate.beyond(joint, RATE_SLACK * limit) {
                let cause = format!(
                    "the {name} of `{}` reaches {reached:.3} in its `trajectory` after {:.3} s, and its limit is {limit}",
                    scene.kinematics().variables()[joint].name,
                    ends[0].time,
                );
                return Err(Violation::new(ViolationKind::RateLimit, cause));
            }
        }
    }
    Ok(())
}

/// Checks the lines between the corners of a flattened trajectory, each with its time. Each curve has the time of its end.
fn check_corners(
    setting: &Setting,
    step: &Step,
    path: &[Config],
    mut corners: Vec<(f64, Config)>,
    curves: &[(f64, Curve)],
) -> Result<(), Violation> {
    if let Some((time, cause)) = corners.iter().find_map(|(time, it)| Some((time, setting.reader.limit_fault(it)?))) {
        return Err(Violation::new(ViolationKind::JointLimit, format!("after {time:.3} s, its `trajectory` {cause}")));
    }
    // The stretch that keeps a clearance runs between the points that are nearest to its two waypoints.
    let free = setting.free_motion(step)?.map(|it| {
        let [first, last] = it.waypoints.map(|waypoint| add_nearest(&mut corners, &path[waypoint]));
        ([first.min(last), first.max(last)], it.clearance)
    });
    let clearance =
        |[from, to]: [f64; 2]| free.filter(|([first, last], _)| *first < to && from < *last).map_or(0.0, |it| it.1);
    let starts_clear = path.len() > 1;
    let (is_sure, mut verdict) = (setting.curve_test(starts_clear), (usize::MAX, false));
    let mut is_on_sure_curve = |time: f64| {
        let index = curves.partition_point(|(end, _)| *end <= time).min(curves.len() - 1);
        if verdict.0 != index {
            let start = index.checked_sub(1).map_or(0.0, |before| curves[before].0);
            verdict = (index, is_sure(&curves[index].1, clearance([start, curves[index].0])));
        }
        verdict.1
    };

    // A trajectory that keeps to its path has been checked with it.
    let mut next = 0;
    let mut is_on_path = |ends: [&Config; 2]| {
        let holds = |line: &[Config]| ends.iter().all(|end| distance_to_line(end, line) <= ON_THE_PATH);
        let found = path.windows(2).skip(next).take(4).position(holds);
        found.inspect(|skipped| next += skipped).is_some()
    };
    setting.check_lines(corners.windows(2).map(|pair| Line {
        ends: [&pair[0].1, &pair[1].1],
        clearance: clearance([pair[0].0, pair[1].0]),
        is_checked: is_on_path([&pair[0].1, &pair[1].1]) || is_on_sure_curve(f64::midpoint(pair[0].0, pair[1].0)),
        starts_clear,
        moments: [0, 1].map(|end| ContactTime::Trajectory { time: pair[end].0 }),
    }))
}

/// Adds a corner where the lines come nearest to a waypoint, and gives its time.
fn add_nearest(corners: &mut Vec<(f64, Config)>, waypoint: &Config) -> f64 {
    let points = corners.windows(2).map(|ends| tampr_robot::nearest_on_line(&ends[0].1, &ends[1].1, waypoint));
    let nearest = points.enumerate().min_by(|a, b| distance(&a.1, waypoint).total_cmp(&distance(&b.1, waypoint)));
    let Some((line, point)) = nearest else { return 0.0 };
    let [(start, from), (end, to)] = [&corners[line], &corners[line + 1]];
    let time = start + (end - start) * distance(from, &point) / distance(from, to).max(f64::MIN_POSITIVE);
    corners.insert(line + 1, (time, point));
    time
}

fn distance_to_line(point: &[f64], line: &[Config]) -> f64 {
    distance(point, &tampr_robot::nearest_on_line(&line[0], &line[1], point))
}
