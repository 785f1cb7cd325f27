//! Kinematics and collisions on their own. A query of a few microseconds keeps the GIL, which costs more to hand over.

use numpy::{IntoPyArray, PyArray1};
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyTuple, PyType};

use tampr::{NoPath, ToolGoal};

use crate::convert::{Matrix, Numbers, Recipe, Rigid, Rows, Vector, class, matrix, pose_matrix, recipe};
use crate::description;
use crate::error::{exception, input};
use crate::interrupt::interruptible;
use crate::planning::Trajectory;
use crate::scene::Scene;

pub(crate) fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<PreparedRobot>()?;
    module.add_class::<Workspace>()
}

/// A robot with its shapes fitted, ready for queries. A configuration has one value for each of its `joints`.
#[pyclass(module = "tampr", frozen)]
pub(crate) struct PreparedRobot {
    pub(crate) inner: tampr::PreparedRobot,
    /// What it was prepared from, with the fitted shapes, unless it came from a scene.
    pub(crate) described: Option<tampr::Robot>,
    recipe: Recipe,
}

#[pymethods]
impl PreparedRobot {
    #[new]
    #[classmethod]
    fn new(cls: &Bound<PyType>, robot: &Bound<PyAny>) -> PyResult<Self> {
        let described = description::robot(robot)?;
        let inner = cls.py().detach(|| described.prepare()).map_err(input)?;
        Ok(Self { described: Some(described.fitted_as(&inner)), inner, recipe: recipe(cls, (robot,))? })
    }

    /// The planned joints: a mobile base's, and then the URDF's from the root outward.
    #[getter]
    fn joints(&self) -> Vec<String> {
        self.inner.joints()
    }

    /// A row for each joint, with its least and greatest value.
    #[getter]
    fn limits<'py>(&self, py: Python<'py>) -> PyResult<Matrix<'py>> {
        matrix(py, self.inner.limits().iter(), 2)
    }

    /// A row for each joint, with its greatest speed and acceleration.
    #[getter]
    fn rate_limits<'py>(&self, py: Python<'py>) -> PyResult<Matrix<'py>> {
        matrix(py, self.inner.rate_limits().iter().map(|limits| [limits.velocity, limits.acceleration]), 2)
    }

    /// The configuration that the robot starts in.
    #[getter]
    fn start<'py>(&self, py: Python<'py>) -> Vector<'py> {
        self.inner.start().into_pyarray(py)
    }

    /// Forward kinematics: where a link is in the world, as a 4 by 4 matrix.
    fn link_pose<'py>(&self, py: Python<'py>, link: &str, config: Numbers) -> PyResult<Matrix<'py>> {
        Ok(pose_matrix(py, &self.inner.link_pose(link, &config.0).map_err(input)?))
    }

    /// A configuration within the limits that puts `link` at `pose`, if one is found. The search starts from `near`, or
    /// from the start. It pays no heed to collisions; `Workspace.reach` does. `free` is an axis of the link that it may
    /// turn about, such as `"+z"`, or `"orientation"`.
    #[pyo3(signature = (link, pose, near = None, *, free = None))]
    fn inverse_kinematics<'py>(
        &self,
        py: Python<'py>,
        link: &str,
        pose: Rigid,
        near: Option<Numbers>,
        free: Option<&str>,
    ) -> PyResult<Option<Vector<'py>>> {
        let goal = tool_goal(&pose, free)?;
        self.solve(py, near, |near| self.inner.inverse_kinematics(link, goal, near))
    }

    /// The quickest motion along a path, within the rate limits, that stops at each waypoint. `Workspace.time` need not stop.
    fn time(&self, path: Rows) -> PyResult<Trajectory> {
        Ok(Trajectory { inner: self.inner.time(&path.0).map_err(input)?, width: self.inner.rate_limits().len() })
    }

    /// The robot among bodies at rest. Coming within `clearance` of one counts as touching it. `carrying` is a link, and a
    /// body whose pose is in that link's frame.
    #[pyo3(signature = (bodies, clearance = 0.0, carrying = None))]
    fn among(
        this: &Bound<Self>,
        bodies: Vec<Bound<PyAny>>,
        clearance: f64,
        carrying: Option<(String, Bound<PyAny>)>,
    ) -> PyResult<Workspace> {
        let owner = (this.clone().unbind(), description::bodies(&bodies)?);
        let load =
            carrying.as_ref().map(|(link, body)| description::body(body).map(|body| (link, body))).transpose()?;
        let cell = WorkspaceCell::try_new(owner, |(robot, bodies)| {
            let workspace = robot.get().inner.among(bodies)?.with_clearance(clearance)?;
            load.iter().try_fold(workspace, |workspace, (link, body)| workspace.carrying(link, body))
        });
        let recipe = recipe(&this.getattr("among")?, (PyTuple::new(this.py(), bodies)?, clearance, carrying))?;
        Ok(Workspace { cell: cell.map_err(input)?, recipe })
    }

    fn __repr__(&self) -> String {
        format!("<tampr.PreparedRobot: {}>", self.inner.joints().join(", "))
    }

    fn __reduce__(&self) -> &Recipe {
        &self.recipe
    }
}

impl PreparedRobot {
    pub(crate) fn of_scene(scene: &Bound<Scene>) -> PyResult<Self> {
        let recipe = recipe(&class(scene.py(), "builtins", "getattr")?, (scene, "robot"))?;
        Ok(Self { inner: scene.get().inner.robot().clone(), described: None, recipe })
    }

