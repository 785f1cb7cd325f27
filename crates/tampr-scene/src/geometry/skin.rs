/// How much is taken off every side of a body, so that things which only touch do not count as colliding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Skin {
    /// Nothing.
    None,
    /// Enough to tell bodies that start in exact contact from those that overlap.
    Start,
    /// What the planner takes off a carried body, so that it can be lifted from, or slid along, what it rests on.
    Load,
    /// What the planner takes off a body that fingers touch while it moves against them, as a door's handle does.
    Guided,
    /// What the format takes off every body.
    Format,
}

impl Skin {
    pub(crate) const COUNT: usize = 5;

    /// Its thickness.
    pub const fn metres(self) -> f64 {
        [0.0, 2.5e-5, 1e-4, 3e-4, 5e-4][self as usize]
    }
}
