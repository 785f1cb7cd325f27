//! Simulated episodes: how many succeed with looks and with the likeliest pose assumed, and what a replan costs beside
//! planning afresh from the very same belief.
//!
//! It runs `scenes/hidden.toml`, or the scenes given as `-- SCENE…`. `--episodes=N` and `--first-seed=N` choose the seeds.

use std::error::Error;
use std::io::Write;
use std::time::Instant;

use tampr::Scene;
use tampr::acting::{Decision, Executive, Simulation, World};
use tampr_benches::sized;

/// Each decision is timed this often, and the least counts, so that other work on the machine does not.
const REPEATS: usize = 5;

fn main() -> Result<(), Box<dyn Error>> {
    let number =
        |option: &str| std::env::args().find_map(|argument| argument.strip_prefix(option)?.parse::<u64>().ok());
    let first = number("--first-seed=").unwrap_or(0);
    let seeds = first..first + number("--episodes=").unwrap_or(sized(100, 2));
    let mut files: Vec<String> = std::env::args().skip(1).filter(|argument| !argument.starts_with("--")).collect();
    files.extend(files.is_empty().then(|| concat!(env!("CARGO_MANIFEST_DIR"), "/../scenes/hidden.toml").to_owned()));
    let mut out = std::io::stdout();
    for file in files {
        let scene = Scene::load(&file)?;
        writeln!(out, "{file}")?;
        for (name, assumes) in [("looking", false), ("assuming the likeliest pose", true)] {
            let (mut successes, mut steps) = (0, 0);
            for seed in seeds.clone() {
                let mut world = Simulation::new(&scene, seed)?;
                let episode = Executive::new(&scene)?.seed(seed).assume_likeliest(assumes).run(&mut world);
                match world.failure(&episode) {
                    Some(failure) if !assumes => writeln!(out, "    seed {seed}: {failure}")?,
                    Some(_) => {}
                    None => (successes, steps) = (successes + 1, steps + episode.turns.len()),
                }
            }
            let steps = steps as f64 / f64::from(successes);
            writeln!(out, "  {name}: {successes} of {} succeed, in {steps:.1} steps each", seeds.clone().count())?;
        }

        let replans = seeds.clone().map(|seed| replans(&scene, seed)).collect::<Result<Vec<_>, _>>()?.concat();
        for (name, is_counted) in [("all replans", [true; 2]), ("those that keep to the plan", [false, true])] {
            let counted: Vec<&Replan> = replans.iter().filter(|it| is_counted[usize::from(it.keeps_to_plan)]).collect();
            let mean =
                |time: fn(&Replan) -> f64| 1e3 * counted.iter().map(|it| time(it)).sum::<f64>() / counted.len() as f64;
            let (replan, afresh) = (mean(|it| it.seconds), mean(|it| it.afresh));
            writeln!(
                out,
                "  {name}: {} of {replan:.3} ms, afresh {afresh:.3} ms, ratio {:.2}",
                counted.len(),
                replan / afresh
            )?;
        }
    }
    Ok(())
}

#[derive(Clone)]
struct Replan {
    seconds: f64,
    afresh: f64,
    keeps_to_plan: bool,
}

/// Every decision on a step in one episode, but the first.
fn replans(scene: &Scene, seed: u64) -> Result<Vec<Replan>, Box<dyn Error>> {
    let time = |executive: &Executive| {
        let once = |mut executive: Executive| {
            let began = Instant::now();
            std::hint::black_box(executive.decide());
            began.elapsed().as_secs_f64()
        };
        (0..REPEATS).map(|_| once(executive.clone())).fold(f64::INFINITY, f64::min)
    };
    let (mut world, mut executive) = (Simulation::new(scene, seed)?, Executive::new(scene)?.seed(seed));
    let mut replans = Vec::new();
    loop {
        let mut before = executive.clone();
        match executive.decide() {
            Decision::Observe => _ = executive.observe(&world.observe().map_err(|error| error.to_string())?)?,
            Decision::End(_) => break,
            Decision::Act { step, keeps_to_plan } => {
                let seconds = time(&before);
                before.forget_plan();
                replans.push(Replan { seconds, afresh: time(&before), keeps_to_plan });
                if world.execute(&step).is_err() {
                    break;
                }
            }
        }
    }
    Ok(replans.into_iter().skip(1).collect())
}
