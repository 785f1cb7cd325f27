//! One run, in this process.

use std::path::Path;
use std::time::{Duration, Instant};

use tampr::{Experience, InputError, Scene, Status, Trajectory};

use super::{BUILD, Measurement, Outcome, Setup, Variant};

/// Times a planner on what came of loading a scene, and checks the plan. No planner is taken at its word.
pub fn measure(
    planner: &Variant,
    scene: Result<Scene, InputError>,
    experience: Option<&Path>,
    seed: u64,
    time_limit: Duration,
) -> Measurement {
    Measurement { build: Some(BUILD.to_owned()), ..run(planner, scene, experience, seed, time_limit) }
}

fn run(
    planner: &Variant,
    scene: Result<Scene, InputError>,
    experience: Option<&Path>,
    seed: u64,
    time_limit: Duration,
) -> Measurement {
    let with_experience =
        |scene: Scene| Ok((experience.map(|file| Experience::load(file, scene.robot())).transpose()?, scene));
    let (experience, scene) = match scene.and_then(with_experience) {
        Ok(loaded) => loaded,
        Err(error) => return Measurement::failed(Outcome::BadScene, error.to_string()),
    };
    let began = Instant::now();
    let Some(plan) = (planner.plan)(&scene, Setup { seed, time_limit, experience: experience.as_ref() }) else {
        return Measurement::failed(Outcome::Unsupported, "the planner is not meant for such a goal or scene");
    };
    let elapsed = began.elapsed();
    let measured = match (plan.status, scene.check(&plan)) {
        (Status::Solved, Err(violation)) => Measurement::failed(Outcome::Invalid, violation.message),
        (Status::Solved, _) if elapsed > time_limit => Measurement::failed(Outcome::Timeout, "the plan came too late"),
        (Status::Solved, _) => {
            let lines = plan.steps.iter().flat_map(|step| step.path.windows(2));
            let duration = |step: &tampr::Step| match step.trajectory.points.is_empty() {
                true => Trajectory::along(&step.path, scene.robot().rate_limits()).duration(),
                false => step.trajectory.duration(),
            };
            Measurement {
                steps: Some(plan.steps.len()),
                length: Some(lines.map(|line| tampr_motion::distance(&line[0], &line[1])).sum()),
                duration: Some(plan.steps.iter().map(duration).sum()),
                outcome: Outcome::Solved,
                ..Measurement::default()
            }
        }
        (Status::TimedOut, _) => Measurement::failed(Outcome::Timeout, plan.reason.unwrap_or_default()),
        _ => Measurement::failed(Outcome::Unsolved, plan.reason.unwrap_or_default()),
    };
    Measurement { bodies: Some(scene.movable_count()), seconds: Some(elapsed.as_secs_f64()), ..measured }
}
