//! URDF to a [`Model`]. Only what planning needs is read, so visual meshes may be missing and unknown tags are fine.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use petgraph::{graphmap::DiGraphMap, visit::Dfs, visit::Walker};

use super::xml::{Element, robot_document};
use super::{Joint, JointKind, Link, MAX_MAGNITUDE, Mesh, Mimic, Model, Part, Shape};
use crate::math::{Pose, Vector, pose};
use crate::{InputError, read_text};

const MAX_LINKS: usize = 2000;

impl Model {
    /// Reads a URDF file and its collision meshes.
    pub fn load_urdf(file: &Path) -> Result<Self, InputError> {
        let folder = file.parent().unwrap_or(Path::new(""));
        let model = Self::parse_urdf(&read_text(file)?, folder).map_err(|error| error.in_file(file))?;
        Ok(Self { files: vec![file.to_owned()], ..model })
    }

    /// Reads URDF text. Meshes are looked up from `folder`, and `package://` paths in the folders above it too.
    pub fn parse_urdf(text: &str, folder: &Path) -> Result<Self, InputError> {
        let document = robot_document(text)?;
        let robot = Element(document.root_element());
        let is_macro = |node: &roxmltree::Node| node.tag_name().namespace().is_some_and(|uri| uri.contains("xacro"));
        if let Some(node) = document.descendants().find(is_macro) {
            return Err(Element(node).error("this is a xacro file; expand it first with `xacro FILE > robot.urdf`"));
        }
        let (root, joints) = tree(robot)?;
        let links: Vec<Element> = std::iter::once(root).chain(joints.iter().map(|&(_, child)| child)).collect();
        let joints: Vec<Element> = joints.into_iter().map(|(joint, _)| joint).collect();
        let link_numbers = numbered(&links)?;
        let joint_numbers = numbered(&joints)?;
        let read_joint = |&element| joint(element, &link_numbers, mimic(element, &joints, &joint_numbers)?);
        Ok(Self {
            name: robot.text("name").unwrap_or("robot").to_owned(),
            joints: joints.iter().map(read_joint).collect::<Result<_, _>>()?,
            links: links.iter().map(|&element| link(element, folder)).collect::<Result<_, _>>()?,
            unchecked_pairs: None,
            files: Vec::new(),
        })
    }
}

type Numbers<'a> = HashMap<&'a str, usize>;

fn numbered<'a>(elements: &[Element<'a>]) -> Result<Numbers<'a>, InputError> {
    let mut numbers = HashMap::new();
    for (number, element) in elements.iter().enumerate() {
        let name = element.text("name")?;
        if numbers.insert(name, number).is_some() {
            return Err(element.error(format!("two {}s are named `{name}`", element.tag())));
        }
    }
    Ok(numbers)
}

/// The number of the link or joint that an attribute names.
fn referent(element: Element, attribute: &str, numbers: &Numbers) -> Result<usize, InputError> {
    let name = element.text(attribute)?;
    numbers.get(name).copied().ok_or_else(|| element.error(format!("there is no {attribute} named `{name}`")))
}

/// The root link, and each joint with its child link, parents first.
fn tree(robot: Element<'_>) -> Result<(Element<'_>, Vec<(Element<'_>, Element<'_>)>), InputError> {
    let links: Vec<Element> = robot.children("link").collect();
    if !(1..=MAX_LINKS).contains(&links.len()) {
        return Err(robot.error(format!("a robot must have 1 to {MAX_LINKS} links, but this has {}", links.len())));
    }
    let numbers = numbered(&links)?;
    let mut graph = DiGraphMap::<usize, ()>::new();
    let mut carriers = vec![None; links.len()];
    for joint in robot.children("joint") {
        let parent = referent(joint.required_child("parent")?, "link", &numbers)?;
        let child = referent(joint.required_child("child")?, "link", &numbers)?;
        if carriers[child].replace(joint).is_some() {
            return Err(joint.error(format!("the link `{}` has two parents", links[child].text("name")?)));
        }
        graph.add_edge(parent, child, ());
    }
    let root = carriers.iter().position(Option::is_none);
    let root = graph.add_node(root.ok_or_else(|| robot.error("the joints form a cycle, so no link is the root"))?);
    let order: Vec<usize> = Dfs::new(&graph, root).iter(&graph).collect();
    if let Some(stray) = (0..links.len()).find(|link| !order.contains(link)) {
        let (name, root) = (links[stray].text("name")?, links[root].text("name")?);
        return Err(links[stray].error(format!("no chain of joints leads from the root `{root}` to `{name}`")));
    }
    Ok((links[root], order.into_iter().filter_map(|link| Some((carriers[link]?, links[link]))).collect()))
}

