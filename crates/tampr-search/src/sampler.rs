use rand::SeedableRng;

use crate::Voo;

/// The generator behind every random choice. Its sequence is the same on every platform.
pub type Rng = rand::rngs::Xoshiro256PlusPlus;

/// The source of continuous parameters for one refinement.
pub struct Sampler {
    /// For choices that have no objective.
    pub rng: Rng,
    /// A factor for sampling budgets. It is 1 at first, and grows as attempts fail.
    pub effort: usize,
    /// Whether this action was tried in this state before, so that remembered parameters should give way to new ones.
    pub is_retry: bool,
    /// Whether its optimisers only ever explore. That is a baseline to measure them against.
    pub is_uniform: bool,
}

impl Sampler {
    /// A sampler with the least effort.
    pub fn new(seed: u64) -> Self {
        Self { rng: Rng::seed_from_u64(seed), effort: 1, is_retry: false, is_uniform: false }
    }

    /// A fresh optimiser over the unit cube, seeded from this sampler. See [`Voo::new`].
    pub fn voo<const N: usize>(&mut self, scales: [f64; N]) -> Voo<N> {
        let voo = Voo::new(scales, Rng::from_rng(&mut self.rng));
        if self.is_uniform { voo.exploring(1.0) } else { voo }
    }
}
