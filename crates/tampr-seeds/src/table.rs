use nalgebra::DMatrix;

use crate::{Error, MAX_PAIRED_CANDIDATES, ensure};

/// How each candidate did in each scene: 0 or 1, or any score for which higher is better.
///
/// A list is worth, in each scene, the most by which a score of its candidates exceeds the [floor](Self::floor). Its
/// *coverage* is the sum of that over the scenes. With 0 and 1, that is the number of scenes in which something works.
#[derive(Clone, Debug, PartialEq)]
pub struct Table {
    scenes: usize,
    candidates: usize,
    floor: f32,
    pub(crate) cells: Cells,
}

/// One scene after another.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Cells {
    /// Each scene starts a new word.
    Bits(Vec<u64>),
    Scores(Vec<f32>),
}

impl Table {
    /// The largest size of a score, so that sums and squares stay finite.
    pub const MAX_SCORE: f32 = 1e15;

    /// A table with no scenes yet. It takes one bit for each outcome for as long as all are 0 or 1.
    pub fn new(candidates: usize) -> Self {
        Self { scenes: 0, candidates, floor: 0.0, cells: Cells::Bits(Vec::new()) }
    }

    /// A table with a scene for each row of scores.
    pub fn from_rows(candidates: usize, rows: impl IntoIterator<Item = impl AsRef<[f32]>>) -> Result<Self, Error> {
        let mut table = Self::new(candidates);
        rows.into_iter().try_for_each(|row| table.push(row.as_ref()))?;
        Ok(table)
    }

    /// Adds a scene, with a score for each candidate.
    pub fn push(&mut self, scores: &[f32]) -> Result<(), Error> {
        let (scene, count) = (self.scenes, self.candidates);
        ensure(scores.len() == count, || format!("scene {scene} has {} scores for {count} candidates", scores.len()))?;
        if let Cells::Bits(words) = &mut self.cells
            && scores.iter().fold(true, |all, &score| all & ((score == 0.0) | (score == 1.0)))
        {
            let word = |scores: &[f32]| (0..).zip(scores).map(|(bit, &it)| u64::from(it == 1.0) << bit).sum::<u64>();
            words.extend(scores.chunks(64).map(word));
        } else {
            ensure(scores.iter().all(|score| score.abs() <= Self::MAX_SCORE), || {
                format!("scene {scene} has a score that is not a number within ±{:e}", Self::MAX_SCORE)
            })?;
            let mut all = match &mut self.cells {
                Cells::Scores(all) => std::mem::take(all),
                Cells::Bits(_) => (0..scene).flat_map(|scene| self.row(scene)).collect(),
            };
            all.extend(scores);
            self.cells = Cells::Scores(all);
            self.floor = scores.iter().copied().fold(self.floor, f32::min);
        }
        self.scenes += 1;
        Ok(())
    }

    /// How many rows there are.
    pub fn scenes(&self) -> usize {
        self.scenes
    }

    /// How many columns there are.
    pub fn candidates(&self) -> usize {
        self.candidates
    }

    /// Whether every score is 0 or 1.
    pub fn is_binary(&self) -> bool {
        matches!(self.cells, Cells::Bits(_))
    }

    /// The score of a failure: 0, or the lowest score if that is negative.
    pub fn floor(&self) -> f32 {
        self.floor
    }

    /// One score, or `None` outside the table.
    pub fn get(&self, scene: usize, candidate: usize) -> Option<f32> {
        (scene < self.scenes && candidate < self.candidates).then(|| self.score(scene, candidate))
    }

    /// The position in `list`, counted from 1, of the first candidate that works in a scene.
    pub fn depth(&self, scene: usize, list: impl IntoIterator<Item = usize>) -> Option<usize> {
        let works = |candidate| self.get(scene, candidate).is_some_and(|score| score > self.floor);
        list.into_iter().position(works).map(|position| position + 1)
    }

    pub(crate) fn score(&self, scene: usize, candidate: usize) -> f32 {
        match &self.cells {
            Cells::Bits(words) => {
                f32::from(words[scene * self.candidates.div_ceil(64) + candidate / 64] >> (candidate % 64) & 1 == 1)
            }
            Cells::Scores(scores) => scores[scene * self.candidates + candidate],
        }
    }

    pub(crate) fn row(&self, scene: usize) -> impl Iterator<Item = f32> {
        (0..self.candidates).map(move |candidate| self.score(scene, candidate))
    }

    /// The scores with a column for each scene, if there are some to learn from and not too many.
    pub(crate) fn for_training(&self) -> Result<DMatrix<f64>, Error> {
        ensure(self.scenes > 0 && self.candidates > 0, || "training needs a scene and a candidate".into())?;
        ensure(self.candidates <= MAX_PAIRED_CANDIDATES, || {
            format!("{} candidates are beyond the limit of {MAX_PAIRED_CANDIDATES} for training", self.candidates)
        })?;
        Ok(DMatrix::from_fn(self.candidates, self.scenes, |candidate, scene| self.score(scene, candidate).into()))
    }
}
