//! The features of every candidate, given the scene and the list so far. Training and inference share them.

use fearless_simd::{Level, dispatch, f32x16, mask32x16, prelude::*};

use super::model::{Linear, Model};
use crate::seeds::lanes::{Block, LANES, first_lanes, load_block};

// The features that follow the caller's.
/// The base regressor's prediction.
const WORTH: usize = 0;
/// The share of the candidate's coverage that the list would leave, if the listed candidates were independent.
const NOVELTY: usize = 1;
const NOVEL_WORTH: usize = 2;
/// The largest share of its coverage that one listed candidate has too.
const OVERLAP: usize = 3;
/// How like the nearest listed candidate its features are, from 0 to 1.
const LIKENESS: usize = 4;
pub(super) const LIST_FEATURES: usize = 5;

/// A standardised feature is cut to this size, so that one wild value cannot outweigh all else.
const MAX_DEVIATIONS: f32 = 10.0;

#[derive(Clone, Debug)]
pub(super) struct Context {
    /// All features of sixteen candidates, and then of the next sixteen.
    blocks: Vec<Block>,
    /// How many of them are the caller's.
    width: usize,
    /// A bit for each candidate that is still in the running.
    open: Vec<u16>,
    pub(super) level: Level,
}

impl Context {
    pub(super) fn new(model: &Model, features: &[f32], count: usize) -> Self {
        let (width, level) = (model.centres.len(), Level::new());
        let open: Vec<u16> = (0..count.div_ceil(LANES)).map(|index| first_lanes(count, index)).collect();
        let mut blocks = vec![Block([0.0; LANES]); open.len() * (width + LIST_FEATURES)];
        for (candidate, row) in features.chunks_exact(width.max(1)).enumerate() {
            let own = &mut blocks[candidate / LANES * (width + LIST_FEATURES)..];
            own.iter_mut().zip(row).for_each(|(block, &feature)| block.0[candidate % LANES] = feature);
        }
        dispatch!(level, simd => for (index, blocks) in blocks.chunks_exact_mut(width + LIST_FEATURES).enumerate() {
            let (own, added) = blocks.split_at_mut(width);
            for ((block, &centre), &scale) in own.iter_mut().zip(&model.centres).zip(&model.scales) {
                block.store(within((block.load(simd) - centre) * scale, -MAX_DEVIATIONS, MAX_DEVIATIONS));
            }
            added[WORTH].store(within(predict(simd, &model.base, own, index), 0.0, 1.0));
            (added[NOVELTY], added[NOVEL_WORTH]) = (Block([1.0; LANES]), added[WORTH]);
        });
        Self { blocks, width, open, level }
    }

    pub(super) fn unlisted(&self) -> impl Iterator<Item = usize> {
        (0..self.open.len() * LANES).filter(|candidate| self.open[candidate / LANES] >> (candidate % LANES) & 1 == 1)
    }

    pub(super) fn features(&self, candidate: usize) -> impl Iterator<Item = f32> {
        self.features_of_block(candidate / LANES).iter().map(move |block| block.0[candidate % LANES])
    }

    /// The base regressor's predictions, from 0 to 1.
    pub(super) fn worths(&self, index: usize) -> &Block {
        &self.features_of_block(index)[self.width + WORTH]
    }

    #[inline(always)]
    fn features_of_block(&self, index: usize) -> &[Block] {
        &self.blocks[index * (self.width + LIST_FEATURES)..][..self.width + LIST_FEATURES]
    }

    /// The unlisted candidate for which a regressor predicts most.
    pub(super) fn best(&self, linear: &Linear) -> Option<usize> {
        dispatch!(self.level, simd => {
            self.best_by(simd, #[inline(always)] |index| predict(simd, linear, self.features_of_block(index), index))
        })
    }

    /// The first unlisted candidate with the highest of the values that are given for each block.
    #[inline(always)]
    pub(super) fn best_by<S: Simd>(&self, simd: S, values: impl Fn(usize) -> f32x16<S>) -> Option<usize> {
        let (mut best, mut highest) = (None, f32::NEG_INFINITY);
        for (index, &open) in self.open.iter().enumerate() {
            let values = within(values(index), f32::MIN, f32::MAX);
            let closed = f32x16::splat(simd, f32::NEG_INFINITY);
            let values = mask32x16::from_bitmask(simd, open.into()).select(values, closed);
            let top = values.reduce_max();
            if top > highest {
                (best, highest) =
                    (Some(index * LANES + values.simd_eq(top).to_bitmask().trailing_zeros() as usize), top);
            }
        }
        best
    }

    /// Takes a candidate out of the running, and leaves the features as they are.
    pub(super) fn remove(&mut self, candidate: usize) {
        self.open[candidate / LANES] &= !(1 << (candidate % LANES));
    }

    /// Appends a candidate to the list.
    pub(super) fn add(&mut self, model: &Model, candidate: usize) {
        self.remove(candidate);
        let (width, spread) = (self.width, self.width.max(1) as f32 / 4.0);
        dispatch!(self.level, simd => for index in 0..self.open.len() {
            let mut squares = f32x16::splat(simd, spread);
            for (block, listed) in self.features_of_block(index)[..width].iter().zip(self.features_of_block(candidate / LANES)) {
                let difference = block.load(simd) - listed.0[candidate % LANES];
                squares += difference * difference;
            }
            let overlap = model.overlaps(simd, candidate, index);
            let added = &mut self.blocks[index * (width + LIST_FEATURES) + width..][..LIST_FEATURES];
            // The floor keeps a long product from subnormal numbers, which are slow.
            let novelty = (added[NOVELTY].load(simd) * (1.0 - overlap)).max(1e-9);
            added[NOVELTY].store(novelty);
            added[NOVEL_WORTH].store(novelty * added[WORTH].load(simd));
            added[OVERLAP].store(overlap.max(added[OVERLAP].load(simd)));
            added[LIKENESS].store((spread / squares).max(added[LIKENESS].load(simd)));
        });
    }
}

#[inline(always)]
fn predict<S: Simd>(simd: S, linear: &Linear, features: &[Block], index: usize) -> f32x16<S> {
    let mut sum = load_block(simd, &linear.biases, linear.biases.len(), index);
    for (block, &weight) in features.iter().zip(&linear.weights) {
        sum += block.load(simd) * weight;
    }
    sum
}

/// The nearest values in a range, and 0 for any that is not a number.
#[inline(always)]
fn within<S: Simd>(values: f32x16<S>, low: f32, high: f32) -> f32x16<S> {
    values.is_nan().select(f32x16::splat(values.simd, 0.0), values.max(low).min(high))
}
