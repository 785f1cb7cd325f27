//! The classical search of a view.

use std::cell::Cell;

use crate::{Budget, Fact, Grounder, Quest, Task};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::streams::knowledge::{Store, View};
use crate::streams::model::{Model, Objects, Timing};
use crate::streams::outcome::Halt;

/// The ground problem of a view. It follows the view as that grows, and never repeats a join.
#[derive(Clone)]
pub(crate) struct Grounding<'m> {
    model: &'m Model,
    grounder: Grounder<'m>,
    /// How many of the view's objects and facts it has.
    objects: usize,
    facts: usize,
}

impl<'m> Grounding<'m> {
    pub(crate) fn new(model: &'m Model) -> Self {
        Self {
            model,
            grounder: Grounder::new(&model.domain, model.problem.clone()),
            objects: model.problem.objects.len(),
            facts: 0,
        }
    }

    pub(crate) fn follow(&mut self, view: &View, budget: &Budget) -> Result<(), crate::NoPlan> {
        self.take(view);
        self.grounder.advance(budget)
    }

    fn take(&mut self, view: &View) {
        (self.objects..view.objects.len()).for_each(|_| _ = self.grounder.add_object(self.model.value_type));
        (self.facts..).map_while(|number| view.joins.fact(number)).for_each(|fact| _ = self.grounder.add_fact(&fact));
        (self.objects, self.facts) = (view.objects.len(), view.facts());
    }

    /// The task of `view`, which may have placeholders, with what the store knows of failures and costs. Each
    /// placeholder adds `effort` to the cost of an operator.
    pub(crate) fn into_task(
        mut self,
        view: &View,
        store: &mut Store,
        effort: f64,
        budget: &Budget,
    ) -> Result<Task, Halt> {
        self.take(view);
        self.add_setbacks(view, store);
        let mut task = self.grounder.into_task(budget)?;
        for operator in &mut task.operators {
            let step = Fact::new(operator.action, &operator.arguments);
            let cost = self.model.cost(&step, |Fact { predicate, arguments }| {
                let domain = self.model.functions[predicate].as_deref().unwrap_or_default();
                let values: SmallVec<[_; 4]> = arguments.iter().map(|&object| view.objects[object].value).collect();
                view.are_real(domain, &arguments)
                    .map(|is_certain| store.estimate(predicate, &values, is_certain))
                    .transpose()
            })?;
            let placeholders = step.arguments.iter().filter(|&&object| view.objects[object].value.is_none());
            operator.cost = placeholders.fold(cost.unwrap_or(f64::INFINITY), |cost, _| cost + effort);
        }
        task.operators.retain(|operator| operator.cost.is_finite());
        Ok(task)
    }

    fn add_setbacks(&mut self, view: &View, store: &Store) {
        let mut states: FxHashMap<(usize, &[Fact]), usize> = FxHashMap::default();
        let mut barred: FxHashMap<(usize, Objects), Vec<usize>> = FxHashMap::default();
        for &instance in store.setbacks.keys().filter(|&&instance| store.is_withheld(instance)) {
            let key = &store.instances[instance].key;
            let Some(inputs) = view.objects_of::<Objects>(&key.inputs) else { continue };
            let stream = &self.model.streams[key.stream];
            if let Timing::Lazy { surprise, .. } = &stream.timing {
                self.grounder.add_fact(&surprise.bind(&inputs));
            }
            let contents = key.state().iter().map(|fact| {
                let position = stream.fluents.iter().position(|&fluent| fluent == fact.predicate)?;
                Some((position, view.objects_of::<Objects>(&fact.arguments)?))
            });
            if let (Some(guard), Some(contents)) =
                (&self.model.guards[key.stream], contents.collect::<Option<Vec<_>>>())
            {
                let state = *states.entry((key.stream, key.state())).or_insert_with(|| {
                    let state = self.grounder.add_object(self.model.state_type);
                    for (position, objects) in contents {
                        self.grounder
                            .add_fact(&Fact::new(guard.contents[position], &[&objects[..], &[state]].concat()));
                    }
                    state
                });
                barred.entry((key.stream, inputs)).or_default().push(state);
            }
        }
        for production in view.productions.iter().filter(|_| !barred.is_empty()) {
            let (stream, Some(guard)) = (&self.model.streams[production.stream], &self.model.guards[production.stream])
            else {
                continue;
            };
            for &state in
                barred.get(&(production.stream, production.objects[..stream.inputs].into())).into_iter().flatten()
            {
                for &(position, predicate) in &guard.barred {
                    let mut arguments = stream.certified[position].bind(&production.objects).arguments;
                    arguments.push(state);
                    self.grounder.add_fact(&Fact { predicate, arguments });
                }
            }
        }
    }
}

/// The steps of a plan, each with its action for a predicate.
pub(crate) fn search(
    task: Task,
    quest: &Quest,
    budget: &Budget,
    work: &Cell<usize>,
) -> Result<Vec<Fact>, crate::NoPlan> {
    Ok(task
        .search(quest, budget, work)?
        .iter()
        .map(|operator| Fact::new(operator.action, &operator.arguments))
        .collect())
}
