//! The candidate plans of the adaptive algorithm, and the repair of their bindings.
//!
//! When a check fails, just one of the samples that led to it is changed (after Moser and Tardos). Every other check
//! keeps its result, so independent parts of a plan are solved independently.

use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use super::Binding;
use super::binding::{Choices, Verdict};
use crate::streams::knowledge::{Store, View};
use crate::streams::model::Model;
use crate::streams::outcome::Halt;

/// A candidate is dropped after this many repairs in a row that needed no call.
const MAX_IDLE: usize = 40;
/// A candidate is stuck after this many repairs that got it no further.
const STUCK: usize = 3;
/// Each report makes the searches larger, so there are only so many.
const REPORTS_PER_LEVEL: usize = 2;
/// How many earlier outputs a repair looks at before it asks for a new one.
const LOOKS: usize = 8;
/// The share of repairs that ask for a new output at once.
const CURIOSITY: f64 = 0.25;

pub(crate) struct Queue {
    candidates: Vec<Candidate>,
    rng: Xoshiro256PlusPlus,
    pushes: usize,
    reports: usize,
}

struct Candidate {
    binding: Binding,
    /// The most checks that have passed, and the repairs since then.
    record: usize,
    stalled: usize,
    idle: usize,
    is_reported: bool,
    /// The last complete binding, which a search for a cheaper one goes back to.
    incumbent: Option<Choices>,
}

impl Queue {
    pub(crate) fn new() -> Self {
        Self { candidates: Vec::new(), rng: Xoshiro256PlusPlus::seed_from_u64(0), pushes: 0, reports: 0 }
    }

    pub(crate) fn push(&mut self, binding: Binding) {
        self.pushes += 1;
        match self.candidates.iter_mut().find(|known| known.binding.skeleton.signature == binding.skeleton.signature) {
            Some(known) if binding.passed > known.binding.passed => known.binding = binding,
            Some(_) => {}
            None => self.candidates.push(Candidate {
                record: binding.passed,
                binding,
                stalled: 0,
                idle: 0,
                is_reported: false,
                incumbent: None,
            }),
        }
    }

    pub(crate) fn pushes(&self) -> usize {
        self.pushes
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.candidates.is_empty()
    }

    /// Repairs the most promising candidate once, and gives its binding if that is now complete. One that is stuck
    /// is shown to `view`, so that searches can plan around what stops it.
    pub(crate) fn repair(
        &mut self,
        model: &Model,
        store: &mut Store,
        view: &mut View,
    ) -> Result<Option<&Binding>, Halt> {
        let urgency = |Candidate { binding, record, stalled, .. }: &Candidate| {
            (1 + stalled) * (1 + binding.skeleton.checks.len() - record)
        };
        let Some(index) = (0..self.candidates.len()).min_by_key(|&index| urgency(&self.candidates[index])) else {
            return Ok(None);
        };
        let (candidate, calls) = (&mut self.candidates[index], store.calls);
        let is_changed = candidate.change(model, store, &mut self.rng)?;
        candidate.idle = if store.calls > calls { 0 } else { candidate.idle + 1 };
        candidate.stalled += 1;
        if candidate.binding.passed > candidate.record {
            (candidate.record, candidate.stalled, candidate.is_reported) = (candidate.binding.passed, 0, false);
        }
        let is_stuck = candidate.stalled >= STUCK && candidate.binding.passed == candidate.record;
        if is_stuck
            && !candidate.is_reported
            && self.reports / REPORTS_PER_LEVEL < store.level
            && candidate.binding.report(model, view)
        {
            candidate.is_reported = true;
            self.reports += 1;
        }
        if !is_changed || candidate.idle > MAX_IDLE {
            self.candidates.remove(index);
            return Ok(None);
        }
        Ok(Some(&self.candidates[index].binding).filter(|binding| binding.is_complete()))
    }
}

impl Candidate {
    /// Changes one cause of the failure and makes the checks again. Says whether there was anything to change.
    fn change(&mut self, model: &Model, store: &mut Store, rng: &mut Xoshiro256PlusPlus) -> Result<bool, Halt> {
        let binding = &mut self.binding;
        if binding.is_complete() && binding.advance(model, store, 0, false)? == Verdict::Failed {
            // It was a plan, and the bound is now its cost.
            self.incumbent = Some(binding.choices.clone());
        }
        let (failed, checks) = (binding.passed, &binding.skeleton.checks);
        if let Some(incumbent) =
            self.incumbent.as_ref().filter(|_| checks.get(failed).is_some_and(|check| check.stream.is_none()))
        {
            binding.choices.clone_from(incumbent);
        }
        // A complete binding that is not a plan has equal values where the search assumed different ones.
        let causes = checks
            .get(failed)
            .map_or_else(|| (0..failed).collect(), |check| [&check.ancestors[..], &[failed]].concat());
        let options = causes.into_iter().filter_map(|cause| {
            let instance = store.find(&binding.key(model, cause)?)?;
            let has_others = cause != failed && store.instances[instance].outputs.len() > 1;
            let lost =
                checks[cause..failed].iter().filter(|check| check.ancestors.binary_search(&cause).is_ok()).count();
            (has_others || !store.instances[instance].is_exhausted).then_some((
                cause,
                instance,
                1.0 / (1 + lost) as f64,
            ))
        });
        let options: Vec<_> = options.collect();
        let Ok(&(cause, instance, _)) = options.choose_weighted(rng, |option| option.2) else { return Ok(false) };

        let (outputs, is_exhausted) = (store.instances[instance].outputs.len(), store.instances[instance].is_exhausted);
        if cause != failed {
            let is_curious = !is_exhausted && rng.random_bool(CURIOSITY);
            let mut is_found = false;
            for _ in 0..if is_curious { 0 } else { LOOKS.min(outputs) } {
                binding.choices.picks[cause] = Some((instance, rng.random_range(0..outputs)));
                let verdict = binding.advance(model, store, cause, false)?;
                is_found = binding.passed > failed || binding.passed == failed && verdict == Verdict::Unknown;
                if is_found {
                    break;
                }
            }
            if !is_found {
                binding.call(store, cause, instance)?;
            }
        }
        binding.advance(model, store, cause, true)?;
        Ok(true)
    }
}
