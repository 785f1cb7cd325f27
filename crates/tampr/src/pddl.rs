//! Classical planning: PDDL in, plans out.
//!
//! ```no_run
//! use tampr::pddl::{Solver, load};
//!
//! let (domain, problem) = load("domain.pddl", "problem.pddl")?;
//! print!("{}", Solver::new().solve(&domain, &problem)?.plan);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

use std::path::Path;

pub use tampr_pddl::{
    Action, Atom, Budget, Condition, Conjunction, Cost, Domain, Effect, Error, Fact, Formula, Grounder, NoPlan, Object,
    Operator, Plan, Predicate, Problem, Quest, Relaxation, RelaxedPlan, Role, Rule, Solution, Solver, State,
    Statistics, Step, Task, Term, TimedPlan, Violation, sexpr,
};

use crate::InputError;

/// Reads a domain file and a problem file.
pub fn load(domain: impl AsRef<Path>, problem: impl AsRef<Path>) -> Result<(Domain, Problem), InputError> {
    let domain = read(domain.as_ref(), Domain::parse)?;
    let problem = read(problem.as_ref(), |text| Problem::parse(&domain, text))?;
    Ok((domain, problem))
}

/// Reads a plan file in the competition's format, with the times of its steps.
pub fn load_timed_plan(file: impl AsRef<Path>) -> Result<TimedPlan, InputError> {
    read(file.as_ref(), TimedPlan::parse)
}

/// Reads a plan file as a sequence. To validate one that may have simultaneous steps, use [`load_timed_plan`].
pub fn load_plan(file: impl AsRef<Path>) -> Result<Plan, InputError> {
    read(file.as_ref(), Plan::parse)
}

pub(crate) fn read<T>(file: &Path, parse: impl FnOnce(&str) -> Result<T, Error>) -> Result<T, InputError> {
    let text = tampr_robot::read_text(file)?;
    parse(&text).map_err(|error| InputError::new(error.message).at(&text, error.offset).in_file(file))
}