fn joint(element: Element, links: &Numbers, mimic: Option<Mimic>) -> Result<Joint, InputError> {
    let (kind, limits) = match element.text("type")? {
        "revolute" => (JointKind::Revolute, limits(element.required_child("limit")?)?),
        "prismatic" => (JointKind::Prismatic, limits(element.required_child("limit")?)?),
        "continuous" => (JointKind::Revolute, [f64::NEG_INFINITY, f64::INFINITY]),
        "fixed" | "floating" | "planar" => (JointKind::Fixed, [0.0; 2]),
        other => return Err(element.error(format!("`{other}` is not a type of joint"))),
    };
    let moves = kind != JointKind::Fixed;
    let mut axis = Vector::x();
    if let Some(given) = element.child("axis").filter(|_| moves) {
        let direction = Vector::from(given.numbers_or("xyz", axis.into())?);
        axis = direction.try_normalize(1e-9).ok_or_else(|| given.error("the axis must not be zero"))?;
    }
    Ok(Joint {
        name: element.text("name")?.to_owned(),
        kind,
        parent: referent(element.required_child("parent")?, "link", links)?,
        origin: origin(element)?,
        axis,
        limits,
        speed: element
            .child("limit")
            .and_then(|limit| limit.numbers("velocity").ok())
            .map(|[speed]| speed)
            .filter(|&speed| speed > 0.0),
        mimic: mimic.filter(|_| moves),
    })
}

fn limits(element: Element) -> Result<[f64; 2], InputError> {
    // Some files write a huge number for "no limit".
    let bound = |attribute| match element.text(attribute) {
        Ok(_) => element.numbers(attribute).map(|[bound]| bound.clamp(-MAX_MAGNITUDE, MAX_MAGNITUDE)),
        Err(_) => Ok(0.0),
    };
    let (lower, upper) = (bound("lower")?, bound("upper")?);
    if lower > upper {
        return Err(element.error("`lower` is above `upper`"));
    }
    Ok([lower, upper])
}

/// Follows a chain of `<mimic>` tags to the joint that drives it.
fn mimic(joint: Element, joints: &[Element], numbers: &Numbers) -> Result<Option<Mimic>, InputError> {
    let (mut follower, mut mimic) = (joint, None);
    for _ in 0..=joints.len() {
        let Some(tag) = follower.child("mimic") else { return Ok(mimic) };
        // ROS accepts a leader that does not exist, and vendors ship such files. The joint then follows nothing.
        let Some(&source) = numbers.get(tag.text("joint")?) else { return Ok(mimic) };
        let ([multiplier], [offset]) = (tag.numbers_or("multiplier", [1.0])?, tag.numbers_or("offset", [0.0])?);
        let (scale, shift) = mimic.map_or((1.0, 0.0), |outer: Mimic| (outer.multiplier, outer.offset));
        mimic = Some(Mimic { joint: source, multiplier: scale * multiplier, offset: scale * offset + shift });
        follower = joints[source];
    }
    Err(joint.error("this joint's `<mimic>` leads into a cycle"))
}

fn link(element: Element, folder: &Path) -> Result<Link, InputError> {
    let part = |collision: Element| {
        Ok(Part { shape: shape(collision.required_child("geometry")?, folder)?, pose: origin(collision)? })
    };
    let parts = element.children("collision").map(part).collect::<Result<_, InputError>>()?;
    Ok(Link { name: element.text("name")?.to_owned(), parts, visuals: super::visual::of_link(element, folder) })
}

pub(super) fn origin(element: Element) -> Result<Pose, InputError> {
    let Some(origin) = element.child("origin") else { return Ok(Pose::identity()) };
    Ok(pose(origin.numbers_or("xyz", [0.0; 3])?, origin.numbers_or("rpy", [0.0; 3])?))
}

pub(super) fn shape(geometry: Element, folder: &Path) -> Result<Shape, InputError> {
    let shape = Element(geometry.0.first_element_child().ok_or_else(|| geometry.error("`<geometry>` is empty"))?);
    Ok(match shape.tag() {
        "box" => Shape::Box(shape.lengths("size")?),
        "sphere" => Shape::Sphere(shape.lengths::<1>("radius")?[0]),
        "cylinder" => {
            let ([radius], [length]) = (shape.lengths("radius")?, shape.lengths("length")?);
            Shape::Cylinder { radius, length }
        }
        "capsule" => {
            let ([radius], [length]) = (shape.lengths("radius")?, shape.lengths("length")?);
            Shape::Capsule { radius, length }
        }
        "mesh" => {
            let name = shape.text("filename")?;
            let file =
                find_mesh(name, folder).ok_or_else(|| shape.error(format!("the mesh `{name}` was not found")))?;
            let mesh = Mesh::load(&file, shape.numbers_or("scale", [1.0; 3])?.into());
            Shape::Mesh(Arc::new(mesh.map_err(|why| shape.error(format!("the mesh `{name}` is unusable: {why}")))?))
        }
        other => return Err(shape.error(format!("`<{other}>` is not a box, cylinder, sphere, capsule or mesh"))),
    })
}

pub(super) fn find_mesh(name: &str, folder: &Path) -> Option<PathBuf> {
    let name = name.trim().replace('\\', "/");
    let Some(packaged) = name.strip_prefix("package://") else {
        return Some(folder.join(name.strip_prefix("file://").unwrap_or(&name))).filter(|file| file.is_file());
    };
    let folder = Path::new(".").join(folder).canonicalize().ok()?;
    // A checkout's folder is not always named after its package.
    let within_package = packaged.split_once('/').map(|(_, rest)| rest);
    let mut candidates = [Some(packaged), within_package].into_iter().flatten();
    candidates.find_map(|path| folder.ancestors().map(|above| above.join(path)).find(|file| file.is_file()))
}
