//! Scene files. Their tables have their own types, so that no internal change can alter the format by accident.

mod locate;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use tampr_robot::{InputError, read_text};

use super::fault::Fault;
use super::robot::{Stance, UNBOUNDED};
use super::{Axis, Body, Gripper, Part, Region, Robot, Scene};

const FORMAT: i64 = 1;

impl Scene {
    /// Reads a scene file, and the robot's files that it names.
    pub fn load(file: impl AsRef<Path>) -> Result<Self, InputError> {
        let file = file.as_ref();
        Self::parse(&read_text(file)?, file.parent().unwrap_or(Path::new(""))).map_err(|error| error.in_file(file))
    }

    /// Reads the text of a scene file. Paths in it are relative to `folder`.
    pub fn parse(text: &str, folder: impl AsRef<Path>) -> Result<Self, InputError> {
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

        let robot = file.robot.robot(folder.as_ref(), &|fault| locate(fault.under("robot")))?;
        let mut builder = Self::builder(robot).goal(file.goal);
        for (key, tables) in [("fixed", file.fixed), ("movable", file.movable)] {
            for (index, table) in tables.into_iter().enumerate() {
                let body = table.body().map_err(|fault| locate(fault.about(&table.name).under(index).under(key)))?;
                builder = if key == "fixed" { builder.fixed(body) } else { builder.movable(body) };
            }
        }
        for RegionTable { name, size, position, rpy, .. } in file.region {
            builder = builder.region(Region { name, size, position, rpy });
        }
        builder.assemble().map_err(locate)
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct SceneFile {
    #[serde(rename = "format")]
    _format: Option<i64>,
    goal: String,
    robot: RobotTable,
    #[serde(default)]
    fixed: Vec<BodyTable>,
    #[serde(default)]
    region: Vec<RegionTable>,
    #[serde(default)]
    movable: Vec<BodyTable>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table for the robot")]
struct RobotTable {
    builtin: Option<Builtin>,
    urdf: Option<PathBuf>,
    srdf: Option<PathBuf>,
    #[serde(default, deserialize_with = "optional")]
    position: Option<[f64; 3]>,
    #[serde(default, deserialize_with = "optional")]
    rpy: Option<[f64; 3]>,
    base: Option<BaseTable>,
    gripper: Option<GripperTable>,
    #[serde(default)]
    start: BTreeMap<String, f64>,
    #[serde(default)]
    locked: BTreeMap<String, f64>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Builtin {
    Arm,
    MobileBase,
    MobileManipulator,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table with the bounds `x` and `y`")]
struct BaseTable {
    #[serde(default, deserialize_with = "optional")]
    x: Option<[f64; 2]>,
    #[serde(default, deserialize_with = "optional")]
    y: Option<[f64; 2]>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table for the gripper")]
struct GripperTable {
    kind: GripperKind,
    link: String,
    #[serde(default, deserialize_with = "exactly")]
    position: [f64; 3],
    #[serde(default, deserialize_with = "exactly")]
    rpy: [f64; 3],
    approach: Axis,
    closing: Option<Axis>,
    opening: Option<f64>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
enum GripperKind {
    Parallel,
    Contact,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table for a body")]
struct BodyTable {
    name: String,
    #[serde(rename = "box", default, deserialize_with = "optional")]
    cuboid: Option<[f64; 3]>,
    cylinder: Option<CylinderTable>,
    sphere: Option<SphereTable>,
    parts: Option<Vec<PartTable>>,
    #[serde(default, deserialize_with = "exactly")]
    position: [f64; 3],
    #[serde(default, deserialize_with = "exactly")]
    rpy: [f64; 3],
    #[serde(default)]
    stackable: bool,
    #[serde(rename = "color")]
    _color: Option<Vec<f64>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table for a part")]
struct PartTable {
    #[serde(rename = "box", default, deserialize_with = "optional")]
    cuboid: Option<[f64; 3]>,
    cylinder: Option<CylinderTable>,
    sphere: Option<SphereTable>,
    #[serde(default, deserialize_with = "exactly")]
    position: [f64; 3],
    #[serde(default, deserialize_with = "exactly")]
    rpy: [f64; 3],
}

#[derive(Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table with `radius` and `length`")]
struct CylinderTable {
    radius: f64,
    length: f64,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table with `radius`")]
struct SphereTable {
    radius: f64,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table for a region")]
struct RegionTable {
    name: String,
    #[serde(deserialize_with = "exactly")]
    size: [f64; 2],
    #[serde(default, deserialize_with = "exactly")]
    position: [f64; 3],
    #[serde(default, deserialize_with = "exactly")]
    rpy: [f64; 3],
    #[serde(rename = "color")]
    _color: Option<Vec<f64>>,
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

impl RobotTable {
    fn robot(self, folder: &Path, locate: &dyn Fn(Fault) -> InputError) -> Result<Robot, InputError> {
        let fault = |key: &str, message: String| locate(Fault::new(message).under(key));
        let existing = |key: &str, path: &Path| {
            let file = folder.join(path.to_string_lossy().replace('\\', "/"));
            if file.is_file() { Ok(file) } else { Err(fault(key, format!("there is no file `{}`", file.display()))) }
        };
        let gripper =
            self.gripper.map(GripperTable::gripper).transpose().map_err(|fault| locate(fault.under("gripper")))?;
        let mut robot = match (self.builtin, &self.urdf, gripper) {
            (Some(builtin), None, None) => builtin.robot(),
            (Some(builtin), None, Some(gripper)) => builtin.robot().gripper(gripper),
            (None, Some(urdf), Some(gripper)) => Robot::from_urdf(existing("urdf", urdf)?, gripper)?,
            (None, Some(_), None) => return Err(fault("gripper", "a robot from a URDF needs a `gripper`".to_owned())),
            _ => return Err(fault("urdf", "the robot needs either `urdf` or `builtin`".to_owned())),
        };
        if let Some(srdf) = &self.srdf {
            robot = robot.with_srdf(existing("srdf", srdf)?)?;
        }
        if let Some(BaseTable { x, y }) = self.base {
            robot = robot.mobile(x.unwrap_or(UNBOUNDED), y.unwrap_or(UNBOUNDED));
        }
        let (position, rpy) = (self.position.unwrap_or_default(), self.rpy.unwrap_or_default());
        match robot.stance {
            Stance::Mounted { .. } => robot = robot.mounted(position, rpy),
            Stance::Mobile { .. } if [position, rpy] == [[0.0; 3]; 2] => {}
            Stance::Mobile { .. } => {
                let message =
                    "a mobile robot has no `position` or `rpy`; set `base_x`, `base_y` and `base_yaw` in `start`";
                return Err(fault(if self.position.is_some() { "position" } else { "rpy" }, message.to_owned()));
            }
        }
        if let Some(joint) = self.start.keys().find(|&joint| self.locked.contains_key(joint)) {
            return Err(locate(
                Fault::new(format!("`{joint}` is in both `start` and `locked`")).under(joint).under("locked"),
            ));
        }
        let robot = self.start.iter().fold(robot, |robot, (joint, &value)| robot.start(joint, value));
        Ok(self.locked.iter().fold(robot, |robot, (joint, &value)| robot.lock(joint, value)))
    }
}

impl Builtin {
    fn robot(self) -> Robot {
        match self {
            Self::Arm => Robot::arm(),
            Self::MobileBase => Robot::mobile_base(),
            Self::MobileManipulator => Robot::mobile_manipulator(),
        }
    }
}

impl GripperTable {
    fn gripper(self) -> Result<Gripper, Fault> {
        let gripper = match (self.kind, self.closing.zip(self.opening)) {
            (GripperKind::Contact, _) => Gripper::contact(self.link, self.approach),
            (GripperKind::Parallel, Some((closing, opening))) => {
                Gripper::parallel(self.link, self.approach, closing, opening)
            }
            (GripperKind::Parallel, None) => {
                return Err(Fault::new("a parallel gripper needs `closing` and `opening`"));
            }
        };
        Ok(gripper.offset(self.position, self.rpy))
    }
}

impl BodyTable {
    fn body(&self) -> Result<Body, Fault> {
        let part = |(index, table): (usize, &PartTable)| match shapes(table.cuboid, table.cylinder, table.sphere)[..] {
            [part] => Ok(part.at(table.position).rotated(table.rpy)),
            _ => Err(Fault::new("a part needs exactly one of `box`, `cylinder` and `sphere`")
                .under(index)
                .under("parts")),
        };
        let parts = match (&shapes(self.cuboid, self.cylinder, self.sphere)[..], &self.parts) {
            (&[part], None) => vec![part],
            ([], Some(tables)) => tables.iter().enumerate().map(part).collect::<Result<_, _>>()?,
            _ => return Err(Fault::new("a body needs exactly one of `box`, `cylinder`, `sphere` and `parts`")),
        };
        let body = Body::new(&self.name, parts).at(self.position).rotated(self.rpy);
        Ok(if self.stackable { body.stackable() } else { body })
    }
}

fn shapes(cuboid: Option<[f64; 3]>, cylinder: Option<CylinderTable>, sphere: Option<SphereTable>) -> Vec<Part> {
    let cylinder = cylinder.map(|CylinderTable { radius, length }| Part::cylinder(radius, length));
    [cuboid.map(Part::cuboid), cylinder, sphere.map(|table| Part::sphere(table.radius))].into_iter().flatten().collect()
}
