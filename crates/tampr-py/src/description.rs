//! The dataclasses of `tampr/_description.py`, read into the builders of the `tampr` crate.

use std::collections::BTreeMap;
use std::path::PathBuf;

use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use tampr::{Axis, Body, Furniture, Gripper, Joint, Part, Region, Robot, Scene, SceneBuilder, Stroke};
use tampr_scene::PortableRobot;

use crate::convert::Rigid;
use crate::error::{argument, input, unknown};
use crate::motion::PreparedRobot;
use crate::scene::measured::{is_turned, measuring, placement};
use crate::scene::{Mesh, PointCloud, Raised};

type Joints = BTreeMap<String, f64>;
type Object<'py> = Bound<'py, PyAny>;

const AXES: [(&str, Axis); 6] =
    [("+x", Axis::X), ("+y", Axis::Y), ("+z", Axis::Z), ("-x", Axis::NegX), ("-y", Axis::NegY), ("-z", Axis::NegZ)];

pub(crate) fn scene(contents: &Object, raised: &Raised) -> PyResult<SceneBuilder> {
    let given = contents.getattr("robot")?;
    let robots = given.extract::<Vec<Object>>().unwrap_or_else(|_| vec![given]);
    let mut robots = robots.iter().map(robot).collect::<PyResult<Vec<_>>>()?.into_iter();
    let first = Scene::builder(robots.next().ok_or_else(|| argument("a scene needs a robot"))?);
    let mut builder = robots.fold(first, SceneBuilder::robot).goal(field::<String>(contents, "goal")?);
    for description in field::<Vec<Object>>(contents, "fixed")? {
        builder = builder.fixed(jointless(&description)?);
    }
    for description in field::<Vec<Object>>(contents, "movable")? {
        builder = builder.movable(raised.with_samplers(jointless(&description)?, &description)?);
    }
    for description in field::<Vec<Object>>(contents, "jointed")? {
        let joint = field::<Option<Object>>(&description, "joint")?;
        let missing = || {
            argument(format!(
                "the jointed `{}` needs a `joint`",
                field::<String>(&description, "name").unwrap_or_default()
            ))
        };
        builder = builder.jointed(
            raised.with_samplers(shaped(&description)?, &description)?,
            self::joint(&joint.ok_or_else(missing)?)?,
        );
    }
    for description in field::<Vec<Object>>(contents, "furniture")? {
        builder = builder.furniture(furniture(&description)?);
    }
    for description in field::<Vec<Object>>(contents, "regions")? {
        builder = builder.region(region(&description)?);
    }
    for (name, Rigid(pose)) in field::<BTreeMap<String, _>>(contents, "poses")? {
        builder = builder.pose(name, pose);
    }
    for (key, add) in ["approaches", "retreats"].into_iter().zip([SceneBuilder::approach, SceneBuilder::retreat]) {
        for (name, description) in field::<BTreeMap<String, Object>>(contents, key)? {
            builder = add(builder, name, stroke(&description)?);
        }
    }
    for (pose, holders) in field::<BTreeMap<String, Vec<String>>>(contents, "held_by")? {
        builder = builder.held_by(pose, holders);
    }
    for (name, joints) in field::<BTreeMap<String, Joints>>(contents, "postures")? {
        builder = builder.posture(name, joints);
    }
    builder =
        field::<Option<PathBuf>>(contents, "mjcf")?.into_iter().try_fold(builder, SceneBuilder::mjcf).map_err(input)?;
    builder = field::<Option<String>>(contents, "domain")?.into_iter().fold(builder, SceneBuilder::domain);
    builder = field::<Vec<String>>(contents, "facts")?.into_iter().fold(builder, SceneBuilder::fact);
    builder = measuring(builder, contents)?;
    Ok(field::<Option<f64>>(contents, "clearance")?.into_iter().fold(builder, SceneBuilder::clearance))
}

