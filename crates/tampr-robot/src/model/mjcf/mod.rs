//! MuJoCo's MJCF. One file holds a robot and its surroundings, and each becomes a [`Model`].

mod couplings;
mod document;
mod geoms;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use mjcf_rs::body::{Body, Geom, JointType, SiteType};
use nalgebra::{Quaternion, UnitQuaternion};

use super::urdf::MAX_LINKS;
use super::{GroupState, Joint, JointKind, Link, Model};
use crate::math::{Pose, Vector};
use crate::{InputError, read_text};
use document::Document;
use geoms::collides;

/// How far a slide with no `range` may go either way, in metres.
const UNLIMITED_SLIDE: f64 = 10.0;

/// What an MJCF file has besides its robot.
#[derive(Clone, Debug, Default)]
pub struct Surroundings {
    /// Each geom of the world, and each body in it with all that it carries.
    pub objects: Vec<Object>,
    /// The name, the pose of the bottom face and its size, of each named box site that never moves.
    pub areas: Vec<(String, Pose, [f64; 2])>,
    /// The files that all this was read from.
    pub files: Vec<PathBuf>,
}

/// One thing in a robot's surroundings.
#[derive(Clone, Debug)]
pub struct Object {
    /// Its links and joints, in its own frame.
    pub model: Model,
    /// Where it is in the world.
    pub pose: Pose,
    /// The value of each of the model's joints.
    pub values: Vec<f64>,
    /// Whether it has a free joint.
    pub is_free: bool,
}

impl Surroundings {
    /// Reads everything but the robot from an MJCF file.
    pub fn load_mjcf(file: &Path) -> Result<Self, InputError> {
        let document = Document::read(file, read_text(file)?)?;
        let (bodies, robot) = (&document.mjcf.bodies, document.robot_bodies(false));
        let mut all = Self { files: document.files.clone(), ..Self::default() };
        for (index, geom) in bodies[0].body.geoms.iter().enumerate().filter(|(_, geom)| collides(geom)) {
            let name = geom.name.clone().unwrap_or_else(|| format!("geom{index}"));
            let alone = Body { geoms: vec![Geom { pose: Default::default(), ..geom.clone() }], ..Body::default() };
            let model = Model::of_link(name.clone(), document.link(name, &alone)?);
            all.objects.push(Object { model, pose: pose_of(&geom.pose), values: Vec::new(), is_free: false });
        }
        for top in (1..bodies.len()).filter(|&body| bodies[body].parent == Some(0)) {
            let is_member = |body: &usize| !robot.contains(body) && document.lineage(*body).any(|it| it == top);
            let (members, pose): (Vec<usize>, _) =
                ((top..bodies.len()).filter(is_member).collect(), document.pose(top));
            let Tree { model, references, .. } = Tree::new(&document, document.name(top), &members, &pose)?;
            if model.links.iter().any(|link| !link.parts.is_empty()) {
                let is_free = bodies[top].body.joints.iter().any(|joint| joint.type_ == JointType::Free);
                all.objects.push(Object { model, pose, values: references, is_free });
            }
        }
        for body in (0..bodies.len()).filter(|&body| !robot.contains(&body) && document.weld(body) == 0) {
            for site in bodies[body].body.sites.iter().filter(|site| site.type_ == SiteType::Box) {
                let pose = document.pose(body) * pose_of(&site.pose) * Pose::translation(0.0, 0.0, -site.size[2]);
                all.areas.extend(site.name.clone().map(|name| (name, pose, [2.0 * site.size[0], 2.0 * site.size[1]])));
            }
        }
        Ok(all)
    }
}

/// Whether the first element of an XML text is `<mujoco>`. A URDF may have one further in.
pub(super) fn is_mjcf(text: &str) -> bool {
    use quick_xml::events::Event;
    let mut reader = quick_xml::Reader::from_str(text);
    loop {
        match reader.read_event() {
            Ok(Event::Start(tag) | Event::Empty(tag)) => return tag.name().0 == "mujoco",
            Ok(Event::Eof) | Err(_) => return false,
            Ok(_) => {}
        }
    }
}

/// The robot of an MJCF file, where the file has it.
pub(super) fn robot(file: &Path, text: String) -> Result<Model, InputError> {
    let document = Document::read(file, text)?;
    let members = Vec::from_iter(document.robot_bodies(true));
    if members.is_empty() {
        return Err(InputError::new("no body has a hinge or a slide, so there is no robot").in_file(file));
    }
    let name = document.mjcf.name.clone().unwrap_or_else(|| "robot".to_owned());
    let mut tree = Tree::new(&document, name, &members, &Pose::identity())?;
    tree.couple_joints();
    tree.model.unchecked_pairs = Some(tree.unchecked_pairs());
    tree.model.semantics.states = tree.keyframes();
    Ok(Model { files: document.files.clone(), ..tree.model })
}

fn pose_of(pose: &mjcf_rs::Pose) -> Pose {
    let rotation = UnitQuaternion::try_new(Quaternion::from(pose.rotation.to_array()), 1e-9);
    let rotation = rotation.filter(|it| it.w.is_finite()).unwrap_or_default();
    Pose::from_parts(pose.translation.to_array().into(), rotation)
}

