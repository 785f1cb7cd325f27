mod keep;
mod load;

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish};
use tampr::{NoPlan, Plan, Progress, Scene, Status, Step};
use tampr_view::Page;
use tracing::Level;

use crate::options::{Experiences, Search, check_outputs, duration, resolved, save};
use crate::view::save_page;
use crate::{Outcome, interruption, say, warn};

/// A search that ends sooner than this shows no progress.
const QUIET_TIME: Duration = Duration::from_millis(250);

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// The scene file (TOML)
    scene: PathBuf,
    /// Write the plan, or the reason that there is none, to this file (JSON); a failure keeps a solved plan beside it
    #[arg(short, long, value_name = "PLAN")]
    output: Option<PathBuf>,
    /// Write a web page that replays the plan in 3D, or shows why there is none
    #[arg(long, value_name = "PAGE")]
    html: Option<PathBuf>,
    #[command(flatten)]
    search: Search,
    /// After the first plan, spend this long making it quicker to execute; Ctrl-C keeps the best so far
    #[arg(long, value_name = "SECONDS", value_parser = duration)]
    improve: Option<Duration>,
    #[command(flatten)]
    experiences: Experiences,
    /// Use up to this many threads, by default one for each core; the first plan is the same on any number
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    threads: Option<u16>,
    /// Search until the time limit, even when the search looks stuck
    #[arg(long)]
    persist: bool,
    /// Give proved paths with no trajectories, which is quicker
    #[arg(long)]
    paths_only: bool,
    /// Trace the search on standard error; twice to time its parts
    #[arg(short, long, action = clap::ArgAction::Count)]
    verbose: u8,
}

pub(crate) fn run(arguments: &Arguments) -> Outcome {
    trace(arguments.verbose);
    let (began, file) = (Instant::now(), arguments.scene.clone());
    let Some(scene) = load::within(arguments.search.time_limit(), move || Scene::load(&file)).transpose()? else {
        return arguments.report_slow_load();
    };
    crate::adjust::report(scene.adjustments());
    let experience = arguments.experiences.load(scene.robot())?;
    let inputs = || scene.sources().iter().chain(&arguments.experiences.files);
    check_outputs(arguments.output.iter().chain(&arguments.html), inputs())?;
    let cancellation = interruption()?;
    let planner = arguments
        .search
        .planner()
        .time_spent(began.elapsed())
        .threads(
            arguments.threads.map_or_else(|| std::thread::available_parallelism().map_or(1, usize::from), usize::from),
        )
        .persist(arguments.persist)
        .paths_only(arguments.paths_only)
        .improve(arguments.improve.unwrap_or_default())
        .experience(&experience);
    let outcome = planner.cancellation(&cancellation).on_progress(status_line(arguments.verbose == 0)).plan(&scene);
    let plan = outcome.as_ref().unwrap_or_else(NoPlan::report);
    if let Some(output) = &arguments.output {
        if outcome.is_err() {
            arguments.keep_solved_plan(output)?;
        }
        save(output, &plan.to_json(), inputs())?;
    }
    if let Some(page) = &arguments.html {
        save_page(page, |title| Page::new(title, &scene, Some(plan)), &arguments.scene, inputs())?;
    }
    match &outcome {
        Ok(plan) => say(&summary(plan))?,
        Err(failure) if failure.partial().is_empty() => warn(failure.reason()),
        Err(failure) => {
            warn(&format!("{}\nThe furthest that it got:\n{}", failure.reason(), listing(failure.partial()).trim_end()))
        }
    }
    if outcome.as_ref().is_err_and(|failure| failure.status() == Status::Stuck) {
        warn("To search on until the time limit, add `--persist`.");
    }
    Ok(outcome.is_ok())
}

