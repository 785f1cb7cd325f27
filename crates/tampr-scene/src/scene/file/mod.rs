//! Scene files. Their tables have their own types, so that no internal change can alter the format by accident.

mod body;
mod furniture;
mod locate;
mod places;
mod pose;
mod robot;
mod several;
mod stroke;
mod uncertainty;

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;
use tampr_robot::{InputError, read_text};

use crate::fault::Fault;
use crate::{Scene, SceneBuilder};
use body::{BodyTable, Files};
use furniture::FurnitureTable;
use places::{PoseTable, RegionTable};
use robot::RobotTable;
use several::one_or_more;
use stroke::{StrokeTable, add_strokes};

const FORMAT: i64 = 1;

impl Scene {
    /// Reads a scene file, and the robot's files that it names.
    pub fn load(file: impl AsRef<Path>) -> Result<Self, InputError> {
        let file = file.as_ref();
        let folder = file.parent().unwrap_or(Path::new(""));
        let mut scene = Self::parse(&read_text(file)?, folder).map_err(|error| error.in_file(file))?;
        scene.sources.push(file.to_owned());
        Ok(scene)
    }

    /// A JSON Schema of scene files, for editors. This needs the cargo feature `schema`.
    #[cfg(feature = "schema")]
    pub fn json_schema() -> String {
        format!("{:#}", schemars::schema_for!(SceneFile).as_value())
    }

    /// Reads the text of a scene file. Paths in it are relative to `folder`.
    pub fn parse(text: &str, folder: impl AsRef<Path>) -> Result<Self, InputError> {
        Self::parse_as(text, folder.as_ref(), false)
    }

    pub(super) fn parse_as(text: &str, folder: &Path, is_draft: bool) -> Result<Self, InputError> {
        let locate = |fault: Fault| locate::fault(text, fault);
        let document = toml::de::DeTable::parse(text).map_err(|error| locate::syntax(text, &error))?;
        // The version comes first, so that a newer file is not blamed for its new keys.
        let version = document.get_ref().get("format").and_then(|value| value.get_ref().as_integer());
        if let Some(version) = version.filter(|version| version.as_str().parse() != Ok(FORMAT)) {
            let message = format!("this release reads format {FORMAT}, but the scene is in format {version}");
            return Err(locate(Fault::new(message).under("format")));
        }
        let file =
            SceneFile::deserialize(toml::Deserializer::from(document)).map_err(|error| locate::syntax(text, &error))?;

        let mut files = Files::new(folder);
        let mut robots = Vec::new();
        for (index, table) in file.robot.into_iter().enumerate() {
            let robot = table.robot(&mut files, &|fault| locate(fault.under(index).under("robot")))?;
            files.found.extend(robot.sources());
            robots.push(robot);
        }
        let mut robots = robots.into_iter();
        let first = robots.next().ok_or_else(|| locate(Fault::new("the scene has no robot").under("robot")))?;
        let mut builder =
            robots.fold(Self::builder(first), SceneBuilder::robot).goal(file.goal).tolerance(file.tolerance);
        builder.measuring.is_draft = is_draft;
        if let Some(distance) = file.clearance {
            builder = builder.clearance(distance);
        }
        let bodies = [("fixed", &file.fixed), ("jointed", &file.jointed), ("movable", &file.movable)];
        let bodies = bodies
            .map(|(key, tables)| (key, Vec::from_iter(tables.iter().map(|it| (&it.name, [it.approach, it.retreat])))));
        let regions = ("region", file.region.iter().map(|it| (&it.name, [it.approach, it.retreat])).collect());
        let poses = ("pose", file.pose.iter().map(|it| (&it.name, [it.approach, it.retreat])).collect());
        for (key, tables) in bodies.into_iter().chain([regions, poses]) {
            for (index, (name, strokes)) in tables.into_iter().enumerate() {
                let is_allowed = !["fixed", "jointed"].contains(&key);
                let added = add_strokes(builder, name, strokes, is_allowed);
                builder = added.map_err(|fault| locate(fault.about(name).under(index).under(key)))?;
            }
        }
        for (key, tables) in [("fixed", file.fixed), ("jointed", file.jointed), ("movable", file.movable)] {
            for (index, table) in tables.into_iter().enumerate() {
                let added = table.add_to(builder, key, &mut files);
                builder = added.map_err(|fault| locate(fault.about(&table.name).under(index).under(key)))?;
            }
        }
        for (index, table) in file.furniture.iter().enumerate() {
            let furniture = table.furniture(&mut files);
            let in_table = |fault: Fault| locate(fault.about(&table.name).under(index).under("furniture"));
            builder = table.relative_to.iter().fold(builder, |builder, other| builder.relative_to(&table.name, other));
            builder = builder.furniture(furniture.map_err(in_table)?);
        }
        builder = places::add_places(builder, file.region, file.pose).map_err(locate)?;
        if let Some(path) = &file.mjcf {
            let (imported, sources) = builder.with_mjcf(&files.find("mjcf", Path::new(path)).map_err(locate)?)?;
            builder = imported;
            files.found.extend(sources);
        }
        builder = file.posture.into_iter().fold(builder, |builder, it| builder.posture(it.name, it.joints));
        builder = file.facts.into_iter().fold(builder, SceneBuilder::fact);
        let scene = match file.domain {
            None => builder.assemble().map_err(locate),
            Some(text) if text.trim_start().starts_with(['(', ';']) => builder.domain(text).assemble().map_err(locate),
            Some(path) => {
                let path = files.find("domain", Path::new(&path)).map_err(locate)?;
                let text = read_text(&path)?;
                builder.domain(&text).assemble().map_err(|fault| match fault.offset {
                    Some(offset) if fault.path == ["domain"] => {
                        InputError::from(fault).at(&text, offset).in_file(&path)
                    }
                    _ => locate(fault),
                })
            }
        }?;
        files.found.extend(scene.sources.iter().cloned());
        Self { sources: files.found.into_iter().collect(), ..scene }
            .allowing_for(file.uncertainty.into())
            .map_err(locate)
    }
}