impl Document {
    /// A body and those that carry it, without the world.
    fn lineage(&self, body: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(body), |&it| self.mjcf.bodies[it].parent).filter(|&it| it != 0)
    }

    /// The nearest body with a joint that carries this one, or else the world.
    fn weld(&self, body: usize) -> usize {
        self.lineage(body).find(|&it| !self.mjcf.bodies[it].body.joints.is_empty()).unwrap_or(0)
    }

    fn pose(&self, body: usize) -> Pose {
        self.lineage(body).fold(Pose::identity(), |inner, it| pose_of(&self.mjcf.bodies[it].body.pose) * inner)
    }

    fn name(&self, body: usize) -> String {
        self.mjcf.bodies[body].body.name.clone().unwrap_or_else(|| format!("body{body}"))
    }

    fn is_actuated(&self, joint: &str) -> bool {
        let pulls = |name: &String| {
            let tendon = self.mjcf.tendons.iter().find(|tendon| tendon.name.as_ref() == Some(name));
            tendon.is_some_and(|tendon| tendon.joints.iter().any(|it| it.joint == joint))
        };
        self.mjcf.actuators.iter().any(|it| it.joint.as_deref() == Some(joint) || it.tendon.as_ref().is_some_and(pulls))
    }

    /// The bodies that actuators move, with the bases that those are mounted on and all that they carry. With no
    /// actuators, it is the longest chain: any chain if there `must_be_one`, and otherwise one too long for furniture.
    fn robot_bodies(&self, must_be_one: bool) -> BTreeSet<usize> {
        let bodies = &self.mjcf.bodies;
        let joints = |body: usize| bodies[body].body.joints.iter().filter(|joint| joint.type_ != JointType::Free);
        let is_driven = |&body: &usize| joints(body).flat_map(|it| &it.name).any(|name| self.is_actuated(name));
        let mut driven: Vec<usize> = (1..bodies.len()).filter(is_driven).collect();
        if driven.is_empty() {
            let length = |&body: &usize| self.lineage(body).flat_map(joints).count();
            driven
                .extend((1..bodies.len()).max_by_key(length).filter(|it| length(it) > if must_be_one { 0 } else { 2 }));
        }
        let base = |body: usize| {
            let first = self.lineage(body).filter(|&it| self.weld(it) == it).last().unwrap_or(body);
            self.lineage(first).nth(1).unwrap_or(first)
        };
        let bases: BTreeSet<usize> = driven.into_iter().map(base).collect();
        (1..bodies.len()).filter(|&body| self.lineage(body).any(|it| bases.contains(&it))).collect()
    }
}

/// Some bodies of a document as a model, whose root is an empty link.
struct Tree<'a> {
    document: &'a Document,
    model: Model,
    /// The value of each joint in the pose that the file describes.
    references: Vec<f64>,
    /// Each body, with its link.
    links: Vec<(usize, usize)>,
}

impl<'a> Tree<'a> {
    /// The `members` come after their parents. The root link is at `frame` in the world.
    fn new(document: &'a Document, name: String, members: &[usize], frame: &Pose) -> Result<Self, InputError> {
        let model = Model::of_link(name, Link::bare("world".to_owned()));
        let mut tree = Self { document, model, references: Vec::new(), links: Vec::new() };
        for &index in members {
            let (entry, name) = (&document.mjcf.bodies[index], document.name(index));
            let (mut parent, mut origin) = match tree.links.iter().find(|&&(body, _)| Some(body) == entry.parent) {
                Some(&(_, link)) => (link, pose_of(&entry.body.pose)),
                None => (0, frame.inv_mul(&document.pose(index))),
            };
            // A body may have several joints, anywhere in it. Each gets a link of its own, unless the body's can serve.
            let mut own = None;
            for (number, given) in entry.body.joints.iter().enumerate() {
                let joint_name = given.name.clone().unwrap_or_else(|| format!("{name}_joint{number}"));
                let (pivot, link) = (Pose::from(Vector::from(given.pos)), Link::bare(format!("{name} ({joint_name})")));
                let joint = tree.joint(given, Joint::fixed(joint_name, parent, origin * pivot))?;
                if number + 1 == entry.body.joints.len() && given.pos == [0.0; 3] {
                    own = Some((joint, given.ref_));
                } else {
                    (parent, origin) = (tree.add(joint, given.ref_, link)?, pivot.inverse());
                }
            }
            let (mount, reference) =
                own.unwrap_or_else(|| (Joint::fixed(format!("{name} (mount)"), parent, origin), 0.0));
            let link = tree.add(mount, reference, document.link(name, &entry.body)?)?;
            tree.links.push((index, link));
        }
        // A site is a frame that a gripper or a camera may name.
        for (body, link) in tree.links.clone() {
            for site in &document.mjcf.bodies[body].body.sites {
                if let Some(name) = site.name.clone().filter(|name| tree.model.link_named(name).is_none()) {
                    tree.add(Joint::fixed(format!("{name} (site)"), link, pose_of(&site.pose)), 0.0, Link::bare(name))?;
                }
            }
        }
        Ok(tree)
    }

