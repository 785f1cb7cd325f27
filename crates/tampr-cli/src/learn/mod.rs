mod corpus;
mod library;
mod networks;
mod operators;

use crate::Outcome;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Solve many scenes, and make their plans quick, and keep their moves and trajectories, for `--experience`
    Library(library::Arguments),
    /// Solve many scenes, and train networks that spare the search some of its work, for `--experience`
    Guide(networks::Arguments),
    /// Solve many scenes in each context, and train a choice of the part of a scene to plan in, for `--experience`
    Contexts(networks::ContextArguments),
    /// Learn a domain's operators by trying its actions, or from logs of transitions
    Operators(operators::Arguments),
}

pub(crate) fn run(command: &Command) -> Outcome {
    match command {
        Command::Library(arguments) => library::run(arguments),
        Command::Guide(arguments) => networks::guide(arguments),
        Command::Contexts(arguments) => networks::contexts(arguments),
        Command::Operators(arguments) => operators::run(arguments),
    }
}
