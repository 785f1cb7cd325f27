//! Fits each kind of network by Adam, on random batches.

mod tensor;

use candle_core::{Tensor, Var};
use candle_nn::{AdamW, Optimizer, ParamsAdamW};
use rand::{RngExt, SeedableRng};

use crate::networks::algebra::{Algebra, Plain};
use crate::networks::layer::{Layer, through};
use crate::networks::{Decision, Graph, Perceptron, QFunction, Rng, Selector};
use tensor::sure;

/// At the first step. It falls evenly to nothing.
const LEARNING_RATE: f64 = 0.01;
const ITEMS_PER_BATCH: usize = 128;
const DECISIONS_PER_BATCH: usize = 32;
const SELECTOR_WIDTHS: [usize; 2] = [32, 16];
/// The value of an action that a state does not have.
const ABSENT: f32 = -1e9;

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
        let [width, outputs] = self.shape();
        let count = (inputs.len() / width).min(targets.len() / outputs);
        descend(&mut self.0, [count, ITEMS_PER_BATCH], training, |layers, batch| {
            let chosen = |numbers: &[f32], width: usize| {
                let numbers = batch.iter().flat_map(|item| &numbers[item * width..][..width]).copied();
                Tensor::items(width, &Vec::from_iter(numbers))
            };
            sure(|| candle_nn::loss::mse(&through(layers, &chosen(inputs, width)), &chosen(targets, outputs)))
        });
    }
}

impl<const N: usize, const E: usize, const A: usize> QFunction<N, E, A> {
    /// Lowers the large-margin loss, starting from the weights that it has: an action that was taken should have its
    /// true value, and lead every other by 1.
    pub fn fit(&mut self, decisions: &[Decision<N, E, A>], training: Training) {
        descend(&mut self.0, [decisions.len(), DECISIONS_PER_BATCH], training, |layers, batch| {
            let (mut graph, mut taken, mut rivals) = (Graph::default(), Vec::new(), Vec::new());
            // Candle cannot multiply an empty batch, which a graph with no edge would give it.
            let lone = graph.add_node([0.0; N]);
            graph.add_edge([lone; 2], [0.0; E]);
            for decision in batch.iter().map(|&at| &decisions[at]) {
                let first = graph.actions.features.len() as u32;
                graph.append(&decision.graph);
                let own = first + decision.taken as u32;
                rivals.push(Vec::from_iter((first..graph.actions.features.len() as u32).filter(|&it| it != own)));
                taken.push(own);
            }
            let values = Vec::from_iter(batch.iter().map(|&at| decisions[at].value));
            large_margin_loss(&graph.values(layers), &taken, &rivals, &values)
        });
    }
}

/// `taken` and each list of `rivals` are places among the `predicted` values.
fn large_margin_loss(predicted: &Tensor, taken: &[u32], rivals: &[Vec<u32>], values: &[f32]) -> Tensor {
    sure(|| {
        let (absent, most) = (predicted.dim(0)? as u32, rivals.iter().map(Vec::len).fold(1, usize::max));
        let padded = rivals.iter().flat_map(|it| it.iter().copied().chain(std::iter::repeat(absent)).take(most));
        let rivals = Tensor::cat(&[predicted, &Tensor::items(1, &[ABSENT])], 0)?.gathered(&Vec::from_iter(padded));
        let (own, best) = (predicted.gathered(taken), rivals.reshape((taken.len(), most))?.max_keepdim(1)?);
        ((&own - Tensor::items(1, values))?.sqr()? + ((best - own)? + 1.0)?.relu())?.mean_all()
    })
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
    loss: impl Fn(&[Layer<Tensor>], &[usize]) -> Tensor,
) {
    let numbers = layers.iter_mut().flat_map(|layer| [&mut layer.weights, &mut layer.biases]);
    let variable = |plain: &Plain| sure(|| Var::from_tensor(&Tensor::items(plain.nrows(), plain.as_slice())));
    let (variables, numbers): (Vec<Var>, Vec<&mut Plain>) = numbers.map(|plain| (variable(plain), plain)).unzip();
    let layer = |pair: &[Var]| Layer { weights: pair[0].as_tensor().clone(), biases: pair[1].as_tensor().clone() };
    let (tensors, mut rng) = (Vec::from_iter(variables.chunks(2).map(layer)), Rng::seed_from_u64(training.seed));
    sure(|| {
        let mut adam = AdamW::new(variables.clone(), ParamsAdamW::default())?;
        for step in (0..training.steps).filter(|_| count > 0) {
            let loss = loss(&tensors, &Vec::from_iter((0..size).map(|_| rng.random_range(0..count))));
            adam.set_learning_rate(LEARNING_RATE * (1.0 - step as f64 / training.steps as f64));
            adam.backward_step(&loss)?;
            if !(training.on_step)(loss.to_scalar()?) {
                break;
            }
        }
        for (plain, variable) in numbers.into_iter().zip(&variables) {
            plain.copy_from_slice(&variable.flatten_all()?.to_vec1()?);
        }
        Ok(())
    });
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_loss_has_its_known_value() {
        let loss = large_margin_loss(&Tensor::items(1, &[-2.5, -3.0, -4.0]), &[0], &[vec![1, 2]], &[-3.0]);
        assert_eq!(loss.to_scalar::<f32>().unwrap(), 0.75);
    }

    #[test]
    fn tensors_and_plain_matrices_agree() {
        let (mut graph, network) = (Graph::default(), QFunction::<2, 1, 1>::new(3));
        let nodes = [[0.5, 1.0], [-1.0, 0.2], [0.3, 0.3]].map(|features| graph.add_node(features));
        [[0, 1], [2, 1], [1, 0]].into_iter().for_each(|ends| graph.add_edge(ends, [ends[0] as f32]));
        nodes.into_iter().for_each(|node| graph.add_action([node, 1], [0.7]));
        let tensor = |plain: &Plain| Tensor::items(plain.nrows(), plain.as_slice());
        let layers = network.0.iter().map(|it| Layer { weights: tensor(&it.weights), biases: tensor(&it.biases) });
        let values = graph.values(&Vec::from_iter(layers)).flatten_all().unwrap().to_vec1::<f32>().unwrap();
        assert_eq!(values.len(), 3);
        assert!(values.iter().zip(network.values(&graph)).all(|(a, b)| (a - b).abs() < 1e-5));
    }
}
