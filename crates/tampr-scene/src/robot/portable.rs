//! The built-in robots, spelled out for programs that do not have them built in.

use std::collections::BTreeMap;

use tampr_robot::math::Vector;

use super::{Grip, Robot};

/// A built-in robot as a user would describe their own.
#[derive(Clone, Debug)]
pub struct PortableRobot {
    /// The text of its URDF.
    pub urdf: &'static str,
    /// The `gripper`, `start` and `locked` lines of a scene's `[robot]` table.
    pub entries: String,
    /// The robot itself.
    pub robot: Robot,
}

impl PortableRobot {
    /// The robot that a scene means by `builtin = name`.
    pub fn named(name: &str) -> Option<Self> {
        let (robot, urdf) = match name {
            "arm" => (Robot::arm(), include_str!("../../robots/arm.urdf")),
            "mobile-base" => (Robot::mobile_base(), include_str!("../../robots/mobile-base.urdf")),
            "mobile-manipulator" => (Robot::mobile_manipulator(), include_str!("../../robots/mobile-manipulator.urdf")),
            _ => return None,
        };
        let gripper = robot.gripper.as_ref()?;
        let kind = match gripper.grip {
            Grip::Contact => "\"contact\"".to_owned(),
            Grip::Parallel { closing, opening } => {
                format!("\"parallel\", closing = {:?}, opening = {opening:?}", axis_name(closing))
            }
        };
        let entries = format!(
            "gripper = {{ kind = {kind}, link = {:?}, approach = {:?} }}\nstart = {}\nlocked = {}\n",
            gripper.link,
            axis_name(gripper.approach),
            inline_table(&robot.start),
            inline_table(&robot.locked)
        );
        Some(Self { urdf, entries, robot })
    }
}

pub(super) fn axis_name(direction: Vector) -> String {
    let axis = direction.iamax();
    format!("{}{}", if direction[axis] > 0.0 { '+' } else { '-' }, ['x', 'y', 'z'][axis])
}

fn inline_table(values: &BTreeMap<String, f64>) -> String {
    let entries: Vec<String> = values.iter().map(|(joint, value)| format!("{joint} = {value:?}")).collect();
    format!("{{ {} }}", entries.join(", "))
}
