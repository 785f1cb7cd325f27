//! The keys that give a pose, in every table that has one.

use tampr_robot::math::rpy;

use crate::fault::Fault;
use crate::geometry::{pose_matrix, pose_wxyz, pose_xyzw};

/// Adds the keys of a pose to a table. Serde's `flatten` would lose the place of an unknown key.
macro_rules! posed_table {
    ($(#[$meta:meta])* $vis:vis struct $name:ident { $($fields:tt)* }) => {
        #[derive(serde::Deserialize)]
        #[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
        $(#[$meta])*
        $vis struct $name {
            $($fields)*
            #[serde(default, deserialize_with = "super::optional")]
            position: Option<[f64; 3]>,
            /// Roll, pitch and yaw, as in URDF.
            #[serde(default, deserialize_with = "super::optional")]
            rpy: Option<[f64; 3]>,
            /// In place of `rpy`: a quaternion with its real part last, as in ROS.
            #[serde(default, deserialize_with = "super::optional")]
            xyzw: Option<[f64; 4]>,
            /// In place of `rpy`: a quaternion with its real part first, as in MuJoCo.
            #[serde(default, deserialize_with = "super::optional")]
            wxyz: Option<[f64; 4]>,
            /// In place of the position and the rotation: the four rows of a homogeneous matrix.
            matrix: Option<Vec<Vec<f64>>>,
        }

        impl $name {
            fn pose_keys(&self) -> super::pose::PoseKeys<'_> {
                let Self { position, rpy, xyzw, wxyz, .. } = *self;
                super::pose::PoseKeys { position, rpy, xyzw, wxyz, matrix: self.matrix.as_deref() }
            }
        }
    };
}
pub(super) use posed_table;

/// Those keys, as they were written.
pub(super) struct PoseKeys<'a> {
    pub(super) position: Option<[f64; 3]>,
    pub(super) rpy: Option<[f64; 3]>,
    pub(super) xyzw: Option<[f64; 4]>,
    pub(super) wxyz: Option<[f64; 4]>,
    pub(super) matrix: Option<&'a [Vec<f64>]>,
}

impl PoseKeys<'_> {
    /// The position, and the roll, pitch and yaw.
    pub(super) fn resolve(&self) -> Result<[[f64; 3]; 2], Fault> {
        let keys = [
            ("position", self.position.is_some() && self.matrix.is_some()),
            ("rpy", self.rpy.is_some()),
            ("xyzw", self.xyzw.is_some()),
            ("wxyz", self.wxyz.is_some()),
            ("matrix", self.matrix.is_some()),
        ];
        let mut given = keys.into_iter().filter_map(|(key, is_given)| is_given.then_some(key));
        let (key, position) = (given.next().unwrap_or_default(), self.position.unwrap_or_default());
        if let Some(other) = given.next() {
            return Err(Fault::new(format!("a pose may have `{key}` or `{other}`, but not both")).under(other));
        }
        let pose = match (self.xyzw, self.wxyz, self.matrix) {
            (Some(quaternion), ..) => pose_xyzw(position, quaternion),
            (_, Some(quaternion), _) => pose_wxyz(position, quaternion),
            (.., Some(rows)) => {
                let rows: Option<Vec<[f64; 4]>> = rows.iter().map(|row| row[..].try_into().ok()).collect();
                let misshapen = || Fault::new("`matrix` must have four rows of four numbers").under(key);
                pose_matrix(rows.and_then(|rows| rows.try_into().ok()).ok_or_else(misshapen)?)
            }
            _ => return Ok([position, self.rpy.unwrap_or_default()]),
        };
        pose.map(|pose| [pose.translation.into(), rpy(&pose)]).map_err(|error| Fault::new(error.message()).under(key))
    }
}
