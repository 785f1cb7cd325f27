use std::error::Error;
use std::path::{Path, PathBuf};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressIterator};
use tampr::{Experience, InputError, Lesson, Plan, Practice, Scene};
use tampr_bench::motion::Problems;
use tampr_bench::report::plot_curves;

use super::corpus::{Corpus, announce};
use crate::options::{check_output, check_outputs, duration, load_robot, save};
use crate::{Outcome, say, warn};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    corpus: Corpus,
    /// Keep up to this many each of moves, paths, grasps and placements
    #[arg(long, value_name = "N", default_value_t = Experience::DEFAULT_BUDGET as u16)]
    #[arg(value_parser = clap::value_parser!(u16).range(1..=Experience::MAX_BUDGET as i64))]
    budget: u16,
    /// Spend this long on making each scene's plan quicker; with 0, one seed always gives one file
    #[arg(long, value_name = "SECONDS", value_parser = seconds_or_none, default_value = "0.25", conflicts_with = "urdf")]
    improve: Duration,
    /// Draw the held-out scenes' cycle time against the number of jobs done, where each scene is a job
    #[arg(long, value_name = "SVG", conflicts_with = "urdf")]
    curve: Option<PathBuf>,
    /// Learn from one file of motion problems for this robot, in place of scenes
    #[arg(long)]
    urdf: Option<PathBuf>,
    /// Its pairs of links that are never checked
    #[arg(long, requires = "urdf")]
    srdf: Option<PathBuf>,
}

fn seconds_or_none(text: &str) -> Result<Duration, &'static str> {
    if text.parse() == Ok(0.0) { Ok(Duration::ZERO) } else { duration(text).map_err(|_| "expected 0 or more seconds") }
}

pub(crate) fn run(arguments: &Arguments) -> Outcome {
    match (&arguments.urdf, &arguments.corpus.scenes[..]) {
        (None, _) => arguments.on_scenes(),
        (Some(urdf), [problems]) => arguments.on_motions(problems, urdf),
        _ => Err("with --urdf, give one file of motion problems".into()),
    }
}

impl Arguments {
    fn on_scenes(&self) -> Outcome {
        let (corpus, (scenes, files)) = (&self.corpus, self.corpus.load()?);
        let blank = Experience::new(scenes[0].robot());
        if let Some(odd) = scenes.iter().position(|scene| blank.check(scene.robot()).is_err()) {
            return Err(format!("{}: its robot is not that of {}", files[odd].display(), files[0].display()).into());
        }
        let known = corpus.known(&scenes, &files)?;
        check_outputs([&corpus.output].into_iter().chain(&self.curve), scenes.iter().flat_map(Scene::sources))?;
        self.curve.iter().try_for_each(|curve| check_output(curve, &corpus.experiences.files))?;
        let ([learned, held_out], [names, _]) = (corpus.split(&scenes), corpus.split(&files));
        if self.curve.is_some() && held_out.is_empty() {
            return Err("--curve needs at least five scenes, so that one is held out".into());
        } else if self.curve.is_some() && self.improve.is_zero() {
            return Err("--curve needs an --improve above 0, without which all scenes are learned from at once".into());
        }
        let mut start = known.clone().unwrap_or_default();
        (start.guide, start.contexts) = (None, None);
        let (mut practice, mut solved) = (Practice::new(start.clone(), self.budget.into())?, Vec::new());
        let mut cycles = Vec::new();
        for (scene, file) in learned.into_iter().zip(names).progress().with_finish(ProgressFinish::AndClear) {
            if solved.is_empty() || solved.len().is_power_of_two() {
                cycles.extend(self.cycle_time(&held_out, practice.experience(), solved.len()));
            }
            let outcome = corpus.search.planner().experience(practice.experience()).plan(scene);
            match outcome {
                Ok(plan) => solved.push((scene, self.practise(&mut practice, scene, plan)?)),
                Err(failure) => warn(&format!("{}: left out, since {failure}", file.display())),
            }
        }
        if solved.iter().all(|(_, plan)| plan.steps.is_empty()) {
            warn("No scene was solved by moving, so there is nothing to learn from.");
            return Ok(false);
        }
        let library = match self.improve.is_zero() {
            true => {
                self.learn(&start, &Vec::from_iter(solved.iter().map(|(scene, plan)| Lesson::Plan(scene, plan))))?
            }
            false => choosing(|| practice.review(&|| false)).map(|()| practice.experience().clone())?,
        };
        cycles.extend(self.cycle_time(&held_out, &library, solved.len()));
        let (library, verdicts) = corpus.trainer(known.as_ref()).vet(library, &held_out);
        let experience = known.clone().unwrap_or_default().and(library);
        if corpus.is_worth_writing(&experience, &verdicts)? {
            self.keep(&experience, solved.len(), &files)?;
        }
        if let Some(file) = &self.curve {
            let axes = ["jobs done", "mean cycle time (s)"];
            save(file, &plot_curves("First plans on held-out scenes", axes, &[("cycle time", cycles)]), &files)?;
        }
        announce(&verdicts, held_out.len())?;
        say(&corpus.compare(&scenes, [known.as_ref(), Some(&experience)]))?;
        Ok(true)
    }

