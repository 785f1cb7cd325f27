//! What moves each joint of a robot's model.

use tampr_scene::Scene;

use crate::WorldState;

/// How a joint of the robot's model gets its value.
#[derive(Clone, Copy, Debug)]
pub struct Drive {
    /// What it follows.
    pub driver: Driver,
    /// The index of the model's joint that it mimics, or else its own.
    pub leader: usize,
    /// How far it moves as that moves by one.
    pub multiplier: f64,
    offset: f64,
}

/// What sets the value of a joint that mimics no other.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Driver {
    /// The planned joint with this index.
    Planned(usize),
    /// The fingers of the gripper with this index.
    Fingers(usize),
    /// Nothing: it stays at this value.
    Locked(f64),
}

impl Drive {
    /// The drive of the model's joint with this index.
    pub fn of(scene: &Scene, joint: usize) -> Self {
        let robot = scene.robot();
        let of_fingers = scene.rigs.iter().enumerate().find_map(|(gripper, rig)| {
            let (fingers, mimic) = rig.fingers.as_ref().map(|fingers| (fingers, fingers.model.drive(joint)))?;
            (fingers.model.joints()[mimic.joint].name == fingers.joint).then_some((Driver::Fingers(gripper), mimic))
        });
        let (driver, mimic) = of_fingers.unwrap_or_else(|| {
            let mimic = robot.model.drive(joint);
            let leader = &robot.model.joints()[mimic.joint].name;
            let planned = robot.kinematics().variables().iter().position(|variable| variable.name == *leader);
            (planned.map_or(Driver::Locked(robot.joint_values[mimic.joint]), Driver::Planned), mimic)
        });
        Self { driver, leader: mimic.joint, multiplier: mimic.multiplier, offset: mimic.offset }
    }

    /// The joint's value in a state.
    pub fn value(&self, state: &WorldState) -> f64 {
        self.follow(match self.driver {
            Driver::Planned(joint) => state.config[joint],
            Driver::Fingers(gripper) => state.grippers[gripper].fingers,
            Driver::Locked(value) => value,
        })
    }

    /// The joint's value when its leader has this one.
    pub fn follow(&self, leader: f64) -> f64 {
        self.multiplier * leader + self.offset
    }
}
