//! Coverage of a table of bits.

use fearless_simd::{Level, dispatch, i32x16, mask32x16, prelude::*};

use super::Submodular;
use crate::seeds::Table;
use crate::seeds::lanes::LANES;

/// Keeps every gain exact by taking a scene's row off the counts when it is covered. So a whole order counts each row
/// once, where counting a column anew for each gain would go through the table hundreds of times.
pub(super) struct Uncovered<'a> {
    strips: &'a [Vec<u64>],
    scenes: Vec<usize>,
    /// In how many of those scenes each candidate works.
    counts: Vec<i32>,
}

impl<'a> Uncovered<'a> {
    pub(super) fn new(table: &Table, strips: &'a [Vec<u64>]) -> Self {
        let mut counts: Vec<i32> = table.totals.iter().map(|&total| total as i32).collect();
        counts.resize(64 * strips.len(), 0);
        Self { strips, scenes: (0..table.scenes()).collect(), counts }
    }
}

impl Submodular for Uncovered<'_> {
    #[inline]
    fn gain(&self, candidate: usize) -> f64 {
        self.counts[candidate].into()
    }

    fn add(&mut self, candidate: usize) {
        if self.counts[candidate] > 0 {
            let (strip, bit) = (&self.strips[candidate / 64][..], 1 << (candidate % 64));
            let covered: Vec<usize> = self.scenes.extract_if(.., |scene| strip[*scene] & bit != 0).collect();
            subtract(&mut self.counts, self.strips, &covered);
        }
    }
}

/// Takes 1 off a candidate's count for each of `scenes` in which it works.
fn subtract(counts: &mut [i32], strips: &[Vec<u64>], scenes: &[usize]) {
    dispatch!(Level::new(), simd => for (counts, strip) in counts.chunks_exact_mut(64).zip(strips) {
        let mut sums = [i32x16::splat(simd, 0); 64 / LANES];
        for &scene in scenes {
            let word = strip[scene];
            for (quarter, sum) in sums.iter_mut().enumerate() {
                *sum = mask32x16::from_bitmask(simd, word >> (quarter * LANES) & 0xffff).select(*sum + 1, *sum);
            }
        }
        for (counts, sum) in counts.chunks_exact_mut(LANES).zip(sums) {
            (i32x16::from_slice(simd, counts) - sum).store_slice(counts);
        }
    });
}
