//! Acting under uncertainty, with a world that is any Python object. The records are in `tampr/acting.py`.

use std::collections::BTreeMap;

use numpy::IntoPyArray;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use tampr::acting::{self, Detection, Ending, News, Observation, WorldError};

use crate::convert::{Matrix, Numbers, Rigid, class, duration, pose_matrix};
use crate::error::{argument, input};
use crate::interrupt::{Watch, interruptible};
use crate::planning::{Cancellation, Replay, Step};
use crate::scene::Scene;

const RECORDS: &str = "tampr.acting";

pub(crate) fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<Executive>()?;
    module.add_class::<Episode>()?;
    module.add_class::<Outcomes>()?;
    module.add_class::<Simulation>()
}

/// Observes a world, updates its belief, plans and takes one step, until the goal is believed to hold.
///
/// An `uncertainty` takes the place of the scene's own. `time_limit` is for each decision. With `assume_likeliest` it
/// never looks, but acts as though each hidden body were at its likeliest pose. With `hedging` it takes the steps and
/// the looks that have the least expected time.
#[pyclass(module = "tampr.acting")]
struct Executive {
    inner: acting::Executive,
    /// The number of joints.
    width: usize,
}

#[pymethods]
impl Executive {
    #[new]
    #[pyo3(signature = (
        scene, *, seed = 0, uncertainty = None, time_limit = acting::Executive::DEFAULT_TIME_LIMIT.as_secs_f64(),
        step_limit = acting::Executive::DEFAULT_STEP_LIMIT, assume_likeliest = false, hedging = None
    ))]
    fn new(
        scene: &Scene,
        seed: u64,
        uncertainty: Option<Uncertainty>,
        time_limit: f64,
        step_limit: usize,
        assume_likeliest: bool,
        hedging: Option<&Outcomes>,
    ) -> PyResult<Self> {
        let inner = acting::Executive::new(&*uncertain(scene, uncertainty)?).map_err(input)?;
        let inner = inner.seed(seed).time_limit(duration("time_limit", time_limit)?).step_limit(step_limit);
        let inner = hedging.into_iter().fold(inner, |inner, outcomes| inner.hedging(outcomes.0.clone()));
        Ok(Self { inner: inner.assume_likeliest(assume_likeliest), width: scene.inner.joints().len() })
    }

    /// Runs one episode. A `Mishap` that the world raises ends it; any other exception is raised here.
    #[pyo3(signature = (world, *, cancellation = None))]
    fn run(&mut self, py: Python<'_>, world: Py<PyAny>, cancellation: Option<&Cancellation>) -> PyResult<Episode> {
        let (cancellation, width) = (cancellation.map(|it| it.0.clone()), self.width);
        let inner = interruptible(py, |watch| {
            let cancellation = watch.cancellation(cancellation);
            self.inner = self.inner.clone().cancel_when(move || cancellation.is_cancelled());
            self.inner.run(&mut PythonWorld { world: &world, watch, width })
        })?;
        if let Ending::WorldFailed(error) = &inner.ending
            && let Some(error) = error.downcast_ref::<tampr::InputError>()
        {
            return Err(input(error.clone()));
        }
        Ok(Episode { inner, width })
    }

    /// The poses that a movable body may have, each with its chance: one if it has been found, and its particles if not.
    fn belief<'py>(&self, py: Python<'py>, body: &str) -> PyResult<Vec<(Matrix<'py>, f64)>> {
        Ok(self.inner.belief(body).map_err(input)?.iter().map(|it| (pose_matrix(py, &it.pose), it.weight)).collect())
    }
}

/// How likely steps are to go wrong and how long looks take, for an `Executive` that is `hedging`.
#[pyclass(module = "tampr.acting", frozen)]
struct Outcomes(acting::Outcomes);

#[pymethods]
impl Outcomes {
    /// Learns from so many simulated episodes in all, which take the scenes in turn.
    ///
    /// An `uncertainty` takes the place of each scene's own.
    #[staticmethod]
    #[pyo3(signature = (scenes, *, episodes = 200, seed = 0, uncertainty = None))]
    fn learn(
        py: Python<'_>,
        scenes: Vec<PyRef<Scene>>,
        episodes: usize,
        seed: u64,
        uncertainty: Option<Uncertainty>,
    ) -> PyResult<Self> {
        let scenes = scenes.iter().map(|scene| uncertain(scene, uncertainty.clone()));
        let scenes = scenes.collect::<PyResult<Vec<_>>>()?;
        let learned = interruptible(py, |watch| {
            let cancellation = watch.cancellation(None);
            acting::Outcomes::learn_until(&scenes, episodes, seed, move || cancellation.is_cancelled())
        })?;
        learned.map(Self).map_err(input)
    }

