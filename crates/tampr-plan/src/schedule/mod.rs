//! Several arms at once.
//!
//! A *schedule* lists the arms' steps in an order in which they could be taken one at a time. Each has its *waits*: what
//! earlier steps of other arms must have got past before it may go on. `scheduler` works those out, and `merge` turns a
//! schedule into the one motion that all the joints make if no arm is late.

mod merge;
mod scheduler;
mod space;

use std::borrow::Borrow;

use serde::{Deserialize, Serialize};
use tampr_motion::{BEAT, TimedPoint};
use tampr_robot::InputError;

pub use scheduler::{Checkpoint, Scheduler};

use crate::{Plan, Step};

/// A schedule may last this many seconds, which is over a day.
const LONGEST: f64 = 1e5;
/// How far a time or a value in a file may be from the one that the schedule gives.
pub(crate) const ROUNDING: f64 = 1e-7;

/// A step of one arm.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ScheduledStep {
    /// The step, from rest to rest. Its `gripper` names the arm, which takes its own steps in order.
    pub step: Step,
    /// The joint that each number of its waypoints and its trajectory belongs to.
    pub joints: Vec<String>,
    /// When it begins if no arm is late, in seconds. It then never has to slow down for a wait.
    pub start: f64,
    /// What it waits for, the soonest first.
    pub waits: Vec<Wait>,
}

/// What an arm has to wait for. A controller that cannot slow down on the way waits before the step begins.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(expecting = "an object with `before` and `step`")]
#[non_exhaustive]
pub struct Wait {
    /// The time of its own trajectory that the arm may not pass meanwhile. At the trajectory's end, only the gripper waits.
    pub before: f64,
    /// The index in the schedule of the earlier step that it waits for.
    pub step: usize,
    /// The time of that step's trajectory which must be reached. With none, that step must be over, and its gripper done.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub until: Option<f64>,
}

impl ScheduledStep {
    /// When it ends if no arm is late.
    pub fn end(&self) -> f64 {
        self.start + self.step.trajectory.duration()
    }

    /// The soonest that it can begin and run through, if its arm is `free` from some time on.
    pub(crate) fn earliest_start(&self, schedule: &[impl Borrow<Self>], free: f64) -> f64 {
        let cleared = |wait: &Wait| {
            let other: &Self = schedule[wait.step].borrow();
            wait.until.map_or(other.end(), |until| other.start + until)
        };
        self.waits.iter().map(|wait| cleared(wait) - wait.before).fold(free, f64::max)
    }

    /// The place of each of its joints among `all`.
    fn columns(&self, all: &[String]) -> Result<Vec<usize>, String> {
        let column = |joint: &String| {
            all.iter()
                .position(|it| it == joint)
                .ok_or_else(|| format!("`{}` is not one of the plan's joints", joint.escape_debug()))
        };
        let columns = self.joints.iter().map(column).collect::<Result<Vec<_>, _>>()?;
        let Step { path, trajectory, .. } = &self.step;
        let has_rates = trajectory.points.first().map_or(path.len() < 2, |first| !first.accelerations.is_empty());
        match path.iter().all(|row| row.len() == columns.len()) && trajectory.is_well_formed(columns.len()) && has_rates
        {
            true => Ok(columns),
            false => {
                Err("its `path` and its `trajectory` need a value of each kind for each of its `joints`".to_owned())
            }
        }
    }
}

/// The next beat from a time on.
fn on_the_beat(time: f64) -> f64 {
    (time / BEAT).ceil() * BEAT
}

/// A row of all the joints, with some of them changed.
fn widened(all: &[f64], columns: &[usize], own: &[f64]) -> Vec<f64> {
    let mut row = all.to_vec();
    columns.iter().zip(own).for_each(|(&column, &value)| row[column] = value);
    row
}

