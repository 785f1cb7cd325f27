//! One gripper of a scene with several, and the joints that move it.

use std::sync::Arc;

use rand::{RngExt, SeedableRng};
use tampr_collision::Placed;
use tampr_robot::math::Vector;
use tampr_robot::{BASE_JOINTS, Config, InputError};

use super::{PreparedRobot, Rig, Robot, Stance};
use crate::fault::Fault;

const REACH_SAMPLES: usize = 256;

/// One of several grippers, and the joints that move it.
#[derive(Clone, Debug)]
pub struct Arm {
    /// What a step's `gripper` calls it.
    pub name: String,
    /// The index of its robot. Several arms may have one.
    pub robot: usize,
    /// Its robot as though that had no other arm.
    pub rig: Rig,
    /// For each joint of that, its place among the scene's joints.
    pub columns: Vec<usize>,
    /// How many of the first of those move other arms too, as a torso or a base does.
    pub shared: usize,
    /// The centre of the space that the tool can reach, in the frame of the last shared joint or of a mobile base.
    pub shoulder: Vector,
    /// The furthest that the tool was seen from there.
    pub reach: f64,
    /// The description that `rig` was made from.
    alone: Robot,
    /// The same with the other arms' shapes.
    laden: Robot,
}

impl Robot {
    /// The arms of a robot, whose names and joints begin with `prefix`, and the robot as a whole. Their `columns` count
    /// from that robot's first joint.
    pub(super) fn arms(mut self, prefix: &str, index: usize) -> Result<(Vec<Arm>, Arc<PreparedRobot>), Fault> {
        let grippers = std::mem::take(&mut self.named_grippers);
        if grippers.is_empty() {
            let rig = self.rig()?;
            let (whole, name) = (rig.robot.clone(), self.name.clone().unwrap_or_default());
            return Ok((vec![Arm::new((name, index), rig, &whole, 0, [self.clone(), self])], whole));
        }
        // Each gripper may need a stem, and every arm has to know of those of the others.
        let mut rigs = Vec::<Rig>::new();
        for (number, (_, gripper)) in grippers.iter().enumerate() {
            let rig = self.clone().gripper(gripper.clone()).rig().map_err(|fault| fault.within("gripper", number))?;
            (self.model, self.known_forms) = ((*rig.robot.model).clone(), rig.robot.shapes.forms().to_vec());
            self.links_with_parts.extend(self.model.link_named(&gripper.link));
            rigs.push(rig);
        }
        let whole = rigs[rigs.len() - 1].robot.clone();
        let chains = Vec::from_iter(grippers.iter().map(|(_, gripper)| {
            let above = self.model.joints_above(self.model.link_named(&gripper.link).unwrap_or_default());
            Vec::from_iter(above.filter(|joint| whole.planned.contains(joint)))
        }));
        let is_shared = |joint: &usize| chains.iter().filter(|chain| chain.contains(joint)).count() > 1;

        let mut arms = Vec::new();
        for (number, (name, gripper)) in grippers.iter().enumerate() {
            if chains[number].iter().all(is_shared) {
                let message = format!("every joint that moves the gripper `{name}` moves another gripper too");
                return Err(Fault::new(message).under(number).under("gripper"));
            }
            let mut laden = self.clone().gripper(gripper.clone());
            for &joint in whole.planned.iter().filter(|joint| !chains[number].contains(joint)) {
                laden.hold(&self.model.joints()[joint].name, whole.joint_values[joint]);
            }
            let mut alone = laden.clone();
            chains
                .iter()
                .flatten()
                .filter(|it| !chains[number].contains(it))
                .for_each(|&it| alone.model.strip_beyond(it));
            let shared = whole.kinematics().base_joints() + chains[number].iter().filter(|it| is_shared(it)).count();
            arms.push(Arm::new((format!("{prefix}{name}"), index), alone.rig()?, &whole, shared, [alone, laden]));
        }
        Ok((arms, whole))
    }

    /// Its one gripper, prepared.
    pub(crate) fn rig(&self) -> Result<Rig, Fault> {
        let gripper = self.gripper.clone().ok_or_else(|| Fault::new("a robot from a URDF needs a `gripper`"))?;
        gripper.validate().map_err(|fault| fault.under("gripper"))?;
        Rig::new(Arc::new(self.resolve_usable()?), gripper)
    }

