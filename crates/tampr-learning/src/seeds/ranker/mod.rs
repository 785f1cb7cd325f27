//! An order for each scene, predicted from its features.

mod context;
mod episode;
mod list;
mod mixture;
mod model;
mod ridge;
#[cfg(test)]
mod tests;
mod training;

pub use list::List;
use model::Model;
use serde::{Deserialize, Serialize};

use crate::seeds::{Error, Table, ensure};

/// How a [`Ranker`] is trained.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Method {
    /// Sorts by one regressor's prediction of each candidate's own score. This is the baseline.
    Regressor,
    /// Runs greedy on a learned, non-negative mixture of submodular functions.
    Mixture,
    /// Has a regressor of the gain for each place in the list (Dey, Liu, Hebert and Bagnell 2012).
    ConSeqOpt,
    /// Has one policy for every place, so it needs less data (Ross, Zhou, Yue, Dey and Bagnell 2013).
    Scp,
}

/// Predicts a good order of the candidates for a new scene. It is plain data, and is checked as it is deserialised.
///
/// ```
/// use tampr_learning::seeds::{Method, Ranker, Table};
///
/// // Two candidates, and one feature of each: its clearance in the scene.
/// let table = Table::from_rows(2, [[1.0, 0.0], [0.0, 1.0], [1.0, 0.0]])?;
/// let clearances = [0.3, 0.0, 0.1, 0.4, 0.5, 0.1];
/// let ranker = Ranker::train(Method::Scp, &table, &clearances, 2)?;
/// assert_eq!(Vec::from_iter(ranker.list(&[0.0, 0.6])?), [1, 0]);
/// # Ok::<(), tampr_learning::seeds::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(transparent)]
pub struct Ranker(Model);

impl Ranker {
    /// The most features that a candidate may have.
    pub const MAX_FEATURES: usize = 1024;

    /// Learns to make lists of `length` candidates. The same input gives the same ranker.
    ///
    /// `features` holds each scene's features in turn, as [`list`](Self::list) takes them. They may be in any units,
    /// and there may be none. The ranker adds each candidate's identity, and how it differs from those already listed.
    pub fn train(method: Method, table: &Table, features: &[f32], length: usize) -> Result<Self, Error> {
        training::train(method, table, features, length).and_then(Model::checked).map(Self)
    }

    /// How many candidates it was trained on.
    pub fn candidates(&self) -> usize {
        self.0.candidates()
    }

    /// How many features each candidate has.
    pub fn features(&self) -> usize {
        self.0.centres.len()
    }

    /// Every candidate once, best first. Each is chosen as it is asked for, to suit the case that those before it failed.
    ///
    /// `features` holds each candidate's features in turn. Candidates beyond those of the training may follow, and are
    /// judged by their features alone.
    pub fn list(&self, features: &[f32]) -> Result<List<'_>, Error> {
        let (trained, width) = (self.candidates(), self.features());
        let count = features.len().checked_div(width).unwrap_or(trained);
        ensure(count >= trained && count * width == features.len(), || {
            format!("{} numbers are not {width} features for each of {trained} or more candidates", features.len())
        })?;
        Ok(List::new(&self.0, features, count))
    }
}

impl<'de> Deserialize<'de> for Ranker {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Model::deserialize(deserializer)?.checked().map(Self).map_err(serde::de::Error::custom)
    }
}
