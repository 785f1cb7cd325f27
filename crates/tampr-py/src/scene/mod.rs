//! Scenes, from files or from code.

mod samplers;
mod shapes;

use std::path::PathBuf;

use pyo3::prelude::*;
use pyo3::types::{PyDict, PyString, PyTuple, PyType};

pub(crate) use samplers::Raised;
pub(crate) use shapes::{Mesh, PointCloud};

use crate::convert::{Matrix, Recipe, class, keyword_recipe, kind_name, pose_matrix, recipe, without_mark};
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
                          postures=..., approaches=..., retreats=..., held_by=..., domain=None, facts=(), clearance=None, mjcf=None)"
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

/// The 4 by 4 matrix of a position and a roll, pitch and yaw, as in URDF.
#[pyfunction]
#[pyo3(signature = (position = [0.0; 3], rpy = [0.0; 3]))]
fn pose(py: Python<'_>, position: [f64; 3], rpy: [f64; 3]) -> Matrix<'_> {
    pose_matrix(py, &tampr::pose(position, rpy))
}
