//! What the benchmarks share.

mod stopwatch;

pub use stopwatch::Stopwatch;

/// The `full` size under `cargo bench`. Under `cargo test --benches` it is the `reduced` one, which only shows that a
/// benchmark still runs.
pub fn sized<T>(full: T, reduced: T) -> T {
    if std::env::args().any(|argument| argument == "--bench") { full } else { reduced }
}