impl Plan {
    /// The same steps, with each arm standing still while another moves. A plan with no schedule is that already.
    pub fn one_at_a_time(&self) -> Result<Self, InputError> {
        if self.schedule.is_empty() {
            return Ok(self.clone());
        }
        let (mut now, still) = (self.first_waypoint()?.to_vec(), vec![0.0; self.joints.len()]);
        let steps = self.schedule.iter().zip(columns_of(&self.schedule, &self.joints)?).map(|(own, columns)| {
            let mut step = own.step.clone();
            for TimedPoint { positions, velocities, accelerations, .. } in &mut step.trajectory.points {
                *positions = widened(&now, &columns, positions);
                [velocities, accelerations].into_iter().for_each(|rates| *rates = widened(&still, &columns, rates));
            }
            step.path.iter_mut().for_each(|row| *row = widened(&now, &columns, row));
            step.path.last().inspect(|end| now.clone_from(end));
            step
        });
        Ok(Self::new(self.joints.clone(), steps.collect()))
    }

    /// The plan as it runs if each step of its schedule begins so many seconds later than its waits allow.
    pub fn delayed(&self, mut delay: impl FnMut(usize) -> f64) -> Result<Self, InputError> {
        columns_of(&self.schedule, &self.joints)?;
        let mut schedule = self.schedule.clone();
        for index in 0..schedule.len() {
            let last = schedule[..index].iter().rfind(|it| it.step.gripper == schedule[index].step.gripper);
            let earliest = schedule[index].earliest_start(&schedule, last.map_or(0.0, ScheduledStep::end));
            schedule[index].start = on_the_beat(earliest + delay(index).max(0.0));
        }
        if schedule.is_empty() { Ok(self.clone()) } else { self.with_schedule(schedule) }
    }

    /// The indices of the schedule's steps in the order that they end, which is that of the plan's own steps.
    pub fn schedule_order(&self) -> Vec<usize> {
        merge::order(&self.schedule)
    }

    /// The plan that another schedule gives from the same start.
    pub(crate) fn with_schedule(&self, schedule: Vec<ScheduledStep>) -> Result<Self, InputError> {
        Ok(Self { stats: self.stats, ..Self::scheduled(self.joints.clone(), self.first_waypoint()?, schedule)? })
    }

    fn scheduled(joints: Vec<String>, start: &[f64], schedule: Vec<ScheduledStep>) -> Result<Self, InputError> {
        let steps = merge::steps(start, &schedule, &columns_of(&schedule, &joints)?);
        Ok(Self { schedule, ..Self::new(joints, steps) })
    }

    fn first_waypoint(&self) -> Result<&[f64], InputError> {
        let first = self.steps.first().and_then(|step| step.path.first()).filter(|row| row.len() == self.joints.len());
        first
            .map(Vec::as_slice)
            .ok_or_else(|| InputError::new("a plan with a `schedule` needs a first step whose `path` has every joint"))
    }
}

/// Each step's columns, if the schedule is well formed.
fn columns_of(schedule: &[ScheduledStep], joints: &[String]) -> Result<Vec<Vec<usize>>, InputError> {
    let columns = |(index, own): (usize, &ScheduledStep)| {
        let is_sound = |wait: &Wait| {
            wait.step < index && wait.until.into_iter().chain([wait.before]).all(|it| (0.0..=LONGEST).contains(&it))
        };
        let columns = match () {
            () if !own.waits.iter().all(is_sound) => {
                Err("each of its `waits` needs an earlier `step`, and times that are not negative".to_owned())
            }
            // Such a wait would never hold the arm back.
            () if own.waits.iter().any(|wait| wait.before > own.step.trajectory.duration() + ROUNDING) => {
                Err("the `before` of each of its `waits` must lie within its own trajectory".to_owned())
            }
            () if own.start < 0.0 || !(0.0..=LONGEST).contains(&own.end()) => {
                Err(format!("it must lie between 0 and the limit of {LONGEST} s"))
            }
            () => own.columns(joints),
        };
        columns.map_err(|cause| InputError::new(format!("in the `schedule`, step {}: {cause}", index + 1)))
    };
    schedule.iter().enumerate().map(columns).collect()
}
