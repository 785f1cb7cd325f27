//! The planner, and what it returns.

mod plan;
mod replay;
mod situation;
mod step;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use pyo3::prelude::*;
use pyo3::types::PyDict;
use tampr::NoPath;

pub(crate) use plan::Plan;
pub(crate) use replay::Replay;
pub(crate) use step::{Step, Trajectory};

use crate::convert::{Matrix, Numbers, Recipe, Rows, class, duration, keyword_recipe, matrix};
use crate::error::{argument, exception, unknown};
use crate::experience::Experience;
use crate::interrupt::{Watch, interruptible};
use crate::motion::{Workspace, no_path};
use crate::scene::Scene;

pub(crate) fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<Planner>()?;
    module.add_class::<Cancellation>()?;
    module.add_class::<Plan>()?;
    module.add_class::<Step>()?;
    module.add_class::<situation::Situation>()?;
    module.add_class::<Trajectory>()?;
    module.add_class::<Replay>()
}

/// Finds plans and paths. The same scene and seed give the same plan; the clock only decides when to give up.
///
/// `improve` is the seconds to spend after the first plan on lowering the sum of `cost` over its steps, which by
/// default is their duration. With `persist`, a search that looks stuck goes on until the time limit. What is in
/// `experience` is tried first. With `paths_only`, the steps get no trajectories, which is quicker. `actions` gives
/// samplers to the actions of the scene's domain, by name: see `tampr.actions`.
#[pyclass(module = "tampr", frozen)]
pub(crate) struct Planner {
    seed: u64,
    time_limit: Duration,
    threads: usize,
    persist: bool,
    improve: Duration,
    cost: Option<Py<PyAny>>,
    experience: Option<Py<Experience>>,
    paths_only: bool,
    actions: BTreeMap<String, Py<PyAny>>,
}

#[pymethods]
impl Planner {
    #[new]
    #[pyo3(signature = (
        *, seed = 0, time_limit = tampr::Planner::DEFAULT_TIME_LIMIT.as_secs_f64(), threads = 1, persist = false,
        improve = 0.0, cost = None, experience = None, paths_only = false, actions = None
    ))]
    #[allow(clippy::too_many_arguments)]
    fn new(
        seed: u64,
        time_limit: f64,
        threads: usize,
        persist: bool,
        improve: f64,
        cost: Option<Py<PyAny>>,
        experience: Option<Py<Experience>>,
        paths_only: bool,
        actions: Option<BTreeMap<String, Py<PyAny>>>,
    ) -> PyResult<Self> {
        let (time_limit, improve) = (duration("time_limit", time_limit)?, duration("improve", improve)?);
        Ok(Self {
            seed,
            time_limit,
            threads,
            persist,
            improve,
            cost,
            experience,
            paths_only,
            actions: actions.unwrap_or_default(),
        })
    }

    /// A plan whose every motion is proved clear, or else raises `NoPlan`. `on_progress` is called before each
    /// refinement, which can be thousands of times a second.
    #[pyo3(signature = (scene, *, cancellation = None, on_progress = None))]
    fn plan(
        &self,
        scene: &Bound<Scene>,
        cancellation: Option<&Cancellation>,
        on_progress: Option<Py<PyAny>>,
    ) -> PyResult<Plan> {
        self.solve(scene, cancellation, on_progress, false)
    }

    /// Like `plan`, for a scene from `Scene.after` or `Scene.at`. It keeps the old plan's remaining steps that still hold.
    #[pyo3(signature = (scene, *, cancellation = None, on_progress = None))]
    fn replan(
        &self,
        scene: &Bound<Scene>,
        cancellation: Option<&Cancellation>,
        on_progress: Option<Py<PyAny>>,
    ) -> PyResult<Plan> {
        self.solve(scene, cancellation, on_progress, true)
    }

    /// A short path from `start` to one of the `goals`, with every line of it proved clear, or else raises `NoPath`.
    #[pyo3(signature = (workspace, start, goals, *, cancellation = None))]
    fn path<'py>(
        &self,
        py: Python<'py>,
        workspace: &Workspace,
        start: Numbers,
        goals: Rows,
        cancellation: Option<&Cancellation>,
    ) -> PyResult<Matrix<'py>> {
        let path =
            self.query(py, workspace, cancellation, |planner| planner.path(workspace.inner(), &start.0, &goals.0))?;
        matrix(py, path.iter(), start.0.len())
    }

    /// Like `path`, but it gives a `Motion`: the path, and a quick, smooth trajectory that is proved clear too.
    #[pyo3(signature = (workspace, start, goals, *, cancellation = None))]
    fn motion<'py>(
        &self,
        py: Python<'py>,
        workspace: &Workspace,
        start: Numbers,
        goals: Rows,
        cancellation: Option<&Cancellation>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let find = |planner: tampr::Planner| planner.motion(workspace.inner(), &start.0, &goals.0);
        let (motion, width) = (self.query(py, workspace, cancellation, find)?, start.0.len());
        let fields = (matrix(py, motion.path.iter(), width)?, Trajectory { inner: motion.trajectory, width });
        class(py, "tampr._records", "Motion")?.call1(fields)
    }

    fn __reduce__(&self, py: Python<'_>) -> PyResult<Recipe> {
        let settings = PyDict::new(py);
        settings.set_item("seed", self.seed)?;
        settings.set_item("time_limit", self.time_limit.as_secs_f64())?;
        settings.set_item("threads", self.threads)?;
        settings.set_item("persist", self.persist)?;
        settings.set_item("improve", self.improve.as_secs_f64())?;
        settings.set_item("cost", &self.cost)?;
        settings.set_item("experience", &self.experience)?;
        settings.set_item("paths_only", self.paths_only)?;
        settings.set_item("actions", &self.actions)?;
        keyword_recipe(&py.get_type::<Self>(), &settings)
    }
}

