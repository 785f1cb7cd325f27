//! Tells the contacts at the start that the format allows from collisions.
//!
//! The format shrinks every body by `FORMAT_SKIN`. The planner is stricter: it uses true shapes, except for a load and
//! for bodies that start in a contact which true shapes would never let it leave.

use tampr_collision::{Obstacles, Party, audit};

use super::Scene;
use super::fault::Fault;

/// What the format takes off every side of every body, so that resting is not colliding.
pub(crate) const FORMAT_SKIN: f64 = 5e-4;
/// What the planner takes off a load, so that it can be lifted from, or slid along, what it rests on.
pub(crate) const LOAD_SKIN: f64 = 1e-4;

impl Scene {
    /// The skin that each body needs for planning, or the collision that no skin excuses.
    pub(super) fn settle_start(&self) -> Result<Vec<f64>, Fault> {
        let with_skin =
            |skin: f64| Obstacles::new(self.bodies.iter().map(|body| body.form(skin).at(&body.pose())).collect());
        let (lenient, strict, grown) = (with_skin(FORMAT_SKIN), with_skin(LOAD_SKIN / 4.0), with_skin(-LOAD_SKIN));
        let mut skins = vec![0.0; self.bodies.len()];
        let mut others = strict.set_of(0..self.bodies.len());
        let touch = |obstacles, among: &_| audit::motion(&self.rig.robot, None, obstacles, among, [&self.rig.start; 2]);

        if let Some(collision) = touch(&lenient, &others) {
            return Err(self.start_collision(collision.parties));
        }
        while let Some(Party::Body(body)) = touch(&grown, &others).map(|collision| collision.parties[1]) {
            skins[body] = FORMAT_SKIN;
            others.remove(body);
        }

        others.insert_range(..);
        for body in 0..self.movable_count {
            others.remove(body);
            for other in strict.near(strict.body(body), &others, 0.0) {
                if lenient.body(body).is_within(lenient.body(other), 0.0) {
                    return Err(self.start_collision([Party::Body(other), Party::Body(body)]));
                }
                (skins[body], skins[other]) = (FORMAT_SKIN, FORMAT_SKIN);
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
            _ => fault.under("start").under("robot"),
        }
    }

    /// One side of a collision, in words.
    pub(crate) fn describe(&self, party: Party, held: Option<usize>) -> String {
        match (party, held) {
            (Party::Link(link), _) => format!("the robot's link `{}`", self.rig.link_names[link]),
            (Party::Body(body), _) => format!("`{}`", self.bodies[body].name),
            (Party::Load, Some(body)) => format!("the carried `{}`", self.bodies[body].name),
            (Party::Load, None) => "the load".to_owned(),
        }
    }
}
