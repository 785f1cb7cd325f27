//! Times the motion planner on a file of problems. `docs/reference/formats.md` describes the file.

use std::fmt;
use std::path::Path;
use std::time::Instant;

use serde::{Deserialize, Serialize};
use tampr::{Body, InputError, Lesson, NoPath, Planner, PreparedRobot, Robot, TimedPoint};

/// Each problem's time is the least of this many identical runs.
const REPEATS: usize = 3;

/// Motion problems for one robot.
#[derive(Clone, Deserialize)]
pub struct Problems {
    joints: Vec<String>,
    problems: Vec<Problem>,
    /// The limits on every joint's acceleration and jerk. With either, each problem gets a trajectory too.
    #[serde(skip)]
    limits: [Option<f64>; 2],
}

#[derive(Clone, Deserialize)]
struct Problem {
    name: String,
    start: Vec<f64>,
    goals: Vec<Vec<f64>>,
    #[serde(default)]
    boxes: Vec<Posed<Cuboid>>,
    #[serde(default)]
    capsules: Vec<Posed<Capsule>>,
    #[serde(default)]
    spheres: Vec<Posed<Sphere>>,
}

#[derive(Clone, Deserialize)]
struct Posed<T> {
    #[serde(flatten)]
    shape: T,
    position: [f64; 3],
    #[serde(default)]
    rpy: [f64; 3],
}

#[derive(Clone, Deserialize)]
struct Cuboid {
    size: [f64; 3],
}

#[derive(Clone, Deserialize)]
struct Capsule {
    radius: f64,
    length: f64,
}

#[derive(Clone, Deserialize)]
struct Sphere {
    radius: f64,
}

/// The outcome of each problem. It displays as a summary.
#[derive(Serialize)]
pub struct Results {
    problems: Vec<Outcome>,
}

#[derive(Serialize)]
struct Outcome {
    name: String,
    /// Empty if there is none.
    path: Vec<Vec<f64>>,
    total_us: f64,
    #[serde(flatten)]
    timed: Option<Timed>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
}

#[derive(Serialize)]
struct Timed {
    trajectory: Vec<Point>,
    timed_us: f64,
}

#[derive(Serialize)]
struct Point {
    time: f64,
    positions: Vec<f64>,
    velocities: Vec<f64>,
    accelerations: Vec<f64>,
}

impl Problems {
    /// Reads a file of problems.
    pub fn load(file: &Path) -> Result<Self, InputError> {
        tampr_scene::parse_json(&tampr_robot::read_text(file)?, "a file of motion problems")
            .map_err(|error| error.in_file(file))
    }

    /// Has each problem solved with a trajectory too, if either limit is given. Each holds for every joint.
    #[must_use]
    pub fn timed(self, acceleration: Option<f64>, jerk: Option<f64>) -> Self {
        Self { limits: [acceleration, jerk], ..self }
    }

    /// The robot with just the file's joints planned. The others stay as [`Robot::lock_all`] leaves them.
    /// Soft limits do not count, since published problems start and end anywhere within the `<limit>`s. Nor do
    /// efforts, which their limits leave out.
    pub fn prepare(&self, robot: Robot) -> Result<PreparedRobot, InputError> {
        let robot = robot.ignore_soft_limits().ignore_efforts();
        let joints = robot.joints();
        let rest = |name: &str| {
            joints.iter().find(|(joint, _)| joint == name).map_or(0.0, |(_, [lower, upper])| lower.max(upper.min(0.0)))
        };
        let plan = |robot: Robot, name: &String| {
            let robot = self.limits[0].into_iter().fold(robot, |robot, limit| robot.acceleration(name, limit));
            self.limits[1].into_iter().fold(robot, |robot, limit| robot.jerk(name, limit)).start(name, rest(name))
        };
        self.joints.iter().fold(robot.lock_all(), plan).prepare()
    }

    /// How many problems there are.
    pub fn count(&self) -> usize {
        self.problems.len()
    }

