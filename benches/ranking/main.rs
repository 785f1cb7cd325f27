//! The measurements of docs/learning/ranking.md. An argument picks a part: `speed`, `grasps` or `trajectories`.

mod cell;
mod grasps;
mod speed;
mod trajectories;

use std::error::Error;
use std::hint::black_box;
use std::time::Instant;

type Outcome<T = ()> = Result<T, Box<dyn Error>>;

fn main() -> Outcome {
    let wanted: Vec<String> = std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    let parts =
        [("speed", speed::run as fn() -> Outcome), ("grasps", grasps::run), ("trajectories", trajectories::run)];
    parts
        .into_iter()
        .filter(|(name, _)| wanted.is_empty() || wanted.iter().any(|it| it == name))
        .try_for_each(|(_, run)| run())
}

/// The seconds that the quickest of several runs takes, so that other work on the machine counts for little.
fn least_time<T>(runs: usize, mut work: impl FnMut() -> T) -> f64 {
    let mut time = || {
        let start = Instant::now();
        black_box(work());
        start.elapsed().as_secs_f64()
    };
    (0..runs).map(|_| time()).fold(f64::INFINITY, f64::min)
}
