use std::path::{Path, PathBuf};

use tampr::{Plan, Scene};
use tampr_view::Page;

use crate::options::save;
use crate::{Outcome, warn};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// The scene file (TOML)
    scene: PathBuf,
    /// The plan file (JSON), which may be invalid or unsolved
    plan: Option<PathBuf>,
    /// The page to write (HTML)
    #[arg(short, long, value_name = "PAGE")]
    output: PathBuf,
}

pub(crate) fn run(arguments: &Arguments) -> Outcome {
    let scene = Scene::load(&arguments.scene)?;
    let plan = arguments.plan.as_ref().map(Plan::load).transpose()?;
    write(&arguments.output, (&scene, &arguments.scene), plan.as_ref(), arguments.plan.as_ref())?;
    Ok(true)
}

/// Writes a replay, but not over the scene's file or the plan's.
pub(crate) fn write<'a>(
    output: &Path,
    (scene, scene_file): (&Scene, &'a PathBuf),
    plan: Option<&Plan>,
    other_files: impl IntoIterator<Item = &'a PathBuf>,
) -> Result<(), String> {
    save_page(output, |title| Page::new(title, scene, plan), scene_file, plan_file)
}

/// The same for any page, which is given the scene's name for a title.
pub(crate) fn save_page(
    output: &Path,
    page: impl FnOnce(&str) -> Page,
    scene_file: &PathBuf,
    plan_file: Option<&PathBuf>,
) -> Result<(), String> {
    let page = page(&scene_file.file_stem().unwrap_or_default().to_string_lossy());
    page.warnings.iter().for_each(|warning| warn(&format!("warning: {warning}")));
    save(output, &page.html, [scene_file].into_iter().chain(other_files))
}