impl Arguments {
    fn report_slow_load(&self) -> Outcome {
        let report = load::timed_out(self.search.time_limit());
        // The files that the scene names are not known yet, so only a plan is safe to replace.
        let is_replaceable = |output: &&PathBuf| !output.is_file() || Plan::load(output).is_ok();
        if let Some(output) = self.output.as_ref().filter(is_replaceable) {
            self.keep_solved_plan(output)?;
            save(output, &report.to_json(), [&self.scene])?;
        }
        report.reason.inspect(|reason| warn(reason));
        Ok(false)
    }

    /// The failure must replace the old plan, or a stale plan might be executed. But that may have been hard to find.
    fn keep_solved_plan(&self, output: &Path) -> Result<(), String> {
        let is_page = |name: &Path| self.html.as_ref().is_some_and(|page| resolved(page) == resolved(name));
        let file = output.display();
        let kept = keep::keep_solved_plan(output, is_page).map_err(|error| {
            format!("{file}: no plan was found, and this earlier one is left here since it cannot be moved: {error}")
        })?;
        kept.inspect(|kept| warn(&format!("The solved plan that was in {file} is kept in {}.", kept.display())));
        Ok(())
    }
}

/// Says on a terminal how far a long search has come, until it is dropped.
fn status_line(is_wanted: bool) -> impl FnMut(&Progress) {
    let mut line = None;
    move |&Progress { elapsed, refinements, restarts, deepest, .. }| {
        if is_wanted && elapsed >= QUIET_TIME {
            let line = line.get_or_insert_with(|| ProgressBar::new_spinner().with_finish(ProgressFinish::AndClear));
            line.set_message(format!(
                "{elapsed:.1?}: {refinements} attempts, {restarts} restarts, {deepest} moves deep"
            ));
        }
    }
}

fn listing(steps: &[Step]) -> String {
    let title = |step: &Step| step.gripper.as_ref().map_or(step.action.clone(), |arm| format!("{arm} {}", step.action));
    let width = steps.iter().map(|step| title(step).chars().count()).max().unwrap_or(0);
    let line = |(index, step): (usize, &Step)| {
        // The steps of one move have one reason.
        let is_new = |reason: &&String| {
            steps[..index]
                .iter()
                .rfind(|it| it.gripper == step.gripper)
                .is_none_or(|it| it.reason.as_ref() != Some(reason))
        };
        let line = format!(
            "{:3}. {:width$}  {}",
            index + 1,
            title(step),
            step.reason.as_ref().filter(is_new).map_or("", String::as_str)
        );
        format!("{}\n", line.trim_end())
    };
    steps.iter().enumerate().map(line).collect()
}

pub(crate) fn summary(plan: &Plan) -> String {
    let (steps, milliseconds, duration) = (listing(&plan.steps), 1e3 * plan.stats.seconds, plan.duration());
    let count = plan.steps.len();
    let what = match count {
        0 => return format!("The goal holds already: 0 steps in {milliseconds:.1} ms"),
        1 => "1 step".to_owned(),
        _ => format!("{count} steps"),
    };
    let is_timed = plan.steps.iter().all(|step| step.path.len() < 2 || !step.trajectory.points.is_empty());
    let time =
        if is_timed { format!(" of {duration:.1} s{}", if count > 1 { " in all" } else { "" }) } else { String::new() };
    let in_turn: f64 = plan.schedule.iter().map(|own| own.step.trajectory.duration()).sum();
    let time = if plan.schedule.is_empty() { time } else { format!("{time} ({in_turn:.1} s one at a time)") };
    format!("{steps}{what}{time}, planned and proved clear in {milliseconds:.1} ms")
}

fn trace(verbosity: u8) {
    use tracing_subscriber::fmt::{format::FmtSpan, time::uptime};
    let (level, spans) = match verbosity {
        0 => return,
        1 => (Level::DEBUG, FmtSpan::CLOSE),
        _ => (Level::TRACE, FmtSpan::CLOSE),
    };
    let format = tracing_subscriber::fmt()
        .with_writer(std::io::stderr)
        .with_timer(uptime())
        .with_target(false)
        .with_level(false);
    format.with_max_level(level).with_span_events(spans).init();
}
