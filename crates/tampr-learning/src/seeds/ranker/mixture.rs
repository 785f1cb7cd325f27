//! A non-negative mixture of monotone submodular functions, which is one itself.
//!
//! There is a function for each candidate `j`, which asks how well the list covers the kind of scene that `j` suits: it
//! is the most, over listed `i`, of `i`'s predicted worth times the share of its coverage that `j` has too. The last
//! function is the sum of the listed worths.

use fearless_simd::{dispatch, prelude::*};

use super::context::Context;
use super::model::Model;
use crate::seeds::lanes::LANES;

/// The value of each function for a growing list in one scene.
#[derive(Clone, Debug)]
pub(super) struct Mixture<'a> {
    model: &'a Model,
    /// The last function's gains do not depend on its value, which is left out.
    values: Vec<f32>,
}

impl<'a> Mixture<'a> {
    pub(super) fn new(model: &'a Model) -> Self {
        Self { model, values: vec![0.0; model.candidates()] }
    }

    /// The unlisted candidate that adds most to the mixture.
    pub(super) fn best(&self, context: &Context, weights: &[f32]) -> Option<usize> {
        dispatch!(context.level, simd => context.best_by(simd, #[inline(always)] |index| {
            let worths = context.worths(index).load(simd);
            let mut gains = worths * weights[self.values.len()];
            for (function, (&value, &weight)) in self.values.iter().zip(weights).enumerate() {
                gains += (worths * self.model.overlaps(simd, function, index) - value).max(0.0) * weight;
            }
            gains
        }))
    }

    /// What appending a candidate would add to each function.
    pub(super) fn gains(&self, context: &Context, candidate: usize) -> impl Iterator<Item = f32> {
        let (worth, offers) = offers(self.model, context, candidate);
        self.values.iter().zip(offers).map(|(value, offer)| (offer - value).max(0.0)).chain([worth])
    }

    pub(super) fn add(&mut self, context: &Context, candidate: usize) {
        let (_, offers) = offers(self.model, context, candidate);
        self.values.iter_mut().zip(offers).for_each(|(value, offer)| *value = value.max(offer));
    }
}

/// A candidate's worth, and the value that it alone would give each other function.
fn offers<'a>(model: &'a Model, context: &Context, candidate: usize) -> (f32, impl Iterator<Item = f32> + use<'a>) {
    let worth = context.worths(candidate / LANES).0[candidate % LANES];
    let rows = model.overlaps.chunks_exact(model.candidates());
    (worth, rows.map(move |row| worth * row.get(candidate).unwrap_or(&0.0)))
}
