//! What planning ends with.

use std::fmt;

use crate::streams::{Failure, Tuple};

/// The result of planning for a problem that is well formed.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Outcome {
    /// The cheapest plan that was found.
    pub plan: Result<Plan, NoPlan>,
    /// The initial facts, and those that streams have certified for every state.
    pub facts: Vec<Tuple>,
    /// The predicates that no initial fact, action or stream makes true. If there is no plan, one may be misspelt.
    pub never_true: Vec<String>,
    /// The work that was done.
    pub statistics: Statistics,
}

/// Steps that reach the goal, by facts that have all been certified. It displays one step to a line.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Plan {
    /// The actions with their arguments.
    pub steps: Vec<Tuple>,
    /// The sum of their costs.
    pub cost: f64,
    /// The initial and certified facts that it relies on.
    pub preimage: Vec<Tuple>,
}

impl fmt::Display for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.steps.iter().try_for_each(|step| writeln!(f, "{step}"))
    }
}

/// The work behind an [`Outcome`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Statistics {
    /// How many classical searches there were.
    pub searches: usize,
    /// How often a stream, predicate or function was called.
    pub calls: usize,
    /// The last level of complexity.
    pub level: usize,
}

/// Why there is no plan.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum NoPlan {
    /// No plan exists, and every stream is exhausted.
    #[error("proved unsolvable: the streams are exhausted, and no plan uses what they gave")]
    Unsolvable,
    /// There was no plan even with a further output of every stream, for several rounds of sampling in a row.
    #[error("gave up: no plan would exist even if every stream succeeded again")]
    Hopeless,
    /// The limit on searches or on the level was reached. A plan may exist.
    #[error("out of searches or levels: a plan may still exist")]
    OutOfRounds,
    /// The time limit was reached. A plan may exist.
    #[error("out of time: a plan may still exist")]
    OutOfTime,
    /// The memory limit was reached. A plan may exist.
    #[error("out of memory: a plan may still exist")]
    OutOfMemory,
    /// The caller asked to stop. A plan may exist.
    #[error("cancelled: a plan may still exist")]
    Cancelled,
}

/// A fault in a problem, or in the code behind it.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A fault in PDDL text.
    #[error("{text}, line {line}: {message}")]
    Text {
        /// Which text it is in, such as `the domain` or `stream file 2`.
        text: String,
        /// The line, counted from 1.
        line: usize,
        /// The cause.
        message: String,
    },
    /// The parts of the problem do not fit together, or a procedure gave something that it may not.
    #[error("{0}")]
    Problem(String),
    /// A procedure returned an error.
    #[error("the procedure of `{name}` failed: {source}")]
    Procedure {
        /// The stream or function.
        name: String,
        /// Its error.
        source: Failure,
    },
}

impl Error {
    pub(crate) fn in_text(name: &str, text: &str, error: crate::Error) -> Self {
        let line = 1 + text.bytes().take(error.offset).filter(|&byte| byte == b'\n').count();
        Self::Text { text: name.to_owned(), line, message: error.message }
    }
}

/// Why planning ends early.
pub(crate) enum Halt {
    Limit(NoPlan),
    Error(Error),
}

impl From<Error> for Halt {
    fn from(error: Error) -> Self {
        Self::Error(error)
    }
}

impl From<crate::NoPlan> for Halt {
    fn from(limit: crate::NoPlan) -> Self {
        match limit {
            crate::NoPlan::OutOfTime => Self::Limit(NoPlan::OutOfTime),
            crate::NoPlan::OutOfMemory => Self::Limit(NoPlan::OutOfMemory),
            crate::NoPlan::Cancelled => Self::Limit(NoPlan::Cancelled),
            other => Self::Error(Error::Problem(other.to_string())),
        }
    }
}
