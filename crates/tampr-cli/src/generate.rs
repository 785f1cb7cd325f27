use std::path::{Path, PathBuf};

use clap::builder::{PossibleValue, PossibleValuesParser};
use tampr_bench::generate::{FAMILIES, Family, Recipe, is_generated};

use crate::options::{check_implied_output, save};
use crate::{Outcome, say};

const SUITE: &str = "suite";

#[derive(clap::Args)]
pub(crate) struct Arguments {
    /// The kind of problem
    #[arg(value_parser = families())]
    family: String,
    /// How large a problem; each family has a default
    #[arg(long, value_name = "N")]
    size: Option<usize>,
    /// The seed of every random choice; the same seed gives the same scene
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Make this many scenes of each size, with the seeds that follow, in the folder --output
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..=100_000))]
    count: Option<u64>,
    /// Turn the whole scene about the vertical
    #[arg(long, value_name = "RADIANS", default_value_t = 0.0, allow_negative_numbers = true)]
    turn: f64,
    /// Use the robot of this scene, or of a file that holds only a robot's table
    #[arg(long, value_name = "TOML")]
    robot: Option<PathBuf>,
    /// Write the built-in robot's URDF and SRDF beside the scene, for other programs to read
    #[arg(long)]
    write_robot: bool,
    /// Write to this file, and not to standard output; with --count or a suite, to this folder
    #[arg(short, long, value_name = "SCENE", required_if_eq_any = [("family", SUITE), ("write_robot", "true")])]
    output: Option<PathBuf>,
}

fn families() -> PossibleValuesParser {
    let value = |Family { name, summary, sizes, counts, .. }: &Family| {
        PossibleValue::new(*name).help(format!("{summary} {} to {} {counts}", sizes.start(), sizes.end()))
    };
    FAMILIES
        .iter()
        .map(value)
        .chain([PossibleValue::new(SUITE).help("Every family, in three sizes")])
        .collect::<Vec<_>>()
        .into()
}

pub(crate) fn run(arguments: &Arguments) -> Outcome {
    let Arguments { size, seed, count, output, .. } = arguments;
    let problems: Vec<(&Family, usize)> = match (Family::named(&arguments.family), size) {
        (Some(family), _) => vec![(family, size.unwrap_or(family.suite[1]))],
        (None, None) => FAMILIES.iter().flat_map(|family| family.suite.map(|size| (family, size))).collect(),
        (None, Some(_)) => return Err("a suite has its own sizes, so it takes no --size".into()),
    };
    if let ([(family, size)], None) = (&problems[..], count) {
        arguments.write(Recipe::new(family, *size, *seed), output.as_deref())?;
        return Ok(true);
    }
    let root = output.as_ref().ok_or("--count needs a folder as --output")?;
    let count = count.unwrap_or(1);
    let scenes = || {
        problems.iter().flat_map(|&(family, size)| {
            let seeds = (0..count).map(|index| seed.wrapping_add(index));
            seeds.map(move |seed| {
                (family, size, seed, root.join(family.name).join(format!("size{size}-seed{seed}.toml")))
            })
        })
    };
    scenes().try_for_each(|(.., file)| check_implied_output(&file, is_generated, "give another --output"))?;
    for (family, size, seed, file) in scenes() {
        let folder = root.join(family.name);
        std::fs::create_dir_all(&folder).map_err(|error| format!("{}: cannot be made: {error}", folder.display()))?;
        arguments.write(Recipe::new(family, size, seed), Some(&file))?;
    }
    say(&format!("{} scenes in {}", problems.len() as u64 * count, root.display()))?;
    Ok(true)
}

impl Arguments {
    fn write(&self, mut recipe: Recipe, file: Option<&Path>) -> Result<(), Box<dyn std::error::Error>> {
        (recipe.turn, recipe.robot, recipe.writes_robot) = (self.turn, self.robot.clone(), self.write_robot);
        let generated = recipe.write(file.and_then(Path::parent).unwrap_or(Path::new("")))?;
        let Some(file) = file else { return Ok(say(generated.scene.trim_end())?) };
        for (name, text) in &generated.companions {
            let companion = file.with_file_name(name);
            if std::fs::read(&companion).is_ok_and(|existing| existing != text.as_bytes()) {
                return Err(format!("{}: this is another robot's file; move it away first", companion.display()).into());
            }
            save(&companion, text, &self.robot)?;
        }
        Ok(save(file, &generated.scene, &self.robot)?)
    }
}
