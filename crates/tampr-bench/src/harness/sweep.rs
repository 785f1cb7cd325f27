//! The runs of a sweep, and the threads that see them through.

use std::collections::HashSet;
use std::hash::Hasher;
use std::num::NonZero;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Mutex, mpsc};
use std::time::Duration;

use tampr::InputError;
use tampr_robot::read_text;

use super::isolation::isolated;
use super::{Journal, Measurement, Row, Variant};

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
}

/// A scene on disk.
#[derive(Clone, Debug)]
pub struct SceneFile {
    /// Where it is.
    pub path: PathBuf,
    name: String,
    fingerprint: String,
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
}

impl SceneFile {
    /// The `.toml` files in a folder and those below it, or the one file that `root` is.
    pub fn find(root: &Path) -> Result<Vec<Self>, InputError> {
        let is_visible =
            |entry: &walkdir::DirEntry| entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".");
        let mut scenes = Vec::new();
        for entry in
            walkdir::WalkDir::new(root).follow_links(true).sort_by_file_name().into_iter().filter_entry(is_visible)
        {
            let entry = entry.map_err(|error| {
                let cause = error.io_error().map_or(error.to_string(), ToString::to_string);
                InputError::new(format!("cannot be read: {cause}")).in_file(error.path().unwrap_or(root))
            })?;
            if entry.file_type().is_file() && entry.path().extension().is_some_and(|it| it.eq_ignore_ascii_case("toml"))
            {
                let parts: Vec<_> = entry.path().iter().map(|part| part.to_string_lossy()).collect();
                let name = parts[parts.len() - entry.depth().max(1)..].join("/");
                scenes.push(Self {
                    name,
                    fingerprint: fingerprint(&read_text(entry.path())?),
                    path: entry.into_path(),
                });
            }
        }
        if scenes.is_empty() {
            Err(InputError::new("there is no `.toml` scene here").in_file(root))
        } else {
            Ok(scenes)
        }
    }
}

/// It is the same whichever line endings a checkout has. The letter keeps a spreadsheet from taking it for a number.
fn fingerprint(text: &str) -> String {
    let mut hasher = rustc_hash::FxHasher::default();
    text.lines().for_each(|line| hasher.write(line.as_bytes()));
    format!("h{:016x}", hasher.finish())
}

impl Sweep {
    /// The runs that the journal lacks. Planners take turns, so that a machine's changing load falls on them all alike.
    pub fn pending(&self, journal: &Journal) -> Result<Vec<Trial<'_>>, InputError> {
        let seeds = u128::from(self.seeds.end.saturating_sub(self.seeds.start));
        if seeds * (self.planners.len() * self.scenes.len()) as u128 > MOST_TRIALS {
            return Err(InputError::new(format!("a sweep may have no more than {MOST_TRIALS} runs")));
        }
        self.refuse_to_mix(journal)?;
        let mut known: HashSet<_> = journal.rows().iter().map(Row::key).collect();
        let problems = self.seeds.clone().flat_map(|seed| self.scenes.iter().map(move |scene| (seed, scene)));
        let trials =
            problems.flat_map(|(seed, scene)| self.planners.iter().map(move |&planner| Trial { planner, scene, seed }));
        Ok(trials.filter(|trial| known.insert((trial.planner.name, &trial.scene.name, trial.seed))).collect())
    }

    fn refuse_to_mix(&self, journal: &Journal) -> Result<(), InputError> {
        let names: HashSet<&str> = self.scenes.iter().map(|scene| &*scene.name).collect();
        let versions: HashSet<_> = self.scenes.iter().map(|scene| (&scene.name, &scene.fingerprint)).collect();
        let clash = journal.rows().iter().find_map(|row| match () {
            () if row.time_limit != self.time_limit => Some(format!("a time limit of {} s", row.time_limit)),
            () if names.contains(&*row.scene) && !versions.contains(&(&row.scene, &row.fingerprint)) => {
                Some(format!("another version of `{}`", row.scene))
            }
            () => None,
        });
        let refusal =
            |clash| InputError::new(format!("it holds results for {clash}; delete it, or write to another file"));
        clash.map_or(Ok(()), |clash| Err(refusal(clash).in_file(journal.file())))
    }

    /// Makes each run with the process that `command` gives, which must print a [`Measurement`].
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

    /// Adds a run to the journal, wherever it was made.
    pub fn record<'a>(
        &self,
        trial: &Trial,
        measured: Measurement,
        journal: &'a mut Journal,
    ) -> Result<&'a Row, InputError> {
        journal.append(Row {
            planner: trial.planner.name.to_owned(),
            scene: trial.scene.name.clone(),
            seed: trial.seed,
            time_limit: self.time_limit,
            fingerprint: trial.scene.fingerprint.clone(),
            measured,
        })
    }
}
