//! Orders a library of *candidates*, such as grasps or seed trajectories, that are tried one by one until one works.
//!
//! It learns from a [`Table`] of how each candidate did in each past *scene*. It knows nothing of geometry or files:
//! a candidate is an index, and a scene is a row of numbers. Ties go to the lowest index.
//!
//! | What is known of the new scene | Use |
//! | --- | --- |
//! | nothing | [`Table::order`], [`Table::order_by_cost`], [`Table::select`] |
//! | features of each candidate in it | [`Ranker`] |
//! | the scores of the candidates tried so far | [`ScoreSpace`], which is BOX |
//!
//! ```
//! use tampr_learning::seeds::Table;
//!
//! let table = Table::from_rows(3, [[1.0, 1.0, 0.0], [1.0, 1.0, 0.0], [0.0, 0.0, 1.0]])?;
//! // The second candidate works more often than the third, but only where the first does.
//! let order: Vec<usize> = table.order().map(|pick| pick.candidate).collect();
//! assert_eq!(order, [0, 2, 1]);
//! # Ok::<(), tampr_learning::seeds::Error>(())
//! ```

mod lanes;
mod order;
mod ranker;
mod score_space;
mod table;

pub use order::{Greedy, LazyGreedy, Pick, Submodular};
pub use ranker::{List, Method, Ranker};
pub use score_space::{ScoreSpace, Trials};
pub use table::Table;

/// The most candidates that a [`Ranker`] or a [`ScoreSpace`] is trained on, since each holds a number for every pair.
pub const MAX_PAIRED_CANDIDATES: usize = 4096;

/// Why a table, features or a stored model cannot be used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);

fn ensure(is_fine: bool, cause: impl FnOnce() -> String) -> Result<(), Error> {
    if is_fine { Ok(()) } else { Err(Error(cause())) }
}

/// The first candidate with the highest value. Values that are not numbers come last.
fn best_of(values: impl Iterator<Item = (usize, f64)>) -> Option<usize> {
    let values = values.map(|(candidate, value)| (candidate, value.max(f64::NEG_INFINITY)));
    values.reduce(|best, next| if next.1 > best.1 { next } else { best }).map(|(candidate, _)| candidate)
}
