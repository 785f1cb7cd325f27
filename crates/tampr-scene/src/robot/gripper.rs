use serde::Deserialize;
use tampr_robot::math::Vector;

use crate::fault::{Fault, check_numbers, check_sizes};

/// How a robot takes hold of bodies.
#[derive(Clone, Debug)]
pub struct Gripper {
    pub(crate) link: String,
    pub(crate) position: [f64; 3],
    pub(crate) rpy: [f64; 3],
    pub(crate) joint: Option<String>,
    #[doc(hidden)]
    pub is_binary: bool,
    #[doc(hidden)]
    pub approach: Vector,
    #[doc(hidden)]
    pub grip: Grip,
}

/// The kind of a gripper.
#[derive(Clone, Copy, Debug)]
pub enum Grip {
    /// Two fingers.
    Parallel {
        /// The axis of the tool's frame that they close along.
        closing: Vector,
        /// The widest body that they take.
        opening: f64,
    },
    /// A suction cup, a magnet or a hitch.
    Contact,
}

/// A direction along one axis of the tool's frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[allow(missing_docs)]
pub enum Axis {
    #[serde(rename = "+x")]
    X,
    #[serde(rename = "+y")]
    Y,
    #[serde(rename = "+z")]
    Z,
    #[serde(rename = "-x")]
    NegX,
    #[serde(rename = "-y")]
    NegY,
    #[serde(rename = "-z")]
    NegZ,
}

impl Axis {
    /// Each axis as a scene writes it, in the order of the variants.
    #[doc(hidden)]
    pub const NAMES: [&str; 6] = ["+x", "+y", "+z", "-x", "-y", "-z"];

    /// The unit vector of the axis with this place in [`NAMES`](Self::NAMES).
    #[doc(hidden)]
    pub fn unit(index: usize) -> Vector {
        Vector::ith(index % 3, if index < 3 { 1.0 } else { -1.0 })
    }

    pub(crate) fn direction(self) -> Vector {
        Self::unit(self as usize)
    }
}

impl Gripper {
    /// Two fingers that point along `approach` and close along `closing` on the origin of `link`, from `opening` apart.
    pub fn parallel(link: impl Into<String>, approach: Axis, closing: Axis, opening: f64) -> Self {
        Self { grip: Grip::Parallel { closing: closing.direction(), opening }, ..Self::contact(link, approach) }
    }

    /// A suction cup, magnet or hitch at the origin of `link`, which faces along `approach`.
    pub fn contact(link: impl Into<String>, approach: Axis) -> Self {
        Self {
            link: link.into(),
            position: [0.0; 3],
            rpy: [0.0; 3],
            joint: None,
            is_binary: false,
            approach: approach.direction(),
            grip: Grip::Contact,
        }
    }

    /// Moves the tool's frame away from the link's.
    pub fn offset(self, position: [f64; 3], rpy: [f64; 3]) -> Self {
        Self { position, rpy, ..self }
    }

    /// Names the joint that moves the fingers. Without this, it is found from the URDF.
    pub fn joint(self, joint: impl Into<String>) -> Self {
        Self { joint: Some(joint.into()), ..self }
    }

    /// Says that the fingers take only two commands, as pneumatic ones do: to close, and to open fully.
    pub fn binary(self) -> Self {
        Self { is_binary: true, ..self }
    }

    pub(crate) fn validate(&self) -> Result<(), Fault> {
        check_numbers("position", &self.position)?;
        check_numbers("rpy", &self.rpy)?;
        match self.grip {
            Grip::Parallel { closing, .. } if closing.dot(&self.approach) != 0.0 => {
                Err(Fault::new("`closing` must be at right angles to `approach`").under("closing"))
            }
            Grip::Parallel { opening, .. } => check_sizes("opening", &[opening]),
            Grip::Contact if self.joint.is_some() => {
                Err(Fault::new("only a parallel gripper has a `joint`").under("joint"))
            }
            Grip::Contact if self.is_binary => Err(Fault::new("only a parallel gripper is `binary`").under("binary")),
            Grip::Contact => Ok(()),
        }
    }
}
