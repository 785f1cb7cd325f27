//! Planning time before and after skills are learned, on problems that had no part in learning or choosing them. The
//! primitive operators are learned too. Each time is the least of several, and the two sides take turns.

mod problems;

use std::error::Error;
use std::io::Write;
use std::time::Instant;

use problems::{Generator, blocks, folder, gripper, problem};
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus as Rng;
use tampr::operators::{Explorer, Skills, load_simulator};
use tampr::pddl::Domain;
use tampr_benches::sized;

const SEEDS: std::ops::Range<u64> = 100..110;
const REPEATS: usize = 5;

fn main() -> Result<(), Box<dyn Error>> {
    let mut out = std::io::stdout();
    for (name, generate, small) in [("blocks", blocks as Generator, 5), ("gripper", gripper, 3)] {
        let folder = folder(name);
        let truth = Domain::parse(&std::fs::read_to_string(folder.join("domain.pddl"))?)?;
        let starts = [1, 2, 3].map(|number| folder.join(format!("train-{number}.pddl")));
        let mut simulator = load_simulator(folder.join("domain.pddl"), &starts)?;
        for seed in SEEDS.take(sized(usize::MAX, 1)) {
            let mut rng = Rng::seed_from_u64(seed);
            let mut problems = |count: usize, size: usize| {
                (0..count).map(|_| problem(&truth, generate(size, &mut rng))).collect::<Result<Vec<_>, _>>()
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
