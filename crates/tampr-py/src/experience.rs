//! What a robot has learned from solved problems.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use pyo3::exceptions::{PyOSError, PyTypeError};
use pyo3::prelude::*;
use pyo3::types::PyType;
use tampr::learn::Trainer;

use crate::convert::{Recipe, Rows, duration, recipe, without_mark};
use crate::error::{input, save};
use crate::interrupt::{Watch, interruptible};
use crate::motion::{PreparedRobot, Workspace};
use crate::planning::Plan;
use crate::scene::Scene;

pub(crate) fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("DEFAULT_BUDGET", tampr::Experience::DEFAULT_BUDGET)?;
    module.add_class::<crate::practice::Practice>()?;
    module.add_class::<Experience>()
}

/// What a planner should try first: a library of paths, grasps and placements, a guide, or contexts. A new one is empty.
#[pyclass(module = "tampr", frozen)]
pub(crate) struct Experience {
    /// A search keeps the version that it began with, whatever is added meanwhile.
    current: Mutex<Arc<tampr::Experience>>,
    robot: Py<PreparedRobot>,
}

#[pymethods]
impl Experience {
    #[new]
    fn new(robot: Py<PreparedRobot>) -> Self {
        Self::of(tampr::Experience::new(&robot.get().inner), robot)
    }

    /// Learns from many solved problems at once, on every core, and keeps up to `budget` of each kind of candidate. A
    /// lesson is a plan that knows its scene, or a workspace and a path in it.
    #[staticmethod]
    #[pyo3(signature = (lessons, budget = tampr::Experience::DEFAULT_BUDGET))]
    fn learn(py: Python<'_>, lessons: Vec<Lesson>, budget: usize) -> PyResult<Self> {
        let borrowed: Vec<_> = lessons.iter().map(Lesson::borrowed).collect();
        let learned =
            on_every_core(py, |watch| tampr::Experience::learn(&borrowed, budget, &|| watch.is_interrupted()))?;
        // Learning refuses an empty list.
        Ok(Self::of(learned.map_err(input)?, lessons[0].robot(py)?))
    }

    /// Trains networks that rank tasks and propose grasps and placements, on every core. With an `experience` it plans
    /// with that, trains its guide further, and keeps its other parts.
    #[staticmethod]
    #[pyo3(signature = (scenes, *, seed = 0, time_limit = None, steps = Trainer::DEFAULT_STEPS, experience = None))]
    fn learn_guide(
        py: Python<'_>,
        scenes: Vec<Py<Scene>>,
        seed: u64,
        time_limit: Option<f64>,
        steps: usize,
        experience: Option<&Self>,
    ) -> PyResult<Self> {
        Self::trained(py, &scenes, (time_limit, experience), |trainer, scenes| {
            Ok(trainer.seed(seed).steps(steps).guide(scenes)?.into())
        })
    }

    /// Trains a choice of the part of a scene to plan in. A second of planning costs `price` seconds of execution.
    #[staticmethod]
    #[pyo3(signature = (scenes, *, seed = 0, time_limit = None, steps = Trainer::DEFAULT_STEPS, price = Trainer::DEFAULT_PRICE, experience = None))]
    fn learn_contexts(
        py: Python<'_>,
        scenes: Vec<Py<Scene>>,
        seed: u64,
        time_limit: Option<f64>,
        steps: usize,
        price: f64,
        experience: Option<&Self>,
    ) -> PyResult<Self> {
        Self::trained(py, &scenes, (time_limit, experience), |trainer, scenes| {
            Ok(trainer.seed(seed).steps(steps).price(price).contexts(scenes)?.into())
        })
    }

    /// The library, the guide and the contexts of `newer`, and its own where that has none.
    fn __or__(&self, py: Python<'_>, newer: &Self) -> Self {
        let robot = if newer.copy().has_library() { &newer.robot } else { &self.robot }.clone_ref(py);
        Self::of(self.copy().and(newer.copy()), robot)
    }

    /// Reads a file, which must belong to this robot.
    #[staticmethod]
    fn load(py: Python<'_>, file: PathBuf, robot: Py<PreparedRobot>) -> PyResult<Self> {
        Ok(Self::of(py.detach(|| tampr::Experience::load(file, &robot.get().inner)).map_err(input)?, robot))
    }

    /// Reads the text of a file, which must belong to this robot.
    #[classmethod]
    fn from_json(cls: &Bound<PyType>, text: &str, robot: Py<PreparedRobot>) -> PyResult<Self> {
        let read = cls.py().detach(|| tampr::Experience::from_json(without_mark(text), &robot.get().inner));
        Ok(Self::of(read.map_err(input)?, robot))
    }

    /// Adds one more lesson, in less time than solving it took. Only `learn` prunes and ranks.
    fn add(&self, py: Python<'_>, lesson: Lesson) -> PyResult<()> {
        py.detach(|| Arc::make_mut(&mut self.lock()).add(lesson.borrowed())).map_err(input)
    }

    /// How many whole moves of a body it holds.
    #[getter]
    fn moves(&self) -> usize {
        self.lock().moves()
    }

    /// How many paths and trajectories it holds.
    #[getter]
    fn paths(&self) -> usize {
        self.lock().paths()
    }

    /// How many grasps it holds.
    #[getter]
    fn grasps(&self) -> usize {
        self.lock().grasps()
    }

    /// How many placements it holds.
    #[getter]
    fn placements(&self) -> usize {
        self.lock().placements()
    }

