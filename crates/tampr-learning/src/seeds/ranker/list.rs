use super::context::Context;
use super::mixture::Mixture;
use super::model::{Linear, Model, Policy};

/// The candidates for one scene, best first, from [`Ranker::list`](crate::seeds::Ranker::list).
#[derive(Clone, Debug)]
pub struct List<'a> {
    model: &'a Model,
    context: Context,
    chooser: Chooser<'a>,
    /// The last candidate given out. The others' features take account of it only if one more is asked for.
    last: Option<usize>,
}

#[derive(Clone, Debug)]
enum Chooser<'a> {
    Sorted,
    Mixture(Mixture<'a>, &'a [f32]),
    /// The regressors for the next place and those after it.
    Places(&'a [Linear]),
}

impl<'a> List<'a> {
    pub(super) fn new(model: &'a Model, features: &[f32], count: usize) -> Self {
        let context = Context::new(model, features, count);
        let chooser = match &model.policy {
            Policy::Sorted => Chooser::Sorted,
            Policy::Mixture(weights) => Chooser::Mixture(Mixture::new(model), weights),
            Policy::Places(places) => Chooser::Places(places),
        };
        Self { model, context, chooser, last: None }
    }
}

impl Iterator for List<'_> {
    type Item = usize;

    fn next(&mut self) -> Option<usize> {
        let (last, context) = (self.last.take(), &mut self.context);
        self.last = match &mut self.chooser {
            Chooser::Sorted => context.best(&self.model.base),
            Chooser::Mixture(mixture, weights) => {
                last.inspect(|&last| mixture.add(context, last));
                mixture.best(context, weights)
            }
            Chooser::Places(places) => {
                last.inspect(|&last| context.add(self.model, last));
                let place = &places[0];
                *places = &places[usize::from(places.len() > 1)..];
                context.best(place)
            }
        };
        self.last.inspect(|&candidate| context.remove(candidate))
    }
}
