//! Checks a plan against the domain and problem as they were written, without grounding their actions.

mod interference;
mod simulate;
mod world;

use rustc_hash::FxHashMap;

use crate::budget::Budget;
use crate::sexpr::wrong_arity;
use crate::{Action, Domain, NoPlan, Plan, Problem, Solver, Step, TimedPlan};
use interference::Interference;
use world::{Call, World};

/// Why a plan is not known to be valid.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Violation {
    /// The first step that cannot be carried out.
    #[error("step {number}, {step}: {cause}")]
    Step {
        /// Its place in the plan as that was written, counted from 1.
        number: usize,
        /// The step.
        step: Step,
        /// The part of its precondition that is false, or what else is wrong with it.
        cause: String,
    },
    /// Every step can be carried out, but this part of the goal is false after them.
    #[error("the goal is not reached: {0} is false")]
    Goal(String),
    /// The problem is malformed or too large to check, so nothing is known about the plan.
    #[error("{0}")]
    Unchecked(String),
}

impl Plan {
    /// The cost of this plan, if it solves `problem`, which must have been made for `domain`.
    pub fn validate(&self, domain: &Domain, problem: &Problem) -> Result<f64, Violation> {
        validate(domain, problem, &Vec::from_iter(&self.steps), (0..self.steps.len()).map(|index| vec![index]))
    }
}

impl TimedPlan {
    /// Like [`Plan::validate`]. Simultaneous steps all start from the same state, and must not interfere: none may set a
    /// fact that another tests, or add one that another deletes.
    pub fn validate(&self, domain: &Domain, problem: &Problem) -> Result<f64, Violation> {
        validate(domain, problem, &Vec::from_iter(self.steps.iter().map(|(_, step)| step)), self.happenings())
    }
}

/// Each of the `happenings` has the indices of steps that are taken together.
fn validate(
    domain: &Domain,
    problem: &Problem,
    steps: &[&Step],
    happenings: impl IntoIterator<Item = Vec<usize>>,
) -> Result<f64, Violation> {
    problem.check(domain).map_err(|cause| Violation::Unchecked(NoPlan::Malformed(cause).to_string()))?;
    let actions = domain.actions.iter().map(|action| (action.name.as_str(), action)).collect();
    let objects = problem.objects.iter().map(|object| object.name.as_str()).zip(0..).collect();
    let names = Names { domain, problem, actions, objects };
    let fault = |index: usize, cause| Violation::Step { number: index + 1, step: steps[index].clone(), cause };

    let work = std::cell::Cell::new(0);
    let is_overworked = || work.replace(work.get() + 1) > MAX_CHECKS;
    let budget = Budget::new(None, Solver::DEFAULT_MEMORY_LIMIT, &is_overworked);
    let mut world = World::new(domain, problem, &budget)?;
    let mut costs = Vec::new();
    for happening in happenings {
        work.set(0);
        let mut calls = Vec::new();
        for &index in &happening {
            let mut call = names.resolve(steps[index]).map_err(|cause| fault(index, cause))?;
            if let Some(condition) = world.false_part(&call.action.precondition, &mut call.arguments)? {
                let when = if happening.len() > 1 { " before the steps at this time" } else { "" };
                return Err(fault(index, format!("its precondition {condition} is false{when}")));
            }
            costs
                .push(problem.cost(call.action, &call.arguments).ok_or_else(|| fault(index, no_cost(problem, &call)))?);
            calls.push(call);
        }
        if calls.len() > 1
            && let Some(Interference { fact, steps: both }) = interference::find(&world, &calls)?
        {
            let [(index, does), (other, other_does)] = both.map(|(call, verb)| (happening[call], verb));
            let (fact, number, step) = (world.text(&fact.into(), &[], 0), other + 1, steps[other]);
            return Err(fault(
                index,
                format!("it {does} {fact}, which step {number}, {step}, {other_does} at the same time"),
            ));
        }
        world.apply(&calls)?;
    }
    match world.false_part(&problem.goal, &mut Vec::new())? {
        Some(condition) => Err(Violation::Goal(condition)),
        None => Ok(crate::plan::total(problem.initial_cost(domain), costs.into_iter())),
    }
}

/// Why a call has no cost.
fn no_cost(problem: &Problem, call: &Call) -> String {
    let mut lacks_value = false;
    call.action.cost.value(&call.arguments, &mut |function| {
        lacks_value |= !problem.values.contains_key(&function);
        problem.values.get(&function).copied()
    });
    let cause = if lacks_value { "needs a value that the problem does not give" } else { "divides by zero" };
    format!("its cost {cause}")
}

/// One step may consult the budget this often, which is about 500 million bindings of variables.
const MAX_CHECKS: u32 = 500_000;

impl From<NoPlan> for Violation {
    fn from(_: NoPlan) -> Self {
        Self::Unchecked("the plan cannot be checked: one step's quantifiers or rules have too many bindings".to_owned())
    }
}

struct Names<'a> {
    domain: &'a Domain,
    problem: &'a Problem,
    actions: FxHashMap<&'a str, &'a Action>,
    objects: FxHashMap<&'a str, usize>,
}

impl<'a> Names<'a> {
    fn resolve(&self, step: &Step) -> Result<Call<'a>, String> {
        let action = self.actions.get(step.action.as_str());
        let &action = action.ok_or_else(|| format!("the domain has no action `{}`", step.action))?;
        if step.arguments.len() != action.parameters.len() {
            return Err(wrong_arity(&step.action, action.parameters.len(), step.arguments.len()));
        }
        let arguments = step.arguments.iter().zip(&action.parameters).map(|(name, &kind)| {
            let &object =
                self.objects.get(name.as_str()).ok_or_else(|| format!("the problem has no object `{name}`"))?;
            match self.domain.is_subtype(self.problem.objects[object].kind, kind) {
                true => Ok(object),
                false => Err(format!("`{name}` does not have the type `{}`", self.domain.types.name(kind))),
            }
        });
        Ok(Call { action, arguments: arguments.collect::<Result<_, _>>()? })
    }
}
