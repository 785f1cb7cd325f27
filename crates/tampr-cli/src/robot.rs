use std::path::PathBuf;

use crate::options::{load_robot, save};
use crate::{Outcome, say};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// The robot
    urdf: PathBuf,
    /// The pairs of links that are never checked
    #[arg(long)]
    srdf: Option<PathBuf>,
    /// Write the pairs of links that are never checked to this file
    #[arg(long, value_name = "FILE")]
    write_srdf: Option<PathBuf>,
    /// Leave these links, which have no collision shapes, unchecked instead of using their visuals
    #[arg(long, value_name = "LINKS", value_delimiter = ',')]
    ignore_visuals: Vec<String>,
}

pub(crate) fn run(Arguments { urdf, srdf, write_srdf, ignore_visuals }: &Arguments) -> Outcome {
    let robot = load_robot(urdf, srdf.as_ref())?;
    let robot = ignore_visuals.iter().try_fold(robot, |robot, link| robot.ignore_visuals(link))?;
    let files = [("urdf", Some(urdf)), ("srdf", write_srdf.as_ref().or(srdf.as_ref()))];
    let files: Vec<_> = files.into_iter().filter_map(|(key, file)| Some((key, file?.as_path()))).collect();
    let report = robot.report(&files).map_err(|error| error.in_file(urdf))?;
    if let Some(output) = write_srdf {
        save(output, &robot.to_srdf()?, &robot.sources())?;
    }
    say(&report)?;
    Ok(true)
}
