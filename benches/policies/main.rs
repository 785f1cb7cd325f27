//! Policies that are learned from a few demonstrations, on problems that had no part in that. An argument picks a part:
//! `pddl` or `sorting`.

#[path = "../problems.rs"]
mod problems;
mod sorting;

use std::error::Error;
use std::io::{Write, stdout};
use std::time::Instant;

use problems::{Generator, blocks, folder, gripper, problem};
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus as Rng;
use tampr::operators::Skills;
use tampr::pddl::Solver;
use tampr_benches::sized;

type Outcome<T = ()> = Result<T, Box<dyn Error>>;

fn main() -> Outcome {
    let words: Vec<String> = std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    let is_wanted = |part: &str| words.is_empty() || words.iter().any(|word| word == part);
    if is_wanted("pddl") {
        ten_times_as_large("gripper", gripper, 4)?;
        ten_times_as_large("blocks", blocks, sized(5, 3))?;
    }
    if is_wanted("sorting") {
        (100..sized(110, 101)).try_for_each(sorting::measure)?;
    }
    Ok(())
}

/// Learns from the shortest plans for five problems of some size.
fn ten_times_as_large(name: &str, generate: Generator, size: usize) -> Outcome {
    let text = std::fs::read_to_string(folder(name).join("domain.pddl"))?;
    for seed in 100..sized(110, 101) {
        let (mut skills, mut rng, mut shown) = (Skills::new(&text)?, Rng::seed_from_u64(seed), Vec::new());
        let domain = skills.domain().clone();
        for _ in 0..5 {
            let small = problem(&domain, generate(size, &mut rng))?;
            shown.push(skills.plan_demonstration(&small, &Solver::new().optimal(true).solve(&domain, &small)?.plan)?);
        }
        let began = Instant::now();
        skills.imitate("policy", &shown)?;
        let (learning, began, count, mut solved) = (began.elapsed(), Instant::now(), sized(10, 1), 0);
        for _ in 0..count {
            let large = problem(&domain, generate(10 * size, &mut rng))?;
            solved +=
                u32::from(skills.follow("policy", &large)?.is_some_and(|it| it.validate(&domain, &large).is_ok()));
        }
        let each = began.elapsed() / count;
        writeln!(stdout(), "{name} {seed}: learned in {learning:.2?}; {solved} of {count} solved, in {each:.1?} each")?;
    }
    Ok(())
}
