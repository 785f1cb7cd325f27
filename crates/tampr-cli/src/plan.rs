use std::path::{Path, PathBuf};
use std::time::Duration;

use tampr::{NoPlan, Plan, Planner, Scene};
use tracing::Level;

use crate::{Outcome, say, warn};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// The scene file (TOML)
    scene: PathBuf,
    /// Write the plan, or the reason that there is none, to this file (JSON)
    #[arg(short, long, value_name = "PLAN")]
    output: Option<PathBuf>,
    /// The seed of every random choice; the same seed gives the same plan
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Give up after this long
    #[arg(long, value_name = "SECONDS", value_parser = seconds, default_value_t = Planner::DEFAULT_TIME_LIMIT.as_secs_f64())]
    time_limit: f64,
    /// Trace the search on standard error; twice to time its parts
    #[arg(short, long, action = clap::ArgAction::Count)]
    verbose: u8,
}

pub(crate) fn run(arguments: &Arguments) -> Outcome {
    trace(arguments.verbose);
    let scene = Scene::load(&arguments.scene)?;
    if arguments.output.as_deref().is_some_and(|output| is_same_file(output, &arguments.scene)) {
        return Err("`--output` is the scene file, which the plan would overwrite".into());
    }
    let time_limit = Duration::try_from_secs_f64(arguments.time_limit).unwrap_or(Duration::MAX);
    let outcome = Planner::new().seed(arguments.seed).time_limit(time_limit).plan(&scene);
    if let Some(output) = &arguments.output {
        let plan = outcome.as_ref().unwrap_or_else(NoPlan::report);
        plan.save(output).map_err(|error| format!("{}: cannot be written: {}", output.display(), error.kind()))?;
    }
    match &outcome {
        Ok(plan) => say(&summary(plan))?,
        Err(failure) => warn(failure.reason()),
    }
    Ok(outcome.is_ok())
}

fn summary(plan: &Plan) -> String {
    let steps: String = (1..).zip(&plan.steps).map(|(number, step)| format!("{number:3}. {}\n", step.action)).collect();
    let milliseconds = 1e3 * plan.stats.seconds;
    match plan.steps.len() {
        0 => format!("The goal holds already: 0 steps in {milliseconds:.1} ms"),
        1 => format!("{steps}1 step, planned and proved clear in {milliseconds:.1} ms"),
        count => format!("{steps}{count} steps, planned and proved clear in {milliseconds:.1} ms"),
    }
}

fn seconds(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|&seconds: &f64| seconds > 0.0).ok_or("expected a positive number of seconds")
}

fn is_same_file(first: &Path, second: &Path) -> bool {
    first.canonicalize().is_ok_and(|first| second.canonicalize().is_ok_and(|second| first == second))
}

fn trace(verbosity: u8) {
    use tracing_subscriber::fmt::{format::FmtSpan, time::uptime};
    let (level, spans) = match verbosity {
        0 => return,
        1 => (Level::DEBUG, FmtSpan::NONE),
        _ => (Level::TRACE, FmtSpan::CLOSE),
    };
    let format = tracing_subscriber::fmt()
        .with_writer(std::io::stderr)
        .with_timer(uptime())
        .with_target(false)
        .with_level(false);
    format.with_max_level(level).with_span_events(spans).init();
}
