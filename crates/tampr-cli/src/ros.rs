//! The arguments are known to every build, so that one without the feature can say what it lacks.

#[cfg(feature = "ros")]
mod session;

use std::path::PathBuf;
use std::time::Duration;

#[cfg(feature = "ros")]
pub(crate) use session::run;

use crate::export::Controllers;
use crate::options::{Search, duration};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// The scene file (TOML); the robot's joint states replace its `start`
    scene: PathBuf,
    #[command(flatten)]
    controllers: Controllers,
    /// Take the surroundings from MoveIt: a GetPlanningScene service, or a topic of whole PlanningScene messages
    #[arg(long, value_name = "NAME", num_args = 0..=1, default_missing_value = "get_planning_scene")]
    planning_scene: Option<String>,
    /// The namespace of the robot's topics and actions
    #[arg(long, value_name = "NAME", default_value = "/")]
    namespace: String,
    /// Check this plan and run it, in place of planning
    #[arg(long, value_name = "FILE")]
    plan: Option<PathBuf>,
    /// Write the plan to this file (JSON) before running it
    #[arg(short, long, value_name = "PLAN")]
    output: Option<PathBuf>,
    /// Write a web page that replays the plan in the scene as it was measured, or shows why there is none
    #[arg(long, value_name = "PAGE")]
    html: Option<PathBuf>,
    /// Plan and find the controllers, but move nothing
    #[arg(long)]
    dry_run: bool,
    /// Do not ask before moving, as is otherwise done on a terminal
    #[arg(short, long)]
    yes: bool,
    /// How far a joint may be from where each motion starts and ends, in radians or metres
    #[arg(long, value_name = "AMOUNT", value_parser = tolerance, default_value_t = 0.01)]
    tolerance: f64,
    /// How long to wait for joint states, controllers and answers
    #[arg(long, value_name = "SECONDS", value_parser = duration, default_value = "10")]
    wait: Duration,
    /// A program that carries out the scene's own actions; it gets an action's name and objects as its arguments
    #[arg(long, value_name = "PROGRAM")]
    own_actions: Option<PathBuf>,
    #[command(flatten)]
    search: Search,
    /// After the first plan, spend this long making it quicker to execute
    #[arg(long, value_name = "SECONDS", value_parser = duration, conflicts_with = "plan")]
    improve: Option<Duration>,
}

#[cfg(not(feature = "ros"))]
pub(crate) fn run(_: &Arguments) -> crate::Outcome {
    Err("this tampr was built without ROS; install it again with `--features ros`".into())
}

fn tolerance(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|amount: &f64| amount.is_finite() && *amount > 0.0).ok_or("expected a positive number")
}