pub(crate) fn robot(description: &Object) -> PyResult<Robot> {
    kind(description, &["Robot"])?;
    let like = field::<Option<PyRef<PreparedRobot>>>(description, "like")?.map(|it| it.described.clone());
    let mut robot = match (
        field::<Option<PathBuf>>(description, "urdf")?,
        field::<Option<String>>(description, "builtin")?,
        like,
    ) {
        (None, None, Some(like)) => like.ok_or_else(|| argument("`like` must come from `Robot.prepare`"))?,
        (Some(urdf), None, None) => {
            Robot::from_xacro(urdf, field::<BTreeMap<String, String>>(description, "arguments")?).map_err(input)?
        }
        (None, Some(name), None) => built_in(&name)?.robot,
        _ => return Err(argument("a robot needs either `urdf` or `builtin`, or else `like`")),
    };
    robot =
        field::<Option<PathBuf>>(description, "srdf")?.into_iter().try_fold(robot, Robot::with_srdf).map_err(input)?;
    if let Some(file) = field::<Option<PathBuf>>(description, "joint_limits")? {
        robot = robot.with_joint_limits(file).map_err(input)?;
    }
    for (joint, range) in field::<BTreeMap<String, [f64; 2]>>(description, "limits")? {
        robot = robot.with_limits(&joint, range).map_err(input)?;
    }
    for link in field::<Vec<String>>(description, "ignore_visuals")? {
        robot = robot.ignore_visuals(&link).map_err(input)?;
    }
    robot = field::<Option<f64>>(description, "hull_margin")?
        .into_iter()
        .try_fold(robot, Robot::with_hulls)
        .map_err(input)?;
    robot = field::<Option<String>>(description, "name")?.into_iter().fold(robot, Robot::named);
    let named =
        field::<BTreeMap<String, Object>>(description, "grippers")?.into_iter().map(|(name, it)| (Some(name), it));
    let only = field::<Option<Object>>(description, "gripper")?;
    if only.is_some() && named.len() > 0 {
        return Err(argument("a robot has either a `gripper` or several `grippers`"));
    }
    for (name, description) in only.map(|it| (None, it)).into_iter().chain(named) {
        let parts = field::<Vec<Object>>(&description, "parts")?.iter().map(part).collect::<PyResult<Vec<_>>>()?;
        robot = match name {
            Some(name) => robot.named_gripper(name, gripper(&description)?),
            None => robot.gripper(gripper(&description)?),
        };
        if !parts.is_empty() {
            robot = robot.with_parts(&field::<String>(&description, "link")?, parts).map_err(input)?;
        }
    }
    let base: Option<[[f64; 2]; 2]> = field(description, "base")?;
    let ([position, rpy], is_given) = (placement(description)?, |key| description.getattr(key).map(|it| !it.is_none()));
    robot = match (is_given("position")? || is_given("rpy")? || is_turned(description)?, base) {
        (false, None) => robot,
        (false, Some([x, y])) => robot.mobile(x, y),
        (true, None) => robot.mounted(position, rpy),
        _ => return Err(argument("a robot with a mobile `base` has no `position` or `rpy`; use `start`")),
    };
    if field(description, "differential_drive")? {
        robot = robot.differential_drive();
    }
    if field(description, "ignore_efforts")? {
        robot = robot.ignore_efforts();
    }
    for (key, set) in ["speed", "tool_speed", "approach_speed", "payload"].into_iter().zip([
        Robot::speed,
        Robot::tool_speed,
        Robot::approach_speed,
        Robot::payload,
    ]) {
        robot = field::<Option<f64>>(description, key)?.into_iter().fold(robot, set);
    }
    let setters = [Robot::start, Robot::lock, Robot::velocity, Robot::acceleration, Robot::jerk];
    for (key, set) in ["start", "locked", "velocity", "acceleration", "jerk"].into_iter().zip(setters) {
        robot =
            field::<Joints>(description, key)?.iter().fold(robot, |robot, (joint, &value)| set(robot, joint, value));
    }
    Ok(robot)
}

pub(crate) fn built_in(name: &str) -> PyResult<PortableRobot> {
    PortableRobot::named(name)
        .ok_or_else(|| unknown("built-in robot", name, ["arm", "mobile-base", "mobile-manipulator"]))
}

/// The axis that is given for a key.
pub(crate) fn axis(key: &str, name: &str) -> PyResult<Axis> {
    let known = AXES.iter().find(|(known, _)| *known == name).map(|(_, axis)| *axis);
    known.ok_or_else(|| argument(format!("`{key}` must be an axis such as `+x` or `-z`, but is `{name}`")))
}

fn stroke(description: &Object) -> PyResult<Stroke> {
    kind(description, &["Stroke"])?;
    let stroke = field::<Option<_>>(description, "direction")?.into_iter().fold(Stroke::new(), Stroke::direction);
    let stroke = field::<Option<f64>>(description, "length")?.into_iter().fold(stroke, Stroke::length);
    Ok(field::<Option<f64>>(description, "speed")?.into_iter().fold(stroke, Stroke::speed))
}