    /// Stops planning a joint, and keeps it at a value.
    fn hold(&mut self, joint: &str, value: f64) {
        for entries in [&mut self.start, &mut self.velocities, &mut self.accelerations, &mut self.jerks] {
            entries.remove(joint);
        }
        if self.model.joint_named(joint).is_some() {
            self.locked.insert(joint.to_owned(), value);
        }
    }
}

impl Arm {
    fn new(
        (name, robot): (String, usize),
        rig: Rig,
        whole: &PreparedRobot,
        shared: usize,
        [alone, laden]: [Robot; 2],
    ) -> Self {
        let all = whole.joints();
        let columns = rig.robot.joints().into_iter().filter_map(|own| all.iter().position(|it| *it == own)).collect();
        let (shoulder, reach) = workspace(&rig, shared);
        Self { name, robot, rig, columns, shared, shoulder, reach, alone, laden }
    }

    /// Its own configuration, given the scene's.
    pub fn config(&self, whole: &[f64]) -> Config {
        self.rig.robot.config_in_team(whole, &self.columns)
    }

    /// Its links as an obstacle to `other`, given the scene's configuration and its own fingers' value.
    pub fn obstacle_to(&self, other: &Self, whole: &[f64], fingers: f64) -> Placed {
        let shapes = self.rig.with_fingers_at(self.rig.robot.shapes.clone(), fingers);
        shapes.links_from(if self.robot == other.robot { self.shared + 1 } else { 0 }, &self.config(whole))
    }

    /// Where its shoulder is, given the scene's configuration.
    pub fn shoulder_in(&self, whole: &[f64]) -> Vector {
        let kinematics = self.rig.kinematics();
        kinematics.frames(&self.config(whole))[self.shared.max(kinematics.base_joints())]
            .apply(self.shoulder.into())
            .into()
    }

    /// The arm with its shared joints held where they are, so that the other arms can move meanwhile.
    pub fn with_shared_joints_held(&self, whole: &[f64]) -> Result<Rig, InputError> {
        let (mut robot, names) = (self.alone.clone(), self.rig.robot.joints());
        names.iter().zip(&self.columns).take(self.shared).for_each(|(name, &column)| robot.hold(name, whole[column]));
        if let Stance::Mobile { .. } = robot.stance {
            let [x, y, yaw] = [0, 1, 2].map(|joint| whole[self.columns[joint]]);
            debug_assert_eq!(names[..3], BASE_JOINTS);
            (robot.stance, robot.rolls) = (Stance::Mounted { position: [x, y, 0.0], rpy: [0.0, 0.0, yaw] }, false);
        }
        Ok(robot.rig()?)
    }

    /// The arm with its shared joints, which carry the `others` along as they are. Each has its fingers' value.
    pub fn carrying<'a>(
        &self,
        others: impl Iterator<Item = (&'a Self, f64)>,
        whole: &[f64],
    ) -> Result<Rig, InputError> {
        let mut robot = self.laden.clone();
        for (other, value) in others {
            let own =
                other.rig.robot.joints().into_iter().zip(&other.columns).filter(|(_, it)| !self.columns.contains(it));
            own.for_each(|(name, &column)| robot.hold(&name, whole[column]));
            let Some(fingers) = &other.rig.fingers else { continue };
            for (index, joint) in fingers.model.joints().iter().enumerate() {
                joint
                    .mimic
                    .filter(|_| robot.model.joints()[index].mimic.is_none())
                    .inspect(|&it| robot.model.couple(index, it));
            }
            robot.hold(&fingers.joint, value);
        }
        Ok(robot.rig()?)
    }
}

/// The centre and the radius of the space that a tool was seen in. It is in the frame after the `shared` joints and a base's.
fn workspace(rig: &Rig, shared: usize) -> (Vector, f64) {
    let (kinematics, base) = (rig.kinematics(), rig.kinematics().base_joints().max(shared));
    let (centre, _) = kinematics.levers(rig.tool.frame, rig.tool.offset.translation.vector, 0.0, base).range();
    let mut rng = rand::rngs::Xoshiro256PlusPlus::seed_from_u64(0);
    let distances = (0..REACH_SAMPLES).map(|_| {
        let values = kinematics.variables().iter().enumerate().map(|(joint, variable)| {
            let [low, high] = variable.span_around(variable.clamp(0.0));
            if joint < base { 0.0 } else { rng.random_range(low..=high) }
        });
        let config: Config = values.collect();
        (rig.tool_pose(&config).translation.vector
            - Vector::from(kinematics.frames(&config)[base].apply(centre.into())))
        .norm()
    });
    (centre, distances.fold(0.0, f64::max))
}
