//! The user's code behind a stream or a function.

use crate::streams::{Tuple, Value};

/// An error of the user's code. It ends planning, and comes back as [`Error::Procedure`](crate::streams::Error::Procedure).
pub type Failure = Box<dyn std::error::Error + Send + Sync>;

/// All that a stream gives for one combination of inputs. An iterator whose size hint falls to 0 is not asked again.
pub type Batches<'a> = Box<dyn Iterator<Item = Result<Batch, Failure>> + 'a>;

/// What one call of a stream gives. An empty batch is an attempt that failed.
#[derive(Clone, Debug, Default)]
pub struct Batch {
    /// Each has a value for every output of the stream. A test passes by giving one that is empty.
    pub outputs: Vec<Vec<Value>>,
    /// *Wild* facts: any further static facts that the call has found to be true.
    pub facts: Vec<Tuple>,
}

/// Advice about a stream or function. It changes how soon a plan is found, and never which plans are valid.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hints {
    /// Whether to call it as soon as its inputs are known, without waiting for a plan that needs it.
    pub is_eager: bool,
    /// The share of calls that succeed.
    pub success_rate: f64,
    /// The time that a call takes, relative to the other streams.
    pub overhead: f64,
}

impl Default for Hints {
    fn default() -> Self {
        Self { is_eager: false, success_rate: 0.5, overhead: 1.0 }
    }
}

/// A declaration in a stream file that needs a procedure.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct External {
    /// Its name, in lower case.
    pub name: String,
    /// What it is.
    pub kind: Kind,
}

/// The kinds of [`External`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A `:stream`. One without outputs is a test.
    Stream {
        /// How many outputs it has.
        outputs: usize,
        /// Whether it has `:fluents`.
        has_fluents: bool,
    },
    /// A `:predicate`, which takes a test as its procedure.
    Predicate,
    /// A `:function`.
    Function,
}

pub(crate) type Start<'a> = Box<dyn FnMut(&[Value], &[Tuple]) -> Result<Batches<'a>, Failure> + 'a>;
pub(crate) type Evaluate<'a> = Box<dyn FnMut(&[Value]) -> Result<f64, Failure> + 'a>;
pub(crate) type Estimate<'a> = Box<dyn FnMut(&[Option<Value>]) -> Result<f64, Failure> + 'a>;

/// All that was given under one name.
#[derive(Default)]
pub(crate) struct Procedure<'a> {
    pub(crate) start: Option<Start<'a>>,
    pub(crate) evaluate: Option<Evaluate<'a>>,
    pub(crate) lower_bound: Option<Estimate<'a>>,
    pub(crate) hints: Hints,
}
