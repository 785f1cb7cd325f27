//! Plans and their files. Nothing is converted until it is asked for.

use std::path::PathBuf;

use pyo3::prelude::*;
use pyo3::types::PyType;

use super::{Replay, Step};
use crate::convert::{Numbers, Recipe, class, recipe, without_mark};
use crate::error::{argument, input, save, unwritable};
use crate::interrupt::{Watch, interruptible};
use crate::scene::Scene;

/// What a robot should do, or why that is not known. Plans are equal if all but their `stats` are.
#[pyclass(module = "tampr", frozen)]
pub(crate) struct Plan {
    pub(crate) inner: tampr::Plan,
    /// The scene that it is for, if that is known.
    #[pyo3(get)]
    pub(crate) scene: Option<Py<Scene>>,
}

#[pymethods]
impl Plan {
    /// Reads a plan file. With its `scene`, the plan can show its replay.
    #[staticmethod]
    #[pyo3(signature = (file, scene = None))]
    fn load(file: PathBuf, scene: Option<Py<Scene>>) -> PyResult<Self> {
        Ok(Self { inner: tampr::Plan::load(file).map_err(input)?, scene })
    }

    /// Reads the text of a plan file.
    #[classmethod]
    #[pyo3(signature = (text, scene = None))]
    fn from_json(_cls: &Bound<PyType>, text: &str, scene: Option<Py<Scene>>) -> PyResult<Self> {
        Ok(Self { inner: tampr::Plan::from_json(without_mark(text)).map_err(input)?, scene })
    }

    /// How planning ended, in the word that plan files use. Only a `solved` plan has steps.
    #[getter]
    fn status(&self) -> String {
        self.inner.status.to_string()
    }

    /// Why there is no plan, if there is none.
    #[getter]
    fn reason(&self) -> Option<&str> {
        self.inner.reason.as_deref()
    }

