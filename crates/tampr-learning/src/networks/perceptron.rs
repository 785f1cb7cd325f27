use rand::SeedableRng;
use serde::{Deserialize, Serialize};

use crate::networks::Rng;
use crate::networks::algebra::{Algebra, Plain};
use crate::networks::layer::{Layer, through};

/// Fully connected layers with rectifiers between them. It is plain data, and is checked as it is deserialised.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Vec<Layer<Plain>>")]
pub struct Perceptron(pub(crate) Vec<Layer<Plain>>);

impl Perceptron {
    /// One with random weights. A width of 0 counts as 1.
    pub fn new(inputs: usize, hidden: &[usize], outputs: usize, seed: u64) -> Self {
        let (widths, mut rng) = ([&[inputs], hidden, &[outputs]].concat(), Rng::seed_from_u64(seed));
        Self(widths.windows(2).map(|pair| Layer::random([pair[0].max(1), pair[1].max(1)], &mut rng)).collect())
    }

    /// How many numbers it takes for an item, and how many it gives.
    pub fn shape(&self) -> [usize; 2] {
        [self.0[0].shape()[0], self.0[self.0.len() - 1].shape()[1]]
    }

    /// The outputs for one item after another, from their inputs in the same order. Inputs left over are passed over.
    pub fn predict(&self, inputs: &[f32]) -> Vec<f32> {
        let width = self.shape()[0];
        through(&self.0, &Plain::items(width, &inputs[..inputs.len() / width * width])).data.into()
    }
}

impl TryFrom<Vec<Layer<Plain>>> for Perceptron {
    type Error = &'static str;

    fn try_from(layers: Vec<Layer<Plain>>) -> Result<Self, Self::Error> {
        let fits = !layers.is_empty() && layers.windows(2).all(|pair| pair[0].shape()[1] == pair[1].shape()[0]);
        if fits { Ok(Self(layers)) } else { Err("a network's layers do not fit together") }
    }
}
