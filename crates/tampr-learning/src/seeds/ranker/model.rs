//! What a ranker stores.

use fearless_simd::{Simd, f32x16};
use serde::{Deserialize, Serialize};

use super::context::LIST_FEATURES;
use crate::seeds::lanes::load_block;
use crate::seeds::{Error, ensure};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Model {
    /// A feature is standardised by taking off its centre and multiplying by its scale.
    pub(super) centres: Vec<f32>,
    pub(super) scales: Vec<f32>,
    /// Predicts a candidate's own worth, from 0 to 1.
    pub(super) base: Linear,
    /// Row `i`, column `j`: the share of what `j` covers that `i` covers too.
    pub(super) overlaps: Vec<f32>,
    pub(super) policy: Policy,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Policy {
    /// By the base regressor alone.
    Sorted,
    /// The weight of each function.
    Mixture(Vec<f32>),
    /// A regressor for each place. The last serves all later places too.
    Places(Vec<Linear>),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Linear {
    /// One for each feature.
    pub(super) weights: Vec<f32>,
    /// One for each candidate.
    pub(super) biases: Vec<f32>,
}

impl Model {
    pub(super) fn candidates(&self) -> usize {
        self.base.biases.len()
    }

    /// One block of a row of the overlaps. A candidate that was not in the training overlaps with nothing.
    #[inline(always)]
    pub(super) fn overlaps<S: Simd>(&self, simd: S, row: usize, index: usize) -> f32x16<S> {
        load_block(simd, self.overlaps.get(row * self.candidates()..).unwrap_or_default(), self.candidates(), index)
    }

    /// The model, if its parts fit together.
    pub(super) fn checked(self) -> Result<Self, Error> {
        let (width, count) = (self.centres.len(), self.candidates());
        let check = |name: &str, numbers: &[f32], expected: usize| {
            ensure(numbers.len() == expected, || format!("the ranker has {} {name}, not {expected}", numbers.len()))?;
            ensure(numbers.iter().all(|it| it.is_finite()), || format!("the ranker's {name} are not all finite"))
        };
        let check_linear = |linear: &Linear, width| {
            check("weights", &linear.weights, width).and_then(|()| check("biases", &linear.biases, count))
        };
        ensure(count > 0, || "the ranker has no candidates".into())?;
        check("centres", &self.centres, width)?;
        check("scales", &self.scales, width)?;
        check("overlaps", &self.overlaps, count.saturating_mul(count))?;
        check_linear(&self.base, width)?;
        match &self.policy {
            Policy::Sorted => {}
            Policy::Mixture(weights) => {
                check("weights of functions", weights, count + 1)?;
                ensure(weights.iter().all(|&it| it >= 0.0), || "the ranker's mixture has a negative weight".into())?;
            }
            Policy::Places(places) => {
                ensure(!places.is_empty(), || "the ranker has no regressor for the first place".into())?;
                places.iter().try_for_each(|place| check_linear(place, width + LIST_FEATURES))?;
            }
        }
        Ok(self)
    }
}
