use serde::{Deserialize, Serialize};

use crate::networks::Perceptron;

/// A standardised feature is cut to this size, so that a task unlike any in training gets the answer for the nearest.
const MAX_DEVIATIONS: f32 = 4.0;

/// Predicts, from a task's features, which of a fixed list of choices will score highest. It is plain data, and is
/// checked as it is deserialised.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "StoredSelector")]
pub struct Selector {
    /// For each feature: what to take off it, and what to multiply it by then.
    pub(crate) standards: Vec<[f32; 2]>,
    pub(crate) network: Perceptron,
}

impl Selector {
    /// How many features it takes, and how many choices it has.
    pub fn shape(&self) -> [usize; 2] {
        self.network.shape()
    }

    /// The index of the best choice. There is none unless there are as many features as in training.
    pub fn select(&self, features: &[f32]) -> Option<usize> {
        let fits = features.len() == self.shape()[0];
        let scores = self.network.predict(&Vec::from_iter(self.standardised(features).filter(|_| fits)));
        (0..scores.len()).rev().max_by(|&a, &b| scores[a].total_cmp(&scores[b]))
    }

    pub(crate) fn standardised(&self, features: &[f32]) -> impl Iterator<Item = f32> {
        let standardised =
            features.iter().zip(&self.standards).map(|(feature, [centre, scale])| (feature - centre) * scale);
        standardised.map(|feature| feature.clamp(-MAX_DEVIATIONS, MAX_DEVIATIONS))
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a selector object")]
struct StoredSelector {
    standards: Vec<[f32; 2]>,
    network: Perceptron,
}

impl TryFrom<StoredSelector> for Selector {
    type Error = String;

    fn try_from(StoredSelector { standards, network }: StoredSelector) -> Result<Self, Self::Error> {
        let (count, [features, _]) = (standards.len(), network.shape());
        if count != features {
            Err(format!("a selector has {count} `standards`, but its network takes {features} features"))
        } else if !standards.as_flattened().iter().all(|number| number.is_finite()) {
            Err("a selector's `standards` have a number that is too large".to_owned())
        } else {
            Ok(Self { standards, network })
        }
    }
}
