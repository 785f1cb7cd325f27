//! Values for the slots of a skeleton, and the making of its checks.

use crate::Fact;

use super::{Check, Skeleton, Start};
use crate::streams::knowledge::{Key, Store, View};
use crate::streams::model::{Model, Objects, Timing};
use crate::streams::outcome::Halt;

const UNBOUND: usize = usize::MAX;

pub(crate) struct Binding {
    pub(super) skeleton: Skeleton,
    starts: Vec<Start>,
    pub(super) choices: Choices,
    /// The checks before this one have passed.
    pub(super) passed: usize,
}

#[derive(Clone)]
pub(super) struct Choices {
    /// For each slot.
    values: Vec<usize>,
    /// For each check, an instance and which of its outputs is taken.
    pub(super) picks: Vec<Option<(usize, usize)>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Verdict {
    Passed,
    Failed,
    /// It would take a call to find out.
    Unknown,
}

impl Binding {
    pub(super) fn of(skeleton: Skeleton, starts: Vec<Start>) -> Self {
        let values = skeleton.given.iter().map(|value| value.unwrap_or(UNBOUND)).collect();
        Self { choices: Choices { values, picks: vec![None; starts.len()] }, skeleton, starts, passed: 0 }
    }

    /// Makes the checks as the search assumed them, until one fails. Unless `passes_on`, those that need the output of a
    /// fresh call are left out.
    pub(crate) fn begin(&mut self, model: &Model, store: &mut Store, passes_on: bool) -> Result<(), Halt> {
        let mut is_held_back = vec![false; self.starts.len()];
        let mut is_state_bound = is_held_back.clone();
        for index in 0..self.starts.len() {
            let Check { stream, ancestors, .. } = &self.skeleton.checks[index];
            let stream = stream.map(|stream| &model.streams[stream]);
            let has_fluents = self.skeleton.checks[index].has_fluents(model);
            is_state_bound[index] = has_fluents || ancestors.iter().any(|&ancestor| is_state_bound[ancestor]);
            if ancestors.iter().any(|&ancestor| is_held_back[ancestor]) {
                continue;
            }
            let mut may_call = true;
            if let Some(instance) = self.key(model, index).map(|key| store.instance(key)) {
                if let Start::Known(outputs) = &self.starts[index] {
                    let output = store.instances[instance].outputs.iter().position(|known| known == outputs);
                    self.choices.picks[index] = output.map(|output| (instance, output));
                } else if !has_fluents || store.setbacks.contains_key(&instance) {
                    self.call(store, index, instance)?;
                    may_call = false;
                    // A search is never shown what depends on a state, so that is always passed on.
                    is_held_back[index] =
                        !passes_on && !is_state_bound[index] && stream.is_some_and(|stream| stream.outputs > 0);
                }
            }
            if self.check(model, store, index, may_call)? != Verdict::Passed {
                self.blame_states(model, store, index);
                return Ok(());
            }
            self.passed += usize::from(self.passed == index);
        }
        Ok(())
    }

    /// Since a search does not see what a stream with fluents gave, it has to be kept from asking for the same again.
    fn blame_states(&self, model: &Model, store: &mut Store, failed: usize) {
        for &ancestor in &self.skeleton.checks[failed].ancestors {
            let has_fluents = self.skeleton.checks[ancestor].has_fluents(model);
            if let Some((instance, _)) = self.choices.picks[ancestor].filter(|_| has_fluents) {
                store.setbacks.insert(instance, store.level);
            }
        }
    }

    /// Makes the checks from `first` on, as far as they pass.
    pub(super) fn advance(
        &mut self,
        model: &Model,
        store: &mut Store,
        first: usize,
        may_call: bool,
    ) -> Result<Verdict, Halt> {
        self.passed = first;
        while !self.is_complete() {
            match self.check(model, store, self.passed, may_call)? {
                Verdict::Passed => self.passed += 1,
                verdict => return Ok(verdict),
            }
        }
        Ok(Verdict::Passed)
    }

    pub(crate) fn is_complete(&self) -> bool {
        self.passed == self.skeleton.checks.len()
    }

    /// Calls an instance unless it is exhausted, and takes its new output for the check.
    pub(super) fn call(&mut self, store: &mut Store, index: usize, instance: usize) -> Result<(), Halt> {
        let known = store.instances[instance].outputs.len();
        if !store.instances[instance].is_exhausted {
            store.call(instance)?;
        }
        if store.instances[instance].outputs.len() > known {
            self.choices.picks[index] = Some((instance, known));
        }
        Ok(())
    }

