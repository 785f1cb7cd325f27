//! The loop that all four algorithms share: search, call what the plan needs, and raise the level when there is no plan.

use std::cell::Cell;
use std::time::Instant;

use crate::{Budget, Fact, Quest};

use crate::streams::knowledge::{Key, Store, View};
use crate::streams::model::{Model, Timing};
use crate::streams::outcome::Halt;
use crate::streams::search::{Grounding, search};
use crate::streams::skeleton::{Binding, Queue, prove};
use crate::streams::{Algorithm, Error, NoPlan, Outcome, Plan, Solver, Statistics};

/// The work that a search gets at first. It doubles whenever that is too little.
const FIRST_WORK: usize = 20_000_000;
/// The work that goes into making a search's plan cheaper, and into making it the cheapest.
const IMPROVEMENT: usize = 20_000;
const OPTIMISATION: usize = 20_000_000;
/// After a search, the adaptive algorithm makes this many repairs, and one more for so much of the search's work.
/// Samplers may be slow, so that second part is at most as many again for each candidate that there has been.
const REPAIRS: f64 = 10.0;
const WORK_PER_REPAIR: f64 = 2_000.0;
/// A candidate that is never sampled for again would be lost, so a lower sampling ratio counts as this.
const LEAST_RATIO: f64 = 0.25;
/// A step of grounding counts as this much work.
const WORK_PER_STEP: usize = 16;
/// A placeholder stands for one output, but a plan may need several, or wild facts. So streams are called without a plan
/// after this many levels that had none, and for this many rounds once a higher level would bring nothing.
const PATIENCE: usize = 8;
/// A better plan must be cheaper by this share, which is more than rounding can explain.
const TOLERANCE: f64 = 1e-9;

pub(crate) struct Planning<'m, 'p> {
    solver: &'m Solver<'m>,
    model: &'m Model,
    budget: &'m Budget<'m>,
    store: Store<'m, 'p>,
    view: View<'m>,
    grounding: Grounding<'m>,
    best: Option<Plan>,
    searches: usize,
    allowance: usize,
}

/// How a search has ended.
enum Finding {
    Candidate(Binding),
    /// There is no plan at this level, but there may be at a higher one.
    NotYet,
    /// A higher level would change nothing.
    Nothing,
}

impl<'m, 'p> Planning<'m, 'p> {
    pub(crate) fn new(
        solver: &'m Solver<'m>,
        model: &'m Model,
        mut store: Store<'m, 'p>,
        budget: &'m Budget<'m>,
    ) -> Self {
        (store.level, store.bound) = (solver.first_level, solver.max_cost * (1.0 - TOLERANCE));
        let (view, grounding) = (View::new(model, budget), Grounding::new(model));
        Self { solver, model, budget, store, view, grounding, best: None, searches: 0, allowance: FIRST_WORK }
    }

    pub(crate) fn run(mut self) -> Result<Outcome, Error> {
        let reason = match self.iterate() {
            Ok(reason) | Err(Halt::Limit(reason)) => reason,
            Err(Halt::Error(error)) => return Err(error),
        };
        let shown =
            (0..).map_while(|number| self.view.joins.fact(number)).filter_map(|fact| self.view.fact_of_values(&fact));
        let mut facts = self.store.tuples(shown.chain(self.store.facts()));
        let statistics = Statistics { searches: self.searches, calls: self.store.calls, level: self.store.level };
        facts.extend(self.store.into_other_facts());
        Ok(Outcome { plan: self.best.ok_or(reason), facts, never_true: self.model.never_true.clone(), statistics })
    }

