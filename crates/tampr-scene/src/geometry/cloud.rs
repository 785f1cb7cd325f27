//! Point clouds.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use tampr_collision::{Form, box_around};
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
    /// All that it was given. What is left of a cloud shares them.
    points: Arc<Vec<[f64; 3]>>,
    /// The indices of those that count.
    kept: Vec<u32>,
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
        let given = points.into_iter();
        let mut points = Vec::with_capacity(given.size_hint().0.min(MAX_POINTS));
        for point @ [x, y, z] in given {
            if points.len() > MAX_POINTS {
                break;
            } else if x.is_finite() & y.is_finite() & z.is_finite() {
                points.push(point);
            }
        }
        Self::of_finite(points, radius)
    }

    pub(super) fn of_finite(points: Vec<[f64; 3]>, radius: f64) -> Result<Self, InputError> {
        check_sizes("radius", &[radius])?;
        if !(1..=MAX_POINTS).contains(&points.len()) {
            return Err(InputError::new(format!("a cloud must have 1 to {MAX_POINTS} finite points")));
        }
        let [low, high] = box_around(points.iter().copied()).map(Vector::from);
        check_numbers("cloud", &[low.min(), high.max()])?;
        let (centre, half) = ((low + high) / 2.0, ((high - low) / 2.0).add_scalar(radius));
        let shared = Shared { kept: (0..points.len() as u32).collect(), points: points.into(), form: OnceLock::new() };
        Ok(Self { shared: shared.into(), radius, margin: Self::DEFAULT_MARGIN, centre, half })
    }

    /// Has a scene leave out each ball that comes this near to the robot, another body or a region's surface. It should
    /// cover the errors of the sensor and its calibration.
    pub fn margin(self, margin: f64) -> Result<Self, InputError> {
        check_numbers("margin", &[margin])?;
        if margin < 0.0 { Err(InputError::new("`margin` must not be negative")) } else { Ok(Self { margin, ..self }) }
    }

    /// Its points, in its own frame.
    pub fn points(&self) -> impl ExactSizeIterator<Item = [f64; 3]> {
        self.shared.kept.iter().map(|&index| self.shared.points[index as usize])
    }

    #[doc(hidden)]
    pub fn preview(&self) -> Preview {
        let step = self.shared.kept.len().div_ceil(PREVIEW_POINTS).max(1);
        Preview { points: self.points().step_by(step).map(Vector::from).collect(), radius: self.radius }
    }

    pub(super) fn form(&self) -> Form {
        self.shared.form.get_or_init(|| Form::cloud(&self.shared.points, &self.shared.kept, self.radius)).clone()
    }

    /// A point that is this near to something is taken to lie on it, in a scene that keeps this `clearance`.
    pub(crate) fn reach(&self, clearance: f64) -> f64 {
        self.radius + self.margin.max(clearance)
    }

    /// The same cloud without some points. Its box stays as it was.
    #[inline]
    pub(crate) fn without(&self, mut is_left_out: impl FnMut(&[f64; 3]) -> bool) -> Self {
        let (points, mut kept) = (&self.shared.points[..], Vec::with_capacity(self.shared.kept.len()));
        for &index in &self.shared.kept {
            if !is_left_out(&points[index as usize]) {
                kept.push(index);
            }
        }
        self.keeping(kept)
    }

    /// The same cloud without the points at these places, which are in order.
    pub(crate) fn without_places(&self, places: Vec<usize>) -> Self {
        let (all, mut from) = (&self.shared.kept, 0);
        let mut kept = Vec::with_capacity(all.len() - places.len());
        for place in places.into_iter().chain([all.len()]) {
            kept.extend_from_slice(&all[from..place]);
            from = place + 1;
        }
        self.keeping(kept)
    }

    fn keeping(&self, kept: Vec<u32>) -> Self {
        if kept.len() == self.shared.kept.len() {
            return self.clone();
        }
        Self { shared: Shared { points: self.shared.points.clone(), kept, form: OnceLock::new() }.into(), ..*self }
    }
}
