//! The runs of a sweep, and the threads that see them through.

use std::collections::{HashMap, HashSet};
use std::num::NonZero;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Mutex, mpsc};
use std::time::Duration;

use tampr::InputError;

use super::files::{has_sources, hash_of};
use super::isolation::isolated;
use super::{BUILD, Journal, Measurement, Row, SceneFile, Variant};

const MOST_TRIALS: u128 = 10_000_000;

/// Every planner on every scene with every seed.
#[derive(Clone, Debug)]
pub struct Sweep {
    /// The planners.
    pub planners: Vec<&'static Variant>,
    /// The scenes.
    pub scenes: Vec<SceneFile>,
    /// The seeds.
    pub seeds: Range<u64>,
    /// The seconds that a planner has for one run.
    pub time_limit: f64,
    /// How long after that a run is killed. Loading the scene and checking the plan must fit in it.
    pub grace: Duration,
    /// How many runs go on at once.
    pub jobs: NonZero<usize>,
    /// What the planner `experienced` plans with. That planner runs if, and only if, there is one.
    pub experience: Option<ExperienceFile>,
}

/// An experience on disk.
#[derive(Clone, Debug)]
pub struct ExperienceFile {
    path: PathBuf,
    hash: u64,
}

/// A run that is yet to be made.
#[derive(Clone, Copy, Debug)]
pub struct Trial<'a> {
    /// The planner.
    pub planner: &'static Variant,
    /// The scene.
    pub scene: &'a SceneFile,
    /// The seed.
    pub seed: u64,
    /// The file of the experience that the planner is to use.
    pub experience: Option<&'a Path>,
}

impl ExperienceFile {
    /// It is read in full only with each scene, since it must suit that scene's robot.
    pub fn new(file: &Path) -> Result<Self, InputError> {
        let found = std::path::absolute(file).ok().zip(hash_of(file));
        found.map(|(path, hash)| Self { path, hash }).ok_or_else(|| InputError::new("cannot be read").in_file(file))
    }
}