    /// Makes a job's plan quicker on every core, and has the next jobs gain from that.
    fn practise(&self, practice: &mut Practice, scene: &Scene, plan: Plan) -> Result<Plan, InputError> {
        if !self.improve.is_zero() {
            let threads = std::thread::available_parallelism().map_or(1, usize::from);
            practice.record(scene, &plan)?;
            practice.improve(self.corpus.search.planner().threads(threads).improve(self.improve))?;
        }
        Ok(plan)
    }

    /// A point of the curve, if one is wanted: the mean duration of the first plans for some scenes after so many `jobs`.
    fn cycle_time(&self, scenes: &[&Scene], experience: &Experience, jobs: usize) -> Option<[f64; 2]> {
        self.curve.as_ref()?;
        let plans = scenes.iter().flat_map(|scene| self.corpus.plans(scene, Some(experience)).flatten());
        let durations = Vec::from_iter(plans.map(|plan| plan.duration()));
        (!durations.is_empty()).then(|| [jobs as f64, durations.iter().sum::<f64>() / durations.len() as f64])
    }

    fn on_motions(&self, file: &Path, urdf: &Path) -> Outcome {
        let (problems, in_file) = (Problems::load(file)?, |error: InputError| error.in_file(file));
        let robot = load_robot(urdf, self.srdf.as_ref())?;
        let inputs = [robot.sources(), vec![file.to_owned()]].concat();
        check_output(&self.corpus.output, &inputs)?;
        let robot = problems.prepare(robot).map_err(in_file)?;
        let [learned, held_out] =
            [false, true].map(|it| problems.select(|number| self.corpus.holds_out(number, problems.count()) == it));
        let known = self.corpus.experiences.load(&robot)?;
        let study = |lessons: &[Lesson]| Ok((self.learn(&known.clone().unwrap_or_default(), lessons)?, lessons.len()));
        let (experience, solved) = learned.teach(&robot, &self.corpus.search.planner(), study).map_err(in_file)?;
        self.keep(&experience, solved, &inputs)?;
        for (label, experience) in
            [("without", known.as_ref()), ("with", Some(&experience))].into_iter().filter(|_| held_out.count() > 0)
        {
            let planner = self.corpus.search.planner().experience(experience);
            say(&format!("Held out, {label} it: {}", held_out.run(&robot, &planner).map_err(in_file)?))?;
        }
        Ok(true)
    }

    fn learn(&self, known: &Experience, lessons: &[Lesson]) -> Result<Experience, InputError> {
        choosing(|| known.with_lessons(lessons, self.budget.into(), &|| false))
    }

    fn keep<'a>(
        &self,
        experience: &Experience,
        solved: usize,
        inputs: impl IntoIterator<Item = &'a PathBuf>,
    ) -> Result<(), Box<dyn Error>> {
        save(&self.corpus.output, &experience.to_json(), inputs)?;
        let (paths, grasps, placements) = (experience.paths(), experience.grasps(), experience.placements());
        let (file, moves) = (self.corpus.output.display(), experience.moves());
        Ok(say(&format!(
            "{file}: {moves} moves, {paths} paths, {grasps} grasps and {placements} placements, from {solved} solved problems"
        ))?)
    }
}

fn choosing<T>(work: impl FnOnce() -> T) -> T {
    let spinner =
        ProgressBar::new_spinner().with_message("Choosing what to keep").with_finish(ProgressFinish::AndClear);
    spinner.enable_steady_tick(Duration::from_millis(100));
    work()
}