fn gripper(description: &Object) -> PyResult<Gripper> {
    let is_parallel = kind(description, &["ParallelGripper", "ContactGripper"])? == "ParallelGripper";
    let axis = |key| axis(key, &field::<String>(description, key)?);
    let (link, approach) = (field::<String>(description, "link")?, axis("approach")?);
    let gripper = if is_parallel {
        let gripper = Gripper::parallel(link, approach, axis("closing")?, field(description, "opening")?);
        let gripper = if field(description, "binary")? { gripper.binary() } else { gripper };
        field::<Option<String>>(description, "joint")?.into_iter().fold(gripper, Gripper::joint)
    } else {
        Gripper::contact(link, approach)
    };
    let [position, rpy] = placement(description)?;
    Ok(gripper.offset(position, rpy))
}

pub(crate) fn bodies(descriptions: &[Object]) -> PyResult<Vec<Body>> {
    descriptions.iter().map(body).collect()
}

/// A body that is not part of a new scene.
pub(crate) fn body(description: &Object) -> PyResult<Body> {
    let body = jointless(description)?;
    match field::<Option<String>>(description, "relative_to")? {
        Some(_) => Err(argument("`relative_to` is only for a new scene; use `scene.pose` or `robot.link_pose` here")),
        None => Ok(body),
    }
}

fn jointless(description: &Object) -> PyResult<Body> {
    let body = shaped(description)?;
    match field::<Option<Object>>(description, "joint")? {
        Some(_) => Err(argument(format!(
            "`{}` has a `joint`, so it belongs in `jointed`",
            field::<String>(description, "name")?
        ))),
        None => Ok(body),
    }
}

fn joint(description: &Object) -> PyResult<Joint> {
    let new = if kind(description, &["Hinge", "Slide"])? == "Hinge" { Joint::hinge } else { Joint::slide };
    let joint = new(field(description, "axis")?, field(description, "range")?).start(field(description, "start")?);
    Ok(if field(description, "self_closing")? { joint.self_closing() } else { joint })
}

/// A body without its joint.
fn shaped(description: &Object) -> PyResult<Body> {
    kind(description, &["Body"])?;
    let shape = description.getattr("shape")?;
    let shapes = shape.extract::<Vec<Object>>().unwrap_or_else(|_| vec![shape]);
    let parts = shapes.iter().map(part).collect::<PyResult<Vec<_>>>()?;
    let [position, rpy] = placement(description)?;
    let mut body = Body::new(field::<String>(description, "name")?, parts).at(position).rotated(rpy);
    let setters = [Body::stackable, Body::upright, Body::held, Body::turnable, Body::pushable, Body::tool, Body::mount];
    for (key, set) in ["stackable", "upright", "held", "turnable", "pushable", "tool", "mount"].into_iter().zip(setters)
    {
        if field(description, key)? {
            body = set(body);
        }
    }
    if let Some(grasps) = field::<Option<Vec<Rigid>>>(description, "grasps")? {
        body = body.grasps(grasps.into_iter().map(|grasp| grasp.0));
    }
    body = field::<Vec<String>>(description, "tags")?.into_iter().fold(body, Body::tag);
    body = field::<Option<String>>(description, "only_while")?.into_iter().fold(body, Body::only_while);
    body = field::<Option<f64>>(description, "mass")?.into_iter().fold(body, Body::mass);
    body = field::<Option<_>>(description, "centre_of_mass")?.into_iter().fold(body, Body::centre_of_mass);
    body = field::<Option<String>>(description, "parent")?.into_iter().fold(body, Body::parent);
    body = field::<Vec<String>>(description, "may_touch")?.into_iter().fold(body, Body::may_touch);
    Ok(field::<Option<_>>(description, "color")?.into_iter().fold(body, Body::colored))
}

