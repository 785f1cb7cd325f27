use std::error::Error;
use std::path::{Path, PathBuf};

use indicatif::{ProgressBar, ProgressFinish, ProgressIterator};
use tampr::{Experience, InputError, Lesson, Plan, Scene};
use tampr_bench::motion::Problems;

use super::corpus::Corpus;
use crate::options::{check_output, load_robot, save};
use crate::{Outcome, say, warn};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    corpus: Corpus,
    /// Keep up to this many paths, as many grasps and as many placements
    #[arg(long, value_name = "N", default_value_t = Experience::DEFAULT_BUDGET as u16)]
    #[arg(value_parser = clap::value_parser!(u16).range(1..=Experience::MAX_BUDGET as i64))]
    budget: u16,
    /// Learn from one file of motion problems for this robot, in place of scenes
    #[arg(long)]
    urdf: Option<PathBuf>,
    /// Its pairs of links that are never checked
    #[arg(long, requires = "urdf")]
    srdf: Option<PathBuf>,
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
        let solve = |(scene, file): (_, &PathBuf)| {
            let skip = |failure| warn(&format!("{}: left out, since {failure}", file.display()));
            Some((scene, corpus.search.planner().plan(scene).map_err(skip).ok()?))
        };
        let ([learned, _], [names, _]) = (corpus.split(&scenes), corpus.split(&files));
        let learned = learned.into_iter().zip(names).progress().with_finish(ProgressFinish::AndClear);
        let solved: Vec<(&Scene, Plan)> = learned.filter_map(solve).collect();
        if solved.iter().all(|(_, plan)| plan.steps.is_empty()) {
            warn("No scene was solved by moving, so there is nothing to learn from.");
            return Ok(false);
        }
        let library = self.learn(&Vec::from_iter(solved.iter().map(|(scene, plan)| Lesson::Plan(scene, plan))))?;
        let experience = known.clone().unwrap_or_default().and(library);
        self.keep(&experience, solved.len(), &files)?;
        say(&corpus.compare(&scenes, [known.as_ref(), Some(&experience)]))?;
        Ok(true)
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
        let study =
            |lessons: &[Lesson]| Ok((known.clone().unwrap_or_default().and(self.learn(lessons)?), lessons.len()));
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

    fn learn(&self, lessons: &[Lesson]) -> Result<Experience, InputError> {
        let spinner =
            ProgressBar::new_spinner().with_message("Choosing what to keep").with_finish(ProgressFinish::AndClear);
        spinner.enable_steady_tick(std::time::Duration::from_millis(100));
        Experience::learn(lessons, self.budget.into(), &|| false)
    }

    fn keep<'a>(
        &self,
        experience: &Experience,
        solved: usize,
        inputs: impl IntoIterator<Item = &'a PathBuf>,
    ) -> Result<(), Box<dyn Error>> {
        save(&self.corpus.output, &experience.to_json(), inputs)?;
        let (paths, grasps, placements) = (experience.paths(), experience.grasps(), experience.placements());
        let file = self.corpus.output.display();
        Ok(say(&format!(
            "{file}: {paths} paths, {grasps} grasps and {placements} placements, from {solved} solved problems"
        ))?)
    }
}
