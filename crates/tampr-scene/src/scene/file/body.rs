//! The `[[fixed]]`, `[[jointed]]` and `[[movable]]` tables.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use serde::Deserialize;
use tampr_robot::InputError;
use tampr_robot::math::{Pose, pose};

use super::pose::posed_table;
use super::{color, exactly, optional};
use crate::fault::{Fault, check_numbers, check_sizes};
use crate::geometry::Turning;
use crate::{Body, DepthCamera, Joint, Mesh, Part, PointCloud, SceneBuilder};

const SHAPES: &str = "`box`, `cylinder`, `sphere`, `capsule`, `mesh`";

/// A table with the keys of one posed shape, and more.
macro_rules! shaped_table {
    ($name:ident, $expecting:literal, { $($more:tt)* }) => {
        posed_table! {
            #[serde(deny_unknown_fields, expecting = $expecting)]
            pub(super) struct $name {
                $($more)*
                /// Full side lengths, centred on the pose.
                #[serde(rename = "box", default, deserialize_with = "optional")]
                cuboid: Option<[f64; 3]>,
                cylinder: Option<RodTable>,
                sphere: Option<SphereTable>,
                capsule: Option<RodTable>,
                mesh: Option<MeshTable>,
                cloud: Option<CloudTable>,
                /// A depth image. The pose is that of the camera's optical frame, with x right, y down and z ahead.
                depth: Option<DepthTable>,
            }
        }

        impl $name {
            fn shapes(&self, files: &mut Files) -> Result<Vec<Part>, Fault> {
                let shapes = [
                    self.cuboid.map(Part::cuboid),
                    self.cylinder.map(|rod| Part::cylinder(rod.radius, rod.length)),
                    self.sphere.map(|sphere| Part::sphere(sphere.radius)),
                    self.capsule.map(|rod| Part::capsule(rod.radius, rod.length)),
                    self.mesh.as_ref().map(|table| files.mesh(table)).transpose().map_err(|it| it.under("mesh"))?,
                    self.cloud.as_ref().map(|table| files.cloud(table)).transpose().map_err(|it| it.under("cloud"))?,
                    self.depth.as_ref().map(|table| files.depth(table)).transpose().map_err(|it| it.under("depth"))?,
                ];
                Ok(shapes.into_iter().flatten().collect())
            }
        }
    };
}

shaped_table!(PartTable, "a table for a part", {});
shaped_table!(BodyTable, "a table for a body", {
    pub(super) name: String,
    /// The body or the link in whose frame the pose is given, as that is at the start.
    relative_to: Option<String>,
    /// Several shapes, each with a pose in the body's frame.
    parts: Option<Vec<PartTable>>,
    /// Whether other bodies may be put on it.
    #[serde(default)]
    stackable: bool,
    /// Whether it may be put down on any side on which it is stable.
    #[serde(default)]
    turnable: bool,
    /// For a fixed body: whether the robot's links that never move may overlap it.
    #[serde(default)]
    mount: bool,
    /// Whether it may be pushed.
    #[serde(default)]
    pushable: bool,
    /// Whether the robot may hold it to push or pull bodies that are out of reach.
    #[serde(default)]
    tool: bool,
    /// Whether it must stay upright while it is carried.
    #[serde(default)]
    upright: bool,
    /// Whether it starts in the gripper.
    #[serde(default)]
    held: bool,
    #[serde(default)]
    tags: Vec<String>,
    /// A formula of your own facts. The body exists only while that holds.
    #[serde(rename = "while")]
    condition: Option<String>,
    /// The only poses of the tool, in the body's frame, that may take it.
    grasps: Option<Vec<GraspTable>>,
    /// How the tool comes in to pick it up.
    pub(super) approach: Option<super::StrokeTable>,
    /// How the tool takes it away.
    pub(super) retreat: Option<super::StrokeTable>,
    /// In kilograms. Without it, the body is as dense as water.
    mass: Option<f64>,
    /// In the body's frame. Without it, the parts are taken to be equally dense throughout.
    #[serde(default, alias = "center_of_mass", deserialize_with = "optional")]
    centre_of_mass: Option<[f64; 3]>,
    /// For a jointed body: its hinge or slide, which passes through its origin.
    joint: Option<JointTable>,
    /// For a jointed body: an earlier one that carries it. Its pose is then in that body's frame.
    parent: Option<String>,
    /// For a jointed body: the fixed or jointed bodies that it is never checked against.
    #[serde(default)]
    may_touch: Vec<String>,
    /// Red, green and blue, each from 0 to 1.
    #[serde(default, deserialize_with = "color")]
    #[cfg_attr(feature = "schema", schemars(with = "Option<Vec<f64>>", length(min = 3, max = 4)))]
    color: Option<[f64; 3]>,
});

