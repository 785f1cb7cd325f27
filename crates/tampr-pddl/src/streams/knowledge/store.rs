//! Calls the user's procedures, and remembers all that they give. Here every object is the number of a value.

use std::collections::BTreeMap;
use std::hash::BuildHasher;

use crate::{Budget, Fact, Role};
use hashbrown::HashTable;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use super::Values;
use crate::streams::model::{Model, Objects, Timing, checked_cost};
use crate::streams::outcome::Halt;
use crate::streams::procedure::Procedure;
use crate::streams::{Batch, Batches, Error, Failure, Tuple};

/// About what the record of one call holds.
const BYTES_PER_CALL: usize = 256;

pub(crate) struct Store<'m, 'p> {
    model: &'m Model,
    budget: &'m Budget<'m>,
    pub(crate) values: Values,
    streams: Vec<Procedure<'p>>,
    functions: Vec<Procedure<'p>>,
    pub(crate) instances: Vec<Instance<'p>>,
    table: HashTable<usize>,
    /// By instance and call.
    wild_facts: FxHashMap<(usize, usize), Vec<Fact>>,
    /// Wild facts of predicates that nothing else mentions.
    other_facts: Vec<Tuple>,
    numbers: FxHashMap<Fact, f64>,
    pub(crate) calls: usize,
    /// The instances of lazy tests and of streams with fluents that have let a plan down, each with the level then.
    pub(crate) setbacks: BTreeMap<usize, usize>,
    /// The level of complexity that planning has reached.
    pub(crate) level: usize,
    /// A plan must cost less than this.
    pub(crate) bound: f64,
}

/// A stream with its inputs, and with the state that it is called for if it has fluents.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Key {
    pub(crate) stream: usize,
    pub(crate) inputs: Objects,
    state: Box<[Fact]>,
}

impl Key {
    pub(crate) fn new(stream: usize, inputs: Objects, state: impl IntoIterator<Item = Fact>) -> Self {
        let mut state: Box<[Fact]> = state.into_iter().collect();
        state.sort_unstable();
        Self { stream, inputs, state }
    }

    pub(crate) fn state(&self) -> &[Fact] {
        &self.state
    }
}

pub(crate) struct Instance<'p> {
    pub(crate) key: Key,
    batches: Option<Batches<'p>>,
    pub(crate) is_exhausted: bool,
    pub(crate) outputs: Vec<Objects>,
    /// How many outputs there were after each call.
    ends: SmallVec<[u32; 4]>,
}

impl Instance<'_> {
    pub(crate) fn calls(&self) -> usize {
        self.ends.len()
    }
}

impl<'m, 'p> Store<'m, 'p> {
    pub(crate) fn new(
        model: &'m Model,
        values: Values,
        mut procedures: BTreeMap<String, Procedure<'p>>,
        budget: &'m Budget<'m>,
    ) -> Result<Self, Error> {
        let mut take = |name: &str, is_needed: bool, is_given: fn(&Procedure) -> bool| {
            let procedure =
                if is_needed { procedures.remove(name).filter(is_given) } else { Some(Procedure::default()) };
            procedure.ok_or_else(|| Error::Problem(format!("`{name}` has no procedure of its kind")))
        };
        let streams = model.streams.iter();
        let streams = streams
            .map(|stream| take(&stream.name, !matches!(stream.timing, Timing::Rule), |given| given.start.is_some()));
        let streams = streams.collect::<Result<_, _>>()?;
        let functions = model.domain.functions.iter().zip(&model.functions);
        let functions = functions
            .map(|(function, domain)| take(&function.name, domain.is_some(), |given| given.evaluate.is_some()));
        Ok(Self {
            model,
            budget,
            values,
            streams,
            functions: functions.collect::<Result<_, _>>()?,
            instances: Vec::new(),
            table: HashTable::new(),
            wild_facts: FxHashMap::default(),
            other_facts: Vec::new(),
            numbers: model.numbers.clone(),
            calls: 0,
            setbacks: BTreeMap::new(),
            level: 0,
            bound: f64::INFINITY,
        })
    }

    pub(crate) fn find(&self, key: &Key) -> Option<usize> {
        self.table.find(FxBuildHasher.hash_one(key), |&known| self.instances[known].key == *key).copied()
    }

    /// The number of the instance, which is made if it is new.
    pub(crate) fn instance(&mut self, key: Key) -> usize {
        self.find(&key).unwrap_or_else(|| {
            let number = self.instances.len();
            self.instances.push(Instance {
                key,
                batches: None,
                is_exhausted: false,
                outputs: Vec::new(),
                ends: SmallVec::new(),
            });
            let hash = |&known: &usize| FxBuildHasher.hash_one(&self.instances[known].key);
            *self.table.insert_unique(hash(&number), number, hash).get()
        })
    }

