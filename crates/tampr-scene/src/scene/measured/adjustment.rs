//! How large an error is absorbed, and the record of one that was.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::fault::Fault;

/// A joint is brought back from this share of the tolerance, since encoders are far better than cameras.
const JOINT_SHARE: f64 = 0.2;

/// The largest error of measurement that a scene absorbs.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields, expecting = "a table such as `{ distance = 0.01, angle = 0.09 }`")]
pub struct Tolerance {
    /// How far a body is set down, and how far it is eased aside, in metres. It is 0.01 by default.
    pub distance: f64,
    /// How far a body is turned to level it, in radians. It is 0.09, or about 5°, by default.
    pub angle: f64,
}

impl Tolerance {
    /// Nothing is adjusted.
    pub const NONE: Self = Self { distance: 0.0, angle: 0.0 };

    /// How far past its limit a joint may read.
    pub(super) fn of_joint(&self, slides: bool) -> f64 {
        JOINT_SHARE * self.of_body(slides)
    }

    /// The same for a door or a drawer.
    pub(super) fn of_body(&self, slides: bool) -> f64 {
        if slides { self.distance } else { self.angle }
    }

    pub(super) fn validate(&self) -> Result<(), Fault> {
        for (key, value, most) in [("distance", self.distance, 0.1), ("angle", self.angle, 0.35)] {
            if !(0.0..=most).contains(&value) {
                let message = format!("the tolerance's `{key}` must be from 0 to {most}; units are metres and radians");
                return Err(Fault::new(message).under(key).under("tolerance"));
            }
        }
        Ok(())
    }
}

impl Default for Tolerance {
    fn default() -> Self {
        Self { distance: 0.01, angle: 0.09 }
    }
}

/// One way in which a scene differs from what was measured.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, expecting = "an adjustment object")]
#[non_exhaustive]
pub struct Adjustment {
    /// The body, the region or the joint. For a robot that backs out, it is the body that it touches.
    pub name: String,
    /// What was done, in words.
    pub message: String,
    /// The new position of a body or a region: in the world, or in the frame of a body that carries the region. For a
    /// jointed body it is that at the value 0.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub position: Option<[f64; 3]>,
    /// Its new roll, pitch and yaw.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rpy: Option<[f64; 3]>,
    /// A region's new side lengths.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub size: Option<[f64; 2]>,
    /// A joint's new value.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<f64>,
}

impl fmt::Display for Adjustment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}
