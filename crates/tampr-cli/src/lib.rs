//! The `tampr` command: arguments in, calls to the `tampr` crate, and words out.

mod adjust;
mod bench;
mod check;
mod export;
mod generate;
mod init;
mod learn;
mod library;
mod options;
mod pddl;
mod plan;
mod robot;
mod ros;
mod run;
mod view;

use std::ffi::OsString;
use std::io::Write;

use clap::{CommandFactory, Parser, Subcommand};
use tampr::{Cancellation, Scene};

const EXIT_STATUS: &str =
    "Exit status: 0 done; 1 the answer is no, such as no plan or an invalid one; 2 bad input or usage.";

/// A task-and-motion planner that proves every motion clear.
#[derive(Parser)]
#[command(name = "tampr", version, after_help = EXIT_STATUS)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Write a commented scene to start from
    Init(init::Arguments),
    /// Find a plan for a scene
    Plan(plan::Arguments),
    /// Act in a simulation of a scene with hidden bodies, noise and mishaps, planning again after each step
    Run(run::Arguments),
    /// Say whether a plan is valid in a scene, and if not, where and why
    Check(check::Arguments),
    /// Print a measured scene as it is once its small errors are absorbed
    Adjust(adjust::Arguments),
    /// Write a web page that shows a scene and replays a plan in 3D
    View(view::Arguments),
    /// Write a plan as CSV, as goals for ROS 2 controllers or for Foxglove, or a scene for MuJoCo
    Export(export::Arguments),
    /// Plan from a ROS 2 robot's joint states, and run the plan through its controllers
    Ros(ros::Arguments),
    /// Show what a URDF holds, and a [robot] table to paste into a scene
    Robot(robot::Arguments),
    /// Make a random scene of any size, or a suite of them
    Generate(generate::Arguments),
    /// Learn from experience
    #[command(subcommand)]
    Learn(learn::Command),
    /// Order a library of grasps, seeds or any other candidates from a table of outcomes
    #[command(subcommand)]
    Library(library::Command),
    /// Time the planner
    #[command(subcommand)]
    Bench(bench::Command),
    /// Solve classical planning problems, and validate their plans
    #[command(subcommand)]
    Pddl(pddl::Command),
    /// Print a JSON Schema of scene files, for editors
    Schema,
    /// Print a script that completes this command in a shell
    Completions { shell: clap_complete::Shell },
}

/// Whether the answer is yes, or else the bad input that prevented an answer.
type Outcome = Result<bool, Box<dyn std::error::Error>>;

/// Runs a command line, which starts with the program's name, and returns its exit status. It is the whole of a
/// process's work: it takes over Ctrl-C, and exits by itself after `--help` or a mistake in usage.
pub fn run(line: impl IntoIterator<Item = OsString>) -> u8 {
    run_hosted(line, &[])
}

/// Like [`run`], inside a program that is not the command, such as an interpreter. A sweep starts each trial with the
/// program and arguments of `launcher`, or with the current executable if that is empty.
pub fn run_hosted(line: impl IntoIterator<Item = OsString>, launcher: &[OsString]) -> u8 {
    let outcome = match Arguments::parse_from(line).command {
        Command::Init(arguments) => init::run(&arguments),
        Command::Plan(arguments) => plan::run(&arguments),
        Command::Run(arguments) => run::run(&arguments),
        Command::Check(arguments) => check::run(&arguments),
        Command::Adjust(arguments) => adjust::run(&arguments),
        Command::View(arguments) => view::run(&arguments),
        Command::Export(arguments) => export::run(&arguments),
        Command::Ros(arguments) => ros::run(&arguments),
        Command::Robot(arguments) => robot::run(&arguments),
        Command::Generate(arguments) => generate::run(&arguments),
        Command::Learn(command) => learn::run(&command),
        Command::Library(command) => library::run(&command),
        Command::Bench(command) => bench::run(&command, launcher),
        Command::Pddl(command) => pddl::run(&command),
        Command::Schema => say(&Scene::json_schema()).map(|()| true).map_err(Into::into),
        Command::Completions { shell } => completions(shell),
    };
    match outcome {
        Ok(is_yes) => u8::from(!is_yes),
        Err(error) => {
            warn(&format!("error: {error}"));
            2
        }
    }
}

fn completions(shell: clap_complete::Shell) -> Outcome {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "tampr", &mut script);
    say(String::from_utf8(script)?.trim_end())?;
    Ok(true)
}

/// A switch that Ctrl-C throws, so that a command can stop and still report what it has.
fn interruption() -> Result<Cancellation, ctrlc::Error> {
    let cancellation = Cancellation::new();
    let interrupt = cancellation.clone();
    ctrlc::set_handler(move || interrupt.cancel())?;
    Ok(cancellation)
}

/// Writes a result, and ends its line.
fn say(text: &str) -> std::io::Result<()> {
    say_with(|output| writeln!(output, "{text}"))
}

/// Writes a result bit by bit. A reader that has closed the pipe has seen all that it wants.
fn say_with(write: impl FnOnce(&mut dyn Write) -> std::io::Result<()>) -> std::io::Result<()> {
    match write(&mut std::io::stdout().lock()) {
        Err(error) if error.kind() == std::io::ErrorKind::BrokenPipe => Ok(()),
        written => written,
    }
}

/// Writes a diagnostic. There is nowhere left to report a failure of that.
fn warn(text: &str) {
    _ = writeln!(std::io::stderr(), "{text}");
}