impl Planner {
    /// Plans, and perhaps `keeps` what it can of an old plan.
    fn solve(
        &self,
        scene: &Bound<Scene>,
        cancellation: Option<&Cancellation>,
        on_progress: Option<Py<PyAny>>,
        keeps: bool,
    ) -> PyResult<Plan> {
        let in_scene = |inner| Plan { inner, scene: Some(scene.clone().unbind()) };
        self.attempt(scene, cancellation, on_progress, keeps)?.map(in_scene).map_err(|failure| {
            exception("NoPlan", &failure, |instance| {
                instance.setattr("status", failure.status().to_string())?;
                instance.setattr("report", in_scene(failure.report().clone()))
            })
        })
    }

    /// The same settings for a turn at a past job, with the experience so far.
    pub(crate) fn for_turn(&self, py: Python<'_>, turn: u64, experience: &Py<Experience>) -> Self {
        Self {
            seed: self.seed.wrapping_add(turn),
            cost: self.cost.as_ref().map(|cost| cost.clone_ref(py)),
            experience: Some(experience.clone_ref(py)),
            actions: self.actions.iter().map(|(name, sampler)| (name.clone(), sampler.clone_ref(py))).collect(),
            ..*self
        }
    }

    /// Like `solve`, but finding no plan is no exception.
    pub(crate) fn attempt(
        &self,
        scene: &Bound<Scene>,
        cancellation: Option<&Cancellation>,
        on_progress: Option<Py<PyAny>>,
        keeps: bool,
    ) -> PyResult<Result<tampr::Plan, tampr::NoPlan>> {
        let problem = &scene.get().inner;
        let experience = self.experience_of(problem.robot())?;
        let (raised, known) = (&scene.get().raised, &problem.rule_names);
        if let Some(name) = self.actions.keys().find(|name| !known.contains(&name.to_lowercase())) {
            return Err(unknown("action", name, known.iter().map(String::as_str)));
        }
        let samplers = self.actions.iter().map(|(name, it)| (name, it.clone_ref(scene.py()), scene.clone().unbind()));
        let (samplers, own) = (Vec::from_iter(samplers), (raised.clone(), cancellation.map(|it| it.0.clone())));
        let stop = Cancellation(tampr::Cancellation::when(move || {
            own.0.is_set() || own.1.as_ref().is_some_and(|it| it.is_cancelled())
        }));
        let outcome = interruptible(scene.py(), |watch| {
            let mut planner = self.configured(watch, Some(&stop)).experience(experience.as_deref());
            for (name, sampler, scene) in samplers {
                let watch = watch.clone();
                planner = planner
                    .action(name, move |now| watch.call(|py| situation::sample(sampler.bind(py), &scene, now))?);
            }
            if let Some(cost) = &self.cost {
                let width = problem.joints().len();
                planner = planner.cost(move |step| watch.call(|py| cost_of(cost.bind(py), step, width)).unwrap_or(0.0));
            }
            if let Some(callback) = &on_progress {
                planner = planner.on_progress(|progress| _ = watch.call(|py| report(callback.bind(py), progress)));
            }
            if keeps { planner.replan(problem) } else { planner.plan(problem) }
        });
        raised.take().and(outcome)
    }

