use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;

use tampr::ros::{Controller, Program};
use tampr::{InputError, Plan, Scene};
use tampr_export::{Recording, to_mjcf};

use crate::options::{save_with, seconds};
use crate::{Outcome, say_with};

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// The plan file (JSON), or for `--format mjcf` the scene file (TOML)
    file: PathBuf,
    /// What to write
    #[arg(long, value_enum, default_value = "csv")]
    format: Format,
    /// The plan's scene: `mcap` then shows it in 3D, and `ros` knows its grippers and locked joints
    #[arg(long, value_name = "FILE")]
    scene: Option<PathBuf>,
    #[command(flatten)]
    controllers: Controllers,
    /// The time between rows of CSV, or between samples of MCAP
    #[arg(long, value_name = "SECONDS", value_parser = seconds, default_value_t = 0.01)]
    period: f64,
    /// Write to this file, and not to standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

#[derive(clap::Args)]
pub(crate) struct Controllers {
    /// The robot's ROS 2 controllers, in MoveIt's moveit_controllers.yaml; repeat it for robots of several kinds
    #[arg(id = "controllers", long = "controllers", value_name = "FILE")]
    pub(crate) files: Vec<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    /// Positions and velocities at a fixed rate
    Csv,
    /// JSON with goals for ROS 2 controllers, and what each waits for
    Ros,
    /// A recording of ROS 2 messages, for Foxglove
    Mcap,
    /// The scene as a MuJoCo model
    Mjcf,
}

pub(crate) fn run(arguments: &Arguments) -> Outcome {
    let (file, format) = (&arguments.file, arguments.format);
    let is_plan = file.extension().is_some_and(|it| it.eq_ignore_ascii_case("json"));
    if format == Format::Mjcf && is_plan && arguments.scene.is_none() {
        return Err(format!("{}: `--format mjcf` takes a scene, and not a plan", file.display()).into());
    } else if format == Format::Mcap && arguments.output.is_none() && io::stdout().is_terminal() {
        return Err("MCAP is not text; give `--output FILE`".into());
    }
    let scene = arguments.scene.as_ref().or((format == Format::Mjcf).then_some(file)).map(Scene::load).transpose()?;
    let deliver = |write: &dyn Fn(&mut dyn Write) -> io::Result<()>| -> Outcome {
        let inputs = scene.iter().flat_map(Scene::sources).chain(&arguments.controllers.files).chain([file]);
        match &arguments.output {
            Some(output) => save_with(output, write, inputs)?,
            None => say_with(write)?,
        }
        Ok(true)
    };
    let in_plan = |error: InputError| error.in_file(file);
    let text = match (format, &scene) {
        (Format::Mjcf, Some(scene)) => to_mjcf(scene),
        (Format::Ros, _) => {
            let (plan, controllers) = (Plan::load(file)?, arguments.controllers.load()?);
            Program::new(&plan, scene.as_deref(), &controllers).map_err(in_plan)?.to_json()
        }
        (Format::Mcap, _) => {
            let recording = Recording::new(&Plan::load(file)?, scene.as_deref(), arguments.period).map_err(in_plan)?;
            return deliver(&|writer| recording.write_to(writer));
        }
        _ => {
            let plan = Plan::load(file)?;
            let csv = plan.csv(arguments.period).map_err(in_plan)?;
            return deliver(&|writer| csv.write_to(writer));
        }
    };
    deliver(&|writer| writer.write_all(text.as_bytes()))
}

impl Controllers {
    pub(crate) fn load(&self) -> Result<Vec<Controller>, InputError> {
        Ok(self.files.iter().map(Controller::load).collect::<Result<Vec<_>, _>>()?.concat())
    }
}
