//! A non-negative mixture of monotone submodular functions, which is one itself.
//!
//! There is a function for each candidate `j`: how well the list stands in for it, which is the most over listed `i` of
//! `worth(i) · overlap(i, j)`. The last function is the sum of the listed worths.

use super::model::Model;
use crate::best_of;

/// The value of each function for a growing list in one scene.
#[derive(Clone, Debug)]
pub(super) struct Mixture<'a> {
    overlaps: &'a [f32],
    worths: Vec<f32>,
    values: Vec<f32>,
}

impl<'a> Mixture<'a> {
    pub(super) fn new(model: &'a Model, worths: Vec<f32>) -> Self {
        Self { overlaps: &model.overlaps, worths, values: vec![0.0; model.base.biases.len() + 1] }
    }

    /// What appending a candidate would add to each function.
    pub(super) fn gains(&self, candidate: usize) -> impl Iterator<Item = f32> {
        let (count, worth) = (self.values.len() - 1, self.worths[candidate]);
        let overlaps = self.overlaps.chunks_exact(count).nth(candidate);
        let overlap = move |index: usize| overlaps.map_or(0.0, |overlaps| overlaps[index]);
        (0..count).map(move |index| (worth * overlap(index) - self.values[index]).max(0.0)).chain([worth])
    }

    /// The one of `candidates` that adds most to the mixture.
    pub(super) fn best(&self, weights: &[f32], candidates: impl Iterator<Item = usize>) -> Option<usize> {
        let gain = |candidate| self.gains(candidate).zip(weights).map(|(gain, weight)| gain * weight).sum::<f32>();
        best_of(candidates.map(|candidate| (candidate, gain(candidate).into())))
    }

    pub(super) fn add(&mut self, candidate: usize) {
        self.values = self.gains(candidate).zip(&self.values).map(|(gain, value)| value + gain).collect();
    }
}