    /// Asks an instance that is not exhausted for its next batch.
    pub(crate) fn call(&mut self, number: usize) -> Result<(), Halt> {
        self.count_call()?;
        let Instance { key, batches, .. } = &mut self.instances[number];
        let (model, stream) = (self.model, &self.model.streams[key.stream]);
        let failed = |source: Failure| Error::Procedure { name: stream.name.clone(), source };
        if let (None, Some(start)) = (&batches, &mut self.streams[key.stream].start) {
            let name = |fact: &Fact| &model.domain.predicates[fact.predicate].name;
            let state: Vec<Tuple> =
                key.state.iter().map(|fact| self.values.tuple(name(fact), &fact.arguments)).collect();
            *batches = Some(start(&self.values.all(&key.inputs), &state).map_err(failed)?);
        }
        let batch = batches.as_mut().and_then(Iterator::next).transpose().map_err(failed)?;
        let is_last = batch.is_none() || batches.as_ref().is_some_and(|batches| batches.size_hint().1 == Some(0));
        let Batch { outputs, facts } = batch.unwrap_or_default();
        for tuple in facts {
            self.add_wild_fact(number, tuple)?;
        }
        match stream.timing {
            Timing::Lazy { expected, .. } if outputs.is_empty() == expected => self.setbacks.insert(number, self.level),
            _ if !stream.fluents.is_empty() && outputs.is_empty() => self.setbacks.insert(number, self.level),
            _ => self.setbacks.remove(&number),
        };
        let instance = &mut self.instances[number];
        for output in outputs {
            if output.len() != stream.outputs {
                let (name, expected, found) = (&stream.name, stream.outputs, output.len());
                return Err(
                    Error::Problem(format!("`{name}` has {expected} outputs, but its procedure gave {found}")).into()
                );
            }
            instance.outputs.push(output.iter().map(|value| self.values.number(value)).collect());
        }
        instance.ends.push(instance.outputs.len() as u32);
        let has_passed = stream.outputs == 0 && !instance.outputs.is_empty();
        // A plan may rely on the failure of such a test, so that must be final.
        let is_settled = matches!(stream.timing, Timing::Always | Timing::Lazy { expected: false, .. });
        if is_last || has_passed || is_settled {
            (instance.is_exhausted, instance.batches) = (true, None);
        }
        Ok(())
    }

    /// Whether searches must take an instance to let a plan down. One that could do better is tried at each new level.
    pub(crate) fn is_withheld(&self, number: usize) -> bool {
        let Instance { key, is_exhausted, outputs, .. } = &self.instances[number];
        let is_final = *is_exhausted && (outputs.is_empty() || self.model.streams[key.stream].fluents.is_empty());
        self.setbacks.get(&number).is_some_and(|&level| is_final || level == self.level)
    }

    /// Whether a higher level would let an instance be called again after a setback.
    pub(crate) fn has_retries(&self) -> bool {
        self.setbacks.iter().any(|(&number, &level)| level == self.level && !self.instances[number].is_exhausted)
    }

    /// Whether an instance with fluents is withheld although what it gave might serve another plan.
    pub(crate) fn has_unproved_setbacks(&self) -> bool {
        let mut instances = self.setbacks.keys().map(|&number| &self.instances[number]);
        instances.any(|Instance { key, outputs, .. }| {
            !outputs.is_empty() && !self.model.streams[key.stream].fluents.is_empty()
        })
    }

    pub(crate) fn setbacks_at_level(&self) -> usize {
        self.setbacks.values().filter(|&&level| level == self.level).count()
    }

    fn count_call(&mut self) -> Result<(), Halt> {
        self.budget.check(BYTES_PER_CALL * (self.calls + self.values.len()))?;
        self.calls += 1;
        Ok(())
    }

    fn add_wild_fact(&mut self, instance: usize, tuple: Tuple) -> Result<(), Error> {
        let Some(predicate) = self.model.domain.predicate_named(&tuple.name.to_lowercase()) else {
            self.other_facts.push(tuple);
            return Ok(());
        };
        let arity = self.model.domain.predicates[predicate].parameters.len();
        if self.model.roles[predicate] != Role::Static || arity != tuple.values.len() {
            let name = &self.model.streams[self.instances[instance].key.stream].name;
            return Err(Error::Problem(format!(
                "`{name}` gave {tuple}, but that must be static, with {arity} arguments"
            )));
        }
        let arguments = tuple.values.iter().map(|value| self.values.number(value)).collect();
        self.wild_facts
            .entry((instance, self.instances[instance].calls()))
            .or_default()
            .push(Fact { predicate, arguments });
        Ok(())
    }