    /// Plans until the best plan will do, or for the reason given there is no better.
    fn iterate(&mut self) -> Result<NoPlan, Halt> {
        let (mut queue, mut barren_levels, mut blind_rounds) = (Queue::new(), 0usize, 0);
        while !self.is_content()
            && self.searches < self.solver.max_searches
            && self.store.level <= self.solver.max_level
        {
            let (work, steps) = (Cell::new(0), self.budget.steps());
            let finding = self.search(&work)?;
            let work = work.get() + WORK_PER_STEP * self.budget.steps().wrapping_sub(steps) as usize;
            let before = (self.store.calls, self.store.setbacks_at_level(), self.store.bound);
            match finding {
                Finding::Candidate(mut binding) => {
                    let is_adaptive = self.solver.algorithm == Algorithm::Adaptive;
                    binding.begin(self.model, &mut self.store, self.solver.algorithm != Algorithm::Focused)?;
                    if binding.is_complete() {
                        self.conclude(&binding)?;
                    }
                    if is_adaptive {
                        queue.push(binding);
                    }
                    if before != (self.store.calls, self.store.setbacks_at_level(), self.store.bound) {
                        (barren_levels, blind_rounds) = (0, 0);
                    } else {
                        // Nothing was learned, so the next search would find the same plan.
                        blind_rounds += 1;
                        self.call_blindly()?;
                    }
                }
                Finding::NotYet => {
                    barren_levels += 1;
                    if barren_levels >= PATIENCE && self.solver.algorithm != Algorithm::Incremental {
                        self.view.call_waiting(&mut self.store)?;
                    }
                    self.raise_level();
                }
                Finding::Nothing if self.best.is_some() => return Ok(NoPlan::Unsolvable),
                Finding::Nothing => {
                    blind_rounds += 1;
                    self.call_blindly()?;
                    if self.store.calls == before.0 {
                        return Ok(if self.store.has_unproved_setbacks() {
                            NoPlan::Hopeless
                        } else {
                            NoPlan::Unsolvable
                        });
                    }
                }
            }
            if blind_rounds > PATIENCE {
                return Ok(NoPlan::Hopeless);
            }
            self.repair(&mut queue, work)?;
        }
        Ok(NoPlan::OutOfRounds)
    }

    /// Samples for the candidates in `queue`, in proportion to the `work` of the last search.
    fn repair(&mut self, queue: &mut Queue, work: usize) -> Result<(), Halt> {
        let earned = (work as f64 / WORK_PER_REPAIR).min(REPAIRS * queue.pushes() as f64);
        for _ in 0..(self.solver.sampling_ratio.max(LEAST_RATIO) * (REPAIRS + earned)) as usize {
            if queue.is_empty() || self.is_content() {
                break;
            }
            self.budget.check(0)?;
            if let Some(binding) = queue.repair(self.model, &mut self.store, &mut self.view)? {
                self.conclude(binding)?;
            }
        }
        Ok(())
    }

    fn is_content(&self) -> bool {
        self.best.as_ref().is_some_and(|best| best.cost < self.solver.success_cost || best.cost == 0.0)
    }

    fn raise_level(&mut self) {
        self.store.level = self.store.level.saturating_add(self.solver.level_step);
    }

    fn call_blindly(&mut self) -> Result<(), Halt> {
        self.view.call_waiting(&mut self.store)?;
        self.raise_level();
        Ok(())
    }

    fn search(&mut self, work: &Cell<usize>) -> Result<Finding, Halt> {
        let (level, bound) = (self.store.level, self.store.bound);
        self.budget.check(0)?;
        self.searches += 1;
        self.view.reveal(&mut self.store, level)?;
        self.grounding.follow(&self.view, self.budget)?;
        let mut view = self.view.clone();
        let has_more = view.imagine(level)? || self.store.has_retries();
        let effort = if bound.is_finite() { 0.0 } else { self.solver.effort_weight };
        let task = self.grounding.clone().into_task(&view, &mut self.store, effort, self.budget)?;

        // With nothing left to sample, there is nothing better to do than search.
        let is_last = !has_more && view.facts() == self.view.facts();
        let unless_last = |work: usize| if is_last { usize::MAX } else { work };
        let is_optimal = self.solver.is_optimal;
        let improvement = if is_optimal { unless_last(OPTIMISATION) } else { IMPROVEMENT };
        let quest = Quest { bound, work: unless_last(self.allowance), improvement, is_optimal };
        let budget = self.budget.until(Instant::now().checked_add(self.solver.search_time_limit));
        match search(task, &quest, &budget, work) {
            Ok(plan) => {
                let moments = prove(self.model, &view, &self.store, self.budget, &plan)?;
                let moments =
                    moments.ok_or_else(|| Error::Problem("a search found a plan that is not valid".to_owned()))?;
                Ok(Finding::Candidate(Binding::new(self.model, &view, &plan, &moments)))
            }
            Err(crate::NoPlan::Unsolvable) => Ok(if has_more { Finding::NotYet } else { Finding::Nothing }),
            Err(crate::NoPlan::OutOfTime) if !is_last => {
                self.allowance = self.allowance.saturating_mul(2);
                Ok(Finding::NotYet)
            }
            Err(limit) => Err(limit.into()),
        }
    }