    /// The facts behind the reason, the weightiest first.
    #[getter]
    fn causes<'py>(&self, py: Python<'py>) -> PyResult<Vec<Bound<'py, PyAny>>> {
        let record = class(py, "tampr._records", "Cause")?;
        let causes = self.inner.causes.iter();
        let convert = |it: &tampr::Cause| {
            let cause = record.call1((&it.message, &it.bodies, &it.region, it.position))?;
            cause.setattr("kind", crate::convert::kind_name(it.kind)).and(Ok(cause))
        };
        causes.map(convert).collect()
    }

    /// How the scene that was planned in differs from what was measured.
    #[getter]
    fn adjustments<'py>(&self, py: Python<'py>) -> PyResult<Vec<Bound<'py, PyAny>>> {
        crate::scene::measured::adjustments(py, &self.inner.adjustments)
    }

    /// The joint that each column of a path belongs to.
    #[getter]
    fn joints(&self) -> &[String] {
        &self.inner.joints
    }

    /// What to do, in order.
    #[getter]
    fn steps(&self) -> Vec<Step> {
        self.wrap(&self.inner.steps)
    }

    /// If there is no plan, the proved steps that led nearest to the goal.
    #[getter]
    fn partial(&self) -> Vec<Step> {
        self.wrap(&self.inner.partial)
    }

    /// With several arms: each arm's own steps, and what they wait for.
    #[getter]
    fn schedule<'py>(&self, py: Python<'py>) -> PyResult<Vec<Bound<'py, PyAny>>> {
        let [record, wait] = ["ScheduledStep", "Wait"].map(|name| class(py, "tampr._records", name));
        let (record, wait) = (record?, wait?);
        let convert = |own: &tampr::ScheduledStep| {
            let waits =
                own.waits.iter().map(|it| wait.call1((it.before, it.step, it.until))).collect::<PyResult<Vec<_>>>()?;
            record.call1((Step { inner: own.step.clone(), width: own.joints.len() }, &own.joints, own.start, waits))
        };
        self.inner.schedule.iter().map(convert).collect()
    }

    /// The same steps, with each arm standing still while another moves.
    fn one_at_a_time(&self, py: Python<'_>) -> PyResult<Self> {
        Ok(Self {
            inner: self.inner.one_at_a_time().map_err(input)?,
            scene: self.scene.as_ref().map(|it| it.clone_ref(py)),
        })
    }

    /// The plan as it runs if each step of its schedule begins so many seconds later than its waits allow.
    fn delayed(&self, py: Python<'_>, delays: Numbers) -> PyResult<Self> {
        if delays.0.len() != self.inner.schedule.len() {
            return Err(argument(format!(
                "there are {} delays for {} steps",
                delays.0.len(),
                self.inner.schedule.len()
            )));
        }
        let inner = self.inner.delayed(|step| delays.0[step]).map_err(input)?;
        Ok(Self { inner, scene: self.scene.as_ref().map(|it| it.clone_ref(py)) })
    }

    /// The time that the motions take, in seconds.
    #[getter]
    fn duration(&self) -> f64 {
        self.inner.duration()
    }

    /// What planning took.
    #[getter]
    fn stats<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        let stats = self.inner.stats;
        class(py, "tampr._records", "Stats")?.call1((stats.seconds, stats.refinements, stats.restarts))
    }

    /// Writes the plan's file. A reader sees the old file or the whole new one, never a part.
    fn save(&self, file: PathBuf) -> PyResult<()> {
        save(&file, &self.inner.to_json())
    }

    /// The text of the plan's file.
    fn to_json(&self) -> String {
        self.inner.to_json()
    }

    /// One row every `period` seconds, with each joint's position and velocity.
    fn to_csv(&self, py: Python<'_>, period: f64) -> PyResult<String> {
        py.detach(|| self.inner.to_csv(period)).map_err(input)
    }

    /// Writes the rows of `to_csv` to a file, without holding them in memory. The file is replaced whole or not at all.
    fn save_csv(&self, py: Python<'_>, file: PathBuf, period: f64) -> PyResult<()> {
        let csv = self.inner.csv(period).map_err(input)?;
        let written =
            interruptible(py, |watch| tampr::stream_atomically(&file, |writer| csv.write_to(watch.writer(writer))))?;
        written.map_err(|error| unwritable(&file, error))
    }

    /// JSON with goals for ROS 2 controllers: the default ones, or those of a `moveit_controllers.yaml`.
    #[pyo3(signature = (controllers = None))]
    fn to_ros(&self, controllers: Option<PathBuf>) -> PyResult<String> {
        let given = controllers.map(tampr::ros::Controller::load).transpose().map_err(input)?.unwrap_or_default();
        Ok(tampr::ros::Program::new(&self.inner, self.model(), &given).map_err(input)?.to_json())
    }

    /// Writes a recording for Foxglove, with a sample every `period` seconds. It is in 3D if the plan has its scene.
    #[pyo3(signature = (file, period = 0.01))]
    fn save_mcap(&self, py: Python<'_>, file: PathBuf, period: f64) -> PyResult<()> {
        let recording = tampr_export::Recording::new(&self.inner, self.model(), period).map_err(input)?;
        let write =
            |watch: &Watch| tampr::stream_atomically(&file, |writer| recording.write_to(&mut watch.writer(writer)));
        interruptible(py, write)?.map_err(|error| unwritable(&file, error))
    }

    /// A web page that replays the plan in 3D, or shows why there is none.
    #[pyo3(signature = (*, title = "tampr"))]
    fn replay(&self, py: Python<'_>, title: &str) -> PyResult<Replay> {
        let scene = self.scene.as_ref().ok_or_else(|| argument("this plan has no scene; use `scene.replay(plan)`"))?;
        Ok(scene.get().replay(py, Some(self), title))
    }

    fn _repr_html_(&self, py: Python<'_>) -> Option<String> {
        self.scene.as_ref().map(|scene| scene.get().replay(py, Some(self), "tampr")._repr_html_())
    }

    fn __repr__(&self) -> String {
        let actions: String = self.inner.steps.iter().map(|step| format!(" {}", step.action)).collect();
        format!("<tampr.Plan, {}{}{actions}>", self.inner.status, if actions.is_empty() { "" } else { ":" })
    }

    fn __eq__(&self, other: &Self) -> bool {
        let mut other = other.inner.clone();
        other.stats = self.inner.stats;
        self.inner == other
    }

    fn __reduce__(&self, py: Python<'_>) -> PyResult<Recipe> {
        recipe(&py.get_type::<Self>().getattr("from_json")?, (self.inner.to_json(), &self.scene))
    }
}

impl Plan {
    fn model(&self) -> Option<&tampr_scene::Scene> {
        self.scene.as_ref().map(|scene| &*scene.get().inner)
    }

    fn wrap(&self, steps: &[tampr::Step]) -> Vec<Step> {
        steps.iter().map(|step| Step { inner: step.clone(), width: self.inner.joints.len() }).collect()
    }
}
