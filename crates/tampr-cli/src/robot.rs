use std::path::PathBuf;

use tampr::Robot;

use crate::options::save;
use crate::{Outcome, say};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// The robot, as URDF, xacro or MJCF
    urdf: PathBuf,
    /// Values for a xacro file's arguments
    #[arg(value_name = "NAME:=VALUE", value_parser = assignment)]
    arguments: Vec<(String, String)>,
    /// An SRDF, for its groups, states, end effectors and the pairs of links that are never checked
    #[arg(long)]
    srdf: Option<PathBuf>,
    /// Describe the arm that ends at this group, end effector or link
    #[arg(long, value_name = "NAME")]
    arm: Option<String>,
    /// Write the pairs of links that are never checked to this file
    #[arg(long, value_name = "FILE")]
    write_srdf: Option<PathBuf>,
    /// Leave these links, which have no collision shapes, unchecked instead of using their visuals
    #[arg(long, value_name = "LINKS", value_delimiter = ',')]
    ignore_visuals: Vec<String>,
}

fn assignment(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once(":=").ok_or("expected NAME:=VALUE")?;
    Ok((name.to_owned(), value.to_owned()))
}

pub(crate) fn run(Arguments { urdf, arguments, srdf, arm, write_srdf, ignore_visuals }: &Arguments) -> Outcome {
    let robot = srdf.iter().try_fold(Robot::from_xacro(urdf, arguments.clone())?, Robot::with_srdf)?;
    let robot = ignore_visuals.iter().try_fold(robot, |robot, link| robot.ignore_visuals(link))?;
    let files = [("urdf", Some(urdf)), ("srdf", write_srdf.as_ref().or(srdf.as_ref()))];
    let files: Vec<_> = files.into_iter().filter_map(|(key, file)| Some((key, file?.as_path()))).collect();
    let report = robot.report_for(&files, arm.as_deref()).map_err(|error| error.in_file(urdf))?;
    if let Some(output) = write_srdf {
        save(output, &robot.to_srdf()?, &robot.sources())?;
    }
    say(&report)?;
    Ok(true)
}