    /// Keeps the plan of a complete binding if it is valid. It need not be, where two placeholders got the same value.
    fn conclude(&mut self, binding: &Binding) -> Result<(), Halt> {
        let (model, mut view) = (self.model, self.view.clone());
        binding.publish(model, &mut view);
        view.reveal(&mut self.store, 0)?;
        let plan = binding.plan().map(|step| Some(Fact { arguments: view.objects_of(&step.arguments)?, ..step }));
        let Some(plan) = plan.collect::<Option<Vec<_>>>() else { return Ok(()) };
        let Some(moments) = prove(model, &view, &self.store, self.budget, &plan)? else { return Ok(()) };
        let mut preimage = Vec::new();
        for moment in &moments {
            for fact in &moment.facts {
                if !self.is_certified(&view, fact, &moment.state)? {
                    return Ok(());
                }
                let shown = match model.lazy_test(fact).map(|(test, inputs)| (&model.streams[test], inputs)) {
                    Some((test, inputs)) => matches!(test.timing, Timing::Lazy { expected: true, .. })
                        .then(|| test.certified[0].bind(&inputs)),
                    None => Some(fact.clone()),
                };
                preimage.extend(shown.and_then(|fact| view.fact_of_values(&fact)));
            }
        }
        if let Some(cost) = binding.cost(model, &mut self.store, true)?.filter(|&cost| cost < self.store.bound) {
            let name = |step: &Fact| &model.domain.actions[step.predicate].name;
            let steps = binding.plan().map(|step| self.store.values.tuple(name(&step), &step.arguments)).collect();
            self.best = Some(Plan { steps, cost, preimage: self.store.tuples(preimage) });
            self.store.bound = cost * (1.0 - TOLERANCE);
        }
        Ok(())
    }

    /// Whether a plan may rely on a fact of a view that has no placeholders, in a state with these fluents.
    fn is_certified(&mut self, view: &View, fact: &Fact, state: &[Fact]) -> Result<bool, Halt> {
        if let Some(key) = self.model.lazy_test(fact).and_then(|(test, inputs)| view.key(test, &inputs)) {
            let instance = self.store.instance(key);
            if !self.store.instances[instance].is_exhausted {
                self.store.call(instance)?;
            }
            return Ok(!self.store.is_withheld(instance));
        }
        let Some(origin) = view.origin(fact) else { return Ok(false) };
        let Some(production) = origin.source.map(|source| &view.productions[source]) else { return Ok(true) };
        let stream = &self.model.streams[production.stream];
        let values = view.values_of::<Vec<_>>(&production.objects).filter(|_| stream.is_tied(fact.predicate));
        let Some(values) = values else { return Ok(true) };
        let (inputs, outputs) = values.split_at(stream.inputs);
        let state = state
            .iter()
            .filter(|fact| stream.fluents.contains(&fact.predicate))
            .filter_map(|fact| view.fact_of_values(fact));
        let instance = self.store.find(&Key::new(production.stream, inputs.into(), state));
        Ok(instance
            .is_some_and(|instance| self.store.instances[instance].outputs.iter().any(|known| known[..] == *outputs)))
    }
}
