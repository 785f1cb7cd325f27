use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

/// Stops planning from another thread, or from a progress callback. Clones share one switch.
#[derive(Clone, Default)]
pub struct Cancellation {
    is_thrown: Arc<AtomicBool>,
    condition: Option<Arc<dyn Fn() -> bool + Send + Sync>>,
}

impl Cancellation {
    /// A switch that has not been thrown.
    pub fn new() -> Self {
        Self::default()
    }

    /// A switch that also counts as thrown while `condition` holds. Each planning thread asks it often.
    pub fn when(condition: impl Fn() -> bool + Send + Sync + 'static) -> Self {
        Self { condition: Some(Arc::new(condition)), ..Self::new() }
    }

    /// Makes every planner that holds this switch stop, now and in later calls.
    pub fn cancel(&self) {
        self.is_thrown.store(true, Ordering::Relaxed);
    }

    /// Whether [`cancel`](Self::cancel) was called, or the condition of [`when`](Self::when) holds.
    pub fn is_cancelled(&self) -> bool {
        self.is_thrown.load(Ordering::Relaxed) || self.condition.as_ref().is_some_and(|condition| condition())
    }
}

impl std::fmt::Debug for Cancellation {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Cancellation").field("is_thrown", &self.is_thrown).finish_non_exhaustive()
    }
}
