//! The objects and facts up to a level of complexity, with where each came from.
//!
//! However much has been sampled, a search sees only this much of it, and so stays small. A view numbers its objects
//! in its own way. A clone can be filled with placeholders, and is thrown away after one search.

use crate::{Atom, Budget, Domain, Fact, Grounder};
use rustc_hash::FxHashMap;

use super::{Key, Store};
use crate::streams::model::{Model, Objects, Timing};
use crate::streams::outcome::Halt;

/// About what a fact or an instance of a stream holds here and in the grounders.
const BYTES_PER_ITEM: usize = 128;

#[derive(Clone)]
pub(crate) struct View<'m> {
    model: &'m Model,
    budget: &'m Budget<'m>,
    /// Has the facts, and finds the instances of streams whose domains hold.
    pub(crate) joins: Grounder<'m>,
    /// How many of those instances have been taken.
    joined: usize,
    pub(crate) objects: Vec<Object>,
    /// By value.
    numbers: FxHashMap<usize, usize>,
    /// For each fact.
    origins: Vec<Origin>,
    pub(crate) productions: Vec<Production>,
    /// The instances that may have more to give.
    open: Vec<Candidate>,
}

#[derive(Clone, Copy)]
pub(crate) struct Object {
    /// A placeholder has none.
    pub(crate) value: Option<usize>,
    /// The production that first gave it, unless it is initial or wild.
    pub(crate) source: Option<usize>,
}

#[derive(Clone, Copy)]
pub(crate) struct Origin {
    level: usize,
    pub(crate) source: Option<usize>,
    /// Whether it is certified, and not just hoped for.
    pub(crate) is_real: bool,
}

/// One output of one instance of a stream.
#[derive(Clone)]
pub(crate) struct Production {
    pub(crate) stream: usize,
    /// The inputs, then the outputs.
    pub(crate) objects: Objects,
    pub(crate) is_real: bool,
}

#[derive(Clone)]
struct Candidate {
    stream: usize,
    inputs: Objects,
    /// The level of its first call that the view does not have, and the number of that call.
    level: usize,
    call: usize,
    is_real: bool,
}

impl<'m> View<'m> {
    pub(crate) fn new(model: &'m Model, budget: &'m Budget<'m>) -> Self {
        let mut view = Self {
            model,
            budget,
            joins: Grounder::new(&model.joins, crate::Problem::new(&model.joins)),
            joined: 0,
            objects: Vec::new(),
            numbers: FxHashMap::default(),
            origins: Vec::new(),
            productions: Vec::new(),
            open: Vec::new(),
        };
        (0..model.problem.objects.len()).for_each(|value| _ = view.add_object(Some(value), None));
        model
            .problem
            .initial
            .iter()
            .for_each(|fact| view.add_fact(fact, Origin { level: 0, source: None, is_real: true }));
        view
    }

    /// Takes in the calls up to `level`, after making those of eager streams.
    pub(crate) fn reveal(&mut self, store: &mut Store, level: usize) -> Result<(), Halt> {
        self.sweep(|view, candidate| {
            let stream = &view.model.streams[candidate.stream];
            let is_eager = matches!(stream.timing, Timing::Eager | Timing::Always);
            while stream.fluents.is_empty() && (candidate.level <= level || matches!(stream.timing, Timing::Always)) {
                let Some(key) = view.key(candidate.stream, &candidate.inputs) else { break };
                let Some(instance) = (if is_eager { Some(store.instance(key)) } else { store.find(&key) }) else {
                    break;
                };
                if candidate.call == store.instances[instance].calls() {
                    if !is_eager {
                        break;
                    }
                    store.call(instance)?;
                }
                view.take_call(store, instance, candidate);
                if store.instances[instance].is_exhausted && candidate.call == store.instances[instance].calls() {
                    return Ok(false);
                }
            }
            Ok(true)
        })
    }

    fn take_call(&mut self, store: &Store, instance: usize, candidate: &mut Candidate) {
        let (outputs, wild_facts) = store.batch(instance, candidate.call);
        for values in outputs {
            let outputs = values.iter().copied().map(Some);
            self.produce(candidate.stream, candidate.inputs.clone(), outputs, candidate.level, true);
        }
        for Fact { predicate, arguments } in wild_facts {
            let arguments = arguments.iter().map(|&value| self.add_object(Some(value), None)).collect();
            self.add_fact(
                &Fact { predicate: *predicate, arguments },
                Origin { level: candidate.level, source: None, is_real: true },
            );
        }
        candidate.call += 1;
        candidate.level += 1;
    }

    /// Assumes that the next call of each instance succeeds, up to `level`. Says whether any lies beyond that.
    pub(crate) fn imagine(&mut self, level: usize) -> Result<bool, Halt> {
        self.sweep(|view, candidate| {
            if candidate.level <= level {
                let outputs = std::iter::repeat_n(None, view.model.streams[candidate.stream].outputs);
                view.produce(candidate.stream, candidate.inputs.clone(), outputs, candidate.level, false);
            }
            Ok(candidate.level > level)
        })?;
        Ok(!self.open.is_empty())
    }

