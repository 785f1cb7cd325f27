//! Traces the facts and objects of a plan back to the calls that they come from.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use crate::Fact;
use rustc_hash::FxHashMap;

use super::proof::Moment;
use super::{Binding, Check, Skeleton, Start};
use crate::streams::knowledge::{Production, View};
use crate::streams::model::{Model, Objects, Timing};

impl Binding {
    /// The skeleton of a plan that `moments` prove in `view`, before any of its checks is made.
    pub(crate) fn new(model: &Model, view: &View, plan: &[Fact], moments: &[Moment]) -> Self {
        let mut builder = Builder {
            model,
            view,
            state: &[],
            given: Vec::new(),
            checks: Vec::new(),
            starts: Vec::new(),
            fillers: Vec::new(),
            given_slots: FxHashMap::default(),
            by_production: FxHashMap::default(),
        };
        let (mut steps, mut priced) = (Vec::new(), Objects::new());
        for (index, Moment { facts, state }) in moments.iter().enumerate() {
            builder.state = state;
            facts.iter().for_each(|fact| builder.forget_if_stale(fact));
            facts.iter().for_each(|fact| builder.require(fact));
            if let Some(step) = plan.get(index).map(|step| builder.with_slots(step)) {
                model.domain.actions[step.predicate].cost.value(&plan[index].arguments, &mut |function| {
                    priced.extend(builder.with_slots(&function).arguments);
                    Some(0.0)
                });
                steps.push(step);
            }
        }
        let first_own = builder.given.len();
        builder.add(
            Check { stream: None, slots: priced, first_own, state: Vec::new(), ancestors: Vec::new(), depth: 0 },
            Start::Fresh,
        );
        let signature = builder.signature(&steps);
        let (checks, starts) = ordered(model, builder.checks, builder.starts);
        Self::of(Skeleton { plan: steps, given: builder.given, checks, signature }, starts)
    }
}

struct Builder<'a> {
    model: &'a Model,
    view: &'a View<'a>,
    /// The fluents at the step at hand.
    state: &'a [Fact],
    given: Vec<Option<usize>>,
    checks: Vec<Check>,
    starts: Vec<Start>,
    /// For each slot, the check that fills it.
    fillers: Vec<Option<usize>>,
    /// By object.
    given_slots: FxHashMap<usize, usize>,
    by_production: FxHashMap<usize, usize>,
}

