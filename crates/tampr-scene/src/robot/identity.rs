//! What tells one robot from another, wherever it is mounted.

use serde::{Deserialize, Serialize};
use tampr_robot::Kinematics;
use tampr_robot::math::Vector;

/// Robots whose joints are no further apart than this, in metres, are the same but for calibration.
const TOLERANCE: f64 = 0.005;

/// What tells one robot from another, so that what was learned for one is not used for the other.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Identity {
    name: String,
    /// The names of its planned joints.
    pub joints: Vec<String>,
    /// A point of each moving frame, in a posture that is off every axis.
    landmarks: Vec<[f64; 3]>,
}

impl Identity {
    pub(crate) fn new(name: &str, kinematics: &Kinematics) -> Self {
        let joints: Vec<String> = kinematics.variables().iter().map(|variable| variable.name.clone()).collect();
        let (frames, mount) = (kinematics.frames(&vec![0.3; joints.len()]), kinematics.mount());
        let landmark = |frame: &tampr_robot::math::Frame<f64>| {
            mount.inverse_transform_point(&(Vector::from(frame.origin) + Vector::from(frame.z) / 10.0).into()).into()
        };
        Self { name: name.to_owned(), joints, landmarks: frames[1..].iter().map(landmark).collect() }
    }

    /// In words, if there is any. Names of robots do not count.
    pub fn difference(&self, other: &Self) -> Option<String> {
        let is_near =
            |(own, theirs): (&[f64; 3], &[f64; 3])| (Vector::from(*own) - Vector::from(*theirs)).norm() <= TOLERANCE;
        let name = self.name.escape_debug();
        if self.joints != other.joints {
            let [own, theirs] = [self, other].map(|robot| robot.joints.join(", ").escape_debug().to_string());
            Some(format!("`{name}` plans the joints {own}, and this one plans {theirs}"))
        } else if self.landmarks.len() != other.landmarks.len()
            || !self.landmarks.iter().zip(&other.landmarks).all(is_near)
        {
            Some(format!("`{name}` has the same joints, but not in the same places"))
        } else {
            None
        }
    }
}
