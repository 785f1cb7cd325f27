//! PDDL: a parser, a grounder, a classical planner and a plan validator. This crate knows no geometry and opens no
//! file.
//!
//! It reads ADL with derived predicates and action costs.
//!
//! ```
//! use tampr_pddl::{Domain, Problem, Solver};
//!
//! let domain = Domain::parse(
//!     "(define (domain lamps) (:predicates (lit ?l))
//!        (:action light :parameters (?l) :effect (lit ?l)))",
//! )?;
//! let text = "(define (problem hall) (:objects a b) (:init (lit a)) (:goal (forall (?l) (lit ?l))))";
//! let problem = Problem::parse(&domain, text)?;
//! let solution = Solver::new().solve(&domain, &problem)?;
//! assert_eq!(solution.plan.to_string(), "(light b)\n");
//! assert_eq!(solution.plan.validate(&domain, &problem)?, 1.0);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A [`Domain`] and a [`Problem`] can also be put together in code. For a search of your own, [`Task::ground`] gives
//! states and operators, and [`Relaxation`] a heuristic. For a problem that grows between searches there are
//! [`Grounder`] and [`Task::search`]. For PDDL that speaks of another program's objects there is [`embedded`].

mod budget;
mod components;
pub mod embedded;
mod ground;
mod heuristic;
mod lists;
mod model;
mod parse;
mod plan;
mod search;
pub mod sexpr;
mod solver;
pub mod streams;
mod task;
mod validate;

pub use budget::Budget;
pub use ground::Grounder;
pub use heuristic::{Relaxation, RelaxedPlan};
pub use model::{Action, Atom, Cost, Domain, Effect, Fact, Formula, Object, Predicate, Problem, Role, Rule, Term};
pub use plan::{Plan, Step, TimedPlan};
pub use search::Quest;
pub use solver::{NoPlan, Solution, Solver, Statistics};
pub use task::{Condition, Conjunction, Operator, State, Task, TaskBuilder};
pub use validate::Violation;

/// A fault in PDDL text.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    /// The cause.
    pub message: String,
    /// Where it is, in bytes from the start of the text.
    pub offset: usize,
}
