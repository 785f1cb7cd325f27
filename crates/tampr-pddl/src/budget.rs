//! The limits on time and memory, which every long loop consults.

use std::cell::Cell;
use std::time::Instant;

use crate::NoPlan;

/// Cheap steps look at the clock once in this many.
const STEPS_PER_CHECK: u32 = 1024;

/// Limits that several calls share, for a caller that grounds and searches step by step.
#[derive(Clone)]
pub struct Budget<'a> {
    deadline: Option<Instant>,
    bytes: usize,
    is_cancelled: &'a dyn Fn() -> bool,
    /// A count of work, and the value at which it stands for the deadline.
    meter: Option<(&'a Cell<usize>, usize)>,
    steps: Cell<u32>,
}

impl<'a> Budget<'a> {
    /// Work stops at `deadline`, when it holds about `bytes`, or once `is_cancelled`, which is called often, says so.
    pub fn new(deadline: Option<Instant>, bytes: usize, is_cancelled: &'a dyn Fn() -> bool) -> Self {
        Self { deadline, bytes, is_cancelled, meter: None, steps: Cell::new(0) }
    }

    pub(crate) fn unlimited() -> Self {
        Self::new(None, usize::MAX, &|| false)
    }

    /// What is left while `bytes` stay in use.
    pub(crate) fn less(&self, bytes: usize) -> Self {
        Self { bytes: self.bytes.saturating_sub(bytes), ..self.clone() }
    }

    /// The same budget, ending at `deadline` if that is sooner.
    pub fn until(&self, deadline: Option<Instant>) -> Self {
        Self { deadline: self.deadline.into_iter().chain(deadline).min(), ..self.clone() }
    }

    /// The same budget, out of time once `meter` has risen by `allowance`.
    pub(crate) fn metered(&self, meter: &'a Cell<usize>, allowance: usize) -> Self {
        Self { meter: Some((meter, meter.get().saturating_add(allowance))), ..self.clone() }
    }

    /// Whether work that holds `bytes` may go on.
    pub fn check(&self, bytes: usize) -> Result<(), NoPlan> {
        match () {
            () if bytes > self.bytes => Err(NoPlan::OutOfMemory),
            () if self.deadline.is_some_and(|deadline| Instant::now() >= deadline) => Err(NoPlan::OutOfTime),
            () if self.meter.is_some_and(|(meter, limit)| meter.get() >= limit) => Err(NoPlan::OutOfTime),
            () if (self.is_cancelled)() => Err(NoPlan::Cancelled),
            () => Ok(()),
        }
    }

    /// How often [`step`](Self::step) has been called, modulo 2³². Grounding takes one for each binding that it tries.
    pub fn steps(&self) -> u32 {
        self.steps.get()
    }

    /// [`check`](Self::check) for steps that take only nanoseconds.
    #[inline]
    pub fn step(&self, bytes: impl FnOnce() -> usize) -> Result<(), NoPlan> {
        self.steps.set(self.steps.get().wrapping_add(1));
        if self.steps.get().is_multiple_of(STEPS_PER_CHECK) { self.check(bytes()) } else { Ok(()) }
    }
}
