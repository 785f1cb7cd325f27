mod library;
mod operators;

use crate::Outcome;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Solve many scenes, and keep the paths, grasps and placements that worked, for `--experience`
    Library(library::Arguments),
    /// Learn a domain's operators by trying its actions, or from logs of transitions
    Operators(operators::Arguments),
}

pub(crate) fn run(command: &Command) -> Outcome {
    match command {
        Command::Library(arguments) => library::run(arguments),
        Command::Operators(arguments) => operators::run(arguments),
    }
}
