//! The measurements of docs/learning/experience.md. An argument picks a part:
//!
//! - `waste` says where the unguided search spends its time.
//! - `speed` trains a guide on small scenes of a family, and times it and its parts on scenes four times as large.
//! - `harm` times guides that are random or were trained elsewhere, and the narrowest context.
//!
//! `--scenes=N` sets the scenes of each family, and `--family=NAME` picks families. A scene file as an argument is measured in
//! place of the families by `waste` and `harm`, and experience files in place of those of `harm`.

mod waste;

use std::error::Error;
use std::io::{Write, stdout};
use std::ops::Range;
use std::time::Duration;

use tampr::learn::Trainer;
use tampr::{Contexts, Experience, Guide, Planner, Robot, Scene};
use tampr_bench::generate::FAMILIES;
use tampr_benches::{Stopwatch, generated, sized};

/// Each family of `speed`, with the size to train on and the size to test on.
const SIZES: [(&str, [usize; 2]); 9] = [
    ("tending", [2, 8]),
    ("lanes", [3, 12]),
    ("box-moving", [4, 16]),
    ("turning", [2, 8]),
    ("tiles", [6, 24]),
    ("shelf", [10, 40]),
    ("cupboard", [40, 160]),
    ("stocking", [8, 32]),
    ("cabinets", [2, 8]),
];
/// `harm` has a guide for each of these, and one for all of `SIZES`.
const FOREIGN: [&str; 3] = ["turning", "shelf", "stocking"];
/// The seeds from here were not used in tuning.
const FIRST_TEST_SEED: u64 = 2000;
const TIME_LIMIT: Duration = Duration::from_secs(2);

type Outcome<T = ()> = Result<T, Box<dyn Error>>;
/// A scene, and the seed to plan it with.
type Problem = (Scene, u64);

fn main() -> Outcome {
    let words: Vec<String> = std::env::args().skip(1).collect();
    let options = |name: &'static str| words.iter().filter_map(move |word| word.strip_prefix(name));
    let files = |suffix: &'static str| words.iter().filter(move |word| word.ends_with(suffix));
    let count = options("--scenes=").next().map_or(Ok(sized(30, 1)), str::parse)?;
    let seeds = FIRST_TEST_SEED..FIRST_TEST_SEED + count;
    let parts = ["waste", "speed", "harm"].map(|part| words.iter().any(|word| word == part));
    let [waste, speed, harm] = if parts.contains(&true) { parts } else { [true; 3] };
    let is_wanted = |family: &str| options("--family=").next().is_none() || options("--family=").any(|it| it == family);
    // Each family at one of its sizes in the suite, or else each file.
    let for_each_kind = |size: usize, measure: &dyn Fn(&str, &[Problem]) -> Outcome| -> Outcome {
        for file in files(".toml") {
            measure(file, &seeds.clone().map(|seed| Ok((Scene::load(file)?, seed))).collect::<Outcome<Vec<_>>>()?)?;
        }
        let mut families = FAMILIES.iter().filter(|it| is_wanted(it.name) && files(".toml").next().is_none());
        families.try_for_each(|it| measure(it.name, &problems(it.name, it.suite[sized(size, 0)], seeds.clone())?))
    };

    if waste {
        for_each_kind(2, &report_waste)?;
    }
    let families = SIZES.into_iter().filter(|(family, _)| speed && is_wanted(family));
    for (family, [small, large]) in families.take(sized(SIZES.len(), 1)) {
        let guide = trained(&[(family, small)])?;
        let held_out = problems(family, small, 1000..1000 + sized(6, 1))?;
        let (vetted, _) = trainer().vet(guide.clone().into(), &scenes(&held_out));
        let parts = guide.parts().into_iter().map(|part| (part.to_string(), guide.clone().only(&[part]).into()));
        let whole = [("whole".to_owned(), guide.clone().into()), ("vetted".to_owned(), vetted)];
        compare(
            family,
            &problems(family, sized(large, small), seeds.clone())?,
            &Vec::from_iter(whole.into_iter().chain(parts)),
        )?;
    }
    if harm {
        let load = |file: &String| Ok((file.clone(), Experience::load(file, &Robot::arm().prepare()?)?));
        let given = files(".json").map(load).collect::<Outcome<Vec<_>>>()?;
        let experiences = if given.is_empty() { strangers()? } else { given };
        for_each_kind(1, &|name, problems| compare(name, problems, &experiences))?;
    }
    Ok(())
}

