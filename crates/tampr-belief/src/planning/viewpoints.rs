//! Configurations that point a camera at something. It works for a wrist, a head and a base alike.

use nalgebra::{DVector, Matrix3, Matrix3xX};
use rand::RngExt;
use tampr_robot::math::{Vector, wrap_angle};
use tampr_robot::{Config, Kinematics};
use tampr_search::Rng;

use crate::sight::Eye;

const ITERATIONS: usize = 10;
/// In radians. A target this near the middle of the picture has its surroundings in it too.
const WELL_AIMED: f64 = 0.08;
const DAMPING: f64 = 0.01;
const LONGEST_STEP: f64 = 0.7;
const PROBE: f64 = 1e-5;

/// A random configuration, within `wildness` from 0 to 1 of `near`, with `target` in the camera's view and range. It may
/// be in collision.
pub(super) fn aim(
    kinematics: &Kinematics,
    eye: &Eye,
    target: Vector,
    (near, wildness): (&Config, f64),
    rng: &mut Rng,
) -> Option<Config> {
    let [nearest, furthest] = [0.1, 0.8].map(|share| eye.range[0] + share * (eye.range[1] - eye.range[0]));
    let mut config = kinematics.scatter((near, wildness), (target, furthest), || rng.random());

    // The target's bearing, its elevation, and how far it is out of range.
    let error = |config: &[f64]| {
        let local = kinematics.pose(config, &eye.mounting).inverse_transform_point(&target.into()).coords;
        Vector::new(
            local.y.atan2(local.x),
            local.z.atan2(local.xy().norm()),
            local.norm() - local.norm().clamp(nearest, furthest),
        )
    };
    for _ in 0..ITERATIONS {
        let now = error(&config);
        if now.norm() < WELL_AIMED {
            return Some(config);
        }
        let slopes = Matrix3xX::from_columns(&Vec::from_iter((0..config.len()).map(|joint| {
            let mut probed = config.clone();
            probed[joint] += PROBE;
            (error(&probed) - now).map(wrap_angle) / PROBE
        })));
        let normal = &slopes * slopes.transpose() + Matrix3::identity() * DAMPING;
        let step: DVector<f64> = (slopes.transpose() * (normal.try_inverse()? * now)).cap_magnitude(LONGEST_STEP);
        for ((value, variable), change) in config.iter_mut().zip(kinematics.variables()).zip(&step) {
            *value = variable.clamp(*value - change);
        }
    }
    // A camera that cannot tilt may still have the target in its picture.
    Some(config).filter(|config| error(config).x.abs() < WELL_AIMED)
}
