//! A work cell that gets quicker by going over its past jobs.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use pyo3::prelude::*;

use crate::error::{argument, input};
use crate::experience::{Experience, on_every_core};
use crate::planning::{Cancellation, Plan, Planner};
use crate::scene::Scene;

/// Improves the plans of past jobs, and keeps what that finds in `experience`, with up to `budget` of each kind of
/// candidate. A planner that was given that experience gains at once. One thread may record while another improves.
#[pyclass(module = "tampr", frozen)]
pub(crate) struct Practice {
    experience: Py<Experience>,
    /// The jobs that were recorded since the last turn began.
    inbox: Mutex<Vec<(Py<Scene>, Py<Plan>)>>,
    /// It is taken out for the length of a turn.
    desk: Mutex<Option<Desk>>,
}

struct Desk {
    practice: tampr::Practice,
    /// The scene of each of its jobs, with the samplers that belong to that.
    scenes: VecDeque<Py<Scene>>,
    /// The version of the shared experience that it goes on from.
    seen: Arc<tampr::Experience>,
}

#[pymethods]
impl Practice {
    #[new]
    #[pyo3(signature = (experience, budget = tampr::Experience::DEFAULT_BUDGET))]
    fn new(experience: Py<Experience>, budget: usize) -> PyResult<Self> {
        let seen = experience.get().version();
        let practice = tampr::Practice::new((*seen).clone(), budget).map_err(input)?;
        Ok(Self {
            experience,
            inbox: Mutex::default(),
            desk: Some(Desk { practice, scenes: VecDeque::new(), seen }).into(),
        })
    }

    /// Notes a job for later, which takes no planning. The plan must know its scene.
    fn record(&self, py: Python<'_>, plan: Py<Plan>) -> PyResult<()> {
        let scene = plan.get().scene.as_ref().ok_or_else(|| argument("the plan has no `scene`".to_owned()))?;
        self.experience.get().for_robot(scene.get().inner.robot())?;
        tampr::Practice::check_job(&scene.get().inner, &plan.get().inner).map_err(input)?;
        lock(&self.inbox).push((scene.clone_ref(py), plan));
        Ok(())
    }

    /// Plans the job that has had the fewest turns again, with the planner's time to `improve`. It returns the seconds that
    /// this takes off the job.
    #[pyo3(signature = (planner, *, cancellation = None))]
    fn improve(&self, py: Python<'_>, planner: &Planner, cancellation: Option<&Cancellation>) -> PyResult<f64> {
        let mut desk = lock(&self.desk).take().ok_or_else(|| argument("another call is improving".to_owned()))?;
        let saved = self.take_turn(py, &mut desk, planner, cancellation);
        *lock(&self.desk) = Some(desk);
        saved
    }
}

impl Practice {
    fn take_turn(
        &self,
        py: Python<'_>,
        Desk { practice, scenes, seen }: &mut Desk,
        planner: &Planner,
        cancellation: Option<&Cancellation>,
    ) -> PyResult<f64> {
        let shared = self.experience.get().version();
        if !Arc::ptr_eq(&shared, seen) {
            practice.adopt((*shared).clone());
            *seen = shared;
        }
        let recorded = std::mem::take(&mut *lock(&self.inbox));
        for (scene, plan) in recorded {
            practice.record(&scene.get().inner, &plan.get().inner).map_err(input)?;
            scenes.push_back(scene);
            scenes.drain(..scenes.len() - practice.jobs());
        }
        let Some((job, turn)) = practice.due() else { return Ok(0.0) };
        let planner = planner.for_turn(py, turn, &self.experience);
        let plan = planner.attempt(scenes[job].bind(py), cancellation, None, false)?.ok();
        let is_cancelled = || cancellation.is_some_and(|it| it.0.is_cancelled());
        let saved = on_every_core(py, |watch| practice.offer(job, plan, &|| watch.is_interrupted() || is_cancelled()));
        *seen = self.experience.get().succeed(seen, practice.experience().clone());
        saved?.map_err(input)
    }
}

/// No holder of these locks waits for anything.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
