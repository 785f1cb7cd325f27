//! One run, in this process.

use std::path::Path;
use std::time::{Duration, Instant};

use tampr::{InputError, Scene, Status, Trajectory};

use super::{Measurement, Outcome, Variant};

/// Loads a scene, times the planner on it, and checks the plan. No planner is taken at its word.
pub fn measure(planner: &Variant, scene: &Path, seed: u64, time_limit: Duration) -> Measurement {
    measure_loaded(planner, Scene::load(scene), seed, time_limit)
}

/// Like [`measure`], with what came of loading the scene.
pub fn measure_loaded(
    planner: &Variant,
    scene: Result<Scene, InputError>,
    seed: u64,
    time_limit: Duration,
) -> Measurement {
    let scene = match scene {
        Ok(scene) => scene,
        Err(error) => return Measurement::failed(Outcome::BadScene, error.message()),
    };
    let began = Instant::now();
    let Some(plan) = (planner.plan)(&scene, seed, time_limit) else {
        return Measurement::failed(Outcome::Unsupported, "");
    };
    let elapsed = began.elapsed();
    let measured = match (plan.status, scene.check(&plan)) {
        (Status::Solved, Err(violation)) => Measurement::failed(Outcome::Invalid, violation.message),
        (Status::Solved, _) if elapsed > time_limit => Measurement::failed(Outcome::Timeout, "the plan came too late"),
        (Status::Solved, _) => {
            let paths = || plan.steps.iter().map(|step| &step.path);
            let lines = paths().flat_map(|path| path.windows(2));
            Measurement {
                steps: Some(plan.steps.len()),
                length: Some(lines.map(|line| tampr_motion::distance(&line[0], &line[1])).sum()),
                duration: Some(
                    paths().map(|path| Trajectory::along(path, scene.robot().rate_limits()).duration()).sum(),
                ),
                outcome: Outcome::Solved,
                ..Measurement::default()
            }
        }
        (Status::TimedOut, _) => Measurement::failed(Outcome::Timeout, plan.reason.unwrap_or_default()),
        _ => Measurement::failed(Outcome::Unsolved, plan.reason.unwrap_or_default()),
    };
    Measurement { bodies: Some(scene.movable_count()), seconds: Some(elapsed.as_secs_f64()), ..measured }
}