    /// The problems whose numbers, from 0, satisfy `is_wanted`.
    pub fn select(&self, is_wanted: impl Fn(usize) -> bool) -> Self {
        let problems = self.problems.iter().enumerate().filter(|(number, _)| is_wanted(*number));
        Self { joints: self.joints.clone(), problems: problems.map(|(_, problem)| problem.clone()).collect(), ..*self }
    }

    /// Solves each problem, and hands those that have a path to `study`.
    pub fn teach<T>(
        &self,
        robot: &PreparedRobot,
        planner: &Planner,
        study: impl FnOnce(&[Lesson]) -> Result<T, InputError>,
    ) -> Result<T, InputError> {
        let (columns, mut outcomes) = (self.columns(robot)?, self.run(robot, planner)?.problems);
        for waypoint in outcomes.iter_mut().flat_map(|outcome| &mut outcome.path) {
            *waypoint = columns.iter().map(|&column| waypoint[column]).collect();
        }
        let bodies: Vec<Vec<Body>> = self.problems.iter().map(Problem::bodies).collect();
        let workspaces = bodies.iter().map(|bodies| robot.among(bodies)).collect::<Result<Vec<_>, _>>()?;
        let solved = workspaces.iter().zip(&outcomes).filter(|(_, outcome)| outcome.reason.is_none());
        study(&Vec::from_iter(solved.map(|(workspace, outcome)| Lesson::Path(workspace, &outcome.path))))
    }

    /// The place of each of the robot's joints in the file's configurations.
    fn columns(&self, robot: &PreparedRobot) -> Result<Vec<usize>, InputError> {
        let columns: Vec<usize> =
            robot.joints().iter().filter_map(|joint| self.joints.iter().position(|name| name == joint)).collect();
        if columns.len() != self.joints.len() {
            return Err(InputError::new("`joints` lists a joint twice"));
        }
        Ok(columns)
    }

    /// Solves each problem on this thread, with no clearance, for the robot that [`prepare`](Self::prepare) gave.
    pub fn run(&self, robot: &PreparedRobot, planner: &Planner) -> Result<Results, InputError> {
        let columns = self.columns(robot)?;
        let solve = |problem: &Problem| {
            problem
                .solve(robot, &columns, planner, self.limits != [None; 2])
                .map_err(|error| InputError::new(format!("in `{}`, {error}", problem.name.escape_debug())))
        };
        Ok(Results { problems: self.problems.iter().map(solve).collect::<Result<_, _>>()? })
    }
}

impl Problem {
    fn solve(
        &self,
        robot: &PreparedRobot,
        columns: &[usize],
        planner: &Planner,
        is_timed: bool,
    ) -> Result<Outcome, InputError> {
        let inward = |values: &Vec<f64>| match values.len() == columns.len() {
            true => Ok(columns.iter().map(|&column| values[column]).collect::<Vec<_>>()),
            false => Err(InputError::new(format!(
                "a configuration has {} values for {} joints",
                values.len(),
                columns.len()
            ))),
        };
        let (start, goals) = (inward(&self.start)?, self.goals.iter().map(inward).collect::<Result<Vec<_>, _>>()?);
        let bodies = self.bodies();
        let outward = |values: &Vec<f64>| {
            let mut ordered = values.clone();
            values.iter().zip(columns).for_each(|(&value, &column)| ordered[column] = value);
            ordered
        };
        let (found, total_us) = fastest(|| Ok(planner.path(&robot.among(&bodies)?, &start, &goals)))?;
        let mut outcome = Outcome { name: self.name.clone(), path: Vec::new(), total_us, timed: None, reason: None };
        match found {
            Ok(path) => outcome.path = path.iter().map(outward).collect(),
            Err(failure) => outcome.reason = Some(failure.to_string()),
        }
        if is_timed && outcome.reason.is_none() {
            let (found, timed_us) = fastest(|| Ok(planner.motion(&robot.among(&bodies)?, &start, &goals)))?;
            let point = |it: &TimedPoint| {
                let [positions, velocities, accelerations] =
                    [&it.positions, &it.velocities, &it.accelerations].map(outward);
                Point { time: it.time, positions, velocities, accelerations }
            };
            match found {
                Ok(it) => {
                    outcome.timed =
                        Some(Timed { trajectory: it.trajectory.points.iter().map(point).collect(), timed_us })
                }
                Err(failure) => outcome.reason = Some(failure.to_string()),
            }
        }
        Ok(outcome)
    }

