//! Sweeps of whole scenes, and their reports.

use std::error::Error;
use std::ffi::OsString;
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use indicatif::{ProgressBar, ProgressStyle};
use tampr::Scene;
use tampr_bench::harness::{
    self, ExperienceFile, Journal, Outcome as Ending, PLANNERS, Row, SceneFile, Variant, read_results,
};
use tampr_bench::report::{Document, compare, is_chart, is_summary_page, summarize};

use crate::options::{check_implied_output, check_outputs, save, seconds};
use crate::{Outcome, say, warn};

/// How long past the time limit a run may take, to load its scene and check its plan, before it is killed.
const GRACE: Duration = Duration::from_secs(30);

const OTHER_MARKDOWN: &str = "give --markdown another name";

#[derive(clap::Args)]
pub(crate) struct Sweep {
    /// A folder of scenes; each folder in it is a family
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// The planners, with commas between
    #[arg(long, value_name = "NAMES", value_parser = planner(), value_delimiter = ',', default_value = "default")]
    planners: Vec<&'static Variant>,
    /// Also run the default planner with what `tampr learn` wrote to this file, as the planner `experienced`
    #[arg(long, value_name = "FILE")]
    experience: Option<PathBuf>,
    /// Run each with the seeds from 0 to N - 1
    #[arg(long, value_name = "N", default_value = "3")]
    seeds: NonZero<u64>,
    /// Give up on a run after this long
    #[arg(long, value_name = "SECONDS", value_parser = time_limit, default_value_t = 10.0)]
    time_limit: f64,
    /// How many runs at once; one for each core by default
    #[arg(short, long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    jobs: Option<u16>,
    /// Add each result to this file; runs that it holds already are not made again
    #[arg(short, long, value_name = "CSV", default_value = "results.csv")]
    output: PathBuf,
    #[command(flatten)]
    report: Report,
}

#[derive(clap::Args)]
pub(crate) struct Summary {
    /// The results (CSV)
    results: PathBuf,
    #[command(flatten)]
    report: Report,
}

#[derive(clap::Args)]
pub(crate) struct Comparison {
    /// The earlier results (CSV)
    before: PathBuf,
    /// The later results (CSV)
    after: PathBuf,
    /// How much slower or longer is no regression
    #[arg(long, value_name = "PERCENT", default_value_t = 10)]
    tolerance: u32,
    /// Write the comparison as a web page
    #[arg(long, value_name = "PAGE")]
    html: Option<PathBuf>,
}

#[derive(clap::Args)]
pub(crate) struct Trial {
    /// Stop when standard input closes, as it does when the sweep is killed
    #[arg(long)]
    supervised: bool,
    #[arg(value_parser = planner())]
    planner: &'static Variant,
    seed: u64,
    #[arg(value_parser = time_limit)]
    time_limit: f64,
    scene: PathBuf,
    experience: Option<PathBuf>,
}

#[derive(clap::Args)]
struct Report {
    /// Write the tables and plots to this web page; by default it is beside the results
    #[arg(long, value_name = "PAGE")]
    html: Option<PathBuf>,
    /// Write them as Markdown too, with the plots in a folder of the same name
    #[arg(long, value_name = "FILE.md")]
    markdown: Option<PathBuf>,
    /// A paragraph to head the report, such as what machine it was
    #[arg(long, value_name = "TEXT")]
    note: Option<String>,
}

fn planner() -> impl TypedValueParser<Value = &'static Variant> {
    let names = PLANNERS.iter().map(|variant| PossibleValue::new(variant.name).help(variant.summary));
    PossibleValuesParser::new(names).try_map(|name| Variant::named(&name).ok_or("there is no such planner"))
}

fn time_limit(text: &str) -> Result<f64, &'static str> {
    Some(seconds(text)?).filter(|&seconds| seconds <= 1e6).ok_or("expected no more than a million seconds")
}

