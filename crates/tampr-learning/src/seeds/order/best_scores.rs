//! Coverage of a table of scores, which is known as facility location.

use fearless_simd::{Level, dispatch, f64x8, prelude::*};

use super::Submodular;
use crate::seeds::Table;
use crate::seeds::lanes::{Block, LANES};

pub(super) struct BestScores<'a> {
    columns: &'a [Vec<f32>],
    /// The list's best score in each scene. Lanes beyond the last scene can never gain.
    best: Vec<Block>,
    level: Level,
}

impl<'a> BestScores<'a> {
    pub(super) fn new(table: &Table, columns: &'a [Vec<f32>]) -> Self {
        let start = |scene| if scene < table.scenes() { table.floor() } else { f32::INFINITY };
        let block = |index| Block(std::array::from_fn(|lane| start(index * LANES + lane)));
        Self { columns, best: (0..table.scenes().div_ceil(LANES)).map(block).collect(), level: Level::new() }
    }
}

impl Submodular for BestScores<'_> {
    fn gain(&self, candidate: usize) -> f64 {
        // The order of the sum is fixed, so rounding never makes a gain grow.
        let ((whole, rest), mut last) = (self.columns[candidate].as_chunks::<LANES>(), [0.0; LANES]);
        last[..rest.len()].copy_from_slice(rest);
        dispatch!(self.level, simd => {
            let mut sums = [f64x8::splat(simd, 0.0); 2];
            for (scores, best) in whole.iter().chain([&last]).zip(&self.best) {
                let (low, high) = simd.widen_f32x16((Block(*scores).load(simd) - best.load(simd)).max(0.0));
                sums = [sums[0] + low, sums[1] + high];
            }
            (sums[0] + sums[1]).to_array().iter().sum()
        })
    }

    fn add(&mut self, candidate: usize) {
        for (best, scores) in self.best.iter_mut().zip(self.columns[candidate].chunks(LANES)) {
            best.0.iter_mut().zip(scores).for_each(|(best, &score)| *best = if score > *best { score } else { *best });
        }
    }
}