    fn bodies(&self) -> Vec<Body> {
        fn posed<T>(key: &str, shapes: &[Posed<T>], body: impl Fn(String, &T) -> Body) -> Vec<Body> {
            shapes
                .iter()
                .enumerate()
                .map(|(index, it)| body(format!("{key}[{index}]"), &it.shape).at(it.position).rotated(it.rpy))
                .collect()
        }
        let boxes = posed("boxes", &self.boxes, |name, it| Body::cuboid(name, it.size));
        let capsules = posed("capsules", &self.capsules, |name, it| Body::capsule(name, it.radius, it.length));
        [boxes, capsules, posed("spheres", &self.spheres, |name, it| Body::sphere(name, it.radius))].concat()
    }
}

/// What a search finds, and its least time in microseconds. One that fails is not repeated.
fn fastest<T>(
    search: impl Fn() -> Result<Result<T, NoPath>, InputError>,
) -> Result<(Result<T, NoPath>, f64), InputError> {
    let (mut least, mut left) = (f64::INFINITY, REPEATS);
    loop {
        let (began, found) = (Instant::now(), search()?);
        (least, left) = (least.min(1e6 * began.elapsed().as_secs_f64()), left - 1);
        if left == 0 || found.is_err() {
            return Ok((found, least));
        }
    }
}

/// The middle of some sorted values, of which there must be one.
fn median(sorted: &[f64]) -> f64 {
    f64::midpoint(sorted[(sorted.len() - 1) / 2], sorted[sorted.len() / 2])
}

impl Results {
    /// Whether every problem has a path.
    pub fn are_all_solved(&self) -> bool {
        self.problems.iter().all(|outcome| outcome.reason.is_none())
    }

    /// Each problem's name, path and time, as JSON.
    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("the results have only string keys") + "\n"
    }
}

impl fmt::Display for Results {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let solved = || self.problems.iter().filter(|outcome| outcome.reason.is_none());
        let mut times: Vec<f64> = solved().map(|outcome| outcome.total_us).collect();
        times.sort_by(f64::total_cmp);
        write!(f, "{} of {} solved", times.len(), self.problems.len())?;
        if let Some(last) = times.len().checked_sub(1) {
            let lines = solved().flat_map(|outcome| outcome.path.windows(2));
            let length: f64 = lines.map(|line| tampr_robot::distance(&line[0], &line[1])).sum();
            let (median, count) = (median(&times), times.len() as f64);
            let (mean, tail) = (times.iter().sum::<f64>() / count, times[last * 95 / 100]);
            write!(
                f,
                "; median {median:.1} µs, mean {mean:.1} µs, 95% {tail:.1} µs; mean length {:.3}",
                length / count
            )?;
        }
        let timed = || self.problems.iter().filter_map(|outcome| outcome.timed.as_ref());
        let mut times = Vec::from_iter(timed().map(|it| it.timed_us));
        times.sort_by(f64::total_cmp);
        if !times.is_empty() {
            let seconds: f64 = timed().filter_map(|it| it.trajectory.last()).map(|point| point.time).sum();
            let (median, mean) = (median(&times), seconds / times.len() as f64);
            write!(f, "\nwith trajectories: median {median:.1} µs; mean duration {mean:.3} s")?;
        }
        self.problems.iter().try_for_each(|outcome| match &outcome.reason {
            Some(reason) => write!(f, "\n{}: {reason}", outcome.name.escape_debug()),
            None => Ok(()),
        })
    }
}
