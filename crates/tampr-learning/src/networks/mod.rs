//! Small neural networks: a [`Perceptron`], a relational [`QFunction`] over a [`Graph`], and a [`Selector`] among a few
//! choices. It knows no geometry and no search, opens no file and reads no clock.
//!
//! Each network is written once, over an `Algebra`. Inference runs it on plain matrices, in microseconds. With the cargo
//! feature `train`, the same code runs on a tape, which gives its gradients.

mod algebra;
mod graph;
mod layer;
mod perceptron;
mod selector;
#[cfg(feature = "train")]
mod training;

pub use graph::{Decision, Graph, QFunction};
pub use perceptron::Perceptron;
pub use selector::Selector;
#[cfg(feature = "train")]
pub use training::Training;

/// Its sequence is the same on every platform.
type Rng = rand::rngs::Xoshiro256PlusPlus;
