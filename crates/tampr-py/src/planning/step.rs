//! A plan's steps and their trajectories. Each array that they give is a new one.

use numpy::IntoPyArray;
use pyo3::prelude::*;
use pyo3::types::PyType;

use crate::convert::{Matrix, Numbers, Recipe, Rows, Vector, class, kind_name, matrix, recipe};
use crate::error::{argument, input};

/// A motion, and then perhaps a grasp or a release.
#[pyclass(module = "tampr", frozen, eq)]
#[derive(PartialEq)]
pub(crate) struct Step {
    pub(crate) inner: tampr::Step,
    /// The number of joints.
    pub(crate) width: usize,
}

#[pymethods]
impl Step {
    /// What the step is for, such as `(pick can)`.
    #[getter]
    fn action(&self) -> &str {
        &self.inner.action
    }

    /// What kind of step it is, such as `pick`, `place` or `operate`.
    #[getter]
    fn kind(&self) -> String {
        kind_name(self.inner.kind)
    }

    /// Why it is taken, in words.
    #[getter]
    fn reason(&self) -> Option<&str> {
        self.inner.reason.as_deref()
    }

    /// With several grippers, the one that takes the step.
    #[getter]
    fn gripper(&self) -> Option<&str> {
        self.inner.gripper.as_deref()
    }

    /// The value that the fingers' joint moves to at the end of the path, if it moves.
    #[getter]
    fn fingers(&self) -> Option<f64> {
        self.inner.fingers
    }

    /// One row for each waypoint. Straight lines in joint space join them, and the first is where the robot is.
    #[getter]
    fn path<'py>(&self, py: Python<'py>) -> PyResult<Matrix<'py>> {
        matrix(py, self.inner.path.iter(), self.width)
    }

    /// The body to take hold of at the end of the path.
    #[getter]
    fn attach(&self) -> Option<&str> {
        self.inner.attach.as_deref()
    }

    /// The body to let go of at the end of the path.
    #[getter]
    fn release(&self) -> Option<&str> {
        self.inner.release.as_deref()
    }

    /// The body that moves with the tool during the motion, without being held.
    #[getter]
    fn push(&self) -> Option<&str> {
        self.inner.push.as_deref()
    }

    /// The distance between the fingers once they have closed on the body that is attached.
    #[getter(width)]
    fn grasp_width(&self) -> Option<f64> {
        self.inner.width
    }

    /// The path through time, within the joints' limits on speed and acceleration.
    #[getter]
    fn trajectory(&self) -> Trajectory {
        Trajectory { inner: self.inner.trajectory.clone(), width: self.width }
    }

    /// The part of the path that is neither a retreat from a body nor an approach to one.
    #[getter]
    fn free_motion<'py>(&self, py: Python<'py>) -> PyResult<Option<Bound<'py, PyAny>>> {
        let record = class(py, "tampr._records", "FreeMotion")?;
        self.inner.free_motion.map(|it| record.call1((it.waypoints[0], it.waypoints[1], it.clearance))).transpose()
    }

    fn __repr__(&self) -> String {
        format!("<tampr.Step {}: {} waypoints>", self.inner.action, self.inner.path.len())
    }

    /// A step is pickled as a plan of one step.
    fn __reduce__(&self, py: Python<'_>) -> PyResult<Recipe> {
        let plan = tampr::Plan::new(vec![String::new(); self.width], vec![self.inner.clone()]);
        recipe(&py.get_type::<Self>().getattr("_restore")?, (plan.to_json(),))
    }

    #[classmethod]
    fn _restore(_cls: &Bound<PyType>, text: &str) -> PyResult<Self> {
        let mut plan = tampr::Plan::from_json(text).map_err(input)?;
        Ok(Self { inner: plan.steps.pop().unwrap_or_default(), width: plan.joints.len() })
    }
}

/// A motion through time. Between two neighbouring points each joint's jerk is constant.
#[pyclass(module = "tampr", frozen, eq)]
#[derive(PartialEq)]
pub(crate) struct Trajectory {
    pub(crate) inner: tampr::Trajectory,
    pub(crate) width: usize,
}

#[pymethods]
impl Trajectory {
    /// The time of each point, in seconds from zero.
    #[getter]
    fn times<'py>(&self, py: Python<'py>) -> Vector<'py> {
        self.inner.points.iter().map(|point| point.time).collect::<Vec<_>>().into_pyarray(py)
    }

    /// One row for each point.
    #[getter]
    fn positions<'py>(&self, py: Python<'py>) -> PyResult<Matrix<'py>> {
        matrix(py, self.inner.points.iter().map(|point| &point.positions), self.width)
    }

    /// One row for each point.
    #[getter]
    fn velocities<'py>(&self, py: Python<'py>) -> PyResult<Matrix<'py>> {
        matrix(py, self.inner.points.iter().map(|point| &point.velocities), self.width)
    }

    /// One row for each point, or none at all if the plan's file gives none.
    #[getter]
    fn accelerations<'py>(&self, py: Python<'py>) -> PyResult<Matrix<'py>> {
        let points = if self.inner.points.iter().any(|point| point.accelerations.is_empty()) {
            &[]
        } else {
            &self.inner.points[..]
        };
        matrix(py, points.iter().map(|point| &point.accelerations), self.width)
    }

    /// The time of the last point.
    #[getter]
    fn duration(&self) -> f64 {
        self.inner.duration()
    }

    /// The positions and the velocities, with one row for each of `times`, which are cut to the trajectory's span.
    fn sample<'py>(&self, py: Python<'py>, times: Numbers) -> PyResult<(Matrix<'py>, Matrix<'py>)> {
        let points = times.0.iter().map(|&time| match time {
            _ if time.is_nan() => Err(argument("a time is not a number")),
            _ => self.inner.at(time).ok_or_else(|| argument("the trajectory has no points")),
        });
        let sampled = Self { inner: tampr::Trajectory { points: points.collect::<PyResult<_>>()? }, width: self.width };
        Ok((sampled.positions(py)?, sampled.velocities(py)?))
    }

    fn __repr__(&self) -> String {
        format!("<tampr.Trajectory: {} points over {:.2} s>", self.inner.points.len(), self.inner.duration())
    }

    fn __reduce__(&self, py: Python<'_>) -> PyResult<Recipe> {
        let state = (self.times(py), self.positions(py)?, self.velocities(py)?, self.width, self.accelerations(py)?);
        recipe(&py.get_type::<Self>().getattr("_restore")?, state)
    }

    #[classmethod]
    #[pyo3(signature = (times, positions, velocities, width, accelerations = None))]
    fn _restore(
        _cls: &Bound<PyType>,
        times: Numbers,
        positions: Rows,
        velocities: Rows,
        width: usize,
        accelerations: Option<Rows>,
    ) -> Self {
        let points = times.0.into_iter().zip(positions.0).zip(velocities.0);
        let mut points = Vec::from_iter(
            points.map(|((time, positions), velocities)| tampr::TimedPoint::new(time, positions, velocities)),
        );
        for (point, accelerations) in points.iter_mut().zip(accelerations.into_iter().flat_map(|rows| rows.0)) {
            point.accelerations = accelerations;
        }
        Self { inner: tampr::Trajectory { points }, width }
    }
}
