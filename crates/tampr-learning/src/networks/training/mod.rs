//! Fits each kind of network by Adam, on random batches.

mod adam;
mod tape;

use std::ops::Range;

use rand::{RngExt, SeedableRng};

use crate::networks::algebra::{Algebra, Plain};
use crate::networks::layer::{Layer, through};
use crate::networks::{Decision, Graph, Perceptron, QFunction, Rng, Selector};
use adam::Adam;
use tape::Traced;

/// At the first step. It falls evenly to nothing.
const LEARNING_RATE: f32 = 0.01;
const ITEMS_PER_BATCH: usize = 128;
const DECISIONS_PER_BATCH: usize = 32;
const SELECTOR_WIDTHS: [usize; 2] = [32, 16];

/// How to train. The same seed and examples give the same network on one kind of processor.
pub struct Training<'a> {
    /// The seed of the choice of batches.
    pub seed: u64,
    /// How many batches to learn from.
    pub steps: usize,
    /// Is told each batch's loss, and returns whether to go on.
    pub on_step: &'a mut dyn FnMut(f32) -> bool,
}

impl Perceptron {
    /// Lowers the mean squared error, starting from the weights that it has. Both lists hold one item after another.
    pub fn fit(&mut self, inputs: &[f32], targets: &[f32], training: Training) {
        self.lower(squared_error, [inputs, targets], training);
    }

    /// The same for a network whose outputs are the logarithms of the odds of some outcomes.
    pub fn fit_odds(&mut self, inputs: &[f32], outcomes: &[bool], training: Training) {
        self.lower(cross_entropy, [inputs, &Vec::from_iter(outcomes.iter().copied().map(f32::from))], training);
    }

    fn lower(&mut self, loss: fn(&Traced, &Plain) -> f32, [inputs, targets]: [&[f32]; 2], training: Training) {
        let [width, outputs] = self.shape();
        let count = (inputs.len() / width).min(targets.len() / outputs);
        descend(&mut self.0, [count, ITEMS_PER_BATCH], training, |layers, batch| {
            let chosen = |numbers: &[f32], width: usize| {
                let numbers = batch.iter().flat_map(|item| &numbers[item * width..][..width]).copied();
                Plain::items(width, &Vec::from_iter(numbers))
            };
            loss(&through(layers, &Traced::given(chosen(inputs, width))), &chosen(targets, outputs))
        });
    }
}

impl<const N: usize, const E: usize, const A: usize> QFunction<N, E, A> {
    /// Lowers the large-margin loss, starting from the weights that it has: an action that was taken should have its
    /// true value, and lead every other by 1.
    pub fn fit(&mut self, decisions: &[Decision<N, E, A>], training: Training) {
        descend(&mut self.0, [decisions.len(), DECISIONS_PER_BATCH], training, |layers, batch| {
            let (mut graph, mut choices) = (Graph::default(), Vec::new());
            for decision in batch.iter().map(|&at| &decisions[at]) {
                let first = graph.actions.features.len();
                graph.append(&decision.graph);
                choices.push((first..graph.actions.features.len(), first + decision.taken, decision.value));
            }
            large_margin_loss(&graph.values(layers), &choices)
        });
    }
}

/// Like every loss here, it passes its gradient back and returns its value.
fn squared_error(predicted: &Traced, targets: &Plain) -> f32 {
    let (errors, count) = (predicted.value() - targets, targets.len() as f32);
    predicted.pass_back(&errors * (2.0 / count));
    errors.norm_squared() / count
}

fn cross_entropy(odds: &Traced, outcomes: &Plain) -> f32 {
    let count = outcomes.len() as f32;
    odds.pass_back(odds.value().zip_map(outcomes, |odds, outcome| ((1.0 + (-odds).exp()).recip() - outcome) / count));
    odds.value().zip_map(outcomes, |odds, outcome| odds.max(0.0) - odds * outcome + (-odds.abs()).exp().ln_1p()).mean()
}

/// Each choice has the places of its actions among the `predicted` values, the place of the one taken, and its true value.
fn large_margin_loss(predicted: &Traced, choices: &[(Range<usize>, usize, f32)]) -> f32 {
    let values = predicted.value();
    let (mut loss, mut gradient) = (0.0, Plain::zeros(1, values.len()));
    for &(ref offered, taken, value) in choices {
        loss += (values[taken] - value).powi(2);
        gradient[taken] += 2.0 * (values[taken] - value);
        let best = offered.clone().filter(|&it| it != taken).max_by(|&a, &b| values[a].total_cmp(&values[b]));
        if let Some(rival) = best.filter(|&rival| values[rival] + 1.0 > values[taken]) {
            loss += values[rival] + 1.0 - values[taken];
            gradient[rival] += 1.0;
            gradient[taken] -= 1.0;
        }
    }
    predicted.pass_back(gradient / choices.len() as f32);
    loss / choices.len() as f32
}