fn part(shape: &Object) -> PyResult<Part> {
    let size = |key| field::<f64>(shape, key);
    Ok(match kind(shape, &["Box", "Cylinder", "Sphere", "Capsule", "Mesh", "PointCloud", "Part"])? {
        "Box" => Part::cuboid(field(shape, "size")?),
        "Cylinder" => Part::cylinder(size("radius")?, size("length")?),
        "Sphere" => Part::sphere(size("radius")?),
        "Capsule" => Part::capsule(size("radius")?, size("length")?),
        "Mesh" => Part::mesh(shape.cast::<Mesh>()?.get().inner.clone()),
        "PointCloud" => Part::cloud(shape.cast::<PointCloud>()?.get().inner.clone()),
        _ => {
            let inner = shape.getattr("shape")?;
            kind(&inner, &["Box", "Cylinder", "Sphere", "Capsule", "Mesh", "PointCloud"])?;
            let [position, rpy] = placement(shape)?;
            part(&inner)?.at(position).rotated(rpy)
        }
    })
}

fn furniture(description: &Object) -> PyResult<Furniture> {
    kind(description, &["Furniture"])?;
    let [position, rpy] = placement(description)?;
    let mut piece = Furniture::new(field::<String>(description, "name")?, field::<PathBuf>(description, "urdf")?)
        .at(position)
        .rotated(rpy);
    piece = field::<Option<f64>>(description, "scale")?.into_iter().fold(piece, Furniture::scale);
    for (name, folder) in field::<BTreeMap<String, PathBuf>>(description, "packages")? {
        piece = piece.package(name, folder);
    }
    let setters = [Furniture::start, Furniture::closed, Furniture::lock];
    for (key, set) in ["start", "closed", "locked"].into_iter().zip(setters) {
        piece = field::<Joints>(description, key)?.into_iter().fold(piece, |piece, (joint, at)| set(piece, joint, at));
    }
    for (joint, range) in field::<BTreeMap<String, [f64; 2]>>(description, "limits")? {
        piece = piece.limits(joint, range);
    }
    for (joint, grasps) in field::<BTreeMap<String, Vec<Rigid>>>(description, "grasps")? {
        piece = piece.grasps(joint, grasps.into_iter().map(|grasp| grasp.0));
    }
    let adders = [Furniture::ignore_visuals, Furniture::may_touch, Furniture::tag];
    for (key, add) in ["ignore_visuals", "may_touch", "tags"].into_iter().zip(adders) {
        piece = field::<Vec<String>>(description, key)?.into_iter().fold(piece, add);
    }
    Ok(field::<Option<_>>(description, "color")?.into_iter().fold(piece, Furniture::colored))
}

fn region(description: &Object) -> PyResult<Region> {
    kind(description, &["Region"])?;
    let [position, rpy] = placement(description)?;
    let rpy = match (!description.getattr("rpy")?.is_none() || is_turned(description)?, field(description, "yaw")?) {
        (false, yaw) => [0.0, 0.0, yaw],
        (true, 0.0) => rpy,
        _ => return Err(argument("a region may have `yaw` or `rpy`, but not both")),
    };
    let region =
        Region::new(field::<String>(description, "name")?, field(description, "size")?).at(position).rotated(rpy);
    let region = field::<Option<String>>(description, "frame")?.into_iter().fold(region, Region::frame);
    let region = field::<Option<f64>>(description, "drop")?.into_iter().fold(region, Region::drop_height);
    Ok(field::<Vec<String>>(description, "tags")?.into_iter().fold(region, Region::tag))
}

/// Which of the package's classes `object` is an instance of.
fn kind(object: &Object, classes: &[&'static str]) -> PyResult<&'static str> {
    kind_in("tampr", object, classes)
}

/// The same for the classes of one of its modules.
pub(crate) fn kind_in(module: &str, object: &Object, classes: &[&'static str]) -> PyResult<&'static str> {
    let package = object.py().import(module)?;
    for class in classes {
        if object.is_instance(&package.getattr(class)?)? {
            return Ok(class);
        }
    }
    Err(PyTypeError::new_err(format!("expected a {}, but got {}", classes.join(" or "), object.get_type().name()?)))
}

/// A field's value, or an error that names it and its owner.
pub(crate) fn field<'py, T: FromPyObjectOwned<'py>>(description: &Object<'py>, key: &str) -> PyResult<T> {
    description.getattr(key)?.extract().map_err(|error| {
        let owner = description.getattr("name").or_else(|_| description.get_type().getattr("__name__"));
        let cause = Into::<PyErr>::into(error).value(description.py()).to_string();
        owner.map_or_else(|failure| failure, |owner| argument(format!("in `{owner}`, `{key}` is unusable: {cause}")))
    })
}