#[derive(Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, expecting = "a table with `kind`, `axis` and `range`")]
struct JointTable {
    kind: JointKind,
    /// In the body's own frame.
    #[serde(deserialize_with = "exactly")]
    axis: [f64; 3],
    /// The least and the greatest value. The body's pose is that at the value 0.
    #[serde(deserialize_with = "exactly")]
    range: [f64; 2],
    #[serde(default)]
    start: f64,
    /// Whether it shuts when it is let go, so that one arm has to hold it open for another.
    #[serde(default)]
    self_closing: bool,
}

#[derive(Clone, Copy, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
enum JointKind {
    Hinge,
    Slide,
}

posed_table! {
    #[serde(deny_unknown_fields, expecting = "a table with `position` and `rpy`")]
    pub(super) struct GraspTable {}
}

#[derive(Clone, Copy, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, expecting = "a table with `radius` and `length`")]
struct RodTable {
    radius: f64,
    length: f64,
}

#[derive(Clone, Copy, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, expecting = "a table with `radius`")]
struct SphereTable {
    radius: f64,
}

#[derive(Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, expecting = "a table such as `{ file = \"bin.stl\", scale = 0.001 }`")]
struct MeshTable {
    file: PathBuf,
    scale: Option<Scale>,
}

#[derive(Clone, Copy, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(untagged, expecting = "`scale` must be one number or three")]
enum Scale {
    Uniform(f64),
    PerAxis([f64; 3]),
}

#[derive(Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, expecting = "a table such as `{ file = \"scan.ply\", radius = 0.005 }`")]
struct CloudTable {
    file: PathBuf,
    radius: Option<f64>,
    /// A ball that comes this near to the robot, a body or a region's surface is left out.
    margin: Option<f64>,
}

#[derive(Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, expecting = "a table with `file`, `fx`, `fy`, `cx` and `cy`")]
struct DepthTable {
    /// A PNG file with one channel of 16 bits.
    file: PathBuf,
    fx: f64,
    fy: f64,
    cx: f64,
    cy: f64,
    /// The metres in one unit of depth, 0.001 by default.
    scale: Option<f64>,
    /// The nearest and the furthest depth that count, in metres.
    #[serde(default, deserialize_with = "optional")]
    range: Option<[f64; 2]>,
    radius: Option<f64>,
    /// A ball that comes this near to the robot, a body or a region's surface is left out.
    margin: Option<f64>,
}

/// Finds and reads the files that a scene names. Bodies with the same mesh share it.
pub(super) struct Files<'a> {
    folder: &'a Path,
    meshes: HashMap<(PathBuf, Option<[u64; 3]>), Mesh>,
    pub(super) found: BTreeSet<PathBuf>,
}

impl<'a> Files<'a> {
    pub(super) fn new(folder: &'a Path) -> Self {
        Self { folder, meshes: HashMap::new(), found: BTreeSet::new() }
    }

    /// Where a path in the scene leads.
    pub(super) fn resolve(&self, path: &Path) -> PathBuf {
        self.folder.join(path.to_string_lossy().replace('\\', "/"))
    }

    /// The file that a key names, relative to the scene's folder.
    pub(super) fn find(&mut self, key: &str, path: &Path) -> Result<PathBuf, Fault> {
        let file = self.resolve(path);
        if !file.is_file() {
            return Err(Fault::new(format!("there is no file `{}`", file.display())).under(key));
        }
        self.found.insert(file.clone());
        Ok(file)
    }

    fn mesh(&mut self, table: &MeshTable) -> Result<Part, Fault> {
        let scale = match table.scale.unwrap_or(Scale::Uniform(1.0)) {
            Scale::Uniform(factor) => [factor; 3],
            Scale::PerAxis(factors) => factors,
        };
        check_numbers("scale", &scale)?;
        if scale.contains(&0.0) {
            return Err(Fault::new("`scale` must not be zero").under("scale"));
        }
        let key = (self.find("file", &table.file)?, table.scale.map(|_| scale.map(f64::to_bits)));
        let read = || if table.scale.is_some() { Mesh::load(&key.0, scale) } else { Mesh::open(&key.0) };
        let mesh = self
            .meshes
            .get(&key)
            .cloned()
            .map_or_else(read, Ok)
            .map_err(|error| Fault::in_named_file("file", &error))?;
        self.found.extend(mesh.sources().iter().cloned());
        self.meshes.insert(key, mesh.clone());
        Ok(Part::mesh(mesh))
    }

    fn cloud(&mut self, table: &CloudTable) -> Result<Part, Fault> {
        self.points(&table.file, [table.radius, table.margin], PointCloud::load)
    }

