use std::time::Instant;

/// A lap that is shorter than this, in seconds, is taken to have had a core to itself.
const BRIEF: f64 = 2e-4;

/// Times this thread. On Linux it leaves out the time spent waiting for a core, so that a busy machine matters less.
pub struct Stopwatch {
    since: Instant,
    waited: f64,
}

impl Default for Stopwatch {
    fn default() -> Self {
        Self { waited: waited(), since: Instant::now() }
    }
}

impl Stopwatch {
    /// The seconds since it was made, or since the last lap.
    pub fn lap(&mut self) -> f64 {
        let (seconds, before) = (self.since.elapsed().as_secs_f64(), self.waited);
        self.waited = if seconds < BRIEF { before } else { waited() };
        self.since = Instant::now();
        (seconds - (self.waited - before)).max(seconds.min(BRIEF))
    }
}

fn waited() -> f64 {
    let text = std::fs::read_to_string("/proc/thread-self/schedstat").unwrap_or_default();
    text.split(' ').nth(1).and_then(|it| it.parse().ok()).map_or(0.0, |nanoseconds: f64| nanoseconds / 1e9)
}
