//! The samplers of the user's own actions: what they are shown, and what they answer with.

use pyo3::prelude::*;
use tampr::Segment;
use tampr_actions::Draw;

use crate::convert::{Matrix, Numbers, Rigid, Vector, pose_matrix};
use crate::description::{field, kind_in};
use crate::error::{input, unknown};
use crate::motion::PreparedRobot;
use crate::scene::Scene;

/// Where everything is as one of your actions begins.
#[pyclass(module = "tampr.actions")]
pub(crate) struct Situation {
    scene: Py<Scene>,
    draw: Draw,
}

#[pymethods]
impl Situation {
    /// The names that the action's parameters stand for.
    #[getter]
    fn arguments(&mut self) -> Vec<String> {
        self.ask(|it| it.arguments().to_vec())
    }

    /// The pose of the tool.
    #[getter]
    fn tool<'py>(&mut self, py: Python<'py>) -> Matrix<'py> {
        pose_matrix(py, &self.ask(|it| it.tool()))
    }

    /// The robot's configuration.
    #[getter]
    fn config<'py>(&mut self, py: Python<'py>) -> Vector<'py> {
        numpy::IntoPyArray::into_pyarray(self.ask(|it| it.config()), py)
    }

    /// The robot, for its kinematics.
    #[getter]
    fn robot(&self, py: Python<'_>) -> PyResult<PreparedRobot> {
        PreparedRobot::of_scene(self.scene.bind(py))
    }

    /// The name of the body in the gripper and its pose in the tool's frame, or `None`.
    #[getter]
    fn held<'py>(&mut self, py: Python<'py>) -> Option<(String, Matrix<'py>)> {
        self.ask(|it| it.held().map(|(name, grasp)| (name.to_owned(), pose_matrix(py, &grasp))))
    }

    /// The pose of a body, a region or a named pose.
    fn pose<'py>(&mut self, py: Python<'py>, name: &str) -> PyResult<Matrix<'py>> {
        let pose = self.ask(|it| it.pose(name)).ok_or_else(|| self.unknown("body, region or pose", name))?;
        Ok(pose_matrix(py, &pose))
    }

    /// The side lengths of the box around a body, along its own axes, or those of a region.
    fn size(&mut self, name: &str) -> PyResult<(f64, f64, f64)> {
        Ok(self.ask(|it| it.size(name)).ok_or_else(|| self.unknown("body or region", name))?.into())
    }

    /// A uniform number from 0 to 1, which the planner's seed decides.
    fn random(&mut self) -> f64 {
        self.ask(|it| it.random())
    }

    /// A random pose of the tool that holds a body where it is, or `None`. Whether the robot can get there is not tested.
    fn grasp<'py>(&mut self, py: Python<'py>, name: &str) -> PyResult<Option<Matrix<'py>>> {
        require_posed(&self.scene.get().inner, name)?;
        Ok(self.ask(|it| it.grasp(name)).map(|pose| pose_matrix(py, &pose)))
    }
}

impl Situation {
    fn ask<T>(&mut self, question: impl FnOnce(&mut tampr::Situation) -> T) -> T {
        let mut situation = tampr::Situation { scene: &self.scene.get().inner, draw: self.draw.clone() };
        let answer = question(&mut situation);
        self.draw = situation.draw;
        answer
    }

    fn unknown(&self, noun: &str, name: &str) -> PyErr {
        let scene = &self.scene.get().inner;
        let names = scene.bodies.iter().map(|it| &it.name).chain(scene.regions.iter().map(|it| &it.name));
        unknown(noun, name, names.map(String::as_str))
    }
}

/// What a Python sampler answers in a situation.
pub(super) fn sample(
    sampler: &Bound<PyAny>,
    scene: &Py<Scene>,
    situation: &tampr::Situation,
) -> PyResult<Option<Vec<Segment>>> {
    let shown = Situation { scene: scene.clone_ref(sampler.py()), draw: situation.draw.clone() };
    let answer = Some(sampler.call1((shown,))?).filter(|answer| !answer.is_none());
    let Some(answer) = answer else { return Ok(None) };
    let items = answer.try_iter().map_err(|_| {
        pyo3::exceptions::PyTypeError::new_err("an action's sampler must give a list of segments, or None")
    })?;
    items.map(|item| segment(&item?, &scene.get().inner).map(Some)).collect()
}

fn segment(item: &Bound<PyAny>, scene: &tampr::Scene) -> PyResult<Segment> {
    Ok(match kind_in("tampr.actions", item, &["Free", "Joints", "Straight", "Grasp", "Release"])? {
        "Free" => Segment::Free(field::<Rigid>(item, "pose")?.0),
        "Straight" => Segment::Straight(field::<Vec<Rigid>>(item, "poses")?.into_iter().map(|pose| pose.0).collect()),
        "Joints" => {
            let Numbers(config) = field(item, "config")?;
            scene.robot().inward(&config).map_err(input)?;
            Segment::Joints(config)
        }
        "Grasp" => {
            let name: String = field(item, "body")?;
            require_posed(scene, &name)?;
            Segment::Grasp(name)
        }
        _ => Segment::Release,
    })
}

fn require_posed(scene: &tampr::Scene, name: &str) -> PyResult<()> {
    let names = || scene.bodies[..scene.posed_count()].iter().map(|body| body.name.as_str());
    if names().any(|own| own == name) { Ok(()) } else { Err(unknown("movable or jointed body", name, names())) }
}
