//! Ridge regression with a bias for each candidate, from running sums, so that a refit does not revisit its examples.

use nalgebra::{DMatrix, DVector};

use super::model::Linear;

/// The pull of a weight, and of a bias, towards its prior, in examples.
const PENALTY: f64 = 1.0;
const BIAS_PENALTY: f64 = 1.0;

/// Weighted sums over examples. The target is the last of an example's numbers.
pub(super) struct Ridge {
    products: DMatrix<f64>,
    /// A column for each candidate.
    sums: DMatrix<f64>,
    counts: DVector<f64>,
}

impl Ridge {
    pub(super) fn new(width: usize, candidates: usize) -> Self {
        let (products, sums) = (DMatrix::zeros(width + 1, width + 1), DMatrix::zeros(width + 1, candidates));
        Self { products, sums, counts: DVector::zeros(candidates) }
    }

    /// Adds a column of features and a target for each of `candidates`.
    pub(super) fn add(&mut self, candidates: &[usize], examples: &DMatrix<f64>, weight: f64) {
        self.products.gemm(weight, examples, &examples.transpose(), 1.0);
        for (&candidate, example) in candidates.iter().zip(examples.column_iter()) {
            self.sums.column_mut(candidate).axpy(weight, &example, 1.0);
            self.counts[candidate] += weight;
        }
    }

    /// The best fit that stays near `prior`, in which missing numbers are 0.
    pub(super) fn solve(&self, prior: &Linear) -> Linear {
        let width = self.products.nrows() - 1;
        let padded =
            |values: &[f32], length| DVector::from_fn(length, |at, _| values.get(at).map_or(0.0, |&it| it.into()));
        let (weights, biases) = (padded(&prior.weights, width), padded(&prior.biases, self.counts.len()));
        // The biases do not meet each other in any example, so they are eliminated and only the weights are solved for.
        let (sums, shares) = (self.sums.rows(0, width), self.counts.map(|count| (count + BIAS_PENALTY).recip()));
        let targets = self.sums.row(width).transpose() + biases * BIAS_PENALTY;
        let shared = DMatrix::from_fn(width, shares.len(), |row, column| sums[(row, column)] * shares[column]);
        let left = self.products.view((0, 0), (width, width)) - &shared * sums.transpose()
            + DMatrix::identity(width, width) * PENALTY;
        let right = self.products.column(width).rows(0, width) + &weights * PENALTY - &shared * &targets;
        let weights = left.cholesky().map_or(weights, |factors| factors.solve(&right));
        let biases = (targets - sums.tr_mul(&weights)).component_mul(&shares);
        let [weights, biases] = [weights, biases].map(|values| values.iter().map(|&it| it as f32).collect());
        Linear { weights, biases }
    }
}
