//! Scenes, from files or from code.

pub(crate) mod measured;
mod samplers;
mod shapes;

use std::path::PathBuf;

use numpy::IntoPyArray;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyString, PyTuple, PyType};

pub(crate) use samplers::Raised;
pub(crate) use shapes::{Mesh, PointCloud};

use crate::convert::{Matrix, Recipe, Vector, class, keyword_recipe, kind_name, pose_matrix, recipe, without_mark};
use crate::description;
use crate::error::{exception, input};
use crate::motion::PreparedRobot;
use crate::planning::{Plan, Replay};

pub(crate) fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<Scene>()?;
    module.add_class::<Mesh>()?;
    module.add_class::<PointCloud>()?;
    module.add_function(wrap_pyfunction!(pose, module)?)
}

/// A robot, its surroundings and a goal, all checked. It never changes, so threads may share it.
#[pyclass(module = "tampr", frozen)]
pub(crate) struct Scene {
    pub(crate) inner: tampr::Scene,
    /// The text of its file, unless it was built in code.
    #[pyo3(get)]
    text: Option<Py<PyString>>,
    recipe: Recipe,
    pub(crate) raised: Raised,
}

#[pymethods]
impl Scene {
    #[new]
    #[classmethod]
    #[pyo3(
        signature = (*arguments, **keywords),
        text_signature = "(robot, goal, *, fixed=(), movable=(), jointed=(), furniture=(), regions=(), poses=..., \
                          postures=..., approaches=..., retreats=..., held_by=..., domain=None, facts=(), clearance=None, \
                          mjcf=None, relative_to=..., tolerance=...)"
    )]
    fn new(cls: &Bound<PyType>, arguments: &Bound<PyTuple>, keywords: Option<&Bound<PyDict>>) -> PyResult<Self> {
        let contents = class(cls.py(), "tampr._description", "Scene")?.call(arguments, keywords)?;
        let raised = Raised::default();
        let builder = description::scene(&contents, &raised)?;
        let inner = cls.py().detach(|| builder.build()).map_err(input)?;
        Ok(Self { inner, raised, text: None, recipe: keyword_recipe(cls, contents.getattr("__dict__")?.cast()?)? })
    }

    /// Reads a scene file, and the robot's files that it names.
    #[classmethod]
    fn load(cls: &Bound<PyType>, file: PathBuf) -> PyResult<Self> {
        let text = tampr_robot::read_text(&file).map_err(input)?;
        Self::read(cls, &text, file.parent().unwrap_or(&file).to_owned(), |error| error.in_file(&file))
    }

    /// Reads the text of a scene file. Paths in it are relative to `folder`.
    #[classmethod]
    #[pyo3(signature = (text, folder = PathBuf::new()), text_signature = "($cls, text, folder='.')")]
    pub(crate) fn parse(cls: &Bound<PyType>, text: &str, folder: PathBuf) -> PyResult<Self> {
        Self::read(cls, without_mark(text), folder, |error| error)
    }

    /// The planned joints, in the order that plans use.
    #[getter]
    fn joints(&self) -> Vec<String> {
        self.inner.joints()
    }

    /// The robot, for questions about its kinematics.
    #[getter]
    fn robot(this: &Bound<Self>) -> PyResult<PreparedRobot> {
        PreparedRobot::of_scene(this)
    }

    /// How it differs from what it was given: what was set down, eased apart or brought back within its limits.
    #[getter]
    fn adjustments<'py>(&self, py: Python<'py>) -> PyResult<Vec<Bound<'py, PyAny>>> {
        measured::adjustments(py, self.inner.adjustments())
    }

    /// How fast each planned joint is moving at the start.
    #[getter]
    fn velocities<'py>(&self, py: Python<'py>) -> Vector<'py> {
        self.inner.velocities().into_pyarray(py)
    }

    /// The bodies that start in a gripper.
    #[getter]
    fn holding(&self) -> Vec<&str> {
        self.inner.holding()
    }

    /// Where a body, a region or a named pose is at the start, as adjusted.
    fn pose<'py>(&self, py: Python<'py>, name: &str) -> PyResult<Matrix<'py>> {
        Ok(pose_matrix(py, &self.inner.pose(name).map_err(input)?))
    }

    /// The scene as it is after so many steps of a plan. It remembers the others, for `Planner.replan`.
    fn after(this: &Bound<Self>, plan: &Bound<Plan>, steps: usize) -> PyResult<Self> {
        let (scene, old) = (this.get(), &plan.get().inner);
        scene.derived(this.py(), recipe(&this.getattr("after")?, (plan, steps))?, |it| it.after(old, steps))
    }

    /// The same, so many seconds along the plan's trajectories, where the robot may be moving.
    fn at(this: &Bound<Self>, plan: &Bound<Plan>, time: f64) -> PyResult<Self> {
        let (scene, old) = (this.get(), &plan.get().inner);
        scene.derived(this.py(), recipe(&this.getattr("at")?, (plan, time))?, |it| it.at(old, time))
    }

    /// The scene with some changes, whose small errors are absorbed. Nothing is loaded again.
    ///
    /// `poses` moves bodies, regions and named poses. `joints` sets planned joints, fingers and jointed bodies, and
    /// `velocities` says how planned joints move. `fixed` adds or replaces fixed bodies, such as a scan, and `without`
    /// takes some away. `released` names bodies that the gripper does not hold after all.
    #[pyo3(
        signature = (**keywords),
        text_signature = "($self, *, poses=..., joints=..., velocities=..., fixed=(), without=(), released=())"
    )]
    fn changed(this: &Bound<Self>, keywords: Option<&Bound<PyDict>>) -> PyResult<Self> {
        let given = class(this.py(), "tampr._description", "Changes")?.call((), keywords)?;
        let (changes, keywords) = (measured::changes(&given)?, given.getattr("__dict__")?);
        let recipe = keyword_recipe(&this.getattr("changed")?, keywords.cast()?)?;
        this.get().derived(this.py(), recipe, |it| it.changed(&changes))
    }

    /// Raises `Violation` unless the plan is valid here and reaches the goal.
    fn check(&self, py: Python<'_>, plan: &Plan) -> PyResult<()> {
        py.detach(|| self.inner.check(&plan.inner)).map_err(|violation| {
            exception("Violation", &violation, |it| {
                it.setattr("step", violation.step).and(it.setattr("kind", kind_name(violation.kind)))
            })
        })
    }

    /// The scene as a MuJoCo model, in one file's text.
    fn to_mjcf(&self, py: Python<'_>) -> String {
        py.detach(|| tampr_export::to_mjcf(&self.inner))
    }

    /// A web page that shows the scene and replays a plan, which may be invalid or unsolved.
    #[pyo3(signature = (plan = None, *, title = "tampr"))]
    pub(crate) fn replay(&self, py: Python<'_>, plan: Option<&Plan>, title: &str) -> Replay {
        Replay(py.detach(|| tampr_view::Page::new(title, &self.inner, plan.map(|plan| &plan.inner))))
    }

    fn _repr_html_(&self, py: Python<'_>) -> String {
        self.replay(py, None, "tampr")._repr_html_()
    }

    fn __repr__(&self) -> String {
        format!("<tampr.Scene: {} joints, {} movable>", self.inner.joints().len(), self.inner.movable_count())
    }

    fn __reduce__(&self) -> &Recipe {
        &self.recipe
    }
}