    /// The same model with other prices, in seconds: that of one observation, and what a collision is as bad as.
    #[pyo3(signature = (*, observation_time = None, collision_cost = None))]
    fn priced(&self, observation_time: Option<f64>, collision_cost: Option<f64>) -> PyResult<Self> {
        let mut outcomes = self.0.clone();
        if let Some(seconds) = observation_time {
            outcomes = outcomes.observation_time(duration("observation_time", seconds)?);
        }
        if let Some(seconds) = collision_cost {
            outcomes = outcomes.collision_cost(duration("collision_cost", seconds)?);
        }
        Ok(Self(outcomes))
    }

    fn __repr__(&self) -> String {
        format!("<tampr.acting.{:.3?}>", self.0)
    }
}

struct PythonWorld<'a> {
    world: &'a Py<PyAny>,
    watch: &'a Watch,
    width: usize,
}

impl PythonWorld<'_> {
    fn call<T>(&self, method: impl FnOnce(&Bound<'_, PyAny>) -> PyResult<T>) -> Result<T, WorldError> {
        let outcome = self.watch.call(|py| match method(self.world.bind(py)) {
            Err(error) if error.is_instance(py, &class(py, RECORDS, "Mishap")?) => Ok(Err(error.value(py).to_string())),
            outcome => outcome.map(Ok),
        });
        Ok(outcome.ok_or("the world raised an exception")??)
    }
}

impl acting::World for PythonWorld<'_> {
    fn observe(&mut self) -> Result<Observation, WorldError> {
        self.call(|world| {
            let observed = world.call_method0("observe")?;
            if !observed.is_instance(&class(world.py(), RECORDS, "Observation")?)? {
                return Err(argument(format!("`observe` must return an `Observation`, not {}", observed.get_type())));
            }
            let (Numbers(config), is_holding, seen): (_, Bound<PyAny>, BTreeMap<String, Rigid>) = observed.extract()?;
            let detections = seen.into_iter().map(|(body, Rigid(pose))| Detection { body, pose }).collect();
            Ok(Observation { config, is_holding: is_holding.is_truthy()?, detections })
        })
    }

    fn execute(&mut self, step: &tampr::Step) -> Result<(), WorldError> {
        self.call(|world| world.call_method1("execute", (Step { inner: step.clone(), width: self.width },)).map(drop))
    }
}

/// All that an executive did. Jupyter shows its replay.
#[pyclass(module = "tampr.acting", frozen)]
struct Episode {
    inner: acting::Episode,
    width: usize,
}

#[pymethods]
impl Episode {
    /// Why it ended. `done` says that the goal is believed to hold.
    #[getter]
    fn status(&self) -> &'static str {
        match self.inner.ending {
            Ending::Done => "done",
            Ending::NotFound(_) => "not-found",
            Ending::NoPlan(_) => "no-plan",
            Ending::OutOfSteps(_) => "out-of-steps",
            Ending::Cancelled => "cancelled",
            _ => "mishap",
        }
    }

    /// The same in words.
    #[getter]
    fn reason(&self) -> String {
        self.inner.ending.to_string()
    }

    /// Its steps, with what came of each.
    #[getter]
    fn turns<'py>(&self, py: Python<'py>) -> PyResult<Vec<Bound<'py, PyAny>>> {
        let record = class(py, RECORDS, "Turn")?;
        let turn = |turn: &acting::Turn| {
            let (step, news) = (Step { inner: turn.step.clone(), width: self.width }, turn.news.iter());
            record.call1((step, turn.keeps_to_plan, turn.seconds, news.map(News::to_string).collect::<Vec<_>>()))
        };
        self.inner.turns.iter().map(turn).collect()
    }

    /// A web page of it. The bodies are where they were believed to be, or where they were in the `simulation`.
    #[pyo3(signature = (simulation = None, *, title = "tampr"))]
    fn replay(&self, simulation: Option<PyRef<Simulation>>, title: &str) -> Replay {
        let chronicle = simulation.map_or_else(|| self.inner.chronicle(), |world| world.0.chronicle(&self.inner));
        Replay(tampr_view::Page::of_episode(title, &chronicle))
    }

    fn _repr_html_(&self) -> String {
        self.replay(None, "tampr")._repr_html_()
    }

    fn __repr__(&self) -> String {
        format!("<tampr.acting.Episode: {}, {} steps>", self.status(), self.inner.turns.len())
    }
}

