use nalgebra::DMatrix;

use super::context::Context;
use super::model::{Linear, Model};
use super::ridge::Ridge;

/// A list being made for a training scene.
pub(super) struct Episode<'a> {
    pub(super) context: Context,
    worths: &'a [f64],
    best_listed: f64,
}

impl<'a> Episode<'a> {
    pub(super) fn new(context: Context, worths: &'a [f64]) -> Self {
        Self { context, worths, best_listed: 0.0 }
    }

    pub(super) fn most_gain(&self) -> f64 {
        self.context.unlisted().map(|candidate| self.gain(candidate)).fold(0.0, f64::max)
    }

    pub(super) fn gain(&self, candidate: usize) -> f64 {
        (self.worths[candidate] - self.best_listed).max(0.0)
    }

    /// Whether the next choice matters. If it does not, every candidate has a regret of 0, and there is nothing to learn.
    pub(super) fn is_open(&self) -> bool {
        self.most_gain() > 0.0
    }

    /// The context with only the candidates that truly gain most, unless none gains.
    pub(super) fn truly_best(&self) -> Option<Context> {
        let most = self.most_gain();
        let mut context = (most > 0.0).then(|| self.context.clone())?;
        self.context.unlisted().filter(|&it| self.gain(it) < most).for_each(|candidate| context.remove(candidate));
        Some(context)
    }

    pub(super) fn add(&mut self, model: &Model, candidate: usize) {
        self.context.add(model, candidate);
        self.best_listed = self.best_listed.max(self.worths[candidate]);
    }

    /// Appends the candidate that a regressor predicts, which need not be the true best.
    pub(super) fn follow(&mut self, model: &Model, linear: &Linear) {
        self.context.best(linear).inspect(|&candidate| self.add(model, candidate));
    }

    /// The unlisted candidates, and for each a column of its first `width` features and its gain.
    pub(super) fn examples(&self, width: usize) -> (Vec<usize>, DMatrix<f64>) {
        let candidates: Vec<usize> = self.context.unlisted().collect();
        let example = |&it: &usize| self.context.features(it).take(width).map(f64::from).chain([self.gain(it)]);
        let examples = DMatrix::from_iterator(width + 1, candidates.len(), candidates.iter().flat_map(example));
        (candidates, examples)
    }

    /// Only differences within a scene decide a choice, so the examples are centred. A gain and a regret then differ
    /// only in sign.
    pub(super) fn teach(&self, ridge: &mut Ridge, width: usize, weight: f64) {
        let (candidates, mut examples) = self.examples(width);
        let mean = examples.column_mean();
        examples.column_iter_mut().for_each(|mut example| example -= &mean);
        ridge.add(&candidates, &examples, weight);
    }
}
