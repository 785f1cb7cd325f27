//! Trajectories that bring a moving robot to rest, within its limits on acceleration and jerk.

use tampr_motion::{Curve, TimedPoint, Trajectory};
use tampr_scene::PreparedRobot;

/// The quickest stop is sought among durations, in seconds, that grow by a factor from the shortest to the longest.
const DURATIONS: [f64; 2] = [0.004, 60.0];
const GROWTH: f64 = 1.1;
/// A stop along an old trajectory has this many pieces.
const PIECES: u32 = 8;

/// The quickest stop in which every joint's velocity falls along one cubic. The robot is at `positions`, with these rates.
pub(super) fn straight_on(
    robot: &PreparedRobot,
    positions: &[f64],
    [velocities, accelerations]: &[Vec<f64>; 2],
) -> Option<Trajectory> {
    let still = vec![0.0; positions.len()];
    let from = point(
        0.0,
        [positions, velocities, if accelerations.is_empty() { &still } else { accelerations }].map(<[f64]>::to_vec),
    );
    quickest(robot, DURATIONS[1], |time| {
        let travel =
            |joint: usize| from.velocities[joint] * time / 2.0 + from.accelerations[joint] * time * time / 12.0;
        let end = positions.iter().enumerate().map(|(joint, at)| at + travel(joint)).collect();
        Some(vec![from.clone(), point(time, [end, still.clone(), still.clone()])])
    })
}

/// A stop in which no joint waits for the others, as suits an arm that is about to arrive while another is at full speed.
pub(super) fn joint_by_joint(robot: &PreparedRobot, positions: &[f64], rates: &[Vec<f64>; 2]) -> Option<Trajectory> {
    let alone = |joint: usize| {
        let only =
            |all: &Vec<f64>| Vec::from_iter(all.iter().enumerate().map(|(it, rate)| rate * f64::from(it == joint)));
        straight_on(robot, positions, &rates.each_ref().map(only))
    };
    let stops: Vec<Trajectory> = (0..positions.len()).map(alone).collect::<Option<_>>()?;
    let mut times = Vec::from_iter(stops.iter().map(Trajectory::duration).chain([0.0]));
    times.sort_by(f64::total_cmp);
    times.dedup();
    let at = |time: f64| {
        let states: Vec<TimedPoint> = stops.iter().map(|stop| stop.at(time)).collect::<Option<_>>()?;
        let column =
            |of: fn(&TimedPoint) -> &[f64]| states.iter().enumerate().map(|(joint, it)| of(it)[joint]).collect();
        Some(point(time, [column(|it| &it.positions), column(|it| &it.velocities), column(|it| &it.accelerations)]))
    };
    Some(Trajectory { points: times.into_iter().map(at).collect::<Option<_>>()? })
}

/// The quickest stop that keeps to the course of a trajectory, whose clock runs ever more slowly.
pub(super) fn along(robot: &PreparedRobot, course: &Trajectory) -> Option<Trajectory> {
    quickest(robot, 2.0 * course.duration(), |time| {
        let at = |piece: u32| {
            let share = f64::from(piece) / f64::from(PIECES);
            let clock = time * (share - share.powi(3) + share.powi(4) / 2.0);
            let (pace, slowing) = (1.0 - 3.0 * share.powi(2) + 2.0 * share.powi(3), 6.0 * share * (share - 1.0) / time);
            let TimedPoint { positions, velocities, accelerations, .. } = course.at(clock)?;
            let rates = velocities.iter().zip(&accelerations).map(|(speed, gain)| gain * pace * pace + speed * slowing);
            Some(point(time * share, [positions, velocities.iter().map(|it| it * pace).collect(), rates.collect()]))
        };
        (0..=PIECES).map(at).collect()
    })
}

fn quickest(robot: &PreparedRobot, longest: f64, stop: impl Fn(f64) -> Option<Vec<TimedPoint>>) -> Option<Trajectory> {
    let is_gentle = |ends: &[TimedPoint]| {
        let span = ends[1].time - ends[0].time;
        let acceleration = Curve::between(&ends[0], &ends[1]).derivative(span).derivative(span);
        let jerk = acceleration.derivative(span);
        // A robot that is on a limit already passes it by a rounding error.
        robot.rate_limits().iter().zip(robot.jerk_limits()).enumerate().all(|(joint, (rates, limit))| {
            acceleration.beyond(joint, 1.001 * rates.acceleration).is_none()
                && limit.is_none_or(|limit| jerk.beyond(joint, 1.001 * limit).is_none())
        })
    };
    let times =
        std::iter::successors(Some(DURATIONS[0]), |time| Some(time * GROWTH)).take_while(|&time| time <= longest);
    times.filter_map(stop).find(|points| points.windows(2).all(is_gentle)).map(|points| Trajectory { points })
}

fn point(time: f64, [positions, velocities, accelerations]: [Vec<f64>; 3]) -> TimedPoint {
    let mut point = TimedPoint::new(time, positions, velocities);
    point.accelerations = accelerations;
    point
}
