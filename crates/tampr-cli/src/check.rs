use std::path::PathBuf;

use tampr::{Plan, Scene};

use crate::{Outcome, say};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// The scene file (TOML)
    scene: PathBuf,
    /// The plan file (JSON)
    plan: PathBuf,
}

pub(crate) fn run(arguments: &Arguments) -> Outcome {
    let verdict = Scene::load(&arguments.scene)?.check(&Plan::load(&arguments.plan)?);
    say(&verdict.as_ref().map_or_else(|violation| format!("invalid: {violation}"), |()| "valid".to_owned()))?;
    Ok(verdict.is_ok())
}