    fn depth(&mut self, table: &DepthTable) -> Result<Part, Fault> {
        let camera = DepthCamera::new(table.fx, table.fy, table.cx, table.cy);
        let camera = table.scale.into_iter().fold(camera, DepthCamera::scale);
        let camera = table.range.map_or(camera, |[nearest, furthest]| camera.range(nearest, furthest));
        camera.validate()?;
        self.points(&table.file, [table.radius, table.margin], |file, radius| camera.load(file, radius))
    }

    fn points(
        &mut self,
        file: &Path,
        [radius, margin]: [Option<f64>; 2],
        read: impl FnOnce(PathBuf, f64) -> Result<PointCloud, InputError>,
    ) -> Result<Part, Fault> {
        let radius = radius.unwrap_or(PointCloud::DEFAULT_RADIUS);
        check_sizes("radius", &[radius])?;
        let cloud = read(self.find("file", file)?, radius).map_err(|error| Fault::in_named_file("file", &error))?;
        let cloud = cloud.margin(margin.unwrap_or(PointCloud::DEFAULT_MARGIN));
        cloud.map(Part::cloud).map_err(|error| Fault::new(error.message()).under("margin"))
    }
}

impl BodyTable {
    /// Adds the body to a scene, as an entry of the table named `table`.
    pub(super) fn add_to(&self, builder: SceneBuilder, table: &str, files: &mut Files) -> Result<SceneBuilder, Fault> {
        let body = self.body(files)?;
        let builder = self.relative_to.iter().fold(builder, |builder, other| builder.relative_to(&self.name, other));
        match (table, &self.joint) {
            ("jointed", Some(JointTable { kind, axis, range, start, self_closing })) => {
                let joint = if let JointKind::Hinge = kind { Joint::hinge } else { Joint::slide };
                let joint = joint(*axis, *range).start(*start);
                Ok(builder.jointed(body, if *self_closing { joint.self_closing() } else { joint }))
            }
            ("jointed", None) => Err(Fault::new("a jointed body needs a `joint`")),
            (_, Some(_)) => Err(Fault::new("only a jointed body may have `joint`").under("joint")),
            ("fixed", None) => Ok(builder.fixed(body)),
            _ => Ok(builder.movable(body)),
        }
    }

    fn body(&self, files: &mut Files) -> Result<Body, Fault> {
        let mut parts = self.shapes(files)?;
        if parts.len() + usize::from(self.parts.is_some()) != 1 {
            return Err(Fault::new(format!("a body needs exactly one of {SHAPES}, `cloud`, `depth` and `parts`")));
        }
        for (index, table) in self.parts.iter().flatten().enumerate() {
            parts.push(table.part(files).map_err(|fault| fault.under(index).under("parts"))?);
        }
        let [position, rpy] = self.pose_keys().resolve()?;
        let mut body = Body::new(&self.name, parts).at(position).rotated(rpy);
        (body.is_held, body.tags, body.condition) = (self.held, self.tags.clone(), self.condition.clone());
        (body.parent, body.may_touch) = (self.parent.clone(), self.may_touch.clone());
        let rigid = &mut body.rigid;
        (rigid.is_stackable, rigid.is_upright, rigid.color) = (self.stackable, self.upright, self.color);
        (rigid.is_pushable, rigid.is_tool, rigid.is_mount) = (self.pushable, self.tool, self.mount);
        rigid.turning = if self.turnable { Turning::Free } else { Turning::Never };
        (rigid.given_mass, rigid.given_centre) = (self.mass, self.centre_of_mass.map(Into::into));
        Ok(self
            .grasps
            .as_deref()
            .map(GraspTable::poses)
            .transpose()
            .map_err(|it| it.under("grasps"))?
            .into_iter()
            .fold(body, Body::grasps))
    }
}

impl GraspTable {
    pub(super) fn poses(tables: &[Self]) -> Result<Vec<Pose>, Fault> {
        let keys = tables.iter().enumerate().map(|(index, it)| it.pose_keys().resolve().map_err(|it| it.under(index)));
        keys.map(|keys| keys.map(|[position, rpy]| pose(position, rpy))).collect()
    }
}

impl PartTable {
    pub(super) fn part(&self, files: &mut Files) -> Result<Part, Fault> {
        let [position, rpy] = self.pose_keys().resolve()?;
        match <[Part; 1]>::try_from(self.shapes(files)?) {
            Ok([part]) => Ok(part.at(position).rotated(rpy)),
            Err(_) => Err(Fault::new(format!("a part needs exactly one of {SHAPES}, `cloud` and `depth`"))),
        }
    }
}