/// A world with missed detections, noise, failed grasps and bodies that get moved. A collision raises `Mishap`.
///
/// An `uncertainty` takes the place of the scene's own.
#[pyclass(module = "tampr.acting")]
struct Simulation(acting::Simulation);

#[pymethods]
impl Simulation {
    #[new]
    #[pyo3(signature = (scene, *, seed = 0, uncertainty = None))]
    fn new(scene: &Scene, seed: u64, uncertainty: Option<Uncertainty>) -> PyResult<Self> {
        acting::Simulation::new(&*uncertain(scene, uncertainty)?, seed).map(Self).map_err(input)
    }

    /// What the robot senses now.
    fn observe<'py>(&mut self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        let observed = acting::World::observe(&mut self.0).map_err(|error| mishap(py, &error))?;
        let detections = PyDict::new(py);
        observed.detections.iter().try_for_each(|it| detections.set_item(&it.body, pose_matrix(py, &it.pose)))?;
        class(py, RECORDS, "Observation")?.call1((observed.config.into_pyarray(py), observed.is_holding, detections))
    }

    /// Takes a step.
    fn execute(&mut self, py: Python<'_>, step: &Step) -> PyResult<()> {
        py.detach(|| acting::World::execute(&mut self.0, &step.inner)).map_err(|error| mishap(py, &error))
    }

    /// Whether the goal truly holds, and nothing has collided.
    #[getter]
    fn is_success(&self) -> bool {
        self.0.is_success()
    }

    /// Where a movable body truly is.
    fn pose<'py>(&self, py: Python<'py>, body: &str) -> PyResult<Matrix<'py>> {
        Ok(pose_matrix(py, &self.0.pose(body).map_err(input)?))
    }
}

fn mishap(py: Python<'_>, error: &WorldError) -> PyErr {
    let instance = class(py, RECORDS, "Mishap").and_then(|class| class.call1((error.to_string(),)));
    instance.map_or_else(|failure| failure, PyErr::from_value)
}

#[derive(Clone, FromPyObject)]
struct Uncertainty {
    cameras: Vec<Camera>,
    hidden: BTreeMap<String, BTreeMap<String, f64>>,
    miss_rate: f64,
    position_noise: f64,
    yaw_noise: f64,
    grasp_failure_rate: f64,
    move_rate: f64,
    move_distance: Option<f64>,
    particles: Option<usize>,
}

#[derive(Clone, FromPyObject)]
struct Camera {
    link: Option<String>,
    position: [f64; 3],
    rpy: [f64; 3],
    field_of_view: Option<[f64; 2]>,
    range: Option<[f64; 2]>,
}

/// The scene, with another uncertainty if one is given.
fn uncertain(scene: &Scene, given: Option<Uncertainty>) -> PyResult<tampr::Scene> {
    let Some(given) = given else { return Ok(scene.inner.clone()) };
    let (default, lens) = (acting::Uncertainty::default(), acting::Camera::default());
    let camera = |Camera { link, position, rpy, field_of_view, range }| {
        let (field_of_view, range) = (field_of_view.unwrap_or(lens.field_of_view), range.unwrap_or(lens.range));
        acting::Camera { link, position, rpy, field_of_view, range }
    };
    let uncertainty = acting::Uncertainty {
        cameras: given.cameras.into_iter().map(camera).collect(),
        hidden: given.hidden,
        miss_rate: given.miss_rate,
        position_noise: given.position_noise,
        yaw_noise: given.yaw_noise,
        grasp_failure_rate: given.grasp_failure_rate,
        move_rate: given.move_rate,
        move_distance: given.move_distance.unwrap_or(default.move_distance),
        particles: given.particles.unwrap_or(default.particles),
    };
    scene.inner.clone().with_uncertainty(uncertainty).map_err(input)
}
