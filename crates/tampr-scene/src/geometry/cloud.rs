//! Point clouds.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use tampr_collision::Form;
use tampr_robot::math::Vector;
use tampr_robot::{InputError, MAX_POINTS, read_points};

use crate::fault::{check_numbers, check_sizes};

/// A cloud is shown by no more points than this.
const PREVIEW_POINTS: usize = 100_000;

/// An obstacle that is a small ball about each of many points. Clones share the points.
///
/// A scene leaves out the points that lie on the robot, on its other bodies or on a region's surface.
#[derive(Clone, Debug)]
pub struct PointCloud {
    shared: Arc<Shared>,
    radius: f64,
    margin: f64,
    pub(super) centre: Vector,
    pub(super) half: Vector,
}

#[derive(Debug)]
struct Shared {
    points: Vec<Vector>,
    /// It is made on first use, since a scene seldom keeps every point.
    form: OnceLock<Form>,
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
    /// The [`margin`](Self::margin) of a new cloud.
    pub const DEFAULT_MARGIN: f64 = 0.005;

    /// Reads a PLY or PCD file, as text or binary.
    pub fn load(file: impl AsRef<Path>, radius: f64) -> Result<Self, InputError> {
        Self::new(read_points(file.as_ref())?, radius).map_err(|error| error.in_file(file.as_ref()))
    }

    /// Balls about these points. Points that are not finite, which is how sensors mark a gap, are left out.
    pub fn new(points: impl IntoIterator<Item = [f64; 3]>, radius: f64) -> Result<Self, InputError> {
        check_sizes("radius", &[radius])?;
        let given = points.into_iter();
        let mut points = Vec::with_capacity(given.size_hint().0.min(MAX_POINTS));
        let (mut low, mut high) = ([f64::MAX; 3], [f64::MIN; 3]);
        for point in given.filter(|[x, y, z]| x.is_finite() & y.is_finite() & z.is_finite()).take(MAX_POINTS + 1) {
            low = std::array::from_fn(|axis| if point[axis] < low[axis] { point[axis] } else { low[axis] });
            high = std::array::from_fn(|axis| if point[axis] > high[axis] { point[axis] } else { high[axis] });
            points.push(Vector::from(point));
        }
        if !(1..=MAX_POINTS).contains(&points.len()) {
            return Err(InputError::new(format!("a cloud must have 1 to {MAX_POINTS} finite points")));
        }
        let (low, high) = (Vector::from(low), Vector::from(high));
        check_numbers("cloud", &[low.min(), high.max()])?;
        let (centre, half) = ((low + high) / 2.0, ((high - low) / 2.0).add_scalar(radius));
        Ok(Self { shared: Shared::of(points), radius, margin: Self::DEFAULT_MARGIN, centre, half })
    }

    /// Has a scene leave out each ball that comes this near to the robot, another body or a region's surface. It should
    /// cover the errors of the sensor and its calibration.
    pub fn margin(self, margin: f64) -> Result<Self, InputError> {
        check_numbers("margin", &[margin])?;
        if margin < 0.0 { Err(InputError::new("`margin` must not be negative")) } else { Ok(Self { margin, ..self }) }
    }

    /// Its points, in its own frame.
    pub fn points(&self) -> impl ExactSizeIterator<Item = [f64; 3]> {
        self.shared.points.iter().map(|&point| point.into())
    }

    #[doc(hidden)]
    pub fn preview(&self) -> Preview {
        let points = &self.shared.points;
        let step = points.len().div_ceil(PREVIEW_POINTS).max(1);
        Preview { points: points.iter().step_by(step).copied().collect(), radius: self.radius }
    }

    pub(super) fn form(&self) -> Form {
        self.shared.form.get_or_init(|| Form::cloud(&self.shared.points, self.radius)).clone()
    }

    /// A point that is this near to something is taken to lie on it, in a scene that keeps this `clearance`.
    pub(crate) fn reach(&self, clearance: f64) -> f64 {
        self.radius + self.margin.max(clearance)
    }

    /// The same cloud without some points. Its box stays as it was.
    pub(crate) fn without(&self, mut is_left_out: impl FnMut(&Vector) -> bool) -> Self {
        let points = &self.shared.points;
        let Some(first) = points.iter().position(&mut is_left_out) else { return self.clone() };
        let mut kept = Vec::with_capacity(points.len());
        kept.extend_from_slice(&points[..first]);
        kept.extend(points[first + 1..].iter().filter(|point| !is_left_out(point)));
        Self { shared: Shared::of(kept), ..*self }
    }
}

impl Shared {
    fn of(points: Vec<Vector>) -> Arc<Self> {
        Arc::new(Self { points, form: OnceLock::new() })
    }
}