impl Sweep {
    /// The runs that the journal lacks. Planners take turns, so that a machine's changing load falls on them all alike.
    pub fn pending(&self, journal: &Journal) -> Result<Vec<Trial<'_>>, InputError> {
        let seeds = u128::from(self.seeds.end.saturating_sub(self.seeds.start));
        let experienced = Variant::named(Variant::EXPERIENCED).filter(|_| self.experience.is_some());
        let planners = Vec::from_iter(self.planners.iter().copied().chain(experienced));
        if !(1..=MOST_TRIALS).contains(&(seeds * (planners.len() * self.scenes.len()) as u128)) {
            return Err(InputError::new(format!("a sweep must have a run, and no more than {MOST_TRIALS}")));
        } else if experienced.is_none() && planners.iter().any(|it| it.name == Variant::EXPERIENCED) {
            return Err(InputError::new(format!("the planner `{}` needs an experience", Variant::EXPERIENCED)));
        }
        let mut known: HashSet<_> = journal.rows().iter().map(Row::key).collect();
        let problems = self.seeds.clone().flat_map(|seed| self.scenes.iter().map(move |scene| (seed, scene)));
        let trials = problems.flat_map(|(seed, scene)| {
            planners.iter().map(move |&planner| Trial {
                planner,
                scene,
                seed,
                experience: self.experience_of(planner.name).map(|it| &*it.path),
            })
        });
        let trials =
            Vec::from_iter(trials.filter(|trial| known.insert((trial.planner.name, &trial.scene.name, trial.seed))));
        self.refuse_to_mix(journal, !trials.is_empty())?;
        Ok(trials)
    }

    fn experience_of(&self, planner: &str) -> Option<&ExperienceFile> {
        self.experience.as_ref().filter(|_| planner == Variant::EXPERIENCED)
    }

    /// The scene's, and after a `+` the experience's.
    fn fingerprint(&self, planner: &str, scene: &SceneFile) -> String {
        let experience = self.experience_of(planner).map(|it| format!("+{:016x}", it.hash));
        format!("{}{}", scene.fingerprint, experience.unwrap_or_default())
    }

    fn refuse_to_mix(&self, journal: &Journal, will_add: bool) -> Result<(), InputError> {
        let by_name: HashMap<_, _> = self.scenes.iter().map(|scene| (&*scene.name, scene)).collect();
        let by_content: HashMap<_, _> = self.scenes.iter().map(|scene| (&*scene.fingerprint, scene)).collect();
        let clash = journal.rows().iter().find_map(|row| match by_name.get(&*row.scene) {
            // A finished file from before builds were recorded can still be reported.
            _ if !row.is_of_this_build() && (will_add || row.measured.build.is_some()) => Some(format!(
                "another build of the planner ({})",
                row.measured.build.as_deref().unwrap_or("unrecorded")
            )),
            _ if row.time_limit != self.time_limit => Some(format!("a time limit of {} s", row.time_limit)),
            Some(_) if row.fingerprint.is_empty() => Some(format!("`{}` with no fingerprint", row.scene)),
            Some(scene) if row.measured.build.is_none() && has_sources(&scene.fingerprint) => {
                Some(format!("`{}` from an earlier release, which did not cover all of its files", row.scene))
            }
            Some(scene) if row.scene_version() != scene.fingerprint => {
                Some(format!("another version of `{}`, or of a file that it names", row.scene))
            }
            Some(scene) => (self.experience.is_some() && row.fingerprint != self.fingerprint(&row.planner, scene))
                .then(|| "another experience".to_owned()),
            None => by_content
                .get(row.scene_version())
                .map(|scene| format!("`{}` under the name `{}`", scene.name, row.scene)),
        });
        let refusal =
            |clash| InputError::new(format!("it holds results for {clash}; delete it, or write to another file"));
        clash.map_or(Ok(()), |clash| Err(refusal(clash).in_file(journal.file())))
    }

    /// Makes each run with the process that `command` gives, which must print a [`Measurement`]. Its standard input
    /// stays open for as long as the sweep lives; see [`when_abandoned`](super::when_abandoned).
    /// Each row goes to the journal as it comes, and then to `on_row`.
    pub fn run(
        &self,
        trials: &[Trial],
        journal: &mut Journal,
        command: impl Fn(&Trial) -> Command + Sync,
        mut on_row: impl FnMut(&Row),
    ) -> Result<(), InputError> {
        let patience =
            Duration::try_from_secs_f64(self.time_limit).map_or(Duration::MAX, |it| it.saturating_add(self.grace));
        let queue = Mutex::new(trials.iter());
        let next = || queue.lock().ok()?.next();
        let command = &command;
        std::thread::scope(|scope| {
            // An early return drops the receiver, and each worker then stops after its run.
            let (sender, receiver) = mpsc::channel();
            for sender in std::iter::repeat_n(sender, self.jobs.get().min(trials.len())) {
                scope.spawn(move || {
                    std::iter::from_fn(next)
                        .all(|trial| sender.send((trial, isolated(command(trial), patience))).is_ok())
                });
            }
            for (trial, measured) in receiver {
                let measured =
                    measured.map_err(|error| InputError::new(format!("a run could not be started: {error}")))?;
                on_row(self.record(trial, measured, journal)?);
            }
            Ok(())
        })
    }

    /// Adds a run to the journal, wherever it was made, unless another build made it.
    pub fn record<'a>(
        &self,
        trial: &Trial,
        mut measured: Measurement,
        journal: &'a mut Journal,
    ) -> Result<&'a Row, InputError> {
        // The program may have been built again since the sweep began, or a remote worker may have another.
        let build = measured.build.get_or_insert_with(|| BUILD.to_owned());
        if build != BUILD {
            return Err(InputError::new(format!("a run was made by the build {build}, but this sweep is of {BUILD}")));
        }
        journal.append(Row {
            planner: trial.planner.name.to_owned(),
            scene: trial.scene.name.clone(),
            seed: trial.seed,
            time_limit: self.time_limit,
            fingerprint: self.fingerprint(trial.planner.name, trial.scene),
            measured,
        })
    }
}
