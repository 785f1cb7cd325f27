use std::path::PathBuf;

use tampr::{NoPlan, Plan, Scene};
use tracing::Level;

use crate::options::{Search, save};
use crate::{Outcome, say, warn};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// The scene file (TOML)
    scene: PathBuf,
    /// Write the plan, or the reason that there is none, to this file (JSON)
    #[arg(short, long, value_name = "PLAN")]
    output: Option<PathBuf>,
    #[command(flatten)]
    search: Search,
    /// Trace the search on standard error; twice to time its parts
    #[arg(short, long, action = clap::ArgAction::Count)]
    verbose: u8,
}

pub(crate) fn run(arguments: &Arguments) -> Outcome {
    trace(arguments.verbose);
    let scene = Scene::load(&arguments.scene)?;
    let outcome = arguments.search.planner().plan(&scene);
    if let Some(output) = &arguments.output {
        save(output, &outcome.as_ref().unwrap_or_else(NoPlan::report).to_json(), [&arguments.scene])?;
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
