//! Learns sequences from solved plans, and keeps those that make other problems quicker to solve.

use rand::SeedableRng;
use rustc_hash::FxHashMap;
use tampr_pddl::{Problem, Solution, Step};

use super::lift::{Pattern, Trace};
use super::{EFFORT, PREFERRED_EFFORT, Skills};
use crate::{Error, Rng};

/// New skills are kept only if they cut the work on the held-out problems by this factor.
const LEAST_SPEEDUP: f64 = 2.0;
const MAX_CANDIDATES: usize = 8;
/// Grounding an operator takes about as long as its share of estimating this many states.
const GROUNDING: usize = 100;

/// A sequence of skills with an operator of its own. [`Skills::register_sequence`] takes it back after it is stored.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LearnedSkill {
    /// The names of its parts, joined.
    pub name: String,
    /// A PDDL `(:action …)`.
    pub operator: String,
    /// The skills that it runs, over the operator's parameters.
    pub calls: Vec<Step>,
}

/// What [`Skills::learn`] found.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Lesson {
    /// The skills that were added, each after those that it calls. There are none if they did not pay.
    pub kept: Vec<LearnedSkill>,
    /// The skills that were tried and dropped.
    pub dropped: Vec<LearnedSkill>,
    /// The skills that plans now try first. See [`Skills::prefer`].
    pub preferred: Vec<String>,
    /// The work of planning for the held-out problems before, over that with the best set that was tried. Work is a
    /// count of ground operators and of states, so that the same problems give the same lesson.
    pub speedup: f64,
}

impl Skills {
    /// Solves the `training` problems, and makes a skill of the commonest pair of steps, again and again. If some set
    /// of old and new skills solves the `held_out` problems with half the work, plans try that set first from now on.
    pub fn learn(&mut self, training: &[Problem], held_out: &[Problem]) -> Result<Lesson, Error> {
        training.iter().chain(held_out).try_for_each(|problem| problem.check(&self.domain)).map_err(Error::Input)?;
        let solved = |problem: &Problem| {
            let problem = self.with_goal_facts(problem);
            let solution = self.attempts().iter().find_map(|(domain, effort)| self.attempt(domain, &problem, *effort));
            Some((problem, work(&solution?)))
        };
        let (problems, works): (Vec<Problem>, Vec<usize>) = held_out.iter().filter_map(solved).unzip();
        if problems.is_empty() {
            return Err(Error::Input(format!(
                "no held-out problem was solved within {EFFORT} states, to compare with"
            )));
        }
        let (known, before) = (self.bodies.len(), works.iter().sum::<usize>());
        let found = self.propose(training).map(|(candidates, sets)| {
            let mut judge = Judge { skills: self, problems: &problems, limit: 4 * before, known: FxHashMap::default() };
            let best = sets.into_iter().filter_map(|set| judge.slimmed(set)).min_by_key(|(work, _)| *work);
            let names =
                |set: Vec<usize>| set.into_iter().map(|skill| self.domain.actions[skill].name.clone()).collect();
            (candidates, best.map_or((0.0, Vec::new()), |(work, set)| (before as f64 / work as f64, names(set))))
        });
        self.domain.actions.truncate(known);
        self.bodies.truncate(known);
        self.attempts.take();

        let (candidates, (speedup, mut preferred)) = found?;
        preferred.retain(|_| speedup >= LEAST_SPEEDUP);
        let mut needed: Vec<String> = preferred.clone();
        for skill in candidates.iter().rev() {
            if needed.contains(&skill.name) {
                needed.extend(skill.calls.iter().map(|call| call.action.clone()));
            }
        }
        let (kept, dropped): (Vec<_>, Vec<_>) = candidates.into_iter().partition(|skill| needed.contains(&skill.name));
        kept.iter().try_for_each(|skill| self.register_sequence(&skill.operator, &skill.calls))?;
        if !preferred.is_empty() {
            self.prefer(&preferred)?;
        }
        let preferred = self.preferred.iter().map(|&skill| self.domain.actions[skill].name.clone()).collect();
        Ok(Lesson { kept, dropped, preferred, speedup })
    }

    /// Adds the candidates. With them come the skills that the plans use after each has been written into them.
    fn propose(&mut self, training: &[Problem]) -> Result<(Vec<LearnedSkill>, Vec<Vec<usize>>), Error> {
        let traces = training.iter().filter_map(|problem| Trace::new(self, problem).transpose());
        let (mut traces, mut rng) = (traces.collect::<Result<Vec<_>, _>>()?, Rng::seed_from_u64(0));
        let (mut candidates, mut sets) = (Vec::new(), Vec::new());
        while let Some(pattern) = Pattern::commonest(&traces).filter(|_| candidates.len() < MAX_CANDIDATES) {
            // A pair with too many parameters to learn about would be too costly to ground as well.
            let Ok(skill) = pattern.lift(self, &traces, &mut rng) else { break };
            if self.register_sequence(&skill.operator, &skill.calls).is_err() {
                break;
            }
            traces.iter_mut().for_each(|trace| trace.rewrite(&pattern, self.bodies.len() - 1));
            let is_used = |skill: &usize| traces.iter().flat_map(|it| &it.moves).any(|(call, _)| call.action == *skill);
            sets.push((0..self.bodies.len()).filter(is_used).collect());
            candidates.push(skill);
        }
        Ok((candidates, sets))
    }
}

/// Measures sets of skills on the held-out problems.
struct Judge<'a> {
    skills: &'a Skills,
    problems: &'a [Problem],
    /// A set is given up once it has taken this much work.
    limit: usize,
    known: FxHashMap<Vec<usize>, Option<usize>>,
}

impl Judge<'_> {
    /// Drops one skill after another for as long as that lessens the work.
    fn slimmed(&mut self, mut set: Vec<usize>) -> Option<(usize, Vec<usize>)> {
        let mut least = self.work(&set).unwrap_or(usize::MAX);
        loop {
            let smaller = (0..set.len()).map(|dropped| [&set[..dropped], &set[dropped + 1..]].concat());
            match smaller.filter_map(|smaller| Some((self.work(&smaller)?, smaller))).min() {
                Some((work, smaller)) if work <= least => (least, set) = (work, smaller),
                _ => return (least < usize::MAX).then_some((least, set)),
            }
        }
    }

    /// There is none unless the set solves every problem by itself.
    fn work(&mut self, set: &[usize]) -> Option<usize> {
        *self.known.entry(set.to_vec()).or_insert_with(|| {
            let domain = self.skills.only(set);
            self.problems.iter().try_fold(0, |total, problem| {
                let total = total + work(&self.skills.attempt(&domain, problem, PREFERRED_EFFORT)?);
                (total <= self.limit).then_some(total)
            })
        })
    }
}

fn work(Solution { statistics, plan, .. }: &Solution) -> usize {
    // Even a plan that takes no search must be written out and checked.
    (1 + statistics.operators + plan.steps.len()) * GROUNDING + statistics.operators * statistics.evaluations
}
