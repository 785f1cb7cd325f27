//! The two ends of a sweep: the books that the caller keeps, and the one run that a worker makes. `tampr/_sweep.py`
//! carries the runs between them.

use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::time::Duration;

use pyo3::prelude::*;
use tampr_bench::harness::{self, ExperienceFile, Journal, Measurement, PLANNERS, Row, SceneFile, Trial, Variant};

use crate::convert::{class, duration};
use crate::error::{argument, input, unknown};
use crate::interrupt::interruptible;

pub(crate) fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<Ledger>()?;
    module.add_function(wrap_pyfunction!(measure, module)?)
}

/// The runs that a sweep's file of results has, and those that it lacks.
#[pyclass(module = "tampr._native.sweep")]
struct Ledger {
    sweep: harness::Sweep,
    /// It holds a lock on the file until it is taken away.
    journal: Option<Journal>,
    pending: Vec<Pending>,
}

/// The fields of a [`Trial`].
type Pending = (&'static Variant, SceneFile, u64, Option<PathBuf>);

#[pymethods]
impl Ledger {
    #[new]
    fn new(
        scenes: PathBuf,
        planners: Vec<String>,
        seeds: u64,
        time_limit: f64,
        experience: Option<PathBuf>,
        output: PathBuf,
    ) -> PyResult<Self> {
        if !(time_limit > 0.0 && time_limit.is_finite()) {
            return Err(argument(format!("`time_limit` must be a positive number of seconds, but is {time_limit}")));
        }
        let sweep = harness::Sweep {
            planners: planners.iter().map(|name| planner_named(name)).collect::<PyResult<_>>()?,
            scenes: SceneFile::find(&scenes).map_err(input)?,
            seeds: 0..seeds,
            time_limit,
            // The executor, and not the sweep, starts the runs.
            grace: Duration::ZERO,
            jobs: NonZero::<usize>::MIN,
            experience: experience.as_deref().map(ExperienceFile::new).transpose().map_err(input)?,
        };
        let journal = Journal::open(&output).map_err(input)?;
        let trials = sweep.pending(&journal).map_err(input)?;
        let pending = trials
            .iter()
            .map(|trial| (trial.planner, trial.scene.clone(), trial.seed, trial.experience.map(Path::to_owned)))
            .collect();
        Ok(Self { sweep, journal: Some(journal), pending })
    }

    /// How many runs the file lacked when it was opened.
    fn __len__(&self) -> usize {
        self.pending.len()
    }

    /// The arguments of `measure` for one of them. The scene goes as text, so that a worker need not see its file.
    #[allow(clippy::type_complexity)]
    fn arguments(&self, index: usize) -> PyResult<(&'static str, String, PathBuf, Option<&Path>, u64, f64)> {
        let Trial { planner, scene, seed, experience } = trial(&self.pending, index)?;
        let (text, file) = (tampr_robot::read_text(&scene.path).map_err(input)?, std::path::absolute(&scene.path)?);
        Ok((
            planner.name,
            text,
            file.parent().unwrap_or(Path::new("")).to_owned(),
            experience,
            seed,
            self.sweep.time_limit,
        ))
    }

    /// Adds what `measure` returned to the file.
    fn record(&mut self, index: usize, measurement: &str) -> PyResult<()> {
        let measured = tampr_scene::parse_json(measurement, "a measurement").map_err(input)?;
        let journal = self.journal.as_mut().ok_or_else(|| argument("the sweep is over"))?;
        self.sweep.record(&trial(&self.pending, index)?, measured, journal).map(drop).map_err(input)
    }

    /// Lets go of the file, and returns its runs.
    fn close<'py>(&mut self, py: Python<'py>) -> PyResult<Vec<Bound<'py, PyAny>>> {
        let (journal, record) = (self.journal.take(), class(py, "tampr._records", "Run")?);
        let run = |Row { planner, scene, seed, measured, .. }: &Row| {
            let Measurement { outcome, bodies, seconds, steps, length, duration, detail, .. } = measured;
            record.call1((planner, scene, seed, outcome.to_string(), seconds, steps, length, duration, bodies, detail))
        };
        journal.iter().flat_map(Journal::rows).map(run).collect()
    }
}

/// Times a planner on the text of a scene, checks its plan, and returns the measurement as JSON.
#[pyfunction]
fn measure(
    py: Python<'_>,
    planner: &str,
    text: String,
    folder: PathBuf,
    experience: Option<PathBuf>,
    seed: u64,
    time_limit: f64,
) -> PyResult<String> {
    let (planner, time_limit) = (planner_named(planner)?, duration("time_limit", time_limit)?);
    // A sweep's planners stop only at their time limit, so on Ctrl-C this thread is left to reach it alone.
    let (sender, receiver) = mpsc::channel();
    std::thread::Builder::new().spawn(move || {
        _ = sender.send(harness::measure(
            planner,
            tampr::Scene::parse(&text, folder),
            experience.as_deref(),
            seed,
            time_limit,
        ));
    })?;
    // With no answer, the default is a crash.
    interruptible(py, move |watch| watch.receive(&receiver).unwrap_or_default().to_json())
}

fn trial(pending: &[Pending], index: usize) -> PyResult<Trial<'_>> {
    let (planner, scene, seed, experience) = pending.get(index).ok_or_else(|| argument("there is no such run"))?;
    Ok(Trial { planner, scene, seed: *seed, experience: experience.as_deref() })
}

fn planner_named(name: &str) -> PyResult<&'static Variant> {
    Variant::named(name).ok_or_else(|| unknown("planner", name, PLANNERS.iter().map(|variant| variant.name)))
}
