//! The features of every candidate, given the scene and the list so far. Training and inference share them.

use std::array::from_fn;

use super::model::{Linear, Model};
use crate::best_of;

const LANES: usize = 16;
/// One value for each of sixteen candidates.
type Lanes = [f32; LANES];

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
    blocks: Vec<Lanes>,
    /// How many of them are the caller's.
    width: usize,
    is_listed: Vec<bool>,
}

impl Context {
    pub(super) fn new(model: &Model, features: &[f32], count: usize) -> Self {
        let width = model.centres.len();
        let mut blocks = vec![[0.0; LANES]; count.div_ceil(LANES) * (width + LIST_FEATURES)];
        for (index, block) in blocks.chunks_exact_mut(width + LIST_FEATURES).enumerate() {
            let (own, added) = block.split_at_mut(width);
            for (lane, row) in features[index * LANES * width..].chunks_exact(width.max(1)).take(LANES).enumerate() {
                own.iter_mut().zip(row).for_each(|(lanes, &feature)| lanes[lane] = feature);
            }
            for ((lanes, centre), scale) in own.iter_mut().zip(&model.centres).zip(&model.scales) {
                *lanes = from_fn(|lane| within((lanes[lane] - centre) * scale, -MAX_DEVIATIONS, MAX_DEVIATIONS));
            }
            added[WORTH] = predict(&model.base, own, index).map(|worth| within(worth, 0.0, 1.0));
            (added[NOVELTY], added[NOVEL_WORTH]) = ([1.0; LANES], added[WORTH]);
        }
        Self { blocks, width, is_listed: vec![false; count] }
    }

    pub(super) fn unlisted(&self) -> impl Iterator<Item = usize> + Clone {
        (0..self.is_listed.len()).filter(|&candidate| !self.is_listed[candidate])
    }

    pub(super) fn features(&self, candidate: usize) -> impl Iterator<Item = f32> {
        let length = self.width + LIST_FEATURES;
        self.blocks[candidate / LANES * length..][..length].iter().map(move |lanes| lanes[candidate % LANES])
    }

    /// The base regressor's prediction for each candidate, from 0 to 1.
    pub(super) fn worths(&self) -> Vec<f32> {
        let blocks = self.blocks.chunks_exact(self.width + LIST_FEATURES);
        blocks.flat_map(|block| block[self.width + WORTH]).take(self.is_listed.len()).collect()
    }

    /// The unlisted candidate for which a regressor predicts most.
    pub(super) fn best(&self, linear: &Linear) -> Option<usize> {
        let blocks = self.blocks.chunks_exact(self.width + LIST_FEATURES).zip(self.is_listed.chunks(LANES));
        best_of(blocks.enumerate().flat_map(|(index, (block, is_listed))| {
            let predictions = (index * LANES..).zip(predict(linear, block, index)).zip(is_listed);
            predictions.filter(|(_, is_listed)| !**is_listed).map(|((candidate, it), _)| (candidate, it.into()))
        }))
    }

    /// Takes a candidate out of the running, and leaves the features as they are.
    pub(super) fn remove(&mut self, candidate: usize) {
        self.is_listed[candidate] = true;
    }

    /// Appends a candidate to the list.
    pub(super) fn add(&mut self, model: &Model, candidate: usize) {
        self.remove(candidate);
        let (width, length) = (self.width, self.width + LIST_FEATURES);
        let overlaps = model.overlaps.chunks_exact(model.base.biases.len()).nth(candidate).unwrap_or_default();
        for index in 0..self.blocks.len() / length {
            let mut squares = [0.0; LANES];
            for (lanes, listed) in self.blocks[index * length..][..width].iter().zip(self.features(candidate)) {
                squares = from_fn(|lane| squares[lane] + (lanes[lane] - listed).powi(2));
            }
            let (overlap, added) =
                (lanes_of(overlaps, index), &mut self.blocks[index * length + width..][..LIST_FEATURES]);
            let spread = width.max(1) as f32 / 4.0;
            added[NOVELTY] = from_fn(|lane| added[NOVELTY][lane] * (1.0 - overlap[lane]));
            added[NOVEL_WORTH] = from_fn(|lane| added[NOVELTY][lane] * added[WORTH][lane]);
            added[OVERLAP] = from_fn(|lane| added[OVERLAP][lane].max(overlap[lane]));
            added[LIKENESS] = from_fn(|lane| added[LIKENESS][lane].max(spread / (spread + squares[lane])));
        }
    }
}

fn predict(linear: &Linear, block: &[Lanes], index: usize) -> Lanes {
    let terms = block.iter().zip(&linear.weights);
    terms.fold(lanes_of(&linear.biases, index), |sum, (lanes, weight)| from_fn(|lane| sum[lane] + weight * lanes[lane]))
}

/// The values of a block's candidates, with 0 for those that have none.
fn lanes_of(values: &[f32], index: usize) -> Lanes {
    from_fn(|lane| values.get(index * LANES + lane).copied().unwrap_or(0.0))
}

/// The nearest value in a range, or 0 for one that is not a number.
fn within(value: f32, low: f32, high: f32) -> f32 {
    if value.is_nan() { 0.0 } else { value.clamp(low, high) }
}