    fn query<T: Send>(
        &self,
        py: Python<'_>,
        workspace: &Workspace,
        cancellation: Option<&Cancellation>,
        find: impl FnOnce(tampr::Planner) -> Result<T, NoPath> + Send,
    ) -> PyResult<T> {
        let experience = self.experience_of(&workspace.robot().get().inner)?;
        interruptible(py, |watch| find(self.configured(watch, cancellation).experience(experience.as_deref())))?
            .map_err(no_path)
    }

    fn experience_of(&self, robot: &tampr::PreparedRobot) -> PyResult<Option<Arc<tampr::Experience>>> {
        self.experience.as_ref().map(|experience| experience.get().for_robot(robot)).transpose()
    }

    /// A Rust planner with these settings but for the cost and the experience. It stops when either switch says so.
    pub(crate) fn configured<'a>(&self, watch: &Watch, cancellation: Option<&Cancellation>) -> tampr::Planner<'a> {
        tampr::Planner::new()
            .seed(self.seed)
            .time_limit(self.time_limit)
            .threads(self.threads)
            .persist(self.persist)
            .improve(self.improve)
            .paths_only(self.paths_only)
            .cancellation(&watch.cancellation(cancellation.map(|it| it.0.clone())))
    }
}

fn cost_of(cost: &Bound<PyAny>, step: &tampr::Step, width: usize) -> PyResult<f64> {
    match cost.call1((Step { inner: step.clone(), width },))?.extract()? {
        value @ 0.0..f64::INFINITY => Ok(value),
        value => Err(argument(format!("`cost` must be finite and not negative, but is {value} for {}", step.action))),
    }
}

fn report(callback: &Bound<PyAny>, progress: &tampr::Progress) -> PyResult<()> {
    let fields = (progress.elapsed.as_secs_f64(), progress.refinements, progress.restarts, progress.deepest);
    callback.call1((class(callback.py(), "tampr._records", "Progress")?.call1(fields)?,)).map(drop)
}

/// Stops planning from another thread, or from a callback. A plan that is being improved is still returned.
#[pyclass(module = "tampr", frozen)]
pub(crate) struct Cancellation(pub(crate) tampr::Cancellation);

#[pymethods]
impl Cancellation {
    #[new]
    fn new() -> Self {
        Self(tampr::Cancellation::new())
    }

    /// Stops every call that was given this switch, now and later.
    fn cancel(&self) {
        self.0.cancel();
    }

    /// Whether `cancel` was called.
    #[getter]
    fn is_cancelled(&self) -> bool {
        self.0.is_cancelled()
    }
}
