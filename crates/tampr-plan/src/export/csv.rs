//! A plan's trajectories as a table.

use std::io::{self, Write};
use std::path::Path;

use tampr_robot::InputError;
use tampr_scene::spreadsheet::escape;
use tampr_scene::stream_atomically;

use crate::Plan;

/// A mistyped period must not fill the disk. This is over five hours of motion at 1 kHz.
const MAX_ROWS: f64 = 2e7;
/// A row of a seven-joint arm takes about 300 bytes.
const MAX_ROWS_IN_MEMORY: f64 = 2e6;

impl Plan {
    /// A table with one row every `period` seconds and one at the end of each step, with each joint's position and
    /// velocity. The time that a gripper takes to close or open is not included.
    pub fn csv(&self, period: f64) -> Result<CsvExport<'_>, InputError> {
        self.csv_within(period, MAX_ROWS)
    }

    /// The text of the table that [`csv`](Self::csv) gives. That can write a longer table, and in constant memory.
    pub fn to_csv(&self, period: f64) -> Result<String, InputError> {
        let mut bytes = Vec::new();
        self.csv_within(period, MAX_ROWS_IN_MEMORY)?.write_to(&mut bytes).expect("writing to memory cannot fail");
        Ok(String::from_utf8(bytes).expect("every cell is text"))
    }

    fn csv_within(&self, period: f64, max_rows: f64) -> Result<CsvExport<'_>, InputError> {
        self.check_timed()?;
        if !(period > 0.0 && self.duration() / period <= max_rows) {
            return Err(InputError::new(format!("the period must be positive, and give at most {max_rows} rows")));
        }
        Ok(CsvExport { plan: self, period })
    }
}

/// A plan's trajectories as CSV, from [`Plan::csv`]. Each row is made as it is written.
#[derive(Clone, Copy, Debug)]
pub struct CsvExport<'a> {
    plan: &'a Plan,
    period: f64,
}

impl CsvExport<'_> {
    /// Writes the table to a file. A reader sees the old file or the whole new one, never a part.
    pub fn save(&self, file: impl AsRef<Path>) -> io::Result<()> {
        stream_atomically(file, |writer| self.write_to(writer))
    }

    /// Writes the table, through a buffer of its own.
    pub fn write_to(&self, mut writer: impl Write) -> io::Result<()> {
        self.write_table(&mut writer)
    }

    fn write_table(&self, writer: &mut dyn Write) -> io::Result<()> {
        let mut writer = csv::Writer::from_writer(writer);
        // The conversion that `csv` offers would hide the kind of the error, such as a closed pipe.
        self.write_rows(&mut writer).map_err(|error| match error.into_kind() {
            csv::ErrorKind::Io(error) => error,
            other => io::Error::other(format!("{other:?}")),
        })?;
        writer.flush()
    }

    fn write_rows(&self, writer: &mut csv::Writer<&mut dyn Write>) -> csv::Result<()> {
        let Plan { joints, steps, .. } = self.plan;
        let speeds = joints.iter().map(|joint| format!("{joint}_velocity"));
        let titles = ["time", "step", "action", "attach", "release", "width"].map(String::from).into_iter();
        let has_fingers = steps.iter().any(|step| step.fingers.is_some());
        let titles =
            titles.chain(joints.iter().cloned()).chain(speeds).chain(has_fingers.then(|| "fingers".to_owned()));
        writer.write_record(titles.map(|title| escape(&title).into_owned()))?;

        let mut clock = 0.0;
        // A step without a trajectory stays where the step before it ended.
        let mut still = steps.iter().find_map(|step| step.trajectory.at(0.0));
        for (number, step) in (1..).zip(steps) {
            let duration = step.trajectory.duration();
            let [attach, release] = [&step.attach, &step.release].map(|name| escape(name.as_deref().unwrap_or("")));
            let width = step.width.map(|width| width.to_string()).unwrap_or_default();
            let (label, action) = (number.to_string(), escape(&step.action));
            // A step's first instant is the last of the one before it.
            let ticks = (u32::from(number > 1)..)
                .map(|tick| f64::from(tick) * self.period)
                .take_while(|time| *time < duration - 1e-9);
            for time in ticks.chain([duration]) {
                let Some(point) = step.trajectory.at(time).or_else(|| still.clone()) else { continue };
                let events = if time >= duration { [&*attach, &release, &width] } else { [""; 3] };
                for cell in [&*format!("{:.9}", clock + time), &label, &action].into_iter().chain(events) {
                    writer.write_field(cell)?;
                }
                let fingers = step.fingers.filter(|_| time >= duration).map(|value| value.to_string());
                let values = point.positions.iter().chain(&point.velocities).map(f64::to_string);
                writer.write_record(values.chain(has_fingers.then(|| fingers.unwrap_or_default())))?;
            }
            (clock, still) = (clock + duration, step.trajectory.at(duration).or(still));
        }
        Ok(())
    }
}
