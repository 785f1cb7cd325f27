//! Tells the contacts at the start that the format allows from collisions.
//!
//! The format shrinks every body by half a millimetre. The planner is stricter: it uses true shapes, except for a load and
//! for bodies that start in a contact which true shapes would never let it leave.

use tampr_collision::{Clearance, Obstacles, Party, audit};

use super::Scene;
use crate::fault::Fault;
use crate::geometry::Skin;

impl Scene {
    /// The skin that each body needs for planning, or the collision that no skin excuses.
    pub(super) fn settle_start(&self) -> Result<Vec<Skin>, Fault> {
        let with_skin =
            |skin| Obstacles::new(self.bodies.iter().map(|body| body.form(skin).at(&body.pose())).collect());
        let (exact, strict, lenient) = (with_skin(Skin::None), with_skin(Skin::Start), with_skin(Skin::Format));
        let mut skins = vec![Skin::None; self.bodies.len()];
        let mut others = strict.set_of(0..self.bodies.len());
        let (robot, start) = (self.rig.shapes(), &self.rig.robot.start);

        let collision = audit::motion(robot, None, (&lenient, &others), &Clearance::default(), [start; 2]);
        if let Some(parties) = audit::rigid(robot, (&lenient, &others)).or(collision.map(|it| it.parties)) {
            return Err(self.start_collision(parties));
        }
        let within = |among: &_, clearance: &_| audit::motion(robot, None, (&exact, among), clearance, [start; 2]);
        if let Some(distance) = self.clearance.filter(|&distance| distance > 0.0)
            && let Some(collision) = within(&others, &self.clearance_among(&exact, distance))
        {
            let [first, second] = collision.parties.map(|party| self.describe(party, None));
            return Err(
                Fault::new(format!("{first} starts closer to {second} than the `clearance`")).under("clearance")
            );
        }
        let touching = Clearance { distance: Skin::Load.metres(), ..Clearance::default() };
        while let Some(Party::Body(body)) = within(&others, &touching).map(|collision| collision.parties[1]) {
            skins[body] = Skin::Format;
            others.remove(body);
        }

        others.insert_range(..);
        for body in 0..self.movable_count {
            others.remove(body);
            for other in strict.near(strict.body(body), &others, 0.0) {
                if lenient.body(body).is_within(lenient.body(other), 0.0) {
                    return Err(self.start_collision([Party::Body(other), Party::Body(body)]));
                }
                (skins[body], skins[other]) = (Skin::Format, Skin::Format);
            }
        }
        Ok(skins)
    }

    fn start_collision(&self, parties: [Party; 2]) -> Fault {
        let [first, second] = parties.map(|party| self.describe(party, None));
        let fault = Fault::new(format!("{first} and {second} collide at the start"));
        match parties[1] {
            Party::Body(body) if body < self.movable_count => fault.under("position").under(body).under("movable"),
            Party::Body(body) => fault.under("position").under(body - self.movable_count).under("fixed"),
            _ if self.rig.robot.has_srdf => fault.under("start").under("robot"),
            _ => Fault::new(format!("{}; if they may touch, list them in an `srdf`", fault.message))
                .under("start")
                .under("robot"),
        }
    }

    /// One side of a collision, in words.
    pub(crate) fn describe(&self, party: Party, held: Option<usize>) -> String {
        match (party, held) {
            (Party::Link(link), _) => format!("the robot's link `{}`", self.rig.robot.link_names[link]),
            (Party::Body(body), _) => format!("`{}`", self.bodies[body].name),
            (Party::Load, Some(body)) => format!("the carried `{}`", self.bodies[body].name),
            (Party::Load, None) => "the load".to_owned(),
        }
    }
}