    /// The outputs and the wild facts of one call.
    pub(crate) fn batch(&self, instance: usize, call: usize) -> (&[Objects], &[Fact]) {
        let Instance { outputs, ends, .. } = &self.instances[instance];
        let start = call.checked_sub(1).map_or(0, |earlier| ends[earlier]);
        let facts = self.wild_facts.get(&(instance, call)).map_or(&[][..], Vec::as_slice);
        (&outputs[start as usize..ends[call] as usize], facts)
    }

    /// The value of a function, which is called if need be. It is infinite where there is none.
    pub(crate) fn number(&mut self, fact: Fact) -> Result<f64, Halt> {
        if let Some(number) = self.known_number(&fact) {
            return Ok(number);
        }
        self.count_call()?;
        let (name, values) = (&self.model.domain.functions[fact.predicate].name, self.values.all(&fact.arguments));
        let number =
            self.functions[fact.predicate].evaluate.as_mut().map_or(Ok(f64::INFINITY), |evaluate| evaluate(&values));
        let number = number.map_err(|source| Error::Procedure { name: name.clone(), source })?;
        self.numbers.insert(fact, checked_cost(number, || Tuple::new(name, values).to_string())?);
        Ok(number)
    }

    /// The value of a function, if that takes no call.
    pub(crate) fn known_number(&self, fact: &Fact) -> Option<f64> {
        let is_undefined = self.functions[fact.predicate].evaluate.is_none();
        self.numbers.get(fact).copied().or(is_undefined.then_some(f64::INFINITY))
    }

    /// What a search takes a function's value to be. An argument is `None` until it is sampled, and the function may be
    /// called only if it `is_certain` that they fit.
    pub(crate) fn estimate(
        &mut self,
        function: usize,
        arguments: &[Option<usize>],
        is_certain: bool,
    ) -> Result<f64, Halt> {
        let Procedure { evaluate, lower_bound, hints, .. } = &self.functions[function];
        let is_eager = evaluate.is_none() || is_certain && (lower_bound.is_none() || hints.is_eager);
        match arguments.iter().copied().collect::<Option<_>>().map(|arguments| Fact { predicate: function, arguments })
        {
            Some(fact) if is_eager || self.numbers.contains_key(&fact) => return self.number(fact),
            None if evaluate.is_none() => return Ok(f64::INFINITY),
            _ => {}
        }
        let Some(lower_bound) = &mut self.functions[function].lower_bound else { return Ok(0.0) };
        self.budget.step(|| 0)?;
        let values: SmallVec<[_; 4]> =
            arguments.iter().map(|number| number.map(|number| self.values.get(number))).collect();
        let name = &self.model.domain.functions[function].name;
        let bound = lower_bound(&values).map_err(|source| Error::Procedure { name: name.clone(), source })?;
        Ok(checked_cost(bound, || format!("the lower bound of `{name}`"))?)
    }

    /// Each fact that a call has certified for every state, or has found wild.
    pub(crate) fn facts(&self) -> impl Iterator<Item = Fact> {
        let certified = self.instances.iter().flat_map(move |Instance { key, outputs, .. }| {
            let stream = &self.model.streams[key.stream];
            outputs.iter().flat_map(move |outputs| {
                let objects = [&key.inputs[..], outputs].concat();
                stream
                    .certified
                    .iter()
                    .filter(|atom| !stream.is_tied(atom.predicate))
                    .map(move |atom| atom.bind(&objects))
            })
        });
        certified.chain(self.wild_facts.values().flatten().cloned())
    }

    /// The facts by name, without those that only the rewritten domain has.
    pub(crate) fn tuples(&self, facts: impl IntoIterator<Item = Fact>) -> Vec<Tuple> {
        let mut facts: Vec<Fact> =
            facts.into_iter().filter(|fact| fact.predicate < self.model.own_predicates).collect();
        facts.sort_unstable();
        facts.dedup();
        facts
            .iter()
            .map(|fact| self.values.tuple(&self.model.domain.predicates[fact.predicate].name, &fact.arguments))
            .collect()
    }

    pub(crate) fn into_other_facts(self) -> Vec<Tuple> {
        self.other_facts
    }
}
