use std::path::PathBuf;

use crate::options::save;
use crate::{Outcome, say};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// The file to write, which must not exist yet
    #[arg(default_value = "scene.toml")]
    scene: PathBuf,
}

pub(crate) fn run(Arguments { scene }: &Arguments) -> Outcome {
    if scene.exists() {
        return Err(format!("{}: this exists already; give another name", scene.display()).into());
    }
    save(scene, include_str!("starter.toml"), [])?;
    say(&format!("Wrote {}. `tampr plan` takes it from here.", scene.display()))?;
    Ok(true)
}
