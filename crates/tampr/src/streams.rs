//! Planning with a PDDL domain and samplers of your own, declared in PDDLStream's language.
//!
//! ```
//! use tampr::streams::{Problem, Solver, Value};
//!
//! let domain = "(define (domain lock) (:action dial :parameters (?code) :precondition (opens ?code) :effect (open)))";
//! let streams = "(define (stream lock) (:stream guess :outputs (?code) :certified (code ?code))
//!   (:stream try :inputs (?code) :domain (code ?code) :certified (opens ?code)))";
//! let mut problem = Problem::parse(domain, &[streams])?;
//! problem.goal("(open)", []);
//! problem.sampler("guess", |_| (0..).map(|code: i64| vec![Value::from(code)]));
//! problem.test("try", |inputs| inputs[0] == Value::from(42));
//! assert_eq!(Solver::new().solve(problem)?.plan?.to_string(), "(dial 42)\n");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub use tampr_pddl::streams::{
    Algorithm, Batch, Batches, Error, External, Failure, Hints, Kind, NoPlan, Outcome, Outline, Pattern, Plan, Problem,
    Solver, Statistics, Tuple, Value,
};
