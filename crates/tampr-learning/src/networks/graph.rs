//! A Q-function over relations, after Kim and Shimanuki (CoRL 2019). Its weights are shared by every node and edge, so one
//! network serves any number of them, in any order.

use rand::SeedableRng;
use serde::{Deserialize, Serialize};

use crate::networks::Rng;
use crate::networks::algebra::{Algebra, Plain};
use crate::networks::layer::{Layer, through};

const WIDTH: usize = 16;
/// How often messages are passed.
const ROUNDS: usize = 2;

/// A state and its actions, with `N` features for a node, `E` for an edge and `A` for an action.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Graph<const N: usize, const E: usize, const A: usize> {
    nodes: Vec<[f32; N]>,
    edges: Pairs<E>,
    pub(crate) actions: Pairs<A>,
}

/// Pairs of nodes, each with features.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Pairs<const F: usize> {
    ends: [Vec<u32>; 2],
    pub(crate) features: Vec<[f32; F]>,
}

/// One step of a solved problem.
#[derive(Clone, Debug)]
pub struct Decision<const N: usize, const E: usize, const A: usize> {
    /// The state, and the actions that it offered.
    pub graph: Graph<N, E, A>,
    /// The index of the one that was taken.
    pub taken: usize,
    /// Its worth: minus the steps that remained.
    pub value: f32,
}

/// Gives each action of a [`Graph`] a value. It is plain data, and is checked as it is deserialised.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Vec<Layer<Plain>>")]
pub struct QFunction<const N: usize, const E: usize, const A: usize>(pub(crate) Vec<Layer<Plain>>);

impl<const N: usize, const E: usize, const A: usize> Graph<N, E, A> {
    /// Adds a node, and returns its index.
    pub fn add_node(&mut self, features: [f32; N]) -> u32 {
        self.nodes.push(features);
        self.nodes.len() as u32 - 1
    }

    /// Adds an edge from one node to another. Messages pass only that way.
    pub fn add_edge(&mut self, ends: [u32; 2], features: [f32; E]) {
        self.edges.push(ends, features);
    }

    /// Adds an action on two nodes, such as a body and where it is to go.
    pub fn add_action(&mut self, operands: [u32; 2], features: [f32; A]) {
        self.actions.push(operands, features);
    }

    /// Adds the whole of another graph, unconnected.
    pub fn append(&mut self, other: &Self) {
        self.edges.append(&other.edges, self.nodes.len() as u32);
        self.actions.append(&other.actions, self.nodes.len() as u32);
        self.nodes.extend(&other.nodes);
    }

    /// The network.
    pub(crate) fn values<T: Algebra>(&self, layers: &[Layer<T>]) -> T {
        let mut nodes = layers[0].apply(&T::items(N, self.nodes.as_flattened())).relu();
        for round in layers[1..].chunks(2).take(ROUNDS) {
            let messages = round[0].apply(&self.edges.seen_with(&nodes)).relu();
            let heard = messages.averaged(&self.edges.ends[1], self.nodes.len());
            nodes = round[1].apply(&T::joined(&[&nodes, &heard])).relu();
        }
        through(&layers[1 + 2 * ROUNDS..], &self.actions.seen_with(&nodes))
    }
}

impl<const F: usize> Pairs<F> {
    fn push(&mut self, ends: [u32; 2], features: [f32; F]) {
        self.ends.iter_mut().zip(ends).for_each(|(all, end)| all.push(end));
        self.features.push(features);
    }

    fn append(&mut self, other: &Self, offset: u32) {
        self.ends.iter_mut().zip(&other.ends).for_each(|(all, more)| all.extend(more.iter().map(|end| end + offset)));
        self.features.extend(&other.features);
    }

    fn seen_with<T: Algebra>(&self, nodes: &T) -> T {
        let [first, second] = self.ends.each_ref().map(|ends| nodes.gathered(ends));
        T::joined(&[&first, &second, &T::items(F, self.features.as_flattened())])
    }
}

impl<const N: usize, const E: usize, const A: usize> QFunction<N, E, A> {
    /// One with random weights.
    pub fn new(seed: u64) -> Self {
        let mut rng = Rng::seed_from_u64(seed);
        Self(Self::shapes().into_iter().map(|shape| Layer::random(shape, &mut rng)).collect())
    }

    /// The value of each action, in the order that they were added. Every edge and action must name nodes of the graph.
    pub fn values(&self, graph: &Graph<N, E, A>) -> Vec<f32> {
        graph.values(&self.0).data.into()
    }

    fn shapes() -> Vec<[usize; 2]> {
        let rounds = [[2 * WIDTH + E, WIDTH], [2 * WIDTH, WIDTH]].repeat(ROUNDS);
        [vec![[N, WIDTH]], rounds, vec![[2 * WIDTH + A, WIDTH], [WIDTH, 1]]].concat()
    }
}

impl<const N: usize, const E: usize, const A: usize> TryFrom<Vec<Layer<Plain>>> for QFunction<N, E, A> {
    type Error = &'static str;

    fn try_from(layers: Vec<Layer<Plain>>) -> Result<Self, Self::Error> {
        let fits = layers.iter().map(Layer::shape).eq(Self::shapes());
        if fits { Ok(Self(layers)) } else { Err("a graph network's layers have the wrong sizes") }
    }
}
