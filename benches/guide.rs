//! Trains one guide on small scenes, and times it and its parts on large ones, beside the default planner and RSC.
//!
//! `--scenes=N` sets the test scenes of each family; there are 100 by default.

use std::error::Error;
use std::io::{Write, stdout};
use std::time::{Duration, Instant};

use tampr::learn::Trainer;
use tampr::{Experience, Plan, Planner, Scene, Status};
use tampr_bench::Baseline;
use tampr_bench::generate::{Family, Recipe};
use tampr_benches::sized;

/// Each family, with the sizes that give one goal body and two, and those to test on.
const FAMILIES: [(&str, &[usize], &[usize]); 6] = [
    ("box-moving", &[1, 2], &[32]),
    ("cupboard", &[20, 40], &[400]),
    ("stocking", &[1, 2], &[64]),
    ("shelf", &[], &[30]),
    ("mobile", &[], &[8]),
    ("packing", &[], &[4]),
];
/// The seeds from here were not used in tuning.
const FIRST_TEST_SEED: u64 = 2000;
const TIME_LIMIT: Duration = Duration::from_secs(1);

type Outcome<T> = Result<T, Box<dyn Error>>;

fn main() -> Outcome<()> {
    let number = |option: &str| std::env::args().find_map(|argument| argument.strip_prefix(option)?.parse().ok());
    let count = number("--scenes=").unwrap_or(sized(100, 1));
    let training = FAMILIES.iter().map(|(family, sizes, _)| scenes(family, sizes, 0..sized(40, 1)));
    let training: Vec<Scene> = training.collect::<Outcome<Vec<_>>>()?.into_iter().flatten().collect();
    let trainer = || Trainer::new().steps(sized(Trainer::DEFAULT_STEPS, 10));
    let (began, training) = (Instant::now(), Vec::from_iter(&training));
    let first = Experience::from(trainer().guide(&training)?);
    writeln!(stdout(), "Trained on {} scenes in {:.1} s", training.len(), began.elapsed().as_secs_f64())?;
    let guide = trainer().seed(100).experience(&first).guide(&training)?;
    let variants = [
        ("default", Some(Experience::default())),
        ("first guide", Some(first)),
        ("trained again", Some(guide.clone().into())),
        ("its Q-function", Some(guide.clone().ranking_only().into())),
        ("its samplers", Some(guide.samplers_only().into())),
        ("RSC", None),
    ];

    for (family, _, sizes) in FAMILIES {
        let run = |scene| variants.each_ref().map(|(_, experience)| solve(scene, experience.as_ref()));
        let scenes = scenes(family, sizes, FIRST_TEST_SEED..FIRST_TEST_SEED + count)?;
        let runs = Vec::from_iter(scenes.iter().map(run));
        writeln!(stdout(), "{family}, {} bodies; each ratio is to the default", scenes[0].movable_count())?;
        for (at, (name, _)) in variants.iter().enumerate() {
            let pairs = Vec::from_iter(runs.iter().filter_map(|run| run[at].as_ref().zip(run[0].as_ref())));
            let mean = |of: &dyn Fn(&Plan, &Plan) -> f64| {
                (pairs.iter().map(|(own, default)| of(own, default).ln()).sum::<f64>() / pairs.len() as f64).exp()
            };
            writeln!(
                stdout(),
                "  {name:15}{:4} solved {:7.1} ms, speed {:.2}, steps {:.2}, duration {:.2}",
                runs.iter().filter(|run| run[at].is_some()).count(),
                mean(&|own, _| 1e3 * own.stats.seconds),
                mean(&|own, default| default.stats.seconds / own.stats.seconds),
                mean(&|own, default| own.steps.len() as f64 / default.steps.len() as f64),
                mean(&|own, default| own.duration() / default.duration()),
            )?;
        }
    }
    Ok(())
}

fn scenes(family: &str, sizes: &[usize], seeds: std::ops::Range<u64>) -> Outcome<Vec<Scene>> {
    let family = Family::named(family).ok_or("no such family")?;
    let recipes = sizes.iter().flat_map(|&size| seeds.clone().map(move |seed| Recipe::new(family, size, seed)));
    recipes.map(|recipe| Ok(Scene::parse(&recipe.write(".".as_ref())?.scene, ".")?)).collect()
}

/// With no experience at all, it is RSC that plans.
fn solve(scene: &Scene, experience: Option<&Experience>) -> Option<Plan> {
    let began = Instant::now();
    let mut plan = match experience {
        Some(experience) => Planner::new().time_limit(TIME_LIMIT).experience(experience).plan(scene).ok()?,
        None => Baseline::Rsc.plan(scene, 0, &|| began.elapsed() >= TIME_LIMIT)?,
    };
    plan.stats.seconds = began.elapsed().as_secs_f64();
    (plan.status == Status::Solved).then_some(plan)
}
