//! Experience files: JSON that holds numbers and names only, all checked as they are read.

mod objects;

use std::path::Path;

use serde::{Deserialize, Serialize};
use tampr_learning::seeds::Ranker;
use tampr_motion::Library;
use tampr_robot::{InputError, read_text};
use tampr_scene::{Identity, PreparedRobot, parse_json, write_atomically};

use crate::{Contexts, Experience, Guide};
use objects::{MemoryObject, StanceObject, narrowed, path_of};

const KIND: &str = "tampr experience";
/// Format 1 had one arm, with only picks and releases.
const FORMAT: u64 = 2;

/// What is read first, so that a file from a later release is refused as such.
#[derive(Deserialize)]
#[serde(expecting = "an object")]
struct Heading {
    kind: String,
    format: u64,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object")]
struct ExperienceFile {
    kind: String,
    format: u64,
    robot: Option<Identity>,
    /// The values of each path's waypoints, in one list.
    paths: Vec<Vec<f32>>,
    path_ranker: Option<Ranker>,
    arms: Option<Vec<MemoryObject>>,
    #[serde(skip_serializing)]
    picks: Option<Vec<StanceObject>>,
    #[serde(skip_serializing)]
    releases: Option<Vec<StanceObject>>,
    guide: Option<Guide>,
    contexts: Option<Contexts>,
}

impl Experience {
    /// Reads a file, which must belong to this robot.
    pub fn load(file: impl AsRef<Path>, robot: &PreparedRobot) -> Result<Self, InputError> {
        Self::from_json(&read_text(file.as_ref())?, robot).map_err(|error| error.in_file(file.as_ref()))
    }

    /// Writes a file, whole or not at all.
    pub fn save(&self, file: impl AsRef<Path>) -> std::io::Result<()> {
        write_atomically(file, &self.to_json())
    }

    /// Reads the text of a file, which must belong to this robot.
    pub fn from_json(text: &str, robot: &PreparedRobot) -> Result<Self, InputError> {
        const WHAT: &str = "an experience file";
        let check = |kind: &str, format: u64| match (kind, format) {
            (KIND, 1..=FORMAT) => Ok(()),
            (KIND, _) => Err(InputError::new(format!(
                "this experience has format {format}, and this release reads up to {FORMAT}"
            ))),
            _ => Err(InputError::new(format!("this is not {WHAT}: its `kind` is not `{KIND}`"))),
        };
        let file: ExperienceFile = parse_json(text, WHAT).or_else(|error| {
            parse_json(text, WHAT).map_or(Ok(()), |Heading { kind, format }| check(&kind, format)).and(Err(error))
        })?;
        check(&file.kind, file.format)?;

        let damaged = |place: String| InputError::new(format!("this experience is damaged: {place}"));
        let arms = match (file.arms, file.picks, file.releases) {
            (Some(arms), None, None) => arms,
            (None, Some(picks), Some(releases)) => vec![MemoryObject::of_stances(picks, releases)],
            _ => return Err(damaged("it must have either `arms`, or both `picks` and `releases`".to_owned())),
        };
        if arms.is_empty() && !(file.paths.is_empty() && file.path_ranker.is_none()) {
            return Err(damaged("it has `paths` or a `path_ranker`, but `arms` is empty".to_owned()));
        }
        let mut paths = Library::ranked_by(file.path_ranker)
            .ok_or_else(|| damaged("`path_ranker` has the wrong size".to_owned()))?;
        if let Some(key) = file.guide.as_ref().and_then(Guide::misfit) {
            return Err(damaged(format!("`guide.{key}` has the wrong size")));
        } else if file.contexts.as_ref().is_some_and(|contexts| !contexts.fits()) {
            return Err(damaged("`contexts` has the wrong size".to_owned()));
        } else if file.robot.is_none() && !(file.paths.is_empty() && arms.iter().all(MemoryObject::is_empty)) {
            return Err(damaged("it has a library, but no `robot`".to_owned()));
        }
        let mut experience = Self { robot: file.robot, guide: file.guide, contexts: file.contexts, ..Self::default() };
        experience.check(robot)?;
        let joints = robot.start.len();
        for (number, values) in file.paths.iter().enumerate() {
            let path = path_of(values, joints);
            paths.push(
                &robot.shapes,
                path.ok_or_else(|| damaged(format!("`paths[{number}]` is not a path of {joints} joints")))?,
            );
        }
        for (arm, object) in arms.into_iter().enumerate() {
            let place = |place| damaged(if arm == 0 { place } else { format!("in `arms[{arm}]`, {place}") });
            experience.arms.push(object.memory(std::mem::take(&mut paths), joints).map_err(place)?);
        }
        Ok(experience)
    }

    /// The text of a file.
    pub fn to_json(&self) -> String {
        let library = self.library();
        let file = ExperienceFile {
            kind: KIND.to_owned(),
            format: FORMAT,
            robot: self.robot.clone(),
            paths: library.iter().flat_map(|it| it.seeds()).map(|path| narrowed(path.iter().flatten())).collect(),
            path_ranker: library.and_then(Library::ranker).cloned(),
            arms: Some(self.arms.iter().map(MemoryObject::from).collect()),
            picks: None,
            releases: None,
            guide: self.guide.clone(),
            contexts: self.contexts.clone(),
        };
        serde_json::to_string(&file).expect("experience has only string keys") + "\n"
    }
}
