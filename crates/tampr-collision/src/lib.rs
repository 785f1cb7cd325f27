//! Is this configuration, or this whole motion, clear? If not, what is in the way?
//!
//! There are two layers. `exact` asks parry3d about the true shapes in `f64`, and is the authority. `fast` tests
//! sixteen configurations at once in `f32`, and may only say "surely clear" or "surely hit"; what it cannot decide goes
//! to `exact`. A [`Checker`] joins the two, and [`audit`] uses the exact layer alone.

mod broad;
mod checker;
mod corridor;
mod exact;
mod fast;
mod obstacles;
mod robot;
mod solid;
mod sweep;

pub use checker::{Checker, Clearance, Contacts, Glide};
pub use corridor::Corridor;
pub use exact::audit;
pub use fast::Pressure;
pub use obstacles::{BodySet, Obstacles};
pub use robot::{AttachedBody, Robot};
pub use solid::{Form, Placed, Surface, box_around, enclosing_hull, hull_triangles};
pub use sweep::Sweep;

/// One side of a collision.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Party {
    /// A link of the robot's model.
    Link(usize),
    /// What the robot carries.
    Load,
    /// One of the [`Obstacles`].
    Body(usize),
}

/// Two things that touch during a motion.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Collision {
    /// A link or the load, and what it touches.
    pub parties: [Party; 2],
    /// How far along the motion they touch, from 0 to 1. It need not be their first contact.
    pub fraction: f64,
}