    /// Whether it holds a guide.
    #[getter]
    fn has_guide(&self) -> bool {
        self.lock().guide.is_some()
    }

    /// Whether it holds contexts.
    #[getter]
    fn has_contexts(&self) -> bool {
        self.lock().contexts.is_some()
    }

    /// Writes a file, whole or not at all.
    fn save(&self, file: PathBuf) -> PyResult<()> {
        save(&file, &self.to_json())
    }

    /// The text of a file.
    fn to_json(&self) -> String {
        self.lock().to_json()
    }

    fn __repr__(&self) -> String {
        let (paths, grasps, placements) = (self.paths(), self.grasps(), self.placements());
        let guide = if self.has_guide() { ", a guide" } else { "" };
        let contexts = if self.has_contexts() { ", contexts" } else { "" };
        let moves = self.moves();
        format!(
            "<tampr.Experience: {moves} moves, {paths} paths, {grasps} grasps, {placements} placements{guide}{contexts}>"
        )
    }

    fn __reduce__(&self, py: Python<'_>) -> PyResult<Recipe> {
        recipe(&py.get_type::<Self>().getattr("from_json")?, (self.to_json(), &self.robot))
    }
}

impl Experience {
    /// The present version, unless it belongs to another robot.
    pub(crate) fn for_robot(&self, robot: &tampr::PreparedRobot) -> PyResult<Arc<tampr::Experience>> {
        let current = self.lock().clone();
        current.check(robot).map(|()| current).map_err(input)
    }

    fn trained(
        py: Python<'_>,
        scenes: &[Py<Scene>],
        (time_limit, known): (Option<f64>, Option<&Self>),
        train: impl FnOnce(Trainer, &[&tampr::Scene]) -> Result<tampr::Experience, tampr::InputError> + Send,
    ) -> PyResult<Self> {
        let time_limit = time_limit.map_or(Ok(tampr::Planner::DEFAULT_TIME_LIMIT), |it| duration("time_limit", it))?;
        let (inner, before) = (Vec::from_iter(scenes.iter().map(|it| &it.get().inner)), known.map(Self::copy));
        let trained = on_every_core(py, |watch| {
            train(
                Trainer::new().time_limit(time_limit).experience(&before).cancellation(&watch.cancellation(None)),
                &inner,
            )
        });
        let experience = before.unwrap_or_default().and(trained?.map_err(input)?);
        // Training refuses an empty list.
        let first = || Py::new(py, PreparedRobot::of_scene(scenes[0].bind(py))?);
        Ok(Self::of(experience, known.map_or_else(first, |known| Ok(known.robot.clone_ref(py)))?))
    }

    fn copy(&self) -> tampr::Experience {
        tampr::Experience::clone(&self.lock())
    }

    /// The present version. Any later change makes another.
    pub(crate) fn version(&self) -> Arc<tampr::Experience> {
        self.lock().clone()
    }

    /// Follows a version with a newer one, unless something was added meanwhile. It returns the version that counts as seen.
    pub(crate) fn succeed(&self, old: &Arc<tampr::Experience>, new: tampr::Experience) -> Arc<tampr::Experience> {
        let mut current = self.lock();
        if !Arc::ptr_eq(&current, old) {
            return old.clone();
        }
        *current = new.into();
        current.clone()
    }

    fn of(experience: tampr::Experience, robot: Py<PreparedRobot>) -> Self {
        Self { current: Mutex::new(experience.into()), robot }
    }

    /// No holder of the lock waits for the GIL, so it cannot deadlock.
    fn lock(&self) -> MutexGuard<'_, Arc<tampr::Experience>> {
        self.current.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The global pool would not survive a fork, which `multiprocessing` makes.
pub(crate) fn on_every_core<T: Send>(py: Python<'_>, work: impl FnOnce(&Watch) -> T + Send) -> PyResult<T> {
    let pool = rayon::ThreadPoolBuilder::new().build().map_err(|error| PyOSError::new_err(error.to_string()))?;
    interruptible(py, |watch| watch.wait_for(|| pool.install(|| work(watch))))
}

enum Lesson {
    Plan(Py<Scene>, Py<Plan>),
    Path(Py<Workspace>, Rows),
}

impl FromPyObject<'_, '_> for Lesson {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        let lesson = match object.extract::<Py<Plan>>() {
            Ok(plan) => {
                plan.get().scene.as_ref().map(|scene| scene.clone_ref(object.py())).map(|it| Self::Plan(it, plan))
            }
            Err(_) => object.extract().ok().map(|(workspace, path)| Self::Path(workspace, path)),
        };
        lesson.ok_or_else(|| {
            PyTypeError::new_err("a lesson is a plan with a `scene`, or a tuple of a workspace and a path")
        })
    }
}

impl Lesson {
    fn borrowed(&self) -> tampr::Lesson<'_> {
        match self {
            Self::Plan(scene, plan) => tampr::Lesson::Plan(&scene.get().inner, &plan.get().inner),
            Self::Path(workspace, path) => tampr::Lesson::Path(workspace.get().inner(), &path.0),
        }
    }

    fn robot(&self, py: Python<'_>) -> PyResult<Py<PreparedRobot>> {
        match self {
            Self::Plan(scene, _) => Py::new(py, PreparedRobot::of_scene(scene.bind(py))?),
            Self::Path(workspace, _) => Ok(workspace.get().robot().clone_ref(py)),
        }
    }
}