impl Sweep {
    pub(crate) fn run(&self, launcher: &[OsString]) -> Outcome {
        let cores = || std::thread::available_parallelism().unwrap_or(NonZero::<usize>::MIN);
        let sweep = harness::Sweep {
            planners: self.planners.clone(),
            scenes: SceneFile::find(&self.folder)?,
            seeds: 0..self.seeds.get(),
            time_limit: self.time_limit,
            grace: GRACE,
            jobs: self.jobs.and_then(|jobs| NonZero::new(jobs.into())).unwrap_or_else(cores),
            experience: self.experience.as_deref().map(ExperienceFile::new).transpose()?,
        };
        self.report.check(&self.output, sweep.scenes.iter().flat_map(SceneFile::files).chain(&self.experience))?;
        let mut journal = Journal::open(&self.output)?;
        let trials = sweep.pending(&journal)?;
        if !journal.rows().is_empty() {
            let (file, kept) = (self.output.display(), journal.rows().len());
            warn(&format!("{file}: keeping its {kept} runs, and adding {}", trials.len()));
            if !journal.rows().iter().all(Row::is_of_this_build) {
                warn(&format!("warning: {file}: these runs were made by an earlier release of the planner"));
            }
        }

        let program = launcher.first().map_or_else(std::env::current_exe, |program| Ok(program.into()))?;
        let command = |trial: &harness::Trial| {
            let mut command = Command::new(&program);
            command.args(launcher.iter().skip(1));
            command.args(["bench", "trial", "--supervised", "--", trial.planner.name, &trial.seed.to_string()]);
            command.arg(self.time_limit.to_string()).arg(&trial.scene.path).args(trial.experience);
            command
        };
        let style = ProgressStyle::with_template("{bar:40} {pos}/{len} runs, {eta} left  {msg}")?;
        let (bar, mut failed) = (ProgressBar::new(trials.len() as u64).with_style(style), 0);
        sweep.run(&trials, &mut journal, command, |row| {
            failed += usize::from(row.is_attempt() && row.solved_in().is_none());
            bar.set_message(format!("{failed} with no plan"));
            bar.inc(1);
        })?;
        bar.finish_and_clear();

        self.report.write(journal.rows(), &self.output)?;
        let unsupported = journal.rows().iter().filter(|row| row.measured.outcome == Ending::Unsupported).count();
        if unsupported > 0 {
            warn(&format!(
                "{unsupported} runs are left out as unsupported: the planner is not meant for such a goal or scene"
            ));
        }
        match journal.rows().iter().find(|row| row.measured.outcome == Ending::BadScene) {
            Some(row) => Err(row.measured.detail.as_str().into()),
            None => Ok(!journal.rows().iter().any(Row::is_defect)),
        }
    }
}

impl Summary {
    pub(crate) fn run(&self) -> Outcome {
        self.report.check(&self.results, None)?;
        self.report.write(&read_results(&self.results)?, &self.results)?;
        Ok(true)
    }
}

impl Comparison {
    pub(crate) fn run(&self) -> Outcome {
        let (before, after) = (read_results(&self.before)?, read_results(&self.after)?);
        let comparison = compare(&before, &after, f64::from(self.tolerance) / 100.0)?;
        if let Some(page) = &self.html {
            save(page, &comparison.document.to_html(), [&self.before, &self.after])?;
        }
        say(&comparison.document.to_text())?;
        Ok(!comparison.has_regression)
    }
}

impl Trial {
    pub(crate) fn run(&self) -> Outcome {
        if self.supervised {
            harness::when_abandoned(|| std::process::exit(2))?;
        }
        let (scene, time_limit) = (Scene::load(&self.scene), Duration::from_secs_f64(self.time_limit));
        say(&harness::measure(self.planner, scene, self.experience.as_deref(), self.seed, time_limit).to_json())?;
        Ok(true)
    }
}

impl Report {
    fn page(&self, results: &Path) -> PathBuf {
        self.html.clone().unwrap_or_else(|| results.with_extension("html"))
    }

    fn check<'a>(
        &self,
        results: &PathBuf,
        inputs: impl IntoIterator<Item = &'a PathBuf> + Clone,
    ) -> Result<(), String> {
        if let Some(file) = &self.markdown {
            if !file.extension().is_some_and(|it| it.eq_ignore_ascii_case("md")) {
                return Err(format!("{}: the name of a Markdown file must end in `.md`", file.display()));
            }
            let folder = file.with_extension("");
            if folder.exists() && !folder.is_dir() {
                return Err(format!("{}: the plots need a folder of this name; {OTHER_MARKDOWN}", folder.display()));
            }
        }
        check_outputs([results, &self.page(results)].into_iter().chain(&self.markdown), inputs)?;
        self.check_page(results)
    }

    fn check_page(&self, results: &Path) -> Result<(), String> {
        match self.html {
            Some(_) => Ok(()),
            None => check_implied_output(&self.page(results), is_summary_page, "name the report with --html"),
        }
    }

    fn write(&self, rows: &[Row], results: &PathBuf) -> Result<(), Box<dyn Error>> {
        let document = summarize(rows, self.note.as_deref());
        say(&document.to_text())?;
        // A file may have appeared during a long sweep.
        self.check_page(results)?;
        save(&self.page(results), &document.to_html(), [results])?;
        self.markdown.as_ref().map_or(Ok(()), |file| write_markdown(&document, file, results))
    }
}

fn write_markdown(document: &Document, file: &Path, results: &PathBuf) -> Result<(), Box<dyn Error>> {
    let folder = file.with_extension("");
    document.figures().try_for_each(|(name, _)| check_implied_output(&folder.join(name), is_chart, OTHER_MARKDOWN))?;
    std::fs::create_dir_all(&folder).map_err(|error| format!("{}: cannot be made: {error}", folder.display()))?;
    document.figures().try_for_each(|(name, svg)| save(&folder.join(name), svg, [results]))?;
    Ok(save(file, &document.to_markdown(&folder.file_name().unwrap_or_default().to_string_lossy()), [results])?)
}
