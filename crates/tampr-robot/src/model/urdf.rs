//! URDF to a [`Model`]. Only what planning needs is read, so unknown tags are fine.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use nalgebra::{Quaternion, UnitQuaternion};
use petgraph::{graphmap::DiGraphMap, visit::Dfs, visit::Walker};

use super::geometry::{Reader, excuse_covers, skeleton_size};
use super::limits::{hard_and_soft, magnitude};
use super::package::Locator;
use super::tidy::well_formed;
use super::xacro::read_expanded;
use super::xml::{Element, robot_document};
use super::{Joint, JointKind, Link, Mimic, Model, Rates};
use crate::math::{Pose, Vector, pose};
use crate::{InputError, read_text};

pub(super) const MAX_LINKS: usize = 2000;

/// What the reader of a URDF must be told, because the file does not say it.
#[derive(Clone, Debug, Default)]
pub struct UrdfOptions {
    /// The folder of each named package. Other packages are looked up as ROS looks them up.
    pub packages: BTreeMap<String, PathBuf>,
    /// Whether the caller knows the file's unit of length. No mesh is then refused for looking like millimetres.
    pub is_unit_known: bool,
    /// Values for a xacro file's `<xacro:arg>` tags.
    pub arguments: BTreeMap<String, String>,
}

impl Model {
    /// Reads a URDF, xacro or MJCF file and its collision meshes.
    pub fn load_urdf(file: &Path) -> Result<Self, InputError> {
        Self::load_urdf_with(file, &UrdfOptions::default())
    }

    /// Like [`load_urdf`](Self::load_urdf), with options.
    pub fn load_urdf_with(file: &Path, options: &UrdfOptions) -> Result<Self, InputError> {
        let folder = file.parent().unwrap_or(Path::new(""));
        let text = read_text(file)?;
        if super::mjcf::is_mjcf(&text) {
            return super::mjcf::robot(file, text);
        }
        let (mut model, mut files) =
            read_expanded((file, text), options, |text| Self::read_urdf(text, folder, options))?;
        files.insert(0, file.to_owned());
        for link in &mut model.links {
            link.unreadable_visual = link.unreadable_visual.take().map(|error| error.in_file(file));
        }
        Ok(Self { files, options: options.clone(), ..model })
    }

    /// Reads URDF text. Meshes are looked up from `folder`, and `package://` paths as ROS looks them up.
    pub fn parse_urdf(text: &str, folder: &Path) -> Result<Self, InputError> {
        Self::read_urdf(text, folder, &UrdfOptions::default())
    }

    fn read_urdf(text: &str, folder: &Path, options: &UrdfOptions) -> Result<Self, InputError> {
        let text = well_formed(text, "robot")?;
        let document = robot_document(&text)?;
        let robot = Element(document.root_element());
        let is_macro = |node: &roxmltree::Node| node.tag_name().namespace().is_some_and(|uri| uri.contains("xacro"));
        if let Some(node) = document.descendants().find(is_macro) {
            return Err(Element(node).error("this is xacro, which can only be read from a file"));
        }
        robot.urdf_version()?;
        let (root, tree) = tree(robot)?;
        let link_tags: Vec<Element> = std::iter::once(root).chain(tree.iter().map(|&(_, child)| child)).collect();
        let joint_tags: Vec<Element> = tree.into_iter().map(|(joint, _)| joint).collect();
        let (link_numbers, joint_numbers) = (numbered(&link_tags)?, numbered(&joint_tags)?);
        let read_joint = |&element| joint(element, &link_numbers, mimic(element, &joint_tags, &joint_numbers)?);
        let joints: Vec<Joint> = joint_tags.iter().map(read_joint).collect::<Result<_, _>>()?;

        let meshes = document.descendants().filter(|node| node.has_tag_name("mesh"));
        let files = Locator::new(folder, meshes.filter_map(|mesh| mesh.attribute("filename")), &options.packages);
        let robot_size = if options.is_unit_known { f64::INFINITY } else { skeleton_size(&joints) };
        let reader = Reader { files, robot_size };
        let mut links: Vec<Link> = link_tags.iter().map(|&element| reader.link(element)).collect::<Result<_, _>>()?;
        if reader.lacks_visual_meshes(&link_tags) {
            excuse_covers(&mut links, &joints);
        }

        let name = robot.text("name").unwrap_or("robot").to_owned();
        let mut model = Self::of_link(name, links.remove(0));
        model.links.extend(links);
        model.joints = joints;
        for (joint, tag) in joint_tags.iter().enumerate() {
            model.heed_follower(joint).map_err(|cause| tag.error(cause))?;
        }
        Ok(model)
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
    let type_name = element.text("type")?;
    let (kind, [hard_limits, limits]) = match type_name {
        "revolute" => (JointKind::Revolute, hard_and_soft(element)?),
        "prismatic" => (JointKind::Prismatic, hard_and_soft(element)?),
        "continuous" => (JointKind::Revolute, [[f64::NEG_INFINITY, f64::INFINITY]; 2]),
        "fixed" | "floating" | "planar" => (JointKind::Fixed, [[0.0; 2]; 2]),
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
        hard_limits,
        urdf_limits: hard_limits,
        rates: element.child("limit").filter(|_| moves).map(Rates::read).transpose()?.unwrap_or_default(),
        effort: element.child("limit").and_then(|limit| limit.numbers("effort").ok()).and_then(|[it]| magnitude(it)),
        mimic: mimic.filter(|_| moves),
        unsupported_type: ["floating", "planar"].into_iter().find(|&name| name == type_name),
    })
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

pub(super) fn origin(element: Element) -> Result<Pose, InputError> {
    let Some(origin) = element.child("origin") else { return Ok(Pose::identity()) };
    let by_angles = pose(origin.numbers_or("xyz", [0.0; 3])?, origin.numbers_or("rpy", [0.0; 3])?);
    if !origin.0.has_attribute("quat_xyzw") {
        return Ok(by_angles);
    }
    let quaternion = Quaternion::from(origin.numbers_or("quat_xyzw", [0.0; 4])?);
    let rotation =
        UnitQuaternion::try_new(quaternion, 1e-9).ok_or_else(|| origin.error("`quat_xyzw` must not be zero"));
    match (origin.urdf_version()? >= [1, 1], origin.0.has_attribute("rpy")) {
        (true, false) => Ok(Pose::from_parts(by_angles.translation, rotation?)),
        (true, true) => Err(origin.error("an origin may have `rpy` or `quat_xyzw`, but not both")),
        // In URDF 1.0 ROS passes over the quaternion. With no `rpy` beside it, that is hardly what was meant.
        (false, false) if rotation?.angle() != 0.0 => Err(origin.error(
            "ROS ignores `quat_xyzw` in URDF 1.0; write `version=\"1.1\"` in `<robot>`, or remove the quaternion",
        )),
        (false, _) => Ok(by_angles),
    }
}
