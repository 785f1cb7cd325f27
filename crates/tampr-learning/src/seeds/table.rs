use nalgebra::DMatrix;

use crate::seeds::order::Index;
use crate::seeds::{Error, MAX_PAIRED_CANDIDATES, ensure};

/// How each candidate did in each scene: 0 or 1, or any score for which higher is better.
///
/// A list is worth, in each scene, the most by which a score of its candidates exceeds the [floor](Self::floor). Its
/// *coverage* is the sum of that over the scenes. With 0 and 1, that is the number of scenes in which something works.
#[derive(Clone, Debug, PartialEq)]
pub struct Table {
    scenes: usize,
    floor: f32,
    /// The sum of each column.
    pub(crate) totals: Vec<f64>,
    pub(crate) cells: Cells,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Cells {
    /// A strip for each 64 candidates, with a word for each scene. Both a row and a column of it are quick to read.
    Bits(Vec<Vec<u64>>, Option<Index>),
    /// A column for each candidate.
    Scores(Vec<Vec<f32>>),
}

impl Table {
    /// The largest size of a score, so that sums and squares stay finite.
    pub const MAX_SCORE: f32 = 1e15;

    /// A table with no scenes yet. It keeps the outcomes as bits for as long as all are 0 or 1.
    pub fn new(candidates: usize) -> Self {
        let cells = Cells::Bits(vec![Vec::new(); candidates.div_ceil(64)], Some(Index::new(candidates)));
        Self { scenes: 0, floor: 0.0, totals: vec![0.0; candidates], cells }
    }

    /// A table with a scene for each row of scores.
    pub fn from_rows(candidates: usize, rows: impl IntoIterator<Item = impl AsRef<[f32]>>) -> Result<Self, Error> {
        let mut table = Self::new(candidates);
        rows.into_iter().try_for_each(|row| table.push(row.as_ref()))?;
        Ok(table)
    }

    /// Adds a scene, with a score for each candidate.
    pub fn push(&mut self, scores: &[f32]) -> Result<(), Error> {
        let (scene, count) = (self.scenes, self.candidates());
        ensure(scores.len() == count, || format!("scene {scene} has {} scores for {count} candidates", scores.len()))?;
        if let Cells::Bits(strips, index) = &mut self.cells
            && scores.iter().fold(true, |all, &score| all & ((score == 0.0) | (score == 1.0)))
        {
            let word = |scores: &[f32]| (0..).zip(scores).map(|(bit, &it)| u64::from(it == 1.0) << bit).sum::<u64>();
            strips.iter_mut().zip(scores.chunks(64)).for_each(|(strip, scores)| strip.push(word(scores)));
            *index = index.take().and_then(|index| index.with_row(strips.iter().map(|strip| strip[scene])));
        } else {
            ensure(scores.iter().all(|score| score.abs() <= Self::MAX_SCORE), || {
                format!("scene {scene} has a score that is not a number within ±{:e}", Self::MAX_SCORE)
            })?;
            let mut columns = match &mut self.cells {
                Cells::Scores(columns) => std::mem::take(columns),
                Cells::Bits(..) => {
                    (0..count).map(|it| (0..scene).map(|scene| self.score(scene, it)).collect()).collect()
                }
            };
            columns.iter_mut().zip(scores).for_each(|(column, &score)| column.push(score));
            self.cells = Cells::Scores(columns);
            self.floor = scores.iter().copied().fold(self.floor, f32::min);
        }
        self.totals.iter_mut().zip(scores).for_each(|(total, &score)| *total += f64::from(score));
        self.scenes += 1;
        Ok(())
    }

    /// How many rows there are.
    pub fn scenes(&self) -> usize {
        self.scenes
    }

    /// How many columns there are.
    pub fn candidates(&self) -> usize {
        self.totals.len()
    }

    /// Whether every score is 0 or 1.
    pub fn is_binary(&self) -> bool {
        matches!(self.cells, Cells::Bits(..))
    }

    /// The score of a failure: 0, or the lowest score if that is negative.
    pub fn floor(&self) -> f32 {
        self.floor
    }

    /// One score, or `None` outside the table.
    pub fn get(&self, scene: usize, candidate: usize) -> Option<f32> {
        (scene < self.scenes && candidate < self.candidates()).then(|| self.score(scene, candidate))
    }

    /// The position in `list`, counted from 1, of the first candidate that works in a scene.
    pub fn depth(&self, scene: usize, list: impl IntoIterator<Item = usize>) -> Option<usize> {
        let works = |candidate| self.get(scene, candidate).is_some_and(|score| score > self.floor);
        list.into_iter().position(works).map(|position| position + 1)
    }

    fn score(&self, scene: usize, candidate: usize) -> f32 {
        match &self.cells {
            Cells::Bits(strips, _) => f32::from(strips[candidate / 64][scene] >> (candidate % 64) & 1 == 1),
            Cells::Scores(columns) => columns[candidate][scene],
        }
    }

    /// The scores with a column for each scene, if there are some to learn from and not too many.
    pub(crate) fn for_training(&self) -> Result<DMatrix<f64>, Error> {
        ensure(self.scenes > 0 && self.candidates() > 0, || "training needs a scene and a candidate".into())?;
        ensure(self.candidates() <= MAX_PAIRED_CANDIDATES, || {
            format!("{} candidates are beyond the limit of {MAX_PAIRED_CANDIDATES} for training", self.candidates())
        })?;
        Ok(DMatrix::from_fn(self.candidates(), self.scenes, |candidate, scene| self.score(scene, candidate).into()))
    }
}
