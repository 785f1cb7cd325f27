//! Lists of seeds for the local optimiser, by every method, on problems that none was trained on.

use std::io::{Write, stdout};

use rand::SeedableRng;
use rand::rngs::SmallRng;
use rand::seq::SliceRandom;
use tampr::seeds::{Method, Ranker, Table};
use tampr::{PreparedRobot, Robot};
use tampr_bench::report::plot_curves;
use tampr_benches::sized;

use crate::cell::{Problem, Seed};
use crate::{Outcome, least_time};

const SEEDS: usize = 30;
/// The seeds are the first of this many past paths, or those of them that greedy coverage keeps.
const POOL: usize = 200;
const LENGTH: usize = 8;
const TRAINING_PROBLEMS: usize = 1000;
const TEST_PROBLEMS: usize = 2000;

enum Order {
    Learned(Ranker),
    Fixed(Vec<usize>),
    Random,
}

pub(crate) fn run() -> Outcome {
    let (robot, mut rng) = (Robot::arm().prepare()?, SmallRng::seed_from_u64(0));
    let mut draw = |count| (0..count).map(|_| Problem::draw(&robot, &mut rng)).collect::<Outcome<Vec<_>>>();
    let pool =
        draw(sized(POOL, SEEDS))?.into_iter().map(|problem| Seed::new(&robot, problem)).collect::<Outcome<Vec<_>>>()?;
    let pool: Vec<&Seed> = pool.iter().collect();
    let problems = [draw(sized(TRAINING_PROBLEMS, 9))?, draw(sized(TEST_PROBLEMS, 9))?];
    let kept = outcomes(&robot, &pool, &problems[0])?.order().take(SEEDS).map(|pick| pool[pick.candidate]).collect();
    for (name, seeds) in [("unpruned", pool[..SEEDS].to_vec()), ("pruned", kept)] {
        compare(&robot, name, &seeds, &problems, &mut rng)?;
    }
    Ok(())
}

fn outcomes(robot: &PreparedRobot, seeds: &[&Seed], problems: &[Problem]) -> Outcome<Table> {
    let mut table = Table::new(seeds.len());
    for problem in problems {
        let workspace = robot.among(problem.bodies())?;
        let row = seeds.iter().map(|seed| problem.yields_to(&workspace, seed).map(f32::from));
        table.push(&row.collect::<Outcome<Vec<_>>>()?)?;
    }
    Ok(table)
}

fn compare(
    robot: &PreparedRobot,
    library: &str,
    seeds: &[&Seed],
    [training, test]: &[Vec<Problem>; 2],
    rng: &mut SmallRng,
) -> Outcome {
    let features = |problem: &Problem| Vec::from_iter(seeds.iter().map(|seed| problem.features(seed))).into_flattened();
    let (table, truth) = (outcomes(robot, seeds, training)?, outcomes(robot, seeds, test)?);
    let examples: Vec<f32> = training.iter().flat_map(features).collect();
    let learned = |method| Ranker::train(method, &table, &examples, LENGTH).map(Order::Learned);
    let orders = [
        ("SCP", learned(Method::Scp)?),
        ("ConSeqOpt", learned(Method::ConSeqOpt)?),
        ("mixture", learned(Method::Mixture)?),
        ("one regressor", learned(Method::Regressor)?),
        ("greedy", Order::Fixed(table.order().map(|pick| pick.candidate).collect())),
        ("success rate", Order::Fixed(table.order_by_mean())),
        ("random", Order::Random),
    ];

    writeln!(stdout(), "With {library} seeds: failures in % with lists of 1 to {LENGTH}, and the mean time")?;
    let mut curves = Vec::new();
    for (name, order) in &orders {
        let (mut depths, mut seconds) = (Vec::new(), 0.0);
        for (scene, problem) in test.iter().enumerate() {
            let (workspace, mut shuffled) = (robot.among(problem.bodies())?, Vec::from_iter(0..SEEDS));
            shuffled.shuffle(rng);
            let list = || -> Outcome<Box<dyn Iterator<Item = usize>>> {
                Ok(match order {
                    Order::Learned(ranker) => Box::new(ranker.list(&features(problem))?),
                    Order::Fixed(order) => Box::new(order.iter().copied()),
                    Order::Random => Box::new(shuffled.iter().copied()),
                })
            };
            depths.push(truth.depth(scene, list()?));
            let works = |seed: usize| problem.yields_to(&workspace, seeds[seed]).unwrap_or(false);
            seconds += least_time(2, || list().map(|list| list.take(LENGTH).any(works)));
        }
        curves.push((*name, failures(&depths)));
        report(name, &failures(&depths), &format!("{:.0} µs", 1e6 * seconds / test.len() as f64))?;
    }
    let oracle = failures(&Vec::from_iter((0..test.len()).map(|scene| truth.depth(scene, 0..SEEDS).map(|_| 1))));
    report("oracle", &oracle, "")?;
    curves.push(("oracle", oracle));
    let title = format!("{SEEDS} {library} seed trajectories, on {} new problems", test.len());
    let plot = format!("{}/ranking-{library}.svg", env!("CARGO_TARGET_TMPDIR"));
    std::fs::write(&plot, plot_curves(&title, ["length of the list", "no seed works (%)"], &curves))?;
    Ok(writeln!(stdout(), "The plot is {plot}")?)
}

/// For each length of list, the percentage of problems in which it fails.
fn failures(depths: &[Option<usize>]) -> Vec<[f64; 2]> {
    let count = |length| depths.iter().filter(|depth| depth.is_none_or(|depth| depth > length)).count();
    (1..=LENGTH).map(|length| [length as f64, 100.0 * count(length) as f64 / depths.len() as f64]).collect()
}

fn report(name: &str, curve: &[[f64; 2]], time: &str) -> std::io::Result<()> {
    let cells: String = curve.iter().map(|[_, percent]| format!("{percent:7.2}")).collect();
    writeln!(stdout(), "  {name:14}{cells} {time:>8}")
}
