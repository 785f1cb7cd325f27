//! One layer's weights, and how they are stored.

use rand::RngExt;
use serde::{Deserialize, Serialize};

use crate::networks::Rng;
use crate::networks::algebra::{Algebra, Plain};

/// No trained weight comes near this, and sums of products of such numbers stay finite.
const MAX_WEIGHT: f32 = 1e3;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Layer<A> {
    pub(crate) weights: A,
    pub(crate) biases: A,
}

impl<A: Algebra> Layer<A> {
    pub(crate) fn apply(&self, inputs: &A) -> A {
        inputs.affine(&self.weights, &self.biases)
    }
}

/// The layers in turn, with a rectifier between each and the next.
pub(crate) fn through<A: Algebra>(layers: &[Layer<A>], inputs: &A) -> A {
    layers[1..].iter().fold(layers[0].apply(inputs), |values, layer| layer.apply(&values.relu()))
}

impl Layer<Plain> {
    /// With He's uniform weights.
    pub(crate) fn random([inputs, outputs]: [usize; 2], rng: &mut Rng) -> Self {
        let bound = (6.0 / inputs as f32).sqrt();
        let weights = Plain::from_fn(outputs, inputs, |_, _| rng.random_range(-bound..bound));
        Self { weights, biases: Plain::zeros(outputs, 1) }
    }

    /// How many inputs and outputs it has.
    pub(crate) fn shape(&self) -> [usize; 2] {
        [self.weights.ncols(), self.weights.nrows()]
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a layer object")]
struct StoredLayer {
    /// Those of one input, and then those of the next.
    weights: Vec<f32>,
    biases: Vec<f32>,
}

impl Serialize for Layer<Plain> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let [weights, biases] = [&self.weights, &self.biases].map(|numbers| numbers.as_slice().to_vec());
        StoredLayer { weights, biases }.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Layer<Plain> {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let StoredLayer { weights, biases } = StoredLayer::deserialize(deserializer)?;
        let fault = if weights.is_empty() || !weights.len().is_multiple_of(biases.len()) {
            format!("a layer's {} weights do not suit its {} biases", weights.len(), biases.len())
        } else if !weights.iter().chain(&biases).all(|number| number.abs() <= MAX_WEIGHT) {
            format!("a layer has a number beyond ±{MAX_WEIGHT}")
        } else {
            let [weights, biases] = [&weights, &biases].map(|numbers| Plain::items(biases.len(), numbers));
            return Ok(Self { weights, biases });
        };
        Err(serde::de::Error::custom(fault))
    }
}
