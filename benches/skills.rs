//! Planning time before and after skills are learned, on problems that had no part in learning or choosing them. The
//! primitive operators are learned too. Each time is the least of several, and the two sides take turns.

use std::error::Error;
use std::io::Write;
use std::path::Path;
use std::time::Instant;

use rand::rngs::Xoshiro256PlusPlus as Rng;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use tampr::operators::{Explorer, Skills, load_simulator};
use tampr::pddl::{Domain, Problem};
use tampr_benches::sized;

const SEEDS: std::ops::Range<u64> = 100..110;
const REPEATS: usize = 5;

/// The objects, the start and the goal of a random problem of some size.
type Generator = fn(usize, &mut Rng) -> [String; 3];

fn blocks(size: usize, rng: &mut Rng) -> [String; 3] {
    let mut towers = || {
        let mut order: Vec<usize> = (0..size).collect();
        order.shuffle(rng);
        let towers = order.chunk_by(|_, _| true).flat_map(|all| all.chunks(rng.random_range(3..=5)));
        towers.map(<[usize]>::to_vec).collect::<Vec<_>>()
    };
    let stacked =
        |tower: &Vec<usize>| tower.windows(2).map(|it| format!("(on b{} b{})", it[1], it[0])).collect::<String>();
    let whole = |it: &Vec<usize>| format!("(on-table b{}){}(clear b{})", it[0], stacked(it), it[it.len() - 1]);
    let start = towers().iter().map(whole).collect::<String>() + "(hand-empty)";
    [names("b", size, "block"), start, towers().iter().map(stacked).collect()]
}

fn gripper(size: usize, rng: &mut Rng) -> [String; 3] {
    let rooms = size.div_ceil(2).max(3);
    let mut places =
        || (0..size).map(|ball| format!("(at b{ball} r{})", rng.random_range(0..rooms))).collect::<String>();
    let objects = names("b", size, "ball") + &names("r", rooms, "room") + &names("h", 2, "hand");
    [objects, places() + "(robot-at r0)(free h0)(free h1)", places()]
}

fn names(prefix: &str, count: usize, kind: &str) -> String {
    (0..count).map(|number| format!("{prefix}{number} - {kind} ")).collect()
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut out = std::io::stdout();
    for (name, generate, small) in [("blocks", blocks as Generator, 5), ("gripper", gripper, 3)] {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../crates/tampr-operators/domains").join(name);
        let truth = Domain::parse(&std::fs::read_to_string(folder.join("domain.pddl"))?)?;
        let starts = [1, 2, 3].map(|number| folder.join(format!("train-{number}.pddl")));
        let mut simulator = load_simulator(folder.join("domain.pddl"), &starts)?;
        for seed in SEEDS.take(sized(usize::MAX, 1)) {
            let mut rng = Rng::seed_from_u64(seed);
            let mut problems = |count: usize, size: usize| {
                let problem = |[objects, start, goal]: [String; 3]| {
                    let text =
                        format!("(define (problem p) (:objects {objects}) (:init {start}) (:goal (and {goal})))");
                    Problem::parse(&truth, &text)
                };
                (0..count).map(|_| problem(generate(size, &mut rng))).collect::<Result<Vec<_>, _>>()
            };
            let (training, held_out, unseen) = (problems(10, small)?, problems(4, 20)?, problems(5, 30)?);
            let mut explorer = Explorer::new(simulator.vocabulary())?.seed(seed);
            (0..100).try_for_each(|_| explorer.step(&mut simulator))?;
            let [plain, mut skilled] = [(); 2].map(|()| Skills::from_model(explorer.learner().model()));
            let began = Instant::now();
            let lesson = skilled.learn(&training, &held_out)?;
            let learning = began.elapsed().as_secs_f64();

            let (mut seconds, mut steps) = ([0.0; 2], [0.0; 2]);
            for problem in &unseen {
                let mut least = [f64::INFINITY; 2];
                for (side, skills) in [&plain, &skilled].into_iter().enumerate().cycle().take(2 * REPEATS) {
                    let began = Instant::now();
                    let plan = skills.plan(problem).ok_or("a problem was not solved")?;
                    least[side] = least[side].min(began.elapsed().as_secs_f64());
                    steps[side] += plan.validate(&truth, problem)?;
                }
                seconds = [0, 1].map(|side| seconds[side] + least[side]);
            }
            let [before, after] = seconds.map(|seconds| 1e3 * seconds / unseen.len() as f64);
            writeln!(
                out,
                "{name} {seed}: {before:.2} ms to {after:.2} ms, {:.1}x ({:.1}x by count on the held-out); \
                 plans {:.2} as long; learned in {learning:.2} s; plans with {}",
                before / after,
                lesson.speedup,
                steps[1] / steps[0],
                lesson.preferred.join(", "),
            )?;
        }
    }
    Ok(())
}