    fn add(&mut self, joint: Joint, reference: f64, link: Link) -> Result<usize, InputError> {
        let fault = |name: &str, cause: String| Err(self.document.error(["name", name], cause));
        if self.model.links.len() == MAX_LINKS {
            return fault(&link.name, format!("a robot or an object may have {MAX_LINKS} bodies, joints and sites"));
        }
        let taken = [
            self.model.link_named(&link.name).map(|_| &link.name),
            self.model.joint_named(&joint.name).map(|_| &joint.name),
        ];
        if let Some(name) = taken.into_iter().flatten().next() {
            return fault(name, format!("the name `{name}` is used twice"));
        }
        self.references.push(reference);
        self.model.joints.push(joint);
        self.model.links.push(link);
        Ok(self.model.joints.len())
    }

    fn joint(&self, given: &mjcf_rs::body::Joint, fixed: Joint) -> Result<Joint, InputError> {
        let fault = |cause: &str| self.document.error(["name", &fixed.name], format!("`{}` {cause}", fixed.name));
        let kind = match given.type_ {
            JointType::Hinge => JointKind::Revolute,
            JointType::Slide => JointKind::Prismatic,
            JointType::Ball => return Ok(Joint { unsupported_type: Some("ball"), ..fixed }),
            JointType::Free => return Ok(Joint { unsupported_type: Some("floating"), ..fixed }),
        };
        let axis = Vector::from(given.axis).try_normalize(1e-9).ok_or_else(|| fault("has an axis of zero"))?;
        let mjcf = &self.document.mjcf;
        let endless = if kind == JointKind::Revolute { f64::INFINITY } else { UNLIMITED_SLIDE };
        let range = given.range.filter(|&range| range != [0.0; 2] && given.limited.resolve(true, true));
        let limits = range.unwrap_or([-endless, endless]);
        if limits[0] > limits[1] {
            return Err(fault("has a `range` that is not from least to greatest"));
        }
        let effort = |it: &mjcf_rs::extras::Actuator| {
            let [low, high] = it.force_range.filter(|_| it.force_limited.resolve(true, true))?;
            Some(it.gear[0].abs() * high.min(-low))
        };
        let actuators = mjcf.actuators.iter().filter(|it| it.joint.is_some() && it.joint == given.name);
        let effort = actuators.map(effort).sum::<Option<f64>>().filter(|&it| it > 0.0);
        // The file describes the joint at `ref`, and a model describes it at zero.
        let back = -axis * given.ref_;
        let origin = fixed.origin * if kind == JointKind::Revolute { Pose::rotation(back) } else { Pose::from(back) };
        Ok(Joint { kind, origin, axis, limits, hard_limits: limits, urdf_limits: limits, effort, ..fixed })
    }

    fn is_actuated(&self, joint: usize) -> bool {
        self.document.is_actuated(&self.model.joints[joint].name)
    }

    /// The pairs that MuJoCo never collides: parent and child, those that are excluded, and those whose masks differ.
    fn unchecked_pairs(&self) -> Vec<[usize; 2]> {
        let (document, bodies) = (self.document, &self.document.mjcf.bodies);
        let above = |body: usize| document.weld(bodies[document.weld(body)].parent.unwrap_or(0));
        let exempts = |first: usize, second: usize| {
            let names = [first, second].map(|body| bodies[body].body.name.as_ref());
            above(first) == document.weld(second)
                || document.mjcf.contact.excludes.iter().any(|it| [Some(&it.body1), Some(&it.body2)] == names)
        };
        let feels = |first: usize, second: usize| {
            let others = &bodies[second].body.geoms;
            bodies[first].body.geoms.iter().any(|geom| others.iter().any(|other| geom.contype & other.conaffinity != 0))
        };
        let pairs =
            self.links.iter().enumerate().flat_map(|(at, a)| self.links[at + 1..].iter().map(move |b| (*a, *b)));
        let unchecked =
            pairs.filter(|&((a, _), (b, _))| exempts(a, b) || exempts(b, a) || !(feels(a, b) || feels(b, a)));
        unchecked.map(|((_, first), (_, second))| [first, second]).collect()
    }

    /// The keyframes, as named states of the robot's joints.
    fn keyframes(&self) -> Vec<GroupState> {
        let joints = self.document.mjcf.bodies.iter().flat_map(|entry| &entry.body.joints);
        let slots: Vec<Option<usize>> = joints
            .flat_map(|joint| match joint.type_ {
                JointType::Free => vec![None; 7],
                JointType::Ball => vec![None; 4],
                _ => vec![joint.name.as_ref().and_then(|name| self.model.joint_named(name))],
            })
            .collect();
        let state = |(index, key): (usize, &mjcf_rs::extras::Keyframe)| GroupState {
            name: key.name.clone().unwrap_or_else(|| format!("key{index}")),
            values: slots.iter().zip(&key.qpos).filter_map(|(joint, &value)| Some(((*joint)?, value))).collect(),
        };
        self.document.mjcf.keyframes.iter().enumerate().map(state).collect()
    }
}