impl Selector {
    /// Learns from tasks, each with its features and the score of every choice.
    ///
    /// It predicts each choice's regret, and not just which is best, so a near tie counts for little and a disaster for
    /// much. It fails unless there is a task, and all have as many features and scores as the first, all finite.
    pub fn train(tasks: &[(Vec<f32>, Vec<f32>)], training: Training) -> Result<Self, String> {
        let (width, choices) = tasks.first().map_or((0, 0), |(features, scores)| (features.len(), scores.len()));
        if width * choices == 0 {
            return Err("a selector needs at least one task, one feature and one choice".to_owned());
        }
        let is_odd = |(features, scores): &(Vec<f32>, Vec<f32>)| {
            [features.len(), scores.len()] != [width, choices]
                || !features.iter().chain(scores).all(|it| it.abs() < 1e18)
        };
        if let Some(odd) = tasks.iter().position(is_odd) {
            return Err(format!("task {odd} does not have {width} finite features and {choices} finite scores"));
        }
        let standards = (0..width).map(|at| standard(&Vec::from_iter(tasks.iter().map(|task| task.0[at])))).collect();
        let mut selector =
            Self { standards, network: Perceptron::new(width, &SELECTOR_WIDTHS, choices, training.seed) };
        let inputs: Vec<f32> = tasks.iter().flat_map(|(features, _)| selector.standardised(features)).collect();
        let regrets = tasks.iter().flat_map(|(_, scores)| {
            let best = scores.iter().copied().fold(f32::MIN, f32::max);
            scores.iter().map(move |score| score - best)
        });
        let regrets: Vec<f32> = regrets.collect();
        let [centre, scale] = standard(&regrets);
        selector.network.fit(&inputs, &Vec::from_iter(regrets.iter().map(|it| (it - centre) * scale)), training);
        Ok(selector)
    }
}

/// The centre and the scale that give values a mean of 0 and a variance of 1. A constant gets a scale of 0.
fn standard(values: &[f32]) -> [f32; 2] {
    let values = Plain::items(1, values).cast::<f64>();
    let deviation = values.variance().sqrt();
    [values.mean(), if deviation > 1e-6 { deviation.recip() } else { 0.0 }].map(|it| it as f32)
}

/// `loss` is given the layers, and the indices of a batch of `size` among `count` examples.
fn descend(
    layers: &mut [Layer<Plain>],
    [count, size]: [usize; 2],
    training: Training,
    loss: impl Fn(&[Layer<Traced>], &[usize]) -> f32,
) {
    let mut optimisers = Vec::from_iter(weights_of(layers).map(|weights| Adam::new(weights)));
    let mut rng = Rng::seed_from_u64(training.seed);
    for step in (0..training.steps).filter(|_| count > 0) {
        let batch = Vec::from_iter((0..size).map(|_| rng.random_range(0..count)));
        let (loss, gradients) = differentiate(layers, |layers| loss(layers, &batch));
        let rate = LEARNING_RATE * (1.0 - step as f32 / training.steps as f32);
        for ((weights, gradient), optimiser) in weights_of(layers).zip(&gradients).zip(&mut optimisers) {
            optimiser.step(weights, gradient, rate);
        }
        if !(training.on_step)(loss) {
            break;
        }
    }
}

/// A loss, and its gradient for each of [`weights_of`] the layers.
fn differentiate(layers: &[Layer<Plain>], loss: impl Fn(&[Layer<Traced>]) -> f32) -> (f32, Vec<Plain>) {
    let given = |numbers: &Plain| Traced::given(numbers.clone());
    let mut traced = Vec::from_iter(
        layers.iter().map(|layer| Layer { weights: given(&layer.weights), biases: given(&layer.biases) }),
    );
    (loss(&traced), weights_of(&mut traced).map(|weights| weights.take_gradient()).collect())
}

fn weights_of<A>(layers: &mut [Layer<A>]) -> impl Iterator<Item = &mut A> {
    layers.iter_mut().flat_map(|layer| [&mut layer.weights, &mut layer.biases])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_loss_has_its_known_value() {
        assert_eq!(large_margin_loss(&Traced::items(1, &[-2.5, -3.0, -4.0]), &[(0..3, 0, -3.0)]), 0.75);
    }

    /// A rectifier's kink may lie within the step on one side, so the gradient must match the slope on either.
    fn assert_matches_finite_differences(layers: &[Layer<Plain>], loss: impl Fn(&[Layer<Traced>]) -> f32) {
        let (centre, gradients) = differentiate(layers, &loss);
        for (matrix, gradient) in gradients.iter().enumerate() {
            assert!(gradient.amax() > 0.01, "matrix {matrix} has no say");
            for (at, slope) in gradient.iter().enumerate() {
                let slopes = [-1e-3, 1e-3].map(|step| {
                    let mut moved = layers.to_vec();
                    weights_of(&mut moved).nth(matrix).unwrap()[at] += step;
                    (differentiate(&moved, &loss).0 - centre) / step
                });
                let is_near = |other: &f32| (other - slope).abs() < 0.005 + 0.02 * slope.abs();
                assert!(slopes.iter().any(is_near), "matrix {matrix}, weight {at}: {slope} is not among {slopes:?}");
            }
        }
    }

    #[test]
    fn a_perceptron_has_the_right_gradient() {
        let inputs = [0.5, 1.0, -1.0, 0.2, 0.3, 0.3];
        let targets = Plain::items(2, &[1.0, 0.0, -0.5, 0.4, 0.1, 0.9]);
        for loss in [squared_error, cross_entropy] {
            let loss = |layers: &[Layer<Traced>]| loss(&through(layers, &Traced::items(2, &inputs)), &targets);
            assert_matches_finite_differences(&Perceptron::new(2, &[7, 6], 2, 1).0, loss);
        }
    }

    #[test]
    fn a_graph_network_has_the_right_gradient() {
        let mut graph = Graph::default();
        let nodes = [[0.5, 1.0], [-1.0, 0.2], [0.3, 0.3]].map(|features| graph.add_node(features));
        [[0, 1], [2, 1], [1, 0]].into_iter().for_each(|ends| graph.add_edge(ends, [ends[0] as f32]));
        nodes.into_iter().for_each(|node| graph.add_action([node, 1], [0.7]));
        let loss = |layers: &[Layer<Traced>]| large_margin_loss(&graph.values(layers), &[(0..3, 1, -1.0)]);
        assert_matches_finite_differences(&QFunction::<2, 1, 1>::new(3).0, loss);
    }
}
