//! The optimiser Adam (Kingma and Ba, ICLR 2015), with the weights' decay kept apart from their gradient.

use crate::networks::algebra::Plain;

/// How much of the running means of the gradient, and of its square, outlasts a step.
const MEMORIES: [f32; 2] = [0.9, 0.999];
const DECAY: f32 = 0.01;

/// The optimiser's state for one matrix of weights.
pub(super) struct Adam {
    means: Vec<[f32; 2]>,
    steps: i32,
}

impl Adam {
    pub(super) fn new(weights: &Plain) -> Self {
        Self { means: vec![[0.0; 2]; weights.len()], steps: 0 }
    }

    pub(super) fn step(&mut self, weights: &mut Plain, gradient: &Plain, rate: f32) {
        self.steps = self.steps.saturating_add(1);
        // The means begin at zero, so at first they are only these shares of what they estimate.
        let shares = MEMORIES.map(|memory| 1.0 - memory.powi(self.steps));
        for ((weight, slope), [mean, square]) in weights.iter_mut().zip(gradient).zip(&mut self.means) {
            *mean += (1.0 - MEMORIES[0]) * (slope - *mean);
            *square += (1.0 - MEMORIES[1]) * (slope * slope - *square);
            *weight -= rate * (DECAY * *weight + *mean / shares[0] / ((*square / shares[1]).sqrt() + 1e-8));
        }
    }
}
