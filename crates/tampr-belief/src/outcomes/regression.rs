//! Linear and logistic regression, each drawn towards a prior so that a few samples cannot lead it far astray.

use nalgebra::{DMatrix, DVector};

/// The precision of the prior on each weight.
const RIDGE: f64 = 0.5;
const ITERATIONS: usize = 50;
/// A full step of Newton's method may overshoot where the chances are near 0 or 1.
const LONGEST_STEP: f64 = 0.5;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Weights<const N: usize>(pub(super) [f64; N]);

pub(super) fn logistic(score: f64) -> f64 {
    1.0 / (1.0 + (-score).exp())
}

impl<const N: usize> Weights<N> {
    pub(super) fn score(&self, features: &[f64; N]) -> f64 {
        self.0.iter().zip(features).map(|(weight, feature)| weight * feature).sum()
    }

    /// The weights whose score fits some numbers, with these for the prior.
    pub(super) fn linear(self, samples: &[([f64; N], f64)]) -> Self {
        self.fit(samples, f64::INFINITY, |score| (score, 1.0))
    }

    /// The same for the log odds of outcomes that are 0 or 1.
    pub(super) fn logistic(self, samples: &[([f64; N], f64)]) -> Self {
        self.fit(samples, LONGEST_STEP, |score| (logistic(score), logistic(score) * logistic(-score)))
    }

    /// `link` gives the prediction for a score, and its slope.
    fn fit(self, samples: &[([f64; N], f64)], longest_step: f64, link: impl Fn(f64) -> (f64, f64)) -> Self {
        let prior = DVector::from_row_slice(&self.0);
        let features = DMatrix::from_fn(N, samples.len(), |feature, sample| samples[sample].0[feature]);
        let mut weights = prior.clone();
        for _ in 0..ITERATIONS {
            let (mut gradient, mut hessian) = ((&weights - &prior) * RIDGE, DMatrix::identity(N, N) * RIDGE);
            for (column, (_, outcome)) in features.column_iter().zip(samples) {
                let (prediction, slope) = link(column.dot(&weights));
                gradient.axpy(prediction - outcome, &column, 1.0);
                hessian.ger(slope, &column, &column, 1.0);
            }
            let Some(factors) = hessian.cholesky() else { break };
            weights -= factors.solve(&gradient).cap_magnitude(longest_step);
        }
        Self(std::array::from_fn(|index| weights[index]))
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};

    use super::*;

    #[test]
    fn the_weights_that_made_the_samples_are_found_again() {
        let (truth, mut rng) = (Weights([-1.0, 2.0]), tampr_search::Rng::seed_from_u64(0));
        let inputs = Vec::from_iter((0..4000).map(|_| [1.0, rng.random_range(-2.0..2.0)]));
        let numbers = Vec::from_iter(inputs.iter().map(|it| (*it, truth.score(it))));
        let flips =
            Vec::from_iter(numbers.iter().map(|&(it, score)| (it, f64::from(rng.random_bool(logistic(score))))));
        for found in [Weights([0.0; 2]).linear(&numbers), Weights([0.0; 2]).logistic(&flips)] {
            assert!(found.0.iter().zip(truth.0).all(|(found, truth)| (found - truth).abs() < 0.15), "{found:?}");
        }
        assert_eq!(truth.logistic(&[]), truth);
    }
}
