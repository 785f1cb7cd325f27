//! The networks learn what they are shown, carry it to cases that they were not, and refuse damaged weights.

use rand::rngs::Xoshiro256PlusPlus as Rng;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use tampr_learning::networks::{Decision, Graph, Perceptron, QFunction, Selector, Training};

/// Bodies in a queue, numbered in this order. Each blocks the next, and only the first is free to move.
fn queue(order: &[u32]) -> Graph<1, 1, 1> {
    let mut graph = Graph::default();
    for _ in order {
        let node = graph.add_node([1.0]);
        graph.add_action([node; 2], [0.0]);
    }
    order.windows(2).for_each(|pair| graph.add_edge([pair[0], pair[1]], [1.0]));
    graph
}

fn shuffled(count: u32, rng: &mut Rng) -> Vec<u32> {
    let mut order = Vec::from_iter(0..count);
    order.shuffle(rng);
    order
}

#[test]
fn renumbering_the_nodes_only_permutes_the_values() {
    let (network, mut rng) = (QFunction::new(1), Rng::seed_from_u64(0));
    let plain = network.values(&queue(&[0, 1, 2, 3, 4]));
    assert_ne!(plain[0], plain[1]);
    for order in (0..20).map(|_| shuffled(5, &mut rng)) {
        let values = network.values(&queue(&order));
        assert!(order.iter().zip(&plain).all(|(&node, value)| (values[node as usize] - value).abs() < 1e-5));
    }
}

#[test]
fn a_rule_learned_on_three_bodies_holds_for_thirty() {
    let (mut network, mut rng) = (QFunction::new(0), Rng::seed_from_u64(0));
    let decision = |order: Vec<u32>| Decision { graph: queue(&order), taken: order[0] as usize, value: -1.0 };
    let decisions = Vec::from_iter((0..30).map(|at| decision(shuffled(1 + at % 3, &mut rng))));
    network.fit(&decisions, Training { seed: 0, steps: 150, on_step: &mut |_| true });
    let order = shuffled(30, &mut rng);
    let values = network.values(&queue(&order));
    assert!(order[1..].iter().all(|&other| values[other as usize] < values[order[0] as usize] - 0.8), "{values:?}");
}

#[test]
fn a_selector_finds_the_best_choice_for_new_tasks() {
    let mut rng = Rng::seed_from_u64(0);
    let task = |x: f32| (vec![1000.0 * x, 7.0], Vec::from_iter([0.0, 0.5, 1.0].map(|peak: f32| -(x - peak).abs())));
    let tasks = Vec::from_iter((0..100).map(|_| task(rng.random())));
    let train = |tasks| Selector::train(tasks, Training { seed: 0, steps: 200, on_step: &mut |_| true });
    let selector = train(&tasks).unwrap();
    assert_eq!([0.1, 0.45, 0.9].map(|x| selector.select(&task(x).0)), [0, 1, 2].map(Some));
    assert_eq!(selector.select(&[1.0]), None);
    assert!(train(&[task(0.1), task(f32::NAN)]).unwrap_err().contains("task 1"));
}

#[test]
fn stored_weights_come_back_and_damaged_ones_do_not() {
    let network = Perceptron::new(2, &[3], 1, 0);
    assert_eq!(serde_json::from_str::<Perceptron>(&serde_json::to_string(&network).unwrap()).unwrap(), network);
    for (text, cause) in [
        ("[]", "do not fit"),
        (r#"[{"weights": [1, 2, 3], "biases": [0, 0]}]"#, "3 weights"),
        (r#"[{"weights": [1], "biases": []}]"#, "0 biases"),
        (r#"[{"weights": [1e30], "biases": [0]}]"#, "beyond"),
        (r#"[{"weights": [1, 2], "biases": [0, 0]}, {"weights": [1], "biases": [0]}]"#, "do not fit"),
    ] {
        assert!(serde_json::from_str::<Perceptron>(text).unwrap_err().to_string().contains(cause), "{text}");
    }
    assert!(serde_json::from_str::<QFunction<1, 1, 1>>(&serde_json::to_string(&network).unwrap()).is_err());
}

#[test]
fn a_damaged_selector_is_refused_as_it_is_read() {
    let read = |standards: &str| {
        let text = format!(r#"{{"standards": {standards}, "network": [{{"weights": [1, 2], "biases": [0]}}]}}"#);
        serde_json::from_str::<Selector>(&text).map_err(|error| error.to_string())
    };
    assert_eq!(read("[[0, 1], [0, 1]]").unwrap().shape(), [2, 1]);
    assert!(read("[[0, 1]]").unwrap_err().contains("1 `standards`, but its network takes 2"));
    assert!(read("[[0, 1], [0, 1e39]]").is_err());
}
