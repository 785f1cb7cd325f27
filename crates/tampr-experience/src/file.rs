//! Experience files: JSON that holds numbers and names only, all checked as they are read.

use std::path::Path;

use serde::{Deserialize, Serialize};
use tampr_actions::sampling::Precedent;
use tampr_learning::seeds::Ranker;
use tampr_motion::Library;
use tampr_robot::math::Pose;
use tampr_robot::{Config, InputError, MAX_MAGNITUDE, read_text};
use tampr_scene::{Identity, PreparedRobot, parse_json, write_atomically};

use crate::stance::{Situation, Stance};
use crate::{Contexts, Experience, Guide};

const KIND: &str = "tampr experience";
const FORMAT: u64 = 1;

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
    picks: Vec<StanceObject>,
    releases: Vec<StanceObject>,
    guide: Option<Guide>,
    contexts: Option<Contexts>,
}

/// A pose is a position, and then a rotation vector.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a stance object")]
struct StanceObject {
    from: [f32; 3],
    size: [f32; 3],
    pose: [[f32; 3]; 2],
    grasp: [[f32; 3]; 2],
    config: Vec<f32>,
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
            (KIND, FORMAT) => Ok(()),
            (KIND, _) => {
                Err(InputError::new(format!("this experience has format {format}, and this release reads {FORMAT}")))
            }
            _ => Err(InputError::new(format!("this is not {WHAT}: its `kind` is not `{KIND}`"))),
        };
        let file: ExperienceFile = parse_json(text, WHAT).or_else(|error| {
            parse_json(text, WHAT).map_or(Ok(()), |Heading { kind, format }| check(&kind, format)).and(Err(error))
        })?;
        check(&file.kind, file.format)?;

        let damaged = |place: String| InputError::new(format!("this experience is damaged: {place}"));
        let paths = Library::ranked_by(file.path_ranker)
            .ok_or_else(|| damaged("`path_ranker` has the wrong size".to_owned()))?;
        if let Some(key) = file.guide.as_ref().and_then(Guide::misfit) {
            return Err(damaged(format!("`guide.{key}` has the wrong size")));
        } else if file.contexts.as_ref().is_some_and(|contexts| !contexts.fits()) {
            return Err(damaged("`contexts` has the wrong size".to_owned()));
        } else if file.robot.is_none() && file.paths.len() + file.picks.len() + file.releases.len() > 0 {
            return Err(damaged("it has a library, but no `robot`".to_owned()));
        }
        let mut experience =
            Self { robot: file.robot, paths, guide: file.guide, contexts: file.contexts, ..Self::default() };
        experience.check(robot)?;
        let joints = robot.start.len();
        for (number, values) in file.paths.iter().enumerate() {
            if !((2..=Library::MAX_WAYPOINTS).contains(&(values.len() / joints))
                && values.len().is_multiple_of(joints)
                && are_usable(values))
            {
                return Err(damaged(format!("`paths[{number}]` is not a path of {joints} joints")));
            }
            experience.paths.push(&robot.shapes, values.chunks(joints).map(widened).collect());
        }
        for ((key, objects), stances) in
            [("picks", file.picks), ("releases", file.releases)].into_iter().zip(&mut experience.stances)
        {
            for (number, object) in objects.iter().enumerate() {
                stances.push(
                    object
                        .stance(joints)
                        .ok_or_else(|| damaged(format!("`{key}[{number}]` is not a stance of {joints} joints")))?,
                );
            }
        }
        Ok(experience)
    }

    /// The text of a file.
    pub fn to_json(&self) -> String {
        let [picks, releases] =
            self.stances.each_ref().map(|stances| stances.all.iter().map(StanceObject::from).collect());
        let file = ExperienceFile {
            kind: KIND.to_owned(),
            format: FORMAT,
            robot: self.robot.clone(),
            paths: self.paths.seeds().map(|path| narrowed(path.iter().flatten())).collect(),
            path_ranker: self.paths.ranker().cloned(),
            picks,
            releases,
            guide: self.guide.clone(),
            contexts: self.contexts.clone(),
        };
        serde_json::to_string(&file).expect("experience has only string keys") + "\n"
    }
}

impl StanceObject {
    fn stance(&self, joints: usize) -> Option<Stance> {
        let Self { from, size, pose, grasp, config } = self;
        let vector = |values: [f32; 3]| values.map(f64::from).into();
        let rigid = |[position, rotation]: [[f32; 3]; 2]| Pose::new(vector(position), vector(rotation));
        let numbers = [from, size, pose.as_flattened(), grasp.as_flattened(), config];
        (config.len() == joints && numbers.into_iter().all(are_usable)).then(|| Stance {
            situation: Situation { position: vector(*from), size: vector(*size) },
            precedent: Precedent { pose: rigid(*pose), grasp: rigid(*grasp), config: widened(config) },
        })
    }
}

impl From<&Stance> for StanceObject {
    fn from(Stance { situation, precedent: Precedent { pose, grasp, config } }: &Stance) -> Self {
        let rigid = |pose: &Pose| [pose.translation.vector, pose.rotation.scaled_axis()].map(|it| it.cast().into());
        let [from, size] = [situation.position, situation.size].map(|it| it.cast().into());
        Self { from, size, pose: rigid(pose), grasp: rigid(grasp), config: narrowed(config) }
    }
}

fn are_usable(values: &[f32]) -> bool {
    values.iter().all(|&value| f64::from(value).abs() <= MAX_MAGNITUDE)
}

fn widened(values: &[f32]) -> Config {
    values.iter().copied().map(f64::from).collect()
}

fn narrowed<'a>(values: impl IntoIterator<Item = &'a f64>) -> Vec<f32> {
    values.into_iter().map(|&value| value as f32).collect()
}