impl Scene {
    pub(crate) fn derived(
        &self,
        py: Python<'_>,
        recipe: Recipe,
        derive: impl FnOnce(&tampr::Scene) -> Result<tampr::Scene, tampr::InputError> + Send,
    ) -> PyResult<Self> {
        let inner = py.detach(|| derive(&self.inner)).map_err(input)?;
        Ok(Self { inner, raised: self.raised.clone(), text: None, recipe })
    }

    /// The text is kept, so that a pickle outlives changes to the scene's file and to the working directory.
    fn read(
        cls: &Bound<PyType>,
        text: &str,
        folder: PathBuf,
        blame: impl FnOnce(tampr::InputError) -> tampr::InputError,
    ) -> PyResult<Self> {
        let inner = cls.py().detach(|| tampr::Scene::parse(text, &folder)).map_err(blame).map_err(input)?;
        let folder = std::path::absolute(PathBuf::from(".").join(folder))?.into_os_string();
        let text = PyString::new(cls.py(), text);
        Ok(Self {
            inner,
            raised: Raised::default(),
            recipe: recipe(&cls.getattr("parse")?, (&text, folder))?,
            text: Some(text.unbind()),
        })
    }
}

/// The 4 by 4 matrix of a position, and of a roll, pitch and yaw as in URDF or a quaternion in either order.
#[pyfunction]
#[pyo3(signature = (position = [0.0; 3], rpy = [0.0; 3], *, xyzw = None, wxyz = None))]
fn pose(
    py: Python<'_>,
    position: [f64; 3],
    rpy: [f64; 3],
    xyzw: Option<[f64; 4]>,
    wxyz: Option<[f64; 4]>,
) -> PyResult<Matrix<'_>> {
    let [position, rpy] = measured::resolve([position, rpy], [xyzw, wxyz], None)?;
    Ok(pose_matrix(py, &tampr::pose(position, rpy)))
}
