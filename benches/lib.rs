//! What the benchmarks share.

mod stopwatch;

use std::error::Error;
use std::ops::Range;

use tampr::Scene;
use tampr_bench::generate::{Family, Recipe};

pub use stopwatch::Stopwatch;

/// A scene of a family for each seed.
pub fn generated(family: &str, size: usize, seeds: Range<u64>) -> Result<Vec<Scene>, Box<dyn Error>> {
    let family = Family::named(family).ok_or("no such family")?;
    seeds.map(|seed| Ok(Scene::parse(&Recipe::new(family, size, seed).write(".".as_ref())?.scene, ".")?)).collect()
}

/// The `full` size under `cargo bench`. Under `cargo test --benches` it is the `reduced` one, which only shows that a
/// benchmark still runs.
pub fn sized<T>(full: T, reduced: T) -> T {
    if std::env::args().any(|argument| argument == "--bench") { full } else { reduced }
}