/// A scene for tampr. Units are metres, radians and seconds, and z is up. Paths are relative to this file.
#[derive(Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
struct SceneFile {
    #[serde(rename = "format")]
    _format: Option<i64>,
    /// A formula of `and`, `or` and `not` over atoms such as `(in BODY REGION)` and `(on BODY BELOW)`.
    goal: String,
    /// The distance that free motions must keep from every body.
    clearance: Option<f64>,
    /// The largest errors of measurement that are absorbed.
    #[serde(default)]
    tolerance: crate::Tolerance,
    /// A PDDL domain with actions of your own: its text, or its file.
    domain: Option<String>,
    /// Those of its facts that are true at first.
    #[serde(default)]
    facts: Vec<String>,
    /// The robot, or several that each have a `name`.
    #[serde(deserialize_with = "one_or_more")]
    #[cfg_attr(feature = "schema", schemars(with = "several::OneOrMore<RobotTable>"))]
    robot: Vec<RobotTable>,
    /// An MJCF file, from which everything but the robot is added to the scene.
    mjcf: Option<String>,
    /// Bodies that never move.
    #[serde(default)]
    fixed: Vec<BodyTable>,
    /// Bodies on a hinge or a slide, such as doors and drawers.
    #[serde(default)]
    jointed: Vec<BodyTable>,
    /// Cabinets, fridges and the like, each read from its own URDF.
    #[serde(default)]
    furniture: Vec<FurnitureTable>,
    /// Horizontal rectangles, at the height where bodies stand. Bodies are put down only in these and on stackable bodies.
    #[serde(default)]
    region: Vec<RegionTable>,
    /// Bodies that the robot may pick up.
    #[serde(default)]
    movable: Vec<BodyTable>,
    /// Named poses of a body or of the tool, for the goal.
    #[serde(default)]
    pose: Vec<PoseTable>,
    /// Named configurations of the robot, for the goal.
    #[serde(default)]
    posture: Vec<PostureTable>,
    #[serde(default)]
    uncertainty: uncertainty::UncertaintyTable,
}

#[derive(Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, expecting = "a table for a posture")]
struct PostureTable {
    name: String,
    #[serde(default)]
    joints: BTreeMap<String, f64>,
}

/// The TOML reader would fill an array from the front of a longer list, and drop the rest.
fn exactly<'de, D: serde::Deserializer<'de>, const N: usize>(deserializer: D) -> Result<[f64; N], D::Error> {
    let wrong =
        |numbers: Vec<f64>| serde::de::Error::custom(format!("expected {N} numbers, but found {}", numbers.len()));
    Vec::<f64>::deserialize(deserializer)?.try_into().map_err(wrong)
}

fn optional<'de, D: serde::Deserializer<'de>, const N: usize>(deserializer: D) -> Result<Option<[f64; N]>, D::Error> {
    exactly(deserializer).map(Some)
}

/// An opacity after the three channels, as URDF has, is passed over.
fn color<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Option<[f64; 3]>, D::Error> {
    match Vec::<f64>::deserialize(deserializer)?[..] {
        [r, g, b] | [r, g, b, _] if [r, g, b].iter().all(|it| (0.0..=1.0).contains(it)) => Ok(Some([r, g, b])),
        _ => Err(serde::de::Error::custom("expected red, green and blue, each from 0 to 1")),
    }
}
