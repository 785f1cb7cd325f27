//! The one motion that all the joints make when no arm is late. It has a step for each of the schedule's, which lasts from
//! the end of the step before it to that of its own.

use ordered_float::OrderedFloat;
use tampr_motion::{BEAT, TimedPoint, Trajectory};

use super::{ScheduledStep, widened};
use crate::Step;

/// A path is made of points of the trajectory, so close that no joint strays further than this from the lines between them.
const STRAY: f64 = 5e-5;

/// The indices of a schedule's steps, in the order that they end.
pub(super) fn order(schedule: &[ScheduledStep]) -> Vec<usize> {
    let mut order = Vec::from_iter(0..schedule.len());
    order.sort_by_cached_key(|&it| OrderedFloat(schedule[it].end()));
    order
}

/// `columns` has the place of each step's joints among all of them, whose values are at first those of `start`.
pub(super) fn steps(start: &[f64], schedule: &[ScheduledStep], columns: &[Vec<usize>]) -> Vec<Step> {
    let (order, mut still, mut from) = (order(schedule), start.to_vec(), 0.0);
    let mut steps = Vec::with_capacity(schedule.len());
    for (rank, &index) in order.iter().enumerate() {
        let (own, to) = (&schedule[index].step, schedule[index].end());
        let under_way = order[rank..]
            .iter()
            .filter(|&&it| schedule[it].start < to && !schedule[it].step.trajectory.points.is_empty());
        let stretch =
            Stretch { still: &still, moving: under_way.map(|&it| (&schedule[it], &columns[it][..])).collect() };
        let (path, trajectory) = if to > from {
            stretch.motion([from, to])
        } else {
            (Vec::from_iter((rank == 0).then(|| start.to_vec())), Trajectory::default())
        };
        let Step { action, kind, reason, gripper, fingers, attach, release, push, width, .. } = own;
        let [reason, gripper, attach, release, push] = [reason, gripper, attach, release, push].map(Clone::clone);
        let (fingers, width, blank) = (*fingers, *width, Step::new(action, *kind));
        steps.push(Step { reason, gripper, path, trajectory, fingers, attach, release, push, width, ..blank });
        own.trajectory.points.last().inspect(|end| still = widened(&still, &columns[index], &end.positions));
        from = to;
    }
    steps
}

/// The arms' motions between two ends of steps.
struct Stretch<'a> {
    /// Where the joints are that nothing moves.
    still: &'a [f64],
    moving: Vec<(&'a ScheduledStep, &'a [usize])>,
}

impl Stretch<'_> {
    /// The trajectory has a point wherever any arm's has one, so each arm follows its own curve exactly.
    fn motion(&self, [from, to]: [f64; 2]) -> (Vec<Vec<f64>>, Trajectory) {
        let own = self
            .moving
            .iter()
            .flat_map(|(own, _)| own.step.trajectory.points.iter().map(|point| own.start + point.time));
        let mut times = Vec::from_iter(own.filter(|time| (from..to).contains(time)).chain([from, to]));
        times.sort_by(f64::total_cmp);
        times.dedup();
        let points = Vec::from_iter(times.into_iter().map(|time| self.point(time, time - from)));
        let hardest =
            points.iter().flat_map(|point| &point.accelerations).fold(0.0, |most: f64, it| most.max(it.abs()));
        let lines = ((to - from) * (hardest / (8.0 * STRAY)).sqrt().min(1.0 / BEAT)).ceil().max(1.0);
        // No waypoints are spent on a time in which every arm waits.
        let line = |time: f64| (lines * (time - from) / (to - from)).clamp(0.0, lines);
        let busy =
            self.moving.iter().flat_map(|(own, _)| line(own.start).floor() as u64..=line(own.end()).ceil() as u64);
        let mut waypoints = Vec::from_iter(busy.chain([0, lines as u64]));
        waypoints.sort_unstable();
        waypoints.dedup();
        let path = waypoints.into_iter().map(|it| self.positions(from + (to - from) * it as f64 / lines)).collect();
        (path, Trajectory { points })
    }

    /// Each moving joint's column, and its state at a time.
    fn states(&self, time: f64) -> impl Iterator<Item = (usize, [f64; 3])> {
        let begun = self.moving.iter().filter(move |(own, _)| own.start <= time);
        begun.flat_map(move |(own, columns)| {
            columns.iter().copied().zip(own.step.trajectory.states_at(time - own.start))
        })
    }

    fn positions(&self, time: f64) -> Vec<f64> {
        let mut positions = self.still.to_vec();
        self.states(time).for_each(|(column, state)| positions[column] = state[0]);
        positions
    }

    fn point(&self, time: f64, label: f64) -> TimedPoint {
        let mut point = TimedPoint::new(label, self.still.to_vec(), vec![0.0; self.still.len()]);
        point.accelerations = vec![0.0; self.still.len()];
        for (column, state) in self.states(time) {
            [point.positions[column], point.velocities[column], point.accelerations[column]] = state;
        }
        point
    }
}
