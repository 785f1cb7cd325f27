//! Finds the joints that move a gripper's fingers.

use tampr_robot::math::{Pose, Vector};
use tampr_robot::{JointKind, Kinematics, Model, Mounting};

use crate::fault::{Fault, unknown};
use crate::robot::PreparedRobot;

/// A joint that moves its links less than this towards the tool point is no finger's.
const LEAST_TRAVEL: f64 = 0.002;

/// The links that move as one with the tool while only the planned joints move.
pub(super) struct Hand<'a> {
    pub(super) robot: &'a PreparedRobot,
    pub(super) model: &'a Model,
    pub(super) tool: Mounting,
    pub(super) closing: Vector,
}

impl Hand<'_> {
    /// The joints of the hand that bring links towards the tool point, each with its closed and its open value.
    pub(super) fn finger_joints(&self, tool_link: usize) -> Vec<(usize, [f64; 2])> {
        let (joints, kinematics) = (self.model.joints(), self.robot.kinematics());
        let above =
            |link: usize| std::iter::successors(link.checked_sub(1), |&joint| joints[joint].parent.checked_sub(1));
        let mut found: Vec<(usize, [f64; 2])> = Vec::new();
        for (index, joint) in joints.iter().enumerate() {
            let is_in_hand =
                [joint.parent, index + 1].iter().all(|&link| kinematics.link(link).frame == self.tool.frame);
            let is_free = joint.kind != JointKind::Fixed && joint.mimic.is_none() && joint.limits[0].is_finite();
            // A wrist that is locked carries the tool, and the outer joint of a finger is not what closes it.
            let is_other =
                above(tool_link).any(|it| it == index) || above(joint.parent).any(|it| found.iter().any(|f| f.0 == it));
            if is_in_hand && is_free && !is_other {
                found.extend(self.closed_and_open(index).map(|ends| (index, ends)));
            }
        }
        found
    }

    /// The ends of a joint's range, with first the one that has its links nearer to the plane between the fingers.
    fn closed_and_open(&self, joint: usize) -> Option<[f64; 2]> {
        let (kinematics, [low, high]) =
            (self.robot.kinematics_with(self.model, joint), self.model.joints()[joint].limits);
        let still = kinematics.link(palm(self.robot.kinematics(), self.model, &self.tool)).frame;
        let in_hand =
            (0..self.model.links().len()).filter(|&it| self.robot.kinematics().link(it).frame == self.tool.frame);
        let moved: Vec<usize> = in_hand.filter(|&link| kinematics.link(link).frame != still).collect();
        let spread = |value: f64| {
            let pose = link_poses(&kinematics, &self.robot.start, &self.tool, value);
            let centres = moved.iter().flat_map(|&link| {
                let pose = pose(link);
                self.robot.shapes.balls(link).into_iter().map(move |(centre, _)| pose.transform_point(&centre.into()))
            });
            // The ball nearest to the tool point is on a pad, whatever the links behind it do.
            centres.map(|centre| centre.coords.norm() + centre.coords.dot(&self.closing).abs()).reduce(f64::min)
        };
        let change = spread(high)? - spread(low)?;
        (change.abs() >= LEAST_TRAVEL).then_some(if change > 0.0 { [low, high] } else { [high, low] })
    }
}

/// The first link that moves as one with the tool.
pub(super) fn palm(kinematics: &Kinematics, model: &Model, tool: &Mounting) -> usize {
    (0..model.links().len()).find(|&link| kinematics.link(link).frame == tool.frame).unwrap_or_default()
}

/// Gives each link's pose in the tool's frame. The last variable of `kinematics` is a finger joint, which is at `value`.
pub(super) fn link_poses<'a>(
    kinematics: &'a Kinematics,
    planned: &[f64],
    tool: &Mounting,
    value: f64,
) -> impl Fn(usize) -> Pose + use<'a> {
    let frames = kinematics.frames(&planned.iter().copied().chain([value]).collect::<tampr_robot::Config>());
    let from_world = (Pose::from(frames[tool.frame]) * tool.offset).inverse();
    move |link| from_world * Pose::from(frames[kinematics.link(link).frame]) * kinematics.link(link).offset
}

/// The finger joint that a scene names, which may be one that mimics another.
pub(super) fn named_joint(model: &Model, found: &[(usize, [f64; 2])], name: &str) -> Result<(usize, [f64; 2]), Fault> {
    let names = found.iter().map(|&(joint, _)| model.joints()[joint].name.as_str());
    let index = model.joint_named(name).ok_or_else(|| Fault::new(unknown("joint", name, names)))?;
    if let Some(mimic) = model.joints()[index].mimic {
        return Err(Fault::new(format!("`{name}` mimics `{}`; name that instead", model.joints()[mimic.joint].name)));
    }
    found.iter().copied().find(|&(joint, _)| joint == index).ok_or_else(|| {
        Fault::new(format!(
            "`{name}` does not move fingers towards the tool point, or it is in `start`, where it must not be"
        ))
    })
}
