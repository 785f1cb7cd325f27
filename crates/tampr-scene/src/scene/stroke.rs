//! The straight approach to a body or a place, and the retreat from it, where the scene says how they must go.

use tampr_robot::math::Vector;

use super::Scene;
use crate::fault::{Fault, check_numbers, check_sizes, unknown};

/// A straight move of the tool. Whatever is not set is left to the planner.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Stroke {
    #[doc(hidden)]
    pub direction: Option<Vector>,
    #[doc(hidden)]
    pub length: Option<f64>,
    #[doc(hidden)]
    pub speed: Option<f64>,
    /// The index of the scene's exemption that the load has meanwhile.
    #[doc(hidden)]
    pub exemption: Option<usize>,
}

/// What a stroke belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Site {
    Body(usize),
    Region(usize),
    Pose(usize),
}

impl Stroke {
    /// A stroke with nothing set.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the way that the tool moves, in the frame of the body, the region or the pose.
    pub fn direction(self, direction: [f64; 3]) -> Self {
        Self { direction: Some(direction.into()), ..self }
    }

    /// Sets the least length, in metres.
    pub fn length(self, length: f64) -> Self {
        Self { length: Some(length), ..self }
    }

    /// Sets the tool's greatest speed, in metres a second.
    pub fn speed(self, speed: f64) -> Self {
        Self { speed: Some(speed), ..self }
    }

    /// Whether it says where the tool goes, and not only how fast.
    #[doc(hidden)]
    pub fn is_shaped(&self) -> bool {
        self.direction.is_some() || self.length.is_some()
    }

    /// This one, with the keys of `other` wherever it has none.
    #[doc(hidden)]
    pub fn or(self, other: Self) -> Self {
        Self {
            direction: self.direction.or(other.direction),
            length: self.length.or(other.length),
            speed: self.speed.or(other.speed),
            exemption: self.exemption.or(other.exemption),
        }
    }

    /// The same, with a unit direction.
    pub(crate) fn checked(self) -> Result<Self, Fault> {
        check_sizes("length", self.length.as_slice())?;
        if self.speed.is_some_and(|speed| !(speed.is_finite() && speed > 0.0)) {
            return Err(Fault::new("`speed` must be a positive number of metres a second").under("speed"));
        }
        let unit = |direction: Vector| {
            check_numbers("direction", direction.as_slice())?;
            direction.try_normalize(1e-9).ok_or_else(|| Fault::new("`direction` must not be zero").under("direction"))
        };
        Ok(Self { direction: self.direction.map(unit).transpose()?, ..self })
    }
}

impl Scene {
    /// Gives the movable body, the region or the pose of this name an approach (`end` 0) or a retreat.
    pub(super) fn add_stroke(&mut self, name: &str, end: usize, stroke: Stroke) -> Result<(), Fault> {
        let bodies = self.bodies[..self.movable_count].iter().zip(0..).map(|(it, index)| (&it.name, Site::Body(index)));
        let regions = self.regions.iter().zip(0..).map(|(it, index)| (&it.name, Site::Region(index)));
        let poses = self.poses.iter().zip(0..).map(|((name, _), index)| (name, Site::Pose(index)));
        let sites = Vec::from_iter(bodies.chain(regions).chain(poses));
        let missing =
            || Fault::new(unknown("movable body, region or pose", name, sites.iter().map(|it| it.0.as_str())));
        let site = sites.iter().find(|(own, _)| *own == name).ok_or_else(missing)?.1;
        let index = self.strokes.iter().position(|(own, _)| *own == site).unwrap_or(self.strokes.len());
        self.strokes.extend((index == self.strokes.len()).then_some((site, Default::default())));
        self.strokes[index].1[end] = stroke.checked().map_err(|fault| fault.about(name))?;
        Ok(())
    }
}
