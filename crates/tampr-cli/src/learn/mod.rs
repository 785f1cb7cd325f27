mod library;

use crate::Outcome;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Solve many scenes, and keep the paths, grasps and placements that worked, for `--experience`
    Library(library::Arguments),
}

pub(crate) fn run(command: &Command) -> Outcome {
    match command {
        Command::Library(arguments) => library::run(arguments),
    }
}
