//! Tells the contacts at the start that the format allows from collisions.
//!
//! The format shrinks every body by half a millimetre. The planner is stricter: it uses true shapes, except for a load and
//! for bodies that start in a contact which true shapes would never let it leave.

use std::sync::Arc;

use tampr_collision::{AttachedBody, BodySet, Clearance, Obstacles, Party, audit};
use tampr_robot::Kinematics;
use tampr_robot::math::Pose;

use super::Scene;
use super::measured::depth_in_words;
use crate::Arm;
use crate::fault::Fault;
use crate::geometry::Skin;

/// In metres.
const SUSPECT_DIAMETER: f64 = 50.0;

impl Scene {
    /// Each gripper that starts with a body in it, that body, and its pose in the tool's frame.
    pub fn gripped(&self) -> impl Iterator<Item = (usize, usize, Pose)> {
        let (resumed, held) = (&self.measured.grippers, self.held.filter(|_| self.measured.grippers.is_empty()));
        let grips = resumed.iter().map(|(_, held)| *held).chain([held]).enumerate();
        grips.filter_map(|(gripper, held)| held.map(|(body, grasp)| (gripper, body, grasp)))
    }

    pub(super) fn is_gripped(&self, body: usize) -> bool {
        self.gripped().any(|(_, held, _)| held == body)
    }

    /// What starts in or on a body that is carried, directly or not.
    pub(super) fn carried_in(&self, body: usize) -> Vec<usize> {
        let mut found = indexmap::IndexSet::from([body]);
        let mut next = 0;
        while let Some(&below) = found.get_index(next) {
            found.extend(self.measured.passengers.iter().filter(|pair| pair[1] == below).map(|pair| pair[0]));
            next += 1;
        }
        found.into_iter().skip(1).collect()
    }

    /// Where a body starts, even if that is in a gripper.
    pub fn start_pose(&self, body: usize) -> Pose {
        let held = self.gripped().find(|&(_, held, _)| held == body && body < self.movable_count);
        held.map_or(self.bodies[body].pose, |(gripper, _, grasp)| self.rigs[gripper].tool_pose(&self.start) * grasp)
    }

    /// The robot's shapes, with the fingers where they start.
    pub(super) fn start_shapes(&self) -> Arc<tampr_collision::Robot> {
        let grippers = self.rigs.iter().zip(&self.measured.grippers);
        grippers.fold(self.robot().shapes.clone(), |shapes, (rig, (fingers, _))| rig.with_fingers_at(shapes, *fingers))
    }

    /// Where a link is in a configuration, with the fingers where they start.
    pub(super) fn link_at(&self, link: usize, config: &[f64]) -> Pose {
        let grippers = self.rigs.iter().zip(&self.measured.grippers);
        let mut fingers =
            grippers.filter_map(|(rig, (value, _))| Some((rig.fingers.as_ref()?.moving.kinematics(), *value)));
        let depth = |kinematics: &Kinematics| kinematics.ancestry(kinematics.link(link).frame).count();
        match fingers.find(|(kinematics, _)| depth(kinematics) > depth(self.kinematics())) {
            Some((kinematics, value)) => kinematics.pose(&[config, &[value]].concat(), &kinematics.link(link)),
            None => self.kinematics().pose(config, &self.kinematics().link(link)),
        }
    }

    /// Each movable body that starts in a gripper, and its shapes as a load. An empty robot has one entry, with neither.
    pub(super) fn start_loads(&self, shapes: &tampr_collision::Robot) -> Vec<(Option<usize>, Option<AttachedBody>)> {
        let load = |(gripper, body, grasp): (usize, usize, Pose)| {
            let (shape, pose) = (&self.bodies[body], self.start_pose(body));
            let load = self.rigs[gripper].load(shapes, shape, &shape.form(Skin::Format), &grasp);
            let exemption = self.exemptions.iter().find(|it| it.covers(self, (body, &pose), 1.0));
            (Some(body), Some(exemption.into_iter().fold(load, |load, it| it.excuse(load))))
        };
        let loads = Vec::from_iter(self.gripped().filter(|(_, body, _)| *body < self.movable_count).map(load));
        if loads.is_empty() { vec![(None, None)] } else { loads }
    }

    /// Whether a gripper, or what it holds, starts within `distance` of a body.
    pub fn is_hand_within(&self, gripper: usize, distance: f64) -> bool {
        let (obstacles, hand) = (
            self.obstacles_at_start(Skin::None),
            self.start_shapes().links_from(self.rigs[gripper].tool.frame, &self.start),
        );
        let held = self.gripped().filter(|&(own, body, _)| own == gripper && body < self.movable_count);
        let loads = held.map(|(_, body, _)| self.bodies[body].form(Skin::None).at(&self.start_pose(body)));
        let resting = self.resting_at_start(&obstacles);
        loads.chain([hand]).any(|placed| obstacles.near(&placed, &resting, distance).next().is_some())
    }

