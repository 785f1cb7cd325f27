//! The heuristics, which searches that weigh the operators alike can share.

use super::lookahead::Lookahead;
use crate::heuristic::{Landmarks, Relaxation};
use crate::{NoPlan, Task, budget::Budget};

pub(in crate::search) struct Guide<'a> {
    /// What each operator counts as in an estimate.
    pub(super) weights: Vec<u32>,
    pub(super) relaxation: Relaxation<'a>,
    pub(super) landmarks: Landmarks,
    pub(super) lookahead: Lookahead<'a>,
}

impl<'a> Guide<'a> {
    pub(in crate::search) fn new(task: &'a Task, weights: Vec<u32>, budget: &Budget) -> Result<Self, NoPlan> {
        let mut relaxation = Relaxation::weighted(task, |operator| weights[operator]);
        relaxation.estimate(&task.initial).ok_or(NoPlan::Unsolvable)?;
        let landmarks = Landmarks::new(task, &relaxation, &weights, &budget.less(relaxation.bytes()))?;
        Ok(Self { weights, relaxation, landmarks, lookahead: Lookahead::new(task) })
    }
}
