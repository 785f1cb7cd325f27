//! Random scenes of any size, for the built-in robots or the user's own.
//!
//! A [`Family`] lays out a `Draft` to the `Build` of a robot, which is measured and not assumed. The draft becomes the
//! text of a scene file, and that text is loaded once before anyone else sees it.
//!
//! ```
//! use tampr_bench::generate::{Family, Recipe};
//!
//! let family = Family::named("box-moving").unwrap();
//! let text = Recipe::new(family, 2, 7).write(".".as_ref())?.scene;
//! assert!(text.contains("(in parcel2 kitchen)"));
//! # Ok::<(), tampr::InputError>(())
//! ```

mod build;
mod draft;
mod families;
mod furniture;
mod robot;

use std::path::{Path, PathBuf};

use rand::SeedableRng;
use tampr::{InputError, Scene};
use tampr_search::Rng;

use build::Build;
pub use families::{FAMILIES, Family};
use robot::RobotTable;

/// A larger turn is likely to be in degrees.
const MAX_TURN: f64 = 7.0;

/// All that decides a generated scene.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Recipe {
    /// The kind of problem.
    pub family: &'static Family,
    /// How many of [`Family::counts`] there are.
    pub size: usize,
    /// The seed of every random choice.
    pub seed: u64,
    /// How far the whole scene is turned about the vertical, in radians.
    pub turn: f64,
    /// A TOML file whose `[robot]` table replaces the family's built-in robot.
    pub robot: Option<PathBuf>,
    /// Whether a built-in robot is spelled out as a URDF and an SRDF.
    pub writes_robot: bool,
}

/// The files of a generated scene.
#[derive(Clone, Debug)]
pub struct Generated {
    /// The text of the scene.
    pub scene: String,
    /// The name and the text of each file that must lie beside it.
    pub companions: Vec<(String, String)>,
}

impl Recipe {
    /// A scene for the family's built-in robot.
    pub fn new(family: &'static Family, size: usize, seed: u64) -> Self {
        Self { family, size, seed, turn: 0.0, robot: None, writes_robot: false }
    }

    /// The files for a scene that will be kept in `folder`. Nothing is saved.
    pub fn write(&self, folder: &Path) -> Result<Generated, InputError> {
        let Family { name, sizes, counts, .. } = self.family;
        if !sizes.contains(&self.size) {
            let (least, most) = (sizes.start(), sizes.end());
            return Err(InputError::new(format!("a `{name}` scene has {least} to {most} {counts}, not {}", self.size)));
        }
        if !(-MAX_TURN..=MAX_TURN).contains(&self.turn) {
            return Err(InputError::new(format!(
                "the turn must be from -{MAX_TURN} to {MAX_TURN} radians, not {}",
                self.turn
            )));
        }
        let blame = |error: InputError| self.robot.iter().fold(error, |error, file| error.in_file(file));
        let robot = match &self.robot {
            Some(file) => RobotTable::load(file, folder)?,
            None => RobotTable::parse(self.family.robot)?,
        };
        let build = Build::measure(&robot, folder).map_err(blame)?;
        if build.kind != self.family.kind {
            let message = format!("a `{name}` scene needs {}, but this robot is {}", self.family.kind, build.kind);
            return Err(blame(InputError::new(message)));
        }

        let draft = (self.family.lay_out)(self.size, &build, &mut Rng::seed_from_u64(self.seed));
        let title = format!("# {}\n# Family {name}, size {}, seed {}.\n", self.family.summary, self.size, self.seed);
        let text = |robot: &RobotTable| format!("{title}{}", draft.to_toml(robot, self.turn));
        if let Err(error) = Scene::parse(&text(&robot), folder) {
            let message = format!("this robot does not fit in a `{name}` scene: {}", error.message());
            return Err(blame(InputError::new(message)));
        }
        let (robot, companions) = if self.writes_robot { robot.portable()? } else { (robot, Vec::new()) };
        Ok(Generated { scene: text(&robot), companions })
    }
}

/// Whether `text` starts with the two lines of comment that a generated scene has.
pub fn is_generated(text: &str) -> bool {
    text.starts_with("# ") && text.lines().nth(1).is_some_and(|line| line.starts_with("# Family "))
}
