//! Every method on scenes.

use std::io::{Write, stdout};
use std::time::{Duration, Instant};

use tampr::learn::Trainer;
use tampr::{Experience, Plan, Planner, Scene, Status};
use tampr_bench::Baseline;
use tampr_bench::generate::{Family, Recipe};
use tampr_benches::{Stopwatch, sized};

use crate::imitation::Imitator;
use crate::{Outcome, Score, nearest, report};

/// How many to train on, and how many others to test on.
const TASKS: usize = 100;
const TIME_LIMIT: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, Debug)]
pub(crate) enum Kind {
    Rooms,
    /// `stocking`, in which only one item is asked for.
    Shelving,
}

pub(crate) struct Task {
    pub(crate) scene: Scene,
    /// The name and the place of each movable body.
    pub(crate) bodies: Vec<(String, [f32; 2])>,
    /// Where the robot starts, and where the goal's region and the first body are.
    pub(crate) features: Vec<f32>,
}

pub(crate) fn compare(kind: Kind, size: usize, has_baselines: bool) -> Outcome {
    let count = if has_baselines { sized(TASKS, 4) } else { sized(TASKS, 4) / 2 };
    let [training, test] =
        [0..count, 2000..2000 + sized(TASKS, 4)].map(|seeds| seeds.map(|seed| kind.task(size, seed)).collect());
    let (training, test): (Outcome<Vec<Task>>, Outcome<Vec<Task>>) = (training, test);
    let (training, test) = (training?, test?);
    writeln!(stdout(), "{kind:?} of size {size}, with {} bodies", test[0].bodies.len())?;
    let scenes = Vec::from_iter(training.iter().map(|task| &task.scene));
    let contexts = Trainer::new().steps(sized(Trainer::DEFAULT_STEPS, 10)).time_limit(TIME_LIMIT).contexts(&scenes)?;

    let plan = |task: &Task, experience: &Experience| {
        Planner::new().time_limit(TIME_LIMIT).experience(experience).plan(&task.scene).ok()
    };
    // The first search in a scene also prepares its shapes, which would count against the first method.
    test.iter().for_each(|task| _ = plan(task, &Experience::default()));
    let methods = [("CAMP", contexts.into()), ("pure planning", Experience::default())];
    methods.iter().try_for_each(|(method, experience)| judge(method, &test, |task| plan(task, experience)))?;
    if !has_baselines {
        return Ok(());
    }
    let solved = Vec::from_iter(training.iter().filter_map(|task| Some((task, plan(task, &Experience::default())?))));
    judge("plan transfer", &test, |task| {
        // It drives from its own start to where the old plan began.
        let mut plan = solved[nearest(solved.iter().map(|it| &it.0.features[..]), &task.features)].1.clone();
        plan.steps.first_mut()?.path.insert(0, task.scene.robot().start());
        Some(plan)
    })?;
    for (method, sees_task) in [("policy", false), ("task-conditioned policy", true)] {
        let imitator = Imitator::new(&solved, sees_task);
        judge(method, &test, |task| Some(imitator.plan(task)))?;
    }
    if let Kind::Rooms = kind {
        judge("Stilman", &test, |task| {
            let began = Instant::now();
            Baseline::Stilman.plan(&task.scene, 0, &|| began.elapsed() >= TIME_LIMIT)
        })?;
    }
    Ok(())
}

fn judge(method: &str, tasks: &[Task], plan: impl Fn(&Task) -> Option<Plan>) -> Outcome {
    let score = |task: &Task| {
        let (mut watch, plan) = (Stopwatch::default(), plan(task));
        let seconds = watch.lap();
        let mut plan = plan.filter(|plan| plan.status == Status::Solved && task.scene.check(plan).is_ok());
        plan.iter_mut().for_each(|plan| plan.stats.seconds = 0.0);
        Score { is_success: plan.is_some(), reward: plan.map_or(0.0, |plan| Trainer::new().objective(&plan)), seconds }
    };
    report(method, &Vec::from_iter(tasks.iter().map(score)))
}

impl Kind {
    fn task(self, size: usize, seed: usize) -> Outcome<Task> {
        let (family, region, goal) = match self {
            Self::Rooms => ("rooms", "goal", "(robot-in goal)"),
            Self::Shelving => ("stocking", "shelf", "(in item1 shelf)"),
        };
        let text =
            Recipe::new(Family::named(family).ok_or("no such family")?, size, seed as u64).write(".".as_ref())?.scene;
        let text = format!("goal = '{goal}'\n{}", &text[text.find("[robot]").ok_or("no robot")?..]);
        let (scene, file) = (Scene::parse(&text, ".")?, toml::from_str::<toml::Table>(&text)?);
        let placed = |key: &str| -> Option<Vec<(String, [f32; 2])>> {
            let place =
                |table: &toml::Value| Some([table["position"][0].as_float()?, table["position"][1].as_float()?]);
            let named =
                |table: &toml::Value| Some((table["name"].as_str()?.to_owned(), place(table)?.map(|it| it as f32)));
            file[key].as_array()?.iter().map(named).collect()
        };
        let (bodies, regions) = placed("movable").zip(placed("region")).ok_or("a table has no name or position")?;
        let (_, target) = regions.iter().find(|(name, _)| name == region).ok_or("no such region")?;
        let start = scene.robot().start().into_iter().take(2).map(|it| it as f32);
        Ok(Task { features: start.chain(*target).chain(bodies[0].1).collect(), scene, bodies })
    }
}
