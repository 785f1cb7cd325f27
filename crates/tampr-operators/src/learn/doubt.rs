//! How likely an operator is to be wrong about a context that it has not met.
//!
//! The true precondition is some of the literals that every success had. Each failure lacked at least one of those, so
//! it gives a clause. An action works in a new context if the precondition has none of the literals that the context
//! lacks; the chance of that, given the clauses, is estimated from the priors.

use rustc_hash::FxHashMap;

use super::concept::{common, covers};
use super::frame::{Context, literal};
use super::operator::Operator;

/// An action nearly always needs what it deletes.
const NEEDS_DELETED: f64 = 0.95;
/// The least chance that a failure was only bad luck.
const LEAST_NOISE: f64 = 1e-6;
/// The worth of seeing an action work in a new context, where it may have effects that are not yet known. It falls
/// with each success.
const NOVELTY: f64 = 0.2;
const CLAIM: f64 = 0.5;

pub(super) struct Doubt {
    possible: Context,
    /// For each literal, minus the logarithm of the chance that the precondition does not have it.
    weights: Vec<f64>,
    /// The possible literals that a failure lacked, and how often it failed.
    clauses: Vec<(Context, u32)>,
    noise: f64,
    /// The chance that the precondition meets every clause.
    evidence: f64,
    known: FxHashMap<Context, f64>,
}

impl Operator {
    /// What trying the action in a context would teach, from 0 to 1. The operator must be fitted.
    pub(crate) fn worth(&mut self, context: &Context) -> f64 {
        let expects_success = self.cases.iter().any(|case| covers(&case.literals, context));
        let tries = self.tallies.get(context).map_or(0, |tally| tally.changed + tally.unchanged);
        let successes: u32 = self.cases.iter().map(|case| case.yes).sum();
        let novelty = if expects_success { NOVELTY / f64::from(1 + tries) / f64::from(1 + successes) } else { 0.0 };
        let mut doubt = self.doubt.take().unwrap_or_else(|| Doubt::new(self));
        let chance = if tries > 0 && doubt.noise <= LEAST_NOISE { None } else { Some(doubt.chance(context)) };
        self.doubt = Some(doubt);
        let error = match chance {
            None => 0.0,
            // The action presumably works somewhere, and its first success reveals all of its effects.
            Some(chance) if successes == 0 => chance.sqrt(),
            Some(chance) if expects_success => 1.0 - chance,
            Some(chance) => chance,
        };
        (error + novelty).min(1.0)
    }

    /// The least worth of the best try at an action that has never worked. The priors may be far off for it, and it must
    /// not wait for ever behind small doubts about the others.
    pub(crate) fn claim(&self) -> f64 {
        if self.cases.is_empty() { CLAIM / (1 + self.tallies.len()) as f64 } else { 0.0 }
    }
}

impl Doubt {
    fn new(operator: &Operator) -> Self {
        let successes = operator.tallies.iter().filter(|(_, tally)| tally.changed > 0).map(|(context, _)| context);
        let possible = common(successes).unwrap_or_else(|| {
            let mut every = Context::with_capacity(operator.prior.costs.len());
            every.insert_range(..);
            every
        });
        let weight = |chance: f64| -(-chance).ln_1p();
        let mut weights: Vec<f64> = operator.prior.costs.iter().map(|cost| weight((-cost).exp())).collect();
        let changes = operator.scopes[0].rules.iter().flat_map(|rule| &rule.certain);
        changes.filter(|(_, value)| !value).for_each(|&(atom, _)| weights[literal(atom, true)] = weight(NEEDS_DELETED));

        let (yes, no) = operator.cases.iter().fold((0, 0), |(yes, no), case| (yes + case.yes, no + case.no));
        let noise = (f64::from(no) / f64::from(1 + yes + no)).max(LEAST_NOISE);
        let failures = operator.tallies.iter().filter(|(_, tally)| tally.failed > 0);
        let mut all: Vec<(Context, u32)> =
            failures.map(|(context, tally)| (&possible ^ &(&possible & context), tally.failed)).collect();
        all.sort_by_cached_key(|(clause, _)| clause.count_ones(..));
        let mut clauses: Vec<(Context, u32)> = Vec::new();
        for (clause, count) in all.into_iter().filter(|(clause, _)| !clause.is_clear()) {
            // Without noise, a clause says nothing that one within it does not.
            if no > 0 || !clauses.iter().any(|(smaller, _)| smaller.is_subset(&clause)) {
                clauses.push((clause, count));
            }
        }
        let doubt = Self { possible, weights, clauses, noise, evidence: 1.0, known: FxHashMap::default() };
        Self { evidence: doubt.explained(&doubt.possible), ..doubt }
    }

    /// The chance that the precondition holds.
    fn chance(&mut self, context: &Context) -> f64 {
        if let Some(&chance) = self.known.get(context) {
            return chance;
        }
        let untouched = (-self.weight(self.possible.difference(context))).exp();
        let chance = untouched * (self.explained(context) / self.evidence).min(1.0);
        self.known.insert(context.clone(), chance);
        chance
    }

    /// The chance that the precondition meets every clause with literals that are `allowed`. Failures tend to share a
    /// cause, so clauses are merged wherever one literal for both is likelier than one for each.
    fn explained(&self, allowed: &Context) -> f64 {
        let met = |weight: f64, luck: f64| luck - (1.0 - luck) * (-weight).exp_m1();
        // The literals of each, the chance that it is all bad luck, and the chance that it is met.
        let mut groups: Vec<(Context, f64, f64)> = Vec::new();
        for (clause, count) in &self.clauses {
            let (clause, luck) = (clause & allowed, self.noise.powi(*count as i32).max(LEAST_NOISE));
            let alone = met(self.weight(clause.ones()), luck);
            let merged = groups.iter_mut().find_map(|group| {
                let together = met(self.weight(group.0.intersection(&clause)), group.1 * luck);
                (together > group.2 * alone).then_some((group, together))
            });
            match merged {
                Some((group, together)) => *group = (&group.0 & &clause, group.1 * luck, together),
                None => groups.push((clause, luck, alone)),
            }
        }
        groups.iter().map(|(.., chance)| chance).product::<f64>().max(f64::MIN_POSITIVE)
    }

    fn weight(&self, literals: impl Iterator<Item = usize>) -> f64 {
        literals.map(|literal| self.weights[literal]).sum()
    }
}
