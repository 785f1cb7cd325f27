//! PDDL: text to operators, and a heuristic over them. This crate knows no geometry and opens no file.
//!
//! It reads typed STRIPS with constants, equality, negation, disjunction, quantifiers and conditional effects.
//!
//! ```
//! use tampr_pddl::{Domain, Problem, Relaxation, Task};
//!
//! let domain = Domain::parse(
//!     "(define (domain lamps) (:predicates (lit ?l))
//!        (:action light :parameters (?l) :effect (lit ?l)))",
//! )?;
//! let text = "(define (problem hall) (:objects a b) (:init (lit a)) (:goal (forall (?l) (lit ?l))))";
//! let task = Task::ground(&domain, &Problem::parse(&domain, text)?);
//! let plan = Relaxation::new(&task).plan(&task.initial).unwrap();
//! assert_eq!(plan.operators.len(), 1);
//! # Ok::<(), tampr_pddl::Error>(())
//! ```

mod ground;
mod parse;
mod relaxation;
pub mod sexpr;
mod syntax;
mod task;

pub use relaxation::{Relaxation, RelaxedPlan};
pub use syntax::{Action, Atom, Domain, Effect, Fact, Formula, Object, Predicate, Problem, Term};
pub use task::{Operator, State, Task};

/// A fault in PDDL text.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    /// The cause.
    pub message: String,
    /// Where it is, in bytes from the start of the text.
    pub offset: usize,
}
