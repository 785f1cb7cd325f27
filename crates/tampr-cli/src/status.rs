use std::io::Write;
use std::time::Duration;

use tampr::Progress;

const INTERVAL: Duration = Duration::from_millis(250);

/// One line on a terminal that says how far a long search has come.
pub(crate) struct StatusLine {
    /// When to draw it next, if ever.
    due: Option<Duration>,
}

impl StatusLine {
    pub(crate) fn new(is_wanted: bool) -> Self {
        Self { due: is_wanted.then_some(INTERVAL) }
    }

    pub(crate) fn show(&mut self, &Progress { elapsed, refinements, restarts, deepest, .. }: &Progress) {
        if self.due.is_some_and(|due| elapsed >= due) {
            self.due = Some(elapsed + INTERVAL);
            let seconds = elapsed.as_secs_f64();
            _ = write!(
                std::io::stderr(),
                "\r\x1b[K{seconds:.1} s: {refinements} attempts, {restarts} restarts, {deepest} moves deep"
            );
        }
    }

    pub(crate) fn clear(&self) {
        if self.due.is_some_and(|due| due > INTERVAL) {
            _ = write!(std::io::stderr(), "\r\x1b[K");
        }
    }
}