    /// Calls each instance that waits for a plan to need it, up to the store's level.
    pub(crate) fn call_waiting(&self, store: &mut Store) -> Result<(), Halt> {
        let level = store.level;
        let waiting = self.open.iter().filter(|candidate| candidate.level <= level);
        for candidate in waiting.filter(|candidate| self.model.streams[candidate.stream].fluents.is_empty()) {
            let instance = self.key(candidate.stream, &candidate.inputs).map(|key| store.instance(key));
            if let Some(instance) = instance.filter(|&instance| !store.instances[instance].is_exhausted) {
                store.call(instance)?;
            }
        }
        Ok(())
    }

    /// Takes in one result of a stream, whatever the level of its call. `values` are its inputs, then its outputs.
    pub(crate) fn adopt(&mut self, stream: usize, values: &[usize], level: usize) {
        let (inputs, outputs) = values.split_at(self.model.streams[stream].inputs);
        let inputs = inputs.iter().map(|&value| self.add_object(Some(value), None)).collect();
        self.produce(stream, inputs, outputs.iter().copied().map(Some), level, true);
    }

    /// Visits the open instances and all that they lead to, and keeps those for which `visit` says so. Rules are applied.
    fn sweep(&mut self, mut visit: impl FnMut(&mut Self, &mut Candidate) -> Result<bool, Halt>) -> Result<(), Halt> {
        let mut due = std::mem::take(&mut self.open);
        loop {
            self.joins.advance(self.budget)?;
            while let Some(Fact { predicate: stream, arguments }) = self.joins.instance(self.joined) {
                self.joined += 1;
                self.budget.step(|| BYTES_PER_ITEM * (self.joined + self.origins.len()))?;
                let origins =
                    self.model.streams[stream].domain.iter().filter_map(|atom| self.origin(&atom.bind(&arguments)));
                let (level, is_real) = origins
                    .fold((0, true), |(level, is_real), origin| (origin.level.max(level), is_real && origin.is_real));
                due.push(Candidate {
                    stream,
                    inputs: Objects::from_slice(&arguments),
                    level: level + 1,
                    call: 0,
                    is_real,
                });
            }
            if due.is_empty() {
                return Ok(());
            }
            for mut candidate in due.drain(..) {
                self.budget.step(|| BYTES_PER_ITEM * (self.joined + self.origins.len()))?;
                if matches!(self.model.streams[candidate.stream].timing, Timing::Rule) {
                    self.produce(candidate.stream, candidate.inputs, [], candidate.level - 1, candidate.is_real);
                } else if visit(self, &mut candidate)? {
                    self.open.push(candidate);
                }
            }
        }
    }

    fn produce(
        &mut self,
        stream: usize,
        mut objects: Objects,
        outputs: impl IntoIterator<Item = Option<usize>>,
        level: usize,
        is_real: bool,
    ) {
        let (model, source) = (self.model, Some(self.productions.len()));
        objects.extend(outputs.into_iter().map(|value| self.add_object(value, source)));
        for atom in &model.streams[stream].certified {
            self.add_fact(&atom.bind(&objects), Origin { level, source, is_real });
        }
        self.productions.push(Production { stream, objects, is_real });
    }

    fn add_object(&mut self, value: Option<usize>, source: Option<usize>) -> usize {
        let next = self.objects.len();
        let number = value.map_or(next, |value| *self.numbers.entry(value).or_insert(next));
        if number == next {
            self.objects.push(Object { value, source });
            self.joins.add_object(Domain::OBJECT);
        }
        number
    }

    fn add_fact(&mut self, fact: &Fact, origin: Origin) {
        if self.joins.add_fact(fact) {
            self.origins.push(origin);
        }
    }

    pub(crate) fn facts(&self) -> usize {
        self.origins.len()
    }

    pub(crate) fn origin(&self, fact: &Fact) -> Option<Origin> {
        self.joins.number(fact).map(|number| self.origins[number])
    }

    /// Whether all of these facts are real, unless one is not even hoped for.
    pub(crate) fn are_real(&self, atoms: &[Atom], objects: &[usize]) -> Option<bool> {
        atoms.iter().try_fold(true, |are_real, atom| Some(self.origin(&atom.bind(objects))?.is_real && are_real))
    }

    /// The objects that have these values, if the view has them all.
    pub(crate) fn objects_of<T: FromIterator<usize>>(&self, values: &[usize]) -> Option<T> {
        values.iter().map(|value| self.numbers.get(value).copied()).collect()
    }

    /// The values of these objects, if none is a placeholder.
    pub(crate) fn values_of<T: FromIterator<usize>>(&self, objects: &[usize]) -> Option<T> {
        objects.iter().map(|&object| self.objects[object].value).collect()
    }

    /// The fact with values for its objects, if none is a placeholder.
    pub(crate) fn fact_of_values(&self, fact: &Fact) -> Option<Fact> {
        Some(Fact { predicate: fact.predicate, arguments: self.values_of(&fact.arguments)? })
    }

    /// The key of an instance without fluents, if no input is a placeholder.
    pub(crate) fn key(&self, stream: usize, inputs: &[usize]) -> Option<Key> {
        Some(Key::new(stream, self.values_of(inputs)?, []))
    }
}
