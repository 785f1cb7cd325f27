//! A robot among bodies at rest, for people who need no task planner.

mod inverse;
mod path;
mod straight;
mod timing;

pub use straight::follow_lines;

use std::fmt;

use tampr_collision::{AttachedBody, BodySet, Checker, Clearance, Obstacles, Party, audit};
use tampr_robot::math::Pose;
use tampr_robot::{Config, Inertia, InputError, Mounting};

pub use inverse::ToolGoal;
pub use path::{Motion, NoPath, Query};

use crate::geometry::Skin;
use crate::{Body, PreparedRobot};

/// Under a mobile base, a body no higher than this is the floor.
const FLOOR_HEIGHT: f64 = 0.001;

/// A robot and the bodies that it must not touch, at their true size.
#[derive(Clone, Debug)]
pub struct Workspace<'a> {
    #[doc(hidden)]
    pub robot: &'a PreparedRobot,
    bodies: &'a [Body],
    obstacles: Obstacles,
    all: BodySet,
    clearance: Clearance,
    rigid_contact: Option<[Party; 2]>,
    /// What the robot carries, and its name.
    load: Option<(AttachedBody, String)>,
    /// Its mass, if that is stated.
    weight: Option<(Inertia, Mounting)>,
}

/// Two things that touch, or that come closer than the clearance.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Contact {
    /// The name of a link, or of the body that is carried.
    pub link: String,
    /// The name of a body, or of another link.
    pub other: String,
    /// How far along the motion, from 0 to 1. It need not be the first contact.
    pub fraction: f64,
}

impl PreparedRobot {
    /// The robot among these bodies. This is cheap: a mesh or a cloud is indexed only once, however often it is used.
    pub fn among<'a>(&'a self, bodies: &'a [Body]) -> Result<Workspace<'a>, InputError> {
        let shift = Pose::from(-self.origin);
        let placed = bodies.iter().map(|body| {
            body.validate().map_err(|fault| fault.about(&body.rigid.name))?;
            if body.is_held {
                return Err(InputError::new(format!(
                    "`{}` is `held`, but these bodies are at rest; give it as what is carried",
                    body.rigid.name
                )));
            }
            Ok(body.rigid.form(Skin::None).at(&(shift * body.pose())))
        });
        let obstacles = Obstacles::new(placed.collect::<Result<_, InputError>>()?);
        let all = obstacles.set_of(0..bodies.len());
        let rigid_contact = audit::rigid(&self.shapes, (&obstacles, &all));
        Ok(Workspace {
            robot: self,
            bodies,
            rigid_contact,
            load: None,
            weight: None,
            clearance: self.clearance(&obstacles, &all, 0.0),
            all,
            obstacles,
        })
    }

    /// A clearance from every body but the floor, which is among `fixed` if there is one.
    pub(crate) fn clearance(&self, obstacles: &Obstacles, fixed: &BodySet, distance: f64) -> Clearance {
        let is_floor =
            |&body: &usize| self.kinematics().is_mobile() && obstacles.body(body).heights()[1] <= FLOOR_HEIGHT;
        Clearance { distance, exempt: obstacles.set_of(fixed.ones().filter(is_floor)) }
    }
}

impl Workspace<'_> {
    /// Counts coming within `distance` of a body as touching it, except for the floor under a mobile base.
    pub fn with_clearance(mut self, distance: f64) -> Result<Self, InputError> {
        crate::fault::check_clearance(distance)?;
        self.clearance.distance = distance;
        Ok(self)
    }

    /// Has a link carry a body, whose pose is in that link's frame. As in a plan, the body is taken to be 0.1 mm smaller, so
    /// that it can be lifted off what it rests on.
    pub fn carrying(mut self, link: &str, body: &Body) -> Result<Self, InputError> {
        body.validate().map_err(|fault| fault.about(&body.rigid.name))?;
        if body.rigid.has_cloud() {
            return Err(InputError::new(format!("`{}` has a cloud, which cannot be carried", body.rigid.name)));
        }
        let Mounting { frame, offset } = self.robot.link(link)?;
        let mounting = Mounting { frame, offset: offset * body.pose() };
        self.load = Some((self.robot.shapes.load(&body.rigid.form(Skin::Load), &mounting), body.rigid.name.clone()));
        self.weight = body.rigid.inertia(0.0).map(|inertia| (inertia, mounting));
        Ok(self)
    }

    /// What the robot touches in a configuration, if anything.
    pub fn contact(&self, config: &[f64]) -> Result<Option<Contact>, InputError> {
        self.contact_between(config, config)
    }

    /// Something that the robot touches on the straight line between two configurations. `None` is a proof.
    pub fn contact_between(&self, from: &[f64], to: &[f64]) -> Result<Option<Contact>, InputError> {
        Ok(self.find_contact(&mut self.checker(), [&self.robot.inward(from)?, &self.robot.inward(to)?]))
    }

    fn checker(&self) -> Checker<'_> {
        let mut checker = Checker::new(&self.robot.shapes, &self.obstacles, self.all.clone());
        checker.clearance.clone_from(&self.clearance);
        checker.load = self.load.as_ref().map(|(load, _)| load.clone());
        checker
    }

    fn find_contact(&self, checker: &mut Checker, [from, to]: [&Config; 2]) -> Option<Contact> {
        let collision = match self.rigid_contact {
            Some(parties) => tampr_collision::Collision { parties, fraction: 0.0 },
            None if if from == to { checker.is_clear(from) } else { checker.prove(from, to) } => return None,
            None => audit::motion(
                &self.robot.shapes,
                checker.load.as_ref(),
                (&self.obstacles, &self.all),
                &self.clearance,
                [from, to],
            )?,
        };
        let [link, other] = collision.parties.map(|party| match party {
            Party::Link(link) => self.robot.link_names[link].clone(),
            Party::Body(body) => self.bodies[body].rigid.name.clone(),
            Party::Load => self.load.iter().map(|(_, name)| name.as_str()).collect(),
        });
        Some(Contact { link, other, fraction: collision.fraction })
    }
}

impl fmt::Display for Contact {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the link `{}` is too close to `{}`", self.link, self.other)
    }
}
