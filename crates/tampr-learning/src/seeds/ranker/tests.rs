//! Known answers for the parts of training, on the table from Bagnell's lecture.

use super::Ranker;
use super::context::Context;
use super::episode::Episode;
use super::model::{Linear, Model, Policy};
use super::training::place_weights;

/// A function for each row of the table. Three candidates that never work make it square.
fn mixture(weights: [f32; 8]) -> Ranker {
    let rows = ["01010", "10010", "00001", "00010", "10001", "00001", "01100", "10110"];
    let overlaps = rows.iter().flat_map(|row| row.chars().chain(['0'; 3])).map(|it| f32::from(it == '1')).collect();
    let (base, policy) =
        (Linear { weights: vec![], biases: vec![1.0; 8] }, Policy::Mixture([&weights[..], &[0.0]].concat()));
    Ranker(Model { centres: vec![], scales: vec![], base, overlaps, policy }.checked().unwrap())
}

#[test]
fn a_mixture_of_the_rows_is_greedy_on_their_weighted_coverage() {
    assert_eq!(Vec::from_iter(mixture([1.0; 8]).list(&[]).unwrap().take(5)), [3, 4, 1, 0, 2]);
    assert_eq!(mixture([0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0]).list(&[]).unwrap().next(), Some(1));
}

#[test]
fn scp_has_the_published_weights_and_costs() {
    let weights = Vec::from_iter(place_weights(3).map(|weight| (weight * 9e6).round()));
    assert_eq!(weights, [4e6, 6e6, 9e6]);

    let Ranker(model) = mixture([1.0; 8]);
    let mut episode = Episode::new(Context::new(&model, &[], 5), &[0.0, 1.0, 0.0, 1.0, 0.0]);
    let costs = |episode: &Episode| Vec::from_iter((0..5).map(|it| episode.most_gain() - episode.gain(it)));
    assert_eq!(costs(&episode), [1.0, 0.0, 1.0, 0.0, 1.0]);
    episode.add(&model, 3);
    assert_eq!(costs(&episode), [0.0; 5]);
}
