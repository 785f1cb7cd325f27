//! The robot as a tree of links, which the page poses from the values of a few channels.
//!
//! The *channels* are the planned joints, then the finger joint of each gripper, then the joint of each jointed body.

use tampr_robot::math::{Pose, Vector};
use tampr_robot::{Config, JointKind, Mimic, Model};
use tampr_scene::{Rig, Scene};

/// The links of the robot, and where its tools are on them.
pub(crate) struct LinkTree {
    /// Each comes after its parent. A mobile base adds three at the front, which have nothing to draw.
    pub(crate) links: Vec<Link>,
    /// For each gripper, the link that carries its tool, and the tool's pose on that link.
    pub(crate) tools: Vec<(usize, Pose)>,
    /// The first link with shapes of each robot.
    pub(crate) bases: Vec<usize>,
    /// Whether any robot drives.
    pub(crate) is_mobile: bool,
}

/// A rigid piece of the robot.
#[derive(Default)]
pub(crate) struct Link {
    pub(crate) name: String,
    pub(crate) parent: Option<usize>,
    /// Its pose in the world when the scene starts.
    pub(crate) pose: Pose,
    /// The joint between it and its parent, if that moves.
    pub(crate) joint: Option<Joint>,
    /// Whether it belongs to a gripper.
    pub(crate) is_in_hand: bool,
}

/// A joint that moves in proportion to one channel.
#[derive(Clone, Copy)]
pub(crate) struct Joint {
    pub(crate) channel: usize,
    /// The value of the channel at which the joint adds no motion.
    pub(crate) zero: f64,
    /// The translation or the rotation vector, in the moving frame, for a change of one in the channel.
    pub(crate) rate: Vector,
    pub(crate) slides: bool,
}

impl LinkTree {
    pub(crate) fn new(scene: &Scene) -> Self {
        let (model, base) = (&scene.robot().model, scene.kinematics().base_joints());
        let base_link = |channel: usize| Link {
            parent: channel.checked_sub(1),
            pose: Pose::translation(scene.start[0], scene.start[1], 0.0)
                * Pose::rotation(Vector::z() * if channel == 2 { scene.start[2] } else { 0.0 }),
            joint: Some(Joint {
                channel,
                zero: scene.start[channel],
                rate: Vector::ith(channel, 1.0),
                slides: channel < 2,
            }),
            ..Link::default()
        };
        let link = |index: usize| {
            let (joint, hand) = (index.checked_sub(1), scene.rigs.iter().find(|rig| is_in_hand(rig, index)));
            Link {
                name: model.links()[index].name.clone(),
                parent: joint.map(|joint| base + model.joints()[joint].parent).or(base.checked_sub(1)),
                pose: start_pose(scene, hand, index),
                joint: joint.and_then(|joint| moving_joint(scene, joint)),
                is_in_hand: hand.is_some(),
            }
        };
        let links: Vec<Link> = (0..base).map(base_link).chain((0..model.links().len()).map(link)).collect();
        // The first link of a hand is never a finger, so a body that it carries stays still while the fingers move.
        let tool = |rig: &Rig| {
            let palm = base + (0..model.links().len()).find(|&link| is_in_hand(rig, link)).unwrap_or(0);
            (palm, links[palm].pose.inv_mul(&rig.tool_pose(&scene.start)))
        };
        let is_solid = |link: usize| !model.links()[link].parts.is_empty();
        let is_base =
            |&link: &usize| is_solid(link) && !model.joints_above(link).any(|it| is_solid(model.joints()[it].parent));
        let bases = (0..model.links().len()).filter(is_base).map(|link| base + link).collect();
        let is_mobile = base > 0 || scene.arms.iter().any(|arm| arm.rig.kinematics().is_mobile());
        Self { tools: scene.rigs.iter().map(tool).collect(), bases, is_mobile, links }
    }

    /// The index in the tree of a link of the robot's model.
    pub(crate) fn index_of(scene: &Scene, link: usize) -> usize {
        scene.kinematics().base_joints() + link
    }
}

impl Joint {
    /// The joint of a jointed body, by its index among the scene's.
    pub(crate) fn of_body(scene: &Scene, index: usize) -> Self {
        let (joint, channel) = (&scene.joints[index], scene.start.len() + scene.rigs.len() + index);
        Self { channel, zero: 0.0, rate: joint.axis, slides: joint.slides }
    }
}

fn is_in_hand(rig: &Rig, link: usize) -> bool {
    rig.kinematics().link(link).frame == rig.tool.frame
}

/// A hand with fingers is posed by the kinematics that move them, in which every finger follows the leading one.
fn start_pose(scene: &Scene, hand: Option<&Rig>, link: usize) -> Pose {
    let fingers = hand.and_then(|rig| rig.fingers.as_ref());
    let kinematics = fingers.map_or(scene.kinematics(), |fingers| fingers.moving.kinematics());
    let config: Config = scene.start.iter().copied().chain(fingers.map(|fingers| fingers.start)).collect();
    kinematics.pose(&config, &kinematics.link(link))
}

/// How a joint of the robot's model moves, if it is a planned joint or a finger joint, or mimics one.
fn moving_joint(scene: &Scene, index: usize) -> Option<Joint> {
    let following = |model: &Model, leader: &str, channel: usize, zero: f64| {
        let joint = &model.joints()[index];
        let mimic = joint.mimic.unwrap_or(Mimic { joint: index, multiplier: 1.0, offset: 0.0 });
        let (rate, slides) = (joint.axis * mimic.multiplier, joint.kind == JointKind::Prismatic);
        (joint.kind != JointKind::Fixed && model.joints()[mimic.joint].name == leader).then_some(Joint {
            channel,
            zero,
            rate,
            slides,
        })
    };
    let mut planned = scene.kinematics().variables().iter().enumerate().skip(scene.kinematics().base_joints());
    planned.find_map(|(channel, it)| following(&scene.robot().model, &it.name, channel, scene.start[channel])).or_else(
        || {
            scene.rigs.iter().zip(scene.start.len()..).find_map(|(rig, channel)| {
                let fingers = rig.fingers.as_ref()?;
                following(&fingers.model, &fingers.joint, channel, fingers.start)
            })
        },
    )
}
