//! Point clouds.

use std::path::Path;
use std::sync::Arc;

use tampr_collision::Form;
use tampr_robot::math::Vector;
use tampr_robot::{InputError, MAX_POINTS, read_points};

use crate::fault::{check_numbers, check_sizes};

/// A cloud is shown by no more points than this.
const PREVIEW_POINTS: usize = 100_000;

/// An obstacle that is a small ball about each of many points. Clones share the points.
#[derive(Clone, Debug)]
pub struct PointCloud {
    pub(super) form: Arc<Form>,
    pub(super) centre: Vector,
    pub(super) half: Vector,
    #[doc(hidden)]
    pub preview: Arc<Preview>,
}

/// An even selection from a point cloud, for showing it.
#[derive(Clone, Debug)]
pub struct Preview {
    /// The points.
    pub points: Vec<Vector>,
    /// The radius of the ball about each.
    pub radius: f64,
}

impl PointCloud {
    /// The radius that scene files use unless they give one.
    pub const DEFAULT_RADIUS: f64 = 0.005;

    /// Reads a PLY or PCD file, as text or binary.
    pub fn load(file: impl AsRef<Path>, radius: f64) -> Result<Self, InputError> {
        Self::new(read_points(file.as_ref())?, radius).map_err(|error| error.in_file(file.as_ref()))
    }

    /// Balls about these points. Points that are not finite, which is how sensors mark a gap, are left out.
    pub fn new(points: impl IntoIterator<Item = [f64; 3]>, radius: f64) -> Result<Self, InputError> {
        check_sizes("radius", &[radius])?;
        let finite = points.into_iter().filter(|point| point.iter().all(|coordinate| coordinate.is_finite()));
        let points: Vec<Vector> = finite.take(MAX_POINTS + 1).map(Vector::from).collect();
        if !(1..=MAX_POINTS).contains(&points.len()) {
            return Err(InputError::new(format!("a cloud must have 1 to {MAX_POINTS} finite points")));
        }
        let (low, high) =
            points.iter().fold((points[0], points[0]), |(low, high), point| (low.inf(point), high.sup(point)));
        check_numbers("cloud", &[low.min(), high.max()])?;
        Ok(Self {
            form: Form::cloud(&points, radius).into(),
            preview: Preview {
                points: points.iter().step_by(points.len().div_ceil(PREVIEW_POINTS)).copied().collect(),
                radius,
            }
            .into(),
            centre: (low + high) / 2.0,
            half: ((high - low) / 2.0).add_scalar(radius),
        })
    }
}
