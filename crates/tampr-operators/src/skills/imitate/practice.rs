//! Tries lists of rules on the demonstrations' own problems, and edits the best list until no edit improves it.
//!
//! A few demonstrations seldom show why a rule needs its last test. A policy that lacks it goes round in circles when it
//! starts from somewhere else, and the operators can show that without any more demonstrations.

use std::collections::BTreeSet;
use std::sync::Arc;

use ordered_float::OrderedFloat;
use rustc_hash::{FxHashMap, FxHashSet};
use tampr_pddl::Domain;

use super::Demonstration;
use super::evidence::{Draft, Evidence};
use super::program::{Rule, meets_goal};
use super::starts::Start;
use crate::Error;
use crate::world::{State, World};

/// The weights of the prior in the greedy searches. The light ones find the rules with many tests.
const WEIGHTS: [f64; 4] = [1.0, 0.5, 0.25, 0.1];
/// A list pays this times the square root of the starts that it fails from, since even one shows a flaw.
const FAILURE: f64 = 15.0;
/// An edit that makes a list less likely must mend one of about this many of its failures to be tried on the rest.
const SAMPLE: usize = 4;
/// A policy fails if it takes this many times the steps of the longest demonstration.
const PATIENCE: usize = 4;

struct Practice<'a> {
    domain: &'a Domain,
    evidence: &'a Evidence,
    episodes: &'a [Demonstration],
    /// Each state that has been met, and whether it meets its goal if it has one. The first are the starts.
    states: Vec<(Start, Option<bool>)>,
    numbers: FxHashMap<(*const World, State), usize>,
    starts: usize,
    most_steps: usize,
    /// For each rule and state, the state that the rule leads to, if it allows a call there.
    moves: FxHashMap<Draft, FxHashMap<usize, Option<usize>>>,
}

struct Trial {
    list: Vec<Draft>,
    posterior: f64,
    /// The starts from which it never stops, or stops in the wrong state.
    failures: Vec<usize>,
}

/// The best rules that were found, and the share of the starts from which they succeed.
pub(super) fn best_policy(
    domain: &Domain,
    evidence: &Evidence,
    episodes: &[Demonstration],
    starts: Vec<Start>,
) -> Result<(Vec<Rule>, f64), Error> {
    let mut practice = Practice::new(domain, evidence, episodes, starts);
    let mut pool = Vec::from_iter(evidence.simple_rules());
    let lists = WEIGHTS.map(|weight| evidence.cover(weight, &mut pool));
    pool.sort_unstable();
    pool.dedup();
    let (mut ends, mut seen) = (Vec::new(), FxHashSet::default());
    for list in lists {
        let mut next = practice.trial(evidence.posterior(&list), list, None)?;
        while let Some(trial) = next.filter(|trial| seen.insert(trial.list.clone())) {
            next = practice.improve(&trial, &pool)?;
            ends.push(trial);
        }
    }
    let Some(best) = ends.into_iter().max_by(|a, b| a.score().total_cmp(&b.score())) else {
        return Ok(Default::default());
    };
    let rules = best.list.iter().map(|draft| evidence.rule(draft));
    Ok((rules.collect(), 1.0 - best.failures.len() as f64 / practice.starts as f64))
}

impl Trial {
    fn score(&self) -> f64 {
        self.posterior - FAILURE * (self.failures.len() as f64).sqrt()
    }
}

impl<'a> Practice<'a> {
    fn new(domain: &'a Domain, evidence: &'a Evidence, episodes: &'a [Demonstration], more: Vec<Start>) -> Self {
        let (states, numbers, moves) = Default::default();
        let most_steps = PATIENCE * episodes.iter().map(|episode| episode.states.len()).max().unwrap_or(0);
        let mut practice = Self { domain, evidence, episodes, states, numbers, starts: 0, most_steps, moves };
        let shown = episodes.iter().flat_map(|it| it.states.iter().map(|state| (Arc::clone(&it.world), state.clone())));
        for start in shown.chain(more) {
            practice.number(start);
        }
        Self { starts: practice.states.len(), ..practice }
    }