    fn check(&mut self, model: &Model, store: &mut Store, index: usize, may_call: bool) -> Result<Verdict, Halt> {
        let verdict = |has_passed| if has_passed { Verdict::Passed } else { Verdict::Failed };
        let Some(stream) = self.skeleton.checks[index].stream else {
            return Ok(self.cost(model, store, may_call)?.map_or(Verdict::Unknown, |cost| verdict(cost < store.bound)));
        };
        let Some(key) = self.key(model, index) else { return Ok(Verdict::Passed) };
        let Some(instance) = (if may_call { Some(store.instance(key)) } else { store.find(&key) }) else {
            return Ok(Verdict::Unknown);
        };
        if may_call && !self.pick(store, index, instance) {
            self.call(store, index, instance)?;
        }
        Ok(match model.streams[stream].timing {
            _ if store.instances[instance].calls() == 0 => Verdict::Unknown,
            Timing::Lazy { expected: false, .. } => verdict(store.instances[instance].outputs.is_empty()),
            _ => verdict(self.pick(store, index, instance)),
        })
    }

    /// Fills the check's slots from the output that it has taken, or else from the latest that fits.
    fn pick(&mut self, store: &Store, index: usize, instance: usize) -> bool {
        let (Check { slots, first_own, .. }, Choices { values, picks }) =
            (&self.skeleton.checks[index], &mut self.choices);
        let outputs = &store.instances[instance].outputs;
        let taken = picks[index].filter(|&(known, _)| known == instance).map(|(_, output)| output);
        let fitting = taken.into_iter().chain((0..outputs.len()).rev()).find(|&output| {
            let pairs = || slots[slots.len() - outputs[output].len()..].iter().zip(&outputs[output]);
            pairs().filter(|(slot, _)| *slot >= first_own).for_each(|(&slot, &value)| values[slot] = value);
            pairs().all(|(&slot, &value)| values[slot] == value)
        });
        picks[index] = fitting.map(|output| (instance, output));
        fitting.is_some()
    }

    /// The instance that a check calls, unless it is a rule or the cost.
    pub(super) fn key(&self, model: &Model, index: usize) -> Option<Key> {
        let Check { stream, slots, state, .. } = &self.skeleton.checks[index];
        let stream = stream.filter(|&stream| !matches!(model.streams[stream].timing, Timing::Rule))?;
        let inputs = slots[..model.streams[stream].inputs].iter().map(|&slot| self.choices.values[slot]).collect();
        Some(Key::new(stream, inputs, state.iter().map(|fact| self.bound(fact))))
    }

    fn bound(&self, fact: &Fact) -> Fact {
        Fact {
            predicate: fact.predicate,
            arguments: fact.arguments.iter().map(|&slot| self.choices.values[slot]).collect(),
        }
    }

    /// The steps, with values for objects.
    pub(crate) fn plan(&self) -> impl Iterator<Item = Fact> {
        self.skeleton.plan.iter().map(|step| self.bound(step))
    }

    /// The cost of the plan, unless that would take a call which may not be made.
    pub(crate) fn cost(&self, model: &Model, store: &mut Store, may_call: bool) -> Result<Option<f64>, Halt> {
        let mut total = Some(0.0);
        for step in self.plan() {
            let cost = model.cost(&step, |function| {
                if may_call { store.number(function).map(Some) } else { Ok(store.known_number(&function)) }
            })?;
            total = total.zip(cost).map(|(total, cost)| total + cost);
        }
        Ok(total)
    }

    /// Shows a view all that a complete binding has certified.
    pub(crate) fn publish(&self, model: &Model, view: &mut View) {
        self.skeleton.checks.iter().for_each(|check| self.show(model, view, check));
    }

    /// Shows a view what led to the failure, if a search could avoid that by changing the state. Says whether so.
    pub(super) fn report(&self, model: &Model, view: &mut View) -> bool {
        let checks = &self.skeleton.checks;
        let is_telling = |check: &&Check| {
            (check.is_lazy(model) || check.has_fluents(model))
                && !check.ancestors.iter().any(|&ancestor| checks[ancestor].has_fluents(model))
        };
        let Some(failed) = checks.get(self.passed).filter(is_telling) else { return false };
        failed.ancestors.iter().for_each(|&ancestor| self.show(model, view, &checks[ancestor]));
        true
    }

    fn show(&self, model: &Model, view: &mut View, check: &Check) {
        if let Some(stream) = check.stream.filter(|_| !check.is_lazy(model)) {
            view.adopt(
                stream,
                &check.slots.iter().map(|&slot| self.choices.values[slot]).collect::<Objects>(),
                check.depth,
            );
        }
    }
}
