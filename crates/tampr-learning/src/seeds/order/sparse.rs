//! Coverage of a table with few ones.

use super::Submodular;
use crate::seeds::Table;

/// A table is worth an index while at most one cell in this many is 1. The index is then about as large as the bits.
const SPARSITY: usize = 50;

/// Where the ones are, by row and by column.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Index {
    rows: Vec<Vec<u32>>,
    columns: Vec<Vec<u32>>,
    ones: usize,
}

impl Index {
    pub(crate) fn new(candidates: usize) -> Self {
        Self { rows: Vec::new(), columns: vec![Vec::new(); candidates], ones: 0 }
    }

    /// The index with one more row of bits, unless the table has become too dense for it.
    pub(crate) fn with_row(mut self, words: impl Iterator<Item = u64>) -> Option<Self> {
        let (scene, mut row) = (u32::try_from(self.rows.len()).ok()?, Vec::new());
        for (first, mut word) in (0..).step_by(64).zip(words) {
            while word != 0 {
                row.push(first + word.trailing_zeros());
                word &= word - 1;
            }
        }
        row.iter().for_each(|&candidate| self.columns[candidate as usize].push(scene));
        self.ones += row.len();
        self.rows.push(row);
        // One full row is allowed for, so that an odd start does not decide.
        (self.ones <= self.columns.len() * (self.rows.len() + SPARSITY) / SPARSITY).then_some(self)
    }
}

/// As [`Uncovered`](super::Uncovered), but a whole order visits only the ones.
pub(super) struct SparseUncovered<'a> {
    index: &'a Index,
    is_covered: Vec<bool>,
    counts: Vec<u32>,
}

impl<'a> SparseUncovered<'a> {
    pub(super) fn new(table: &Table, index: &'a Index) -> Self {
        let counts = index.columns.iter().map(|column| column.len() as u32).collect();
        Self { index, is_covered: vec![false; table.scenes()], counts }
    }
}

impl Submodular for SparseUncovered<'_> {
    fn gain(&self, candidate: usize) -> f64 {
        self.counts[candidate].into()
    }

    fn add(&mut self, candidate: usize) {
        for &scene in &self.index.columns[candidate] {
            if !std::mem::replace(&mut self.is_covered[scene as usize], true) {
                self.index.rows[scene as usize].iter().for_each(|&other| self.counts[other as usize] -= 1);
            }
        }
    }
}
