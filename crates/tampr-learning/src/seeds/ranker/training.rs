//! The four ways to train a ranker. They share their features and their regression.

use nalgebra::DMatrix;

use super::context::{Context, LIST_FEATURES};
use super::episode::Episode;
use super::mixture::Mixture;
use super::model::{Linear, Model, Policy};
use super::ridge::Ridge;
use super::{Method, Ranker};
use crate::seeds::{Error, Table, ensure};

/// How often SCP and the mixture go through the scenes.
const PASSES: usize = 5;
const LEARNING_RATE: f32 = 0.05;

pub(super) fn train(method: Method, table: &Table, features: &[f32], length: usize) -> Result<Model, Error> {
    let mut worths = table.for_training()?.add_scalar(-f64::from(table.floor()));
    worths /= worths.max().max(f64::MIN_POSITIVE);
    let (count, width) = (table.candidates(), features.len() / worths.len());
    ensure(width * worths.len() == features.len(), || {
        format!("{} features do not divide among {} scenes of {count} candidates", features.len(), table.scenes())
    })?;
    ensure(width <= Ranker::MAX_FEATURES, || {
        format!("{width} features are beyond the limit of {}", Ranker::MAX_FEATURES)
    })?;
    ensure(features.iter().all(|feature| feature.is_finite()), || "a feature is not finite".into())?;
    ensure(length > 0, || "a list must have at least one place".into())?;

    let (centres, scales) = (0..width).map(|at| standardisation(features[at..].iter().step_by(width))).unzip();
    let model = Model { centres, scales, base: Linear::default(), overlaps: overlaps(&worths), policy: Policy::Sorted };
    let mut trainer = Trainer { model, worths: &worths, features, length: length.min(count) };
    trainer.model.base = trainer.regressor();
    let policy = match method {
        Method::Regressor => Policy::Sorted,
        Method::Mixture => Policy::Mixture(trainer.mixture()),
        Method::ConSeqOpt => Policy::Places(trainer.con_seq_opt()),
        Method::Scp => Policy::Places(vec![trainer.scp()]),
    };
    Ok(Model { policy, ..trainer.model })
}

/// The centre and the scale that give values a mean of 0 and a variance of 1. A constant gets a scale of 0.
fn standardisation<'a>(values: impl ExactSizeIterator<Item = &'a f32> + Clone) -> (f32, f32) {
    let (count, values) = (values.len() as f64, values.map(|&value| f64::from(value)));
    let centre = (values.clone().sum::<f64>() / count) as f32;
    let variance = values.map(|value| (value - f64::from(centre)).powi(2)).sum::<f64>() / count;
    (centre, Some(variance.sqrt().recip() as f32).filter(|scale| scale.is_finite()).unwrap_or(0.0))
}

fn overlaps(worths: &DMatrix<f64>) -> Vec<f32> {
    let (products, count) = (worths * worths.transpose(), worths.nrows());
    let share = |i: usize, j: usize| (products[(i, j)] / products[(j, j)].max(f64::MIN_POSITIVE)).min(1.0) as f32;
    (0..count * count).map(|at| share(at / count, at % count)).collect()
}

struct Trainer<'a> {
    model: Model,
    /// The scores from 0 to 1, with a column for each scene.
    worths: &'a DMatrix<f64>,
    features: &'a [f32],
    length: usize,
}

impl<'a> Trainer<'a> {
    fn episodes(&self) -> impl Iterator<Item = Episode<'a>> {
        let (count, length) = (self.worths.nrows(), self.worths.nrows() * self.model.centres.len());
        self.worths.as_slice().chunks_exact(count).enumerate().map(move |(scene, worths)| {
            let context = Context::new(&self.model, &self.features[scene * length..][..length], count);
            Episode::new(context, worths)
        })
    }

    fn regressor(&self) -> Linear {
        let (width, count) = (self.model.centres.len(), self.worths.nrows());
        let mut ridge = Ridge::new(width, count);
        for (candidates, examples) in self.episodes().map(|episode| episode.examples(width)) {
            ridge.add(&candidates, &examples, 1.0);
        }
        ridge.solve(&Linear { weights: Vec::new(), biases: vec![self.worths.mean() as f32; count] })
    }

    fn con_seq_opt(&self) -> Vec<Linear> {
        let width = self.model.centres.len() + LIST_FEATURES;
        let (mut episodes, mut places) = (Vec::from_iter(self.episodes()), Vec::new());
        for _ in 0..self.length {
            episodes.retain(Episode::is_open);
            let mut ridge = Ridge::new(width, self.worths.nrows());
            episodes.iter().for_each(|episode| episode.teach(&mut ridge, width, 1.0));
            // Few scenes are still open at a late place, so each regressor leans on the one before it.
            let place = ridge.solve(places.last().unwrap_or(&Linear::default()));
            episodes.iter_mut().for_each(|episode| episode.follow(&self.model, &place));
            places.push(place);
        }
        places
    }

    /// Refits on all examples so far after each pass, which is a no-regret update.
    fn scp(&self) -> Linear {
        let width = self.model.centres.len() + LIST_FEATURES;
        let (mut ridge, mut policy) = (Ridge::new(width, self.worths.nrows()), self.model.base.clone());
        for _ in 0..PASSES {
            for mut episode in self.episodes() {
                for weight in place_weights(self.length) {
                    if !episode.is_open() {
                        break;
                    }
                    episode.teach(&mut ridge, width, weight / PASSES as f64);
                    episode.follow(&self.model, &policy);
                }
            }
            policy = ridge.solve(&Linear::default());
        }
        policy
    }

    /// An averaged perceptron. Wherever the predicted list is not the true greedy one, the weights move towards the
    /// functions that the true choice would have raised more, and stay non-negative.
    fn mixture(&self) -> Vec<f32> {
        let count = self.worths.nrows();
        let mut weights = [vec![1.0 / count as f32; count], vec![1.0]].concat();
        let mut mean = vec![0.0; count + 1];
        for (seen, mut episode) in (0..PASSES).flat_map(|_| self.episodes()).enumerate() {
            let mut mixture = Mixture::new(&self.model);
            for _ in 0..self.length {
                let context = &episode.context;
                let best = |context: &Context| mixture.best(context, &weights);
                let Some((right, predicted)) = episode.truly_best().as_ref().and_then(best).zip(best(context)) else {
                    break;
                };
                let gains = mixture.gains(context, right).zip(mixture.gains(context, predicted));
                for (weight, (right, predicted)) in weights.iter_mut().zip(gains) {
                    *weight = (*weight + LEARNING_RATE * (right - predicted)).max(0.0);
                }
                mixture.add(context, predicted);
                episode.add(&self.model, predicted);
            }
            mean.iter_mut().zip(&weights).for_each(|(mean, weight)| *mean += (weight - *mean) / (seen + 1) as f32);
        }
        mean
    }
}

/// How much SCP cares about each place in a list.
pub(super) fn place_weights(length: usize) -> impl Iterator<Item = f64> {
    (0..length).rev().map(move |after| (1.0 - 1.0 / length as f64).powi(after as i32))
}
