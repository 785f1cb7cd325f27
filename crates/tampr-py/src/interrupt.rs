//! Long work, with the GIL released and Ctrl-C honoured.
//!
//! Python runs its signal handlers only when the main thread asks it to. So the work stays on the calling thread, and
//! the check for cancellation that it makes anyway asks now and then. A short call never pays for that.

use std::io::{self, Write};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::sync::{Arc, OnceLock};
use std::thread::{self, ThreadId};
use std::time::{Duration, Instant};

use pyo3::prelude::*;
use tampr::Cancellation;

/// Taking the GIL from a busy thread costs 5 ms, so this wastes a twentieth of the time at worst.
const POLL_MILLISECONDS: u64 = 100;

/// Runs `work` without the GIL. If a signal handler or a [`Watch::call`] raises meanwhile, the watch's cancellation is
/// thrown, and that exception is returned in place of the result.
pub(crate) fn interruptible<T: Send>(py: Python<'_>, work: impl FnOnce(&Watch) -> T + Send) -> PyResult<T> {
    let watch = Watch(Arc::new(State {
        caller: thread::current().id(),
        began: Instant::now(),
        due: AtomicU64::new(POLL_MILLISECONDS),
        raised: OnceLock::new(),
    }));
    let result = py.detach(|| work(&watch));
    watch.0.raised.get().map_or(Ok(result), |exception| Err(exception.clone_ref(py)))
}

/// What the work inside [`interruptible`] knows of Python. Clones share it.
#[derive(Clone)]
pub(crate) struct Watch(Arc<State>);

struct State {
    caller: ThreadId,
    began: Instant,
    /// When to run the signal handlers next, in milliseconds from `began`.
    due: AtomicU64,
    raised: OnceLock<PyErr>,
}

impl Watch {
    /// Whether the work should stop. It costs one reading of the clock, and the calling thread must ask it often.
    pub(crate) fn is_interrupted(&self) -> bool {
        let State { caller, began, due, raised } = &*self.0;
        let now = began.elapsed().as_millis() as u64;
        if now >= due.load(Ordering::Relaxed) && thread::current().id() == *caller {
            due.store(now + POLL_MILLISECONDS, Ordering::Relaxed);
            self.call(|py| py.check_signals());
        }
        raised.get().is_some()
    }

    /// A switch for [`tampr::Planner::cancellation`], which is thrown once this is interrupted or `other` is thrown.
    pub(crate) fn cancellation(&self, other: Option<Cancellation>) -> Cancellation {
        let watch = self.clone();
        Cancellation::when(move || watch.is_interrupted() || other.as_ref().is_some_and(Cancellation::is_cancelled))
    }

    /// A writer that fails once this is interrupted.
    pub(crate) fn writer(&self, inner: impl Write) -> impl Write {
        WatchedWriter { watch: self.clone(), inner }
    }

    /// The next message, unless the sender goes away or the work is interrupted first.
    pub(crate) fn receive<T>(&self, receiver: &Receiver<T>) -> Option<T> {
        loop {
            match receiver.recv_timeout(Duration::from_millis(POLL_MILLISECONDS)) {
                Err(RecvTimeoutError::Timeout) if !self.is_interrupted() => {}
                message => return message.ok(),
            }
        }
    }

    /// Runs `work` on another thread, for work that would block this one and leave nobody to look for signals.
    pub(crate) fn wait_for<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        thread::scope(|scope| {
            let (sender, receiver) = mpsc::channel::<()>();
            let worker = scope.spawn(move || (work(), drop(sender)).0);
            self.receive(&receiver);
            worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })
    }

    /// Calls back into Python from any thread. There is no result if this call or an earlier one raised, or if the
    /// interpreter is shutting down.
    pub(crate) fn call<T>(&self, callback: impl FnOnce(Python<'_>) -> PyResult<T>) -> Option<T> {
        if self.0.raised.get().is_some() {
            return None;
        }
        Python::try_attach(|py| callback(py).map_err(|exception| drop(self.0.raised.set(exception))).ok())?
    }
}

struct WatchedWriter<W> {
    watch: Watch,
    inner: W,
}

impl<W: Write> Write for WatchedWriter<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        // The kind `Interrupted` would only make the caller try again.
        if self.watch.is_interrupted() { Err(io::Error::other("interrupted")) } else { self.inner.write(bytes) }
    }

    fn flush(&mut self) -> io::Result<()> {
        self.inner.flush()
    }
}
