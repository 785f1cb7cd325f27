//! The limits on time and memory, which every long loop consults.

use std::cell::Cell;
use std::time::Instant;

use crate::NoPlan;

/// Cheap steps look at the clock once in this many.
const STEPS_PER_CHECK: u32 = 1024;

#[derive(Clone)]
pub(crate) struct Budget<'a> {
    deadline: Option<Instant>,
    bytes: usize,
    is_cancelled: &'a dyn Fn() -> bool,
    steps: Cell<u32>,
}

impl<'a> Budget<'a> {
    pub(crate) fn new(deadline: Option<Instant>, bytes: usize, is_cancelled: &'a dyn Fn() -> bool) -> Self {
        Self { deadline, bytes, is_cancelled, steps: Cell::new(0) }
    }

    pub(crate) fn unlimited() -> Self {
        Self::new(None, usize::MAX, &|| false)
    }

    /// What is left while `bytes` stay in use.
    pub(crate) fn less(&self, bytes: usize) -> Self {
        Self { bytes: self.bytes.saturating_sub(bytes), ..self.clone() }
    }

    /// The same budget, ending at `deadline` if that is sooner.
    pub(crate) fn until(&self, deadline: Option<Instant>) -> Self {
        Self { deadline: self.deadline.into_iter().chain(deadline).min(), ..self.clone() }
    }

    /// Whether work that holds `bytes` may go on.
    pub(crate) fn check(&self, bytes: usize) -> Result<(), NoPlan> {
        match () {
            () if bytes > self.bytes => Err(NoPlan::OutOfMemory),
            () if self.deadline.is_some_and(|deadline| Instant::now() >= deadline) => Err(NoPlan::OutOfTime),
            () if (self.is_cancelled)() => Err(NoPlan::Cancelled),
            () => Ok(()),
        }
    }

    /// [`check`](Self::check) for steps that take only nanoseconds.
    #[inline]
    pub(crate) fn step(&self, bytes: impl FnOnce() -> usize) -> Result<(), NoPlan> {
        self.steps.set(self.steps.get().wrapping_add(1));
        if self.steps.get().is_multiple_of(STEPS_PER_CHECK) { self.check(bytes()) } else { Ok(()) }
    }
}
