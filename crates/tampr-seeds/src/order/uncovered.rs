//! Coverage of a table of bits.

use fearless_simd::{Level, dispatch};

use super::Submodular;
use crate::Table;

/// Keeps every gain exact by taking a scene's row off the counts when it is covered. So a whole order reads each row
/// twice, where counting a column anew for each gain would read the table hundreds of times.
pub(super) struct Uncovered<'a> {
    words: &'a [u64],
    scenes: Vec<usize>,
    /// In how many of those scenes each candidate works, in groups that match a row's words.
    counts: Vec<[u32; 64]>,
}

impl<'a> Uncovered<'a> {
    pub(super) fn new(table: &Table, words: &'a [u64]) -> Self {
        let mut counts = vec![[0; 64]; table.candidates().div_ceil(64)];
        let scenes: Vec<usize> = (0..table.scenes()).collect();
        count(&mut counts, words, &scenes, 1);
        Self { words, scenes, counts }
    }
}

impl Submodular for Uncovered<'_> {
    fn gain(&self, candidate: usize) -> f64 {
        self.counts.as_flattened()[candidate].into()
    }

    fn add(&mut self, candidate: usize) {
        if self.gain(candidate) > 0.0 {
            let (words, width) = (self.words, self.counts.len());
            let works = |scene: &mut usize| words[*scene * width + candidate / 64] >> (candidate % 64) & 1 == 1;
            let covered: Vec<usize> = self.scenes.extract_if(.., works).collect();
            count(&mut self.counts, words, &covered, -1);
        }
    }
}

/// Adds `step` to a candidate's count for each of `scenes` in which it works.
fn count(counts: &mut [[u32; 64]], words: &[u64], scenes: &[usize], step: i32) {
    dispatch!(Level::new(), _ => for scene in scenes {
        let row = &words[scene * counts.len()..];
        for (counts, &word) in counts.iter_mut().zip(row) {
            for (counts, half) in counts.as_chunks_mut::<32>().0.iter_mut().zip([word as u32, (word >> 32) as u32]) {
                for (bit, count) in counts.iter_mut().enumerate() {
                    *count = count.wrapping_add_signed(if half & 1 << bit != 0 { step } else { 0 });
                }
            }
        }
    });
}
