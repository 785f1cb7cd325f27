//! Tells the contacts at the start that the format allows from collisions.
//!
//! The format shrinks every body by half a millimetre. The planner is stricter: it uses true shapes, except for a load and
//! for bodies that start in a contact which true shapes would never let it leave.

use std::sync::Arc;

use tampr_collision::{AttachedBody, Clearance, Obstacles, Party, audit};
use tampr_robot::math::Pose;

use super::Scene;
use crate::fault::Fault;
use crate::geometry::Skin;

/// In metres.
const SUSPECT_DIAMETER: f64 = 50.0;

impl Scene {
    /// Where a body starts, even if that is in the gripper.
    pub fn start_pose(&self, body: usize) -> Pose {
        let held = self.held.filter(|(held, _)| *held == body);
        held.map_or(self.bodies[body].pose, |(_, grasp)| self.rig().tool_pose(&self.start) * grasp)
    }

    /// The robot's shapes, with the fingers where they start.
    pub(super) fn start_shapes(&self) -> Arc<tampr_collision::Robot> {
        self.robot().shapes.clone()
    }

    /// Every body where it starts, with a skin taken off.
    pub(super) fn obstacles_at_start(&self, skin: Skin) -> Obstacles {
        Obstacles::new(self.bodies.iter().map(|body| body.form(skin).at(&body.pose)).collect())
    }

    /// The skin that each body needs for planning, or the collision that no skin excuses. `exact` has the true shapes.
    pub(super) fn settle_start(&self, exact: &Obstacles) -> Result<Vec<Skin>, Fault> {
        let [strict, lenient] = [Skin::Start, Skin::Format].map(|skin| self.obstacles_at_start(skin));
        let mut skins = vec![Skin::None; self.bodies.len()];
        let mut others = strict.set_of(0..self.bodies.len());
        let (robot, start, held) = (&self.robot().shapes, &self.start, self.held.map(|(body, _)| body));
        self.conditional_bodies(&self.initial_facts, false).chain(held).for_each(|absent| others.remove(absent));
        let mut resting = others.clone();
        let load = self.held.map(|(body, grasp)| self.held_load(body, &grasp)).transpose()?;

        let collision = audit::motion(robot, load.as_ref(), (&lenient, &others), &Clearance::default(), [start; 2]);
        if let Some(parties) = audit::rigid(robot, (&lenient, &others)).or(collision.map(|it| it.parties)) {
            return Err(self.start_collision(parties));
        }
        let within =
            |among: &_, clearance: &_| audit::motion(robot, load.as_ref(), (exact, among), clearance, [start; 2]);
        if let Some(distance) = self.clearance.filter(|&distance| distance > 0.0)
            && let Some(collision) = within(&others, &self.clearance_among(exact, distance))
        {
            let [first, second] = collision.parties.map(|party| self.describe(party, self.held.map(|(body, _)| body)));
            return Err(
                Fault::new(format!("{first} starts closer to {second} than the `clearance`")).under("clearance")
            );
        }
        let touching = Clearance { distance: Skin::Load.metres(), ..Clearance::default() };
        while let Some(Party::Body(body)) = within(&others, &touching).map(|collision| collision.parties[1]) {
            skins[body] = Skin::Format;
            others.remove(body);
        }

        for body in (0..self.posed_count()).filter(|&body| Some(body) != held) {
            resting.remove(body);
            let exempt = self.joint_of(body).map_or(&[][..], |joint| &self.joints[joint].exempt);
            let holders = self.holders_at(&self.bodies[body].pose);
            let is_checked = |other: &usize| !exempt.contains(other) && !holders.contains(other);
            for other in strict.near(strict.body(body), &resting, 0.0).filter(is_checked) {
                if lenient.body(body).is_within(lenient.body(other), 0.0) {
                    return Err(self.start_collision([Party::Body(other), Party::Body(body)]));
                }
                (skins[body], skins[other]) = (Skin::Format, Skin::Format);
            }
        }
        Ok(skins)
    }

    fn held_load(&self, body: usize, grasp: &Pose) -> Result<AttachedBody, Fault> {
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
            Ok(_) => return Ok(load),
        };
        let message = format!("`{}` cannot start `held` at this pose in the tool's frame: {cause}", shape.name);
        Err(Fault::new(message).under("held").under(body).under("movable"))
    }

    fn start_collision(&self, parties: [Party; 2]) -> Fault {
        let [first, second] = parties.map(|party| self.describe(party, self.held.map(|(body, _)| body)));
        let hint = match parties {
            [_, Party::Body(body)] if self.bodies[body].diameter() > SUSPECT_DIAMETER => {
                format!("; {second} is {:.0} m across, so perhaps it is in millimetres", self.bodies[body].diameter())
            }
            [Party::Link(link), Party::Body(_)] if self.kinematics().link(link).frame == 0 => {
                "; if the robot stands on it, raise the robot's `position` until they part".to_owned()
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
        let hint = hint + &inferred.unwrap_or_default();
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