    /// The likeliest list that is one edit away and scores better.
    fn improve(&mut self, best: &Trial, pool: &[Draft]) -> Result<Option<Trial>, Error> {
        let edits = edits(&best.list, pool, self.evidence).into_iter().map(|it| (self.evidence.posterior(&it), it));
        let mut edits = Vec::from_iter(edits.filter(|(posterior, _)| *posterior > best.score()));
        edits.sort_by_cached_key(|it| OrderedFloat(-it.0));
        let sample = best.failures.iter().step_by(best.failures.len().div_ceil(SAMPLE).max(1));
        for (posterior, list) in edits {
            let mut is_promising = posterior > best.posterior;
            for &start in sample.clone() {
                is_promising = is_promising || self.succeeds(&list, start)?;
            }
            if is_promising && let Some(trial) = self.trial(posterior, list, Some(best))? {
                return Ok(Some(trial));
            }
        }
        Ok(None)
    }

    /// Tries a list from every start, unless it turns out no better than a `rival`.
    fn trial(&mut self, posterior: f64, list: Vec<Draft>, rival: Option<&Trial>) -> Result<Option<Trial>, Error> {
        let (bar, hardest) = rival.map_or((f64::NEG_INFINITY, &[][..]), |it| (it.score(), &it.failures));
        let mut trial = Trial { list, posterior, failures: Vec::new() };
        for start in hardest.iter().copied().chain((0..self.starts).filter(|start| !hardest.contains(start))) {
            if !self.succeeds(&trial.list, start)? {
                trial.failures.push(start);
            }
            if trial.score() <= bar {
                return Ok(None);
            }
        }
        Ok(Some(trial))
    }

    fn succeeds(&mut self, list: &[Draft], mut state: usize) -> Result<bool, Error> {
        let mut seen = FxHashSet::default();
        loop {
            let meets_goal = self.states[state].1;
            if meets_goal == Some(true) || !seen.insert(state) || seen.len() > self.most_steps {
                return Ok(meets_goal == Some(true));
            }
            match list.iter().find_map(|draft| self.after(draft, state).transpose()).transpose()? {
                Some(next) => state = next,
                None => return Ok(meets_goal.is_none() && self.is_shown_end(state)),
            }
        }
    }

    /// With no goal, what a demonstration left behind is all that says what it was for.
    fn is_shown_end(&self, number: usize) -> bool {
        let (world, state) = &self.states[number].0;
        self.episodes.iter().any(|it| Arc::ptr_eq(&it.world, world) && it.states.last() == Some(state))
    }

    fn after(&mut self, draft: &Draft, number: usize) -> Result<Option<usize>, Error> {
        if let Some(&known) = self.moves.get(draft).and_then(|moves| moves.get(&number)) {
            return Ok(known);
        }
        let (world, state) = self.states[number].0.clone();
        let call = self.evidence.rule(draft).calls(self.domain, &world, &state, 1)?.pop();
        let next = call.map(|call| world.after(self.domain, &state, &call)).transpose()?.flatten();
        let next = next.map(|next| self.number((world, next)));
        self.moves.entry(draft.clone()).or_default().insert(number, next);
        Ok(next)
    }

    fn number(&mut self, (world, state): Start) -> usize {
        *self.numbers.entry((Arc::as_ptr(&world), state.clone())).or_insert_with(|| {
            let meets_goal = meets_goal(&world, &state);
            self.states.push(((world, state), meets_goal));
            self.states.len() - 1
        })
    }
}

/// The list with one rule added from the pool, dropped, moved or replaced, or with one test added, dropped or replaced.
fn edits(list: &[Draft], pool: &[Draft], evidence: &Evidence) -> Vec<Vec<Draft>> {
    let with =
        |rest: &[Draft], draft: &Draft, at: usize| [&rest[..at], std::slice::from_ref(draft), &rest[at..]].concat();
    let mut edits = Vec::from_iter(pool.iter().flat_map(|draft| (0..=list.len()).map(move |at| with(list, draft, at))));
    for (at, own @ (action, numbers)) in list.iter().enumerate() {
        let rest = [&list[..at], &list[at + 1..]].concat();
        let mut others = Vec::from_iter(pool.iter().filter(|draft| draft.0 == *action).cloned());
        let compatible = Vec::from_iter(evidence.compatible(own));
        for dropped in numbers.iter().map(Some).chain([None]) {
            for added in compatible.iter().copied().map(Some).chain([None]) {
                let kept = numbers.iter().filter(|&number| Some(number) != dropped).copied();
                others.push((*action, Vec::from_iter(BTreeSet::from_iter(kept.chain(added)))));
            }
        }
        edits.extend(others.iter().map(|draft| with(&rest, draft, at)));
        edits.extend((0..=rest.len()).map(|elsewhere| with(&rest, own, elsewhere)));
        edits.push(rest);
    }
    edits
}
