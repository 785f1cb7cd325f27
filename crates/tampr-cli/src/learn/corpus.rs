//! The scenes to learn from, those that are held out, and how the result fares on them.

use std::error::Error;
use std::path::PathBuf;

use tampr::learn::{Trainer, Verdict};
use tampr::{Experience, InputError, Plan, Scene};
use tampr_bench::harness::SceneFile;

use crate::options::{Experiences, Search, check_output};
use crate::say;

/// One in this many problems is held out.
const FOLDS: u8 = 5;
/// Each held-out scene is planned with this many seeds.
const SEEDS: u64 = 3;

#[derive(clap::Args)]
pub(super) struct Corpus {
    /// Scene files, or folders of them
    #[arg(required = true)]
    pub(super) scenes: Vec<PathBuf>,
    /// Where to write what is learned (JSON), for `--experience`
    #[arg(short, long, value_name = "FILE")]
    pub(super) output: PathBuf,
    /// Which fifth of the problems to measure on, and not learn from; fewer than five problems are all learned from
    #[arg(long, value_name = "K", default_value_t = FOLDS, value_parser = clap::value_parser!(u8).range(1..=i64::from(FOLDS)))]
    fold: u8,
    #[command(flatten)]
    pub(super) search: Search,
    #[command(flatten)]
    pub(super) experiences: Experiences,
}

impl Corpus {
    /// There is at least one.
    pub(super) fn load(&self) -> Result<(Vec<Scene>, Vec<PathBuf>), Box<dyn Error>> {
        let found = self.scenes.iter().map(|root| SceneFile::find(root)).collect::<Result<Vec<_>, _>>()?;
        let files: Vec<PathBuf> = found.into_iter().flatten().map(|file| file.path).collect();
        files.first().ok_or("there are no scenes")?;
        let scenes: Vec<Scene> = files.iter().map(Scene::load).collect::<Result<_, _>>()?;
        check_output(&self.output, scenes.iter().flat_map(Scene::sources))?;
        Ok((scenes, files))
    }

    /// What is known already, which must suit every scene.
    pub(super) fn known(&self, scenes: &[Scene], files: &[PathBuf]) -> Result<Option<Experience>, InputError> {
        let known = self.experiences.load(scenes[0].robot())?;
        for ((scene, file), known) in scenes.iter().zip(files).zip(known.iter().cycle()) {
            known.check(scene.robot()).map_err(|error| error.in_file(file))?;
        }
        Ok(known)
    }

    pub(super) fn trainer<'a>(&self, known: Option<&'a Experience>) -> Trainer<'a> {
        Trainer::new().seed(self.search.seed).time_limit(self.search.time_limit()).experience(known)
    }

    /// An experience that has had every part left out must not replace an earlier one. If it would, this says so.
    pub(super) fn is_worth_writing(
        &self,
        experience: &Experience,
        verdicts: &[Verdict],
    ) -> Result<bool, Box<dyn Error>> {
        let is_empty = !experience.has_library() && experience.guide.is_none() && experience.contexts.is_none();
        let is_spared = is_empty && !verdicts.is_empty() && self.output.exists();
        if is_spared {
            say(&format!("{}: left as it was, since nothing that was learned helps", self.output.display()))?;
        }
        Ok(!is_spared)
    }

    pub(super) fn holds_out(&self, number: usize, count: usize) -> bool {
        count >= FOLDS.into() && number % usize::from(FOLDS) + 1 == usize::from(self.fold)
    }

    /// The items to learn from, and those that are held out.
    pub(super) fn split<'a, T>(&self, items: &'a [T]) -> [Vec<&'a T>; 2] {
        let part = |is_held_out| (0..items.len()).filter(move |&at| self.holds_out(at, items.len()) == is_held_out);
        [false, true].map(|is_held_out| part(is_held_out).map(|at| &items[at]).collect())
    }

    /// Plans the held-out scenes with the experience from before and with that from after, and compares them in words.
    pub(super) fn compare(&self, scenes: &[Scene], experiences: [Option<&Experience>; 2]) -> String {
        let [_, held_out] = self.split(scenes);
        let runs = held_out.into_iter().flat_map(|scene| {
            let [without, with] = experiences.map(|experience| self.plans(scene, experience));
            without.zip(with).map(<[_; 2]>::from)
        });
        comparison(&Vec::from_iter(runs))
    }

    /// The first plan for a held-out scene with each of a few seeds, where there is one.
    pub(super) fn plans(&self, scene: &Scene, experience: Option<&Experience>) -> impl Iterator<Item = Option<Plan>> {
        let seeds = (0..SEEDS).map(|seed| self.search.seed.wrapping_add(seed));
        seeds.map(move |seed| self.search.planner().seed(seed).experience(experience).plan(scene).ok())
    }
}

/// Says which parts were kept, and which were left out.
pub(super) fn announce(verdicts: &[Verdict], held_out: usize) -> Result<(), Box<dyn Error>> {
    if !verdicts.is_empty() {
        let lines = String::from_iter(verdicts.iter().map(|verdict| format!("\n  {verdict}")));
        say(&format!("Each part was tried on the {held_out} scenes that were held out{lines}"))?;
    }
    Ok(())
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