/// Experiences that were not made for the scenes that they will meet.
fn strangers() -> Outcome<Vec<(String, Experience)>> {
    let small = SIZES.map(|(family, [small, _])| (family, small));
    let mut experiences = vec![
        ("narrowest".to_owned(), Contexts::Fixed(Contexts::COUNT - 1).into()),
        ("random".to_owned(), Guide::random(1).into()),
        ("mixed".to_owned(), trained(&small)?.into()),
    ];
    for own in small.into_iter().filter(|(family, _)| FOREIGN.contains(family)) {
        experiences.push((own.0.to_owned(), trained(&[own])?.into()));
    }
    Ok(experiences)
}

fn problems(family: &str, size: usize, seeds: Range<u64>) -> Outcome<Vec<Problem>> {
    Ok(generated(family, size, seeds)?.into_iter().map(|scene| (scene, 0)).collect())
}

fn scenes(problems: &[Problem]) -> Vec<&Scene> {
    problems.iter().map(|(scene, _)| scene).collect()
}

fn trainer() -> Trainer<'static> {
    Trainer::new().steps(sized(Trainer::DEFAULT_STEPS, 10)).time_limit(TIME_LIMIT)
}

/// A guide from scenes of these families and sizes.
fn trained(families: &[(&str, usize)]) -> Outcome<Guide> {
    let each = families.iter().map(|&(family, size)| problems(family, size, 0..sized(20, 3)));
    Ok(trainer().guide(&scenes(&Vec::from_iter(each.collect::<Outcome<Vec<_>>>()?.into_iter().flatten())))?)
}

fn planner<'a>(seed: u64) -> Planner<'a> {
    Planner::new().seed(seed).time_limit(TIME_LIMIT)
}

fn report_waste(name: &str, problems: &[Problem]) -> Outcome {
    let mut spent = waste::Spending::default();
    for (scene, seed) in problems {
        // The first search in a scene also prepares its robot's shapes.
        _ = planner(*seed).plan(scene);
        _ = waste::account(&mut spent, || planner(*seed).plan(scene));
    }
    let [dropped, searching, proving] =
        [spent.dropped, spent.searching, spent.proving].map(|it| 100.0 * it / spent.total);
    let mean = 1e3 * spent.total / problems.len() as f64;
    Ok(writeln!(
        stdout(),
        "{name:12}{mean:7.1} ms: {dropped:3.0}% dropped, {searching:3.0}% searching, {proving:3.0}% proving"
    )?)
}

/// Writes how many times as fast planning is with each experience as with none, and how many times as long the plans take.
fn compare(name: &str, problems: &[Problem], experiences: &[(String, Experience)]) -> Outcome {
    let solve = |(scene, seed): &Problem, experience: Option<&Experience>| {
        let mut watch = Stopwatch::default();
        let plan = planner(*seed).experience(experience).plan(scene).ok()?;
        Some([watch.lap(), plan.duration()])
    };
    let run = |problem: &Problem| {
        solve(problem, None);
        (solve(problem, None), Vec::from_iter(experiences.iter().map(|(_, it)| solve(problem, Some(it)))))
    };
    let runs = Vec::from_iter(problems.iter().map(run));
    let unguided = Vec::from_iter(runs.iter().filter_map(|run| Some(1e3 * run.0?[0])));
    if unguided.is_empty() {
        return Ok(());
    }
    let mean = |values: Vec<f64>| (values.iter().map(|it| it.ln()).sum::<f64>() / values.len() as f64).exp();
    writeln!(
        stdout(),
        "{name}: {} of {} solved with no experience, in {:.1} ms",
        unguided.len(),
        runs.len(),
        mean(unguided)
    )?;
    for (at, (label, _)) in experiences.iter().enumerate() {
        let ratio =
            |figure: usize| mean(runs.iter().filter_map(|run| Some(run.1[at]?[figure] / run.0?[figure])).collect());
        let solved = runs.iter().filter(|run| run.1[at].is_some()).count();
        writeln!(stdout(), "  {label:12}{solved:4} solved, speed {:.2}, duration {:.2}", ratio(0).recip(), ratio(1))?;
    }
    Ok(())
}
