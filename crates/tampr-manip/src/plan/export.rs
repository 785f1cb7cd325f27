//! A plan's trajectories in the forms that controllers and spreadsheets take.

use serde_json::json;
use tampr_motion::TimedPoint;
use tampr_robot::InputError;

use super::{Plan, Status};

const MAX_CSV_ROWS: f64 = 2e6;

impl Plan {
    /// One row every `period` seconds and one at the end of each step, with each joint's position and velocity. The time
    /// that a gripper takes to close or open is not included.
    pub fn to_csv(&self, period: f64) -> Result<String, InputError> {
        self.check_timed()?;
        if !(period > 0.0 && self.duration() / period <= MAX_CSV_ROWS) {
            return Err(InputError::new(format!("the period must be positive, and give at most {MAX_CSV_ROWS} rows")));
        }
        let speeds = self.joints.iter().map(|joint| format!("{joint}_velocity"));
        let titles = ["time", "step", "action", "attach", "release", "width"].map(String::from).into_iter();
        let mut rows = vec![
            titles.chain(self.joints.iter().cloned()).chain(speeds).map(|title| as_text(&title)).collect::<Vec<_>>(),
        ];
        let mut clock = 0.0;
        let mut still = self.steps.iter().find_map(|step| step.trajectory.at(0.0));
        for (number, step) in (1..).zip(&self.steps) {
            let duration = step.trajectory.duration();
            // A step's first instant is the last of the one before it.
            let ticks = (u32::from(number > 1)..)
                .map(|tick| f64::from(tick) * period)
                .take_while(|time| *time < duration - 1e-9);
            for point in ticks
                .chain([duration])
                .filter_map(|time| step.trajectory.at(time).or(still.clone().map(|point| TimedPoint { time, ..point })))
            {
                let at_end = |value: Option<String>| value.filter(|_| point.time >= duration).unwrap_or_default();
                let [attach, release] = [&step.attach, &step.release].map(|name| at_end(name.as_deref().map(as_text)));
                let width = at_end(step.width.map(|width| width.to_string()));
                let labels = [
                    format!("{:.9}", clock + point.time),
                    number.to_string(),
                    as_text(&step.action),
                    attach,
                    release,
                    width,
                ];
                rows.push(
                    labels
                        .into_iter()
                        .chain(point.positions.iter().chain(&point.velocities).map(f64::to_string))
                        .collect(),
                );
            }
            (clock, still) = (clock + duration, step.trajectory.at(duration).or(still));
        }
        let mut writer = csv::Writer::from_writer(Vec::new());
        rows.iter().try_for_each(|row| writer.write_record(row)).map_err(|error| InputError::new(error.to_string()))?;
        Ok(String::from_utf8_lossy(&writer.into_inner().unwrap_or_default()).into_owned())
    }

    /// JSON with one entry for each step, whose `trajectory` has the fields of a ROS 2 `trajectory_msgs/JointTrajectory`.
    pub fn to_ros(&self) -> Result<String, InputError> {
        self.check_timed()?;
        let steps = self.steps.iter().map(|step| {
            let points = step.trajectory.points.iter().map(|point| {
                let nanoseconds = (point.time * 1e9).round() as u64;
                let time = json!({ "sec": nanoseconds / 1_000_000_000, "nanosec": nanoseconds % 1_000_000_000 });
                json!({ "positions": point.positions, "velocities": point.velocities, "time_from_start": time })
            });
            let trajectory = json!({ "joint_names": self.joints, "points": points.collect::<Vec<_>>() });
            json!({ "action": step.action, "trajectory": trajectory, "attach": step.attach, "release": step.release, "width": step.width })
        });
        Ok(format!("{:#}\n", json!({ "steps": steps.collect::<Vec<_>>() })))
    }

    /// The time that the motions take, in seconds.
    pub fn duration(&self) -> f64 {
        self.steps.iter().fold(0.0, |sum, step| sum + step.trajectory.duration())
    }

    fn check_timed(&self) -> Result<(), InputError> {
        if self.status != Status::Solved {
            return Err(InputError::new("the plan's status is not `solved`"));
        }
        for (number, step) in (1..).zip(&self.steps) {
            let points = &step.trajectory.points;
            let is_whole = points
                .iter()
                .all(|point| [&point.positions, &point.velocities].iter().all(|it| it.len() == self.joints.len()));
            let is_ordered =
                points.first().is_none_or(|first| first.time == 0.0) && points.is_sorted_by(|a, b| a.time < b.time);
            if !(is_whole && is_ordered) || points.is_empty() && !step.path.is_empty() {
                return Err(InputError::new(format!(
                    "step {number} has no `trajectory` with rising times and a value for each joint"
                )));
            }
        }
        Ok(())
    }
}

/// Keeps a spreadsheet from taking a name for a formula.
fn as_text(name: &str) -> String {
    let is_live = name.starts_with(['\t', '\r']) || name.trim_start().starts_with(['=', '+', '-', '@']);
    if is_live { format!("'{name}") } else { name.to_owned() }
}
