use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use tampr::{Plan, Scene};
use tampr_view::{Page, Watch};

use crate::options::{check_output, save};
use crate::{Outcome, interruption, warn};

/// How often the files of a watched scene are looked at.
const WATCH_PERIOD: Duration = Duration::from_millis(150);

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// The scene file (TOML)
    scene: PathBuf,
    /// The plan file (JSON), which may be invalid or unsolved
    plan: Option<PathBuf>,
    /// The page to write (HTML)
    #[arg(short, long, value_name = "PAGE")]
    output: PathBuf,
    /// Draw it again whenever one of its files is saved, until Ctrl-C
    #[arg(long)]
    watch: bool,
}

pub(crate) fn run(arguments: &Arguments) -> Outcome {
    if arguments.watch { arguments.keep_drawing() } else { arguments.draw(None, &mut Vec::new()) }
}

impl Arguments {
    /// Writes the page, and says whether the scene is fit for planning. Adds the files that it reads to `inputs`.
    fn draw(&self, watch: Option<&Watch>, inputs: &mut Vec<PathBuf>) -> Outcome {
        inputs.extend([&self.scene].into_iter().chain(&self.plan).cloned());
        let loaded = Scene::load_draft(&self.scene);
        let (scene, fault) = loaded.inspect_err(|error| inputs.extend(error.file().map(PathBuf::from)))?;
        inputs.extend_from_slice(scene.sources());
        let plan = self.plan.as_ref().map(Plan::load).transpose()?;
        let page = |title: &str| Page::of_draft(title, (&scene, fault.as_ref()), plan.as_ref(), watch);
        save_page(&self.output, page, &self.scene, inputs.iter())?;
        fault.iter().for_each(|fault| warn(&format!("error: {fault}")));
        Ok(fault.is_none())
    }

    fn keep_drawing(&self) -> Outcome {
        let name = format!("{}.watch.js", self.output.file_name().unwrap_or_default().to_string_lossy());
        let (script, stop) = (self.output.with_file_name(&name), interruption()?);
        check_output(&self.output, [&self.scene].into_iter().chain(&self.plan))?;
        if std::fs::read(&script).is_ok_and(|bytes| !bytes.starts_with(Watch::PREFIX.as_bytes())) {
            return Err(
                format!("{}: this file is in the way; move it, or choose another --output", script.display()).into()
            );
        }
        warn(&format!("Open {} in a browser. It follows each save, until Ctrl-C.", self.output.display()));
        let (mut shown, mut inputs) = (Watch { script: name, version: String::new() }, Vec::new());
        while !stop.is_cancelled() {
            // Files are stamped before they are read, so that a save during the drawing is not missed.
            let mut stamps: BTreeMap<PathBuf, _> =
                inputs.drain(..).map(|file: PathBuf| (file.clone(), stamp(&file))).collect();
            stamps.insert(self.scene.clone(), stamp(&self.scene));
            let next = Watch { version: format!("{:?}", SystemTime::now()), ..shown.clone() };
            let fault = self.draw(Some(&next), &mut inputs).err().map(|error| error.to_string());
            match &fault {
                Some(fault) => warn(&format!("error: {fault}")),
                None => shown = next,
            }
            save(&script, &shown.text(&fault.unwrap_or_default()), &inputs)?;
            inputs.drain(..).for_each(|file| _ = stamps.entry(file).or_insert_with_key(|file| stamp(file)));
            while !stop.is_cancelled() && stamps.iter().all(|(file, known)| stamp(file) == *known) {
                std::thread::sleep(WATCH_PERIOD);
            }
            inputs.extend(stamps.into_keys());
        }
        _ = std::fs::remove_file(script);
        Ok(true)
    }
}

/// What changes when a file is saved.
fn stamp(file: &Path) -> Option<(SystemTime, u64)> {
    let metadata = file.metadata().ok()?;
    Some((metadata.modified().ok()?, metadata.len()))
}

/// Writes a page, which is given the scene's name for a title, but not over one of the `inputs`.
pub(crate) fn save_page<'a>(
    output: &Path,
    page: impl FnOnce(&str) -> Page,
    scene_file: &Path,
    inputs: impl IntoIterator<Item = &'a PathBuf>,
) -> Result<(), String> {
    let page = page(&scene_file.file_stem().unwrap_or_default().to_string_lossy());
    page.warnings.iter().for_each(|warning| warn(&format!("warning: {warning}")));
    save(output, &page.html, inputs)
}