    fn solve<'py>(
        &self,
        py: Python<'py>,
        near: Option<Numbers>,
        search: impl FnOnce(&[f64]) -> Result<Option<Vec<f64>>, tampr::InputError> + Send,
    ) -> PyResult<Option<Vector<'py>>> {
        let near = near.map_or_else(|| self.inner.start(), |near| near.0);
        Ok(py.detach(|| search(&near)).map_err(input)?.map(|config| config.into_pyarray(py)))
    }
}

type BorrowedWorkspace<'a> = tampr::Workspace<'a>;

self_cell::self_cell!(
    struct WorkspaceCell {
        owner: (Py<PreparedRobot>, Vec<tampr::Body>),
        #[covariant]
        dependent: BorrowedWorkspace,
    }
);

/// A robot and the bodies that it must not touch. Get one from `PreparedRobot.among`.
#[pyclass(module = "tampr", frozen)]
pub(crate) struct Workspace {
    cell: WorkspaceCell,
    recipe: Recipe,
}

#[pymethods]
impl Workspace {
    /// What the robot touches in a configuration, if anything.
    fn contact<'py>(&self, py: Python<'py>, config: Numbers) -> PyResult<Option<Bound<'py, PyAny>>> {
        contact(py, self.inner().contact(&config.0).map_err(input)?)
    }

    /// Something that the robot touches on the straight line between two configurations. `None` is a proof.
    fn contact_between<'py>(
        &self,
        py: Python<'py>,
        start: Numbers,
        end: Numbers,
    ) -> PyResult<Option<Bound<'py, PyAny>>> {
        contact(py, self.inner().contact_between(&start.0, &end.0).map_err(input)?)
    }

    /// For each row of `configs`, whether the robot touches nothing there.
    fn are_clear<'py>(&self, py: Python<'py>, configs: Rows) -> PyResult<Bound<'py, PyArray1<bool>>> {
        let verdicts = interruptible(py, |watch| {
            let configs = configs.0.chunks(256).take_while(|_| !watch.is_interrupted()).flatten();
            configs.map(|config| Ok(self.inner().contact(config)?.is_none())).collect::<Result<Vec<_>, _>>()
        })?;
        Ok(verdicts.map_err(input)?.into_pyarray(py))
    }

    /// Like `PreparedRobot.inverse_kinematics`, but the configuration touches nothing.
    #[pyo3(signature = (link, pose, near = None, *, free = None))]
    fn reach<'py>(
        &self,
        py: Python<'py>,
        link: &str,
        pose: Rigid,
        near: Option<Numbers>,
        free: Option<&str>,
    ) -> PyResult<Option<Vector<'py>>> {
        let goal = tool_goal(&pose, free)?;
        self.robot().get().solve(py, near, |near| self.inner().reach(link, goal, near))
    }

    /// A proved path from `start` along which `link` moves in a straight line to `pose`, or else raises `NoPath`.
    #[pyo3(signature = (link, start, pose, *, free = None))]
    fn straight<'py>(
        &self,
        py: Python<'py>,
        link: &str,
        start: Numbers,
        pose: Rigid,
        free: Option<&str>,
    ) -> PyResult<Matrix<'py>> {
        self.through(py, link, start, vec![pose], free)
    }

    /// The same, to each of several poses in turn.
    #[pyo3(signature = (link, start, poses, *, free = None))]
    fn through<'py>(
        &self,
        py: Python<'py>,
        link: &str,
        start: Numbers,
        poses: Vec<Rigid>,
        free: Option<&str>,
    ) -> PyResult<Matrix<'py>> {
        let goals = poses.iter().map(|pose| tool_goal(pose, free)).collect::<PyResult<Vec<_>>>()?;
        let path = py.detach(|| self.inner().through(link, &start.0, goals)).map_err(no_path)?;
        matrix(py, path.iter(), start.0.len())
    }

    /// A quick trajectory that follows a clear path, and rounds its corners. The curve itself is proved clear.
    fn time(&self, py: Python<'_>, path: Rows) -> PyResult<Trajectory> {
        let inner = py.detach(|| self.inner().time(&path.0)).map_err(input)?;
        Ok(Trajectory { inner, width: self.robot().get().inner.rate_limits().len() })
    }

    fn __reduce__(&self) -> &Recipe {
        &self.recipe
    }
}

impl Workspace {
    pub(crate) fn inner(&self) -> &tampr::Workspace<'_> {
        self.cell.borrow_dependent()
    }

    pub(crate) fn robot(&self) -> &Py<PreparedRobot> {
        &self.cell.borrow_owner().0
    }
}

fn tool_goal(Rigid(pose): &Rigid, free: Option<&str>) -> PyResult<ToolGoal> {
    Ok(match free {
        None => pose.into(),
        Some("orientation") => ToolGoal::position(pose.translation.into()),
        Some(axis) => ToolGoal::free_about(*pose, description::axis("free", axis)?),
    })
}

/// The exception for a motion query that has failed.
pub(crate) fn no_path(failure: NoPath) -> PyErr {
    let touched = match &failure {
        NoPath::Input(error) => return input(error.clone()),
        NoPath::StartBlocked(contact) | NoPath::GoalsBlocked(contact) | NoPath::LineBlocked { contact, .. } => {
            Some(contact.clone())
        }
        _ => None,
    };
    exception("NoPath", failure, |instance| instance.setattr("contact", contact(instance.py(), touched)?))
}

/// A `tampr.Contact`, if there is one.
pub(crate) fn contact(py: Python<'_>, contact: Option<tampr::Contact>) -> PyResult<Option<Bound<'_, PyAny>>> {
    static RECORD: PyOnceLock<Py<PyType>> = PyOnceLock::new();
    contact
        .map(|it| RECORD.import(py, "tampr._records", "Contact")?.call1((it.link, it.other, it.fraction)))
        .transpose()
}
