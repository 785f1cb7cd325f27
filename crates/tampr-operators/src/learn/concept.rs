//! Finds when something happens: a few conjunctions of literals, each with a frequency.
//!
//! The world is taken to be deterministic until one context has had both results. Until then the conjunctions separate
//! the examples exactly. From then on a literal, or a split, must gain more likelihood than its prior costs.

use super::frame::{Context, literal};
use super::prior::Prior;

/// A concept is split no deeper than this.
const MAX_SPLITS: usize = 4;

/// How often the thing happened in a context, and how often not. No two examples share a context.
#[derive(Clone, Copy)]
pub(super) struct Example<'a> {
    pub(super) context: &'a Context,
    pub(super) yes: u32,
    pub(super) no: u32,
}

/// A conjunction, and the counts of the examples that it covers.
#[derive(Clone)]
pub(super) struct Case {
    pub(super) literals: Vec<usize>,
    pub(super) yes: u32,
    pub(super) no: u32,
}

/// Cases that between them cover every `yes`. They overlap only if none covers a `no`.
pub(super) fn fit(examples: &[Example], prior: &Prior) -> Vec<Case> {
    let fitter = Fitter { prior, is_chancy: examples.iter().any(|example| example.yes > 0 && example.no > 0) };
    let mut cases = fitter.cases(examples, MAX_SPLITS);
    let is_exact = cases.iter().all(|case| case.no == 0);
    for case in &mut cases {
        if is_exact {
            fitter.prune(case, examples);
        }
        case.literals.sort_unstable();
        case.literals.dedup();
    }
    cases
}

pub(super) fn covers(literals: &[usize], context: &Context) -> bool {
    literals.iter().all(|&literal| context.contains(literal))
}

/// The literals that every one of the contexts has, unless there is no context.
pub(super) fn common<'a>(mut contexts: impl Iterator<Item = &'a Context>) -> Option<Context> {
    let mut common = contexts.next()?.clone();
    contexts.for_each(|context| common.intersect_with(context));
    Some(common)
}

struct Fitter<'a> {
    prior: &'a Prior,
    is_chancy: bool,
}

impl Fitter<'_> {
    fn cases(&self, examples: &[Example], splits: usize) -> Vec<Case> {
        let Some(whole) = self.conjunction(examples) else { return Vec::new() };
        let feature = (whole.no > 0 && splits > 0).then(|| self.best_split(examples)).flatten();
        let Some(feature) = feature else { return vec![whole] };
        let side = |value| {
            let mut cases = self.cases(&having(examples, literal(feature, value)), splits - 1);
            cases.iter_mut().for_each(|case| case.literals.push(literal(feature, value)));
            cases
        };
        let (parts, whole) = ([side(true), side(false)].concat(), vec![whole]);
        if !self.is_chancy || self.score(&parts) > self.score(&whole) { parts } else { whole }
    }

    /// One case for every `yes`: what is presumed of them all, and then whatever rules out most for its cost.
    fn conjunction(&self, examples: &[Example]) -> Option<Case> {
        let possible = common(positives(examples))?;
        let mut literals: Vec<usize> = possible.intersection(&self.prior.presumed).collect();
        let yes = examples.iter().map(|example| example.yes).sum();
        let mut wrong: Vec<&Example> = examples.iter().filter(|example| example.no > 0).collect();
        loop {
            wrong.retain(|example| covers(&literals, example.context));
            let no = wrong.iter().map(|example| example.no).sum();
            let mut ruled_out = vec![0; possible.len()];
            for example in &wrong {
                // A deterministic failure says no more for being repeated.
                let weight = if self.is_chancy { example.no } else { 1 };
                possible.difference(example.context).for_each(|literal| ruled_out[literal] += weight);
            }
            let gain = |literal: usize| match self.is_chancy {
                true => likelihood(yes, no - ruled_out[literal]) - likelihood(yes, no) - self.prior.costs[literal],
                false => f64::from(ruled_out[literal]) / self.prior.costs[literal],
            };
            match best(possible.ones().filter(|&literal| ruled_out[literal] > 0), gain) {
                Some((literal, gain)) if gain > 0.0 => literals.push(literal),
                _ => return Some(Case { literals, yes, no }),
            }
        }
    }

    /// The feature that would leave the purest cases, if each were as narrow as it can be.
    fn best_split(&self, examples: &[Example]) -> Option<usize> {
        let possible = common(positives(examples))?;
        let close: Vec<Example> = examples.iter().filter(|it| possible.is_subset(it.context)).copied().collect();
        let side = |literal: usize| {
            let side = having(&close, literal);
            let Some(narrowest) = common(positives(&side)) else { return 0.0 };
            let covered = side.iter().filter(|example| narrowest.is_subset(example.context));
            let (yes, no) = covered.fold((0, 0), |(yes, no), example| (yes + example.yes, no + example.no));
            likelihood(yes, no)
        };
        let both = |feature: usize| [true, false].map(|value| literal(feature, value));
        let varying = (0..possible.len() / 2).filter(|&feature| !both(feature).iter().any(|&it| possible.contains(it)));
        let worth = |feature: usize| {
            let [first, second] = both(feature);
            side(first) + side(second) - self.prior.costs[first].min(self.prior.costs[second])
        };
        best(varying, worth).map(|(feature, _)| feature)
    }

    /// Drops the literals, dearest first, that rule out nothing which the rest let in.
    fn prune(&self, case: &mut Case, examples: &[Example]) {
        case.literals.sort_by(|&first, &second| self.prior.costs[first].total_cmp(&self.prior.costs[second]));
        for place in (0..case.literals.len()).rev() {
            let literal = case.literals.remove(place);
            let lets_in = |example: &Example| example.no > 0 && covers(&case.literals, example.context);
            if self.prior.presumed.contains(literal) || examples.iter().any(lets_in) {
                case.literals.insert(place, literal);
            }
        }
    }

    fn score(&self, cases: &[Case]) -> f64 {
        let cost = |case: &Case| case.literals.iter().map(|&literal| self.prior.costs[literal]).sum::<f64>();
        cases.iter().map(|case| likelihood(case.yes, case.no) - cost(case)).sum()
    }
}

/// The log-likelihood of some counts at their own frequency, less the price of stating that frequency.
fn likelihood(yes: u32, no: u32) -> f64 {
    let (yes, no, all) = (f64::from(yes), f64::from(no), f64::from(yes + no));
    if no == 0.0 { 0.0 } else { yes * (yes / all).ln() + no * (no / all).ln() - all.ln() / 2.0 }
}

fn positives<'a>(examples: &[Example<'a>]) -> impl Iterator<Item = &'a Context> {
    examples.iter().filter(|example| example.yes > 0).map(|example| example.context)
}

fn having<'a>(examples: &[Example<'a>], literal: usize) -> Vec<Example<'a>> {
    examples.iter().filter(|example| example.context.contains(literal)).copied().collect()
}

/// The item of most worth. Ties go to the first.
fn best(items: impl Iterator<Item = usize>, worth: impl Fn(usize) -> f64) -> Option<(usize, f64)> {
    items.map(|item| (item, worth(item))).reduce(|best, next| if next.1 > best.1 { next } else { best })
}
