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
    let page = |title: &str| Page::new(title, &scene, plan.as_ref());
    save_page(&arguments.output, page, &arguments.scene, scene.sources().iter().chain(&arguments.plan))?;
    Ok(true)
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
