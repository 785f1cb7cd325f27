//! Coverage of a table of scores, which is known as facility location.

use fearless_simd::{Level, dispatch};

use super::Submodular;
use crate::Table;

const LANES: usize = 16;

pub(super) struct BestScores {
    /// One candidate's scores after another's, each padded with the floor to whole vectors.
    columns: Vec<[f32; LANES]>,
    /// The list's best score in each scene.
    best: Vec<[f32; LANES]>,
    level: Level,
}

impl BestScores {
    pub(super) fn new(table: &Table, scores: &[f32]) -> Self {
        let (candidates, best) = (table.candidates(), vec![[table.floor(); LANES]; table.scenes().div_ceil(LANES)]);
        let mut columns = best.repeat(candidates);
        for (block, rows) in scores.chunks(LANES * candidates).enumerate() {
            for (candidate, column) in columns.chunks_exact_mut(best.len()).enumerate() {
                let scores = rows[candidate..].iter().step_by(candidates);
                column[block].iter_mut().zip(scores).for_each(|(cell, &score)| *cell = score);
            }
        }
        Self { columns, best, level: Level::new() }
    }
}

impl Submodular for BestScores {
    fn gain(&self, candidate: usize) -> f64 {
        // The order of the sum is fixed, so a gain is the same on every instruction set, and rounding never raises it.
        let mut sums = [0.0; LANES];
        dispatch!(self.level, _ => for (best, scores) in self.best.iter().zip(&self.columns[candidate * self.best.len()..]) {
            for lane in 0..LANES {
                let excess = scores[lane] - best[lane];
                sums[lane] += f64::from(if excess > 0.0 { excess } else { 0.0 });
            }
        });
        sums.iter().sum()
    }

    fn add(&mut self, candidate: usize) {
        let scores = self.columns[candidate * self.best.len()..].as_flattened();
        self.best.as_flattened_mut().iter_mut().zip(scores).for_each(|(best, &score)| *best = best.max(score));
    }
}
