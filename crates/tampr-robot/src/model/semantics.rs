//! What an SRDF says of a robot's parts: its groups of joints, their named states, and its end effectors.

use std::collections::BTreeSet;

use super::xml::Element;
use super::{JointKind, Model};

/// The named parts and states of a robot. As in MoveIt, a name that the robot lacks is passed over.
#[derive(Clone, Debug, Default)]
pub struct Semantics {
    /// The groups, in the file's order.
    pub groups: Vec<Group>,
    /// An SRDF's `<group_state>` tags, or an MJCF file's keyframes.
    pub states: Vec<GroupState>,
    /// The end effectors.
    pub end_effectors: Vec<EndEffector>,
}

/// A named set of joints.
#[derive(Clone, Debug)]
pub struct Group {
    /// Its name.
    pub name: String,
    /// Its joints that move, with those of its links, chains and subgroups.
    pub joints: BTreeSet<usize>,
}

/// Named values for some joints.
#[derive(Clone, Debug)]
pub struct GroupState {
    /// Its name.
    pub name: String,
    /// Each joint, with its value.
    pub values: Vec<(usize, f64)>,
}

/// A hand or a tool.
#[derive(Clone, Debug)]
pub struct EndEffector {
    /// Its name.
    pub name: String,
    /// The link that it is mounted on.
    pub link: usize,
    /// The group that moves it, if the SRDF says.
    pub parent_group: Option<String>,
}

impl Semantics {
    pub(super) fn read(robot: Element, model: &Model) -> Self {
        let name = |tag: Element| Some(tag.0.attribute("name")?.to_owned());
        let group = |tag| Some(Group { name: name(tag)?, joints: joints_of(tag, robot, model) });
        let state = |tag: Element| {
            let value = |it: Element| Some((model.joint_named(&name(it)?)?, it.numbers::<1>("value").ok()?[0]));
            Some(GroupState { name: name(tag)?, values: tag.children("joint").filter_map(value).collect() })
        };
        let end_effector = |tag: Element| {
            let (link, group) = (model.link_named(tag.0.attribute("parent_link")?)?, tag.0.attribute("parent_group"));
            Some(EndEffector { name: name(tag)?, link, parent_group: group.map(String::from) })
        };
        Self {
            groups: robot.children("group").filter_map(group).collect(),
            states: robot.children("group_state").filter_map(state).collect(),
            end_effectors: robot.children("end_effector").filter_map(end_effector).collect(),
        }
    }
}

fn joints_of(group: Element, robot: Element, model: &Model) -> BTreeSet<usize> {
    let (mut joints, mut seen, mut pending) = (BTreeSet::new(), BTreeSet::new(), vec![group]);
    while let Some(group) = pending.pop() {
        for member in group.elements() {
            let name = member.0.attribute("name").unwrap_or_default();
            let above = |key| Some(model.moving_ancestors(model.link_named(member.0.attribute(key)?)?));
            match member.tag() {
                "joint" => joints.extend(model.joint_named(name)),
                "link" => joints.extend(model.link_named(name).and_then(|link| link.checked_sub(1))),
                "chain" => {
                    let (base, tip) = above("base_link").zip(above("tip_link")).unwrap_or_default();
                    joints.extend(tip.into_iter().filter(|joint| !base.contains(joint)));
                }
                "group" if seen.insert(name) => {
                    pending.extend(robot.children("group").find(|other| other.0.attribute("name") == Some(name)));
                }
                _ => {}
            }
        }
    }
    joints.retain(|&joint| model.joints[joint].kind != JointKind::Fixed);
    joints
}
