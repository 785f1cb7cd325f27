//! A candidate plan as a constraint problem: its arguments are *slots*, and the calls of streams fill and test them.
//!
//! Whatever a stream gave is a slot, even if the search knew its value, so all of it can be sampled again.

mod binding;
mod build;
mod proof;
mod queue;

use crate::Fact;

use crate::streams::model::{Model, Objects, Timing};
pub(crate) use binding::Binding;
pub(crate) use proof::prove;
pub(crate) use queue::Queue;

struct Skeleton {
    /// Each has its action for a predicate, and slots for objects.
    plan: Vec<Fact>,
    /// For each slot, its value unless a call gives that.
    given: Vec<Option<usize>>,
    /// In the order in which they are tried: what is cheap and likely to fail comes first.
    checks: Vec<Check>,
    /// A hash that is the same for plans that differ only in what was sampled.
    signature: u64,
}

/// A call of a stream, or the check that the plan is cheap enough.
#[derive(Clone)]
struct Check {
    stream: Option<usize>,
    /// The inputs, then the outputs.
    slots: Objects,
    /// The slots from this one on are its own. Any other output has a value already, which it must match.
    first_own: usize,
    /// The fluents.
    state: Vec<Fact>,
    /// The checks that must pass before it, in rising order.
    ancestors: Vec<usize>,
    depth: usize,
}

impl Check {
    fn has_fluents(&self, model: &Model) -> bool {
        self.stream.is_some_and(|stream| !model.streams[stream].fluents.is_empty())
    }

    fn is_lazy(&self, model: &Model) -> bool {
        self.stream.is_some_and(|stream| matches!(model.streams[stream].timing, Timing::Lazy { .. }))
    }
}

/// What the search assumed about a check.
#[derive(Clone)]
enum Start {
    /// That it gave these outputs.
    Known(Objects),
    /// That its next call succeeds.
    Fresh,
}
