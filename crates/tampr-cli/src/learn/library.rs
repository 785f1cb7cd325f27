use std::error::Error;
use std::path::{Path, PathBuf};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressIterator};
use tampr::{Experience, InputError, Lesson, Plan, Scene};
use tampr_bench::harness::SceneFile;
use tampr_bench::motion::Problems;

use crate::options::{Search, load_robot, save};
use crate::{Outcome, say, warn};

/// One in this many problems is held out.
const FOLDS: u8 = 5;
/// Each held-out scene is planned with this many seeds.
const SEEDS: u64 = 3;

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// Scene files, or folders of them; with --urdf, one file of motion problems
    #[arg(required = true)]
    scenes: Vec<PathBuf>,
    /// Where to write the experience (JSON)
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Keep up to this many paths, as many grasps and as many placements
    #[arg(long, value_name = "N", default_value_t = Experience::DEFAULT_BUDGET as u16)]
    #[arg(value_parser = clap::value_parser!(u16).range(1..=Experience::MAX_BUDGET as i64))]
    budget: u16,
    /// Which fifth of the problems to measure on, and not learn from; fewer than five problems are all learned from
    #[arg(long, value_name = "K", default_value_t = FOLDS, value_parser = clap::value_parser!(u8).range(1..=i64::from(FOLDS)))]
    fold: u8,
    /// The robot of the motion problems
    #[arg(long)]
    urdf: Option<PathBuf>,
    /// Its pairs of links that are never checked
    #[arg(long, requires = "urdf")]
    srdf: Option<PathBuf>,
    #[command(flatten)]
    search: Search,
}

pub(crate) fn run(arguments: &Arguments) -> Outcome {
    match (&arguments.urdf, &arguments.scenes[..]) {
        (None, _) => arguments.on_scenes(),
        (Some(urdf), [problems]) => arguments.on_motions(problems, urdf),
        _ => Err("with --urdf, give one file of motion problems".into()),
    }
}

impl Arguments {
    fn on_scenes(&self) -> Outcome {
        let found = self.scenes.iter().map(|root| SceneFile::find(root)).collect::<Result<Vec<_>, _>>()?;
        let files: Vec<PathBuf> = found.into_iter().flatten().map(|file| file.path).collect();
        let scenes = files.iter().map(Scene::load).collect::<Result<Vec<_>, _>>()?;
        let blank = Experience::new(scenes.first().ok_or("there are no scenes")?.robot());
        for (scene, file) in scenes.iter().zip(&files) {
            blank
                .check(scene.robot())
                .map_err(|_| format!("{}: its robot is not that of {}", file.display(), files[0].display()))?;
        }
        let part = |is_held_out: bool| {
            let numbered = scenes.iter().zip(&files).enumerate();
            Vec::from_iter(
                numbered.filter(|(number, _)| self.holds_out(*number, files.len()) == is_held_out).map(|(_, it)| it),
            )
        };

        let solve = |(scene, file): (_, &PathBuf)| {
            let skip = |failure| warn(&format!("{}: left out, since {failure}", file.display()));
            Some((scene, self.search.planner().plan(scene).map_err(skip).ok()?))
        };
        let solved: Vec<(&Scene, Plan)> =
            part(false).into_iter().progress().with_finish(ProgressFinish::AndClear).filter_map(solve).collect();
        if solved.is_empty() {
            warn("No scene was solved, so there is nothing to learn from.");
            return Ok(false);
        }
        let experience = self.learn(&Vec::from_iter(solved.iter().map(|(scene, plan)| Lesson::Plan(scene, plan))))?;
        self.keep(&experience, solved.len(), &files)?;

        let runs = part(true).into_iter().flat_map(|(scene, _)| (0..SEEDS).map(move |seed| (scene, seed)));
        let both = |(scene, seed)| {
            [None, Some(&experience)].map(|it| self.search.planner().seed(seed).experience(it).plan(scene).ok())
        };
        say(&comparison(&Vec::from_iter(runs.map(both))))?;
        Ok(true)
    }

    fn on_motions(&self, file: &PathBuf, urdf: &PathBuf) -> Outcome {
        let (problems, in_file) = (Problems::load(file)?, |error: InputError| error.in_file(file));
        let robot = problems.prepare(load_robot(urdf, self.srdf.as_ref())?).map_err(in_file)?;
        let [learned, held_out] =
            [false, true].map(|it| problems.select(|number| self.holds_out(number, problems.count()) == it));
        let study = |lessons: &[Lesson]| Ok((self.learn(lessons)?, lessons.len()));
        let (experience, solved) = learned.teach(&robot, &self.search.planner(), study).map_err(in_file)?;
        self.keep(&experience, solved, [file, urdf].into_iter().chain(&self.srdf))?;
        for (label, experience) in
            [("without", None), ("with", Some(&experience))].into_iter().filter(|_| held_out.count() > 0)
        {
            let results = held_out.run(&robot, &self.search.planner().experience(experience)).map_err(in_file)?;
            say(&format!("Held out, {label} it: {results}"))?;
        }
        Ok(true)
    }

    fn holds_out(&self, number: usize, count: usize) -> bool {
        count >= usize::from(FOLDS) && number % usize::from(FOLDS) + 1 == usize::from(self.fold)
    }

    fn learn(&self, lessons: &[Lesson]) -> Result<Experience, InputError> {
        let spinner =
            ProgressBar::new_spinner().with_message("Choosing what to keep").with_finish(ProgressFinish::AndClear);
        spinner.enable_steady_tick(Duration::from_millis(200));
        Experience::learn(lessons, self.budget.into(), &|| false)
    }

    fn keep<'a>(
        &self,
        experience: &Experience,
        solved: usize,
        inputs: impl IntoIterator<Item = &'a PathBuf>,
    ) -> Result<(), Box<dyn Error>> {
        save(&self.output, &experience.to_json(), inputs)?;
        let (paths, grasps, placements) = (experience.paths(), experience.grasps(), experience.placements());
        let file = Path::display(&self.output);
        Ok(say(&format!(
            "{file}: {paths} paths, {grasps} grasps and {placements} placements, from {solved} solved problems"
        ))?)
    }
}

/// Each run is a plan without experience and one with it.
fn comparison(runs: &[[Option<Plan>; 2]]) -> String {
    if runs.is_empty() {
        return "Nothing was held out to measure it on.".to_owned();
    }
    let pairs: Vec<[&Plan; 2]> =
        runs.iter().filter_map(|[without, with]| Some([without.as_ref()?, with.as_ref()?])).collect();
    let mean =
        |side: usize, of: fn(&Plan) -> f64| pairs.iter().map(|pair| of(pair[side])).sum::<f64>() / pairs.len() as f64;
    let time = |side: usize| 1e3 * mean(side, |plan| plan.stats.seconds.ln()).exp();
    let line = |side: usize, label: &str| {
        let solved = runs.iter().filter(|run| run[side].is_some()).count();
        let count = format!("Held out, {label} it: {solved} of {} runs solved", runs.len());
        let (steps, duration) = (mean(side, |plan| plan.steps.len() as f64), mean(side, Plan::duration));
        match pairs.is_empty() {
            true => count,
            false => {
                format!("{count}; {:.2} ms by geometric mean; {steps:.1} steps of {duration:.1} s in all", time(side))
            }
        }
    };
    format!("{}\n{}", line(0, "without"), line(1, "with"))
}
