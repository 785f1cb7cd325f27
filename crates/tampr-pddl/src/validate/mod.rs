//! Checks a plan against the domain and problem as they were written, without grounding their actions.

mod simulate;
mod world;

use rustc_hash::FxHashMap;

use crate::budget::Budget;
use crate::sexpr::wrong_arity;
use crate::{Action, Domain, NoPlan, Plan, Problem, Solver, Step};
use world::World;

/// Why a plan is not known to be valid.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Violation {
    /// The first step that cannot be carried out.
    #[error("step {number}, {step}: {cause}")]
    Step {
        /// Its place in the plan, counted from 1.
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
        problem.check(domain).map_err(|cause| Violation::Unchecked(NoPlan::Malformed(cause).to_string()))?;
        let actions = domain.actions.iter().map(|action| (action.name.as_str(), action)).collect();
        let objects = problem.objects.iter().map(|object| object.name.as_str()).zip(0..).collect();
        let names = Names { domain, problem, actions, objects };

        let work = std::cell::Cell::new(0);
        let is_overworked = || work.replace(work.get() + 1) > MAX_CHECKS;
        let budget = Budget::new(None, Solver::DEFAULT_MEMORY_LIMIT, &is_overworked);
        let mut world = World::new(domain, problem, &budget)?;
        let mut costs = Vec::new();
        for (step, number) in self.steps.iter().zip(1..) {
            work.set(0);
            let fault = |cause| Violation::Step { number, step: step.clone(), cause };
            let (action, mut arguments) = names.resolve(step).map_err(fault)?;
            if let Some(condition) = world.false_part(&action.precondition, &mut arguments)? {
                return Err(fault(format!("its precondition {condition} is false")));
            }
            let cost = problem.cost(action, &arguments);
            costs.push(cost.ok_or_else(|| fault("its cost needs a value that the problem does not give".to_owned()))?);
            world.apply(&action.effect, &mut arguments)?;
        }
        match world.false_part(&problem.goal, &mut Vec::new())? {
            Some(condition) => Err(Violation::Goal(condition)),
            None => Ok(crate::plan::total(costs.into_iter())),
        }
    }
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
    fn resolve(&self, step: &Step) -> Result<(&'a Action, Vec<usize>), String> {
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
        Ok((action, arguments.collect::<Result<_, _>>()?))
    }
}
