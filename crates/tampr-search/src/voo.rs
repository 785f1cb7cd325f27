use rand::RngExt;

use crate::Rng;

/// The share of draws that are uniform.
const EXPLORATION: f64 = 0.3;

/// Voronoi optimistic optimisation (Kim et al., 2020): maximises a costly, possibly discontinuous function over the
/// unit cube. The caller alternates [`draw`](Self::draw) and [`observe`](Self::observe).
///
/// ```
/// let mut voo = tampr_search::Sampler::new(0).voo([1.0]);
/// for _ in 0..100 {
///     let [x] = voo.draw();
///     voo.observe([x], -(x - 0.3).abs());
/// }
/// assert!(voo.best().unwrap().1 > -1e-3);
/// ```
pub struct Voo<const N: usize> {
    scales: [f64; N],
    exploration: f64,
    rng: Rng,
    evaluated: Vec<[f64; N]>,
    best: Option<([f64; N], f64)>,
}

impl<const N: usize> Voo<N> {
    /// `scales` gives the length that each side of the cube stands for, so that distances mean something.
    pub fn new(scales: [f64; N], rng: Rng) -> Self {
        Self { scales, exploration: EXPLORATION, rng, evaluated: Vec::new(), best: None }
    }

    pub(crate) fn exploring(self, exploration: f64) -> Self {
        Self { exploration, ..self }
    }

    /// The next point to evaluate: uniform, or from the Voronoi cell of the best point.
    pub fn draw(&mut self) -> [f64; N] {
        let Some((best, _)) = self.best.filter(|_| !self.rng.random_bool(self.exploration)) else {
            return self.uniform();
        };
        // Plain rejection stalls as the cell shrinks, so the proposal shrinks too. At worst it becomes `best`.
        let mut spread = 1.0;
        loop {
            spread /= std::f64::consts::E;
            let far = self.uniform();
            let point = std::array::from_fn(|axis| best[axis] + (far[axis] - best[axis]) * spread);
            let radius = self.squared_distance(&point, &best);
            if !self.evaluated.iter().rev().any(|other| self.squared_distance(&point, other) < radius) {
                return point;
            }
        }
    }

    /// Records the value at a point. Give an infeasible point negative infinity.
    pub fn observe(&mut self, point: [f64; N], value: f64) {
        self.evaluated.push(point);
        if value > self.best.map_or(f64::NEG_INFINITY, |(_, best)| best) {
            self.best = Some((point, value));
        }
    }

    /// The best feasible point so far, and its value.
    pub fn best(&self) -> Option<([f64; N], f64)> {
        self.best
    }

    fn uniform(&mut self) -> [f64; N] {
        std::array::from_fn(|_| self.rng.random())
    }

    fn squared_distance(&self, a: &[f64; N], b: &[f64; N]) -> f64 {
        (0..N).map(|axis| ((a[axis] - b[axis]) * self.scales[axis]).powi(2)).sum()
    }
}
