//! Poses as perception gives them: with quaternions, or as matrices.

use nalgebra::{Matrix4, Quaternion, Rotation3, UnitQuaternion};
use tampr_robot::InputError;
use tampr_robot::math::Pose;

/// How far a quaternion's length may be from one. Two decimals are enough.
const UNIT_TOLERANCE: f64 = 0.02;
/// How far a matrix's entries may be from those of a rigid transform. Three decimals are enough.
const RIGID_TOLERANCE: f64 = 2e-3;

/// The pose with this position and a unit quaternion whose real part is last, as in ROS and SciPy.
pub fn pose_xyzw(position: [f64; 3], [x, y, z, w]: [f64; 4]) -> Result<Pose, InputError> {
    pose_wxyz(position, [w, x, y, z])
}

/// The pose with this position and a unit quaternion whose real part is first, as in MuJoCo and Isaac.
pub fn pose_wxyz(position: [f64; 3], [w, x, y, z]: [f64; 4]) -> Result<Pose, InputError> {
    let quaternion = Quaternion::new(w, x, y, z);
    match quaternion.norm() {
        length if (length - 1.0).abs() <= UNIT_TOLERANCE => {
            Ok(Pose::from_parts(position.into(), UnitQuaternion::new_normalize(quaternion)))
        }
        length => Err(InputError::new(format!("a quaternion must have the length 1, but this has {length:.3}"))),
    }
}

/// The pose of a homogeneous matrix, given row by row.
pub fn pose_matrix(rows: [[f64; 4]; 4]) -> Result<Pose, InputError> {
    let given = Matrix4::from_fn(|row, column| rows[row][column]);
    let rotation = Rotation3::from_matrix_unchecked(given.fixed_view::<3, 3>(0, 0).into_owned());
    let mut pose = Pose::from_parts(given.column(3).xyz().into(), rotation.into());
    pose.rotation.renormalize();
    if (pose.to_matrix() - given).iter().all(|error| error.abs() <= RIGID_TOLERANCE) {
        Ok(pose)
    } else {
        Err(InputError::new("a pose must be a finite rotation and translation, with a last row of 0, 0, 0, 1"))
    }
}
