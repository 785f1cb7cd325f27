use std::path::PathBuf;

use tampr::Plan;

use crate::options::{save, seconds};
use crate::{Outcome, say};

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
    let text = match arguments.format {
        Format::Csv => plan.to_csv(arguments.period),
        Format::Ros => plan.to_ros(),
    };
    let text = text.map_err(|error| error.in_file(&arguments.plan))?;
    match &arguments.output {
        Some(output) => save(output, &text, [&arguments.plan])?,
        None => say(text.trim_end())?,
    }
    Ok(true)
}
