//! The robot's links, joints and servos.

use tampr_plan::export::{Driver, SQUEEZE, robot_of};
use tampr_robot::JointKind;
use tampr_robot::math::Vector;
use tampr_scene::Fingers;

use super::xml::Element;
use super::{Model, SOLID, STAND, geom, inertial, joint};

/// The stiffness of a planned joint's servo, in N m per radian or N per metre.
const TURNING_STIFFNESS: f64 = 3e4;
const SLIDING_STIFFNESS: f64 = 3e5;
/// A planned joint's damping as a share of its stiffness, in seconds. The fingers have less.
const DAMPING: f64 = 0.05;
const FINGER_DAMPING: f64 = 0.02;
/// A rotor's inertia as a share of its servo's stiffness, in seconds squared. Contacts are solved with no regard to
/// damping, so a joint that is light for its damping would let loads creep.
const ARMATURE: f64 = 1e-4;
/// What each finger presses with, in newtons.
const GRIP_FORCE: f64 = 40.0;
/// The hand is of rubber, which also resists twisting.
const HAND_FRICTION: &str = "1 0.005 0";
const TOOL_RADIUS: f64 = 0.001;
const ROBOT_BITS: usize = 29;

impl Model<'_> {
    pub(super) fn robot(&mut self) -> Element {
        let model = self.linkage.model;
        let mut links = Vec::from_iter((0..model.links().len()).map(|link| self.link(link)));
        while let [_, .., _] = links[..] {
            let parent = model.joints()[links.len() - 2].parent;
            let child = links.pop();
            links[parent].children.extend(child);
        }
        links.remove(0)
    }

    /// Each servo with its first target.
    pub(super) fn servos(&self) -> Vec<(Element, f64)> {
        let servo = |name: &str, stiffness: f64, damping: f64| {
            let servo = Element::new("position").set("name", name).set("joint", name);
            servo.numbers("kp", [stiffness]).numbers("kv", [stiffness * damping])
        };
        let planned = self.scene.joints().into_iter().zip(self.scene.robot().start()).enumerate();
        let planned = planned
            .map(|(index, (name, start))| (servo(&name, self.stiffness(Driver::Planned(index)), DAMPING), start));
        let fingers =
            self.scene.rigs.iter().zip(&self.state.grippers).enumerate().filter_map(|(index, (rig, state))| {
                let fingers = rig.fingers.as_ref()?;
                let (closed, force) = (fingers.value_at(0.0), GRIP_FORCE * gap_per_unit(fingers));
                let servo = servo(&fingers.joint, self.stiffness(Driver::Fingers(index)), FINGER_DAMPING)
                    .numbers("forcerange", [-force, force])
                    .numbers("ctrlrange", {
                        let ends = [closed, fingers.open(), fingers.start];
                        [f64::min, f64::max].map(|pick| ends.into_iter().reduce(pick).unwrap_or(closed))
                    });
                let squeezing = state.attached.map(|_| fingers.value_at(fingers.width_at(state.fingers) - SQUEEZE));
                Some((servo, squeezing.unwrap_or(state.fingers)))
            });
        planned.chain(fingers).collect()
    }

    /// Ties each mimic joint to its leader.
    pub(super) fn gearing(&self) -> Vec<Element> {
        let joints = self.linkage.model.joints();
        let drives = self.linkage.drives.iter().enumerate();
        let followers = drives.filter(|&(index, drive)| drive.leader != index && self.moves(index));
        let tie = followers.map(|(index, drive)| {
            let tie = Element::new("joint").set("joint1", &joints[index].name);
            tie.set("joint2", &joints[drive.leader].name).numbers("polycoef", [0.0, drive.multiplier, 0.0, 0.0, 0.0])
        });
        tie.collect()
    }

    fn link(&mut self, index: usize) -> Element {
        let (link, scene) = (&self.linkage.model.links()[index], self.scene);
        let (kinematics, pose) = (scene.kinematics(), self.linkage.pose(index, &self.state));
        // As on a real arm, the controller knows the weight of the links, but not of the load.
        let mut body = Element::new("body").set("name", format!("link:{}", link.name)).at(&pose).set("gravcomp", 1);
        body.children.extend(link.inertia.as_ref().map(inertial));

        let servoed = |name: &str, slides, axis, start, driver| {
            joint(name, slides, axis, start).numbers("armature", [ARMATURE * self.stiffness(driver)])
        };
        if let Some(own) = index.checked_sub(1).filter(|&joint| self.moves(joint)) {
            let (joint, drive) = (&self.linkage.model.joints()[own], &self.linkage.drives[own]);
            let slides = joint.kind == JointKind::Prismatic;
            let element = servoed(&joint.name, slides, joint.axis, drive.value(&self.state), drive.driver);
            // A joint that follows another is bounded by that one.
            let is_bounded = drive.leader == own && joint.limits[0].is_finite() && joint.limits[0] < joint.limits[1];
            body.children.push(if is_bounded { element.numbers("range", joint.limits) } else { element });
        }
        for variable in (0..kinematics.base_joints()).filter(|_| index == 0) {
            let (name, start) = (&kinematics.variables()[variable].name, scene.robot().start()[variable]);
            let axis = pose.inverse_transform_vector(&Vector::ith(variable, 1.0));
            body.children.push(servoed(name, variable < 2, axis, start, Driver::Planned(variable)));
        }

        let mounting = kinematics.link(index);
        let tools = Vec::from_iter(scene.rigs.iter().enumerate().filter(|(_, rig)| rig.tool.frame == mounting.frame));
        let robots = tampr_plan::export::robots(scene);
        let robot = robot_of(&link.name, &robots).0.and_then(|name| robots.iter().position(|it| it == name));
        let bit = 4 << (robot.unwrap_or(0) % ROBOT_BITS);
        let mut blank = geom(self.linkage.color(index), 1.0, [bit, SOLID | i32::MAX & !(bit | STAND)]);
        if !tools.is_empty() {
            blank = blank.set("friction", HAND_FRICTION).set("condim", 4);
        }
        for part in &link.parts {
            body.children.extend(self.geoms(part, &blank, !tools.is_empty()));
        }
        let is_first_of_frame = (0..index).all(|earlier| kinematics.link(earlier).frame != mounting.frame);
        for (gripper, rig) in tools.into_iter().filter(|_| is_first_of_frame) {
            let marker = geom([1.0, 0.0, 0.0], 1.0, [0, 0]).set("name", format!("tool{gripper}")).set("group", 3);
            body.children.push(marker.at(&mounting.offset.inv_mul(&rig.tool.offset)).set("size", TOOL_RADIUS));
        }
        body.with(self.cameras(Some(&link.name)))
    }

    /// Whether a joint of the model is one in MuJoCo too. A locked one is built in.
    fn moves(&self, joint: usize) -> bool {
        self.linkage.model.joints()[joint].kind != JointKind::Fixed
            && !matches!(self.linkage.drives[joint].driver, Driver::Locked(_))
    }

    fn stiffness(&self, driver: Driver) -> f64 {
        let (model, kinematics) = (self.linkage.model, self.scene.kinematics());
        let slides = |variable: usize| match variable < kinematics.base_joints() {
            true => variable < 2,
            false => (model.joint_named(&kinematics.variables()[variable].name))
                .is_some_and(|joint| model.joints()[joint].kind == JointKind::Prismatic),
        };
        match driver {
            Driver::Planned(variable) if slides(variable) => SLIDING_STIFFNESS,
            // Fingers that aim at a narrower gap than the body's just reach their full force.
            Driver::Fingers(gripper) => self.scene.rigs[gripper]
                .fingers
                .as_ref()
                .map_or(0.0, |it| GRIP_FORCE * gap_per_unit(it).powi(2) / SQUEEZE),
            _ => TURNING_STIFFNESS,
        }
    }
}

/// How much the gap between the fingers changes, on average, as their joint moves by one.
fn gap_per_unit(fingers: &Fingers) -> f64 {
    let (closed, open) = (fingers.value_at(0.0), fingers.open());
    ((fingers.width_at(open) - fingers.width_at(closed)) / (open - closed)).abs()
}
