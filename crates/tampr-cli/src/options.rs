//! Options and files that several commands share.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use tampr::{Experience, InputError, Planner, PreparedRobot, Robot};

#[derive(clap::Args)]
pub(crate) struct Search {
    /// The seed of every random choice
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub(crate) seed: u64,
    /// Give each search up after this long
    #[arg(long, value_name = "SECONDS", value_parser = seconds, default_value_t = Planner::DEFAULT_TIME_LIMIT.as_secs_f64())]
    time_limit: f64,
}

impl Search {
    pub(crate) fn planner<'a>(&self) -> Planner<'a> {
        Planner::new().seed(self.seed).time_limit(self.time_limit())
    }

    pub(crate) fn time_limit(&self) -> Duration {
        saturating(self.time_limit)
    }
}

#[derive(clap::Args)]
pub(crate) struct Experiences {
    /// What `tampr learn` wrote; repeat it to have a library, a guide and contexts together
    #[arg(long = "experience", value_name = "FILE")]
    pub(crate) files: Vec<PathBuf>,
}

impl Experiences {
    pub(crate) fn load(&self, robot: &PreparedRobot) -> Result<Option<Experience>, InputError> {
        let all = self.files.iter().map(|file| Experience::load(file, robot)).collect::<Result<Vec<_>, _>>()?;
        Ok(all.into_iter().reduce(Experience::and))
    }
}

pub(crate) fn seconds(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|&seconds: &f64| seconds > 0.0).ok_or("expected a positive number of seconds")
}

pub(crate) fn duration(text: &str) -> Result<Duration, &'static str> {
    seconds(text).map(saturating)
}

fn saturating(seconds: f64) -> Duration {
    Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX)
}

pub(crate) fn load_robot(urdf: &Path, srdf: Option<&PathBuf>) -> Result<Robot, InputError> {
    srdf.into_iter().try_fold(Robot::from_urdf(urdf)?, Robot::with_srdf)
}

/// Fails if a file has no folder to go in, or would replace one of the command's `inputs`. Long work asks this first.
pub(crate) fn check_output<'a>(file: &Path, inputs: impl IntoIterator<Item = &'a PathBuf>) -> Result<(), String> {
    let is_same = |file: PathBuf| inputs.into_iter().any(|input| input.canonicalize().is_ok_and(|input| input == file));
    if file.canonicalize().is_ok_and(is_same) {
        Err(format!("{}: this is an input, which the output would overwrite", file.display()))
    } else if file.is_dir() {
        Err(format!("{}: cannot be written: it is a folder", file.display()))
    } else if file.parent().is_some_and(|folder| !folder.as_os_str().is_empty() && !folder.is_dir()) {
        Err(format!("{}: cannot be written: its folder does not exist", file.display()))
    } else {
        Ok(())
    }
}

/// Like [`check_output`] for several files, which must also differ from each other.
pub(crate) fn check_outputs<'a, 'b>(
    files: impl IntoIterator<Item = &'b PathBuf>,
    inputs: impl IntoIterator<Item = &'a PathBuf> + Clone,
) -> Result<(), String> {
    let mut seen = HashSet::new();
    files.into_iter().try_for_each(|file| match seen.insert(resolved(file)) {
        true => check_output(file, inputs.clone()),
        false => Err(format!("{}: two outputs have this name", file.display())),
    })
}

/// Fails if a file whose name the user did not give exists already, unless `is_ours` knows it by its first lines as one
/// that this command wrote before. `remedy` says what to do instead.
pub(crate) fn check_implied_output(file: &Path, is_ours: fn(&str) -> bool, remedy: &str) -> Result<(), String> {
    const KNOWN_BY_BYTES: u64 = 1024;
    let mut start = Vec::new();
    let is_read =
        file.is_file() && File::open(file).and_then(|it| it.take(KNOWN_BY_BYTES).read_to_end(&mut start)).is_ok();
    if file.symlink_metadata().is_err() || is_read && is_ours(&String::from_utf8_lossy(&start)) {
        return Ok(());
    }
    Err(format!("{}: an output would replace this unrelated file; move it away, or {remedy}", file.display()))
}

/// The same path however a file is spelled, whether it exists yet or not.
pub(crate) fn resolved(file: &Path) -> PathBuf {
    let in_folder = || Some(std::path::absolute(file).ok()?.parent()?.canonicalize().ok()?.join(file.file_name()?));
    file.canonicalize().ok().or_else(in_folder).unwrap_or_else(|| file.to_owned())
}

/// Writes a whole file, if [`check_output`] allows it.
pub(crate) fn save<'a>(file: &Path, text: &str, inputs: impl IntoIterator<Item = &'a PathBuf>) -> Result<(), String> {
    save_with(file, |writer| writer.write_all(text.as_bytes()), inputs)
}

/// Like [`save`], for contents that `write` makes bit by bit.
pub(crate) fn save_with<'a>(
    file: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    inputs: impl IntoIterator<Item = &'a PathBuf>,
) -> Result<(), String> {
    check_output(file, inputs)?;
    tampr::stream_atomically(file, write)
        .map_err(|error| format!("{}: cannot be written: {}", file.display(), error.kind()))
}