impl Builder<'_> {
    /// A fact that is tied to a state needs a call of its own in each state where it is used.
    fn forget_if_stale(&mut self, fact: &Fact) {
        let source = self.view.origin(fact).and_then(|origin| origin.source);
        let Some((source, &check)) = source.and_then(|source| Some((source, self.by_production.get(&source)?))) else {
            return;
        };
        let stream = self.view.productions[source].stream;
        if self.model.streams[stream].is_tied(fact.predicate) && self.fluents(stream) != self.checks[check].state {
            self.by_production.retain(|_, other| *other != check && !self.checks[*other].ancestors.contains(&check));
        }
    }

    fn require(&mut self, fact: &Fact) {
        let Some((test, inputs)) = self.model.lazy_test(fact) else {
            self.view
                .origin(fact)
                .and_then(|origin| origin.source)
                .into_iter()
                .for_each(|source| _ = self.check_of(source));
            return;
        };
        let check = self.check(&Production { stream: test, objects: inputs, is_real: false }, None);
        if !self.checks.iter().any(|known| known.stream == check.stream && known.slots == check.slots) {
            self.add(check, Start::Fresh);
        }
    }

    /// The productions that gave the objects and the domain of another.
    fn sources(&self, Production { stream, objects, .. }: &Production) -> Objects {
        let facts =
            self.model.streams[*stream].domain.iter().filter_map(|atom| self.view.origin(&atom.bind(objects))?.source);
        objects.iter().filter_map(|&object| self.view.objects[object].source).chain(facts).collect()
    }

    fn check_of(&mut self, production: usize) -> usize {
        // Chains of streams can be too long to recurse along. A source always comes before what it leads to.
        let mut open = vec![production];
        while let Some(&latest) = open.last() {
            let own = &self.view.productions[latest];
            let is_missing = |source: &usize| *source < latest && !self.by_production.contains_key(source);
            if let Some(source) = self.sources(own).into_iter().find(is_missing) {
                open.push(source);
                continue;
            }
            if !self.by_production.contains_key(&latest) {
                let check = self.check(own, Some(latest));
                let outputs = self.view.values_of(&own.objects[self.model.streams[own.stream].inputs..]);
                self.by_production.insert(latest, self.checks.len());
                self.add(check, outputs.filter(|_| own.is_real).map_or(Start::Fresh, Start::Known));
            }
            open.pop();
        }
        self.by_production[&production]
    }

    fn check(&mut self, production: &Production, number: Option<usize>) -> Check {
        let sources =
            self.sources(production).into_iter().filter(|&source| number.is_none_or(|number| source < number));
        let ancestors = sources.map(|source| self.check_of(source)).collect();
        let state = self.fluents(production.stream);
        let is_own = |object: usize| number.is_some() && self.view.objects[object].source == number;
        let known: Vec<Option<usize>> =
            production.objects.iter().map(|&object| (!is_own(object)).then(|| self.slot(object))).collect();
        let first_own = self.given.len();
        let mut slots = Objects::new();
        for (position, slot) in known.into_iter().enumerate() {
            let twin =
                production.objects[..position].iter().position(|&earlier| earlier == production.objects[position]);
            slots.push(slot.or(twin.map(|twin| slots[twin])).unwrap_or_else(|| self.new_slot(None)));
        }
        Check { stream: Some(production.stream), slots, first_own, state, ancestors, depth: 0 }
    }

    /// Adds a check, whose ancestors are so far only some of its parents.
    fn add(&mut self, mut check: Check, start: Start) {
        let slots = check.slots.iter().chain(check.state.iter().flat_map(|fact| &fact.arguments));
        check.ancestors.extend(slots.filter_map(|&slot| self.fillers[slot]));
        let inherited: Vec<usize> =
            check.ancestors.iter().flat_map(|&parent| &self.checks[parent].ancestors).copied().collect();
        check.ancestors.extend(inherited);
        check.ancestors.sort_unstable();
        check.ancestors.dedup();
        check.depth = 1 + check.ancestors.iter().map(|&ancestor| self.checks[ancestor].depth).max().unwrap_or(0);
        self.fillers[check.first_own..].fill(Some(self.checks.len()));
        self.checks.push(check);
        self.starts.push(start);
    }

    fn fluents(&mut self, stream: usize) -> Vec<Fact> {
        let (state, fluents) = (self.state, &self.model.streams[stream].fluents);
        let mut facts: Vec<Fact> =
            state.iter().filter(|fact| fluents.contains(&fact.predicate)).map(|fact| self.with_slots(fact)).collect();
        facts.sort_unstable();
        facts
    }

    fn with_slots(&mut self, fact: &Fact) -> Fact {
        Fact { predicate: fact.predicate, arguments: fact.arguments.iter().map(|&object| self.slot(object)).collect() }
    }

    fn slot(&mut self, object: usize) -> usize {
        let known = self.view.objects[object];
        let source = known.source.and_then(|source| {
            Some((source, self.view.productions[source].objects.iter().position(|&other| other == object)?))
        });
        if let Some((source, position)) = source {
            let check = self.check_of(source);
            return self.checks[check].slots[position];
        }
        self.given_slots.get(&object).copied().unwrap_or_else(|| {
            self.given_slots.insert(object, self.given.len());
            self.new_slot(known.value)
        })
    }

    /// Hashes the actions, which of their arguments are the same, and the chain of streams that gives each.
    fn signature(&self, steps: &[Fact]) -> u64 {
        let hasher = BuildHasherDefault::<DefaultHasher>::default();
        let mut lineages: Vec<u64> = Vec::new();
        for (slot, filler) in self.fillers.iter().enumerate() {
            let call = filler.map(|check| &self.checks[check]).map(|Check { stream, slots, first_own, .. }| {
                let known: Vec<u64> =
                    slots.iter().filter(|slot| *slot < first_own).map(|&slot| lineages[slot]).collect();
                (stream, known, slot - first_own)
            });
            lineages.push(hasher.hash_one((self.given[slot], call)));
        }
        let mut first_uses = FxHashMap::default();
        let arguments = steps.iter().flat_map(|step| &step.arguments).zip(0usize..);
        let arguments: Vec<_> =
            arguments.map(|(&slot, place)| (*first_uses.entry(slot).or_insert(place), lineages[slot])).collect();
        hasher.hash_one((steps.iter().map(|step| step.predicate).collect::<Vec<_>>(), arguments))
    }

    fn new_slot(&mut self, value: Option<usize>) -> usize {
        self.given.push(value);
        self.fillers.push(None);
        self.given.len() - 1
    }
}

/// Shallow checks go first, tests before samplers. The cost comes next, and last the samplers that nothing waits for.
fn ordered(model: &Model, checks: Vec<Check>, starts: Vec<Start>) -> (Vec<Check>, Vec<Start>) {
    let mut is_awaited = vec![false; checks.len()];
    checks.iter().flat_map(|check| &check.ancestors).for_each(|&ancestor| is_awaited[ancestor] = true);
    let key = |index: &usize| {
        let Some(stream) = checks[*index].stream.map(|stream| &model.streams[stream]) else {
            return (false, usize::MAX, false, 0);
        };
        let is_sampler = stream.outputs > 0 || !stream.fluents.is_empty();
        let time_to_failure = stream.hints.overhead / (1.0 - stream.hints.success_rate);
        let is_last = is_sampler && !is_awaited[*index] && !matches!(stream.timing, Timing::Rule);
        (is_last, checks[*index].depth, is_sampler, time_to_failure.to_bits())
    };
    let mut order: Vec<usize> = (0..checks.len()).collect();
    order.sort_by_key(key);
    let mut places = vec![0; order.len()];
    order.iter().enumerate().for_each(|(place, &index)| places[index] = place);
    let moved = |&index: &usize| {
        let mut ancestors: Vec<usize> = checks[index].ancestors.iter().map(|&ancestor| places[ancestor]).collect();
        ancestors.sort_unstable();
        (Check { ancestors, ..checks[index].clone() }, starts[index].clone())
    };
    order.iter().map(moved).unzip()
}
