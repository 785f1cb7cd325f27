//! The interactions that each strategy needs until every test problem is solved, and stays solved to the end of the run.
//!
//! Arguments name the strategies and domains to run; by default all do. One that ends in `.svg` gets the curves.

use std::error::Error;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Instant;

use tampr::operators::{Curve, Explorer, PddlSimulator, Strategy, load_simulator};
use tampr_bench::report::{Curves, learning_curves};
use tampr_benches::sized;

/// Each with the steps of an episode.
const DOMAINS: [(&str, usize); 5] =
    [("blocks", 25), ("gripper", 25), ("keys-and-doors", 25), ("triangle-tireworld", 8), ("exploding-blocks", 25)];
/// None of these was used in tuning.
const SEEDS: std::ops::Range<u64> = 100..110;
const STEPS: usize = 1000;
/// Once its model is right, each of the oracle's steps is a search that finds nothing.
const ORACLE_STEPS: usize = 100;

fn main() -> Result<(), Box<dyn Error>> {
    let words: Vec<String> = std::env::args().skip(1).collect();
    let strategies = chosen(&Strategy::ALL, |strategy| strategy.name(), &words);
    let mut plots = Vec::new();
    for (domain, episode_length) in chosen(&DOMAINS, |(name, _)| name, &words) {
        let (mut training, tests) = (simulator(domain, "train")?, simulator(domain, "test")?);
        let mut runs = Vec::new();
        for &strategy in &strategies {
            let (began, steps) = (Instant::now(), if strategy == Strategy::Oracle { ORACLE_STEPS } else { STEPS });
            let steps = sized(steps, 10);
            let run = |seed| {
                let explorer = Explorer::new(training.vocabulary())?.seed(seed).strategy(strategy);
                explorer.episode_length(episode_length).run(&mut training, steps, |model| tests.score(model))
            };
            let curves: Vec<Curve> = SEEDS.take(sized(usize::MAX, 1)).map(run).collect::<Result<_, _>>()?;
            let seconds = began.elapsed().as_secs_f64() / curves.len() as f64;
            let summary = summary(&curves, steps);
            writeln!(std::io::stdout(), "{domain:<19}{:<9}{summary}; {seconds:.2} s a run", strategy.name())?;
            runs.push(curves.into_iter().map(|curve| curve.points).collect());
        }
        plots.push(Curves { title: domain.to_owned(), runs, end: STEPS });
    }
    if let Some(file) = words.iter().find(|word| word.ends_with(".svg")) {
        let names: Vec<&str> = strategies.iter().map(|strategy| strategy.name()).collect();
        tampr::write_atomically(root().join(file), &learning_curves(&names, &plots))?;
    }
    Ok(())
}

/// The items that are named, or all if none is.
fn chosen<T: Copy>(items: &[T], name: impl Fn(T) -> &'static str, words: &[String]) -> Vec<T> {
    let named: Vec<T> = items.iter().copied().filter(|&item| words.iter().any(|word| word == name(item))).collect();
    if named.is_empty() { items.to_vec() } else { named }
}

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..")
}

fn simulator(domain: &str, prefix: &str) -> Result<PddlSimulator, tampr::InputError> {
    let folder = root().join("crates/tampr-operators/domains").join(domain);
    let files = (1..).map(|number| folder.join(format!("{prefix}-{number}.pddl"))).take_while(|file| file.exists());
    load_simulator(folder.join("domain.pddl"), &files.collect::<Vec<_>>())
}

/// A run that never got there counts as all of its steps.
fn summary(curves: &[Curve], steps: usize) -> String {
    let mut needed: Vec<usize> = curves.iter().map(|curve| curve.mastery().unwrap_or(steps)).collect();
    needed.sort_unstable();
    let mean = needed.iter().sum::<usize>() as f64 / needed.len() as f64;
    let unfinished = curves.iter().filter(|curve| curve.mastery().is_none()).count();
    format!("mean {mean:6.1}, from {:3} to {:4}, {unfinished} unfinished", needed[0], needed[needed.len() - 1])
}
