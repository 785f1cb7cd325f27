//! Reads a scene within the time limit. Preparing its meshes can take longer than planning does.

use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use tampr::{Plan, Status};

/// Reading is given at least this long, so that a very short limit still gets a report on an ordinary scene.
const LEAST_WAIT: Duration = Duration::from_millis(500);
/// As much as a main thread has, since the readers of nested files recurse.
const STACK_BYTES: usize = 8 << 20;

/// What `load` returns, unless the time runs out first. Its thread is then left to end with the process.
pub(super) fn within<T: Send + 'static>(
    time_limit: Duration,
    load: impl Fn() -> T + Clone + Send + 'static,
) -> Option<T> {
    let ((sender, receiver), copy) = (channel(), load.clone());
    let spawned = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(move || drop(sender.send(copy())));
    let Ok(reader) = spawned else { return Some(load()) };
    match receiver.recv_timeout(time_limit.max(LEAST_WAIT)) {
        Ok(loaded) => Some(loaded),
        Err(RecvTimeoutError::Timeout) => None,
        Err(RecvTimeoutError::Disconnected) => std::panic::resume_unwind(reader.join().expect_err("it sent nothing")),
    }
}

/// The report of a search that never began.
pub(super) fn timed_out(time_limit: Duration) -> Plan {
    let mut report = Plan::new(Vec::new(), Vec::new());
    report.status = Status::TimedOut;
    report.reason = Some(format!(
        "time ran out after {} s, while the scene was still being read and its meshes prepared; a plan may yet exist",
        time_limit.as_secs_f64()
    ));
    report
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_load_that_never_ends_is_given_up() {
        assert_eq!(within(Duration::MAX, || 7), Some(7));
        assert_eq!(within(Duration::ZERO, || std::thread::sleep(Duration::MAX)), None);
        assert_eq!(Plan::from_json(&timed_out(Duration::ZERO).to_json()).unwrap().status, Status::TimedOut);
    }
}