    /// Every body where it starts, with a skin taken off.
    pub(super) fn obstacles_at_start(&self, skin: Skin) -> Obstacles {
        Obstacles::new(self.bodies.iter().map(|body| body.form(skin).at(&body.pose)).collect())
    }

    /// The bodies that exist at the start, and that no gripper carries.
    pub(super) fn resting_at_start(&self, obstacles: &Obstacles) -> BodySet {
        let mut resting = obstacles.set_of(0..self.bodies.len());
        let held = self.gripped().map(|(_, body, _)| body).filter(|&body| body < self.movable_count);
        let carried = held.flat_map(|body| self.carried_in(body).into_iter().chain([body]));
        self.conditional_bodies(&self.initial_facts, false).chain(carried).for_each(|absent| resting.remove(absent));
        resting
    }

    /// A collision that no planned joint can change, other than with a body that the robot is set into.
    pub(super) fn rigid_collision(&self, obstacles: &Obstacles, among: &BodySet) -> Option<[Party; 2]> {
        let others = obstacles.set_of(among.ones().filter(|&body| !self.bodies[body].is_mount));
        audit::rigid(&self.start_shapes(), (obstacles, &others))
    }

    /// The skin that each body needs for planning, or the collision that no skin excuses. `exact` has the true shapes.
    pub(super) fn start_skins(&self, exact: &Obstacles) -> Result<Vec<Skin>, Fault> {
        let is_resumed = !self.measured.grippers.is_empty();
        self.held.iter().filter(|_| !is_resumed).try_for_each(|(body, grasp)| self.check_held(*body, grasp))?;
        let (lenient, others) = (self.obstacles_at_start(Skin::Format), self.resting_at_start(exact));
        let (shapes, start) = (self.start_shapes(), &self.start[..]);
        for (held, load) in self.start_loads(&shapes) {
            let within =
                |bodies, clearance: &_| audit::motion(&shapes, load.as_ref(), (bodies, &others), clearance, [start; 2]);
            let collision = || within(&lenient, &Clearance::default()).map(|it| it.parties);
            if let Some(parties) = self.rigid_collision(&lenient, &others).or_else(collision) {
                return Err(self.start_collision(parties, held));
            }
            // A job that is resumed may be in the middle of an approach.
            if let Some(distance) = self.clearance.filter(|&distance| distance > 0.0 && !is_resumed)
                && let Some(collision) = within(exact, &self.clearance_among(exact, distance))
            {
                let [first, second] = collision.parties.map(|party| self.describe(party, held));
                let message = format!("{first} starts closer to {second} than the `clearance`");
                return Err(Fault::new(message).under("clearance"));
            }
        }
        let (skins, touching) = self.contacts(exact);
        match touching.into_iter().find(|&[other, body]| lenient.body(body).is_within(lenient.body(other), 0.0)) {
            Some(pair) => Err(self.start_collision(pair.map(Party::Body), None)),
            None => Ok(skins),
        }
    }

    /// The same scene with the skins that its start needs. That start comes from a plan, so it is taken on trust.
    pub fn with_skins(self) -> Self {
        Self { skins: self.contacts(&self.obstacles_at_start(Skin::None)).0, ..self }
    }

    /// The skin that each body needs, and the pairs of bodies that overlap.
    pub(super) fn contacts(&self, exact: &Obstacles) -> (Vec<Skin>, Vec<[usize; 2]>) {
        let (mut skins, mut pairs) = (vec![Skin::None; self.bodies.len()], Vec::new());
        let (shapes, start, strict) = (self.start_shapes(), &self.start[..], self.obstacles_at_start(Skin::Start));
        let mut resting = self.resting_at_start(exact);
        let (mut others, touching) =
            (resting.clone(), Clearance { distance: Skin::Load.metres(), ..Clearance::default() });
        for (_, load) in self.start_loads(&shapes) {
            let contact = |among: &_| audit::motion(&shapes, load.as_ref(), (exact, among), &touching, [start; 2]);
            while let Some(Party::Body(body)) = contact(&others).map(|collision| collision.parties[1]) {
                skins[body] = Skin::Format;
                others.remove(body);
            }
        }
        for body in Vec::from_iter(resting.ones().take_while(|&body| body < self.posed_count())) {
            resting.remove(body);
            let exempt = self.joint_of(body).map_or(&[][..], |joint| &self.joints[joint].exempt);
            let holders = self.holders_at(&self.bodies[body].pose);
            let is_checked = |other: &usize| !exempt.contains(other) && !holders.contains(other);
            for other in strict.near(strict.body(body), &resting, 0.0).filter(is_checked) {
                (skins[body], skins[other]) = (Skin::Format, Skin::Format);
                pairs.push([other, body]);
            }
        }
        (skins, pairs)
    }

