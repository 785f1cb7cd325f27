mod scenes;

use std::ffi::OsString;
use std::path::PathBuf;

use tampr::Experience;
use tampr_bench::motion::Problems;

use crate::options::{Search, check_outputs, load_robot, save};
use crate::{Outcome, say};

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Run planners on many scenes and seeds, check every plan, and report
    Scenes(scenes::Sweep),
    /// Make the report of a file of results again
    Report(scenes::Summary),
    /// Say whether a later file of results is really worse than an earlier one
    Compare(scenes::Comparison),
    /// One run of a sweep, in a process of its own
    #[command(hide = true)]
    Trial(scenes::Trial),
    /// Time the motion planner on a file of problems
    Motion(Motion),
}

#[derive(clap::Args)]
pub(crate) struct Motion {
    /// The problems (JSON)
    problems: PathBuf,
    /// The robot
    #[arg(long)]
    urdf: PathBuf,
    /// The pairs of links that are never checked
    #[arg(long)]
    srdf: Option<PathBuf>,
    /// Write each problem's path and time to this file (JSON)
    #[arg(short, long, value_name = "PATHS")]
    output: Option<PathBuf>,
    /// Also find a trajectory for each problem, with this limit on every joint's acceleration
    #[arg(long, value_name = "LIMIT")]
    acceleration: Option<f64>,
    /// The same for jerk
    #[arg(long, value_name = "LIMIT")]
    jerk: Option<f64>,
    /// Try the paths in this file first; `tampr learn library` makes one
    #[arg(long, value_name = "FILE")]
    experience: Option<PathBuf>,
    #[command(flatten)]
    search: Search,
}

pub(crate) fn run(command: &Command, launcher: &[OsString]) -> Outcome {
    match command {
        Command::Scenes(sweep) => sweep.run(launcher),
        Command::Report(summary) => summary.run(),
        Command::Compare(comparison) => comparison.run(),
        Command::Trial(trial) => trial.run(),
        Command::Motion(arguments) => motion(arguments),
    }
}

fn motion(arguments: &Motion) -> Outcome {
    let Motion { problems: file, urdf, srdf, output, acceleration, jerk, experience, search } = arguments;
    let problems = Problems::load(file)?.timed(*acceleration, *jerk);
    let robot = load_robot(urdf, srdf.as_ref())?;
    let inputs = Vec::from_iter(robot.sources().into_iter().chain([file].into_iter().chain(experience).cloned()));
    check_outputs(output, &inputs)?;
    let robot = problems.prepare(robot).map_err(|error| error.in_file(file))?;
    let learned = experience.as_ref().map(|file| Experience::load(file, &robot)).transpose()?;
    let results = problems.run(&robot, &search.planner().experience(&learned)).map_err(|error| error.in_file(file))?;
    if let Some(output) = output {
        save(output, &results.to_json(), &inputs)?;
    }
    say(&results.to_string())?;
    Ok(results.are_all_solved())
}
