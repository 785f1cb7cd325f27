//! Two sets of runs on the same problems, side by side.

use std::collections::HashMap;

use tampr::InputError;

use super::document::{Block, Document};
use super::statistics::{Estimate, coin_tails, geometric_mean};
use super::{by_family, grouped};
use crate::harness::Row;

/// There is a verdict for each family, so each needs more than the usual certainty.
const CONFIDENCE: f64 = 0.99;
/// A scene counts as lost if this many seeds solved it before, and none does now.
const SEEDS_TO_LOSE: usize = 3;
/// Times are kept to the microsecond.
const LEAST_TIME: f64 = 1e-6;

/// Two runs of one scene and seed.
pub(super) type Pair<'a> = [&'a Row; 2];

/// What [`compare`] found.
#[derive(Clone, Debug)]
pub struct Comparison {
    /// A table for each planner.
    pub document: Document,
    /// Whether anything is worse by more than chance and the tolerance explain.
    pub has_regression: bool,
}

/// Compares the runs that both sets have. Times and costs may grow by the share `tolerance`.
pub fn compare(before: &[Row], after: &[Row], tolerance: f64) -> Result<Comparison, InputError> {
    let key = |row: &Row| (row.planner.to_lowercase(), row.scene.clone(), row.seed);
    let earlier: HashMap<_, &Row> = before.iter().map(|row| (key(row), row)).collect();
    let pairs: Vec<Pair> = after.iter().filter_map(|row| Some([*earlier.get(&key(row))?, row])).collect();
    if pairs.is_empty() {
        return Err(InputError::new("the two files have no planner, scene and seed in common"));
    }
    for [old, new] in &pairs {
        if old.time_limit != new.time_limit {
            return Err(InputError::new(format!(
                "the time limits differ: {} s and {} s",
                old.time_limit, new.time_limit
            )));
        } else if old.has_scene_of(new) == Some(false) {
            return Err(InputError::new(format!("the two files are of different versions of `{}`", old.scene)));
        }
    }
    let mut blocks = vec![Block::Text(format!(
        "{} runs are in both files, and {} in only one. Ratios are after over before, on the runs that both solve, \
         with 99% intervals.",
        pairs.len(),
        before.len() + after.len() - 2 * pairs.len()
    ))];
    if pairs.iter().any(|[old, new]| old.has_scene_of(new).is_none()) {
        let text =
            "Some scenes cannot be shown to be unchanged: a fingerprint is missing, or is from an earlier release.";
        blocks.push(Block::Text(text.to_owned()));
    }
    let mut has_regression = false;
    for (planner, pairs) in grouped(pairs, |[row, _]| &row.planner) {
        let mut table =
            vec![["Family", "Runs", "Lost", "Gained", "Time", "Cost", "Verdict"].map(String::from).to_vec()];
        for (family, pairs) in by_family(&pairs, |[row, _]| row.family()) {
            let contrast = Contrast::new(&pairs, CONFIDENCE);
            let faults = contrast.faults(&pairs, tolerance);
            has_regression |= !faults.is_empty();
            let verdict = match contrast.time.and_then(|time| time.interval) {
                _ if !faults.is_empty() => format!("REGRESSION: {}", faults.join(", ")),
                Some([_, high]) if high * (1.0 + tolerance) < 1.0 => "faster".to_owned(),
                Some(_) => "no clear change".to_owned(),
                None => "too few runs to tell".to_owned(),
            };
            table.push([family.to_owned()].into_iter().chain(contrast.cells()).chain([verdict]).collect());
        }
        blocks.extend([Block::Heading(planner.clone()), Block::Table(table)]);
    }
    Ok(Comparison { document: Document { title: "Comparison".to_owned(), blocks }, has_regression })
}

/// How the second of each pair did, against the first.
pub(super) struct Contrast {
    runs: usize,
    only_first: usize,
    only_second: usize,
    time: Option<Estimate>,
    cost: Option<Estimate>,
}

impl Contrast {
    pub(super) fn new(pairs: &[Pair], confidence: f64) -> Self {
        let count = |solved: [bool; 2]| pairs.iter().filter(|pair| is_solved(pair) == solved).count();
        let ratio = |of: fn(&Row) -> Option<f64>| {
            let ratios = pairs.iter().filter_map(|&[first, second]| Some((&first.scene, of(second)? / of(first)?)));
            let scenes = grouped(ratios, |(scene, _)| *scene).into_values();
            geometric_mean(&Vec::from_iter(scenes.map(|ratios| ratios.iter().map(|it| it.1).collect())), confidence)
        };
        Self {
            runs: pairs.len(),
            only_first: count([true, false]),
            only_second: count([false, true]),
            time: ratio(|row| Some(row.solved_in()?.max(LEAST_TIME))),
            cost: ratio(Row::cost),
        }
    }

    /// The runs, those that only the first and only the second solve, and the ratios of time and cost.
    pub(super) fn cells(&self) -> impl Iterator<Item = String> {
        let ratios = [self.time, self.cost].map(|ratio| ratio.map(|it| it.to_string()).unwrap_or_default());
        [self.runs, self.only_first, self.only_second].map(|count| count.to_string()).into_iter().chain(ratios)
    }

    /// Which of the two clearly solves more, is clearly faster, and has clearly cheaper plans.
    pub(super) fn leaders(&self, confidence: f64) -> [Option<usize>; 3] {
        let fewer = self.only_first.min(self.only_second);
        let by_chance = 2.0 * coin_tails(self.only_first + self.only_second).nth(fewer).unwrap_or(1.0);
        let lesser = |ratio: Option<Estimate>| {
            let [low, high] = ratio?.interval?;
            (low > 1.0 || high < 1.0).then_some(usize::from(high < 1.0))
        };
        let solver = (by_chance < 1.0 - confidence).then_some(usize::from(self.only_second > self.only_first));
        [solver, lesser(self.time), lesser(self.cost)]
    }

    /// The ratios of time and cost, which are one where there is none.
    pub(super) fn ratios(&self) -> [f64; 2] {
        [self.time, self.cost].map(|ratio| ratio.map_or(1.0, |it| it.value))
    }

    fn faults(&self, pairs: &[Pair], tolerance: f64) -> Vec<&'static str> {
        let has_grown =
            |ratio: Option<Estimate>| ratio.and_then(|it| it.interval).is_some_and(|[low, _]| low > 1.0 + tolerance);
        let by_chance = coin_tails(self.only_first + self.only_second).nth(self.only_second).unwrap_or(1.0);
        let is_lost =
            |runs: &Vec<&Pair>| runs.len() >= SEEDS_TO_LOSE && runs.iter().all(|it| is_solved(it) == [true, false]);
        let faults = [
            (pairs.iter().any(|[old, new]| new.is_defect() && !old.is_defect()), "a new crash or invalid plan"),
            (
                by_chance < 1.0 - CONFIDENCE || grouped(pairs, |[row, _]| &row.scene).values().any(is_lost),
                "solves fewer",
            ),
            (has_grown(self.time), "slower"),
            (has_grown(self.cost), "longer plans"),
        ];
        faults.into_iter().filter_map(|(is_so, fault)| is_so.then_some(fault)).collect()
    }
}

fn is_solved(pair: &Pair) -> [bool; 2] {
    pair.map(|row| row.solved_in().is_some())
}