    fn check_held(&self, body: usize, grasp: &Pose) -> Result<(), Fault> {
        let (shape, start) = (&self.bodies[body], &self.start);
        let load = self.rig().load(&self.robot().shapes, shape, &shape.form(Skin::Format), grasp);
        // A load is never tested against the links that hold it, since they cannot move against each other.
        let placed = Obstacles::new(vec![shape.form(Skin::Format).at(&(self.rig().tool_pose(start) * grasp))]);
        let is_in_hand = audit::motion(
            &self.robot().shapes,
            None,
            (&placed, &placed.set_of([0])),
            &Clearance::default(),
            [start; 2],
        )
        .is_some();
        let cause = match self.rig().grip(shape, &grasp.inverse()) {
            Err(cause) => cause,
            Ok(_) if is_in_hand => "it would be inside the robot",
            Ok(_) if load.spill(self.kinematics(), &[&start[..]; 2], [0.0; 2]).is_some() => "it is not upright",
            Ok(_) => return Ok(()),
        };
        let message = format!("`{}` cannot start `held` at this pose in the tool's frame: {cause}", shape.name);
        Err(Fault::new(message).under("held").under(body).under("movable"))
    }

    /// With several robots: the name of the one that a link belongs to, and one of its arms.
    fn robot_with(&self, party: Party) -> Option<(&str, &Arm)> {
        let Party::Link(link) = party else { return None };
        let (name, _) = self.robot().link_names[link].split_once('/')?;
        Some((name, self.arms.iter().find(|arm| arm.name.split('/').next() == Some(name))?))
    }

    fn start_collision(&self, parties: [Party; 2], held: Option<usize>) -> Fault {
        let [first, second] = parties.map(|party| self.describe(party, held));
        if let [Some((own, arm)), Some((other, theirs))] = parties.map(|party| self.robot_with(party))
            && own != other
        {
            let apart = 1e3 * (arm.shoulder_in(&self.start) - theirs.shoulder_in(&self.start)).norm();
            let message = format!(
                "the robots `{own}` and `{other}` collide at the start, with their shoulders {apart:.0} mm apart: {first} meets {second}; change the `position` or the `start` of one"
            );
            return Fault::new(message).under("position").under(arm.robot.max(theirs.robot)).under("robot");
        }
        let hint = match parties {
            [_, Party::Body(body)] if self.bodies[body].diameter() > SUSPECT_DIAMETER => {
                format!("; {second} is {:.0} m across, so perhaps it is in millimetres", self.bodies[body].diameter())
            }
            [Party::Link(link), Party::Body(_)] if self.kinematics().link(link).frame == 0 => {
                "; if the robot stands on it, raise the robot's `position` until they part, or make that a `mount`"
                    .to_owned()
            }
            [Party::Body(other), Party::Body(body)] if self.joint_of(body).is_some() => {
                format!("; if they are made to overlap, add `may_touch = [\"{}\"]`", self.bodies[other].name)
            }
            _ => String::new(),
        };
        let inferred = parties.iter().find_map(|party| match *party {
            Party::Link(link) => self.robot().inferred_shape_hint(link),
            _ => None,
        });
        let [other, own] = parties.map(|party| self.moving_part(party, held, &self.start));
        let depth =
            own.zip(other).and_then(|(own, (form, pose))| depth_in_words((&own.0, &own.1), (&form.at(&pose), &pose)));
        let depth = depth.map(|depth| format!(": {second} would have to move {depth}"));
        let hint = depth.unwrap_or_default() + &hint + &inferred.unwrap_or_default();
        let fault = Fault::new(format!("{first} and {second} collide at the start{hint}"));
        match parties[1] {
            Party::Body(body) if body < self.movable_count => fault.under("position").under(body).under("movable"),
            Party::Body(body) if !self.is_fixed(body) => {
                fault.under("position").under(body - self.movable_count).under("jointed")
            }
            Party::Body(body) => fault.under("position").under(body - self.posed_count()).under("fixed"),
            _ if self.robot().has_srdf || parties[0] == Party::Load => fault.under("start").under("robot"),
            _ => Fault::new(format!("{}; if they may touch, list them in an `srdf`", fault.message))
                .under("start")
                .under("robot"),
        }
    }
}
