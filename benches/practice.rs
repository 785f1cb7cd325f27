//! What practice in a work cell is worth: first plans on unseen scenes, beside unaided ones and improved ones.
//!
//! Arguments pick families, and `--jobs=N` and `--scenes=N` set how many scenes are practised and tested on.

use std::error::Error;
use std::io::{Write, stdout};
use std::time::Duration;

use tampr::seeds::{Method, Ranker};
use tampr::{Experience, Lesson, Plan, Planner, Practice, Scene, SeedTrials};
use tampr_bench::report::plot_curves;
use tampr_benches::{generated, sized};

const FAMILIES: [(&str, usize); 4] = [("shelf", 8), ("tending", 3), ("drawers", 2), ("crew", 6)];
/// The seeds from here were not used in tuning.
const FIRST_TEST_SEED: u64 = 3000;
const SEEDS: u64 = 4;
const LIST: usize = 3;

type Outcome<T = ()> = Result<T, Box<dyn Error>>;

fn main() -> Outcome {
    let number = |option: &str| std::env::args().find_map(|argument| argument.strip_prefix(option)?.parse().ok());
    let (jobs, tests) = (number("--jobs=").unwrap_or(sized(64, 1)), number("--scenes=").unwrap_or(sized(20, 1)));
    let wanted = Vec::from_iter(std::env::args().skip(1).filter(|argument| !argument.starts_with('-')));
    let improver = || Planner::new().improve(Duration::from_millis(sized(1000, 1)));
    let (mut curves, mut cells) = (Vec::new(), Vec::new());
    for (family, size) in
        FAMILIES.into_iter().filter(|(family, _)| wanted.is_empty() || wanted.iter().any(|it| it == family))
    {
        let unseen = generated(family, size, FIRST_TEST_SEED..FIRST_TEST_SEED + tests)?;
        let improved = unseen.iter().map(|scene| improver().plan(scene)).collect::<Result<Vec<_>, _>>()?;
        let (mut practice, mut curve) = (Practice::new(Experience::default(), Experience::DEFAULT_BUDGET)?, Vec::new());
        for (done, scene) in generated(family, size, 0..jobs)?.iter().enumerate() {
            if done == 0 || done.is_power_of_two() {
                curve.push([
                    done as f64,
                    100.0 * measure(&unseen, &improved, [Some(practice.experience())])?[0][0] - 100.0,
                ]);
            }
            let plan = Planner::new().experience(practice.experience()).plan(scene)?;
            practice.record(scene, &plan)?;
            practice.improve(improver())?;
        }
        practice.review(&|| false)?;
        let [without, with] = measure(&unseen, &improved, [None, Some(practice.experience())])?;
        curve.push([jobs as f64, 100.0 * with[0] - 100.0]);
        writeln!(
            stdout(),
            "{family}: duration over the improved plan's {:.3} without, {:.3} with; planning {:.1} ms without, {:.1} ms with",
            without[0],
            with[0],
            without[1],
            with[1]
        )?;
        // The rankers learn from yet other scenes, whose own trajectories are not among the seeds.
        let others = generated(family, size, jobs..2 * jobs)?;
        let plans = others.iter().map(|scene| Planner::new().experience(practice.experience()).plan(scene));
        let plans = plans.collect::<Result<Vec<_>, _>>()?;
        compare_lists(practice.experience(), [(&others, &plans), (&unseen, &improved)])?;
        curves.push((family, curve));
        cells.push((family, unseen, improved, practice.experience().clone()));
    }
    for (family, unseen, improved, _) in &cells {
        let suits = |(other, .., experience): &&(&str, _, _, Experience)| {
            other != family && experience.check(unseen[0].robot()).is_ok()
        };
        for (other, .., experience) in cells.iter().filter(suits) {
            let [without, with] = measure(unseen, improved, [None, Some(experience)])?;
            let [duration, time] = [0, 1].map(|figure| with[figure] / without[figure]);
            writeln!(stdout(), "{family} with the experience of {other}: duration {duration:.3}, planning {time:.2}")?;
        }
    }
    let plot = format!("{}/practice.svg", env!("CARGO_TARGET_TMPDIR"));
    let axes = ["jobs done", "cycle time over that of an improved plan (%)"];
    std::fs::write(&plot, plot_curves("First plans on unseen scenes", axes, &curves))?;
    Ok(writeln!(stdout(), "The plot is {plot}")?)
}

/// With each experience in turn, the geometric means of the duration over that of the improved plan, and of the milliseconds.
fn measure<const N: usize>(
    scenes: &[Scene],
    improved: &[Plan],
    experiences: [Option<&Experience>; N],
) -> Outcome<[[f64; 2]; N]> {
    let mut sums = [[0.0; 2]; N];
    for ((scene, best), seed) in scenes.iter().zip(improved).flat_map(|it| (0..SEEDS).map(move |seed| (it, seed))) {
        for (sums, experience) in sums.iter_mut().zip(experiences) {
            let plan = Planner::new().seed(seed).experience(experience).plan(scene)?;
            *sums = [sums[0] + (plan.duration() / best.duration()).ln(), sums[1] + (1e3 * plan.stats.seconds).ln()];
        }
    }
    Ok(sums.map(|sums| sums.map(|sum| (sum / (SEEDS as f64 * scenes.len() as f64)).exp())))
}

/// How often each method's list holds no seed that leads to a motion within 3% of the best known.
fn compare_lists(experience: &Experience, sets: [(&[Scene], &[Plan]); 2]) -> Outcome {
    let [training, test] = sets.map(|(scenes, plans)| {
        SeedTrials::new(
            experience,
            &Vec::from_iter(scenes.iter().zip(plans).map(|(scene, plan)| Lesson::Plan(scene, plan))),
        )
    });
    let (training, SeedTrials { table, features }) = (training?, test?);
    if training.table.scenes().min(table.scenes()) == 0 {
        return Ok(());
    }
    let oracle = (0..table.scenes()).filter(|&row| table.depth(row, 0..table.candidates()).is_none()).count();
    write!(stdout(), "  misses in {} detours, with lists of {LIST}: oracle {oracle}", table.scenes())?;
    for method in [Method::Regressor, Method::ConSeqOpt, Method::Scp] {
        let ranker = Ranker::train(method, &training.table, &training.features, LIST)?;
        let rows = features.chunks(features.len() / table.scenes()).enumerate();
        let misses =
            rows.map(|(row, features)| Ok(usize::from(table.depth(row, ranker.list(features)?.take(LIST)).is_none())));
        write!(stdout(), ", {method:?} {}", misses.sum::<Outcome<usize>>()?)?;
    }
    Ok(writeln!(stdout())?)
}
