//! Planning with *streams*: a PDDL domain whose objects and static facts come from black-box samplers (Garrett,
//! Lozano-Pérez and Kaelbling, "PDDLStream"). It knows no geometry and no Python, and opens no file.
//!
//! ```
//! use tampr_pddl::streams::{Problem, Solver, Value};
//!
//! let domain = "(define (domain line) (:predicates (step ?a ?b) (at ?a))
//!   (:action hop :parameters (?a ?b) :precondition (and (at ?a) (step ?a ?b)) :effect (and (at ?b) (not (at ?a)))))";
//! let streams = "(define (stream line)
//!   (:stream next :inputs (?a) :domain (spot ?a) :outputs (?b) :certified (and (spot ?b) (step ?a ?b)))
//!   (:stream is-far :inputs (?a) :domain (spot ?a) :certified (far ?a)))";
//! let number = |value: &Value| value.get::<i64>().copied().unwrap_or(0);
//!
//! let mut problem = Problem::parse(domain, &[streams])?;
//! problem.fact("spot", [0.into()]).fact("at", [0.into()]).goal("(exists (?a) (and (at ?a) (far ?a)))", []);
//! problem.sampler("next", |inputs| [vec![Value::from(number(&inputs[0]) + 2)]]);
//! problem.test("is-far", |inputs| number(&inputs[0]) > 3);
//! let plan = Solver::new().solve(problem)?.plan?;
//! assert_eq!(plan.to_string(), "(hop 0 2)\n(hop 2 4)\n");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod algorithm;
mod knowledge;
mod model;
mod outcome;
mod problem;
mod procedure;
mod search;
mod skeleton;
mod solver;
mod value;

pub use model::Pattern;
pub use outcome::{Error, NoPlan, Outcome, Plan, Statistics};
pub use problem::{Outline, Problem};
pub use procedure::{Batch, Batches, External, Failure, Hints, Kind};
pub use solver::{Algorithm, Solver};
pub use value::{Tuple, Value};
