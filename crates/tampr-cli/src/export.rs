use std::io::{self, Write};
use std::path::PathBuf;

use tampr::{InputError, Plan};

use crate::options::{save_with, seconds};
use crate::{Outcome, say_with};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// The plan file (JSON)
    plan: PathBuf,
    /// What to write
    #[arg(long, value_enum, default_value = "csv")]
    format: Format,
    /// The time between rows of CSV
    #[arg(long, value_name = "SECONDS", value_parser = seconds, default_value_t = 0.01)]
    period: f64,
    /// Write to this file, and not to standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// Positions and velocities at a fixed rate
    Csv,
    /// JSON with a ROS 2 JointTrajectory for each step
    Ros,
}

pub(crate) fn run(arguments: &Arguments) -> Outcome {
    let plan = Plan::load(&arguments.plan)?;
    let in_plan = |error: InputError| error.in_file(&arguments.plan);
    match arguments.format {
        Format::Csv => {
            let csv = plan.csv(arguments.period).map_err(in_plan)?;
            arguments.deliver(|writer| csv.write_to(writer))
        }
        Format::Ros => {
            let text = plan.to_ros().map_err(in_plan)?;
            arguments.deliver(|writer| writer.write_all(text.as_bytes()))
        }
    }
}

impl Arguments {
    fn deliver(&self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Outcome {
        match &self.output {
            Some(output) => save_with(output, write, [&self.plan])?,
            None => say_with(write)?,
        }
        Ok(true)
    }
}
